//! Reads the public API of .NET assemblies from their metadata, never running them, and joins it with
//! their XML documentation.
//!
//! [`discover`] finds what there is to read, or [`Input::of_files`] is told, and [`index()`] turns each find
//! into an index file. Each module calls only those below it:
//!
//! ```text
//! package    Which files of a package, a reference pack or a folder hold its API?
//! entries    How do an assembly and its XML file become the entries of one set?
//! examples   Which examples does an XML file have?
//! xml        What does a documentation comment say?
//! declare    How would C# declare this type and its members?
//! csharp     How does C# write this type, parameter, constant or constraint?
//! metadata   What is in the assembly's ECMA-335 tables?
//! ```

mod csharp;
mod declare;
mod entries;
mod error;
mod examples;
#[cfg(test)]
mod fixture;
mod metadata;
mod package;
mod xml;

pub use error::Error;
pub use examples::{Example, examples};
pub use package::{Input, discover, is_reference_pack, own_spelling};

use error::FileError;
use index::analysis;
use index::format::api::{self, Entry, Packed};
use index::format::compress::Compressor;
use index::format::manifest::Origin;
use package::Files;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Raised whenever the same files would give a different index file, so that older sets are rebuilt.
pub const READER_VERSION: u32 = 5;

/// The result of indexing one [`Input`].
pub struct Indexed {
    /// The bytes of the index file.
    pub contents: Vec<u8>,
    /// How many types it holds.
    pub types: u32,
    /// Each file that was passed over, with the reason.
    pub skipped: Vec<String>,
    /// An assembly could not be read, or only its XML file was there, so the set may lack real APIs.
    pub is_partial: bool,
}

/// Indexes every assembly of an input. A file that cannot be read is skipped, unless nothing else is left.
pub fn index(input: &Input) -> Result<Indexed, Error> {
    let assemblies: Vec<Assembly> = input
        .assemblies
        .par_iter()
        .map(|files| read_assembly(input, files))
        .collect();

    let mut by_id = BTreeMap::<String, Entry>::new();
    let mut skipped = Vec::new();
    let mut is_partial = false;
    for assembly in assemblies {
        is_partial |= !assembly.is_read;
        skipped.extend(assembly.skipped);
        for entry in assembly.entries {
            by_id.entry(entry.head.id.clone()).or_insert(entry);
        }
    }
    entries::keep_outward_forwards(&mut by_id);
    if by_id.is_empty() {
        return Err(match skipped.pop() {
            Some(reason) if is_partial => Error::Read(input.path.clone(), reason),
            _ => Error::NoApi(input.path.clone()),
        });
    }

    let types = by_id.values().filter(|entry| entry.head.kind.is_type());
    let types = types.count() as u32;
    entries::list_members(&mut by_id);
    Ok(Indexed {
        contents: write(&by_id),
        types,
        skipped,
        is_partial,
    })
}

/// The entries of one assembly, and what went wrong with its files.
struct Assembly {
    entries: Vec<Entry>,
    skipped: Vec<String>,
    /// Its metadata was read, so the entries are all that it has.
    is_read: bool,
}

/// Reads an assembly and its XML file, either of which may be missing.
fn read_assembly(input: &Input, files: &Files) -> Assembly {
    let mut skipped = Vec::new();
    let mut skip = |file: &str, error: FileError| skipped.push(format!("{file}: {error}"));

    let mut comments = xml::File::default();
    if let Some(file) = &files.xml {
        match input.read(file).and_then(|bytes| xml::parse(&bytes)) {
            Ok(parsed) => comments = parsed,
            Err(error) => skip(file, error),
        }
    }
    let mut declared = None;
    if let Some(file) = &files.dll {
        // A project may use its own internals, and those of an assembly that names it as a friend.
        // Most packages name only their own tests, so their internal names are not worth the room.
        let read = match input.package.origin {
            Origin::Package => declare::assembly,
            Origin::Project | Origin::File => declare::with_non_public_names,
        };
        match input.read(file).and_then(read) {
            Ok(entries) => declared = Some(entries),
            Err(error) => skip(file, error),
        }
    }

    let is_read = declared.is_some();
    let entries = match declared {
        Some(declared) => entries::with_comments(declared, comments),
        None => entries::from_comments_alone(comments),
    };
    Assembly {
        entries,
        skipped,
        is_read,
    }
}

fn write(entries: &BTreeMap<String, Entry>) -> Vec<u8> {
    let packed: Vec<_> = entries
        .par_iter()
        .map_init(
            || Compressor::new(&[]),
            |compressor, (_, entry)| {
                Packed::new(entry, compressor).with_card(analysis::card(entry))
            },
        )
        .collect();
    api::write(&packed)
}
