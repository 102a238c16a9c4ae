//! The report as JUnit XML: a test for each listed query, and one for all else.

use super::findings::{Report, without_controls};
use crate::fault::Fault;

const MAX_FAULTS_PER_CASE: usize = 100;

struct Case<'a> {
    class: &'a str,
    name: String,
    faults: Vec<&'a Fault>,
}

impl Case<'_> {
    fn to_xml(&self) -> String {
        let class = escape(self.class);
        let name = escape(&self.name);
        let failure = self.failure();
        format!("  <testcase classname=\"{class}\" name=\"{name}\">{failure}</testcase>\n")
    }

    /// Empty if the case passed.
    fn failure(&self) -> String {
        let Some(first) = self.faults.first() else {
            return String::new();
        };
        let shown = self.faults.iter().take(MAX_FAULTS_PER_CASE);
        let described: Vec<String> = shown.map(ToString::to_string).collect();
        let message = escape(&first.detail);
        let body = escape(&described.join("\n"));
        format!(r#"<failure message="{message}">{body}</failure>"#)
    }
}

fn escape(text: &str) -> String {
    html_escape::encode_safe(&without_controls(text)).into_owned()
}

/// The whole document.
pub fn suite(report: &Report) -> String {
    let mut cases = Vec::new();
    for asked in report.listed() {
        cases.push(Case {
            class: &asked.query.kind,
            name: format!("{}: {}", asked.query.id, asked.query.query),
            faults: asked.faults.iter().collect(),
        });
    }
    let mut other_faults = report.faults_of_run();
    for asked in report.unlisted() {
        other_faults.extend(&asked.faults);
    }
    cases.push(Case {
        class: "run",
        name: "generated queries, other passes and the run as a whole".into(),
        faults: other_faults,
    });

    let tests = cases.len();
    let failures = cases.iter().filter(|case| !case.faults.is_empty()).count();
    let body: String = cases.iter().map(Case::to_xml).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"eval\" tests=\"{tests}\" failures=\"{failures}\">\n{body}</testsuite>\n"
    )
}
