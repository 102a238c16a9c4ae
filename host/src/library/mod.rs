//! The library's files: making sets, storing them safely, and mapping them for the component to read.
//!
//! ```text
//! pages, apis, pack::read   make a `Built` set from Markdown, assemblies or a pack
//! sync                      makes them from git repositories and the installed SDKs
//! rebuild                   makes them again for a newer reader of assemblies
//! package_pages, manuals    make them from a package's own texts, and from its repository
//! sdk, packs                find what .NET has installed
//! store                     writes a set's file, and lists it in the manifest
//! mapped                    maps one stored set into memory
//! live                      chooses the sets that this process may see, and follows changes
//! ```
//!
//! Nothing here prints. Work that a user watches reports to an [`observer::Observer`].

pub mod apis;
pub mod contents;
mod git;
mod live;
pub mod manifest;
pub mod manuals;
mod mapped;
pub mod names;
pub mod observer;
pub mod pack;
pub mod package_pages;
pub mod packs;
pub mod pages;
pub mod rebuild;
pub mod sdk;
pub mod store;
pub mod sync;
pub mod time;
mod versioned;

pub use live::{LiveLibrary, Snapshot};
pub use mapped::{MappedSet, SetBytes, describe};
