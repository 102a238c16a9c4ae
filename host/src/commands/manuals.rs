//! `index add nuget:ID` and `index sync packages`, which index the manuals that packages point to.

use super::printer::Printer;
use crate::cli::Add;
use crate::feed::Feed;
use crate::library::manuals::{Manual, NoManual};
use crate::library::names::set_name;
use crate::library::observer::{Notice, Observer};
use crate::library::package_pages::PackageFiles;
use crate::library::store::{Built, Store};
use crate::library::{LiveLibrary, MappedSet};
use crate::options::Config;
use crate::project::{Loader, Need, Reference, Solution, Workspace, is_from_nuget_org};
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Result, ensure};
use index::dotnet::package_url::Named;
use index::format::manifest::Kind;
use interface::feed::Request;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// These packages' guides are on Learn, and their repositories' `docs` are for contributors.
const DOCUMENTED_ON_LEARN: [&str; 3] = ["microsoft.", "system.", "netstandard."];

/// A package of the workspace.
struct Located {
    path: PathBuf,
    version: String,
    is_public: bool,
    /// A project names it itself.
    is_direct: bool,
}

/// The set for `index add nuget:ID`.
pub fn build(config: &Config, store: &Store, named: Named, arguments: &Add) -> Result<Built> {
    let request = Request::new(named.id, named.version);
    let request = request.map_err(|refusal| Usage(refusal.to_string()))?;
    let mut manual = manual_of(config, &request)?;
    ensure!(
        !config.settings.docs.offline,
        "the manual is in {}, and --offline is on",
        manual.url
    );
    match &arguments.name {
        Some(name) => manual.name = set_name(name)?,
        None => check_name(store, &manual.name)?,
    }
    let content = arguments.content.as_deref();
    let published_at = arguments.base_url.as_deref();
    let ca_file = config.options.ca_file.as_deref();
    manual.build(store, content, published_at, ca_file, &Printer)
}

/// Updates the manuals of the packages that the workspace names itself, and counts the failures.
pub fn sync(config: &Config, store: &Store) -> Result<u32> {
    let mut packages = packages_of(&Workspace::locate(config)?.read());
    packages.retain(|_, package| package.is_direct);
    if packages.is_empty() {
        terminal::print(format_args!(
            "packages: none was found; run this in a restored project, or name one with --project"
        ))?;
    }
    let mut failures = 0;
    // A family of packages shares one manual, which is named for the first.
    let mut seen = HashSet::new();
    for (id, package) in &packages {
        let skip = |reason: &str| terminal::print(format_args!("{id}: skipped, since {reason}"));
        if DOCUMENTED_ON_LEARN
            .iter()
            .any(|start| id.starts_with(start))
        {
            skip("it is Microsoft's; `index add nuget:ID` takes it all the same")?;
            continue;
        }
        let manual = match manual_at(&package.path, package.is_public) {
            Ok(manual) => manual,
            Err(error) => {
                skip(&format!("{error:#}"))?;
                continue;
            }
        };
        if !seen.insert(manual.commit.clone()) {
            skip("it shares an earlier package's manual")?;
            continue;
        }
        match update(config, store, &manual) {
            Ok(()) => {}
            Err(error) if error.is::<NoManual>() => skip(&error.to_string())?,
            Err(error) => {
                Printer.notice(Notice::NotUpdated {
                    source: id,
                    error: &error,
                })?;
                failures += 1;
            }
        }
    }
    Ok(failures)
}

fn update(config: &Config, store: &Store, manual: &Manual) -> Result<()> {
    check_name(store, &manual.name)?;
    let old = store.find(&manual.name)?;
    if let Some(old) = &old
        && old.revision == manual.commit
        && MappedSet::open(store, old.clone()).fault().is_none()
    {
        return Ok(Printer.notice(Notice::UpToDate(&manual.name))?);
    }
    if config.settings.docs.offline {
        return Ok(Printer.notice(Notice::NeedsNetwork(&manual.name))?);
    }
    let ca_file = config.options.ca_file.as_deref();
    let mut built = manual.build(store, None, None, ca_file, &Printer)?;
    built.stored.project = old.and_then(|old| old.project);
    store.commit(&[built], |_| false)
}

/// A package may be called anything, and must not take the place of Microsoft's set or the team's.
fn check_name(store: &Store, name: &str) -> Result<()> {
    let Some(old) = store.find(name)? else {
        return Ok(());
    };
    ensure!(
        old.set.kind == Kind::Pages && old.set.package.is_some(),
        "the set `{name}` is from {}; use `index add nuget:ID --name` to give the manual another name",
        old.source
    );
    Ok(())
}

/// By id in lower case. Where projects differ, the first one's version is kept.
fn packages_of(solution: &Solution) -> BTreeMap<String, Located> {
    let mut packages = BTreeMap::new();
    for member in &solution.members {
        for reference in &member.references {
            if let Reference::Package {
                id,
                version,
                folder,
                is_public,
                ..
            } = reference
            {
                let id = id.to_lowercase();
                let is_direct = member.packages.contains_key(&id);
                let package = packages.entry(id).or_insert_with(|| Located {
                    path: folder.clone(),
                    version: version.clone(),
                    is_public: *is_public,
                    is_direct,
                });
                package.is_direct |= is_direct;
            }
        }
    }
    packages
}

/// The version that was named, or else the workspace's, or else the newest stable one.
fn manual_of(config: &Config, request: &Request) -> Result<Manual> {
    let workspace = Workspace::locate(config)?;
    let solution = workspace.read();
    let is_wanted = |package: &Located| {
        let wanted = request.version.as_deref();
        wanted.is_none_or(|wanted| wanted.eq_ignore_ascii_case(&package.version))
    };
    let in_use = packages_of(&solution).remove(&request.id.to_lowercase());
    if let Some(package) = in_use.filter(is_wanted) {
        return manual_at(&package.path, package.is_public);
    }
    // The workspace shows which ids must not be sent.
    let library = LiveLibrary::new(config, None, false)?;
    Loader::new(config, library.clone()).load_for(Need::Versions, &workspace, &solution);
    let (path, is_public) = Feed::locate(config, request, &library.snapshot())?;
    manual_at(&path, is_public || is_from_nuget_org(&path))
}

fn manual_at(package: &Path, is_public: bool) -> Result<Manual> {
    Manual::of(&PackageFiles::open(package)?.nuspec()?, is_public)
}
