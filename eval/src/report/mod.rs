//! What a run found, for the terminal and in files.

mod html;

use crate::baseline::Comparison;
use crate::judge::{Asked, Fault};
use crate::measures::{self, mean, percentile};
use html_escape::encode_safe as escape;
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

const MAX_LISTED: usize = 15;

pub struct Report {
    pub title: String,
    pub k: u8,
    pub is_judged: bool,
    /// How many of `asked`, from the first, are the listed queries of the first pass.
    pub listed: usize,
    pub asked: Vec<Asked>,
    pub comparison: Option<Comparison>,
    pub faults: Vec<Fault>,
}

/// The measures of a group of queries.
#[derive(Serialize)]
struct Row {
    group: String,
    queries: usize,
    ndcg: Option<f64>,
    mrr: Option<f64>,
    success: Option<f64>,
    /// Of results.
    out_of_scope: f64,
    /// Of queries, those that got no result. For off-topic ones that is the right answer.
    declined: f64,
    median_bytes: f64,
    median_ms: f64,
    p95_ms: f64,
}

impl Row {
    fn of<'a>(group: &str, asked: impl Iterator<Item = &'a Asked>) -> Self {
        let asked: Vec<_> = asked.collect();
        let scores = || asked.iter().filter_map(|asked| asked.scores);
        let sum =
            |of: fn(&Asked) -> usize| asked.iter().map(|asked| of(asked)).sum::<usize>() as f64;
        let millis = |share| percentile(asked.iter().map(|asked| asked.answer.millis), share);
        Self {
            group: group.into(),
            queries: asked.len(),
            ndcg: mean(scores().map(|scores| scores.ndcg)),
            mrr: mean(scores().map(|scores| scores.mrr)),
            success: mean(scores().map(|scores| scores.success)),
            out_of_scope: sum(|asked| asked.out_of_scope.len())
                / sum(|asked| asked.answer.results.len()).max(1.0),
            declined: sum(|asked| asked.pages.is_empty().into()) / asked.len().max(1) as f64,
            median_bytes: percentile(asked.iter().map(|asked| asked.answer.bytes as f64), 0.5),
            median_ms: millis(0.5),
            p95_ms: millis(0.95),
        }
    }

    fn cells(&self) -> Vec<String> {
        let scores = [self.ndcg, self.mrr, self.success]
            .map(|score| score.map_or("-".into(), |score| format!("{score:.3}")));
        let shares =
            [self.out_of_scope, self.declined].map(|share| format!("{:.1}%", share * 100.0));
        let costs = [
            self.median_bytes.to_string(),
            format!("{:.1}", self.median_ms),
            format!("{:.1}", self.p95_ms),
        ];
        [
            &[self.group.clone(), self.queries.to_string()][..],
            &scores,
            &shares,
            &costs,
        ]
        .concat()
    }
}

impl Report {
    fn listed(&self) -> &[Asked] {
        &self.asked[..self.listed]
    }

    fn kinds(&self) -> BTreeSet<&str> {
        self.listed()
            .iter()
            .map(|asked| asked.query.kind.as_str())
            .collect()
    }

    fn rows(&self) -> Vec<Row> {
        let on_topic = || {
            self.listed()
                .iter()
                .filter(|asked| asked.query.is_on_topic())
        };
        let mut rows: Vec<_> = self
            .kinds()
            .into_iter()
            .map(|kind| {
                Row::of(
                    kind,
                    self.listed()
                        .iter()
                        .filter(|asked| asked.query.kind == kind),
                )
            })
            .collect();
        for lang in on_topic()
            .map(|asked| &asked.query.lang)
            .collect::<BTreeSet<_>>()
        {
            rows.push(Row::of(
                &format!("language {lang}"),
                on_topic().filter(|asked| asked.query.lang == *lang),
            ));
        }
        rows.push(Row::of("all on topic", on_topic()));
        rows.push(Row::of(
            "generated, other passes",
            self.asked[self.listed..].iter(),
        ));
        rows.retain(|row| row.queries > 0);
        rows
    }

