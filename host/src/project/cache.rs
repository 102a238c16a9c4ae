//! Keeps the set of each source in a file of its own, outside the library, for every workspace to share.
//!
//! ```text
//! packages/PLACE-EDITION.set     an index file, then its count of types, whether it is partial, and a checksum
//!     PLACE      a digest of the paths that were read
//!     EDITION    a digest of their sizes and times, and of the reader's version
//! packages/WORKSPACE.used        the names of the sets that one workspace uses, one a line
//! ```
//!
//! A name stands for its content, so there is no manifest and no lock. Nor is a file flushed to disk, which
//! for hundreds of them would take longer than indexing: one that a crash tore fails its checksum, and is
//! made again.

use super::plan::{Content, Source};
use crate::files::{SHORT_DIGEST, put_in_place, short_digest};
use crate::library::store::Store;
use crate::library::{MappedSet, SetBytes, time};
use crate::terminal;
use anyhow::{Result, anyhow};
use assemblies::{Input, READER_VERSION};
use index::dotnet::version::Version;
use index::format::manifest::{Fault, Set};
use indexer::has_extension;
use std::collections::HashSet;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A file of another workspace is deleted at this age. If it is still needed, it is made again.
const KEEP_FOR: Duration = Duration::from_secs(90 * 24 * 3600);
/// Past this many bytes, the oldest files of other workspaces are deleted.
const MAX_BYTES: u64 = 1 << 30;
/// A draft of this age was left by a run that was killed.
const KEEP_DRAFTS_FOR: Duration = Duration::from_secs(3600);
const LIST_EXTENSION: &str = "used";

/// How far a source has come.
#[derive(Clone)]
pub enum Outcome {
    /// It is yet to be indexed.
    Pending,
    /// Its set.
    Ready(Arc<MappedSet>),
    /// It has no public API. Many packages only forward to another's.
    Empty,
    /// None of its files could be read.
    Unreadable,
}

impl Outcome {
    /// Whether it is a set that has to be made again.
    pub fn is_damaged(&self) -> bool {
        matches!(self, Self::Ready(set) if is_damaged(set))
    }
}

/// Whether a set's file has been cut short or wiped since it was mapped.
pub fn is_damaged(set: &MappedSet) -> bool {
    set.fault() == Some(Fault::Damaged)
}

/// A source as its files are at this moment.
pub struct Edition<'a> {
    /// What it is an edition of.
    pub source: &'a Source,
    /// The name of its file in the cache.
    pub file_name: String,
    /// When its newest file was changed.
    modified: Option<SystemTime>,
}

impl<'a> Edition<'a> {
    /// Looks at the sizes and times of a source's files.
    pub fn of(source: &'a Source) -> Self {
        let mut place = String::new();
        let mut watched = Vec::new();
        match &source.content {
            Content::Files(files) => {
                for file in files {
                    place += &format!("{}\n", file.display());
                    watched.push(file.clone());
                    watched.push(file.with_extension("xml"));
                }
            }
            // An unpacked package is never edited, only replaced.
            Content::BestOf { folder, framework } => {
                place = format!("{} {framework}", folder.display());
                watched.push(folder.clone());
            }
        }
        let mut state = format!("{READER_VERSION}\n");
        let mut modified = None;
        for metadata in watched.iter().filter_map(|file| file.metadata().ok()) {
            let time = metadata.modified().ok();
            state += &format!("{} {time:?}\n", metadata.len());
            modified = modified.max(time);
        }
        Self {
            source,
            file_name: format!("{}-{}.set", short_digest(&place), short_digest(&state)),
            modified,
        }
    }

    fn outcome(&self, bytes: SetBytes, trailer: Trailer) -> Outcome {
        let index_len = bytes.len() - Trailer::LEN;
        if index_len == 0 {
            return Outcome::Empty;
        }
        let set = Set {
            date: time::seconds(self.modified),
            items: trailer.types,
            is_partial: trailer.is_partial,
            ..self.source.set.clone()
        };
        Outcome::Ready(Arc::new(MappedSet::checked(set, bytes, index_len)))
    }
}

