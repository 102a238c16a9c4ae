//! Makes a package's sets: its API, and its own pages. Its files are only ever read.

use super::cache::Cache;
use crate::files::modified;
use crate::library::{MappedSet, apis, package_pages};
use crate::terminal;
use anyhow::Result;
use assemblies::READER_VERSION;
use index::format::manifest::Set;
use interface::feed::Refusal;
use std::io::{self, Cursor, Read};
use std::path::Path;

const MAX_FILES: usize = 20_000;
const MAX_UNPACKED: u64 = 1 << 30;

/// Checks that a download is an archive, and that what it holds is within bounds.
pub fn check_archive(bytes: &[u8]) -> Result<(), Refusal> {
    let damaged = |_: zip::result::ZipError| Refusal::Failed("its file is not a package".into());
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() > MAX_FILES {
        return Err(Refusal::TooLarge);
    }
    // The sizes that an archive declares may be false, so its files are counted as they inflate.
    let mut room = MAX_UNPACKED;
    for number in 0..archive.len() {
        let file = archive.by_index(number).map_err(damaged)?;
        let size = io::copy(&mut file.take(room + 1), &mut io::sink());
        let size = size.map_err(|error| damaged(error.into()))?;
        room = room.checked_sub(size).ok_or(Refusal::TooLarge)?;
    }
    Ok(())
}

/// The sets of the package in a folder or a `.nupkg`. `is_public` says that nuget.org sent it.
pub fn of_package(cache: &Cache, id: &str, path: &Path, is_public: bool) -> Result<Vec<MappedSet>> {
    let edition = format!(
        "{} {:?} {READER_VERSION} {}",
        path.display(),
        modified(path),
        interface::VERSION
    );
    let mut sets = vec![cache.set(&format!("api {edition}"), || api(path, is_public))?];
    if !assemblies::is_reference_pack(id) {
        match cache.set(&format!("pages {edition}"), || pages(path, is_public)) {
            Ok(pages) => sets.push(pages),
            Err(error) => terminal::warn(format_args!("{id} has no pages: {error:#}")),
        }
    }
    sets.retain(|set| !set.bytes().is_empty());
    Ok(sets)
}

/// The index file is empty if the package has no API, as a tool or a metapackage has none.
fn api(path: &Path, is_public: bool) -> Result<(Set, Vec<u8>)> {
    let nothing = || Ok((Set::default(), Vec::new()));
    let mut input = match assemblies::discover(path, None) {
        Ok(mut inputs) => inputs.swap_remove(0),
        Err(assemblies::Error::NoApi(_)) => return nothing(),
        Err(error) => return Err(error.into()),
    };
    input.is_public |= is_public;
    let indexed = match assemblies::index(&input) {
        Ok(indexed) => indexed,
        Err(assemblies::Error::NoApi(_)) => return nothing(),
        Err(error) => return Err(error.into()),
    };
    let mut set = apis::set_for(&input, None)?;
    set.items = indexed.types;
    set.is_partial = indexed.is_partial;
    for skipped in &indexed.skipped {
        terminal::warn(format_args!("{}: skipped {skipped}", set.name));
    }
    Ok((set, indexed.contents))
}

fn pages(path: &Path, is_public: bool) -> Result<(Set, Vec<u8>)> {
    let (mut set, bytes) = package_pages::build(path)?;
    set.private &= !is_public;
    Ok((set, bytes))
}
