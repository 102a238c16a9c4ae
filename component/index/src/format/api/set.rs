//! Writes and reads the file of an API set.

use super::cards::{self, Card, Cards};
use super::entry::{Entry, Head};
use super::kind::ApiKind;
use super::v1;
use crate::format::compress::Compressor;
use crate::format::file::{self, ByteSource, Error, Reader, Result, Span, Writer};
use crate::format::fuzzy::{self, Near};
use crate::format::table::Table;
use serde::{Deserialize, Serialize};

/// Every type derives from it, so a list of them would say nothing.
const ROOT_TYPE: &str = "System.Object";

#[derive(Serialize, Deserialize)]
struct Header {
    /// From an entry's name, backwards, to its head and the place of the rest.
    paths: Table,
    /// Every simple name, for finding near spellings.
    names: Table,
    /// Absent only from a file of format 1.
    relations: Option<Relations>,
}

/// Tables from a type's ID to the heads of other entries.
#[derive(Serialize, Deserialize)]
struct Relations {
    extending: Table,
    deriving: Table,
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

/// A digest of all that an entry declares, and nothing of its documentation: 32-bit FNV-1a.
fn digest(entry: &Entry) -> u32 {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    let mut bytes = file::encode(&(&entry.bases, &entry.base_arguments));
    for one in &entry.overloads {
        bytes.extend(file::encode(&(
            &one.doc_id,
            &one.signature,
            &one.attributes,
        )));
    }
    let mix = |digest: u32, byte: &u8| (digest ^ u32::from(*byte)).wrapping_mul(PRIME);
    bytes.iter().fold(OFFSET_BASIS, mix)
}

/// An entry in the list of a whole set.
pub struct Listed {
    /// As in its [`Head`].
    pub id: String,
    /// What it is.
    pub kind: ApiKind,
    /// The place of its [`Entry`].
    pub span: Span,
    /// It follows the head's record, where an older reader does not look and an older file has nothing.
    digest: Option<[u8; 4]>,
}

impl Listed {
    /// Whether two entries are known to have the same declarations, without reading either.
    pub fn is_declared_as(&self, other: &Self) -> bool {
        self.digest.is_some() && self.digest == other.digest
    }
}

/// An entry made ready for [`write()`], so that callers can compress entries in parallel.
pub struct Packed {
    head: Head,
    bases: Vec<String>,
    compressed: Vec<u8>,
    digest: u32,
    card: Option<Card>,
}

impl Packed {
    /// The compressor must have no dictionary.
    pub fn new(entry: &Entry, compressor: &mut Compressor) -> Self {
        Self {
            head: entry.head.clone(),
            bases: entry.bases.clone(),
            compressed: compressor.deflate(&file::encode(entry)),
            digest: digest(entry),
            card: None,
        }
    }

    /// With a card, a search finds the entry by its words.
    pub fn with_card(self, card: Option<Card>) -> Self {
        Self { card, ..self }
    }
}

/// The index file of these entries.
pub fn write(entries: &[Packed]) -> Vec<u8> {
    let mut file = Writer::of_version(file::API_VERSION);
    let mut paths = Vec::new();
    let mut names = Vec::new();
    let mut extending = Vec::new();
    let mut deriving = Vec::new();
    let mut with_cards = Vec::new();
    for (number, entry) in entries.iter().enumerate() {
        let body = file.bytes(&entry.compressed);
        let head = file.record(&(&entry.head, body, entry.digest.to_le_bytes()));
        with_cards.extend(entry.card.as_ref().map(|card| (card, head)));
        let mut segments = segments(&entry.head.id);
        // The number keeps apart entries that differ only in case or arity.
        let path = format!("{}\0{number}", backwards(&segments));
        paths.push((path, head));
        if let Some(simple_name) = segments.pop() {
            names.push((simple_name, ()));
        }
        for extended in &entry.head.extends {
            extending.push((format!("{extended}\0{number}"), head));
        }
        for base in entry.bases.iter().filter(|base| *base != ROOT_TYPE) {
            deriving.push((format!("{base}\0{number}"), head));
        }
    }
    let header = Header {
        paths: Table::of(&mut file, paths),
        names: Table::of(&mut file, names),
        relations: Some(Relations {
            extending: Table::of(&mut file, extending),
            deriving: Table::of(&mut file, deriving),
        }),
    };
    let cards = cards::write(&mut file, &with_cards);
    file.finish(&(header, cards))
}

/// An open API set.
pub struct ApiSet {
    file: Reader,
    header: Header,
    cards: Option<Box<cards::Directory>>,
}

impl ApiSet {
    /// Checks the file's version, and reads its header.
    pub fn open(source: Box<dyn ByteSource>) -> Result<Self> {
        let (file, preamble) = Reader::open_any_version(source)?;
        let mut cards = None;
        let header: Header = if preamble.version == file::VERSION {
            let old: v1::Header = file.record(preamble.header)?;
            Header {
                paths: old.paths,
                names: old.names,
                relations: None,
            }
        } else {
            let bytes = file.bytes(preamble.header)?;
            let (header, rest) = file::decode_start(&bytes)?;
            if !rest.is_empty() {
                cards = Some(file::decode(rest)?);
            }
            header
        };
        Ok(Self {
            file,
            header,
            cards,
        })
    }

