//! The library's files: writing them safely, and lending them to the component.

pub mod add;
pub mod pack;
mod shelf;
pub mod store;
pub mod sync;

pub use shelf::{Lent, Shelf, Snapshot, describe};
