//! Flattens an operation's parameters and body into a tool's arguments.
//!
//! ```text
//! PUT /orders/{id}?notify=true with the body { "note": "..." }    the arguments id, notify and note
//! ```

use super::arguments::Arguments;
use super::body::{Body, form_media_type, is_binary};
use super::document::{Document, Reach};
use super::endpoint::Obstacle;
use super::json::{fields, items, strings};
use super::keywords;
use super::marks::{CATCH_ALL, is_marked};
use super::notes;
use super::schema::Converter;
use super::subtypes;
use anyhow::Result;
use mcp::catalog::{Parameter, Place, is_reserved_header};
use serde_json::Value;

/// The arguments of an operation of the path `item`. `depth` is how many levels of nested objects are spelt
/// out.
pub fn arguments_of(
    document: &Document,
    item: &Value,
    operation: &Value,
    depth: u32,
) -> Result<Arguments> {
    let request = match operation.get("requestBody") {
        Some(request) => document.public(request)?,
        None => None,
    };
    let consumes = operation.get("consumes");
    let consumes = consumes.unwrap_or(&document.root["consumes"]);
    let mut reader = Reader {
        document,
        converter: Converter::new(document),
        depth,
        consumes: strings(consumes).collect(),
        body: request.map(Body::of_request),
        arguments: Arguments::default(),
    };

    // An operation's parameter overrides its path's, even to make it private.
    let own = items(&operation["parameters"]);
    let inherited = items(&item["parameters"]);
    let mut seen = Vec::new();
    for written in own.iter().chain(inherited) {
        let declared = Declared::read(document, written)?;
        let identity = (declared.name, declared.location);
        if !seen.contains(&identity) {
            seen.push(identity);
            reader.read_parameter(&declared)?;
        }
    }
    reader.finish()
}

/// A parameter as the document declares it.
struct Declared<'a> {
    /// As it stands in the list, where it may be a reference.
    written: &'a Value,
    /// With its references followed.
    parameter: &'a Value,
    name: &'a str,
    /// Its `in`.
    location: &'a str,
    schema: &'a Value,
    /// It has `content`, so its value is sent as JSON text.
    is_json: bool,
    is_required: bool,
}

impl<'a> Declared<'a> {
    fn read(document: &'a Document, written: &'a Value) -> Result<Self> {
        // A private parameter is read too, for the name of the one that it overrides.
        let parameter = match written["$ref"].as_str() {
            Some(reference) => document.target(reference)?,
            None => written,
        };
        let parameter = document.public(parameter)?.unwrap_or(parameter);
        let content = fields(&parameter["content"]).next();
        let content_schema = content.map(|(_, content)| &content["schema"]);
        // Swagger 2 puts a schema's keywords on the parameter itself.
        let schema = parameter.get("schema").or(content_schema);
        Ok(Self {
            written,
            parameter,
            name: parameter["name"].as_str().unwrap_or_default(),
            location: parameter["in"].as_str().unwrap_or_default(),
            schema: schema.unwrap_or(parameter),
            is_json: content.is_some(),
            is_required: parameter["required"] == true,
        })
    }
}

/// What is known of an operation while its parameters are read.
struct Reader<'a> {
    document: &'a Document,
    converter: Converter<'a>,
    depth: u32,
    /// The media types that a Swagger 2 operation takes.
    consumes: Vec<&'a str>,
    /// It is added last, so that a parameter keeps its name when a field has the same.
    body: Option<Body<'a>>,
    arguments: Arguments,
}

impl<'a> Reader<'a> {
    fn read_parameter(&mut self, declared: &Declared<'a>) -> Result<()> {
        let is_private = self.document.public(declared.written)?.is_none()
            || self.document.reaches_private(declared.schema, Reach::Parts);
        if is_private {
            if declared.location == "path" {
                self.arguments.obstacle = Some(Obstacle::PrivatePathParameter);
            }
            return Ok(());
        }
        let place = match declared.location {
            "body" => {
                let body =
                    Body::of_parameter(declared.schema, declared.is_required, &self.consumes);
                self.body = Some(body);
                return Ok(());
            }
            "formData" => {
                self.arguments.body = Some(form_media_type(&self.consumes).into());
                Place::Field
            }
            "path" => Place::Path,
            _ if is_credential(self.document, declared) => return Ok(()),
            "header" if is_reserved_header(declared.name) => return Ok(()),
            "header" => Place::Header,
            "cookie" => Place::Cookie,
            _ => Place::Query,
        };
        self.add_parameter(declared, place)
    }

