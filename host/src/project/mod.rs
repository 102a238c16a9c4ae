//! Keeps the library told of the user's project: its versions, its own names, and the API of its
//! restored packages.

mod names;
mod packages;
mod read;

pub use read::Solution;

use crate::files::modified;
use crate::library::{LiveLibrary, MappedSet, sdk};
use crate::options::Config;
use crate::terminal;
use crate::usage::Usage;
use crate::util::lock;
use anyhow::{Context, Result};
use names::NameScanner;
use packages::RestoredPackage;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use tokio::sync::watch;

const CHECK_EVERY: Duration = Duration::from_secs(3);

/// The solution, project file or folder that answers should fit.
pub struct Project {
    path: PathBuf,
    /// Where packages' sets are kept. They are outside the library, so no other project sees them.
    cache: PathBuf,
    /// `None` when offline, since nothing is sent that names could be kept out of.
    names: Option<Mutex<NameScanner>>,
}

impl Project {
    /// The project that was named, or else the working directory if `by_default`.
    pub fn locate(config: &Config, by_default: bool) -> Result<Option<Self>> {
        let path = match &config.options.project {
            Some(named) => {
                let whole = dunce::canonicalize(named)
                    .with_context(|| Usage(format!("--project {}", named.display())))?;
                Some(whole)
            }
            None if by_default => working_directory(),
            None => None,
        };
        let cache = config.data_dir.join("packages");
        let is_online = !config.settings.docs.offline;
        let names = is_online.then(Mutex::default);
        Ok(path.map(|path| Self { path, cache, names }))
    }

    /// The folder that was named, or the one that holds the file that was.
    pub fn folder(&self) -> PathBuf {
        match self.path.parent() {
            Some(parent) if self.path.is_file() => parent.to_owned(),
            _ => self.path.clone(),
        }
    }

    /// Reads the project's files. One that cannot be read is named on stderr, and the rest still count.
    pub fn solution(&self) -> Solution {
        let solution = Solution::read(&self.path, sdk::nuget_cache().as_deref());
        for error in &solution.errors {
            terminal::warn(format_args!("the project was not fully read: {error:#}"));
        }
        solution
    }

    /// Tells the library of the project, and calls `on_read`, before any package is indexed. Then, if
    /// `index`, tells it again with the packages that had not been indexed before. Returns what was
    /// read.
    pub fn load(&self, library: &LiveLibrary, index: bool, on_read: impl FnOnce()) -> Solution {
        let solution = self.solution();
        self.scan_names(&solution, library);
        if solution.frameworks.is_empty() {
            on_read();
            return solution;
        }
        let settings = self.settings(&solution);
        let packages = RestoredPackage::all(&solution, &self.cache);

        let mut sets = Vec::new();
        let mut is_complete = true;
        for package in &packages {
            let cached = package.cached();
            is_complete &= cached.is_some();
            sets.push(Arc::new(cached.unwrap_or_else(|| package.placeholder())));
        }
        library.set_project(Some(settings.clone()), sets);
        on_read();

        if index && !is_complete {
            library.set_project(Some(settings), index_missing(&packages));
        }
        solution
    }

    /// Tells the library the names that the project declares or references.
    fn scan_names(&self, solution: &Solution, library: &LiveLibrary) {
        if let Some(scanner) = &self.names {
            let names = lock(scanner).scan(&solution.projects, solution.packages.keys());
            library.set_own_names(names);
        }
    }

    /// What the component is told of the project.
    fn settings(&self, solution: &Solution) -> interface::settings::Project {
        let name = self.path.file_name().unwrap_or_default();
        let mut versions = BTreeMap::new();
        for (id, reference) in &solution.packages {
            versions.insert(id.clone(), reference.version.clone());
        }
        interface::settings::Project {
            name: name.to_string_lossy().into_owned(),
            frameworks: solution.frameworks.clone(),
            packages: versions,
        }
    }

    /// Loads the project in the background, and again whenever its files change. The result turns true
    /// once its versions are known.
    pub fn watch(self, library: Arc<LiveLibrary>) -> watch::Receiver<bool> {
        let (is_read, receiver) = watch::channel(false);
        std::thread::spawn(move || {
            loop {
                let started = SystemTime::now();
                let solution = self.load(&library, true, || {
                    is_read.send_replace(true);
                });
                // Source files are not among the inputs, yet an edit to one may declare a name.
                let rescan = || self.scan_names(&solution, &library);
                wait_for_change(&solution.inputs, started, rescan);
            }
        });
        receiver
    }
}

/// Desktop clients start servers in the root or the home folder, which are nobody's project.
fn working_directory() -> Option<PathBuf> {
    let path = dunce::canonicalize(".").ok()?;
    let is_root = path.parent().is_none();
    let is_home = dirs::home_dir().is_some_and(|home| home == path);
    (!is_root && !is_home).then_some(path)
}

/// The set of every package that has one, indexing those that are not in the cache.
fn index_missing(packages: &[RestoredPackage]) -> Vec<Arc<MappedSet>> {
    let mut sets = Vec::new();
    for package in packages {
        match package.cached_or_indexed() {
            Ok(Some(set)) => sets.push(Arc::new(set)),
            Ok(None) => {}
            Err(error) => terminal::warn(format_args!(
                "the package {} was not indexed: {error:#}",
                package.id()
            )),
        }
    }
    sets
}

/// Returns once any of the files has changed since `started`, when the reading of them began. Until then,
/// it calls `on_unchanged` after each check.
fn wait_for_change(files: &[PathBuf], started: SystemTime, on_unchanged: impl Fn()) {
    let times = modification_times(files);
    let now = SystemTime::now();
    // A time in the future is a wrong clock, and would otherwise cause a reload at every check.
    let changed_while_read = times
        .iter()
        .flatten()
        .any(|&time| started < time && time <= now);
    loop {
        std::thread::sleep(CHECK_EVERY);
        if changed_while_read || modification_times(files) != times {
            return;
        }
        on_unchanged();
    }
}

fn modification_times(files: &[PathBuf]) -> Vec<Option<SystemTime>> {
    files.iter().map(|file| modified(file)).collect()
}
