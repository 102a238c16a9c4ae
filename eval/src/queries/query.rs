//! A query and its judgements.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The highest grade that a judgement may have.
pub const MAX_GRADE: u8 = 9;

/// One search, and the pages that it should find.
#[derive(Debug, Clone, Default, Deserialize, Serialize)]
pub struct Query {
    /// Its name in baselines and reports.
    #[serde(default)]
    pub id: String,
    /// The text to search for.
    pub query: String,
    /// Its language, by which the report groups it.
    #[serde(default)]
    pub lang: String,
    /// Any label, by which the report groups it.
    #[serde(default)]
    pub kind: String,
    /// Empty for an off-topic query.
    pub relevant: Vec<Judgement>,
    /// Phrases, any of which shows that a relevant page's text gave the answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answer: Vec<String>,
    /// Whether a wrong answer to it alone fails the gate.
    #[serde(default, alias = "mustPass", alias = "must-pass")]
    pub must_pass: bool,
    /// The search tool's `scope`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The search tool's `version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The search tool's `top`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<u8>,
}

/// How well a page answers a query.
#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Judgement {
    /// The page.
    pub url: String,
    /// 2 answers the query, 1 is useful, and 0 is not.
    pub grade: u8,
}

impl Query {
    /// Whether any page is judged useful.
    pub fn is_on_topic(&self) -> bool {
        self.relevant.iter().any(|judgement| judgement.grade > 0)
    }

    /// Whether "answered" can be measured for it.
    pub fn has_answer(&self) -> bool {
        !self.answer.is_empty() && self.is_on_topic()
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(!self.query.trim().is_empty(), "the query is empty");
        for phrase in &self.answer {
            ensure!(
                phrase.contains(char::is_alphanumeric),
                "the answer `{phrase}` has no letter or digit"
            );
        }
        for Judgement { url, grade } in &self.relevant {
            ensure!(url::Url::parse(url).is_ok(), "`{url}` is not a URL");
            ensure!(
                *grade <= MAX_GRADE,
                "the grade {grade} is not from 0 to {MAX_GRADE}"
            );
        }
        Ok(())
    }
}
