//! The files of the folder being indexed. Every read goes through one listing, which is what keeps
//! includes inside the folder and makes letter case irrelevant.

use crate::Error;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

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
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether a path ends in one of these extensions, in any case.
pub fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    path.as_ref().extension().is_some_and(|found| {
        extensions
            .iter()
            .any(|wanted| found.eq_ignore_ascii_case(wanted))
    })
}

impl Folder {
    pub fn list(root: &Path, skipped: &mut Vec<String>) -> Result<Self, Error> {
        let root = root
            .canonicalize()
            .map_err(|error| Error::Read(root.into(), error))?;
        let mut files = BTreeMap::new();
        let wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
        };
        for entry in walkdir::WalkDir::new(&root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(wanted)
        {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    skipped.push(error.to_string());
                    continue;
                }
            };
            let path = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            let leads_inside = || {
                entry
                    .path()
                    .canonicalize()
                    .is_ok_and(|to| to.starts_with(&root) && to.is_file())
            };
            if entry.file_type().is_file() || (entry.path_is_symlink() && leads_inside()) {
                files
                    .entry(slashed(path).to_lowercase())
                    .or_insert_with(|| path.into());
            } else if entry.path_is_symlink() {
                skipped.push(format!(
                    "{}: it is a link that leads to no file inside the folder",
                    slashed(path)
                ));
            }
        }
        Ok(Self { root, files })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn has_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        self.files
            .range(prefix.clone()..)
            .next()
            .is_some_and(|(path, _)| path.starts_with(&prefix))
    }

    /// A file's or a folder's path, in the case that it has on disk.
    pub fn spelling(&self, path: &str) -> String {
        let prefix = format!("{path}/");
        let inside = || {
            self.files
                .range(prefix.clone()..)
                .next()
                .filter(|(file, _)| file.starts_with(&prefix))
        };
        match self.files.get_key_value(path).or_else(inside) {
            Some((_, file)) => slashed(
                &file
                    .iter()
                    .take(path.split('/').count())
                    .collect::<PathBuf>(),
            ),
            None => path.into(),
        }
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        let path = self
            .root
            .join(self.files.get(path).ok_or(Unreadable::Absent)?);
        if path.metadata()?.len() > MAX_FILE as u64 {
            return Err(Unreadable::TooLarge);
        }
        Ok(std::fs::read(path)?)
    }

    pub fn read(&self, path: &str) -> Result<String, Unreadable> {
        decode(&self.bytes(path)?).ok_or(Unreadable::NotText)
    }
}

fn slashed(path: &Path) -> String {
    path.iter()
        .map(|part| part.to_string_lossy())
        .collect::<Vec<_>>()
        .join("/")
}

/// The listing's name for `relative` as seen from the folder `from`; `None` if it leaves the root.
pub fn join(from: &str, relative: &str) -> Option<String> {
    let relative = percent_encoding::percent_decode_str(relative.trim())
        .decode_utf8_lossy()
        .to_lowercase();
    let mut parts = Vec::new();
    for part in from.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The folder that a file is in.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
