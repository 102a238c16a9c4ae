//! Flattens a page into its smallest blocks, without what only costs room in a reply: the targets of links,
//! images, comments, and the padding of tables.
//!
//! ```text
//! 1. Call [AddCors](https://…):          Item        "1. Call AddCors:"
//!    ```csharp                           Code        "services.AddCors();"
//!    services.AddCors();
//!    ```
//! ```

use index::markdown::{self, Heading};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use std::mem;

/// Tags that lay text out. Any other is likelier a generic type or a setting's element, and is kept.
#[rustfmt::skip]
const LAYOUT_TAGS: [&str; 27] = [
    "a", "b", "br", "code", "details", "div", "em", "h4", "i", "img", "kbd", "li", "ol", "p", "pre", "span",
    "strong", "sub", "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "ul",
];

/// Stands for the end of a row while tags are removed.
const ROW_END: &str = "\u{1e}";

/// One block of a page.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub kind: BlockKind,
    /// Markdown on one line; or for code, the code itself.
    pub text: String,
    /// How many lists it is inside.
    pub depth: usize,
}

#[derive(Debug, PartialEq)]
pub enum BlockKind {
    Heading(Heading),
    Paragraph,
    /// The first paragraph of an item of a list, with its marker.
    Item,
    /// With its language's usual name.
    Code(String),
    /// A table's header, with the line of dashes under it.
    TableHead,
    Row,
}

#[derive(Default)]
struct Flattener {
    blocks: Vec<Block>,
    /// The text of the block that is open.
    text: String,
    /// For each list that is open, the number of its next item if it is numbered.
    lists: Vec<Option<u64>>,
    /// The marker of an item that has had no text yet.
    marker: Option<String>,
    /// The language of the block of code that is open.
    language: Option<String>,
    is_quoted: bool,
    is_in_image: bool,
}

/// The blocks of a page, in order.
pub fn blocks(page: &str) -> Vec<Block> {
    let mut flattener = Flattener::default();
    for (event, range) in markdown::parser(page).into_offset_iter() {
        flattener.take(event, &page[range]);
    }
    flattener.close_text();
    flattener.blocks
}

impl Flattener {
    fn take(&mut self, event: Event, source: &str) {
        match event {
            Event::Start(Tag::Image { .. }) => self.is_in_image = true,
            Event::End(TagEnd::Image) => self.is_in_image = false,
            _ if self.is_in_image => {}
            Event::Text(text) | Event::Html(text) => self.text += &text,
            Event::Code(_) => self.text += &source.replace('\n', " "),
            Event::InlineHtml(tag) => self.text += &without_layout(&tag),
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.text += "**",
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.text += "*",
            Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => {}
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag, source),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        // An item of a tight list has no paragraph, so its text ends where another block starts.
        self.close_text();
        match tag {
            Tag::BlockQuote(_) => self.is_quoted = true,
            Tag::List(first_number) => self.lists.push(first_number),
            Tag::Item => self.marker = Some(self.next_marker()),
            Tag::CodeBlock(CodeBlockKind::Fenced(label)) => {
                self.language = Some(markdown::language(&label));
            }
            _ => {}
        }
    }

    fn next_marker(&mut self) -> String {
        let indent = "   ".repeat(self.lists.len().saturating_sub(1));
        match self.lists.last_mut() {
            Some(Some(number)) => {
                *number += 1;
                format!("{indent}{}. ", *number - 1)
            }
            _ => format!("{indent}- "),
        }
    }

    fn close(&mut self, tag: TagEnd, source: &str) {
        match tag {
            TagEnd::Heading(_) => self.close_heading(source),
            TagEnd::CodeBlock => self.close_code(),
            TagEnd::HtmlBlock => self.close_html(),
            _ => {}
        }
        self.close_text();
        match tag {
            TagEnd::BlockQuote(_) => self.is_quoted = false,
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Item => self.marker = None,
            _ => {}
        }
    }

    fn push(&mut self, kind: BlockKind, text: String) {
        let depth = self.lists.len();
        self.blocks.push(Block { kind, text, depth });
    }

    /// A heading inside a list or a quotation starts no section, and stays as a paragraph.
    fn close_heading(&mut self, source: &str) {
        if self.lists.is_empty()
            && !self.is_quoted
            && let Some(heading) = Heading::parse(source.trim_end())
        {
            self.text.clear();
            self.push(BlockKind::Heading(heading), String::new());
        }
    }

