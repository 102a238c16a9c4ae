//! The catalog: the tools that an operator has approved, and how each is run. The format is this
//! project's own; `docs/gateway.md` describes it.

mod check;
mod error;
mod format;
mod keys;
mod seal;

pub use check::is_reserved_header;
pub use error::{Error, KeyKind};
pub use format::{Catalog, FORMAT, Operation, Parameter, Place, Published, Route, Seal, name_of};
pub use keys::key_pair;
