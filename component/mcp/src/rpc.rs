//! MCP over JSON-RPC. Each message says by itself which era it is from, so nothing is remembered.

use crate::auth::Caller;
use crate::execute::{Context, Outcome};
use crate::tool::{self, Failure};
use crate::{MAX_MESSAGE, Response, SERVER_NAME, Server, VERSION};
use base64::prelude::*;
use serde_json::{Value, json};

/// The revision with no handshake.
pub const MODERN: &str = "2026-07-28";
/// The revisions with `initialize`, newest first.
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const MAX_BATCH: usize = 32;
/// How long a client may keep the tool list, which only a restart changes.
const LIST_TTL_MS: u32 = 300_000;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_VERSION: i32 = -32022;
/// Ours, for refusals that the protocol has no code for. It lies outside the reserved range.
pub const REFUSED: i32 = -31000;

/// An error reply. An id that could not be read is left out, since `null` fits no revision's schema.
pub fn error(id: Option<&Value>, code: i32, message: &str) -> Value {
    let mut reply = json!({ "jsonrpc": "2.0", "error": { "code": code, "message": message } });
    if let Some(id) = id {
        reply["id"] = id.clone();
    }
    reply
}

pub fn too_large() -> Value {
    error(
        None,
        INVALID_REQUEST,
        &format!("The message is larger than {} MiB.", MAX_MESSAGE >> 20),
    )
}

pub(crate) fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body))
}

impl Server {
    /// Answers a line from a stdio client, who started the process and so has its rights.
    pub fn message(&self, line: &[u8]) -> Vec<u8> {
        self.rpc(
            &Context {
                caller: Caller::owner(),
                request: None,
            },
            line,
        )
        .body
    }

    pub(crate) fn rpc(&self, context: &Context, body: &[u8]) -> Response {
        let refuse = |code, message: &str| self.malformed(context, error(None, code, message));
        match parse(body) {
            Err(cause) => refuse(
                PARSE_ERROR,
                &format!("The message is not valid JSON: {cause}."),
            ),
            Ok(Value::Array(batch)) => {
                // Only one revision has batches, and a request with no version header is taken to be of it.
                let is_unfit = context
                    .header("mcp-protocol-version")
                    .is_some_and(|version| version != "2025-03-26")
                    || batch
                        .iter()
                        .any(|message| !message["params"]["_meta"][VERSION_KEY].is_null());
                if is_unfit
                    || batch
                        .iter()
                        .any(|message| message["method"] == "initialize")
                {
                    return refuse(INVALID_REQUEST, "These messages cannot be sent in a batch.");
                } else if !(1..=MAX_BATCH).contains(&batch.len()) {
                    return refuse(
                        INVALID_REQUEST,
                        &format!("A batch holds 1 to {MAX_BATCH} messages."),
                    );
                }
                let replies = batch
                    .into_iter()
                    .map(|message| self.single(context, message).body);
                match replies
                    .filter(|reply| !reply.is_empty())
                    .collect::<Vec<_>>()
                    .join(&b',')
                {
                    replies if replies.is_empty() => Response::empty(202),
                    replies => Response::json(200, [b"[", &replies[..], b"]"].concat()),
                }
            }
            Ok(message) => self.single(context, message),
        }
    }

    fn malformed(&self, context: &Context, error: Value) -> Response {
        self.audit_refusal(context, "malformed");
        Response::json(400, error.to_string())
    }

