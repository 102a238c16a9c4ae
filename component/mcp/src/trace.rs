//! The W3C trace that a call belongs to. A client names its own span in `traceparent`:
//!
//! ```text
//! 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01
//!    the trace's id                   the span's id    flags
//! ```
//!
//! The call becomes a child of that span, and the parent of any request to a catalogued API.

use crate::platform::{Platform, random_id};

const VERSION: &str = "00";
const TRACE_ID_DIGITS: usize = 32;
const SPAN_ID_DIGITS: usize = 16;
const FLAGS_DIGITS: usize = 2;
/// The flags of a trace that starts here.
const SAMPLED: &str = "01";
const MAX_STATE_BYTES: usize = 512;

/// What a client said of its trace, unchecked.
#[derive(Clone, Copy, Default)]
pub struct Parent<'a> {
    pub traceparent: Option<&'a str>,
    pub tracestate: Option<&'a str>,
}

/// A span of a W3C trace.
pub struct Span {
    pub trace_id: String,
    pub parent_id: Option<String>,
    pub id: String,
    flags: String,
    /// Vendors' data, which is passed on as it came.
    pub state: Option<String>,
}

impl Span {
    /// Continues the first of `parents` that is well formed, or else starts a trace.
    pub fn new(parents: &[Parent], platform: &dyn Platform) -> Self {
        let child = parents
            .iter()
            .find_map(|parent| Self::child_of(parent, platform));
        child.unwrap_or_else(|| Self::root(platform))
    }

    fn root(platform: &dyn Platform) -> Self {
        Self {
            trace_id: random_id(platform),
            parent_id: None,
            id: span_id(platform),
            flags: SAMPLED.into(),
            state: None,
        }
    }

    fn child_of(parent: &Parent, platform: &dyn Platform) -> Option<Self> {
        let fields: Vec<_> = parent.traceparent?.trim().split('-').collect();
        let [VERSION, trace_id, parent_id, flags] = fields[..] else {
            return None;
        };
        let is_well_formed = is_id(trace_id, TRACE_ID_DIGITS)
            && is_id(parent_id, SPAN_ID_DIGITS)
            && is_hex(flags, FLAGS_DIGITS);
        if !is_well_formed {
            return None;
        }
        let state = parent.tracestate.filter(|state| is_fit_to_pass_on(state));
        Some(Self {
            trace_id: trace_id.into(),
            parent_id: Some(parent_id.into()),
            id: span_id(platform),
            flags: flags.into(),
            state: state.map(Into::into),
        })
    }

    /// The header that makes a request a child of this span.
    pub fn traceparent(&self) -> String {
        format!("{VERSION}-{}-{}-{}", self.trace_id, self.id, self.flags)
    }
}

fn span_id(platform: &dyn Platform) -> String {
    format!("{:016x}", platform.random())
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits
        && text
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// The standard forbids an id of all zeros.
fn is_id(text: &str, digits: usize) -> bool {
    is_hex(text, digits) && text.bytes().any(|byte| byte != b'0')
}

fn is_fit_to_pass_on(state: &str) -> bool {
    state.len() <= MAX_STATE_BYTES && state.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::MemoryPlatform;

    const VALID: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    fn span(traceparent: &str, tracestate: &str) -> Span {
        let parent = Parent {
            traceparent: Some(traceparent),
            tracestate: Some(tracestate),
        };
        Span::new(&[Parent::default(), parent], &MemoryPlatform::new())
    }

    #[test]
    fn a_well_formed_parent_is_continued() {
        let child = span(VALID, "a=b");
        assert_eq!(
            child.traceparent(),
            "00-4bf92f3577b34da6a3ce929d0e0e4736-0000000000000001-01"
        );
        assert_eq!(child.parent_id.as_deref(), Some("00f067aa0ba902b7"));
        assert_eq!(child.state.as_deref(), Some("a=b"));
        assert_eq!(span(VALID, "a\nb").state, None);
    }

    #[test]
    fn any_other_parent_starts_a_trace() {
        let cases = [
            String::new(),
            VALID.to_uppercase(),
            VALID.replacen("00", "01", 1),
            VALID.replace("00f067aa0ba902b7", "0000000000000000"),
            format!("{VALID}-00"),
        ];
        for traceparent in cases {
            assert_eq!(span(&traceparent, "").parent_id, None, "{traceparent}");
        }
    }
}
