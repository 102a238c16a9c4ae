//! Rewrites the marks that take a line of their own, and indents each line by its list items alone.
//!
//! Generators indent what is inside an admonition, a tab or a component, which CommonMark would take for
//! code. Real indented code is fenced by now, so nothing else needs its indentation.
//!
//! ```text
//! !!! tip "Retries"         **Tip:** Retries
//!     Keep them few.        Keep them few.
//! ```

use super::Dialect;
use super::write::{self, indentation};
use index::markdown::{FenceTracker, list_marker};
use index::regex;

const MAX_NESTED_ITEMS: usize = 16;
/// The `:::` lines that the renderer reads. Each may also end in `-end`.
const DOCFX_DIRECTIVES: [&str; 7] = [
    "code", "column", "image", "moniker", "no-loc", "row", "zone",
];

/// A list item that later lines may belong to.
struct Item {
    /// The column of its marker in the page as written.
    column: usize,
    /// The indentation that its content is given.
    margin: usize,
}

pub fn rewrite(text: &str, dialect: Dialect) -> String {
    let mut output = String::with_capacity(text.len());
    let mut fences = FenceTracker::default();
    let mut items: Vec<Item> = Vec::new();
    // The indentation of the last line outside code, as it was written and as it is now.
    let mut old_margin = "";
    let mut margin = String::new();
    let mut takes_options = false;
    for line in text.lines() {
        let is_in_block = fences.opening.is_some();
        let is_code = fences.is_code(line);
        if is_in_block {
            let code = line.strip_prefix(old_margin).unwrap_or(line.trim_start());
            output += &format!("{margin}{code}\n");
            continue;
        }
        let (indent, content) = line.trim_end().split_at(indentation(line.trim_end()));
        if content.is_empty() {
            output.push('\n');
            continue;
        }
        if takes_options && regex!(r"^:[\w-]+:(?: |$)").is_match(content) {
            continue;
        }
        takes_options =
            content.starts_with(":::") && content.trim_start_matches(':').starts_with('{');

        let is_heading =
            content.starts_with('#') && content.trim_start_matches('#').starts_with(' ');
        let column = write::width(indent);
        items.retain(|item| item.column < column && !is_heading);
        old_margin = indent;
        margin = " ".repeat(items.last().map_or(0, |item| item.margin));
        if let Some(marker) = list_marker(content).filter(|_| items.len() < MAX_NESTED_ITEMS) {
            let margin = margin.len() + marker.len();
            items.push(Item { column, margin });
        }

        if is_code {
            output += &format!("{margin}{content}\n");
        } else if let Some(block) = own_line(content, dialect) {
            output += &format!("\n{margin}{block}\n\n");
        } else {
            output += &format!("{margin}{}\n", mended(content, dialect));
        }
    }
    output
}

