//! The files of the folder being indexed. Every read goes through one listing, which is what keeps
//! includes inside the folder and makes letter case irrelevant.
//!
//! The listing names a file by its path from the root, in lower case and with `/` separators:
//!
//! ```text
//! ..\Includes\Note.md in docs/core    docs/includes/note.md
//! ```

use crate::error::Error;
use crate::summary::{SkipReason, Summary};
use percent_encoding::percent_decode_str;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The largest page, include or snippet file that is read, and the most that a page may grow to.
pub const MAX_FILE: usize = 4 << 20;

pub struct Folder {
    root: PathBuf,
    /// From a lower-case path with `/` separators to the path on disk, both relative to the root.
    files: BTreeMap<String, PathBuf>,
    /// The files whose paths differ from another's only in case. The listing adds `~2` to the second's name.
    twins: HashSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is not in the folder")]
    Absent,
    #[error("it is larger than {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("its elements are nested too deeply")]
    TooDeep,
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
    /// Lists the files under `root`, and adds to `summary` those that cannot be used.
    pub fn list(root: &Path, summary: &mut Summary) -> Result<Self, Error> {
        let root = root
            .canonicalize()
            .map_err(|error| Error::Read(root.into(), error))?;
        let mut files = BTreeMap::new();
        let mut twins = HashSet::new();
        let walk = WalkDir::new(&root).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(is_wanted) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    summary.skip(SkipReason::Unreadable, error.to_string());
                    continue;
                }
            };
            let path = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            let is_link = entry.path_is_symlink();
            if entry.file_type().is_file() || (is_link && leads_to_file_in(entry.path(), &root)) {
                let mut name = slashed(path).to_lowercase();
                if files.contains_key(&name) {
                    twins.insert(name.clone());
                    name = unused_name(&name, &files);
                    twins.insert(name.clone());
                }
                files.insert(name, path.to_path_buf());
            } else if is_link {
                let name = slashed(path);
                let message =
                    format!("{name}: it is a link that leads to no file inside the folder");
                summary.skip(SkipReason::Unreadable, message);
            }
        }
        Ok(Self { root, files, twins })
    }

    pub fn has_twin(&self, path: &str) -> bool {
        self.twins.contains(path)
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
        self.bytes_up_to(path, MAX_FILE)
    }

    fn bytes_up_to(&self, path: &str, limit: usize) -> Result<Vec<u8>, Unreadable> {
        let on_disk = self.files.get(path).ok_or(Unreadable::Absent)?;
        let path = self.root.join(on_disk);
        if path.metadata()?.len() > limit as u64 {
            return Err(Unreadable::TooLarge(limit));
        }
        Ok(std::fs::read(path)?)
    }

    pub fn read(&self, path: &str) -> Result<String, Unreadable> {
        self.read_up_to(path, MAX_FILE)
    }

    pub fn read_up_to(&self, path: &str, limit: usize) -> Result<String, Unreadable> {
        decode(&self.bytes_up_to(path, limit)?).ok_or(Unreadable::NotText)
    }
}

/// `path` with the first free number before its extension.
fn unused_name(path: &str, files: &BTreeMap<String, PathBuf>) -> String {
    let extension_length = name(path)
        .rsplit_once('.')
        .map_or(0, |(_, extension)| extension.len() + 1);
    let (stem, extension) = path.split_at(path.len() - extension_length);
    let mut names = (2..).map(|number: u32| format!("{stem}~{number}{extension}"));
    names
        .find(|name| !files.contains_key(name))
        .unwrap_or_default()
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

/// The last part of a path.
pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The folders above a file, from its own to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |&folder| {
        (!folder.is_empty()).then(|| parent(folder))
    })
}

/// What the paths of one page share in all its formats: `a/b` for `a/b.md`, `a/b.html` and `a/b/index.html`.
pub fn stem(path: &str) -> &str {
    let mut stem = path;
    // `.md` comes before `.html`, since a site's copy of `a.html` for language models is `a.html.md`.
    for extension in [".md", ".mdx", ".markdown", ".rst", ".html", ".htm"] {
        stem = stem.strip_suffix(extension).unwrap_or(stem);
    }
    match name(stem) {
        "index" | "_index" => parent(stem),
        _ => stem,
    }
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
