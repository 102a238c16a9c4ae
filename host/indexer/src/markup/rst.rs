//! Rewrites reStructuredText's headings, directives, literal blocks and links as MyST Markdown. Its lists and
//! emphasis read as Markdown already, and its tables are kept as they are.

use super::sphinx::{self, MAX_DEPTH};
use super::write::indentation;
use crate::snippet::without_margin;
use index::markdown;
use index::regex;

const MIN_ADORNMENT: usize = 3;
const MAX_HEADING_LEVEL: usize = 6;

/// `depth` is the number of directives that the text is inside.
pub fn rewrite(text: &str, depth: usize) -> String {
    if depth >= MAX_DEPTH {
        return text.into();
    }
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let mut rest = lines.as_slice();
    // A heading's level is the order in which its style first occurs.
    let mut styles = Vec::new();
    let mut has_overline = false;
    let mut output = String::new();
    while let Some((&line, after)) = rest.split_first() {
        rest = after;
        let (margin, content) = line.split_at(indentation(line));
        let underline = after.first().and_then(|next| adornment(next));
        let block = if adornment(line).is_some() {
            String::new()
        } else if let Some(explicit) = content.strip_prefix(".. ") {
            let body = take_indented(&mut rest, margin.len());
            directive(explicit, &body, depth)
        } else if let Some(mark) = underline.filter(|_| !content.is_empty()) {
            let level = level_of((mark, has_overline), &mut styles);
            format!("{} {}", "#".repeat(level), inline(content))
        } else if let Some(lead) = content.strip_suffix("::") {
            let code = take_indented(&mut rest, margin.len());
            format!(
                "{}:\n\n{}\n",
                inline(lead),
                markdown::fenced("", code.trim_matches('\n'))
            )
        } else {
            inline(content)
        };
        has_overline = adornment(line).is_some();
        output += &format!("{margin}{}\n", block.replace('\n', &format!("\n{margin}")));
    }
    output
}

/// The mark that a line repeats, if it is an underline or an overline.
fn adornment(line: &str) -> Option<char> {
    let mark = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() >= MIN_ADORNMENT && line.chars().all(|c| c == mark)).then_some(mark)
}

fn level_of(style: (char, bool), styles: &mut Vec<(char, bool)>) -> usize {
    if !styles.contains(&style) {
        styles.push(style);
    }
    let earlier = styles.iter().take_while(|known| **known != style).count();
    MAX_HEADING_LEVEL.min(earlier + 1)
}

/// Takes the lines that are indented by more than `margin`, and returns them without their own margin.
fn take_indented(rest: &mut &[&str], margin: usize) -> String {
    let is_inside = |line: &&&str| line.is_empty() || indentation(line) > margin;
    let lines = *rest;
    let (inside, after) = lines.split_at(lines.iter().take_while(is_inside).count());
    *rest = after;
    let body = without_margin(inside).unwrap_or_default();
    // Options follow a directive directly, so a blank line there tells that it has none.
    match inside.first() {
        Some(&"") => format!("\n{body}"),
        _ => body,
    }
}

/// `explicit` is what follows the two dots. Anything but a directive is a comment or a link's target.
fn directive(explicit: &str, body: &str, depth: usize) -> String {
    match explicit.split_once("::") {
        Some((name, argument)) if !name.contains(' ') => {
            let read = |content: &str| rewrite(content, depth + 1);
            sphinx::directive(name, argument.trim(), body, &read) + "\n"
        }
        _ => String::new(),
    }
}

fn inline(text: &str) -> String {
    if !text.contains('`') {
        return text.into();
    }
    let linked = regex!(r"`([^`<]+?)\s*<([^`>]+)>`__?").replace_all(text, "[${1}](${2})");
    regex!(r":([a-z][a-z:]*):`")
        .replace_all(&linked, "{${1}}`")
        .into_owned()
}
