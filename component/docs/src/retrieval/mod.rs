//! The stages that a search for passages and a search for samples share.
//!
//! ```text
//! request   check the arguments, and cut down what was pasted
//! native    if the query is not in English, find the pages in its own language
//! query     translate, respell, look up synonyms, and run the sentence model
//! rank      order the pages of the library and the guide
//! gather    add the hits of Learn and aspire.dev, unless the library suffices
//! rank      order them all together, if any were added
//! passages  read the best, and score their passages
//! ```
//!
//! Before the last, a search for passages adds the pages that the query names ([`pins`]). APIs are no
//! pages, and have a ranking of their own ([`apis`]).

pub mod apis;
mod features;
pub mod found;
mod gather;
pub mod native;
pub mod passages;
pub mod pins;
mod query;
pub mod rank;
pub mod request;
mod scoped;

use crate::call::Call;
use crate::failure::unreadable;
use crate::note::Note;
use crate::sources::vocabulary::Vocabulary;
use crate::target::{Family, Version};
use crate::text::locale::ENGLISH;
use found::Found;
use gather::LocalAnswer;
use index::dotnet::area::Area;
use index::format::file;
use index::format::manifest::Kind;
use mcp::tool::Failure;
use meaning::Meaning;
use native::Standing;
use query::upgrade::Upgrade;
use query::{Query, language};
use rank::{Ranking, Wanted};
use request::Request;
use scoped::ScopedSource;

/// Finds and ranks the pages that answer a request: those in its own language if they lead, or else the usual ones.
pub fn find<'a>(call: &Call<'a>, request: Request<'a>) -> Result<Found<'a>, Failure> {
    match native::find(call, &request).map_err(unreadable)? {
        Some(native) if native.standing != Standing::Following => Ok(native.found),
        _ => find_in_english(call, request),
    }
}

/// The usual search. If the request is off topic, only Learn's hits stay, since Learn may have matched them on text
/// that we were not shown.
pub fn find_in_english<'a>(call: &Call<'a>, request: Request<'a>) -> Result<Found<'a>, Failure> {
    let mut found = rank_all(call, request)?;
    // To name a scope or a language is to say what the query is about.
    let names_language = found
        .request
        .code_languages
        .is_some_and(u16::is_power_of_two);
    if found.ranking.is_off_topic && found.request.scope.is_default && !names_language {
        let candidates = &mut found.ranking.candidates;
        candidates.retain(|candidate| !found.sources[candidate.source].origin().is_local());
    }
    Ok(found)
}

/// Ranks the pages of every source that is needed, whether or not the request is on topic.
pub fn rank_all<'a>(call: &Call<'a>, request: Request<'a>) -> Result<Found<'a>, Failure> {
    let mut sources = gather::library(call, &request.scope);
    let query = understand(call, &request, &sources);
    sources.extend(gather::guide(call, &request.scope));
    let meaning = meaning_of(call, &request, &query).map_err(unreadable)?;
    let upgrade = upgrade_in(call, &request, &query);
    let language = language::wanted(&query, request.code_languages, &call.members);
    let wanted = Wanted {
        target: &call.target,
        meaning: meaning.as_ref(),
        areas: areas_of_project(call, language),
        code_languages: request.code_languages,
    };
    let mut ranking = rank::rank(&query, &sources, &wanted).map_err(unreadable)?;

    let mut notes = Vec::from_iter(query.note());
    let is_cut = request.essence.is_cut || query::has_unread_words(&request.essence.text);
    notes.extend(is_cut.then_some(Note::QueryCut));
    let answer = judge(call, &request, &ranking, upgrade.as_ref());
    let mut learn_deadline = None;
    if let Some((hits, deadline)) =
        gather::live(call, &request, &query, answer, upgrade.as_ref(), &mut notes)
    {
        sources.extend(hits);
        learn_deadline = Some(deadline);
        ranking = rank::rank(&query, &sources, &wanted).map_err(unreadable)?;
    }
    notes.extend(call.library.faults());
    notes.extend(meaning.is_none().then_some(Note::NoModel));
    Ok(Found {
        request,
        query,
        meaning,
        language,
        upgrade,
        sources,
        learn_deadline,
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
    let private = sources.iter().filter(|source| source.is_private());
    let team = Vocabulary(private.map(|source| source.pages()).collect());
    query::understand(&request.essence.text, &Vocabulary(sets), &team)
}

/// The model knows only English that is spelt right. It would also read case, accents and spacing, which
/// must change no result.
fn meaning_of(call: &Call, request: &Request, query: &Query) -> file::Result<Option<Meaning>> {
    let text = match query.is_reworded() {
        true => &query.words.join(" "),
        false => &request.essence.text,
    };
    let words: Vec<_> = text.split_whitespace().map(index::text::fold).collect();
    call.library
        .model()
        .map(|model| model.meaning(&words.join(" ")))
        .transpose()
}

fn upgrade_in(call: &Call, request: &Request, query: &Query) -> Option<Upgrade> {
    let project = Version::preferred(call.members.iter().map(|member| &member.framework));
    Upgrade::of(
        query,
        &request.essence.text,
        project,
        call.library.newest_stable(),
    )
}

/// The areas that the user's version and language ask for, whatever the query says.
fn areas_of_project(call: &Call, language: &str) -> u16 {
    let of_version = match call.target.version.family {
        Family::Framework => Area::Framework.bit() | Area::Ef6.bit(),
        _ => 0,
    };
    let of_language = match language {
        "vb" => Area::VisualBasic.bit(),
        "fsharp" => Area::FSharp.bit(),
        _ => 0,
    };
    of_version | of_language
}

/// How well the library answers by itself.
fn judge(
    call: &Call,
    request: &Request,
    ranking: &Ranking,
    upgrade: Option<&Upgrade>,
) -> LocalAnswer {
    let fits_version = |place: usize| {
        call.target
            .version
            .fits(&ranking.candidates[place].record.versions)
    };
    let is_good = ranking.strong.is_some_and(fits_version) && !ranking.is_off_topic;
    // Only Learn has translations, and the newest pages of an upgrade.
    let needs_learn = upgrade.is_some() || request.locale != ENGLISH;
    if is_good && !needs_learn {
        LocalAnswer::Good
    } else {
        LocalAnswer::Weak
    }
}
