//! The bytes of the library's files. Nothing here interprets the text that it stores.
//!
//! There are two kinds of index file, [`pages`] and [`api`]. Both are a [`mod@file`] of records and
//! [`table`]s, which is read a few byte ranges at a time and never loaded whole.
//!
//! # Format 1 is frozen
//!
//! Users have files of format 1 on disk and in packs. Records are encoded with postcard, which stores
//! no names, so adding, dropping or reordering a field makes those files unreadable. A new layout needs
//! a higher version and types of its own beside the ones marked as frozen, as [`api`] has with
//! [`file::API_VERSION`].

pub mod api;
pub mod compress;
pub mod file;
pub mod fuzzy;
pub mod manifest;
pub mod pages;
pub mod table;
pub(crate) mod varint;
