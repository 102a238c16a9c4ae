//! An OpenAPI 3.0, 3.1 or Swagger 2.0 document, and its references.

use super::json::{fields, has_string, items};
use super::marks::{self, is_private};
use super::neighbours::{Neighbours, is_reference};
use crate::files::read_text;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::path::Path;
use url::Url;

/// A longer chain of references is taken for a circle.
pub const MAX_REFERENCE_CHAIN: u32 = 32;

pub struct Document {
    pub root: Value,
    /// Something in it may be marked private or redacted.
    pub has_marks: bool,
    neighbours: Neighbours,
    /// Where it was fetched from, unless it is a file.
    url: Option<Url>,
}

/// An entry of a discriminator's mapping.
pub struct Subtype<'a> {
    /// The discriminator's value.
    pub tag: &'a str,
    /// How the mapping names the schema.
    pub reference: &'a str,
    pub schema: &'a Value,
}

/// How far into a schema to look.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The schema and those that it is made of: by reference, by combination, or as a list or a map of them.
    Parts,
    /// Those, and their fields and subtypes at any depth.
    Fields,
}

impl Document {
    /// Reads a file of JSON or YAML, and the files beside it that it refers to.
    pub fn read(path: &Path) -> Result<Self> {
        let mut document = Self::of_text(&read_text(path)?, &path.display().to_string())?;
        document.neighbours = Neighbours::read(&mut document.root, path);
        document.has_marks |= document.neighbours.has_marks;
        Ok(document)
    }

    /// The document whose text was fetched from `url`.
    pub fn served(text: &str, mut url: Url) -> Result<Self> {
        // A password must not reach a catalog. These fail only for a URL that cannot have one.
        let _ = url.set_username("");
        let _ = url.set_password(None);
        let mut document = Self::of_text(text, url.as_str())?;
        document.url = Some(url);
        Ok(document)
    }

    fn of_text(text: &str, name: &str) -> Result<Self> {
        let root = parse(text, name)?;
        let version = root.get("openapi").or(root.get("swagger"));
        ensure!(
            version.is_some_and(|version| unquoted(version).starts_with(['2', '3'])),
            "{name} is not an OpenAPI 3 or Swagger 2 document"
        );
        Ok(Self {
            root,
            has_marks: has_marks(text),
            neighbours: Neighbours::default(),
            url: None,
        })
    }

    /// A document that was never in a file.
    #[cfg(test)]
    pub fn of(root: Value) -> Self {
        Self {
            root,
            has_marks: true,
            neighbours: Neighbours::default(),
            url: None,
        }
    }

    /// What a `$ref` points to.
    pub fn target(&self, reference: &str) -> Result<&Value> {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let content = if file.is_empty() {
            &self.root
        } else {
            self.neighbours.get(file)?
        };
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        content
            .pointer(&pointer)
            .with_context(|| format!("`{reference}` points to nothing"))
    }

    /// The schemas that a schema's own discriminator maps to, by reference or by bare name.
    pub fn subtypes<'a>(&'a self, schema: &'a Value) -> Vec<Subtype<'a>> {
        let mut subtypes = Vec::new();
        for (tag, mapped) in fields(&schema["discriminator"]["mapping"]) {
            let reference = mapped.as_str().unwrap_or_default();
            let found = if is_reference(reference) {
                self.target(reference).ok()
            } else {
                let in_components = self.root["components"]["schemas"].get(reference);
                in_components.or(self.root["definitions"].get(reference))
            };
            if let Some(schema) = found {
                subtypes.push(Subtype {
                    tag,
                    reference,
                    schema,
                });
            }
        }
        subtypes
    }

    /// Follows references. `None` if the value, or a reference on the way, is private.
    pub fn public<'a>(&'a self, mut value: &'a Value) -> Result<Option<&'a Value>> {
        for _ in 0..MAX_REFERENCE_CHAIN {
            if is_private(value) {
                return Ok(None);
            }
            match value["$ref"].as_str() {
                Some(reference) => value = self.target(reference)?,
                None => return Ok(Some(value)),
            }
        }
        bail!("{} refers only to itself", value["$ref"])
    }

    /// Whether anything within `reach` of a schema is private.
    pub fn reaches_private(&self, schema: &Value, reach: Reach) -> bool {
        self.reaches(schema, reach, is_private)
    }

    /// Whether anything within `reach` of a schema has the mark that `is_sought` tests for.
    pub fn reaches(&self, schema: &Value, reach: Reach, is_sought: fn(&Value) -> bool) -> bool {
        self.has_marks && self.search(schema, reach, is_sought)
    }

    /// Shows `is_sought` each schema within `reach`, until it returns true. Returns whether it did.
    pub fn search(
        &self,
        schema: &Value,
        reach: Reach,
        mut is_sought: impl FnMut(&Value) -> bool,
    ) -> bool {
        let mut waiting = vec![schema];
        let mut followed = HashSet::new();
        while let Some(schema) = waiting.pop() {
            if is_sought(schema) {
                return true;
            }
            if let Some(reference) = schema["$ref"].as_str()
                && followed.insert(reference)
                && let Ok(target) = self.target(reference)
            {
                waiting.push(target);
            }
            for combination in ["allOf", "anyOf", "oneOf"] {
                waiting.extend(items(&schema[combination]));
            }
            waiting.extend(schema.get("items"));
            waiting.extend(schema.get("additionalProperties"));
            if reach == Reach::Fields {
                waiting.extend(fields(&schema["properties"]).map(|(_, field)| field));
                for subtype in self.subtypes(schema) {
                    if followed.insert(subtype.reference) {
                        waiting.push(subtype.schema);
                    }
                }
            }
        }
        false
    }

