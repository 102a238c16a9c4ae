//! The HTTP routes, and the guards that come before them: the origin, the method, the size and the
//! credential, in that order.

mod origin;

use crate::audit::Outcome;
use crate::auth::challenge::{self, BearerError, METADATA_PATH};
use crate::auth::{Authenticator, Denial};
use crate::caller::Caller;
use crate::catalog::{self, Published};
use crate::context::Context;
use crate::exchange::{Request, Response};
use crate::execute::{self, Execution};
use crate::given::Given;
use crate::jsonrpc::{self, MAX_MESSAGE};
use crate::service::Service;
use crate::settings::Jwt;
use crate::tool::{self, Arguments, Asset, Failure};
use crate::{json, rpc};
use serde_json::Value;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The headers that another origin's page may send.
const ALLOWED_HEADERS: &str = "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, \
    Mcp-Session-Id, X-API-Key, traceparent, tracestate";
/// The headers that another origin's page may read.
const EXPOSED_HEADERS: &str = "WWW-Authenticate, Retry-After, Mcp-Session-Id";
/// When to try again, in seconds, if the identity provider cannot be reached.
const PROVIDER_RETRY_AFTER: &str = "5";

/// What a path leads to.
enum Endpoint<'a> {
    Mcp,
    /// A call of this tool, with the bare arguments as its body.
    Execute(&'a str),
    Catalog,
    /// Tells a client where to get a token.
    Metadata(&'a Jwt),
    /// What the page's forms offer. A browser names its origin only in a POST, so as one this also tells
    /// the page at once whether its calls will be let in.
    Choices,
    Asset(Asset),
}

impl<'a> Endpoint<'a> {
    fn find(service: &'a Service, path: &'a str) -> Option<Self> {
        if let Some(tool) = path.strip_prefix("/execute/") {
            return Some(Self::Execute(tool));
        }
        if let Some("" | "/mcp") = path.strip_prefix(METADATA_PATH) {
            return service.settings.auth.jwt.as_ref().map(Self::Metadata);
        }
        match path {
            "/mcp" => Some(Self::Mcp),
            "/page/choices" => Some(Self::Choices),
            "/.well-known/mcp.json" | "/.well-known/mcp" => Some(Self::Catalog),
            _ => service.application.asset(path).map(Self::Asset),
        }
    }

    fn method(&self) -> &'static str {
        match self {
            Self::Mcp | Self::Execute(_) | Self::Choices => "POST",
            Self::Catalog | Self::Metadata(_) | Self::Asset(_) => "GET",
        }
    }

    fn accepts(&self, method: &str) -> bool {
        method == self.method() || (method == "HEAD" && self.method() == "GET")
    }

    fn needs_credential(&self) -> bool {
        match self {
            Self::Mcp | Self::Execute(_) | Self::Catalog | Self::Choices => true,
            // The page holds no data: it asks the other routes, with the token that its user gives.
            Self::Metadata(_) | Self::Asset(_) => false,
        }
    }
}

