//! Counts the terms of a run of pages. Runs are independent, so the indexer analyses them in parallel.

use super::{Area, CHUNK, Contents, FIELDS, Field, LANGUAGES, Page, Posting, Section, Stats};
use crate::compress::Compressor;
use crate::markdown::{self, Fences, Heading};
use crate::vectors::{self, Vector};
use crate::{file, text, urls, varint};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use std::collections::HashMap;

const LEAD_WORDS: u16 = 60;
/// The share of each field in a page's vector.
const VECTOR_WEIGHTS: [f32; FIELDS] = [2.0, 1.0, 1.0, 1.0, 1.0, 1.0, 3.0];

/// The postings of one term within a shard.
#[derive(Default)]
pub(super) struct Term {
    pub text: String,
    /// With no blocks, and pages numbered within the shard.
    pub postings: Vec<u8>,
    pub gaps: Vec<u8>,
    last_page: u32,
    row: Option<vectors::Row>,
    // On the page being read.
    posting: Posting,
    last_position: u32,
}

/// A word as written, and the terms that it stands for.
pub(super) struct Spelling {
    whole: usize,
    parts: Vec<usize>,
    is_stop_word: bool,
    pub pages: u32,
    last_page: Option<u32>,
}

pub(super) struct Analysed {
    pub page: Page,
    pub stats: Stats,
    pub areas: u16,
    /// The codes in its headings.
    pub codes: Vec<String>,
    pub section_starts: Vec<u32>,
    pub chunks: Vec<Vec<u8>>,
    pub contents_len: u32,
    pub vector: Vector,
}

#[derive(Default)]
pub struct Shard {
    pub(super) terms: Vec<Term>,
    term_numbers: HashMap<String, usize>,
    pub(super) spellings: Vec<Spelling>,
    pub(super) spelling_numbers: HashMap<String, usize>,
    pub(super) pages: Vec<Analysed>,
    // The page being read.
    touched: Vec<usize>,
    stats: Stats,
}

impl Shard {
    /// Pages must come in the order of their [`urls::key`], within a shard and from one to the next.
    pub fn new(pages: impl IntoIterator<Item = Page>, dictionary: &[u8]) -> Self {
        let (mut shard, mut compressor) = (Self::default(), Compressor::new(dictionary));
        pages
            .into_iter()
            .for_each(|page| shard.add(page, &mut compressor));
        shard
    }

    fn add(&mut self, mut page: Page, compressor: &mut Compressor) {
        let key = urls::key(&page.url);
        self.count(&page.title, &[Field::Title]);
        self.count(key.splitn(4, '/').nth(3).unwrap_or_default(), &[Field::Url]);
        self.count(&page.summary, &[Field::Summary]);
        for text in std::mem::take(&mut page.link_texts) {
            self.count(&text, &[Field::Links]);
        }
        let markdown = std::mem::take(&mut page.markdown);
        let sections = sections(&markdown);
        let section_starts = self.read_body(&markdown, &sections);
        let vector = self.vector();
        self.close_postings();
        let areas = Area::of(&key, &page);
        let stats = std::mem::take(&mut self.stats);
        let codes = sections
            .iter()
            .flat_map(|section| text::diagnostic_codes(&section.heading))
            .collect();
        let (title, summary) = (page.title.clone(), std::mem::take(&mut page.summary));
        let mut stored = file::encode(&Contents {
            title,
            summary,
            sections,
            len: markdown.len() as u32,
        });
        let contents_len = stored.len() as u32;
        stored.extend(markdown.as_bytes());
        let chunks = stored
            .chunks(CHUNK)
            .map(|chunk| compressor.deflate(chunk))
            .collect();
        self.pages.push(Analysed {
            page,
            stats,
            areas,
            codes,
            section_starts,
            chunks,
            contents_len,
            vector,
        });
    }

    fn vector(&self) -> Vector {
        let mut fields = [Vector::default(); FIELDS];
        for term in self.touched.iter().map(|&number| &self.terms[number]) {
            let Some(vector) = term.row.map(Vector::from) else {
                continue;
            };
            for (field, count) in term
                .posting
                .others()
                .chain([(Field::Body as usize, term.posting.body())])
            {
                fields[field].add(&vector, f32::from(count).ln_1p());
            }
        }
        Vector::blend(fields.into_iter().zip(VECTOR_WEIGHTS))
    }

