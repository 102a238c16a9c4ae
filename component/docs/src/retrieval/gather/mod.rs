//! Decides which of the library, Learn, aspire.dev and the guide answer a request.
//!
//! ```text
//! the library's answer    fresh sets cover the scope    Learn
//! good                    yes                           is not asked
//! good                    no                            gets a short wait
//! weak                    either                        gets the full wait
//! ```

mod aspire;
mod wording;

use super::query::Query;
use super::query::upgrade::Upgrade;
use super::request::Request;
use super::scoped::ScopedSource;
use crate::call::Call;
use crate::note::Note;
use crate::scope::Scope;
use crate::sources::learn::{Deadline, FULL_WAIT, SHORT_WAIT};
use crate::sources::page_source::StoredPages;
use index::dotnet::{package_url, urls};
use index::format::manifest::{Kind, Package};
use std::collections::BTreeSet;
use std::time::Duration;

/// The longest that Learn's pages are waited for, since their extracts are there already.
const PAGES_WAIT: Duration = Duration::from_secs(3);

/// How well the library answers by itself.
#[derive(Clone, Copy)]
pub enum LocalAnswer {
    /// Its first page has most of the query, and is for the right version.
    Good,
    /// Learn may well do better.
    Weak,
}

/// The library's sets that have pages in scope.
pub fn library<'a>(call: &Call<'a>, scope: &Scope) -> Vec<ScopedSource<'a>> {
    let mut sources = stored(call, Kind::Pages, scope);
    for source in &mut sources {
        if source.base_url() == Some(package_url::BASE) {
            for prefix in unused_packages(call) {
                source.leave_out(&prefix);
            }
        }
    }
    sources.retain(|source| !source.ranges.is_empty());
    sources
}

/// The front pages of the packages, or of the versions, that only the workspace's other projects use.
fn unused_packages(call: &Call) -> BTreeSet<String> {
    let workspace = call.settings.project.as_ref();
    if workspace.is_none_or(|workspace| workspace.members.len() == call.members.len()) {
        return BTreeSet::new();
    }
    let front_page = |package: &Package| package_url::front_page(&package.id, &package.version);
    let packages = call.library.sets().filter_map(|set| set.package.as_ref());
    let mut unused: BTreeSet<_> = packages.map(front_page).collect();
    for package in call.packages_in_use() {
        unused.remove(&front_page(package));
    }
    unused
}

/// The built-in guide, if it has topics in scope.
pub fn guide<'a>(call: &Call<'a>, scope: &Scope) -> Vec<ScopedSource<'a>> {
    stored(call, Kind::Guide, scope)
}

fn stored<'a>(call: &Call<'a>, kind: Kind, scope: &Scope) -> Vec<ScopedSource<'a>> {
    let sets = call.library.pages().filter(|(set, _)| set.kind == kind);
    let sources = sets.map(|(set, pages)| StoredPages { set, pages });
    sources
        .filter_map(|source| ScopedSource::new(source, scope))
        .collect()
}

/// The hits of each site that was asked, if any gave some, and the time by which their pages must have come.
pub fn live<'a>(
    call: &Call,
    request: &Request,
    query: &Query,
    answer: LocalAnswer,
    upgrade: Option<&Upgrade>,
    notes: &mut Vec<Note>,
) -> Option<(Vec<ScopedSource<'a>>, Deadline)> {
    let of_aspire = aspire::hits(call, &request.scope, query, answer, notes);
    match learn(call, request, answer, upgrade, notes) {
        Some((of_learn, deadline)) => {
            let all = of_aspire.into_iter().chain([of_learn]);
            Some((all.collect(), deadline))
        }
        None => Some((vec![of_aspire?], call.learn.deadline(PAGES_WAIT))),
    }
}

/// Learn's hits, if it may be asked and is needed, and the time by which their pages must have come.
/// A failure is a note, since a search always falls back.
fn learn<'a>(
    call: &Call,
    request: &Request,
    answer: LocalAnswer,
    upgrade: Option<&Upgrade>,
    notes: &mut Vec<Note>,
) -> Option<(ScopedSource<'a>, Deadline)> {
    let scope = &request.scope;
    if !scope.is_on_learn() || !call.may_ask_learn {
        return None;
    }
    let wait = match answer {
        LocalAnswer::Good if is_covered(call, scope) => return None,
        LocalAnswer::Good => SHORT_WAIT,
        LocalAnswer::Weak => FULL_WAIT,
    };
    let Some(words) = wording::for_learn(call, request, upgrade) else {
        notes.push(Note::LearnNotAsked);
        return None;
    };
    if words.is_empty() {
        return None;
    }
    if !words.eq_ignore_ascii_case(request.typed) {
        notes.push(Note::LearnAskedFor(words.clone()));
    }
    let last_moment = call.learn.deadline(FULL_WAIT);
    match call
        .learn
        .search(&words, scope, &request.locale, request.top, wait)
    {
        Ok(hits) => {
            let deadline = call.learn.deadline(wait.min(PAGES_WAIT)).min(last_moment);
            Some((ScopedSource::new(hits, scope)?, deadline))
        }
        Err(error) => {
            notes.push(Note::LearnFailed(error.to_string()));
            None
        }
    }
}

/// Whether, for each of the scope's repositories, a fresh set has its guides.
fn is_covered(call: &Call, scope: &Scope) -> bool {
    scope
        .guides
        .iter()
        .all(|prefix| has_fresh_guides(call, prefix))
}

fn has_fresh_guides(call: &Call, prefix: &str) -> bool {
    call.library.pages().any(|(set, pages)| {
        // A set that starts below the prefix has only a part of what is under it.
        set.kind == Kind::Pages
            && call.is_fresh(set)
            && prefix.starts_with(&urls::key(&set.base_url))
            && pages
                .pages_under(prefix)
                .is_ok_and(|range| !range.is_empty())
    })
}
