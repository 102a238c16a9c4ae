//! Finds the passage of a page that answers a query.

use super::found::Found;
use super::rank::{Candidate, FoundTerm};
use crate::target::Version;
use crate::text::shorten::shorten;
use index::format::file;
use index::format::pages::{Contents, Section, Text};
use index::markdown::{self, FenceTracker, MISSING_SNIPPET};
use index::{analysis, text};
use memchr::memmem;

/// The most bytes in a passage.
const LENGTH: usize = 420;
/// A passage that is no longer than this answers nothing.
const TOO_SHORT: usize = 40;
const SECTIONS_TRIED: usize = 4;
/// How much of a very long section is searched.
const MAX_SECTION: u32 = 6 << 10;
/// What the opening is worth beside a section that has the whole query, since it says what the page is.
const OPENING: f32 = 0.15;
/// More than any section's own score.
const DECISIVE: f32 = 9.0;
/// A row says little without its table.
const TABLE_ROW: f32 = 0.5;
/// How the headings of lists of links start.
const LINK_LISTS: [&str; 4] = ["see also", "next step", "additional resources", "related"];
/// How lines start that are not prose.
#[rustfmt::skip]
const NOT_PROSE: [&str; 8] = ["#", ":::", "![", "**Tab:", "**Applies to", "*(", "By [", MISSING_SNIPPET];

/// A passage of a page.
pub struct Excerpt {
    /// Its plain text.
    pub text: String,
    /// The anchor of its section, if that has one.
    pub anchor: Option<String>,
}

/// The best passage of the best section that fits the version, or else the page's opening.
pub fn best(
    page: &mut Text,
    contents: &Contents,
    candidate: &Candidate,
    found: &Found,
    version: Version,
) -> file::Result<Excerpt> {
    let sections = &contents.sections;
    let mut scored = Vec::new();
    for (number, section) in sections.iter().enumerate() {
        if version.fits(&section.versions) {
            scored.push((section_score(section, number, candidate, found), number));
        }
    }
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    for (_, number) in scored.into_iter().take(SECTIONS_TRIED) {
        let start = sections[number].start;
        let end = sections
            .get(number + 1)
            .map_or(contents.len, |next| next.start);
        let markdown = page.markdown(start..end.min(start + MAX_SECTION))?;
        let text = passage(&markdown, &found.ranking.terms);
        if text.len() > TOO_SHORT {
            let anchor = analysis::anchor(&sections[number]);
            let anchor = (!anchor.is_empty()).then_some(anchor);
            return Ok(Excerpt { text, anchor });
        }
    }

    let opening = page.markdown(0..contents.len.min(MAX_SECTION))?;
    let mut text = passage(&version.narrow(&opening), &[]);
    for fallback in [&contents.summary, &contents.title] {
        if text.is_empty() {
            text.clone_from(fallback);
        }
    }
    Ok(Excerpt { text, anchor: None })
}

fn section_score(section: &Section, number: usize, candidate: &Candidate, found: &Found) -> f32 {
    let heading = section.heading.to_lowercase();
    let has_code = found.query.codes.iter().any(|code| heading.contains(code));
    let is_links = LINK_LISTS.iter().any(|start| heading.starts_with(start));
    let own = candidate.section_scores.get(number).copied().unwrap_or(0.0);
    own + DECISIVE * f32::from(has_code) - DECISIVE * f32::from(is_links)
        + OPENING * f32::from(number == 0)
}

/// The share of the query's terms that a text has. Stems are matched as substrings, which is much faster
/// than stemming every word and nearly the same.
pub fn coverage(text: &str, terms: &[FoundTerm]) -> f32 {
    let text = text::fold(text);
    let is_in_text = |term: &&FoundTerm| {
        // The stem of "query" is "queri".
        let stem = term.text.strip_suffix('i').unwrap_or(&term.text);
        memmem::find(text.as_bytes(), stem.as_bytes()).is_some()
    };
    terms.iter().filter(is_in_text).map(|term| term.share).sum()
}

/// Paragraphs, list items and table rows, without code, headings or bylines.
fn blocks(markdown: &str) -> Vec<&str> {
    let mut blocks = Vec::new();
    // A section is cut out of its page, and so may end inside a fence.
    let mut fences = FenceTracker::default();
    let mut start = 0;
    let mut at = 0;
    for line in markdown.split_inclusive('\n') {
        let text = line.trim_start_matches([' ', '>']).trim_end();
        let is_skipped = fences.is_code(line)
            || !text.contains(char::is_alphabetic)
            || NOT_PROSE.iter().any(|mark| text.starts_with(mark));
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

/// Link targets repeat a page's subject, and are not what a reader sees.
fn without_link_targets(block: &str) -> String {
    let parts = block.split("](").map(|part| match part.split_once(')') {
        Some((_, rest)) if part.contains("://") => rest,
        _ => part,
    });
    parts.collect()
}

/// Plain text from the block with most of the terms on.
pub fn passage(markdown: &str, terms: &[FoundTerm]) -> String {
    let blocks = blocks(markdown);
    let score = |(number, block): (usize, &&str)| {
        let worth = if block.starts_with('|') {
            TABLE_ROW
        } else {
            1.0
        };
        coverage(&without_link_targets(block), terms) * worth + OPENING / (1.0 + number as f32)
    };
    let scores: Vec<f32> = blocks.iter().enumerate().map(score).collect();
    let best = (0..blocks.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let mut passage = String::new();
    for block in &blocks[best.unwrap_or(0)..] {
        if passage.len() < LENGTH * 2 / 3 {
            passage += &markdown::plain(block.trim_start());
            passage.push(' ');
        }
    }
    shorten(passage.trim_end(), LENGTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_starts_at_the_prose_that_has_the_terms() {
        let page = "# Queries\n\nAn opening.\n\n```\nquery\n```\n\nRun a *query*.\n";
        let terms = [FoundTerm {
            text: "queri".into(),
            share: 1.0,
        }];
        assert_eq!(passage(page, &terms), "Run a query.");
        assert_eq!(passage(page, &[]), "An opening. Run a query.");
    }
}
