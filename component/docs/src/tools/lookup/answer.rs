//! Gathers all that is known of one name: each project's verdict, what Learn says, and what is like it.

use super::live::{self, Live};
use super::question::Question;
use super::selection::Selection;
use super::sets::{Api, pack_version};
use super::verdict::{self, Finding, Verdict};
use super::{remedy, render, sendable, suggest, unchecked, well_known};
use crate::call::Call;
use crate::sources::learn::{self, FULL_WAIT, SHORT_WAIT};
use crate::text::document::PageNote;
use crate::workspace::listed;
use index::format::manifest::Origin;
use interface::settings::Gap;
use std::collections::BTreeMap;

/// The selections of one call.
pub struct Selections<'a> {
    /// One for each project and target framework, or else one for the version.
    pub each: Vec<Selection<'a>>,
    pub merged: Selection<'a>,
}

/// What a reply says of one name.
pub struct Answer<'s, 'a> {
    /// One line. `None` if the name exists in every project, and no `using` is asked for.
    pub verdict: Option<String>,
    /// Sentences that qualify what is shown.
    pub remarks: Vec<String>,
    pub shown: Shown<'s, 'a>,
}

/// The documentation that goes with a verdict.
pub enum Shown<'s, 'a> {
    /// These APIs, as the selection sees them.
    Library(Vec<Api<'a>>, &'s Selection<'a>),
    /// The name is nowhere, and these are spelt most like it.
    Nearest(Vec<Api<'a>>, &'s Selection<'a>),
    Learn(Live),
    Nothing,
}

/// What came of asking Learn.
enum FromLearn {
    Found(Live),
    NotListed,
    /// It was not needed, or this server is offline.
    NotAsked,
    /// The name was not sent, since it may be private.
    Withheld,
    Failed(learn::Error),
}

/// Looks one name up.
pub fn find<'s, 'a>(
    call: &Call,
    selections: &'s Selections<'a>,
    question: &Question,
) -> Answer<'s, 'a> {
    let each = &selections.each;
    let judge = |selection: &Selection<'a>| verdict::judge(selection, question);
    let mut findings: Vec<_> = each.iter().map(judge).collect();
    let existing = findings
        .iter()
        .position(|finding| finding.verdict == Verdict::Exists);
    let matching = || {
        findings
            .iter()
            .position(|finding| !finding.matches.is_empty())
    };
    let best = existing.or_else(matching).unwrap_or(0);
    let selection = &each[best];
    let matches = findings[best].matches.clone();

    let from_learn = ask_learn(call, question, selection, &matches);
    let mut remarks = Vec::new();
    let mut has_package = false;
    if matches.is_empty() {
        let advice = name_package(selections, question, &mut findings);
        has_package = advice.is_some();
        remarks.extend(advice);
        remarks.extend(learn_remark(question, &from_learn));
    }
    if let FromLearn::Found(live) = from_learn {
        // With no project there is nothing to add to what Learn says of the version.
        let verdict = selection.label().and_then(|_| {
            findings
                .iter_mut()
                .for_each(|finding| credit_learn(finding, &live));
            verdict::summary(question, each, &findings)
        });
        return Answer {
            verdict,
            remarks,
            shown: Shown::Learn(live),
        };
    }

    let mut verdict = verdict::summary(question, each, &findings);
    if matches.is_empty() {
        // A well-known name is no misspelling.
        let shown = if has_package {
            Shown::Nothing
        } else {
            fall_back(call, &selections.merged, question, &mut remarks)
        };
        return Answer {
            verdict,
            remarks,
            shown,
        };
    }
    if let Some(usings) = question.missing.and_then(|_| remedy::usings(&matches)) {
        verdict = Some(match verdict {
            Some(verdict) => format!("{verdict} The file needs {usings}."),
            None => format!("exists, but needs a using: add {usings}."),
        });
    }
    if existing.is_some() {
        remarks.extend(unchecked::remarks(selection, question, &matches));
    }
    remarks.extend(differences(each, &findings));
    remarks.extend(stale_restores(each, &findings));
    remarks.extend(stale_build(selection, &matches));
    Answer {
        verdict,
        remarks,
        shown: Shown::Library(matches, selection),
    }
}

/// For a well-known name that no set has, revises each denial to name its package, and gives the next step.
fn name_package(
    selections: &Selections,
    question: &Question,
    findings: &mut [Finding],
) -> Option<String> {
    let sets = &selections.merged.active;
    let itself = well_known::named(sets, &question.name);
    let known = itself.or_else(|| well_known::owner(sets, &question.name))?;
    let package = known.package;
    let name = known.name;
    let arrival = known.since.map(|since| {
        format!(
            "{package} {} and later, for {} and later",
            since.major, since.framework
        )
    });
    let mut lacking = None;
    let mut is_said = false;
    for (selection, finding) in selections.each.iter().zip(findings) {
        let is_beyond = known.is_beyond(selection.version);
        if !is_beyond && known.is_among(&selection.active) {
            continue;
        }
        if !is_beyond {
            lacking = lacking.or(Some(selection));
        }
        let is_denial = matches!(finding.verdict, Verdict::NoApi | Verdict::NoMember { .. });
        if is_denial && itself.is_some() {
            is_said = true;
            finding.verdict = match arrival.clone().filter(|_| is_beyond) {
                Some(home) => Verdict::NotAvailable {
                    home,
                    instead: None,
                },
                None => Verdict::NotReferenced {
                    home: format!("the package {package}"),
                    remedy: known.remedy(selection),
                },
            };
        }
    }
    let Some(selection) = lacking else {
        // Adding the package would mend nothing.
        let arrival = arrival?;
        return Some(if is_said {
            "No version of the package has it for an earlier .NET.".to_owned()
        } else {
            format!("`{name}` is only in {arrival}.")
        });
    };
    let version = known.major_for(selection).map(|major| format!("@{major}"));
    let version = version.unwrap_or_default();
    let next_step = format!("Pass `package` {package}{version} to read its signatures.");
    if is_said {
        return Some(next_step);
    }
    Some(format!(
        "`{name}` usually comes from the package {package}. {next_step}"
    ))
}

fn ask_learn(
    call: &Call,
    question: &Question,
    selection: &Selection,
    matches: &[Api],
) -> FromLearn {
    let is_needed = match matches.first() {
        None => true,
        Some(api) => {
            let is_from_pack = pack_version(api.set).is_some();
            is_from_pack && call.target.is_chosen && !selection.has_exact_pack()
        }
    };
    if !is_needed || !call.may_ask_learn {
        return FromLearn::NotAsked;
    }
    // A reference pack's API is public, and is asked for by its own URL.
    let known = match matches {
        [only] => Some(only),
        _ => None,
    };
    if known.is_none() && !sendable::may_send(call, &question.written, &question.name) {
        return FromLearn::Withheld;
    }
    let wait = if selection.active.is_empty() {
        FULL_WAIT / 2
    } else {
        2 * SHORT_WAIT
    };
    match live::look_up(call, &question.name, known, wait) {
        Ok(Some(live)) => FromLearn::Found(live),
        Ok(None) => FromLearn::NotListed,
        Err(error) => FromLearn::Failed(error),
    }
}

/// Says what Learn was asked, if that was less than the name, and why it gave nothing.
fn learn_remark(question: &Question, from_learn: &FromLearn) -> Option<String> {
    let name = &question.name;
    let is_part = sendable::public_parts(name).len() < name.parts.len();
    let only_part = || {
        let asked = sendable::asked_for(name);
        format!("Microsoft Learn was asked only for `{asked}`, since the rest may be a variable")
    };
    match from_learn {
        FromLearn::Found(_) if is_part => Some(format!("{}.", only_part())),
        FromLearn::NotListed if is_part => {
            Some(format!("{}, and does not list that.", only_part()))
        }
        FromLearn::Found(_) | FromLearn::NotAsked => None,
        FromLearn::NotListed => Some("Microsoft Learn does not list it.".into()),
        FromLearn::Withheld => Some(
            "It was not sent to Microsoft Learn, since it is not known to be a public name.".into(),
        ),
        FromLearn::Failed(error) => Some(format!("Microsoft Learn failed: {error}.")),
    }
}

/// Revises the verdict on a name that no set has, now that Learn has it.
fn credit_learn(finding: &mut Finding, live: &Live) {
    if !finding.matches.is_empty() {
        return;
    }
    let is_other_version = |note: &PageNote| matches!(note, PageNote::OtherView { .. });
    match (&mut finding.verdict, live) {
        (Verdict::Unchecked { seen, .. }, _) => *seen = "Microsoft Learn documents it.".into(),
        // A well-known name already has its package named.
        (Verdict::NotReferenced { .. }, _) => {}
        (denial, Live::Page(page)) if page.notes.iter().any(is_other_version) => {
            *denial = Verdict::NotAvailable {
                home: "another version, on Microsoft Learn".into(),
                instead: None,
            };
        }
        (denial, _) => {
            *denial = Verdict::NotReferenced {
                home: "Microsoft Learn's reference".into(),
                remedy: "the package or framework that its page names".into(),
            };
        }
    }
}

/// Gives the next step for a name that is nowhere.
fn fall_back<'s, 'a>(
    call: &Call,
    merged: &'s Selection<'a>,
    question: &Question,
    remarks: &mut Vec<String>,
) -> Shown<'s, 'a> {
    if merged.all.is_empty() && merged.label().is_none() && !call.may_ask_learn {
        remarks.push("The library has no API reference; the user can add the SDK's with `dotnet-docs index sync sdk`.".into());
    }
    let nearest = suggest::nearest(&merged.active, &question.name);
    if !nearest.is_empty() {
        return Shown::Nearest(nearest, merged);
    }
    let similar = suggest::similar(&merged.active, &question.name);
    if !similar.is_empty() {
        remarks.push(format!("Similar names: `{}`.", similar.join("`, `")));
    }
    Shown::Nothing
}

/// Says so if the projects that have an API get it from packages that declare it differently.
fn differences(selections: &[Selection], findings: &[Finding]) -> Option<String> {
    let mut users: BTreeMap<usize, (&Api, Vec<String>)> = BTreeMap::new();
    for (selection, finding) in selections.iter().zip(findings) {
        if let (Verdict::Exists, [api]) = (&finding.verdict, &finding.matches[..]) {
            let (_, labels) = users.entry(api.number).or_insert((api, Vec::new()));
            labels.extend(selection.label().map(String::from));
        }
    }
    if users.len() < 2 {
        return None;
    }
    let outlines: Vec<_> = users.values().map(|(api, _)| outline(api)).collect();
    if outlines.iter().all(|outline| *outline == outlines[0]) {
        return None;
    }
    let uses: Vec<_> = users
        .into_values()
        .map(|(api, labels)| format!("{} in {}", render::package(api.set), listed(labels)))
        .collect();
    Some(format!(
        "Its declarations differ by project: {}. Pass `project` for one's own.",
        uses.join("; ")
    ))
}

/// An API's declarations and its members' names.
fn outline(api: &Api) -> Vec<String> {
    let entry = api.entry().unwrap_or_default();
    let declarations = entry.overloads.iter().map(render::declaration);
    let members = entry.members.iter().map(|member| member.name.clone());
    declarations.chain(members).collect()
}

/// A reference may have been taken out since the restore that the API was found by.
fn stale_restores(selections: &[Selection], findings: &[Finding]) -> Option<String> {
    let mut names = Vec::new();
    for (selection, finding) in selections.iter().zip(findings) {
        for member in selection.members() {
            if finding.verdict == Verdict::Exists && member.gaps.contains(&Gap::RestoreIsStale) {
                names.push(member.name.clone());
            }
        }
    }
    (!names.is_empty()).then(|| {
        format!(
            "This is as of the last restore, and {} changed after it.",
            listed(names)
        )
    })
}

/// A project's API may have been renamed or taken out since the build that it was found in.
fn stale_build(selection: &Selection, matches: &[Api]) -> Option<String> {
    let is_home = |project: &str| {
        let mut packages = matches.iter().filter_map(|api| api.set.package.as_ref());
        packages.any(|package| package.origin == Origin::Project && package.id == project)
    };
    for member in selection.members() {
        for gap in &member.gaps {
            if let Gap::BuildIsStale { project } = gap
                && is_home(project)
            {
                return Some(format!(
                    "This is as of the last build, and {project} changed after it."
                ));
            }
        }
    }
    None
}
