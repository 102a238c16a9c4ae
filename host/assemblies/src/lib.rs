//! Reads the public API of .NET assemblies from their metadata, never running them, and joins it with
//! their XML documentation.

mod declare;
mod metadata;
mod package;
mod parameters;
mod signature;
mod types;
mod xml;

pub use package::{Input, discover, is_reference_pack};

use index::api::{self, Entry, Head, Member, Overload, Packed};
use index::compress::Compressor;
use index::doc_id;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The largest assembly or XML file that is read, after decompression.
const MAX_FILE: u64 = 128 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {1}", path = .0.display())]
    Read(PathBuf, String),
    #[error("{} has no assembly with a public API, and no XML documentation", .0.display())]
    NoApi(PathBuf),
}

pub struct Indexed {
    pub contents: Vec<u8>,
    pub types: u32,
    /// Each file that was passed over, with the reason.
    pub skipped: Vec<String>,
}

pub fn index(input: &Input) -> Result<Indexed, Error> {
    let results: Vec<_> = input
        .assemblies
        .par_iter()
        .map(|name| read(input, name))
        .collect();
    let (mut entries, mut skipped) = (BTreeMap::<String, Entry>::new(), Vec::new());
    for (found, faults) in results {
        skipped.extend(faults);
        for entry in found {
            entries.entry(entry.head.id.clone()).or_insert(entry);
        }
    }
    if entries.is_empty() {
        return Err(skipped
            .pop()
            .map_or(Error::NoApi(input.path.clone()), |fault| {
                Error::Read(input.path.clone(), fault)
            }));
    }
    let types = entries
        .values()
        .filter(|entry| entry.head.is_type())
        .count() as u32;
    list_members(&mut entries);
    let packed: Vec<_> = entries
        .par_iter()
        .map_init(
            || Compressor::new(&[]),
            |compressor, (_, entry)| Packed::new(entry, compressor),
        )
        .collect();
    Ok(Indexed {
        contents: api::write(&packed),
        types,
        skipped,
    })
}

/// The entries of one assembly, and what went wrong with its files. Either file may be missing.
fn read(input: &Input, name: &package::Files) -> (Vec<Entry>, Vec<String>) {
    let mut faults = Vec::new();
    let mut note = |file: &String, fault: String| faults.push(format!("{file}: {fault}"));
    let docs = name.xml.as_ref().and_then(|file| {
        input
            .read(file)
            .and_then(|bytes| xml::parse(&bytes))
            .map_err(|fault| note(file, fault))
            .ok()
    });
    let declared = name.dll.as_ref().and_then(|file| {
        input
            .read(file)
            .and_then(metadata::entries)
            .map_err(|fault| note(file, fault))
            .ok()
    });
    let mut docs = docs.unwrap_or_default();
    let entries = match declared {
        Some(mut entries) => {
            for overload in entries.iter_mut().flat_map(|entry| &mut entry.overloads) {
                overload.docs = docs.members.remove(&overload.doc_id).unwrap_or_default();
            }
            entries
        }
        None => from_xml_alone(docs),
    };
    (entries, faults)
}

fn from_xml_alone(file: xml::File) -> Vec<Entry> {
    let types: Vec<_> = file
        .members
        .keys()
        .filter_map(|id| id.strip_prefix("T:"))
        .map(str::to_owned)
        .collect();
    let mut entries = BTreeMap::<String, Entry>::new();
    for (doc_id, docs) in file.members {
        let id = doc_id::name(&doc_id).to_owned();
        let kind = match doc_id.split(':').next() {
            Some("T") => "type",
            Some("M") if id.ends_with("#ctor") => "constructor",
            Some("M") => "method",
            Some("P") => "property",
            Some("F") => "field",
            Some("E") => "event",
            _ => continue,
        };
        // The namespace ends where the outermost known type begins.
        let ends = id
            .match_indices('.')
            .map(|(at, _)| at)
            .chain([id.len()])
            .collect::<Vec<_>>();
        let guess = ends
            .len()
            .saturating_sub(if kind == "type" { 1 } else { 2 });
        let outermost = ends
            .iter()
            .position(|&end| {
                types
                    .binary_search_by(|known| known.as_str().cmp(&id[..end]))
                    .is_ok()
            })
            .unwrap_or(guess);
        let namespace = id[..outermost.checked_sub(1).map_or(0, |at| ends[at])].to_owned();
        let head = Head {
            name: doc_id::display(
                &id,
                ends.len() - outermost - usize::from(kind == "constructor"),
            ),
            id: id.clone(),
            namespace,
            kind: kind.into(),
            extends: Vec::new(),
        };
        let entry = entries.entry(id).or_insert(Entry {
            head,
            assembly: file.assembly.clone(),
            ..Entry::default()
        });
        entry.overloads.push(Overload {
            doc_id,
            docs,
            ..Overload::default()
        });
    }
    entries.into_values().collect()
}

/// Lists each entry under its type or its namespace, and gives each namespace an entry.
fn list_members(entries: &mut BTreeMap<String, Entry>) {
    let listed = entries.values().filter_map(
        |Entry {
             head, overloads, ..
         }| {
            let (owner, name) = head.id.rsplit_once('.')?;
            let name = if head.is_type() || head.kind == "constructor" {
                head.name.rsplit('.').next()?
            } else {
                name
            };
            let first = overloads.first()?;
            let (name, summary) = (
                if head.kind == "enum value" {
                    &first.signature
                } else {
                    name
                },
                first.docs.summary.clone(),
            );
            Some((
                owner.to_owned(),
                owner == head.namespace,
                Member {
                    name: name.into(),
                    kind: head.kind.clone(),
                    summary,
                },
            ))
        },
    );
    for (owner, is_namespace, member) in listed.collect::<Vec<_>>() {
        if is_namespace {
            let head = Head {
                id: owner.clone(),
                name: owner.clone(),
                kind: "namespace".into(),
                ..Head::default()
            };
            entries.entry(owner.clone()).or_insert(Entry {
                head,
                ..Entry::default()
            });
        }
        entries
            .get_mut(&owner)
            .into_iter()
            .for_each(|owner| owner.members.push(member.clone()));
    }
}
