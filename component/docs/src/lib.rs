//! The five documentation tools. It knows no WASI: the network and the library's bytes are passed in.
//!
//! Each layer calls only those below it:
//!
//! ```text
//! application   the tools as MCP sees them
//! browser       what the page at `/` is given
//! service       the tools as typed functions, for one caller
//! tools         search, samples, fetch, lookup and compare
//! retrieval     the stages of a search
//! call          what a tool is given
//! privacy       which words may leave the machine
//! sources       the library, the guide and Microsoft Learn
//! the rest      scopes, versions, projects, notes, word lists and text handling
//! ```

mod application;
mod browser;
mod call;
mod failure;
mod lexicon;
mod note;
mod origin;
mod privacy;
mod proximity;
mod retrieval;
mod scope;
mod service;
mod sources;
mod target;
mod text;
mod tools;
mod workspace;

pub use mcp::tool::Failure;
pub use note::{Note, VersionReason};
pub use origin::Origin;
pub use service::{Documentation, Tools};
pub use sources::library::Library;
pub use tools::evidence::{Evidence, PageEvidence};
pub use tools::samples::{Sample, Samples};
pub use tools::search::{Hit, Results};
