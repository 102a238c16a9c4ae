//! Reads a whole page from this project's host, which gives a long one in parts.
//!
//! ```text
//! URL: https://a                     the header, up to a blank line
//! Source: library set `a`
//!
//! # Title                            what is kept
//!
//! ---                                the footer
//! Part 1 of 2. To continue, ...
//! ```

use crate::client::Client;
use anyhow::{Result, bail};
use regex_lite::Regex;
use serde_json::json;
use std::sync::LazyLock;

static FOOTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n---\nPart \d+ of (\d+)\.").expect("it is valid"));

/// The page's Markdown; `None` if the host does not have it.
pub fn fetch(client: &mut Client, url: &str, version: Option<&str>) -> Result<Option<String>> {
    let mut whole = String::new();
    let mut number: usize = 1;
    loop {
        let mut arguments = json!({ "url": url, "page": number });
        if let Some(version) = version {
            arguments["version"] = json!(version);
        }
        let reply = client.call("fetch_dotnet_doc", arguments)?;
        match &reply.error {
            Some(_) if number == 1 => return Ok(None),
            Some(error) => bail!("cannot read part {number} of {url}: {error:.200}"),
            None => {}
        }
        let (body, count) = body_and_count(&reply.text);
        whole = joined(&whole, body);
        if number >= count {
            return Ok(Some(whole));
        }
        number += 1;
    }
}

/// A reply's text between its header and its footer, and how many parts the page has.
fn body_and_count(reply: &str) -> (&str, usize) {
    let text = reply.split_once("\n\n").map_or("", |(_, text)| text);
    match FOOTER.captures_iter(text).last() {
        Some(footer) => {
            let end = footer.get(0).map_or(text.len(), |found| found.start());
            (text[..end].trim_end(), footer[1].parse().unwrap_or(1))
        }
        None => (text.trim_end(), 1),
    }
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// What follows a table's header and rule, if the text starts with them.
fn without_table_head(text: &str) -> &str {
    let is_rule = |line: &str| line.contains('-') && line.chars().all(|c| "|-: ".contains(c));
    let lines: Vec<&str> = text.splitn(3, '\n').collect();
    match lines[..] {
        [_, rule, rows] if is_rule(rule) => rows,
        _ => text,
    }
}

/// A part that starts inside a code block or a table repeats its opening, which this undoes.
fn joined(earlier: &str, later: &str) -> String {
    if earlier.is_empty() {
        return later.to_owned();
    }
    let (before, last_line) = earlier.rsplit_once('\n').unwrap_or(("", earlier));
    let (first_line, after) = later.split_once('\n').unwrap_or((later, ""));
    let opening = before.lines().rfind(|line| is_fence(line));
    if is_fence(last_line) && opening.map(str::trim) == Some(first_line.trim()) {
        format!("{before}\n{after}")
    } else if last_line.starts_with('|') && first_line.starts_with('|') {
        format!("{earlier}\n{}", without_table_head(later))
    } else {
        format!("{earlier}\n\n{later}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_loses_its_header_and_footer() {
        let short = "URL: a\nSource: b\n\n# A\n\n---\nText.\n";
        assert_eq!(body_and_count(short), ("# A\n\n---\nText.", 1));
        let long = "URL: a\n\nText.\n\n---\nPart 1 of 12. To continue\n\nOutline:\n- A";
        assert_eq!(body_and_count(long), ("Text.", 12));
    }

    #[test]
    fn a_block_or_a_table_that_was_cut_is_made_whole() {
        for (earlier, later, expected) in [
            ("", "a", "a"),
            ("a", "b", "a\n\nb"),
            ("| a |", "| h |\n| - |\n| b |", "| a |\n| b |"),
            ("| a |", "| b |", "| a |\n| b |"),
            ("```cs\na\n```", "```cs\nb\n```", "```cs\na\nb\n```"),
            ("```cs\na\n```", "```xml\nb", "```cs\na\n```\n\n```xml\nb"),
        ] {
            assert_eq!(joined(earlier, later), expected);
        }
    }
}
