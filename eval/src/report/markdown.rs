//! The report as a short Markdown page, for a CI job's summary.

use super::findings::Report;
use super::table;

/// The verdict, the table and the details.
pub fn summary(report: &Report) -> String {
    let mut page = format!("### {}\n\n{}.\n\n", report.verdict(), plain(&report.title));

    let header = table::header(report);
    page += &table_line(&header);
    page += &format!("|---|{}\n", "---:|".repeat(header.len() - 1));
    for row in table::rows(report) {
        let cells: Vec<String> = row.cells().iter().map(|cell| plain(cell)).collect();
        page += &table_line(&cells);
    }

    for comparison in report.comparisons() {
        page += &format!("\n{comparison}\n");
    }
    page.push('\n');
    for detail in report.details() {
        for line in detail.lines() {
            // Indented, so that a query's text is never Markdown.
            page += &format!("    {line}\n");
        }
    }
    page
}

fn table_line(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// Text that cannot become markup, a link or a mention.
fn plain(text: &str) -> String {
    html_escape::encode_text(text).replace(['|', '`', '[', '*', '@'], " ")
}
