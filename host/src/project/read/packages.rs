//! Finds packages on disk, and reads the `packages.config` of projects from before the SDK.

use super::assets;
use super::memo::Memo;
use super::paths;
use crate::files::read_text;
use anyhow::{Context, Result};
use roxmltree::Document;
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const PUBLIC_FEEDS: [&str; 2] = ["https://api.nuget.org/", "https://www.nuget.org/"];

/// A package's files on this machine.
pub struct Unpacked {
    pub folder: PathBuf,
    /// Those of the wanted assemblies that are there.
    pub files: Vec<PathBuf>,
    /// NuGet recorded that it came from nuget.org.
    pub is_public: bool,
}

/// Looks for each package once, however many projects use it.
#[derive(Default)]
pub struct PackageFinder {
    /// By the folder and the assemblies that were asked for.
    found: Memo<(PathBuf, String), Option<Arc<Unpacked>>>,
}

impl PackageFinder {
    /// The package in the first of `roots` that has it.
    pub fn find(&self, package: &assets::Package, roots: &[PathBuf]) -> Option<Arc<Unpacked>> {
        let inner = match package.path {
            Some(path) => path.to_owned(),
            None => format!("{}/{}", package.id, package.version).to_lowercase(),
        };
        roots.iter().find_map(|root| {
            let key = (root.join(&inner), package.assemblies.join("\n"));
            self.found.get(key, || {
                unpacked(paths::resolve(root, &inner), &package.assemblies)
            })
        })
    }
}

fn unpacked(folder: PathBuf, assemblies: &[&str]) -> Option<Arc<Unpacked>> {
    if !folder.is_dir() {
        return None;
    }
    let named = assemblies.iter().map(|file| paths::resolve(&folder, file));
    let files = named.filter(|file| file.is_file()).collect();
    let is_public = is_public(&folder);
    Some(Arc::new(Unpacked {
        folder,
        files,
        is_public,
    }))
}

/// Whether NuGet recorded that the package in a folder came from nuget.org.
pub fn is_public(folder: &Path) -> bool {
    #[derive(Deserialize)]
    struct Metadata {
        source: String,
    }
    let text = read_text(&folder.join(".nupkg.metadata")).unwrap_or_default();
    serde_json::from_str::<Metadata>(&text).is_ok_and(|metadata| {
        PUBLIC_FEEDS
            .iter()
            .any(|feed| metadata.source.starts_with(feed))
    })
}

/// A package in a `packages.config`. The project references its assemblies by their paths.
#[derive(Debug)]
pub struct Listed {
    pub id: String,
    pub version: String,
}

impl Listed {
    /// The package's folder, such as `packages/Polly.8.4.0`, if `file` is inside it.
    pub fn folder_holding<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let wanted = format!("{}.{}", self.id, self.version);
        file.ancestors().find(|folder| {
            folder
                .file_name()
                .is_some_and(|name| name.eq_ignore_ascii_case(&wanted))
        })
    }
}

/// The packages of the `packages.config` at `path`; none if there is no such file.
pub fn read_config(path: &Path) -> Result<Vec<Listed>> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    parse_config(&read_text(path)?).with_context(|| path.display().to_string())
}

fn parse_config(text: &str) -> Result<Vec<Listed>, roxmltree::Error> {
    let xml = Document::parse(text.trim_start())?;
    let mut packages = Vec::new();
    for element in xml.descendants() {
        if element.has_tag_name("package")
            && let Some(id) = element.attribute("id")
            && let Some(version) = element.attribute("version")
        {
            packages.push(Listed {
                id: id.to_owned(),
                version: version.to_owned(),
            });
        }
    }
    Ok(packages)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_package_owns_the_files_in_its_folder() {
        let listed =
            parse_config("<packages><package id='A' version='1.0'/><package id='B'/></packages>")
                .unwrap();
        assert_eq!(listed.len(), 1);
        for (file, expected) in [
            ("packages/a.1.0/lib/net45/A.dll", Some("packages/a.1.0")),
            ("packages/A.1.0.1/lib/A.dll", None),
        ] {
            assert_eq!(
                listed[0].folder_holding(Path::new(file)),
                expected.map(Path::new)
            );
        }
    }

    #[test]
    fn only_a_package_from_nuget_org_is_public() {
        let folder = tempfile::tempdir().unwrap();
        for (metadata, expected) in [
            (r#"{"source":"https://api.nuget.org/v3/index.json"}"#, true),
            (
                r#"{"source":"https://api.nuget.org.example/v3/index.json"}"#,
                false,
            ),
            (r#"{"source":null}"#, false),
            ("", false),
        ] {
            std::fs::write(folder.path().join(".nupkg.metadata"), metadata).unwrap();
            assert_eq!(is_public(folder.path()), expected, "{metadata}");
        }
    }
}
