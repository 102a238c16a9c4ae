//! The library as one process sees it, kept up to date as the manifest and the project change.
//!
//! Each call asks for a [`Snapshot`]. While nothing changes it gets the same one, at the cost of a look at
//! the time and size of the manifest and, now and then, of each set. After an `index add` in another process it gets a new
//! one, and calls that are running finish with the old.

use super::manifest::Stored;
use super::mapped::{MappedSet, Stamp};
use super::store::Store;
use crate::options::Config;
use crate::usage::Usage;
use crate::util::lock;
use anyhow::{Result, ensure};
use index::dotnet::urls::LEARN;
use index::format::manifest::{Fault, Kind, Set};
use interface::settings::{Gap, OwnNames, Project, Settings};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Looking at every set's file takes longer than a quick call does. A call that starts this soon after the last
/// look is treated like one that was already running.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(1);

/// All that an instance is told. It never changes; a new one replaces it.
pub struct Snapshot {
    /// The component's settings, as JSON.
    pub settings: String,
    /// The guide and the sentence model, then the library's sets, then the project's packages.
    pub sets: Vec<Arc<MappedSet>>,
}

/// Hands out the current [`Snapshot`].
pub struct LiveLibrary {
    store: Store,
    /// If callers are strangers, the only private sets that they may see.
    only_private: Option<Vec<String>>,
    state: Mutex<State>,
}

struct State {
    settings: Settings,
    /// The folders of the workspace that answers should fit.
    folders: Vec<PathBuf>,
    packages: Vec<Arc<MappedSet>>,
    package_pages: Vec<Arc<MappedSet>>,
    latest: Option<Latest>,
}

/// The last snapshot that was made, and the manifest that it was made from, if there was one.
struct Latest {
    stamp: Option<Stamp>,
    snapshot: Arc<Snapshot>,
    /// When its sets' files were last looked at.
    looked_at: Instant,
}

impl Latest {
    /// Someone may be copying another library over this one.
    fn has_overwritten_set(&mut self) -> bool {
        if self.looked_at.elapsed() < LOOK_AGAIN_AFTER {
            return false;
        }
        self.looked_at = Instant::now();
        let sets = &self.snapshot.sets;
        sets.iter().any(|mapped| mapped.is_overwritten())
    }
}

impl LiveLibrary {
    /// `is_open` says that anyone may read what is served, so that private sets must be named.
    pub fn new(config: &Config, project: Option<PathBuf>, is_open: bool) -> Result<Arc<Self>> {
        Self::check_set_names(config)?;
        let state = State {
            settings: config.settings.clone(),
            folders: Vec::from_iter(project),
            packages: Vec::new(),
            package_pages: Vec::new(),
            latest: None,
        };
        Ok(Arc::new(Self {
            store: Store::new(&config.data_dir),
            only_private: is_open.then(|| config.include_sets.clone()),
            state: Mutex::new(state),
        }))
    }

    /// Checks that the library has every set that the configuration names.
    pub fn check_set_names(config: &Config) -> Result<()> {
        let store = Store::new(&config.data_dir);
        for name in &config.include_sets {
            ensure!(
                store.find(name)?.is_some(),
                Usage(format!("--include-set {name}: the library has no such set"))
            );
        }
        // A mistyped name would leave the real set open to every caller.
        for name in config.settings.docs.set_roles.keys() {
            ensure!(
                store.find(name)?.is_some(),
                Usage(format!(
                    "`set_roles` names `{name}`, and the library has no such set; see `index list`"
                ))
            );
        }
        Ok(())
    }

    /// Replaces what later snapshots say of the workspace and its references. Instances are kept unless that
    /// has changed. With `lacks_workspace`, replies say that no project was found.
    pub fn set_project(
        &self,
        project: Option<Project>,
        packages: Vec<Arc<MappedSet>>,
        lacks_workspace: bool,
    ) {
        let mut state = lock(&self.state);
        let docs = &state.settings.docs;
        let old_sets = state.packages.iter().map(Arc::as_ptr);
        let is_same = docs.project == project
            && docs.lacks_workspace == lacks_workspace
            && old_sets.eq(packages.iter().map(Arc::as_ptr));
        if !is_same {
            state.settings.docs.project = project;
            state.settings.docs.lacks_workspace = lacks_workspace;
            state.packages = packages;
            state.latest = None;
        }
    }

    /// Replaces the sets that hold the pages of the workspace's packages.
    pub fn set_package_pages(&self, sets: Vec<Arc<MappedSet>>) {
        let mut state = lock(&self.state);
        let old_sets = state.package_pages.iter().map(Arc::as_ptr);
        if !old_sets.eq(sets.iter().map(Arc::as_ptr)) {
            state.package_pages = sets;
            state.latest = None;
        }
    }

