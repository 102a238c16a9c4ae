//! The index file of an API set: types and members, found by any tail of their dotted names.

use crate::compress::Compressor;
use crate::file::{self, Reader, Result, Source, Span, Writer};
use crate::fuzzy::{self, Near};
use crate::table::Table;
use serde::{Deserialize, Serialize};

/// A namespace, a type, or all the overloads of one member.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub head: Head,
    pub assembly: String,
    pub overloads: Vec<Overload>,
    /// A type's members, or a namespace's types.
    pub members: Vec<Member>,
    /// The full names of a type's base class and interfaces, with their generic arity.
    pub bases: Vec<String>,
}

/// What is needed to choose between entries, kept apart so that choosing reads little.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Head {
    /// The documentation ID without its prefix or parameters, such as ``System.Span`1.Slice``.
    pub id: String,
    pub namespace: String,
    /// The name as C# writes it, without the namespace: `Span<T>.Slice`.
    pub name: String,
    /// `class`, `method`, `enum value` and so on.
    pub kind: String,
    /// For an extension method, the full names of the types that it extends.
    pub extends: Vec<String>,
}

impl Head {
    pub fn is_type(&self) -> bool {
        is_type(&self.kind)
    }
}

pub fn is_type(kind: &str) -> bool {
    matches!(
        kind,
        "class" | "struct" | "interface" | "enum" | "delegate" | "type"
    )
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overload {
    pub doc_id: String,
    /// The C# declaration; empty when there was no assembly to read it from.
    pub signature: String,
    pub obsolete: Option<String>,
    pub docs: Docs,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Docs {
    pub summary: String,
    pub parameters: Vec<(String, String)>,
    pub returns: String,
    pub exceptions: Vec<(String, String)>,
    pub remarks: String,
    /// For `<inheritdoc/>`, the ID that it names, or the empty string. It is resolved at look-up, since
    /// the base may be in another set.
    pub inherits: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub kind: String,
    pub summary: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// From an entry's name, backwards, to its head and the place of the rest.
    paths: Table,
    /// Every simple name, for finding near spellings.
    names: Table,
}

/// The lower-case names in an ID, without generic arity.
pub fn segments(id: &str) -> Vec<String> {
    id.split('.')
        .map(|name| name.split('`').next().unwrap_or_default().to_lowercase())
        .collect()
}

/// Names are keyed backwards, so that `List.Add` is a prefix of the key of the full name.
fn backwards(segments: &[String]) -> String {
    segments.iter().rev().flat_map(|name| [name, "."]).collect()
}

/// An entry made ready for [`write`], so that callers can compress entries in parallel. The
/// compressor has no dictionary.
pub struct Packed(Head, Vec<u8>);

impl Packed {
    pub fn new(entry: &Entry, compressor: &mut Compressor) -> Self {
        Self(entry.head.clone(), compressor.deflate(&file::encode(entry)))
    }
}

pub fn write(entries: &[Packed]) -> Vec<u8> {
    let mut file = Writer::default();
    let (mut paths, mut names) = (Vec::new(), Vec::new());
    for (number, Packed(head, body)) in entries.iter().enumerate() {
        let body = file.bytes(body);
        let mut segments = segments(&head.id);
        paths.push((
            format!("{}\0{number}", backwards(&segments)),
            file.record(&(head, body)),
        ));
        names.extend(segments.pop().map(|name| (name, ())));
    }
    let header = Header {
        paths: Table::of(&mut file, paths),
        names: Table::of(&mut file, names),
    };
    file.finish(&header)
}

pub struct ApiSet {
    file: Reader,
    header: Header,
}

impl ApiSet {
    pub fn open(source: Box<dyn Source>) -> Result<Self> {
        Reader::open(source).map(|(file, header)| Self { file, header })
    }

    /// The entries whose names end in `segments`, each with the place of its [`Entry`].
    pub fn ending_in(&self, segments: &[String]) -> Result<Vec<(Head, Span)>> {
        let spans = self.header.paths.under(&self.file, &backwards(segments))?;
        file::pieces(&self.file.gather(&spans)?, &spans)
            .map(file::decode)
            .collect()
    }

    /// The simple names that `name` may be a misspelling of.
    pub fn names_near(&self, name: &str) -> Result<Vec<Near<()>>> {
        fuzzy::near(&self.header.names, &self.file, name, fuzzy::allowance(name))
    }

    pub fn entry(&self, span: Span) -> Result<Entry> {
        file::decode(
            self.file
                .inflater(span, Span::default())?
                .up_to(usize::MAX)
                .ok_or(file::Error::Damaged)?,
        )
    }
}
