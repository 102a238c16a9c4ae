//! Renders a document's Markdown as HTML that can neither run nor load anything.

use super::links::Destination;
use super::tags;
use crate::text::anchors::Numbering;
use index::markdown::{self, LineKind};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, html};
use std::collections::BTreeMap;
use std::mem;
use url::form_urlencoded::byte_serialize;

/// Keeps a document's anchors apart from the ids of the page around it.
const ID_PREFIX: &str = "doc-";
/// The only title that a link is given.
const OFFLINE_TITLE: &str = "Not available offline";

/// `resolve` says where the target of each link leads.
pub fn render(text: &str, resolve: &dyn Fn(&str) -> Destination) -> String {
    let (source, mut ids) = prepare(text);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut safe = SafeEvents {
        events: Vec::new(),
        resolve,
        open_links: Vec::new(),
        html_block: String::new(),
    };
    for (mut event, range) in Parser::new_ext(&source, options).into_offset_iter() {
        if let Event::Start(Tag::Heading { id, .. }) = &mut event {
            *id = ids.remove(&range.start).map(Into::into);
        }
        safe.add(event);
    }
    let mut rendered = String::new();
    html::push_html(&mut rendered, safe.events.into_iter());
    rendered
}

/// The text as the parser should read it, and the id of each heading by where it starts in that.
///
/// The parser's own syntax for `{#anchor}` is not used: it takes any attribute, and the end of `GET /a/{id}`.
fn prepare(text: &str) -> (String, BTreeMap<usize, String>) {
    let mut source = String::with_capacity(text.len());
    let mut ids = BTreeMap::new();
    let mut numbering = Numbering::default();
    let mut is_in_table = false;
    let mut above = "";
    for line in markdown::lines(text) {
        // Further down a table, such a line is a row whose cells hold dashes.
        let is_rule = !is_in_table && is_table_rule(line.text);
        is_in_table = is_rule || (is_in_table && line.text.contains('|'));
        match &line.kind {
            LineKind::Heading(heading) => {
                let anchor = numbering.next(&heading.anchor);
                ids.insert(source.len(), format!("{ID_PREFIX}{anchor}"));
                let whole = line.text.trim_end();
                let own_anchor = format!(" {{#{}}}", heading.anchor);
                source += whole.strip_suffix(own_anchor.as_str()).unwrap_or(whole);
                source.push('\n');
            }
            LineKind::Text if is_rule => source += &fit_rule(line.text, above),
            LineKind::Text if is_in_table => source += &escape_bars_in_code(line.text),
            _ => source += line.text,
        }
        above = line.text;
    }
    (source, ids)
}

fn is_table_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-:> \t\r\n".contains(c))
}

/// DocFX lets a table's rule have more or fewer cells than its header, and the parser would see no table.
fn fit_rule(rule: &str, header: &str) -> String {
    if !header.contains('|') {
        return rule.to_owned();
    }
    let is_margin = |c: char| c.is_whitespace() || c == '>';
    let margin = &rule[..rule.len() - rule.trim_start_matches(is_margin).len()];
    let row = header.trim_start_matches(is_margin).trim_end();
    let row = row.strip_prefix('|').unwrap_or(row);
    let cells = row.replace("\\|", "").split_terminator('|').count();
    format!("{margin}{}|\n", "|-".repeat(cells))
}

/// DocFX lets a cell's code hold a bare `|`, at which the parser would end the cell.
fn escape_bars_in_code(row: &str) -> String {
    let mut pieces: Vec<String> = row.split('`').map(String::from).collect();
    // With a backtick unpaired, there is no telling what is code.
    if pieces.len() % 2 == 1 {
        for code in pieces.iter_mut().skip(1).step_by(2) {
            *code = code.replace("\\|", "|").replace('|', "\\|");
        }
    }
    pieces.join("`")
}

/// Collects a document's events, each replaced by a safe one.
struct SafeEvents<'a, 'r> {
    events: Vec<Event<'a>>,
    resolve: &'r dyn Fn(&str) -> Destination,
    /// For each link that has started and not ended, whether it was kept.
    open_links: Vec<bool>,
    html_block: String,
}