    fn read_body(&mut self, markdown: &str, sections: &[Section]) -> Vec<u32> {
        let mut starts = Vec::new();
        let (mut in_heading, mut in_code) = (false, false);
        for (event, range) in markdown::parser(markdown).into_offset_iter() {
            while sections
                .get(starts.len())
                .is_some_and(|next| next.start as usize <= range.start)
            {
                starts.push(self.stats.words);
            }
            match event {
                Event::Start(Tag::Heading { .. }) => in_heading = true,
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                    in_code = true;
                    let language = markdown::language(&label);
                    self.stats.languages |= LANGUAGES
                        .iter()
                        .position(|known| *known == language)
                        .map_or(0, |i| 1 << i);
                }
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Text(text)
                    if text.starts_with("::: moniker")
                        || text.starts_with(super::MISSING_SNIPPET) => {}
                Event::Text(text) | Event::Code(text) => {
                    if in_heading {
                        self.count(
                            text.split(" {#").next().unwrap_or_default(),
                            &[Field::Headings, Field::Body],
                        );
                    } else if !in_code && self.stats.lengths[Field::Lead as usize] < LEAD_WORDS {
                        self.count(&text, &[Field::Lead, Field::Body]);
                    } else {
                        self.count(&text, &[Field::Body]);
                    }
                }
                Event::Html(html) => {
                    let between_tags = html
                        .split('<')
                        .map(|piece| piece.split_once('>').map_or(piece, |p| p.1));
                    between_tags.for_each(|text| self.count(text, &[Field::Body]));
                }
                _ => {}
            }
        }
        starts.resize(sections.len(), self.stats.words);
        starts
    }

    fn count(&mut self, text: &str, fields: &[Field]) {
        let page = Some(self.pages.len() as u32);
        for word in text::words(text) {
            let number = self.spelling(word);
            let spelling = &mut self.spellings[number];
            spelling.pages += u32::from(std::mem::replace(&mut spelling.last_page, page) != page);
            let (whole, parts, is_stop_word) =
                (spelling.whole, spelling.parts.len(), spelling.is_stop_word);
            for &field in fields {
                if is_stop_word && !matches!(field, Field::Title | Field::Headings) {
                    continue;
                }
                // Parts follow one another, so that `CancellationToken` matches the phrase too.
                self.occur(whole, field, 0);
                for part in 0..parts {
                    self.occur(self.spellings[number].parts[part], field, part as u32);
                }
                let length = &mut self.stats.lengths[field as usize];
                *length = length.saturating_add(u16::from(!is_stop_word));
                self.stats.words += if field == Field::Body {
                    parts.max(1) as u32
                } else {
                    0
                };
            }
        }
    }

    fn spelling(&mut self, word: &str) -> usize {
        if let Some(&number) = self.spelling_numbers.get(word) {
            return number;
        }
        let folded = text::fold(word);
        let parts = text::parts(&folded, text::camel_breaks(word)).into_iter();
        let parts = parts
            .filter(|part| !text::is_stop_word(part))
            .map(|part| self.term(part))
            .collect();
        let (whole, is_stop_word) = (self.term(&folded), text::is_stop_word(&folded));
        self.spellings.push(Spelling {
            whole,
            parts,
            is_stop_word,
            pages: 0,
            last_page: None,
        });
        self.spelling_numbers
            .insert(word.into(), self.spellings.len() - 1);
        self.spellings.len() - 1
    }

    fn term(&mut self, word: &str) -> usize {
        *self
            .term_numbers
            .entry(text::stem(word))
            .or_insert_with_key(|text| {
                self.terms.push(Term {
                    text: text.clone(),
                    row: vectors::row(text),
                    ..Term::default()
                });
                self.terms.len() - 1
            })
    }

    fn occur(&mut self, number: usize, field: Field, offset: u32) {
        let term = &mut self.terms[number];
        if term.posting.is_empty() {
            self.touched.push(number);
        }
        term.posting.count(field);
        if field == Field::Body {
            varint::put(
                &mut term.gaps,
                self.stats.words + offset - term.last_position,
            );
            term.last_position = self.stats.words + offset;
        }
    }

    fn close_postings(&mut self) {
        let page = self.pages.len() as u32;
        for number in self.touched.drain(..) {
            let term = &mut self.terms[number];
            varint::put(&mut term.postings, page - term.last_page);
            std::mem::take(&mut term.posting).put_counts(&mut term.postings);
            (term.last_page, term.last_position) = (page, 0);
        }
    }
}

fn sections(markdown: &str) -> Vec<Section> {
    let (mut sections, mut fences, mut start) = (vec![Section::default()], Fences::default(), 0);
    for line in markdown.split_inclusive('\n') {
        if !fences.is_code(line) {
            let last = &sections[sections.len() - 1];
            if let Some(Heading {
                level: 2..,
                text: heading,
                anchor,
            }) = Heading::parse(line)
            {
                let own_anchor = if anchor == markdown::slug(&heading) {
                    String::new()
                } else {
                    anchor
                };
                sections.push(Section {
                    start,
                    heading,
                    own_anchor,
                    versions: last.versions.clone(),
                });
            } else if let Some(versions) = markdown::moniker_line(line) {
                sections.push(Section {
                    start,
                    versions: versions.into(),
                    ..last.clone()
                });
            }
        }
        start += line.len() as u32;
    }
    sections
}
