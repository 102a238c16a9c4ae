//! Works out each passage's features: what it, its neighbours, its section and its page have of the query.

use super::features::{self, PassageFeatures};
use super::matcher::{ByTerm, Matcher, Stemmer, Summary};
use super::page::ReadPage;
use crate::retrieval::found::Found;
use crate::text::passages::Passages;
use index::format::file::Result;
use meaning::Model;

/// What the title and headings count for in a passage's vector, as when the table was fitted.
const CONTEXT_WEIGHT: f32 = 1.5;
/// BM25's k1 and b, and the usual number of stems in a passage.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
const USUAL_LENGTH: f32 = 30.0;

/// Something of a page's title, of each heading and of each passage.
struct Parts<T> {
    title: T,
    headings: Vec<T>,
    passages: Vec<T>,
}

/// Gives each page the features of its passages, and those of its own that need its text.
pub fn all(pages: &mut [ReadPage], found: &Found, model: Option<&Model>) -> Result<()> {
    let mut stemmer = Stemmer::default();
    let stems: Vec<_> = pages
        .iter()
        .map(|page| stems_of(page, &mut stemmer))
        .collect();
    let query = found.meaning.as_ref().map(|meaning| meaning.passages);
    let matcher = Matcher::new(stemmer, &found.ranking.terms, model.zip(query))?;

    for (page, stems) in pages.iter_mut().zip(stems) {
        let summarise = |stems| matcher.summary(stems);
        let summaries = Parts {
            title: summarise(stems.title),
            headings: stems.headings.into_iter().map(summarise).collect(),
            passages: stems.passages.into_iter().map(summarise).collect(),
        };
        let mut passages = of_passages(&page.passages, &summaries, &matcher);
        for passage in &mut passages {
            passage.has_model = f32::from(query.is_some());
        }
        let own = &mut page.candidate.features;
        own.closest_passage = best(&passages, |passage| passage.closeness);
        own.whole_text = best(&passages, |passage| passage.page_closeness);
        own.title_meaning = matcher.closeness(&summaries.title.vector);
        let every = summaries
            .passages
            .iter()
            .chain(&summaries.headings)
            .chain([&summaries.title]);
        own.unfamiliar_terms = matcher.unfamiliar_share(every);
        page.features = passages;
    }
    Ok(())
}

fn stems_of<'t>(page: &'t ReadPage, stemmer: &mut Stemmer<'t>) -> Parts<Vec<u32>> {
    let Passages { sections, all } = &page.passages;
    Parts {
        title: stemmer.stems(&page.title),
        headings: sections
            .iter()
            .map(|section| stemmer.stems(&section.heading))
            .collect(),
        passages: all
            .iter()
            .map(|passage| stemmer.stems(&passage.text))
            .collect(),
    }
}

fn best(passages: &[PassageFeatures], feature: fn(&PassageFeatures) -> f32) -> f32 {
    passages.iter().map(feature).reduce(f32::max).unwrap_or(0.0)
}

/// The share of a text's stems that are terms of the query.
fn share_asked(summary: &Summary) -> f32 {
    summary.counts.iter().sum::<f32>() / summary.length.max(1.0)
}

fn of_passages(
    page: &Passages,
    summaries: &Parts<Summary>,
    matcher: &Matcher,
) -> Vec<PassageFeatures> {
    let rarities = rarities(&summaries.passages);
    let mut whole = Summary::default();
    let mut passages = Vec::with_capacity(page.all.len());
    for run in page.all.chunk_by(|a, b| a.section == b.section) {
        let first = passages.len();
        let owns = &summaries.passages[first..first + run.len()];
        let section = Section::new(page, run[0].section, owns, summaries, matcher);
        for (place, own) in owns.iter().enumerate() {
            let form = features::of_form(page, first + place);
            passages.push(section.features(own, &rarities, form));
        }
        add_neighbours(&mut passages[first..]);
        whole.add(&section.all, 1.0);
    }

    let page_closeness = matcher.closeness(&whole.vector);
    let best_closeness = best(&passages, |passage| passage.closeness);
    let best_terms = best(&passages, |passage| passage.like_in_context);
    let best_section = best(&passages, |passage| passage.section_closeness);
    let best_section_terms = best(&passages, |passage| passage.section_terms);
    for passage in &mut passages {
        passage.page_closeness = page_closeness;
        passage.lag = passage.closeness - best_closeness;
        passage.terms_lag = passage.like_in_context - best_terms;
        passage.section_lag = passage.section_closeness - best_section;
        passage.section_terms_lag = passage.section_terms - best_section_terms;
    }
    passages
}

