//! Numbers as .NET describes them. ASP.NET Core reads a number from a string too, and gives the pattern of
//! that string. OpenAPI 3.0 allows only one type, so there it gives none:
//!
//! ```text
//! 3.1   { "type": ["integer", "string"], "format": "int32", "pattern": "^-?(?:0|[1-9]\\d*)$" }
//! 3.0   { "format": "int32", "pattern": "^-?(?:0|[1-9]\\d*)$" }
//! ```
//!
//! Both become an integer with that pattern, which tells the gateway that the string is allowed.

use super::json::{has_string, items, strings};
use index::regex;
use serde_json::Value;

const INTEGER_PATTERN: &str = r"^-?(?:0|[1-9]\d*)$";
const DECIMAL_PATTERN: &str = r"^-?(?:0|[1-9]\d*)(?:\.\d+)?$";
const FLOAT_PATTERN: &str = r"^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$";

/// The type of a number that has only a format or a pattern to show that it is one.
pub fn implied_type(schema: &Value) -> Option<&'static str> {
    let is_typed = ["type", "$ref", "allOf"]
        .iter()
        .any(|key| schema.get(key).is_some());
    if is_typed || strings(&schema["enum"]).next().is_some() {
        return None;
    }
    match schema["format"].as_str().unwrap_or_default() {
        "float" | "double" | "decimal" => Some("number"),
        format if regex!(r"^u?int\d+$").is_match(format) => Some("integer"),
        _ => type_of_pattern(schema),
    }
}

/// The type whose pattern this is, if the schema has one of .NET's own.
pub fn type_of_pattern(schema: &Value) -> Option<&'static str> {
    match schema["pattern"].as_str()? {
        INTEGER_PATTERN => Some("integer"),
        DECIMAL_PATTERN | FLOAT_PATTERN => Some("number"),
        _ => None,
    }
}

/// Whether a schema's `anyOf` only lists the types of one number, as some writers of OpenAPI 3.0 do.
pub fn lists_types_as_options(schema: &Value) -> bool {
    let options = items(&schema["anyOf"]);
    let is_bare_type = |option: &Value| {
        let keywords = option.as_object().into_iter().flatten();
        let mut names = keywords.map(|(name, _)| name.as_str());
        names.all(|name| matches!(name, "type" | "nullable"))
    };
    !options.is_empty() && options.iter().all(is_bare_type) && implied_type(schema).is_some()
}

/// Whether the schema of a number allows it as a string.
pub fn may_be_quoted(schema: &Value) -> bool {
    let is_untyped = schema.get("type").is_none();
    has_string(&schema["type"], "string")
        || type_of_pattern(schema).is_some()
        || (is_untyped && schema.get("pattern").is_some())
        || lists_types_as_options(schema)
}

/// The pattern of a quoted number of this type, for a document that gives none.
pub fn default_pattern(number_type: &str) -> &'static str {
    if number_type == "integer" {
        INTEGER_PATTERN
    } else {
        FLOAT_PATTERN
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_number_with_no_type_is_known_by_its_format_or_pattern() {
        for (schema, expected) in [
            (json!({ "format": "uint16" }), Some("integer")),
            (json!({ "format": "double" }), Some("number")),
            (json!({ "pattern": INTEGER_PATTERN }), Some("integer")),
            (json!({ "format": "int64", "type": "string" }), None),
            (json!({ "format": "int64", "enum": ["1"] }), None),
            (json!({ "format": "date", "pattern": "^2" }), None),
        ] {
            assert_eq!(implied_type(&schema), expected, "{schema}");
        }
    }
}
