//! `search_dotnet_docs`: turns ranked pages into results.

use super::lookup;
use crate::call::Call;
use crate::failure::unreadable;
use crate::note::{self, Note};
use crate::origin::Origin;
use crate::retrieval::found::Found;
use crate::retrieval::rank::Candidate;
use crate::retrieval::request::Request;
use crate::retrieval::{self, excerpt, pins};
use crate::text::address::GUIDE_URL;
use index::dotnet::urls::{self, LEARN};
use index::format::file;
use interface::tools::SearchArguments;
use mcp::tool::Failure;
use serde::Serialize;
use std::collections::BTreeSet;
use std::{fmt, mem};

/// Guide topics after this many are cut short, so that a default reply stays under 8 KB.
const WHOLE_TOPICS: usize = 1;

/// One result of a search.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// The page's title.
    pub title: String,
    /// The page's URL. For a guide topic, that of Microsoft's page on the subject.
    pub url: String,
    /// The passage that answers.
    pub snippet: String,
    /// The kind of source that gave it.
    pub source: Origin,
    /// Where the text is from, and how old it is.
    pub provenance: String,
    /// Where the passage itself is, if that is more exact than `url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section_url: Option<String>,
    /// What each feature added to its score, by name.
    #[serde(skip)]
    pub explanation: Vec<(String, f32)>,
}

/// The reply to a search. `Display` gives its text.
#[derive(Debug, Serialize)]
pub struct Results {
    /// The best first.
    pub results: Vec<Hit>,
    /// How the reply came about.
    pub notes: Vec<Note>,
}

impl fmt::Display for Hit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.title)?;
        match &self.section_url {
            Some(topic) if self.source == Origin::Guide => {
                writeln!(out, "Microsoft's page: {}", self.url)?;
                writeln!(out, "Source: {} ({topic})", self.provenance)?;
            }
            section_url => {
                writeln!(out, "{}", section_url.as_ref().unwrap_or(&self.url))?;
                writeln!(out, "Source: {}", self.provenance)?;
            }
        }
        writeln!(out, "\n{}", self.snippet)
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for note in self.notes.iter().filter(|note| note.comes_first()) {
            writeln!(out, "{note}\n")?;
        }
        for (number, hit) in (1..).zip(&self.results) {
            writeln!(out, "## {number}. {hit}")?;
        }
        note::write_lines(out, self.notes.iter().filter(|note| !note.comes_first()))
    }
}

/// Searches for pages.
pub fn run(call: &Call, arguments: &SearchArguments) -> Result<Results, Failure> {
    let request = Request::new(
        call,
        &arguments.query,
        arguments.top,
        arguments.scope.as_deref(),
        arguments.locale.as_deref(),
    )?;
    let mut found = retrieval::find(call, request)?;
    let candidates = in_final_order(call, &mut found).map_err(unreadable)?;
    let mut hits = first_hits(call, &found, &candidates).map_err(unreadable)?;
    add_reference(call, &arguments.query, &found.request, &mut hits);

    // The last step of every search, whatever the sources claimed.
    let scope = found.request.scope;
    hits.retain(|hit| scope.contains(&hit.url));
    let mut notes = found.notes;
    if hits.is_empty() {
        notes.insert(0, Note::NoMatch { scope: scope.name });
    }
    Ok(Results {
        results: hits,
        notes,
    })
}

/// Takes the candidates: those that the query names, those that fit the version, and then the rest.
fn in_final_order(call: &Call, found: &mut Found) -> file::Result<Vec<Candidate>> {
    let pinned = pins::find(found)?;
    let mut ranked = mem::take(&mut found.ranking.candidates);
    if !pinned.unknown_codes.is_empty() {
        found
            .notes
            .insert(0, Note::UnknownCodes(pinned.unknown_codes));
        // With nothing else to go on, any result would pass for that code's page.
        if pins::has_only_codes(&found.query) {
            ranked.clear();
        }
    }
    // An upgrade spans versions, so pinned pages stay first whichever they are for.
    let target = &call.target;
    let fits = |page: &Candidate| !target.is_chosen || target.version.fits(&page.record.versions);
    let (fitting, others): (Vec<_>, Vec<_>) = ranked.into_iter().partition(fits);
    let mut candidates = pinned.candidates;
    candidates.extend(fitting);
    candidates.extend(others);
    Ok(candidates)
}

