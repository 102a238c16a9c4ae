//! The one ranker. The library's sets, the guide and Learn's hits all reach it as indexed pages.
//!
//! Each step costs more a page than the one before, and looks at fewer:
//!
//! ```text
//! every page in scope   keywords (BM25F), less a penalty for areas not asked for    keywords, pool
//! the best 200          plus closeness in meaning
//! the best 30           a weighted sum of all the features                          features
//! ```
//!
//! Learn's hits are never dropped on the way. Every constant is in [`weights`].

mod areas;
mod candidate;
mod features;
mod keywords;
mod links;
mod matches;
mod plan;
mod pool;
mod positions;
mod topic;
mod weights;

pub use candidate::Candidate;

use crate::retrieval::query::Query;
use crate::retrieval::query::intent::Intent;
use crate::retrieval::scoped::{self, ScopedSource};
use areas::Demotions;
use features::Features;
use index::format::file::Result;
use index::vectors::Vector;
use keywords::KeywordScores;
use matches::{Match, best_first, keep_best, read_each};
use plan::{Plan, TermPostings};
use weights::{FINALISTS, HALF_WORTH_PLACE, STRONG_SECTION, early};

/// Keeps finalists that have none of the terms from dividing by zero.
const MIN_BEST_KEYWORDS: f32 = 1e-6;

/// What a call wants beyond its query.
pub struct Wanted {
    /// A bit for each area that the version asks for.
    pub areas: u16,
    /// If given, only Learn's hits and pages with code in a language whose bit this has.
    pub code_languages: Option<u16>,
}

/// A term that some page has, or another translation of one.
pub struct FoundTerm {
    /// The stem.
    pub text: String,
    /// Its share of the query.
    pub share: f32,
}

/// The best pages for a query, and how good they are.
pub struct Ranking {
    /// The best first.
    pub candidates: Vec<Candidate>,
    /// The terms that they were ranked by.
    pub terms: Vec<FoundTerm>,
    /// The candidates are likely to be chance matches.
    pub is_off_topic: bool,
    /// Nothing was respelt, and the first candidate has most of the query in one section.
    pub is_strong: bool,
}

/// Orders the pages of all the sources together.
pub fn rank(query: &Query, sources: &[ScopedSource], wanted: &Wanted) -> Result<Ranking> {
    let intent = Intent::of(query);
    let asked_areas = intent.areas | wanted.areas;

    let terms = query.all_terms();
    let lists = sources.iter().map(|source| source.pages().postings(&terms));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    let postings = TermPostings::new(terms, &lists, scoped::page_count(sources));
    let plan = Plan::new(query, &postings);
    let keywords = keywords::score(&plan, &postings, sources);

    let mut pool = pool::choose(sources, &keywords, asked_areas, wanted.code_languages);
    add_meaning(&mut pool.local, sources, &plan.vector)?;
    add_meaning(&mut pool.from_learn, sources, &plan.vector)?;

    let mut finalists = pool.local;
    keep_best(&mut finalists, FINALISTS);
    finalists.sort_unstable_by(best_first);
    let signs = topic::Signs {
        intent: &intent,
        known_share: plan.known_share,
        agreement: topic::agreement(&finalists, sources)?,
    };
    finalists.extend(pool.from_learn);

    let mut candidates = measure(&finalists, sources, &plan, &keywords, asked_areas)?;
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));

    let has_strong_section =
        |first: &Candidate| plan.known_share * first.features.best_section >= STRONG_SECTION;
    let is_strong = query.mended.is_empty() && candidates.first().is_some_and(has_strong_section);
    Ok(Ranking {
        is_off_topic: signs.is_off_topic(&candidates, sources),
        is_strong,
        candidates,
        terms: found_terms(plan),
    })
}

/// Adds to each score how close the page is in meaning to the query.
fn add_meaning(matches: &mut [Match], sources: &[ScopedSource], query: &Vector) -> Result<()> {
    let meanings: Vec<f32> = read_each(matches, sources, |_, set, pages| {
        Ok(set.vectors(pages)?.map(|page| page.dot(query)).collect())
    })?;
    for (found, meaning) in matches.iter_mut().zip(meanings) {
        found.meaning = meaning;
        found.score += early::MEANING * meaning;
    }
    Ok(())
}

/// Reads each finalist's record and positions, and works out its features.
fn measure(
    finalists: &[Match],
    sources: &[ScopedSource],
    plan: &Plan,
    keywords: &[KeywordScores],
    asked_areas: u16,
) -> Result<Vec<Candidate>> {
    let records = read_each(finalists, sources, |_, set, pages| set.records(pages))?;
    let term_positions = read_each(finalists, sources, |source, set, pages| {
        set.positions(pages, &keywords[source].postings)
    })?;
    let citations = links::citations(finalists, &records);
    let keyword_scores = finalists.iter().map(|found| found.keywords);
    let best_keywords = keyword_scores.fold(MIN_BEST_KEYWORDS, f32::max);

    let mut candidates = Vec::with_capacity(finalists.len());
    for (number, (record, forms)) in records.into_iter().zip(term_positions).enumerate() {
        let found = &finalists[number];
        let placement = positions::measure(&plan.terms, forms, &record.section_starts);
        let demotions = Demotions::new(found.areas, asked_areas);
        let own_place = sources[found.source].own_place(found.page);
        let features = Features {
            keywords: found.keywords / best_keywords,
            meaning: found.meaning,
            best_section: placement.best_section,
            word_pairs: placement.word_pairs,
            cited: citations[number],
            legacy_area: demotions.legacy_area,
            other_product: demotions.other_product,
            side_topic: demotions.side_topic,
            hub_page: demotions.hub_page,
            learn_order: own_place.map_or(0.0, worth_of_place),
        };
        candidates.push(Candidate {
            source: found.source,
            page: found.page,
            record,
            section_scores: placement.section_scores,
            features,
        });
    }
    Ok(candidates)
}

fn worth_of_place(place: usize) -> f32 {
    HALF_WORTH_PLACE / (HALF_WORTH_PLACE + place as f32)
}

fn found_terms(plan: Plan) -> Vec<FoundTerm> {
    let mut found = Vec::new();
    for term in plan.terms {
        let share = term.share;
        found.extend(term.forms.into_iter().map(|text| FoundTerm { text, share }));
    }
    found
}
