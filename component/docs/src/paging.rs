//! Cuts a page into replies of at most 8 KB.

use crate::Failure;
use crate::snippet::shorten;
use index::markdown::{Fences, Heading, slug};
use std::ops::Range;

/// In bytes. A header and a part, with their fences and footer, stay under 8,000; the outline comes out of
/// the first part.
const HEADER: usize = 700;
const PART: usize = 6500;
const OUTLINE: usize = 1700;
/// A longer line is cut, and a longer fence line is shortened when it is repeated.
const MAX_LINE: usize = 3000;
const MAX_FENCE: usize = 100;
const MAX_TABLE_HEAD: usize = 300;

struct Entry {
    heading: Heading,
    start: usize,
}

fn outline(page: &str) -> Vec<Entry> {
    let (mut entries, mut fences, mut start) = (Vec::new(), Fences::default(), 0);
    let mut seen = std::collections::BTreeMap::<String, u32>::new();
    for line in page.split_inclusive('\n') {
        if let Some(mut heading) = Some(line)
            .filter(|line| !fences.is_code(line))
            .and_then(Heading::parse)
        {
            let earlier = seen
                .entry(heading.anchor.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            if *earlier > 0 {
                heading.anchor += &format!("-{earlier}");
            }
            entries.push(Entry { heading, start });
        }
        start += line.len();
    }
    entries
}

/// A heading with all that is under it. An exact anchor or text beats a heading that merely has the words.
pub fn section<'a>(page: &'a str, wanted: &str) -> Option<&'a str> {
    let (entries, wanted) = (outline(page), wanted.trim().trim_start_matches('#').trim());
    let (lower, wanted_slug) = (wanted.to_lowercase(), slug(wanted));
    let tests: [&dyn Fn(&Heading) -> bool; 3] = [
        &|heading| heading.text.to_lowercase() == lower || heading.anchor == lower,
        &|heading| slug(&heading.text) == wanted_slug || heading.anchor == wanted_slug,
        &|heading| {
            heading.level > 1
                && !wanted_slug.is_empty()
                && slug(&heading.text).contains(&wanted_slug)
        },
    ];
    let at = tests
        .iter()
        .find_map(|test| entries.iter().position(|entry| test(&entry.heading)))?;
    let end = entries[at + 1..]
        .iter()
        .find(|next| next.heading.level <= entries[at].heading.level);
    Some(&page[entries[at].start..end.map_or(page.len(), |next| next.start)])
}

pub fn no_such_section(page: &str, wanted: &str) -> Failure {
    Failure::Invalid(format!(
        "The page has no section `{wanted:.100}`. Its sections are:\n{}",
        listing(&outline(page), &[])
    ))
}

/// The deepest outline that fits its budget.
fn listing(entries: &[Entry], parts: &[Part]) -> String {
    let line = |Entry { heading, start }: &Entry| {
        let part = parts.partition_point(|part| part.range.start <= *start);
        let place = if part == 0 {
            String::new()
        } else {
            format!(" (part {part})")
        };
        format!(
            "{}- {}{place}\n",
            "  ".repeat(heading.level - 2),
            heading.text
        )
    };
    let top = entries
        .iter()
        .skip(1)
        .map(|entry| entry.heading.level)
        .min()
        .unwrap_or(2)
        .max(2);
    let to_depth = |depth| {
        entries
            .iter()
            .filter(|entry| (2..=depth).contains(&entry.heading.level))
            .map(line)
            .collect::<String>()
    };
    [top + 1, top]
        .into_iter()
        .map(to_depth)
        .find(|text| text.len() <= OUTLINE)
        .unwrap_or_else(|| shorten(&to_depth(top), OUTLINE) + "\n")
}

/// A run of a page, with the fence lines that it needs to be whole Markdown.
pub struct Part {
    pub range: Range<usize>,
    reopening: String,
    closing: String,
}

