//! Sphinx's directives and roles, which MyST and reStructuredText only spell differently.

use super::write;
use crate::snippet::Markers;
use index::markdown;

/// The most directives that are read inside each other.
pub const MAX_DEPTH: usize = 16;

/// Tells a directive from a language in braces, as in `{r}`. An extension's directives have compound names.
pub fn is_directive(name: &str) -> bool {
    #[rustfmt::skip]
    const SIMPLE_NAMES: [&str; 19] = [
        "admonition", "card", "code", "contents", "dropdown", "figure", "glossary", "grid", "image", "include",
        "literalinclude", "margin", "raw", "sidebar", "sourcecode", "tab", "table", "tabs", "toctree",
    ];
    let is_compound = name.contains(['-', ':']) && !name.contains([' ', '.']);
    is_compound || SIMPLE_NAMES.contains(&name) || write::is_admonition(name)
}

/// `body` is the directive's options and then its content, which `read` turns into Markdown.
pub fn directive(name: &str, argument: &str, body: &str, read: &dyn Fn(&str) -> String) -> String {
    let lines: Vec<&str> = body.lines().collect();
    let is_option =
        |line: &&&str| line.starts_with(':') && !line.starts_with("::") && !line.contains(":`");
    // An include has no content, and MyST may write its options as YAML, with no colon before them.
    let option_count = if name.ends_with("include") {
        lines.len()
    } else {
        lines.iter().take_while(is_option).count()
    };
    let (options, content) = lines.split_at(option_count);
    let option = |name: &str| {
        let mut lines = options.iter().map(|line| line.trim_start_matches(':'));
        let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.unwrap_or_default().trim()
    };
    // Counted from the top of the file, the end's marker might come before a start that is not read.
    let has_other_start = ["start-at", "start-line", "pyobject"]
        .into_iter()
        .any(|start| !option(start).is_empty());
    let before = if has_other_start {
        ""
    } else {
        option("end-before")
    };
    let markers = Markers {
        after: option("start-after").into(),
        before: before.into(),
    };
    let content = content.join("\n");
    let content = content.trim_matches('\n');
    match name {
        "code" | "code-block" | "code-cell" | "code-tab" | "sourcecode" => {
            markdown::fenced(argument, content)
        }
        "math" | "mermaid" => markdown::fenced(name, content),
        "include" => write::include_between(argument, &markers),
        "literalinclude" => {
            write::code_between(argument, option("language"), option("lines"), &markers)
        }
        "contents" | "highlight" | "index" | "meta" | "raw" | "toctree" => String::new(),
        "figure" | "image" => format!(
            "!{}\n\n{}",
            write::link(option("alt"), argument),
            read(content)
        ),
        // Its argument is a number of columns.
        "grid" => read(content),
        _ => format!("{}\n\n{}", write::label(name, argument), read(content)),
    }
}

/// A role's content is a target, or a text and then a target in angle brackets.
pub fn role(name: &str, content: &str) -> String {
    let titled = content
        .strip_suffix('>')
        .and_then(|rest| rest.rsplit_once(" <"));
    let (text, target) = titled.unwrap_or((content, content));
    match name {
        "doc" | "download" => write::link(text, target),
        "abbr" | "guilabel" | "ref" | "term" => text.into(),
        _ => format!("`{text}`"),
    }
}
