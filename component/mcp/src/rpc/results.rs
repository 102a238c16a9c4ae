//! The shapes of successful replies.

use super::revision::Era;
use crate::jsonrpc;
use crate::tool::Identity;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// How long a client may keep the tool list, which only a restart changes.
const LIST_TTL_MS: u32 = 300_000;

/// The JSON text of a reply. `fields` are the result's own, to which the modern era adds some.
pub fn success(id: &Value, fields: impl Serialize, era: Era, identity: &Identity) -> Vec<u8> {
    let modern = (era == Era::Modern).then(|| ModernFields {
        result_type: "complete",
        meta: Meta {
            server_info: ServerInfo::of(identity),
        },
    });
    let reply = Success {
        jsonrpc: jsonrpc::VERSION,
        id,
        result: AllFields { fields, modern },
    };
    serde_json::to_vec(&reply).expect("a result is a JSON object")
}

#[derive(Serialize)]
struct Success<'a, T> {
    jsonrpc: &'static str,
    id: &'a Value,
    result: AllFields<T>,
}

#[derive(Serialize)]
struct AllFields<T> {
    #[serde(flatten)]
    fields: T,
    #[serde(flatten)]
    modern: Option<ModernFields>,
}

#[derive(Serialize)]
struct ModernFields {
    #[serde(rename = "resultType")]
    result_type: &'static str,
    #[serde(rename = "_meta")]
    meta: Meta,
}

#[derive(Serialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server_info: ServerInfo,
}

#[derive(Serialize)]
pub struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

impl ServerInfo {
    pub fn of(identity: &Identity) -> Self {
        Self {
            name: identity.name,
            version: identity.version,
        }
    }
}

/// The result of `ping`.
#[derive(Serialize)]
pub struct Empty {}

/// The result of `initialize`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialized {
    pub protocol_version: &'static str,
    pub server_info: ServerInfo,
    #[serde(flatten)]
    pub introduction: Introduction,
}

/// The result of `server/discover`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Discovered {
    pub supported_versions: Vec<&'static str>,
    #[serde(flatten)]
    pub caching: Caching,
    #[serde(flatten)]
    pub introduction: Introduction,
}

/// What a client of either era learns first.
#[derive(Serialize)]
pub struct Introduction {
    pub capabilities: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<&'static str>,
}

/// The result of `tools/list`.
#[derive(Serialize)]
pub struct ToolList<'a> {
    /// Already JSON text, so the definitions are copied and never serialised again.
    pub tools: Vec<&'a RawValue>,
    #[serde(flatten)]
    pub caching: Option<Caching>,
}

/// How long a modern client may keep a result, and who may share it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caching {
    ttl_ms: u32,
    cache_scope: CacheScope,
}

impl Caching {
    pub fn new(cache_scope: CacheScope) -> Self {
        Self {
            ttl_ms: LIST_TTL_MS,
            cache_scope,
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CacheScope {
    /// Every caller gets the same result.
    Public,
    /// The result depends on the caller's roles.
    Private,
}
