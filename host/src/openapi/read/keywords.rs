//! Converts those keywords of a schema that hold no other schema: its type, bounds and allowed values.

use super::document::Document;
use super::json::{fields, has_string, items, strings};
use super::{flags, nulls, numbers};
use serde_json::{Map, Value, json};

/// A converted schema, to which more may be added.
pub type Keywords = Map<String, Value>;

#[rustfmt::skip]
const KEPT: [&str; 13] = [
    "default", "format", "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems",
    "uniqueItems", "minProperties", "maxProperties", "pattern",
];
/// How the names of the kept keywords that hold a number begin.
const NUMERIC_PREFIXES: [&str; 3] = ["min", "max", "multiple"];
/// Of several types, the most specific: .NET lists `string` beside every number.
const TYPES: [&str; 6] = ["object", "array", "integer", "number", "boolean", "string"];
const SCALAR_TYPES: [&str; 4] = ["string", "integer", "number", "boolean"];
const MAX_DESCRIPTION_CHARS: usize = 400;

/// The converted form of a schema's flat keywords.
pub fn flat(schema: &Value) -> Keywords {
    let mut converted = kept(schema);
    add_type(&mut converted, schema);
    if let Some(description) = description(schema) {
        converted.insert("description".into(), description);
    }
    match pattern(schema, &converted) {
        Some(pattern) => converted.insert("pattern".into(), pattern.into()),
        None => converted.shift_remove("pattern"),
    };
    add_exclusive_bound(&mut converted, schema, "exclusiveMinimum", "minimum");
    add_exclusive_bound(&mut converted, schema, "exclusiveMaximum", "maximum");
    add_allowed_values(&mut converted, schema);
    converted
}

/// The one type that a schema has or implies.
pub fn type_of(schema: &Value) -> Option<&'static str> {
    let declared = &schema["type"];
    for name in TYPES {
        if *declared == name || has_string(declared, name) {
            return Some(name);
        }
    }
    if schema.get("properties").is_some() {
        return Some("object");
    }
    if schema.get("items").is_some() {
        return Some("array");
    }
    numbers::implied_type(schema)
}

/// What `oneOf` and `anyOf` offer, apart from null.
pub fn options(schema: &Value) -> Vec<&Value> {
    if numbers::lists_types_as_options(schema) {
        return Vec::new();
    }
    let all = items(&schema["oneOf"])
        .iter()
        .chain(items(&schema["anyOf"]));
    all.filter(|option| !nulls::is_only_null(option)).collect()
}

/// The start of the description of a schema or a parameter.
pub fn description(described: &Value) -> Option<Value> {
    let text = described["description"].as_str()?.trim();
    Some(format!("{text:.MAX_DESCRIPTION_CHARS$}").into())
}

/// The schema's `required`. .NET lists there each parameter of a constructor, though it takes null for one that
/// is left out. So a field that may be null is not demanded.
pub fn required(document: &Document, schema: &Value) -> Option<Value> {
    let mut demanded = Vec::new();
    for name in schema["required"].as_array()? {
        let field = &schema["properties"][name.as_str().unwrap_or_default()];
        if !nulls::is_allowed(document, field) {
            demanded.push(name.clone());
        }
    }
    Some(demanded.into())
}

fn kept(schema: &Value) -> Keywords {
    let mut converted = Keywords::new();
    for (key, value) in fields(schema) {
        if !KEPT.contains(&key.as_str()) || value.is_null() {
            continue;
        }
        let is_numeric = NUMERIC_PREFIXES.iter().any(|start| key.starts_with(start));
        // A bound in quotes is a common slip of hand-written YAML.
        let unquoted: Option<Value> = match value.as_str() {
            Some(text) if is_numeric => serde_json::from_str(text).ok(),
            _ => None,
        };
        converted.insert(key.clone(), unquoted.unwrap_or_else(|| value.clone()));
    }
    converted
}

