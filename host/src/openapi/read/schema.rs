//! Rewrites an OpenAPI schema in the plain JSON Schema that every MCP client accepts: no references, no
//! lists of types, and no array without items.
//!
//! ```text
//! { "type": ["array"] }                          { "type": "array", "items": {} }
//! { "allOf": [{ "$ref": "#/A" }, { ... }] }      one object, with the fields of both
//! ```

use super::document::{Document, Reach};
use super::json::{fields, has_string, items, strings};
use super::keywords::{self, Keywords};
use super::notes;
use super::nulls::{self, NULLABLE};
use super::subtypes::Family;
use anyhow::Result;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// While a schema is being merged, lists its private fields.
const HIDDEN: &str = "x-hidden";
/// While a schema is being merged, says that a part of it was not spelt out.
const INCOMPLETE: &str = "x-incomplete";
/// Past this many schemas the rest are cut short, so that references which multiply cost little.
const MAX_NODES: u32 = 3000;
/// Past this many, not even their types are looked for.
const HARD_MAX_NODES: u32 = 10 * MAX_NODES;
/// Bounds the recursion.
const MAX_NESTING: u32 = 64;

/// Converts the schemas of one operation, which share a budget.
pub struct Converter<'a> {
    document: &'a Document,
    /// The references being expanded, to find cycles.
    expanding: Vec<&'a str>,
    nodes: u32,
    nesting: u32,
    /// The fields that were left out because the API only writes them.
    pub read_only: BTreeSet<String>,
    /// The fields that name a subtype. The API reads them even if they are marked `readOnly`, as a property
    /// with no setter is.
    pub discriminators: BTreeSet<String>,
}

