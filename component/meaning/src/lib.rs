//! Compares a query with text by meaning.
//!
//! A transformer reads the query, which is short. It would take seconds to read the passages too, so a
//! passage's vector is a sum over its stems, from a table that was fitted to the transformer's vectors.
//! Nothing is stored with a library, so an old library and a page just fetched are read alike.
//!
//! ```text
//! query ── tokens ── transformer ──┬── passage head ── compared with sums of `Model::stems`
//!                                  ├── page head ───── compared with the page vectors of an index
//!                                  └── topic head ──── whether it is about .NET at all
//! ```
//!
//! The weights stay in a file that the host lends, and pass through an instance a few rows at a time.
//! `data/README.md` says where they come from.

#[cfg(feature = "convert")]
pub mod convert;
mod encoder;
mod layout;
mod linear;
mod tokenizer;
mod vector;

pub use layout::Stem;
pub use vector::{DIMENSIONS, Vector};

use index::format::file::{ByteSource, Reader, Result};
use layout::Header;

/// The model's file, opened.
pub struct Model {
    file: Reader,
    header: Header,
}

/// What a query means, as a unit vector in each of the two spaces.
pub struct Meaning {
    /// For passages.
    pub passages: Vector,
    /// For the page vectors that index files hold.
    pub pages: index::vectors::Vector,
    /// The logarithm of the odds that it is about .NET.
    pub topic: f32,
}

impl Model {
    /// Reads only the file's header.
    pub fn open(source: Box<dyn ByteSource>) -> Result<Self> {
        let (file, header) = Reader::open(source)?;
        Ok(Self { file, header })
    }

    /// Runs the transformer on a query.
    pub fn meaning(&self, query: &str) -> Result<Meaning> {
        let sentence = self.sentence_vector(query)?;
        let for_passages = self.header.passage_head.apply(&self.file, &sentence)?;
        let for_pages = self.header.page_head.apply(&self.file, &sentence)?;
        Ok(Meaning {
            passages: Vector::from_slice(&for_passages).unit(),
            pages: index::vectors::Vector::unit_from(&for_pages),
            topic: self.header.topic_head.apply(&self.file, &sentence)?[0],
        })
    }

    /// The transformer's own vector for a text, of unit length.
    pub fn sentence_vector(&self, text: &str) -> Result<Vec<f32>> {
        let tokens = tokenizer::tokens(text, &self.header.tokens, &self.file)?;
        encoder::encode(&tokens, &self.header, &self.file)
    }

    /// The table's row for each of these stems that it has.
    pub fn stems(&self, stems: &[impl AsRef<str>]) -> Result<Vec<Option<Stem>>> {
        self.header.stems.get_all(&self.file, stems, Stem::decode)
    }
}
