//! The listed queries in TREC's formats, from which other tools can compute the measures again.

use super::findings::Report;
use crate::measures;

/// Those tools order by score, so a result's score is this less its rank.
const TOP_SCORE: i32 = 1000;

/// A line for each result.
pub fn run(report: &Report) -> String {
    let mut text = String::new();
    for asked in report.listed() {
        for (rank, page) in (1..).zip(&asked.pages) {
            let score = TOP_SCORE - rank;
            text += &format!(
                "{} Q0 {} {rank} {score} eval\n",
                asked.query.id,
                one_word(page)
            );
        }
    }
    text
}

/// A line for each judgement.
pub fn qrels(report: &Report) -> String {
    let mut text = String::new();
    if !report.is_judged {
        return text;
    }
    for asked in report.listed() {
        for (page, grade) in measures::grades(&asked.query) {
            text += &format!("{} 0 {} {grade}\n", asked.query.id, one_word(&page));
        }
    }
    text
}

fn one_word(page: &str) -> String {
    page.replace(char::is_whitespace, "%20")
}
