//! `search_dotnet_docs`: turns ranked pages into results.

use crate::rank::Candidate;
use crate::sources::Found;
use crate::{Call, Failure, Question, fetch, snippet, unreadable};
use index::file;
use index::urls::{self, LEARN};
use serde::Serialize;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;

/// Guide topics after this many are cut short, so that a default reply stays under 8 KB.
const WHOLE_TOPICS: usize = 1;

#[derive(Debug, Default, Serialize)]
pub struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
    pub source: String,
    pub provenance: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section_url: Option<String>,
    #[serde(skip)]
    pub explanation: Vec<(String, f32)>,
}

#[derive(Debug, Serialize)]
pub struct Results {
    pub results: Vec<Hit>,
    pub notes: Vec<String>,
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // What changes how the results should be read comes before them.
        let (first, last): (Vec<_>, Vec<_>) = self
            .notes
            .iter()
            .map(String::as_str)
            .partition(|note| note.starts_with("Unknown"));
        first
            .iter()
            .try_for_each(|note| writeln!(out, "{note}\n"))?;
        for (
            number,
            Hit {
                title,
                url,
                snippet,
                source,
                provenance,
                section_url,
                ..
            },
        ) in (1..).zip(&self.results)
        {
            match section_url {
                Some(topic) if source == "guide" => writeln!(
                    out,
                    "## {number}. {title}\nMicrosoft's page: {url}\nSource: {provenance} ({topic})"
                )?,
                _ => writeln!(
                    out,
                    "## {number}. {title}\n{}\nSource: {provenance}",
                    section_url.as_ref().unwrap_or(url)
                )?,
            }
            writeln!(out, "\n{snippet}\n")?;
        }
        out.write_str(&last.join("\n"))
    }
}

impl Call<'_> {
    pub fn search(&self, question: &Question, locale: Option<&str>) -> Result<Results, Failure> {
        let from_learn = OnceCell::new();
        let mut found = self.find(question, locale, 0, &from_learn)?;
        let mut candidates = pinned(&mut found).map_err(unreadable)?;
        // An upgrade spans versions. Otherwise a page of another version follows those that fit.
        let fits = |candidate: &Candidate| {
            self.target.version.fits(&candidate.card.versions) || !self.target.is_chosen
        };
        let (fitting, others): (Vec<_>, Vec<_>) = std::mem::take(&mut found.ranking.candidates)
            .into_iter()
            .partition(fits);
        candidates.extend(fitting.into_iter().chain(others));

        let (mut hits, mut seen) = (Vec::<Hit>::new(), BTreeSet::new());
        for candidate in &candidates {
            if hits.len() < found.top && seen.insert(urls::key(&candidate.card.url)) {
                // Of a page that both have, the library's copy can give the passage that answers.
                let is_local_copy = |other: &&Candidate| {
                    found.sources[other.source].set.is_some()
                        && other.card.url == candidate.card.url
                };
                let shown = candidates.iter().find(is_local_copy).unwrap_or(candidate);
                let hit = self.hit(&found, shown, hits.len()).map_err(unreadable)?;
                hits.push(Hit {
                    explanation: candidate.explanation(),
                    ..hit
                });
            }
        }
        if let Some((place, hit)) = self
            .reference_hit(&question.query)
            .filter(|(_, hit)| found.scope.contains(&hit.url))
        {
            hits.retain(|other| urls::key(&other.url) != urls::key(&hit.url));
            hits.insert(place.min(hits.len()), hit);
            hits.truncate(found.top);
        }
        // The last step of every search, whatever the sources claimed.
        hits.retain(|hit| found.scope.contains(&hit.url));
        if hits.is_empty() {
            let what = if found.scope.is_default {
                ".NET"
            } else {
                &found.scope.name
            };
            found.notes.insert(0, format!("No {what} documentation matches. If the question is about {what}, name the product or the API, or try other words."));
        }
        Ok(Results {
            results: hits,
            notes: found.notes,
        })
    }

    fn hit(&self, found: &Found, candidate: &Candidate, place: usize) -> file::Result<Hit> {
        let card = &candidate.card;
        let mut text = found.sources[candidate.source].pages.text(card);
        let contents = text.contents()?;
        let (source, mut provenance) = found.label(candidate.source);
        let wanted = self.target.for_page(&card.url);
        let version = wanted.nearest_in(&card.versions);
        if version != wanted {
            provenance += &format!("; written for {version}, not {wanted}");
        }
        let (snippet, section_url) = match source.as_str() {
            "learn" => (text.markdown(0..contents.len)?, None),
            "guide" => {
                let topic = text.markdown(0..contents.len)?;
                let text = if place < WHOLE_TOPICS {
                    topic.trim().into()
                } else {
                    snippet::passage(&topic, &[])
                };
                (
                    text,
                    Some(urls::key(&card.url).replace(LEARN, fetch::GUIDE_URL)),
                )
            }
            _ => {
                let (text, anchor) =
                    snippet::best(&mut text, &contents, candidate, found, version)?;
                (text, anchor.map(|anchor| format!("{}#{anchor}", card.url)))
            }
        };
        Ok(Hit {
            title: contents.title,
            url: card.url.clone(),
            snippet,
            source,
            provenance,
            section_url,
            explanation: Vec::new(),
        })
    }
}

/// The pages that a query names outright: those of its diagnostic codes, or of the versions of an upgrade.
fn pinned(found: &mut Found) -> file::Result<Vec<Candidate>> {
    let mut pinned = Vec::new();
    let mut pin = |page_in: &dyn Fn(&index::pages::PageSet) -> file::Result<Option<u32>>| {
        for (number, source) in found.sources.iter().enumerate() {
            if let Some(page) = page_in(source.pages)?
                .filter(|page| source.ranges.iter().any(|range| range.contains(page)))
            {
                let ranked = found
                    .ranking
                    .candidates
                    .iter()
                    .find(|ranked| (ranked.source, ranked.page) == (number, page));
                pinned.push(ranked.cloned().unwrap_or(Candidate::unranked(
                    number,
                    page,
                    source.pages.card(page)?,
                )));
                return Ok(true);
            }
        }
        Ok::<_, file::Error>(false)
    };
    for path in found.upgrade.iter().flat_map(|upgrade| upgrade.paths()) {
        pin(&|pages| pages.page_at(&format!("{LEARN}/{path}/")))?;
    }
    let mut unknown = Vec::new();
    for code in &found.query.codes {
        if !pin(&|pages| pages.page_of_code(code))?
            && !found.ranking.terms.iter().any(|(term, _)| term == code)
        {
            unknown.push(code.to_uppercase());
        }
    }
    if !unknown.is_empty() {
        found.notes.insert(
            0,
            format!(
                "Unknown diagnostic code: no page searched has {}.",
                unknown.join(" or ")
            ),
        );
        // With nothing else to go on, any result would pass for that code's page.
        let is_label = |term: &&crate::query::Term| {
            found.query.codes.contains(&term.text)
                || ["error", "warn", "compil"].contains(&term.text.as_str())
        };
        if found.query.terms.iter().all(|term| is_label(&term)) {
            found.ranking.candidates.clear();
        }
    }
    Ok(pinned)
}