    fn single(&self, context: &Context, mut message: Value) -> Response {
        let mut params = message
            .get_mut("params")
            .map(Value::take)
            .unwrap_or_default();
        let id = message
            .get("id")
            .filter(|id| id.is_string() || id.is_i64() || id.is_u64());
        let is_stray_reply = message.get("result").or(message.get("error")).is_some();
        let (id, method) = match (
            id,
            message["method"]
                .as_str()
                .filter(|_| message["jsonrpc"] == "2.0"),
        ) {
            (Some(id), Some(method)) => (id, method),
            (None, Some(_)) if message.get("id").is_none() => {
                return match context
                    .header("mcp-protocol-version")
                    .filter(|version| !versions().contains(version))
                {
                    Some(version) => self.malformed(context, unsupported(None, version)),
                    None => Response::empty(202),
                };
            }
            (_, None) if is_stray_reply => return Response::empty(202),
            _ => {
                let advice = "A request needs `\"jsonrpc\": \"2.0\"`, a `method`, and a string or integer `id`.";
                return self.malformed(context, error(id, INVALID_REQUEST, advice));
            }
        };
        let header = context.header("mcp-protocol-version");
        let is_modern = params["_meta"].get(VERSION_KEY).is_some()
            || header == Some(MODERN)
            || method == "server/discover";
        let fault = match header {
            _ if is_modern => modern_fault(context, id, method, &params),
            Some(version) if !LEGACY.contains(&version) => Some(unsupported(Some(id), version)),
            _ => None,
        };
        if let Some(fault) = fault {
            return self.malformed(context, fault);
        }

        let fail = |status, code, message: &str| {
            Response::json(status, error(Some(id), code, message).to_string())
        };
        // `fields` is the inside of the result object, so that the tool list is never serialised again.
        let reply = |fields: &str| {
            let modern = format_args!(
                r#","resultType":"complete","_meta":{{"io.modelcontextprotocol/serverInfo":{{"name":"{SERVER_NAME}","version":"{VERSION}"}}}}"#
            );
            let modern = if is_modern { modern } else { format_args!("") };
            Response::json(
                200,
                format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{{fields}{modern}}}}}"#),
            )
        };
        let reply_with = |result: Value| {
            let object = result.to_string();
            reply(&object[1..object.len() - 1])
        };
        let cache_scope = if self.settings.auth.is_on() {
            "private"
        } else {
            "public"
        };
        match (method, is_modern) {
            ("ping", false) => reply(""),
            ("initialize", false) => {
                let version =
                    LEGACY.into_iter().find(|known| params["protocolVersion"] == *known).unwrap_or(LEGACY[0]);
                let info = json!({ "name": SERVER_NAME, "version": VERSION });
                let response = reply_with(
                    self.introduce(context, json!({ "protocolVersion": version, "serverInfo": info })),
                );
                if !self.settings.sessions {
                    return response;
                }
                response.with(
                    "mcp-session-id",
                    format!("{:016x}{:016x}", self.platform.random(), self.platform.random()),
                )
            }
            ("server/discover", true) => reply_with(self.introduce(
                context,
                json!({ "supportedVersions": versions(), "ttlMs": LIST_TTL_MS, "cacheScope": cache_scope }),
            )),
            ("tools/list", _) if !params["cursor"].is_null() => {
                fail(200, INVALID_PARAMS, "The tool list has one page, so no cursor is valid.")
            }
            ("tools/list", _) => {
                let tools: Vec<_> = self.visible_to(&context.caller).map(|tool| tool.json.as_str()).collect();
                let hints = if is_modern {
                    format!(r#","ttlMs":{LIST_TTL_MS},"cacheScope":"{cache_scope}""#)
                } else {
                    String::new()
                };
                reply(&format!(r#""tools":[{}]{hints}"#, tools.join(",")))
            }
            ("tools/call", _) => {
                let arguments = match params.get_mut("arguments").map(Value::take).unwrap_or_default() {
                    Value::Object(arguments) => Some(arguments),
                    other => other.is_null().then(Default::default),
                };
                let Some((name, arguments)) = params["name"].as_str().zip(arguments) else {
                    self.audit_refusal(context, "malformed");
                    return fail(
                        200,
                        INVALID_PARAMS,
                        "`tools/call` needs a `name`, and an object as `arguments`.",
                    );
                };
                match self.execute(context, name, arguments, &params["_meta"]) {
                    Outcome::Ran(outcome) => reply_with(tool::result(outcome)),
                    Outcome::UnknownTool => {
                        fail(200, INVALID_PARAMS, &format!("Unknown tool `{name:.128}`."))
                    }
                    Outcome::Forbidden(roles) => self.forbidden(context, Some(id), &roles),
                    Outcome::Limited(wait) if context.request.is_some() => Response::limited(Some(id), wait),
                    Outcome::Limited(wait) => {
                        reply_with(tool::result(Err(Failure::Unavailable(slow_down(wait)))))
                    }
                }
            }
            // In the older revisions 404 would mean a lost session.
            _ => fail(
                if is_modern { 404 } else { 200 },
                METHOD_NOT_FOUND,
                &format!("Unknown method `{method:.128}`."),
            ),
        }
    }

    fn introduce(&self, context: &Context, mut result: Value) -> Value {
        result["capabilities"] = json!({ "tools": { "listChanged": false } });
        if self
            .visible_to(&context.caller)
            .any(|tool| tool.route.http.is_none())
        {
            result["instructions"] = self.built_in.instructions().into();
        }
        result
    }
}

pub(crate) fn slow_down(wait: u32) -> String {
    format!("The rate limit is reached. Try again in {wait} s.")
}

fn versions() -> Vec<&'static str> {
    [MODERN].into_iter().chain(LEGACY).collect()
}

fn unsupported(id: Option<&Value>, version: &str) -> Value {
    let mut reply = error(id, UNSUPPORTED_VERSION, "Unsupported protocol version.");
    reply["error"]["data"] = json!({ "supported": versions().into_iter().filter(|other| *other != version).collect::<Value>(), "requested": version });
    reply
}

fn modern_fault(context: &Context, id: &Value, method: &str, params: &Value) -> Option<Value> {
    const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
    let meta = &params["_meta"];
    let Some(version) = meta[VERSION_KEY]
        .as_str()
        .filter(|_| meta[CAPABILITIES_KEY].is_object())
    else {
        return Some(error(
            Some(id),
            INVALID_PARAMS,
            &format!("`_meta` needs `{VERSION_KEY}` and `{CAPABILITIES_KEY}`."),
        ));
    };
    let mismatch = |name: &str, expected: &str| {
        let sent = context.request?.header(name);
        let encoded = sent.and_then(|sent| sent.strip_prefix("=?base64?")?.strip_suffix("?="));
        let matches = match encoded.filter(|_| name == "mcp-name") {
            Some(encoded) => BASE64_STANDARD
                .decode(encoded)
                .is_ok_and(|name| name == expected.as_bytes()),
            None => sent == Some(expected),
        };
        (!matches).then(|| {
            error(
                Some(id),
                HEADER_MISMATCH,
                &format!("The `{name}` header must match the message."),
            )
        })
    };
    mismatch("mcp-protocol-version", version)
        .or_else(|| (version != MODERN).then(|| unsupported(Some(id), version)))
        .or_else(|| mismatch("mcp-method", method))
        .or_else(|| {
            mismatch(
                "mcp-name",
                params["name"].as_str().filter(|_| method == "tools/call")?,
            )
        })
}