impl<'a> SafeEvents<'a, '_> {
    fn add(&mut self, event: Event<'a>) {
        match event {
            Event::Html(lines) => self.html_block.push_str(&lines),
            Event::End(TagEnd::HtmlBlock) => {
                for inner in tags::split(&mem::take(&mut self.html_block)) {
                    self.add(inner);
                }
            }
            Event::InlineHtml(tag) => self.events.push(tags::inert(&tag)),
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                ..
            }) => {
                let start = match link_type {
                    LinkType::Email => None,
                    _ => link((self.resolve)(&dest_url)),
                };
                self.open_links.push(start.is_some());
                self.events.extend(start);
            }
            Event::End(TagEnd::Link) => {
                if self.open_links.pop() == Some(true) {
                    self.events.push(Event::End(TagEnd::Link));
                }
            }
            // An image is never loaded. Its description stands for it.
            Event::Start(Tag::Image { .. }) => {
                self.events.push(Event::Start(Tag::Emphasis));
                self.events.push(Event::Text("Image: ".into()));
            }
            Event::End(TagEnd::Image) => self.events.push(Event::End(TagEnd::Emphasis)),
            // Alignments would be `style` attributes, which the page's policy forbids.
            Event::Start(Tag::Table(_)) => self.events.push(Event::Start(Tag::Table(Vec::new()))),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                let kind = CodeBlockKind::Fenced(markdown::language(&label).into());
                self.events.push(Event::Start(Tag::CodeBlock(kind)));
            }
            other => self.events.push(other),
        }
    }
}

/// The start of a link, unless it leads nowhere.
fn link(destination: Destination) -> Option<Event<'static>> {
    let (href, title) = match destination {
        Destination::Reader(url) => {
            let encoded: String = byte_serialize(url.as_str().as_bytes()).collect();
            (format!("#read?url={encoded}"), "")
        }
        Destination::Offline(url) => (url.to_string(), OFFLINE_TITLE),
        Destination::Web(url) => (url.to_string(), ""),
        Destination::Nowhere => return None,
    };
    Some(Event::Start(Tag::Link {
        link_type: LinkType::Inline,
        dest_url: href.into(),
        title: title.into(),
        id: "".into(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use url::Url;

    fn html_of(text: &str) -> String {
        let resolve = |target: &str| match Url::parse(target) {
            Ok(url) if url.scheme() == "docs" => Destination::Reader(url),
            Ok(url) if url.scheme() == "https" => Destination::Offline(url),
            _ => Destination::Nowhere,
        };
        render(text, &resolve)
    }

    #[test]
    fn markdown_becomes_clean_html() {
        for (text, part) in [
            ("a<br />b &mdash; c", "<p>a<br>b — c</p>"),
            ("## Use {#own}", "<h2 id=\"doc-own\">Use</h2>"),
            ("## A\n## A", "<h2 id=\"doc-a-1\">A</h2>"),
            ("## GET /a/{id}", ">GET /a/{id}</h2>"),
            ("A List<T> of <kbd id=x>F5</kbd>", "&lt;T&gt; of <kbd>F5<"),
            (
                "<div>\n<b>a</b> &amp; b<!-- c -->!\n</div>",
                "<b>a</b> &amp; b!",
            ),
            ("| A |\n|--:|\n| `a|b` |", "<td><code>a|b</code></td>"),
            ("| A | B |\n|-|\n| 1 | 2 |", "<td>1</td><td>2</td>"),
            ("| A | B |\n|-|-|\n| | - |", "<td></td><td>-</td>"),
            ("```cs\n<br>\n```", "\"language-csharp\">&lt;br&gt;\n"),
            ("![A cat](https://a/b.png)", "<p><em>Image: A cat</em></p>"),
            ("[a](docs://s/p)", "href=\"#read?url=docs%3A%2F%2Fs%2Fp\""),
            ("[a](https://s/ \"b\")", "title=\"Not available offline\""),
            ("[a](javascript:b) <c@d.e>", "<p>a c@d.e</p>"),
        ] {
            let html = html_of(text);
            assert!(html.contains(part), "{text} gave {html}");
        }
    }

    const PIECES: [&str; 14] = [
        "<script>",
        "<img src=x>",
        "<b onclick=x>",
        "<div>",
        "<!--",
        "-->",
        "<pre>",
        "# a {#\" onclick=\"x}",
        "[a](javascript:x)",
        "![a](https://s/)",
        "```\"><script>",
        "| a |\n|:-|\n",
        "\n",
        "\n\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_text_gives_an_active_tag(picks in prop::collection::vec(0..PIECES.len(), 0..12)) {
            let text: String = picks.iter().map(|&pick| PIECES[pick]).collect();
            let html = html_of(&text);
            for rest in html.split('<').skip(1) {
                let tag = rest.split('>').next().unwrap_or_default();
                let outside_quotes: String = tag.split('"').step_by(2).collect();
                for word in ["script", "img", "onclick", "style", "href"] {
                    prop_assert!(!outside_quotes.contains(word), "{}", html);
                }
            }
        }
    }
}
