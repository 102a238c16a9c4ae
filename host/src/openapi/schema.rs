//! Rewrites an OpenAPI schema in the plain JSON Schema that every MCP client accepts: no references, no
//! lists of types, and no array without items.

use super::document::{Document, fields, items};
use anyhow::Result;
use serde_json::{Map, Value, json};

#[rustfmt::skip]
const KEPT: [&str; 13] = [
    "default", "format", "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems",
    "uniqueItems", "minProperties", "maxProperties", "pattern",
];
/// Of several types, the most specific: .NET lists `string` beside every number.
const TYPES: [&str; 6] = ["object", "array", "integer", "number", "boolean", "string"];
/// While a schema is being merged, lists its private fields.
const HIDDEN: &str = "x-hidden";
/// Past this many schemas the rest are cut short, so that references which multiply cost little.
const MAX_NODES: u32 = 3000;

pub struct Converter<'a> {
    document: &'a Document,
    /// The references being expanded, to find cycles.
    open: Vec<&'a str>,
    nodes: u32,
    nesting: u32,
}

impl<'a> Converter<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            open: Vec::new(),
            nodes: 0,
            nesting: 0,
        }
    }

    /// `depth` is how many levels of objects are spelt out.
    pub fn convert(&mut self, schema: &'a Value, depth: u32) -> Result<Value> {
        Ok(finished(self.open_ended(schema, depth)?))
    }

    /// A schema that more can still be merged into.
    fn open_ended(&mut self, schema: &'a Value, depth: u32) -> Result<Map<String, Value>> {
        (self.nodes, self.nesting) = (self.nodes + 1, self.nesting + 1);
        let converted = if self.nesting > 64 || self.nodes > 10 * MAX_NODES {
            Ok(self.cut(schema))
        } else {
            self.merged(schema, if self.nodes > MAX_NODES { 0 } else { depth })
        };
        self.nesting -= 1;
        converted
    }

    /// Stands for an object that is not spelt out. If it could carry a private field, it must be empty.
    fn cut(&self, schema: &Value) -> Map<String, Value> {
        let mut cut = Map::from_iter([("type".into(), "object".into())]);
        cut.extend(
            self.document
                .reaches_private(schema, true)
                .then(|| ("additionalProperties".into(), false.into())),
        );
        cut
    }

    fn merged(&mut self, schema: &'a Value, depth: u32) -> Result<Map<String, Value>> {
        let mut converted = Map::new();
        if let Some(reference) = schema["$ref"].as_str() {
            if self.open.contains(&reference) {
                return Ok(self.cut(schema));
            }
            self.open.push(reference);
            converted = self.open_ended(self.document.target(reference)?, depth)?;
            self.open.pop();
        }
        let options: Vec<_> = items(&schema["oneOf"])
            .iter()
            .chain(items(&schema["anyOf"]))
            .filter(|option| option["type"] != "null")
            .collect();
        for part in items(&schema["allOf"])
            .iter()
            .chain(options.iter().copied().filter(|_| options.len() == 1))
        {
            merge(&mut converted, self.open_ended(part, depth)?);
        }
        merge(&mut converted, self.own(schema, depth)?);
        if options.len() > 1 && self.nodes <= MAX_NODES {
            // `oneOf` becomes `anyOf`, since options that were cut short may overlap.
            // Inherited options are dropped, since copying them into each of these would multiply them.
            converted.shift_remove("anyOf");
            let shared = std::mem::take(&mut converted);
            let mut all = Vec::new();
            for option in options {
                let mut own = shared.clone();
                merge(&mut own, self.open_ended(option, depth)?);
                all.push(finished(own));
            }
            converted.insert("anyOf".into(), all.into());
        }
        Ok(converted)
    }

    /// A schema's own keywords.
    fn own(&mut self, schema: &'a Value, depth: u32) -> Result<Map<String, Value>> {
        let is_kept =
            |(key, value): &(&String, &Value)| KEPT.contains(&key.as_str()) && !value.is_null();
        let mut own: Map<_, _> = fields(schema)
            .filter(is_kept)
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        for (_, value) in own.iter_mut().filter(|(key, _)| key.starts_with('m')) {
            // A bound in quotes is a common slip of hand-written YAML.
            *value = value
                .as_str()
                .and_then(|text| serde_json::from_str(text).ok())
                .unwrap_or(value.take());
        }
        let implied = [("properties", "object"), ("items", "array")]
            .into_iter()
            .find(|(key, _)| schema.get(key).is_some())
            .map(|(_, kind)| kind);
        let kind = TYPES
            .into_iter()
            .find(|kind| schema["type"] == *kind || items(&schema["type"]).contains(&json!(kind)))
            .or(implied);
        // With no format to say which is meant, several types are a real choice.
        let choice: Vec<_> = items(&schema["type"])
            .iter()
            .filter(|kind| {
                ["string", "integer", "number", "boolean"]
                    .contains(&kind.as_str().unwrap_or_default())
            })
            .map(|kind| json!({ "type": kind }))
            .collect();
        match choice.len() > 1 && schema.get("format").or(schema.get("pattern")).is_none() {
            true => drop(own.insert("anyOf".into(), choice.into())),
            false => own.extend(kind.map(|kind| ("type".into(), kind.into()))),
        }
        own.extend(
            schema["description"]
                .as_str()
                .map(|text| ("description".into(), format!("{:.400}", text.trim()).into())),
        );
        // A pattern beside a number is for its string form, and some use syntax that only .NET has.
        let is_usable = |pattern: &Value| {
            kind == Some("string") && mcp::validate::compile(&json!({ "pattern": pattern })).is_ok()
        };
        own.retain(|key, value| key != "pattern" || is_usable(value));
        for (exclusive, inclusive) in [
            ("exclusiveMinimum", "minimum"),
            ("exclusiveMaximum", "maximum"),
        ] {
            let bound = if schema[exclusive] == true {
                own.shift_remove(inclusive)
            } else {
                schema
                    .get(exclusive)
                    .filter(|bound| bound.is_number())
                    .cloned()
            };
            own.extend(bound.map(|bound| (exclusive.into(), bound)));
        }
        let mut values: Vec<_> = items(&schema["enum"])
            .iter()
            .chain(schema.get("const"))
            .filter(|value| !value.is_null())
            .cloned()
            .collect();
        values.dedup();
        if let Some(first) = values.first() {
            own.entry("type").or_insert(
                if first.is_string() {
                    "string"
                } else if first.is_boolean() {
                    "boolean"
                } else {
                    "number"
                }
                .into(),
            );
            own.insert("enum".into(), values.into());
        }
        if let Some(item) = schema.get("items").filter(|item| item.is_object()) {
            own.insert("items".into(), self.convert(item, depth)?);
        }
        if kind == Some("object") && depth == 0 {
            own.extend(self.cut(schema));
        } else if kind == Some("object") {
            let mut properties = Map::new();
            let (hidden, shown): (Vec<_>, Vec<_>) = fields(&schema["properties"])
                .partition(|(_, property)| self.document.reaches_private(property, false));
            own.extend((!hidden.is_empty()).then(|| {
                (
                    HIDDEN.into(),
                    hidden.iter().map(|(name, _)| name.as_str()).collect(),
                )
            }));
            for (name, property) in shown
                .into_iter()
                .filter(|(_, property)| property["readOnly"] != true)
            {
                properties.insert(name.clone(), self.convert(property, depth - 1)?);
            }
            own.extend(
                fields(&schema["properties"])
                    .next()
                    .map(|_| ("properties".into(), properties.into())),
            );
            match &schema["additionalProperties"] {
                Value::Bool(true) => drop(own.insert("additionalProperties".into(), true.into())),
                more @ Value::Object(_) => drop(own.insert(
                    "additionalProperties".into(),
                    self.convert(more, depth - 1)?,
                )),
                _ => {}
            }
        }
        // Null means "not given", so a field that may be null cannot be demanded.
        let is_nullable = |field: &Value| {
            field["nullable"] == true || items(&field["type"]).contains(&json!("null"))
        };
        let required = items(&schema["required"])
            .iter()
            .filter(|name| !is_nullable(&schema["properties"][name.as_str().unwrap_or_default()]));
        own.extend(
            schema["required"]
                .is_array()
                .then(|| ("required".into(), required.cloned().collect())),
        );
        Ok(own)
    }
}

