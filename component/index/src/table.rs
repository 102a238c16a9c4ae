//! A sorted map that stays in its file. An instance holds only where each block starts, and reads a block
//! for each look-up.
//!
//! An entry is three numbers (the bytes that its key shares with the one before, the length of the rest,
//! and the length of its value), the rest of the key, and the value. A block's first entry shares nothing.

use crate::file::{self, Error, Reader, Result, Span, Writer, u32_at};
use crate::varint;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::cell::OnceCell;

/// A block ends with the entry that takes it past this size.
const BLOCK: usize = 384;
/// The first two numbers of an entry share a byte. One this large follows on its own.
const ESCAPE: usize = 15;

#[derive(Serialize, Deserialize)]
pub struct Table {
    blocks: u32,
    /// For each block and then for the end, where it starts and where its bound does; then the bounds.
    /// A bound is the shortest key that sorts after every earlier block's.
    directory: Span,
    #[serde(skip)]
    loaded: OnceCell<Result<Vec<u8>>>,
}

pub(crate) struct Entry<'a> {
    pub shared: usize,
    pub rest: &'a [u8],
    pub value: &'a [u8],
}

/// The entries of some whole blocks.
pub(crate) struct Entries<'a>(pub &'a [u8]);

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry<'a>> {
        let both = usize::from(*self.0.split_off_first()?);
        let mut whole = |half| {
            if half < ESCAPE {
                Some(half)
            } else {
                Some(varint::take(&mut self.0)? as usize)
            }
        };
        let (shared, rest) = (whole(both >> 4)?, whole(both & 15)?);
        let value = varint::take(&mut self.0)? as usize;
        Some(Entry {
            shared,
            rest: self.0.split_off(..rest)?,
            value: self.0.split_off(..value)?,
        })
    }
}

impl<'a> Entries<'a> {
    /// The first value whose key is not before `key`, and whether it is that key's.
    fn seek(&mut self, key: &[u8]) -> Option<(&'a [u8], bool)> {
        let mut matched = 0;
        for Entry {
            shared,
            rest,
            value,
        } in self
        {
            if shared < matched {
                return Some((value, false));
            } else if shared == matched {
                let more = common(rest, &key[matched..]);
                matched += more;
                if rest.get(more) >= key.get(matched) {
                    return Some((value, more == rest.len()));
                }
            }
        }
        None
    }
}

#[inline(always)]
fn common(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

struct Directory<'a> {
    rows: &'a [[u8; 8]],
    bounds: &'a [u8],
}

