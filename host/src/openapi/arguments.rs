//! Flattens an operation's parameters and body into a tool's arguments.

use super::document::{Document, fields, items};
use super::schema::Converter;
use anyhow::Result;
use mcp::catalog::{Parameter, Place, is_reserved_header};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
const PAGE_SIZES: [&str; 9] = [
    "pagesize",
    "perpage",
    "limit",
    "top",
    "take",
    "maxresults",
    "maxpagesize",
    "pagelimit",
    "maxitems",
];

#[derive(Default)]
pub struct Arguments {
    pub schemas: Map<String, Value>,
    pub required: Vec<String>,
    pub routes: BTreeMap<String, Parameter>,
    pub body: Option<String>,
    /// Why the operation cannot be a tool, if it cannot.
    pub obstacle: Option<&'static str>,
}

fn is_binary(schema: &Value) -> bool {
    schema["format"] == "binary"
        || schema["type"] == "file"
        || schema.get("items").is_some_and(is_binary)
}

impl Arguments {
    /// `depth` is how many levels of nested objects are spelt out.
    pub fn of(document: &Document, item: &Value, operation: &Value, depth: u32) -> Result<Self> {
        let mut arguments = Self::default();
        let (mut converter, mut seen) = (Converter::new(document), Vec::new());
        let mut body = operation
            .get("requestBody")
            .map(|body| document.public(body))
            .transpose()?
            .flatten()
            .map(|body| {
                let media_type =
                    best_media_type(fields(&body["content"]).map(|(name, _)| name.as_str()));
                (
                    media_type.map(|(_, sent)| sent),
                    media_type.map_or(
                        &Value::Null,
                        |(listed, _)| &body["content"][listed]["schema"],
                    ),
                    body["required"] == true,
                )
            });
        let consumes = operation
            .get("consumes")
            .unwrap_or(&document.root["consumes"]);
        let consumes = || items(consumes).iter().filter_map(Value::as_str);
        // An operation's parameter overrides its path's, even to make it private.
        for written in items(&operation["parameters"])
            .iter()
            .chain(items(&item["parameters"]))
        {
            let parameter = written["$ref"]
                .as_str()
                .map_or(Ok(written), |reference| document.target(reference))?;
            let parameter = document.public(parameter)?.unwrap_or(parameter);
            let (name, place) = (
                parameter["name"].as_str().unwrap_or_default(),
                parameter["in"].as_str().unwrap_or_default(),
            );
            if seen.contains(&(name, place)) {
                continue;
            }
            seen.push((name, place));
            let json_content = fields(&parameter["content"])
                .next()
                .map(|(_, content)| &content["schema"]);
            let (schema, is_required) = (
                parameter
                    .get("schema")
                    .or(json_content)
                    .unwrap_or(parameter),
                parameter["required"] == true,
            );
            let is_public =
                document.public(written)?.is_some() && !document.reaches_private(schema, false);
            let place = match place {
                "path" if !is_public => {
                    arguments.obstacle = Some("its path needs a private parameter");
                    continue;
                }
                _ if !is_public => continue,
                "body" => {
                    body = Some((
                        best_media_type(
                            consumes()
                                .chain(consumes().next().is_none().then_some("application/json")),
                        )
                        .map(|(_, sent)| sent),
                        schema,
                        is_required,
                    ));
                    continue;
                }
                "formData" => {
                    arguments.body = Some(
                        if consumes().any(|name| name == MULTIPART)
                            && !consumes().any(|name| name == FORM)
                        {
                            MULTIPART
                        } else {
                            FORM
                        }
                        .into(),
                    );
                    Place::Field
                }
                "path" => Place::Path,
                _ if is_credential(document, place, name)
                    || (place == "header" && is_reserved_header(name)) =>
                {
                    continue;
                }
                "header" => Place::Header,
                "cookie" => Place::Cookie,
                _ => Place::Query,
            };
            if is_binary(schema) {
                arguments.obstacle = Some("binary upload");
            }
            let mut schema = converter.convert(schema, depth)?;
            if let Some(text) = parameter["description"].as_str() {
                schema["description"] = format!("{:.400}", text.trim()).into();
            }
            let route = Parameter {
                place,
                name: name.into(),
                separator: separator(parameter, &schema, document),
                deep: parameter["style"] == "deepObject",
                json: json_content.is_some(),
            };
            if place == Place::Query
                && !route.deep
                && json_content.is_none()
                && parameter["explode"] != false
                && schema["properties"].is_object()
            {
                // Such an object is sent as its fields, so those are the arguments.
                arguments.add_fields(&schema, Place::Query, is_required);
            } else {
                arguments.add(route, schema, is_required || place == Place::Path);
            }
        }
        if let Some((media_type, schema, is_required)) = body {
            let schema = if !document.reaches_private(schema, false) {
                converter.convert(schema, depth + 1)?
            } else {
                return Ok(arguments);
            };
            arguments.add_body(media_type, schema, is_required);
        }
        Ok(arguments)
    }

