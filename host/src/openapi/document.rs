//! An OpenAPI 3.0, 3.1 or Swagger 2.0 document, and its references.

use crate::read_text;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;

pub struct Document {
    pub root: Value,
    /// Something in it may be marked private or redacted.
    pub has_marks: bool,
}

pub fn is_private(value: &Value) -> bool {
    is_marked(value, "x-mcp-private")
}

pub fn is_marked(value: &Value, name: &str) -> bool {
    // Whatever is not plainly false counts, so that a hand-typed "yes" does not expose anything.
    let is_set = |mark: &Value| {
        *mark != false
            && !mark
                .as_str()
                .is_some_and(|text| text.eq_ignore_ascii_case("false"))
    };
    value.as_object().is_some_and(|fields| {
        fields
            .iter()
            .any(|(key, mark)| key.eq_ignore_ascii_case(name) && is_set(mark))
    })
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let root: Value = if text.trim_start().starts_with('{') {
            serde_json::from_str(&text)
                .with_context(|| format!("{} is not valid JSON", path.display()))?
        } else {
            // The defaults suit configuration files, and a large API has far more nodes than those.
            let options = serde_saphyr::options! { strict_booleans: true, budget: serde_saphyr::budget! { max_nodes: 10_000_000, max_events: 30_000_000 } };
            serde_saphyr::from_str_with_options(&text, options)
                .with_context(|| format!("{} is not valid YAML", path.display()))?
        };
        let version = root
            .get("openapi")
            .or(root.get("swagger"))
            .map(Value::to_string)
            .unwrap_or_default();
        ensure!(
            version.trim_matches('"').starts_with(['2', '3']),
            "{} is not an OpenAPI 3 or Swagger 2 document",
            path.display()
        );
        Ok(Self {
            root,
            has_marks: text.to_lowercase().contains("x-mcp-"),
        })
    }

    /// What a `$ref` inside this document points to.
    pub fn target(&self, reference: &str) -> Result<&Value> {
        let pointer = reference.strip_prefix('#').with_context(|| {
            format!("`{reference}` is in another file; bundle the document into one first")
        })?;
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        self.root
            .pointer(&pointer)
            .with_context(|| format!("`{reference}` points to nothing"))
    }

    /// Follows references. `None` if the value, or a reference on the way, is private.
    pub fn public<'a>(&'a self, mut value: &'a Value) -> Result<Option<&'a Value>> {
        for _ in 0..32 {
            match value["$ref"].as_str() {
                _ if is_private(value) => return Ok(None),
                Some(reference) => value = self.target(reference)?,
                None => return Ok(Some(value)),
            }
        }
        anyhow::bail!("{} refers only to itself", value["$ref"])
    }

    /// Whether a schema is private, or is made of one that is. With `in_fields`, or has a private field at any depth.
    pub fn reaches_private(&self, schema: &Value, in_fields: bool) -> bool {
        self.reaches(schema, in_fields, is_private)
    }

    pub fn reaches(&self, schema: &Value, in_fields: bool, is_sought: fn(&Value) -> bool) -> bool {
        let (mut waiting, mut seen) = (vec![schema], HashSet::new());
        while let Some(schema) = waiting.pop().filter(|_| self.has_marks) {
            if is_sought(schema) {
                return true;
            }
            waiting.extend(
                schema["$ref"]
                    .as_str()
                    .filter(|reference| seen.insert(*reference))
                    .and_then(|reference| self.target(reference).ok()),
            );
            waiting.extend(
                ["allOf", "anyOf", "oneOf"]
                    .iter()
                    .flat_map(|key| items(&schema[key]))
                    .chain(schema.get("items"))
                    .chain(schema.get("additionalProperties")),
            );
            waiting.extend(
                fields(&schema["properties"])
                    .filter(|_| in_fields)
                    .map(|(_, field)| field),
            );
        }
        false
    }

    /// The first server that applies to an operation, with its variables at their defaults.
    pub fn server(&self, item: &Value, operation: &Value) -> String {
        if let Some(host) = self.root["host"].as_str() {
            let schemes = items(&self.root["schemes"]);
            let scheme = if schemes.is_empty() || schemes.contains(&json!("https")) {
                "https"
            } else {
                "http"
            };
            return format!(
                "{scheme}://{host}{}",
                self.root["basePath"].as_str().unwrap_or_default()
            );
        }
        let Some(server) = [operation, item, &self.root]
            .iter()
            .find_map(|level| level["servers"].get(0))
        else {
            return self.root["basePath"].as_str().unwrap_or_default().into();
        };
        fields(&server["variables"]).fold(
            server["url"].as_str().unwrap_or_default().into(),
            |url: String, (name, variable)| {
                url.replace(
                    &format!("{{{name}}}"),
                    variable["default"].to_string().trim_matches('"'),
                )
            },
        )
    }

    /// An operation's prose, without its parameters: the tool's own schema has the public ones.
    pub fn public_text(&self, method: &str, path: &str) -> Value {
        let operation = &self.root["paths"][path][method.to_lowercase()];
        let responses: Value = fields(&operation["responses"])
            .map(|(status, response)| (status.clone(), response["description"].clone()))
            .collect();
        json!({ "api": self.root["info"]["title"], "summary": operation["summary"], "description": operation["description"], "responses": responses })
    }
}