    /// A header, then the rows.
    fn table(&self) -> Vec<Vec<String>> {
        let k = self.k;
        let header = [
            "",
            "queries",
            &format!("nDCG@{k}"),
            "MRR",
            &format!("success@{k}"),
            "out of scope",
            "declined",
            "bytes",
            "median ms",
            "p95 ms",
        ]
        .map(String::from);
        [header.into()]
            .into_iter()
            .chain(self.rows().iter().map(Row::cells))
            .collect()
    }

    fn verdict(&self) -> String {
        let unjudged = if self.is_judged {
            ""
        } else {
            " Without --queries, only scope, answering and variety are checked."
        };
        match self.faults.len() {
            0 => format!("PASS: {} calls, no fault.{unjudged}", self.asked.len()),
            faults => format!(
                "FAIL: {} calls, {faults} faults.{unjudged}",
                self.asked.len()
            ),
        }
    }

    /// The queries that changed most, and then the faults.
    fn details(&self) -> Vec<String> {
        let changed = self
            .comparison
            .iter()
            .flat_map(|comparison| &comparison.changed)
            .collect::<Vec<_>>();
        let extremes = changed
            .iter()
            .enumerate()
            .filter(|(at, _)| *at < MAX_LISTED || at + MAX_LISTED >= changed.len());
        let change = |(_, (id, old, new)): (usize, &&(String, f64, f64))| {
            let text = self
                .listed()
                .iter()
                .find(|asked| asked.query.id == *id)
                .map_or("", |asked| &asked.query.query);
            format!(
                "{} {old:.2} -> {new:.2} {id}: {text:.80}",
                if new < old { "worse " } else { "better" }
            )
        };
        // Faults of every check are shown, however many one check has.
        let is_early = |(at, fault): &(usize, &Fault)| {
            self.faults[..*at]
                .iter()
                .filter(|earlier| earlier.check == fault.check)
                .take(MAX_LISTED)
                .count()
                < MAX_LISTED
        };
        extremes
            .map(change)
            .chain(
                self.faults
                    .iter()
                    .enumerate()
                    .filter(is_early)
                    .map(|(_, fault)| describe(fault)),
            )
            .collect()
    }
}

fn describe(
    Fault {
        check,
        detail,
        query,
    }: &Fault,
) -> String {
    format!(
        "{check}: {detail}{}",
        query
            .as_ref()
            .map_or(String::new(), |(query, command)| format!(
                "\n  query: {query}\n  again: {command}"
            ))
    )
}

pub fn print(report: &Report, with_results: bool) -> std::io::Result<()> {
    let (mut out, table) = (std::io::stdout().lock(), report.table());
    writeln!(out, "{}.\n", report.title)?;
    let width = |column: usize| table.iter().map(|row| row[column].len()).max().unwrap_or(0);
    for row in &table {
        let rest: String = (1..row.len())
            .map(|column| format!("  {:>1$}", row[column], width(column)))
            .collect();
        writeln!(out, "{:1$}{rest}", row[0], width(0))?;
    }
    writeln!(out)?;
    for asked in report.asked.iter().filter(|_| with_results) {
        writeln!(
            out,
            "{}, `{}`:\n  {}",
            asked.pass,
            asked.query.query,
            asked.pages.join("\n  ")
        )?;
    }
    let lines = report
        .comparison
        .iter()
        .map(ToString::to_string)
        .chain(report.details())
        .chain([report.verdict()]);
    writeln!(
        out,
        "{}",
        lines
            .collect::<Vec<_>>()
            .join("\n")
            .replace(|c: char| c.is_control() && c != '\n', " ")
    )
}

