//! The table of measures: a row for each kind of query, for each language, and for all.

use super::findings::Report;
use crate::judge::Asked;
use crate::measures::{Scores, mean, percentile};
use serde::Serialize;
use std::collections::BTreeSet;

/// The measures of a group of queries.
#[derive(Serialize)]
pub struct Row {
    group: String,
    queries: usize,
    ndcg: Option<f64>,
    mrr: Option<f64>,
    success: Option<f64>,
    /// Of the queries that have an `answer`.
    answered: Option<f64>,
    /// Of results.
    out_of_scope: f64,
    /// Of queries, those that got no result. For off-topic ones that is the right answer.
    declined: f64,
    /// Of the text that a model sees.
    mean_text_bytes: f64,
    max_text_bytes: usize,
    /// Of the text or the structured content, whichever is larger.
    median_bytes: f64,
    median_ms: f64,
    p95_ms: f64,
}

impl Row {
    fn of(group: &str, asked: &[&Asked]) -> Self {
        let scores: Vec<Scores> = asked.iter().filter_map(|asked| asked.scores).collect();
        let results: usize = asked.iter().map(|asked| asked.answer.results.len()).sum();
        let out_of_scope: usize = asked.iter().map(|asked| asked.out_of_scope.len()).sum();
        let declined = asked.iter().filter(|asked| asked.pages.is_empty()).count();
        let bytes = asked.iter().map(|asked| asked.answer.bytes as f64);
        let text_bytes = asked.iter().map(|asked| asked.answer.text_bytes);
        let answered = asked.iter().filter_map(|asked| asked.answered);
        let millis = asked.iter().map(|asked| asked.answer.millis);
        Self {
            group: group.into(),
            queries: asked.len(),
            ndcg: mean(scores.iter().map(|scores| scores.ndcg)),
            mrr: mean(scores.iter().map(|scores| scores.mrr)),
            success: mean(scores.iter().map(|scores| scores.success)),
            answered: mean(answered.map(f64::from)),
            out_of_scope: out_of_scope as f64 / results.max(1) as f64,
            declined: declined as f64 / asked.len().max(1) as f64,
            mean_text_bytes: mean(text_bytes.clone().map(|size| size as f64)).unwrap_or(0.0),
            max_text_bytes: text_bytes.max().unwrap_or(0),
            median_bytes: percentile(bytes, 0.5),
            median_ms: percentile(millis.clone(), 0.5),
            p95_ms: percentile(millis, 0.95),
        }
    }

    /// In the order of [`header`].
    pub fn cells(&self) -> Vec<String> {
        let score = |score: Option<f64>| match score {
            Some(score) => format!("{score:.3}"),
            None => "-".to_owned(),
        };
        let percent = |share: f64| format!("{:.1}%", share * 100.0);
        vec![
            self.group.clone(),
            self.queries.to_string(),
            score(self.ndcg),
            score(self.mrr),
            score(self.success),
            score(self.answered),
            percent(self.out_of_scope),
            percent(self.declined),
            format!("{:.0}", self.mean_text_bytes),
            self.max_text_bytes.to_string(),
            format!("{:.1}", self.median_ms),
            format!("{:.1}", self.p95_ms),
        ]
    }
}

/// The names of the columns.
pub fn header(report: &Report) -> Vec<String> {
    vec![
        String::new(),
        "queries".into(),
        format!("nDCG@{}", report.k),
        "MRR".into(),
        format!("success@{}", report.k),
        "answered".into(),
        "out of scope".into(),
        "declined".into(),
        "mean bytes".into(),
        "max bytes".into(),
        "median ms".into(),
        "p95 ms".into(),
    ]
}

/// A row for each group that has any query.
pub fn rows(report: &Report) -> Vec<Row> {
    let mut rows = Vec::new();
    for kind in report.kinds() {
        rows.push(Row::of(kind, &report.of_kind(kind)));
    }

    let on_topic: Vec<&Asked> = report
        .listed()
        .iter()
        .filter(|asked| asked.query.is_on_topic())
        .collect();
    let languages: BTreeSet<&str> = on_topic
        .iter()
        .map(|asked| asked.query.lang.as_str())
        .collect();
    for language in languages {
        let mut in_language = on_topic.clone();
        in_language.retain(|asked| asked.query.lang == language);
        rows.push(Row::of(&format!("language {language}"), &in_language));
    }
    rows.push(Row::of("all on topic", &on_topic));

    let unlisted: Vec<&Asked> = report.unlisted().iter().collect();
    rows.push(Row::of("generated, other passes", &unlisted));
    rows.retain(|row| row.queries > 0);
    rows
}
