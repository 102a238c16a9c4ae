//! A set's index file, mapped into memory so that every instance reads the same copy.

use super::manifest::Stored;
use super::store::Store;
use index::format::file::check_preamble;
use index::format::manifest::{Fault, Kind, Set};
use memmap2::Mmap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

static GUIDE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guide.ddx"));

/// A set and its bytes. One that cannot be used is still listed, with its fault, so that replies can name it.
pub struct MappedSet {
    /// What the manifest says of it.
    pub stored: Stored,
    map: Option<Mmap>,
    /// Whether the map has the manifest's checksum, once that has been asked.
    is_whole: OnceLock<bool>,
}

impl MappedSet {
    /// Maps a set's file. If that is missing or has the wrong length, the set gets a fault.
    pub fn open(store: &Store, mut stored: Stored) -> Self {
        let map = map_file(&store.path_of(&stored), stored.bytes);
        if map.is_none() && stored.set.fault.is_none() {
            stored.set.fault = Some(Fault::Damaged);
        }
        Self {
            stored,
            map,
            is_whole: OnceLock::new(),
        }
    }

    /// Maps every set that a store lists.
    pub fn open_all(store: &Store) -> anyhow::Result<Vec<Self>> {
        let listed = store.sets()?.into_iter();
        Ok(listed.map(|stored| Self::open(store, stored)).collect())
    }

    /// The built-in guide, or a set that is listed only for the sake of its fault.
    pub fn without_file(set: Set) -> Self {
        Self {
            stored: Stored {
                set,
                ..Stored::default()
            },
            map: None,
            is_whole: OnceLock::new(),
        }
    }

    /// The file, or nothing if it is damaged. It is checked on first use, so unused sets cost no time.
    pub fn bytes(&self) -> &[u8] {
        if let Some(map) = &self.map {
            let has_checksum = || crc32fast::hash(map) == self.stored.crc32;
            if *self.is_whole.get_or_init(has_checksum) {
                return map;
            }
        }
        if self.stored.set.kind == Kind::Guide {
            return GUIDE;
        }
        &[]
    }

    /// Why the set cannot be used, if it cannot.
    pub fn fault(&self) -> Option<Fault> {
        match &self.stored.set.fault {
            Some(known) => Some(known.clone()),
            None => check_preamble(self.bytes()).err().map(Fault::from),
        }
    }
}

fn map_file(path: &Path, expected_len: u64) -> Option<Mmap> {
    let file = std::fs::File::open(path).ok()?;
    // SAFETY: index files are written whole under a new name, and never changed afterwards.
    let map = unsafe { Mmap::map(&file) }.ok()?;
    (map.len() as u64 == expected_len).then_some(map)
}

/// What `library.sets` tells the component: a JSON array of the sets, in this order.
pub fn describe(sets: &[Arc<MappedSet>]) -> String {
    let described: Vec<&Set> = sets.iter().map(|mapped| &mapped.stored.set).collect();
    serde_json::json!(described).to_string()
}
