//! Understands an OpenAPI document: its references, its marks, and an operation's arguments and replies.
//!
//! The fuzzer includes this folder by path, so of the host it uses only `files`.

mod arguments;
mod body;
mod document;
mod endpoint;
mod flags;
pub mod json;
mod keywords;
pub mod marks;
mod neighbours;
pub mod notes;
mod nulls;
mod numbers;
mod page_size;
mod parameters;
pub mod replies;
mod schema;
mod subtypes;

pub use arguments::Arguments;
pub use document::Document;
pub use endpoint::{Endpoint, Obstacle};
pub use parameters::arguments_of;
pub use replies::ReplyFields;
