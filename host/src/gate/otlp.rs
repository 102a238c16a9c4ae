//! Sends each audit record as a span, by OTLP over HTTP with JSON.

use crate::options::web_url;
use crate::util::lock;
use crate::{terminal, web};
use anyhow::Result;
use http::header::CONTENT_TYPE;
use mcp::audit::{Outcome, Record};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Spans past this are dropped: a collector that is down must not cost memory. The audit log has them all.
const MAX_WAITING: usize = 8192;
const SEND_EVERY: Duration = Duration::from_secs(1);
const TIME_LIMIT: Duration = Duration::from_secs(3);
const TRACES_PATH: &str = "/v1/traces";

const SPAN_KIND_SERVER: u8 = 2;
const STATUS_UNSET: u8 = 0;
const STATUS_ERROR: u8 = 2;
const NANOSECONDS_PER_MILLISECOND: u64 = 1_000_000;
const NANOSECONDS_PER_MICROSECOND: u64 = 1000;

/// Gathers spans, and sends them to a collector in batches.
pub struct Exporter {
    url: String,
    client: reqwest::Client,
    waiting: Mutex<Vec<Value>>,
}

impl Exporter {
    /// Starts the task that sends to the collector at `url`.
    pub fn start(url: &str, ca_file: Option<&Path>) -> Result<Arc<Self>> {
        let url = traces_url(url)?;
        let client = web::client(&url.parse()?, ca_file, TIME_LIMIT)?;
        let exporter = Arc::new(Self {
            url,
            client,
            waiting: Mutex::default(),
        });
        tokio::spawn(exporter.clone().flush_regularly());
        Ok(exporter)
    }

    async fn flush_regularly(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SEND_EVERY).await;
            self.flush().await;
        }
    }

    /// Adds a call's span to the next batch.
    pub fn add(&self, record: &Record) {
        let span = span(record);
        let mut waiting = lock(&self.waiting);
        if waiting.len() < MAX_WAITING {
            waiting.push(span);
        }
    }

    /// Sends the spans that are waiting. If that fails they are dropped, with a warning.
    pub async fn flush(&self) {
        let spans = std::mem::take(&mut *lock(&self.waiting));
        if spans.is_empty() {
            return;
        }
        let resource = json!({ "attributes": [attribute("service.name", interface::SERVER_NAME)] });
        let batch = json!({ "resource": resource, "scopeSpans": [{ "spans": spans }] });
        let body = json!({ "resourceSpans": [batch] }).to_string();

        let request = self.client.post(&self.url);
        let request = request.header(CONTENT_TYPE, "application/json").body(body);
        let sent = request.send().await;
        if let Err(error) = sent.and_then(reqwest::Response::error_for_status) {
            terminal::warn(format_args!("spans were not exported: {error}"));
        }
    }
}

/// Where a collector takes spans. Its URL may be given with that path or without.
fn traces_url(collector: &str) -> Result<String> {
    let url = web_url(collector)?;
    let without_slash = url.as_str().trim_end_matches('/');
    let base = without_slash.trim_end_matches(TRACES_PATH);
    Ok(format!("{base}{TRACES_PATH}"))
}

fn span(record: &Record) -> Value {
    let tool = record.tool.as_deref().unwrap_or_default();
    let name = format!("tools/call {tool}");
    let end = record.time_ms * NANOSECONDS_PER_MILLISECOND;
    let start = end.saturating_sub(record.duration_us * NANOSECONDS_PER_MICROSECOND);
    let status = match record.outcome {
        Outcome::Ok => STATUS_UNSET,
        _ => STATUS_ERROR,
    };
    json!({
        "traceId": record.trace_id,
        "spanId": record.span_id,
        "parentSpanId": record.parent_span_id.as_deref().unwrap_or_default(),
        "name": name.trim_end(),
        "kind": SPAN_KIND_SERVER,
        "startTimeUnixNano": start.to_string(),
        "endTimeUnixNano": end.to_string(),
        "attributes": [
            attribute("gen_ai.tool.name", tool),
            attribute("enduser.id", &record.caller),
            attribute("dotnet_docs.outcome", record.outcome.as_str()),
        ],
        "status": { "code": status },
    })
}

fn attribute(key: &str, value: &str) -> Value {
    json!({ "key": key, "value": { "stringValue": value } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_for_traces_is_added_once() {
        for path in ["", "/", "/v1/traces", "/v1/traces/"] {
            let url = traces_url(&format!("http://a.example:4318{path}")).unwrap();
            assert_eq!(url, "http://a.example:4318/v1/traces");
        }
    }
}
