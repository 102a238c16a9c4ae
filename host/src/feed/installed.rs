//! Finds the packages that .NET has put on this machine. Each id is in lower case.

use super::version::Version;
use crate::library::sdk;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use url::Url;

/// Where each version of a package is: a folder, or a `.nupkg`.
pub type Copies = BTreeMap<Version, PathBuf>;

/// The versions in the global packages folder, and those of a reference pack in the SDKs.
pub fn copies(id: &str) -> Copies {
    let mut copies = restored(id);
    if assemblies::is_reference_pack(id) {
        // Of two equal packs, the one in the earlier root is kept.
        for root in sdk::dotnet_roots().iter().rev() {
            let packs = root.join("packs").read_dir();
            for pack in packs.into_iter().flatten().flatten() {
                if pack.file_name().eq_ignore_ascii_case(id) {
                    copies.extend(versions_in(&pack.path()));
                }
            }
        }
    }
    copies
}

/// Whether NuGet restored a version of the package from the feed with this service index.
pub fn came_from(id: &str, index: &str) -> bool {
    let is_from_index =
        |folder: &PathBuf| source_of(folder).is_some_and(|own| own.as_str() == index);
    restored(id).values().any(is_from_index)
}

/// The id of every package in the global packages folder.
pub fn restored_ids() -> Vec<String> {
    let entries = sdk::nuget_cache().and_then(|cache| cache.read_dir().ok());
    let entries = entries.into_iter().flatten().flatten();
    let ids = entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase());
    ids.collect()
}

/// The feed that NuGet restored a folder from.
pub fn source_of(folder: &Path) -> Option<Url> {
    let bytes = std::fs::read(folder.join(".nupkg.metadata")).ok()?;
    let metadata: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
    Url::parse(metadata["source"].as_str()?).ok()
}

fn restored(id: &str) -> Copies {
    let folder = sdk::nuget_cache().map(|cache| cache.join(id));
    folder.as_deref().map(versions_in).unwrap_or_default()
}

fn versions_in(folder: &Path) -> Copies {
    let mut copies = Copies::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if let Some(version) = Version::parse(&entry.file_name().to_string_lossy()) {
            copies.insert(version, entry.path());
        }
    }
    copies
}