impl Directory<'_> {
    /// The block that `key` belongs in.
    fn block_of(&self, key: &[u8]) -> usize {
        let (mut low, mut high) = (0, self.rows.len() - 1);
        while high - low > 1 {
            let middle = (low + high) / 2;
            let [start, end] = [middle, middle + 1].map(|row| u32_at(&self.rows[row], 4) as usize);
            let bound = self.bounds.get(start..end).unwrap_or_default();
            let same = common(bound, key);
            *(if bound.get(same) <= key.get(same) {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        low
    }

    fn span(&self, first: usize, last: usize) -> Span {
        let [start, end] =
            [first, last + 1].map(|row| u32_at(&self.rows[row.min(self.rows.len() - 1)], 0));
        Span {
            start,
            len: end.saturating_sub(start),
        }
    }
}

impl Table {
    /// [`Self::of`], for values that are already bytes.
    pub(crate) fn write(file: &mut Writer, mut entries: Vec<(String, Vec<u8>)>) -> Self {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, first| later.0 == first.0);
        let (mut rows, mut bounds, mut block, mut before) =
            (Vec::new(), Vec::new(), Vec::new(), &[][..]);
        for (key, value) in &entries {
            let key = key.as_bytes();
            let mut shared = common(key, before);
            if block.len() >= BLOCK || rows.is_empty() {
                file.bytes(&std::mem::take(&mut block));
                rows.push([file.end(), bounds.len() as u32]);
                bounds.extend(key.iter().take(std::mem::take(&mut shared) + 1));
            }
            let halves = [shared, key.len() - shared];
            block.push((halves[0].min(ESCAPE) << 4 | halves[1].min(ESCAPE)) as u8);
            for number in halves
                .into_iter()
                .filter(|&half| half >= ESCAPE)
                .chain([value.len()])
            {
                varint::put(&mut block, number as u32);
            }
            block.extend(key[shared..].iter().chain(value));
            before = key;
        }
        file.bytes(&block);
        let blocks = rows.len() as u32;
        rows.push([file.end(), bounds.len() as u32]);
        let directory: Vec<_> = rows
            .into_iter()
            .flatten()
            .flat_map(u32::to_le_bytes)
            .chain(bounds)
            .collect();
        Self {
            blocks,
            directory: file.bytes(&directory),
            loaded: OnceCell::new(),
        }
    }

    /// Writes a table of records. Of entries with the same key, the first is kept.
    pub fn of<T: Serialize>(
        file: &mut Writer,
        entries: impl IntoIterator<Item = (String, T)>,
    ) -> Self {
        Self::write(
            file,
            entries
                .into_iter()
                .map(|(key, value)| (key, file::encode(&value)))
                .collect(),
        )
    }

    fn directory(&self, file: &Reader) -> Result<Directory<'_>> {
        let bytes = self
            .loaded
            .get_or_init(|| file.bytes(self.directory))
            .as_ref()
            .map_err(Error::clone)?;
        let size = (self.blocks as usize).saturating_add(1).saturating_mul(8);
        let (rows, bounds) = bytes.split_at_checked(size).ok_or(Error::Damaged)?;
        Ok(Directory {
            rows: rows.as_chunks().0,
            bounds,
        })
    }

    /// Looks up several keys with one read. `decode` is given a value, and where in the file it ends.
    pub(crate) fn get_each<T>(
        &self,
        file: &Reader,
        keys: &[impl AsRef<str>],
        decode: impl Fn(&[u8], u32) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let directory = self.directory(file)?;
        let blocks = keys
            .iter()
            .map(|key| directory.block_of(key.as_ref().as_bytes()));
        let spans: Vec<_> = blocks.map(|block| directory.span(block, block)).collect();
        let bytes = file.gather(&spans)?;
        let find = |((key, span), block): ((&str, &Span), &[u8])| {
            let mut entries = Entries(block);
            let Some((value, true)) = entries.seek(key.as_bytes()) else {
                return Ok(None);
            };
            decode(
                value,
                span.start.wrapping_add(span.len - entries.0.len() as u32),
            )
            .map(Some)
        };
        keys.iter()
            .map(AsRef::as_ref)
            .zip(&spans)
            .zip(file::pieces(&bytes, &spans))
            .map(find)
            .collect()
    }

    pub fn get<T: DeserializeOwned>(&self, file: &Reader, key: &str) -> Result<Option<T>> {
        Ok(self
            .get_each(file, &[key], |value, _| file::decode(value))?
            .pop()
            .flatten())
    }

    /// The value of the first key that is not before `key`.
    pub(crate) fn first_from<T: DeserializeOwned>(
        &self,
        file: &Reader,
        key: &[u8],
    ) -> Result<Option<T>> {
        let directory = self.directory(file)?;
        let block = directory.block_of(key);
        let blocks = file.bytes(directory.span(block, block + 1))?;
        Entries(&blocks)
            .seek(key)
            .map(|(value, _)| file::decode(value))
            .transpose()
    }

    /// The blocks that hold every key that starts with `prefix`, and a few others.
    pub(crate) fn blocks_under(&self, file: &Reader, prefix: &[u8]) -> Result<Vec<u8>> {
        let directory = self.directory(file)?;
        file.bytes(directory.span(
            directory.block_of(prefix),
            directory.block_of(&past(prefix)),
        ))
    }

    /// The values of the keys that start with `prefix`.
    pub(crate) fn under<T: DeserializeOwned>(&self, file: &Reader, prefix: &str) -> Result<Vec<T>> {
        let (blocks, mut key) = (self.blocks_under(file, prefix.as_bytes())?, Vec::new());
        let is_under = |entry: &Entry| {
            key.truncate(entry.shared);
            key.extend_from_slice(entry.rest);
            key.starts_with(prefix.as_bytes())
        };
        Entries(&blocks)
            .filter(is_under)
            .map(|entry| file::decode(entry.value))
            .collect()
    }
}

/// A key after all those that start with `prefix`, since UTF-8 has no such byte.
pub(crate) fn past(prefix: &[u8]) -> Vec<u8> {
    [prefix, &[0xff]].concat()
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use std::collections::BTreeMap;

    pub fn seeded() -> Config {
        Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            cases: 64,
            ..Config::default()
        }
    }

    pub fn stored(entries: impl IntoIterator<Item = (String, u32)>) -> (Reader, Table) {
        let mut file = Writer::default();
        let table = Table::of(&mut file, entries);
        Reader::open(Box::new(file.finish(&table))).unwrap()
    }

    const KEY: &str = "(a{20})?[abé]{0,6}(b{200})?";

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_table_answers_as_a_map_in_memory_does(
            map in prop::collection::btree_map(KEY, any::<u32>(), 0..400),
            others in prop::collection::vec(KEY, 40),
        ) {
            let (file, table) = stored(BTreeMap::clone(&map));
            for key in map.keys().chain(&others) {
                let from = map.range(key.clone()..);
                let under = from.clone().filter(|(other, _)| other.starts_with(key)).map(|(_, value)| *value);
                prop_assert_eq!(table.get(&file, key)?, map.get(key).copied());
                prop_assert_eq!(table.first_from(&file, key.as_bytes())?, from.map(|(_, value)| *value).next());
                prop_assert_eq!(table.under::<u32>(&file, key)?, under.collect::<Vec<_>>());
            }
        }
    }
}
