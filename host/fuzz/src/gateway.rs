//! Fuzzes the gateway: exact numbers, the checks of arguments, and the rewriting of replies.

use interface::settings::Settings;
use mcp::catalog::{Catalog, FORMAT, key_pair};
use mcp::settings::Signed;
use serde_json::{Value, json};
use std::rc::Rc;

/// A catalog of the tool `a`, whose arguments `query` and `body` both have this schema.
fn signed_catalog(schema: Value) -> Option<Signed> {
    let properties = json!({ "query": schema, "body": schema });
    let operation = json!({
        "method": "POST",
        "base_url": "https://api.example",
        "path": "/a",
        "arguments": {
            "query": { "in": "query", "name": "query" },
            "body": { "in": "body", "name": "body" },
        },
        "body": "application/json",
        "redact": ["secret"],
        "max_reply_bytes": 4096,
    });
    let stored = json!({
        "format": FORMAT,
        "tools": [{ "name": "a", "inputSchema": { "type": "object", "properties": properties } }],
        "routes": { "a": { "http": operation } },
    });
    let mut catalog: Catalog = serde_json::from_value(stored).expect("it is in today's format");
    let (secret_key, public_key) = key_pair([1; 32]);
    catalog.sign(&secret_key, [2; 32]).ok()?;
    Some(Signed {
        catalog,
        public_key,
    })
}

/// The first line is a schema, the second a call's arguments, and the rest the API's reply.
pub fn fuzz(text: &str) {
    let mut parts = text.splitn(3, '\n');
    let (Some(schema), Some(arguments)) = (parts.next(), parts.next()) else {
        return;
    };
    let Some(signed) = serde_json::from_str(schema).ok().and_then(signed_catalog) else {
        return;
    };
    let api = Rc::new(bench::Canned::default());
    api.reply_with("application/json", parts.next().unwrap_or_default());
    let mut settings = Settings::default();
    settings.server.catalog = Some(signed);
    let Ok(server) = bench::server_with(settings, Vec::new(), api) else {
        return;
    };
    // The arguments go in as text, since a `Value` would round their numbers.
    let params = format!(r#"{{"name":"a","arguments":{arguments}}}"#);
    let message = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    server.message(message.as_bytes());
}