/// For each term, from 1 if one of the passages has it to near 0 if all do.
fn rarities(passages: &[Summary]) -> ByTerm {
    let all = passages.len() as f32 + 1.0;
    std::array::from_fn(|term| {
        let having = passages.iter().filter(|passage| passage.counts[term] > 0.0);
        (all / having.count().max(1) as f32).ln() / all.ln()
    })
}

fn add_neighbours(section: &mut [PassageFeatures]) {
    for later in 1..section.len() {
        let earlier = later - 1;
        section[later].previous_terms = section[earlier].telling_terms;
        section[later].previous_closeness = section[earlier].own_closeness;
        section[earlier].next_terms = section[later].telling_terms;
        section[earlier].next_closeness = section[later].own_closeness;
    }
}

/// What the passages of one section have in common.
struct Section<'a> {
    matcher: &'a Matcher,
    /// The title and the headings.
    context: Summary,
    /// Those, and the passages.
    all: Summary,
    shared: PassageFeatures,
}

impl<'a> Section<'a> {
    fn new(
        page: &Passages,
        number: usize,
        passages: &[Summary],
        summaries: &Parts<Summary>,
        matcher: &'a Matcher,
    ) -> Self {
        let mut headings = Summary::default();
        for outer in page.lineage(number) {
            headings.add(&summaries.headings[outer], 1.0);
        }
        let mut context = Summary::default();
        context.add(&summaries.title, CONTEXT_WEIGHT);
        context.add(&headings, CONTEXT_WEIGHT);
        let mut all = context.clone();
        for passage in passages {
            all.add(passage, 1.0);
        }
        let heading = &summaries.headings[number];
        let shared = PassageFeatures {
            heading_terms: matcher.share(&heading.likeness),
            heading_asked: share_asked(heading),
            title_terms: matcher.share(&summaries.title.likeness),
            section_terms: matcher.share(&all.counts),
            heading_closeness: matcher.closeness(&headings.vector),
            section_closeness: matcher.closeness(&all.vector),
            ..PassageFeatures::default()
        };
        Self {
            matcher,
            context,
            all,
            shared,
        }
    }

    /// Completes the features that a passage has by its form.
    fn features(&self, own: &Summary, rarities: &ByTerm, form: PassageFeatures) -> PassageFeatures {
        let matcher = self.matcher;
        let mut in_context = self.context.clone();
        in_context.add(own, 1.0);
        let norm = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * own.length / USUAL_LENGTH);
        let telling = std::array::from_fn(|term| own.counts[term].min(1.0) * rarities[term]);
        PassageFeatures {
            terms: matcher.share(&own.counts),
            repeated_terms: matcher.share(&own.counts.map(|count| count / (count + norm))),
            telling_terms: matcher.share(&telling),
            pairs: own.pairs,
            like_terms: matcher.share(&own.likeness),
            like_in_context: matcher.share(&in_context.likeness),
            closeness: matcher.closeness(&in_context.vector),
            own_closeness: matcher.closeness(&own.vector),
            novelty: own.novelty,
            heading_terms: self.shared.heading_terms,
            heading_asked: self.shared.heading_asked,
            title_terms: self.shared.title_terms,
            section_terms: self.shared.section_terms,
            heading_closeness: self.shared.heading_closeness,
            section_closeness: self.shared.section_closeness,
            ..form
        }
    }
}
