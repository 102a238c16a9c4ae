//! Keeps the shelf told of the user's project: its versions, and the API of its restored packages.

mod names;
mod read;

pub use read::Solution;

use crate::Usage;
use crate::library::store::{Store, Stored};
use crate::library::{Lent, Shelf, add};
use crate::options::Config;
use anyhow::{Context, Result};
use index::manifest::Set;
use index::version::Version;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::watch;

const CHECK_EVERY: Duration = Duration::from_secs(3);

pub struct Project {
    path: PathBuf,
    /// Where packages' sets are kept. They are outside the library, so no other project sees them.
    cache: PathBuf,
    /// `None` when offline, since nothing is sent that names could be kept out of.
    names: Option<Mutex<names::NameScanner>>,
}

impl Project {
    /// The project that was named, or else the working directory if `by_default`.
    pub fn locate(config: &Config, by_default: bool) -> Result<Option<Self>> {
        let path = match &config.options.project {
            Some(path) => Some(
                dunce::canonicalize(path)
                    .with_context(|| Usage(format!("--project {}", path.display())))?,
            ),
            // Desktop clients start servers in the root or the home folder, which are nobody's project.
            None => dunce::canonicalize(".").ok().filter(|path| {
                by_default && path.parent().is_some() && Some(path) != dirs::home_dir().as_ref()
            }),
        };
        Ok(path.map(|path| Self {
            path,
            cache: config.data_dir.join("packages"),
            names: (!config.settings.docs.offline).then(Mutex::default),
        }))
    }

    pub fn folder(&self) -> PathBuf {
        self.path
            .parent()
            .filter(|_| self.path.is_file())
            .unwrap_or(&self.path)
            .into()
    }

    pub fn solution(&self) -> Solution {
        Solution::read(&self.path)
    }

    /// Tells the shelf of the project, and calls `on_read`, before any package is indexed. Then, if
    /// `index`, does so again with the packages that had not been indexed before.
    pub fn load(&self, shelf: &Shelf, index: bool, on_read: impl FnOnce()) -> Solution {
        let solution = self.solution();
        self.scan_names(&solution, shelf);
        let project = (!solution.frameworks.is_empty()).then(|| mcp::settings::Project {
            name: self
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            frameworks: solution.frameworks.clone(),
            packages: solution
                .packages
                .iter()
                .map(|(id, reference)| (id.clone(), reference.version.clone()))
                .collect(),
        });
        let version = Version::preferred(&solution.frameworks);
        let packages: Vec<_> = solution
            .packages
            .values()
            .filter_map(|reference| {
                let framework = reference
                    .framework
                    .as_deref()
                    .and_then(Version::parse)
                    .or(version);
                let mut input = assemblies::discover(reference.folder.as_ref()?, framework)
                    .ok()?
                    .pop()?;
                input.package.from_project = true;
                Some((add::api_set(&input, None).ok()?, input))
            })
            .collect();
        let publish = |index: bool| {
            let sets: Vec<_> = packages
                .iter()
                .filter_map(|(set, input)| self.package(set, input, index))
                .collect();
            let is_complete = sets.iter().all(|lent| lent.stored.set.fault.is_none());
            shelf.set_project(project.clone(), sets);
            is_complete
        };
        let is_complete = project.is_none() || publish(false);
        on_read();
        if index && !is_complete {
            publish(true);
        }
        solution
    }

    fn scan_names(&self, solution: &Solution, shelf: &Shelf) {
        if let Some(scanner) = &self.names {
            let names = crate::lock(scanner).scan(&solution.projects, solution.packages.keys());
            shelf.set_own_names(names);
        }
    }

    /// A package's set. Until it is indexed it is an empty one, which still keeps its name off the network.
    fn package(&self, set: &Set, input: &assemblies::Input, index: bool) -> Option<Arc<Lent>> {
        let store = Store(self.cache.join(format!(
            "{}-{:08x}",
            set.name,
            crc32fast::hash(input.path.as_os_str().as_encoded_bytes())
        )));
        let cached = || {
            Some(Lent::open(
                &store,
                store
                    .sets()
                    .ok()?
                    .pop()
                    .filter(|stored| stored.set.date == set.date)?,
            ))
            .filter(|lent| lent.stored.set.fault.is_none())
        };
        let waiting = || {
            Lent::open(
                &store,
                Stored {
                    set: Set {
                        fault: Some(index::manifest::INDEXING.into()),
                        ..set.clone()
                    },
                    ..Stored::default()
                },
            )
        };
        let lent = cached().or_else(|| match index {
            true => {
                match add::api(input, set.clone())
                    .and_then(|(built, _)| store.commit(&[built], |_| true))
                {
                    Ok(()) => cached(),
                    // Many packages have no public API, or only forward to another's.
                    Err(error)
                        if matches!(error.downcast_ref(), Some(assemblies::Error::NoApi(_))) =>
                    {
                        None
                    }
                    Err(error) => {
                        crate::warn(format_args!(
                            "the package {} was not indexed: {error:#}",
                            input.package.id
                        ));
                        None
                    }
                }
            }
            false => Some(waiting()),
        });
        lent.map(Arc::new)
    }

    /// Loads the project in the background, and again whenever its files change. The result turns true
    /// once its versions are known.
    pub fn watch(self, shelf: Arc<Shelf>) -> watch::Receiver<bool> {
        let (is_read, receiver) = watch::channel(false);
        std::thread::spawn(move || {
            let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
            loop {
                let start = Some(std::time::SystemTime::now());
                let solution = self.load(&shelf, true, || {
                    is_read.send_modify(|is_read| *is_read = true)
                });
                let inputs = &solution.inputs;
                let times: Vec<_> = inputs.iter().map(|path| modified(path)).collect();
                let changed_meanwhile = times
                    .iter()
                    .any(|time| *time > start && *time <= Some(std::time::SystemTime::now()));
                std::thread::sleep(CHECK_EVERY);
                while !changed_meanwhile
                    && inputs
                        .iter()
                        .map(|path| modified(path))
                        .eq(times.iter().copied())
                {
                    self.scan_names(&solution, &shelf);
                    std::thread::sleep(CHECK_EVERY);
                }
            }
        });
        receiver
    }
}