pub fn parts(page: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let (mut fences, mut start) = (Fences::default(), 0);
    while start < page.len() || parts.is_empty() {
        let budget = if parts.is_empty() && page.len() > PART {
            PART - OUTLINE
        } else {
            PART
        };
        let reopening = fences.opening.as_ref().map_or_else(
            || table_head(page, start),
            |line| format!("{line:.MAX_FENCE$}\n"),
        );
        // The last place to cut, and the last that is between blocks.
        let (mut end, mut between) = (start, None);
        while end < page.len() {
            let rest = &page[end..];
            let rest = &rest[..rest.floor_char_boundary(MAX_LINE)];
            let line = rest.split_inclusive('\n').next().unwrap_or(rest);
            if end + line.len() - start > budget {
                if let Some(between) = between.filter(|between| between - start > budget / 2) {
                    (end, fences) = (between, Fences::default());
                }
                break;
            }
            if end == 0 || page[..end].ends_with('\n') {
                let is_after_heading = page[..end]
                    .trim_end()
                    .rsplit('\n')
                    .next()
                    .is_some_and(|last| last.starts_with('#'));
                if fences.opening.is_none() && page[..end].ends_with("\n\n") && !is_after_heading {
                    between = Some(end);
                }
                fences.is_code(line);
            }
            end += line.len();
        }
        let closing = fences
            .closing()
            .map_or(String::new(), |line| format!("\n{line:.MAX_FENCE$}"));
        parts.push(Part {
            range: start..end,
            reopening,
            closing,
        });
        start = end;
    }
    parts
}

/// The header and the rule of the table that goes on at `start`, if one does.
fn table_head(page: &str, start: usize) -> String {
    let above = page[..start]
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.starts_with('|') && line.ends_with('\n'))
        .collect::<Vec<_>>();
    match above[..] {
        [.., rule, header]
            if page[start..].starts_with('|') && header.len() + rule.len() <= MAX_TABLE_HEAD =>
        {
            [header, rule].concat()
        }
        _ => String::new(),
    }
}

/// One part of `text`, under `header`. `again` says what to call again, if it is not the same call.
pub fn reply(header: &str, text: &str, number: usize, again: &str) -> Result<String, Failure> {
    let parts = parts(text);
    let Some(Part {
        range,
        reopening,
        closing,
    }) = number.checked_sub(1).and_then(|at| parts.get(at))
    else {
        return Err(Failure::Invalid(format!(
            "There is no part {number}. `page` must be from 1 to {}.",
            parts.len()
        )));
    };
    let mut reply = format!(
        "{}\n\n{reopening}{}{closing}\n",
        shorten(header, HEADER),
        text[range.clone()].trim_end()
    );
    if parts.len() > 1 {
        reply += &format!("\n---\nPart {number} of {}.", parts.len());
        if number < parts.len() {
            reply += &format!(
                " To continue, call fetch_dotnet_doc with {again:.200} and `page` {}, or with a `section`.",
                number + 1
            );
        }
        let outline = if number == 1 {
            listing(&outline(text), &parts)
        } else {
            String::new()
        };
        if !outline.is_empty() {
            reply += &format!("\n\nOutline:\n{outline}");
        }
    }
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn block() -> impl Strategy<Value = String> {
        prop_oneof![
            "## [a-zé ]{1,60}\n\n",
            "[a-z é✓]{0,900}\n\n",
            "[a-zé]{3500,4000}\n",
            prop::collection::vec("[a-z #é]{0,80}\n", 0..200)
                .prop_map(|lines| format!("```csharp\n{}```\n\n", lines.concat())),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn parts_join_to_the_whole_and_each_is_small_closed_markdown(blocks in prop::collection::vec(block(), 0..20)) {
            let page = blocks.concat();
            let parts = parts(&page);
            prop_assert_eq!(&parts.iter().map(|part| &page[part.range.clone()]).collect::<String>(), &page);
            for number in 1..=parts.len() {
                let reply = reply(&"h".repeat(2000), &page, number, "the same `url`").unwrap();
                prop_assert!(reply.len() <= 8000, "{} bytes", reply.len());
                prop_assert_eq!(reply.lines().filter(|line| line.starts_with("```")).count() % 2, 0);
            }
        }
    }
}
