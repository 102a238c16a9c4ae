//! Counts calls in one histogram, and writes it in Prometheus's text format:
//!
//! ```text
//! dotnet_docs_call_duration_seconds_bucket{tool="search_dotnet_docs",outcome="ok",le="0.005"} 2
//! dotnet_docs_call_duration_seconds_sum{tool="search_dotnet_docs",outcome="ok"} 0.0075
//! dotnet_docs_call_duration_seconds_count{tool="search_dotnet_docs",outcome="ok"} 2
//! ```
//!
//! The `prometheus-client` crate is not used, because it would change what operators scrape. It writes
//! OpenMetrics, with the sum before the buckets, the series in no fixed order, and `le="2.0"` for `le="2"`.
//! It would also add two crates to the build, one of them a procedural macro, for this one histogram.

use crate::util::lock;
use mcp::audit::{Outcome, Record};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

const NAME: &str = "dotnet_docs_call_duration_seconds";
/// The upper bound of each bucket but the last, which has none, in seconds.
const BOUNDS: [f64; 7] = [0.001, 0.005, 0.025, 0.1, 0.5, 2.0, 10.0];
const MICROSECONDS_PER_SECOND: f64 = 1e6;

/// How long calls took, by tool and outcome.
#[derive(Default)]
pub struct Metrics(Mutex<BTreeMap<Labels, Histogram>>);

/// Series are written in the alphabetical order of these.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Labels {
    tool: String,
    outcome: &'static str,
}

#[derive(Default)]
struct Histogram {
    /// For each of [`BOUNDS`], the calls that took no longer.
    buckets: [u64; BOUNDS.len()],
    count: u64,
    seconds: f64,
}

impl Metrics {
    /// Counts a call or a refusal.
    pub fn count(&self, record: &Record) {
        let labels = Labels::of(record);
        let seconds = record.duration_us as f64 / MICROSECONDS_PER_SECOND;
        let mut series = lock(&self.0);
        series.entry(labels).or_default().observe(seconds);
    }
}

impl Labels {
    fn of(record: &Record) -> Self {
        // Only these outcomes prove that the tool exists. Any other name is the caller's, and unbounded.
        let tool_exists = matches!(
            record.outcome,
            Outcome::Ok | Outcome::Invalid | Outcome::Failed | Outcome::Forbidden
        );
        let tool = record.tool.as_deref().filter(|_| tool_exists);
        Self {
            tool: tool.unwrap_or_default().to_owned(),
            outcome: record.outcome.as_str(),
        }
    }
}

impl Histogram {
    fn observe(&mut self, seconds: f64) {
        for (count, bound) in self.buckets.iter_mut().zip(BOUNDS) {
            if seconds <= bound {
                *count += 1;
            }
        }
        self.count += 1;
        self.seconds += seconds;
    }

    fn write(&self, labels: &Labels, out: &mut fmt::Formatter) -> fmt::Result {
        for (count, bound) in self.buckets.iter().zip(BOUNDS) {
            writeln!(out, "{NAME}_bucket{{{labels},le=\"{bound}\"}} {count}")?;
        }
        writeln!(out, "{NAME}_bucket{{{labels},le=\"+Inf\"}} {}", self.count)?;
        writeln!(out, "{NAME}_sum{{{labels}}} {}", self.seconds)?;
        writeln!(out, "{NAME}_count{{{labels}}} {}", self.count)
    }
}

impl fmt::Display for Labels {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "tool={:?},outcome={:?}", self.tool, self.outcome)
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "# HELP {NAME} Tool calls and refusals.")?;
        writeln!(out, "# TYPE {NAME} histogram")?;
        for (labels, histogram) in lock(&self.0).iter() {
            histogram.write(labels, out)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_after_one_call(outcome: Outcome) -> String {
        let metrics = Metrics::default();
        metrics.count(&Record {
            outcome,
            tool: Some("t".into()),
            duration_us: 500_000,
            ..Record::default()
        });
        metrics.to_string()
    }

    #[test]
    fn the_text_is_exactly_what_operators_scrape() {
        let expected = r#"# HELP dotnet_docs_call_duration_seconds Tool calls and refusals.
# TYPE dotnet_docs_call_duration_seconds histogram
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="0.001"} 0
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="0.005"} 0
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="0.025"} 0
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="0.1"} 0
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="0.5"} 1
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="2"} 1
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="10"} 1
dotnet_docs_call_duration_seconds_bucket{tool="t",outcome="ok",le="+Inf"} 1
dotnet_docs_call_duration_seconds_sum{tool="t",outcome="ok"} 0.5
dotnet_docs_call_duration_seconds_count{tool="t",outcome="ok"} 1
"#;
        assert_eq!(text_after_one_call(Outcome::Ok), expected);
    }

    #[test]
    fn a_name_that_may_be_no_tools_is_not_a_label() {
        let text = text_after_one_call(Outcome::Overloaded);
        assert!(text.contains(r#"_count{tool="",outcome="overloaded"} 1"#));
    }
}
