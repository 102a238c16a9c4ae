//! Writes the content of one element of a comment as Markdown.
//!
//! ```text
//! Like <see cref="M:System.String.Trim"/>, or <see langword="null"/>.
//! Like `String.Trim`, or `null`.
//! ```

use super::{code, inherit};
use index::dotnet::doc_id;
use index::format::api::{Inherit, Part};
use indexer::one_line;
use roxmltree::Node;

/// Text that is nested more deeply than this is dropped, which bounds the recursion.
const MAX_DEPTH: usize = 32;

/// What must come before the next word. Of two gaps in a row, the wider is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    BlankLine,
}

/// Adds an element's content to the text of a part, and notes each `<inheritdoc/>` in it.
pub fn append(element: Node, part: &Part, text: &mut String, inherits: &mut Vec<Inherit>) {
    let mut writer = Writer {
        has_begun: !text.is_empty(),
        text,
        gap: Gap::BlankLine,
        part,
        inherits,
    };
    writer.children(element, 0);
}

/// The link that a `<see>`, a `<seealso>` or an `<a>` makes, given its words.
pub fn link(url: &str, words: &str) -> String {
    let url = url.trim().replace(' ', "%20");
    if words.is_empty() || words == url {
        format!("<{url}>")
    } else {
        format!("[{words}]({url})")
    }
}

/// The characters in an element, with no markup and with their white space.
pub fn raw_text(element: Node) -> String {
    let mut text = String::new();
    for node in element.descendants() {
        if node.is_text() {
            text.push_str(node.text().unwrap_or_default());
        } else if node != element {
            text.extend(referenced_name(node));
        }
    }
    text
}

struct Writer<'a> {
    text: &'a mut String,
    gap: Gap,
    /// Something has been written, or will be inherited, so a gap is no longer a margin.
    has_begun: bool,
    part: &'a Part,
    inherits: &'a mut Vec<Inherit>,
}

