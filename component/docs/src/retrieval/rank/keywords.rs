//! Scores every page by keywords, with BM25F.
//!
//! ```text
//! count      = the sum over fields of: the term's count / the field's norm
//! strength   = count / (count + 1)
//! score      = the sum over terms of: share * the best strength of the term and its synonyms
//! ```

use super::plan::{Plan, TermPostings, WeightedTerm};
use super::weights::bm25::{FIELD_WEIGHTS, SATURATION};
use crate::retrieval::scoped::ScopedSource;
use index::format::pages::{Field, PageSet, Posting, Postings, Scanned};
use std::collections::BTreeMap;
use std::mem;

/// What the keywords found in one source.
pub struct KeywordScores<'a> {
    /// The score of each page.
    pub by_page: Vec<f32>,
    /// The postings of each form of each of the plan's terms, from which positions are read later.
    pub postings: Vec<Scanned<'a>>,
}

/// How strongly one page has a synonym.
#[derive(Clone, Copy)]
struct PageStrength {
    page: u32,
    strength: f32,
}

/// Scores the pages of each source. Lengths are compared across them all, so that scores can be.
pub fn score<'a>(
    plan: &Plan,
    postings: &TermPostings<'a>,
    sources: &[ScopedSource],
) -> Vec<KeywordScores<'a>> {
    let norms = Norms::new(sources);
    let mut scores = Vec::with_capacity(sources.len());
    for (number, source) in sources.iter().enumerate() {
        let pages = source.pages();
        let page_count = pages.pages() as usize;
        let postings_of = |term: &str| postings.get(number, term);
        scores.push(score_source(
            &plan.terms,
            page_count,
            postings_of,
            norms.strength(pages),
        ));
    }
    scores
}

// Out of line, like the other hot loops: Cranelift spills registers in a large function.
#[inline(never)]
fn score_source<'a>(
    terms: &[WeightedTerm],
    page_count: usize,
    postings_of: impl Fn(&str) -> Postings<'a> + Copy,
    strength: impl Fn(Posting) -> f32 + Copy,
) -> KeywordScores<'a> {
    let mut by_page = vec![0.0; page_count];
    let mut scanned = Vec::new();
    // For the term in hand, each page's best strength. It is all zeros between terms.
    let mut best = vec![0.0; page_count];
    // A thesaurus phrase stands in for each of the terms that it replaces, and is scored once.
    let mut pages_by_synonym = BTreeMap::<&[String], Vec<PageStrength>>::new();
    for term in terms {
        let own = postings_of(&term.forms[0]);
        if term.synonyms.is_empty() {
            scanned.push(add_strengths(&mut by_page, own, term.share, strength));
            continue;
        }
        // A page scores the best of a term and its synonyms, so each adds only what it gains.
        scanned.push(set_strengths(&mut best, own, strength));
        for form in &term.forms[1..] {
            scanned.push(postings_of(form).scan(|_| ()));
        }
        for synonym in &term.synonyms {
            let entry = pages_by_synonym.entry(synonym.terms.as_slice());
            let pages = entry.or_insert_with(|| weakest(&synonym.terms, postings_of, strength));
            raise(&mut best, pages, synonym.worth);
        }
        let share = term.share;
        for (score, best) in by_page.iter_mut().zip(&mut best) {
            *score += share * mem::take(best);
        }
    }
    KeywordScores {
        by_page,
        postings: scanned,
    }
}

fn add_strengths<'a>(
    scores: &mut [f32],
    postings: Postings<'a>,
    share: f32,
    strength: impl Fn(Posting) -> f32,
) -> Scanned<'a> {
    postings.scan(move |posting| {
        if let Some(score) = scores.get_mut(posting.page as usize) {
            *score += share * strength(posting);
        }
    })
}

fn set_strengths<'a>(
    best: &mut [f32],
    postings: Postings<'a>,
    strength: impl Fn(Posting) -> f32,
) -> Scanned<'a> {
    postings.scan(move |posting| {
        if let Some(best) = best.get_mut(posting.page as usize) {
            *best = strength(posting);
        }
    })
}

