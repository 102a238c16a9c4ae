//! Types, listed values, bounds and sizes. Numbers are compared by their digits.

use super::fault::Problem;
use crate::exact::{Decimal, Exact};
use serde_json::{Number, Value};
use std::cmp::Ordering;

/// Each bound, the side of it on which a number must lie, whether it may be equal, and how that is said.
const BOUNDS: [(&str, Ordering, bool, &str); 4] = [
    ("minimum", Ordering::Greater, true, "at least"),
    ("maximum", Ordering::Less, true, "at most"),
    ("exclusiveMinimum", Ordering::Greater, false, "more than"),
    ("exclusiveMaximum", Ordering::Less, false, "less than"),
];

/// A pattern beside a number's type says that the number may come as a string of that pattern.
pub fn takes_quoted_number(schema: &Value) -> bool {
    matches!(schema["type"].as_str(), Some("integer" | "number")) && schema["pattern"].is_string()
}

/// The number that a value stands for under a schema, and its text.
fn number_in<'a>(value: &'a Exact, schema: &Value) -> Option<(Decimal, &'a str)> {
    let text = match value {
        Exact::Number(text) => text,
        Exact::String(text) if takes_quoted_number(schema) => text,
        _ => return None,
    };
    Some((Decimal::parse(text)?, text.as_str()))
}

/// Checks `type`, `enum` and the keywords of numbers.
pub fn check(value: &Exact, schema: &Value) -> Result<(), Problem> {
    let found = number_in(value, schema);
    let number = found.as_ref().map(|(number, _)| number);
    if let Some(wanted) = schema["type"].as_str()
        && !has_type(value, number, wanted)
    {
        return Err(Problem::Type(wanted.into()));
    }
    if let Some(listed) = schema["enum"].as_array()
        && !is_listed(value, number, listed)
    {
        return Err(Problem::NotListed(schema["enum"].to_string()));
    }
    match &found {
        Some((number, text)) => check_number(number, text, schema),
        None => Ok(()),
    }
}

fn has_type(value: &Exact, number: Option<&Decimal>, wanted: &str) -> bool {
    match wanted {
        "number" => number.is_some(),
        "integer" => number.is_some_and(Decimal::is_whole),
        "null" => matches!(value, Exact::Null),
        "boolean" => matches!(value, Exact::Bool(_)),
        "string" => matches!(value, Exact::String(_)),
        "array" => matches!(value, Exact::Array(_)),
        "object" => matches!(value, Exact::Object(_)),
        _ => false,
    }
}

fn is_listed(value: &Exact, number: Option<&Decimal>, listed: &[Value]) -> bool {
    let Some(number) = number else {
        return listed.contains(&value.rounded());
    };
    let mut numbers = listed.iter().filter_map(Value::as_number);
    numbers.any(|listed| decimal_of(listed) == *number)
}

fn check_number(number: &Decimal, text: &str, schema: &Value) -> Result<(), Problem> {
    for (keyword, side, may_be_equal, relation) in BOUNDS {
        let Some(bound) = schema[keyword].as_number() else {
            continue;
        };
        let order = compare_with_bound(number, text, bound);
        let is_within = order == side || (may_be_equal && order.is_eq());
        if !is_within {
            let limit = bound.to_string();
            return Err(Problem::Range { relation, limit });
        }
    }
    if let Some(step) = schema["multipleOf"].as_number()
        && !number.is_multiple_of(&decimal_of(step))
    {
        return Err(Problem::Range {
            relation: "a multiple of",
            limit: step.to_string(),
        });
    }
    Ok(())
}

/// A catalog holds a long bound as a float, which stands for every number that rounds to it.
fn compare_with_bound(number: &Decimal, text: &str, bound: &Number) -> Ordering {
    let exact_bound = decimal_of(bound);
    let may_be_rounded = bound.is_f64() && exact_bound.significant_digits() > f64::DIGITS as usize;
    if may_be_rounded && text.parse::<f64>().ok() == bound.as_f64() {
        return Ordering::Equal;
    }
    number.compare(&exact_bound)
}

fn decimal_of(number: &Number) -> Decimal {
    Decimal::parse(&number.to_string()).expect("a number is displayed as JSON")
}

/// Checks the length of a string, a list or an object against the keywords `least` and `most`.
pub fn check_size(
    size: usize,
    schema: &Value,
    [least, most]: [&str; 2],
    unit: &'static str,
) -> Result<(), Problem> {
    let size = size as u64;
    // A schema may write a size as `10.0`.
    let limit_of = |keyword: &str| schema[keyword].as_f64().map(|limit| limit as u64);
    let (relation, limit) = match (limit_of(least), limit_of(most)) {
        (Some(least), _) if size < least => ("at least", least),
        (_, Some(most)) if size > most => ("at most", most),
        _ => return Ok(()),
    };
    Err(Problem::Size {
        relation,
        limit,
        unit,
    })
}

/// Gives an argument the schema's type, where it plainly means the same. Clients send numbers and booleans
/// as strings, and models write `version: 8`.
pub fn mend(value: &mut Exact, schema: &Value) {
    let wanted = schema["type"].as_str().unwrap_or_default();
    if let (Exact::String(text), "integer" | "number" | "boolean") = (&*value, wanted)
        && !takes_quoted_number(schema)
        && let Some(parsed @ (Exact::Number(_) | Exact::Bool(_))) = Exact::parse(text.as_bytes())
    {
        *value = parsed;
    }
    let Exact::Number(text) = &*value else {
        return;
    };
    if wanted == "string" {
        *value = Exact::String(text.clone());
    } else if wanted == "integer"
        && text.contains(['.', 'e', 'E'])
        && let Some(integer) = Decimal::parse(text).and_then(|number| number.as_integer())
    {
        // .NET refuses `3.0` for an `int`.
        *value = Exact::Number(integer);
    }
}
