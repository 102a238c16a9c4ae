//! The audit record of a call or a refusal. It is logged as one line of JSON:
//!
//! ```text
//! {"outcome":"ok","time_ms":1767225600000,"caller":"key:ci","tool":"echo","duration_us":840,"trace_id":"…","span_id":"…"}
//! ```

use serde::{Deserialize, Serialize};
use std::fmt;

/// The most characters of a tool's name that are recorded or quoted, since a caller can send any name.
pub const MAX_TOOL_NAME: usize = 128;

/// How a request ended.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It has not ended yet: see [`Record::is_provisional`].
    #[default]
    Started,
    /// The tool answered.
    Ok,
    /// The arguments were refused.
    Invalid,
    /// The tool ran, and could not answer.
    Failed,
    /// No tool has that name.
    UnknownTool,
    /// The caller has none of the tool's roles.
    Forbidden,
    /// The caller is over its rate limit.
    RateLimited,
    /// The message broke the protocol.
    Malformed,
    /// The request came through another site's name or page.
    BadOrigin,
    /// The message was over the size limit.
    TooLarge,
    /// The credential was missing or refused.
    Unauthenticated,
    /// The client withdrew the call. Only a host records this.
    Cancelled,
    /// The component passed its deadline. Only a host records this.
    TimedOut,
    /// The component trapped. Only a host records this.
    Crashed,
    /// The request's body did not arrive. Only a host records this.
    Incomplete,
    /// Too many calls were already waiting. Only a host records this.
    Overloaded,
}

impl Outcome {
    /// The word that stands for it in logs, metrics and spans.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Started => "started",
            Self::Ok => "ok",
            Self::Invalid => "invalid",
            Self::Failed => "failed",
            Self::UnknownTool => "unknown_tool",
            Self::Forbidden => "forbidden",
            Self::RateLimited => "rate_limited",
            Self::Malformed => "malformed",
            Self::BadOrigin => "bad_origin",
            Self::TooLarge => "too_large",
            Self::Unauthenticated => "unauthenticated",
            Self::Cancelled => "cancelled",
            Self::TimedOut => "timed_out",
            Self::Crashed => "crashed",
            Self::Incomplete => "incomplete",
            Self::Overloaded => "overloaded",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// One call or refusal. Arguments and credentials are left out, since either may be secret.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// How it ended.
    pub outcome: Outcome,
    /// When the call ended, in milliseconds since 1970.
    pub time_ms: u64,
    /// The caller's id.
    pub caller: String,
    /// The tool that was asked for, which may not exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// How long the call took, in microseconds.
    pub duration_us: u64,
    /// The digest of the signed catalog, if one is served.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalog: Option<String>,
    /// The W3C trace that the call belongs to.
    pub trace_id: String,
    /// The call's own span.
    pub span_id: String,
    /// The client's span, if the client sent one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_span_id: Option<String>,
    /// The client's session id, if sessions are on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

impl Record {
    /// Whether this only announces a call. Such a record is never logged: a host keeps it, to say whose
    /// call it was if the component is stopped before it can.
    pub fn is_provisional(&self) -> bool {
        self.outcome == Outcome::Started
    }

    /// The record as it is logged, with no line ending.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record is plain data")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_has_one_word_in_json_and_in_text() {
        let outcomes = [
            Outcome::Started,
            Outcome::Ok,
            Outcome::Invalid,
            Outcome::Failed,
            Outcome::UnknownTool,
            Outcome::Forbidden,
            Outcome::RateLimited,
            Outcome::Malformed,
            Outcome::BadOrigin,
            Outcome::TooLarge,
            Outcome::Unauthenticated,
            Outcome::Cancelled,
            Outcome::TimedOut,
            Outcome::Crashed,
            Outcome::Incomplete,
            Outcome::Overloaded,
        ];
        for outcome in outcomes {
            assert_eq!(serde_json::json!(outcome), outcome.as_str());
        }
    }

    #[test]
    fn a_record_is_read_back_as_it_was_written() {
        let line = r#"{"outcome":"ok","time_ms":1,"caller":"local","duration_us":2,"trace_id":"a","span_id":"b"}"#;
        let record: Record = serde_json::from_str(line).unwrap();
        assert!(!record.is_provisional());
        assert_eq!(record.to_json(), line);
    }
}
