//! The five tools. Each has a `run` that takes a call and the tool's own arguments.

pub mod compare;
pub mod evidence;
pub mod fetch;
pub mod lookup;
pub mod samples;
pub mod search;
