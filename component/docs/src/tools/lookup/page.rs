//! Gathers what the library knows of one API into a page with notes.

use super::inherit::documented;
use super::link;
use super::render::{self, MAX_DESCRIBED_MEMBERS, NewerOverload};
use super::selection::{Selection, pack_version};
use super::sets::{Api, ApiSets};
use crate::call::Call;
use crate::sources::library::provenance;
use crate::target::{Target, Version};
use crate::text::document::{Document, PageNote};
use index::format::api::{ApiKind, Entry, segments};
use index::format::file;
use url::Url;

/// How many other members of the same name a note mentions.
const MAX_NAMESAKES: usize = 6;

/// The library's page for the URL of an API's reference page.
pub fn page_at(call: &Call, url: &Url, target: &Target) -> Option<Document> {
    let slug = link::slug_in(url, &call.library)?;
    let selection = Selection::new(&call.library, target.version);
    if let Some(api) = by_slug(&selection.active, &slug) {
        return build(call, &api, &selection, target).ok();
    }
    let api = by_slug(&selection.others, &slug)?;
    let mut document = build(call, &api, &selection, target).ok()?;
    document
        .notes
        .insert(0, selection.not_available(&api.head.name, &api));
    Some(document)
}

fn by_slug<'a>(sets: &ApiSets<'a>, slug: &str) -> Option<Api<'a>> {
    let matches = sets.ending_in(&segments(&link::id_of(slug)));
    matches
        .into_iter()
        .find(|api| link::slug(&api.head.id) == slug)
}

/// `selection` is the one for the target's version.
pub fn build(
    call: &Call,
    api: &Api,
    selection: &Selection,
    target: &Target,
) -> file::Result<Document> {
    let mut entry = documented(&selection.active, api)?;
    describe_members(&selection.active, api, &mut entry)?;

    let mut notes = Vec::new();
    let mut newer = Vec::new();
    if let Some(used) = pack_version(api.set) {
        let wanted = target.version;
        let has_wanted_pack = || {
            call.library
                .sets()
                .any(|set| pack_version(set) == Some(wanted))
        };
        if used != wanted && target.is_chosen && !has_wanted_pack() {
            notes.push(PageNote::NoReferencePack { wanted, used });
        }
        newer = newer_overloads(&selection.others, api, &entry, used)?;
    }
    notes.extend(obsolete_note(api, &entry));
    let namesakes = namesakes(&selection.active, api).unwrap_or_default();
    if !namesakes.is_empty() {
        notes.push(PageNote::MoreOverloads(namesakes));
    }

    Ok(Document {
        url: link::url(api),
        markdown: render::page(api.set, &entry, &newer),
        provenance: provenance(api.set, call.now),
        notes,
    })
}

/// Gives each member that has no summary the one that it inherits.
fn describe_members(sets: &ApiSets, api: &Api, entry: &mut Entry) -> file::Result<()> {
    let undescribed = entry
        .members
        .iter_mut()
        .filter(|member| member.summary.is_empty());
    for member in undescribed.take(MAX_DESCRIBED_MEMBERS) {
        if let Some(own) = sets.by_id(&format!("{}.{}", api.head.id, member.name))
            && let Some(last) = documented(sets, &own)?.overloads.pop()
        {
            member.summary = last.docs.summary;
        }
    }
    Ok(())
}

/// The overloads that the newest reference pack adds to an entry from the pack of `version`.
fn newer_overloads(
    others: &ApiSets,
    api: &Api,
    entry: &Entry,
    version: Version,
) -> file::Result<Vec<NewerOverload>> {
    let newer_packs = others.only(|set| pack_version(set) > Some(version));
    let Some(newest) = newer_packs.by_id(&api.head.id) else {
        return Ok(Vec::new());
    };
    let mut added = Vec::new();
    for overload in newest.entry()?.overloads {
        if !entry
            .overloads
            .iter()
            .any(|old| old.doc_id == overload.doc_id)
        {
            added.push(NewerOverload {
                signature: overload.signature,
                package: render::package(newest.set),
            });
        }
    }
    Ok(added)
}

fn obsolete_note(api: &Api, entry: &Entry) -> Option<PageNote> {
    let obsolete = entry
        .overloads
        .iter()
        .filter(|overload| overload.obsolete.is_some())
        .count();
    if obsolete == 0 {
        return None;
    }
    let package = render::package(api.set);
    if obsolete == entry.overloads.len() {
        Some(PageNote::Obsolete { package })
    } else {
        Some(PageNote::PartlyObsolete { package })
    }
}

/// The other members of the same name that can be called on a method's type: inherited overloads, and
/// extension methods. `None` for what is not a method of a known type.
fn namesakes(sets: &ApiSets, method: &Api) -> Option<Vec<String>> {
    if method.head.kind != ApiKind::Method {
        return None;
    }
    let owner = sets.by_id(method.owner_id()?)?;
    let name = method.own_name();
    let ancestry = sets.ancestry(&owner);

    // A class inherits overloads from classes, and not from the interfaces that it implements.
    let is_like_owner = |id: &str| {
        sets.by_id(id)
            .is_some_and(|base| base.head.kind == owner.head.kind)
    };
    let is_callable = |other: &Api| {
        ancestry.iter().any(|id| {
            let is_declared_there = other.head.id == format!("{id}.{name}");
            other.head.extends.contains(id) || (is_declared_there && is_like_owner(id))
        })
    };
    let mut others = sets.ending_in(&[name.to_lowercase()]);
    others.retain(|other| other.head.id != method.head.id && is_callable(other));
    others.truncate(MAX_NAMESAKES);
    Some(others.into_iter().map(|other| other.head.name).collect())
}
