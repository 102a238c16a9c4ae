//! The index file of an API set: types and members, found by any tail of their dotted names.
//!
//! Names are keyed backwards, so that a tail is a prefix of the key of every name that ends in it.
//!
//! ```text
//! ID                                      key
//! System.Collections.Generic.List`1.Add   add.list.generic.collections.system.
//! List.Add                                add.list.
//! ```
//!
//! This is format 1, and frozen.

mod entry;
mod kind;
mod set;

pub use entry::{DocComment, Entry, Head, Member, Overload};
pub use kind::ApiKind;
pub use set::{ApiSet, Packed, segments, write};
