//! Retrieval measures, as trec_eval defines them, with the gain 2^grade − 1.
//!
//! ```text
//! judged    a: grade 2, b: grade 1
//! found     x, b, a
//! nDCG      (1 / log2 3 + 3 / log2 4) / (3 / log2 2 + 1 / log2 3) = 0.587
//! MRR       1 / 2
//! ```

use crate::answer::Answer;
use crate::queries::Query;
use crate::{attribution, oracle, phrases};
use serde::Serialize;
use std::collections::BTreeMap;

/// How good one query's results are. Each measure is from 0 to 1.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Scores {
    /// The discounted gain, as a share of the best possible.
    pub ndcg: f64,
    /// The reciprocal of the first useful result's rank.
    pub mrr: f64,
    /// 1 if any result is useful.
    pub success: f64,
}

/// Each judged page, as [`oracle::page`] names it, with its best grade.
pub fn grades(query: &Query) -> BTreeMap<String, u8> {
    let mut grades: BTreeMap<String, u8> = BTreeMap::new();
    for judgement in &query.relevant {
        let best = grades.entry(oracle::page(&judgement.url)).or_default();
        *best = judgement.grade.max(*best);
    }
    grades
}

/// Scores the first `k` of `pages`, which are distinct and best first.
pub fn scores(query: &Query, pages: &[String], k: usize) -> Scores {
    let grades = grades(query);
    let grade_of = |page: &String| grades.get(page).copied().unwrap_or(0);
    let found: Vec<u8> = pages.iter().take(k).map(grade_of).collect();

    let mut ideal: Vec<u8> = grades.values().copied().collect();
    ideal.sort_by(|a, b| b.cmp(a));
    ideal.truncate(k);

    let first_useful = found.iter().position(|&grade| grade > 0);
    Scores {
        ndcg: discounted_gain(&found) / discounted_gain(&ideal).max(f64::MIN_POSITIVE),
        mrr: first_useful.map_or(0.0, |at| 1.0 / (at + 1) as f64),
        success: f64::from(first_useful.is_some()),
    }
}

/// Whether a phrase of the query's `answer` is in the text shown for a relevant page.
pub fn is_answered(query: &Query, answer: &Answer) -> bool {
    if answer.error.is_some() {
        return false;
    }
    let grades = grades(query);
    let is_relevant = |page: &str| grades.get(page).is_some_and(|&grade| grade > 0);
    attribution::divide(answer, &query.query)
        .iter()
        .any(|shown| is_relevant(&shown.page) && phrases::has_any(&shown.text, &query.answer))
}

fn discounted_gain(grades: &[u8]) -> f64 {
    let mut sum = 0.0;
    for (rank, &grade) in (1_u32..).zip(grades) {
        let gain = f64::from(grade).exp2() - 1.0;
        sum += gain / f64::from(rank + 1).log2();
    }
    sum
}

/// `None` if there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sum = 0.0;
    let mut count: u32 = 0;
    for value in values {
        sum += value;
        count += 1;
    }
    (count > 0).then(|| sum / f64::from(count))
}

/// The value that `share` of the values are below; 0 if there are none.
pub fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    if values.is_empty() {
        return 0.0;
    }
    values.sort_by(f64::total_cmp);
    let place = (values.len() as f64 * share) as usize;
    values[place.min(values.len() - 1)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// `a` is judged twice, under two spellings.
    fn score(found: &[&str], k: usize) -> Scores {
        let query = json!({ "query": "q", "relevant": [
            { "url": "docs://s/a", "grade": 2 },
            { "url": "docs://s/A/", "grade": 1 },
            { "url": "docs://s/b", "grade": 1 },
        ] });
        let query: Query = serde_json::from_value(query).unwrap();
        let pages: Vec<_> = found
            .iter()
            .map(|name| format!("docs://s/{name}"))
            .collect();
        scores(&query, &pages, k)
    }

    #[test]
    fn a_worked_example() {
        let found = score(&["x", "b", "a"], 5);
        assert!((found.ndcg - 0.586_883).abs() < 1e-6);
        assert_eq!(found.mrr, 0.5);
        assert_eq!(found.success, 1.0);
    }

    #[test]
    fn nothing_after_k_counts_in_the_results_or_in_the_ideal() {
        assert_eq!(score(&["a"], 1).ndcg, 1.0);
        assert_eq!(score(&["x", "a"], 1).success, 0.0);
        assert_eq!(score(&[], 5).ndcg, 0.0);
    }

    #[test]
    fn only_a_relevant_pages_text_answers() {
        for (grade, text, expected) in [
            (2, "docs://s/a\nThe fix.", true),
            (1, "docs://s/a\nThe fix.", true),
            (0, "docs://s/a\nThe fix.", false),
            (2, "docs://s/a\ndocs://s/b\nThe fix.", false),
            (2, "docs://s/a#the-fix", false),
        ] {
            let relevant = json!([{ "url": "docs://s/a", "grade": grade }]);
            let query = json!({ "query": "q", "relevant": relevant, "answer": ["the fix"] });
            let query: Query = serde_json::from_value(query).unwrap();
            let reply = json!({ "result": { "content": [{ "text": text }] } });
            let answer = Answer::read(&reply, 0.0);
            assert_eq!(is_answered(&query, &answer), expected, "{grade}: {text}");
        }
    }

    #[test]
    fn means_and_percentiles_cope_with_no_values() {
        assert_eq!(mean([1.0, 2.0].into_iter()), Some(1.5));
        assert_eq!(mean(std::iter::empty()), None);
        assert_eq!(percentile([3.0, 1.0, 2.0].into_iter(), 0.5), 2.0);
        assert_eq!(percentile([3.0, 1.0, 2.0].into_iter(), 1.0), 3.0);
        assert_eq!(percentile(std::iter::empty(), 0.5), 0.0);
    }
}
