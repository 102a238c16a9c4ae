//! The part of the HTML report that shows each query: its verdict, its results and their passages.

use super::findings::Report;
use super::html::{change_of, fault_block};
use crate::answer::Found;
use crate::attribution::{self, Shown};
use crate::judge::Asked;
use crate::{measures, oracle, phrases};
use html_escape::{encode_safe as escape, encode_text};
use std::collections::BTreeMap;

/// Beyond the listed queries, the page shows at most this many.
const MAX_UNLISTED: usize = 500;
/// Below any nDCG, so that off-topic queries that got results come before the worst of the others.
const WRONGLY_ANSWERED: f64 = -1.0;
/// Above any nDCG, so that other queries with no score come last.
const UNSCORED: f64 = 2.0;

/// What became of a query that should get no result.
#[derive(Debug, Clone, Copy, PartialEq)]
enum OffTopic {
    Declined,
    Answered,
}

/// A query in its report.
struct Entry<'a> {
    asked: &'a Asked,
    /// `None` for a query that is on topic, or whose judgements did not apply.
    off_topic: Option<OffTopic>,
}

impl<'a> Entry<'a> {
    fn new(asked: &'a Asked, is_judged: bool) -> Self {
        let is_off_topic = is_judged && !asked.query.is_on_topic() && asked.answer.error.is_none();
        let outcome = if asked.pages.is_empty() {
            OffTopic::Declined
        } else {
            OffTopic::Answered
        };
        Self {
            asked,
            off_topic: is_off_topic.then_some(outcome),
        }
    }

    fn is_wrongly_answered(&self) -> bool {
        self.off_topic == Some(OffTopic::Answered)
    }

    fn merit(&self) -> f64 {
        match self.asked.scores {
            Some(scores) => scores.ndcg,
            None if self.is_wrongly_answered() => WRONGLY_ANSWERED,
            None => UNSCORED,
        }
    }

    fn verdict(&self) -> &'static str {
        match (self.off_topic, self.asked.answered) {
            (Some(OffTopic::Answered), _) => "<b class=\"bad\">off topic, wrongly answered</b>",
            (Some(OffTopic::Declined), _) => "<b class=\"good\">off topic, rightly declined</b>",
            (None, Some(true)) => "<b class=\"good\">answer in the reply</b>",
            (None, Some(false)) => "<b class=\"bad\">answer not in the reply</b>",
            (None, None) => "",
        }
    }
}

/// The queries with faults come first, and then the worst.
pub fn list(report: &Report) -> String {
    let mut entries = Vec::new();
    // The listed queries come first. A generated one has no judgements, and is not off topic for that.
    for (place, asked) in report.shown().into_iter().enumerate() {
        entries.push(Entry::new(asked, report.is_judged && place < report.listed));
    }
    entries.sort_by(|a, b| {
        let by_faults = a.asked.faults.is_empty().cmp(&b.asked.faults.is_empty());
        by_faults.then(a.merit().total_cmp(&b.merit()))
    });
    entries.truncate(report.listed + MAX_UNLISTED);
    entries.iter().map(|entry| query(report, entry)).collect()
}

fn query(report: &Report, entry: &Entry) -> String {
    let asked = entry.asked;
    let grades = match asked.scores {
        Some(_) => measures::grades(&asked.query),
        None => BTreeMap::new(),
    };
    let attributes = if !asked.faults.is_empty() {
        " open class=\"faulty\""
    } else if entry.is_wrongly_answered() {
        " class=\"wrong\""
    } else {
        ""
    };
    let mut html = format!("<details{attributes}>{}", summary(report, entry));
    if asked.answered.is_some() {
        let expected = asked.query.answer.join("”, “");
        let expected = escape(&expected);
        html += &format!("<p><small>Any of these is the answer: “{expected}”</small></p>");
    }
    let passages = attribution::divide(&asked.answer, &asked.query.query);
    html += "<ol>";
    for found in &asked.answer.results {
        html += &result(asked, found, &grades, &passages);
    }
    html += "</ol>";
    for (page, &grade) in &grades {
        if grade > 0 && !asked.pages.contains(page) {
            html += &format!(
                "<p><small>Missed, grade {grade}: {}</small></p>",
                escape(page)
            );
        }
    }
    for fault in &asked.faults {
        html += &fault_block(fault);
    }
    html + "</details>"
}

fn summary(report: &Report, entry: &Entry) -> String {
    let asked = entry.asked;
    let score = match asked.scores {
        Some(scores) => format!("{:.2}", scores.ndcg),
        None => "–".to_owned(),
    };
    let change = match change_of(report, asked) {
        Some(change) if change < 0.0 => format!("<b class=\"bad\">{change:+.2}</b>"),
        Some(change) if change > 0.0 => format!("<b class=\"good\">{change:+.2}</b>"),
        _ => String::new(),
    };
    let text = escape(&asked.query.query);
    let id = escape(&asked.query.id);
    let verdict = entry.verdict();
    format!(
        "<summary><span class=\"score\">{score}</span> {text} <small>{id}</small> {change} {verdict}</summary>"
    )
}

fn result(
    asked: &Asked,
    found: &Found,
    grades: &BTreeMap<String, u8>,
    passages: &[Shown],
) -> String {
    let page = oracle::page(&found.url);
    let grade = grades.get(&page).copied().unwrap_or(0);
    let mark = if asked.out_of_scope.contains(&found.url) {
        "<b class=\"bad\">out of scope</b>".to_owned()
    } else if grade > 0 {
        format!("<b class=\"good\">grade {grade}</b>")
    } else {
        String::new()
    };
    let title = escape(&found.title);
    let url = escape(&found.url);
    let mut html = format!("<li>{mark} {title} <small>{url}</small>");
    for shown in passages.iter().filter(|shown| shown.page == page) {
        let text = encode_text(shown.text.trim());
        if grade > 0 && phrases::has_any(&shown.text, &asked.query.answer) {
            html += &format!(
                " <b class=\"good\">holds the answer</b><pre class=\"answers\">{text}</pre>"
            );
        } else {
            html += &format!("<pre>{text}</pre>");
        }
    }
    html + "</li>"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_judged_query_with_no_useful_page_is_off_topic() {
        for (is_judged, results, expected) in [
            (true, 1, Some(OffTopic::Answered)),
            (true, 0, Some(OffTopic::Declined)),
            (false, 1, None),
        ] {
            let asked = Asked {
                pages: vec![String::new(); results],
                ..Asked::default()
            };
            assert_eq!(Entry::new(&asked, is_judged).off_topic, expected);
        }
    }
}
