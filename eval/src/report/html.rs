//! The report as one page, with no script and no outside asset.

use super::findings::Report;
use super::table;
use crate::answer::Found;
use crate::baseline::Change;
use crate::fault::Fault;
use crate::judge::Asked;
use crate::measures::{self, mean};
use crate::oracle;
use html_escape::encode_safe as escape;
use std::collections::BTreeMap;

/// Beyond the listed queries, the page shows at most this many.
const MAX_UNLISTED: usize = 500;
/// Above any nDCG, so that queries with no score come last.
const UNSCORED: f64 = 2.0;
/// A chart of changes spans at least this much each way, so that noise looks small.
const MIN_CHANGE_SPAN: f64 = 0.05;

/// The whole document.
pub fn page(report: &Report) -> String {
    let style = include_str!("report.css");
    let title = escape(&report.title);
    let class = if report.faults.is_empty() {
        "good"
    } else {
        "bad"
    };
    let verdict = format!(
        "<p class=\"verdict {class}\">{}</p>",
        escape(&report.verdict())
    );
    let faults: String = report
        .faults_of_run()
        .into_iter()
        .map(fault_block)
        .collect();
    let charts = charts(report);
    let table = measures_table(report);
    let queries = queries(report);
    format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>Evaluation report</title><style>{style}</style><h1>Evaluation report</h1><p>{title}.</p>{verdict}{faults}\
         <div class=\"charts\">{charts}</div><h2>Measures</h2><div class=\"wide\"><table>{table}</table></div>\
         <h2>Queries, faults and worst first</h2>{queries}</html>\n"
    )
}

fn fault_block(fault: &Fault) -> String {
    format!("<pre class=\"bad\">{}</pre>", escape(&fault.to_string()))
}

fn measures_table(report: &Report) -> String {
    let mut html = table_row("th", &table::header(report));
    for row in table::rows(report) {
        html += &table_row("td", &row.cells());
    }
    html
}

fn table_row(tag: &str, cells: &[String]) -> String {
    let mut html = String::new();
    for cell in cells {
        html += &format!("<{tag}>{}</{tag}>", escape(cell));
    }
    format!("<tr>{html}</tr>")
}

/// How far a query's nDCG moved; `None` without a baseline or a score.
fn change_of(report: &Report, asked: &Asked) -> Option<f64> {
    let comparison = report.comparison.as_ref()?;
    let change = comparison
        .changed
        .iter()
        .find(|change| change.id == asked.query.id);
    let difference = change.map_or(0.0, Change::difference);
    asked.scores.is_some().then_some(difference)
}

#[derive(Clone, Copy)]
enum Axis {
    /// From 0 at the left to 1 at the right.
    Share,
    /// With 0 in the middle.
    Signed,
}

struct Bar<'a> {
    kind: &'a str,
    value: f64,
}

impl Bar<'_> {
    /// `span` is the range of values that the whole track stands for.
    fn to_html(&self, axis: Axis, span: f64) -> String {
        let value = self.value;
        let left = match axis {
            Axis::Share => 0.0,
            Axis::Signed => 50.0 + 100.0 * value.min(0.0) / span,
        };
        let label = match axis {
            Axis::Share => format!("{value:.2}"),
            Axis::Signed => format!("{value:+.3}"),
        };
        let width = 100.0 * value.abs() / span;
        let class = if value < 0.0 { "down" } else { "up" };
        let kind = escape(self.kind);
        format!(
            "<span>{kind}</span><span class=\"track\"><i class=\"{class}\" style=\"margin-left:{left:.1}%;width:{width:.1}%\"></i></span><span>{label}</span>"
        )
    }
}

fn charts(report: &Report) -> String {
    let k = report.k;
    let ndcg = |asked: &Asked| asked.scores.map(|scores| scores.ndcg);
    let success = |asked: &Asked| asked.scores.map(|scores| scores.success);
    let answered = |asked: &Asked| asked.answered.map(f64::from);
    let has_result = |asked: &Asked| Some(f64::from(!asked.pages.is_empty()));
    let change = |asked: &Asked| change_of(report, asked);

    let mut html = chart(report, &format!("nDCG@{k} by kind"), Axis::Share, ndcg);
    html += &chart(
        report,
        &format!("success@{k} by kind"),
        Axis::Share,
        success,
    );
    html += &chart(
        report,
        "Answer in the reply, by kind",
        Axis::Share,
        answered,
    );
    html += &chart(
        report,
        "Share of queries with a result",
        Axis::Share,
        has_result,
    );
    html += &chart(
        report,
        "Change in nDCG from the baseline",
        Axis::Signed,
        change,
    );
    for comparison in report.comparisons() {
        html += &format!("<p>{comparison}</p>");
    }
    html
}

/// A bar for the mean of each kind of query; empty if no query has the measure.
fn chart(
    report: &Report,
    title: &str,
    axis: Axis,
    measure: impl Fn(&Asked) -> Option<f64>,
) -> String {
    let mut bars = Vec::new();
    for kind in report.kinds() {
        let values = report.of_kind(kind).into_iter().filter_map(&measure);
        if let Some(value) = mean(values) {
            bars.push(Bar { kind, value });
        }
    }
    if bars.is_empty() {
        return String::new();
    }
    let sizes = bars.iter().map(|bar| bar.value.abs());
    let span = match axis {
        Axis::Share => 1.0,
        Axis::Signed => 2.0 * sizes.fold(MIN_CHANGE_SPAN, f64::max),
    };
    let body: String = bars.iter().map(|bar| bar.to_html(axis, span)).collect();
    format!("<figure><figcaption>{title}</figcaption>{body}</figure>")
}

/// The queries with faults come first, and then the worst.
fn queries(report: &Report) -> String {
    let ndcg = |asked: &Asked| asked.scores.map_or(UNSCORED, |scores| scores.ndcg);
    let mut shown = report.shown();
    shown.sort_by(|a, b| {
        let by_faults = a.faults.is_empty().cmp(&b.faults.is_empty());
        by_faults.then(ndcg(a).total_cmp(&ndcg(b)))
    });
    shown.truncate(report.listed + MAX_UNLISTED);
    shown
        .into_iter()
        .map(|asked| query(report, asked))
        .collect()
}

fn query(report: &Report, asked: &Asked) -> String {
    let grades = match asked.scores {
        Some(_) => measures::grades(&asked.query),
        None => BTreeMap::new(),
    };
    let attributes = if asked.faults.is_empty() {
        ""
    } else {
        " open class=\"faulty\""
    };
    let mut html = format!("<details{attributes}>{}<ol>", summary(report, asked));
    for found in &asked.answer.results {
        html += &result(asked, found, &grades);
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

fn summary(report: &Report, asked: &Asked) -> String {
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
    format!(
        "<summary><span class=\"score\">{score}</span> {text} <small>{id}</small> {change}</summary>"
    )
}

fn result(asked: &Asked, found: &Found, grades: &BTreeMap<String, u8>) -> String {
    let grade = grades.get(&oracle::page(&found.url)).copied().unwrap_or(0);
    let mark = if asked.out_of_scope.contains(&found.url) {
        "<b class=\"bad\">out of scope</b>".to_owned()
    } else if grade > 0 {
        format!("<b class=\"good\">grade {grade}</b>")
    } else {
        "<b class=\"\"></b>".to_owned()
    };
    let title = escape(&found.title);
    let url = escape(&found.url);
    format!("<li>{mark} {title} <small>{url}</small></li>")
}
