//! Compares a text with the query. Each distinct word is stemmed and looked up once for all the pages.

use crate::retrieval::rank::WeightedTerm;
use index::format::file::Result;
use index::text;
use meaning::{Model, Vector};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Only this many of the query's weightiest terms are compared, so that each has a lane.
pub const MAX_TERMS: usize = 16;
/// A stem that is less like a term than this is not like it at all.
const MIN_LIKENESS: f32 = 0.25;
/// Two terms are a pair where the second follows within this many stems.
const PAIR_GAP: usize = 3;

/// A number for each of the query's terms.
pub type ByTerm = [f32; MAX_TERMS];

/// Numbers the stems of many texts.
#[derive(Default)]
pub struct Stemmer<'t> {
    /// For a word as written, the place in `of_words` of its stem and those of its camel-case parts.
    words: FxHashMap<&'t str, Range<usize>>,
    of_words: Vec<u32>,
    /// For a folded word, the number of its stem, unless it is a stop word. Most parts of names are words too.
    folded: FxHashMap<String, Option<u32>>,
    numbers: FxHashMap<String, u32>,
    stems: Vec<String>,
}

impl<'t> Stemmer<'t> {
    /// The numbers of a text's stems, in order, without stop words.
    pub fn stems(&mut self, text: &'t str) -> Vec<u32> {
        let mut stems = Vec::with_capacity(text.len() / 6);
        for word in text::tokens(text) {
            let place = match self.words.get(word) {
                Some(place) => place.clone(),
                None => self.add_word(word),
            };
            stems.extend(&self.of_words[place]);
        }
        stems
    }

    fn add_word(&mut self, word: &'t str) -> Range<usize> {
        let start = self.of_words.len();
        let parts = text::parts(word, text::camel_breaks(word));
        for folded in [word].into_iter().chain(parts).map(text::fold) {
            let number = self.number_of_folded(folded);
            self.of_words.extend(number);
        }
        self.words.insert(word, start..self.of_words.len());
        start..self.of_words.len()
    }

    fn number_of_folded(&mut self, word: String) -> Option<u32> {
        if let Some(&known) = self.folded.get(&word) {
            return known;
        }
        let number = (!text::is_stop_word(&word)).then(|| self.number(text::stem(&word)));
        self.folded.insert(word, number);
        number
    }

    fn number(&mut self, stem: String) -> u32 {
        *self.numbers.entry(stem).or_insert_with_key(|stem| {
            self.stems.push(stem.clone());
            self.stems.len() as u32 - 1
        })
    }
}

/// What one stem is to the query.
#[derive(Default)]
struct Stem {
    /// The place of the term that it is a form of.
    term: Option<usize>,
    /// How well it stands in for each term, from 0 to 1.
    likeness: ByTerm,
    vector: Option<Vector>,
    /// How close it is to the whole query, if it is rare and no term: the name of a fix is such a word.
    novelty: f32,
}

/// What a text has of the query.
#[derive(Clone, Default)]
pub struct Summary {
    pub counts: ByTerm,
    /// For each term, the likeness of the text's most similar stem.
    pub likeness: ByTerm,
    /// The shares of the terms that stand just before the next one, as they do in the query.
    pub pairs: f32,
    pub novelty: f32,
    /// How many stems it has.
    pub length: f32,
    pub vector: Vector,
}

impl Summary {
    /// Adds another text's, whose vector counts by `weight`.
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.counts = std::array::from_fn(|at| self.counts[at] + other.counts[at]);
        self.likeness = larger(&self.likeness, &other.likeness);
        self.length += other.length;
        self.vector.add(&other.vector, weight);
    }
}

/// Without the checks for NaN of `f32::max`, which keep a compiler from using SIMD.
fn larger(a: &ByTerm, b: &ByTerm) -> ByTerm {
    std::array::from_fn(|at| if a[at] < b[at] { b[at] } else { a[at] })
}

/// The query's terms, and what each stem of the pages is to them.
pub struct Matcher {
    /// Each term's share of the query.
    pub shares: ByTerm,
    /// For each term, whether there is a model and it has no vector for the term.
    is_unfamiliar: [bool; MAX_TERMS],
    query: Vector,
    stems: Vec<Stem>,
}

impl Matcher {
    /// `meaning` is the model, with its reading of the query.
    pub fn new(
        mut stemmer: Stemmer,
        terms: &[WeightedTerm],
        meaning: Option<(&Model, Vector)>,
    ) -> Result<Self> {
        let terms = weightiest(terms);
        let own_stems: Vec<_> = terms
            .iter()
            .map(|term| stemmer.number(term.forms[0].clone()))
            .collect();
        let mut matcher = Self {
            shares: std::array::from_fn(|at| terms.get(at).map_or(0.0, |term| term.share)),
            is_unfamiliar: [false; MAX_TERMS],
            query: meaning.map(|(_, query)| query).unwrap_or_default(),
            stems: stemmer.stems.iter().map(|_| Stem::default()).collect(),
        };
        if let Some((model, _)) = meaning {
            matcher.add_meaning(model, &stemmer.stems, &own_stems)?;
        }
        for (place, term) in terms.iter().enumerate() {
            matcher.add_term(place, term, &stemmer.numbers);
        }
        Ok(matcher)
    }

