//! What an operation's replies are: whether they stream, and what the marks in their schemas withhold.
//!
//! ```text
//! salary: { x-mcp-redact: true }                    withholds salary
//! { properties: {...}, x-mcp-redact: [salary] }     the same, said by the object
//! ```

use super::document::{Document, Reach};
use super::json::{fields, items, strings};
use super::marks::{REDACT, is_marked, is_private};
use serde_json::Value;
use std::collections::{BTreeSet, HashSet};

const STREAM_TYPES: [&str; 2] = ["text/event-stream", "multipart/x-mixed-replace"];
/// `properties` is walked field by field, and an example is data that only looks like a schema.
const NOT_WALKED: [&str; 3] = ["properties", "example", "examples"];

/// The names of the fields of an operation's replies, at any depth.
#[derive(Default)]
pub struct ReplyFields {
    pub withheld: BTreeSet<String>,
    /// These are declared with no mark. One that is withheld elsewhere is withheld everywhere.
    pub unmarked: BTreeSet<String>,
}

impl ReplyFields {
    pub fn of(document: &Document, operation: &Value) -> Self {
        let mut found = Self::default();
        if !document.has_marks {
            return found;
        }
        // A value, and whether it is part of a marked schema.
        let mut waiting = vec![(&operation["responses"], false)];
        let mut followed = HashSet::new();
        while let Some((value, is_inside_mark)) = waiting.pop() {
            let is_inside_mark = is_inside_mark || is_withheld(value);
            if let Some(reference) = value["$ref"].as_str()
                && followed.insert((reference, is_inside_mark))
                && let Ok(target) = document.target(reference)
            {
                waiting.push((target, is_inside_mark));
            }
            for subtype in document.subtypes(value) {
                if followed.insert((subtype.reference, is_inside_mark)) {
                    waiting.push((subtype.schema, is_inside_mark));
                }
            }

            let named = named_fields(value);
            for (name, field) in fields(&value["properties"]) {
                if is_inside_mark
                    || named.contains(&name.as_str())
                    || document.reaches(field, Reach::Parts, is_withheld)
                {
                    found.withheld.insert(name.clone());
                } else {
                    found.unmarked.insert(name.clone());
                    waiting.push((field, false));
                }
            }
            found.withheld.extend(named.into_iter().map(String::from));

            for (key, inner) in fields(value) {
                if !NOT_WALKED.contains(&key.as_str()) {
                    waiting.push((inner, is_inside_mark));
                }
            }
            for inner in items(value) {
                waiting.push((inner, is_inside_mark));
            }
        }
        found
    }
}

/// Whether the operation succeeds only with a reply that does not end.
pub fn is_stream(operation: &Value) -> bool {
    let mut media_types: Vec<&str> = strings(&operation["produces"]).collect();
    for reply in successes(operation) {
        media_types.extend(fields(&reply["content"]).map(|(name, _)| name.as_str()));
    }
    let streams = |name: &str| STREAM_TYPES.iter().any(|start| name.starts_with(start));
    !media_types.is_empty() && media_types.into_iter().all(streams)
}

/// Whether the whole of a successful reply is marked, which no list of fields can be sure to cover.
pub fn is_all_withheld(document: &Document, operation: &Value) -> bool {
    successes(operation).any(|reply| match document.public(reply) {
        Ok(Some(reply)) => has_withheld_schema(document, reply),
        Ok(None) => true,
        Err(_) => false,
    })
}

fn successes(operation: &Value) -> impl Iterator<Item = &Value> {
    fields(&operation["responses"])
        .filter(|(status, _)| status.starts_with('2'))
        .map(|(_, reply)| reply)
}

/// OpenAPI 3 has a schema for each media type, and Swagger 2 one for the reply.
fn has_withheld_schema(document: &Document, reply: &Value) -> bool {
    let is_whole = |form: &Value| document.reaches(&form["schema"], Reach::Parts, is_withheld);
    fields(&reply["content"]).any(|(_, form)| is_whole(form)) || is_whole(reply)
}

/// The fields of its own that a schema's `x-mcp-redact` names.
fn named_fields(schema: &Value) -> Vec<&str> {
    match schema[REDACT].as_str() {
        Some(name) if schema["properties"].get(name).is_some() => vec![name],
        _ => strings(&schema[REDACT]).collect(),
    }
}

/// Whether a schema is marked as a whole, and not only in some of its fields.
fn is_withheld(schema: &Value) -> bool {
    if is_private(schema) {
        return true;
    }
    is_marked(schema, REDACT) && !schema[REDACT].is_array() && named_fields(schema).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn replying(schema: &Value) -> Value {
        json!({ "responses": { "200": { "content": { "application/json": { "schema": schema } } } } })
    }

    #[test]
    fn each_form_of_mark_withholds_its_field() {
        let document = Document::of(json!({ "secret": { "x-mcp-private": true } }));
        for schema in [
            json!({ "properties": { "id": {}, "pay": { REDACT: true } } }),
            json!({ "properties": { "id": {}, "pay": { "$ref": "#/secret" } } }),
            json!({ "properties": { "id": {}, "pay": {} }, REDACT: ["pay"] }),
            json!({ "properties": { "id": {}, "pay": {} }, REDACT: "pay" }),
            json!({ "properties": { "id": { "properties": { "pay": { REDACT: true } } } } }),
        ] {
            let operation = replying(&schema);
            let found = ReplyFields::of(&document, &operation);
            assert_eq!(Vec::from_iter(found.withheld), ["pay"], "{schema}");
            assert_eq!(Vec::from_iter(found.unmarked), ["id"], "{schema}");
            assert!(!is_all_withheld(&document, &operation), "{schema}");
        }
    }

    #[test]
    fn a_mark_that_names_no_field_withholds_the_reply() {
        let document = Document::of(json!({}));
        for schema in [
            json!({ REDACT: true }),
            json!({ REDACT: "yes" }),
            json!({ "items": { "x-mcp-private": true } }),
        ] {
            assert!(is_all_withheld(&document, &replying(&schema)), "{schema}");
        }
    }

    #[test]
    fn an_operation_streams_if_all_its_media_types_do() {
        for (produces, expected) in [
            (json!(["text/event-stream; charset=utf-8"]), true),
            (json!(["text/event-stream", "application/json"]), false),
            (json!([]), false),
        ] {
            assert_eq!(is_stream(&json!({ "produces": produces })), expected);
        }
    }
}