    fn add_parameter(&mut self, declared: &Declared<'a>, place: Place) -> Result<()> {
        if is_binary(declared.schema) {
            self.arguments.obstacle = Some(Obstacle::BinaryUpload);
        }
        let parameter = declared.parameter;
        let mut schema = self.converter.convert(declared.schema, self.depth)?;
        if let Some(Value::String(description)) = keywords::description(parameter)
            && let Value::Object(converted) = &mut schema
        {
            notes::reword(converted, &description);
        }
        let mut route = Parameter {
            place,
            name: declared.name.into(),
            separator: separator(parameter, &schema, self.document).map(String::from),
            deep: parameter["style"] == "deepObject",
            json: declared.is_json,
            catch_all: place == Place::Path && is_marked(parameter, CATCH_ALL),
        };
        let is_exploded = !route.deep && !route.json && parameter["explode"] != false;
        if place == Place::Query && is_exploded && schema["properties"].is_object() {
            // Such an object is sent as its fields, so those are the arguments.
            self.arguments
                .add_fields(&schema, place, declared.is_required);
        } else {
            // A dictionary's bare keys could pose as other parameters. ASP.NET Core also binds `name[key]`.
            if place == Place::Query && is_exploded && schema["type"] == "object" {
                route.deep = true;
                self.arguments
                    .restyled_dictionaries
                    .push(route.name.clone());
            }
            let is_required = declared.is_required || place == Place::Path;
            self.arguments.add(route, schema, is_required);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Arguments> {
        if let Some(body) = &self.body
            && !self.document.reaches_private(body.schema, Reach::Parts)
        {
            self.converter.discriminators = subtypes::discriminators(self.document, body.schema);
            // The body's fields become arguments, so its own level does not count.
            let schema = self.converter.convert(body.schema, self.depth + 1)?;
            body.add_to(&mut self.arguments, schema);
        }
        self.arguments.discriminators = self.converter.discriminators;
        self.arguments.read_only = self.converter.read_only;
        Ok(self.arguments)
    }
}

/// What joins the items of a list. With none, each item repeats the parameter.
fn separator(parameter: &Value, schema: &Value, document: &Document) -> Option<&'static str> {
    if schema["type"] != "array" || parameter["explode"] == true {
        return None;
    }
    let collection_format = parameter["collectionFormat"].as_str();
    let is_swagger = document.root.get("swagger").is_some();
    match collection_format.or(parameter["style"].as_str()) {
        Some("ssv" | "spaceDelimited") => Some(" "),
        Some("pipes" | "pipeDelimited") => Some("|"),
        Some("tsv") => Some("\t"),
        Some("multi") => None,
        _ if parameter["explode"] == false || is_swagger => Some(","),
        _ => None,
    }
}

/// Whether a parameter carries the API's key, which is the host's to add.
fn is_credential(document: &Document, declared: &Declared) -> bool {
    let open_api = fields(&document.root["components"]["securitySchemes"]);
    let swagger = fields(&document.root["securityDefinitions"]);
    open_api.chain(swagger).any(|(_, scheme)| {
        let name = scheme["name"].as_str();
        let has_name = name.is_some_and(|name| name.eq_ignore_ascii_case(declared.name));
        has_name && scheme["in"] == declared.location
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_public_parameters_that_a_caller_may_set_become_arguments() {
        let key = json!({ "in": "query", "name": "Key" });
        let document = Document::of(json!({ "securityDefinitions": { "key": key } }));
        let item = json!({ "parameters": [{ "in": "query", "name": "shared" }] });
        let object = json!({ "properties": { "a": {} } });
        for (parameter, expected) in [
            (json!({ "in": "cookie", "name": "a" }), "a shared"),
            (
                json!({ "in": "query", "name": "o", "schema": object }),
                "a shared",
            ),
            (
                json!({ "in": "body", "name": "o", "schema": object }),
                "shared a",
            ),
            (json!({ "in": "query", "name": "key" }), "shared"),
            (json!({ "in": "header", "name": "Authorization" }), "shared"),
            (
                json!({ "in": "query", "name": "shared", "x-mcp-private": true }),
                "",
            ),
        ] {
            let operation = json!({ "parameters": [parameter] });
            let arguments = arguments_of(&document, &item, &operation, 2).unwrap();
            let names: Vec<_> = arguments.schemas.keys().map(String::as_str).collect();
            assert_eq!(names.join(" "), expected, "{parameter}");
        }
    }

    #[test]
    fn a_lists_separator_follows_its_style_and_the_version() {
        let list = json!({ "type": "array" });
        for (version, parameter, expected) in [
            ("openapi", json!({}), None),
            ("openapi", json!({ "explode": false }), Some(",")),
            ("openapi", json!({ "style": "pipeDelimited" }), Some("|")),
            ("swagger", json!({}), Some(",")),
            ("swagger", json!({ "collectionFormat": "multi" }), None),
        ] {
            let document = Document::of(json!({ version: "" }));
            assert_eq!(
                separator(&parameter, &list, &document),
                expected,
                "{parameter}"
            );
        }
    }

    fn arguments_with(parameter: &Value) -> Arguments {
        let operation = json!({ "parameters": [parameter] });
        arguments_of(&Document::of(json!({})), &json!({}), &operation, 2).unwrap()
    }

    #[test]
    fn a_dictionary_in_a_query_is_spread_under_its_name() {
        let schema = json!({ "type": "object", "additionalProperties": {} });
        let parameter = json!({ "in": "query", "name": "a", "schema": schema });
        assert!(arguments_with(&parameter).routes["a"].deep);
    }

    #[test]
    fn a_described_parameter_still_lists_its_flags() {
        let flags = json!({ "enum": [1, 2], "x-enumFlags": true });
        let schema = json!({ "allOf": [flags], "description": "Inner." });
        let parameter =
            json!({ "in": "query", "name": "a", "description": "Outer.", "schema": schema });
        let expected = "Outer. A sum of some of the flags [1,2].";
        assert_eq!(
            arguments_with(&parameter).schemas["a"]["description"],
            expected
        );
    }

    #[test]
    fn a_discriminator_is_offered_though_it_is_marked_read_only() {
        let marked = json!({ "type": "string", "readOnly": true });
        let schema =
            json!({ "discriminator": "kind", "properties": { "kind": marked, "id": marked } });
        let arguments = arguments_with(&json!({ "in": "body", "name": "a", "schema": schema }));
        assert!(arguments.schemas.contains_key("kind"));
        assert_eq!(Vec::from_iter(arguments.read_only), ["id"]);
    }
}
