//! Finds packages, reference packs and loose assemblies, and chooses each one's files.

use crate::{Error, MAX_FILE};
use index::manifest::Package;
use index::regex;
use index::version::{Family, Version};
use indexer::has_extension;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// What becomes one set.
pub struct Input {
    /// A folder, a `.nupkg`, or a lone file.
    pub path: PathBuf,
    pub package: Package,
    /// It is a reference pack, or is known to have come from nuget.org.
    pub is_public: bool,
    pub(crate) assemblies: Vec<Files>,
}

/// An assembly and its documentation, as paths inside an [`Input`].
#[derive(Default)]
pub(crate) struct Files {
    pub dll: Option<String>,
    pub xml: Option<String>,
}

pub fn is_reference_pack(id: &str) -> bool {
    regex!(r"(?i)^(microsoft\.\w+\.app\.ref|netstandard\.library(\.ref)?|microsoft\.netframework\.referenceassemblies\.net\d+)$").is_match(id)
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

impl Input {
    pub(crate) fn read(&self, file: &str) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let mut read = |source: &mut dyn Read| source.take(MAX_FILE + 1).read_to_end(&mut bytes);
        let size = match has_extension(&self.path, &["nupkg"]) && self.path.is_file() {
            true => File::open(&self.path)
                .and_then(|zip| read(&mut zip::ZipArchive::new(zip)?.by_name(file)?)),
            false if self.path.is_file() => {
                File::open(self.path.with_file_name(file)).and_then(|mut file| read(&mut file))
            }
            false => File::open(self.path.join(file)).and_then(|mut file| read(&mut file)),
        };
        if size.map_err(|error| error.to_string())? as u64 > MAX_FILE {
            Err(format!("it is larger than {} MiB", MAX_FILE >> 20))
        } else {
            Ok(bytes)
        }
    }
}

/// Pairs assemblies with their XML, taking the first of each name.
fn paired<'a>(files: impl Iterator<Item = &'a String>) -> Vec<Files> {
    let mut pairs = BTreeMap::<String, Files>::new();
    for file in files.filter(|file| !file.to_lowercase().ends_with(".resources.dll")) {
        let stem = Path::new(file)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        if has_extension(file, &["dll"]) || has_extension(file, &["exe"]) {
            pairs
                .entry(stem)
                .or_default()
                .dll
                .get_or_insert(file.clone());
        } else if has_extension(file, &["xml"]) {
            pairs
                .entry(stem)
                .or_default()
                .xml
                .get_or_insert(file.clone());
        }
    }
    pairs.into_values().collect()
}

fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .to_string_lossy()
        .replace('\\', "/")
}

/// Everything at or under `path`. A package gives the assemblies that suit `wanted`, or else its newest.
pub fn discover(path: &Path, wanted: Option<Version>) -> Result<Vec<Input>, Error> {
    let path = &std::path::absolute(path)
        .and_then(|path| path.metadata().map(|_| path))
        .map_err(|error| Error::Read(path.into(), error.to_string()))?;
    let pack_of = |folder: &Path| {
        folder.is_dir()
            && folder
                .parent()
                .is_some_and(|parent| is_reference_pack(&name_of(parent)))
    };
    if let Some(pack) = path
        .ancestors()
        .find(|folder| path.is_dir() && pack_of(folder))
    {
        return Ok(vec![unpacked(pack, wanted)]);
    }
    let (mut inputs, mut loose) = (Vec::new(), Vec::new());
    let mut walk = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let has_nuspec = || {
            entry.path().read_dir().is_ok_and(|files| {
                files
                    .flatten()
                    .any(|file| has_extension(file.path(), &["nuspec"]))
            })
        };
        if entry.file_type().is_dir() && (pack_of(entry.path()) || has_nuspec()) {
            inputs.push(unpacked(entry.path(), wanted));
            walk.skip_current_dir();
        } else if has_extension(entry.path(), &["nupkg"]) {
            inputs.push(packed(entry.path(), wanted)?);
        } else if !entry.file_type().is_dir() {
            loose.push((entry.depth(), relative(entry.path(), path)));
        }
    }
    if path.is_file() && inputs.is_empty() {
        let twins = ["dll", "xml"].map(|extension| path.with_extension(extension));
        loose = [path]
            .into_iter()
            .chain(&twins)
            .filter(|file| file.is_file())
            .map(|file| (0, name_of(file)))
            .collect();
    }
    // Shallow files first, since translations of the XML are in folders below.
    loose.sort();
    let assemblies = paired(loose.iter().map(|(_, file)| file));
    // Beside an SDK's reference packs lie its hosts and tools, which are nobody's API.
    if !assemblies.is_empty() && !inputs.iter().any(|input| input.package.shared_framework) {
        let id = if path.is_file() {
            name_of(&path.with_extension(""))
        } else {
            name_of(path)
        };
        inputs.push(Input {
            path: path.clone(),
            package: Package {
                id,
                ..Package::default()
            },
            is_public: false,
            assemblies,
        });
    }
    inputs.retain(|input| !input.assemblies.is_empty());
    if inputs.is_empty() {
        Err(Error::NoApi(path.clone()))
    } else {
        Ok(inputs)
    }
}

