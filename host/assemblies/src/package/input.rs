//! The files that become one set, and how they are read.

use crate::error::{FileError, MAX_FILE};
use index::format::manifest::Package;
use indexer::has_extension;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// What becomes one set.
pub struct Input {
    /// A folder, a `.nupkg`, or a lone file.
    pub path: PathBuf,
    /// Its name, version and target framework, as far as they are known.
    pub package: Package,
    /// It is a reference pack, or is known to have come from nuget.org.
    pub is_public: bool,
    pub(crate) assemblies: Vec<Files>,
}

/// An assembly and its documentation, as paths inside an [`Input`], or as absolute ones.
#[derive(Default)]
pub(crate) struct Files {
    pub dll: Option<String>,
    pub xml: Option<String>,
}

impl Input {
    /// Exactly these assemblies, each with the XML documentation that lies beside it, or beside its
    /// implementation. `path` is what messages name, and what dates the set. Nothing is read yet.
    pub fn of_files(path: &Path, files: &[PathBuf], package: Package, is_public: bool) -> Self {
        let text = |file: &Path| {
            let whole = std::path::absolute(file).unwrap_or_else(|_| file.into());
            whole.to_string_lossy().into_owned()
        };
        let mut assemblies = Vec::new();
        // Restore lists the placeholder `_._` where a package has no assembly.
        for file in files.iter().filter(|file| !file.ends_with("_._")) {
            assemblies.push(Files {
                dll: Some(text(file)),
                xml: documentation_of(file).as_deref().map(text),
            });
        }
        Self {
            path: path.into(),
            package,
            is_public,
            assemblies,
        }
    }

    pub(crate) fn read(&self, file: &str) -> Result<Vec<u8>, FileError> {
        read(&self.path, file)
    }
}

/// The XML file of an assembly, if there is one.
fn documentation_of(assembly: &Path) -> Option<PathBuf> {
    let folder = assembly.parent()?;
    let mut folders = vec![folder.to_owned()];
    if let Some(above) = folder.parent() {
        if folder.ends_with("ref") || folder.ends_with("refint") {
            // A build writes `obj/Debug/net8.0/ref/A.dll` and `obj/Debug/net8.0/A.xml`.
            folders.push(above.into());
        } else if above.ends_with("ref") {
            // A package has `ref/net8.0/A.dll` and `lib/net8.0/A.xml`.
            folders.push(above.with_file_name("lib").join(folder.file_name()?));
        }
    }
    let name = Path::new(assembly.file_name()?);
    for folder in folders {
        for extension in ["xml", "XML"] {
            let file = folder.join(name.with_extension(extension));
            if file.is_file() {
                return Some(file);
            }
        }
    }
    None
}

/// Reads a file that is inside a folder or a `.nupkg`, or beside a lone file. Joined to a folder, an
/// absolute path stays as it is.
pub fn read(container: &Path, file: &str) -> Result<Vec<u8>, FileError> {
    let bytes = if !container.is_file() {
        read_bounded(File::open(container.join(file))?)?
    } else if has_extension(container, &["nupkg"]) {
        read_zipped(container, file)?
    } else {
        read_bounded(File::open(container.with_file_name(file))?)?
    };
    if bytes.len() as u64 > MAX_FILE {
        return Err(FileError::TooLarge);
    }
    Ok(bytes)
}

fn read_zipped(archive: &Path, file: &str) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(File::open(archive)?)?;
    let entry = archive.by_name(file)?;
    read_bounded(entry)
}

/// Stops one byte past the limit, which is enough to tell that a file is too large.
fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Pairs assemblies with their XML, taking the first of each name.
pub(crate) fn pair<'a>(files: impl IntoIterator<Item = &'a str>) -> Vec<Files> {
    let mut pairs = BTreeMap::<String, Files>::new();
    for file in files {
        // A satellite assembly has only translated strings.
        if file.to_lowercase().ends_with(".resources.dll") {
            continue;
        }
        let stem = Path::new(file).file_stem().unwrap_or_default();
        let stem = stem.to_string_lossy().to_lowercase();
        let slot = if has_extension(file, &["dll", "exe"]) {
            &mut pairs.entry(stem).or_default().dll
        } else if has_extension(file, &["xml"]) {
            &mut pairs.entry(stem).or_default().xml
        } else {
            continue;
        };
        if slot.is_none() {
            *slot = Some(file.into());
        }
    }
    pairs.into_values().collect()
}

/// The last part of a path.
pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into()
}

/// A path as seen from a folder above it, with `/` separators.
pub fn relative(path: &Path, folder: &Path) -> String {
    let inside = path.strip_prefix(folder).unwrap_or(path);
    inside.to_string_lossy().replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_assembly_finds_its_documentation() {
        for (assembly, xml) in [
            ("bin/My.Lib.dll", "bin/My.Lib.xml"),
            ("p/ref/net8.0/A.dll", "p/lib/net8.0/A.xml"),
            ("obj/net8.0/ref/A.dll", "obj/net8.0/A.xml"),
        ] {
            let root = tempfile::tempdir().unwrap();
            let xml = root.path().join(xml);
            std::fs::create_dir_all(xml.parent().unwrap()).unwrap();
            std::fs::write(&xml, "<doc/>").unwrap();
            assert_eq!(documentation_of(&root.path().join(assembly)), Some(xml));
        }
    }

    #[test]
    fn files_pair_by_name_in_any_case_and_the_first_wins() {
        let files = "A.dll a.XML de/A.xml de/A.resources.dll B.exe C.xml D.pdb";
        let pairs = pair(files.split(' '));
        let found: Vec<_> = pairs
            .iter()
            .map(|files| (files.dll.as_deref(), files.xml.as_deref()))
            .collect();
        let expected = [
            (Some("A.dll"), Some("a.XML")),
            (Some("B.exe"), None),
            (None, Some("C.xml")),
        ];
        assert_eq!(found, expected);
    }
}
