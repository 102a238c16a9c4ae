//! The folder `feed`, which holds downloads and the sets made from packages, up to a bound.
//!
//! ```text
//! FEED@ID@VERSION.nupkg    FEED is a digest of the service index's URL, so two feeds share nothing
//! KEY.set                  an index file, its description as JSON, the length of that, and a checksum
//! ```
//!
//! A package is never unpacked, so the names inside it cannot place a file.

use super::installed::Copies;
use super::version::Version;
use crate::files::{short_digest, write_atomically};
use crate::library::{MappedSet, SetBytes};
use anyhow::Result;
use index::format::manifest::Set;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use url::Url;

/// Past this, the oldest files are deleted.
const MAX_BYTES: u64 = 1 << 30;

/// The cache, as one feed sees it.
pub struct Cache {
    folder: PathBuf,
    feed: String,
}

impl Cache {
    /// Neither the data folder nor the cache need exist yet.
    pub fn new(data_dir: &Path, index: &Url) -> Self {
        Self {
            folder: data_dir.join("feed"),
            feed: short_digest(index.as_str()),
        }
    }

    /// The versions of a package that were downloaded. The id is in lower case.
    pub fn downloads(&self, id: &str) -> Copies {
        let prefix = format!("{}@{id}@", self.feed);
        let version_of =
            |name: &str| Version::parse(name.strip_prefix(&prefix)?.strip_suffix(".nupkg")?);
        let mut copies = Copies::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            if let Some(version) = version_of(&entry.file_name().to_string_lossy()) {
                copies.insert(version, entry.path());
            }
        }
        copies
    }

    /// Keeps a download, and says where.
    pub fn keep_download(&self, id: &str, version: &Version, bytes: &[u8]) -> Result<PathBuf> {
        let name = format!("{}@{id}@{version}.nupkg", self.feed);
        let path = self.folder.join(name);
        write_atomically(&path, bytes)?;
        sweep(&self.folder, MAX_BYTES);
        Ok(path)
    }

    /// The set that is kept under a key, or else the one that `make` gives, which is then kept.
    pub fn set(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<(Set, Vec<u8>)>,
    ) -> Result<MappedSet> {
        let path = self.folder.join(format!("{}.set", short_digest(key)));
        if let Some(bytes) = SetBytes::map(&path)
            && let Some((set, len)) = read_trailer(&bytes)
        {
            return Ok(MappedSet::checked(set, bytes, len));
        }
        let (set, mut bytes) = make()?;
        let len = bytes.len();
        append_trailer(&mut bytes, &set);
        // A full or read-only disk costs only time at the next call.
        let _ = write_atomically(&path, &bytes);
        sweep(&self.folder, MAX_BYTES);
        Ok(MappedSet::checked(set, SetBytes::InMemory(bytes), len))
    }
}

fn append_trailer(bytes: &mut Vec<u8>, set: &Set) {
    let json = serde_json::json!(set).to_string();
    bytes.extend(json.as_bytes());
    bytes.extend((json.len() as u32).to_le_bytes());
    let checksum = crc32fast::hash(bytes);
    bytes.extend(checksum.to_le_bytes());
}

/// The description and the index file's length; `None` if the file is not as it was written.
fn read_trailer(bytes: &[u8]) -> Option<(Set, usize)> {
    let (checked, checksum) = bytes.split_last_chunk::<4>()?;
    if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) {
        return None;
    }
    let (rest, json_len) = checked.split_last_chunk::<4>()?;
    let json_len = u32::from_le_bytes(*json_len) as usize;
    let len = rest.len().checked_sub(json_len)?;
    Some((serde_json::from_slice(&rest[len..]).ok()?, len))
}

/// Keeps the newest files that fit. One that Windows has mapped waits for next time.
fn sweep(folder: &Path, max_bytes: u64) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let files = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)));
    let mut files: Vec<_> = files.collect();
    files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
    let mut total = 0;
    for (path, metadata) in files {
        total += metadata.len();
        if total > max_bytes {
            let _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::{Duration, SystemTime};

    #[test]
    fn a_torn_file_is_not_read() {
        let mut bytes = b"index".to_vec();
        append_trailer(&mut bytes, &Set::default());
        assert_eq!(read_trailer(&bytes), Some((Set::default(), 5)));
        assert_eq!(read_trailer(&bytes[1..]), None);
        assert_eq!(read_trailer(&[0; 4]), None);
    }

    #[test]
    fn the_oldest_files_go_first() {
        let folder = tempfile::tempdir().unwrap();
        for (name, age) in [("old", 100), ("new", 0)] {
            let file = std::fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            let time = SystemTime::now() - Duration::from_secs(age);
            file.set_modified(time).unwrap();
        }
        sweep(folder.path(), 15);
        assert!(folder.path().join("new").exists());
        assert!(!folder.path().join("old").exists());
    }
}
