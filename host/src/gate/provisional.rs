//! The record that the component sends as a call starts. It is never logged: it is kept, to say whose call
//! it was if the component is stopped before it can.

use crate::util::lock;
use mcp::audit::{Outcome, Record};
use serde::Deserialize;
use std::sync::{Arc, Mutex};

tokio::task_local! {
    /// Takes the provisional record of the call that this task is making.
    static CURRENT: ProvisionalRecord;
}

/// The provisional record of one call. It stays JSON until it is needed, which is seldom.
#[derive(Clone, Default)]
pub struct ProvisionalRecord(Arc<Mutex<String>>);

impl ProvisionalRecord {
    /// Runs a call, and keeps here the provisional record that it sends.
    pub fn capture<F: Future>(&self, call: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), call)
    }

    /// The record, if the call got as far as sending it.
    pub fn get(&self) -> Option<Record> {
        serde_json::from_str(lock(&self.0).as_str()).ok()
    }
}

/// Whether an audit record is provisional. Every call sends two, so only the outcome is read, which
/// allocates nothing.
pub fn is_provisional(entry: &str) -> bool {
    #[derive(Deserialize)]
    struct OnlyOutcome {
        outcome: Outcome,
    }
    let record = serde_json::from_str::<OnlyOutcome>(entry);
    record.is_ok_and(|record| record.outcome == Outcome::Started)
}

/// Keeps a provisional record for the call that this task is making, if that call is being captured.
pub fn keep(entry: &str) {
    let _ = CURRENT.try_with(|current| entry.clone_into(&mut lock(&current.0)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outcome_alone_makes_a_record_provisional() {
        let cases = [
            (r#"{"outcome":"started","caller":"a"}"#, true),
            (r#"{"caller":"a","outcome":"started"}"#, true),
            (r#"{"outcome":"ok","caller":"started"}"#, false),
            ("", false),
        ];
        for (entry, expected) in cases {
            assert_eq!(is_provisional(entry), expected, "{entry}");
        }
    }
}
