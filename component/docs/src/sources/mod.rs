//! Where pages come from: the library on this machine, the built-in guide, and Microsoft Learn.
//!
//! A search sees all three through [`page_source::PageSource`].

pub mod feed;
pub mod learn;
pub mod library;
pub mod page_source;
pub mod vocabulary;
