//! The report as one page, with no script and no outside asset.

use super::findings::Report;
use super::{glossary, html_queries, table};
use crate::baseline::Change;
use crate::fault::Fault;
use crate::judge::Asked;
use crate::measures::mean;
use html_escape::encode_safe as escape;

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
    let glossary = glossary::definitions(report.k);
    let queries = html_queries::list(report);
    format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>Evaluation report</title><style>{style}</style><main><h1>Evaluation report</h1><p>{title}.</p>{verdict}{faults}\
         <div class=\"charts\">{charts}</div><h2>Measures</h2><div class=\"wide\" tabindex=\"0\"><table>{table}</table></div>\
         <h2>What the measures mean</h2>{glossary}\
         <h2>Queries, faults and worst first</h2>{queries}</main></html>\n"
    )
}

pub(super) fn fault_block(fault: &Fault) -> String {
    format!("<pre class=\"bad\">{}</pre>", escape(&fault.to_string()))
}

fn measures_table(report: &Report) -> String {
    let mut header = table::header(report);
    header[0] = "group".into();
    let mut html = table_row("th", &header);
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
pub(super) fn change_of(report: &Report, asked: &Asked) -> Option<f64> {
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
