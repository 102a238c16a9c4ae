//! Compares a run's nDCG, query by query, with an earlier one's.

use serde::Serialize;
use std::collections::BTreeMap;

/// By query id.
pub type Baseline = BTreeMap<String, f64>;

const SIGNIFICANCE: f64 = 0.05;
const TRIALS: u32 = 10_000;

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Each query that changed, with its old and new score, the worst change first.
    pub changed: Vec<(String, f64, f64)>,
    pub compared: usize,
    pub mean_change: f64,
    /// Two-sided, from a paired randomisation test.
    pub p_value: f64,
}

impl Comparison {
    pub fn new(old: &Baseline, new: &Baseline) -> Self {
        let pairs: Vec<_> = new
            .iter()
            .filter_map(|(id, new)| Some((id.clone(), *old.get(id)?, *new)))
            .collect();
        let compared = pairs.len();
        let mut changed: Vec<_> = pairs
            .into_iter()
            .filter(|(_, old, new)| old != new)
            .collect();
        changed.sort_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)));
        let observed = changed
            .iter()
            .fold(0.0, |sum, (_, old, new)| sum + new - old);
        // If nothing real changed, each difference was as likely to have had the other sign.
        let mut random = fastrand::Rng::with_seed(0);
        let mut shuffled = || {
            changed
                .iter()
                .map(|(_, old, new)| if random.bool() { new - old } else { old - new })
                .sum::<f64>()
        };
        let as_extreme = (0..TRIALS)
            .filter(|_| shuffled().abs() >= observed.abs() - 1e-9)
            .count();
        Self {
            changed,
            compared,
            mean_change: observed / compared.max(1) as f64,
            p_value: (as_extreme + 1) as f64 / f64::from(TRIALS + 1),
        }
    }

    pub fn is_regression(&self) -> bool {
        self.mean_change < 0.0 && self.p_value < SIGNIFICANCE
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let worse = self
            .changed
            .iter()
            .filter(|(_, old, new)| new < old)
            .count();
        let (
            better,
            Self {
                compared,
                mean_change,
                p_value,
                ..
            },
        ) = (self.changed.len() - worse, self);
        write!(
            out,
            "Against the baseline: nDCG {mean_change:+.3} (p = {p_value:.3}); of {compared} queries, {better} better and {worse} worse."
        )
    }
}
