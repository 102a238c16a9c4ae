//! Rewrites a page's links in place, leaving every other byte as its author wrote it.
//!
//! Only what surrounds a link's text is edited, so an image or an edit inside the text survives.
//!
//! ```text
//! See [the *guide*](../guide.md).
//!     ^           ^^^^^^^^^^^^^^     two edits
//! ```

use super::dialect::parser;
use crate::regex;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Tag, TagEnd};
use std::cmp::Reverse;
use std::ops::Range;

/// Replaces a range of a page.
pub struct Edit {
    /// The bytes to replace.
    pub range: Range<usize>,
    /// What to put in their place.
    pub text: String,
}

/// Where a link leads.
#[derive(Default)]
pub struct Link {
    /// Nowhere, if the link should become plain text.
    pub url: Option<String>,
    /// The text for a link that has none of its own.
    pub title: String,
}

/// The edits that make links absolute and drop comments, and the ranges that are code or comments.
/// `resolve` is given each link's target and text.
pub fn link_edits(
    page: &str,
    resolve: impl FnMut(&str, &str) -> Link,
) -> (Vec<Edit>, Vec<Range<usize>>) {
    let mut editor = Editor {
        page,
        resolve,
        edits: Vec::new(),
        literal: Vec::new(),
    };
    let events = parser(page).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        editor.replace(definition.span.clone(), String::new());
    }

    let mut open_links = Vec::new();
    // Where the last event ended, which at a link's end is where its text does.
    let mut reached = 0;
    for (event, range) in events {
        let end = range.end;
        match event {
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                if let Some(link) = OpenLink::new(tag, range.start) {
                    reached = link.text_start;
                    open_links.push(link);
                }
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(link) = open_links.pop() {
                    editor.rewrite_link(&link, reached, range);
                }
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                editor.literal.push(range);
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => editor.rewrite_html(range),
            _ => {}
        }
        reached = end;
    }
    (editor.edits, editor.literal)
}

/// A link or image whose end has not been reached.
struct OpenLink<'a> {
    kind: LinkType,
    target: CowStr<'a>,
    text_start: usize,
}

impl<'a> OpenLink<'a> {
    fn new(tag: Tag<'a>, start: usize) -> Option<Self> {
        let (kind, target, opening) = match tag {
            Tag::Link {
                link_type,
                dest_url,
                ..
            } => (link_type, dest_url, "["),
            Tag::Image {
                link_type,
                dest_url,
                ..
            } => (link_type, dest_url, "!["),
            _ => return None,
        };
        Some(Self {
            kind,
            target,
            text_start: start + opening.len(),
        })
    }
}

struct Editor<'a, Resolve> {
    page: &'a str,
    resolve: Resolve,
    edits: Vec<Edit>,
    /// The ranges that are code or comments.
    literal: Vec<Range<usize>>,
}

impl<Resolve: FnMut(&str, &str) -> Link> Editor<'_, Resolve> {
    fn replace(&mut self, range: Range<usize>, text: String) {
        self.edits.push(Edit { range, text });
    }

    fn rewrite_link(&mut self, link: &OpenLink, text_end: usize, whole: Range<usize>) {
        let page = self.page;
        let text = match link.kind {
            LinkType::Autolink if link.target.starts_with("xref:") => "",
            LinkType::Autolink | LinkType::Email => return,
            _ => &page[link.text_start..text_end.max(link.text_start)],
        };
        let resolved = (self.resolve)(&link.target, text);

        let mut opening = String::new();
        let mut closing = String::new();
        if let Some(url) = &resolved.url {
            opening = page[whole.start..link.text_start].replace('<', "[");
            closing = format!("]({})", escape(url));
        }
        // The parser leaves the `[]` of `[name][]` out of the link's range.
        let mut end = whole.end;
        if link.kind == LinkType::Collapsed && page[end..].starts_with("[]") {
            end += "[]".len();
        }

        if text.is_empty() {
            let title = resolved.title;
            self.replace(whole.start..end, format!("{opening}{title}{closing}"));
        } else {
            self.replace(whole.start..link.text_start, opening);
            self.replace(text_end..end, closing);
        }
    }

    fn rewrite_html(&mut self, html: Range<usize>) {
        let page = self.page;
        let offset = html.start;
        let in_page = |part: regex_lite::Match| offset + part.start()..offset + part.end();
        let pattern = regex!(r#"(?s)<!--.*?-->|\b(?:href|src)="([^"]*)"|<(xref:[^>\s]+)>"#);
        for found in pattern.captures_iter(&page[html]) {
            let whole = in_page(found.get(0).expect("a match has a group 0"));
            if let Some(target) = found.get(1) {
                let resolved = (self.resolve)(target.as_str(), "");
                self.replace(in_page(target), resolved.url.unwrap_or_default());
            } else if let Some(xref) = found.get(2) {
                let resolved = (self.resolve)(xref.as_str(), "");
                self.replace(whole, resolved.title);
            } else {
                // A comment.
                self.literal.push(whole.clone());
                self.replace(whole, String::new());
            }
        }
    }
}

fn escape(url: &str) -> String {
    url.replace(' ', "%20")
        .replace('(', "%28")
        .replace(')', "%29")
}

/// Applies edits. Of two that overlap, the one that starts first, or else the longer, wins.
pub fn apply(page: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, Reverse(edit.range.end)));
    let mut result = String::with_capacity(page.len() + page.len() / 4);
    let mut at = 0;
    for Edit { range, text } in edits {
        if range.start >= at {
            result.push_str(&page[at..range.start]);
            result.push_str(&text);
            at = range.end;
        }
    }
    result.push_str(&page[at..]);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(target: &str, _text: &str) -> Link {
        Link {
            url: (target != "gone").then(|| format!("/{target}")),
            title: "Title".into(),
        }
    }

    #[test]
    fn links_are_rewritten_and_all_else_is_kept() {
        for (page, rewritten) in [
            ("[a *b*](c)", "[a *b*](/c)"),
            ("[![a](b)](c)", "[![a](/b)](/c)"),
            ("[](c)", "[Title](/c)"),
            ("[a](gone)", "a"),
            ("[a](<b c>)", "[a](/b%20c)"),
            ("<xref:A>", "[Title](/xref:A)"),
            ("<https://a.example>", "<https://a.example>"),
            ("`[a](b)`", "`[a](b)`"),
            ("a <img src=\"b\"><!-- c -->", "a <img src=\"/b\">"),
        ] {
            let (edits, _) = link_edits(page, resolve);
            assert_eq!(apply(page, edits), rewritten);
        }
    }
}
