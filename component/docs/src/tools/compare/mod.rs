//! `compare_dotnet_versions`: what breaks, what is obsolete and what is new between two versions.
//!
//! ```text
//! releases          Which two versions, and where are their sets?
//! surface           What does one version declare?
//! diff              What differs?
//! shape             Can this difference between two declarations break a caller?
//! type_parameters   Is it only a name that no caller sees?
//! usage             Which of the user's projects does it touch?
//! reading           What have the authors and Microsoft written of the releases?
//! reply             How is it all shown?
//! ```

mod diff;
mod reading;
mod releases;
mod reply;
mod shape;
mod surface;
mod type_parameters;
mod usage;

use crate::call::Call;
use crate::failure::{checked, unreadable};
use crate::sources::feed;
use crate::workspace::listed;
use diff::{Change, Effect};
use index::format::api::ApiSet;
use index::format::file;
use index::format::manifest::{Package, Set};
use interface::tools::CompareArguments;
use mcp::tool::Failure;
use releases::{Pair, Release};
use reply::Section;
use surface::Surface;
use usage::Usage;

const EFFECTS: [Effect; 5] = [
    Effect::Removed,
    Effect::Changed,
    Effect::Obsolete,
    Effect::Moved,
    Effect::Added,
];

pub fn run(call: &Call, arguments: &CompareArguments) -> Result<String, Failure> {
    let id = checked("package", &arguments.package)?;
    let pair = releases::choose(call, id, given(&arguments.from), given(&arguments.to))?;
    let before = pair.old[0].package();
    let after = pair.new[0].package();
    let subject = if pair.is_dotnet {
        ".NET"
    } else {
        after.id.as_str()
    };
    let title = format!("{subject}: {} to {}", before.version, after.version);

    let mut changes = changes(call, &pair).map_err(unreadable)?;
    let mut summary = Vec::new();
    if before.version == after.version {
        summary.push("The two versions are the same. Give another as `from` or `to`.".into());
    }
    if let Some(name) = given(&arguments.name) {
        let plain = reply::plain_name(name);
        changes.retain(|change| reply::is_named(change, &plain));
        summary.push(format!("Only names with `{name:.100}` are shown."));
    }
    let usage = Usage::read(call, &files(&pair.old)).map_err(unreadable)?;
    let (touching, lists) = lists(&changes, &usage);
    summary.push(counts(&changes));
    summary.extend(coverage(&pair));
    if !usage.unsure.is_empty() {
        let names = listed(usage.unsure.iter().cloned());
        summary.push(format!("What {names} uses could not be checked in full, for lack of a current build. Run `dotnet build`, and ask again."));
    } else if !usage.has_builds() {
        summary.push("No project is known, so nothing is marked as used.".into());
    } else if touching.lines.is_empty() {
        summary.push("Your projects' builds refer to nothing that is listed as removed, changed or obsolete.".into());
    }
    if usage.has_builds() {
        summary.push("Uses through reflection, `dynamic` or `nameof`, and those by your other packages, were not checked.".into());
    }
    let may_be_missed = |change: &Change| {
        change.is_of_constant() && change.effect != Effect::Added && usage.of(change).is_none()
    };
    if usage.has_builds() && changes.iter().any(may_be_missed) {
        summary.push("A constant or an enum's value can be used with no trace in a build, so search your source for those that are listed.".into());
    }

    let summary = Section {
        heading: "Summary".into(),
        lines: summary.iter().map(|line| format!("- {line}")).collect(),
    };
    let reading = reading(call, &pair, &before, &after).map_err(unreadable)?;
    let mut sections = vec![summary, touching, reading];
    sections.extend(lists);
    reply::part(&title, &sections, call.part(arguments.page))
}

fn given(argument: &Option<String>) -> Option<&str> {
    argument
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

fn sets<'a>(releases: &'a [Release]) -> Vec<(&'a Set, &'a ApiSet)> {
    releases.iter().flat_map(|release| release.sets()).collect()
}

fn files<'a>(releases: &'a [Release]) -> Vec<&'a ApiSet> {
    sets(releases).into_iter().map(|(_, file)| file).collect()
}

