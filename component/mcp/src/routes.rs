//! The HTTP routes, and the guards that come before them.

use crate::auth::{Caller, Denial};
use crate::execute::{Context, Outcome};
use crate::rpc::{self, REFUSED};
use crate::tool::{self, Failure};
use crate::{MAX_MESSAGE, SERVER_NAME, Server, catalog};
use serde_json::{Value, json};
use url::{Host, Url};

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Request {
    pub method: String,
    /// The path and the query.
    pub target: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The client's address, where the runtime tells it.
    pub peer: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(found, _)| found == name)
            .map(|(_, value)| value.trim())
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<String> {
        // The last counts, since it is all that some edge runtimes pass on.
        let pairs = url::form_urlencoded::parse(self.target.split_once('?')?.1.as_bytes());
        pairs
            .filter(|(found, _)| found == name)
            .last()
            .map(|(_, value)| value.into_owned())
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Vec::new(),
        }
    }

    pub fn json(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            body: body.into(),
            ..Self::empty(status)
        }
        .with("content-type", "application/json")
    }

    pub fn refusal(status: u16, message: &str) -> Self {
        Self::json(status, rpc::error(None, REFUSED, message).to_string())
    }

    pub(crate) fn limited(id: Option<&Value>, wait: u32) -> Self {
        Self::json(
            429,
            rpc::error(id, REFUSED, &rpc::slow_down(wait)).to_string(),
        )
        .with("retry-after", wait.to_string())
    }

    fn asset(media_type: &str, text: &str) -> Self {
        Self {
            body: text.into(),
            ..Self::empty(200)
        }
        .with("content-type", format!("{media_type}; charset=utf-8"))
        .with("content-security-policy", PAGE_POLICY)
        .with("x-content-type-options", "nosniff")
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

impl Server {
    pub fn respond(&self, request: &Request) -> Response {
        let path = request.target.split('?').next().unwrap_or_default();
        // A load balancer's probe names no host of ours, and learns nothing.
        if path == "/healthz" {
            return Response::json(200, r#"{"status":"ok"}"#);
        }
        let context = Context {
            caller: Caller::anonymous(&request.peer),
            request: Some(request),
        };
        if let Some(reason) = self.foreign(request) {
            self.audit_refusal(&context, "bad_origin");
            return Response::refusal(403, reason);
        }
        let response = self.route(context, request, path);
        match request.header("origin") {
            Some(origin) => response
                .with("access-control-allow-origin", origin)
                .with(
                    "access-control-expose-headers",
                    "WWW-Authenticate, Retry-After, Mcp-Session-Id",
                )
                .with("vary", "origin"),
            None => response,
        }
    }

    fn route(&self, mut context: Context, request: &Request, path: &str) -> Response {
        let tool = path.strip_prefix("/execute/");
        let wanted = if path == "/mcp" || tool.is_some() {
            "POST"
        } else {
            "GET"
        };
        let is_metadata = self.settings.auth.jwt.is_some()
            && matches!(path.strip_prefix(METADATA_PATH), Some("" | "/mcp"));
        let is_route = wanted == "POST"
            || is_metadata
            || matches!(
                path,
                "/" | "/page.js" | "/page.css" | "/.well-known/mcp.json" | "/.well-known/mcp"
            );
        if request.method == "OPTIONS" {
            let headers = "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id, X-API-Key, traceparent, tracestate";
            return Response::empty(204)
                .with("access-control-allow-methods", wanted)
                .with("access-control-allow-headers", headers);
        } else if !is_route {
            return Response::refusal(404, "There is nothing here. The MCP endpoint is /mcp.");
        } else if request.method != wanted && (wanted, request.method.as_str()) != ("GET", "HEAD") {
            return Response::refusal(405, &format!("Use {wanted} here.")).with("allow", wanted);
        } else if request.body.len() > MAX_MESSAGE {
            self.audit_refusal(&context, "too_large");
            return Response::json(413, rpc::too_large().to_string());
        }
        // The page holds no data: it asks the routes below, with the token that its user gives.
        match (path, &self.settings.auth.jwt) {
            ("/", _) => return Response::asset("text/html", include_str!("../page/index.html")),
            ("/page.js", _) => {
                return Response::asset("text/javascript", include_str!("../page/page.js"));
            }
            ("/page.css", _) => {
                return Response::asset("text/css", include_str!("../page/page.css"));
            }
            (_, Some(jwt)) if is_metadata => {
                let metadata = json!({
                    "resource": self.endpoint(request),
                    "authorization_servers": [jwt.issuer],
                    "scopes_supported": jwt.scopes,
                    "bearer_methods_supported": ["header"],
                });
                return Response::json(200, metadata.to_string());
            }
            _ => {}
        }
        if self.settings.auth.is_on() {
            match self
                .authenticator
                .authenticate(&self.settings.auth, request, &*self.platform)
            {
                Ok(caller) => context.caller = caller,
                Err(denial) => return self.denied(&context, denial),
            }
        }
        match tool {
            Some(name) => self.execute_route(&context, name, &request.body),
            None if path == "/mcp" => self.rpc(&context, &request.body),
            None => {
                let tools = self
                    .visible_to(&context.caller)
                    .map(|tool| tool.definition.clone())
                    .collect();
                let published = catalog::Published::new(
                    SERVER_NAME,
                    tools,
                    self.seal.as_ref().map(|(seal, _)| seal.clone()),
                );
                Response::json(200, json!(published).to_string())
            }
        }
    }

    fn execute_route(&self, context: &Context, name: &str, body: &[u8]) -> Response {
        let parsed = if body.trim_ascii().is_empty() {
            Ok(json!({}))
        } else {
            rpc::parse(body)
        };
        let Ok(Value::Object(arguments)) = parsed else {
            self.audit_refusal(context, "malformed");
            return Response::refusal(
                400,
                "The body must be a JSON object that holds the tool's arguments.",
            );
        };
        match self.execute(context, name, arguments, &Value::Null) {
            Outcome::Ran(outcome) => {
                let status = if matches!(outcome, Err(Failure::Invalid(_))) {
                    400
                } else {
                    200
                };
                Response::json(status, tool::result(outcome).to_string())
            }
            Outcome::UnknownTool => Response::refusal(404, &format!("Unknown tool `{name:.128}`.")),
            Outcome::Forbidden(roles) => self.forbidden(context, None, &roles),
            Outcome::Limited(wait) => Response::limited(None, wait),
        }
    }

    /// Why a request must be refused as coming through another site's name or page, if it must.
    fn foreign(&self, request: &Request) -> Option<&'static str> {
        let (host, origin) = (
            request.header("host").unwrap_or_default(),
            request.header("origin"),
        );
        if origin.is_none() && (!self.settings.loopback || host.starts_with("127.0.0.1:")) {
            return None;
        }
        let public = self
            .settings
            .public_url
            .as_deref()
            .and_then(|url| Url::parse(url).ok());
        let asked = Url::parse(&format!("http://{host}")).ok();
        let is_literal = asked.as_ref().and_then(Url::host).is_some_and(|host| {
            matches!(
                host,
                Host::Domain("localhost") | Host::Ipv4(_) | Host::Ipv6(_)
            )
        });
        let is_public = public
            .as_ref()
            .zip(asked.as_ref())
            .is_some_and(|(public, asked)| public.host() == asked.host());
        if self.settings.loopback && !is_literal && !is_public {
            return Some("This Host is not allowed. Behind a proxy, set `public_url`.");
        }
        let origin = origin?;
        // A rebound name can have neither a certificate nor the form of an address.
        let is_own = origin.strip_prefix("https://") == Some(host)
            || (is_literal && origin.strip_prefix("http://") == Some(host));
        let is_named = public.is_some_and(|url| url.origin().ascii_serialization() == origin)
            || self
                .settings
                .allowed_origins
                .iter()
                .any(|allowed| allowed == origin);
        (!is_own && !is_named)
            .then_some("This Origin is not allowed. List it in `allowed_origins`.")
    }

    fn endpoint(&self, request: &Request) -> String {
        self.settings.public_url.clone().unwrap_or_else(|| {
            let scheme = if request.header("x-forwarded-proto") == Some("https") {
                "https"
            } else {
                "http"
            };
            format!(
                "{scheme}://{}/mcp",
                request.header("host").unwrap_or_default()
            )
        })
    }

    /// A `WWW-Authenticate` value.
    fn challenge(
        &self,
        context: &Context,
        error: Option<&str>,
        scopes: Option<&[String]>,
    ) -> String {
        let mut parts = vec![("realm", SERVER_NAME.to_owned())];
        parts.extend(error.map(|error| ("error", error.into())));
        if let Some((jwt, request)) = self.settings.auth.jwt.as_ref().zip(context.request) {
            let metadata = Url::parse(&self.endpoint(request))
                .and_then(|url| url.join(&format!("{METADATA_PATH}/mcp")));
            parts.extend(metadata.map(|url| ("resource_metadata", url.into())));
            let scopes = [&jwt.scopes[..], scopes.unwrap_or_default()]
                .concat()
                .join(" ");
            parts.extend((!scopes.is_empty()).then_some(("scope", scopes)));
        }
        let parts: Vec<_> = parts
            .iter()
            .map(|(name, value)| format!("{name}=\"{}\"", value.escape_default()))
            .collect();
        format!("Bearer {}", parts.join(", "))
    }

    fn denied(&self, context: &Context, denial: Denial) -> Response {
        // Guessing is limited by address, since a guesser has no other name.
        if let wait @ 1.. = self.platform.admit(&context.caller.id) {
            self.audit_refusal(context, "rate_limited");
            return Response::limited(None, wait);
        }
        self.audit_refusal(context, "unauthenticated");
        let (status, error) = match denial {
            Denial::Absent => (401, None),
            Denial::Malformed => (400, Some("invalid_request")),
            Denial::Invalid(_) => (401, Some("invalid_token")),
            Denial::NoKeys(_) => {
                return Response::refusal(503, &denial.to_string()).with("retry-after", "5");
            }
        };
        Response::refusal(status, &denial.to_string())
            .with("www-authenticate", self.challenge(context, error, None))
    }

    pub(crate) fn forbidden(
        &self,
        context: &Context,
        id: Option<&Value>,
        roles: &[String],
    ) -> Response {
        Response::json(
            403,
            rpc::error(
                id,
                REFUSED,
                "The token lacks the scope or role that this tool needs.",
            )
            .to_string(),
        )
        .with(
            "www-authenticate",
            self.challenge(context, Some("insufficient_scope"), roles.get(..1)),
        )
    }
}
