//! Tells the library of a workspace, in two steps, so that a call waits only for what it needs.
//!
//! ```text
//! Need::Versions     the projects, their own names, and the sets that were in the cache
//! Need::References   the other sets too, indexed side by side
//! ```
//!
//! Between the two, a project with a set that is not ready has a gap, and so nothing is denied in it.
//! The packages' own pages are made last, so that no look-up waits for them.

use super::cache::{Cache, Edition, Outcome};
use super::names::NameScanner;
use super::pages::PackagePages;
use super::plan::{Plan, Source};
use super::read::Solution;
use super::workspace::{Workspace, relative};
use crate::library::store::Store;
use crate::library::{LiveLibrary, MappedSet, rebuild};
use crate::options::Config;
use crate::terminal;
use index::format::manifest::{Fault, Set};
use interface::settings::{Gap, Member, OwnNames, Project};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// How much of a workspace a call needs. The later includes the earlier.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Need {
    /// What the projects target, and what they are called.
    Versions,
    /// The API of all that they compile against.
    References,
}

impl Need {
    /// What a call needs. Online even a search needs the references, to know which of its words are public.
    pub fn of_call(is_search: bool, is_offline: bool) -> Self {
        if is_search && is_offline {
            Self::Versions
        } else {
            Self::References
        }
    }
}

/// Loads workspaces into one library.
pub struct Loader {
    library: Arc<LiveLibrary>,
    cache: Cache,
    /// The library's files, until its outdated sets have been rebuilt.
    store: Option<Store>,
    /// `None` when offline, since nothing is sent that names could be kept out of.
    names: Option<NameScanner>,
    /// The sets of the last load, by their names and files. While all are reused, so are the instances.
    loaded: HashMap<(String, String), Outcome>,
    pages: Vec<PackagePages>,
    is_http: bool,
}

impl Loader {
    /// A loader that has told the library nothing yet.
    pub fn new(config: &Config, library: Arc<LiveLibrary>) -> Self {
        let is_online = !config.settings.docs.offline;
        Self {
            library,
            cache: Cache::new(&config.data_dir),
            store: Some(Store::new(&config.data_dir)),
            names: is_online.then(NameScanner::default),
            loaded: HashMap::new(),
            pages: Vec::new(),
            is_http: config.is_http,
        }
    }

    /// Loads as much as a call needs, and returns when that is done.
    pub fn load_for(&mut self, need: Need, workspace: &Workspace, solution: &Solution) {
        let plan = Plan::new(solution);
        let should_index = need == Need::References;
        self.load(workspace, solution, &plan, || (), || should_index);
    }

    /// Calls `on_versions` once the versions are known. Then it indexes, for as long as that `is_wanted`.
    pub(super) fn load(
        &mut self,
        workspace: &Workspace,
        solution: &Solution,
        plan: &Plan,
        on_versions: impl FnOnce(),
        is_wanted: impl Fn() -> bool + Sync,
    ) {
        self.scan_names(solution);
        self.library.set_folders(workspace.folders());
        let editions: Vec<_> = plan.sources.par_iter().map(Edition::of).collect();
        let known = editions.par_iter().map(|edition| self.known(edition));
        let mut outcomes: Vec<_> = known.collect();
        self.publish(workspace, solution, plan, &outcomes);
        self.pages = PackagePages::of(solution, &workspace.root(), &self.pages, &self.cache);
        self.publish_pages();
        on_versions();

        let is_pending = |outcome: &Outcome| matches!(outcome, Outcome::Pending);
        if outcomes.iter().any(is_pending) && is_wanted() {
            let work = outcomes.par_iter_mut().zip(&editions);
            work.for_each(|(outcome, edition)| {
                if is_pending(outcome) && is_wanted() {
                    *outcome = self.cache.index(edition);
                }
            });
            self.publish(workspace, solution, plan, &outcomes);
            let owner = format!("{} {}", workspace.root().display(), workspace.name());
            self.cache.release(&owner, &editions);
            self.cache.sweep(&editions);
        }
        self.loaded = editions.iter().map(key_of).zip(outcomes).collect();
        if is_wanted() {
            self.rebuild_library();
        }
    }

    /// Makes the pages of the last load's packages, for as long as that `is_wanted`.
    pub fn load_pages(&mut self, is_wanted: impl Fn() -> bool + Sync) {
        for pages in &mut self.pages {
            pages.make(&self.cache, &is_wanted);
        }
        self.publish_pages();
    }

    /// Whether a file of the cache has been damaged while in use. Another load makes it again.
    pub(super) fn has_damaged_set(&self) -> bool {
        self.loaded.values().any(Outcome::is_damaged)
            || self.pages.iter().any(PackagePages::is_damaged)
    }