    /// What finds its entries by their words, unless it was written before sets had that.
    pub fn cards(&self) -> Option<Cards<'_>> {
        Some(Cards {
            file: &self.file,
            directory: self.cards.as_deref()?,
        })
    }

    /// Whether it has format 1, which knows of no attribute but `Obsolete`, and in which
    /// [`Self::extending`] and [`Self::deriving_from`] find nothing.
    pub fn is_format_1(&self) -> bool {
        self.header.relations.is_none()
    }

    /// The entries whose names end in `segments`, each with the place of its [`Entry`].
    pub fn ending_in(&self, segments: &[String]) -> Result<Vec<(Head, Span)>> {
        self.heads_under(&self.header.paths, &backwards(segments))
    }

    /// The entries whose simple names start with a lower-case prefix, such as `useratelimit`.
    pub fn starting_with(&self, prefix: &str) -> Result<Vec<(Head, Span)>> {
        self.heads_under(&self.header.paths, prefix)
    }

    /// The extension members of the very type with this ID, such as ``System.Span`1``.
    pub fn extending(&self, type_id: &str) -> Result<Vec<(Head, Span)>> {
        match &self.header.relations {
            Some(tables) => self.heads_under(&tables.extending, &format!("{type_id}\0")),
            None => Ok(Vec::new()),
        }
    }

    /// The types that have the type with this ID among their own bases. `System.Object` has none.
    pub fn deriving_from(&self, type_id: &str) -> Result<Vec<(Head, Span)>> {
        match &self.header.relations {
            Some(tables) => self.heads_under(&tables.deriving, &format!("{type_id}\0")),
            None => Ok(Vec::new()),
        }
    }

    /// Every namespace, type and member, in no useful order.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let spans: Vec<Span> = self.header.paths.under(&self.file, "")?;
        let bytes = self.file.gather(&spans)?;
        let mut listed = Vec::with_capacity(spans.len());
        for piece in file::pieces(&bytes, &spans) {
            let ((head, span), rest) = file::decode_start::<(Head, Span)>(piece)?;
            let is_marked = head.id.ends_with('>');
            if !is_marked {
                listed.push(Listed {
                    id: head.id,
                    kind: head.kind,
                    span,
                    digest: rest.first_chunk().copied(),
                });
            }
        }
        Ok(listed)
    }

    /// The IDs in every assembly's list that has one of the marks of [`super::lists`].
    pub fn marked(&self, mark: &str) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for (_, span) in self.ending_in(&[mark.to_owned()])? {
            let members = self.entry(span)?.members;
            ids.extend(members.into_iter().map(|member| member.name));
        }
        Ok(ids)
    }

    fn heads_under(&self, table: &Table, prefix: &str) -> Result<Vec<(Head, Span)>> {
        let spans: Vec<Span> = table.under(&self.file, prefix)?;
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
        if self.is_format_1() {
            return file::decode::<v1::Entry>(bytes).map(Entry::from);
        }
        file::decode(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_leads_to_what_extends_it_and_derives_from_it() {
        let mut derived = Entry::default();
        derived.head.id = "A.Derived".into();
        derived.bases = vec![ROOT_TYPE.into(), "A.Base".into()];
        let mut extension = Entry::default();
        extension.head.id = "A.Extensions.Run".into();
        extension.head.extends = vec!["A.Base".into()];
        let mut compressor = Compressor::new(&[]);
        let entries = [derived, extension].map(|entry| Packed::new(&entry, &mut compressor));
        let set = ApiSet::open(Box::new(write(&entries))).unwrap();

        assert_eq!(set.deriving_from("A.Base").unwrap()[0].0.id, "A.Derived");
        assert_eq!(set.extending("A.Base").unwrap()[0].0.id, "A.Extensions.Run");
        assert_eq!(set.starting_with("deriv").unwrap().len(), 1);
        for unrelated in ["A.Bas", ROOT_TYPE] {
            assert!(set.deriving_from(unrelated).unwrap().is_empty());
            assert!(set.extending(unrelated).unwrap().is_empty());
        }
    }

    #[test]
    fn a_set_with_no_relations_finds_none() {
        let set = ApiSet::open(Box::new(write(&[]))).unwrap();
        assert!(!set.is_format_1());
        assert!(set.extending("A.Base").unwrap().is_empty());
    }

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
