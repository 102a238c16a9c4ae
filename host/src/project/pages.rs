//! Gathers the pages of all of a workspace's packages into two sets, one public and one private.
//!
//! A search pays for every set that it opens, so hundreds of packages cannot each have their own.

use super::cache::{Cache, is_damaged};
use super::read::{Reference, Solution};
use crate::files::modified;
use crate::files::short_digest;
use crate::library::package_pages::{self, NoManifest, WRITER_VERSION};
use crate::library::{MappedSet, time};
use crate::terminal;
use index::analysis::Page;
use index::dotnet::package_url;
use index::format::manifest::{Kind, Set};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The packages of one of the two sets, as their folders are at this moment.
pub struct PackagePages {
    set: Set,
    /// The version of the package in each folder.
    versions: BTreeMap<PathBuf, String>,
    file_name: String,
    /// `None` until the set is made, and if no package has any page.
    pub mapped: Option<Arc<MappedSet>>,
    is_made: bool,
}

impl PackagePages {
    /// The sets that a workspace needs. Each is taken from `before` or the cache, if it is there.
    pub fn of(solution: &Solution, root: &Path, before: &[Self], cache: &Cache) -> Vec<Self> {
        let mut sets =
            Vec::from([true, false].map(|is_public| Self::new(solution, root, is_public)));
        sets.retain(|pages| !pages.versions.is_empty());
        for pages in &mut sets {
            let is_same = |old: &&Self| old.is_made && old.file_name == pages.file_name;
            if let Some(old) = before.iter().find(is_same)
                && !old.is_damaged()
            {
                pages.mapped.clone_from(&old.mapped);
                pages.is_made = true;
            } else {
                pages.mapped = cache.find_pages(&pages.file_name, &pages.set);
                pages.is_made = pages.mapped.is_some();
            }
        }
        sets
    }

    fn new(solution: &Solution, root: &Path, wants_public: bool) -> Self {
        let mut versions = BTreeMap::new();
        for reference in solution
            .members
            .iter()
            .flat_map(|member| &member.references)
        {
            if let Reference::Package {
                version,
                folder,
                is_public,
                ..
            } = reference
                && *is_public == wants_public
                && !versions.contains_key(folder)
            {
                versions.insert(folder.clone(), version.clone());
            }
        }
        let mut state = format!("{WRITER_VERSION} {}\n", interface::VERSION);
        let mut newest = None;
        for folder in versions.keys() {
            let time = modified(folder);
            state += &format!("{} {time:?}\n", folder.display());
            newest = newest.max(time);
        }
        let name = match wants_public {
            true => "packages",
            false => "packages.private",
        };
        let place = format!("{name} {}", root.display());
        Self {
            set: Set {
                name: name.into(),
                kind: Kind::Pages,
                base_url: package_url::BASE.into(),
                private: !wants_public,
                date: time::seconds(newest),
                ..Set::default()
            },
            versions,
            file_name: format!("{}-{}.set", short_digest(&place), short_digest(&state)),
            mapped: None,
            is_made: false,
        }
    }

    /// Whether the set has to be made again.
    pub fn is_damaged(&self) -> bool {
        self.mapped.as_deref().is_some_and(is_damaged)
    }

    /// Makes the set, unless it is made already or stops being wanted.
    pub fn make(&mut self, cache: &Cache, is_wanted: &(impl Fn() -> bool + Sync)) {
        if self.is_made {
            return;
        }
        let packages = self.versions.par_iter().filter(|_| is_wanted());
        let pages = packages.flat_map_iter(|(folder, version)| read(folder, version));
        let pages: Vec<Page> = pages.collect();
        if !is_wanted() {
            return;
        }
        self.is_made = true;
        if !pages.is_empty() {
            let count = pages.len() as u32;
            let bytes = indexer::index_pages(pages);
            self.mapped = cache.keep_pages(&self.file_name, &self.set, bytes, count);
        }
    }
}

/// What cannot be read is named on stderr, and costs no other package its pages.
fn read(folder: &Path, version: &str) -> Vec<Page> {
    let warn = |what: &str| terminal::warn(format_args!("{}: skipped {what}", folder.display()));
    match catch_unwind(|| package_pages::read(folder, Some(version))) {
        Ok(Ok(read)) => {
            for skipped in &read.skipped {
                warn(skipped);
            }
            return read.pages;
        }
        Ok(Err(error)) if error.is::<NoManifest>() => {}
        Ok(Err(error)) => warn(&format!("its pages: {error:#}")),
        Err(_) => warn("its pages: the reader failed on them"),
    }
    Vec::new()
}