    fn add_body(&mut self, media_type: Option<&str>, mut schema: Value, is_required: bool) {
        // A form that can be sent without its file is offered without it.
        let required = schema["required"].clone();
        if let Some(form) = schema
            .get_mut("properties")
            .and_then(Value::as_object_mut)
            .filter(|form| media_type == Some(MULTIPART) && !form.values().all(is_binary))
        {
            form.retain(|name, field| !is_binary(field) || items(&required).contains(&json!(name)));
        }
        let is_structured = media_type
            .is_some_and(|name| name.ends_with("json") || name == FORM || name == MULTIPART);
        let has_file = media_type == Some(MULTIPART)
            && (fields(&schema["properties"]).any(|(_, field)| is_binary(field))
                || schema.get("properties").is_none());
        if media_type.is_none()
            || has_file
            || (is_binary(&schema) && media_type.is_some_and(|name| !name.starts_with("text/")))
        {
            self.obstacle = Some("binary upload");
            return;
        }
        self.body = media_type.map(Into::into);
        let whole = Parameter::new(Place::Body, "body");
        if is_structured
            && schema["properties"].is_object()
            && schema["additionalProperties"] == false
        {
            self.add_fields(&schema, Place::Field, true);
        } else if is_structured || schema["type"] == "string" {
            self.add(whole, schema, is_required);
        } else {
            self.add(whole, json!({ "type": "string", "description": format!("The body, as {}.", media_type.unwrap_or_default()) }), is_required);
        }
    }

    fn add_fields(&mut self, object: &Value, place: Place, is_required: bool) {
        for (name, schema) in fields(&object["properties"]) {
            let is_required = is_required && items(&object["required"]).contains(&json!(name));
            self.add(Parameter::new(place, name), schema.clone(), is_required);
        }
    }

    /// An argument keeps its name unless clients would refuse it or another argument has it.
    pub fn add(&mut self, route: Parameter, schema: Value, is_required: bool) {
        let name = route.name.trim_start_matches('$').replace(
            |c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c),
            "_",
        );
        let place = if route.place == Place::Field {
            "body".into()
        } else {
            format!("{:?}", route.place).to_lowercase()
        };
        let spellings = [format!("{name:.64}"), format!("{name:.56}_{place}")]
            .into_iter()
            .chain((2..).map(|number| format!("{name:.50}_{place}{number}")));
        let name = spellings
            .into_iter()
            .find(|name| !name.is_empty() && !self.schemas.contains_key(name))
            .unwrap_or_default();
        self.required.extend(is_required.then(|| name.clone()));
        self.schemas.insert(name.clone(), schema);
        self.routes.insert(name, route);
    }

    pub fn cap_page_sizes(&mut self, most: u32) {
        let has_page = self.schemas.contains_key("page");
        for (name, schema) in &mut self.schemas {
            let (bare, is_in_body) = (
                name.to_lowercase().replace(['_', '-', '.'], ""),
                self.routes[name].place == Place::Field,
            );
            // In a body, `limit` is as likely a credit limit.
            let is_page_size = (PAGE_SIZES.contains(&bare.as_str())
                && (!is_in_body || bare.contains("page")))
                || (bare == "size" && has_page);
            if is_page_size
                && !is_in_body
                && schema["type"] == "string"
                && schema.get("enum").is_none()
            {
                *schema = json!({ "type": "integer", "description": schema["description"].as_str().unwrap_or("How many to return.") });
            }
            if is_page_size && (schema["type"] == "integer" || schema["type"] == "number") {
                if schema["maximum"]
                    .as_f64()
                    .is_none_or(|own| own > most.into())
                {
                    schema["maximum"] = most.into();
                }
                // To many APIs, 0 or -1 means "all".
                if schema["minimum"].as_f64().is_none_or(|own| own < 1.0) {
                    schema["minimum"] = 1.into();
                }
                if schema["default"]
                    .as_f64()
                    .is_some_and(|own| own > most.into())
                {
                    schema["default"] = most.into();
                    self.required
                        .extend((!self.required.contains(name)).then(|| name.clone()));
                }
            }
        }
    }
}

/// Of the media types that an operation takes, the best that is text: as it is listed, and as it is sent.
fn best_media_type<'a>(listed: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let ranked = listed.filter_map(|listed| {
        let name = listed.split(';').next()?.trim();
        Some(match name {
            "application/json" => (0, listed, name),
            _ if name.ends_with("json") && !name.contains('*') && !name.ends_with("ndjson") => {
                (1, listed, name)
            }
            "*/*" | "application/*" | "application/*+json" => (2, listed, "application/json"),
            FORM => (3, listed, name),
            "text/*" => (4, listed, "text/plain"),
            _ if name.starts_with("text/")
                || ["xml", "yaml", "ndjson", "graphql"]
                    .iter()
                    .any(|end| name.ends_with(end)) =>
            {
                (4, listed, name)
            }
            MULTIPART => (5, listed, name),
            _ => return None,
        })
    });
    ranked
        .min_by_key(|(rank, ..)| *rank)
        .map(|(_, listed, sent)| (listed, sent))
}

fn separator(parameter: &Value, schema: &Value, document: &Document) -> Option<String> {
    let style = parameter["collectionFormat"]
        .as_str()
        .or(parameter["style"].as_str());
    let separator = match style {
        _ if schema["type"] != "array" || parameter["explode"] == true => return None,
        Some("ssv" | "spaceDelimited") => " ",
        Some("pipes" | "pipeDelimited") => "|",
        Some("tsv") => "\t",
        Some("multi") => return None,
        _ if parameter["explode"] == false || document.root.get("swagger").is_some() => ",",
        _ => return None,
    };
    Some(separator.into())
}

/// Whether a parameter carries the API's key, which is the host's to add.
fn is_credential(document: &Document, place: &str, parameter: &str) -> bool {
    let mut schemes = fields(&document.root["components"]["securitySchemes"])
        .chain(fields(&document.root["securityDefinitions"]));
    schemes.any(|(_, scheme)| {
        scheme["in"] == place
            && scheme["name"]
                .as_str()
                .is_some_and(|name| name.eq_ignore_ascii_case(parameter))
    })
}