    /// Replaces the workspace's folders, which decide whether a set that is tied to a project is seen.
    pub fn set_folders(&self, folders: Vec<PathBuf>) {
        let mut state = lock(&self.state);
        if state.folders != folders {
            state.folders = folders;
            state.latest = None;
        }
    }

    /// Replaces the names that are kept from Learn. Instances are kept unless the names have changed.
    pub fn set_own_names(&self, names: OwnNames) {
        let mut state = lock(&self.state);
        if state.settings.docs.own_names != names {
            state.settings.docs.own_names = names;
            state.latest = None;
        }
    }

    /// The library as it is at this moment. It is the same `Arc` for as long as nothing changes.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        let mut stamp = self.stamp();
        let mut state = lock(&self.state);
        let latest = state.latest.as_mut();
        let mut is_overwritten = latest.is_some_and(Latest::has_overwritten_set);
        loop {
            if let Some(latest) = &state.latest
                && latest.stamp == stamp
                && !is_overwritten
            {
                return latest.snapshot.clone();
            }
            state.latest = Some(Latest {
                stamp,
                looked_at: Instant::now(),
                snapshot: Arc::new(self.load(&state)),
            });
            is_overwritten = false;
            // If a writer deleted files meanwhile, the manifest has changed and is read again.
            stamp = self.stamp();
        }
    }

    fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.store.manifest_path())
    }

    fn may_see(&self, state: &State, stored: &Stored) -> bool {
        let is_for_project = match &stored.project {
            None => true,
            Some(tied_to) => state.folders.iter().any(|own| own.starts_with(tied_to)),
        };
        match &self.only_private {
            None => is_for_project,
            Some(names) if names.contains(&stored.set.name) => true,
            Some(_) => is_for_project && !stored.set.private,
        }
    }

    fn load(&self, state: &State) -> Snapshot {
        let mut sets = vec![Arc::new(guide())];
        sets.extend(MappedSet::model().map(Arc::new));
        match self.store.sets() {
            Ok(listed) => {
                for stored in listed {
                    if self.may_see(state, &stored) {
                        sets.push(self.reuse_or_open(state, stored));
                    }
                }
            }
            Err(_) => sets.push(Arc::new(unreadable_library())),
        }
        let first_package = sets.len();
        let mut places = Vec::new();
        for package in &state.packages {
            let is_seen = self.may_see(state, &package.stored);
            places.push(is_seen.then_some((sets.len() - first_package) as u32));
            if is_seen {
                sets.push(package.clone());
            }
        }
        for pages in &state.package_pages {
            if self.may_see(state, &pages.stored) {
                sets.push(pages.clone());
            }
        }
        let mut settings = state.settings.clone();
        if let Some(project) = &mut settings.docs.project {
            renumber(project, &places);
        }
        Snapshot {
            settings: serde_json::to_string(&settings).expect("settings are JSON"),
            sets,
        }
    }

    /// A set that has not changed keeps its map, and so is not checksummed again.
    fn reuse_or_open(&self, state: &State, stored: Stored) -> Arc<MappedSet> {
        if let Some(latest) = &state.latest {
            let sets = &latest.snapshot.sets;
            if let Some(same) = sets.iter().find(|mapped| mapped.stored == stored)
                && !same.is_overwritten()
            {
                return same.clone();
            }
        }
        Arc::new(MappedSet::open(&self.store, stored))
    }
}

/// Gives a project's sets the places that they are lent in. `places` has `None` for one that is withheld,
/// and without that one nothing can be proved absent.
fn renumber(project: &mut Project, places: &[Option<u32>]) {
    for member in &mut project.members {
        let count = member.sets.len();
        let sets = member.sets.iter();
        member.sets = sets.filter_map(|&old| places[old as usize]).collect();
        if member.sets.len() < count {
            let name = "a private reference".into();
            member.gaps.push(Gap::UnreadableReference { name });
        }
    }
}

fn guide() -> MappedSet {
    MappedSet::without_file(Set {
        name: "guide".into(),
        kind: Kind::Guide,
        base_url: format!("{LEARN}/"),
        ..Set::default()
    })
}

/// Stands for the sets of a manifest that cannot be read. Replies carry its fault, so that names no path.
fn unreadable_library() -> MappedSet {
    MappedSet::without_file(Set {
        name: "library".into(),
        base_url: format!("{LEARN}/"),
        // The manifest may list private sets.
        private: true,
        fault: Some(Fault::ManifestUnreadable),
        ..Set::default()
    })
}
