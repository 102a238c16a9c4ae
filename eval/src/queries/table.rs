//! Reads queries from CSV, as a spreadsheet of any locale saves it.
//!
//! A row is a query with one judged URL, or several of one grade; rows of the same query add up.
//! This is one query with two judgements:
//!
//! ```text
//! Our judgements;;
//! Query;URL;Grade
//! retry;docs://team/retries;2,0
//! retry;docs://team/timeouts;1
//! ```

use super::query::{Judgement, MAX_GRADE, Query};
use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

const SEPARATORS: &[u8] = b",;\t|";
const URL_COLUMNS: [&str; 2] = ["url", "relevant"];
const GRADE_COLUMNS: [&str; 4] = ["grade", "relevance", "rating", "score"];
const MUST_PASS_COLUMNS: [&str; 2] = ["must_pass", "mustpass"];
const OTHER_COLUMNS: [&str; 9] = [
    "id", "query", "lang", "kind", "scope", "version", "answer", "origin", "labels",
];
/// A URL with no grade answers the query.
const DEFAULT_GRADE: u8 = 2;

/// Empty rows are skipped, and an error names its line.
pub fn parse(text: &str) -> Result<Vec<Query>> {
    let header = Header::find(text).context("no row names the columns `query` and `url`")?;
    for column in &header.columns {
        if !column.is_empty() && !is_known(column) {
            eprintln!("The column `{column}` is ignored.");
        }
    }

    let body = text
        .splitn(header.line + 1, '\n')
        .nth(header.line)
        .unwrap_or_default();
    let mut queries = Vec::new();
    for cells in reader(body, header.separator).records() {
        let cells = cells?;
        if cells.iter().all(str::is_empty) {
            continue;
        }
        let row = Row {
            columns: &header.columns,
            cells: &cells,
        };
        let query = row.to_query().with_context(|| {
            let line = header.line + 1 + lines_before(&cells, body);
            format!("line {line}")
        })?;
        merge(&mut queries, query);
    }
    Ok(queries)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
}

fn is_known(column: &str) -> bool {
    URL_COLUMNS.contains(&column)
        || GRADE_COLUMNS.contains(&column)
        || MUST_PASS_COLUMNS.contains(&column)
        || OTHER_COLUMNS.contains(&column)
}

/// How many lines of `body` are above a row. The reader's own position is before any blank lines.
fn lines_before(cells: &StringRecord, body: &str) -> usize {
    let position = cells
        .position()
        .map_or(0, |position| position.byte() as usize);
    let from_row = body[position..].trim_start_matches('\n');
    body[..body.len() - from_row.len()].matches('\n').count()
}

fn merge(queries: &mut Vec<Query>, query: Query) {
    let same = queries.iter_mut().find(|earlier| {
        earlier.id == query.id
            && earlier.query == query.query
            && earlier.scope == query.scope
            && earlier.version == query.version
    });
    match same {
        Some(earlier) => {
            earlier.relevant.extend(query.relevant);
            earlier.answer.extend(query.answer);
            earlier.must_pass |= query.must_pass;
        }
        None => queries.push(query),
    }
}

struct Header {
    /// Counted from 1.
    line: usize,
    separator: u8,
    columns: Vec<String>,
}

impl Header {
    /// The header is the first line that names the columns, whatever title or `sep=` line is above it.
    fn find(text: &str) -> Option<Self> {
        for (line, line_text) in (1..).zip(text.lines()) {
            for &separator in SEPARATORS {
                let columns = column_names(line_text, separator);
                let has = |name: &str| columns.iter().any(|column| column == name);
                if has("query") && URL_COLUMNS.into_iter().any(has) {
                    return Some(Self {
                        line,
                        separator,
                        columns,
                    });
                }
            }
        }
        None
    }
}

fn column_names(line: &str, separator: u8) -> Vec<String> {
    let mut names = Vec::new();
    for cells in reader(line, separator).records().flatten() {
        for cell in &cells {
            let name = cell.trim_matches('"').to_lowercase();
            names.push(name.replace([' ', '-'], "_"));
        }
    }
    names
}

