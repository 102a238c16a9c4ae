//! Turns an argument's value into the text of a path, a query, a header or a form, in OpenAPI's styles.

use crate::catalog::{Parameter, Place};
use crate::exact::Exact;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// All but the unreserved characters of RFC 3986.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// A name and its value, not yet escaped.
pub type Pair = (String, String);

/// A string as it is, and any other value as JSON.
pub fn text(value: &Exact) -> String {
    match value {
        Exact::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// As [`escape`], but for the slashes between the segments of a path.
pub fn escape_segments(path: &str) -> String {
    let segments: Vec<_> = path.split('/').map(escape).collect();
    segments.join("/")
}

/// The items of a list. Anything else is one item, and an object's is `name,value,name,value`.
pub fn items(value: &Exact) -> Vec<String> {
    match value {
        Exact::Array(items) => items.iter().map(text).collect(),
        Exact::Object(fields) => {
            let mut parts = Vec::new();
            for (name, value) in fields {
                parts.push(name.clone());
                parts.push(text(value));
            }
            vec![parts.join(",")]
        }
        _ => vec![text(value)],
    }
}

/// What would join the parts of a list or an object, if a part holds it too. The API could not tell those apart.
pub fn clashing_separator<'a>(parameter: &'a Parameter, value: &Exact) -> Option<&'a str> {
    let is_object = matches!(value, Exact::Object(_));
    let separator = match parameter.place {
        Place::Path | Place::Header => ",",
        _ if parameter.json || parameter.deep => return None,
        Place::Query | Place::Cookie if is_object => ",",
        _ => parameter.separator.as_deref()?,
    };
    let holds = |part: &Exact| text(part).contains(separator);
    let clashes = match value {
        Exact::Array(items) => items.iter().any(holds),
        Exact::Object(fields) => fields
            .iter()
            .any(|(name, field)| name.contains(separator) || holds(field)),
        _ => false,
    };
    clashes.then_some(separator)
}

/// The first key of an object that `name[key]=value` cannot carry. An API would read it as another key, or
/// as having no value: a `]` ends a key, and frameworks do not agree on how to write an object under one.
pub fn unfit_key<'a>(parameter: &Parameter, value: &'a Exact) -> Option<&'a str> {
    let Exact::Object(fields) = value else {
        return None;
    };
    let is_joined = matches!(parameter.place, Place::Path | Place::Header);
    if !parameter.deep || parameter.json || is_joined {
        return None;
    }
    let is_nested = |part: &Exact| matches!(part, Exact::Array(_) | Exact::Object(_));
    let is_flat = |field: &Exact| match field {
        Exact::Array(items) => !items.iter().any(is_nested),
        other => !is_nested(other),
    };
    let unfit = fields
        .iter()
        .find(|(key, field)| key.contains(']') || !is_flat(field));
    unfit.map(|(key, _)| key.as_str())
}

/// The names and values that an argument adds to a query or a form.
pub fn pairs(parameter: &Parameter, value: &Exact) -> Vec<Pair> {
    let name = &parameter.name;
    if parameter.json {
        return vec![(name.clone(), value.to_string())];
    }
    if parameter.deep
        && let Exact::Object(fields) = value
    {
        // Fields are spread only under the parameter's own name, so that they cannot pose as other parameters.
        let mut spread = Vec::new();
        for (key, field) in fields {
            for item in items(field) {
                spread.push((format!("{name}[{key}]"), item));
            }
        }
        return spread;
    }
    let items = items(value);
    match &parameter.separator {
        Some(separator) => vec![(name.clone(), items.join(separator))],
        None => items.into_iter().map(|item| (name.clone(), item)).collect(),
    }
}

/// Each pair as `name=value`, escaped, with `separator` between them.
pub fn form(pairs: &[Pair], separator: &str) -> String {
    let assignment = |(name, value): &Pair| format!("{}={}", escape(name), escape(value));
    let assignments: Vec<_> = pairs.iter().map(assignment).collect();
    assignments.join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_part_cannot_hold_what_separates_the_parts() {
        let repeated = Parameter::new(Place::Query, "p");
        let piped = Parameter {
            separator: Some("|".into()),
            ..repeated.clone()
        };
        let header = Parameter::new(Place::Header, "p");
        let field = Parameter::new(Place::Field, "p");
        let cases = [
            (&repeated, json!(["a,b"]), None),
            (&repeated, json!({ "a": "b,c" }), Some(",")),
            (&piped, json!(["a,b"]), None),
            (&piped, json!(["a|b"]), Some("|")),
            (&header, json!("a,b"), None),
            (&header, json!(["a,b"]), Some(",")),
            (&field, json!({ "a": "b,c" }), None),
        ];
        for (parameter, value, expected) in cases {
            let found = clashing_separator(parameter, &Exact::of(&value));
            assert_eq!(found, expected, "{value}");
        }
    }

    #[test]
    fn a_dictionary_in_a_query_holds_only_what_an_api_can_read_back() {
        let plain = Parameter::new(Place::Query, "p");
        let deep = Parameter {
            deep: true,
            ..plain.clone()
        };
        let cases = [
            (&deep, json!({ "a.b": 1, "c": ["d", "]"] }), None),
            (&deep, json!({ "a": 1, "b]c": 2 }), Some("b]c")),
            (&deep, json!({ "a": { "b": 1 } }), Some("a")),
            (&deep, json!({ "a": [[1]] }), Some("a")),
            (&plain, json!({ "b]c": 2 }), None),
        ];
        for (parameter, value, expected) in cases {
            let exact = Exact::of(&value);
            assert_eq!(unfit_key(parameter, &exact), expected, "{value}");
        }
    }

    #[test]
    fn each_style_gives_its_own_query() {
        let plain = Parameter::new(Place::Query, "p");
        let piped = Parameter {
            separator: Some("|".into()),
            ..plain.clone()
        };
        let deep = Parameter {
            deep: true,
            ..plain.clone()
        };
        let as_json = Parameter {
            json: true,
            ..plain.clone()
        };
        let cases = [
            (&plain, json!("a&b=c"), "p=a%26b%3Dc"),
            (&plain, json!([1, true]), "p=1&p=true"),
            (&plain, json!([]), ""),
            (&plain, json!({ "a": 1 }), "p=a%2C1"),
            (&piped, json!([1, 2]), "p=1%7C2"),
            (&deep, json!({ "a": 1 }), "p%5Ba%5D=1"),
            (&deep, json!({ "a": [1, 2] }), "p%5Ba%5D=1&p%5Ba%5D=2"),
            (&as_json, json!("a"), "p=%22a%22"),
        ];
        for (parameter, value, expected) in cases {
            assert_eq!(
                form(&pairs(parameter, &Exact::of(&value)), "&"),
                expected,
                "{value}"
            );
        }
    }
}
