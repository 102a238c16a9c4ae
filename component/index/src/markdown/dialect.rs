//! The dialect's parser, and the marks that it adds to CommonMark.

use pulldown_cmark::{Event, Parser, TagEnd};

/// How the note starts that stands in for code that the indexer could not find. It is not indexed.
pub const MISSING_SNIPPET: &str = "(Code sample not available offline";
/// The note that stands in for an included file that the indexer could not find.
pub const MISSING_INCLUDE: &str = "*(Included text not available offline.)*";
/// How the lines start that open and close a moniker block.
pub(crate) const MONIKER_MARK: &str = "::: moniker";
/// What comes between a heading and its own anchor.
pub(crate) const OWN_ANCHOR_MARK: &str = " {#";

/// Whether a page lacks a sample or an included file.
pub fn has_gap(markdown: &str) -> bool {
    contains(markdown, MISSING_SNIPPET) || contains(markdown, MISSING_INCLUDE)
}

/// Whether any of a text is for some versions only.
pub fn has_moniker(markdown: &str) -> bool {
    contains(markdown, MONIKER_MARK)
}

/// As `str::contains`, which has no SIMD in WebAssembly.
pub fn contains(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// Tables are read as paragraphs. A parser that knows them drops the end of a row with a `|` in its code,
/// which DocFX keeps.
pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new(markdown)
}

/// Markdown as text on one line.
pub fn plain(markdown: &str) -> String {
    let mut text = String::new();
    for event in parser(markdown) {
        match event {
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            // In these pages `List<T>` is likelier than a tag, and tags are in lower case.
            Event::InlineHtml(tag) if tag[1..].starts_with(char::is_uppercase) => {
                text.push_str(&tag)
            }
            Event::End(TagEnd::Link | TagEnd::Strong | TagEnd::Emphasis) | Event::Start(_) => {}
            _ => text.push(' '),
        }
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ")
}

/// What a `::: moniker` line switches to: a range, or the empty string at the end of one.
pub fn moniker_line(line: &str) -> Option<&str> {
    let rest = line.trim().strip_prefix(MONIKER_MARK)?;
    let quoted = rest.split('"').nth(1).unwrap_or_default();
    Some(quoted.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_keeps_words_and_type_arguments() {
        for (markdown, text) in [
            ("Use **bold** [links](x).", "Use bold links."),
            ("A List<T> of `int`", "A List<T> of int"),
            ("one<br>two\nthree", "one two three"),
        ] {
            assert_eq!(plain(markdown), text);
        }
    }

    #[test]
    fn moniker_lines_give_their_range() {
        for (line, range) in [
            ("::: moniker range=\" >= net-8.0\"\n", Some(">= net-8.0")),
            ("  ::: moniker-end", Some("")),
            ("See ::: moniker", None),
        ] {
            assert_eq!(moniker_line(line), range);
        }
    }
}
