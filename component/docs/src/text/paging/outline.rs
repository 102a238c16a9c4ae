//! A page's headings: finds the section under one, and lists them all.

use super::parts::Part;
use crate::text::anchors::Numbering;
use crate::text::shorten::shorten;
use index::markdown::{self, Heading, LineKind, slug};
use mcp::tool::Failure;

/// The most bytes in a listing of the headings.
pub const MAX_LISTING: usize = 1700;
/// The level of the headings that come directly under a page's title.
const SECTION_LEVEL: usize = 2;

struct Entry {
    heading: Heading,
    /// Where in the page the heading's line starts.
    start: usize,
}

/// The headings in order. A repeated anchor is numbered as on Learn: `usage`, `usage-1`, `usage-2`.
fn outline(page: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut anchors = Numbering::default();
    for line in markdown::lines(page) {
        let LineKind::Heading(mut heading) = line.kind else {
            continue;
        };
        heading.anchor = anchors.next(&heading.anchor);
        entries.push(Entry {
            heading,
            start: line.start,
        });
    }
    entries
}

/// A heading with all that is under it.
pub fn section<'a>(page: &'a str, wanted: &str) -> Option<&'a str> {
    let entries = outline(page);
    let at = find_heading(&entries, wanted)?;
    let level = entries[at].heading.level;
    let next = entries[at + 1..]
        .iter()
        .find(|next| next.heading.level <= level);
    let end = next.map_or(page.len(), |next| next.start);
    Some(&page[entries[at].start..end])
}

/// An exact anchor or text beats a heading that merely has the words.
fn find_heading(entries: &[Entry], wanted: &str) -> Option<usize> {
    let wanted = wanted.trim().trim_start_matches('#').trim();
    let lower = wanted.to_lowercase();
    let wanted_slug = slug(wanted);

    let is_its_anchor = |heading: &Heading| heading.anchor == lower;
    let is_exact = |heading: &Heading| heading.text.to_lowercase() == lower;
    let has_same_slug =
        |heading: &Heading| slug(&heading.text) == wanted_slug || heading.anchor == wanted_slug;
    let has_the_words = |heading: &Heading| {
        heading.level >= SECTION_LEVEL
            && !wanted_slug.is_empty()
            && slug(&heading.text).contains(&wanted_slug)
    };
    let first =
        |test: &dyn Fn(&Heading) -> bool| entries.iter().position(|entry| test(&entry.heading));
    first(&is_its_anchor)
        .or_else(|| first(&is_exact))
        .or_else(|| first(&has_same_slug))
        .or_else(|| first(&has_the_words))
}

/// The failure for a section that a page lacks. It lists those that the page has.
pub fn no_such_section(page: &str, wanted: &str) -> Failure {
    let sections = listing(page, &[]);
    Failure::Invalid(format!(
        "The page has no section `{wanted:.100}`. Its sections are:\n{sections}"
    ))
}

/// The deepest outline that fits its budget. If `parts` are given, each line says which has its heading.
pub fn listing(page: &str, parts: &[Part]) -> String {
    let entries = outline(page);
    let levels_after_title = entries.iter().skip(1).map(|entry| entry.heading.level);
    let top_level = levels_after_title
        .min()
        .unwrap_or(SECTION_LEVEL)
        .max(SECTION_LEVEL);
    let down_to = |deepest: usize| -> String {
        entries
            .iter()
            .filter(|entry| (SECTION_LEVEL..=deepest).contains(&entry.heading.level))
            .map(|entry| listing_line(entry, parts))
            .collect()
    };

    let two_levels = down_to(top_level + 1);
    if two_levels.len() <= MAX_LISTING {
        return two_levels;
    }
    let one_level = down_to(top_level);
    if one_level.len() <= MAX_LISTING {
        return one_level;
    }
    shorten(&one_level, MAX_LISTING) + "\n"
}

fn listing_line(entry: &Entry, parts: &[Part]) -> String {
    let indent = "  ".repeat(entry.heading.level - SECTION_LEVEL);
    let text = &entry.heading.text;
    match parts.partition_point(|part| part.range.start <= entry.start) {
        0 => format!("{indent}- {text}\n"),
        number => format!("{indent}- {text} (part {number})\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "# Title\n\n## Advanced usage\n\na\n\n### Notes\n\nb\n\n## Usage\n\n```sh\n## Comment\n```\n\n## Usage\n\nc\n";

    #[test]
    fn sections_are_found_by_text_anchor_or_words() {
        for (wanted, found) in [
            ("usage", Some("## Usage\n\n```sh\n## Comment\n```\n\n")),
            ("#usage-1", Some("## Usage\n\nc\n")),
            (
                "Advanced",
                Some("## Advanced usage\n\na\n\n### Notes\n\nb\n\n"),
            ),
            ("### Notes", Some("### Notes\n\nb\n\n")),
            ("Comment", None),
        ] {
            assert_eq!(section(PAGE, wanted), found, "{wanted}");
        }
    }

    #[test]
    fn a_listing_leaves_out_the_title_and_indents_by_level() {
        assert_eq!(
            listing(PAGE, &[]),
            "- Advanced usage\n  - Notes\n- Usage\n- Usage\n"
        );
    }
}
