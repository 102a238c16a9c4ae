//! The stages that a search for pages and a search for samples share.
//!
//! ```text
//! request   check the arguments
//! query     translate, respell, and look up synonyms
//! rank      order the library's pages
//! gather    add Learn's hits unless the library suffices, and the guide unless a public source is there
//! rank      order them all together, if any were added
//! ```
//!
//! A search for pages then adds those that the query names ([`pins`]), and quotes each ([`excerpt`]).

pub mod excerpt;
pub mod found;
mod gather;
pub mod pins;
mod query;
pub mod rank;
pub mod request;
mod scoped;

use crate::call::Call;
use crate::failure::unreadable;
use crate::sources::vocabulary::Vocabulary;
use crate::target::{self, Family};
use crate::text::locale::ENGLISH;
use found::Found;
use gather::LocalAnswer;
use index::dotnet::area::Area;
use index::format::manifest::Kind;
use mcp::tool::Failure;
use query::Query;
use query::upgrade::Upgrade;
use rank::{Ranking, Wanted};
use request::Request;
use scoped::ScopedSource;

/// Finds and ranks the pages that answer a request.
pub fn find<'a>(call: &Call<'a>, request: Request<'a>) -> Result<Found<'a>, Failure> {
    let mut sources = gather::library(call, &request.scope);
    let query = understand(call, &request, &sources);
    let upgrade = upgrade_in(call, &request, &query);
    let wanted = wanted(call, &request);
    let mut ranking = rank::rank(&query, &sources, &wanted).map_err(unreadable)?;

    let mut notes = Vec::from_iter(query.note());
    notes.push(call.target.note());

    let library_sources = sources.len();
    let answer = judge(call, &request, &ranking, upgrade.as_ref());
    sources.extend(gather::learn(
        call,
        &request,
        answer,
        upgrade.as_ref(),
        &mut notes,
    ));
    if sources.iter().all(|source| source.is_private()) {
        sources.extend(gather::guide(call, &request.scope));
    }
    if sources.len() > library_sources {
        ranking = rank::rank(&query, &sources, &wanted).map_err(unreadable)?;
    }

    if ranking.is_off_topic && request.scope.is_default {
        drop_local_candidates(&mut ranking, &sources);
    }
    notes.extend(call.library.faults());
    Ok(Found {
        request,
        query,
        upgrade,
        sources,
        ranking,
        notes,
    })
}

/// Understands the query by the words of the sets in scope, and of the guide, which is always there.
fn understand(call: &Call, request: &Request, sources: &[ScopedSource]) -> Query {
    let mut sets: Vec<_> = sources.iter().map(|source| source.pages()).collect();
    for (set, pages) in call.library.pages() {
        if set.kind == Kind::Guide {
            sets.push(pages);
        }
    }
    query::understand(request.typed, &Vocabulary(sets))
}

fn upgrade_in(call: &Call, request: &Request, query: &Query) -> Option<Upgrade> {
    let project = call.settings.project.as_ref().and_then(target::of_project);
    Upgrade::of(query, request.typed, project, call.library.newest_stable())
}

fn wanted(call: &Call, request: &Request) -> Wanted {
    let areas = if call.target.version.family == Family::Framework {
        Area::Framework.bit() | Area::Ef6.bit()
    } else {
        0
    };
    Wanted {
        areas,
        code_languages: request.code_languages,
    }
}

/// How well the library answers by itself.
fn judge(
    call: &Call,
    request: &Request,
    ranking: &Ranking,
    upgrade: Option<&Upgrade>,
) -> LocalAnswer {
    let first = ranking.candidates.first();
    let fits_version = first.is_none_or(|first| call.target.version.fits(&first.record.versions));
    let is_good = ranking.is_strong && !ranking.is_off_topic && fits_version;
    // Only Learn has translations, and the newest pages of an upgrade.
    let needs_learn = upgrade.is_some() || request.locale != ENGLISH;
    if is_good && !needs_learn {
        LocalAnswer::Good
    } else {
        LocalAnswer::Weak
    }
}

/// Learn's hits stay, since it may have matched them on text that we were not shown.
fn drop_local_candidates(ranking: &mut Ranking, sources: &[ScopedSource]) {
    let candidates = &mut ranking.candidates;
    candidates.retain(|candidate| !sources[candidate.source].origin().is_local());
}
