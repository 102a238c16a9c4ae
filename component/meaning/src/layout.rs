//! Where each part of the model lies in its file. The build writes the file and embeds it in the program
//! that reads it, so the layout may change freely.

use crate::vector::{DIMENSIONS, Vector};
use index::format::file::{Error, Reader, Result, Span};
use index::format::table::Table;
use serde::{Deserialize, Serialize};

/// The length of a token's state.
pub const WIDTH: usize = 384;
/// The most tokens that are read of a query, with the marks at its two ends. Time grows with each.
pub const MAX_TOKENS: usize = 40;
/// The weights of a [`Linear`] are read this many rows at a time, so that they stay in the processor's cache.
pub const BAND_ROWS: usize = 48;

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// From a token's text to its [`Token`].
    pub tokens: Table,
    /// A row for each token.
    pub token_rows: Matrix,
    /// A row of floats for each place in a text.
    pub position_rows: Span,
    pub first_norm: Norm,
    pub layers: Vec<Layer>,
    pub passage_head: Linear,
    pub page_head: Linear,
    pub topic_head: Linear,
    /// From a stem to its [`Stem`].
    pub stems: Table,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Token {
    pub id: u32,
    /// Of two merges that could be made, the one whose token has the lower rank is made first.
    pub rank: u32,
}

/// Rows of signed bytes, each row with a scale of its own.
#[derive(Serialize, Deserialize)]
pub struct Matrix {
    pub columns: u32,
    pub bytes: Span,
    pub scales: Span,
}

/// A matrix with a row for each output, and the outputs' biases. Each band of [`BAND_ROWS`] rows is stored column
/// by column, which is the order that the multiplication reads in place.
#[derive(Serialize, Deserialize)]
pub struct Linear {
    pub weights: Matrix,
    pub biases: Span,
}

#[derive(Serialize, Deserialize)]
pub struct Norm {
    pub scales: Span,
    pub biases: Span,
}

#[derive(Serialize, Deserialize)]
pub struct Layer {
    pub query: Linear,
    pub key: Linear,
    pub value: Linear,
    pub attention_output: Linear,
    pub attention_norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
    pub output_norm: Norm,
}

/// What the model knows of a stem.
pub struct Stem {
    /// How rare it is among the passages of Microsoft's documentation.
    pub idf: f32,
    /// What it adds to a text's vector.
    pub vector: Vector,
}

impl Stem {
    /// Two little-endian floats, the idf and a scale, and then a signed byte a dimension.
    pub(crate) const SIZE: usize = 8 + DIMENSIONS;

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let bytes: &[u8; Self::SIZE] = bytes.try_into().map_err(|_| Error::Damaged)?;
        let words = bytes.as_chunks::<4>().0;
        let idf = f32::from_le_bytes(words[0]);
        let scale = f32::from_le_bytes(words[1]);
        let values = std::array::from_fn(|at| f32::from(bytes[8 + at] as i8) * scale);
        Ok(Self {
            idf,
            vector: Vector(values),
        })
    }
}

/// The little-endian floats of a span.
pub fn floats(file: &Reader, span: Span) -> Result<Vec<f32>> {
    let bytes = file.bytes(span)?;
    let words = bytes.as_chunks().0.iter();
    Ok(words.map(|word| f32::from_le_bytes(*word)).collect())
}

/// The part of a span that holds `count` items of `size` bytes, from item `first` on.
pub fn items(span: Span, size: usize, first: usize, count: usize) -> Span {
    Span {
        start: span.start + (first * size) as u32,
        len: (count * size) as u32,
    }
}
