//! Answers `nuget:ID` with what the package says of itself, and with what the feed and its API add.
//!
//! The version is the one named, or else the project's, or else the newest stable one.

use super::entry_points;
use crate::call::Call;
use crate::failure::unreadable;
use crate::sources::feed;
use crate::sources::library::provenance;
use crate::text::document::{Document, PageNote};
use crate::workspace::listed;
use index::dotnet::package_url::{self, Named};
use index::format::api::ApiSet;
use index::format::file;
use index::format::manifest::{Package, Set};
use index::format::pages::PageSet;
use interface::feed::{Obtained, Refusal};
use interface::settings::Gap;
use mcp::tool::Failure;
use std::ops::Range;

const UNCHECKED: &str = "Deprecation and newer versions were not checked";

/// A package's pages, of which the first is its front page.
struct Location<'a> {
    set: &'a Set,
    pages: &'a PageSet,
    range: Range<u32>,
}

pub fn document(call: &Call, named: Named) -> Result<Document, Failure> {
    if !named.is_valid() {
        return Err(Failure::Invalid(
            "A package is written like `nuget:Serilog` or `nuget:Serilog@4.0.0`.".into(),
        ));
    }
    let id = named.id;
    let in_use = call.versions_of(id);
    let version = named.version.or(in_use.first().copied());
    let obtained = feed::obtain(call, id, version);

    let of_feed = obtained.as_ref().ok().and_then(|package| {
        let (set, pages) = package.pages.as_ref()?;
        let range = 0..pages.pages();
        Some(Location { set, pages, range })
    });
    let of_project = version.and_then(|version| in_project(call, id, version));
    let Some(location) = of_project.or(of_feed) else {
        let reason = match &obtained {
            Ok(_) => "it has no pages".into(),
            Err(refusal) if version.is_some_and(|version| in_use.contains(&version)) => {
                why_unread(call, id, refusal)
            }
            Err(refusal) => refusal.to_string(),
        };
        let message = format!("The package {id} could not be read: {reason}.");
        return Err(Failure::Unavailable(message));
    };

    let mut apis = Vec::from_iter(version.and_then(|version| project_api(call, id, version)));
    if let Ok(package) = &obtained {
        apis.extend(package.api.iter().map(|(_, api)| api));
    }
    let mut document = read(call, &location, apis.first().copied()).map_err(unreadable)?;

    let mut notes = Vec::new();
    if !in_use.is_empty() {
        notes.push(format!("The project uses {id} {}.", in_use.join(" and ")));
    }
    match &obtained {
        Ok(package) if package.info.newest_stable.is_some() => {
            notes.extend(standing(&package.info, "This version"));
        }
        // No feed is asked for a version that is on the machine, but one is for the newest.
        Ok(_) if named.version.is_none() && version.is_some() => {
            notes.extend(match feed::obtain(call, id, None) {
                Ok(newest) => standing(&newest.info, &format!("Version {}", newest.info.version)),
                Err(refusal) => vec![unchecked(&refusal)],
            });
        }
        Ok(package) => notes.extend(standing(&package.info, "This version")),
        Err(refusal) => notes.push(unchecked(refusal)),
    }
    document.notes = notes.into_iter().map(PageNote::Caution).collect();
    Ok(document)
}

/// Why there are no pages of a version that a project references, and that the host refused to get.
fn why_unread(call: &Call, id: &str, refusal: &Refusal) -> String {
    let mut with_sets = call.packages_in_use();
    if with_sets.any(|package| package.id.eq_ignore_ascii_case(id)) {
        return "its pages are still being indexed, or it has none".into();
    }
    let key = id.to_lowercase();
    let needs_restore = |gap: &Gap| {
        matches!(
            gap,
            Gap::NotRestored | Gap::RestoreIsStale | Gap::MissingFile { .. }
        )
    };
    let mut unrestored = Vec::new();
    for member in &call.members {
        if member.packages.contains_key(&key) && member.gaps.iter().any(needs_restore) {
            unrestored.push(member.name.clone());
        }
    }
    if unrestored.is_empty() {
        return refusal.to_string();
    }
    let projects = listed(unrestored);
    format!("{refusal}. It is not restored for {projects}, so run `dotnet restore` and ask again")
}

/// What the feed says of the version that `subject` names.
fn standing(info: &Obtained, subject: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(newest) = &info.newest_stable {
        sentences.push(format!("The newest stable version is {newest}."));
    }
    if let Some(reasons) = &info.deprecation {
        sentences.push(format!("{subject} is deprecated: {reasons}"));
    }
    if sentences.is_empty() {
        sentences.push(format!("{UNCHECKED}."));
    }
    sentences
}

fn unchecked(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Off => format!("{UNCHECKED}."),
        other => format!("{UNCHECKED}: {other}."),
    }
}

fn in_project<'a>(call: &Call<'a>, id: &str, version: &str) -> Option<Location<'a>> {
    let front_page = package_url::front_page(id, version);
    let mut sets = call.library.pages();
    sets.find_map(|(set, pages)| {
        if set.base_url != package_url::BASE {
            return None;
        }
        let range = pages.pages_under(&front_page).ok()?;
        (!range.is_empty()).then_some(Location { set, pages, range })
    })
}

fn project_api<'a>(call: &Call<'a>, id: &str, version: &str) -> Option<&'a ApiSet> {
    let is_wanted = |own: &Package| own.id.eq_ignore_ascii_case(id) && own.version == version;
    let mut sets = call.library.numbered_apis();
    let (number, _) = sets.find(|(_, set)| set.package.as_ref().is_some_and(is_wanted))?;
    call.library.api(number).map(|(_, api)| api)
}

fn read(call: &Call, location: &Location, api: Option<&ApiSet>) -> file::Result<Document> {
    let mut markdown = String::new();
    for page in location.range.clone() {
        let record = location.pages.record(page)?;
        let mut stored = location.pages.text(&record);
        let len = stored.contents()?.len;
        markdown += &stored.markdown(0..len)?;
        markdown.push('\n');
    }
    if let Some(api) = api {
        let section = entry_points::section(api, &markdown)?;
        // Before the README, which may fill the first part of the reply.
        let at = markdown.find("\n## ").unwrap_or(markdown.len());
        markdown.insert_str(at, &section);
    }
    Ok(Document {
        url: location.pages.record(location.range.start)?.url,
        markdown,
        provenance: provenance(location.set, call.now),
        notes: Vec::new(),
    })
}
