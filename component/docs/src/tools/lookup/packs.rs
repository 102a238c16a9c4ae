//! For a search: the reference packs that its version or its projects need, and how to tell of another's.

use super::borrow::{FIRST_WITH_PACKS, PACKS};
use super::selection::Selection;
use super::sets::pack_version;
use crate::call::Call;
use crate::sources::library;
use crate::target::{Family, Version};
use index::format::manifest::Set;
use interface::settings::Gap;

/// With no project, a version of .NET is this many of [`PACKS`]: the runtime and ASP.NET Core.
const USUAL_PACKS: usize = 2;

/// A reference pack of one version of .NET.
#[derive(PartialEq)]
pub struct Pack {
    pub id: String,
    pub version: Version,
}

impl Pack {
    /// Whether a set is this pack, of any version.
    pub fn has_id_of(&self, set: &Set) -> bool {
        let package = set.package.as_ref();
        package.is_some_and(|package| package.id.eq_ignore_ascii_case(&self.id))
    }

    pub fn is(&self, set: &Set) -> bool {
        self.has_id_of(set) && pack_version(set) == Some(self.version)
    }

    pub fn is_on_feed(&self) -> bool {
        self.version.family == Family::Net
            && self.version.major >= FIRST_WITH_PACKS
            && PACKS.iter().any(|id| id.eq_ignore_ascii_case(&self.id))
    }
}

/// The packs that the projects lack, or with no project those of a version that the call names.
pub fn wanted(call: &Call, selection: &Selection) -> Vec<Pack> {
    let mut packs = Vec::new();
    if selection.members().is_empty() && call.target.named_version().is_some() {
        for id in &PACKS[..USUAL_PACKS] {
            packs.push(Pack {
                id: (*id).to_owned(),
                version: selection.version,
            });
        }
        packs.retain(Pack::is_on_feed);
    }
    for member in selection.members() {
        let version = Version::parse(&member.framework).unwrap_or(selection.version);
        for gap in &member.gaps {
            // It is written as `ID for FRAMEWORK`.
            let Gap::NoReferencePack { id } = gap else {
                continue;
            };
            let id = id.split(' ').next().unwrap_or_default().to_owned();
            let pack = Pack { id, version };
            if !packs.contains(&pack) {
                packs.push(pack);
            }
        }
    }
    packs
}

/// The version of a reference pack, if the call is for another.
pub fn other_version(call: &Call, set: &Set) -> Option<Version> {
    pack_version(set).filter(|own| call.target.is_chosen && *own != call.target.version)
}

/// Says where an API is from, and whether that is another version than the call's.
pub fn provenance(call: &Call, set: &Set) -> String {
    let source = library::provenance(set, call.now);
    let wanted = call.target.version;
    match other_version(call, set) {
        Some(own) => format!("{source}; of {own}, so {wanted} may lack it"),
        None => source,
    }
}
