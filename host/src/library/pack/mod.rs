//! A pack: a zip of index files, their manifest and a notice, for machines with no network or git.

mod v1;

use super::manifest::Stored;
use super::mapped::MappedSet;
use super::names::set_name;
use super::store::Built;
use super::{time, versioned};
use crate::files::MAX_INPUT;
use anyhow::{Context, Result, bail, ensure};
use index::dotnet::urls::ASPIRE;
use index::format::file::check_preamble;
use index::format::manifest::Set;
use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;
use v1::{MANIFEST, Manifest, NOTICE};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The version of the packs that are written, and the newest that is read.
const VERSION: u32 = 1;
/// The most that is unpacked for one set, whatever its manifest claims.
const MAX_SET: u64 = 2 << 30;
/// Much of an index file is compressed already, so a higher level would gain little.
const SET_COMPRESSION: i64 = 3;
const ZIP_MARKER: [u8; 2] = *b"PK";
const MICROSOFTS_TERMS: &str = "© Microsoft Corporation and contributors. Text under CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/), code under MIT. Rendered and indexed.";
const ASPIRES_TERMS: &str = "From aspire.dev, under the MIT licence of https://github.com/microsoft/aspire.dev. Rendered and indexed.";

/// A pack of these sets.
pub fn write(sets: &[Arc<MappedSet>]) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut listed = Vec::new();
    for mapped in sets {
        let stored = &mapped.stored;
        if let Some(fault) = mapped.fault() {
            bail!("the set `{}` cannot be packed: {fault}", stored.set.name);
        }
        let options = SimpleFileOptions::default().compression_level(Some(SET_COMPRESSION));
        zip.start_file(stored.file.as_str(), options)?;
        zip.write_all(mapped.bytes())?;
        listed.push(Stored {
            source: portable_source(stored),
            project: None,
            recipe: None,
            ..stored.clone()
        });
    }
    let manifest = Manifest {
        format: VERSION,
        sets: listed,
    };
    zip.start_file(MANIFEST, SimpleFileOptions::default())?;
    zip.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
    zip.start_file(NOTICE, SimpleFileOptions::default())?;
    zip.write_all(notice(&manifest.sets).as_bytes())?;
    Ok(zip.finish()?.into_inner())
}

/// A local path says nothing to another machine, and something about this one. Its checksum still tells a
/// new edition of a set from another team's of the same name.
fn portable_source(stored: &Stored) -> String {
    let source = &stored.source;
    if source.starts_with("http") || source.starts_with("docs://") {
        return source.clone();
    }
    let checksum = crc32fast::hash(source.as_bytes());
    format!("{}#{checksum:08x}", stored.set.base_url)
}

fn notice(sets: &[Stored]) -> String {
    let today = time::day(jiff::Timestamp::now().as_second());
    let mut notice = format!("A dotnet-docs library pack, made on {today}.\n");
    for stored in sets {
        let set = &stored.set;
        notice += &format!("\n{}, of {}\n", set.name, time::day(set.date));
        notice += &format!("From {} {}\n", stored.source, stored.revision);
        notice += &format!("{}\n", terms(set));
    }
    notice
}

fn terms(set: &Set) -> String {
    match &set.package {
        Some(package) if set.kind == index::format::manifest::Kind::Pages => format!(
            "The manual of {} {}, under its repository's licence.",
            package.id, package.version
        ),
        Some(package) => format!(
            "The API of {} {}, under that package's licence.",
            package.id, package.version
        ),
        None if set.private => "Private. Its owner's terms apply.".into(),
        None if set.base_url.starts_with(ASPIRE) => ASPIRES_TERMS.into(),
        None => MICROSOFTS_TERMS.into(),
    }
}

