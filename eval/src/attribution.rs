//! Divides the text of a reply among the pages that it shows.
//!
//! Servers agree on no layout, so it tries three in turn:
//!
//! ```text
//! JSON        [{"contentUrl": "https://a", "content": "Text of a."}]
//!
//! numbered    ## 1. Title
//!             https://a
//!             Source: left out, like the notes that close the reply
//!
//!             Text of a, even after a link to https://b.
//!
//! any other   - [A](https://a) Text of a, up to the line that introduces the next result.
//! ```

use crate::answer::{Answer, Found, LINK, link_of};
use crate::oracle;
use crate::phrases;
use serde_json::Value;
use std::collections::HashSet;

/// How this project's notes begin, for replies that do not also list them as structured content.
const NOTE_OPENINGS: [&str; 6] = [
    "Version: ",
    "Searched for: ",
    "Microsoft Learn was ",
    "The query was ",
    "The set `",
    "Unknown diagnostic code: ",
];
/// A closing line echoes the query if it has the query and at most this many other bytes.
const MAX_ECHO_FRAME: usize = 40;
/// The longest label, such as `Link:`, before a URL that introduces a result.
const MAX_LABEL: usize = 24;

/// Text that a reply shows for a page. A page may have several.
#[derive(Debug)]
pub struct Shown {
    /// As [`oracle::page`] names it.
    pub page: String,
    /// With its title, and any links that it holds.
    pub text: String,
}

/// Where a result begins, in lines from 0.
struct Start {
    page: String,
    /// Its title's line, if that is above its link's.
    first_line: usize,
    link_line: usize,
}

/// The text of each result. What comes before the first, or closes the reply, belongs to none.
pub fn divide(answer: &Answer, query: &str) -> Vec<Shown> {
    let mut shown = Vec::new();
    // Each block of the reply may be a value of its own.
    let values = serde_json::Deserializer::from_str(&answer.text).into_iter::<Value>();
    for value in values.map_while(Result::ok) {
        collect_chunks(&value, &mut shown);
    }
    if shown.is_empty() {
        divide_lines(answer, query)
    } else {
        shown
    }
}

/// Each outermost object that has a link is a result, and all its strings are its text.
fn collect_chunks(value: &Value, shown: &mut Vec<Shown>) {
    let Some(url) = link_of(value) else {
        for inner in children(value) {
            collect_chunks(inner, shown);
        }
        return;
    };
    let mut strings = Vec::new();
    collect_strings(value, &mut strings);
    strings.retain(|text| *text != url);
    shown.push(Shown {
        page: oracle::page(url),
        text: strings.join("\n"),
    });
}

fn collect_strings<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
    strings.extend(value.as_str());
    for inner in children(value) {
        collect_strings(inner, strings);
    }
}

fn children(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    }
}

fn divide_lines(answer: &Answer, query: &str) -> Vec<Shown> {
    let lines: Vec<&str> = answer.text.lines().collect();
    let mut starts = numbered_starts(&lines);
    let is_numbered = !starts.is_empty();
    if !is_numbered {
        starts = first_mentions(&lines, &answer.results, introduces_result);
    }
    if starts.is_empty() {
        starts = first_mentions(&lines, &answer.results, |_| true);
    }

    // A passage may well have the query's words, so an echo is only guessed at in an unknown layout.
    let is_note = |line: &str| {
        NOTE_OPENINGS.iter().any(|words| line.starts_with(*words))
            || answer.notes.iter().any(|note| note == line)
            || (!is_numbered && is_echo(line, query))
    };
    let mut shown = Vec::new();
    for (place, start) in starts.iter().enumerate() {
        let mut body = match starts.get(place + 1) {
            Some(next) => &lines[start.link_line + 1..next.first_line],
            None => without_notes(&lines[start.link_line + 1..], &is_note),
        };
        if body.first().is_some_and(|line| line.starts_with("Source:")) {
            body = &body[1..];
        }
        let head = &lines[start.first_line..=start.link_line];
        shown.push(Shown {
            page: start.page.clone(),
            text: [head, body].concat().join("\n"),
        });
    }
    shown
}

/// The headings `## 1.`, `## 2.` and so on that are not links themselves, and have one on their next line.
fn numbered_starts(lines: &[&str]) -> Vec<Start> {
    let mut starts = Vec::new();
    for (number, pair) in lines.windows(2).enumerate() {
        let heading = format!("## {}. ", starts.len() + 1);
        if pair[0].starts_with(&heading)
            && !pair[0].contains("](")
            && !pair[1].starts_with('#')
            && let Some(link) = LINK.find(pair[1])
            && introduces_result(&pair[1][..link.start()])
        {
            starts.push(Start {
                page: oracle::page(link.as_str()),
                first_line: number,
                link_line: number + 1,
            });
        }
    }
    starts
}

