//! Walks a page's text outside code, and replaces each tag, template, expression and entity.

use super::script::{self, Bindings};
use super::tag::{self, Form, Tag};
use super::write::{self, Output};
use super::{Dialect, components, elements, templates};
use index::markdown::{FenceTracker, list_marker};
use index::regex;
use std::collections::HashSet;

/// How far ahead the end of a mark is looked for.
const REACH: usize = 256 << 10;
/// After this many marks without an end, the reach is short, which keeps the work on such a page linear.
const MAX_MISSES: u32 = 500;
const SHORT_REACH: usize = 256;
/// How much of a line's start is looked at to tell what kind of line it is.
const LINE_START: usize = 200;

/// What takes a mark's place, and the mark's length.
type Replacement = (Output, usize);

pub fn rewrite(text: &str, dialect: Dialect) -> String {
    let closing_tags = text.match_indices("</");
    let mut scanner = Scanner {
        text,
        dialect,
        at: 0,
        line_start: 0,
        output: String::with_capacity(text.len()),
        closed: closing_tags
            .filter_map(|(at, _)| tag::name(&text[at..]))
            .collect(),
        bindings: Bindings::new(),
        misses: 0,
    };
    let mut fences = FenceTracker::default();
    while let Some(line) = scanner.rest().split_inclusive('\n').next() {
        if fences.is_code(line) {
            scanner.copy(line.len());
        } else if scanner.skip_statements().is_none() {
            scanner.scan_line();
        }
    }
    scanner.output
}

