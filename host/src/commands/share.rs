//! Chooses what may leave this machine, for `index pack` and `export`.

use crate::library::store::Store;
use crate::library::{LiveLibrary, Snapshot};
use crate::options::Config;
use crate::terminal;
use anyhow::Result;
use std::sync::Arc;

/// The sets that may leave this machine, and the settings that go with them. It says which stay.
pub fn shareable(config: &Config) -> Result<Arc<Snapshot>> {
    let is_open = true;
    let snapshot = LiveLibrary::new(config, None, is_open)?.snapshot();
    for stored in Store::new(&config.data_dir).sets()? {
        let name = stored.set.name;
        let is_shared = snapshot
            .sets
            .iter()
            .any(|shared| !shared.is_built_in() && shared.stored.set.name == name);
        if !is_shared {
            terminal::print(format_args!(
                "{name}: left out, since it is private; --include-set {name} lets it in"
            ))?;
        }
    }
    Ok(snapshot)
}
