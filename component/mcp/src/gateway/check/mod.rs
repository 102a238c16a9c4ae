//! Checks the arguments of a call to an API against its tool's schema, and rounds no number in doing so.
//!
//! ```text
//! schema  price: number, count: integer, note: string or null, label: string
//! given   {"price": 1.10, "count": "3", "note": null, "label": null}
//! sent    {"price": 1.10, "count": 3, "note": null}
//! ```
//!
//! The JSON Schema library works on floats and knows nothing of .NET's forms, so [`walk`] checks the
//! structure and [`scalars`] the numbers. Only the rest goes to the [`library`].

mod fault;
mod library;
mod scalars;
mod walk;

pub use library::Library;

use crate::catalog::{Operation, Place};
use crate::exact::{Exact, Fields};
use crate::validate::{missing_argument, unknown_argument};
use serde_json::Value;
use walk::{LeftOut, Walk};

const MERGE_PATCH: &str = "application/merge-patch+json";

/// Arguments that fit their schema.
pub struct Checked {
    pub arguments: Fields,
    /// What the caller may expect to have been stored, though it is not sent.
    pub not_sent: Vec<String>,
}

/// The arguments as the API should get them, or what is wrong with them.
pub fn check(
    operation: &Operation,
    schema: &Value,
    library: &Library,
    given: Fields,
) -> Result<Checked, String> {
    // In a merge patch, null removes a field, whatever the field's type.
    let is_merge_patch = operation.body.as_deref() == Some(MERGE_PATCH);
    let mut walk = Walk {
        library,
        root: schema,
        keeps_null_fields: is_merge_patch || !operation.declares_nulls,
        read_only: &operation.read_only,
        left_out: Vec::new(),
    };
    let mut arguments = Fields::new();
    for (name, mut value) in given {
        let Some(own_schema) = schema["properties"].get(&name) else {
            if walk.leaves_out(&name) {
                continue;
            }
            return Err(unknown_argument(&name, schema));
        };
        if value == Exact::Null {
            let place = operation.arguments.get(&name).map(|route| route.place);
            let is_field = place == Some(Place::Field);
            let is_allowed = can_carry_null(operation, &name) && walk.allows_null(own_schema);
            if is_allowed || (is_field && is_merge_patch) {
                arguments.push((name, value));
            } else if is_field {
                walk.left_out.push(LeftOut::Null(name));
            }
            continue;
        }
        scalars::mend(&mut value, without_null(own_schema));
        let fitted = walk.fit(&mut value, own_schema);
        fitted.map_err(|fault| fault.under(&name).to_string())?;
        arguments.push((name, value));
    }
    if let Some(missing) = walk::first_missing(&arguments, schema) {
        return Err(missing_argument(missing));
    }
    check_together(&arguments, schema, library)?;

    let mut not_sent = Vec::new();
    for field in walk.left_out {
        let note = match field {
            LeftOut::ReadOnly(name) => format!("`{name}`, which is read-only"),
            // Here the field keeps its old value, though the caller may have meant to clear it.
            LeftOut::Null(name) if operation.method == "PATCH" => {
                format!("`{name}`, which cannot be null")
            }
            LeftOut::Null(_) => continue,
        };
        if !not_sent.contains(&note) {
            not_sent.push(note);
        }
    }
    Ok(Checked {
        arguments,
        not_sent,
    })
}

/// Only JSON has a way to say null.
fn can_carry_null(operation: &Operation, argument: &str) -> bool {
    let Some(route) = operation.arguments.get(argument) else {
        return false;
    };
    let is_json = match route.place {
        Place::Field | Place::Body => operation.has_json_body(),
        _ => route.json,
    };
    is_json && operation.declares_nulls
}

/// The `X` of `anyOf: [X, null]`, or else the schema itself.
fn without_null(schema: &Value) -> &Value {
    match schema["anyOf"].as_array().map(Vec::as_slice) {
        Some([other, null]) if null["type"] == "null" => other,
        _ => schema,
    }
}

/// Checks what a hand-edited schema demands of several arguments at once, such as `dependentRequired`.
fn check_together(
    arguments: &[(String, Exact)],
    schema: &Value,
    library: &Library,
) -> Result<(), String> {
    const EACH_ALONE: [&str; 4] = ["type", "properties", "required", "additionalProperties"];
    let keywords = schema.as_object().into_iter().flatten();
    let mut names = keywords.map(|(name, _)| name.as_str());
    if names.all(|name| EACH_ALONE.contains(&name)) {
        return Ok(());
    }
    let mut together = schema.clone();
    if let Some(keywords) = together.as_object_mut() {
        // The copy is no schema of its own, so its references still lead into the original.
        keywords.retain(|name, _| !matches!(name.as_str(), "$id" | "$schema" | "$defs"));
    }
    if let Some(Value::Object(properties)) = together.get_mut("properties") {
        for already_checked in properties.values_mut() {
            *already_checked = Value::Bool(true);
        }
    }
    let rounded = Exact::Object(arguments.to_vec()).rounded();
    let checked = library.check_part(&rounded, &together, schema);
    checked.map_err(|fault| fault.to_string())
}

#[cfg(test)]
mod tests;