impl Writer<'_> {
    fn children(&mut self, parent: Node, depth: usize) {
        if depth >= MAX_DEPTH {
            return;
        }
        for node in parent.children() {
            if node.is_text() {
                self.characters(node.text().unwrap_or_default());
            } else if node.is_element() {
                self.element(node, depth + 1);
            }
        }
    }

    fn element(&mut self, element: Node, depth: usize) {
        match element.tag_name().name() {
            "inheritdoc" => {
                self.close_gap();
                let at = self.text.len();
                self.inherits.extend(inherit::read(element, self.part, at));
            }
            "c" | "tt" => self.word(&code::span(&raw_text(element))),
            "code" | "pre" => self.code(element),
            "format" => self.block(&code::embedded_markdown(&raw_text(element))),
            "table" => self.table(element, depth),
            "list" if element.attribute("type") == Some("table") => self.table(element, depth),
            "list" | "ul" | "ol" => self.list(element, depth),
            "para" | "p" | "example" | "note" | "remarks" => {
                self.end_paragraph();
                self.children(element, depth);
                self.end_paragraph();
            }
            "br" => self.widen_gap(Gap::Space),
            "term" => {
                self.children(element, depth);
                if element.next_sibling_element().is_some() {
                    self.gap = Gap::None;
                    self.word(":");
                }
                self.widen_gap(Gap::Space);
            }
            _ => self.reference(element, depth),
        }
    }

    /// A link, the name of an API, or else an element whose markup means nothing here.
    fn reference(&mut self, element: Node, depth: usize) {
        if let Some(url) = element.attribute("href") {
            let words = one_line(&self.apart(element, depth));
            self.word(&link(url, &words));
        } else if let Some(name) = referenced_name(element) {
            self.word(&format!("`{name}`"));
        } else {
            self.children(element, depth);
        }
    }

    fn code(&mut self, element: Node) {
        let text = raw_text(element);
        if !text.trim().is_empty() && code::is_block(element, &text) {
            self.block(&code::block(element, &text));
        } else {
            self.word(&code::span(&text));
        }
    }

    fn list(&mut self, list: Node, depth: usize) {
        let is_numbered = list.has_tag_name("ol") || list.attribute("type") == Some("number");
        let mut lines = Vec::new();
        for (index, item) in list.children().filter(Node::is_element).enumerate() {
            let marker = if is_numbered {
                format!("{}. ", index + 1)
            } else {
                "- ".to_owned()
            };
            let next_line = format!("\n{}", " ".repeat(marker.len()));
            let content = self.apart(item, depth).replace('\n', &next_line);
            lines.push(format!("{marker}{content}"));
        }
        if lines.is_empty() {
            return self.children(list, depth);
        }
        self.block(&lines.join("\n"));
    }

    fn table(&mut self, table: Node, depth: usize) {
        let mut rows = Vec::new();
        let mut has_header = false;
        for row in rows_of(table) {
            has_header |= rows.is_empty() && !row.has_tag_name("item");
            let is_cell = |node: &Node| is_one_of(*node, &["term", "description", "td", "th"]);
            let mut cells: Vec<Node> = row.children().filter(is_cell).collect();
            if cells.is_empty() {
                cells.push(row);
            }
            let mut texts = Vec::new();
            for cell in cells {
                texts.push(one_line(&self.apart(cell, depth)).replace('|', "\\|"));
            }
            rows.push(texts);
        }
        let Some(width) = rows.iter().map(Vec::len).max() else {
            return self.children(table, depth);
        };

        // Markdown has no table without a header, and drops the cells that the header lacks.
        if !has_header {
            rows.insert(0, Vec::new());
        }
        rows[0].resize(width, String::new());
        rows.insert(1, vec!["---".to_owned(); width]);
        let line = |cells: &Vec<String>| format!("| {} |", cells.join(" | "));
        let lines: Vec<String> = rows.iter().map(line).collect();
        self.block(&lines.join("\n"));
    }

    /// The content of an item, a cell or a link. What it inherits is put before the whole.
    fn apart(&mut self, element: Node, depth: usize) -> String {
        let mut text = String::new();
        let mut inherits = Vec::new();
        let mut writer = Writer {
            text: &mut text,
            gap: Gap::None,
            has_begun: false,
            part: self.part,
            inherits: &mut inherits,
        };
        writer.children(element, depth);
        for mut inherit in inherits {
            inherit.at = self.text.len() as u32;
            self.inherits.push(inherit);
        }
        text
    }

    fn characters(&mut self, text: &str) {
        // Some authors write Markdown's fences straight into a comment.
        if text.contains("```") {
            return self.block(&code::embedded_markdown(text));
        }
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.widen_gap(Gap::Space);
            }
            self.word(word);
        }
    }

    /// Only the long parts have paragraphs. The others are shown as lines of lists.
    fn end_paragraph(&mut self) {
        self.widen_gap(match self.part {
            Part::Remarks | Part::Examples => Gap::BlankLine,
            _ => Gap::Space,
        });
    }

    fn block(&mut self, lines: &str) {
        self.gap = Gap::BlankLine;
        self.word(lines);
        self.gap = Gap::BlankLine;
    }

    fn word(&mut self, word: &str) {
        if !word.is_empty() {
            self.close_gap();
            self.text.push_str(word);
        }
    }

    fn widen_gap(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn close_gap(&mut self) {
        match self.gap {
            Gap::Space if self.has_begun => self.text.push(' '),
            Gap::BlankLine if self.has_begun => self.text.push_str("\n\n"),
            _ => {}
        }
        self.gap = Gap::None;
        self.has_begun = true;
    }
}

/// The rows of a `<list type="table">` or of an HTML table.
fn rows_of<'a, 'input>(table: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
    let mut rows = Vec::new();
    for child in table.children().filter(Node::is_element) {
        if is_one_of(child, &["thead", "tbody"]) {
            rows.extend(child.children().filter(Node::is_element));
        } else {
            rows.push(child);
        }
    }
    rows
}

fn is_one_of(node: Node, tags: &[&str]) -> bool {
    tags.iter().any(|tag| node.has_tag_name(*tag))
}

/// The API, keyword or parameter that an empty element such as `<see/>` or `<paramref/>` names.
fn referenced_name(node: Node) -> Option<String> {
    if node.has_children() {
        return None;
    }
    if let Some(id) = node.attribute("cref") {
        // A member is shown with its type.
        let names = if id.starts_with("T:") { 1 } else { 2 };
        return Some(doc_id::display(id, names));
    }
    if let Some(id) = node.attribute("uid") {
        // Nothing says whether it is a type or a member.
        return Some(doc_id::display(id, usize::MAX));
    }
    let name = node.attribute("langword").or(node.attribute("name"))?;
    Some(name.into())
}
