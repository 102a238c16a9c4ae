//! Makes the HTML in a document inert. None of it is passed on as it was written.
//!
//! ```text
//! <kbd onclick="x">       <kbd>           a tag that only formats is written afresh, with no attribute
//! <div>, <img>, <!-- -->                  a tag of layout is dropped, and so is a comment
//! <T>, <script>           &lt;T&gt;       anything else is text
//! ```

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

const FORMATTING: [&str; 22] = [
    "b", "br", "code", "dd", "dl", "dt", "em", "i", "kbd", "li", "ol", "p", "pre", "strong", "sub",
    "sup", "table", "td", "th", "thead", "tr", "ul",
];
const LAYOUT: [&str; 23] = [
    "a",
    "blockquote",
    "center",
    "col",
    "colgroup",
    "details",
    "div",
    "font",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "img",
    "nobr",
    "picture",
    "small",
    "span",
    "summary",
    "tbody",
    "wbr",
];

/// What is shown for one tag or comment.
pub fn inert(tag: &str) -> Event<'static> {
    let opening = if tag.starts_with("</") { "</" } else { "<" };
    let rest = tag.strip_prefix(opening).unwrap_or(tag);
    let mut words = rest.split(|c: char| c.is_whitespace() || c == '/' || c == '>');
    let written = words.next().unwrap_or_default();
    // Other names keep their case, since `<P>` and `<Table>` are likelier to be type arguments.
    let name = if written.eq_ignore_ascii_case("br") {
        "br"
    } else {
        written
    };
    if FORMATTING.contains(&name) {
        Event::InlineHtml(format!("{opening}{name}>").into())
    } else if LAYOUT.contains(&name) || tag.starts_with("<!--") {
        Event::Text("".into())
    } else {
        Event::Text(tag.to_owned().into())
    }
}

/// The tags and the text of a block of HTML, which the parser only tells apart inside a paragraph.
pub fn split(block: &str) -> Vec<Event<'static>> {
    let line_ending = if block.contains("<pre") { "&#10;" } else { " " };
    // A line that starts with an entity can only be a paragraph.
    let paragraph = format!("&#32;{}", block.replace(['\r', '\n'], line_ending));
    let is_frame = |event: &Event| {
        matches!(
            event,
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)
        )
    };
    Parser::new(&paragraph)
        .filter(|event| !is_frame(event))
        .map(Event::into_static)
        .collect()
}
