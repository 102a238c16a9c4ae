//! The one ranker. The library's sets, the guide and Learn's hits all reach it as indexed pages.
//!
//! Each step costs more a page than the one before, and looks at fewer:
//!
//! ```text
//! every page in scope   keywords (BM25F) and the sentence model, less a penalty for areas not asked for
//! the best 200          plus closeness by word vectors
//! the best 40           a weighted sum of the features that need no text
//! ```
//!
//! The best of those are then read, and ordered again by their passages. Learn's hits are never dropped on
//! the way. Every constant is in [`weights`] or [`fitted`].

mod areas;
mod candidate;
mod features;
mod fitted;
mod keywords;
mod links;
mod matches;
mod measure;
mod plan;
mod pool;
mod positions;
mod products;
mod topic;
mod weights;

pub use candidate::Candidate;
pub use features::{Features, Fitted, TopicSigns};
pub use plan::WeightedTerm;

use crate::origin::Origin;
use crate::retrieval::query::Query;
use crate::retrieval::query::intent::Intent;
use crate::retrieval::scoped::{self, ScopedSource};
use crate::target::Target;
use index::format::file::Result;
use index::vectors::Vector;
use matches::{Match, best_first, keep_best, read_each};
use meaning::Meaning;
use measure::Measurer;
use plan::{Plan, TermPostings};
use weights::{FINALISTS, MIN_TOPICS, STRONG_SECTION, early};

/// What a call wants beyond its query's words.
pub struct Wanted<'a> {
    /// The version that the answer should fit.
    pub target: &'a Target,
    /// The sentence model's reading of the query, if there is a model.
    pub meaning: Option<&'a Meaning>,
    /// A bit for each area that the version or the project's language asks for.
    pub areas: u16,
    /// If given, only Learn's hits and pages with code in a language whose bit this has.
    pub code_languages: Option<u16>,
}

/// The best pages for a query, and how good they are.
pub struct Ranking {
    /// The best first.
    pub candidates: Vec<Candidate>,
    /// The terms that they were ranked by.
    pub terms: Vec<WeightedTerm>,
    /// The weights that they were ranked by.
    pub fitted: &'static Fitted,
    /// What `is_off_topic` was judged by, unless the query is surely on topic.
    pub signs: Option<TopicSigns>,
    /// The candidates are likely to be chance matches.
    pub is_off_topic: bool,
    /// The library's first candidate, if nothing was respelt and it has most of the query in one section.
    pub strong: Option<usize>,
}

/// Orders the pages of all the sources together.
pub fn rank(query: &Query, sources: &[ScopedSource], wanted: &Wanted) -> Result<Ranking> {
    let intent = Intent::of(query);
    let asked_areas = intent.areas | wanted.areas;
    let fitted = match wanted.meaning {
        Some(_) => &fitted::WITH_MODEL,
        None => &fitted::WITHOUT_MODEL,
    };

    let terms = query.all_terms();
    let lists = sources.iter().map(|source| source.pages().postings(&terms));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    let postings = TermPostings::new(terms, &lists, scoped::page_count(sources));
    let plan = Plan::new(query, &postings);
    let keywords = keywords::score(&plan, &postings, sources);

    let sentence = wanted.meaning.map(|meaning| &meaning.pages);
    let mut pool = pool::choose(
        sources,
        &keywords,
        asked_areas,
        wanted.code_languages,
        sentence,
    )?;
    add_meaning(&mut pool.local, sources, &plan.vector)?;
    add_meaning(&mut pool.topics, sources, &plan.vector)?;
    add_meaning(&mut pool.from_learn, sources, &plan.vector)?;

    let mut finalists = pool.local;
    keep_best(&mut finalists, FINALISTS);
    keep_best(
        &mut pool.topics,
        MIN_TOPICS.max(FINALISTS - finalists.len()),
    );
    finalists.extend(pool.topics);
    finalists.sort_unstable_by(best_first);
    let evidence = topic::Evidence {
        intent: &intent,
        known_share: plan.known_share,
        sounds_right: wanted.meaning.map_or(0.0, |meaning| meaning.topic),
        agreement: topic::agreement(&finalists, sources)?,
    };
    finalists.extend(pool.from_learn);

    let measurer = Measurer {
        sources,
        plan: &plan,
        keywords: &keywords,
        asked_areas,
        products: products::Named::by(query),
        target: wanted.target,
    };
    let mut candidates = measurer.candidates(&finalists)?;
    let score = |candidate: &Candidate| candidate.features.score(&fitted.before_reading);
    candidates.sort_by(|a, b| score(b).total_cmp(&score(a)));

    let is_of_library = |found: &Candidate| sources[found.source].origin() == Origin::Library;
    let is_strong = |&place: &usize| {
        let share = plan.known_share * candidates[place].features.best_section;
        query.mended.is_empty() && share >= STRONG_SECTION
    };
    let signs = evidence.signs(&candidates, sources);
    Ok(Ranking {
        strong: candidates.iter().position(is_of_library).filter(is_strong),
        is_off_topic: signs.is_some_and(|signs| topic::is_off_topic(&signs, &fitted.topic)),
        signs,
        fitted,
        candidates,
        terms: plan.terms,
    })
}

/// Adds to each score how close the page is to the sum of the query's word vectors.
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
