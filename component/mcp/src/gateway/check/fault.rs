//! Why a value does not fit its schema.

use crate::validate::MAX_QUOTED_FAULT;
use std::fmt;

/// What is wrong with a value. The text completes "it is not valid: …".
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it must be of the type {0}")]
    Type(String),
    #[error("it must be one of {0}")]
    NotListed(String),
    #[error("it must be {relation} {limit}")]
    Range {
        relation: &'static str,
        limit: String,
    },
    #[error("it must have {relation} {limit} {unit}")]
    Size {
        relation: &'static str,
        limit: u64,
        unit: &'static str,
    },
    #[error("it is required")]
    Missing,
    #[error("there is no such field")]
    Unknown,
    #[error("it fits none of the forms that its schema offers")]
    NoOption,
    /// In the words of the JSON Schema library.
    #[error("{0}")]
    Other(String),
}

/// A problem, and where in the arguments it is.
#[derive(Debug)]
pub struct Fault {
    /// The names and indexes that lead to the value, innermost first.
    steps: Vec<String>,
    problem: Problem,
}

impl Fault {
    /// The same fault, as seen from the object or list that holds the value under `step`.
    pub fn under(mut self, step: impl ToString) -> Self {
        self.steps.push(step.to_string());
        self
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self {
            steps: Vec::new(),
            problem,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problem = self.problem.to_string();
        if self.steps.is_empty() {
            return write!(
                out,
                "The arguments are not valid: {problem:.MAX_QUOTED_FAULT$}."
            );
        }
        let steps: Vec<_> = self.steps.iter().rev().map(String::as_str).collect();
        let path = steps.join("/");
        write!(
            out,
            "The argument `{path:.MAX_QUOTED_FAULT$}` is not valid: {problem:.MAX_QUOTED_FAULT$}."
        )
    }
}
