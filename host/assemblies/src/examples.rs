//! Picks the examples out of an XML documentation file.

use crate::xml;
use std::io;

/// The examples of one type or member.
pub struct Example {
    /// Its documentation ID.
    pub doc_id: String,
    /// What it does, as Markdown.
    pub summary: String,
    /// Its examples, as Markdown.
    pub text: String,
}

/// The examples in the bytes of an XML documentation file, in the order of their IDs.
pub fn examples(bytes: &[u8]) -> io::Result<Vec<Example>> {
    // Most files have none, and need not be parsed.
    if std::str::from_utf8(bytes).is_ok_and(|text| !text.contains("<example")) {
        return Ok(Vec::new());
    }
    let file = xml::parse(bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let mut found = Vec::new();
    for (doc_id, comment) in file.members {
        if !comment.examples.trim().is_empty() {
            found.push(Example {
                doc_id,
                summary: comment.summary,
                text: comment.examples,
            });
        }
    }
    Ok(found)
}
