//! Turns pages into an index file.
//!
//! The pages, in the order of their keys, are cut into runs. Each run is analysed by itself into a
//! [`Shard`], so the indexer does that in parallel. [`write()`] then joins the shards.
//!
//! ```text
//! pages 0..256    -> Shard --+
//! pages 256..512  -> Shard --+-> write -> the bytes that format::pages::PageSet opens
//! ```
//!
//! An API is analysed alone, into its [`card`].

mod api_card;
mod body;
mod codes;
mod counter;
mod join;
mod page;
mod sections;
mod shard;

pub use api_card::{card, card_stems};
pub use join::write;
pub use page::Page;
pub use sections::anchor;
pub use shard::Shard;