/// The first line with each result's link, of those where `accepts` takes the text before the link.
fn first_mentions(lines: &[&str], results: &[Found], accepts: fn(&str) -> bool) -> Vec<Start> {
    let pages: HashSet<String> = results
        .iter()
        .map(|found| oracle::page(&found.url))
        .collect();
    let mut starts: Vec<Start> = Vec::new();
    let mut is_code = false;
    for (number, line) in lines.iter().enumerate() {
        is_code ^= line.trim_start().starts_with("```");
        let Some(link) = LINK.find(line) else {
            continue;
        };
        let page = oracle::page(link.as_str().trim_end_matches(['.', ',', ';', ':']));
        let is_new = starts.iter().all(|start| start.page != page);
        if is_code || !is_new || !pages.contains(&page) || !accepts(&line[..link.start()]) {
            continue;
        }
        let free_from = starts.last().map_or(0, |start| start.link_line + 1);
        let has_title_above = number > free_from && is_title(lines[number - 1]);
        starts.push(Start {
            page,
            first_line: number - usize::from(has_title_above),
            link_line: number,
        });
    }
    starts
}

fn is_title(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("Title:")
}

/// Whether a link that follows `before` on its line heads a result, and is not part of a sentence.
fn introduces_result(before: &str) -> bool {
    let is_mark = |c: char| c.is_ascii_digit() || " \t#*-.)<".contains(c);
    let words = before.trim_matches(is_mark);
    let is_label = words.ends_with(':') && words.len() <= MAX_LABEL;
    let is_link_text = words.starts_with('[') && words.ends_with("](");
    words.is_empty() || is_label || is_link_text || before.starts_with('#')
}

fn is_echo(line: &str, query: &str) -> bool {
    let line = phrases::words(line);
    let query = phrases::words(query);
    !query.is_empty() && line.contains(&query) && line.len() <= query.len() + MAX_ECHO_FRAME
}

/// Cuts the last paragraph at its first note, for as long as the last paragraph has one.
fn without_notes<'a, 'b>(
    mut lines: &'a [&'b str],
    is_note: &dyn Fn(&str) -> bool,
) -> &'a [&'b str] {
    let is_blank = |line: &&str| line.trim().is_empty();
    loop {
        while lines.last().is_some_and(is_blank) {
            lines = &lines[..lines.len() - 1];
        }
        let paragraph = lines.iter().rposition(is_blank).map_or(0, |at| at + 1);
        match lines[paragraph..].iter().position(|&line| is_note(line)) {
            Some(at) => lines = &lines[..paragraph + at],
            None => return lines,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// The pages whose text has `word`, in a reply to the query `my question`.
    fn pages_with(word: &str, result: &Value) -> Vec<String> {
        let answer = Answer::read(&json!({ "result": result }), 0.0);
        let mut shown = divide(&answer, "my question");
        shown.retain(|shown| shown.text.contains(word));
        shown.into_iter().map(|shown| shown.page).collect()
    }

    fn text(text: &str) -> Value {
        json!({ "content": [{ "text": text }] })
    }

    #[test]
    fn a_numbered_result_runs_to_the_next_whatever_links_it_holds() {
        let mut reply = text(
            "Preface.\n\n## 1. First\nhttps://s/a#one\nSource: origin\n\n### Part\nhttps://s/a#two\n\n\
             https://s/b\n\n```\n## 2. Comment\ncode\n```\n\n\
             ## 2. Second\nMicrosoft's page: https://s/b\nSource: guide\n\nOn my question.\n\n\
             A new remark.\nSearched for: echo.",
        );
        reply["structuredContent"] = json!({
            "results": [{ "url": "https://s/a", "snippet": "hidden" }, { "url": "https://s/b" }],
            "notes": ["A new remark."],
        });
        for word in ["First", "Part", "code"] {
            assert_eq!(pages_with(word, &reply), ["https://s/a"], "{word}");
        }
        for word in ["Second", "my question"] {
            assert_eq!(pages_with(word, &reply), ["https://s/b"], "{word}");
        }
        for word in ["Preface", "origin", "hidden", "remark", "echo"] {
            assert!(pages_with(word, &reply).is_empty(), "{word}");
        }
    }

    #[test]
    fn a_json_chunk_has_its_own_text_on_either_side_of_its_link() {
        let chunks = json!({ "query": "echo", "results": [
            { "title": "A", "content": "one\ntwo", "contentUrl": "https://s/a#x" },
            { "contentUrl": "https://s/b", "content": "three" },
        ] });
        let reply = text(&chunks.to_string());
        assert_eq!(pages_with("one\ntwo", &reply), ["https://s/a"]);
        assert_eq!(pages_with("three", &reply), ["https://s/b"]);
        assert!(pages_with("echo", &reply).is_empty());
    }

    #[test]
    fn any_other_result_begins_at_the_line_that_introduces_it() {
        for layout in [
            "- [A](https://s/a)\nSee https://s/b for one.\n- [B](https://s/b) two",
            "# A\nURL: https://s/a\none\n\n# two\nURL: https://s/b",
            "## 1. [A](https://s/a)\nhttps://s/a#x one\n## 2. [B](https://s/b)\ntwo",
            "First comes https://s/a.\none\nThen comes https://s/b, with two.",
        ] {
            let reply = text(&format!("{layout}\n\nYou asked: My question?"));
            assert_eq!(pages_with("one", &reply), ["https://s/a"], "{layout}");
            assert_eq!(pages_with("two", &reply), ["https://s/b"], "{layout}");
            assert!(pages_with("asked", &reply).is_empty(), "{layout}");
        }
    }
}
