//! Makes a set from a folder of the user's, and notes enough to tell when the folder has been edited.
//!
//! The folder is looked through, and not subscribed to: that works alike on every system and on network
//! drives, and finds the edits that were made while no server ran.

use super::manifest::Recipe;
use super::observer::Observer;
use super::pages;
use super::store::{Built, Store};
use anyhow::Result;
use std::hash::Hash;
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

/// Tools write to these all the time, and no page is in them.
const IGNORED: [&str; 6] = [".git", ".vs", ".venv", "node_modules", "bin", "obj"];

/// As [`pages::build`], and the set remembers how it was made.
pub fn build(
    store: &Store,
    root: &Path,
    name: String,
    content: &str,
    base_url: Option<&str>,
    observer: &dyn Observer,
) -> Result<Built> {
    // It is taken first, so that an edit during indexing is found next time.
    let stamp = stamp(store, root);
    let mut built = pages::build(root, name, content, base_url, observer)?;
    built.stored.recipe = Some(Recipe::Folder {
        content: content.into(),
        base_url: base_url.map(String::from),
        stamp,
    });
    Ok(built)
}

/// A checksum of the names, sizes and times of a folder's files. Any of them may be a page's sample.
pub(super) fn stamp(store: &Store, root: &Path) -> u32 {
    let root = crate::files::real_path(root).unwrap_or_else(|_| root.into());
    // The library may be inside the folder, and writing a set must not count as an edit.
    let library = crate::files::real_path(store.folder()).ok();
    let is_wanted = |entry: &DirEntry| {
        let is_ignored = IGNORED.iter().any(|&name| entry.file_name() == name);
        let is_library = Some(entry.path()) == library.as_deref();
        !is_library && (entry.depth() == 0 || !is_ignored)
    };
    let mut checksum = crc32fast::Hasher::new();
    // Siblings' whole paths sort as their names do, and need not be taken apart.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let walk = WalkDir::new(&root).sort_by(by_name).into_iter();
    for entry in walk.filter_entry(is_wanted).flatten() {
        if let Ok(file) = entry.metadata()
            && !file.is_dir()
        {
            checksum.update(entry.path().as_os_str().as_encoded_bytes());
            (file.len(), file.modified().ok()).hash(&mut checksum);
        }
    }
    checksum.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stamp_follows_pages_and_samples_but_not_tools_or_the_library() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::new(&root.path().join("data"));
        for (file, is_edit) in [
            ("a.md", true),
            ("samples/a.cs", true),
            ("samples/obj/a.dll", false),
            (".git/index", false),
            ("data/library.json", false),
        ] {
            let before = stamp(&store, root.path());
            let path = root.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "text").unwrap();
            assert_eq!(stamp(&store, root.path()) != before, is_edit, "{file}");
        }
    }
}
