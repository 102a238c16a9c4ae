//! Writes code fences, and follows them a line at a time.

const MIN_MARKS: usize = 3;
/// The most characters of an opening line that are remembered.
const MAX_OPENING: usize = 200;

/// What indents a line, or quotes it.
pub(super) const MARGIN: [char; 3] = [' ', '\t', '>'];

/// Follows code fences through text that arrives, or is cut, a line at a time. For a whole page, use
/// [`super::lines`].
#[derive(Default, Clone)]
pub struct FenceTracker {
    /// The line that opened the current block.
    pub opening: Option<String>,
}

impl FenceTracker {
    /// Takes the next line, and says whether it belongs to a code block, its fences included.
    pub fn is_code(&mut self, line: &str) -> bool {
        if let Some(open) = self.opening.as_deref().and_then(Fence::parse) {
            if open.is_closed_by(line) {
                self.opening = None;
            }
            return true;
        }
        let opens = Fence::opened_by(line).is_some();
        if opens {
            self.opening = Some(format!("{:.MAX_OPENING$}", line.trim_end()));
        }
        opens
    }

    /// The line that would close the current block.
    pub fn closing(&self) -> Option<String> {
        let fence = Fence::parse(self.opening.as_deref()?)?;
        Some(fence.inner_margin() + fence.marks)
    }
}

/// A line that starts with a run of backticks or tildes.
#[derive(Clone, Copy)]
pub struct Fence<'a> {
    /// What comes before the marks: indentation, quotation marks, and the marker of a list item.
    pub margin: &'a str,
    marks: &'a str,
    /// What follows the marks, such as `csharp`.
    pub label: &'a str,
}

impl<'a> Fence<'a> {
    /// The fence of a line that opens a code block.
    pub fn opened_by(line: &'a str) -> Option<Self> {
        // With more backticks after them, the marks start a span of code within the line.
        Self::parse(line).filter(|fence| !fence.label.contains('`'))
    }

    /// Whether a line ends the block that this fence opened.
    pub fn is_closed_by(self, line: &str) -> bool {
        let text = line.trim_start_matches(MARGIN);
        text.starts_with(self.marks)
            && Fence::parse(text).is_some_and(|fence| fence.label.is_empty())
    }

    /// The margin of the block's other lines, which has spaces in place of a list item's marker.
    pub fn inner_margin(self) -> String {
        self.margin.replace(|c| !MARGIN.contains(&c), " ")
    }

    fn parse(line: &'a str) -> Option<Self> {
        let item = line.trim_start_matches(MARGIN);
        let text = &item[list_marker(item).map_or(0, str::len)..];
        let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let label = text.trim_start_matches(mark);
        let marks = &text[..text.len() - label.len()];
        if marks.len() < MIN_MARKS {
            return None;
        }
        Some(Self {
            margin: &line[..line.len() - text.len()],
            marks,
            label: label.trim(),
        })
    }
}

/// The bullet or number that a list item starts with, and the spaces after it.
pub fn list_marker(text: &str) -> Option<&str> {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = if after_digits.len() < text.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        text.strip_prefix(['-', '*', '+'])?
    };
    let content = after_marker.strip_prefix(' ')?.trim_start_matches(' ');
    Some(&text[..text.len() - content.len()])
}

/// A code block whose fence is longer than any run of backticks in it.
pub fn fenced(language: &str, code: &str) -> String {
    let runs = code.split(|c| c != '`');
    let longest_run = runs.map(str::len).max().unwrap_or(0);
    let marks = "`".repeat(MIN_MARKS.max(longest_run + 1));
    format!("{marks}{language}\n{}\n{marks}", code.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_ends_at_a_bare_fence_as_long_as_its_first() {
        let mut fences = FenceTracker::default();
        for (line, is_code, closing) in [
            ("```a``` is a span", false, None),
            ("> ````md", true, Some("> ````")),
            ("> ```", true, Some("> ````")),
            ("> ~~~~", true, Some("> ````")),
            ("> ````cs", true, Some("> ````")),
            ("> `````", true, None),
            ("text", false, None),
            ("1. ```sh", true, Some("   ```")),
            ("   - ```", true, Some("   ```")),
            ("   ```", true, None),
            ("## After", false, None),
        ] {
            assert_eq!(fences.is_code(line), is_code, "{line}");
            assert_eq!(fences.closing().as_deref(), closing, "{line}");
        }
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(fenced("cs", "a\n"), "```cs\na\n```");
        assert_eq!(fenced("", "```"), "````\n```\n````");
    }
}