    /// Where an operation is served. A relative server is relative to the document's URL, if it has one.
    pub fn server(&self, item: &Value, operation: &Value) -> String {
        let declared = self.declared_server(item, operation);
        let relative = if declared.is_empty() {
            "/"
        } else {
            declared.as_str()
        };
        let resolved = self.url.as_ref().and_then(|url| url.join(relative).ok());
        resolved.map_or(declared, String::from)
    }

    /// The first server that applies to an operation, with its variables at their defaults.
    fn declared_server(&self, item: &Value, operation: &Value) -> String {
        let base_path = self.root["basePath"].as_str().unwrap_or_default();
        if let Some(host) = self.root["host"].as_str() {
            let schemes = &self.root["schemes"];
            let scheme = if items(schemes).is_empty() {
                self.url.as_ref().map_or("https", Url::scheme)
            } else if has_string(schemes, "https") {
                "https"
            } else {
                "http"
            };
            return format!("{scheme}://{host}{base_path}");
        }
        let levels = [operation, item, &self.root];
        let Some(server) = levels.iter().find_map(|level| level["servers"].get(0)) else {
            return base_path.into();
        };
        let mut url = server["url"].as_str().unwrap_or_default().to_owned();
        for (name, variable) in fields(&server["variables"]) {
            url = url.replace(&format!("{{{name}}}"), &unquoted(&variable["default"]));
        }
        url
    }

    /// An operation's prose, without its parameters: the tool's own schema has the public ones.
    pub fn public_text(&self, method: &str, path: &str) -> Value {
        let operation = &self.root["paths"][path][method.to_lowercase()];
        let mut responses = Map::new();
        for (status, response) in fields(&operation["responses"]) {
            responses.insert(status.clone(), response["description"].clone());
        }
        json!({
            "api": self.root["info"]["title"],
            "summary": operation["summary"],
            "description": operation["description"],
            "responses": responses,
        })
    }
}

/// Reads JSON or YAML. `name` says in an error where the text is from.
pub fn parse(text: &str, name: &str) -> Result<Value> {
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).with_context(|| format!("{name} is not valid JSON"));
    }
    // The defaults suit configuration files, and a large API has far more nodes than those.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        budget: serde_saphyr::budget! { max_nodes: 10_000_000, max_events: 30_000_000 }
    };
    serde_saphyr::from_str_with_options(text, options)
        .with_context(|| format!("{name} is not valid YAML"))
}

/// Whether something in a file's text may be marked private or redacted.
pub fn has_marks(text: &str) -> bool {
    text.to_lowercase().contains(marks::PREFIX)
}

/// The text of what should be a string, though YAML may have read it as a number.
fn unquoted(value: &Value) -> String {
    value.to_string().trim_matches('"').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document() -> Document {
        Document::of(json!({
            "open": { "type": "string" },
            "secret": { "x-mcp-private": true },
            "circle": { "$ref": "#/circle" },
        }))
    }

    #[test]
    fn a_reference_leads_to_a_value_a_secret_or_an_error() {
        let document = document();
        for (reference, expected) in [
            ("#/open", Some(true)),
            ("#/%6Fpen", Some(true)),
            ("#/secret", Some(false)),
            ("#/circle", None),
            ("#/absent", None),
            ("other.json#/open", None),
        ] {
            let value = json!({ "$ref": reference });
            let is_public = document.public(&value).ok().map(|found| found.is_some());
            assert_eq!(is_public, expected, "{reference}");
        }
    }

    #[test]
    fn a_private_field_is_reached_only_when_fields_are_searched() {
        let document = document();
        let secret = json!({ "$ref": "#/secret" });
        for (schema, in_parts, in_fields) in [
            (json!({ "items": secret }), true, true),
            (json!({ "oneOf": [secret] }), true, true),
            (json!({ "properties": { "a": secret } }), false, true),
            (json!({ "$ref": "#/circle" }), false, false),
        ] {
            assert_eq!(document.reaches_private(&schema, Reach::Parts), in_parts);
            assert_eq!(document.reaches_private(&schema, Reach::Fields), in_fields);
        }
    }

    #[test]
    fn the_server_is_read_from_either_version() {
        let with_port =
            json!({ "url": "http://a:{port}", "variables": { "port": { "default": 81 } } });
        for (root, expected) in [
            (json!({ "host": "a", "basePath": "/v1" }), "https://a/v1"),
            (json!({ "host": "a", "schemes": ["http"] }), "http://a"),
            (json!({ "servers": [with_port] }), "http://a:81"),
            (json!({}), ""),
        ] {
            let server = Document::of(root).server(&Value::Null, &Value::Null);
            assert_eq!(server, expected);
        }
    }
}
