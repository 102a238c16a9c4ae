//! Cuts a page into passages, and writes a choice of them as Markdown. It knows nothing of queries.

mod blocks;
pub mod excerpt;
mod model;
mod pieces;
mod split;

pub use model::{Kind, Passage, Passages};
pub use split::{Options, split};
