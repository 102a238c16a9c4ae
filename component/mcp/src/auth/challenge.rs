//! Tells a client that was refused how to get a token (RFC 6750 and RFC 9728).
//!
//! ```text
//! WWW-Authenticate: Bearer realm="name", error="invalid_token",
//!     resource_metadata="https://mcp.example/.well-known/oauth-protected-resource/mcp", scope="read"
//! ```
//!
//! A client may insist that the metadata's `resource` is the very URL that it called, as VS Code does. So the
//! query of `/mcp?version=8` goes into the metadata's URL, and from there into `resource`.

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
    let mut resource = endpoint_url(settings, request);
    if !request.query().is_empty() {
        resource.truncate(resource.find('?').unwrap_or(resource.len()));
        resource = format!("{resource}?{}", request.query());
    }
    json!({
        "resource": resource,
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
    let mut url = endpoint.join(&format!("{METADATA_PATH}/mcp")).ok()?;
    // The query of any other route is no part of the endpoint's name.
    if request.path() == "/mcp" && !request.query().is_empty() {
        url.set_query(Some(request.query()));
    }
    Some(url)
}

/// The MCP endpoint as the client knows it, apart from the client's own query.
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The `resource` that a client finds by following the challenge to its request for `target`.
    fn resource_for(public_url: Option<&str>, target: &str) -> Value {
        let settings = Settings {
            public_url: public_url.map(String::from),
            ..Settings::default()
        };
        let jwt = Jwt {
            issuer: "https://id.example".into(),
            audiences: Vec::new(),
            scopes: Vec::new(),
            jwks_url: None,
        };
        let get = |target: &str| Request {
            target: target.into(),
            headers: vec![("host".into(), "localhost:1".into())],
            ..Request::default()
        };
        let url = metadata_url(&settings, &get(target)).unwrap();
        let followed = get(&url[url::Position::BeforePath..]);
        resource_metadata(&settings, &jwt, &followed)["resource"].clone()
    }

    #[test]
    fn the_resource_is_the_url_that_the_client_called() {
        let public = Some("https://a.example/mcp");
        let with_query = Some("https://a.example/mcp?version=8");
        let cases = [
            (None, "/mcp", "http://localhost:1/mcp"),
            (None, "/mcp?", "http://localhost:1/mcp"),
            (None, "/mcp?version=8", "http://localhost:1/mcp?version=8"),
            (public, "/mcp?b=%20&a", "https://a.example/mcp?b=%20&a"),
            (public, "/execute/a?version=8", "https://a.example/mcp"),
            (
                with_query,
                "/mcp?version=9",
                "https://a.example/mcp?version=9",
            ),
        ];
        for (public_url, target, expected) in cases {
            assert_eq!(resource_for(public_url, target), expected, "{target}");
        }
    }
}
