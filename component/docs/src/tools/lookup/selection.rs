//! Chooses the API sets that a project of some version would compile against.
//!
//! Of each package one set is active. For .NET 8:
//!
//! ```text
//! active:  the project's Serilog 3, the reference pack of .NET 8
//! others:  the packs of .NET 10, 6 and Framework 4.8, and a Serilog 4 that the project does not use
//! ```
//!
//! The others serve to say that an API exists, but not in this version.

use super::render;
use super::sets::{Api, ApiSets};
use crate::sources::library::View;
use crate::target::Version;
use crate::text::document::PageNote;
use index::format::api::ApiSet;
use index::format::manifest::Set;
use std::cmp::Reverse;

/// A library's API sets, divided for one version.
pub struct Selection<'a> {
    pub active: ApiSets<'a>,
    /// The newest reference pack comes first.
    pub others: ApiSets<'a>,
    version: Version,
}

/// How far a reference pack is from the wanted version. Fields are compared in order, and less is nearer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_other_family: bool,
    is_other_version: bool,
    major_versions: u16,
}

impl<'a> Selection<'a> {
    pub fn new(library: &View<'a>, version: Version) -> Self {
        let mut sets: Vec<_> = library.apis().collect();
        sets.sort_by_cached_key(|(set, _)| {
            let package = set.package.clone().unwrap_or_default();
            let distance = pack_version(set).map(|own| Distance {
                is_other_family: own.family != version.family,
                is_other_version: own != version,
                major_versions: own.major.abs_diff(version.major),
            });
            // The project's own packages, then the nearest, then the newest.
            (
                !package.from_project,
                distance,
                Reverse(package.precedence()),
            )
        });
        let nearest_pack = sets.iter().find_map(|(set, _)| pack_version(set));

        let mut active: Vec<(&Set, &ApiSet)> = Vec::new();
        let mut others = Vec::new();
        for (set, file) in sets {
            let is_outranked = active
                .iter()
                .any(|(chosen, _)| is_same_package(chosen, set));
            let is_other_family = match (pack_version(set), nearest_pack) {
                (Some(own), Some(nearest)) => own.family != nearest.family,
                _ => false,
            };
            if is_outranked || is_other_family {
                others.push((set, file));
            } else {
                active.push((set, file));
            }
        }
        others.sort_by_key(|(set, _)| Reverse(pack_version(set)));
        Self {
            active: ApiSets::new(active),
            others: ApiSets::new(others),
            version,
        }
    }

    /// Whether a reference pack of the wanted version is active, and not only a near one.
    pub fn has_exact_pack(&self) -> bool {
        self.active
            .sets()
            .any(|set| pack_version(set) == Some(self.version))
    }

    /// The warning for an API that only the other sets have.
    pub fn not_available(&self, name: &str, api: &Api) -> PageNote {
        let counterpart = self.active.sets().find(|set| is_same_package(set, api.set));
        PageNote::NotAvailable {
            name: name.into(),
            missing_from: counterpart.map_or_else(|| self.version.to_string(), render::package),
            package: render::package(api.set),
        }
    }
}

/// The version of .NET that a set is the reference pack of.
pub fn pack_version(set: &Set) -> Option<Version> {
    let pack = set
        .package
        .as_ref()
        .filter(|package| package.shared_framework)?;
    Version::parse(&pack.framework)
}

fn is_same_package(one: &Set, other: &Set) -> bool {
    let id = |set: &Set| {
        set.package
            .as_ref()
            .map(|package| package.id.to_lowercase())
    };
    id(one) == id(other)
}
