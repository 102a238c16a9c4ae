//! Drops MyST's comments, and fences the code that it puts between colons.
//!
//! ```text
//! % No reader sees this.
//! :::{code-block} matlab      ~~~{code-block} matlab
//! % This is code.             % This is code.
//! :::                         ~~~
//! ```

use super::write::{self, indentation};
use index::markdown::list_marker;
use index::regex;

/// How much deeper than the text before it a line must be to be code.
const CODE_INDENTATION: usize = 4;
/// The directives that hold code, or only options.
#[rustfmt::skip]
const CODE_DIRECTIVES: [&str; 8] = [
    "code", "code-block", "code-cell", "include", "literalinclude", "math", "mermaid", "sourcecode",
];
/// With the admonitions, the directives that are known to hold Markdown. An extension's may hold code.
#[rustfmt::skip]
const TEXT_DIRECTIVES: [&str; 16] = [
    "admonition", "card", "dropdown", "figure", "glossary", "grid", "grid-item", "grid-item-card", "group-tab",
    "margin", "only", "sidebar", "tab", "tab-item", "tab-set", "tabs",
];

/// A block between fences of backticks, tildes or colons.
struct Block<'a> {
    marks: &'a str,
    /// Empty for a block that is no directive.
    directive: &'a str,
}

impl<'a> Block<'a> {
    /// `text` is a line without its margin.
    fn opened_by(text: &'a str) -> Option<Self> {
        let found = regex!(r"^(`{3,}|~{3,}|:{3,})\s*(?:\{([\w:-]+)\})?").captures(text)?;
        let marks = found.get(1)?.as_str();
        let directive = found.get(2).map_or("", |name| name.as_str());
        let is_span =
            marks.starts_with('`') && directive.is_empty() && text[marks.len()..].contains('`');
        (!is_span).then_some(Self { marks, directive })
    }

    fn is_closed_by(&self, line: &str) -> bool {
        let text = line.trim();
        text.starts_with(self.marks) && text.chars().all(|mark| self.marks.starts_with(mark))
    }

    fn holds_text(&self) -> bool {
        if self.directive.is_empty() {
            return self.marks.starts_with(':');
        }
        TEXT_DIRECTIVES.contains(&self.directive) || write::is_admonition(self.directive)
    }

    /// The line that opens or closes it, with tildes for its colons if it is code.
    fn fence(&self, line: &str) -> String {
        if !self.marks.starts_with(':') || !CODE_DIRECTIVES.contains(&self.directive) {
            return line.into();
        }
        let colons = regex!(r":+").find(line).map_or("", |run| run.as_str());
        line.replacen(colons, &"~".repeat(colons.len()), 1)
    }
}

pub fn rewrite(text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    let mut blocks: Vec<Block> = Vec::new();
    let mut is_preformatted = false;
    // Where the last line of text began, after any list item's marker.
    let mut text_column = 0;
    for line in text.lines() {
        let (indent, content) = line.split_at(indentation(line));
        let column = write::width(indent);
        let marker = list_marker(content).unwrap_or_default();
        let is_in_code = blocks.last().is_some_and(|block| !block.holds_text());

        if let Some(block) = blocks.pop_if(|block| block.is_closed_by(line)) {
            output += &block.fence(line);
        } else if is_in_code || content.is_empty() {
            output += line;
        } else if is_preformatted || content.starts_with("<pre") {
            is_preformatted = !line.contains("</pre>");
            output += line;
        } else if let Some(block) = Block::opened_by(&content[marker.len()..]) {
            text_column = column + marker.len();
            output += &block.fence(line);
            blocks.push(block);
        } else if column >= text_column + CODE_INDENTATION {
            output += line;
        } else if !content.starts_with('%') {
            text_column = column + marker.len();
            output += line;
        }
        // A comment leaves a blank line, since it ends the paragraph before it.
        output.push('\n');
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_leaves_a_blank_line() {
        for (page, expected) in [
            ("A.\n% No.\n%No.\nB.", "A.\n\n\nB.\n"),
            ("- A\n  - B\n    % No.", "- A\n  - B\n\n"),
            ("```{note}\n% No.\n```", "```{note}\n\n```\n"),
            (":::{tip}\n% No.\n:::", ":::{tip}\n\n:::\n"),
            ("```\na\n```\n% No.", "```\na\n```\n\n"),
            ("```a``` b\n% No.", "```a``` b\n\n"),
        ] {
            assert_eq!(rewrite(page), expected);
        }
    }

    #[test]
    fn code_and_other_percent_signs_stay() {
        for page in [
            "Half is 50 %.\n\\% is a sign.\n",
            "```matlab\n% a\n```\n",
            "- ```\n  % a\n  ```\n",
            "````md\n```\n% a\n```\n````\n",
            "````{note}\n```\n% a\n```\n````\n",
            "```{jupyter-execute}\n%time a\n```\n",
            "Run:\n\n    a\n    % b\n",
            "- Run:\n\n      % a\n",
            "<pre>\n% a\n</pre>\n",
        ] {
            assert_eq!(rewrite(page), page);
        }
    }

    #[test]
    fn code_between_colons_is_fenced() {
        let page = "::::{note}\n:::{code-block} matlab\n% a\n:::\n::::\n";
        let fenced = "::::{note}\n~~~{code-block} matlab\n% a\n~~~\n::::\n";
        assert_eq!(rewrite(page), fenced);
    }
}
