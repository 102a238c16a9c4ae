//! A set's index file, mapped into memory so that every instance reads the same copy.

use super::manifest::Stored;
use super::store::Store;
use index::format::file::check_preamble;
use index::format::manifest::{Fault, Kind, Set};
use memmap2::Mmap;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

static GUIDE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guide.ddx"));
/// Empty if the program was built without the sentence model.
static MODEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/model.ddx"));

/// The bytes of a file that holds an index.
pub enum SetBytes {
    /// The file itself.
    Mapped(Mmap),
    /// What could not be written to a file.
    InMemory(Vec<u8>),
}

impl SetBytes {
    /// Maps a file; `None` if it is missing or cannot be mapped.
    pub fn map(path: &Path) -> Option<Self> {
        let file = std::fs::File::open(path).ok()?;
        // SAFETY: index files are written whole under a new name, and never changed afterwards.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        Some(Self::Mapped(map))
    }
}

impl Deref for SetBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::InMemory(bytes) => bytes,
        }
    }
}

/// A set and its bytes. One that cannot be used is still listed, with its fault, so that replies can name it.
pub struct MappedSet {
    /// What the manifest says of it.
    pub stored: Stored,
    map: Option<SetBytes>,
    /// Whether the map has the manifest's checksum, once that has been asked.
    is_whole: OnceLock<bool>,
}

impl MappedSet {
    /// Maps a set's file. If that is missing or has the wrong length, the set gets a fault.
    pub fn open(store: &Store, mut stored: Stored) -> Self {
        let map = SetBytes::map(&store.path_of(&stored));
        let map = map.filter(|map| map.len() as u64 == stored.bytes);
        if map.is_none() && stored.set.fault.is_none() {
            stored.set.fault = Some(Fault::Damaged);
        }
        Self {
            stored,
            map,
            is_whole: OnceLock::new(),
        }
    }

    /// A set whose index is the first `len` of these bytes, which the caller has checked.
    pub fn checked(set: Set, bytes: SetBytes, len: usize) -> Self {
        Self {
            stored: Stored {
                set,
                bytes: len as u64,
                ..Stored::default()
            },
            map: Some(bytes),
            is_whole: OnceLock::from(true),
        }
    }

    /// Maps every set that a store lists.
    pub fn open_all(store: &Store) -> anyhow::Result<Vec<Self>> {
        let listed = store.sets()?.into_iter();
        Ok(listed.map(|stored| Self::open(store, stored)).collect())
    }

    /// The sentence model, if the program was built with it.
    pub fn model() -> Option<Self> {
        let set = Set {
            name: "model".into(),
            kind: Kind::Model,
            ..Set::default()
        };
        (!MODEL.is_empty()).then(|| Self::without_file(set))
    }

    /// Whether it is part of the program, and so of no library.
    pub fn is_built_in(&self) -> bool {
        matches!(self.stored.set.kind, Kind::Guide | Kind::Model)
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
                return &map[..self.stored.bytes as usize];
            }
        }
        match self.stored.set.kind {
            Kind::Guide => GUIDE,
            Kind::Model => MODEL,
            Kind::Pages | Kind::Api => &[],
        }
    }

    /// Why the set cannot be used, if it cannot.
    pub fn fault(&self) -> Option<Fault> {
        match &self.stored.set.fault {
            Some(known) => Some(known.clone()),
            None => check_preamble(self.bytes()).err().map(Fault::from),
        }
    }
}

/// What `library.sets` tells the component: a JSON array of the sets, in this order.
pub fn describe(sets: &[Arc<MappedSet>]) -> String {
    let described: Vec<&Set> = sets.iter().map(|mapped| &mapped.stored.set).collect();
    serde_json::json!(described).to_string()
}
