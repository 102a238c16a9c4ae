//! Chooses the media type of a request's body, and turns the body into arguments.

use super::arguments::Arguments;
use super::endpoint::Obstacle;
use super::json::{fields, has_string};
use mcp::catalog::{Parameter, Place};
use serde_json::{Value, json};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
/// How the names of other media types that are text end.
const TEXT_ENDINGS: [&str; 4] = ["xml", "yaml", "ndjson", "graphql"];

/// A body as the document declares it.
pub struct Body<'a> {
    /// What is sent. `None` if the operation takes nothing that is text.
    pub media_type: Option<&'a str>,
    pub schema: &'a Value,
    pub is_required: bool,
}

impl<'a> Body<'a> {
    /// From the `requestBody` of OpenAPI 3.
    pub fn of_request(request: &'a Value) -> Self {
        let content = &request["content"];
        let best = best_media_type(fields(content).map(|(name, _)| name.as_str()));
        Self {
            media_type: best.map(|best| best.sent),
            schema: best.map_or(&Value::Null, |best| &content[best.listed]["schema"]),
            is_required: request["required"] == true,
        }
    }

    /// From a Swagger 2 parameter `in: body`, and the operation's `consumes`.
    pub fn of_parameter(schema: &'a Value, is_required: bool, consumes: &[&'a str]) -> Self {
        let media_type = if consumes.is_empty() {
            Some(JSON)
        } else {
            best_media_type(consumes.iter().copied()).map(|best| best.sent)
        };
        Self {
            media_type,
            schema,
            is_required,
        }
    }

    /// Adds the body to a tool's arguments. `schema` is its own, converted.
    pub fn add_to(&self, arguments: &mut Arguments, mut schema: Value) {
        if self.media_type == Some(MULTIPART) {
            remove_optional_files(&mut schema);
        }
        let sendable = self.media_type.filter(|name| !is_upload(name, &schema));
        let Some(media_type) = sendable else {
            arguments.obstacle = Some(Obstacle::BinaryUpload);
            return;
        };
        arguments.body = Some(media_type.into());

        let is_structured = media_type.ends_with("json") || matches!(media_type, FORM | MULTIPART);
        let is_closed = schema["properties"].is_object() && schema["additionalProperties"] == false;
        if is_structured && is_closed {
            arguments.add_fields(&schema, Place::Field, true);
            return;
        }
        if !is_structured && schema["type"] != "string" {
            let description = format!("The body, as {media_type}.");
            schema = json!({ "type": "string", "description": description });
        }
        let whole = Parameter::new(Place::Body, "body");
        arguments.add(whole, schema, self.is_required);
    }
}

/// How Swagger 2's `formData` parameters are sent.
pub fn form_media_type(consumes: &[&str]) -> &'static str {
    if consumes.contains(&MULTIPART) && !consumes.contains(&FORM) {
        MULTIPART
    } else {
        FORM
    }
}

/// Whether a schema is of a file, or of a list of files.
pub fn is_binary(schema: &Value) -> bool {
    schema["format"] == "binary"
        || schema["type"] == "file"
        || schema.get("items").is_some_and(is_binary)
}

/// A form that can be sent without its file is offered without it.
fn remove_optional_files(schema: &mut Value) {
    let required = schema["required"].clone();
    if let Some(Value::Object(form)) = schema.get_mut("properties")
        && !form.values().all(is_binary)
    {
        form.retain(|name, field| !is_binary(field) || has_string(&required, name));
    }
}

fn is_upload(media_type: &str, schema: &Value) -> bool {
    if is_binary(schema) && !media_type.starts_with("text/") {
        return true;
    }
    // A multipart body that declares no fields is taken for a file.
    let may_have_file = match schema.get("properties") {
        Some(form) => fields(form).any(|(_, field)| is_binary(field)),
        None => true,
    };
    media_type == MULTIPART && may_have_file
}

/// The kinds of media type that can be sent, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    Json,
    JsonDialect,
    Anything,
    Form,
    Text,
    Multipart,
}

#[derive(Clone, Copy)]
struct MediaType<'a> {
    preference: Preference,
    /// As the document has it, with any wildcard or parameters.
    listed: &'a str,
    sent: &'a str,
}

/// Of the media types that an operation takes, the best that is text.
fn best_media_type<'a>(listed: impl Iterator<Item = &'a str>) -> Option<MediaType<'a>> {
    listed
        .filter_map(sendable)
        .min_by_key(|media_type| media_type.preference)
}

fn sendable(listed: &str) -> Option<MediaType<'_>> {
    let name = listed.split(';').next()?.trim();
    let is_json = name.ends_with("json") && !name.contains('*') && !name.ends_with("ndjson");
    let is_text = name.starts_with("text/") || TEXT_ENDINGS.iter().any(|end| name.ends_with(end));
    let (preference, sent) = match name {
        JSON => (Preference::Json, name),
        _ if is_json => (Preference::JsonDialect, name),
        "*/*" | "application/*" | "application/*+json" => (Preference::Anything, JSON),
        FORM => (Preference::Form, name),
        "text/*" => (Preference::Text, "text/plain"),
        _ if is_text => (Preference::Text, name),
        MULTIPART => (Preference::Multipart, name),
        _ => return None,
    };
    Some(MediaType {
        preference,
        listed,
        sent,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_media_type_that_is_text_is_sent() {
        for (listed, expected) in [
            (["text/json", "application/json; v=1"], Some(JSON)),
            ([FORM, "application/*+json"], Some(JSON)),
            (["*/*", "application/ld+json"], Some("application/ld+json")),
            ([MULTIPART, FORM], Some(FORM)),
            (["image/png", "text/*"], Some("text/plain")),
            (["image/png", "application/zip"], None),
        ] {
            let best = best_media_type(listed.into_iter());
            assert_eq!(best.map(|best| best.sent), expected, "{listed:?}");
        }
    }

    #[test]
    fn a_form_is_offered_unless_it_needs_its_file() {
        for (required, obstacle) in [("note", None), ("file", Some(Obstacle::BinaryUpload))] {
            let schema = json!({
                "properties": { "note": { "type": "string" }, "file": { "format": "binary" } },
                "required": [required],
                "additionalProperties": false,
            });
            let mut arguments = Arguments::default();
            Body::of_parameter(&schema, true, &[MULTIPART]).add_to(&mut arguments, schema.clone());
            assert_eq!(arguments.obstacle, obstacle);
            assert!(!arguments.schemas.contains_key("file"));
        }
    }
}
