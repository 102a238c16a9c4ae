//! What a run found, for the terminal and in files.

mod findings;
mod glossary;
mod html;
mod html_queries;
mod junit;
mod markdown;
mod table;
mod terminal;
mod trec;

pub use findings::Report;
pub use terminal::print;

use serde_json::json;
use std::path::Path;

/// Writes the report in every format.
pub fn write(report: &Report, folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    for (name, text) in [
        ("report.json", to_json(report)),
        ("junit.xml", junit::suite(report)),
        ("run.trec", trec::run(report)),
        ("qrels.trec", trec::qrels(report)),
        ("summary.md", markdown::summary(report)),
        ("report.html", html::page(report)),
    ] {
        std::fs::write(folder.join(name), text)?;
    }
    Ok(())
}

fn to_json(report: &Report) -> String {
    let value = json!({
        "title": report.title,
        "passed": report.faults.is_empty(),
        "k": report.k,
        "calls": report.asked.len(),
        "measures": table::rows(report),
        "baseline": report.comparison,
        "baseline_answered": report.answered_comparison,
        "baseline_bytes": report.size_comparison,
        "faults": report.faults,
        "queries": report.shown(),
    });
    format!("{value:#}\n")
}