/// What follows the index in a file.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
struct Trailer {
    types: u32,
    is_partial: bool,
}

impl Trailer {
    /// Four bytes for the types, one for the flag, and four for the checksum of all before them.
    const LEN: usize = 9;

    fn append_to(self, bytes: &mut Vec<u8>) {
        bytes.extend(self.types.to_le_bytes());
        bytes.push(self.is_partial.into());
        let checksum = crc32fast::hash(bytes);
        bytes.extend(checksum.to_le_bytes());
    }

    /// `None` if the file is not as it was written.
    fn read(bytes: &[u8]) -> Option<Self> {
        let (checked, checksum) = bytes.split_last_chunk::<4>()?;
        let (flag, rest) = checked.split_last()?;
        let trailer = Self {
            types: u32::from_le_bytes(*rest.last_chunk::<4>()?),
            is_partial: *flag != 0,
        };
        (crc32fast::hash(checked) == u32::from_le_bytes(*checksum)).then_some(trailer)
    }
}

/// The folder of sets.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache of a data folder. Neither need exist yet.
    pub fn new(data_dir: &Path) -> Self {
        Self {
            folder: data_dir.join("packages"),
        }
    }

    /// What indexing this edition gave, or `Pending` if it has not been indexed.
    pub fn find(&self, edition: &Edition) -> Outcome {
        if let Some(bytes) = SetBytes::map(&self.folder.join(&edition.file_name))
            && let Some(trailer) = Trailer::read(&bytes)
        {
            return edition.outcome(bytes, trailer);
        }
        Outcome::Pending
    }

    /// Indexes an edition, and keeps the result. A failure is named on stderr, and is not kept, since it may
    /// be only that a build had the file open.
    pub fn index(&self, edition: &Edition) -> Outcome {
        let (mut bytes, trailer) = match read(edition.source) {
            Ok(read) => read,
            Err(error) => {
                let name = &edition.source.set.name;
                terminal::warn(format_args!("{name} was not indexed: {error:#}"));
                return Outcome::Unreadable;
            }
        };
        trailer.append_to(&mut bytes);
        if self.write(&edition.file_name, &bytes).is_ok() {
            let kept = self.find(edition);
            if !matches!(kept, Outcome::Pending) {
                return kept;
            }
        }
        // A full or read-only disk costs only time at the next start.
        edition.outcome(SetBytes::InMemory(bytes), trailer)
    }

    /// The set of pages that was kept under this name, if one was.
    pub fn find_pages(&self, file_name: &str, set: &Set) -> Option<Arc<MappedSet>> {
        pages_in(SetBytes::map(&self.folder.join(file_name))?, set)
    }

    /// Keeps an index file of `count` pages, in place of its earlier editions.
    pub fn keep_pages(
        &self,
        file_name: &str,
        set: &Set,
        mut bytes: Vec<u8>,
        count: u32,
    ) -> Option<Arc<MappedSet>> {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            if place_of(&entry.file_name().to_string_lossy()) == place_of(file_name) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
        let trailer = Trailer {
            types: count,
            is_partial: false,
        };
        trailer.append_to(&mut bytes);
        let _ = self.write(file_name, &bytes);
        self.find_pages(file_name, set)
            .or_else(|| pages_in(SetBytes::InMemory(bytes), set))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(bytes)?;
        put_in_place(draft, &self.folder.join(name))
    }

    /// Notes which sets a workspace uses now, and deletes those that it has left behind, such as a package's
    /// earlier version, unless another workspace uses them.
    pub fn release(&self, workspace: &str, in_use: &[Edition]) {
        let own_name = format!("{}.{LIST_EXTENSION}", short_digest(workspace));
        let mut names: Vec<String> = in_use
            .iter()
            .map(|edition| edition.file_name.clone())
            .collect();
        let mut wanted: HashSet<String> = names.iter().cloned().collect();
        let mut before = Vec::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            if entry.file_name() == own_name.as_str() {
                before = read_list(&entry.path());
            } else if has_extension(entry.path(), &[LIST_EXTENSION]) {
                wanted.extend(read_list(&entry.path()));
            }
        }
        for name in before.into_iter().filter(|name| !wanted.contains(name)) {
            let path = self.folder.join(&name);
            // A file that Windows has mapped stays on the list, for next time.
            if std::fs::remove_file(&path).is_err() && path.exists() {
                names.push(name);
            }
        }
        let _ = self.write(&own_name, names.join("\n").as_bytes());
    }

    /// Deletes the earlier editions of these, old files, what is over the cache's size, and the folders of
    /// 0.1.0. A file that Windows has mapped waits for next time.
    pub fn sweep(&self, in_use: &[Edition]) {
        self.sweep_to(MAX_BYTES, in_use);
    }

    fn sweep_to(&self, max_bytes: u64, in_use: &[Edition]) {
        let names = in_use.iter().map(|edition| edition.file_name.as_str());
        let names: HashSet<&str> = names.collect();
        let places: HashSet<&str> = names.iter().filter_map(|name| place_of(name)).collect();
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_cached_key(age_of);
        let mut others_bytes = 0;
        for entry in entries {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let _ = remove_old_store(&entry.path());
                continue;
            }
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = age_of(&entry).unwrap_or_default();
            let is_unwanted = match place_of(&name) {
                Some(_) if names.contains(name.as_str()) => false,
                Some(place) if places.contains(place) => true,
                Some(_) => {
                    others_bytes += entry.metadata().map_or(0, |file| file.len());
                    age > KEEP_FOR || others_bytes > max_bytes
                }
                None if name.starts_with(".tmp") => age > KEEP_DRAFTS_FOR,
                None => has_extension(&name, &[LIST_EXTENSION]) && age > KEEP_FOR,
            };
            if is_unwanted {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}

/// The names in a workspace's list. They will be deleted, so a line that is no name of the cache's is left out.
fn read_list(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let ours = index::regex!(r"^[0-9a-f]+-[0-9a-f]+\.set$");
    let names = text.lines().filter(|line| ours.is_match(line));
    names.map(String::from).collect()
}

fn pages_in(bytes: SetBytes, set: &Set) -> Option<Arc<MappedSet>> {
    let set = Set {
        items: Trailer::read(&bytes)?.types,
        ..set.clone()
    };
    let index_len = bytes.len() - Trailer::LEN;
    Some(Arc::new(MappedSet::checked(set, bytes, index_len)))
}

/// Version 0.1.0 kept each package in a library of its own. A folder that is not one is left alone.
fn remove_old_store(folder: &Path) -> io::Result<()> {
    if !Store::new(folder).manifest_path().is_file() {
        return Ok(());
    }
    // The manifest stays while a set does, so that the folder is known again.
    let sets = folder.join("sets");
    if sets.exists() {
        std::fs::remove_dir_all(sets)?;
    }
    std::fs::remove_dir_all(folder)
}

/// `None` for a file that is not one of the cache's.
fn place_of(file_name: &str) -> Option<&str> {
    let (place, _) = file_name.strip_suffix(".set")?.split_once('-')?;
    (place.len() == SHORT_DIGEST.len()).then_some(place)
}

fn age_of(entry: &std::fs::DirEntry) -> Option<Duration> {
    entry.metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// A source's index file, which is empty if it has no API.
fn read(source: &Source) -> Result<(Vec<u8>, Trailer)> {
    // An assembly is anyone's bytes, and a bug that one of them finds must not cost the others.
    let outcome = catch_unwind(AssertUnwindSafe(|| assemblies::index(&input_of(source)?)));
    match outcome.map_err(|_| anyhow!("the reader failed on it"))? {
        Ok(indexed) => {
            for skipped in &indexed.skipped {
                terminal::warn(format_args!("{}: skipped {skipped}", source.set.name));
            }
            let trailer = Trailer {
                types: indexed.types,
                is_partial: indexed.is_partial,
            };
            Ok((indexed.contents, trailer))
        }
        Err(assemblies::Error::NoApi(_)) => Ok((Vec::new(), Trailer::default())),
        Err(error) => Err(error.into()),
    }
}

fn input_of(source: &Source) -> Result<Input, assemblies::Error> {
    match &source.content {
        Content::Files(files) => {
            let package = source.set.package.clone().unwrap_or_default();
            let folder = files.first().and_then(|file| file.parent());
            let folder = folder.unwrap_or(Path::new(""));
            Ok(Input::of_files(folder, files, package, !source.set.private))
        }
        Content::BestOf { folder, framework } => {
            let mut found = assemblies::discover(folder, Version::parse(framework))?;
            found
                .pop()
                .ok_or_else(|| assemblies::Error::NoApi(folder.clone()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASSEMBLY: &[u8] = include_bytes!("../../tests/fixtures/api/v1/Contoso.Widgets.dll");

    fn source_of(file: &Path) -> Source {
        Source {
            set: Set {
                name: "a-file".into(),
                ..Set::default()
            },
            content: Content::Files(vec![file.into()]),
        }
    }

    #[test]
    fn a_changed_or_short_file_has_no_trailer() {
        let trailer = Trailer {
            types: 7,
            is_partial: true,
        };
        let mut bytes = b"index".to_vec();
        trailer.append_to(&mut bytes);
        assert_eq!(bytes.len(), "index".len() + Trailer::LEN);
        assert_eq!(Trailer::read(&bytes), Some(trailer));
        for len in 0..bytes.len() {
            assert_eq!(Trailer::read(&bytes[..len]), None, "{len}");
        }
        bytes[0] ^= 1;
        assert_eq!(Trailer::read(&bytes), None);
    }

    #[test]
    fn a_set_is_kept_until_its_files_change() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path());
        let file = folder.path().join("A.dll");
        std::fs::write(&file, ASSEMBLY).unwrap();
        let source = source_of(&file);
        let first = Edition::of(&source);
        assert!(matches!(cache.find(&first), Outcome::Pending));
        assert!(matches!(cache.index(&first), Outcome::Ready(_)));
        assert!(matches!(
            cache.find(&Edition::of(&source)),
            Outcome::Ready(_)
        ));

        std::fs::write(&file, "MZ").unwrap();
        let second = Edition::of(&source);
        assert!(matches!(cache.find(&second), Outcome::Pending));
        assert!(matches!(cache.index(&second), Outcome::Unreadable));
        cache.sweep(&[second]);
        assert!(matches!(cache.find(&first), Outcome::Pending));
    }

    #[test]
    fn a_set_goes_when_the_last_workspace_leaves_it_or_the_cache_is_full() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path());
        let file = folder.path().join("A.dll");
        std::fs::write(&file, ASSEMBLY).unwrap();
        let source = source_of(&file);
        let editions = [Edition::of(&source)];
        let is_kept = || cache.folder.join(&editions[0].file_name).exists();

        cache.index(&editions[0]);
        cache.release("one", &editions);
        cache.release("two", &editions);
        cache.release("one", &[]);
        assert!(is_kept());
        cache.release("two", &[]);
        assert!(!is_kept());

        cache.index(&editions[0]);
        cache.sweep_to(1, &editions);
        cache.sweep(&[]);
        assert!(is_kept());
        cache.sweep_to(1, &[]);
        assert!(!is_kept());
    }

    #[test]
    fn only_the_folders_of_the_first_release_are_swept() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path());
        for name in ["old/library.json", "old/sets/a.ddx", "other/lib/A.dll"] {
            let file = cache.folder.join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        cache.sweep(&[]);
        assert!(!cache.folder.join("old").exists());
        assert!(cache.folder.join("other/lib/A.dll").exists());
    }

    #[test]
    fn a_cache_that_cannot_be_written_still_gives_the_set() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("A.dll");
        std::fs::write(&file, ASSEMBLY).unwrap();
        let outcome = Cache::new(&file).index(&Edition::of(&source_of(&file)));
        assert!(matches!(outcome, Outcome::Ready(_)));
    }
}
