//! The little that a transport reads of a JSON-RPC message.

use serde::Deserialize;
use serde_json::Value;

pub use mcp::json::without_byte_order_mark;

/// What a transport needs to know of a message.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Envelope {
    /// A notification has none.
    #[serde(deserialize_with = "mcp::json::optional")]
    pub id: Option<Value>,
    pub method: String,
    params: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    name: Option<String>,
    #[serde(deserialize_with = "mcp::json::optional")]
    request_id: Option<Value>,
}

impl Envelope {
    /// Of a batch, only its first tool is known. For a malformed message it is empty; the component says why.
    pub fn of(message: &[u8]) -> Self {
        let message = without_byte_order_mark(message).trim_ascii_start();
        if message.starts_with(b"[") {
            return Self::of_batch(message);
        }
        serde_json::from_slice(message).unwrap_or_else(|_| Self::with_only_id(message))
    }

    fn of_batch(message: &[u8]) -> Self {
        let batch = mcp::json::parse(message).unwrap_or_default();
        let mut members = batch.as_array().into_iter().flatten();
        let first_tool = members.find_map(|member| member["params"]["name"].as_str());
        let params = Parameters {
            name: first_tool.map(String::from),
            request_id: None,
        };
        Self {
            params,
            ..Self::default()
        }
    }

    /// A part of the wrong shape must not hide the id, or the client would wait for ever.
    fn with_only_id(message: &[u8]) -> Self {
        let message = mcp::json::parse(message).unwrap_or_default();
        Self {
            id: message.get("id").cloned(),
            ..Self::default()
        }
    }

    /// The tool that the message calls, if it calls one.
    pub fn tool(&self) -> Option<&str> {
        self.params.name.as_deref()
    }

    /// Whether the message is known to want no reply.
    pub fn is_notification(&self) -> bool {
        self.id.is_none() && !self.method.is_empty()
    }

    /// The id of the request that the message cancels, if it is a cancellation.
    pub fn cancels(&self) -> Option<&Value> {
        if self.method != "notifications/cancelled" {
            return None;
        }
        self.params.request_id.as_ref()
    }

    /// A JSON-RPC error in reply to the message.
    pub fn error(&self, code: i32, message: &str) -> Vec<u8> {
        let reply = mcp::rpc::error(self.id.as_ref(), code, message);
        reply.to_string().into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_and_the_tool_are_found_where_they_can_be() {
        let cases = [
            (r#"{"id":1,"params":{"name":"a"}}"#, Some(1), Some("a")),
            ("\u{feff} {\"id\":2}", Some(2), None),
            (r#"{"id":3,"params":{"name":7}}"#, Some(3), None),
            (r#"[{"id":4},{"params":{"name":"b"}}]"#, None, Some("b")),
            ("not JSON", None, None),
        ];
        for (message, id, tool) in cases {
            let envelope = Envelope::of(message.as_bytes());
            assert_eq!(envelope.id, id.map(Value::from), "{message}");
            assert_eq!(envelope.tool(), tool, "{message}");
        }
    }

    #[test]
    fn only_a_cancellation_cancels() {
        for (method, expected) in [("notifications/cancelled", true), ("ping", false)] {
            let message = serde_json::json!({ "method": method, "params": { "requestId": 5 } });
            let envelope = Envelope::of(message.to_string().as_bytes());
            assert_eq!(envelope.cancels().is_some(), expected, "{method}");
        }
    }
}