impl<'a> Converter<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            expanding: Vec::new(),
            nodes: 0,
            nesting: 0,
            read_only: BTreeSet::new(),
            discriminators: BTreeSet::new(),
        }
    }

    /// `depth` is how many levels of objects are spelt out.
    pub fn convert(&mut self, schema: &'a Value, depth: u32) -> Result<Value> {
        let mut converted = self.open_ended(schema, depth)?;
        if converted.contains_key("properties")
            && let Some(family) = Family::of(self.document, schema)
        {
            self.add_subtypes(&mut converted, &family, depth)?;
        }
        if nulls::is_allowed(self.document, schema) {
            converted.insert(NULLABLE.into(), true.into());
        }
        Ok(finished(converted))
    }

    /// Lets an object have the fields of any of its subtypes. None of those is required.
    fn add_subtypes(
        &mut self,
        object: &mut Keywords,
        family: &Family<'a>,
        depth: u32,
    ) -> Result<()> {
        for subtype in &family.subtypes {
            let mut converted = self.open_ended(subtype.schema, depth)?;
            if let Some(Value::Object(own)) = converted.shift_remove("properties")
                && let Some(Value::Object(all)) = object.get_mut("properties")
            {
                family.add_fields(all, own);
            }
            converted.retain(|key, _| matches!(key.as_str(), HIDDEN | INCOMPLETE));
            merge(object, converted);
        }
        if let Some(Value::Object(all)) = object.get_mut("properties") {
            family.list_tags(all);
        }
        Ok(())
    }

    /// A schema that more can still be merged into.
    fn open_ended(&mut self, schema: &'a Value, depth: u32) -> Result<Keywords> {
        self.nodes += 1;
        if self.nesting >= MAX_NESTING || self.nodes > HARD_MAX_NODES {
            return Ok(self.cut(schema));
        }
        let depth = if self.nodes > MAX_NODES { 0 } else { depth };
        self.nesting += 1;
        let converted = self.merged(schema, depth);
        self.nesting -= 1;
        converted
    }

    /// Stands for an object that is not spelt out. If it could carry a private field, it must be empty.
    fn cut(&self, schema: &Value) -> Keywords {
        let mut cut = Keywords::new();
        cut.insert("type".into(), "object".into());
        if self.document.reaches_private(schema, Reach::Fields) {
            cut.insert(HIDDEN.into(), json!([]));
        } else {
            cut.insert(INCOMPLETE.into(), true.into());
        }
        cut
    }

    /// What a schema refers to, what it combines and what it says itself, in that order.
    fn merged(&mut self, schema: &'a Value, depth: u32) -> Result<Keywords> {
        let mut converted = Keywords::new();
        if let Some(reference) = schema["$ref"].as_str() {
            if self.expanding.contains(&reference) {
                return Ok(self.cut(schema));
            }
            let target = self.document.target(reference)?;
            self.expanding.push(reference);
            converted = self.open_ended(target, depth)?;
            self.expanding.pop();
        }
        for part in items(&schema["allOf"]) {
            merge(&mut converted, self.open_ended(part, depth)?);
        }
        let options = keywords::options(schema);
        if let [only] = options[..] {
            merge(&mut converted, self.open_ended(only, depth)?);
        }
        merge(&mut converted, self.own(schema, depth)?);
        if options.len() > 1 && self.nodes <= MAX_NODES {
            return self.choice(converted, &options, depth);
        }
        Ok(converted)
    }

    /// A choice among `options`, each with its own copy of what they share.
    fn choice(
        &mut self,
        mut shared: Keywords,
        options: &[&'a Value],
        depth: u32,
    ) -> Result<Keywords> {
        // Inherited options are dropped, since copying them into each of these would multiply them.
        shared.shift_remove("anyOf");
        let mut converted_options = Vec::new();
        for &option in options {
            let mut converted = shared.clone();
            merge(&mut converted, self.open_ended(option, depth)?);
            converted_options.push(finished(converted));
        }
        // `oneOf` becomes `anyOf`, since options that were cut short may overlap.
        let mut choice = Keywords::new();
        choice.insert("anyOf".into(), converted_options.into());
        Ok(choice)
    }

    /// A schema's own keywords.
    fn own(&mut self, schema: &'a Value, depth: u32) -> Result<Keywords> {
        let mut own = keywords::flat(schema);
        if schema["items"].is_object() {
            own.insert("items".into(), self.convert(&schema["items"], depth)?);
        }
        if keywords::type_of(schema) == Some("object") {
            match depth.checked_sub(1) {
                Some(field_depth) => self.add_fields(&mut own, schema, field_depth)?,
                None => own.extend(self.cut(schema)),
            }
        }
        if let Some(required) = keywords::required(self.document, schema) {
            own.insert("required".into(), required);
        }
        Ok(own)
    }

    /// Adds the fields of an object that a caller may set, each converted to `depth`.
    fn add_fields(&mut self, own: &mut Keywords, object: &'a Value, depth: u32) -> Result<()> {
        let mut hidden = Vec::new();
        let mut shown = Map::new();
        for (name, field) in fields(&object["properties"]) {
            if self.document.reaches_private(field, Reach::Parts) {
                hidden.push(name.as_str());
            } else if field["readOnly"] == true && !self.discriminators.contains(name) {
                self.read_only.insert(name.clone());
            } else {
                shown.insert(name.clone(), self.convert(field, depth)?);
            }
        }
        if !hidden.is_empty() {
            own.insert(HIDDEN.into(), hidden.into());
        }
        let declares_fields = fields(&object["properties"]).next().is_some();
        if declares_fields {
            own.insert("properties".into(), shown.into());
        }
        let others = match &object["additionalProperties"] {
            Value::Bool(true) => Value::Bool(true),
            schema @ Value::Object(_) => self.convert(schema, depth)?,
            _ => return Ok(()),
        };
        own.insert("additionalProperties".into(), others);
        Ok(())
    }
}

