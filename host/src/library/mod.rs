//! The library's files: making sets, storing them safely, and mapping them for the component to read.
//!
//! ```text
//! pages, apis, pack::read   make a `Built` set from Markdown, assemblies or a pack
//! refresh                   keeps them fresh while a server runs
//! folders                   makes them from a folder, and notices its edits
//! sync                      makes them from git repositories, sites and the installed SDKs
//! address                   tells what a URL names
//! crawl                     downloads a site's pages
//! checkouts, dependents     keep repositories, and those that their pages take samples from
//! rebuild                   makes them again for a newer reader of assemblies
//! package_pages, manuals    make them from a package's own texts, and from its repository
//! sdk, packs                find what .NET has installed
//! store                     writes a set's file, and lists it in the manifest
//! space                     measures the data folder
//! mapped                    maps one stored set into memory
//! truncation                outlives a mapped file that is cut short
//! live                      chooses the sets that this process may see, and follows changes
//! ```
//!
//! Nothing here prints. Work that a user watches reports to an [`observer::Observer`].

pub mod address;
pub mod apis;
pub mod checkouts;
pub mod contents;
mod crawl;
mod dependents;
pub mod folders;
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
pub mod refresh;
pub mod sdk;
pub mod space;
pub mod store;
pub mod sync;
pub mod time;
mod truncation;
mod versioned;

pub use live::{LiveLibrary, Snapshot};
pub use mapped::{MappedSet, SetBytes, describe};
