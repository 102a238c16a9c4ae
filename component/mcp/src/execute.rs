//! The one path of every tool call: admit, authorise, validate, call, audit.

use crate::audit::{MAX_TOOL_NAME, Outcome};
use crate::auth::challenge::{self, BearerError};
use crate::catalog::Operation;
use crate::context::Context;
use crate::exchange::Response;
use crate::gateway::{self, Gateway};
use crate::given::Given;
use crate::jsonrpc::REFUSED;
use crate::service::{ServedTool, Service};
use crate::tool::{Arguments, CallContext, Failure, Reply};
use crate::trace::{Parent, Span};
use serde_json::Value;
use std::time::Duration;

/// What became of a call.
pub enum Execution {
    Ran(Result<Reply, Failure>),
    UnknownTool,
    /// The caller's token would need one of these roles.
    Forbidden {
        roles: Vec<String>,
    },
    RateLimited {
        wait_seconds: u32,
    },
}

impl Execution {
    fn outcome(&self) -> Outcome {
        match self {
            Self::Ran(Ok(_)) => Outcome::Ok,
            Self::Ran(Err(Failure::Invalid(_))) => Outcome::Invalid,
            Self::Ran(Err(Failure::Unavailable(_))) => Outcome::Failed,
            Self::UnknownTool => Outcome::UnknownTool,
            Self::Forbidden { .. } => Outcome::Forbidden,
            Self::RateLimited { .. } => Outcome::RateLimited,
        }
    }
}

/// Calls a tool and records the call. `meta` is the message's `_meta`, which may name a parent span.
pub fn execute(
    service: &Service,
    context: &Context,
    name: &str,
    arguments: Given,
    meta: &Value,
) -> Execution {
    let platform = &*service.platform;
    let start = platform.ticks();
    let in_message = Parent {
        traceparent: meta["traceparent"].as_str(),
        tracestate: meta["tracestate"].as_str(),
    };
    let span = Span::new(&[in_message, context.parent_span()], platform);

    service.audit(context, &span, Some(name), Outcome::Started, Duration::ZERO);
    let execution = admit_and_run(service, context, name, arguments, &span);
    let taken = platform.ticks() - start;
    service.audit(context, &span, Some(name), execution.outcome(), taken);

    match execution {
        // Only a token can be traded for a better one, so nobody else learns that the tool exists.
        Execution::Forbidden { .. } if !context.caller.has_token() => Execution::UnknownTool,
        execution => execution,
    }
}

fn admit_and_run(
    service: &Service,
    context: &Context,
    name: &str,
    arguments: Given,
    span: &Span,
) -> Execution {
    if let Some(wait_seconds) = service.rate_limit(&context.caller) {
        return Execution::RateLimited { wait_seconds };
    }
    let Some(tool) = service.tool(name) else {
        return Execution::UnknownTool;
    };
    if !context.caller.has_any(&tool.route.roles) {
        let roles = tool.route.roles.clone();
        return Execution::Forbidden { roles };
    }
    let reply = match &tool.route.http {
        Some(operation) => call_api(service, tool, operation, &arguments, span),
        None => call_built_in(service, context, tool, name, arguments.parsed),
    };
    Execution::Ran(reply)
}

fn call_built_in(
    service: &Service,
    context: &Context,
    tool: &ServedTool,
    name: &str,
    arguments: Arguments,
) -> Result<Reply, Failure> {
    let schema = &tool.definition["inputSchema"];
    let checked = tool.validator.check(schema, arguments);
    let arguments = checked.map_err(Failure::Invalid)?;
    let call_context = CallContext {
        caller: &context.caller,
        query: context.query(),
    };
    service.application.call(name, arguments, &call_context)
}

fn call_api(
    service: &Service,
    tool: &ServedTool,
    operation: &Operation,
    arguments: &Given,
    span: &Span,
) -> Result<Reply, Failure> {
    let Some(arguments) = arguments.exact() else {
        return Err(Failure::Invalid("A number is out of range.".into()));
    };
    let schema = &tool.definition["inputSchema"];
    let checked = gateway::check(operation, schema, &tool.library, arguments);
    let checked = checked.map_err(Failure::Invalid)?;
    let gateway = Gateway {
        platform: &*service.platform,
        user_agent: &service.identity.user_agent,
        span,
    };
    gateway.call(operation, &checked)
}

/// What is said of [`Execution::UnknownTool`].
pub fn unknown_tool_message(name: &str) -> String {
    format!("Unknown tool `{name:.MAX_TOOL_NAME$}`.")
}

/// What is said of [`Execution::RateLimited`].
pub fn rate_limit_message(wait_seconds: u32) -> String {
    format!("The rate limit is reached. Try again in {wait_seconds} s.")
}

/// The HTTP response for [`Execution::RateLimited`].
pub fn rate_limited(id: Option<&Value>, wait_seconds: u32) -> Response {
    let response = Response::error(429, id, REFUSED, &rate_limit_message(wait_seconds));
    response.with("retry-after", wait_seconds.to_string())
}

/// The HTTP response for [`Execution::Forbidden`].
pub fn forbidden(
    service: &Service,
    context: &Context,
    id: Option<&Value>,
    roles: &[String],
) -> Response {
    // Any one role is enough, so the client is told to ask for only the first.
    let error = BearerError::InsufficientScope(roles.first().map(String::as_str));
    let realm = service.identity.name;
    let header = challenge::header(&service.settings, realm, context.request, Some(error));
    let message = "The token lacks the scope or role that this tool needs.";
    Response::error(403, id, REFUSED, message).with("www-authenticate", header)
}
