//! Makes a set from a library's whole manual, at the commit that its package was built from.
//!
//! ```text
//! <repository url="https://github.com/App-vNext/Polly" commit="173d6d1…"/>   ->   docs/**/*.md
//! ```
//!
//! Anyone may have written a package's manifest, so only a whole hash at a plain HTTPS address is followed.

use super::address::followable;
use super::git::{Files, Remote};
use super::names::set_name;
use super::observer::{Observer, Task};
use super::package_pages::{Nuspec, Repository};
use super::store::{Built, Store};
use super::{checkouts, git, pages};
use anyhow::{Context, Result, ensure};
use index::format::manifest::Package;
use indexer::{is_built_page, is_written_page};
use std::path::Path;
use url::Url;
use walkdir::WalkDir;

/// Where manuals are kept, with the generators' inner folders before the folders that hold them.
const FOLDERS: [&str; 9] = [
    "docs/docs",
    "docs/content",
    "docs/src/content/docs",
    "website/docs",
    "docs",
    "doc",
    "documentation",
    "docfx",
    "wiki",
];
/// The lengths of a commit's hash, by SHA-1 and by SHA-256.
const HASH_LENGTHS: [usize; 2] = [40, 64];

/// The repository at this address has no pages in any of the usual folders.
#[derive(Debug, thiserror::Error)]
#[error("{0} has no usual folder of pages; name one with `index add nuget:ID --content`")]
pub struct NoManual(String);

/// A manual that a package points to.
pub struct Manual {
    /// The name of its set.
    pub name: String,
    /// The repository's HTTPS address.
    pub url: String,
    /// The hash of the commit.
    pub commit: String,
    package: Package,
    is_public: bool,
}

impl Manual {
    /// Fails if the manifest names no repository and commit that may be followed. `is_public` says that the
    /// package came from nuget.org.
    pub fn of(nuspec: &Nuspec, is_public: bool) -> Result<Self> {
        let url = checked(&nuspec.repository, is_public).with_context(|| {
            let Nuspec { id, version, .. } = nuspec;
            format!("the manual of {id} {version} cannot be found")
        })?;
        Ok(Self {
            name: set_name(&nuspec.id)?,
            url: url.into(),
            commit: nuspec.repository.commit.to_lowercase(),
            package: Package {
                id: nuspec.id.clone(),
                version: nuspec.version.clone(),
                ..Package::default()
            },
            is_public,
        })
    }

    /// Gets the commit and indexes its pages: those in `content`, or else in the usual folder.
    pub fn build(
        &self,
        store: &Store,
        content: Option<&str>,
        published_at: Option<&str>,
        ca_file: Option<&Path>,
        observer: &dyn Observer,
    ) -> Result<Built> {
        let _lock = store.lock(checkouts::LOCK)?;
        // A commit never changes, so its checkout is not worth keeping.
        let checkout = checkouts::scratch(store)?;
        let root = checkout.path();
        let progress = observer.begin(Task::Fetching(&self.name));
        let remote = Remote {
            address: &self.url,
            ca_file,
        };
        git::check_out_over_https(root, remote, &self.commit, Files::All, self.is_public)?;
        drop(progress);

        let content = content.map(String::from).or_else(|| manual_folder(root));
        let content = content.ok_or_else(|| NoManual(self.url.clone()))?;
        let mut built = pages::build(root, self.name.clone(), &content, published_at, observer)?;
        built.stored.set.private = !self.is_public;
        built.stored.set.package = Some(self.package.clone());
        built.stored.source.clone_from(&self.url);
        built.stored.revision.clone_from(&self.commit);
        Ok(built)
    }
}

fn checked(repository: &Repository, is_public: bool) -> Result<Url> {
    ensure!(!repository.url.is_empty(), "it names no repository");
    let url = followable(&repository.url, is_public)?;
    let commit = &repository.commit;
    let is_hex = commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(
        is_hex && HASH_LENGTHS.contains(&commit.len()),
        "it names no commit of {url}; clone that, and give its folder to `index add`"
    );
    Ok(url)
}

/// The first of the usual folders that has pages, as the repository spells it. A built site is taken only
/// if no folder has its source.
fn manual_folder(root: &Path) -> Option<String> {
    first_folder_with(root, is_written_page).or_else(|| first_folder_with(root, is_built_page))
}

fn first_folder_with(root: &Path, is_page: fn(&Path) -> bool) -> Option<String> {
    let has_pages = |folder: &String| {
        let mut entries = WalkDir::new(root.join(folder)).into_iter().flatten();
        entries.any(|entry| is_page(entry.path()))
    };
    let mut present = FOLDERS.iter().filter_map(|folder| spelling(root, folder));
    present.find(has_pages)
}

fn spelling(root: &Path, folder: &str) -> Option<String> {
    let mut parts = Vec::new();
    for wanted in folder.split('/') {
        let entries = root.join(parts.join("/")).read_dir().ok()?.flatten();
        let mut names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        parts.push(names.find(|name| name.eq_ignore_ascii_case(wanted))?);
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_hash_at_an_https_address_is_followed() {
        let hash = "a".repeat(40);
        let hash = hash.as_str();
        for (url, commit, is_public, is_followed) in [
            ("https://a.example/b.git", hash, true, true),
            ("https://builds:8443/b", hash, false, true),
            ("https://builds/b", hash, true, false),
            ("https://a.example:8443/b", hash, true, false),
            ("https://192.0.2.1/b", hash, true, false),
            ("https://a.localhost./b", hash, true, false),
            ("http://a.example/b", hash, false, false),
            ("git@a.example:b", hash, false, false),
            ("file:///b", hash, false, false),
            ("", hash, false, false),
            ("https://a.example/b", "main", true, false),
            ("https://a.example/b", "", true, false),
        ] {
            let repository = Repository {
                url: url.into(),
                commit: commit.into(),
            };
            let outcome = checked(&repository, is_public);
            assert_eq!(outcome.is_ok(), is_followed, "{url} {commit}");
        }
    }

    #[test]
    fn a_generators_own_folder_comes_before_the_one_around_it() {
        for (files, expected) in [
            ("README.md docs/a.md", Some("docs")),
            ("docs/README.md docs/docs/a.md", Some("docs/docs")),
            ("docs/content/logo.txt docs/a.md", Some("docs")),
            ("Documentation/b/a.md", Some("Documentation")),
            ("website/docs/a.mdx", Some("website/docs")),
            ("doc/index.rst", Some("doc")),
            ("docs/index.html docs/a.html", Some("docs")),
            ("docs/index.html wiki/a.md", Some("wiki")),
            ("README.md", None),
        ] {
            let root = tempfile::tempdir().unwrap();
            for file in files.split(' ') {
                let path = root.path().join(file);
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, "").unwrap();
            }
            assert_eq!(manual_folder(root.path()).as_deref(), expected, "{files}");
        }
    }
}
