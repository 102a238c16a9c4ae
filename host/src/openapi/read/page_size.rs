//! Finds the arguments that say how many items to return, and bounds them.

use super::json::items;
use super::nulls::NULLABLE;
use mcp::catalog::Place;
use serde_json::{Value, json};

/// In lower case, with no punctuation.
const NAMES: [&str; 9] = [
    "pagesize",
    "perpage",
    "limit",
    "top",
    "take",
    "maxresults",
    "maxpagesize",
    "pagelimit",
    "maxitems",
];

/// `has_page` says that the tool also has an argument `page`.
pub fn is_page_size(name: &str, place: Place, has_page: bool) -> bool {
    let bare = name.to_lowercase().replace(['_', '-', '.'], "");
    if bare == "size" {
        return has_page;
    }
    // In a body, `limit` is as likely a credit limit.
    let is_ambiguous = place == Place::Field && !bare.contains("page");
    NAMES.contains(&bare.as_str()) && !is_ambiguous
}

/// Bounds a page size's schema to between 1 and `most`. Returns whether its default had to be lowered.
pub fn cap(schema: &mut Value, place: Place, most: u32) -> bool {
    keep_only_number(schema);
    // Outside a body a number is sent as text anyway, so the API sees no difference.
    let is_text = schema["type"] == "string" || schema.get("type").is_none();
    if place != Place::Field && is_text && schema.get("enum").is_none() {
        let description = schema["description"].as_str();
        let description = description.unwrap_or("How many to return.");
        *schema = json!({ "type": "integer", "description": description });
    }
    if !is_number(schema) {
        return false;
    }
    let is_too_large = |own: f64| own > f64::from(most);
    if schema["maximum"].as_f64().is_none_or(is_too_large) {
        schema["maximum"] = most.into();
    }
    // To many APIs, 0 or -1 means "all".
    if schema["minimum"].as_f64().is_none_or(|own| own < 1.0) {
        schema["minimum"] = 1.into();
    }
    let has_large_default = schema["default"].as_f64().is_some_and(is_too_large);
    if has_large_default {
        schema["default"] = most.into();
        if let Value::Object(keywords) = schema {
            // Null would bring the API's own default back.
            keywords.shift_remove(NULLABLE);
        }
    }
    has_large_default
}

fn is_number(schema: &Value) -> bool {
    schema["type"] == "integer" || schema["type"] == "number"
}

/// Of a choice that offers a number, keeps the number, since no other option could be bounded.
fn keep_only_number(schema: &mut Value) {
    let number = items(&schema["anyOf"])
        .iter()
        .find(|option| is_number(option));
    if let Some(Value::Object(number)) = number.cloned()
        && let Value::Object(keywords) = schema
    {
        keywords.shift_remove("anyOf");
        keywords.extend(number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_size_is_known_by_its_name_and_place() {
        for (name, place, has_page, expected) in [
            ("per_page", Place::Query, false, true),
            ("Limit", Place::Query, false, true),
            ("limit", Place::Field, true, false),
            ("pageSize", Place::Field, false, true),
            ("size", Place::Query, true, true),
            ("size", Place::Query, false, false),
        ] {
            assert_eq!(is_page_size(name, place, has_page), expected, "{name}");
        }
    }

    #[test]
    fn bounds_are_tightened_and_never_loosened() {
        for (mut schema, expected, is_default_lowered) in [
            (
                json!({ "type": "integer", "minimum": -1, "default": 500 }),
                json!({ "type": "integer", "minimum": 1, "maximum": 9, "default": 9 }),
                true,
            ),
            (
                json!({ "type": "integer", "minimum": 2, "maximum": 5 }),
                json!({ "type": "integer", "minimum": 2, "maximum": 5 }),
                false,
            ),
            (
                json!({ "anyOf": [{ "type": "string" }, { "type": "integer" }] }),
                json!({ "type": "integer", "minimum": 1, "maximum": 9 }),
                false,
            ),
            (
                json!({ "type": "string", "description": "A" }),
                json!({ "type": "integer", "description": "A", "minimum": 1, "maximum": 9 }),
                false,
            ),
        ] {
            assert_eq!(cap(&mut schema, Place::Query, 9), is_default_lowered);
            assert_eq!(schema, expected);
        }
    }
}
