//! The catalog: the tools that an operator has approved, and how each is run. The format is this
//! project's own; `docs/gateway.md` describes it.

mod seal;

pub use seal::{Seal, key_pair};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

pub const FORMAT: u32 = 1;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the catalog is not signed; review it, then run `dotnet-docs catalog sign`")]
    Unsigned,
    #[error("the catalog's signature was not made with this key, or its manifest was altered")]
    BadSignature,
    #[error("the tool `{0}` is not in the signed catalog, or was altered after signing")]
    AlteredTool(String),
    #[error("the catalog's routes, roles or list of tools were altered after signing")]
    AlteredPolicy,
    #[error("the key is not an Ed25519 {0} key from `dotnet-docs catalog keygen`")]
    BadKey(&'static str),
    #[error(
        "the catalog has format version {0} and this program reads {FORMAT}; update dotnet-docs"
    )]
    Format(u32),
    #[error("the tool `{0}` cannot be served: {1}")]
    Unservable(String, String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// A caller needs one of these roles or scopes. With none, every caller may use the tool.
    #[serde(default)]
    pub roles: Vec<String>,
    /// Absent for a documentation tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<Operation>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    pub method: String,
    pub base_url: String,
    /// With a `{name}` for each path parameter.
    pub path: String,
    /// By argument name.
    pub arguments: BTreeMap<String, Parameter>,
    /// The media type of the request's body, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Names of reply fields whose values are withheld, at any depth and in any case.
    #[serde(default)]
    pub redact: Vec<String>,
    pub max_reply_bytes: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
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
}

impl Parameter {
    pub fn new(place: Place, name: &str) -> Self {
        Self {
            place,
            name: name.into(),
            separator: None,
            deep: false,
            json: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Path,
    Query,
    Header,
    Cookie,
    /// A field of the body.
    Field,
    /// The whole body.
    Body,
}

/// What callers may see of a catalog: some of its tools, and the means to check them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Published {
    pub format: u32,
    pub name: String,
    pub list_changed: bool,
    pub tools: Vec<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
}

impl Published {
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

/// Headers that carry credentials or frame the request, which no argument may set.
pub fn is_reserved_header(name: &str) -> bool {
    let name = name.to_lowercase();
    #[rustfmt::skip]
    let reserved = [
        "authorization", "host", "cookie", "connection", "keep-alive", "upgrade", "te", "transfer-encoding",
        "content-length", "content-type", "accept", "accept-encoding", "user-agent", "traceparent",
        "tracestate", "forwarded", "x-http-method-override",
    ];
    reserved.contains(&name.as_str())
        || ["proxy-", "x-forwarded-", "x-dotnet-docs-"]
            .iter()
            .any(|start| name.starts_with(start))
}

pub fn name_of(definition: &Value) -> &str {
    definition["name"].as_str().unwrap_or_default()
}

impl Catalog {
    pub fn of_built_in(tools: Vec<Value>) -> Self {
        let routes = tools
            .iter()
            .map(|tool| (name_of(tool).into(), Route::default()))
            .collect();
        Self {
            format: FORMAT,
            tools,
            routes,
            component: None,
            salt: String::new(),
            seal: None,
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.routes.values().filter_map(|route| route.http.as_ref())
    }

    /// Finds the mistakes of a hand edit before they are signed. `built_in` are the documentation tools.
    pub fn check(&self, built_in: &[Value]) -> Result<(), Error> {
        if let Some(name) = self.routes.keys().find(|name| {
            self.tools
                .iter()
                .filter(|tool| name_of(tool) == *name)
                .count()
                != 1
        }) {
            return Err(Error::Unservable(
                name.clone(),
                "a route needs exactly one entry in `tools`".into(),
            ));
        }
        self.tools.iter().try_for_each(|tool| {
            self.check_tool(tool, built_in)
                .map_err(|reason| Error::Unservable(name_of(tool).into(), reason))
        })
    }

    fn check_tool(&self, tool: &Value, built_in: &[Value]) -> Result<(), String> {
        let (name, schema) = (name_of(tool), &tool["inputSchema"]);
        let require = |holds: bool, otherwise: &str| {
            if holds {
                Ok(())
            } else {
                Err(otherwise.to_owned())
            }
        };
        let route = self.routes.get(name).ok_or("it has no entry in `routes`")?;
        require(
            schema["type"] == "object",
            "its `inputSchema` must have the type `object`",
        )?;
        crate::validate::compile(schema)?;
        let Some(operation) = &route.http else {
            return require(
                built_in.iter().any(|tool| name_of(tool) == name),
                "it has no `http` route, and is no documentation tool",
            );
        };
        let is_plain = |url: url::Url| {
            matches!(url.scheme(), "http" | "https")
                && url.query().or(url.fragment()).or(url.password()).is_none()
                && url.username().is_empty()
        };
        require(
            url::Url::parse(&operation.base_url).is_ok_and(is_plain),
            "its `base_url` must be http or https, with no credentials or query",
        )?;
        require(
            operation.path.starts_with('/'),
            "its `path` must start with a slash",
        )?;
        require(
            operation.method.parse::<http::Method>().is_ok(),
            "its `method` is not an HTTP method",
        )?;
        let sets_reserved = |parameter: &Parameter| {
            parameter.place == Place::Header && is_reserved_header(&parameter.name)
        };
        require(
            !operation.arguments.values().any(sets_reserved),
            "an argument sets a reserved header",
        )?;
        let mut arguments = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys());
        require(
            arguments.all(|name| operation.arguments.contains_key(name)),
            "an argument in its schema is missing from its route",
        )
    }
}
