//! Brings the library up to date with the documentation repositories and the installed reference packs.

use super::manifest::{Stored, check_replacement};
use super::mapped::MappedSet;
use super::names::set_name;
use super::observer::{Notice, Observer, Task};
use super::store::Store;
use super::{apis, git, pages, rebuild, sdk};
use crate::options::{Config, SyncSource};
use crate::usage::Usage;
use anyhow::{Context, Result, ensure};
use index::format::manifest::Package;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The name by which a user asks for the reference packs.
const SDK: &str = "sdk";
/// The name by which a user asks for the manuals of a project's packages, which [`run`] leaves to its caller.
pub const PACKAGES: &str = "packages";
/// The first eight hex digits of a digest, which follow its `sha256:`.
const SHORT_DIGEST: Range<usize> = 7..15;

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
    ]
}

fn official(name: &str, on_github: &str, content: &str, path_on_learn: &str) -> SyncSource {
    SyncSource {
        name: name.into(),
        repository: format!("https://github.com/{on_github}"),
        revision: None,
        content: content.into(),
        base_url: Some(index::dotnet::urls::on_learn(path_on_learn)),
    }
}

/// Updates the sources with these names, or all if none is named. One that fails does not stop the rest.
pub fn run(config: &Config, names: &[String], observer: &dyn Observer) -> Result<Report> {
    let sources = config.file.sources.clone().unwrap_or_else(official_sources);
    check_names(names, &sources)?;
    let is_wanted = |name: &str| {
        names.is_empty() || names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name))
    };

    let store = Store::new(&config.data_dir);
    let _lock = store.lock("sync.lock")?;
    let mut failures = 0;
    for source in &sources {
        if !is_wanted(&source.name) {
            continue;
        }
        if config.settings.docs.offline && !is_local(&source.repository) {
            observer.notice(Notice::NeedsNetwork(&source.name))?;
            continue;
        }
        if let Err(error) = update_source(&store, source, observer) {
            observer.notice(Notice::NotUpdated {
                source: &source.name,
                error: &error,
            })?;
            failures += 1;
        }
    }
    if is_wanted(SDK) {
        update_reference_packs(&store, observer)?;
        for error in rebuild::outdated_sets(&store) {
            observer.notice(Notice::SkippedPackage(&error))?;
        }
    }
    Ok(Report { failures })
}

fn check_names(names: &[String], sources: &[SyncSource]) -> Result<()> {
    let mut known: Vec<_> = sources.iter().map(|source| source.name.as_str()).collect();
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

fn is_local(repository: &str) -> bool {
    repository.starts_with("file://") || Path::new(repository).exists()
}

fn is_usable(store: &Store, stored: Stored) -> bool {
    MappedSet::open(store, stored).fault().is_none()
}

fn update_source(store: &Store, source: &SyncSource, observer: &dyn Observer) -> Result<()> {
    let name = set_name(&source.name)?;
    let folder = checkout_folder(store, source);
    std::fs::create_dir_all(&folder)?;
    let progress = observer.begin(Task::Fetching(&name));
    fetch(source, &folder)?;
    drop(progress);

    let commit = git::head(&folder).context("the repository has no commit")?;
    let revision = revision(source, &commit.id);
    if let Some(old) = store.find(&name)?
        && old.revision == revision
        && is_usable(store, old)
    {
        observer.notice(Notice::UpToDate(&name))?;
        return Ok(());
    }

    let published_at = source.base_url.as_deref();
    let mut built = pages::build(&folder, name, &source.content, published_at, observer)?;
    built.stored.source = without_credentials(&source.repository);
    built.stored.revision = revision;
    if let Some(old) = store.find(&built.stored.set.name)? {
        check_replacement(&old, &built.stored)?;
    }
    store.commit(&[built], |_| false)
}

/// The name is short, for Windows' sake, and is shared by the sources of one repository.
fn checkout_folder(store: &Store, source: &SyncSource) -> PathBuf {
    let digest = mcp::digest(source.repository.as_bytes());
    store.folder().join("git").join(&digest[SHORT_DIGEST])
}

fn fetch(source: &SyncSource, folder: &Path) -> Result<()> {
    // Git runs in the checkout, from where a relative path would lead elsewhere.
    let repository = match dunce::canonicalize(&source.repository) {
        Ok(path) => path.display().to_string(),
        Err(_) => source.repository.clone(),
    };
    let wanted = source.revision.as_deref().unwrap_or("HEAD");
    git::check_out(folder, &repository, wanted)
}

/// A set is made again if its commit or the way it is read has changed, so its revision stands for both.
fn revision(source: &SyncSource, commit: &str) -> String {
    let reading = format!(
        "{} {:?} {}",
        source.content,
        source.base_url,
        interface::VERSION
    );
    format!("{commit}+{:08x}", crc32fast::hash(reading.as_bytes()))
}

/// A token in the URL must not reach the manifest, or a pack.
fn without_credentials(repository: &str) -> String {
    let credentials = index::regex!("//[^/]*@");
    credentials.replace(repository, "//").into_owned()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_dropped_and_nothing_else() {
        let cases = [
            ("https://me:p@ss@a.example/b", "https://a.example/b"),
            ("https://token@a.example/b", "https://a.example/b"),
            ("https://a.example/b@c", "https://a.example/b@c"),
            ("git@a.example:b", "git@a.example:b"),
        ];
        for (repository, expected) in cases {
            assert_eq!(without_credentials(repository), expected);
        }
    }
}
