//! The API of a project's restored packages. Each is indexed once, into a small store of its own.

use super::read::{Reference, Solution};
use crate::library::store::Store;
use crate::library::{MappedSet, apis};
use anyhow::Result;
use assemblies::Input;
use index::dotnet::version::Version;
use index::format::manifest::{Fault, Set};
use std::path::Path;

/// A package that is on disk, whether or not it has been indexed.
pub struct RestoredPackage {
    input: Input,
    set: Set,
    store: Store,
}

impl RestoredPackage {
    /// Those of a solution's packages that are on disk. Their stores are folders of `cache`.
    pub fn all(solution: &Solution, cache: &Path) -> Vec<Self> {
        let preferred = Version::preferred(&solution.frameworks);
        solution
            .packages
            .values()
            .filter_map(|reference| Self::find(reference, preferred, cache))
            .collect()
    }

    fn find(reference: &Reference, preferred: Option<Version>, cache: &Path) -> Option<Self> {
        let folder = reference.folder.as_ref()?;
        let restored_for = reference.framework.as_deref().and_then(Version::parse);
        let mut found = assemblies::discover(folder, restored_for.or(preferred)).ok()?;
        let mut input = found.pop()?;
        input.package.from_project = true;
        let set = apis::set_for(&input, None).ok()?;
        // Two folders may hold different packages of the same id and version.
        let place = crc32fast::hash(input.path.as_os_str().as_encoded_bytes());
        let store = Store::new(&cache.join(format!("{}-{place:08x}", set.name)));
        Some(Self { input, set, store })
    }

    /// The package's id.
    pub fn id(&self) -> &str {
        &self.input.package.id
    }

    /// Its set, if it has been indexed since its files last changed.
    pub fn cached(&self) -> Option<MappedSet> {
        let stored = self.store.sets().ok()?.pop()?;
        if stored.set.date != self.set.date {
            return None;
        }
        let mapped = MappedSet::open(&self.store, stored);
        mapped.stored.set.fault.is_none().then_some(mapped)
    }

    /// An empty set to list until the package is indexed, which still keeps its name off the network.
    pub fn placeholder(&self) -> MappedSet {
        MappedSet::without_file(Set {
            fault: Some(Fault::Indexing),
            ..self.set.clone()
        })
    }

    /// Its set, which is made if need be; `None` if the package has no API.
    pub fn cached_or_indexed(&self) -> Result<Option<MappedSet>> {
        if let Some(cached) = self.cached() {
            return Ok(Some(cached));
        }
        let indexed = match apis::build(&self.input, self.set.clone()) {
            Ok(indexed) => indexed,
            // Many packages have no public API, or only forward to another's.
            Err(error) if matches!(error.downcast_ref(), Some(assemblies::Error::NoApi(_))) => {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        self.store.commit(&[indexed.built], |_| true)?;
        Ok(self.cached())
    }
}
