//! The state behind the `gate` import: rate limits, and where audit records go.

mod metrics;
mod otlp;

use crate::lock;
use crate::options::Config;
use anyhow::{Context, Result};
use lru::LruCache;
use mcp::audit::Record;
use std::io::Write;
use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

const DEFAULT_CALLS_PER_MINUTE: u32 = 600;
/// Forgetting the least recent caller only refills its bucket early.
const MAX_CALLERS: NonZero<usize> = NonZero::new(10_000).unwrap();

tokio::task_local! {
    /// Takes the provisional record of the call that this task is making.
    pub static STARTED: Arc<Mutex<String>>;
}

#[derive(Default)]
pub struct Gate {
    limiter: Option<Limiter>,
    audit: Option<Mutex<Box<dyn Write + Send>>>,
    pub metrics: Option<metrics::Metrics>,
    pub spans: Option<Arc<otlp::Exporter>>,
    catalog: Option<String>,
}

/// A bucket for each caller, which holds a minute's calls.
struct Limiter {
    per_minute: f64,
    buckets: Mutex<LruCache<String, (f64, Instant)>>,
}

impl Gate {
    pub fn new(config: &Config) -> Result<Arc<Self>> {
        let (options, settings) = (&config.options, &config.settings);
        let is_shared = config.is_http && (settings.auth.is_on() || config.public);
        let per_minute = options.rate_limit.unwrap_or(if is_shared {
            DEFAULT_CALLS_PER_MINUTE
        } else {
            0
        });
        let audit: Option<Box<dyn Write + Send>> = match &options.audit_file {
            Some(path) => {
                let file = std::fs::File::options()
                    .append(true)
                    .create(true)
                    .open(path);
                Some(Box::new(file.with_context(|| {
                    format!("cannot open the audit file {}", path.display())
                })?))
            }
            None if is_shared || settings.catalog.is_some() => Some(Box::new(std::io::stderr())),
            None => None,
        };
        Ok(Arc::new(Self {
            limiter: (per_minute > 0).then(|| Limiter {
                per_minute: per_minute.into(),
                buckets: LruCache::new(MAX_CALLERS).into(),
            }),
            audit: audit.map(Mutex::new),
            metrics: options.metrics.as_ref().map(|_| Default::default()),
            spans: options
                .otlp_url
                .as_ref()
                .map(|url| otlp::Exporter::start(url, options.ca_file.as_deref()))
                .transpose()?,
            catalog: settings
                .catalog
                .as_ref()
                .and_then(|signed| Some(signed.catalog.seal.as_ref()?.digest())),
        }))
    }

    /// 0 if the caller may go on, else the seconds until it may.
    pub fn admit(&self, caller: String) -> u32 {
        let Some(Limiter {
            per_minute,
            buckets,
        }) = &self.limiter
        else {
            return 0;
        };
        let (mut buckets, now) = (lock(buckets), Instant::now());
        let (calls, filled) = buckets.get_or_insert_mut(caller, || (*per_minute, now));
        *calls = per_minute.min(*calls + (now - *filled).as_secs_f64() * per_minute / 60.0);
        *filled = now;
        if *calls < 1.0 {
            return ((1.0 - *calls) * 60.0 / per_minute).ceil() as u32;
        }
        *calls -= 1.0;
        0
    }

    pub fn record(&self, entry: &str) {
        if mcp::audit::is_provisional(entry) {
            let _ = STARTED.try_with(|started| entry.clone_into(&mut lock(started)));
            return;
        }
        if let Some(audit) = &self.audit
            && let Err(error) = lock(audit).write_all(format!("{entry}\n").as_bytes())
        {
            // The record goes with the complaint, so that it is not lost.
            let _ = writeln!(
                std::io::stderr(),
                "cannot write the audit file: {error}\n{entry}"
            );
        }
        if (self.metrics.is_some() || self.spans.is_some())
            && let Ok(record) = serde_json::from_str::<Record>(entry)
        {
            self.metrics
                .iter()
                .for_each(|metrics| metrics.count(&record));
            self.spans.iter().for_each(|spans| spans.add(&record));
        }
    }

    /// Records a call that the component never finished, and so could not record. `started` is its
    /// provisional record, if it got that far.
    pub fn record_unfinished(
        &self,
        started: &str,
        caller: &str,
        tool: Option<String>,
        outcome: &str,
        taken: Duration,
    ) {
        let id: [u8; 24] = crate::random();
        let known = serde_json::from_str(started).unwrap_or_else(|_| Record {
            caller: caller.into(),
            tool: tool.map(|name| format!("{name:.128}")),
            catalog: self.catalog.clone(),
            trace_id: mcp::hex(&id[..16]),
            span_id: mcp::hex(&id[16..]),
            ..Record::default()
        });
        let time_ms = SystemTime::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis() as u64;
        let record = Record {
            outcome: outcome.into(),
            time_ms,
            duration_us: taken.as_micros() as u64,
            ..known
        };
        self.record(&serde_json::json!(record).to_string());
    }

    pub async fn flush(&self) {
        if let Some(spans) = &self.spans {
            spans.flush().await;
        }
    }
}
