//! Finds what the marks in an operation's reply schemas withhold.

use super::document::{Document, fields, is_marked, is_private, items};
use serde_json::Value;
use std::collections::{BTreeSet, HashSet};

const REDACT: &str = "x-mcp-redact";

/// The names of the fields of an operation's replies, at any depth.
#[derive(Default)]
pub struct Fields {
    pub withheld: BTreeSet<String>,
    /// These are declared with no mark. One that is withheld elsewhere is withheld everywhere.
    pub unmarked: BTreeSet<String>,
}

/// The fields of its own that a schema's `x-mcp-redact` names.
fn named(schema: &Value) -> impl Iterator<Item = &str> {
    let one = schema[REDACT]
        .as_str()
        .filter(|name| schema["properties"].get(name).is_some());
    items(&schema[REDACT])
        .iter()
        .filter_map(Value::as_str)
        .chain(one)
}

fn is_withheld(schema: &Value) -> bool {
    is_private(schema)
        || (is_marked(schema, REDACT)
            && !schema[REDACT].is_array()
            && named(schema).next().is_none())
}

/// Whether the whole of a successful reply is marked, which no list of fields can be sure to cover.
pub fn is_all_withheld(document: &Document, operation: &Value) -> bool {
    let mut successes =
        fields(&operation["responses"]).filter(|(status, _)| status.starts_with('2'));
    successes.any(|(_, reply)| match document.public(reply) {
        Ok(Some(reply)) => {
            let mut forms = fields(&reply["content"])
                .map(|(_, form)| form)
                .chain([reply]);
            forms.any(|form| document.reaches(&form["schema"], false, is_withheld))
        }
        private => private.is_ok(),
    })
}

impl Fields {
    pub fn of(document: &Document, operation: &Value) -> Self {
        // A value, and whether it is part of a marked schema.
        let (mut waiting, mut seen, mut found) = (
            vec![(&operation["responses"], false)],
            HashSet::new(),
            Self::default(),
        );
        while let Some((value, is_inside)) = waiting.pop().filter(|_| document.has_marks) {
            let is_inside = is_inside || is_withheld(value);
            let reference = value["$ref"]
                .as_str()
                .filter(|reference| seen.insert((*reference, is_inside)));
            waiting.extend(
                reference.and_then(|reference| Some((document.target(reference).ok()?, is_inside))),
            );
            for (name, field) in fields(&value["properties"]) {
                if is_inside
                    || named(value).any(|own| own == name)
                    || document.reaches(field, false, is_withheld)
                {
                    found.withheld.insert(name.clone());
                } else {
                    found.unmarked.insert(name.clone());
                    waiting.push((field, false));
                }
            }
            found.withheld.extend(named(value).map(Into::into));
            let others = fields(value)
                .filter(|(key, _)| !["properties", "example", "examples"].contains(&key.as_str()));
            waiting.extend(
                others
                    .map(|(_, inner)| inner)
                    .chain(items(value))
                    .map(|inner| (inner, is_inside)),
            );
        }
        found
    }
}
