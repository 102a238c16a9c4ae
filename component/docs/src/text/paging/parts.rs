//! Splits a page into parts, each of which is whole Markdown.
//!
//! A part ends between blocks if it can. If it must end in a code block or a table, the next part
//! repeats the opening fence or the table's head.

use index::markdown::FenceTracker;
use std::ops::Range;

/// The most bytes of a page in one part.
const MAX_PART: usize = 6500;
/// A longer line is cut.
const MAX_LINE: usize = 3000;
/// A longer fence line is shortened when it is repeated.
const MAX_FENCE: usize = 100;
/// A longer head of a table is not repeated.
const MAX_TABLE_HEAD: usize = 300;

/// A run of a page, with the lines that it needs to be whole Markdown.
pub struct Part {
    /// Its bytes in the page.
    pub range: Range<usize>,
    /// What goes before it: the opening of the code block or table that it starts in.
    pub reopening: String,
    /// What goes after it: the fence of the code block that it ends in.
    pub closing: String,
}

/// Always gives at least one part. The first of several is shorter by `reserved` bytes.
pub fn split(page: &str, reserved: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut fences = FenceTracker::default();
    let mut start = 0;
    while start < page.len() || parts.is_empty() {
        let is_first_of_several = parts.is_empty() && page.len() > MAX_PART;
        let budget = if is_first_of_several {
            MAX_PART - reserved
        } else {
            MAX_PART
        };
        let reopening = match &fences.opening {
            Some(fence) => format!("{fence:.MAX_FENCE$}\n"),
            None => table_head(page, start),
        };
        let end = end_of_part(page, start, budget, &mut fences);
        let closing = match fences.closing() {
            Some(fence) => format!("\n{fence:.MAX_FENCE$}"),
            None => String::new(),
        };
        parts.push(Part {
            range: start..end,
            reopening,
            closing,
        });
        start = end;
    }
    parts
}

/// Where the part that begins at `start` ends. `fences` is brought up to that place.
fn end_of_part(page: &str, start: usize, budget: usize, fences: &mut FenceTracker) -> usize {
    let mut end = start;
    let mut last_block_start: Option<usize> = None;
    while end < page.len() {
        let line = first_line(&page[end..]);
        if end + line.len() - start > budget {
            // A cut between blocks is worth at most half of the part.
            if let Some(block_start) = last_block_start
                && block_start - start > budget / 2
            {
                *fences = FenceTracker::default();
                return block_start;
            }
            return end;
        }
        let before = &page[..end];
        let is_line_start = before.is_empty() || before.ends_with('\n');
        if is_line_start {
            if fences.opening.is_none() && before.ends_with("\n\n") && !ends_in_heading(before) {
                last_block_start = Some(end);
            }
            fences.is_code(line);
        }
        end += line.len();
    }
    end
}

/// The first line with its ending, or as much of a long one as is allowed.
fn first_line(text: &str) -> &str {
    let allowed = &text[..text.floor_char_boundary(MAX_LINE)];
    allowed.split_inclusive('\n').next().unwrap_or(allowed)
}

/// A heading stays in the same part as what it heads.
fn ends_in_heading(text: &str) -> bool {
    let last_line = text.trim_end().rsplit('\n').next();
    last_line.is_some_and(|line| line.starts_with('#'))
}

/// The header and the rule of the table that goes on at `start`, if one does.
fn table_head(page: &str, start: usize) -> String {
    let rows_upward: Vec<_> = page[..start]
        .split_inclusive('\n')
        .rev()
        .take_while(|line| line.starts_with('|') && line.ends_with('\n'))
        .collect();
    let goes_on = page[start..].starts_with('|');
    match rows_upward[..] {
        [.., rule, header] if goes_on && header.len() + rule.len() <= MAX_TABLE_HEAD => {
            [header, rule].concat()
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_code_block_is_closed_and_opened_again() {
        let page = format!("```csharp\n{}```\n", "Run();\n".repeat(1000));
        let parts = split(&page, 0);
        assert_eq!(parts.len(), 2);
        assert_eq!(parts[0].closing, "\n```");
        assert_eq!(parts[1].reopening, "```csharp\n");
        assert_eq!(parts[1].closing, "");
    }

    #[test]
    fn a_cut_table_has_its_head_repeated() {
        let page = format!("| A |\n| - |\n{}", "| row |\n".repeat(1000));
        assert_eq!(split(&page, 0)[1].reopening, "| A |\n| - |\n");
    }

    #[test]
    fn a_heading_is_not_parted_from_its_text() {
        let paragraph = format!("{}\n", "word\n".repeat(800));
        let page = format!("{paragraph}## Next\n\n{paragraph}");
        assert_eq!(split(&page, 0)[1].range.start, paragraph.len());
    }
}
