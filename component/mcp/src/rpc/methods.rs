//! MCP's methods.

use super::results::{
    self, CacheScope, Caching, Discovered, Empty, Initialized, Introduction, ServerInfo, ToolList,
};
use super::revision::{self, Era};
use crate::audit::Outcome;
use crate::context::Context;
use crate::exchange::Response;
use crate::execute::{self, Execution};
use crate::given::Given;
use crate::jsonrpc::{INVALID_PARAMS, METHOD_NOT_FOUND};
use crate::platform::random_id;
use crate::service::Service;
use crate::tool::{self, Arguments, Failure};
use serde::Serialize;
use serde_json::{Value, json};

/// The most characters of an unknown method's name that are quoted.
const MAX_METHOD_NAME: usize = 128;

/// Answers one request that keeps the rules of its era.
pub struct Handler<'a> {
    pub service: &'a Service,
    pub context: &'a Context<'a>,
    pub id: &'a Value,
    pub era: Era,
    /// The request as it was written.
    pub text: &'a [u8],
}

impl Handler<'_> {
    pub fn handle(&self, method: &str, params: Value) -> Response {
        match (method, self.era) {
            ("ping", Era::Legacy) => self.reply(Empty {}),
            ("initialize", Era::Legacy) => self.initialize(&params),
            ("server/discover", Era::Modern) => self.discover(),
            ("tools/list", _) => self.list_tools(&params),
            ("tools/call", _) => self.call_tool(params),
            _ => self.unknown_method(method),
        }
    }

    fn initialize(&self, params: &Value) -> Response {
        let response = self.reply(Initialized {
            protocol_version: revision::negotiate(&params["protocolVersion"]),
            server_info: ServerInfo::of(&self.service.identity),
            introduction: self.introduction(),
        });
        if !self.service.settings.sessions {
            return response;
        }
        response.with("mcp-session-id", random_id(&*self.service.platform))
    }

    fn discover(&self) -> Response {
        self.reply(Discovered {
            supported_versions: revision::supported(),
            caching: self.caching(),
            introduction: self.introduction(),
        })
    }

    fn list_tools(&self, params: &Value) -> Response {
        if !params["cursor"].is_null() {
            return self.invalid_params("The tool list has one page, so no cursor is valid.");
        }
        let visible = self.service.visible_to(&self.context.caller);
        self.reply(ToolList {
            tools: visible.map(|tool| &*tool.json).collect(),
            caching: (self.era == Era::Modern).then(|| self.caching()),
        })
    }

    fn call_tool(&self, mut params: Value) -> Response {
        let arguments = take_arguments(&mut params);
        let Some((name, arguments)) = params["name"].as_str().zip(arguments) else {
            self.service.audit_refusal(self.context, Outcome::Malformed);
            return self
                .invalid_params("`tools/call` needs a `name`, and an object as `arguments`.");
        };
        let arguments = Given::in_message(arguments, self.text);
        let meta = &params["_meta"];
        match execute::execute(self.service, self.context, name, arguments, meta) {
            Execution::Ran(outcome) => self.reply(tool::result(outcome)),
            Execution::UnknownTool => self.invalid_params(&execute::unknown_tool_message(name)),
            Execution::Forbidden { roles } => {
                execute::forbidden(self.service, self.context, Some(self.id), &roles)
            }
            Execution::RateLimited { wait_seconds } => self.rate_limited(wait_seconds),
        }
    }

    fn rate_limited(&self, wait_seconds: u32) -> Response {
        if self.context.request.is_some() {
            return execute::rate_limited(Some(self.id), wait_seconds);
        }
        // Stdio has no status and no `Retry-After`, so the model is told.
        let failure = Failure::Unavailable(execute::rate_limit_message(wait_seconds));
        self.reply(tool::result(Err(failure)))
    }

    fn unknown_method(&self, method: &str) -> Response {
        let status = match self.era {
            Era::Modern => 404,
            // In the older revisions 404 would mean a lost session.
            Era::Legacy => 200,
        };
        let message = format!("Unknown method `{method:.MAX_METHOD_NAME$}`.");
        Response::error(status, Some(self.id), METHOD_NOT_FOUND, &message)
    }

    fn introduction(&self) -> Introduction {
        let mut visible = self.service.visible_to(&self.context.caller);
        let sees_built_in = visible.any(|tool| tool.route.http.is_none());
        Introduction {
            capabilities: json!({ "tools": { "listChanged": false } }),
            instructions: sees_built_in.then(|| self.service.application.instructions()),
        }
    }

    fn caching(&self) -> Caching {
        let scope = if self.service.settings.auth.is_on() {
            CacheScope::Private
        } else {
            CacheScope::Public
        };
        Caching::new(scope)
    }

    fn reply(&self, result: impl Serialize) -> Response {
        let body = results::success(self.id, result, self.era, &self.service.identity);
        Response::json(200, body)
    }

    fn invalid_params(&self, message: &str) -> Response {
        Response::error(200, Some(self.id), INVALID_PARAMS, message)
    }
}

/// A call's arguments, which may be left out; `None` if they are not an object.
fn take_arguments(params: &mut Value) -> Option<Arguments> {
    match params.get_mut("arguments").map(Value::take) {
        Some(Value::Object(arguments)) => Some(arguments),
        Some(Value::Null) | None => Some(Arguments::new()),
        Some(_) => None,
    }
}
