//! The ways in which a server can fail the gate.

use serde::{Serialize, Serializer};
use std::fmt;

/// What was checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Check {
    /// Every result is in the query's scope.
    Scope,
    /// No call fails.
    Errors,
    /// No page is listed twice.
    Duplicates,
    /// There are no more results than were asked for.
    Top,
    /// Results come from the source that is being tested.
    Source,
    /// Most on-topic queries get a result.
    Answers,
    /// Different queries get different results.
    Variety,
    /// Stdio and HTTP give the same results.
    Transports,
    /// Case, accents and spacing change no result.
    Spelling,
    /// API look-ups give the expected text.
    Lookups,
    /// Nothing private reaches Learn.
    Privacy,
    /// The mean scores reach their minimums.
    Relevance,
    /// Enough replies hold their answer.
    Answered,
    /// No reply is too long.
    Size,
    /// Each query marked must-pass is answered as judged.
    MustPass,
    /// The run is no worse than its baseline.
    Regression,
}

impl Check {
    fn name(self) -> &'static str {
        match self {
            Self::Scope => "scope",
            Self::Errors => "errors",
            Self::Duplicates => "duplicates",
            Self::Top => "top",
            Self::Source => "source",
            Self::Answers => "answers",
            Self::Variety => "variety",
            Self::Transports => "transports",
            Self::Spelling => "spelling",
            Self::Lookups => "lookups",
            Self::Privacy => "privacy",
            Self::Relevance => "relevance",
            Self::Answered => "answered",
            Self::Size => "size",
            Self::MustPass => "must-pass",
            Self::Regression => "regression",
        }
    }
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How to see a query's fault again.
#[derive(Debug, Clone)]
pub struct Reproduction {
    /// The query's text.
    pub query: String,
    /// The command that asks it alone.
    pub command: String,
}

/// `report.json` has it as an array.
impl Serialize for Reproduction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.query, &self.command).serialize(serializer)
    }
}

/// One failed check.
#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    /// The check that failed.
    pub check: Check,
    /// What was wrong.
    pub detail: String,
    /// Absent for a fault of the run as a whole.
    pub query: Option<Reproduction>,
}

impl Fault {
    /// A fault that belongs to no one query.
    pub fn of_run(check: Check, detail: String) -> Self {
        Self {
            check,
            detail,
            query: None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.check.name(), self.detail)?;
        if let Some(Reproduction { query, command }) = &self.query {
            write!(out, "\n  query: {query}\n  again: {command}")?;
        }
        Ok(())
    }
}
