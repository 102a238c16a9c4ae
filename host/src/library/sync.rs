//! Brings the library up to date with repositories, sites and the installed reference packs.

use super::address::Address;
use super::checkouts::{self, without_credentials};
use super::manifest::{Recipe, Stored, check_replacement};
use super::mapped::MappedSet;
use super::names::set_name;
use super::observer::{Notice, Observer, Task};
use super::store::{Built, Store};
use super::{apis, crawl, dependents, git, pages, rebuild, sdk};
use crate::options::{Config, SyncSource, web_url};
use crate::usage::Usage;
use crate::web::is_loopback;
use anyhow::{Context, Result, bail, ensure};
use index::dotnet::urls;
use index::format::manifest::Package;
use std::path::{Path, PathBuf};

/// The name by which a user asks for the reference packs.
const SDK: &str = "sdk";
/// The name by which a user asks for the manuals of a project's packages, which is left to the caller.
pub const PACKAGES: &str = "packages";

/// What a sync could not do. Each failure has been reported to the observer.
pub struct Report {
    /// How many sources were not updated because of an error.
    pub failures: u32,
}

/// Microsoft's repositories, which are used unless the configuration file lists others.
#[rustfmt::skip]
fn official_sources() -> Vec<SyncSource> {
    vec![
        official("dotnet", "dotnet/docs", "docs", "/dotnet/"),
        official("aspnetcore", "dotnet/AspNetCore.Docs", "aspnetcore", "/aspnet/core/"),
        official("ef", "dotnet/EntityFramework.Docs", "entity-framework", "/ef/"),
        official("maui", "dotnet/docs-maui", "docs", "/dotnet/maui/"),
        official("desktop", "dotnet/docs-desktop", "dotnet-desktop-guide", "/dotnet/desktop/"),
        official("nuget", "NuGet/docs.microsoft.com-nuget", "docs", "/nuget/"),
        official("semantic-kernel", "MicrosoftDocs/semantic-kernel-docs", "semantic-kernel", "/semantic-kernel/"),
        official("agent-framework", "MicrosoftDocs/semantic-kernel-docs", "agent-framework", "/agent-framework/"),
        aspire(),
    ]
}

fn official(name: &str, on_github: &str, content: &str, path_on_learn: &str) -> SyncSource {
    SyncSource {
        name: name.into(),
        repository: format!("https://github.com/{on_github}"),
        revision: None,
        content: content.into(),
        base_url: Some(urls::on_learn(path_on_learn)),
    }
}

fn aspire() -> SyncSource {
    SyncSource {
        name: "aspire".into(),
        repository: "https://github.com/microsoft/aspire.dev".into(),
        revision: None,
        content: "src/frontend/src/content/docs".into(),
        base_url: Some(format!("{}/", urls::ASPIRE)),
    }
}

/// Something from which a set of pages is fetched.
enum Job<'a> {
    /// One of Microsoft's repositories, or of the configuration file's.
    Listed(&'a SyncSource),
    /// A set that `index add` made from a URL.
    Added(&'a Stored, &'a Recipe),
}

impl Job<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Listed(source) => &source.name,
            Self::Added(stored, _) => &stored.set.name,
        }
    }

    fn location(&self) -> &str {
        match self {
            Self::Listed(source) => &source.repository,
            Self::Added(stored, _) => &stored.source,
        }
    }

    /// Whether this is where a set came from.
    fn has_made(&self, stored: &Stored) -> bool {
        set_name(self.name()).is_ok_and(|name| name == stored.set.name)
            && without_credentials(self.location()) == stored.source
    }
}

/// A repository that has been fetched.
struct Checkout {
    folder: PathBuf,
    /// What a set that is made from it will have as its revision.
    revision: String,
}

/// Fetches sources into one library.
pub struct Syncer {
    store: Store,
    sources: Vec<SyncSource>,
    is_offline: bool,
    ca_file: Option<PathBuf>,
}

impl Syncer {
    /// The library and the sources that the user has configured.
    pub fn new(config: &Config) -> Self {
        Self {
            store: Store::new(&config.data_dir),
            sources: config.file.sources.clone().unwrap_or_else(official_sources),
            is_offline: config.settings.docs.offline,
            ca_file: config.options.ca_file.clone(),
        }
    }

