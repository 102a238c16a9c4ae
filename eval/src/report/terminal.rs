//! The report as aligned text.

use super::findings::{Report, without_controls};
use super::table::{self, Row};
use std::io::{self, Write};

/// Prints the table, each query's pages if `with_results`, the details, and last the verdict.
pub fn print(report: &Report, with_results: bool) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{}.\n", report.title)?;

    let mut cells = vec![table::header(report)];
    cells.extend(table::rows(report).iter().map(Row::cells));
    writeln!(out, "{}", aligned(&cells))?;

    if with_results {
        for asked in &report.asked {
            let pages = asked.pages.join("\n  ");
            writeln!(out, "{}, `{}`:\n  {pages}", asked.pass, asked.query.query)?;
        }
    }
    for comparison in report.comparisons() {
        writeln!(out, "{comparison}")?;
    }
    for detail in report.details() {
        writeln!(out, "{}", without_controls(&detail))?;
    }
    writeln!(out, "{}", report.verdict())
}

/// The first column is set to the left, and the others to the right.
fn aligned(rows: &[Vec<String>]) -> String {
    let mut text = String::new();
    for row in rows {
        for (column, cell) in row.iter().enumerate() {
            let width = rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
            if column == 0 {
                text += &format!("{cell:width$}");
            } else {
                text += &format!("  {cell:>width$}");
            }
        }
        text.push('\n');
    }
    text
}