    fn add_meaning(&mut self, model: &Model, stems: &[String], own_stems: &[u32]) -> Result<()> {
        let rows = model.stems(stems)?;
        let direction = |&number: &u32| Some(rows[number as usize].as_ref()?.vector.unit());
        let directions: Vec<_> = own_stems.iter().map(direction).collect();
        self.is_unfamiliar =
            std::array::from_fn(|at| directions.get(at).is_some_and(Option::is_none));
        for (stem, row) in self.stems.iter_mut().zip(&rows) {
            let Some(row) = row else { continue };
            let length = row.vector.length();
            for (likeness, direction) in stem.likeness.iter_mut().zip(&directions) {
                let cosine = direction
                    .as_ref()
                    .map_or(0.0, |term| term.dot(&row.vector) / length);
                *likeness = ((cosine - MIN_LIKENESS) / (1.0 - MIN_LIKENESS)).max(0.0);
            }
            stem.novelty = row.idf * self.query.dot(&row.vector) / length;
            stem.vector = Some(row.vector);
        }
        Ok(())
    }

    fn add_term(&mut self, place: usize, term: &WeightedTerm, numbers: &FxHashMap<String, u32>) {
        for synonym in &term.synonyms {
            let worth = synonym.worth / synonym.terms.len() as f32;
            for &number in synonym.terms.iter().filter_map(|stem| numbers.get(stem)) {
                let likeness = &mut self.stems[number as usize].likeness[place];
                *likeness = likeness.max(worth);
            }
        }
        for &number in term.forms.iter().filter_map(|form| numbers.get(form)) {
            let stem = &mut self.stems[number as usize];
            stem.term = Some(place);
            stem.likeness[place] = 1.0;
            stem.novelty = 0.0;
        }
    }

    /// Summarises a text, given the numbers of its stems.
    pub fn summary(&self, mut stems: Vec<u32>) -> Summary {
        let mut summary = Summary {
            pairs: self.pairs(&stems),
            length: stems.len() as f32,
            ..Summary::default()
        };
        stems.sort_unstable();
        for repeats in stems.chunk_by(|a, b| a == b) {
            let stem = &self.stems[repeats[0] as usize];
            let count = repeats.len() as f32;
            if let Some(term) = stem.term {
                summary.counts[term] += count;
            }
            summary.likeness = larger(&summary.likeness, &stem.likeness);
            summary.novelty = summary.novelty.max(stem.novelty);
            if let Some(vector) = &stem.vector {
                // The table was fitted with these weights.
                let weight = if repeats.len() == 1 {
                    1.0
                } else {
                    1.0 + count.ln()
                };
                summary.vector.add(vector, weight);
            }
        }
        summary
    }

    fn pairs(&self, stems: &[u32]) -> f32 {
        let mut last_places = [None; MAX_TERMS];
        let mut paired = ByTerm::default();
        for (place, &number) in stems.iter().enumerate() {
            let Some(term) = self.stems[number as usize].term else {
                continue;
            };
            let earlier = term.checked_sub(1).and_then(|earlier| last_places[earlier]);
            if earlier.is_some_and(|earlier| place - earlier <= PAIR_GAP) {
                paired[term - 1] = 1.0;
                paired[term] = 1.0;
            }
            last_places[term] = Some(place);
        }
        self.share(&paired)
    }

    /// The share of the query that is had, if each term is had so strongly. No term counts more than once.
    pub fn share(&self, strengths: &ByTerm) -> f32 {
        index::vectors::dot(&strengths.map(|strength| strength.min(1.0)), &self.shares)
    }

    /// The share of the query that some of these texts have in terms that the model does not know.
    pub fn unfamiliar_share<'s>(&self, texts: impl Iterator<Item = &'s Summary> + Clone) -> f32 {
        let is_had = |term: usize| texts.clone().any(|text| text.counts[term] > 0.0);
        self.share(&std::array::from_fn(|term| {
            f32::from(self.is_unfamiliar[term] && is_had(term))
        }))
    }

    /// The cosine between the query and a text's vector. Without a model, it is 0.
    pub fn closeness(&self, vector: &Vector) -> f32 {
        self.query.dot(vector) / vector.length()
    }
}

/// In the query's order.
fn weightiest(terms: &[WeightedTerm]) -> Vec<&WeightedTerm> {
    let mut places: Vec<_> = (0..terms.len()).collect();
    places.sort_by(|&a, &b| terms[b].share.total_cmp(&terms[a].share));
    places.truncate(MAX_TERMS);
    places.sort_unstable();
    places.into_iter().map(|place| &terms[place]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_terms_in_any_inflection_and_inside_names() {
        let term = |stem: &str, share| WeightedTerm {
            forms: vec![stem.into()],
            share,
            synonyms: Vec::new(),
        };
        let terms = [term("split", 0.75), term("queri", 0.25)];
        for (text, share, pairs) in [
            ("Call AsSplitQuery.", 1.0, 1.0),
            ("Queries can be split.", 1.0, 0.0),
            ("One query, two queries.", 0.25, 0.0),
        ] {
            let mut stemmer = Stemmer::default();
            let stems = stemmer.stems(text);
            let matcher = Matcher::new(stemmer, &terms, None).unwrap();
            let summary = matcher.summary(stems);
            assert_eq!(matcher.share(&summary.counts), share, "{text}");
            assert_eq!(summary.pairs, pairs, "{text}");
        }
    }
}
