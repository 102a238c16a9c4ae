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
//! Format 2 is written. It adds attributes, examples, the place and path of each `<inheritdoc/>`, and two
//! tables that lead from a type to what extends it and what derives from it. Format 1 is still read.

mod attribute;
mod cards;
mod comment;
mod entry;
mod kind;
pub mod lists;
pub mod non_public;
mod set;
mod v1;

pub use attribute::{Attribute, AttributeKind, Place};
pub use cards::{Card, CardPosting, Cards, Standing};
pub use comment::{DocComment, Inherit, Part};
pub use entry::{Entry, Head, Member, Overload};
pub use kind::ApiKind;
pub use set::{ApiSet, Listed, Packed, segments, write};
