//! The body of a request to an API.

use super::encode::{self, Pair};
use crate::catalog::{Operation, Parameter};
use crate::exact::{Exact, Fields};
use crate::platform::{Platform, random_id};

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
/// The discriminator of System.Text.Json, unless a type names another.
const DEFAULT_DISCRIMINATOR: &str = "$type";

/// The arguments that go in the body.
#[derive(Default)]
pub struct Content<'a> {
    /// An argument that is the whole body.
    pub whole: Option<&'a Exact>,
    /// Arguments that are each one field of it.
    pub fields: Vec<(&'a Parameter, &'a Exact)>,
}

/// A body that is ready to send.
pub struct Body {
    pub content_type: String,
    pub text: String,
}

impl Content<'_> {
    pub fn encode(&self, operation: &Operation, platform: &dyn Platform) -> Body {
        let media_type = operation.body.as_deref().unwrap_or_default();
        let text = match (media_type, self.whole) {
            (MULTIPART, _) => return multipart(&self.pairs(), &random_id(platform)),
            (FORM, _) => encode::form(&self.pairs(), "&"),
            (_, Some(whole)) if !operation.has_json_body() => encode::text(whole),
            (_, whole) => {
                let mut json = whole.cloned().unwrap_or_else(|| self.object());
                put_first(&mut json, &operation.discriminators);
                json.to_string()
            }
        };
        Body {
            content_type: media_type.into(),
            text,
        }
    }

    fn pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        if let Some(Exact::Object(object)) = self.whole {
            for (name, value) in object {
                pairs.push((name.clone(), encode::text(value)));
            }
        } else {
            for (parameter, value) in &self.fields {
                // OpenAPI sends an object in a form as JSON.
                if matches!(value, Exact::Object(_)) && !parameter.deep {
                    pairs.push((parameter.name.clone(), value.to_string()));
                } else {
                    pairs.extend(encode::pairs(parameter, value));
                }
            }
        }
        pairs
    }

    fn object(&self) -> Exact {
        let mut object = Fields::new();
        for &(parameter, value) in &self.fields {
            object.push((parameter.name.clone(), value.clone()));
        }
        Exact::Object(object)
    }
}

/// System.Text.Json refuses an object whose discriminator is not its first field.
fn put_first(value: &mut Exact, discriminators: &[String]) {
    match value {
        Exact::Array(items) => {
            for item in items {
                put_first(item, discriminators);
            }
        }
        Exact::Object(fields) => {
            // The sort is stable, and false comes before true.
            fields.sort_by_key(|(name, _)| {
                (
                    name != DEFAULT_DISCRIMINATOR,
                    !discriminators.contains(name),
                )
            });
            for (_, field) in fields {
                put_first(field, discriminators);
            }
        }
        _ => {}
    }
}

/// The boundary must be random, so that no value can hold it.
fn multipart(pairs: &[Pair], boundary: &str) -> Body {
    let mut text = String::new();
    for (name, value) in pairs {
        let name = name.replace('"', "%22").replace(['\r', '\n'], "");
        text += &format!("--{boundary}\r\n");
        text += &format!("Content-Disposition: form-data; name=\"{name}\"\r\n\r\n");
        text += value;
        text += "\r\n";
    }
    text += &format!("--{boundary}--\r\n");
    Body {
        content_type: format!("{MULTIPART}; boundary={boundary}"),
        text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::MemoryPlatform;
    use serde_json::json;

    #[test]
    fn a_whole_body_follows_its_media_type() {
        let cases = [
            ("application/json", json!("a"), "\"a\""),
            ("text/plain", json!("a"), "a"),
            (FORM, json!({ "a": "b c", "d": 1 }), "a=b%20c&d=1"),
            (
                "application/json",
                json!([{ "a": { "b": 1, "$type": 2 }, "c": 3, "kind": 4 }]),
                r#"[{"kind":4,"a":{"$type":2,"b":1},"c":3}]"#,
            ),
        ];
        for (media_type, value, expected) in cases {
            let operation = json!({
                "method": "POST",
                "base_url": "https://api.example",
                "path": "/",
                "arguments": {},
                "body": media_type,
                "discriminators": ["kind"],
                "max_reply_bytes": 100,
            });
            let operation: Operation = serde_json::from_value(operation).unwrap();
            let value = Exact::of(value);
            let content = Content {
                whole: Some(&value),
                fields: Vec::new(),
            };
            assert_eq!(
                content.encode(&operation, &MemoryPlatform::new()).text,
                expected
            );
        }
    }

    #[test]
    fn a_name_cannot_break_out_of_its_part() {
        let body = multipart(&[("a\"\r\nb".into(), "c".into())], "B");
        let expected =
            "--B\r\nContent-Disposition: form-data; name=\"a%22b\"\r\n\r\nc\r\n--B--\r\n";
        assert_eq!(body.text, expected);
    }
}
