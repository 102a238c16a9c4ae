//! The report as one page, with no script and no outside asset.

use super::{Report, describe};
use crate::judge::Asked;
use crate::measures::{self, mean};
use crate::oracle;
use html_escape::encode_safe as escape;

pub fn page(report: &Report, shown: &[&Asked]) -> String {
    let verdict = format!(
        "<p class=\"verdict {}\">{}</p>",
        if report.faults.is_empty() {
            "good"
        } else {
            "bad"
        },
        escape(&report.verdict())
    );
    let row = |(number, cells): (usize, &Vec<String>)| {
        let tag = if number == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>",
            cells
                .iter()
                .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)))
                .collect::<String>()
        )
    };
    let table: String = report.table().iter().enumerate().map(row).collect();
    let faults: String = report
        .faults
        .iter()
        .filter(|fault| fault.query.is_none())
        .map(|fault| format!("<pre class=\"bad\">{}</pre>", escape(&describe(fault))))
        .collect();
    let mut ordered = shown.to_vec();
    ordered.sort_by(|a, b| {
        a.faults.is_empty().cmp(&b.faults.is_empty()).then(
            a.scores
                .map_or(2.0, |own| own.ndcg)
                .total_cmp(&b.scores.map_or(2.0, |own| own.ndcg)),
        )
    });
    let queries: String = ordered
        .iter()
        .take(report.listed + 500)
        .map(|asked| query(report, asked))
        .collect();
    format!(
        "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
         <title>Evaluation report</title><style>{}</style><h1>Evaluation report</h1><p>{}.</p>{verdict}{faults}\
         <div class=\"charts\">{}</div><h2>Measures</h2><div class=\"wide\"><table>{table}</table></div>\
         <h2>Queries, faults and worst first</h2>{queries}</html>\n",
        include_str!("report.css"),
        escape(&report.title),
        charts(report),
    )
}

fn change_of(report: &Report, asked: &Asked) -> Option<f64> {
    let changed = report
        .comparison
        .as_ref()?
        .changed
        .iter()
        .find(|(id, ..)| *id == asked.query.id);
    asked
        .scores
        .map(|_| changed.map_or(0.0, |(_, old, new)| new - old))
}

fn charts(report: &Report) -> String {
    let chart = |title: String, is_signed: bool, value: &dyn Fn(&Asked) -> Option<f64>| {
        let of_kind = |kind| {
            Some((
                kind,
                mean(
                    report
                        .listed()
                        .iter()
                        .filter(|asked| asked.query.kind == kind)
                        .filter_map(value),
                )?,
            ))
        };
        let values: Vec<_> = report.kinds().into_iter().filter_map(of_kind).collect();
        let scale = if is_signed {
            2.0 * values
                .iter()
                .map(|(_, value)| value.abs())
                .fold(0.05, f64::max)
        } else {
            1.0
        };
        let bar = |(kind, value): &(&str, f64)| {
            let (left, width) = (
                if is_signed {
                    50.0 + 100.0 * value.min(0.0) / scale
                } else {
                    0.0
                },
                100.0 * value.abs() / scale,
            );
            let (class, label) = (
                if *value < 0.0 { "down" } else { "up" },
                if is_signed {
                    format!("{value:+.3}")
                } else {
                    format!("{value:.2}")
                },
            );
            format!(
                "<span>{}</span><span class=\"track\"><i class=\"{class}\" style=\"margin-left:{left:.1}%;width:{width:.1}%\"></i></span><span>{label}</span>",
                escape(kind)
            )
        };
        if values.is_empty() {
            String::new()
        } else {
            format!(
                "<figure><figcaption>{title}</figcaption>{}</figure>",
                values.iter().map(bar).collect::<String>()
            )
        }
    };
    [
        chart(format!("nDCG@{} by kind", report.k), false, &|asked| {
            Some(asked.scores?.ndcg)
        }),
        chart(format!("success@{} by kind", report.k), false, &|asked| {
            Some(asked.scores?.success)
        }),
        chart("Share of queries answered".into(), false, &|asked| {
            Some(f64::from(!asked.pages.is_empty()))
        }),
        chart("Change in nDCG from the baseline".into(), true, &|asked| {
            change_of(report, asked)
        }),
        report
            .comparison
            .iter()
            .map(|comparison| format!("<p>{comparison}</p>"))
            .collect(),
    ]
    .concat()
}

fn query(report: &Report, asked: &Asked) -> String {
    let judged = if asked.scores.is_some() {
        measures::judgements(&asked.query)
    } else {
        Vec::new()
    };
    let result = |found: &crate::client::Found| {
        let (class, mark) = match measures::grade(&judged, &oracle::page(&found.url)) {
            _ if asked.out_of_scope.contains(&found.url) => ("bad", "out of scope".into()),
            0 => ("", String::new()),
            grade => ("good", format!("grade {grade}")),
        };
        format!(
            "<li><b class=\"{class}\">{mark}</b> {} <small>{}</small></li>",
            escape(&found.title),
            escape(&found.url)
        )
    };
    let missed = judged
        .iter()
        .filter(|(page, grade)| *grade > 0 && !asked.pages.contains(page));
    format!(
        "<details{}><summary><span class=\"score\">{}</span> {} <small>{}</small> {}</summary><ol>{}</ol>{}{}</details>",
        if asked.faults.is_empty() {
            ""
        } else {
            " open class=\"faulty\""
        },
        asked
            .scores
            .map_or("–".into(), |scores| format!("{:.2}", scores.ndcg)),
        escape(&asked.query.query),
        escape(&asked.query.id),
        change_of(report, asked)
            .filter(|change| *change != 0.0)
            .map_or(String::new(), |change| format!(
                "<b class=\"{}\">{change:+.2}</b>",
                if change < 0.0 { "bad" } else { "good" }
            )),
        asked.answer.results.iter().map(result).collect::<String>(),
        missed
            .map(|(page, grade)| format!(
                "<p><small>Missed, grade {grade}: {}</small></p>",
                escape(page)
            ))
            .collect::<String>(),
        asked
            .faults
            .iter()
            .map(|fault| format!("<pre class=\"bad\">{}</pre>", escape(&describe(fault))))
            .collect::<String>(),
    )
}
