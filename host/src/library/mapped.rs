//! A set's index file, mapped into memory so that every instance reads the same copy.

use super::manifest::Stored;
use super::store::Store;
use super::truncation::Guard;
use index::format::file::{Span, check_preamble, gather};
use index::format::manifest::{Fault, Kind, Set};
use memmap2::Mmap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

static GUIDE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guide.ddx"));
/// Empty if the program was built without the sentence model.
static MODEL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/model.ddx"));

/// The bytes of a file that holds an index.
pub enum SetBytes {
    /// The file itself.
    Mapped(GuardedMap),
    /// What could not be written to a file, or mapped from one.
    InMemory(Vec<u8>),
}

/// A map that may be read even after its file has been cut short.
pub struct GuardedMap {
    /// It comes first, so that it is dropped first.
    guard: Guard,
    map: Mmap,
}

impl SetBytes {
    /// Maps a file; `None` if it is missing or cannot be mapped.
    pub fn map(path: &Path) -> Option<Self> {
        let file = std::fs::File::open(path).ok()?;
        // SAFETY: index files are written whole under a new name, and this program never changes them. If
        // another one does, the bytes are only ever copied or checked, and the guard keeps them readable.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        // SAFETY: this is the whole map, and `GuardedMap` drops the guard before it.
        let guard = unsafe { Guard::new(&map) };
        match guard {
            Some(guard) => Some(Self::Mapped(GuardedMap { guard, map })),
            None => std::fs::read(path).ok().map(Self::InMemory),
        }
    }

    fn is_cut(&self) -> bool {
        matches!(self, Self::Mapped(mapped) if mapped.guard.is_cut())
    }
}

/// What tells one edition of a file from another without reading it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    modified: SystemTime,
    len: u64,
}

impl Stamp {
    /// `None` if the file is not there.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            modified: file.modified().ok()?,
            len: file.len(),
        })
    }
}

impl Deref for SetBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(mapped) => &mapped.map,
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
    /// For a set of the library, its file, and how that was just before it was mapped.
    file: Option<(PathBuf, Option<Stamp>)>,
}

impl MappedSet {
    /// Maps a set's file. If that is missing or has the wrong length, the set gets a fault.
    pub fn open(store: &Store, mut stored: Stored) -> Self {
        let path = store.path_of(&stored);
        let stamp = Stamp::of(&path);
        let map = SetBytes::map(&path);
        let map = map.filter(|map| map.len() as u64 == stored.bytes);
        if map.is_none() && stored.set.fault.is_none() {
            stored.set.fault = Some(Fault::Damaged);
        }
        Self {
            stored,
            map,
            is_whole: OnceLock::new(),
            file: Some((path, stamp)),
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
            file: None,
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
            file: None,
        }
    }

    /// The file, or nothing if it is damaged. It is checked on first use, so unused sets cost no time.
    pub fn bytes(&self) -> &[u8] {
        if let Some(map) = &self.map {
            let has_checksum = || crc32fast::hash(map) == self.stored.crc32;
            if *self.is_whole.get_or_init(has_checksum) && !map.is_cut() {
                return &map[..self.stored.bytes as usize];
            }
        }
        match self.stored.set.kind {
            Kind::Guide => GUIDE,
            Kind::Model => MODEL,
            Kind::Pages | Kind::Api => &[],
        }
    }

    /// These parts of the file, one after another; nothing if the file is damaged, even as they are read.
    pub fn read(&self, spans: impl Iterator<Item = Span> + Clone) -> Vec<u8> {
        let gathered = gather(self.bytes(), spans);
        if self.is_cut() { Vec::new() } else { gathered }
    }

    fn is_cut(&self) -> bool {
        self.map.as_ref().is_some_and(SetBytes::is_cut)
    }

    /// Whether it is a set of the library whose file has been written over, and should be opened again.
    pub(super) fn is_overwritten(&self) -> bool {
        match &self.file {
            Some((path, stamp)) => self.is_cut() || Stamp::of(path) != *stamp,
            None => false,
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_cut_short_under_its_map_reads_as_damaged() {
        const LEN: usize = 1 << 20;
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), vec![7; LEN]).unwrap();
        let mapped = MappedSet::checked(Set::default(), SetBytes::map(file.path()).unwrap(), LEN);
        let span = Span {
            start: 500_000,
            len: 2,
        };
        assert_eq!(mapped.read([span].into_iter()), [7, 7]);

        file.as_file().set_len(0).unwrap();
        assert!(mapped.read([span].into_iter()).is_empty());
        assert_eq!(mapped.fault(), Some(Fault::Damaged));
    }
}
