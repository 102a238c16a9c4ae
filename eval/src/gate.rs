//! The checks of a run's scores: their minimums, and the queries that must pass.

use crate::baseline::{Baseline, ByQuery, Measure};
use crate::fault::{Check, Fault};
use crate::judge::Asked;
use crate::measures::mean;
use crate::options::Options;

/// A baseline keeps four decimal places.
const PRECISION: f64 = 1e4;

/// A measure of each query that has it.
pub fn by_query(judged: &[Asked], measure: Measure) -> ByQuery {
    let mut by_query = ByQuery::new();
    for asked in judged {
        let value = match measure {
            Measure::Ndcg => asked.scores.map(|scores| scores.ndcg),
            Measure::Answered => asked.answered.map(f64::from),
            Measure::Bytes => Some(asked.answer.text_bytes as f64),
        };
        if let Some(value) = value {
            let rounded = (value * PRECISION).round() / PRECISION;
            by_query.insert(asked.query.id.clone(), rounded);
        }
    }
    by_query
}

/// Every measure of the judged queries.
pub fn to_baseline(judged: &[Asked]) -> Baseline {
    let mut baseline = Baseline::new();
    for measure in [Measure::Ndcg, Measure::Answered, Measure::Bytes] {
        for (id, value) in by_query(judged, measure) {
            baseline.insert(measure.key(&id), value);
        }
    }
    baseline
}

/// A fault for each mean that is under its minimum.
pub fn check_minimums(asked: &[Asked], options: &Options) -> Vec<Fault> {
    let ndcg = by_query(asked, Measure::Ndcg);
    let successes = asked
        .iter()
        .filter_map(|asked| asked.scores)
        .map(|scores| scores.success);
    let mut faults = Vec::new();
    for (name, value, least) in [
        ("success", mean(successes), options.min_success),
        ("nDCG", mean(ndcg.values().copied()), options.min_ndcg),
    ] {
        if let Some(value) = value
            && value < least
        {
            let detail = format!("{name}@{} is {value:.3}, under {least}", options.k);
            faults.push(Fault::of_run(Check::Relevance, detail));
        }
    }
    if let Some(least) = options.min_answered
        && let Some(share) = mean(by_query(asked, Measure::Answered).into_values())
        && share < least
    {
        let detail =
            format!("the share of replies that hold the answer is {share:.3}, under {least}");
        faults.push(Fault::of_run(Check::Answered, detail));
    }
    faults
}

/// A must-pass query needs a useful result or, if it is off topic, no result.
pub fn check_must_pass(asked: &mut Asked) {
    let is_wrong = match asked.scores {
        Some(scores) => scores.success == 0.0,
        None => !asked.pages.is_empty(),
    };
    if asked.query.must_pass && is_wrong {
        let detail = "a query marked must-pass was not answered as judged";
        asked.fault(Check::MustPass, detail.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measures::Scores;

    #[test]
    fn a_must_pass_query_is_answered_usefully_or_rightly_declined() {
        for (success, results, faults) in [
            (Some(1.0), 1, 0),
            (Some(0.0), 1, 1),
            (None, 0, 0),
            (None, 1, 1),
        ] {
            let mut asked = Asked {
                scores: success.map(|success| Scores {
                    success,
                    ..Scores::default()
                }),
                pages: vec![String::new(); results],
                ..Asked::default()
            };
            asked.query.must_pass = true;
            check_must_pass(&mut asked);
            assert_eq!(asked.faults.len(), faults, "{success:?}, {results}");
        }
    }
}