pub fn write(report: &Report, folder: &Path) -> std::io::Result<()> {
    let shown: Vec<_> = report
        .asked
        .iter()
        .enumerate()
        .filter(|(at, asked)| *at < report.listed || !asked.faults.is_empty())
        .map(|(_, asked)| asked)
        .collect();
    let json = json!({
        "title": report.title, "passed": report.faults.is_empty(), "k": report.k, "calls": report.asked.len(),
        "measures": report.rows(), "baseline": report.comparison, "faults": report.faults, "queries": shown,
    });
    let (mut run, mut qrels) = (String::new(), String::new());
    for Asked { query, pages, .. } in report.listed() {
        let word = |page: &str| page.replace(char::is_whitespace, "%20");
        run.extend((1..).zip(pages).map(|(rank, page)| {
            format!(
                "{} Q0 {} {rank} {} eval\n",
                query.id,
                word(page),
                1000 - rank
            )
        }));
        qrels.extend(
            measures::judgements(query)
                .iter()
                .filter(|_| report.is_judged)
                .map(|(page, grade)| format!("{} 0 {} {grade}\n", query.id, word(page))),
        );
    }
    std::fs::create_dir_all(folder)?;
    let files = [
        ("report.json", format!("{json:#}\n")),
        ("junit.xml", junit(report)),
        ("run.trec", run),
        ("qrels.trec", qrels),
        ("summary.md", markdown(report)),
        ("report.html", html::page(report, &shown)),
    ];
    files
        .iter()
        .try_for_each(|(name, text)| std::fs::write(folder.join(name), text))
}

/// A test for each listed query, and one for all else.
fn junit(report: &Report) -> String {
    let text =
        |text: &str| escape(&text.replace(|c: char| c.is_control() && c != '\n', " ")).into_owned();
    let case = |class: &str, name: &str, faults: Vec<&Fault>| {
        let described: Vec<_> = faults
            .iter()
            .take(100)
            .map(|fault| describe(fault))
            .collect();
        let failure = faults.first().map(|first| {
            format!(
                r#"<failure message="{}">{}</failure>"#,
                text(&first.detail),
                text(&described.join("\n"))
            )
        });
        (
            failure.is_some(),
            format!(
                "  <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n",
                text(class),
                text(name),
                failure.unwrap_or_default()
            ),
        )
    };
    let mut cases: Vec<_> = report
        .listed()
        .iter()
        .map(|asked| {
            case(
                &asked.query.kind,
                &format!("{}: {}", asked.query.id, asked.query.query),
                asked.faults.iter().collect(),
            )
        })
        .collect();
    let of_run = report.faults.iter().filter(|fault| fault.query.is_none());
    cases.push(case(
        "run",
        "generated queries, other passes and the run as a whole",
        of_run
            .chain(
                report.asked[report.listed..]
                    .iter()
                    .flat_map(|asked| &asked.faults),
            )
            .collect(),
    ));
    let (tests, failures) = (
        cases.len(),
        cases.iter().filter(|(failed, _)| *failed).count(),
    );
    let cases: String = cases.into_iter().map(|(_, case)| case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"eval\" tests=\"{tests}\" failures=\"{failures}\">\n{cases}</testsuite>\n"
    )
}

fn markdown(report: &Report) -> String {
    let text = |text: &str| html_escape::encode_text(text).replace(['|', '`', '[', '*', '@'], " ");
    let (table, line) = (report.table(), |row: &Vec<String>| {
        format!("| {} |\n", row.join(" | "))
    });
    let rows: String = table[1..]
        .iter()
        .map(|row| line(&row.iter().map(|cell| text(cell)).collect()))
        .collect();
    let mut page = format!(
        "### {}\n\n{}.\n\n{}|---|{}\n{rows}",
        report.verdict(),
        text(&report.title),
        line(&table[0]),
        "---:|".repeat(table[0].len() - 1)
    );
    page.extend(
        report
            .comparison
            .iter()
            .map(|comparison| format!("\n{comparison}\n")),
    );
    // Indented, so that a query's text is never Markdown.
    page + "\n"
        + &report
            .details()
            .iter()
            .flat_map(|detail| detail.lines())
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
}