    /// Updates the sources with these names, or all if none is named. One that fails does not stop the rest.
    pub fn run(&self, names: &[String], observer: &dyn Observer) -> Result<Report> {
        let is_wanted = |name: &str| {
            names.is_empty() || names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name))
        };
        let _lock = self.store.lock(checkouts::LOCK)?;
        let sets = self.store.sets()?;
        let mut jobs = self.jobs(&sets);
        check_names(names, &jobs)?;
        jobs.retain(|job| is_wanted(job.name()));
        let report = self.update_all(&jobs, observer)?;
        if is_wanted(SDK) {
            update_reference_packs(&self.store, observer)?;
            for error in rebuild::outdated_sets(&self.store) {
                observer.notice(Notice::SkippedPackage(&error))?;
            }
        }
        Ok(report)
    }

    /// Updates the sets of pages that were fetched before, and adds none.
    pub(super) fn refresh(&self, observer: &dyn Observer) -> Result<Report> {
        let _lock = self.store.lock(checkouts::LOCK)?;
        let sets = self.store.sets()?;
        let mut jobs = self.jobs(&sets);
        jobs.retain(|job| sets.iter().any(|stored| job.has_made(stored)));
        self.update_all(&jobs, observer)
    }

    /// Fetches what an address names, and makes a set of it.
    pub fn build(&self, name: &str, address: &Address, observer: &dyn Observer) -> Result<Built> {
        let location = &address.location;
        ensure!(
            self.may_reach(location),
            "{location} needs the network, and --offline is on"
        );
        let _lock = self.store.lock(checkouts::LOCK)?;
        let built = self.follow(name, location, &address.recipe, None, observer);
        if built.is_err() {
            // The first error is the one to tell.
            let _ = checkouts::remove_unused_under_lock(&self.store);
        }
        built?.context("nothing was fetched")
    }

    /// A set that the user added from a URL takes the place of a listed source of the same name.
    fn jobs<'a>(&'a self, sets: &'a [Stored]) -> Vec<Job<'a>> {
        let mut added = Vec::new();
        for stored in sets {
            if let Some(recipe @ (Recipe::Repository { .. } | Recipe::Site { .. })) = &stored.recipe
            {
                added.push(Job::Added(stored, recipe));
            }
        }
        let mut jobs = Vec::new();
        for source in &self.sources {
            if !added
                .iter()
                .any(|job| job.name().eq_ignore_ascii_case(&source.name))
            {
                jobs.push(Job::Listed(source));
            }
        }
        jobs.extend(added);
        jobs
    }

    fn may_reach(&self, location: &str) -> bool {
        !self.is_offline || is_on_this_machine(location)
    }

    fn update_all(&self, jobs: &[Job], observer: &dyn Observer) -> Result<Report> {
        let mut failures = 0;
        for job in jobs {
            if !self.may_reach(job.location()) {
                observer.notice(Notice::NeedsNetwork(job.name()))?;
                continue;
            }
            let outcome = match job {
                Job::Listed(source) => self.update_listed(source, observer),
                Job::Added(old, recipe) => self.update_added(old, recipe, observer),
            };
            if let Err(error) = outcome {
                observer.notice(Notice::NotUpdated {
                    source: job.name(),
                    error: &error,
                })?;
                failures += 1;
            }
        }
        checkouts::remove_unused_under_lock(&self.store)?;
        Ok(Report { failures })
    }

    fn update_listed(&self, source: &SyncSource, observer: &dyn Observer) -> Result<()> {
        let name = set_name(&source.name)?;
        let old = self.store.find(&name)?;
        let Some(built) = self.read_repository(source, old.as_ref(), observer)? else {
            return Ok(());
        };
        if let Some(old) = self.store.find(&name)? {
            check_replacement(&old, &built.stored)?;
        }
        self.store.commit(&[built], |_| false)
    }

    fn update_added(&self, old: &Stored, recipe: &Recipe, observer: &dyn Observer) -> Result<()> {
        match self.follow(&old.set.name, &old.source, recipe, Some(old), observer)? {
            Some(built) => self.store.renew(old, built),
            None => Ok(()),
        }
    }

    /// The set that a recipe gives; `None` if `old` is that already.
    fn follow(
        &self,
        name: &str,
        location: &str,
        recipe: &Recipe,
        old: Option<&Stored>,
        observer: &dyn Observer,
    ) -> Result<Option<Built>> {
        let mut built = match recipe {
            Recipe::Folder { .. } => bail!("a folder is not fetched"),
            Recipe::Site { base_url } => {
                Some(self.read_site(name, location, base_url.as_deref(), observer)?)
            }
            Recipe::Repository {
                content,
                base_url,
                branch,
            } => {
                let source = SyncSource {
                    name: name.into(),
                    repository: location.into(),
                    revision: branch.clone(),
                    content: content.clone(),
                    base_url: base_url.clone(),
                };
                self.read_repository(&source, old, observer)?
            }
        };
        if let Some(built) = &mut built {
            built.stored.recipe = Some(recipe.clone());
        }
        Ok(built)
    }

    fn read_site(
        &self,
        name: &str,
        location: &str,
        published_at: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<Built> {
        let url = web_url(location)?;
        let scratch = checkouts::scratch(&self.store)?;
        let folder = scratch.path();
        let root = crawl::download(name, &url, self.ca_file.as_deref(), folder, observer)?;
        let base_url = published_at.unwrap_or(root.as_str());
        let mut built = pages::build(folder, name.into(), "", Some(base_url), observer)?;
        built.stored.source = location.into();
        Ok(built)
    }

    /// The set of a repository; `None` if `old` is that already.
    fn read_repository(
        &self,
        source: &SyncSource,
        old: Option<&Stored>,
        observer: &dyn Observer,
    ) -> Result<Option<Built>> {
        let name = set_name(&source.name)?;
        let Checkout { folder, revision } = self.fetch(source, observer)?;
        if old.is_some_and(|old| old.revision == revision && is_usable(&self.store, old.clone())) {
            observer.notice(Notice::UpToDate(&name))?;
            return Ok(None);
        }
        let published_at = source.base_url.as_deref();
        let mut built = pages::build(&folder, name, &source.content, published_at, observer)?;
        built.stored.source = without_credentials(&source.repository);
        built.stored.revision = revision;
        Ok(Some(built))
    }

    fn fetch(&self, source: &SyncSource, observer: &dyn Observer) -> Result<Checkout> {
        let folder = checkouts::folder_of(&self.store, &source.repository);
        // Git runs in the checkout, from where a relative path would lead elsewhere.
        let repository = match crate::files::real_path(&source.repository) {
            Ok(path) => path.display().to_string(),
            Err(_) => source.repository.clone(),
        };
        let wanted = source.revision.as_deref().unwrap_or("HEAD");
        let progress = observer.begin(Task::Fetching(&source.name));
        let ca_file = self.ca_file.as_deref();
        let remote = git::Remote {
            address: &repository,
            ca_file,
        };
        git::check_out(&folder, remote, wanted)?;
        drop(progress);
        let commit = git::head(&folder).context("the repository has no commit")?;

        let access = dependents::Access {
            is_offline: self.is_offline,
            is_public: source.base_url.as_deref().is_some_and(urls::is_public),
            ca_file,
        };
        let others = dependents::check_out(&folder, access, observer)?;
        let revision = revision(source, &commit.id, &others);
        Ok(Checkout { folder, revision })
    }
}

