//! Reads queries that are written as one JSON object a line.

use super::query::Query;
use anyhow::{Context, Result, anyhow};

/// Blank lines are skipped, and an error names its line.
pub fn parse(text: &str) -> Result<Vec<Query>> {
    let mut queries = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if !line.trim().is_empty() {
            queries.push(parse_line(line).with_context(|| format!("line {number}"))?);
        }
    }
    Ok(queries)
}

fn parse_line(line: &str) -> Result<Query> {
    // The parser sees one line at a time, so its own line number would mislead.
    let query: Query = serde_json::from_str(line)
        .map_err(|error| anyhow!(error.to_string().replace("line 1 ", "")))?;
    query.check()?;
    Ok(query)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn must_pass_has_three_spellings() {
        for name in ["must_pass", "mustPass", "must-pass"] {
            let line = format!(r#"{{"query":"a","relevant":[],"{name}":true}}"#);
            assert!(parse(&line).unwrap()[0].must_pass, "{name}");
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        for (line, expected) in [
            (
                r#"{"query":"a"}"#,
                "line 2: missing field `relevant` at column",
            ),
            (
                r#"{"query":" ","relevant":[]}"#,
                "line 2: the query is empty",
            ),
            (
                r#"{"query":"a","relevant":[],"answer":["?."]}"#,
                "line 2: the answer `?.` has no letter",
            ),
            (
                r#"{"query":"a","relevant":[{"url":"b","grade":1}]}"#,
                "line 2: `b` is not a URL",
            ),
            (
                r#"{"query":"a","relevant":[{"url":"docs://b","grade":10}]}"#,
                "line 2: the grade 10",
            ),
        ] {
            let error = format!("{:#}", parse(&format!("\n{line}")).unwrap_err());
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