/// The sets of a pack; `None` if the file is something else, such as a `.nupkg`.
pub fn read(path: &Path) -> Result<Option<Vec<Built>>> {
    let Some(file) = open_if_zip(path) else {
        return Ok(None);
    };
    let Ok(mut zip) = ZipArchive::new(file) else {
        bail!("{} is cut short or damaged; copy it again", path.display());
    };
    if zip.index_for_name(MANIFEST).is_none() {
        return Ok(None);
    }
    let sets =
        unpack(&mut zip).with_context(|| format!("the pack {} cannot be used", path.display()))?;
    Ok(Some(sets))
}

fn open_if_zip(path: &Path) -> Option<File> {
    let mut file = File::open(path).ok()?;
    let mut marker = [0; 2];
    file.read_exact(&mut marker).ok()?;
    (marker == ZIP_MARKER).then_some(file)
}

fn unpack(zip: &mut ZipArchive<File>) -> Result<Vec<Built>> {
    let json = read_entry(zip, MANIFEST, MAX_INPUT as u64)?;
    let manifest: Manifest = versioned::parse(&String::from_utf8_lossy(&json), VERSION)?;
    let mut sets = Vec::new();
    for listed in manifest.sets {
        let mut set = listed.set;
        // The name becomes part of a path, and a pack can come from anywhere.
        set.name = set_name(&set.name)?;
        let contents = read_entry(zip, &listed.file, listed.bytes.min(MAX_SET))?;
        let mut built = Built::new(set, contents, listed.source, listed.revision);
        built.stored.reader = listed.reader;
        ensure!(
            built.stored.crc32 == listed.crc32,
            "`{}` is damaged; copy the pack again",
            listed.file
        );
        check_preamble(&built.contents)?;
        sets.push(built);
    }
    Ok(sets)
}

fn read_entry(zip: &mut ZipArchive<File>, name: &str, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    zip.by_name(name)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::store::Store;

    fn read_bytes(bytes: &[u8]) -> Result<Option<Vec<Built>>> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.pack");
        std::fs::write(&path, bytes).unwrap();
        read(&path)
    }

    fn zip_of(name: &str, text: &str) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
        zip.finish().unwrap().into_inner()
    }

    #[test]
    fn sets_come_back_whole_and_without_their_local_paths() {
        let library =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/formats/1/library");
        let sets = MappedSet::open_all(&Store::new(&library)).unwrap();
        let sets: Vec<_> = sets.into_iter().map(Arc::new).collect();
        let unpacked = read_bytes(&write(&sets).unwrap()).unwrap().unwrap();
        assert_eq!(unpacked.len(), 2);
        for (built, mapped) in unpacked.iter().zip(&sets) {
            assert_eq!(built.stored.set, mapped.stored.set);
            assert_eq!(built.contents, mapped.bytes());
            assert!(built.stored.source.starts_with("docs://"));
        }
    }

    #[test]
    fn other_files_are_not_packs() {
        for bytes in [Vec::new(), b"# A page".to_vec(), zip_of("a.nuspec", "<a/>")] {
            assert!(read_bytes(&bytes).unwrap().is_none());
        }
    }

    #[test]
    fn faulty_packs_are_refused_with_the_reason() {
        let listing = |set: &str| zip_of(MANIFEST, &format!(r#"{{"format":1,"sets":[{set}]}}"#));
        let wrong_checksum = format!(r#"{{"name":"a","file":"{MANIFEST}","crc32":1}}"#);
        let cases = [
            (b"PK".to_vec(), "cut short"),
            (zip_of(MANIFEST, r#"{"format":2}"#), "format version 2"),
            (zip_of(MANIFEST, "{"), "cannot be used"),
            (listing(r#"{"name":"guide"}"#), "cannot name a set"),
            (listing(r#"{"name":"a","file":"absent"}"#), "cannot be used"),
            (listing(&wrong_checksum), "copy the pack again"),
        ];
        for (bytes, expected) in cases {
            let error = read_bytes(&bytes).err().expect(expected);
            assert!(format!("{error:#}").contains(expected), "{error:#}");
        }
    }
}
