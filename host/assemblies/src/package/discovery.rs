//! Walks a path for everything that has an API: packages, reference packs and loose assemblies.

use super::input::{self, Input, file_name, relative};
use super::nuget;
use crate::error::Error;
use index::dotnet::version::Version;
use index::format::manifest::Package;
use indexer::has_extension;
use std::path::{Path, PathBuf};

/// A file that is in no package. Shallow files sort first, since translations of the XML are in folders
/// below.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LooseFile {
    depth: usize,
    path: String,
}

/// Everything at or under `path`. A package gives the assemblies that suit `wanted`, or else its newest.
pub fn discover(path: &Path, wanted: Option<Version>) -> Result<Vec<Input>, Error> {
    let path = existing(path).map_err(|error| Error::Read(path.into(), error.to_string()))?;
    if path.is_dir()
        && let Some(pack) = path.ancestors().find(|folder| is_pack_folder(folder))
    {
        return Ok(vec![nuget::unpacked(pack, wanted)]);
    }

    let mut inputs = Vec::new();
    let mut loose = Vec::new();
    let mut walk = walkdir::WalkDir::new(&path).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let is_folder = entry.file_type().is_dir();
        if is_folder && (is_pack_folder(entry.path()) || has_nuspec(entry.path())) {
            inputs.push(nuget::unpacked(entry.path(), wanted));
            walk.skip_current_dir();
        } else if has_extension(entry.path(), &["nupkg"]) {
            inputs.push(nuget::packed(entry.path(), wanted)?);
        } else if !is_folder {
            loose.push(LooseFile {
                depth: entry.depth(),
                path: relative(entry.path(), &path),
            });
        }
    }
    if path.is_file() && inputs.is_empty() {
        loose = file_and_companions(&path);
    }

    // Beside an SDK's reference packs lie its hosts and tools, which are nobody's API.
    if !inputs.iter().any(|input| input.package.shared_framework) {
        inputs.push(loose_input(&path, loose));
    }
    inputs.retain(|input| !input.assemblies.is_empty());
    if inputs.is_empty() {
        return Err(Error::NoApi(path));
    }
    Ok(inputs)
}

/// The absolute form of a path, if something is there.
fn existing(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.metadata()?;
    Ok(path)
}

/// Whether a folder is one version of a reference pack, as `Microsoft.NETCore.App.Ref/10.0.0` is.
fn is_pack_folder(folder: &Path) -> bool {
    let Some(parent) = folder.parent() else {
        return false;
    };
    folder.is_dir() && nuget::is_reference_pack(&file_name(parent))
}

fn has_nuspec(folder: &Path) -> bool {
    let Ok(files) = folder.read_dir() else {
        return false;
    };
    files
        .flatten()
        .any(|file| has_extension(file.path(), &["nuspec"]))
}

/// A file that was named alone, with the assembly or the XML file of the same name.
fn file_and_companions(path: &Path) -> Vec<LooseFile> {
    let mut files = Vec::new();
    for file in [
        path.to_owned(),
        path.with_extension("dll"),
        path.with_extension("xml"),
    ] {
        if file.is_file() {
            files.push(LooseFile {
                depth: 0,
                path: file_name(&file),
            });
        }
    }
    files
}

/// The one input that all the loose files make, named after their folder or the lone file.
fn loose_input(path: &Path, mut files: Vec<LooseFile>) -> Input {
    files.sort();
    let id = if path.is_file() {
        file_name(&path.with_extension(""))
    } else {
        file_name(path)
    };
    Input {
        path: path.into(),
        package: Package {
            id,
            ..Package::default()
        },
        is_public: false,
        assemblies: input::pair(files.iter().map(|file| file.path.as_str())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    /// A folder with these files. Only a nuspec's content is read in discovery, so all have that.
    fn folder_with(files: &str) -> tempfile::TempDir {
        let nuspec = "<package><id>Contoso</id><version> 1.2.0 </version></package>";
        let root = tempfile::tempdir().unwrap();
        for file in files.split(' ') {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, nuspec).unwrap();
        }
        root
    }

    #[test]
    fn each_layout_gives_its_package() {
        let sdk = "sdk/Tool.dll packs/Microsoft.NETCore.App.Ref/9.0.1/ref/net9.0/System.dll";
        let in_pack = "packs/Microsoft.NETCore.App.Ref/9.0.1/ref";
        for (files, start, id, version) in [
            ("c/c.nuspec c/lib/net8.0/C.dll", "c", "Contoso", "1.2.0"),
            ("bin/A.dll bin/sub/B.xml", "bin", "bin", ""),
            (
                "bin/My.Lib.dll bin/Other.dll",
                "bin/My.Lib.dll",
                "My.Lib",
                "",
            ),
            (sdk, ".", "Microsoft.NETCore.App.Ref", "9.0.1"),
            (sdk, in_pack, "Microsoft.NETCore.App.Ref", "9.0.1"),
        ] {
            let root = folder_with(files);
            let inputs = discover(&root.path().join(start), None).unwrap();
            assert_eq!(inputs.len(), 1, "{files}");
            assert_eq!(inputs[0].package.id, id);
            assert_eq!(inputs[0].package.version, version);
        }
    }

    #[test]
    fn a_translation_does_not_replace_the_xml_above_it() {
        let root = folder_with("de/z.xml z.dll z.xml");
        let inputs = discover(root.path(), None).unwrap();
        assert_eq!(inputs[0].assemblies[0].xml.as_deref(), Some("z.xml"));
    }

    #[test]
    fn paths_without_an_api_are_refused() {
        let root = folder_with("tool/t.nuspec tool/tools/net8.0/T.dll broken.nupkg");
        let result = |path: &str| discover(&root.path().join(path), None);
        assert!(matches!(result("tool"), Err(Error::NoApi(_))));
        assert!(matches!(result("broken.nupkg"), Err(Error::Read(..))));
        assert!(matches!(result("absent"), Err(Error::Read(..))));
    }
}
