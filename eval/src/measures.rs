//! Retrieval measures, as trec_eval defines them, with the gain 2^grade − 1.

use crate::oracle;
use crate::queries::Query;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Scores {
    pub ndcg: f64,
    pub mrr: f64,
    pub success: f64,
}

/// Each judged page once, with its best grade.
pub fn judgements(query: &Query) -> Vec<(String, u8)> {
    let mut judged: Vec<_> = query
        .relevant
        .iter()
        .map(|judgement| (oracle::page(&judgement.url), judgement.grade))
        .collect();
    judged.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
    judged.dedup_by(|later, first| later.0 == first.0);
    judged
}

pub fn grade(judged: &[(String, u8)], page: &str) -> u8 {
    judged
        .iter()
        .find(|(known, _)| known == page)
        .map_or(0, |(_, grade)| *grade)
}

/// `pages` are distinct, best first.
pub fn scores(query: &Query, pages: &[String], k: usize) -> Scores {
    let judged = judgements(query);
    let found: Vec<_> = pages
        .iter()
        .take(k)
        .map(|page| grade(&judged, page))
        .collect();
    let mut ideal: Vec<_> = judged.iter().map(|(_, grade)| *grade).collect();
    ideal.sort_by(|a, b| b.cmp(a));
    let gain = |grades: &[u8]| {
        (2..).zip(grades).take(k).fold(0.0, |sum, (rank, &grade)| {
            sum + (f64::from(grade).exp2() - 1.0) / f64::from(rank).log2()
        })
    };
    let first = found.iter().position(|&grade| grade > 0);
    Scores {
        ndcg: gain(&found) / gain(&ideal).max(f64::MIN_POSITIVE),
        mrr: first.map_or(0.0, |at| 1.0 / (at + 1) as f64),
        success: f64::from(first.is_some()),
    }
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

pub fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values
        .get(((values.len() as f64 * share) as usize).min(values.len().saturating_sub(1)))
        .copied()
        .unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queries::Judgement;

    #[test]
    fn a_worked_example() {
        let relevant = [("a", 2), ("b", 1)]
            .map(|(name, grade)| Judgement {
                url: format!("docs://s/{name}"),
                grade,
            })
            .into();
        let found = scores(
            &Query {
                relevant,
                ..Query::default()
            },
            &["docs://s/x", "docs://s/b", "docs://s/a"].map(String::from),
            5,
        );
        // (1 / log2 3 + 3 / 2) / (3 + 1 / log2 3)
        assert!((found.ndcg - 0.586_883).abs() < 1e-6);
        assert_eq!((found.mrr, found.success), (0.5, 1.0));
    }
}
