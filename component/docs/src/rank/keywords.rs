//! The first stage: BM25F over every page in scope.

use super::Source;
use super::weights::{
    FIELD_WEIGHTS, LENGTH_PENALTIES, OTHER_TRANSLATION, SATURATION, VECTOR_SHARE,
};
use crate::query::Query;
use index::pages::{FIELDS, Field, PageSet, Posting, Postings, Scanned};
use index::vectors::Vector;
use std::collections::BTreeMap;

/// A query term that some page has.
pub struct Weighted {
    /// The term, then its other translations.
    pub forms: Vec<String>,
    /// Its share of the query.
    pub share: f32,
    /// Groups of terms that stand in for it where a page has them all, each with its worth.
    stand_ins: Vec<(Vec<String>, f32)>,
}

pub struct Plan<'a> {
    pub terms: Vec<Weighted>,
    /// The share of the query's weight in terms that some page has.
    pub known: f32,
    pub vector: Vector,
    norms: Norms,
    lookup: Lookup<'a>,
}

/// The postings of each of [`Query::texts`], in each source.
pub struct Lookup<'a> {
    pub texts: Vec<&'a String>,
    pub by_source: Vec<Vec<Postings<'a>>>,
}

impl<'a> Lookup<'a> {
    fn pages_with(&self, text: &String) -> u32 {
        self.texts.binary_search(&text).map_or(0, |at| {
            self.by_source.iter().map(|lists| lists[at].pages).sum()
        })
    }

    fn postings(&self, source: usize, text: &String) -> Postings<'a> {
        self.texts
            .binary_search(&text)
            .map(|at| self.by_source[source][at])
            .unwrap_or_default()
    }
}

