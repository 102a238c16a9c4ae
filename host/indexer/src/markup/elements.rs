//! What the HTML in a Markdown page becomes. Markdown may stand between its tags, so most are rewritten one
//! by one. Only tables and preformatted text go through the HTML converter.

use super::tag::{Form, Tag};
use super::write::{self, Output};
use index::markdown::html;
use index::regex;

/// The elements that need no closing tag.
const UNCLOSED: [&str; 7] = ["br", "hr", "img", "li", "p", "source", "wbr"];
#[rustfmt::skip]
const BLOCKS: [&str; 34] = [
    "article", "aside", "blockquote", "center", "dd", "details", "div", "dl", "dt", "figcaption", "figure",
    "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "nav", "ol", "p", "pre", "section", "summary",
    "table", "tbody", "td", "template", "th", "thead", "tr", "ul",
];
#[rustfmt::skip]
const INLINE: [&str; 36] = [
    "a", "abbr", "b", "br", "button", "code", "em", "font", "i", "iframe", "img", "kbd", "li", "mark", "picture",
    "script", "small", "source", "span", "strong", "style", "sub", "sup", "svg", "tt", "u", "video", "wbr",
    "cite", "del", "ins", "q", "s", "samp", "time", "var",
];

/// An element's name in lower case, if it is one of HTML's. `<Summary>` is not, and `<B>` may be a type.
pub fn known_name(name: &str) -> Option<&'static str> {
    let is_in_capitals = name.len() > 1 && !name.contains(char::is_lowercase);
    let is_named =
        |known: &&str| *known == name || (is_in_capitals && known.eq_ignore_ascii_case(name));
    BLOCKS.into_iter().chain(INLINE).find(is_named)
}

pub fn needs_closing_tag(name: &str) -> bool {
    !UNCLOSED.contains(&name)
}

/// Whether [`whole`] may rewrite this element.
pub fn is_read_whole(name: &str, tag: &Tag) -> bool {
    match name {
        "a" => tag.value("href").is_some(),
        "code" | "kbd" | "tt" | "sup" | "pre" | "table" | "script" | "style" | "svg" => true,
        _ => heading_level(name).is_some(),
    }
}

fn heading_level(name: &str) -> Option<usize> {
    name.strip_prefix('h')?.parse().ok()
}

/// Rewrites an element together with its content. `read` turns the content into Markdown.
pub fn whole(
    name: &str,
    tag: &Tag,
    content: &str,
    read: &dyn Fn(&str) -> String,
) -> Option<Output> {
    let text = || write::one_line(&read(content));
    Some(match name {
        "script" | "style" | "svg" => Output::NOTHING,
        "pre" | "table" if !content.contains("```") => {
            let page = html::parse(&format!("<{name}>{content}</{name}>"));
            let body = page.select("body");
            html::normalise_code_blocks(&body);
            Output::Block(html::to_markdown(&body.inner_html())?)
        }
        _ if content.contains("\n\n") || content.contains("```") => return None,
        // MarkdownSnippets puts two links of its own under every sample.
        "sup" if content.contains("#snippet-") => Output::NOTHING,
        "a" => Output::Text(write::link(
            &text(),
            &write::decode_entities(&tag.text(&["href"])?),
        )),
        "code" | "kbd" | "tt" => {
            let bare =
                regex!(r"</?(?:a|b|i|em|span|strong|code|kbd)\b[^<>]*>").replace_all(content, "");
            let code = write::one_line(&write::decode_entities(&bare));
            Output::Text(if code.contains('`') {
                format!("`` {code} ``")
            } else {
                format!("`{code}`")
            })
        }
        _ => Output::Block(format!("{} {}", "#".repeat(heading_level(name)?), text())),
    })
}

/// Rewrites one tag. An anchor is kept only if it `is_at_heading`, since only sections can be fetched.
pub fn single(name: &str, tag: &Tag, is_at_heading: bool) -> Output {
    if let Some(slot) = tag.text(&["slot"]) {
        return Output::Block(write::label("tab", &slot));
    }
    match name {
        "b" | "strong" => Output::Text("**".into()),
        "br" => Output::Text(" ".into()),
        "li" if tag.form == Form::Opening => Output::Item,
        "img" => image(tag),
        "a" | "span" if is_at_heading => match tag.text(&["name", "id"]) {
            Some(anchor) => Output::Text(format!("<a name=\"{anchor}\"></a>")),
            None => Output::NOTHING,
        },
        _ if BLOCKS.contains(&name) => Output::BREAK,
        _ => Output::NOTHING,
    }
}

/// A picture whose file only the site's build knows is left out.
pub fn image(tag: &Tag) -> Output {
    match (tag.text(&["alt"]), tag.text(&["src"])) {
        (Some(alt), Some(file)) => Output::Text(format!("!{}", write::link(&alt, &file))),
        _ => Output::NOTHING,
    }
}