/// Raises each page's best strength to what a synonym gives it.
fn raise(best: &mut [f32], pages: &[PageStrength], worth: f32) {
    for &PageStrength { page, strength } in pages {
        if let Some(best) = best.get_mut(page as usize) {
            // The bits of numbers that are not negative are in the numbers' order.
            *best = f32::from_bits(best.to_bits().max((strength * worth).to_bits()));
        }
    }
}

/// For each page that has every term, the strength of its weakest.
fn weakest<'a>(
    terms: &[String],
    postings_of: impl Fn(&str) -> Postings<'a>,
    strength: impl Fn(Posting) -> f32 + Copy,
) -> Vec<PageStrength> {
    let mut lists: Vec<_> = terms.iter().map(|term| postings_of(term)).collect();
    lists.sort_unstable_by_key(|list| list.pages);
    let mut pages = Vec::new();
    let Some((&rarest, others)) = lists.split_first() else {
        return pages;
    };
    rarest.scan(|posting| {
        pages.push(PageStrength {
            page: posting.page,
            strength: strength(posting),
        });
    });
    for &list in others {
        if pages.is_empty() {
            break;
        }
        pages = intersect(&pages, list, strength);
    }
    pages
}

/// The pages that are also in `list`, each with the lesser of its two strengths.
fn intersect(
    pages: &[PageStrength],
    list: Postings,
    strength: impl Fn(Posting) -> f32,
) -> Vec<PageStrength> {
    let mut both = Vec::with_capacity(pages.len());
    let mut rest = pages;
    list.scan(|posting| {
        while let [next, later @ ..] = rest
            && next.page <= posting.page
        {
            if next.page == posting.page {
                both.push(PageStrength {
                    page: next.page,
                    strength: next.strength.min(strength(posting)),
                });
            }
            rest = later;
        }
    });
    both
}

/// What a term's count in one field is divided by. The field's weight and the saturation are in it.
#[derive(Clone, Copy)]
struct Norm {
    base: f32,
    per_word: f32,
}

/// The norm of each field. There are eight, as in [`PageSet::lengths`].
struct Norms([Norm; 8]);

impl Norms {
    fn new(sources: &[ScopedSource]) -> Self {
        let unused = Norm {
            base: 1.0,
            per_word: 0.0,
        };
        let mut norms = [unused; 8];
        for weights in FIELD_WEIGHTS {
            let field = weights.field as usize;
            // Both start at 1, so that a field that no page has still has a mean length.
            let mut words = 1.0;
            let mut pages = 1.0;
            for source in sources {
                let (source_words, source_pages) = source.pages().totals()[field];
                words += source_words as f32;
                pages += source_pages as f32;
            }
            let scale = SATURATION / weights.weight;
            norms[field] = Norm {
                base: (1.0 - weights.length_penalty) * scale,
                per_word: weights.length_penalty * pages / words * scale,
            };
        }
        Self(norms)
    }

    /// Gives how strongly a page of this set has a term, from 0 to 1.
    fn strength(&self, set: &PageSet) -> impl Fn(Posting) -> f32 + Copy {
        let lengths_of = set.lengths();
        let norms = &self.0;
        move |posting: Posting| {
            let Some(lengths) = lengths_of(posting.page) else {
                return 0.0;
            };
            let norm = |field: usize| {
                let length = f32::from(u16::from_le_bytes(lengths[field]));
                norms[field].base + norms[field].per_word * length
            };
            // The sum is kept as a fraction, since division is the slow step.
            let mut numerator = f32::from(posting.body());
            let mut denominator = norm(Field::Body as usize);
            for (field, count) in posting.others() {
                numerator = numerator * norm(field) + f32::from(count) * denominator;
                denominator *= norm(field);
            }
            numerator / (numerator + denominator)
        }
    }
}
