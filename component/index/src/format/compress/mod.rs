//! Deflate with a preset dictionary. Pages are short and alike, so a dictionary saves a fifth.

mod deflate;
mod training;

pub use deflate::Compressor;
pub(crate) use deflate::Inflater;
pub use training::dictionary;
