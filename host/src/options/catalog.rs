//! Reads the catalog files that options and arguments name.

use crate::embedded::COMPONENT;
use crate::files::read_text;
use anyhow::{Context, Result, bail, ensure};
use mcp::catalog::{Catalog, Error, FORMAT};
use mcp::settings::Signed;
use serde_json::Value;
use std::path::Path;

/// Reads a catalog, without checking its signature.
pub fn read_catalog(path: &Path) -> Result<Catalog> {
    let not_a_catalog = || format!("{} is not a catalog", path.display());
    let json: Value = serde_json::from_str(&read_text(path)?).with_context(not_a_catalog)?;
    // A later format may have keys that this one refuses, so its version is reported first.
    if let Some(format) = json["format"].as_u64()
        && format as u32 != FORMAT
    {
        bail!(Error::Format(format as u32));
    }
    serde_json::from_value(json).with_context(not_a_catalog)
}

/// Reads a catalog, and checks that it was signed with the key and may be served by this component.
pub(super) fn read_signed(path: &Path, key_path: &Path) -> Result<Signed> {
    let catalog = read_catalog(path)?;
    let public_key = read_text(key_path)?;
    catalog
        .verify(&public_key)
        .with_context(|| format!("{} is refused", path.display()))?;
    if let Some(pinned) = &catalog.component {
        let own = mcp::digest(COMPONENT);
        ensure!(
            *pinned == own,
            "{} is pinned to the component {pinned}, and this is {own}; sign it again",
            path.display()
        );
    }
    Ok(Signed {
        catalog,
        public_key,
    })
}
