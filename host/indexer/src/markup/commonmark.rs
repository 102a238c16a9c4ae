//! Rewrites the two forms of CommonMark that the stored dialect lacks: indented code and underlined headings.

use super::write::indentation;
use super::{Dialect, components};
use index::markdown::{self, Edit, Fence};
use index::regex;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use std::ops::Range;

pub fn rewrite(text: &str, dialect: Dialect) -> String {
    let mut edits = Vec::new();
    let mut code: Option<String> = None;
    // What is indented under an admonition or inside an element is that one's content, and no code.
    let mut is_in_box = false;
    let mut open_elements = 0;
    for (event, range) in markdown::parser(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => code = Some(String::new()),
            Event::Text(part) => match &mut code {
                Some(code) => code.push_str(&part),
                None if opens_box(&text[range.start..]) => is_in_box = true,
                None => {}
            },
            Event::End(TagEnd::CodeBlock) => {
                let Some(code) = code.take() else { continue };
                if is_in_box || open_elements > 0 {
                    open_elements = elements_open_after(&code, open_elements);
                } else if !is_markup(&code) {
                    edits.push(fence(text, range, &code));
                }
            }
            Event::Start(Tag::HtmlBlock) if dialect != Dialect::Vue => {
                edits.extend(fence_xml(text, range));
            }
            Event::Start(Tag::Paragraph) => is_in_box = false,
            Event::Start(Tag::Heading { level, .. }) => {
                is_in_box = false;
                open_elements = 0;
                edits.extend(hash_heading(text, range, level as usize));
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                open_elements = elements_open_after(&html, open_elements);
            }
            _ => {}
        }
    }
    markdown::apply(text, edits)
}

/// Whether a text starts an admonition, a tab, a template or a term's definition.
fn opens_box(text: &str) -> bool {
    [
        "!!!", "???", "=== ", "===+ ", "===! ", "{{<", "{{%", "{%", ":   ",
    ]
    .iter()
    .any(|opening| text.starts_with(opening))
}

fn elements_open_after(html: &str, mut open: usize) -> usize {
    for tag in regex!(r"<(/?)(?:div|table|details|[uod]l|Tabs)[\s>]").captures_iter(html) {
        open = if tag[1].is_empty() {
            open + 1
        } else {
            open.saturating_sub(1)
        };
    }
    open
}

/// Whether indented lines are a fenced block or a directive that its author indented too far.
fn is_markup(code: &str) -> bool {
    let start = code.trim_start();
    start.starts_with("[!")
        || start.starts_with(":::")
        || code.lines().any(|line| Fence::opened_by(line).is_some())
}

/// `range` starts after the indentation, which the new block keeps so that it stays in its list or quotation.
fn fence(text: &str, range: Range<usize>, code: &str) -> Edit {
    let line_start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let before = &text[line_start..range.start];
    let before = before
        .strip_suffix("    ")
        .or(before.strip_suffix('\t'))
        .unwrap_or(before);
    let margin = before.replace(|c| !matches!(c, '>' | '\t'), " ");
    let block = markdown::fenced("", code).replace('\n', &format!("\n{margin}"));
    let end = range.start + text[range].trim_end().len();
    Edit {
        range: line_start..end,
        text: format!("{before}{block}"),
    }
}

/// Under a list item, four spaces are too few to make code, so CommonMark takes a sample of XML for HTML.
fn fence_xml(text: &str, range: Range<usize>) -> Option<Edit> {
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let end = range.start + text[range].trim_end().len();
    let block = &text[start..end];
    let found = regex!(r"^(?: {4}|\t)[ \t]*<([A-Z][a-z][\w.]*)[ >]").captures(block)?;
    let name = &found[1];
    let is_all_tags = block.lines().all(|line| line.trim_start().starts_with('<'));
    let is_whole = block.ends_with(&format!("</{name}>"));
    if !is_all_tags || !is_whole || components::is_well_known(name) {
        return None;
    }
    let margin = &block[..indentation(block)];
    Some(Edit {
        range: start..end,
        text: format!("{margin}```xml\n{block}\n{margin}```"),
    })
}

/// `None` for a heading that has its `#`, and for a line that only happens to have a rule under it.
fn hash_heading(text: &str, range: Range<usize>, level: usize) -> Option<Edit> {
    let source = text[range.clone()].trim_end();
    let (title, underline) = source.split_once('\n')?;
    let is_other_markup =
        title.starts_with(['#', ':', '|', '{', '<', '!']) || title.starts_with("[!");
    // In DocFX, `---` ends a group of tabs. Only the renderer knows whether one is open.
    let is_left_to_renderer = level == 2 && title.starts_with(char::is_alphabetic);
    if underline.contains('\n') || is_other_markup || is_left_to_renderer {
        return None;
    }
    Some(Edit {
        range: range.start..range.start + source.len(),
        text: format!("{} {title}", "#".repeat(level)),
    })
}
