//! Judged queries, from JSON Lines or from CSV as a spreadsheet saves it.
//!
//! The fuzzer includes this folder by its path, so it uses nothing else of the crate.

mod json_lines;
mod query;
mod table;

pub use query::Query;

use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::path::Path;

/// The gate's queries, which are judged against the stand-in's pages.
pub fn built_in() -> Vec<Query> {
    json_lines::parse(include_str!("../../data/queries.jsonl"))
        .expect("the committed queries are valid")
}

/// A file's text, without a byte order mark and with `\n` ending its lines.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "{} is not UTF-8 text; save it as UTF-8",
        path.display()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// A file's queries, each with an id of its own, a language and a kind.
pub fn read(path: &Path) -> Result<Vec<Query>> {
    let text = read_text(path)?;
    let parsed = if text.trim_start().starts_with('{') {
        json_lines::parse(&text)
    } else {
        table::parse(&text)
    };
    let mut queries = parsed.with_context(|| path.display().to_string())?;
    ensure!(!queries.is_empty(), "{} has no queries", path.display());

    let mut ids = HashSet::new();
    for (number, query) in (1..).zip(&mut queries) {
        query.id = one_word(&query.id, &format!("q{number}"));
        query.lang = one_word(&query.lang, "en").to_lowercase();
        query.kind = one_word(&query.kind, "query").to_lowercase();
        let is_new = ids.insert(query.id.clone());
        ensure!(
            is_new,
            "{}: two different queries have the id `{}`",
            path.display(),
            query.id
        );
    }
    Ok(queries)
}

/// A label without spaces, since they separate the fields of TREC's files.
fn one_word(label: &str, default: &str) -> String {
    let words: Vec<_> = label.split_whitespace().collect();
    if words.is_empty() {
        default.to_owned()
    } else {
        words.join("_")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_bytes(bytes: &[u8]) -> Result<Vec<Query>> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("queries");
        std::fs::write(&path, bytes).unwrap();
        read(&path)
    }

    #[test]
    fn labels_become_one_word_and_absent_ones_get_defaults() {
        let queries = read_bytes(b"\xef\xbb\xbfquery,url,kind\r\na,,How To\r\n").unwrap();
        assert_eq!(queries[0].id, "q1");
        assert_eq!(queries[0].lang, "en");
        assert_eq!(queries[0].kind, "how_to");
    }

    #[test]
    fn unusable_files_are_refused() {
        let cases: [(&[u8], &str); 3] = [
            (b"query,url\ncaf\xe9,\n", "is not UTF-8"),
            (b"query,url\n", "has no queries"),
            (b"id,query,url\nx,a,\nx,b,\n", "have the id `x`"),
        ];
        for (bytes, expected) in cases {
            let error = read_bytes(bytes).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
