//! Rewrites a page's links in place, leaving every other byte as its author wrote it.

use crate::regex;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};
use std::ops::Range;

/// Replaces a range of a page.
pub struct Edit {
    pub range: Range<usize>,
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
    mut resolve: impl FnMut(&str, &str) -> Link,
) -> (Vec<Edit>, Vec<Range<usize>>) {
    let (mut edits, mut literal, mut open) = (Vec::new(), Vec::new(), Vec::new());
    let mut edit = |range, text| edits.push(Edit { range, text });
    let events = super::parser(page).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        edit(definition.span.clone(), String::new());
    }
    // Where the last event ended, which at a link's end is where its text does.
    let mut reached = 0;
    for (event, range) in events {
        match event {
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                ..
            }) => {
                reached = range.start + 1;
                open.push((link_type, dest_url, reached));
                continue;
            }
            Event::Start(Tag::Image {
                link_type,
                dest_url,
                ..
            }) => {
                reached = range.start + 2;
                open.push((link_type, dest_url, reached));
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let Some((kind, target, start)) = open.pop() else {
                    continue;
                };
                let text = if kind == LinkType::Autolink {
                    ""
                } else {
                    &page[start..reached.max(start)]
                };
                if kind != LinkType::Email
                    && (kind != LinkType::Autolink || target.starts_with("xref:"))
                {
                    let Link { url, title } = resolve(&target, text);
                    let (before, after) = match url {
                        Some(url) => (
                            page[range.start..start].replace('<', "["),
                            format!("]({})", escape(&url)),
                        ),
                        None => Default::default(),
                    };
                    let end = range.end
                        + if kind == LinkType::Collapsed && page[range.end..].starts_with("[]") {
                            2
                        } else {
                            0
                        };
                    if text.is_empty() {
                        edit(range.start..end, format!("{before}{title}{after}"));
                    } else {
                        edit(range.start..start, before);
                        edit(reached..end, after);
                    }
                }
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                literal.push(range.clone())
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let pattern = regex!(r#"(?s)<!--.*?-->|\b(?:href|src)="([^"]*)"|<(xref:[^>\s]+)>"#);
                for found in pattern.captures_iter(&page[range.clone()]) {
                    let shifted = |part: regex_lite::Match| {
                        range.start + part.start()..range.start + part.end()
                    };
                    let whole = shifted(found.get(0).expect("a match has a group 0"));
                    if let Some(target) = found.get(1) {
                        edit(
                            shifted(target),
                            resolve(target.as_str(), "").url.unwrap_or_default(),
                        );
                    } else if let Some(xref) = found.get(2) {
                        edit(whole, resolve(xref.as_str(), "").title);
                    } else {
                        literal.push(whole.clone());
                        edit(whole, String::new());
                    }
                }
            }
            _ => {}
        }
        reached = range.end;
    }
    (edits, literal)
}

fn escape(url: &str) -> String {
    url.replace(' ', "%20")
        .replace('(', "%28")
        .replace(')', "%29")
}

/// Applies edits. Of two that overlap, the one that starts first, or else the longer, wins.
pub fn apply(page: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, std::cmp::Reverse(edit.range.end)));
    let (mut result, mut at) = (String::with_capacity(page.len() + page.len() / 4), 0);
    for Edit { range, text } in edits {
        if range.start >= at {
            result.push_str(&page[at..range.start]);
            result.push_str(&text);
            at = range.end;
        }
    }
    result + &page[at..]
}
