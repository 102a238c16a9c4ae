//! Which revision of MCP a message is written in, and whether it keeps that revision's rules.

use crate::context::Context;
use crate::jsonrpc::{INVALID_PARAMS, error};
use base64::prelude::*;
use serde_json::{Value, json};

/// The revision with no handshake.
pub const MODERN: &str = "2026-07-28";
/// The revisions with `initialize`, newest first.
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// The key of `_meta` under which a modern request names its revision.
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
/// The only revision that has batches.
const WITH_BATCHES: &str = "2025-03-26";

const VERSION_HEADER: &str = "mcp-protocol-version";
const METHOD_HEADER: &str = "mcp-method";
const NAME_HEADER: &str = "mcp-name";

const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;

/// The two families of revisions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

/// Every revision that is served, newest first.
pub fn supported() -> Vec<&'static str> {
    [MODERN].into_iter().chain(LEGACY).collect()
}

/// The revision that `initialize` settles on: the client's if it is known, and else the newest.
pub fn negotiate(requested: &Value) -> &'static str {
    let known = LEGACY
        .into_iter()
        .find(|known| requested.as_str() == Some(*known));
    known.unwrap_or(LEGACY[0])
}

/// Whether these messages may share a batch. With no version header, they are taken to be of the one
/// revision that allows it.
pub fn may_batch(context: &Context, batch: &[Value]) -> bool {
    let version = context.header(VERSION_HEADER).unwrap_or(WITH_BATCHES);
    let must_be_alone = |message: &Value| {
        let is_modern = !message["params"]["_meta"][VERSION_KEY].is_null();
        is_modern || message["method"] == "initialize"
    };
    version == WITH_BATCHES && !batch.iter().any(must_be_alone)
}

/// Gives the error reply if a notification names a revision that is not served.
pub fn check_notification(context: &Context) -> Result<(), Value> {
    match context.header(VERSION_HEADER) {
        Some(version) if !supported().contains(&version) => Err(unsupported(None, version)),
        _ => Ok(()),
    }
}

/// A request's era, or the error reply if it breaks that era's rules.
pub fn check_request(
    context: &Context,
    id: &Value,
    method: &str,
    params: &Value,
) -> Result<Era, Value> {
    let header = context.header(VERSION_HEADER);
    let is_modern = params["_meta"].get(VERSION_KEY).is_some()
        || header == Some(MODERN)
        || method == "server/discover";
    if is_modern {
        check_modern(context, id, method, params)?;
        return Ok(Era::Modern);
    }
    match header {
        Some(version) if !LEGACY.contains(&version) => Err(unsupported(Some(id), version)),
        _ => Ok(Era::Legacy),
    }
}

fn check_modern(context: &Context, id: &Value, method: &str, params: &Value) -> Result<(), Value> {
    let meta = &params["_meta"];
    let has_capabilities = meta[CAPABILITIES_KEY].is_object();
    let Some(version) = meta[VERSION_KEY].as_str().filter(|_| has_capabilities) else {
        let message = format!("`_meta` needs `{VERSION_KEY}` and `{CAPABILITIES_KEY}`.");
        return Err(error(Some(id), INVALID_PARAMS, &message));
    };
    check_header(context, id, VERSION_HEADER, version)?;
    if version != MODERN {
        return Err(unsupported(Some(id), version));
    }
    check_header(context, id, METHOD_HEADER, method)?;
    match params["name"].as_str() {
        Some(name) if method == "tools/call" => check_header(context, id, NAME_HEADER, name),
        _ => Ok(()),
    }
}

/// Over HTTP, a modern request repeats parts of its message in headers, for proxies to route by.
fn check_header(context: &Context, id: &Value, name: &str, expected: &str) -> Result<(), Value> {
    let Some(request) = context.request else {
        return Ok(());
    };
    if request
        .header(name)
        .is_some_and(|sent| header_says(name, sent, expected))
    {
        return Ok(());
    }
    let message = format!("The `{name}` header must match the message.");
    Err(error(Some(id), HEADER_MISMATCH, &message))
}

/// A tool's name may be sent as `=?base64?…?=`, since not every name fits in a header.
fn header_says(name: &str, sent: &str, expected: &str) -> bool {
    let encoded = sent
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="));
    match encoded {
        Some(encoded) if name == NAME_HEADER => {
            let decoded = BASE64_STANDARD.decode(encoded);
            decoded.is_ok_and(|decoded| decoded == expected.as_bytes())
        }
        _ => sent == expected,
    }
}

fn unsupported(id: Option<&Value>, version: &str) -> Value {
    let mut others = supported();
    others.retain(|other| *other != version);
    let mut reply = error(id, UNSUPPORTED_VERSION, "Unsupported protocol version.");
    reply["error"]["data"] = json!({ "supported": others, "requested": version });
    reply
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_header_may_be_encoded() {
        let cases = [
            (NAME_HEADER, "echo", true),
            (NAME_HEADER, "Echo", false),
            (NAME_HEADER, "=?base64?ZWNobw==?=", true),
            (NAME_HEADER, "=?base64?!?=", false),
            (METHOD_HEADER, "=?base64?ZWNobw==?=", false),
        ];
        for (name, sent, expected) in cases {
            assert_eq!(header_says(name, sent, "echo"), expected, "{name}: {sent}");
        }
    }

    #[test]
    fn an_unknown_revision_gets_the_newest_with_a_handshake() {
        let cases = [
            (json!("2024-11-05"), "2024-11-05"),
            (json!(MODERN), LEGACY[0]),
            (Value::Null, LEGACY[0]),
        ];
        for (requested, expected) in cases {
            assert_eq!(negotiate(&requested), expected);
        }
    }
}
