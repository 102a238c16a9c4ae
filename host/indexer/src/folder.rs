//! The files of the folder being indexed. Every read goes through one listing, which is what keeps
//! includes inside the folder and makes letter case irrelevant.
//!
//! The listing names a file by its path from the root, in lower case and with `/` separators:
//!
//! ```text
//! ..\Includes\Note.md in docs/core    docs/includes/note.md
//! ```

use crate::error::Error;
use percent_encoding::percent_decode_str;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The largest page, include or snippet file that is read, and the most that a page may grow to.
pub const MAX_FILE: usize = 4 << 20;

pub struct Folder {
    root: PathBuf,
    /// From a lower-case path with `/` separators to the path on disk, both relative to the root.
    files: BTreeMap<String, PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is not in the folder")]
    Absent,
    #[error("it is larger than {} MiB", MAX_FILE >> 20)]
    TooLarge,
    #[error("it is not UTF-8 text, nor UTF-16 with a byte order mark; save it as UTF-8")]
    NotText,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// UTF-8, or what a byte order mark names, with LF line ends. `None` if the bytes are not valid.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return None;
    }
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether a path ends in one of these extensions, in any case.
pub fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    let Some(found) = path.as_ref().extension() else {
        return false;
    };
    extensions
        .iter()
        .any(|wanted| found.eq_ignore_ascii_case(wanted))
}

impl Folder {
    /// Lists the files under `root`, and adds to `skipped` those that cannot be used.
    pub fn list(root: &Path, skipped: &mut Vec<String>) -> Result<Self, Error> {
        let root = root
            .canonicalize()
            .map_err(|error| Error::Read(root.into(), error))?;
        let mut files = BTreeMap::new();
        let walk = WalkDir::new(&root).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    skipped.push(error.to_string());
                    continue;
                }
            };
            let path = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            let is_link = entry.path_is_symlink();
            if entry.file_type().is_file() || (is_link && leads_to_file_in(entry.path(), &root)) {
                let name = slashed(path).to_lowercase();
                files.entry(name).or_insert_with(|| path.into());
            } else if is_link {
                let name = slashed(path);
                skipped.push(format!(
                    "{name}: it is a link that leads to no file inside the folder"
                ));
            }
        }
        Ok(Self { root, files })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.first_file_in(path).is_some()
    }

    /// The path on disk of some file under a folder.
    fn first_file_in(&self, folder: &str) -> Option<&PathBuf> {
        let prefix = format!("{folder}/");
        let (name, on_disk) = self.files.range(prefix.clone()..).next()?;
        name.starts_with(&prefix).then_some(on_disk)
    }

    /// A file's or a folder's path, in the case that it has on disk.
    pub fn spelling(&self, path: &str) -> String {
        let Some(file) = self.files.get(path).or_else(|| self.first_file_in(path)) else {
            return path.into();
        };
        let depth = path.split('/').count();
        let on_disk: PathBuf = file.iter().take(depth).collect();
        slashed(&on_disk)
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        let on_disk = self.files.get(path).ok_or(Unreadable::Absent)?;
        let path = self.root.join(on_disk);
        if path.metadata()?.len() > MAX_FILE as u64 {
            return Err(Unreadable::TooLarge);
        }
        Ok(std::fs::read(path)?)
    }

    pub fn read(&self, path: &str) -> Result<String, Unreadable> {
        decode(&self.bytes(path)?).ok_or(Unreadable::NotText)
    }
}

fn is_wanted(entry: &DirEntry) -> bool {
    let is_root = entry.depth() == 0;
    is_root || !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
}

fn leads_to_file_in(link: &Path, root: &Path) -> bool {
    link.canonicalize()
        .is_ok_and(|target| target.starts_with(root) && target.is_file())
}

fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// The listing's name for `relative` as seen from the folder `from`; `None` if it leaves the root.
pub fn join(from: &str, relative: &str) -> Option<String> {
    let relative = percent_decode_str(relative.trim()).decode_utf8_lossy();
    let relative = relative.to_lowercase();
    let mut parts = Vec::new();
    for part in from.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The folder that a file is in.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_stay_inside_the_root() {
        for (from, relative, joined) in [
            (
                "docs/core",
                r"..\Includes\Note.md",
                Some("docs/includes/note.md"),
            ),
            ("docs", " ./a%20b.md ", Some("docs/a b.md")),
            ("docs", "..", Some("")),
            ("docs", "../../a.md", None),
            ("", "%2e%2e/a.md", None),
        ] {
            assert_eq!(join(from, relative).as_deref(), joined, "{relative}");
        }
    }

    #[test]
    fn text_is_decoded_by_its_byte_order_mark() {
        let cases: [(&[u8], Option<&str>); 4] = [
            (b"a\r\nb\rc", Some("a\nb\nc")),
            (b"\xef\xbb\xbfa", Some("a")),
            (b"\xff\xfea\0", Some("a")),
            (b"caf\xe9", None),
        ];
        for (bytes, text) in cases {
            assert_eq!(decode(bytes).as_deref(), text);
        }
    }
}