/// One source's scores by page, and the postings of each form of each of the plan's terms.
pub struct Matches<'a> {
    pub scores: Vec<f32>,
    pub postings: Vec<Scanned<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(query: &Query, sources: &[Source], lookup: Lookup<'a>) -> Self {
        let all = sources
            .iter()
            .map(|source| source.pages.pages())
            .sum::<u32>() as f32;
        let pages_with = |text: &String| lookup.pages_with(text);
        let rarity = |pages: u32| (1.0 + (all - pages as f32 + 0.5) / (pages as f32 + 0.5)).ln();
        let idf = |term: &String| rarity(pages_with(term));

        let (mut terms, mut total, mut own, mut related) =
            (Vec::new(), 0.0, Vector::default(), Vector::default());
        for term in &query.terms {
            own.add_terms([&term.text], 1.0);
            own.add_terms(&term.others, VECTOR_SHARE / term.others.len().max(1) as f32);
            let pages = pages_with(&term.text);
            total += term.weight * rarity(pages);
            if pages > 0 || term.others.iter().any(|other| pages_with(other) > 0) {
                let worth = |other| OTHER_TRANSLATION * (idf(other) / rarity(pages)).min(1.0);
                let stand_ins = term
                    .others
                    .iter()
                    .map(|other| (vec![other.clone()], worth(other)))
                    .collect();
                let forms = [&term.text]
                    .into_iter()
                    .chain(&term.others)
                    .cloned()
                    .collect();
                terms.push(Weighted {
                    forms,
                    share: term.weight * rarity(pages),
                    stand_ins,
                });
            }
        }
        for entry in &query.related {
            let is_usable = |option: &&Vec<String>| {
                !option
                    .iter()
                    .all(|new| query.terms.iter().any(|term| term.text == *new))
                    && option.iter().all(|term| pages_with(term) > 0)
            };
            let options: Vec<_> = entry.options.iter().filter(is_usable).collect();
            let held: f32 = entry.of.iter().map(idf).sum();
            for &option in &options {
                related.add_terms(option, 1.0 / options.len() as f32);
                // A vaguer wording than the query's own is worth less.
                let worth = (option.iter().map(idf).sum::<f32>() / held).min(1.0);
                for term in terms
                    .iter_mut()
                    .filter(|term| entry.of.contains(&term.forms[0]))
                {
                    term.stand_ins.push((option.clone(), worth));
                }
            }
        }
        let known: f32 = terms.iter().map(|term| term.share).sum();
        terms.iter_mut().for_each(|term| term.share /= known);
        Self {
            terms,
            known: known / f32::max(total, 1e-9),
            vector: Vector::blend([(own, 1.0), (related, VECTOR_SHARE)]),
            norms: Norms::new(sources),
            lookup,
        }
    }

    /// `number` is the source's.
    pub fn matches(&self, number: usize, source: &Source) -> Matches<'a> {
        let (pages, strength) = (
            source.pages.pages() as usize,
            self.norms.strength(source.pages),
        );
        let (mut scores, mut best, mut found) = (vec![0.0; pages], vec![0.0f32; pages], Vec::new());
        // A thesaurus phrase stands in for each of the terms that it replaces, and is scored once.
        let mut groups = BTreeMap::<&[String], Vec<(u32, f32)>>::new();
        for term in &self.terms {
            // A page scores the best of a term and its stand-ins, so each adds only what it gains.
            let (scores, best, share) = (&mut scores[..], &mut best[..pages], term.share);
            let mut forms = term
                .forms
                .iter()
                .map(|form| self.lookup.postings(number, form));
            let own = forms.next().unwrap_or_default();
            if term.stand_ins.is_empty() {
                found.push(own.scan(move |posting| {
                    scores
                        .get_mut(posting.page as usize)
                        .into_iter()
                        .for_each(|score| *score += share * strength(posting))
                }));
                continue;
            }
            let kept = &mut *best;
            found.push(own.scan(move |posting| {
                kept.get_mut(posting.page as usize)
                    .into_iter()
                    .for_each(|best| *best = strength(posting))
            }));
            found.extend(forms.map(|form| form.scan(|_| ())));
            for (group, worth) in &term.stand_ins {
                for &(page, strength) in &*groups
                    .entry(group)
                    .or_insert_with(|| self.weakest(group, number, strength))
                {
                    if let Some(best) = best.get_mut(page as usize) {
                        // The bits of numbers that are not negative are in the numbers' order.
                        *best = f32::from_bits(best.to_bits().max((strength * worth).to_bits()));
                    }
                }
            }
            scores
                .iter_mut()
                .zip(best)
                .for_each(|(score, best)| *score += share * std::mem::take(best));
        }
        Matches {
            scores,
            postings: found,
        }
    }

    /// For each page that has every term, the strength of its weakest.
    fn weakest(
        &self,
        terms: &[String],
        number: usize,
        strength: impl Fn(Posting) -> f32,
    ) -> Vec<(u32, f32)> {
        let mut lists: Vec<_> = terms
            .iter()
            .map(|term| self.lookup.postings(number, term))
            .collect();
        lists.sort_unstable_by_key(|list| list.pages);
        let (mut lists, mut pages) = (lists.into_iter(), Vec::new());
        lists
            .next()
            .unwrap_or_default()
            .scan(|posting| pages.push((posting.page, strength(posting))));
        while let Some(list) = lists.next().filter(|_| !pages.is_empty()) {
            let (mut both, mut rest) = (Vec::with_capacity(pages.len()), &pages[..]);
            list.scan(|posting| {
                while let [(page, least), later @ ..] = rest
                    && *page <= posting.page
                {
                    both.extend(
                        (*page == posting.page).then(|| (*page, least.min(strength(posting)))),
                    );
                    rest = later;
                }
            });
            pages = both;
        }
        pages
    }
}

/// For each field, what a count is divided by: `.0 + .1 * length`. There are eight, as in [`PageSet::lengths`].
struct Norms([(f32, f32); 8]);

impl Norms {
    fn new(sources: &[Source]) -> Self {
        let mut norms = [(1.0, 0.0); 8];
        for field in 0..FIELDS {
            let totals = sources.iter().map(|source| source.pages.totals()[field]);
            let (words, pages) = totals.fold((1.0, 1.0), |sum, total| {
                (sum.0 + total.0 as f32, sum.1 + total.1 as f32)
            });
            let (penalty, scale) = (LENGTH_PENALTIES[field], SATURATION / FIELD_WEIGHTS[field]);
            norms[field] = ((1.0 - penalty) * scale, penalty * pages / words * scale);
        }
        Self(norms)
    }

    /// Gives how strongly a page of this set has a term, from 0 to 1.
    fn strength(&self, set: &PageSet) -> impl Fn(Posting) -> f32 + Copy {
        let (lengths, norms) = (set.lengths(), &self.0);
        move |posting: Posting| {
            let Some(lengths) = lengths(posting.page) else {
                return 0.0;
            };
            let norm = |field: usize| {
                norms[field].0 + norms[field].1 * f32::from(u16::from_le_bytes(lengths[field]))
            };
            // The sum is kept as a fraction, since division is the slow step.
            let (mut above, mut below) = (f32::from(posting.body()), norm(Field::Body as usize));
            for (field, count) in posting.others() {
                (above, below) = (
                    above * norm(field) + f32::from(count) * below,
                    below * norm(field),
                );
            }
            above / (above + below)
        }
    }
}
