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
        let fence = Fence::parse(line);
        if let Some(open) = self.opening.as_deref().and_then(Fence::parse) {
            if fence.is_some_and(|fence| fence.closes(open)) {
                self.opening = None;
            }
            return true;
        }
        let opens = fence.is_some_and(Fence::can_open);
        if opens {
            self.opening = Some(format!("{:.MAX_OPENING$}", line.trim_end()));
        }
        opens
    }

    /// The line that would close the current block.
    pub fn closing(&self) -> Option<String> {
        let fence = Fence::parse(self.opening.as_deref()?)?;
        Some([fence.margin, fence.marks].concat())
    }
}

/// A line that starts with a run of backticks or tildes.
#[derive(Clone, Copy)]
struct Fence<'a> {
    margin: &'a str,
    marks: &'a str,
    label: &'a str,
}

impl<'a> Fence<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let text = line.trim_start_matches(MARGIN);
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

    /// With more backticks after it, it starts a span of code within the line.
    fn can_open(self) -> bool {
        !self.label.contains('`')
    }

    fn closes(self, open: Fence) -> bool {
        self.label.is_empty() && self.marks.starts_with(open.marks)
    }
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
