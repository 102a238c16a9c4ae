//! Rewrites fenced blocks, which generators give options, or use for more than code.
//!
//! ````text
//! ```cs title="Program.cs" {2}      Program.cs: and then a plain block
//! ```{note}                         **Note:** and then the block's text
//! ````

use super::{Dialect, commonmark, layout, rst, sphinx};
use index::markdown::{self, Fence, FenceTracker};
use index::regex;

/// Fences the code that Hugo, Jekyll and Azure DevOps mark in ways of their own.
pub fn from_other_marks(text: &str) -> String {
    let opening =
        regex!(r#"^(?:\{(?:\{[<%]|%-?)\s*highlight\s+"?([\w#+-]+)[^}]*\}+$|:::\s*(mermaid)$)"#);
    let closing = regex!(r"^(?:\{(?:\{[<%]|%-?)\s*(?:/\s*|end)highlight|:::$)");
    let mut fences = FenceTracker::default();
    let mut is_open = false;
    let mut output = String::new();
    for line in text.lines() {
        let mark = line.trim();
        let margin = &line[..line.len() - line.trim_start().len()];
        let may_be_mark = (is_open || !fences.is_code(line)) && mark.starts_with(['{', ':']);
        if may_be_mark && is_open && closing.is_match(mark) {
            is_open = false;
            output += &format!("{margin}~~~~");
        } else if may_be_mark
            && !is_open
            && let Some(found) = opening.captures(mark)
            && let Some(language) = found.get(1).or(found.get(2))
        {
            is_open = true;
            output += &format!("{margin}~~~~{}", language.as_str());
        } else {
            output += line;
        }
        output.push('\n');
    }
    output
}

/// `depth` is the number of directives that the text is inside.
pub fn rewrite(text: &str, depth: usize) -> String {
    let mut output = String::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if let Some(fence) = Fence::opened_by(line) {
            let margin = fence.inner_margin();
            let inside = lines.by_ref().take_while(|line| !fence.is_closed_by(line));
            let inside: Vec<&str> = inside.map(|line| without_margin(line, &margin)).collect();
            let block = block(fence.label, &inside.join("\n"), depth);
            output += fence.margin;
            output += &block.replace('\n', &format!("\n{margin}"));
        } else {
            output += line;
        }
        output.push('\n');
    }
    output
}

fn without_margin<'a>(line: &'a str, margin: &str) -> &'a str {
    let is_quoted = margin.contains('>');
    let is_margin = |byte: &u8| matches!(byte, b' ' | b'\t') || (is_quoted && *byte == b'>');
    let length = line
        .bytes()
        .take(margin.len())
        .take_while(is_margin)
        .count();
    &line[length..]
}

fn block(label: &str, body: &str, depth: usize) -> String {
    if depth < sphinx::MAX_DEPTH {
        if matches!(label, "eval_rst" | "{eval-rst}") {
            return rst::rewrite(body, depth + 1);
        }
        if label == "mdx-code-block" {
            return rewrite(body, depth + 1);
        }
        if let Some((name, argument)) = label
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
            && sphinx::is_directive(name)
        {
            let read =
                |content: &str| rewrite(&commonmark::rewrite(content, Dialect::Plain), depth + 1);
            return sphinx::directive(name, argument.trim(), body, &read);
        }
    }

    let first_word = label.trim_start_matches(['{', '.', ' ']);
    let language = first_word.split([' ', '{', '}', ':', ',', '[']).next();
    let language = language
        .filter(|word| !word.contains('='))
        .unwrap_or_default();
    let code = match layout::snippet_line(body.trim(), language) {
        Some(directive) => directive,
        None => markdown::fenced(language, &without_highlighting(body)),
    };
    match title(label) {
        Some(title) => format!("{title}:\n\n{code}"),
        None => code,
    }
}

/// A block's caption, which is often the only place that names its file.
fn title(label: &str) -> Option<&str> {
    if !label.contains(' ') {
        return None;
    }
    let found = regex!(r#"title="([^"]+)"|title='([^']+)'| \[([^\]]+)\]"#).captures(label)?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

/// Code without the comments that tell a generator which lines to stress.
fn without_highlighting(code: &str) -> String {
    let own_line =
        regex!(r"^\s*(?:(?://|#|<!--)\s*highlight-(?:start|end|next-line)\b|\{% (?:end)?raw %\}$)");
    let at_end = regex!(r"\s*(?://|#|<!--)\s*\[!code [^\]]*\](?:\s*-->)?");
    let mut kept = String::new();
    for line in code.trim_start_matches('\n').lines() {
        if (line.contains("highlight-") || line.contains("raw %}")) && own_line.is_match(line) {
            continue;
        }
        if line.contains("[!code ") {
            kept.push_str(&at_end.replace_all(line, ""));
        } else {
            kept.push_str(line);
        }
        kept.push('\n');
    }
    kept
}
