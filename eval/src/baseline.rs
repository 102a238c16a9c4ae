//! Compares a run's measures, query by query, with an earlier one's.
//!
//! A few queries that move prove nothing, so a fall is a regression only if chance would rarely cause it:
//!
//! ```text
//! 2 queries worse, none better     p = 0.5       noise
//! 12 queries worse, none better    p < 0.001     a regression
//! ```

use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;

/// Values by [`Measure::key`]. A file need not have every measure.
pub type Baseline = BTreeMap<String, f64>;

/// What a baseline keeps of a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// Its nDCG.
    Ndcg,
    /// 1 if its reply held the answer, and else 0.
    Answered,
    /// The size of its reply's text.
    Bytes,
}

impl Measure {
    /// An id has no spaces, so one query's key is never another's.
    pub fn key(self, id: &str) -> String {
        match self {
            Self::Ndcg => id.to_owned(),
            Self::Answered => format!("{id} answered"),
            Self::Bytes => format!("{id} bytes"),
        }
    }
}

/// One measure of a run, by query id.
pub type ByQuery = BTreeMap<String, f64>;

const SIGNIFICANCE: f64 = 0.05;
const TRIALS: u32 = 10_000;
/// Sums that differ by less than this differ only in rounding.
const TOLERANCE: f64 = 1e-9;

/// A query whose measure is not what it was.
#[derive(Debug)]
pub struct Change {
    /// The query's id.
    pub id: String,
    /// Its score in the baseline.
    pub old: f64,
    /// Its score in this run.
    pub new: f64,
}

impl Change {
    /// Above zero if the query got better.
    pub fn difference(&self) -> f64 {
        self.new - self.old
    }

    /// Whether its score fell.
    pub fn is_worse(&self) -> bool {
        self.new < self.old
    }
}

/// `report.json` has each change as an array.
impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.id, self.old, self.new).serialize(serializer)
    }
}

/// How a run differs from its baseline.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// What is compared.
    #[serde(skip)]
    pub measure: Measure,
    /// The worst change comes first.
    pub changed: Vec<Change>,
    /// How many queries are in both.
    pub compared: usize,
    /// Over all the compared queries.
    pub mean_change: f64,
    /// Two-sided, from a paired randomisation test.
    pub p_value: f64,
}

impl Comparison {
    /// Compares the queries that both have.
    pub fn new(measure: Measure, baseline: &Baseline, run: &ByQuery) -> Self {
        let mut compared: usize = 0;
        let mut changed = Vec::new();
        for (id, &new) in run {
            let Some(&old) = baseline.get(&measure.key(id)) else {
                continue;
            };
            compared += 1;
            if old != new {
                changed.push(Change {
                    id: id.clone(),
                    old,
                    new,
                });
            }
        }
        changed.sort_by(|a, b| a.difference().total_cmp(&b.difference()));

        let total = changed
            .iter()
            .fold(0.0, |sum, change| sum + change.new - change.old);
        let p_value = p_value(&changed, total);
        Self {
            measure,
            changed,
            compared,
            mean_change: total / compared.max(1) as f64,
            p_value,
        }
    }

    /// Whether the run is worse by more than chance. Size has a limit of its own, and is only reported.
    pub fn is_regression(&self) -> bool {
        self.measure != Measure::Bytes && self.mean_change < 0.0 && self.p_value < SIGNIFICANCE
    }
}

/// If nothing real changed, each difference was as likely to have had the other sign. This is how often
/// random signs give a total as far from zero as the observed one.
fn p_value(changed: &[Change], observed: f64) -> f64 {
    let mut random = fastrand::Rng::with_seed(0);
    let mut as_extreme: u32 = 0;
    for _ in 0..TRIALS {
        let mut total: f64 = 0.0;
        for change in changed {
            let difference = change.difference();
            total += if random.bool() {
                difference
            } else {
                -difference
            };
        }
        if total.abs() >= observed.abs() - TOLERANCE {
            as_extreme += 1;
        }
    }
    f64::from(as_extreme + 1) / f64::from(TRIALS + 1)
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            measure,
            changed,
            compared,
            mean_change,
            p_value,
        } = self;
        let name = match measure {
            Measure::Ndcg => "nDCG",
            Measure::Answered => "answered",
            Measure::Bytes => {
                return write!(
                    out,
                    "Against the baseline: mean reply size {mean_change:+.0} bytes, over {compared} queries."
                );
            }
        };
        let worse = changed.iter().filter(|change| change.is_worse()).count();
        let better = changed.len() - worse;
        write!(
            out,
            "Against the baseline: {name} {mean_change:+.3} (p = {p_value:.3}); of {compared} queries, {better} better and {worse} worse."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Thirty queries that score 1, but for the first `halved`.
    fn scores(halved: usize) -> Baseline {
        let score = |number: usize| if number < halved { 0.5 } else { 1.0 };
        (0..30)
            .map(|number| (format!("q{number}"), score(number)))
            .collect()
    }

    #[test]
    fn only_a_fall_that_chance_would_rarely_cause_is_a_regression() {
        for (before, after, expected) in
            [(0, 0, false), (0, 2, false), (0, 12, true), (12, 0, false)]
        {
            let comparison = Comparison::new(Measure::Ndcg, &scores(before), &scores(after));
            assert_eq!(comparison.is_regression(), expected, "{comparison}");
        }
    }

    #[test]
    fn a_baseline_of_ndcg_alone_says_nothing_of_answers() {
        let comparison = Comparison::new(Measure::Answered, &scores(0), &scores(30));
        assert_eq!(comparison.compared, 0);
        assert!(!comparison.is_regression());
    }

    #[test]
    fn only_shared_queries_count_and_a_change_is_stored_as_an_array() {
        let baseline = Baseline::from([("q0".into(), 1.0), ("gone".into(), 1.0)]);
        let comparison = Comparison::new(Measure::Ndcg, &baseline, &scores(1));
        assert_eq!(
            serde_json::to_string(&comparison).unwrap(),
            r#"{"changed":[["q0",1.0,0.5]],"compared":1,"mean_change":-0.5,"p_value":1.0}"#
        );
    }
}
