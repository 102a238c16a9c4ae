//! An assembly's metadata, as ECMA-335 lays it out: tables of rows, which point into a heap of strings
//! and a heap of blobs.

pub mod attribute;
pub mod ecma;
pub mod signature;
mod tables;
mod type_name;

pub use tables::{AppliedAttribute, Metadata, Row, open};
pub use type_name::TypeName;
