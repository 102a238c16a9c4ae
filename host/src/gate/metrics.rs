//! Counts calls for Prometheus.

use mcp::audit::Record;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

const BUCKETS: [f64; 8] = [0.001, 0.005, 0.025, 0.1, 0.5, 2.0, 10.0, f64::INFINITY];

/// By tool and outcome: the calls in each bucket, and their seconds in all.
#[derive(Default)]
pub struct Metrics(Mutex<BTreeMap<(String, String), Series>>);

type Series = ([u64; BUCKETS.len()], f64);

impl Metrics {
    pub fn count(&self, record: &Record) {
        // Only these outcomes prove that the tool exists. Any other name is the caller's, and unbounded.
        let is_real = matches!(
            record.outcome.as_str(),
            "ok" | "invalid" | "failed" | "forbidden"
        );
        let tool = record.tool.clone().filter(|_| is_real).unwrap_or_default();
        let (mut series, seconds) = (crate::lock(&self.0), record.duration_us as f64 / 1e6);
        let (buckets, sum) = series.entry((tool, record.outcome.clone())).or_default();
        buckets
            .iter_mut()
            .zip(BUCKETS)
            .for_each(|(count, bound)| *count += u64::from(seconds <= bound));
        *sum += seconds;
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const NAME: &str = "dotnet_docs_call_duration_seconds";
        writeln!(
            out,
            "# HELP {NAME} Tool calls and refusals.\n# TYPE {NAME} histogram"
        )?;
        for ((tool, outcome), (buckets, sum)) in crate::lock(&self.0).iter() {
            let labels = format!("tool={tool:?},outcome={outcome:?}");
            for (count, bound) in buckets.iter().zip(BUCKETS) {
                writeln!(
                    out,
                    "{NAME}_bucket{{{labels},le=\"{}\"}} {count}",
                    bound.to_string().replace("inf", "+Inf")
                )?;
            }
            writeln!(
                out,
                "{NAME}_sum{{{labels}}} {sum}\n{NAME}_count{{{labels}}} {}",
                buckets[BUCKETS.len() - 1]
            )?;
        }
        Ok(())
    }
}
