//! Reads a NuGet package or a reference pack, whether it is a `.nupkg` or an unpacked folder.

use super::framework;
use super::input::{self, Files, Input, file_name, relative};
use crate::error::Error;
use index::dotnet::version::Version;
use index::format::manifest::Package;
use index::regex;
use indexer::has_extension;
use std::fs::File;
use std::path::Path;

/// The deepest assemblies are at paths such as `build/.NETFramework/v4.8/System.dll`.
const MAX_PACKAGE_DEPTH: usize = 4;

/// Whether a package with this ID holds the API of a shared framework.
pub fn is_reference_pack(id: &str) -> bool {
    regex!(r"(?i)^(microsoft\.\w+\.app\.ref|netstandard\.library(\.ref)?|microsoft\.netframework\.referenceassemblies\.net\d+)$").is_match(id)
}

/// How the package in a folder of the NuGet cache spells its ID, which a project may write in any case.
pub fn own_spelling(folder: &Path, id: &str) -> Option<String> {
    let file = format!("{}.nuspec", id.to_lowercase());
    let own = Nuspec::read(folder, &[file])?.id?;
    own.eq_ignore_ascii_case(id).then_some(own)
}

/// A package that has been unpacked into a folder.
pub fn unpacked(folder: &Path, wanted: Option<Version>) -> Input {
    let walk = walkdir::WalkDir::new(folder)
        .max_depth(MAX_PACKAGE_DEPTH)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().flatten() {
        files.push(relative(entry.path(), folder));
    }
    package(folder, folder, &files, wanted)
}

/// A package in a `.nupkg` file.
pub fn packed(path: &Path, wanted: Option<Version>) -> Result<Input, Error> {
    let files = zipped_names(path).map_err(|error| Error::Read(path.into(), error.to_string()))?;
    let folder = path.parent().unwrap_or(path);
    Ok(package(path, folder, &files, wanted))
}

fn zipped_names(path: &Path) -> std::io::Result<Vec<String>> {
    let archive = zip::ZipArchive::new(File::open(path)?)?;
    let mut names = Vec::new();
    for name in archive.file_names() {
        names.push(name?.into_owned());
    }
    Ok(names)
}

/// `folder` is where NuGet would have noted the package's source.
fn package(path: &Path, folder: &Path, files: &[String], wanted: Option<Version>) -> Input {
    // An SDK's packs have no nuspec, and lie in folders named `ID/VERSION`.
    let nuspec = Nuspec::read(path, files).unwrap_or_default();
    let id = nuspec
        .id
        .unwrap_or_else(|| file_name(path.parent().unwrap_or(path)));
    let version = nuspec.version.unwrap_or_else(|| file_name(path));

    let shared_framework = is_reference_pack(&id);
    let chosen = framework::choose(files, wanted, shared_framework).unwrap_or_default();
    Input {
        path: path.into(),
        is_public: shared_framework || is_from_nuget_org(folder),
        assemblies: assemblies_in(files, &chosen.path),
        package: Package {
            id: without_framework_suffix(&id),
            version,
            framework: chosen.framework,
            shared_framework,
            ..Package::default()
        },
    }
}

/// What a package's manifest says of it.
#[derive(Default)]
struct Nuspec {
    id: Option<String>,
    version: Option<String>,
}

impl Nuspec {
    fn read(package: &Path, files: &[String]) -> Option<Self> {
        let file = files
            .iter()
            .find(|file| !file.contains('/') && has_extension(file, &["nuspec"]))?;
        let bytes = input::read(package, file).ok()?;
        let text = indexer::decode(&bytes)?;
        let xml = roxmltree::Document::parse(text.trim_start()).ok()?;
        let field = |name: &str| {
            let node = xml
                .descendants()
                .find(|node| node.tag_name().name() == name)?;
            Some(node.text()?.trim().to_owned())
        };
        Some(Self {
            id: field("id"),
            version: field("version"),
        })
    }
}

fn assemblies_in(files: &[String], folder: &str) -> Vec<Files> {
    let mut chosen = files_in(files, folder);
    // A reference assembly's documentation is often only beside its implementation.
    let implementation = folder.replacen("ref/", "lib/", 1);
    for file in files_in(files, &implementation) {
        if has_extension(file, &["xml"]) {
            chosen.push(file);
        }
    }
    let mut assemblies = input::pair(chosen);
    assemblies.retain(|files| files.dll.is_some());
    assemblies
}

fn files_in<'a>(files: &'a [String], folder: &str) -> Vec<&'a str> {
    let is_inside = |file: &&str| {
        file.rsplit_once('/')
            .is_some_and(|(parent, _)| parent == folder)
    };
    files.iter().map(String::as_str).filter(is_inside).collect()
}

fn is_from_nuget_org(folder: &Path) -> bool {
    let origin = std::fs::read_to_string(folder.join(".nupkg.metadata")).unwrap_or_default();
    regex!(r#""source"\s*:\s*"https://(\w+\.)?nuget\.org/"#).is_match(&origin)
}

/// Each version of .NET Framework has a pack of its own name, yet they are versions of one thing.
fn without_framework_suffix(id: &str) -> String {
    let suffix = regex!(r"(?i)(referenceassemblies)\.net\d+$");
    suffix.replace(id, "$1").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reference_packs_are_known_by_their_ids() {
        for (id, is_pack) in [
            ("Microsoft.NETCore.App.Ref", true),
            ("microsoft.aspnetcore.app.ref", true),
            ("NETStandard.Library", true),
            ("Microsoft.NETFramework.ReferenceAssemblies.net48", true),
            ("Microsoft.NETFramework.ReferenceAssemblies", false),
            ("Microsoft.NETCore.App.Host.linux-x64", false),
            ("Contoso.App.Ref", false),
        ] {
            assert_eq!(is_reference_pack(id), is_pack, "{id}");
        }
    }

    #[test]
    fn a_package_spells_its_own_id() {
        let folder = tempfile::tempdir().unwrap();
        let nuspec = "<package><metadata><id>A.Core</id></metadata></package>";
        std::fs::write(folder.path().join("a.core.nuspec"), nuspec).unwrap();
        assert_eq!(
            own_spelling(folder.path(), "a.CORE").as_deref(),
            Some("A.Core")
        );
        assert_eq!(own_spelling(folder.path(), "B"), None);
    }

    #[test]
    fn the_packs_of_net_framework_share_a_name() {
        for (id, name) in [
            ("A.ReferenceAssemblies.net472", "A.ReferenceAssemblies"),
            ("Contoso.net48", "Contoso.net48"),
        ] {
            assert_eq!(without_framework_suffix(id), name);
        }
    }

    #[test]
    fn a_reference_assembly_takes_the_xml_beside_its_implementation() {
        let files = [
            "lib/net8.0/A.dll",
            "lib/net8.0/A.xml",
            "lib/net8.0/B.xml",
            "ref/net8.0/A.dll",
        ];
        let assemblies = assemblies_in(&files.map(String::from), "ref/net8.0");
        assert_eq!(assemblies.len(), 1);
        assert_eq!(assemblies[0].dll.as_deref(), Some("ref/net8.0/A.dll"));
        assert_eq!(assemblies[0].xml.as_deref(), Some("lib/net8.0/A.xml"));
    }
}
