//! The reply to a search, and its text.

use crate::note::{self, Note};
use crate::origin::Origin;
use serde::Serialize;
use std::fmt;

/// One result of a search.
#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    /// The page's title.
    pub title: String,
    /// The page's URL. For a guide topic, that of Microsoft's page on the subject.
    pub url: String,
    /// The page's passages, as Markdown.
    pub snippet: String,
    /// The kind of source that gave it.
    pub source: Origin,
    /// Where the text is from, and how old it is.
    pub provenance: String,
    /// Where the best passage is, if that is more exact than `url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section_url: Option<String>,
    /// What each feature added to its score, by name.
    #[serde(skip)]
    pub explanation: Vec<(String, f32)>,
}

/// The reply to a search. `Display` gives its text.
#[derive(Debug, Serialize)]
pub struct Results {
    /// The best first.
    pub results: Vec<Hit>,
    /// How the reply came about.
    pub notes: Vec<Note>,
}

impl Hit {
    /// What it adds to the reply's text.
    pub(super) fn size(&self) -> usize {
        "## 10. \n".len() + self.to_string().len()
    }
}

impl fmt::Display for Hit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.title)?;
        match &self.section_url {
            Some(topic) if self.source == Origin::Guide => {
                writeln!(out, "Microsoft's page: {}", self.url)?;
                writeln!(out, "Source: {} ({topic})", self.provenance)?;
            }
            section_url => {
                writeln!(out, "{}", section_url.as_ref().unwrap_or(&self.url))?;
                writeln!(out, "Source: {}", self.provenance)?;
            }
        }
        writeln!(out, "\n{}", self.snippet)
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for note in self.notes.iter().filter(|note| note.comes_first()) {
            writeln!(out, "{note}\n")?;
        }
        for (number, hit) in (1..).zip(&self.results) {
            writeln!(out, "## {number}. {hit}")?;
        }
        note::write_lines(out, self.notes.iter().filter(|note| !note.comes_first()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_code_is_told_before_the_results() {
        let hit = Hit {
            title: "Title".into(),
            url: "page".into(),
            snippet: "Text.".into(),
            source: Origin::Guide,
            provenance: "guide".into(),
            section_url: Some("topic".into()),
            explanation: Vec::new(),
        };
        let results = Results {
            results: vec![hit],
            notes: vec![
                Note::SearchedFor("words".into()),
                Note::UnknownCodes(vec!["CS9999".into()]),
            ],
        };
        let text = "Unknown diagnostic code: no page searched has CS9999.\n\n\
                    ## 1. Title\nMicrosoft's page: page\nSource: guide (topic)\n\nText.\n\n\
                    Searched for: words.";
        assert_eq!(results.to_string(), text);
    }
}