fn changes(call: &Call, pair: &Pair) -> file::Result<Vec<Change>> {
    // A package's base types may be in .NET or in its dependencies. Those of .NET are its own.
    let mut others = Vec::new();
    if !pair.is_dotnet {
        let id = pair.new[0].package().id;
        for (set, file) in call.library.apis() {
            let package = set.package.as_ref();
            if package.is_some_and(|other| !other.id.eq_ignore_ascii_case(&id)) {
                others.push(file);
            }
        }
    }
    let old = Surface::read(&files(&pair.old), &others)?;
    let new = Surface::read(&files(&pair.new), &others)?;
    let mut changes = diff::between(&old, &new)?;
    let is_lost_type = |change: &Change| change.effect == Effect::Removed && change.head.is_type();
    if !pair.is_dotnet
        && changes.iter().any(is_lost_type)
        && let Some(doubt) = may_have_moved(call, pair)?
    {
        for change in &mut changes {
            if !is_lost_type(change) {
                continue;
            }
            if !change.detail.is_empty() {
                change.detail.push_str("; ");
            }
            change.detail.push_str(&doubt);
        }
    }
    if sets(&pair.new).iter().any(|(set, _)| set.is_partial) {
        for change in changes
            .iter_mut()
            .filter(|change| change.effect == Effect::Removed)
        {
            change.detail =
                "could not be checked: it may be in an assembly that was not read".into();
        }
    }
    Ok(changes)
}

/// Where a type that a package lost may be now. A dependency that it has gained is the likeliest place.
fn may_have_moved(call: &Call, pair: &Pair) -> file::Result<Option<String>> {
    let all = dependencies(call, &pair.new[0])?;
    if all.is_empty() {
        return Ok(None);
    }
    let before = dependencies(call, &pair.old[0])?;
    let mut gained = all.clone();
    gained.retain(|id| !before.iter().any(|old| old.eq_ignore_ascii_case(id)));
    let names = listed(if gained.is_empty() { all } else { gained });
    Ok(Some(format!(
        "it may have moved into a dependency, such as {names}"
    )))
}

/// Empty if they are not known. A set in the library does not list them, so its package is asked for.
fn dependencies(call: &Call, release: &Release) -> file::Result<Vec<String>> {
    let of_package = |package: &feed::Package| match &package.pages {
        Some((_, pages)) => reading::dependencies(pages),
        None => Ok(Vec::new()),
    };
    if let Release::Obtained(package) = release {
        return of_package(package);
    }
    let held = release.package();
    match feed::obtain(call, &held.id, Some(held.version.as_str())) {
        Ok(package) => of_package(&package),
        Err(_) => Ok(Vec::new()),
    }
}

/// The changes that touch the projects, and then a section of the others for each effect.
fn lists(changes: &[Change], usage: &Usage) -> (Section, Vec<Section>) {
    let mut touching = Section {
        heading: "In your projects".into(),
        lines: Vec::new(),
    };
    let mut lists = Vec::new();
    for effect in EFFECTS {
        let word = reply::word(effect);
        let mut lines = Vec::new();
        for change in changes.iter().filter(|change| change.effect == effect) {
            let described = reply::describe(change);
            match usage.of(change) {
                Some(how) => touching
                    .lines
                    .push(format!("- **{word}**, {how}: {described}")),
                None => lines.push(format!("- {described}")),
            }
        }
        lists.push(Section {
            heading: word.into(),
            lines,
        });
    }
    (touching, lists)
}

fn counts(changes: &[Change]) -> String {
    let counts = EFFECTS.map(|effect| {
        let count = changes
            .iter()
            .filter(|change| change.effect == effect)
            .count();
        format!("{}: {count}.", reply::word(effect))
    });
    counts.join(" ")
}

/// What was compared, and what was not.
fn coverage(pair: &Pair) -> Vec<String> {
    let mut lines = pair.notes.clone();
    if pair.is_dotnet {
        let packs = listed(pair.new.iter().map(|release| release.package().id));
        lines.push(format!(
            "The declarations of {packs} were compared. Behaviour may change too."
        ));
    } else {
        lines.push("Its own declarations were compared. Its behaviour and its dependencies may change too, and a type that is gone may now be in one of those.".into());
    }
    for (set, _) in sets(&pair.old).into_iter().chain(sets(&pair.new)) {
        if set.is_partial {
            lines.push(format!("An assembly of `{}` could not be read.", set.name));
        }
    }
    lines
}

fn reading(call: &Call, pair: &Pair, before: &Package, after: &Package) -> file::Result<Section> {
    let major = |package: &Package| {
        let first = package.version.split('.').next()?;
        first.parse::<u16>().ok()
    };
    let mut lines = Vec::new();
    if let Some((from, to)) = major(before).zip(major(after)) {
        // The next version has its page while it is in preview.
        let last = to.min(call.library.newest_stable().saturating_add(1));
        lines = reading::breaking_changes(&after.id, from, last);
    }
    if !pair.is_dotnet
        && let Release::Obtained(package) = &pair.new[0]
        && let Some((_, pages)) = &package.pages
    {
        lines.extend(reading::release_notes(pages)?);
    }
    Ok(Section {
        heading: "Release notes and breaking changes".into(),
        lines,
    })
}