struct Row<'a> {
    columns: &'a [String],
    cells: &'a StringRecord,
}

impl Row<'_> {
    /// The first cell that is not empty, in a column with one of these names.
    fn cell(&self, names: &[&str]) -> Option<String> {
        for &name in names {
            for (column, cell) in self.columns.iter().zip(self.cells) {
                if column == name && !cell.is_empty() {
                    return Some(cell.trim_matches('"').to_owned());
                }
            }
        }
        None
    }

    fn text(&self, names: &[&str]) -> String {
        self.cell(names).unwrap_or_default()
    }

    fn to_query(&self) -> Result<Query> {
        ensure!(
            self.cells
                .iter()
                .skip(self.columns.len())
                .all(str::is_empty),
            "it has more cells than the header; quote a cell that holds the separator"
        );
        let grade = match self.cell(&GRADE_COLUMNS) {
            Some(text) => parse_grade(&text)?,
            None => DEFAULT_GRADE,
        };
        let must_pass = parse_must_pass(&self.text(&MUST_PASS_COLUMNS))?;
        let mut relevant = Vec::new();
        for url in self.text(&URL_COLUMNS).split_whitespace() {
            relevant.push(Judgement {
                url: url.into(),
                grade,
            });
        }
        let query = Query {
            id: self.text(&["id"]),
            query: self.text(&["query"]),
            lang: self.text(&["lang"]),
            kind: self.text(&["kind"]),
            relevant,
            answer: Vec::from_iter(self.cell(&["answer"])),
            must_pass,
            scope: self.cell(&["scope"]),
            version: self.cell(&["version"]),
            top: None,
        };
        query.check()?;
        Ok(query)
    }
}

/// A spreadsheet may write 2 as `2.0` or `2,0`.
fn parse_grade(text: &str) -> Result<u8> {
    let grades = 0.0..=f64::from(MAX_GRADE);
    match text.replace(',', ".").parse::<f64>() {
        Ok(grade) if grade.fract() == 0.0 && grades.contains(&grade) => Ok(grade as u8),
        _ => bail!("the grade `{text}` is not a whole number from 0 to {MAX_GRADE}"),
    }
}

fn parse_must_pass(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "x" => Ok(true),
        "" | "false" | "no" | "n" | "0" => Ok(false),
        other => bail!("`must_pass` is `{other}`; write true or false"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_gives_the_same_judgements() {
        for text in [
            "query,url,grade\na,docs://s/a,2\na,docs://s/b,1\n",
            "sep=;\nRating; Query ;URL\n2,0;a;docs://s/a\n;;\n1;a;docs://s/b",
            "query\trelevant\tscore\na\tdocs://s/a\t\na\tdocs://s/b\t1.0\n",
            "query|url|grade\n\"a\"|docs://s/a|2\na|docs://s/b|1\n",
        ] {
            let queries = parse(text).unwrap();
            assert_eq!(queries.len(), 1, "{text}");
            let grades: Vec<u8> = queries[0]
                .relevant
                .iter()
                .map(|judged| judged.grade)
                .collect();
            assert_eq!(grades, [2, 1], "{text}");
        }
    }

    #[test]
    fn rows_that_differ_in_scope_are_different_queries() {
        let queries = parse("query,url,scope,Must pass\na,,,\na,,C#,\na,,,x\n").unwrap();
        let must_pass: Vec<bool> = queries.iter().map(|query| query.must_pass).collect();
        assert_eq!(must_pass, [true, false]);
    }

    #[test]
    fn a_bad_row_is_named_by_its_line_in_the_file() {
        for (text, expected) in [
            ("a,b\n", "no row names the columns"),
            (
                "query,url\na,docs://s/a,more\n",
                "line 2: it has more cells",
            ),
            (
                "Title\nquery,url,grade\n\n\na,,1.5\n",
                "line 5: the grade `1.5`",
            ),
            ("query,url,grade\na,,10\n", "line 2: the grade `10`"),
            (
                "query,url,must-pass\na,,Maybe\n",
                "line 2: `must_pass` is `maybe`",
            ),
        ] {
            let error = format!("{:#}", parse(text).unwrap_err());
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