fn merge(into: &mut Map<String, Value>, from: Map<String, Value>) {
    for (key, value) in from {
        match (into.get_mut(&key), value) {
            (Some(Value::Object(old)), Value::Object(new)) if key == "properties" => {
                old.extend(new)
            }
            (Some(Value::Array(old)), Value::Array(new)) if key == "required" || key == HIDDEN => {
                old.extend(new)
            }
            (Some(Value::Bool(false)), _) if key == "additionalProperties" => {}
            (_, value) => drop(into.insert(key, value)),
        }
    }
}

/// Closes a schema that nothing more will be merged into.
fn finished(mut converted: Map<String, Value>) -> Value {
    // One part of an `allOf` may hide a field that another declares.
    if let Some(hidden) = converted.shift_remove(HIDDEN) {
        let declared = converted
            .get_mut("properties")
            .and_then(Value::as_object_mut);
        declared
            .into_iter()
            .for_each(|declared| declared.retain(|name, _| !items(&hidden).contains(&json!(name))));
        // An open object would let a private field through under its own name.
        converted.insert("additionalProperties".into(), false.into());
    }
    let kind = converted
        .get("type")
        .and_then(Value::as_str)
        .map(str::to_owned);
    if kind.as_deref() == Some("array") {
        converted.entry("items").or_insert(json!({}));
    }
    if let Some(names) = converted.get("properties").cloned() {
        converted
            .entry("additionalProperties")
            .or_insert(false.into());
        let required = items(converted.get("required").unwrap_or(&Value::Null))
            .iter()
            .filter_map(Value::as_str);
        let required: std::collections::BTreeSet<_> = required
            .filter(|name| names.get(name).is_some())
            .map(str::to_owned)
            .collect();
        if required.is_empty() {
            converted.shift_remove("required")
        } else {
            converted.insert("required".into(), json!(required))
        };
    }
    converted.into()
}
