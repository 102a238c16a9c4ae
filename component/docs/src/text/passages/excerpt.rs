//! Writes some of a page's passages as Markdown that reads well.
//!
//! ```text
//! ### Concurrency control
//!
//! […]
//!
//! Check how many rows were changed:
//!
//! <the code>
//! ```

use super::model::{Kind, Passage, Passages};
use index::markdown::{self, slug};

/// Stands where a section's text is skipped.
pub const GAP: &str = "[…]";
/// A heading of this many words or fewer, such as "Mitigations", is shown after its parent's.
const VAGUE_HEADING_WORDS: usize = 2;

/// The heading that a section's passages are shown under. The opening has none.
pub fn heading(page: &Passages, number: usize) -> Option<String> {
    let section = page.sections.get(number).filter(|_| number > 0)?;
    let mut line = String::from("### ");
    let is_vague = section.heading.split(' ').count() <= VAGUE_HEADING_WORDS;
    if let Some(parent) = section.parent.filter(|_| is_vague) {
        line += &format!("{} > ", page.sections[parent].heading);
    }
    line += &section.heading;
    // The heading's words alone would fetch an earlier section.
    let numbering = section.anchor.strip_prefix(&slug(&section.heading));
    if numbering.is_some_and(|number| number.starts_with('-')) {
        line += &format!(" {{#{}}}", section.anchor);
    }
    Some(line)
}

/// `shown` has the numbers of the passages in rising order. `remark` may give a line to put under a
/// section's heading.
pub fn write(page: &Passages, shown: &[usize], remark: impl Fn(usize) -> Option<String>) -> String {
    let mut blocks = Vec::new();
    let is_same_section = |&a: &usize, &b: &usize| page.all[a].section == page.all[b].section;
    for numbers in shown.chunk_by(is_same_section) {
        let section = page.all[numbers[0]].section;
        blocks.extend(heading(page, section));
        blocks.extend(remark(section));
        write_section(page, numbers, &mut blocks);
    }
    blocks.join("\n\n")
}

fn write_section(page: &Passages, numbers: &[usize], blocks: &mut Vec<String>) {
    let section = page.all[numbers[0]].section;
    let is_in_section = |number| {
        page.all
            .get(number)
            .is_some_and(|passage: &Passage| passage.section == section)
    };
    let mut expected = (0..numbers[0])
        .rev()
        .take_while(|&number| is_in_section(number))
        .last();
    for block in numbers.chunk_by(|&a, &b| is_same_block(page, a, b)) {
        if expected.is_some_and(|expected| expected != block[0]) {
            blocks.push(GAP.into());
        }
        blocks.push(write_block(page, block));
        // A mark inside a table would end it, so rows that are skipped are marked after it.
        let is_whole = block[block.len() - 1] - block[0] == block.len() - 1;
        expected = Some(if is_whole {
            block[0] + block.len()
        } else {
            block[0]
        });
    }
    if expected.is_some_and(is_in_section) {
        blocks.push(GAP.into());
    }
}

fn is_same_block(page: &Passages, earlier: usize, later: usize) -> bool {
    let passage = &page.all[later];
    let is_next = later == earlier + 1;
    match passage.kind {
        Kind::Row => true,
        Kind::Item => is_next && page.all[earlier].kind == Kind::Item,
        _ => is_next && passage.continues,
    }
}

fn write_block(page: &Passages, numbers: &[usize]) -> String {
    let first = &page.all[numbers[0]];
    let mut text = first.text.clone();
    for passage in numbers[1..].iter().map(|&number| &page.all[number]) {
        let is_same_line = passage.continues && passage.language().is_none();
        text.push(if is_same_line { ' ' } else { '\n' });
        text += &passage.text;
    }
    match first.language() {
        Some(language) => markdown::fenced(language, &text),
        None => outdented(&text),
    }
}

/// Moves every line left by the first one's indent: without its parent, an indented item would read as code.
fn outdented(text: &str) -> String {
    let indent = &text[..text.len() - text.trim_start().len()];
    let lines = text.lines();
    let moved = lines.map(|line| line.strip_prefix(indent).unwrap_or(line));
    moved.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::super::split::{Options, split};
    use super::*;

    #[test]
    fn nested_items_stay_siblings_without_their_parent() {
        let items = "   - a\n      - b\n   - c\n- d";
        assert_eq!(outdented(items), "- a\n   - b\n- c\n- d");
    }

    #[test]
    fn what_is_skipped_is_marked() {
        let markdown = "# T\nOne.\n\nTwo.\n\nThree.\n## Codes\nA | B\n-|-\n1 | 2\n3 | 4\n### Why\n```cs\nx\n```\n### Why\ny";
        let options = Options {
            language: "csharp",
            cuts_code: true,
        };
        let page = split(markdown, options);
        let cases: [(&[usize], &str); 6] = [
            (&[0, 1, 2], "One.\n\nTwo.\n\nThree."),
            (&[0, 2], "One.\n\n[…]\n\nThree."),
            (&[1], "[…]\n\nTwo.\n\n[…]"),
            (&[3, 5], "### Codes\n\n| A | B |\n|-|-|\n| 3 | 4 |\n\n[…]"),
            (&[6], "### Codes > Why\n\n```csharp\nx\n```"),
            (&[7], "### Codes > Why {#why-1}\n\ny"),
        ];
        for (shown, expected) in cases {
            assert_eq!(write(&page, shown, |_| None), expected);
        }
    }
}