struct Scanner<'a> {
    text: &'a str,
    dialect: Dialect,
    at: usize,
    line_start: usize,
    output: String,
    /// The names that have a closing tag somewhere. Any other `<name>` is a placeholder or a type argument.
    closed: HashSet<&'a str>,
    bindings: Bindings,
    misses: u32,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn copy(&mut self, length: usize) {
        let rest = self.rest();
        self.output.push_str(&rest[..length]);
        self.at += length;
    }

    /// Looks for a mark's end in the text within reach.
    fn look_ahead<T>(&mut self, find: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let reach = if self.misses < MAX_MISSES {
            REACH
        } else {
            SHORT_REACH
        };
        let rest = self.rest();
        let found = find(&rest[..rest.floor_char_boundary(reach)]);
        self.misses += u32::from(found.is_none());
        found
    }

    /// Steps over MDX's imports and exports, which start a paragraph.
    fn skip_statements(&mut self) -> Option<()> {
        let rest = self.rest();
        let opening = regex!(
            r#"^(?:import\s+(?:type\s+)?(?:[{*'"]|[\w$]+(?:\s*,|\s+from\b))|export\s+(?:const|let|var|default|function|\{))"#
        );
        let previous_line = self.output.lines().next_back();
        let starts_paragraph = previous_line.is_none_or(|line| line.trim().is_empty());
        if self.dialect != Dialect::Mdx || !starts_paragraph || !opening.is_match(rest) {
            return None;
        }
        let length = self.look_ahead(script::statements_length)?;
        script::bind(&rest[..length], &mut self.bindings);
        self.at += length;
        Some(())
    }

    /// Rewrites the text up to a line's end. A mark that spans lines carries this on to its last line.
    fn scan_line(&mut self) {
        self.line_start = self.at;
        loop {
            let rest = self.rest();
            let plain = rest.find(['\n', '\\', '`', '<', '{', '&', '[']);
            self.copy(plain.unwrap_or(rest.len()));
            let replacement = match self.rest().chars().next() {
                None => return,
                Some('\n') => return self.copy(1),
                Some('\\') => self.escape(),
                Some('`') => Some(self.code_span()),
                Some('<') => self.comment().or_else(|| self.tag()),
                Some('{') => self.liquid_comment().or_else(|| self.braces()),
                Some('&') => self.entity(),
                Some(_) => self.wiki_link(),
            };
            let Some((output, length)) = replacement else {
                self.copy(1);
                continue;
            };
            let ends_line = self.write(output, length);
            if ends_line && self.rest().trim_start_matches(' ').starts_with("```") {
                return;
            }
        }
    }

    /// The start of the line, up to the mark that is being read.
    fn line_so_far(&self) -> &'a str {
        let line = &self.text[self.line_start..self.at];
        &line[..line.floor_char_boundary(LINE_START)]
    }

    /// Puts `output` in the place of the next `length` bytes, and says whether it began a new line.
    fn write(&mut self, output: Output, length: usize) -> bool {
        let line = self.line_so_far();
        self.at += length;
        let content = line.trim_start_matches([' ', '\t', '>']);
        let marker = list_marker(content).unwrap_or_default();
        let margin = || {
            format!(
                "{}{}",
                &line[..line.len() - content.len()],
                " ".repeat(marker.len())
            )
        };
        // A heading and a table's row cannot be broken.
        let is_unbreakable = content.starts_with(['#', '|']) || content.contains(" | ");
        match output {
            Output::Text(text) => {
                self.output += &text;
                return false;
            }
            Output::Block(text) if is_unbreakable => {
                self.output += &format!(" {} ", write::one_line(&text))
            }
            Output::Item if is_unbreakable => self.output.push(' '),
            Output::Block(text) => self.write_block(&text, &margin()),
            Output::Item => {
                self.output += &format!("\n{}- ", margin());
                self.at = self.text.len() - self.rest().trim_start().len();
            }
        }
        !is_unbreakable
    }

    fn write_block(&mut self, text: &str, margin: &str) {
        let last_line = self
            .output
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .trim_start();
        let opens_item = list_marker(last_line) == Some(last_line);
        if opens_item && text.is_empty() {
            return;
        }
        let before = if opens_item { "" } else { "\n\n" };
        let block = format!("{before}{text}\n\n");
        self.output += &block.replace('\n', &format!("\n{margin}"));
    }

    fn unchanged(&self, length: usize) -> Replacement {
        (Output::Text(self.rest()[..length].into()), length)
    }

    fn escape(&self) -> Option<Replacement> {
        let is_escape = self.rest()[1..].starts_with(|c: char| c.is_ascii_punctuation());
        is_escape.then(|| self.unchanged(2))
    }

    /// A span of code, or else its opening backticks alone.
    fn code_span(&mut self) -> Replacement {
        let run = |text: &str| text.len() - text.trim_start_matches('`').len();
        let opening = run(self.rest());
        let end = self.look_ahead(|text| {
            let mut at = opening;
            loop {
                at += text.get(at..)?.find('`')?;
                let closing = run(&text[at..]);
                at += closing;
                if closing == opening {
                    // A span may wrap once. Past that, a stray backtick is likelier.
                    return (text[..at].matches('\n').count() <= 1).then_some(at);
                }
            }
        });
        self.unchanged(end.unwrap_or(opening))
    }

    /// A comment goes, unless it is VitePress's or VuePress's include.
    fn comment(&mut self) -> Option<Replacement> {
        if !self.rest().starts_with("<!--") {
            return None;
        }
        let end = self.look_ahead(|text| text.find("-->"))?;
        let include = regex!(r"^<!--\s*@include:\s*([^\s#{]+)(?:#([^\s{]+))?(?:\{(\d*[,-]\d*)\})?");
        let length = end + "-->".len();
        let Some(found) = include.captures(&self.rest()[..end]) else {
            return Some((Output::NOTHING, length));
        };
        let name = found.get(2).map_or("", |name| name.as_str());
        let lines = found.get(3).map_or("", |lines| lines.as_str());
        // VitePress puts a comma between the first line and the last.
        let directive = write::include_part(&found[1], name, &lines.replace(',', "-"));
        Some((Output::Block(directive), length))
    }

    /// Liquid's comment goes with its text, which no reader of the site sees.
    fn liquid_comment(&mut self) -> Option<Replacement> {
        let opening = regex!(r"^\{%-?\s*comment\s*-?%\}");
        if self.dialect != Dialect::Liquid || !opening.is_match(self.rest()) {
            return None;
        }
        let closing = regex!(r"\{%-?\s*endcomment\s*-?%\}");
        let end = self.look_ahead(|text| closing.find(text).map(|found| found.end()))?;
        Some((Output::NOTHING, end))
    }

    fn tag(&mut self) -> Option<Replacement> {
        let name = tag::name(self.rest())?;
        let element = elements::known_name(name);
        let has_components = matches!(self.dialect, Dialect::Mdx | Dialect::Vue);
        let may_be_component = name.starts_with(char::is_uppercase) || name.contains('-');
        let is_component = components::is_well_known(name) || (has_components && may_be_component);
        if element.is_none() && !is_component {
            return None;
        }
        let tag = self.look_ahead(Tag::parse)?;
        let is_unclosed = tag.form == Form::Opening && !self.closed.contains(name);
        if is_unclosed && element.is_none_or(elements::needs_closing_tag) {
            // Counted, since the tag was read for nothing.
            self.misses += u32::from(tag.length > SHORT_REACH);
            return None;
        }
        if let Some(replacement) = self.whole_element(&tag, element) {
            return Some(replacement);
        }
        let output = match element {
            Some(element) => elements::single(element, &tag, self.is_at_heading(&tag)),
            None => components::single(&tag, &self.bindings),
        };
        Some((output, tag.length))
    }

    /// Rewrites a tag together with its content and its closing tag, if it is of a kind that needs them.
    fn whole_element(&mut self, tag: &Tag, element: Option<&str>) -> Option<Replacement> {
        let is_read_whole = match element {
            Some(element) => elements::is_read_whole(element, tag),
            None => components::holds_code(tag.name),
        };
        if tag.form != Form::Opening || !is_read_whole {
            return None;
        }
        let closing = format!("</{}>", tag.name);
        let (content, _) =
            self.look_ahead(|text| text.get(tag.length..)?.split_once(closing.as_str()))?;
        // The content lacks this closing tag, so the calls go no deeper than there are such names.
        let dialect = self.dialect;
        let output = match element {
            Some(element) => {
                elements::whole(element, tag, content, &|text: &str| rewrite(text, dialect))
            }
            None => components::whole(tag, content, &self.bindings),
        };
        self.misses += u32::from(output.is_none() && content.len() > SHORT_REACH);
        Some((output?, tag.length + content.len() + closing.len()))
    }

    /// Whether a tag is in a heading, or has only its closing tag between it and one.
    fn is_at_heading(&self, tag: &Tag) -> bool {
        let after = &self.rest()[tag.length..];
        let after = after
            .strip_prefix("</a>")
            .or(after.strip_prefix("</span>"))
            .unwrap_or(after);
        self.line_so_far().starts_with('#') || after.trim_start().starts_with('#')
    }

    fn braces(&mut self) -> Option<Replacement> {
        let template = templates::parse(self.rest(), self.dialect);
        if template.is_some() || self.dialect != Dialect::Mdx {
            return template;
        }
        let length = self.look_ahead(script::expression_length)?;
        let expression = self.rest()[1..length - 1].trim();
        if let Some(text) = script::string_literal(expression) {
            return Some((Output::Text(text), length));
        }
        // A bare `{name}` is kept, since it says what the reader would see there.
        let is_script = expression.starts_with("/*")
            || ["=>", "&&", "()"]
                .iter()
                .any(|sign| expression.contains(*sign));
        Some(if is_script {
            (Output::NOTHING, length)
        } else {
            self.unchanged(length)
        })
    }

    fn entity(&self) -> Option<Replacement> {
        let entity = regex!(r"^&#?\w{1,32};").find(self.rest())?.as_str();
        let text = write::decode_entities(entity);
        let follows_word = self.output.ends_with(char::is_alphanumeric);
        let precedes_space = self.rest()[entity.len()..].starts_with(' ');
        let needs_escape = match text.as_str() {
            "<" => !follows_word && !precedes_space,
            ">" | "#" => self.line_so_far().trim().is_empty(),
            "*" | "_" | "`" | "[" | "]" | "|" | "\\" => true,
            _ => false,
        };
        let backslash = if needs_escape { "\\" } else { "" };
        Some((Output::Text(format!("{backslash}{text}")), entity.len()))
    }

    /// `[[Page]]` or `[[text|Page]]`.
    fn wiki_link(&self) -> Option<Replacement> {
        if self.dialect != Dialect::GitHubWiki {
            return None;
        }
        let found = regex!(r"^\[\[([^\[\]\n|]+)(?:\|([^\[\]\n]+))?\]\]").captures(self.rest())?;
        let page = found.get(2).or(found.get(1))?.as_str().trim();
        Some((
            Output::Text(write::link(&found[1], &page.replace(' ', "-"))),
            found[0].len(),
        ))
    }
}
