//! Writes and reads the file of an API set.

use super::entry::{Entry, Head};
use crate::format::compress::Compressor;
use crate::format::file::{self, ByteSource, Error, Reader, Result, Span, Writer};
use crate::format::fuzzy::{self, Near};
use crate::format::table::Table;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Header {
    /// From an entry's name, backwards, to its head and the place of the rest.
    paths: Table,
    /// Every simple name, for finding near spellings.
    names: Table,
}

/// The lower-case names in an ID, without generic arity. Keys are made of these, so the rule is part of
/// the format.
pub fn segments(id: &str) -> Vec<String> {
    let segment = |name: &str| name.split('`').next().unwrap_or_default().to_lowercase();
    id.split('.').map(segment).collect()
}

/// Names are keyed backwards, so that `List.Add` is a prefix of the key of the full name.
fn backwards(segments: &[String]) -> String {
    segments.iter().rev().flat_map(|name| [name, "."]).collect()
}

/// An entry made ready for [`write()`], so that callers can compress entries in parallel.
pub struct Packed {
    head: Head,
    compressed: Vec<u8>,
}

impl Packed {
    /// The compressor must have no dictionary.
    pub fn new(entry: &Entry, compressor: &mut Compressor) -> Self {
        Self {
            head: entry.head.clone(),
            compressed: compressor.deflate(&file::encode(entry)),
        }
    }
}

/// The index file of these entries.
pub fn write(entries: &[Packed]) -> Vec<u8> {
    let mut file = Writer::default();
    let mut paths = Vec::new();
    let mut names = Vec::new();
    for (number, entry) in entries.iter().enumerate() {
        let body = file.bytes(&entry.compressed);
        let head = file.record(&(&entry.head, body));
        let mut segments = segments(&entry.head.id);
        // The number keeps apart entries that differ only in case or arity.
        let path = format!("{}\0{number}", backwards(&segments));
        paths.push((path, head));
        if let Some(simple_name) = segments.pop() {
            names.push((simple_name, ()));
        }
    }
    let header = Header {
        paths: Table::of(&mut file, paths),
        names: Table::of(&mut file, names),
    };
    file.finish(&header)
}

/// An open API set.
pub struct ApiSet {
    file: Reader,
    header: Header,
}

impl ApiSet {
    /// Checks the file's version, and reads its header.
    pub fn open(source: Box<dyn ByteSource>) -> Result<Self> {
        let (file, header) = Reader::open(source)?;
        Ok(Self { file, header })
    }

    /// The entries whose names end in `segments`, each with the place of its [`Entry`].
    pub fn ending_in(&self, segments: &[String]) -> Result<Vec<(Head, Span)>> {
        let spans: Vec<Span> = self.header.paths.under(&self.file, &backwards(segments))?;
        let bytes = self.file.gather(&spans)?;
        file::pieces(&bytes, &spans).map(file::decode).collect()
    }

    /// The simple names that `name` may be a misspelling of.
    pub fn names_near(&self, name: &str) -> Result<Vec<Near<()>>> {
        fuzzy::near(&self.header.names, &self.file, name, fuzzy::allowance(name))
    }

    /// The entry at a place that [`Self::ending_in`] gave.
    pub fn entry(&self, span: Span) -> Result<Entry> {
        let no_dictionary = Span::default();
        let mut inflater = self.file.inflater(span, no_dictionary)?;
        let bytes = inflater.up_to(usize::MAX).ok_or(Error::Damaged)?;
        file::decode(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_found_by_any_tail_of_whole_names() {
        let mut compressor = Compressor::new(&[]);
        let entries = ["A.List`1.Add", "A.Set.Add"].map(|id| {
            let mut entry = Entry::default();
            entry.head.id = id.into();
            Packed::new(&entry, &mut compressor)
        });
        let set = ApiSet::open(Box::new(write(&entries))).unwrap();
        for (tail, count) in [
            ("add", 2),
            ("List.Add", 1),
            ("a.set.add", 1),
            ("ist.Add", 0),
        ] {
            let found = set.ending_in(&segments(tail)).unwrap();
            assert_eq!(found.len(), count, "{tail}");
            for (head, span) in found {
                assert_eq!(set.entry(span).unwrap().head.id, head.id);
            }
        }
    }
}
