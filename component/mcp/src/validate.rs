//! Checks a built-in tool's arguments against its JSON Schema, after mending what clients often get wrong.
//!
//! ```text
//! schema  count: integer, label: string, note: string
//! sent    {"count": "3", "label": 8, "note": null}
//! given   {"count": 3, "label": "8"}
//! ```

use crate::tool::Arguments;
use serde_json::{Map, Value};
use std::cell::OnceCell;

/// The most characters of an unknown argument's name that are quoted.
const MAX_QUOTED_NAME: usize = 80;
/// The most characters of the validator's complaint that are quoted.
pub(crate) const MAX_QUOTED_FAULT: usize = 300;
/// Below this, a float holds every whole number exactly.
const MAX_EXACT_INTEGER: f64 = 9e15;
/// The keywords of an input schema that are checked without compiling it.
const OBJECT_KEYWORDS: [&str; 4] = ["type", "properties", "required", "additionalProperties"];
/// Keywords that constrain nothing.
const ANNOTATIONS: [&str; 2] = ["description", "default"];

/// A compiled schema: the store that holds it, and its place there.
pub type Compiled = (boon::Schemas, boon::SchemaIndex);

/// Compiles its schema only if a call needs it. Compiling costs milliseconds, which an edge instance
/// would pay on every request, so arguments that are plain strings or integers are checked directly.
#[derive(Default)]
pub struct Validator {
    compiled: OnceCell<Result<Compiled, String>>,
}

impl Validator {
    /// The arguments as the tool should see them, or what is wrong with them.
    pub fn check(&self, schema: &Value, mut arguments: Arguments) -> Result<Arguments, String> {
        let none = Map::new();
        let properties = schema["properties"].as_object().unwrap_or(&none);
        if let Some(unknown) = arguments
            .keys()
            .find(|name| !properties.contains_key(*name))
        {
            return Err(unknown_argument(unknown, schema));
        }
        // Clients send null for "not given", and numbers and booleans as strings.
        arguments.retain(|_, value| !value.is_null());
        check_required(&arguments, schema)?;

        let mut is_settled = has_only(schema, &OBJECT_KEYWORDS);
        for (name, value) in &mut arguments {
            coerce(value, &properties[name]);
            is_settled &= plainly_fits(value, &properties[name]);
        }
        if !is_settled {
            self.check_fully(schema, &arguments)?;
        }
        Ok(arguments)
    }

    fn check_fully(&self, schema: &Value, arguments: &Arguments) -> Result<(), String> {
        let compiled = self.compiled.get_or_init(|| compile(schema));
        let (schemas, index) = compiled.as_ref().map_err(String::clone)?;
        let mut instance = Value::Object(arguments.clone());
        remove_nulls(&mut instance, schema);
        schemas
            .validate(&instance, *index)
            .map_err(|error| describe(&error))
    }
}

/// Compiles a schema, or says why it is not valid.
pub fn compile(schema: &Value) -> Result<Compiled, String> {
    compile_at(schema.clone(), "")
}

/// Compiles the part of a schema that a `fragment` such as `#/$defs/a` points to.
pub(crate) fn compile_at(schema: Value, fragment: &str) -> Result<Compiled, String> {
    const NAME: &str = "urn:tool:input";
    let invalid = |error| format!("The tool's input schema is not valid: {error:#}");
    let mut compiler = boon::Compiler::new();
    compiler.enable_format_assertions();
    // No loader, so a `$ref` can reach nothing outside the schema.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    compiler.add_resource(NAME, schema).map_err(invalid)?;
    let mut schemas = boon::Schemas::new();
    let location = format!("{NAME}{fragment}");
    let index = compiler.compile(&location, &mut schemas).map_err(invalid)?;
    Ok((schemas, index))
}

/// What is said of an argument that a tool's schema lacks.
pub(crate) fn unknown_argument(unknown: &str, schema: &Value) -> String {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let names: Vec<_> = properties.map(|(name, _)| name.as_str()).collect();
    let known = if names.is_empty() {
        "no arguments".into()
    } else {
        names.join(", ")
    };
    format!("Unknown argument `{unknown:.MAX_QUOTED_NAME$}`. This tool takes: {known}.")
}

/// What is said of a required argument that is not given.
pub(crate) fn missing_argument(missing: &str) -> String {
    format!("The argument `{missing}` is required.")
}

fn check_required(arguments: &Arguments, schema: &Value) -> Result<(), String> {
    let required = schema["required"].as_array().into_iter().flatten();
    let mut names = required.filter_map(Value::as_str);
    match names.find(|name| !arguments.contains_key(*name)) {
        Some(missing) => Err(missing_argument(missing)),
        None => Ok(()),
    }
}

/// Takes out the null fields inside an argument, which the validator is to count as absent.
pub(crate) fn remove_nulls(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(fields) => {
            let properties = &schema["properties"];
            fields.retain(|name, field| !field.is_null() || properties.get(name).is_none());
            for (name, field) in fields {
                remove_nulls(field, &properties[name]);
            }
        }
        Value::Array(items) => {
            for item in items {
                remove_nulls(item, &schema["items"]);
            }
        }
        _ => {}
    }
}

