//! The one dialect of Markdown that pages are kept in, whether they came from a repository or from
//! Learn: CommonMark with tables, absolute links, `{#anchor}` after a heading that has its own anchor,
//! and `::: moniker` lines, which the component resolves once it knows the version.
//!
//! ```text
//! ## Add a route {#routing}
//!
//! ::: moniker range=">= aspnetcore-8.0"
//! Call [MapGet](https://learn.microsoft.com/en-us/aspnet/core/fundamentals/routing).
//! ::: moniker-end
//! ```

mod dialect;
mod fences;
mod front_matter;
mod heading;
#[cfg(feature = "html")]
pub mod html;
mod languages;
mod links;
mod structure;
mod tidy;

pub use dialect::{
    MISSING_INCLUDE, MISSING_SNIPPET, contains, has_gap, has_moniker, moniker_line, parser, plain,
};
pub(crate) use dialect::{MONIKER_MARK, OWN_ANCHOR_MARK};
pub use fences::{Fence, FenceTracker, fenced, list_marker};
pub use front_matter::FrontMatter;
pub use heading::{Heading, slug};
pub use languages::language;
pub use links::{Edit, Link, apply, link_edits};
pub use structure::{CodeBlock, Line, LineKind, code_blocks, lines};
pub use tidy::tidy;
