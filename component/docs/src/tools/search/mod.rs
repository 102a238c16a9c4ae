//! `search_dotnet_docs`: gives the passages that answer, grouped by page.

mod apis;
mod languages;
mod quote;
mod reply;

pub use reply::{Hit, Results};

use super::lookup::{self, ApiSearch};
use crate::call::Call;
use crate::failure::unreadable;
use crate::note::Note;
use crate::retrieval::found::Found;
use crate::retrieval::native::{self, Native, Standing};
use crate::retrieval::passages::{self, ReadPage, rivals, versions};
use crate::retrieval::rank::Candidate;
use crate::retrieval::request::Request;
use crate::retrieval::{self, pins};
use index::dotnet::urls;
use index::format::file;
use interface::tools::{DEFAULT_TOKENS, SearchArguments, TOKENS};
use mcp::tool::Failure;
use quote::Quotable;
use std::mem;

const BYTES_A_TOKEN: usize = 4;

/// Searches for passages.
pub fn run(call: &Call, arguments: &SearchArguments) -> Result<Results, Failure> {
    let size = checked_size(arguments.max_tokens)?;
    let request = request(call, arguments)?;
    let call = &call.for_query(&request.essence.text);
    let mut scope = request.scope.clone();
    let mut results = if scope.is_api() {
        scope.prefixes.extend(apis::prefixes(call));
        search_apis(call, request, size)?
    } else {
        search_pages(call, request, Vec::new(), size)?
    };

    // The last step of every search, whatever the sources claimed.
    results.results.retain(|hit| scope.contains(&hit.url));
    if results.results.is_empty() {
        results.notes.insert(0, Note::NoMatch { scope: scope.name });
    }
    Ok(results)
}

/// With no set of APIs to search, Learn's reference pages stand in.
fn search_apis<'a>(call: &Call<'a>, request: Request<'a>, size: usize) -> Result<Results, Failure> {
    let search = ApiSearch::new(call);
    if search.is_possible() {
        return apis::only(call, &search, &request, size).map_err(unreadable);
    }
    search_pages(call, request, apis::gaps(call, &search), size)
}

fn search_pages<'a>(
    call: &Call<'a>,
    request: Request<'a>,
    notes: Vec<Note>,
    size: usize,
) -> Result<Results, Failure> {
    let (mut found, pages) = match native::find(call, &request).map_err(unreadable)? {
        Some(native) => in_both_languages(call, native, request)?,
        None => in_english(call, request)?,
    };
    found.notes.extend(notes);
    Ok(reply(call, &found, pages, size))
}

/// A search, and the pages of its reply.
type Searched<'a> = (Found<'a>, Vec<Quotable>);

fn in_english<'a>(call: &Call<'a>, request: Request<'a>) -> Result<Searched<'a>, Failure> {
    let mut found = retrieval::find_in_english(call, request)?;
    let pages = best_pages(call, &mut found).map_err(unreadable)?;
    Ok((found, pages))
}

/// The pages in the query's own language, with those of the usual search if that can make anything of it.
fn in_both_languages<'a>(
    call: &Call<'a>,
    mut native: Native<'a>,
    request: Request<'a>,
) -> Result<Searched<'a>, Failure> {
    let own_pages = best_pages(call, &mut native.found).map_err(unreadable)?;
    if native.standing == Standing::Alone {
        return Ok((native.found, own_pages));
    }
    let top = request.top;
    let (mut found, pages) = in_english(call, request)?;
    if native.standing == Standing::Following && !pages.is_empty() {
        return Ok((found, languages::join(pages, own_pages, top)));
    }
    // The leading pages were found by the words as typed.
    found
        .notes
        .retain(|note| !matches!(note, Note::SearchedFor(_)));
    Ok((found, languages::join(own_pages, pages, top)))
}

/// The arguments that a search for samples has too, checked.
pub fn request<'a>(call: &Call, arguments: &'a SearchArguments) -> Result<Request<'a>, Failure> {
    let scope = arguments.scope.as_deref();
    let locale = arguments.locale.as_deref();
    Request::new(call, &arguments.query, arguments.top, scope, locale)
}

/// The most bytes in the reply's text.
fn checked_size(max_tokens: Option<u32>) -> Result<usize, Failure> {
    let tokens = max_tokens.unwrap_or(DEFAULT_TOKENS);
    if !TOKENS.contains(&tokens) {
        let [least, most] = [TOKENS.start(), TOKENS.end()];
        let advice = format!("The argument `max_tokens` must be from {least} to {most}.");
        return Err(Failure::Invalid(advice));
    }
    Ok(tokens as usize * BYTES_A_TOKEN)
}

