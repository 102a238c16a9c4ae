//! The body of a request to an API.

use super::encode::{self, Pair};
use crate::catalog::Parameter;
use crate::platform::{Platform, random_id};
use serde_json::{Map, Value};

const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

/// The arguments that go in the body.
#[derive(Default)]
pub struct Content<'a> {
    /// An argument that is the whole body.
    pub whole: Option<&'a Value>,
    /// Arguments that are each one field of it.
    pub fields: Vec<(&'a Parameter, &'a Value)>,
}

/// A body that is ready to send.
pub struct Body {
    pub content_type: String,
    pub text: String,
}

impl Content<'_> {
    pub fn encode(&self, media_type: &str, platform: &dyn Platform) -> Body {
        let text = match (media_type, self.whole) {
            (MULTIPART, _) => return multipart(&self.pairs(), &random_id(platform)),
            (FORM, _) => encode::form(&self.pairs(), "&"),
            (_, Some(whole)) if media_type.ends_with("json") => whole.to_string(),
            (_, Some(whole)) => encode::text(whole),
            (_, None) => self.object().to_string(),
        };
        Body {
            content_type: media_type.into(),
            text,
        }
    }

    fn pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        if let Some(Value::Object(object)) = self.whole {
            for (name, value) in object {
                pairs.push((name.clone(), encode::text(value)));
            }
        } else {
            for (parameter, value) in &self.fields {
                pairs.extend(encode::pairs(parameter, value));
            }
        }
        pairs
    }

    fn object(&self) -> Value {
        let mut object = Map::new();
        for &(parameter, value) in &self.fields {
            object.insert(parameter.name.clone(), value.clone());
        }
        Value::Object(object)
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
        ];
        for (media_type, value, expected) in cases {
            let content = Content {
                whole: Some(&value),
                fields: Vec::new(),
            };
            assert_eq!(
                content.encode(media_type, &MemoryPlatform::new()).text,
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
