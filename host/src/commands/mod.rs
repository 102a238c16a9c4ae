//! The commands that a person runs. Each public module but `provider` is one command, and no command
//! calls another.

pub mod api_key;
pub mod ask;
pub mod catalog;
pub mod completions;
pub mod doctor;
pub mod export;
pub mod index;
mod manuals;
mod printer;
pub mod provider;
pub mod setup;
mod share;
