//! Writes a table, and looks keys up in it.

use super::block::{Entries, Entry, common_prefix_len};
use super::directory::{Directory, DirectoryWriter};
use crate::format::file::{self, Error, Reader, Result, Span, Writer};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::cell::OnceCell;

/// A block ends with the entry that takes it past this size.
const BLOCK_SIZE: usize = 384;

/// The handle of a sorted map, which a file keeps in its header.
#[derive(Serialize, Deserialize)]
pub struct Table {
    blocks: u32,
    directory: Span,
    /// The directory's bytes, read on first use.
    #[serde(skip)]
    loaded: OnceCell<Result<Vec<u8>>>,
}

impl Table {
    /// Writes a table of records. Of entries with the same key, the first is kept.
    pub fn of<T: Serialize>(
        file: &mut Writer,
        entries: impl IntoIterator<Item = (String, T)>,
    ) -> Self {
        let encoded = entries
            .into_iter()
            .map(|(key, value)| (key, file::encode(&value)));
        Self::write(file, encoded.collect())
    }

    /// [`Self::of`], for values that are already bytes.
    pub fn write(file: &mut Writer, mut entries: Vec<(String, Vec<u8>)>) -> Self {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, first| later.0 == first.0);

        let mut directory = DirectoryWriter::default();
        let mut block = Vec::new();
        let mut key_before: &[u8] = &[];
        for (key, value) in &entries {
            let key = key.as_bytes();
            let mut shared = common_prefix_len(key, key_before);
            if block.len() >= BLOCK_SIZE || directory.blocks() == 0 {
                file.bytes(&block);
                block.clear();
                let bound = &key[..key.len().min(shared + 1)];
                directory.add_block(file.end(), bound);
                shared = 0;
            }
            let entry = Entry {
                shared,
                rest: &key[shared..],
                value,
            };
            entry.write(&mut block);
            key_before = key;
        }
        file.bytes(&block);

        let blocks = directory.blocks();
        let directory = directory.finish(file.end());
        Self {
            blocks,
            directory: file.bytes(&directory),
            loaded: OnceCell::new(),
        }
    }

    fn directory(&self, file: &Reader) -> Result<Directory<'_>> {
        let loaded = self.loaded.get_or_init(|| file.bytes(self.directory));
        let bytes = loaded.as_ref().map_err(Error::clone)?;
        Directory::new(bytes, self.blocks)
    }

    /// The value of a key.
    pub fn get<T: DeserializeOwned>(&self, file: &Reader, key: &str) -> Result<Option<T>> {
        let mut values = self.get_each(file, &[key], |value, _| file::decode::<T>(value))?;
        Ok(values.pop().flatten())
    }

    /// Looks up several keys with one read.
    pub fn get_all<T>(
        &self,
        file: &Reader,
        keys: &[impl AsRef<str>],
        decode: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        self.get_each(file, keys, |value, _| decode(value))
    }

    /// As [`Self::get_all`]. `decode` is given a value, and where in the file it ends.
    pub(crate) fn get_each<T>(
        &self,
        file: &Reader,
        keys: &[impl AsRef<str>],
        decode: impl Fn(&[u8], u32) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let directory = self.directory(file)?;
        let mut spans = Vec::with_capacity(keys.len());
        for key in keys {
            let block = directory.block_of(key.as_ref().as_bytes());
            spans.push(directory.span(block, block));
        }
        let bytes = file.gather(&spans)?;
        let blocks = file::pieces(&bytes, &spans);

        let mut values = Vec::with_capacity(keys.len());
        for ((key, span), block) in keys.iter().zip(&spans).zip(blocks) {
            let mut entries = Entries(block);
            let value = match entries.seek(key.as_ref().as_bytes()) {
                Some(found) if found.is_exact => {
                    let consumed = span.len - entries.0.len() as u32;
                    Some(decode(found.value, span.start.wrapping_add(consumed))?)
                }
                _ => None,
            };
            values.push(value);
        }
        Ok(values)
    }

    /// The value of the first key that is not before `key`.
    pub(crate) fn first_from<T: DeserializeOwned>(
        &self,
        file: &Reader,
        key: &[u8],
    ) -> Result<Option<T>> {
        let directory = self.directory(file)?;
        let block = directory.block_of(key);
        // Every key of its own block may be before it.
        let blocks = file.bytes(directory.span(block, block + 1))?;
        let found = Entries(&blocks).seek(key);
        found.map(|found| file::decode(found.value)).transpose()
    }

    /// The blocks that hold every key that starts with `prefix`, and a few others.
    pub(crate) fn blocks_under(&self, file: &Reader, prefix: &[u8]) -> Result<Vec<u8>> {
        let directory = self.directory(file)?;
        let first = directory.block_of(prefix);
        let last = directory.block_of(&past(prefix));
        file.bytes(directory.span(first, last))
    }

    /// The values of the keys that start with `prefix`.
    pub(crate) fn under<T: DeserializeOwned>(&self, file: &Reader, prefix: &str) -> Result<Vec<T>> {
        let blocks = self.blocks_under(file, prefix.as_bytes())?;
        let mut key: Vec<u8> = Vec::new();
        let mut values = Vec::new();
        for entry in Entries(&blocks) {
            key.truncate(entry.shared);
            key.extend_from_slice(entry.rest);
            if key.starts_with(prefix.as_bytes()) {
                values.push(file::decode(entry.value)?);
            }
        }
        Ok(values)
    }
}

/// A key after all those that start with `prefix`, since UTF-8 has no such byte.
pub(crate) fn past(prefix: &[u8]) -> Vec<u8> {
    [prefix, &[0xff]].concat()
}
