//! Finds and reads the texts in a package, whether it is a `.nupkg` or an unpacked folder.

use super::nuspec::Nuspec;
use anyhow::{Context, Result, ensure};
use index::dotnet::version::Version;
use indexer::has_extension;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const MAX_PAGE_BYTES: u64 = 1 << 20;
const MAX_COMMENTS_BYTES: u64 = 32 << 20;
/// Reaches `lib/net8.0/A.xml`, and a README two folders down.
const MAX_DEPTH: usize = 3;
const READMES: [&str; 2] = ["readme.md", "package.md"];
const CHANGELOGS: [&str; 3] = ["changelog.md", "releasenotes.md", "release_notes.md"];

/// The folder or archive is no package.
#[derive(Debug, thiserror::Error)]
#[error("it has no .nuspec file")]
pub struct NoManifest;

/// The files of one package. Only those that were listed can be read, so a manifest's path leads nowhere else.
pub struct PackageFiles {
    path: PathBuf,
    /// Sorted, with `/` separators.
    names: Vec<String>,
}

impl PackageFiles {
    /// Lists a package's files. Links are left out.
    pub fn open(path: &Path) -> Result<Self> {
        let mut names = Vec::new();
        if path.is_file() {
            let archive = zip::ZipArchive::new(File::open(path)?)?;
            for name in archive.file_names() {
                names.push(name?.into_owned());
            }
        } else {
            let entries = WalkDir::new(path).max_depth(MAX_DEPTH).into_iter();
            for entry in entries
                .flatten()
                .filter(|entry| entry.file_type().is_file())
            {
                let inside = entry.path().strip_prefix(path)?;
                names.push(
                    inside
                        .to_string_lossy()
                        .replace(std::path::MAIN_SEPARATOR, "/"),
                );
            }
        }
        names.sort();
        // A restore of `packages.config` leaves the manifest inside the archive.
        if path.is_dir()
            && at_root(&names, "nuspec").is_none()
            && let Some(archive) = at_root(&names, "nupkg")
        {
            return Self::open(&path.join(archive));
        }
        Ok(Self {
            path: path.into(),
            names,
        })
    }

    /// Its manifest.
    pub fn nuspec(&self) -> Result<Nuspec> {
        let name = at_root(&self.names, "nuspec").ok_or(NoManifest)?;
        Nuspec::parse(&self.read_page(name)?).with_context(|| format!("cannot read {name}"))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    fn named(&self, wanted: &str) -> Option<&str> {
        self.names().find(|name| name.eq_ignore_ascii_case(wanted))
    }

    pub(super) fn readme(&self, nuspec: &Nuspec) -> Option<&str> {
        let declared = nuspec
            .readme
            .trim_start_matches("./")
            .trim_start_matches('/');
        self.named(declared)
            .or_else(|| READMES.iter().find_map(|name| self.named(name)))
    }

    pub(super) fn changelog(&self) -> Option<&str> {
        CHANGELOGS.iter().find_map(|name| self.named(name))
    }

    /// The target frameworks that it has assemblies for.
    pub(super) fn frameworks(&self) -> BTreeSet<&str> {
        self.names().filter_map(framework_of).collect()
    }

    /// The XML comments for its newest target framework. The others' repeat them.
    pub(super) fn comment_files(&self) -> Vec<&str> {
        let is_comments = |name: &&str| has_extension(name, &["xml"]);
        let frameworks = self.names().filter(is_comments).filter_map(framework_of);
        let major = |framework: &&str| Version::parse(framework).map(|version| version.major);
        let Some(newest) = frameworks.max_by_key(major) else {
            return Vec::new();
        };
        let mut files: Vec<_> = self.names().filter(is_comments).collect();
        files.retain(|name| framework_of(name) == Some(newest));
        files
    }

    pub(super) fn read_page(&self, name: &str) -> Result<String> {
        indexer::decode(&self.read_up_to(name, MAX_PAGE_BYTES)?).context("it is not UTF-8")
    }

    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.read_up_to(name, MAX_COMMENTS_BYTES)
    }

    fn read_up_to(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.path.is_file() {
            let mut archive = zip::ZipArchive::new(File::open(&self.path)?)?;
            let entry = archive.by_name(name)?;
            entry.take(limit + 1).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(self.path.join(name))?;
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
        ensure!(
            bytes.len() as u64 <= limit,
            "it is over {} MiB",
            limit >> 20
        );
        Ok(bytes)
    }
}

fn at_root<'a>(names: &'a [String], extension: &str) -> Option<&'a str> {
    let mut names = names.iter().map(String::as_str);
    names.find(|name| !name.contains('/') && has_extension(name, &[extension]))
}

/// The framework in a path such as `lib/net8.0/A.dll`.
fn framework_of(name: &str) -> Option<&str> {
    let parts: Vec<_> = name.split('/').collect();
    match parts[..] {
        ["lib" | "ref", framework, file] if !file.is_empty() => Some(framework),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(names: &str) -> PackageFiles {
        PackageFiles {
            path: PathBuf::new(),
            names: names.split(' ').map(String::from).collect(),
        }
    }

    #[test]
    fn the_readme_is_one_of_the_listed_files() {
        for (declared, names, expected) in [
            ("docs/a.md", "README.md docs/A.md", Some("docs/A.md")),
            ("", "README.md", Some("README.md")),
            ("../secret.md", "a.md", None),
        ] {
            let nuspec = Nuspec {
                readme: declared.into(),
                ..Nuspec::default()
            };
            assert_eq!(files(names).readme(&nuspec), expected, "{declared}");
        }
    }

    #[test]
    fn comments_are_those_of_the_newest_framework() {
        let files =
            files("lib/net10.0/A.xml lib/net10.0/de/A.xml lib/net48/A.xml lib/net8.0/A.xml");
        assert_eq!(files.comment_files(), ["lib/net10.0/A.xml"]);
    }
}
