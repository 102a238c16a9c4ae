//! Weighs a query's terms by how rare they are in the sources being searched.
//!
//! A term that no page has is dropped, and the others share out the whole query:
//!
//! ```text
//! query    zorblax   json   converter
//! weight   5.0       2.0    3.0
//! share    -         0.4    0.6          known share 0.5
//! ```

use super::weights::{OTHER_TRANSLATION, VECTOR_SHARE};
use crate::retrieval::query::{Query, Related, Term};
use index::format::pages::{Lists, Postings};
use index::vectors::Vector;

/// Keeps a query with no terms from dividing by zero.
const MIN_TOTAL_WEIGHT: f32 = 1e-9;

/// The postings of each of [`Query::all_terms`], in each source.
pub struct TermPostings<'a> {
    terms: Vec<&'a String>,
    by_source: Vec<Vec<Postings<'a>>>,
    /// How many pages the sources have in all.
    all_pages: f32,
}

impl<'a> TermPostings<'a> {
    /// `terms` is sorted, and `lists` has their postings in each source.
    pub fn new(terms: Vec<&'a String>, lists: &'a [Lists], all_pages: u32) -> Self {
        Self {
            terms,
            by_source: lists.iter().map(Lists::each).collect(),
            all_pages: all_pages as f32,
        }
    }

    fn place_of(&self, term: &str) -> Option<usize> {
        self.terms
            .binary_search_by(|known| known.as_str().cmp(term))
            .ok()
    }

    /// A term's postings in the source with that number.
    pub fn get(&self, source: usize, term: &str) -> Postings<'a> {
        match self.place_of(term) {
            Some(place) => self.by_source[source][place],
            None => Postings::default(),
        }
    }

    fn pages_with(&self, term: &str) -> u32 {
        match self.place_of(term) {
            Some(place) => self.by_source.iter().map(|lists| lists[place].pages).sum(),
            None => 0,
        }
    }

    fn is_known(&self, term: &str) -> bool {
        self.pages_with(term) > 0
    }

    /// BM25's inverse document frequency.
    fn idf(&self, term: &str) -> f32 {
        let pages = self.pages_with(term) as f32;
        (1.0 + (self.all_pages - pages + 0.5) / (pages + 0.5)).ln()
    }

    fn total_idf(&self, terms: &[String]) -> f32 {
        terms.iter().map(|term| self.idf(term)).sum()
    }
}

/// A query term that some page has.
pub struct WeightedTerm {
    /// The term, then its other translations.
    pub forms: Vec<String>,
    /// Its share of the query.
    pub share: f32,
    /// What a page may have in its place.
    pub synonyms: Vec<Synonym>,
}

/// Terms that stand in for one of the query's where a page has them all.
pub struct Synonym {
    /// Those terms.
    pub terms: Vec<String>,
    /// Their worth beside the query's own term, at most 1.
    pub worth: f32,
}

/// What pages are compared with.
pub struct Plan {
    /// The terms that some page has, in the query's order. Their shares sum to 1.
    pub terms: Vec<WeightedTerm>,
    /// The share of the query's weight that is in those terms.
    pub known_share: f32,
    /// The query's meaning.
    pub vector: Vector,
}

impl Plan {
    /// Weighs the terms, and gives each its synonyms.
    pub fn new(query: &Query, postings: &TermPostings) -> Self {
        let mut terms = Vec::new();
        let mut total_weight = 0.0;
        for term in &query.terms {
            let weight = term.weight * postings.idf(&term.text);
            total_weight += weight;
            terms.extend(weighted(term, weight, postings));
        }
        let known_weight: f32 = terms.iter().map(|term| term.share).sum();
        for term in &mut terms {
            term.share /= known_weight;
        }

        let mut related_vector = Vector::default();
        for entry in &query.related {
            let options = usable_options(entry, query, postings);
            for option in &options {
                related_vector.add_terms(*option, 1.0 / options.len() as f32);
                add_synonym(&mut terms, &entry.of, option, postings);
            }
        }
        Self {
            terms,
            known_share: known_weight / f32::max(total_weight, MIN_TOTAL_WEIGHT),
            vector: Vector::blend([(own_vector(query), 1.0), (related_vector, VECTOR_SHARE)]),
        }
    }
}

/// A term with its other translations as synonyms, unless no page has any of them.
fn weighted(term: &Term, weight: f32, postings: &TermPostings) -> Option<WeightedTerm> {
    let forms = || [&term.text].into_iter().chain(&term.alternatives);
    if !forms().any(|form| postings.is_known(form)) {
        return None;
    }
    let synonym = |other: &String| {
        let relative_rarity = postings.idf(other) / postings.idf(&term.text);
        Synonym {
            terms: vec![other.clone()],
            worth: OTHER_TRANSLATION * relative_rarity.min(1.0),
        }
    };
    Some(WeightedTerm {
        forms: forms().cloned().collect(),
        share: weight,
        synonyms: term.alternatives.iter().map(synonym).collect(),
    })
}

/// The options of a thesaurus entry that add a term to the query, and whose every term some page has.
fn usable_options<'a>(
    entry: &'a Related,
    query: &Query,
    postings: &TermPostings,
) -> Vec<&'a [String]> {
    let is_usable = |option: &&[String]| {
        let adds_a_term = option.iter().any(|term| !query.has_term(term));
        adds_a_term && option.iter().all(|term| postings.is_known(term))
    };
    entry
        .options
        .iter()
        .map(Vec::as_slice)
        .filter(is_usable)
        .collect()
}

/// Lets `option` stand in for each of the terms that it replaces.
fn add_synonym(
    terms: &mut [WeightedTerm],
    replaced: &[String],
    option: &[String],
    postings: &TermPostings,
) {
    // A vaguer wording than the query's own is worth less.
    let worth = (postings.total_idf(option) / postings.total_idf(replaced)).min(1.0);
    for term in terms {
        if replaced.contains(&term.forms[0]) {
            term.synonyms.push(Synonym {
                terms: option.to_vec(),
                worth,
            });
        }
    }
}

/// The meaning of the query's own terms, whether or not any page has them.
fn own_vector(query: &Query) -> Vector {
    let mut vector = Vector::default();
    for term in &query.terms {
        let share_of_each = VECTOR_SHARE / term.alternatives.len().max(1) as f32;
        vector.add_terms([&term.text], 1.0);
        vector.add_terms(&term.alternatives, share_of_each);
    }
    vector
}
