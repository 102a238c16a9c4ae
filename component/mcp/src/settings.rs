//! What the host, or an export, tells the server. Nothing here is secret.

use crate::catalog::Catalog;
use serde::{Deserialize, Serialize};

/// Who may call the server, by which names, and what it serves.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The listener is on loopback, so any other `Host` means DNS rebinding or a proxy.
    pub loopback: bool,
    /// The MCP endpoint as clients know it.
    pub public_url: Option<String>,
    /// Origins whose pages may call the server.
    pub allowed_origins: Vec<String>,
    /// Give clients of the older revisions a session id.
    pub sessions: bool,
    /// Write audit records to stderr, for a runtime that keeps none.
    pub audit_to_stderr: bool,
    /// The credentials that are accepted over HTTP.
    pub auth: Auth,
    /// The tools to serve. Without it, they are the application's own.
    pub catalog: Option<Signed>,
}

/// A catalog, and the key that must have signed it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signed {
    /// The catalog, with its seal.
    pub catalog: Catalog,
    /// The text of the public key.
    pub public_key: String,
}

/// The credentials that are accepted. With none, every caller is anonymous.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {
    /// The API keys that have been issued.
    pub keys: Vec<ApiKey>,
    /// The identity provider whose tokens are accepted.
    pub jwt: Option<Jwt>,
}

impl Auth {
    /// Whether a caller needs a credential.
    pub fn is_on(&self) -> bool {
        !self.keys.is_empty() || self.jwt.is_some()
    }
}

/// What is known of an API key, which is not the key itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApiKey {
    /// Names the key's holder in audit records.
    pub name: String,
    /// The key's [`crate::digest`].
    pub hash: String,
    /// The roles that the key grants.
    #[serde(default)]
    pub roles: Vec<String>,
}

/// An OpenID Connect provider.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jwt {
    /// The provider's URL, exactly as its tokens name it.
    pub issuer: String,
    /// A token must name one of these.
    pub audiences: Vec<String>,
    /// The scopes that clients are told to ask for.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Where the keys are, if discovery would name another origin than the issuer's.
    #[serde(default)]
    pub jwks_url: Option<String>,
}
