//! What the components of MDX and Vue become. A site may define any, so one that is not known here keeps its
//! children and the attributes that hold words for the reader.
//!
//! ```text
//! <TabItem label="Linux">                     **Tab: Linux**
//! <LinkCard title="Hosting" href="/host/" />  [Hosting](/host/)
//! ```

use super::elements;
use super::script::{self, Binding, Bindings};
use super::tag::{Form, Tag, Value};
use super::write::{self, Output};
use crate::folder::has_extension;
use crate::snippet::without_margin;
use index::markdown::{self, MISSING_SNIPPET};
use index::regex;

const TABS: [&str; 5] = ["CodeGroupItem", "Pivot", "Tab", "TabItem", "TabPanel"];
const BOXES: [&str; 4] = ["Admonition", "Alert", "Aside", "Callout"];
const TITLES: [&str; 5] = ["title", "label", "heading", "summary", "text"];
const DETAILS: [&str; 6] = [
    "highlight",
    "subtitle",
    "description",
    "caption",
    "package",
    "packageName",
];

/// Whether a name is a component's even in a file that shows no other sign of having any.
pub fn is_well_known(name: &str) -> bool {
    TABS.contains(&name)
        || BOXES.contains(&name)
        || matches!(name, "Badge" | "CodeGroup" | "Steps" | "Tabs")
}

pub fn holds_code(name: &str) -> bool {
    matches!(name, "Code" | "CodeBlock")
}

/// Rewrites a component whose children are code. `None` if they are Markdown with a fence of its own.
pub fn whole(tag: &Tag, content: &str, bindings: &Bindings) -> Option<Output> {
    let expression = content
        .trim()
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    let value = match expression {
        Some(expression) => Value::Expression(expression),
        None if content.contains("```") => return None,
        None => tag.value("code").unwrap_or(Value::Text(content)),
    };
    Some(code(tag, value, bindings))
}

/// Rewrites one tag.
pub fn single(tag: &Tag, bindings: &Bindings) -> Output {
    let name = tag.name;
    if tag.form == Form::Closing {
        return match name {
            "Tabs" => Output::Block("*(End of tabs)*".into()),
            "Badge" | "Link" | "Tooltip" => Output::NOTHING,
            _ => Output::BREAK,
        };
    }
    if let Some(file) = included_file(tag, bindings) {
        return Output::Block(write::include(&file));
    }
    if let Some(value) = tag.value("code").filter(|_| name.contains("Code")) {
        return code(tag, value, bindings);
    }
    if TABS.contains(&name) {
        let label = tag.text(&["label", "title", "name", "value", "id"]);
        return Output::Block(write::label("tab", &label.unwrap_or_default()));
    }
    let title = tag.text(&TITLES).unwrap_or_default();
    if BOXES.contains(&name) {
        let kind = tag
            .text(&["type"])
            .filter(|kind| write::is_admonition(kind));
        return Output::Block(write::label(kind.as_deref().unwrap_or("note"), &title));
    }
    match name {
        "Badge" if !title.is_empty() => Output::Text(format!("({title})")),
        "Badge" | "Link" | "Tooltip" => Output::NOTHING,
        "Kbd" => {
            let keys = tag.attributes.first().and_then(|(_, value)| value.text());
            Output::Text(keys.unwrap_or_default())
        }
        _ if title.is_empty() && tag.value("alt").is_some() => elements::image(tag),
        _ => other(tag, &title),
    }
}

/// The file of an imported page, or of a component that includes the file that it names.
fn included_file(tag: &Tag, bindings: &Bindings) -> Option<String> {
    if let Some(Binding::File(file)) = bindings.get(tag.name)
        && has_extension(file, &["md", "mdx"])
    {
        return Some(file.clone());
    }
    if !matches!(tag.name, "Include" | "Partial" | "Snippet") {
        return None;
    }
    let mut texts = tag.attributes.iter().filter_map(|(_, value)| value.text());
    texts.find(|text| text.contains(['/', '.']))
}

fn code(tag: &Tag, value: Value, bindings: &Bindings) -> Output {
    let language = tag.text(&["lang", "language"]).unwrap_or_default();
    let binding = match value {
        Value::Expression(name) => bindings.get(name.trim()),
        Value::Text(_) => None,
    };
    let fenced = |code: &str| {
        let lines: Vec<&str> = code.lines().collect();
        markdown::fenced(&language, &without_margin(&lines).unwrap_or_default())
    };
    let block = match (binding, value.text()) {
        (Some(Binding::File(file)), _) => write::code_sample(file, &language, ""),
        (Some(Binding::Text(code)), _) => fenced(code),
        (None, Some(code)) => fenced(&code),
        (None, None) => format!("{MISSING_SNIPPET}.)"),
    };
    Output::Block(match tag.text(&["title", "slot"]) {
        Some(title) => format!("{title}:\n\n{block}"),
        None => block,
    })
}

fn other(tag: &Tag, title: &str) -> Output {
    let heading = match (tag.text(&["href", "to"]), tag.text(&["slot"])) {
        (Some(target), _) if !title.is_empty() => write::link(title, &target),
        (_, Some(slot)) => write::label("tab", &slot),
        _ => write::label(tag.name, title),
    };
    let mut paragraphs = vec![heading];
    paragraphs.extend(DETAILS.iter().filter_map(|name| tag.text(&[*name])));
    // A grid of cards takes its words as a list of objects.
    let property =
        regex!(r#"\b(?:title|description|text):\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"#);
    for (_, value) in &tag.attributes {
        if let Value::Expression(expression) = value {
            let found = property.captures_iter(expression);
            paragraphs.extend(found.filter_map(|found| script::string_literal(&found[1])));
        }
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    if paragraphs.is_empty() && tag.form == Form::SelfClosing {
        return Output::NOTHING;
    }
    Output::Block(paragraphs.join("\n\n"))
}
