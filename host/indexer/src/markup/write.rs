//! The Markdown that every generator's admonitions, tabs and includes are written as.

use crate::folder::has_extension;
use crate::snippet::Markers;
use index::markdown;
use index::{Captures, regex};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

const TAB_WIDTH: usize = 4;
#[rustfmt::skip]
const ADMONITIONS: [&str; 22] = [
    "abstract", "attention", "bug", "caution", "danger", "deprecated", "error", "example", "failure", "hint",
    "important", "info", "note", "question", "quote", "seealso", "success", "tip", "todo", "versionadded",
    "versionchanged", "warning",
];

/// What takes the place of a mark within a line.
pub enum Output {
    /// Text that stays in the line.
    Text(String),
    /// A paragraph of its own. An empty one only ends the paragraph before it.
    Block(String),
    /// The start of a list item.
    Item,
}

impl Output {
    pub const NOTHING: Self = Self::Text(String::new());
    pub const BREAK: Self = Self::Block(String::new());
}

pub fn is_admonition(kind: &str) -> bool {
    ADMONITIONS.contains(&kind.to_lowercase().as_str())
}

/// The line that opens a box of some kind, such as a note, a tab or a card. It is empty if the box is
/// only layout.
pub fn label(kind: &str, title: &str) -> String {
    let kind = kind.to_lowercase();
    let title = title.trim();
    if is_admonition(&kind) {
        let (initial, rest) = kind.split_at(1);
        let own_title = if title.eq_ignore_ascii_case(&kind) {
            ""
        } else {
            title
        };
        let label = format!("**{}{rest}:** {own_title}", initial.to_uppercase());
        return label.trim_end().into();
    }
    match kind.as_str() {
        _ if title.is_empty() => String::new(),
        "tab" | "tab-item" | "group-tab" | "code-group-item" => format!("**Tab: {title}**"),
        _ => format!("**{title}**"),
    }
}

/// DocFX's directive for a file: an include if it is a page, and otherwise a code sample.
pub fn include(file: &str) -> String {
    include_part(file, "", "")
}

/// The same for a part of a file: a region or section, ranges of lines, or both. Either may be empty.
pub fn include_part(file: &str, name: &str, lines: &str) -> String {
    if !is_page(file) {
        let part = if name.is_empty() { lines } else { name };
        return code_sample(file, "", part);
    }
    let query = match (name, lines) {
        ("", "") => String::new(),
        (_, "") => format!("?name={name}"),
        ("", _) => format!("?range={lines}"),
        _ => format!("?name={name}&range={lines}"),
    };
    format!("[!INCLUDE []({file}{query})]")
}

/// The same for what lies between two markers.
pub fn include_between(file: &str, markers: &Markers) -> String {
    if !is_page(file) {
        return code_between(file, "", "", markers);
    }
    if *markers == Markers::default() {
        return include(file);
    }
    let after = encoded(&markers.after);
    let before = encoded(&markers.before);
    format!("[!INCLUDE []({file}?after={after}&before={before})]")
}

fn is_page(file: &str) -> bool {
    let has_no_extension = std::path::Path::new(file).extension().is_none();
    has_no_extension || has_extension(file, &["md", "mdx", "markdown", "rst"])
}

/// A marker is often markup itself, which the later steps must not read.
fn encoded(marker: &str) -> String {
    utf8_percent_encode(marker, NON_ALPHANUMERIC).to_string()
}

/// DocFX's directive for code. `part` is a region's name or a range of lines. It and `language` may be empty.
pub fn code_sample(file: &str, language: &str, part: &str) -> String {
    code_between(file, language, part, &Markers::default())
}

/// The same, with `part` taken from what lies between two markers.
pub fn code_between(file: &str, language: &str, part: &str, markers: &Markers) -> String {
    let after = encoded(&markers.after);
    let before = encoded(&markers.before);
    let is_range = part.chars().all(|c| matches!(c, '0'..='9' | '-' | ','));
    let part_name = if is_range { "range" } else { "id" };
    let mut directive = format!(":::code source=\"{file}\"");
    for (name, value) in [
        ("language", language),
        (part_name, part),
        ("after", after.as_str()),
        ("before", before.as_str()),
    ] {
        if !value.is_empty() {
            directive += &format!(" {name}=\"{value}\"");
        }
    }
    directive + ":::"
}

pub fn link(text: &str, target: &str) -> String {
    format!("[{text}]({})", target.replace(' ', "%20"))
}

/// The text with each run of white space made one space, and none at its ends.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How many bytes of spaces and tabs a line starts with.
pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// How many columns a run of spaces and tabs takes up.
pub fn width(indent: &str) -> usize {
    indent.len() + indent.matches('\t').count() * (TAB_WIDTH - 1)
}

/// Text with each entity, such as `&lt;`, replaced by its character.
pub fn decode_entities(text: &str) -> String {
    if !text.contains('&') {
        return text.into();
    }
    let decode = |entity: &Captures| match markdown::plain(&entity[0]) {
        // Plain text is trimmed, so this was some kind of space.
        character if character.is_empty() => " ".to_owned(),
        character => character,
    };
    regex!(r"&#?\w{1,32};")
        .replace_all(text, decode)
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_entities_are_decoded() {
        assert_eq!(
            decode_entities("A&lt;T&#62;&nbsp;&own; & b"),
            "A<T> &own; & b"
        );
    }
}
