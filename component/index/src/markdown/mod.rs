//! The one dialect of Markdown that pages are kept in, whether they came from a repository or from
//! Learn: CommonMark with tables, absolute links, `{#anchor}` after a heading that has its own anchor,
//! and `::: moniker` lines, which the component resolves once it knows the version.

mod front_matter;
mod links;
mod tidy;

pub use front_matter::FrontMatter;
pub use links::{Edit, Link, apply, link_edits};
pub use tidy::tidy;

use pulldown_cmark::{Event, Parser, TagEnd};

/// Tables are read as paragraphs. A parser that knows them drops the end of a row with a `|` in its code,
/// which DocFX keeps.
pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new(markdown)
}

/// Follows code fences through the lines of a page.
#[derive(Default, Clone)]
pub struct Fences {
    /// The line that opened the current block.
    pub opening: Option<String>,
}

impl Fences {
    /// Takes the next line, and says whether it belongs to a code block, its fences included.
    pub fn is_code(&mut self, line: &str) -> bool {
        match (self.opening.as_deref().and_then(fence), fence(line)) {
            (Some((open, _)), Some((close, ""))) if close.starts_with(open) => self.opening = None,
            (Some(_), _) => {}
            (None, Some((_, info))) if !info.contains('`') => {
                self.opening = Some(format!("{:.200}", line.trim_end()))
            }
            (None, _) => return false,
        }
        true
    }

    /// The line that would close the current block.
    pub fn closing(&self) -> Option<String> {
        let opening = self.opening.as_deref()?;
        let (marks, _) = fence(opening)?;
        Some(format!("{}{marks}", &opening[..opening.find(marks)?]))
    }
}

/// A fence line's marks, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches([' ', '\t', '>']);
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3).then_some((marks, info.trim()))
}

/// A code block whose fence is longer than any run of backticks in it.
pub fn fenced(language: &str, code: &str) -> String {
    let marks = "`".repeat(
        code.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            .max(2)
            + 1,
    );
    format!("{marks}{language}\n{}\n{marks}", code.trim_end())
}

#[derive(Debug, Clone, PartialEq)]
pub struct Heading {
    pub level: usize,
    pub text: String,
    pub anchor: String,
}

impl Heading {
    /// Reads a line that is outside code.
    pub fn parse(line: &str) -> Option<Self> {
        let rest = line.trim_start_matches('#');
        let level = line.len() - rest.len();
        if !(1..=6).contains(&level) || !rest.starts_with([' ', '\t']) {
            return None;
        }
        let own = rest
            .trim_end()
            .strip_suffix('}')
            .and_then(|rest| rest.rsplit_once(" {#"));
        let text = format!(
            "{:.300}",
            plain(&format!("#{}", own.map_or(rest, |(text, _)| text)))
        );
        let anchor = own.map_or_else(|| slug(&text), |(_, anchor)| format!("{anchor:.300}"));
        Some(Self {
            level,
            text,
            anchor,
        })
    }
}

/// The anchor that Learn gives a heading.
pub fn slug(heading: &str) -> String {
    let kept = heading
        .trim()
        .chars()
        .filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.flat_map(char::to_lowercase)
        .map(|c| if c == ' ' { '-' } else { c })
        .collect()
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
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a `::: moniker` line switches to: a range, or the empty string at the end of one.
pub fn moniker_line(line: &str) -> Option<&str> {
    let rest = line.trim().strip_prefix("::: moniker")?;
    Some(rest.split('"').nth(1).unwrap_or_default().trim())
}

/// The usual name of a code block's language.
pub fn language(label: &str) -> String {
    let label = label
        .split([' ', ',', '{'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    match label.trim_end_matches("-interactive") {
        "c#" | "cs" | "c-sharp" => "csharp",
        "f#" | "fs" | "fsx" => "fsharp",
        "visual" | "visualbasic" | "visual-basic" | "vbnet" | "vb.net" => "vb",
        "cshtml" => "razor",
        "js" => "javascript",
        "ts" => "typescript",
        "c++" | "cppcx" | "cppwinrt" => "cpp",
        "py" => "python",
        "yml" => "yaml",
        "tsql" => "sql",
        "pwsh" | "ps1" | "ps" => "powershell",
        "sh" | "bash" | "console" | "cmd" | "dotnetcli" | "cli" | "azurecli" => "shell",
        other => other,
    }
    .into()
}
