//! The folder `git`, where repositories and downloaded sites lie while sets are made from them.
//!
//! ```text
//! git/3fa1c09e      a repository, named by a digest of its address
//! git/.tmpXq81Lb    a site or a package's manual, which goes once it is indexed
//! ```

use super::manifest::Stored;
use super::store::Store;
use anyhow::{Context, Result};
use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use tempfile::TempDir;

/// Whoever works in the folder holds the store's lock of this name.
pub(super) const LOCK: &str = "sync.lock";
/// The first eight hex digits of a digest, which follow its `sha256:`.
const SHORT_DIGEST: Range<usize> = 7..15;

fn root(store: &Store) -> PathBuf {
    store.folder().join("git")
}

/// The name is short, for Windows' sake, and is shared by the sources of one repository.
pub(super) fn folder_of(store: &Store, repository: &str) -> PathBuf {
    let digest = mcp::digest(without_credentials(repository).as_bytes());
    root(store).join(&digest[SHORT_DIGEST])
}

/// An empty folder, which is deleted when it is dropped.
pub(super) fn scratch(store: &Store) -> Result<TempDir> {
    let root = root(store);
    fs::create_dir_all(&root)?;
    Ok(tempfile::tempdir_in(root)?)
}

/// Deletes what no set was made from, and what killed runs left. It waits for a sync that is running.
pub fn remove_unused(store: &Store) -> Result<()> {
    if !root(store).exists() {
        return Ok(());
    }
    let _lock = store.lock(LOCK)?;
    remove_unused_under_lock(store)
}

/// As [`remove_unused`], for the holder of the lock.
pub(super) fn remove_unused_under_lock(store: &Store) -> Result<()> {
    let sets = store.sets()?;
    let used: Vec<PathBuf> = sets
        .iter()
        .map(|stored| folder_of(store, &stored.source))
        .collect();
    // The data folder may be one that the user keeps other things in.
    let ours = index::regex!(r"^(?:[0-9a-f]{8}|\.tmp\w+)$");
    for entry in root(store).read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        if ours.is_match(&entry.file_name().to_string_lossy()) && !used.contains(&path) {
            let outcome = fs::remove_dir_all(&path);
            outcome.with_context(|| format!("cannot delete {}", path.display()))?;
        }
    }
    Ok(())
}

/// Whether a set was made from a repository that is checked out here.
pub fn has_one_for(store: &Store, stored: &Stored) -> bool {
    folder_of(store, &stored.source).exists()
}

/// A token in the URL must not reach the manifest, or a pack.
pub(super) fn without_credentials(repository: &str) -> String {
    // In an `ssh://` address the user's name is no secret, and git needs it.
    let credentials = index::regex!("(?i)^(https?://)[^/]*@");
    credentials.replace(repository, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_dropped_and_nothing_else() {
        let cases = [
            ("https://me:p@ss@a.example/b", "https://a.example/b"),
            ("https://token@a.example/b", "https://a.example/b"),
            ("https://a.example/b@c", "https://a.example/b@c"),
            ("git@a.example:b", "git@a.example:b"),
            ("ssh://git@a.example/b", "ssh://git@a.example/b"),
        ];
        for (repository, expected) in cases {
            assert_eq!(without_credentials(repository), expected);
        }
    }
}
