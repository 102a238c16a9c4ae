//! Gets the text of the leading candidates. Learn's pages are fetched side by side, and one that does not
//! arrive in time keeps its extract. So are the pages whose copies in the library lack a sample.

use super::page::ReadPage;
use crate::call::Call;
use crate::origin::Origin;
use crate::retrieval::found::Found;
use crate::retrieval::rank::Candidate;
use crate::sources::learn::SHORT_WAIT;
use crate::text::address::address;
use crate::text::document::Document;
use crate::text::passages::{self, Options};
use crate::text::{anchors, releases};
use index::dotnet::urls;
use index::format::file::Result;
use index::markdown::has_gap;
use std::collections::BTreeSet;

/// How many local pages are read, beyond the number of results.
const SPARE_PAGES: usize = 7;
/// How many topics of the guide are read in any case.
const TOPICS: usize = 2;
/// The most pages that one search fetches.
const LEARN_PAGES: usize = 5;

/// The pages that are worth reading, each once.
pub fn leading(call: &Call, found: &Found, all: Vec<Candidate>) -> Result<Vec<ReadPage>> {
    let limit = found.request.top + SPARE_PAGES;
    let mut candidates = first_of_each_kind(found, without_repeats(found, &all), limit);
    candidates.extend(pages_of_topics(found, &candidates, &all)?);
    let documents = fetch(call, found, &candidates[..limit.min(candidates.len())]);
    let documents = documents.into_iter().chain(std::iter::repeat_with(|| None));
    let read = |(candidate, document)| read(call, found, candidate, document);
    candidates.into_iter().zip(documents).map(read).collect()
}

/// Of a page that both Learn and the library have, the library's copy takes the better place. A topic of the
/// guide has other text than the page whose URL it has, so it stays.
fn without_repeats(found: &Found, candidates: &[Candidate]) -> Vec<Candidate> {
    let origin = |candidate: &Candidate| found.source_of(candidate).origin();
    let mut seen = BTreeSet::new();
    let mut kept = Vec::new();
    for candidate in candidates {
        let url = &candidate.record.url;
        if !seen.insert((urls::key(url), origin(candidate) == Origin::Guide)) {
            continue;
        }
        let is_copy =
            |other: &&Candidate| origin(other) == Origin::Library && other.record.url == *url;
        let mut own = candidate.clone();
        if origin(candidate) == Origin::Learn
            && let Some(copy) = candidates.iter().find(is_copy)
        {
            own = copy.clone();
            own.features.learn_order = candidate.features.learn_order;
        }
        kept.push(own);
    }
    kept
}

/// Up to `limit` of the library's pages and as many of Learn's, since either kind may turn out to have nothing.
/// Topics of the guide are read if they are among the first of all, or the first of the guide's.
fn first_of_each_kind(found: &Found, candidates: Vec<Candidate>, limit: usize) -> Vec<Candidate> {
    let origins: Vec<_> = candidates
        .iter()
        .map(|own| found.source_of(own).origin())
        .collect();
    let is_wanted = |place: usize| {
        let earlier = origins[..place]
            .iter()
            .filter(|&&other| other == origins[place])
            .count();
        match origins[place] {
            Origin::Guide => place < limit || earlier < TOPICS,
            Origin::Library | Origin::Learn => earlier < limit,
        }
    };
    let numbered = candidates.into_iter().enumerate();
    numbered
        .filter(|(place, _)| is_wanted(*place))
        .map(|(_, candidate)| candidate)
        .collect()
}

/// The library's copies of the pages that the guide's topics among `chosen` point to, unless they are chosen too.
fn pages_of_topics(
    found: &Found,
    chosen: &[Candidate],
    all: &[Candidate],
) -> Result<Vec<Candidate>> {
    let is_topic = |candidate: &&Candidate| found.source_of(candidate).origin() == Origin::Guide;
    let mut pages = Vec::new();
    for topic in chosen.iter().filter(is_topic) {
        let key = urls::key(&topic.record.url);
        let is_its_page =
            |other: &Candidate| !is_topic(&other) && urls::key(&other.record.url) == key;
        if !chosen.iter().any(is_its_page) {
            let page = found.first_in_scope(all, |pages| pages.page_at(&key))?;
            pages.extend(page.filter(|page| found.source_of(page).origin() == Origin::Library));
        }
    }
    Ok(pages)
}