fn check_names(names: &[String], jobs: &[Job]) -> Result<()> {
    let mut known: Vec<&str> = jobs.iter().map(|job| job.name()).collect();
    known.extend([SDK, PACKAGES]);
    for name in names {
        ensure!(
            known.iter().any(|known| known.eq_ignore_ascii_case(name)),
            Usage(format!(
                "there is no source `{name}`; there are: {}",
                known.join(", ")
            ))
        );
    }
    Ok(())
}

fn is_on_this_machine(location: &str) -> bool {
    location.starts_with("file://")
        || Path::new(location).exists()
        || web_url(location).is_ok_and(|url| is_loopback(&url))
}

fn is_usable(store: &Store, stored: Stored) -> bool {
    MappedSet::open(store, stored).fault().is_none()
}

/// A set is made again if its commit, those of the repositories that it draws on, or the way it is read has
/// changed, so its revision stands for them all.
fn revision(source: &SyncSource, commit: &str, other_commits: &[String]) -> String {
    let reading = format!(
        "{} {:?} {}{}",
        source.content,
        source.base_url,
        interface::VERSION,
        other_commits.concat()
    );
    format!("{commit}+{:08x}", crc32fast::hash(reading.as_bytes()))
}

fn update_reference_packs(store: &Store, observer: &dyn Observer) -> Result<()> {
    let packs = sdk::reference_packs();
    if packs.is_empty() {
        observer.notice(Notice::NoSdk)?;
    }
    for pack in &packs {
        // The name holds the version, so a set with this name is this very patch.
        let name = apis::set_for(pack, None)?.name;
        let is_current = |old: Stored| !rebuild::is_outdated(&old) && is_usable(store, old);
        if store.find(&name)?.is_some_and(is_current) {
            observer.notice(Notice::UpToDate(&name))?;
            continue;
        }
        let built = apis::build_all(std::slice::from_ref(pack), None, observer)?;
        store.commit(&built, |old| is_patch_of(old, &pack.package))?;
    }
    Ok(())
}

fn is_patch_of(stored: &Stored, package: &Package) -> bool {
    let Some(own) = &stored.set.package else {
        return false;
    };
    own.id.eq_ignore_ascii_case(&package.id) && own.framework == package.framework
}
