//! Reads the search results out of any server's reply to a tool call.
//!
//! Servers agree on no shape, so it tries three in turn:
//!
//! ```text
//! structuredContent    {"results": [{"url": "https://a", "title": "A"}]}
//! JSON in a text       [{"contentUrl": "https://a"}]
//! links in a text      See [A](https://a).
//! ```

use regex_lite::Regex;
use serde::Serialize;
use serde_json::{Value, json};
use std::sync::LazyLock;

const LINK_KEYS: [&str; 5] = ["url", "contentUrl", "link", "uri", "href"];

/// A URL in text.
pub static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:https?|docs)://[^\s<>"'`)\]]+"#).expect("it is valid"));

/// One search result.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Found {
    /// Its link.
    pub url: String,
    /// Empty if the server gives none.
    pub title: String,
    /// Where the server says that it came from, if it does.
    pub source: String,
}

/// What one call returned.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Answer {
    /// Best first.
    pub results: Vec<Found>,
    /// The protocol's error or the tool's, if the call failed.
    pub error: Option<String>,
    /// The size of the text or of the structured content, whichever is larger.
    pub bytes: usize,
    /// The size of the text, which is what a model sees.
    pub text_bytes: usize,
    /// How long the call took.
    pub millis: f64,
    /// The text of every block.
    #[serde(skip)]
    pub text: String,
    /// The `notes` of the structured content, which tell them from a page's text.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Answer {
    /// Reads a JSON-RPC reply.
    pub fn read(reply: &Value, millis: f64) -> Self {
        let result = &reply["result"];
        let mut texts = Vec::new();
        for block in result["content"].as_array().into_iter().flatten() {
            if let Some(text) = block["text"].as_str().or(block["uri"].as_str()) {
                texts.push(text);
            }
        }
        let text = texts.join("\n");

        let error = match reply.get("error") {
            Some(error) => Some(error.to_string()),
            None if result["isError"] == true => Some(text.clone()),
            None => None,
        };

        let mut results = Vec::new();
        let mut bytes = text.len();
        let mut says_none_found = false;
        if let Some(structured) = result.get("structuredContent") {
            collect_objects(structured, &mut results);
            bytes = bytes.max(structured.to_string().len());
            says_none_found = structured["results"] == json!([]);
        }
        if results.is_empty() && error.is_none() && !says_none_found {
            for text in texts {
                results.extend(results_in_text(text));
            }
        }
        let notes = result["structuredContent"]["notes"].clone();
        Self {
            results,
            error,
            bytes,
            text_bytes: text.len(),
            millis,
            text,
            notes: serde_json::from_value(notes).unwrap_or_default(),
        }
    }
}

/// The link of a JSON object that is a result.
pub fn link_of(value: &Value) -> Option<&str> {
    let mut links = LINK_KEYS.into_iter().filter_map(|key| value[key].as_str());
    links.find(|url| !url.is_empty())
}

/// Each outermost object that has a link is a result.
fn collect_objects(value: &Value, results: &mut Vec<Found>) {
    let field = |key: &str| value[key].as_str().unwrap_or_default().to_owned();
    if let Some(url) = link_of(value) {
        results.push(Found {
            url: url.into(),
            title: field("title"),
            source: field("source"),
        });
        return;
    }
    match value {
        Value::Array(items) => {
            for item in items {
                collect_objects(item, results);
            }
        }
        Value::Object(fields) => {
            for inner in fields.values() {
                collect_objects(inner, results);
            }
        }
        _ => {}
    }
}

fn results_in_text(text: &str) -> Vec<Found> {
    let mut results = Vec::new();
    if let Ok(value) = serde_json::from_str::<Value>(text) {
        collect_objects(&value, &mut results);
    }
    if results.is_empty() {
        for link in LINK.find_iter(text) {
            let url = link.as_str().trim_end_matches(['.', ',', ';', ':']);
            results.push(Found {
                url: url.into(),
                ..Found::default()
            });
        }
    }
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    fn urls(result: Value) -> Vec<String> {
        let answer = Answer::read(&json!({ "result": result }), 0.0);
        answer.results.into_iter().map(|found| found.url).collect()
    }

    #[test]
    fn results_are_found_in_every_shape() {
        for result in [
            json!({ "structuredContent": { "hits": [{ "url": "https://a", "parent": { "url": "https://b" } }] } }),
            json!({ "content": [{ "text": r#"[{"contentUrl":"https://a","text":"https://b"}]"# }] }),
            json!({ "content": [{ "text": "See [A](https://a)." }] }),
            json!({ "content": [{ "text": "See https://a." }] }),
            json!({ "content": [{ "uri": "https://a" }] }),
        ] {
            assert_eq!(urls(result.clone()), ["https://a"], "{result}");
        }
    }

    #[test]
    fn a_link_in_an_error_or_beside_an_empty_list_is_not_a_result() {
        let content = json!([{ "text": "Try https://a" }]);
        assert!(urls(json!({ "content": content, "isError": true })).is_empty());
        assert!(
            urls(json!({ "content": content, "structuredContent": { "results": [] } })).is_empty()
        );
    }
}
