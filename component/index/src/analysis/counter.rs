//! Counts the terms of a run of pages, one page after another.
//!
//! A word stands for its own term and for those of its parts. Parts take positions one after another,
//! so that a name matches the phrase too.
//!
//! ```text
//! text       Pass   the   CancellationToken
//! position   0            1                  2
//! terms      pass         cancellationtoken
//!                         cancel             token
//! ```

use crate::format::pages::{FIELDS, Field, Posting, Stats};
use crate::format::varint;
use crate::text;
use crate::vectors::{self, Vector};
use std::collections::HashMap;

/// The share of each field in a page's vector.
const VECTOR_WEIGHTS: [f32; FIELDS] = {
    let mut weights = [1.0; FIELDS];
    weights[Field::Title as usize] = 2.0;
    weights[Field::Body as usize] = 3.0;
    weights
};

/// The postings of one term within a shard.
#[derive(Default)]
pub(super) struct Term {
    pub text: String,
    /// With no blocks, and pages numbered within the shard.
    pub postings: Vec<u8>,
    /// The gaps between the positions of each posting, as varints.
    pub gaps: Vec<u8>,
    /// The page of its last posting.
    last_page: u32,
    vector: Option<vectors::Row>,
    /// Its counts on the current page.
    posting: Posting,
    /// Where it last was on the current page.
    last_position: u32,
}

/// A word as written, and the numbers of the terms that it stands for.
pub(super) struct Spelling {
    whole: usize,
    parts: Vec<usize>,
    is_stop_word: bool,
    /// How many pages have it.
    pub pages: u32,
    last_page: Option<u32>,
}

#[derive(Default)]
pub(super) struct TermCounter {
    pub terms: Vec<Term>,
    term_numbers: HashMap<String, usize>,
    pub spellings: Vec<Spelling>,
    /// Spares folding, splitting and stemming a word each time that it is met.
    pub spelling_numbers: HashMap<String, usize>,
    /// The number of the current page within the shard.
    page: u32,
    /// The numbers of the terms that the current page has.
    terms_of_page: Vec<usize>,
    /// Those of the current page, so far.
    pub stats: Stats,
}

impl TermCounter {
    /// Counts each word of a text in each of these fields of the current page.
    pub fn count(&mut self, text: &str, fields: &[Field]) {
        for word in text::tokens(text) {
            let number = self.spelling_number(word);
            let spelling = &mut self.spellings[number];
            let is_new_to_page = spelling.last_page != Some(self.page);
            spelling.pages += u32::from(is_new_to_page);
            spelling.last_page = Some(self.page);
            for &field in fields {
                self.count_spelling(number, field);
            }
        }
    }

    #[inline]
    fn count_spelling(&mut self, number: usize, field: Field) {
        let spelling = &self.spellings[number];
        let is_stop_word = spelling.is_stop_word;
        if is_stop_word && !matches!(field, Field::Title | Field::Headings) {
            return;
        }
        let whole = spelling.whole;
        let parts = spelling.parts.len();
        let position = self.stats.words;

        self.count_term(whole, field, position);
        for offset in 0..parts {
            let part = self.spellings[number].parts[offset];
            self.count_term(part, field, position + offset as u32);
        }

        let length = &mut self.stats.lengths[field as usize];
        *length = length.saturating_add(u16::from(!is_stop_word));
        if field == Field::Body {
            self.stats.words += parts.max(1) as u32;
        }
    }

    #[inline]
    fn count_term(&mut self, number: usize, field: Field, position: u32) {
        let term = &mut self.terms[number];
        if term.posting.is_empty() {
            self.terms_of_page.push(number);
        }
        term.posting.count(field);
        if field == Field::Body {
            varint::put(&mut term.gaps, position - term.last_position);
            term.last_position = position;
        }
    }

    fn spelling_number(&mut self, word: &str) -> usize {
        if let Some(&number) = self.spelling_numbers.get(word) {
            return number;
        }
        let folded = text::fold(word);
        let mut parts = Vec::new();
        for part in text::parts(&folded, text::camel_breaks(word)) {
            if !text::is_stop_word(part) {
                parts.push(self.term_number(part));
            }
        }
        let spelling = Spelling {
            whole: self.term_number(&folded),
            parts,
            is_stop_word: text::is_stop_word(&folded),
            pages: 0,
            last_page: None,
        };
        let number = self.spellings.len();
        self.spellings.push(spelling);
        self.spelling_numbers.insert(word.into(), number);
        number
    }

    fn term_number(&mut self, folded: &str) -> usize {
        let entry = self.term_numbers.entry(text::stem(folded));
        *entry.or_insert_with_key(|stem| {
            self.terms.push(Term {
                text: stem.clone(),
                vector: vectors::row(stem),
                ..Term::default()
            });
            self.terms.len() - 1
        })
    }

    /// The meaning of the current page: a blend of its fields, in which a repeated term adds less each
    /// time.
    pub fn page_vector(&self) -> Vector {
        let mut fields = [Vector::default(); FIELDS];
        for &number in &self.terms_of_page {
            let term = &self.terms[number];
            let Some(vector) = term.vector.map(Vector::from) else {
                continue;
            };
            let in_body = (Field::Body as usize, term.posting.body());
            for (field, count) in term.posting.others().chain([in_body]) {
                fields[field].add(&vector, f32::from(count).ln_1p());
            }
        }
        Vector::blend(fields.into_iter().zip(VECTOR_WEIGHTS))
    }

    /// Gives each term of the current page its posting, and moves on to the next page.
    pub fn finish_page(&mut self) -> Stats {
        for number in self.terms_of_page.drain(..) {
            let term = &mut self.terms[number];
            varint::put(&mut term.postings, self.page - term.last_page);
            term.posting.put_counts(&mut term.postings);
            term.posting = Posting::default();
            term.last_page = self.page;
            term.last_position = 0;
        }
        self.page += 1;
        std::mem::take(&mut self.stats)
    }
}
