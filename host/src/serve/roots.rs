//! Asks a stdio client which folders are open, in the revisions of MCP that let a server ask.
//!
//! ```text
//! client   initialize, with the capability `roots`
//! client   notifications/initialized, and later notifications/roots/list_changed
//! server   roots/list
//! client   { "roots": [{ "uri": "file:///home/ana/shop" }] }
//! ```
//!
//! The host does this, since the component keeps nothing between messages and has no files.

use super::envelope::{Envelope, without_byte_order_mark};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use url::Url;

/// Each root is searched for projects, so their number is bounded.
const MAX_ROOTS: usize = 32;

/// What a client's message calls for.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// The client is to be sent this request.
    Ask(Vec<u8>),
    /// The client has answered, with its local roots; `None` if with an error.
    Answered(Option<Vec<PathBuf>>),
}

/// The exchange with one client.
#[derive(Default)]
pub struct Roots {
    is_offered: bool,
    /// How many times the client has been asked. Only the last answer counts.
    requests: u64,
}

impl Roots {
    /// Follows a message from the client. With `None`, the message is for the component.
    pub fn follow(&mut self, line: &[u8], envelope: &Envelope) -> Option<Step> {
        match envelope.method.as_str() {
            "initialize" => {
                self.is_offered = parse(line)["params"]["capabilities"]["roots"].is_object();
                None
            }
            "notifications/initialized" | "notifications/roots/list_changed"
                if self.is_offered && envelope.is_notification() =>
            {
                self.requests += 1;
                let request =
                    json!({ "jsonrpc": "2.0", "id": self.last_id(), "method": "roots/list" });
                Some(Step::Ask(request.to_string().into_bytes()))
            }
            "" if self.requests > 0 && envelope.id == Some(self.last_id()) => {
                Some(Step::Answered(paths_in(&parse(line))))
            }
            _ => None,
        }
    }

    fn last_id(&self) -> Value {
        format!("roots-{}", self.requests).into()
    }
}

fn parse(line: &[u8]) -> Value {
    mcp::json::parse(without_byte_order_mark(line)).unwrap_or_default()
}

fn paths_in(reply: &Value) -> Option<Vec<PathBuf>> {
    let roots = reply["result"]["roots"].as_array()?.iter();
    let paths = roots.filter_map(|root| path_of(root["uri"].as_str()?));
    Some(paths.take(MAX_ROOTS).collect())
}

/// A root must be a `file:` URL, but a bare path means the same.
fn path_of(uri: &str) -> Option<PathBuf> {
    if Path::new(uri).is_absolute() {
        return Some(uri.into());
    }
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    url.to_file_path().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn follow(roots: &mut Roots, message: Value) -> Option<Step> {
        let line = message.to_string().into_bytes();
        roots.follow(&line, &Envelope::of(&line))
    }

    #[test]
    fn only_a_client_that_offers_roots_is_asked() {
        for (capabilities, is_asked) in [(json!({ "roots": {} }), true), (json!({}), false)] {
            let mut roots = Roots::default();
            let params = json!({ "capabilities": capabilities });
            let hello = json!({ "id": 1, "method": "initialize", "params": params });
            assert_eq!(follow(&mut roots, hello), None);
            let step = follow(&mut roots, json!({ "method": "notifications/initialized" }));
            assert_eq!(matches!(step, Some(Step::Ask(_))), is_asked);
        }
    }

    #[test]
    fn only_the_answer_to_the_last_request_counts() {
        let mut roots = Roots {
            is_offered: true,
            requests: 2,
        };
        let none = json!({ "roots": [] });
        for (reply, expected) in [
            (json!({ "id": "roots-1", "result": none }), None),
            (json!({ "id": "roots-2", "method": "ping" }), None),
            (
                json!({ "id": "roots-2", "result": none }),
                Some(Step::Answered(Some(Vec::new()))),
            ),
            (
                json!({ "id": "roots-2", "error": {} }),
                Some(Step::Answered(None)),
            ),
        ] {
            assert_eq!(follow(&mut roots, reply), expected);
        }
    }

    #[test]
    fn a_root_is_a_local_path() {
        let (uri, path) = if cfg!(windows) {
            ("file:///c%3A/my%20shop", r"c:\my shop")
        } else {
            ("file:///my%20shop", "/my shop")
        };
        assert_eq!(path_of(uri), Some(path.into()));
        assert_eq!(path_of(path), Some(path.into()));
        for other in ["shop", "vscode-remote:///shop", ""] {
            assert_eq!(path_of(other), None, "{other}");
        }
    }
}