/// Answers any HTTP request.
pub fn respond(service: &Service, authenticator: &Authenticator, request: &Request) -> Response {
    // A load balancer's probe names no host of ours, and learns nothing.
    if request.path() == "/healthz" {
        return Response::json(200, r#"{"status":"ok"}"#);
    }
    let context = Context {
        caller: Caller::anonymous(&request.peer),
        request: Some(request),
    };
    // The page's files hold no data. Any name may load them, so that the page can show why it is refused.
    if let Err(foreign) = origin::check(&service.settings, request)
        && service.application.asset(request.path()).is_none()
    {
        service.audit_refusal(&context, Outcome::BadOrigin);
        return Response::refusal(403, &foreign.to_string());
    }
    let response = route(service, authenticator, context, request);
    match request.header("origin") {
        Some(origin) => response
            .with("access-control-allow-origin", origin)
            .with("access-control-expose-headers", EXPOSED_HEADERS)
            .with("vary", "origin"),
        None => response,
    }
}

fn route(
    service: &Service,
    authenticator: &Authenticator,
    mut context: Context,
    request: &Request,
) -> Response {
    let endpoint = Endpoint::find(service, request.path());
    let method = endpoint.as_ref().map_or("GET", Endpoint::method);
    if request.method == "OPTIONS" {
        return Response::empty(204)
            .with("access-control-allow-methods", method)
            .with("access-control-allow-headers", ALLOWED_HEADERS);
    }
    let Some(endpoint) = endpoint else {
        return Response::refusal(404, "There is nothing here. The MCP endpoint is /mcp.");
    };
    if !endpoint.accepts(&request.method) {
        return Response::refusal(405, &format!("Use {method} here.")).with("allow", method);
    }
    if request.body.len() > MAX_MESSAGE {
        service.audit_refusal(&context, Outcome::TooLarge);
        return Response::json(413, jsonrpc::too_large().to_string());
    }
    let auth = &service.settings.auth;
    if auth.is_on() && endpoint.needs_credential() {
        match authenticator.authenticate(auth, request, &*service.platform) {
            Ok(caller) => context.caller = caller,
            Err(denial) => return deny(service, &context, &denial),
        }
    }
    match endpoint {
        Endpoint::Mcp => rpc::answer(service, &context, &request.body),
        Endpoint::Execute(name) => execute_tool(service, &context, name, &request.body),
        Endpoint::Catalog => publish_catalog(service, &context.caller),
        Endpoint::Metadata(jwt) => {
            let metadata = challenge::resource_metadata(&service.settings, jwt, request);
            Response::json(200, metadata.to_string())
        }
        Endpoint::Choices => offer_choices(service, &context.caller),
        Endpoint::Asset(asset) => serve_asset(asset),
    }
}

fn deny(service: &Service, context: &Context, denial: &Denial) -> Response {
    // Guessing is limited by address, since a guesser has no other name.
    if let Some(wait_seconds) = service.rate_limit(&context.caller) {
        service.audit_refusal(context, Outcome::RateLimited);
        return execute::rate_limited(None, wait_seconds);
    }
    service.audit_refusal(context, Outcome::Unauthenticated);
    let message = denial.to_string();
    let with_challenge = |status: u16, error: Option<BearerError>| {
        let realm = service.identity.name;
        let header = challenge::header(&service.settings, realm, context.request, error);
        Response::refusal(status, &message).with("www-authenticate", header)
    };
    match denial {
        Denial::Absent => with_challenge(401, None),
        Denial::Malformed => with_challenge(400, Some(BearerError::InvalidRequest)),
        Denial::Invalid(_) => with_challenge(401, Some(BearerError::InvalidToken)),
        Denial::NoKeys(_) => {
            Response::refusal(503, &message).with("retry-after", PROVIDER_RETRY_AFTER)
        }
    }
}

fn execute_tool(service: &Service, context: &Context, name: &str, body: &[u8]) -> Response {
    let arguments = match bare_arguments(body) {
        Ok(arguments) => arguments,
        Err(reason) => {
            service.audit_refusal(context, Outcome::Malformed);
            return Response::refusal(400, &reason);
        }
    };
    let arguments = Given::bare(arguments, body);
    match execute::execute(service, context, name, arguments, &Value::Null) {
        Execution::Ran(outcome) => {
            let status = match outcome {
                Err(Failure::Invalid(_)) => 400,
                _ => 200,
            };
            Response::json(status, tool::result(outcome).to_string())
        }
        Execution::UnknownTool => Response::refusal(404, &execute::unknown_tool_message(name)),
        Execution::Forbidden { roles } => execute::forbidden(service, context, None, &roles),
        Execution::RateLimited { wait_seconds } => execute::rate_limited(None, wait_seconds),
    }
}

fn bare_arguments(body: &[u8]) -> Result<Arguments, String> {
    const ADVICE: &str = "The body must be a JSON object that holds the tool's arguments";
    if body.trim_ascii().is_empty() {
        return Ok(Arguments::new());
    }
    match json::parse(body) {
        Ok(Value::Object(arguments)) => Ok(arguments),
        Ok(_) => Err(format!("{ADVICE}.")),
        Err(error) => Err(format!("{ADVICE}: {error}.")),
    }
}

fn publish_catalog(service: &Service, caller: &Caller) -> Response {
    let visible = service.visible_to(caller);
    let tools = visible.map(|tool| tool.definition.clone()).collect();
    let published = Published::new(service.identity.name, tools, service.seal.clone());
    let body = serde_json::to_vec(&published).expect("a catalog is plain data");
    Response::json(200, body)
}

fn offer_choices(service: &Service, caller: &Caller) -> Response {
    let visible = service.visible_to(caller);
    let names: Vec<&str> = visible
        .map(|tool| catalog::name_of(&tool.definition))
        .collect();
    let choices = service.application.page_choices(caller, &names);
    Response::json(200, choices.to_string())
}

fn serve_asset(asset: Asset) -> Response {
    let mut response = Response::empty(200);
    response.body = asset.text.into();
    response
        .with(
            "content-type",
            format!("{}; charset=utf-8", asset.media_type),
        )
        .with("content-security-policy", PAGE_POLICY)
        .with("x-content-type-options", "nosniff")
}
