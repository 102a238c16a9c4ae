//! Works out the finalists' features from their records and the positions of the query's terms.

use super::areas::Demotions;
use super::candidate::Candidate;
use super::features::Features;
use super::keywords::KeywordScores;
use super::matches::{Match, read_each};
use super::plan::Plan;
use super::products::{Named, Relation};
use super::weights::{HALF_WORTH_PLACE, USUAL_WORDS};
use super::{links, positions};
use crate::origin::Origin;
use crate::retrieval::scoped::ScopedSource;
use crate::target::Target;
use crate::text::releases;
use index::format::file::Result;
use index::format::pages::Field;

/// Keeps finalists that have none of the terms from dividing by zero.
const MIN_BEST_KEYWORDS: f32 = 1e-6;
const TUTORIAL_URL_PARTS: [&str; 5] = [
    "tutorial",
    "walkthrough",
    "quickstart",
    "get-started",
    "getting-started",
];

/// All that the features of one search's pages depend on.
pub struct Measurer<'a> {
    pub sources: &'a [ScopedSource<'a>],
    pub plan: &'a Plan,
    pub keywords: &'a [KeywordScores<'a>],
    pub asked_areas: u16,
    pub products: Named,
    pub target: &'a Target,
}

impl Measurer<'_> {
    /// The finalists as candidates, in the same order.
    pub fn candidates(&self, finalists: &[Match]) -> Result<Vec<Candidate>> {
        let records = read_each(finalists, self.sources, |_, set, pages| set.records(pages))?;
        let term_positions = read_each(finalists, self.sources, |source, set, pages| {
            set.positions(pages, &self.keywords[source].postings)
        })?;
        let citations = links::citations(finalists, &records);
        let keyword_scores = finalists.iter().map(|found| found.keywords);
        let best_keywords = keyword_scores.fold(MIN_BEST_KEYWORDS, f32::max);

        let mut candidates = Vec::with_capacity(finalists.len());
        for (number, (record, forms)) in records.into_iter().zip(term_positions).enumerate() {
            let found = &finalists[number];
            let placement = positions::measure(&self.plan.terms, forms, &record.section_starts);
            let features = Features {
                keywords: found.keywords / best_keywords,
                meaning: found.meaning,
                sentence: found.sentence,
                best_section: placement.best_section,
                word_pairs: placement.word_pairs,
                cited: citations[number],
                ..self.kind_of_page(found, &record.url)
            };
            candidates.push(Candidate {
                features,
                ..Candidate::unranked(found.source, found.page, record)
            });
        }
        Ok(candidates)
    }

    /// The features that do not depend on how well the page matches.
    fn kind_of_page(&self, found: &Match, url: &str) -> Features {
        let source = &self.sources[found.source];
        let demotions = Demotions::new(found.areas, self.asked_areas);
        let relation = self.products.relation(url);
        let release = releases::of_page(url);
        let asked = self.target.major_for(url);
        let is_tutorial = TUTORIAL_URL_PARTS.iter().any(|part| url.contains(part));
        Features {
            length: length(source, found.page),
            legacy_area: demotions.legacy_area,
            other_product: demotions.other_product,
            side_topic: demotions.side_topic,
            named_product: f32::from(relation == Relation::Named),
            rival_product: f32::from(relation == Relation::Rival),
            tutorial: f32::from(is_tutorial),
            own_release: f32::from(asked.is_some() && release == asked),
            later_release: f32::from(asked.is_some() && release > asked),
            hub_page: demotions.hub_page,
            learn_order: source.own_place(found.page).map_or(0.0, worth_of_place),
            guide: f32::from(source.origin() == Origin::Guide),
            ..Features::default()
        }
    }
}

/// Only the library has whole pages, so any other counts as one of the usual length.
fn length(source: &ScopedSource, page: u32) -> f32 {
    if source.origin() != Origin::Library {
        return 0.0;
    }
    let words = source.pages().stats(page).lengths[Field::Body as usize];
    // A team's short page is as likely to answer as a long one.
    let floor = if source.is_private() {
        USUAL_WORDS
    } else {
        USUAL_WORDS / 8.0
    };
    (f32::from(words).max(floor) / USUAL_WORDS).ln()
}

fn worth_of_place(place: usize) -> f32 {
    HALF_WORTH_PLACE / (HALF_WORTH_PLACE + place as f32)
}
