//! The whole dispatcher, over an application with one tool and a platform in memory.

use super::Server;
use crate::audit::Outcome;
use crate::catalog::{Catalog, key_pair};
use crate::exchange::Request;
use crate::hash::digest;
use crate::memory::MemoryPlatform;
use crate::settings::{ApiKey, Settings, Signed};
use crate::tool::{Application, Arguments, Asset, CallContext, Failure, Identity, Reply};
use serde_json::{Value, json};
use std::rc::Rc;

const DEFINITION: &str = r#"{"name":"who","inputSchema":{"type":"object"}}"#;

/// Its tool answers with the caller's id.
struct Who;

impl Application for Who {
    fn identity(&self) -> Identity {
        Identity {
            name: "test",
            version: "1",
            user_agent: "test/1".into(),
        }
    }

    fn definitions(&self) -> Vec<Value> {
        vec![serde_json::from_str(DEFINITION).unwrap()]
    }

    fn instructions(&self) -> &'static str {
        "Ask."
    }

    fn asset(&self, path: &str) -> Option<Asset> {
        (path == "/").then_some(Asset {
            media_type: "text/html",
            text: "page",
        })
    }

    fn call(&self, _: &str, _: Arguments, context: &CallContext) -> Result<Reply, Failure> {
        Ok(context.caller.id.clone().into())
    }
}

struct Fixture {
    server: Server,
    platform: Rc<MemoryPlatform>,
}

impl Fixture {
    fn new(settings: Settings) -> Self {
        let platform = Rc::new(MemoryPlatform::new());
        let server = Server::new(settings, platform.clone(), Rc::new(Who)).unwrap();
        Self { server, platform }
    }

    fn send(&self, message: &Value) -> String {
        let reply = self.server.message(message.to_string().as_bytes());
        String::from_utf8(reply).unwrap()
    }

    fn outcomes(&self) -> Vec<Outcome> {
        let records = self.platform.records();
        records.iter().map(|record| record.outcome).collect()
    }
}

fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

fn success(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#)
}