    /// Preformatted text is code, and each row of a table is a block of its own.
    fn close_html(&mut self) {
        let html = mem::take(&mut self.text);
        if html.trim_start().starts_with("<pre") {
            self.text = without_layout(&html).trim().into();
            self.close_code();
            return;
        }
        for row in without_layout(&html.replace("</tr>", ROW_END)).split(ROW_END) {
            self.text = row.into();
            self.close_text();
        }
    }

    fn close_code(&mut self) {
        let language = self.language.take().unwrap_or_default();
        let code = mem::take(&mut self.text);
        if !code.trim().is_empty() {
            self.push(BlockKind::Code(language), code.trim_end().into());
        }
    }

    fn close_text(&mut self) {
        let text = mem::take(&mut self.text);
        if !text.contains(char::is_alphanumeric) {
            return;
        }
        let lines: Vec<_> = text.lines().collect();
        match lines.iter().position(|line| is_table_rule(line)) {
            Some(rule @ 1..) => {
                self.push_paragraph(&lines[..rule - 1]);
                self.push_table(lines[rule - 1], lines[rule], &lines[rule + 1..]);
            }
            _ => self.push_paragraph(&lines),
        }
    }

    fn push_paragraph(&mut self, lines: &[&str]) {
        let text = squeezed(&lines.join(" "));
        if text.is_empty() {
            return;
        }
        // An alert has its label, and needs no other mark.
        let is_quotation = self.is_quoted && !text.starts_with("**");
        match self.marker.take() {
            Some(marker) => self.push(BlockKind::Item, marker + &text),
            None if is_quotation => self.push(BlockKind::Paragraph, format!("> {text}")),
            None => self.push(BlockKind::Paragraph, text),
        }
    }

    fn push_table(&mut self, head: &str, rule: &str, rows: &[&str]) {
        let columns = rule.split('|').filter(|cell| cell.contains('-')).count();
        let head = format!("{}\n|{}", row(head), "-|".repeat(columns));
        self.push(BlockKind::TableHead, head);
        for line in rows {
            self.push(BlockKind::Row, row(line));
        }
    }
}

fn is_table_rule(line: &str) -> bool {
    let is_mark = |byte| b"|-: \t".contains(&byte);
    line.bytes().all(is_mark) && line.contains('|') && line.contains('-')
}

fn row(line: &str) -> String {
    let cells = line.trim();
    let cells = cells.strip_prefix('|').unwrap_or(cells);
    let cells = cells.strip_suffix('|').unwrap_or(cells);
    format!("| {} |", squeezed(cells))
}

/// With single spaces between its words.
fn squeezed(text: &str) -> String {
    let text = text.trim();
    if !markdown::contains(text, "  ") && !text.contains('\t') {
        return text.into();
    }
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// HTML with a space in place of each comment and each tag that only lays it out.
fn without_layout(html: &str) -> String {
    let markup = index::regex!(r"(?s)<!--.*?-->|</?([a-z][a-z0-9]*)\b[^<>]*>");
    let replacement = |found: &index::Captures| match found.get(1) {
        Some(name) if !LAYOUT_TAGS.contains(&name.as_str()) => found[0].to_owned(),
        _ => " ".to_owned(),
    };
    markup.replace_all(html, replacement).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_words_and_lose_their_clutter() {
        let cases: [(&str, &[&str]); 9] = [
            ("<pre><code>cd a\nmake</code></pre>", &["cd a\nmake"]),
            (
                "See [the `Db` page](https://a.example) ![x](y.png)\nnow.",
                &["See the `Db` page now."],
            ),
            (
                "> **Note:**\n> List<T> is<br>here.",
                &["**Note:** List<T> is here."],
            ),
            ("> It failed.\n\n<!-- hidden -->", &["> It failed."]),
            (
                "3. One\n   - Two\n4. Three",
                &["3. One", "   - Two", "4. Three"],
            ),
            ("- Run:\n  ```sh\n  a\n    b\n  ```", &["- Run:", "a\n  b"]),
            (
                "Codes:\nA   | B\n--- | :-:\n`x|y` | 2",
                &["Codes:", "| A | B |\n|-|-|", "| `x|y` | 2 |"],
            ),
            (
                "<table><tr><td>One</td><td>Two</td></tr><tr><td>3</td></tr></table>",
                &["One Two", "3"],
            ),
            ("> ## Aside", &["> Aside"]),
        ];
        for (page, expected) in cases {
            let texts: Vec<_> = blocks(page).into_iter().map(|block| block.text).collect();
            assert_eq!(texts, expected, "{page}");
        }
    }
}
