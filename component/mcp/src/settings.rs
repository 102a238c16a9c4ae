//! What the host, or an export, tells the component. Nothing here is secret.

use crate::catalog::Catalog;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub docs: Docs,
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
    pub auth: Auth,
    pub catalog: Option<Signed>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Docs {
    pub offline: bool,
    /// A mirror of Learn, which is then the only documentation site contacted.
    pub learn_url: Option<String>,
    pub project: Option<Project>,
    pub own_names: OwnNames,
    /// For a private set, the roles that may read it. Every caller may read a set that is not named.
    pub set_roles: BTreeMap<String, Vec<String>>,
}

/// The names that the user's project declares or references.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OwnNames {
    /// Each name's key, between spaces. One string is far quicker for an instance to read than a list.
    keys: String,
    /// Some of the project could not be read, so it may have other names.
    pub is_partial: bool,
}

impl OwnNames {
    /// A list of these keys.
    pub fn new(keys: impl IntoIterator<Item = String>, is_partial: bool) -> Self {
        let keys: Vec<_> = keys.into_iter().collect();
        Self {
            keys: format!(" {} ", keys.join(" ")),
            is_partial,
        }
    }

    /// A name without case or punctuation, so that `Harbor.Billing` and `harbor-billing` are one.
    pub fn key(name: &str) -> String {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect()
    }

    /// Whether the project has this name, however it is written.
    pub fn contains(&self, name: &str) -> bool {
        self.keys.contains(&format!(" {} ", Self::key(name)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    pub name: String,
    /// Target frameworks, such as `net8.0`.
    pub frameworks: Vec<String>,
    /// Package ids in lower case, with their versions.
    pub packages: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signed {
    pub catalog: Catalog,
    pub public_key: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {
    pub keys: Vec<ApiKey>,
    pub jwt: Option<Jwt>,
}

impl Auth {
    pub fn is_on(&self) -> bool {
        !self.keys.is_empty() || self.jwt.is_some()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApiKey {
    pub name: String,
    /// The key's [`crate::digest`].
    pub hash: String,
    #[serde(default)]
    pub roles: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jwt {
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
