//! Polymorphic types. NSwag and Swashbuckle may name a type's subtypes only in its discriminator's mapping:
//!
//! ```text
//! Parcel   { label, kind }, and `kind: box` maps to Box
//! Box      Parcel, and { height }
//! ```
//!
//! Where a `Parcel` is wanted, the fields of each subtype are then offered too: label, kind and height.

use super::document::{Document, MAX_REFERENCE_CHAIN, Reach, Subtype};
use super::json::items;
use super::keywords::{self, Keywords};
use super::notes::Note;
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashSet};
use std::ptr;

/// The subtypes that may stand in for a type.
pub struct Family<'a> {
    /// The field that names the subtype.
    discriminator: &'a str,
    pub subtypes: Vec<Subtype<'a>>,
    /// The type has no instances of its own, so only a subtype's tag is valid.
    is_abstract: bool,
}

impl<'a> Family<'a> {
    /// `None` if the type that `schema` stands for has no public subtypes.
    pub fn of(document: &'a Document, schema: &'a Value) -> Option<Self> {
        let wanted = unwrapped(document, schema)?;
        let mut ancestors = lineage(document, wanted).into_iter();
        let base = ancestors.find(|ancestor| ancestor["discriminator"]["mapping"].is_object())?;
        let mut subtypes = document.subtypes(base);
        subtypes.retain(|subtype| !document.reaches_private(subtype.schema, Reach::Parts));
        if !ptr::eq(base, wanted) {
            // The mapping is of a whole hierarchy, and only one branch of it is wanted.
            subtypes.retain(|subtype| {
                let mut ancestors = lineage(document, subtype.schema).into_iter();
                ancestors.any(|ancestor| ptr::eq(ancestor, wanted))
            });
        }
        if subtypes
            .iter()
            .all(|subtype| ptr::eq(subtype.schema, wanted))
        {
            return None;
        }
        Some(Self {
            discriminator: discriminator_of(base)?,
            subtypes,
            is_abstract: wanted["x-abstract"] == true,
        })
    }

    /// Adds the converted fields of a subtype to those of the type. A field that two subtypes declare
    /// differently takes either form.
    pub fn add_fields(&self, all: &mut Keywords, of_subtype: Keywords) {
        for (name, field) in of_subtype {
            match all.get_mut(&name) {
                None => {
                    all.insert(name, field);
                }
                Some(_) if name == self.discriminator => {}
                Some(known) if *known == field || items(&known["anyOf"]).contains(&field) => {}
                Some(known) => {
                    if known.get("anyOf").is_none() {
                        let earlier = known.take();
                        *known = json!({ "anyOf": [earlier] });
                    }
                    if let Some(Value::Array(options)) = known.get_mut("anyOf") {
                        options.push(field);
                    }
                }
            }
        }
    }

    /// Says in the discriminator's own schema, among the converted `fields`, which tags there are.
    pub fn list_tags(&self, fields: &mut Keywords) {
        let tags: Vec<_> = self.subtypes.iter().map(|subtype| subtype.tag).collect();
        let field = fields
            .entry(self.discriminator)
            .or_insert(json!({ "type": "string" }));
        if field.get("enum").is_some() {
            return;
        }
        if self.is_abstract && field["type"] == "string" {
            field["enum"] = json!(tags);
        } else if let Value::Object(field) = field {
            Note::Subtypes.add(field, &format!("{}.", tags.join(", ")));
        }
    }
}

/// The name of each discriminator in a body, at any depth. A tool's schema may stop short of some.
pub fn discriminators(document: &Document, body: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    document.search(body, Reach::Fields, |schema| {
        names.extend(discriminator_of(schema).map(String::from));
        false
    });
    names
}

/// In Swagger 2, a discriminator is only the field's name.
fn discriminator_of(schema: &Value) -> Option<&str> {
    let discriminator = &schema["discriminator"];
    discriminator["propertyName"]
        .as_str()
        .or(discriminator.as_str())
}

/// The type behind any references, and behind the wrappers that only describe it or let it be null.
fn unwrapped<'a>(document: &'a Document, mut schema: &'a Value) -> Option<&'a Value> {
    for _ in 0..MAX_REFERENCE_CHAIN {
        if let Some(reference) = schema["$ref"].as_str() {
            schema = document.target(reference).ok()?;
            continue;
        }
        let mut parts = keywords::options(schema);
        parts.extend(items(&schema["allOf"]));
        let has_own = schema.get("properties").is_some() || schema.get("discriminator").is_some();
        match parts[..] {
            [only] if !has_own => schema = only,
            _ => return Some(schema),
        }
    }
    None
}

/// A type, and all that it inherits from.
fn lineage<'a>(document: &'a Document, schema: &'a Value) -> Vec<&'a Value> {
    let mut found = Vec::new();
    let mut waiting = vec![schema];
    let mut followed = HashSet::new();
    while let Some(schema) = waiting.pop() {
        found.push(schema);
        if let Some(reference) = schema["$ref"].as_str()
            && followed.insert(reference)
        {
            waiting.extend(document.target(reference).ok());
        }
        waiting.extend(items(&schema["allOf"]));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> Value {
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn document() -> Document {
        let mapping =
            json!({ "bag": "Bag", "box": "#/definitions/Box", "safe": "Safe", "tin": "Tin" });
        Document::of(json!({ "definitions": {
            "Parcel": { "discriminator": { "propertyName": "kind", "mapping": mapping } },
            "Bag": { "allOf": [named("Parcel"), {}] },
            "Box": { "allOf": [named("Parcel"), {}] },
            "Safe": { "allOf": [named("Parcel"), {}], "x-mcp-private": true },
            "Tin": { "allOf": [named("Box"), {}] },
        } }))
    }

    #[test]
    fn a_family_is_the_public_part_of_a_branch() {
        let document = document();
        for (schema, expected) in [
            (named("Parcel"), "bag box tin"),
            (
                json!({ "oneOf": [{ "type": "null" }, named("Box")] }),
                "box tin",
            ),
            (named("Bag"), ""),
        ] {
            let family = Family::of(&document, &schema);
            let subtypes = family.map(|family| family.subtypes).unwrap_or_default();
            let tags: Vec<_> = subtypes.iter().map(|subtype| subtype.tag).collect();
            assert_eq!(tags.join(" "), expected, "{schema}");
        }
    }

    #[test]
    fn a_discriminator_is_found_at_any_depth() {
        let body = json!({ "properties": { "load": { "items": named("Tin") } } });
        assert_eq!(Vec::from_iter(discriminators(&document(), &body)), ["kind"]);
    }
}