#[test]
fn legacy_results_are_exact() {
    let tools = format!(r#"{{"tools":[{DEFINITION}]}}"#);
    let initialized = concat!(
        r#"{"protocolVersion":"2025-11-25","serverInfo":{"name":"test","version":"1"},"#,
        r#""capabilities":{"tools":{"listChanged":false}},"instructions":"Ask."}"#,
    );
    let called = r#"{"content":[{"type":"text","text":"local"}],"isError":false}"#;
    let cases = [
        ("ping", "{}"),
        ("initialize", initialized),
        ("tools/list", tools.as_str()),
        ("tools/call", called),
    ];
    let fixture = Fixture::new(Settings::default());
    for (method, result) in cases {
        let reply = fixture.send(&message(method, json!({ "name": "who" })));
        assert_eq!(reply, success(result));
    }
    assert_eq!(fixture.outcomes(), [Outcome::Started, Outcome::Ok]);
}

#[test]
fn a_modern_result_says_how_to_cache_it_and_who_gave_it() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let added = concat!(
        r#""ttlMs":300000,"cacheScope":"public","resultType":"complete","#,
        r#""_meta":{"io.modelcontextprotocol/serverInfo":{"name":"test","version":"1"}}"#,
    );
    let fixture = Fixture::new(Settings::default());
    let reply = fixture.send(&message("tools/list", json!({ "_meta": meta })));
    assert_eq!(
        reply,
        success(&format!(r#"{{"tools":[{DEFINITION}],{added}}}"#))
    );
}

#[test]
fn a_batch_answers_only_its_requests() {
    let ping = message("ping", json!({}));
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let pong = success("{}");
    let fixture = Fixture::new(Settings::default());
    assert_eq!(
        fixture.send(&json!([ping, notification, ping])),
        format!("[{pong},{pong}]")
    );
    assert_eq!(fixture.send(&json!([notification])), "");
}

#[test]
fn each_fault_has_its_code() {
    let cases = [
        (json!([]), -32600),
        (json!([message("initialize", json!({}))]), -32600),
        (json!({ "id": 1 }), -32600),
        (message("nothing", json!({})), -32601),
        (message("server/discover", json!({})), -32602),
        (message("tools/list", json!({ "cursor": "2" })), -32602),
        (message("tools/call", json!({ "name": "nobody" })), -32602),
        (
            message("tools/call", json!({ "name": "who", "arguments": [] })),
            -32602,
        ),
    ];
    let fixture = Fixture::new(Settings::default());
    for (sent, code) in cases {
        let reply: Value = serde_json::from_str(&fixture.send(&sent)).unwrap();
        assert_eq!(reply["error"]["code"], code, "{sent}");
    }
}

#[test]
fn routes_check_the_method_and_then_the_credential() {
    let mut settings = Settings::default();
    settings.auth.keys.push(ApiKey {
        name: "ci".into(),
        hash: digest(b"right"),
        roles: Vec::new(),
    });
    let cases = [
        ("GET", "/healthz", "wrong", 200),
        ("HEAD", "/?q=1", "wrong", 200),
        ("OPTIONS", "/mcp", "wrong", 204),
        ("GET", "/nothing", "wrong", 404),
        ("GET", "/.well-known/oauth-protected-resource", "wrong", 404),
        ("GET", "/mcp", "wrong", 405),
        ("GET", "/.well-known/mcp", "wrong", 401),
        ("GET", "/.well-known/mcp", "right", 200),
        ("POST", "/execute/who", "wrong", 401),
        ("POST", "/execute/who", "right", 200),
        ("POST", "/execute/nobody", "right", 404),
        ("POST", "/mcp", "right", 400),
    ];
    let fixture = Fixture::new(settings);
    for (method, target, key, status) in cases {
        let response = fixture.server.respond(&Request {
            method: method.into(),
            target: target.into(),
            headers: vec![("x-api-key".into(), key.into())],
            ..Request::default()
        });
        assert_eq!(response.status, status, "{method} {target} {key}");
    }
}

#[test]
fn a_model_on_stdio_is_told_how_long_to_wait() {
    let fixture = Fixture::new(Settings::default());
    fixture.platform.limit_rate(7);
    let reply = fixture.send(&message("tools/call", json!({ "name": "who" })));
    assert!(reply.contains("Try again in 7 s."), "{reply}");
    assert_eq!(fixture.outcomes(), [Outcome::Started, Outcome::RateLimited]);
}

/// Settings that serve one API, to callers with the role `vet`.
fn with_catalog() -> Settings {
    let schema = json!({ "type": "object", "properties": { "id": { "type": "string" } } });
    let operation = json!({
        "method": "GET",
        "base_url": "https://api.example/",
        "path": "/pets/{id}",
        "arguments": { "id": { "in": "path", "name": "id" } },
        "max_reply_bytes": 100,
    });
    let catalog = json!({
        "format": 1,
        "tools": [{ "name": "pet", "inputSchema": schema }],
        "routes": { "pet": { "roles": ["vet"], "http": operation } },
    });
    let mut catalog: Catalog = serde_json::from_value(catalog).unwrap();
    let (secret_key, public_key) = key_pair([1; 32]);
    catalog.check(&[]).unwrap();
    catalog.sign(&secret_key, [0; 32]).unwrap();
    Settings {
        catalog: Some(Signed {
            catalog,
            public_key,
        }),
        ..Settings::default()
    }
}

#[test]
fn a_catalogued_call_is_sent_once_with_its_argument_escaped() {
    let fixture = Fixture::new(with_catalog());
    fixture
        .platform
        .reply("https://api.example/pets/", 200, "Rex");
    let params = json!({ "name": "pet", "arguments": { "id": "a/b" } });
    let reply = fixture.send(&message("tools/call", params));
    assert!(reply.contains(r#""text":"Rex""#), "{reply}");
    assert_eq!(
        fixture.platform.requests(),
        ["https://api.example/pets/a%2Fb"]
    );
}

#[test]
fn a_caller_without_a_token_does_not_learn_that_a_tool_exists() {
    let fixture = Fixture::new(with_catalog());
    let response = fixture.server.respond(&Request {
        method: "POST".into(),
        target: "/execute/pet".into(),
        ..Request::default()
    });
    assert_eq!(response.status, 404);
    assert_eq!(fixture.outcomes(), [Outcome::Started, Outcome::Forbidden]);
}
