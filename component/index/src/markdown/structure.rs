//! Finds the headings and fenced code of a whole page, as a CommonMark parser sees them.
//!
//! ```text
//! ## Build        Heading
//! Run this:       Text
//! ~~~sh           Fence
//! # a comment     Code
//! ~~~             Fence
//! ```

use super::dialect::parser;
use super::heading::Heading;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use std::ops::Range;

/// A line of a page.
#[derive(Debug, Clone, PartialEq)]
pub struct Line<'a> {
    /// The offset of its first byte.
    pub start: usize,
    /// The line, with its line ending.
    pub text: &'a str,
    /// What it is.
    pub kind: LineKind,
}

/// What a line is.
#[derive(Debug, Clone, PartialEq)]
pub enum LineKind {
    /// Anything else, including blank lines and code that is only indented.
    Text,
    /// A `#` heading that is not indented or quoted.
    Heading(Heading),
    /// The line that opens or closes a code block.
    Fence,
    /// A line inside a fenced code block.
    Code,
}

impl Line<'_> {
    /// Whether it belongs to a code block, its fences included.
    pub fn is_code(&self) -> bool {
        matches!(self.kind, LineKind::Fence | LineKind::Code)
    }
}

/// Every line of a page, in order.
pub fn lines(page: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for text in page.split_inclusive('\n') {
        let kind = LineKind::Text;
        lines.push(Line { start, text, kind });
        start += text.len();
    }

    let mut in_code = false;
    for (event, range) in parser(page).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                if let Some(line) = overlapping(&mut lines, range).first_mut()
                    && let Some(heading) = Heading::parse(line.text)
                {
                    line.kind = LineKind::Heading(heading);
                }
            }
            // The whole block is marked here. Its text follows, and leaves only the fences so marked.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                in_code = true;
                for line in overlapping(&mut lines, range) {
                    line.kind = LineKind::Fence;
                }
            }
            Event::Text(_) if in_code => {
                for line in overlapping(&mut lines, range) {
                    line.kind = LineKind::Code;
                }
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            _ => {}
        }
    }
    lines
}

/// The lines that have a byte in `range`.
fn overlapping<'a, 'b>(lines: &'a mut [Line<'b>], range: Range<usize>) -> &'a mut [Line<'b>] {
    let first = lines.partition_point(|line| line.start + line.text.len() <= range.start);
    let end = lines.partition_point(|line| line.start < range.end);
    lines.get_mut(first..end).unwrap_or_default()
}

/// A fenced code block.
#[derive(Debug, Clone, PartialEq)]
pub struct CodeBlock {
    /// Where it is in its page, from the first mark of its opening fence.
    pub range: Range<usize>,
    /// What follows the opening fence, such as `csharp`.
    pub label: String,
    /// Its lines, without the margin of the list or quotation that it is in.
    pub code: String,
}

/// The fenced code blocks of a page, in order.
pub fn code_blocks(page: &str) -> Vec<CodeBlock> {
    let mut blocks = Vec::new();
    let mut open: Option<CodeBlock> = None;
    for (event, range) in parser(page).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                open = Some(CodeBlock {
                    range,
                    label: label.into_string(),
                    code: String::new(),
                });
            }
            Event::Text(text) => {
                if let Some(block) = &mut open {
                    block.code.push_str(&text);
                }
            }
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn initial(line: &Line) -> char {
        match line.kind {
            LineKind::Text => 'T',
            LineKind::Heading(_) => 'H',
            LineKind::Fence => 'F',
            LineKind::Code => 'C',
        }
    }

    #[test]
    fn each_line_has_its_kind() {
        for (page, kinds) in [
            ("", ""),
            ("# A\ntext\n```sh\n# b\n\n```\n## C", "HTFCCFH"),
            ("```\nnever closed\n", "FC"),
            ("- ```\n  a\n  ```\n# B\n", "FCFH"),
            ("> ```\n> a\n\n# B\n", "FCTH"),
            ("<!--\n# hidden\n-->\n", "TTT"),
            ("    indented\n", "T"),
        ] {
            let found: String = lines(page).iter().map(initial).collect();
            assert_eq!(found, kinds, "{page}");
        }
    }

    #[test]
    fn code_loses_the_margin_of_its_list() {
        let blocks = code_blocks("1. Run:\n\n   ```cs\n   if (a)\n       b();\n   ```\n");
        assert_eq!(blocks.len(), 1);
        assert_eq!(blocks[0].label, "cs");
        assert_eq!(blocks[0].code, "if (a)\n    b();\n");
    }
}
