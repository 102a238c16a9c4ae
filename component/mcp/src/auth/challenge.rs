//! Tells a client that was refused how to get a token (RFC 6750 and RFC 9728).
//!
//! ```text
//! WWW-Authenticate: Bearer realm="name", error="invalid_token",
//!     resource_metadata="https://mcp.example/.well-known/oauth-protected-resource/mcp", scope="read"
//! ```

use crate::exchange::Request;
use crate::settings::{Jwt, Settings};
use serde_json::{Value, json};
use url::Url;

/// Where [`resource_metadata`] is served, with or without `/mcp` after it.
pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// The errors of RFC 6750.
#[derive(Clone, Copy)]
pub enum BearerError<'a> {
    InvalidRequest,
    InvalidToken,
    /// With a scope that would be enough.
    InsufficientScope(Option<&'a str>),
}

impl BearerError<'_> {
    fn code(self) -> &'static str {
        match self {
            Self::InvalidRequest => "invalid_request",
            Self::InvalidToken => "invalid_token",
            Self::InsufficientScope(_) => "insufficient_scope",
        }
    }
}

/// A `WWW-Authenticate` value.
pub fn header(
    settings: &Settings,
    realm: &str,
    request: Option<&Request>,
    error: Option<BearerError>,
) -> String {
    let mut parameters = vec![parameter("realm", realm)];
    if let Some(error) = error {
        parameters.push(parameter("error", error.code()));
    }
    if let (Some(jwt), Some(request)) = (&settings.auth.jwt, request) {
        if let Some(url) = metadata_url(settings, request) {
            parameters.push(parameter("resource_metadata", url.as_str()));
        }
        let scopes = scopes_to_ask_for(jwt, error);
        if !scopes.is_empty() {
            parameters.push(parameter("scope", &scopes));
        }
    }
    format!("Bearer {}", parameters.join(", "))
}

/// The document that names this server's identity provider.
pub fn resource_metadata(settings: &Settings, jwt: &Jwt, request: &Request) -> Value {
    json!({
        "resource": endpoint_url(settings, request),
        "authorization_servers": [jwt.issuer],
        "scopes_supported": jwt.scopes,
        "bearer_methods_supported": ["header"],
    })
}

fn parameter(name: &str, value: &str) -> String {
    format!("{name}=\"{}\"", value.escape_default())
}

fn scopes_to_ask_for(jwt: &Jwt, error: Option<BearerError>) -> String {
    let mut scopes: Vec<&str> = jwt.scopes.iter().map(String::as_str).collect();
    if let Some(BearerError::InsufficientScope(Some(missing))) = error {
        scopes.push(missing);
    }
    scopes.join(" ")
}

fn metadata_url(settings: &Settings, request: &Request) -> Option<Url> {
    let endpoint = Url::parse(&endpoint_url(settings, request)).ok()?;
    endpoint.join(&format!("{METADATA_PATH}/mcp")).ok()
}

/// The MCP endpoint as the client knows it.
fn endpoint_url(settings: &Settings, request: &Request) -> String {
    if let Some(url) = &settings.public_url {
        return url.clone();
    }
    let scheme = match request.header("x-forwarded-proto") {
        Some("https") => "https",
        _ => "http",
    };
    let host = request.header("host").unwrap_or_default();
    format!("{scheme}://{host}/mcp")
}
