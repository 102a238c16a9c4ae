//! Finds where a document allows null, and says so in the one form that every client accepts.
//!
//! ```text
//! { "type": ["string", "null"] }       { "anyOf": [{ "type": "string" }, { "type": "null" }] }
//! ```
//!
//! Until a tool's arguments are complete, a schema only carries the mark [`NULLABLE`], so that the other
//! steps find its type where they expect it.

use super::document::Document;
use super::json::{fields, has_string, items};
use serde_json::{Map, Value, json};
use std::collections::HashSet;

pub const NULLABLE: &str = "nullable";
/// These are about the field and not about one of its forms, so they stay outside the choice.
const ANNOTATIONS: [&str; 2] = ["description", "default"];

/// Whether a schema allows null in any of the ways that the versions of OpenAPI have.
pub fn is_allowed(document: &Document, schema: &Value) -> bool {
    let mut waiting = vec![schema];
    let mut followed = HashSet::new();
    while let Some(schema) = waiting.pop() {
        if says_null(schema) {
            return true;
        }
        if let Some(reference) = schema["$ref"].as_str()
            && followed.insert(reference)
        {
            waiting.extend(document.target(reference).ok());
        }
        if let [only] = items(&schema["allOf"]) {
            waiting.push(only);
        }
        waiting.extend(items(&schema["oneOf"]));
        waiting.extend(items(&schema["anyOf"]));
    }
    false
}

fn says_null(schema: &Value) -> bool {
    schema[NULLABLE] == true
        || schema["x-nullable"] == true
        || schema["type"] == "null"
        || has_string(&schema["type"], "null")
        || items(&schema["enum"]).contains(&Value::Null)
}

/// Whether an option of a choice stands for null alone. OpenAPI 3.0 has no type for that.
pub fn is_only_null(option: &Value) -> bool {
    let is_bare_mark = option[NULLABLE] == true && fields(option).count() == 1;
    option["type"] == "null" || matches!(items(&option["enum"]), [Value::Null]) || is_bare_mark
}

/// Replaces each mark in a converted schema with a choice. Only JSON can carry a null, so elsewhere the marks
/// are just removed.
pub fn spell_out(schema: &mut Value, is_json: bool) {
    let Value::Object(keywords) = schema else {
        return;
    };
    for (keyword, inner) in keywords.iter_mut() {
        let parts: Vec<&mut Value> = match (keyword.as_str(), inner) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("anyOf", Value::Array(options)) => options.iter_mut().collect(),
            ("items" | "additionalProperties", part) => vec![part],
            _ => continue,
        };
        for part in parts {
            spell_out(part, is_json);
        }
    }
    let is_nullable = keywords.shift_remove(NULLABLE).is_some();
    if is_nullable && is_json {
        add_null(keywords);
    }
}

fn add_null(keywords: &mut Map<String, Value>) {
    let only_null = json!({ "type": "null" });
    if keywords.contains_key("type") {
        let mut typed = std::mem::take(keywords);
        for annotation in ANNOTATIONS {
            keywords.extend(typed.shift_remove_entry(annotation));
        }
        keywords.insert("anyOf".into(), json!([typed, only_null]));
    } else if let Some(Value::Array(options)) = keywords.get_mut("anyOf") {
        options.push(only_null);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_allowing_null_is_known() {
        let document = Document::of(json!({
            "state": { "enum": ["open", null] },
            "circle": { "$ref": "#/circle" },
        }));
        for (schema, expected) in [
            (json!({ "type": ["null", "string"] }), true),
            (json!({ "type": "string", "nullable": true }), true),
            (json!({ "type": "string", "x-nullable": true }), true),
            (json!({ "allOf": [{ "$ref": "#/state" }] }), true),
            (json!({ "oneOf": [{ "nullable": true }, {}] }), true),
            (json!({ "items": { "nullable": true } }), false),
            (json!({ "$ref": "#/circle" }), false),
        ] {
            assert_eq!(is_allowed(&document, &schema), expected, "{schema}");
        }
    }

    #[test]
    fn a_mark_becomes_a_choice_only_in_json() {
        let marked = json!({ "items": { "type": "string", "description": "A", "nullable": true } });
        let choice = json!([{ "type": "string" }, { "type": "null" }]);
        for (is_json, expected) in [
            (true, json!({ "description": "A", "anyOf": choice })),
            (false, json!({ "description": "A", "type": "string" })),
        ] {
            let mut schema = marked.clone();
            spell_out(&mut schema, is_json);
            assert_eq!(schema["items"], expected);
        }
    }
}
