//! Finds the passage of a page that answers a query.

use crate::rank::Candidate;
use crate::sources::Found;
use crate::version::Version;
use index::markdown::{self, Fences};
use index::pages::{Contents, MISSING_SNIPPET, Text};
use index::{file, text};
use memchr::memmem;

const LENGTH: usize = 420;
/// How much of a very long section is searched.
const MAX_SECTION: u32 = 6 << 10;
/// What the opening is worth beside a section that has the whole query, since it says what the page is.
const OPENING: f32 = 0.15;
/// A row says little without its table.
const TABLE_ROW: f32 = 0.5;

/// The passage, and the anchor of its section.
pub fn best(
    page: &mut Text,
    contents: &Contents,
    candidate: &Candidate,
    found: &Found,
    version: Version,
) -> file::Result<(String, Option<String>)> {
    let sections = &contents.sections;
    let score = |&number: &usize| {
        let heading = sections[number].heading.to_lowercase();
        let has_code = found.query.codes.iter().any(|code| heading.contains(code));
        let is_links = ["see also", "next step", "additional resources", "related"]
            .iter()
            .any(|start| heading.starts_with(start));
        candidate.sections.get(number).unwrap_or(&0.0) + 9.0 * f32::from(has_code)
            - 9.0 * f32::from(is_links)
            + OPENING * f32::from(number == 0)
    };
    let mut order: Vec<_> = (0..sections.len())
        .filter(|&number| version.fits(&sections[number].versions))
        .map(|number| (score(&number), number))
        .collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, number) in order.into_iter().take(4) {
        let (start, end) = (
            sections[number].start,
            sections
                .get(number + 1)
                .map_or(contents.len, |next| next.start),
        );
        let text = passage(
            &page.markdown(start..end.min(start + MAX_SECTION))?,
            &found.ranking.terms,
        );
        if text.len() > 40 {
            return Ok((
                text,
                Some(sections[number].anchor()).filter(|anchor| !anchor.is_empty()),
            ));
        }
    }
    let opening = passage(
        &version.narrow(&page.markdown(0..contents.len.min(MAX_SECTION))?),
        &[],
    );
    Ok((
        [opening, contents.summary.clone()]
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or(contents.title.clone()),
        None,
    ))
}

/// The share of the query's terms that a text has. Stems are matched as substrings, which is much faster
/// than stemming every word and nearly the same.
pub fn coverage(text: &str, terms: &[(String, f32)]) -> f32 {
    let text = text::fold(text);
    terms
        .iter()
        .filter(|(term, _)| {
            memmem::find(
                text.as_bytes(),
                term.strip_suffix('i').unwrap_or(term).as_bytes(),
            )
            .is_some()
        })
        .map(|(_, share)| share)
        .sum()
}

/// Paragraphs, list items and table rows, without code, headings or bylines.
fn blocks(markdown: &str) -> Vec<&str> {
    let (mut blocks, mut fences, mut start, mut at) = (Vec::new(), Fences::default(), 0, 0);
    for line in markdown.split_inclusive('\n') {
        let text = line.trim_start_matches([' ', '>']).trim_end();
        let is_skipped = fences.is_code(line)
            || !text.contains(char::is_alphabetic)
            || [
                "#",
                ":::",
                "![",
                "**Tab:",
                "**Applies to",
                "*(",
                "By [",
                MISSING_SNIPPET,
            ]
            .iter()
            .any(|mark| text.starts_with(mark));
        if is_skipped || text.starts_with(['|', '-', '*']) {
            blocks.push(&markdown[start..at]);
            start = if is_skipped { at + line.len() } else { at };
        }
        at += line.len();
    }
    blocks.push(&markdown[start..]);
    blocks.retain(|block| !block.is_empty());
    blocks
}

/// Plain text from the block with most of the terms on.
pub fn passage(markdown: &str, terms: &[(String, f32)]) -> String {
    let blocks = blocks(markdown);
    // Link targets repeat a page's subject, and are not what a reader sees.
    let visible = |block: &str| {
        block
            .split("](")
            .map(|part| {
                part.split_once(')')
                    .filter(|_| part.contains("://"))
                    .map_or(part, |(_, rest)| rest)
            })
            .collect::<String>()
    };
    let score = |(number, block): (usize, &&str)| {
        coverage(&visible(block), terms)
            * if block.starts_with('|') {
                TABLE_ROW
            } else {
                1.0
            }
            + OPENING / (1.0 + number as f32)
    };
    let scores: Vec<_> = blocks.iter().enumerate().map(score).collect();
    let first = (0..blocks.len())
        .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
        .unwrap_or(0);
    let mut passage = String::new();
    for block in &blocks[first..] {
        if passage.len() < LENGTH * 2 / 3 {
            passage += &markdown::plain(block.trim_start());
            passage.push(' ');
        }
    }
    shorten(passage.trim_end(), LENGTH)
}

/// At most `length` bytes, ending at a sentence if one ends late enough, else at a word.
pub fn shorten(text: &str, length: usize) -> String {
    if text.len() <= length {
        return text.into();
    }
    let cut = &text[..text.floor_char_boundary(length)];
    match cut.rfind(". ").filter(|&end| end > length / 2) {
        Some(end) => cut[..=end].into(),
        None => format!("{}…", cut.rsplit_once(' ').map_or(cut, |(words, _)| words)),
    }
}
