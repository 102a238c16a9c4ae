//! JSON-RPC's kinds of message and its errors, apart from any method.

use serde_json::{Value, json};

/// The largest message that is accepted, on any transport.
pub const MAX_MESSAGE: usize = 1 << 20;
/// The value of every message's `jsonrpc` field.
pub const VERSION: &str = "2.0";

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
/// The code for a fault of the server's own.
pub const INTERNAL_ERROR: i32 = -32603;
/// Ours, for refusals that the protocol has no code for. It lies outside the reserved range.
pub const REFUSED: i32 = -31000;

/// What a message is, by the fields that it has.
#[derive(Debug, PartialEq)]
pub enum Message<'a> {
    Request {
        id: &'a Value,
        method: &'a str,
    },
    Notification,
    /// A reply, though this server asks nothing of its clients.
    StrayReply,
    Invalid {
        id: Option<&'a Value>,
    },
}

impl<'a> Message<'a> {
    pub fn classify(message: &'a Value) -> Self {
        let sent_id = message.get("id");
        let id = sent_id.filter(|id| id.is_string() || id.is_i64() || id.is_u64());
        let has_version = message["jsonrpc"] == VERSION;
        let method = message["method"].as_str().filter(|_| has_version);
        let is_reply = message.get("result").is_some() || message.get("error").is_some();
        match (id, method) {
            (Some(id), Some(method)) => Self::Request { id, method },
            (None, Some(_)) if sent_id.is_none() => Self::Notification,
            (_, None) if is_reply => Self::StrayReply,
            _ => Self::Invalid { id },
        }
    }
}

/// An error reply. An id that could not be read is left out, since `null` fits no revision's schema.
pub fn error(id: Option<&Value>, code: i32, message: &str) -> Value {
    let mut reply = json!({ "jsonrpc": VERSION, "error": { "code": code, "message": message } });
    if let Some(id) = id {
        reply["id"] = id.clone();
    }
    reply
}

/// The error reply to a message that is longer than [`MAX_MESSAGE`].
pub fn too_large() -> Value {
    let message = format!("The message is larger than {} MiB.", MAX_MESSAGE >> 20);
    error(None, INVALID_REQUEST, &message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_told_apart_by_their_fields() {
        let id = &json!(1);
        let cases = [
            (
                json!({ "jsonrpc": "2.0", "id": 1, "method": "m" }),
                Message::Request { id, method: "m" },
            ),
            (
                json!({ "jsonrpc": "2.0", "method": "m" }),
                Message::Notification,
            ),
            (
                json!({ "jsonrpc": "2.0", "id": 1, "result": {} }),
                Message::StrayReply,
            ),
            (json!({ "error": {} }), Message::StrayReply),
            (
                json!({ "id": 1, "method": "m" }),
                Message::Invalid { id: Some(id) },
            ),
            (
                json!({ "jsonrpc": "2.0", "id": null, "method": "m" }),
                Message::Invalid { id: None },
            ),
            (
                json!({ "jsonrpc": "2.0", "id": 1.5, "method": "m" }),
                Message::Invalid { id: None },
            ),
            (json!(7), Message::Invalid { id: None }),
        ];
        for (message, expected) in &cases {
            assert_eq!(&Message::classify(message), expected, "{message}");
        }
    }
}
