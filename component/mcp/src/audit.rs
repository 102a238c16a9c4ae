//! The audit record of a call or a refusal, and the trace that it belongs to.

use crate::Server;
use crate::execute::Context;
use crate::platform::Platform;
use std::time::Duration;

/// The outcome of a provisional record. It is never logged: a host keeps it, to say whose call it was if
/// the component is stopped before it can.
pub const STARTED: &str = "started";

pub fn is_provisional(entry: &str) -> bool {
    entry.starts_with(r#"{"outcome":"started""#)
}

/// A span of a W3C trace.
pub struct Trace {
    id: String,
    parent: Option<String>,
    span: String,
    flags: String,
    pub state: Option<String>,
}

impl Trace {
    /// Continues the first of `parents` that is well formed, or else starts a trace.
    pub fn new(parents: [(Option<&str>, Option<&str>); 2], platform: &dyn Platform) -> Self {
        let random = || format!("{:016x}", platform.random());
        let is_hex = |text: &str, len| {
            text.len() == len && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
        };
        let is_id = |text: &str, len| is_hex(text, len) && text.bytes().any(|b| b != b'0');
        let continued = parents.into_iter().find_map(|(parent, state)| {
            match parent?.trim().split('-').collect::<Vec<_>>()[..] {
                ["00", id, parent, flags]
                    if is_id(id, 32) && is_id(parent, 16) && is_hex(flags, 2) =>
                {
                    let state = state.filter(|state| {
                        state.len() <= 512 && state.bytes().all(|b| (b' '..=b'~').contains(&b))
                    });
                    Some(Self {
                        id: id.into(),
                        parent: Some(parent.into()),
                        span: random(),
                        flags: flags.into(),
                        state: state.map(Into::into),
                    })
                }
                _ => None,
            }
        });
        continued.unwrap_or_else(|| Self {
            id: random() + &random(),
            parent: None,
            span: random(),
            flags: "01".into(),
            state: None,
        })
    }

    pub fn traceparent(&self) -> String {
        format!("00-{}-{}-{}", self.id, self.span, self.flags)
    }
}

/// Arguments and credentials are left out, since either may be secret.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Record {
    pub outcome: String,
    /// When the call ended, in milliseconds since 1970.
    pub time_ms: u64,
    pub caller: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub duration_us: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalog: Option<String>,
    pub trace_id: String,
    pub span_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_span_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
}

impl Server {
    pub(crate) fn audit(
        &self,
        context: &Context,
        trace: &Trace,
        tool: Option<&str>,
        outcome: &str,
        taken: Duration,
    ) {
        let record = Record {
            time_ms: self.platform.now().as_millis() as u64,
            caller: context.caller.id.clone(),
            tool: tool.map(|name| format!("{name:.128}")),
            outcome: outcome.into(),
            duration_us: taken.as_micros() as u64,
            catalog: self.seal.as_ref().map(|(_, digest)| digest.clone()),
            trace_id: trace.id.clone(),
            span_id: trace.span.clone(),
            parent_span_id: trace.parent.clone(),
            session: context
                .header("mcp-session-id")
                .filter(|_| self.settings.sessions)
                .map(|id| format!("{id:.64}")),
        };
        self.platform
            .record(&serde_json::to_string(&record).expect("a record is plain data"));
    }

    /// Records a request that was turned away before it reached a tool.
    pub(crate) fn audit_refusal(&self, context: &Context, outcome: &str) {
        let trace = Trace::new([context.trace_headers(), (None, None)], &*self.platform);
        self.audit(context, &trace, None, outcome, Duration::ZERO);
    }
}
