//! What indexing found and what it passed over, for the summary that the user sees.

use std::collections::BTreeMap;
use std::fmt;

/// What indexing found.
#[derive(Debug, Default)]
pub struct Summary {
    /// How many pages were indexed.
    pub pages: u32,
    /// How many code samples were copied into pages from other files.
    pub snippets: u32,
    /// How many code samples could not be found.
    pub missing_snippets: u32,
    /// How many includes could not be found, or went past a limit.
    pub missing_includes: u32,
    /// Each file or folder that the user may not expect to be passed over, with the reason.
    pub skipped: Vec<String>,
    /// How many files were passed over for each reason, whether or not `skipped` names them.
    pub skipped_counts: BTreeMap<SkipReason, u32>,
}

/// Why a file is not a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    /// It is too large, is not text, or could not be opened.
    Unreadable,
    /// It is a document of a kind that is not read, such as a PDF.
    OtherFormat,
    /// It has no text.
    Empty,
    /// It is a part of other pages, a template, or build output.
    NotPublished,
    /// Another file is the same page, or has the same URL.
    Duplicate,
    /// It repeats the page of a newer version.
    OtherVersion,
    /// It translates a page that was indexed.
    Translation,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Unreadable => "unreadable",
            Self::OtherFormat => "in a format that is not read",
            Self::Empty => "without text",
            Self::NotPublished => "not published as a page",
            Self::Duplicate => "the same page as another",
            Self::OtherVersion => "of another version",
            Self::Translation => "translated",
        })
    }
}

impl Summary {
    /// The counts of what was passed over, as in `2 unreadable, 1 without text`. `None` if nothing was.
    pub fn skipped_by_reason(&self) -> Option<String> {
        let counts = self.skipped_counts.iter();
        let parts: Vec<String> = counts
            .map(|(reason, count)| format!("{count} {reason}"))
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// Counts a file that is passed over as a matter of course.
    pub(crate) fn count(&mut self, reason: SkipReason) {
        *self.skipped_counts.entry(reason).or_default() += 1;
    }

    /// Counts a file, and names it in `message`.
    pub(crate) fn skip(&mut self, reason: SkipReason, message: String) {
        self.count(reason);
        self.skipped.push(message);
    }
}
