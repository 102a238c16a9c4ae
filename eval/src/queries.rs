//! Judged queries, from JSON Lines or from CSV as a spreadsheet saves it.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
pub struct Query {
    #[serde(default)]
    pub id: String,
    pub query: String,
    #[serde(default)]
    pub lang: String,
    #[serde(default)]
    pub kind: String,
    /// Empty for an off-topic query.
    pub relevant: Vec<Judgement>,
    #[serde(default, alias = "mustPass", alias = "must-pass")]
    pub must_pass: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<u8>,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Judgement {
    pub url: String,
    /// 2 answers the query, 1 is useful, and 0 is not.
    pub grade: u8,
}

impl Query {
    pub fn is_on_topic(&self) -> bool {
        self.relevant.iter().any(|judgement| judgement.grade > 0)
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.query.trim().is_empty(), "the query is empty");
        for Judgement { url, grade } in &self.relevant {
            ensure!(url::Url::parse(url).is_ok(), "`{url}` is not a URL");
            ensure!(*grade <= 9, "the grade {grade} is not from 0 to 9");
        }
        Ok(())
    }
}

pub fn built_in() -> Vec<Query> {
    json_lines(include_str!("../data/queries.jsonl")).expect("the committed queries are valid")
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed && !text.contains('\0'),
        "{} is not UTF-8 text; save it as UTF-8",
        path.display()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn read(path: &Path) -> Result<Vec<Query>> {
    let text = read_text(path)?;
    let queries = if text.trim_start().starts_with('{') {
        json_lines(&text)
    } else {
        table(&text)
    };
    let mut queries = queries.with_context(|| path.display().to_string())?;
    ensure!(!queries.is_empty(), "{} has no queries", path.display());
    let mut ids = HashSet::new();
    for (number, query) in (1..).zip(&mut queries) {
        for (field, otherwise) in [
            (&mut query.id, format!("q{number}")),
            (&mut query.lang, "en".into()),
            (&mut query.kind, "query".into()),
        ] {
            *field = if field.trim().is_empty() {
                otherwise
            } else {
                field.split_whitespace().collect::<Vec<_>>().join("_")
            };
        }
        (query.lang, query.kind) = (query.lang.to_lowercase(), query.kind.to_lowercase());
        ensure!(
            ids.insert(query.id.clone()),
            "{}: two different queries have the id `{}`",
            path.display(),
            query.id
        );
    }
    Ok(queries)
}

fn json_lines(text: &str) -> Result<Vec<Query>> {
    let parse = |line: &str| {
        let query: Query = serde_json::from_str(line)
            .map_err(|error| anyhow::anyhow!(error.to_string().replace("line 1 ", "")))?;
        query.check().map(|()| query)
    };
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| parse(line).with_context(|| format!("line {number}")))
        .collect()
}

/// A row is a query with one judged URL, or several of one grade; rows of the same query add up.
fn table(text: &str) -> Result<Vec<Query>> {
    let reader = |text, separator| {
        csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(str::as_bytes(text))
    };
    let names = |line, separator| {
        reader(line, separator)
            .records()
            .flatten()
            .flat_map(|row| {
                row.iter()
                    .map(|name| {
                        name.trim_matches('"')
                            .to_lowercase()
                            .replace([' ', '-'], "_")
                    })
                    .collect::<Vec<_>>()
            })
            .collect::<Vec<_>>()
    };
    // The header is the first line that names the columns, whatever title or `sep=` line is above it.
    let header = text.lines().enumerate().find_map(|(number, line)| {
        let is_header = |names: &Vec<String>| {
            names.iter().any(|name| name == "query")
                && names.iter().any(|name| name == "url" || name == "relevant")
        };
        b",;\t|".iter().find_map(|&separator| {
            Some((
                number,
                separator,
                Some(names(line, separator)).filter(is_header)?,
            ))
        })
    });
    let (header_line, separator, columns) =
        header.context("no row names the columns `query` and `url`")?;
    let known = "id query lang kind url relevant grade relevance rating score must_pass mustpass scope version origin labels";
    for column in columns
        .iter()
        .filter(|column| !column.is_empty() && !known.split(' ').any(|name| name == *column))
    {
        eprintln!("The column `{column}` is ignored.");
    }
    let body = text
        .splitn(header_line + 2, '\n')
        .nth(header_line + 1)
        .unwrap_or_default();
    let mut queries = Vec::<Query>::new();
    for row in reader(body, separator).records() {
        let row = row?;
        let start = row
            .position()
            .map_or(0, |position| position.byte() as usize);
        let line = header_line
            + 2
            + body[..body.len() - body[start..].trim_start_matches('\n').len()]
                .matches('\n')
                .count();
        if row.iter().any(|cell| !cell.is_empty()) {
            let query = from_row(&columns, &row).with_context(|| format!("line {line}"))?;
            match queries.iter_mut().find(|earlier| {
                (
                    &earlier.id,
                    &earlier.query,
                    &earlier.scope,
                    &earlier.version,
                ) == (&query.id, &query.query, &query.scope, &query.version)
            }) {
                Some(earlier) => {
                    earlier.relevant.extend(query.relevant);
                    earlier.must_pass |= query.must_pass;
                }
                None => queries.push(query),
            }
        }
    }
    Ok(queries)
}

fn from_row(columns: &[String], row: &csv::StringRecord) -> Result<Query> {
    ensure!(
        row.iter().skip(columns.len()).all(str::is_empty),
        "it has more cells than the header; quote a cell that holds the separator"
    );
    let cell = |name: &str| {
        columns
            .iter()
            .zip(row)
            .find(|(column, cell)| *column == name && !cell.is_empty())
            .map(|(_, cell)| cell.trim_matches('"').to_owned())
    };
    let grade = ["grade", "relevance", "rating", "score"]
        .into_iter()
        .find_map(cell)
        .map_or(Ok(2), |text| {
            let number = text
                .replace(',', ".")
                .parse::<f64>()
                .ok()
                .filter(|grade| grade.fract() == 0.0 && (0.0..=9.0).contains(grade));
            number
                .map(|grade| grade as u8)
                .with_context(|| format!("the grade `{text}` is not a whole number from 0 to 9"))
        })?;
    let must_pass = match cell("must_pass")
        .or(cell("mustpass"))
        .unwrap_or_default()
        .to_lowercase()
        .as_str()
    {
        "true" | "yes" | "y" | "1" | "x" => true,
        "" | "false" | "no" | "n" | "0" => false,
        other => bail!("`must_pass` is `{other}`; write true or false"),
    };
    let relevant = cell("url")
        .or(cell("relevant"))
        .unwrap_or_default()
        .split_whitespace()
        .map(|url| Judgement {
            url: url.into(),
            grade,
        })
        .collect();
    let [id, query, lang, kind] =
        ["id", "query", "lang", "kind"].map(|name| cell(name).unwrap_or_default());
    let query = Query {
        id,
        query,
        lang,
        kind,
        relevant,
        must_pass,
        scope: cell("scope"),
        version: cell("version"),
        top: None,
    };
    query.check().map(|()| query)
}
