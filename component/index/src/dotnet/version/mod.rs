//! Versions of .NET, and which parts of a page fit it.
//!
//! Learn calls a version of a product a moniker, and marks the parts of a page with ranges of them.
//!
//! ```text
//! ::: moniker range=">= aspnetcore-6.0"
//! Kept for .NET 8.
//! ::: moniker-end
//! ::: moniker range="< aspnetcore-6.0"
//! Dropped for .NET 8.
//! ::: moniker-end
//! ```

mod narrow;
mod number;
mod range;
mod view;

pub use number::{Family, NEWEST_KNOWN, Version};
