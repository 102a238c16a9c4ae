//! Parses one tag of HTML, JSX or a Vue template.
//!
//! ```text
//! <Code lang="sh" code={source} wrap />
//! ```

use super::script;

pub struct Tag<'a> {
    pub name: &'a str,
    pub form: Form,
    pub attributes: Vec<(&'a str, Value<'a>)>,
    /// How many bytes of the page it takes up.
    pub length: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Opening,
    Closing,
    SelfClosing,
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a str),
    /// What stands between the braces.
    Expression(&'a str),
}

impl Value<'_> {
    /// `None` if only running the page would tell.
    pub fn text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.into()),
            Self::Expression(expression) => script::string_literal(expression),
        }
    }
}

/// The name of the tag that `text` starts with, if it may start with one.
pub fn name(text: &str) -> Option<&str> {
    let text = text.strip_prefix("</").or(text.strip_prefix('<'))?;
    let after =
        text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.'));
    let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && after.starts_with([' ', '\t', '\n', '/', '>']);
    is_name.then(|| &text[..text.len() - after.len()])
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    pub fn parse(text: &'a str) -> Option<Self> {
        let name = name(text)?;
        let is_closing = text.starts_with("</");
        let mut rest = text[1 + usize::from(is_closing) + name.len()..].trim_start();
        let mut attributes = Vec::new();
        while !rest.starts_with('>') && !rest.starts_with("/>") {
            let (attribute, after) = attribute(rest)?;
            attributes.push(attribute);
            rest = after.trim_start();
        }
        let (form, end) = match rest.strip_prefix("/>") {
            Some(end) => (Form::SelfClosing, end),
            None if is_closing => (Form::Closing, &rest[1..]),
            None => (Form::Opening, &rest[1..]),
        };
        Some(Self {
            name,
            form,
            attributes,
            length: text.len() - end.len(),
        })
    }

    pub fn value(&self, name: &str) -> Option<Value<'a>> {
        let found = self
            .attributes
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| *value)
    }

    /// The text of the first of these attributes that has any.
    pub fn text(&self, names: &[&str]) -> Option<String> {
        let mut texts = names.iter().filter_map(|name| self.value(name)?.text());
        texts.find(|text| !text.is_empty())
    }
}

/// The attribute that `text` starts with, and what follows it. JSX's `{...spread}` has no name.
fn attribute(text: &str) -> Option<((&str, Value<'_>), &str)> {
    if text.starts_with('{') {
        let (value, after) = value(text)?;
        return Some((("", value), after));
    }
    let after_name =
        text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_:.@#".contains(c));
    let name = &text[..text.len() - after_name.len()];
    if name.is_empty() {
        return None;
    }
    let (value, after) = match after_name.trim_start().strip_prefix('=') {
        Some(after_sign) => value(after_sign.trim_start())?,
        None => (Value::Text(""), after_name),
    };
    Some(((name, value), after))
}

fn value(text: &str) -> Option<(Value<'_>, &str)> {
    match text.chars().next()? {
        quote @ ('"' | '\'') => {
            let (quoted, after) = text[1..].split_once(quote)?;
            Some((Value::Text(quoted), after))
        }
        '{' => {
            let length = script::expression_length(text)?;
            Some((Value::Expression(&text[1..length - 1]), &text[length..]))
        }
        _ => {
            let (bare, after) = text.split_at(text.find([' ', '\n', '>'])?);
            Some((Value::Text(bare), after))
        }
    }
}
