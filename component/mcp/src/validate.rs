//! Checks a call's arguments against its tool's JSON Schema.

use crate::tool::Arguments;
use serde_json::Value;
use std::cell::OnceCell;

/// Compiles its schema only if a call needs it. Compiling costs milliseconds, which an edge instance
/// would pay on every request, so arguments that are plain strings or integers are checked directly.
#[derive(Default)]
pub struct Validator(OnceCell<Result<(boon::Schemas, boon::SchemaIndex), String>>);

impl Validator {
    /// The arguments as the tool should see them, or what is wrong with them.
    pub fn check(&self, schema: &Value, mut arguments: Arguments) -> Result<Arguments, String> {
        let none = Arguments::new();
        let properties = schema["properties"].as_object().unwrap_or(&none);
        if let Some(unknown) = arguments
            .keys()
            .find(|name| !properties.contains_key(*name))
        {
            let known: Vec<_> = properties.keys().map(String::as_str).collect();
            let known = if known.is_empty() {
                "no arguments".into()
            } else {
                known.join(", ")
            };
            return Err(format!(
                "Unknown argument `{unknown:.80}`. This tool takes: {known}."
            ));
        }
        // Clients send null for "not given", and numbers and booleans as strings.
        arguments.retain(|_, value| !value.is_null());
        let mut required = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        if let Some(missing) = required.find(|name| !arguments.contains_key(*name)) {
            return Err(format!("The argument `{missing}` is required."));
        }
        let mut is_settled = has_only(
            schema,
            &["type", "properties", "required", "additionalProperties"],
        );
        for (name, value) in &mut arguments {
            coerce(value, &properties[name]);
            is_settled &= plainly_fits(value, &properties[name]);
        }
        if is_settled {
            return Ok(arguments);
        }
        let (schemas, index) = self
            .0
            .get_or_init(|| compile(schema))
            .as_ref()
            .map_err(String::clone)?;
        schemas
            .validate(
                &without_nulls(Value::Object(arguments.clone()), schema),
                *index,
            )
            .map_err(|error| describe(&error))?;
        Ok(arguments)
    }
}

/// A portable schema cannot say that a field may be null, so a null inside an argument counts as absent.
/// It is still sent, so that what an API returned can be given back to it.
fn without_nulls(value: Value, schema: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, value)| {
                !value.is_null() || schema["properties"].get(name).is_none()
            });
            kept.map(|(name, value)| {
                (
                    name.clone(),
                    without_nulls(value, &schema["properties"][&name]),
                )
            })
            .collect()
        }
        Value::Array(items) => items
            .into_iter()
            .map(|item| without_nulls(item, &schema["items"]))
            .collect(),
        other => other,
    }
}

pub fn compile(schema: &Value) -> Result<(boon::Schemas, boon::SchemaIndex), String> {
    const NAME: &str = "urn:tool:input";
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    // No loader, so a `$ref` can reach nothing outside the schema.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    let invalid = |error| format!("The tool's input schema is not valid: {error:#}");
    compiler
        .add_resource(NAME, schema.clone())
        .map_err(invalid)?;
    let index = compiler.compile(NAME, &mut schemas).map_err(invalid)?;
    Ok((schemas, index))
}

fn describe(error: &boon::ValidationError) -> String {
    match error.causes.first() {
        Some(cause) => describe(cause),
        None => {
            let (place, fault) = (error.instance_location.to_string(), error.kind.to_string());
            format!(
                "The argument `{}` is not valid: {fault:.300}.",
                place.trim_start_matches('/')
            )
        }
    }
}

fn has_only(schema: &Value, keywords: &[&str]) -> bool {
    let is_known =
        |key: &String| keywords.contains(&key.as_str()) || key == "description" || key == "default";
    schema
        .as_object()
        .is_some_and(|schema| schema.keys().all(is_known))
}

/// True only if the value certainly fits; anything else is left to the full validator.
fn plainly_fits(value: &Value, schema: &Value) -> bool {
    let within = |number: f64, least: &str, most: &str| {
        has_only(schema, &["type", least, most])
            && schema[least].as_f64().is_none_or(|least| number >= least)
            && schema[most].as_f64().is_none_or(|most| number <= most)
    };
    match (schema["type"].as_str(), value) {
        (Some("string"), Value::String(text)) => {
            within(text.chars().count() as f64, "minLength", "maxLength")
        }
        (Some("integer"), Value::Number(number)) => number
            .as_i64()
            .and_then(|n| i32::try_from(n).ok())
            .is_some_and(|n| within(n.into(), "minimum", "maximum")),
        _ => false,
    }
}

fn coerce(value: &mut Value, schema: &Value) {
    let wanted = schema["type"].as_str().unwrap_or_default();
    if let (Value::String(text), "integer" | "number" | "boolean") = (&*value, wanted)
        && let Ok(parsed @ (Value::Number(_) | Value::Bool(_))) = serde_json::from_str(text)
    {
        *value = parsed;
    }
    match (&*value, wanted) {
        (Value::Number(number), "integer") if number.is_f64() => {
            if let Some(whole) = number
                .as_f64()
                .filter(|n| n.fract() == 0.0 && n.abs() < 9e15)
            {
                *value = (whole as i64).into();
            }
        }
        // `version: 8` is how models write it.
        (Value::Number(number), "string") => *value = number.to_string().into(),
        _ => {}
    }
}