/// What a line becomes that is nothing but a generator's mark.
fn own_line(line: &str, dialect: Dialect) -> Option<String> {
    if matches!(
        line,
        "[[_TOC_]]" | "[[_TOSP_]]" | "[[toc]]" | "[[TOC]]" | "[TOC]" | "* TOC" | "- TOC" | "1. TOC"
    ) {
        return Some(String::new());
    }
    match line.chars().next()? {
        ':' => container(line),
        '/' if dialect == Dialect::Liquid => {
            // The blocks of MkDocs's extensions: `/// note | Title`, and the `///` that ends one.
            let found = regex!(r"^/{3,}\s*([a-z-]*)\s*(?:\|(.*))?$").captures(line)?;
            let title = found.get(2).map_or("", |title| title.as_str());
            Some(write::label(&found[1], title))
        }
        '!' | '?' => {
            let found = regex!(r#"^(?:!!!|\?\?\?\+?)\s*([a-zA-Z][\w-]*)\s*(?:[\w ]*"(.*)"|(.*))$"#)
                .captures(line)?;
            Some(write::label(
                &found[1],
                found.get(2).or(found.get(3))?.as_str(),
            ))
        }
        '=' => Some(write::label(
            "tab",
            &regex!(r#"^===[+!]* "(.*)"$"#).captures(line)?[1],
        )),
        '@' if line.starts_with("@tab") => Some(write::label("tab", line.split_once(' ')?.1)),
        '@' => {
            let found =
                regex!(r"^@\[code(?:\{([\d,-]*)\})? ?(\w*)[^\]]*\]\((.+)\)$").captures(line)?;
            let range = found.get(1).map_or("", |range| range.as_str());
            Some(write::code_sample(&found[3], &found[2], range))
        }
        '<' => {
            let found = regex!(r"^<<<\s*([^\s#{]+)(?:#([\w.-]+))?").captures(line)?;
            let region = found.get(2).map_or("", |region| region.as_str());
            Some(write::code_sample(&found[1], "", region))
        }
        '(' => regex!(r"^\([\w:.-]+\)=$").is_match(line).then(String::new),
        '-' => {
            let (file, part) = snippet_target(line)?;
            Some(match snippet_ranges(part) {
                Some(ranges) => write::include_part(file, "", &ranges),
                None => write::include_part(file, part, ""),
            })
        }
        _ => None,
    }
}

/// `:::note[Title]`, `::: tip Title`, `:::{note}`, or the `:::` that ends one.
fn container(line: &str) -> Option<String> {
    let found = regex!(r"^:{3,}\s*\{?([\w-]*)\}?\s*(?:\[(.*)\].*|\{.*\}|(.*))$").captures(line)?;
    let kind = &found[1];
    if DOCFX_DIRECTIVES.contains(&kind.trim_end_matches("-end")) {
        return None;
    }
    let title = found
        .get(2)
        .or(found.get(3))
        .map_or("", |title| title.as_str());
    Some(match kind {
        "include" => write::include(title),
        "tabs" | "code-tabs" | "grid" => String::new(),
        _ => write::label(kind, title),
    })
}

/// The file and the part of it that MkDocs's `--8<-- "file:part"` names.
fn snippet_target(line: &str) -> Option<(&str, &str)> {
    let quoted = line
        .strip_prefix("--8<--")
        .filter(|rest| !rest.contains('\n'))?;
    let target = quoted.trim().trim_matches(['"', '\'']);
    (!target.is_empty()).then(|| target.split_once(':').unwrap_or((target, "")))
}

/// The lines that MkDocs's `4:6,9` names, as DocFX's `4-6,9-`; `None` if the part is a name, or is empty.
fn snippet_ranges(part: &str) -> Option<String> {
    if !regex!(r"^[\d:,]+$").is_match(part) {
        return None;
    }
    let mut ranges = Vec::new();
    for range in part.split(',') {
        let (first, last) = range.split_once(':').unwrap_or((range, ""));
        ranges.push(format!("{first}-{last}"));
    }
    Some(ranges.join(","))
}

/// The directive for a code block that holds nothing but MkDocs's include.
pub fn snippet_line(code: &str, language: &str) -> Option<String> {
    let (file, part) = snippet_target(code)?;
    let part = snippet_ranges(part).unwrap_or_else(|| part.into());
    Some(write::code_sample(file, language, &part))
}

/// A line of text without what only some site's renderer would accept.
fn mended(line: &str, dialect: Dialect) -> String {
    let mut line = line.to_owned();
    let words = line.trim_start_matches('#');
    let level = line.len() - words.len();
    // Elsewhere, one `#` before a word is a tag or a preprocessor's directive.
    let may_lack_space = level > 1 || (level == 1 && dialect == Dialect::AzureWiki);
    if may_lack_space && words.starts_with(char::is_alphabetic) {
        line.insert(level, ' ');
    }
    if level > 0 && line.contains("](#") {
        let permalink = regex!(r"\[[\x{200b}#¶]?\]\(#([^\s)]+)(?: .*)?\)$");
        line = permalink
            .replace(&line, "<a name=\"${1}\"></a>")
            .into_owned();
    }
    if line.contains("![") && line.contains(" =") {
        line = regex!(r" =\d*x\d*\)").replace_all(&line, ")").into_owned();
    }
    line
}
