//! What a tool is given and gives back.

use crate::auth::Caller;
use serde_json::{Map, Value, json};

pub type Arguments = Map<String, Value>;

/// The tools that run inside the component.
pub trait Tools {
    /// Each tool as `tools/list` gives it.
    fn definitions(&self) -> Vec<Value>;
    /// Tells a model when to use the tools.
    fn instructions(&self) -> &'static str;
    /// `version` is the default that the endpoint's URL set.
    fn call(
        &self,
        name: &str,
        arguments: Arguments,
        caller: &Caller,
        version: Option<&str>,
    ) -> Result<Reply, Failure>;
}

pub struct Reply {
    pub text: String,
    pub structured: Option<Value>,
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self {
            text,
            structured: None,
        }
    }
}

/// Something that the model can act on, so it travels as a result and not as a protocol error.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unavailable(String),
}

/// A `tools/call` result.
pub fn result(outcome: Result<Reply, Failure>) -> Value {
    let is_error = outcome.is_err();
    let Reply { text, structured } = outcome.unwrap_or_else(|failure| failure.to_string().into());
    let mut result = json!({ "content": [{ "type": "text" }], "isError": is_error });
    result["content"][0]["text"] = text.into();
    if let Some(structured) = structured {
        result["structuredContent"] = structured;
    }
    sanitise(&mut result);
    result
}

/// Removes from every string and key the characters that can hide text from a person.
pub fn sanitise(value: &mut Value) {
    match value {
        Value::String(text) => remove_invisible(text),
        Value::Array(items) => items.iter_mut().for_each(sanitise),
        Value::Object(fields) => {
            if fields.keys().any(|key| key.contains(is_invisible)) {
                *fields = std::mem::take(fields)
                    .into_iter()
                    .map(|(key, value)| (key.replace(is_invisible, ""), value))
                    .collect();
            }
            fields.values_mut().for_each(sanitise);
        }
        _ => {}
    }
}

pub fn remove_invisible(text: &mut String) {
    // Bytes are tested without a branch, which the compiler turns into SIMD.
    let is_plain = text.bytes().fold(true, |is_plain, byte| {
        is_plain & ((b' '..0x7f).contains(&byte) | (byte == b'\n'))
    });
    if !is_plain && text.contains(is_invisible) {
        text.retain(|c| !is_invisible(c));
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{ad}' | '\u{61c}' | '\u{180e}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
        | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}
