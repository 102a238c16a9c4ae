//! The library as one process sees it, kept up to date as the manifest and the project change.

use super::store::{Store, Stored};
use crate::options::Config;
use crate::{Usage, lock};
use anyhow::{Result, ensure};
use index::file::Error;
use index::manifest::{Kind, Set};
use mcp::settings::{Project, Settings};
use memmap2::Mmap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

static GUIDE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guide.ddx"));

/// All that an instance is told. It never changes; a new one replaces it.
pub struct Snapshot {
    pub settings: String,
    pub sets: Vec<Arc<Lent>>,
}

pub struct Lent {
    pub stored: Stored,
    map: Option<Mmap>,
    is_whole: OnceLock<bool>,
}

impl Lent {
    pub fn open(store: &Store, mut stored: Stored) -> Self {
        // SAFETY: index files are written whole under a new name, and never changed afterwards.
        let map = std::fs::File::open(store.path_of(&stored))
            .and_then(|file| unsafe { Mmap::map(&file) })
            .ok();
        let map = map.filter(|map| map.len() as u64 == stored.bytes);
        if map.is_none() && stored.set.fault.is_none() {
            stored.set.fault = Some(Error::Damaged.to_string());
        }
        Self {
            stored,
            map,
            is_whole: OnceLock::new(),
        }
    }

    /// The file, or nothing if it is damaged. It is checked on first use, so unused sets cost no time.
    pub fn bytes(&self) -> &[u8] {
        match &self.map {
            Some(map)
                if *self
                    .is_whole
                    .get_or_init(|| crc32fast::hash(map) == self.stored.crc32) =>
            {
                map
            }
            _ if self.stored.set.kind == Kind::Guide => GUIDE,
            _ => &[],
        }
    }

    /// Why the set cannot be used, if it cannot.
    pub fn fault(&self) -> Option<String> {
        self.stored
            .set
            .fault
            .clone()
            .or_else(|| Some(index::file::check_preamble(self.bytes()).err()?.to_string()))
    }
}

/// What `library.sets` tells the component.
pub fn describe(sets: &[Arc<Lent>]) -> String {
    serde_json::json!(sets.iter().map(|lent| &lent.stored.set).collect::<Vec<_>>()).to_string()
}

pub struct Shelf {
    store: Store,
    /// The folder of the project that answers should fit.
    project: Option<PathBuf>,
    /// If callers are strangers, the only private sets that they may see.
    only_private: Option<Vec<String>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    settings: Settings,
    packages: Vec<Arc<Lent>>,
    snapshot: Option<(Stamp, Arc<Snapshot>)>,
}

/// The manifest's time and size, if there is one.
type Stamp = Option<(SystemTime, u64)>;

impl Shelf {
    /// `is_open` says that anyone may read what is served, so that private sets must be named.
    pub fn new(config: &Config, project: Option<PathBuf>, is_open: bool) -> Result<Arc<Self>> {
        let store = Store(config.data_dir.clone());
        for name in &config.include_sets {
            ensure!(
                store.sets()?.iter().any(|stored| stored.set.name == *name),
                Usage(format!("--include-set {name}: the library has no such set"))
            );
        }
        // A mistyped name would leave the real set open to every caller.
        for name in config.settings.docs.set_roles.keys() {
            let is_known = store.sets()?.iter().any(|stored| stored.set.name == *name);
            ensure!(
                is_known,
                Usage(format!(
                    "`set_roles` names `{name}`, and the library has no such set; see `index list`"
                ))
            );
        }
        let state = State {
            settings: config.settings.clone(),
            ..State::default()
        }
        .into();
        Ok(Arc::new(Self {
            store,
            project,
            only_private: is_open.then(|| config.include_sets.clone()),
            state,
        }))
    }

    pub fn set_project(&self, project: Option<Project>, packages: Vec<Arc<Lent>>) {
        let mut state = lock(&self.state);
        (state.settings.docs.project, state.packages, state.snapshot) = (project, packages, None);
    }

    /// Instances are kept unless the names have changed.
    pub fn set_own_names(&self, names: mcp::settings::OwnNames) {
        let mut state = lock(&self.state);
        if state.settings.docs.own_names != names {
            state.settings.docs.own_names = names;
            state.snapshot = None;
        }
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        let stamp = || {
            self.store
                .manifest_path()
                .metadata()
                .and_then(|file| Ok((file.modified()?, file.len())))
                .ok()
        };
        let (mut seen, mut state) = (stamp(), lock(&self.state));
        loop {
            match &state.snapshot {
                Some((made, snapshot)) if *made == seen => return snapshot.clone(),
                _ => state.snapshot = Some((seen, self.load(&state).into())),
            }
            // If a writer swept files away meanwhile, the manifest has changed and is read again.
            seen = stamp();
        }
    }

    fn may_see(&self, stored: &Stored) -> bool {
        let is_named = self
            .only_private
            .as_ref()
            .map(|names| names.contains(&stored.set.name));
        let is_for_project = stored.project.as_ref().is_none_or(|tied| {
            self.project
                .as_ref()
                .is_some_and(|own| own.starts_with(tied))
        });
        is_named == Some(true) || (is_for_project && (is_named.is_none() || !stored.set.private))
    }

    fn load(&self, state: &State) -> Snapshot {
        let unlisted = |set| {
            Arc::new(Lent {
                stored: Stored {
                    set,
                    ..Stored::default()
                },
                map: None,
                is_whole: OnceLock::new(),
            })
        };
        let base_url = format!("{}/", index::urls::LEARN);
        let mut sets = vec![unlisted(Set {
            name: "guide".into(),
            kind: Kind::Guide,
            base_url: base_url.clone(),
            ..Set::default()
        })];
        let open = |stored: Stored| {
            let mut already = state
                .snapshot
                .iter()
                .flat_map(|(_, snapshot)| &snapshot.sets);
            already
                .find(|lent| lent.stored == stored)
                .cloned()
                .unwrap_or_else(|| Lent::open(&self.store, stored).into())
        };
        match self.store.sets() {
            Ok(listed) => sets.extend(
                listed
                    .into_iter()
                    .filter(|stored| self.may_see(stored))
                    .map(open),
            ),
            // Replies carry this, so it names no path.
            Err(_) => sets.push(unlisted(Set {
                name: "library".into(),
                base_url,
                // It may list private sets.
                private: true,
                fault: Some("its manifest cannot be read; `dotnet-docs doctor` says why".into()),
                ..Set::default()
            })),
        }
        sets.extend(
            state
                .packages
                .iter()
                .filter(|lent| self.may_see(&lent.stored))
                .cloned(),
        );
        Snapshot {
            settings: serde_json::json!(state.settings).to_string(),
            sets,
        }
    }
}
