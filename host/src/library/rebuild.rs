//! Makes the library's API sets again when a newer reader would find more in their assemblies.

use super::apis;
use super::manifest::Stored;
use super::store::{Built, Store};
use anyhow::{Context, Result};
use assemblies::READER_VERSION;
use index::dotnet::version::Version;
use index::format::manifest::Kind;
use std::path::Path;

/// Whether a set is of an API, and an older reader made it.
pub fn is_outdated(stored: &Stored) -> bool {
    stored.set.kind == Kind::Api && stored.reader < READER_VERSION
}

/// Rebuilds each outdated set whose source is still on this machine, and returns what went wrong. Any other
/// set stays as it is, and still opens.
pub fn outdated_sets(store: &Store) -> Vec<anyhow::Error> {
    if candidates(store).is_empty() {
        return Vec::new();
    }
    // Of several servers that start together, one does the work. A read-only library is left alone.
    let Ok(_lock) = store.lock("rebuild.lock") else {
        return Vec::new();
    };
    let mut errors = Vec::new();
    for old in candidates(store) {
        let name = &old.set.name;
        let outcome = build_again(&old)
            .and_then(|built| store.renew(&old, built))
            .with_context(|| format!("`{name}` is from an older version, and was not rebuilt"));
        errors.extend(outcome.err());
    }
    errors
}

fn candidates(store: &Store) -> Vec<Stored> {
    let mut sets = store.sets().unwrap_or_default();
    sets.retain(|stored| {
        // The source of a set from a pack is no path.
        let source = Path::new(&stored.source);
        is_outdated(stored) && source.is_absolute() && source.exists()
    });
    sets
}

/// The set keeps its name, and who may see it.
fn build_again(old: &Stored) -> Result<Built> {
    let package = old.set.package.clone().unwrap_or_default();
    let source = Path::new(&old.source);
    let input = assemblies::discover(source, Version::parse(&package.framework))?
        .into_iter()
        .find(|input| input.path == source && input.package.version == package.version)
        .context("its source now holds something else")?;
    Ok(apis::build(&input, old.set.clone())?.built)
}