/// The path and the text of the first of the innermost faults, which is the most specific.
pub(crate) fn innermost(error: &boon::ValidationError) -> (String, String) {
    if let Some(cause) = error.causes.first() {
        return innermost(cause);
    }
    let pointer = error.instance_location.to_string();
    let path = pointer.trim_start_matches('/');
    (path.into(), error.kind.to_string())
}

fn describe(error: &boon::ValidationError) -> String {
    let (argument, fault) = innermost(error);
    format!("The argument `{argument}` is not valid: {fault:.MAX_QUOTED_FAULT$}.")
}

/// Whether the schema constrains by no other keywords than these.
fn has_only(schema: &Value, keywords: &[&str]) -> bool {
    let Some(schema) = schema.as_object() else {
        return false;
    };
    let mut used = schema.keys().map(String::as_str);
    used.all(|keyword| keywords.contains(&keyword) || ANNOTATIONS.contains(&keyword))
}

/// True only if the value certainly fits; anything else is left to the full validator.
fn plainly_fits(value: &Value, schema: &Value) -> bool {
    match (schema["type"].as_str(), value) {
        (Some("string"), Value::String(text)) => {
            let length = text.chars().count() as f64;
            is_within(length, schema, "minLength", "maxLength")
        }
        (Some("integer"), Value::Number(number)) => {
            let small = number.as_i64().and_then(|whole| i32::try_from(whole).ok());
            small.is_some_and(|small| is_within(small.into(), schema, "minimum", "maximum"))
        }
        _ => false,
    }
}

/// Whether the schema has only the bounds under these two keywords, and the number keeps them.
fn is_within(number: f64, schema: &Value, least: &str, most: &str) -> bool {
    has_only(schema, &["type", least, most])
        && schema[least].as_f64().is_none_or(|least| number >= least)
        && schema[most].as_f64().is_none_or(|most| number <= most)
}

/// Gives a value the schema's type, where it plainly means the same.
fn coerce(value: &mut Value, schema: &Value) {
    let wanted = schema["type"].as_str().unwrap_or_default();
    if let (Value::String(text), "integer" | "number" | "boolean") = (&*value, wanted)
        && let Ok(parsed @ (Value::Number(_) | Value::Bool(_))) = crate::json::parse_str(text)
    {
        *value = parsed;
    }
    match (&*value, wanted) {
        (Value::Number(number), "integer") if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(exact_integer) {
                *value = whole.into();
            }
        }
        // `version: 8` is how models write it.
        (Value::Number(number), "string") => *value = number.to_string().into(),
        _ => {}
    }
}

fn exact_integer(number: f64) -> Option<i64> {
    let is_exact = number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER;
    is_exact.then_some(number as i64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn check(arguments: &Value) -> Result<Value, String> {
        let schema = json!({
            "type": "object",
            "properties": {
                "text": { "type": "string", "maxLength": 3 },
                "count": { "type": "integer", "minimum": 1 },
                "flag": { "type": "boolean" },
                "pet": { "type": "object", "properties": { "name": { "type": "string" } } },
            },
            "required": ["text"],
        });
        let arguments = arguments.as_object().unwrap().clone();
        Validator::default()
            .check(&schema, arguments)
            .map(Value::Object)
    }

    #[test]
    fn common_slips_are_mended() {
        let cases = [
            (json!({ "text": 8 }), json!({ "text": "8" })),
            (
                json!({ "text": "a", "count": null }),
                json!({ "text": "a" }),
            ),
            (
                json!({ "text": "a", "count": "3" }),
                json!({ "text": "a", "count": 3 }),
            ),
            (
                json!({ "text": "a", "count": 3.0 }),
                json!({ "text": "a", "count": 3 }),
            ),
            (
                json!({ "text": "a", "flag": "true" }),
                json!({ "text": "a", "flag": true }),
            ),
            (
                json!({ "text": "a", "pet": { "name": null } }),
                json!({ "text": "a", "pet": { "name": null } }),
            ),
        ];
        for (sent, given) in cases {
            assert_eq!(check(&sent), Ok(given), "{sent}");
        }
    }

    #[test]
    fn a_refusal_names_the_argument() {
        let cases = [
            (
                json!({ "txt": "a" }),
                "Unknown argument `txt`. This tool takes: text, count,",
            ),
            (json!({ "text": null }), "The argument `text` is required."),
            (
                json!({ "text": "four" }),
                "The argument `text` is not valid",
            ),
            (
                json!({ "text": "a", "count": 0 }),
                "The argument `count` is not valid",
            ),
            (
                json!({ "text": "a", "count": 1.5 }),
                "The argument `count` is not valid",
            ),
            (
                json!({ "text": "a", "pet": { "name": 1 } }),
                "The argument `pet/name` is not valid",
            ),
        ];
        for (sent, start) in cases {
            let refusal = check(&sent).unwrap_err();
            assert!(refusal.starts_with(start), "{refusal}");
        }
    }
}
