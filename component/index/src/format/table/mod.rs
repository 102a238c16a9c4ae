//! A sorted map that stays in its file. An instance holds only a directory of where each block starts,
//! and reads a block for each look-up.
//!
//! Within a block, a key is stored as the number of bytes that it shares with the key before, and the
//! rest. A block's first key shares nothing.
//!
//! ```text
//! key        shared  rest       bound in the directory
//! span       0       "span"     "s"
//! spanned    4       "ned"
//! ------------------------- next block
//! split      0       "split"    "spl"
//! ```
//!
//! This is format 1, and frozen.

mod block;
mod directory;
mod map;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use block::Entries;
pub use map::Table;
pub(crate) use map::past;