/// A hit for each of the first pages, each page once.
fn first_hits(call: &Call, found: &Found, candidates: &[Candidate]) -> file::Result<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut seen = BTreeSet::new();
    for candidate in candidates {
        if hits.len() == found.request.top {
            break;
        }
        let url = &candidate.record.url;
        if !seen.insert(urls::key(url)) {
            continue;
        }
        // Of a page that both have, the library's copy can give the passage that answers.
        let shown = found.local_copy(url, candidates).unwrap_or(candidate);
        let mut hit = hit(call, found, shown, hits.len())?;
        hit.explanation = candidate.explanation();
        hits.push(hit);
    }
    Ok(hits)
}

fn hit(call: &Call, found: &Found, candidate: &Candidate, place: usize) -> file::Result<Hit> {
    let record = &candidate.record;
    let source = found.source_of(candidate);
    let mut text = source.pages().text(record);
    let contents = text.contents()?;

    let mut provenance = source.provenance(call.now);
    let wanted = call.target.for_page(&record.url);
    let version = wanted.nearest_in(&record.versions);
    if version != wanted {
        provenance += &format!("; written for {version}, not {wanted}");
    }

    let (snippet, section_url) = match source.origin() {
        Origin::Learn => (text.markdown(0..contents.len)?, None),
        Origin::Guide => {
            let topic = text.markdown(0..contents.len)?;
            let topic_url = urls::key(&record.url).replace(LEARN, GUIDE_URL);
            (guide_snippet(&topic, place), Some(topic_url))
        }
        Origin::Library => {
            let excerpt = excerpt::best(&mut text, &contents, candidate, found, version)?;
            let section_url = excerpt
                .anchor
                .map(|anchor| format!("{}#{anchor}", record.url));
            (excerpt.text, section_url)
        }
    };
    Ok(Hit {
        title: contents.title,
        url: record.url.clone(),
        snippet,
        source: source.origin(),
        provenance,
        section_url,
        explanation: Vec::new(),
    })
}

fn guide_snippet(topic: &str, place: usize) -> String {
    if place < WHOLE_TOPICS {
        topic.trim().into()
    } else {
        excerpt::passage(topic, &[])
    }
}

/// If the query names an API, puts its reference page among the hits.
fn add_reference(call: &Call, query: &str, request: &Request, hits: &mut Vec<Hit>) {
    let Some(reference) = lookup::reference(call, query) else {
        return;
    };
    if !request.scope.contains(&reference.url) {
        return;
    }
    let key = urls::key(&reference.url);
    hits.retain(|other| urls::key(&other.url) != key);
    let hit = Hit {
        title: reference.title,
        url: reference.url,
        snippet: reference.snippet,
        source: reference.origin,
        provenance: reference.provenance,
        section_url: None,
        explanation: Vec::new(),
    };
    hits.insert(reference.place.min(hits.len()), hit);
    hits.truncate(request.top);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_code_is_told_before_the_results() {
        let hit = Hit {
            title: "Title".into(),
            url: "page".into(),
            snippet: "Text.".into(),
            source: Origin::Guide,
            provenance: "guide".into(),
            section_url: Some("topic".into()),
            explanation: Vec::new(),
        };
        let results = Results {
            results: vec![hit],
            notes: vec![
                Note::SearchedFor("words".into()),
                Note::UnknownCodes(vec!["CS9999".into()]),
            ],
        };
        let text = "Unknown diagnostic code: no page searched has CS9999.\n\n\
                    ## 1. Title\nMicrosoft's page: page\nSource: guide (topic)\n\nText.\n\n\
                    Searched for: words.";
        assert_eq!(results.to_string(), text);
    }
}
