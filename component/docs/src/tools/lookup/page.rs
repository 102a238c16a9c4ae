//! Gathers what the library knows of one API into a page with notes.

use super::inherit::documented;
use super::question::Question;
use super::render::{self, MAX_DESCRIBED_MEMBERS, NewerOverload};
use super::selection::{Selection, Selector};
use super::sets::{Api, ApiSets, pack_version};
use super::{borrow, cautions, link, related, verdict};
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
    let borrowed = match link::package_in(url) {
        Some(package) => borrow::package(call, &package, &[]).ok()?,
        // The look-up that gave this URL borrowed the same packs.
        None if link::is_own(url) => {
            borrow::reference_packs(call, &[link::id_of(&link::own_slug(url))])
        }
        None => borrow::Borrowed::default(),
    };
    match &borrowed.library {
        Some(library) => in_library(
            &borrow::reading(call, library),
            &link::own_slug(url),
            target,
        ),
        None => in_library(call, &link::slug_in(url, &call.library)?, target),
    }
}

fn in_library(call: &Call, slug: &str, target: &Target) -> Option<Document> {
    let selection = Selector::new(call, target).merged();
    if let Some(api) = by_slug(&selection.active, slug) {
        return build(call, &api, &selection, target).ok();
    }
    let api = by_slug(&selection.all, slug)?;
    let mut document = build(call, &api, &selection, target).ok()?;
    let question = Question::parse(&api.head.id)?;
    let sentence = verdict::elsewhere(&selection, &api).sentence(&question, selection.label());
    document.notes.insert(0, PageNote::Verdict(sentence));
    Some(document)
}

/// Whether [`page_at`] would find an API. This builds no page.
pub fn has_page_at(call: &Call, url: &Url) -> bool {
    let Some(slug) = link::slug_in(url, &call.library) else {
        return false;
    };
    let selection = Selector::new(call, &call.target).merged();
    by_slug(&selection.all, &slug).is_some()
}

fn by_slug<'a>(sets: &ApiSets<'a>, slug: &str) -> Option<Api<'a>> {
    let matches = sets.ending_in(&segments(&link::id_of(slug)));
    matches
        .into_iter()
        .find(|api| link::slug(&api.head.id) == slug)
}

/// The page as a selection sees the API, which need not be in its active sets.
pub fn build(
    call: &Call,
    api: &Api,
    selection: &Selection,
    target: &Target,
) -> file::Result<Document> {
    let sets = if selection.active.holds(api) {
        &selection.active
    } else {
        &selection.all
    };
    let mut entry = documented(sets, api)?;
    describe_members(sets, api, &mut entry)?;

    let mut notes = Vec::new();
    let mut newer = Vec::new();
    if let Some(used) = pack_version(api.set) {
        let wanted = selection.version;
        let has_wanted_pack = || {
            call.library
                .sets()
                .any(|set| pack_version(set) == Some(wanted))
        };
        if used != wanted && target.is_chosen && !has_wanted_pack() {
            notes.push(PageNote::NoReferencePack { wanted, used });
        }
        newer = newer_overloads(&selection.all, api, &entry, used)?;
    }
    let mut cautions = cautions::of_entry(api, &entry);
    cautions.extend(cautions::required_members(sets, api));
    notes.extend(cautions.into_iter().map(PageNote::Caution));
    let namesakes = namesakes(sets, api).unwrap_or_default();
    if !namesakes.is_empty() {
        notes.push(PageNote::MoreOverloads(namesakes));
    }

    Ok(Document {
        url: link::url(api),
        markdown: render::page(api.set, &entry, &newer, &related::sections(sets, api)),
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
            member.summary = last.docs.summary.lines().next().unwrap_or_default().into();
        }
    }
    Ok(())
}

/// The overloads that the newest reference pack adds to an entry from the pack of `version`.
fn newer_overloads(
    sets: &ApiSets,
    api: &Api,
    entry: &Entry,
    version: Version,
) -> file::Result<Vec<NewerOverload>> {
    let newer_packs = sets.only(|set| pack_version(set) > Some(version));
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
    Some(others.iter().map(|other| other.head.name.clone()).collect())
}