/// For each candidate, its page if it is among the best that need Learn, and came in time.
fn fetch(call: &Call, found: &Found, candidates: &[Candidate]) -> Vec<Option<Document>> {
    let mut documents: Vec<_> = candidates.iter().map(|_| None).collect();
    if !call.may_ask_learn {
        return documents;
    }
    let deadline = found
        .learn_deadline
        .unwrap_or_else(|| call.learn.deadline(SHORT_WAIT));
    let needs_learn = |(place, candidate): &(usize, &Candidate)| {
        let is_leading = *place < found.request.top;
        !found.is_local(candidate) || (is_leading && is_incomplete_copy(found, candidate))
    };
    let of_learn = candidates.iter().enumerate().filter(needs_learn);
    let wanted =
        of_learn.filter_map(|(place, candidate)| Some((place, address(&candidate.record.url)?)));
    let (places, urls): (Vec<_>, Vec<_>) = wanted.take(LEARN_PAGES).unzip();
    let replies = call.learn.pages(&urls, &call.target, deadline);
    for (place, reply) in places.into_iter().zip(replies) {
        documents[place] = reply.ok();
    }
    documents
}

/// Whether this is the library's copy of a page of Learn, and lacks a sample or an include.
fn is_incomplete_copy(found: &Found, candidate: &Candidate) -> bool {
    let source = found.source_of(candidate);
    let is_public_set = source.origin() == Origin::Library && !source.is_private();
    if !is_public_set || !candidate.record.url.starts_with(urls::LEARN) {
        return false;
    }
    let mut stored = source.pages().text(&candidate.record);
    let contents = stored.contents();
    let text = contents.and_then(|contents| stored.markdown(0..contents.len));
    text.is_ok_and(|text| has_gap(&text))
}

fn read(
    call: &Call,
    found: &Found,
    candidate: Candidate,
    fetched: Option<Document>,
) -> Result<ReadPage> {
    let record = &candidate.record;
    let source = found.source_of(&candidate);
    let mut stored = source.pages().text(record);
    let contents = stored.contents()?;
    let wanted = call.target.for_page(&record.url);

    let origin = match fetched {
        Some(_) => Origin::Learn,
        None => source.origin(),
    };
    let (markdown, mut provenance, mut written_for) = match fetched {
        Some(document) => {
            let written_for = document.other_version();
            (document.markdown, document.provenance, written_for)
        }
        None => {
            let text = stored.markdown(0..contents.len)?;
            let (markdown, written_for) = anchors::select(wanted, &text, &record.versions);
            (markdown, source.provenance(call.now), written_for)
        }
    };
    call.note_other_version(source.package(), &mut provenance);
    if let Some(version) = written_for {
        provenance += &format!("; written for {version}, not {wanted}");
    } else if let Some(asked) = call.target.major_for(&record.url)
        && let Some(release) = releases::of_page(&record.url).filter(|&release| release > asked)
    {
        let [later, own] = [release, asked].map(|major| releases::name(&record.url, major));
        provenance += &format!("; written for {later}, not {own}");
        written_for = Some(index::dotnet::version::Version::net(release));
    }

    let options = Options {
        language: found.language,
        cuts_code: found.request.code_languages.is_none(),
    };
    let mut passages = passages::split(&markdown, options);
    if passages.all.is_empty() {
        passages = passages::split(&contents.summary, options);
    }
    Ok(ReadPage {
        origin,
        is_of_guide: origin == Origin::Guide,
        title: contents.title,
        provenance,
        is_other_version: written_for.is_some(),
        passages,
        features: Vec::new(),
        scores: Vec::new(),
        score: 0.0,
        candidate,
    })
}