/// The pages of the reply, read and in order.
fn best_pages(call: &Call, found: &mut Found) -> file::Result<Vec<Quotable>> {
    let mut candidates = with_pins(found)?;
    let new_names = versions::new_names(call, found, &candidates)?;
    candidates.sort_by_key(|candidate| Precedence::of(call, candidate));
    let mut pages = passages::read_and_score(call, found, candidates)?;

    let is_old = |page: &ReadPage| found.source_of(&page.candidate).is_old(call.now);
    rivals::settle(&mut pages, is_old);

    // Pinned pages keep their own order.
    let score = |page: &ReadPage| {
        if page.candidate.is_pinned {
            0.0
        } else {
            page.score
        }
    };
    pages.sort_by(|a, b| score(b).total_cmp(&score(a)));
    pages.sort_by_key(|page| Precedence::of(call, &page.candidate));

    rivals::keep_first(&mut pages, found.request.top, is_old);

    let quotable = |page| Quotable {
        fit: versions::fit(call, &page, &new_names),
        page,
    };
    Ok(pages.into_iter().map(quotable).collect())
}

/// What decides a page's place before its score does.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    /// An upgrade spans versions, so a pinned page is first whichever it is for.
    Pinned,
    FitsVersion,
    OtherVersion,
}

impl Precedence {
    fn of(call: &Call, candidate: &Candidate) -> Self {
        let target = &call.target;
        if candidate.is_pinned {
            Self::Pinned
        } else if !target.is_chosen || target.version.fits(&candidate.record.versions) {
            Self::FitsVersion
        } else {
            Self::OtherVersion
        }
    }
}

/// Takes the candidates: those that the query names, and then those that were ranked.
fn with_pins(found: &mut Found) -> file::Result<Vec<Candidate>> {
    let pinned = pins::find(found)?;
    let mut ranked = mem::take(&mut found.ranking.candidates);
    if !pinned.unknown_codes.is_empty() {
        let note = Note::UnknownCodes(pinned.unknown_codes);
        found.notes.insert(0, note);
        // With nothing else to go on, any result would pass for that code's page.
        if pins::has_only_codes(&found.query) {
            ranked.clear();
        }
    }
    let mut candidates = pinned.candidates;
    candidates.extend(ranked);
    Ok(candidates)
}

/// A reply of at most `size` bytes. The notes and any APIs get their room first.
fn reply(call: &Call, found: &Found, mut pages: Vec<Quotable>, size: usize) -> Results {
    let reference = reference(call, &found.request);
    if let Some((_, hit)) = &reference {
        pages.retain(|own| urls::key(own.page.url()) != urls::key(&hit.url));
        pages.truncate(found.request.top - 1);
    }
    let mut api_hits = Vec::new();
    if reference.is_none() && !pages.iter().any(|own| own.page.candidate.is_pinned) {
        api_hits = apis::among_pages(call, found, pages.len(), size);
        api_hits.retain(|hit| {
            pages
                .iter()
                .all(|own| urls::key(own.page.url()) != urls::key(&hit.url))
        });
        pages.truncate(found.request.top - api_hits.len());
    }
    let notes = |has_other_versions| {
        let version = call
            .target
            .note_for_passages(has_other_versions, call.library.newest_stable());
        let mut notes = found.notes.clone();
        notes.push(version);
        notes
    };
    let notes_size = |has_other_versions| -> usize {
        notes(has_other_versions)
            .iter()
            .map(|note| note.to_string().len() + 2)
            .sum()
    };
    let reserved = notes_size(true).max(notes_size(false))
        + reference.as_ref().map_or(0, |(_, hit)| hit.size())
        + api_hits.iter().map(Hit::size).sum::<usize>();

    let weights = &found.ranking.fitted.after_reading;
    let mut quoted = quote::quote(&pages, weights, size.saturating_sub(reserved));
    if let Some((place, hit)) = reference {
        quoted.hits.insert(place.min(quoted.hits.len()), hit);
    }
    quoted.hits.extend(api_hits);
    Results {
        results: quoted.hits,
        notes: notes(quoted.has_other_versions),
    }
}

/// If the query names an API, its reference page, and where that belongs among the results.
fn reference(call: &Call, request: &Request) -> Option<(usize, Hit)> {
    let reference = lookup::reference(call, &request.essence.text)?;
    let is_wanted = request.scope.contains(&reference.url) && reference.place < request.top;
    let hit = Hit {
        title: reference.title,
        url: reference.url,
        snippet: reference.snippet,
        source: reference.origin,
        provenance: reference.provenance,
        section_url: None,
        explanation: Vec::new(),
    };
    is_wanted.then_some((reference.place, hit))
}