fn unpacked(folder: &Path, wanted: Option<Version>) -> Input {
    let files = walkdir::WalkDir::new(folder)
        .max_depth(4)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    package(
        folder,
        folder,
        files.map(|entry| relative(entry.path(), folder)).collect(),
        wanted,
    )
}

fn packed(path: &Path, wanted: Option<Version>) -> Result<Input, Error> {
    let names = || {
        let zip = zip::ZipArchive::new(File::open(path)?)?;
        zip.file_names()
            .map(|name| Ok(name?.into_owned()))
            .collect::<std::io::Result<Vec<_>>>()
    };
    Ok(package(
        path,
        path.parent().unwrap_or(path),
        names().map_err(|error| Error::Read(path.into(), error.to_string()))?,
        wanted,
    ))
}

/// `folder` is where NuGet would have noted the package's source.
fn package(path: &Path, folder: &Path, files: Vec<String>, wanted: Option<Version>) -> Input {
    let mut input = Input {
        path: path.into(),
        package: Package::default(),
        is_public: false,
        assemblies: Vec::new(),
    };
    let nuspec = files
        .iter()
        .find(|file| !file.contains('/') && has_extension(file, &["nuspec"]));
    let nuspec = nuspec
        .and_then(|file| indexer::decode(&input.read(file).ok()?))
        .unwrap_or_default();
    let nuspec = roxmltree::Document::parse(nuspec.trim_start()).ok();
    let field = |name: &str| {
        Some(
            nuspec
                .as_ref()?
                .descendants()
                .find(|node| node.tag_name().name() == name)?
                .text()?
                .trim()
                .to_owned(),
        )
    };
    let id = field("id").unwrap_or_else(|| name_of(path.parent().unwrap_or(path)));
    let shared_framework = is_reference_pack(&id);

    let folder_of = regex!(
        r"(?i)^((ref|lib)/([^/]+)|build/\.NETFramework/v([\d.]+)|build/([^/]+)/ref)/[^/]+\.dll$"
    );
    let folders = files
        .iter()
        .filter_map(|file| folder_of.captures(file))
        .filter(|found| shared_framework || found.get(2).is_some())
        .filter_map(|found| {
            let framework = found
                .get(4)
                .map(|number| format!("net{}", number.as_str().replace('.', "")));
            let framework = framework.or(found
                .get(3)
                .or(found.get(5))
                .map(|name| name.as_str().to_lowercase()))?;
            Some((found[1].to_owned(), framework))
        });
    let suitability = |(folder, framework): &(String, String)| {
        let version = Version::parse(framework);
        let is_usable = version.zip(wanted).is_none_or(|(own, wanted)| {
            if own.family == wanted.family {
                own <= wanted
            } else {
                own.family == Family::Standard
            }
        });
        let is_same_family = version
            .zip(wanted)
            .is_some_and(|(own, wanted)| own.family == wanted.family);
        (
            version.is_some(),
            is_usable,
            is_same_family,
            version,
            !framework.contains('-'),
            folder.starts_with("ref"),
        )
    };
    let (chosen, framework) = folders.max_by_key(suitability).unwrap_or_default();
    let in_folder = |folder: String| {
        files.iter().filter(move |file| {
            file.rsplit_once('/')
                .is_some_and(|(parent, _)| parent == folder)
        })
    };
    // A reference assembly's documentation is often only beside its implementation.
    let other_docs =
        in_folder(chosen.replacen("ref/", "lib/", 1)).filter(|file| has_extension(file, &["xml"]));
    input.assemblies = paired(in_folder(chosen.clone()).chain(other_docs));
    input.assemblies.retain(|files| files.dll.is_some());

    let origin = std::fs::read_to_string(folder.join(".nupkg.metadata")).unwrap_or_default();
    input.is_public = shared_framework
        || regex!(r#""source"\s*:\s*"https://(\w+\.)?nuget\.org/"#).is_match(&origin);
    // Each version of .NET Framework has a pack of its own name, yet they are versions of one thing.
    let id = regex!(r"(?i)(referenceassemblies)\.net\d+$")
        .replace(&id, "$1")
        .into();
    input.package = Package {
        id,
        version: field("version").unwrap_or_else(|| name_of(path)),
        framework,
        shared_framework,
        from_project: false,
    };
    input
}