    fn publish_pages(&self) {
        let sets = self.pages.iter().filter_map(|pages| pages.mapped.clone());
        self.library.set_package_pages(sets.collect());
    }

    /// Stands for a workspace that is yet to be read, or could not be: none of its names is known.
    pub(super) fn forget(&mut self) {
        self.library.set_project(None, Vec::new(), false);
        self.loaded.clear();
        self.pages.clear();
        self.publish_pages();
        if self.names.is_some() {
            self.library.set_own_names(OwnNames::new([], true));
        }
    }

    /// Tells the library the names that the projects declare or reference.
    pub(super) fn scan_names(&mut self, solution: &Solution) {
        let Some(scanner) = &mut self.names else {
            return;
        };
        let names = if solution.projects.is_empty() {
            OwnNames::default()
        } else {
            scanner.scan(&solution.projects, solution.packages.keys())
        };
        self.library.set_own_names(names);
    }

    fn known(&self, edition: &Edition) -> Outcome {
        match self.loaded.get(&key_of(edition)) {
            Some(Outcome::Pending | Outcome::Unreadable) | None => self.cache.find(edition),
            Some(old) if old.is_damaged() => self.cache.find(edition),
            Some(same) => same.clone(),
        }
    }

    fn rebuild_library(&mut self) {
        let Some(store) = self.store.take() else {
            return;
        };
        for error in rebuild::outdated_sets(&store) {
            terminal::warn(format_args!("{error:#}"));
        }
    }

    fn publish(
        &self,
        workspace: &Workspace,
        solution: &Solution,
        plan: &Plan,
        outcomes: &[Outcome],
    ) {
        if solution.members.is_empty() {
            // A server on HTTP is not expected to have a workspace.
            self.library.set_project(None, Vec::new(), !self.is_http);
            return;
        }
        let mut sets = Vec::new();
        let mut shares = Vec::new();
        for (source, outcome) in plan.sources.iter().zip(outcomes) {
            shares.push(Share::lend(source, outcome, &mut sets));
        }
        let project = describe(workspace, solution, plan, &shares);
        self.library.set_project(Some(project), sets, false);
    }
}

fn key_of(edition: &Edition) -> (String, String) {
    (edition.source.set.name.clone(), edition.file_name.clone())
}

/// What a source adds to each project that references it.
#[derive(Default)]
struct Share {
    /// Its place among the sets that are lent.
    place: Option<u32>,
    gap: Option<Gap>,
}

impl Share {
    /// Adds the source's set, if it has one, to `sets`.
    fn lend(source: &Source, outcome: &Outcome, sets: &mut Vec<Arc<MappedSet>>) -> Self {
        let place = Some(sets.len() as u32);
        match outcome {
            Outcome::Ready(set) => {
                sets.push(set.clone());
                Self { place, gap: None }
            }
            Outcome::Pending => {
                // An empty set still keeps its name off the network.
                sets.push(Arc::new(MappedSet::without_file(Set {
                    fault: Some(Fault::Indexing),
                    ..source.set.clone()
                })));
                let gap = Some(Gap::Indexing);
                Self { place, gap }
            }
            Outcome::Empty => Self::default(),
            Outcome::Unreadable => {
                let name = source.set.package.clone().unwrap_or_default().id;
                let gap = Some(Gap::UnreadableReference { name });
                Self { place: None, gap }
            }
        }
    }
}

/// What the component is told of the workspace.
fn describe(workspace: &Workspace, solution: &Solution, plan: &Plan, shares: &[Share]) -> Project {
    let root = workspace.root();
    let mut members = Vec::new();
    for (read, view) in solution.members.iter().zip(&plan.views) {
        let mut member = Member {
            name: read.name.clone(),
            path: relative(&read.path, &root),
            framework: read.framework.clone(),
            shared_frameworks: read.shared_frameworks.clone(),
            packages: read.packages.clone(),
            sets: Vec::new(),
            gaps: view.gaps.clone(),
        };
        for share in view.sources.iter().map(|&place| &shares[place]) {
            member.sets.extend(share.place);
            if let Some(gap) = &share.gap
                && !member.gaps.contains(gap)
            {
                member.gaps.push(gap.clone());
            }
        }
        member.sets.sort_unstable();
        member.sets.dedup();
        members.push(member);
    }
    let mut packages = BTreeMap::new();
    for (id, package) in &solution.packages {
        packages.insert(id.clone(), package.version.clone());
    }
    Project {
        name: workspace.name(),
        frameworks: solution.frameworks.clone(),
        packages,
        root: root.display().to_string(),
        members,
    }
}
