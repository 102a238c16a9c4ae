//! Makes sets from packages and assemblies.

use super::names::set_name;
use super::observer::{Notice, Observer, Task};
use super::store::Built;
use super::time;
use crate::files::modified;
use anyhow::Result;
use assemblies::Input;
use index::dotnet::urls;
use index::format::manifest::{Kind, Package, Set};

/// Public packages whose ids start with one of these have their API reference on Learn.
const MICROSOFTS_PREFIXES: [&str; 3] = ["microsoft.", "system.", "netstandard."];

/// What reading one package gave.
pub struct Indexed {
    /// The set.
    pub built: Built,
    /// Each file that was passed over, with the reason.
    pub skipped: Vec<String>,
}

/// The set for a package, before it is read. Unless it is given a name, it has one like `id-1.0.0-net8.0`.
pub fn set_for(input: &Input, name: Option<&str>) -> Result<Set> {
    let mut package = input.package.clone();
    // Loose assemblies are known only by their folder's name, which unrelated ones share.
    let is_loose = package.version.is_empty() && input.path.is_dir();
    if is_loose && let Some(name) = name {
        package.id = name.into();
    }
    let default_name = format!("{}-{}-{}", package.id, package.version, package.framework);
    let name = set_name(name.unwrap_or(&default_name))?;
    Ok(Set {
        date: time::seconds(modified(&input.path)),
        ..describe(name, package, input.is_public)
    })
}

/// What is known of a package's set without a look at its files.
pub fn describe(name: String, package: Package, is_public: bool) -> Set {
    let base_url = if is_public && is_microsofts(&package.id) {
        urls::on_learn("/dotnet/api/")
    } else {
        format!("docs://{name}/")
    };
    Set {
        name,
        kind: Kind::Api,
        base_url,
        private: !is_public,
        package: Some(package),
        ..Set::default()
    }
}

fn is_microsofts(id: &str) -> bool {
    let id = id.to_lowercase();
    MICROSOFTS_PREFIXES
        .iter()
        .any(|prefix| id.starts_with(prefix))
}

/// Reads a package's API into the set that [`set_for`] gave.
pub fn build(input: &Input, mut set: Set) -> Result<Indexed> {
    let read = assemblies::index(input)?;
    set.items = read.types;
    set.is_partial = read.is_partial;
    let source = input.path.display().to_string();
    let revision = input.package.version.clone();
    let mut built = Built::new(set, read.contents, source, revision);
    built.stored.reader = assemblies::READER_VERSION;
    Ok(Indexed {
        built,
        skipped: read.skipped,
    })
}

/// Reads packages for a user who is watching. If there are several, `name` starts the name of each, and one
/// that cannot be read is reported and skipped.
pub fn build_all(
    inputs: &[Input],
    name: Option<&str>,
    observer: &dyn Observer,
) -> Result<Vec<Built>> {
    let has_several = inputs.len() > 1;
    let mut sets = Vec::new();
    for input in inputs {
        let set = match name {
            Some(prefix) if has_several => {
                let default_name = set_for(input, None)?.name;
                set_for(input, Some(&format!("{prefix}-{default_name}")))?
            }
            _ => set_for(input, name)?,
        };
        let progress = observer.begin(Task::Indexing(&set.name));
        let outcome = build(input, set);
        drop(progress);
        match outcome {
            Ok(indexed) => {
                report(&indexed, observer)?;
                sets.push(indexed.built);
            }
            Err(error) if has_several => observer.notice(Notice::SkippedPackage(&error))?,
            Err(error) => return Err(error),
        }
    }
    Ok(sets)
}

fn report(indexed: &Indexed, observer: &dyn Observer) -> std::io::Result<()> {
    for skipped in &indexed.skipped {
        observer.notice(Notice::SkippedFile(skipped))?;
    }
    let set = &indexed.built.stored.set;
    observer.notice(Notice::ApiIndexed {
        set: &set.name,
        types: set.items,
    })
}
