//! Sends each audit record as a span, by OTLP over HTTP with JSON.

use crate::lock;
use mcp::audit::Record;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Spans past this are dropped: a collector that is down must not cost memory. The audit log has them all.
const MAX_WAITING: usize = 8192;

pub struct Exporter {
    url: String,
    client: reqwest::Client,
    waiting: Mutex<Vec<Value>>,
}

impl Exporter {
    pub fn start(url: &str, ca_file: Option<&std::path::Path>) -> anyhow::Result<Arc<Self>> {
        let url = format!(
            "{}/v1/traces",
            crate::options::web_url(url)?
                .as_str()
                .trim_end_matches('/')
                .trim_end_matches("/v1/traces")
        );
        let client = crate::web::client(&url.parse()?, ca_file, Duration::from_secs(3))?;
        let exporter = Arc::new(Self {
            url,
            client,
            waiting: Mutex::default(),
        });
        let own = exporter.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                own.flush().await;
            }
        });
        Ok(exporter)
    }

    pub fn add(&self, record: &Record) {
        let attribute =
            |key: &str, value: &str| json!({ "key": key, "value": { "stringValue": value } });
        let (end, tool) = (
            record.time_ms * 1_000_000,
            record.tool.as_deref().unwrap_or_default(),
        );
        let span = json!({
            "traceId": record.trace_id,
            "spanId": record.span_id,
            "parentSpanId": record.parent_span_id.as_deref().unwrap_or_default(),
            "name": format!("tools/call {tool}").trim_end(),
            "kind": 2,
            "startTimeUnixNano": end.saturating_sub(record.duration_us * 1000).to_string(),
            "endTimeUnixNano": end.to_string(),
            "attributes": [attribute("gen_ai.tool.name", tool), attribute("enduser.id", &record.caller), attribute("dotnet_docs.outcome", &record.outcome)],
            "status": { "code": if record.outcome == "ok" { 0 } else { 2 } },
        });
        let mut waiting = lock(&self.waiting);
        if waiting.len() < MAX_WAITING {
            waiting.push(span);
        }
    }

    pub async fn flush(&self) {
        let spans = std::mem::take(&mut *lock(&self.waiting));
        if spans.is_empty() {
            return;
        }
        let resource = json!({ "attributes": [{ "key": "service.name", "value": { "stringValue": mcp::SERVER_NAME } }] });
        let body = json!({ "resourceSpans": [{ "resource": resource, "scopeSpans": [{ "spans": spans }] }] });
        let sent = self
            .client
            .post(&self.url)
            .header("content-type", "application/json")
            .body(body.to_string())
            .send()
            .await;
        if let Err(error) = sent.and_then(reqwest::Response::error_for_status) {
            crate::warn(format_args!("spans were not exported: {error}"));
        }
    }
}
