//! The catalog as it is stored, and as it is published.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// The version of the format that this program reads and writes.
pub const FORMAT: u32 = 1;

/// A catalog file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    /// The version of its format.
    pub format: u32,
    /// Each tool as `tools/list` gives it.
    pub tools: Vec<Value>,
    /// By tool name. Never published.
    pub routes: BTreeMap<String, Route>,
    /// The digest of the only component that may serve this catalog.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    /// Random, so that routes cannot be guessed from their published digest.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub salt: String,
    /// Absent until the catalog is signed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
}

impl Catalog {
    /// An unsigned catalog of an application's own tools, each open to every caller.
    pub fn of_built_in(tools: Vec<Value>) -> Self {
        let names = tools.iter().map(name_of);
        let routes = names.map(|name| (name.into(), Route::default())).collect();
        Self {
            format: FORMAT,
            tools,
            routes,
            component: None,
            salt: String::new(),
            seal: None,
        }
    }

    /// The operation of each tool that calls an API.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.routes.values().filter_map(|route| route.http.as_ref())
    }
}

/// The name in a tool's definition, or the empty string.
pub fn name_of(definition: &Value) -> &str {
    definition["name"].as_str().unwrap_or_default()
}

/// Who may use a tool, and what runs it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// A caller needs one of these roles or scopes. With none, every caller may use the tool.
    #[serde(default)]
    pub roles: Vec<String>,
    /// Absent for a built-in tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<Operation>,
}

/// The HTTP request that a tool stands for.
///
/// The signature covers this as it is serialised, so a field that is added must be skipped at its default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    /// Such as `GET`.
    pub method: String,
    /// What comes before the path.
    pub base_url: String,
    /// With a `{name}` for each path parameter.
    pub path: String,
    /// By argument name.
    pub arguments: BTreeMap<String, Parameter>,
    /// The media type of the request's body, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The schema says where null is allowed. Without this, a null argument counts as not given, and a null
    /// field inside an argument is sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declares_nulls: bool,
    /// Fields that name an object's subtype. They are sent first, at any depth.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discriminators: Vec<String>,
    /// Fields that the API only writes. Where the schema lacks one, it is accepted and not sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read_only: Vec<String>,
    /// Names of reply fields whose values are withheld, at any depth and in any case.
    #[serde(default)]
    pub redact: Vec<String>,
    /// A longer reply is cut, and says so.
    pub max_reply_bytes: usize,
}

impl Operation {
    /// Whether the request has a body of JSON, in any dialect.
    pub fn has_json_body(&self) -> bool {
        let media_type = self.body.as_deref().unwrap_or_default();
        media_type.ends_with("json")
    }
}

/// How an argument is sent to the API.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// Where it goes.
    #[serde(rename = "in")]
    pub place: Place,
    /// The API's own name for it.
    pub name: String,
    /// Joins the items of a list. Without it, each item repeats the parameter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    /// Sends an object's fields as `name[field]`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deep: bool,
    /// Sends the value as JSON text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub json: bool,
    /// Lets a path parameter hold several segments, with slashes between them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub catch_all: bool,
}

impl Parameter {
    /// A parameter that is sent in the plain style.
    pub fn new(place: Place, name: &str) -> Self {
        Self {
            place,
            name: name.into(),
            separator: None,
            deep: false,
            json: false,
            catch_all: false,
        }
    }
}

/// A part of a request.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// A placeholder in the path.
    Path,
    /// A parameter of the query.
    Query,
    /// A header.
    Header,
    /// A cookie.
    Cookie,
    /// A field of the body.
    Field,
    /// The whole body.
    Body,
}

/// A manifest of digests, and its signature.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seal {
    /// The digest of each tool's definition, sorted.
    pub tools: Vec<String>,
    /// The digest of everything else.
    pub policy: String,
    /// The Ed25519 signature, in Base64.
    pub signature: String,
}

/// What callers may see of a catalog: some of its tools, and the means to check them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Published {
    /// The version of its format.
    pub format: u32,
    /// The server's name.
    pub name: String,
    /// Always false, since only a restart changes the tools.
    pub list_changed: bool,
    /// The tools that the caller may use, as `tools/list` gives them.
    pub tools: Vec<Value>,
    /// Absent if the server has no signed catalog.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
}

impl Published {
    /// What the server of this name publishes.
    pub fn new(name: &str, tools: Vec<Value>, seal: Option<Seal>) -> Self {
        Self {
            format: FORMAT,
            name: name.into(),
            list_changed: false,
            tools,
            seal,
        }
    }
}