fn add_type(converted: &mut Keywords, schema: &Value) {
    let scalars: Vec<_> = strings(&schema["type"])
        .filter(|name| SCALAR_TYPES.contains(name))
        .map(|name| json!({ "type": name }))
        .collect();
    // With no format to say which is meant, several types are a real choice.
    let has_format = schema.get("format").is_some() || schema.get("pattern").is_some();
    if scalars.len() > 1 && !has_format {
        converted.insert("anyOf".into(), scalars.into());
    } else if let Some(name) = type_of(schema) {
        converted.insert("type".into(), name.into());
    }
}

/// The pattern of a string, or of the string that a number may come as.
fn pattern<'a>(schema: &'a Value, converted: &Keywords) -> Option<&'a str> {
    // Some use syntax that only .NET has.
    let is_usable = |pattern: &&str| {
        numbers::type_of_pattern(schema).is_some()
            || mcp::validate::compile(&json!({ "pattern": pattern })).is_ok()
    };
    let own = schema["pattern"].as_str();
    match converted.get("type")?.as_str()? {
        "string" => own.filter(is_usable),
        number_type @ ("integer" | "number") if numbers::may_be_quoted(schema) => Some(
            own.filter(is_usable)
                .unwrap_or(numbers::default_pattern(number_type)),
        ),
        _ => None,
    }
}

/// Before OpenAPI 3.1, the exclusive keyword is a flag on the inclusive one. Since then it is the number.
fn add_exclusive_bound(converted: &mut Keywords, schema: &Value, exclusive: &str, inclusive: &str) {
    let bound = match &schema[exclusive] {
        Value::Bool(true) => converted.shift_remove(inclusive),
        number @ Value::Number(_) => Some(number.clone()),
        _ => None,
    };
    if let Some(bound) = bound {
        converted.insert(exclusive.into(), bound);
    }
}

fn add_allowed_values(converted: &mut Keywords, schema: &Value) {
    let mut values = items(&schema["enum"]).to_vec();
    values.extend(schema.get("const").cloned());
    values.retain(|value| !value.is_null());
    values.dedup();
    let implied_type = match values.first() {
        None => return,
        Some(Value::String(_)) => "string",
        Some(Value::Bool(_)) => "boolean",
        Some(_) => "number",
    };
    converted.entry("type").or_insert(implied_type.into());
    if !flags::allow_combinations(converted, schema, &values) {
        converted.insert("enum".into(), values.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flat_keywords_take_their_plain_form() {
        for (schema, expected) in [
            (
                json!({ "type": ["integer", "string"], "pattern": "^\\d+$" }),
                json!({ "type": "integer", "pattern": "^\\d+$" }),
            ),
            (
                json!({ "type": "integer", "pattern": "^\\d+$" }),
                json!({ "type": "integer" }),
            ),
            (
                json!({ "format": "int32", "pattern": "^\\d+$" }),
                json!({ "type": "integer", "format": "int32", "pattern": "^\\d+$" }),
            ),
            (
                json!({ "type": ["integer", "string", "null"] }),
                json!({ "anyOf": [{ "type": "integer" }, { "type": "string" }] }),
            ),
            (
                json!({ "minimum": "1", "exclusiveMinimum": true, "default": "2" }),
                json!({ "exclusiveMinimum": 1, "default": "2" }),
            ),
            (
                json!({ "enum": ["a", null], "const": "a", "example": "a" }),
                json!({ "type": "string", "enum": ["a"] }),
            ),
            (
                json!({ "type": "string", "pattern": "(", "default": null }),
                json!({ "type": "string" }),
            ),
        ] {
            assert_eq!(Value::Object(flat(&schema)), expected, "{schema}");
        }
    }

    #[test]
    fn a_field_that_may_be_null_is_not_demanded() {
        let document = Document::of(json!({ "state": { "enum": ["open", null] } }));
        let schema = json!({
            "properties": {
                "a": { "type": "string" },
                "b": { "oneOf": [{ "type": "null" }, { "type": "object" }] },
                "c": { "$ref": "#/state" },
            },
            "required": ["a", "b", "c"],
        });
        assert_eq!(required(&document, &schema), Some(json!(["a"])));
    }
}
