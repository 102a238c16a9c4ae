//! The marks in braces: Hugo's shortcodes, Liquid's tags, lists of attributes, and MyST's roles.
//!
//! ```text
//! {{< ref "setup.md" >}}     {% include note.md %}     {: .warning }     {doc}`setup`
//! ```

use super::write::{self, Output};
use super::{Dialect, sphinx};
use crate::directive::attributes;
use crate::folder::has_extension;
use crate::snippet::Markers;
use index::regex;

/// No more than this is searched for a mark's end, so that an unclosed one costs little.
pub const MAX_LENGTH: usize = 1000;

/// What the mark that `text` starts with becomes, and its length.
pub fn parse(text: &str, dialect: Dialect) -> Option<(Output, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_LENGTH)];
    // This is how a Hugo page shows a shortcode in place of running it.
    if let Some(found) = regex!(r"^(\{\{[<%])/\*(.*?)\*/([>%]\}\})").captures(text) {
        let shown = format!("{}{}{}", &found[1], &found[2], &found[3]);
        return Some((Output::Text(shown), found[0].len()));
    }
    let tag = regex!(r"^(?s)(?:\{\{[<%]|\{%-?)\s*(/?)\s*([\w./-]+)(.*?)(?:[>%]\}\}|-?%\})");
    if let Some(found) = tag.captures(text) {
        let (name, arguments) = (&found[2], found[3].trim());
        let is_closing = !found[1].is_empty();
        let is_surely_mark = text.starts_with("{{") || dialect == Dialect::Liquid;
        let output = match known_tag(name, arguments, dialect) {
            _ if is_closing => Output::NOTHING,
            Some(output) => output,
            None if is_surely_mark => other_tag(name, arguments),
            None => return None,
        };
        return Some((output, found[0].len()));
    }

    let address = regex!(
        r#"^\{\{\s*(?:site\.(?:baseurl|url)|['"]([^'"]*)['"]\s*\|\s*(?:relative|absolute)_url)\s*\}\}"#
    );
    if let Some(found) = address.captures(text) {
        let path = found.get(1).map_or("", |path| path.as_str());
        return Some((Output::Text(path.into()), found[0].len()));
    }
    if let Some(found) = regex!(r"^\{([a-z][a-z:-]*)\}`([^`\n ][^`\n]*)`").captures(text) {
        return Some((
            Output::Text(sphinx::role(&found[1], &found[2])),
            found[0].len(),
        ));
    }
    if let Some(found) = regex!(r"^\{:?\s*#([\w.:-]+)(?: +\.[\w-]+)* *\}").captures(text) {
        return Some((Output::Text(format!("{{#{}}}", &found[1])), found[0].len()));
    }
    let styles = regex!(
        r"^\{(?::\s*(?:\.[a-z]|toc\b|[\w-]+=)|\s*(?:\.[a-z]|(?:width|target|align|loading)=))[^}\n]*\}"
    );
    Some((Output::NOTHING, styles.find(text)?.end()))
}

fn known_tag(name: &str, arguments: &str, dialect: Dialect) -> Option<Output> {
    let named = attributes(arguments);
    let get = |names: &[&str]| names.iter().find_map(|name| named.get(*name).copied());
    let first = first_argument(arguments);
    let title = get(&["title", "header", "label", "name", "tabName"]);
    Some(match name {
        "raw" | "endraw" | "tabs" | "endtabs" | "endtab" | "endhint" => Output::NOTHING,
        "ref" | "relref" | "link" | "post_url" => {
            Output::Text(get(&["path"]).unwrap_or(first).into())
        }
        // A template's own text is layout, and the page's words are in its arguments.
        "include" if has_extension(first, &["html"]) => other_tag(name, arguments),
        // MkDocs quotes the file's name. Jekyll does not, and its arguments are the template's own.
        "include" if dialect == Dialect::Liquid && arguments.starts_with(['"', '\'']) => {
            mkdocs_include(first, arguments)
        }
        "include-markdown" => mkdocs_include(first, arguments),
        "include" | "include_relative" | "readfile" => {
            Output::Block(write::include(get(&["file", "path"]).unwrap_or(first)))
        }
        "figure" => {
            let alt = get(&["alt", "caption", "title"]).unwrap_or_default();
            Output::Text(format!("!{}", write::link(alt, get(&["src"])?)))
        }
        "tab" | "details" | "expand" => Output::Block(write::label(name, title.unwrap_or(first))),
        "admonition" | "alert" | "callout" | "hint" | "notice" => {
            let kind = get(&["type", "style", "color"]).unwrap_or(first);
            let kind = if write::is_admonition(kind) {
                kind
            } else {
                "note"
            };
            Output::Block(write::label(kind, title.unwrap_or_default()))
        }
        _ => return None,
    })
}

/// An include of MkDocs's include-markdown plugin.
fn mkdocs_include(file: &str, arguments: &str) -> Output {
    let named = attributes(arguments);
    let marker = |name: &str| {
        let written = named.get(name).copied().unwrap_or_default();
        written.replace("\\n", "\n")
    };
    let markers = Markers {
        after: marker("start"),
        before: marker("end"),
    };
    Output::Block(write::include_between(file, &markers))
}

/// A site's own tag keeps the arguments that hold words for the reader.
fn other_tag(name: &str, arguments: &str) -> Output {
    let named = attributes(arguments);
    let get = |name: &str| named.get(name).copied().unwrap_or_default();
    let label = write::label(name, get("title"));
    let words = [
        label.as_str(),
        get("content"),
        get("text"),
        get("description"),
    ]
    .join(" ");
    match words.trim() {
        "" => Output::NOTHING,
        words if label.is_empty() => Output::Text(words.into()),
        words => Output::Block(words.into()),
    }
}

/// The first argument without its quotes, or nothing if it has a name.
pub fn first_argument(arguments: &str) -> &str {
    if arguments.starts_with(['"', '\'']) {
        return arguments[1..].split(['"', '\'']).next().unwrap_or_default();
    }
    let word = arguments.split_whitespace().next();
    word.filter(|word| !word.contains('=')).unwrap_or_default()
}