/// Fields and lists of fields add up, a closed object stays closed, and otherwise the later keyword wins.
fn merge(into: &mut Keywords, from: Keywords) {
    for (key, value) in from {
        if let ("description", Some(text)) = (key.as_str(), value.as_str()) {
            notes::reword(into, text);
            continue;
        }
        match (into.get_mut(&key), value) {
            (Some(Value::Object(old)), Value::Object(new)) if key == "properties" => {
                old.extend(new);
            }
            (Some(Value::Array(old)), Value::Array(new)) if key == "required" || key == HIDDEN => {
                old.extend(new);
            }
            (Some(Value::Bool(false)), _) if key == "additionalProperties" => {}
            (_, value) => {
                into.insert(key, value);
            }
        }
    }
}

/// Closes a schema that nothing more will be merged into.
fn finished(mut converted: Keywords) -> Value {
    // A subtype inside its own base has only the fields that it adds, so it must take the others on trust.
    let is_incomplete = converted.shift_remove(INCOMPLETE).is_some();
    if is_incomplete && converted.contains_key("properties") {
        converted.insert("additionalProperties".into(), true.into());
    }
    // One part of an `allOf` may hide a field that another declares.
    if let Some(hidden) = converted.shift_remove(HIDDEN) {
        if let Some(Value::Object(declared)) = converted.get_mut("properties") {
            declared.retain(|name, _| !has_string(&hidden, name));
        }
        // An open object would let a private field through under its own name.
        converted.insert("additionalProperties".into(), false.into());
    }
    if converted.get("type").and_then(Value::as_str) == Some("array") {
        converted.entry("items").or_insert(json!({}));
    }
    if converted.contains_key("properties") {
        converted
            .entry("additionalProperties")
            .or_insert(false.into());
        require_only_declared(&mut converted);
    }
    converted.into()
}

/// A field that was left out cannot be demanded.
fn require_only_declared(object: &mut Keywords) {
    let listed = object.get("required").unwrap_or(&Value::Null);
    let required: BTreeSet<String> = strings(listed)
        .filter(|name| object["properties"].get(name).is_some())
        .map(String::from)
        .collect();
    if required.is_empty() {
        object.shift_remove("required");
    } else {
        object.insert("required".into(), json!(required));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closed(properties: Value) -> Value {
        json!({ "type": "object", "properties": properties, "additionalProperties": false })
    }

    #[test]
    fn a_schema_becomes_plain() {
        let document = Document::of(json!({
            "text": { "type": "string" },
            "node": { "properties": { "next": { "$ref": "#/node" } } },
        }));
        let text = json!({ "type": "string" });
        let number = json!({ "type": "number" });
        let secret = json!({ "x-mcp-private": true });
        for (schema, depth, expected) in [
            (json!({ "$ref": "#/text" }), 1, text.clone()),
            (
                json!({ "oneOf": [{ "type": "null" }, text] }),
                1,
                json!({ "type": "string", "nullable": true }),
            ),
            (
                json!({ "oneOf": [text, number] }),
                1,
                json!({ "anyOf": [text, number] }),
            ),
            (
                json!({ "format": "int32", "pattern": "^1$", "anyOf": [{ "type": "integer" }, text] }),
                1,
                json!({ "type": "integer", "format": "int32", "pattern": "^1$" }),
            ),
            (
                json!({ "type": "array" }),
                1,
                json!({ "type": "array", "items": {} }),
            ),
            (
                json!({ "$ref": "#/node" }),
                5,
                closed(json!({ "next": { "type": "object" } })),
            ),
            (
                json!({ "properties": { "a": text, "b": { "readOnly": true } }, "required": ["b"] }),
                1,
                closed(json!({ "a": text })),
            ),
            (
                json!({ "allOf": [{ "properties": { "a": secret } }, { "properties": { "a": text } }] }),
                1,
                closed(json!({})),
            ),
            (
                json!({ "properties": { "a": secret } }),
                0,
                json!({ "type": "object", "additionalProperties": false }),
            ),
        ] {
            let converted = Converter::new(&document).convert(&schema, depth).unwrap();
            assert_eq!(converted, expected, "{schema}");
        }
    }
}
