//! The state behind the `gate` import: rate limits, and where audit records go.
//!
//! ```text
//! admit    limiter       may this caller make another call?
//! record   provisional   a call has started: its record is kept, in case it never ends
//!          audit_log     a call has ended: a line in the audit log,
//!          metrics       a count for Prometheus,
//!          otlp          and a span for a collector
//! ```

mod audit_log;
mod limiter;
mod metrics;
mod otlp;
mod provisional;

pub use provisional::ProvisionalRecord;

use crate::options::Config;
use crate::util::random;
use anyhow::Result;
use audit_log::AuditLog;
use limiter::RateLimiter;
use mcp::audit::{MAX_TOOL_NAME, Outcome, Record};
use metrics::Metrics;
use otlp::Exporter;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

const DEFAULT_CALLS_PER_MINUTE: u32 = 600;
const TRACE_ID_BYTES: usize = 16;
const SPAN_ID_BYTES: usize = 8;

/// Admits and records the calls of every instance. The default limits nothing and records nothing.
#[derive(Default)]
pub struct Gate {
    limiter: Option<RateLimiter>,
    log: Option<AuditLog>,
    metrics: Option<Metrics>,
    spans: Option<Arc<Exporter>>,
    /// The digest of the signed catalog that is served.
    catalog: Option<String>,
}

/// A call that the component never finished, and so could not record.
pub struct Unfinished<'a> {
    /// What the component said of the call, if it got that far. It then replaces `caller` and `tool`.
    pub provisional: Option<Record>,
    /// The caller, as far as the transport knows.
    pub caller: &'a str,
    pub tool: Option<String>,
    pub outcome: Outcome,
    pub duration: Duration,
}

impl Gate {
    /// Opens the audit log and starts the exporter, if the configuration asks for them.
    pub fn new(config: &Config) -> Result<Arc<Self>> {
        let options = &config.options;
        let server = &config.settings.server;
        let is_shared = config.is_http && (server.auth.is_on() || config.public);

        let per_minute = match options.rate_limit {
            Some(limit) => limit,
            None if is_shared => DEFAULT_CALLS_PER_MINUTE,
            None => 0,
        };
        let log = match &options.audit_file {
            Some(path) => Some(AuditLog::append_to(path)?),
            None if is_shared || server.catalog.is_some() => Some(AuditLog::stderr()),
            None => None,
        };
        let spans = match &options.otlp_url {
            Some(url) => Some(Exporter::start(url, options.ca_file.as_deref())?),
            None => None,
        };
        let signed = server.catalog.as_ref();
        let seal = signed.and_then(|signed| signed.catalog.seal.as_ref());
        Ok(Arc::new(Self {
            limiter: (per_minute > 0).then(|| RateLimiter::new(per_minute)),
            log,
            metrics: options.metrics.is_some().then(Metrics::default),
            spans,
            catalog: seal.map(|seal| seal.digest()),
        }))
    }

    /// 0 if the caller may go on, else the seconds until it may.
    pub fn admit(&self, caller: String) -> u32 {
        match &self.limiter {
            Some(limiter) => limiter.admit(caller),
            None => 0,
        }
    }

    /// Takes an audit record, as JSON.
    pub fn record(&self, entry: &str) {
        if provisional::is_provisional(entry) {
            provisional::keep(entry);
            return;
        }
        if let Some(log) = &self.log {
            log.write(entry);
        }
        if self.metrics.is_none() && self.spans.is_none() {
            return;
        }
        let Ok(record) = serde_json::from_str::<Record>(entry) else {
            return;
        };
        if let Some(metrics) = &self.metrics {
            metrics.count(&record);
        }
        if let Some(spans) = &self.spans {
            spans.add(&record);
        }
    }

    /// Records a call in the component's place.
    pub fn record_unfinished(&self, call: Unfinished) {
        let known = match call.provisional {
            Some(record) => record,
            None => self.new_record(call.caller, call.tool),
        };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let record = Record {
            outcome: call.outcome,
            time_ms: now.as_millis() as u64,
            duration_us: call.duration.as_micros() as u64,
            ..known
        };
        self.record(&record.to_json());
    }

    /// The beginnings of a record, in a trace of its own.
    fn new_record(&self, caller: &str, tool: Option<String>) -> Record {
        Record {
            caller: caller.into(),
            tool: tool.map(|name| name.chars().take(MAX_TOOL_NAME).collect()),
            catalog: self.catalog.clone(),
            trace_id: mcp::hex(&random::<TRACE_ID_BYTES>()),
            span_id: mcp::hex(&random::<SPAN_ID_BYTES>()),
            ..Record::default()
        }
    }

    /// The metrics, in Prometheus's text format; empty if none are kept.
    pub fn metrics_text(&self) -> String {
        match &self.metrics {
            Some(metrics) => metrics.to_string(),
            None => String::new(),
        }
    }

    /// Sends the spans that are waiting. A server calls it before it exits.
    pub async fn flush(&self) {
        if let Some(spans) = &self.spans {
            spans.flush().await;
        }
    }
}
