//! Who is calling.

mod jwt;

use crate::Request;
use crate::platform::Platform;
use crate::settings::Auth;

#[derive(Debug, Clone)]
pub struct Caller {
    /// Names the caller in rate limits and audit records.
    pub id: String,
    /// `None` for the owner of the process, who has them all.
    roles: Option<Vec<String>>,
}

impl Caller {
    pub fn owner() -> Self {
        Self {
            id: "local".into(),
            roles: None,
        }
    }

    pub fn anonymous(address: &str) -> Self {
        Self {
            id: format!("anonymous:{address}"),
            roles: Some(Vec::new()),
        }
    }

    /// Whether the caller may use something that is open to `roles`, or to all if there are none.
    pub fn has_any(&self, roles: &[String]) -> bool {
        roles.is_empty()
            || self
                .roles
                .as_ref()
                .is_none_or(|own| roles.iter().any(|role| own.contains(role)))
    }

    pub(crate) fn has_token(&self) -> bool {
        self.id.starts_with("jwt:")
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Denial {
    #[error("Send a token or an API key as `Authorization: Bearer …`.")]
    Absent,
    #[error("The Authorization header must be `Bearer` and a token.")]
    Malformed,
    #[error("The token was refused: {0}.")]
    Invalid(&'static str),
    #[error("The identity provider's keys could not be read: {0}.")]
    NoKeys(String),
}

#[derive(Default)]
pub(crate) struct Authenticator(jwt::Verifier);

impl Authenticator {
    pub fn authenticate(
        &self,
        auth: &Auth,
        request: &Request,
        platform: &dyn Platform,
    ) -> Result<Caller, Denial> {
        let token = match request
            .header("authorization")
            .map(|value| value.split_once(' '))
        {
            Some(Some((scheme, token))) if scheme.eq_ignore_ascii_case("bearer") => token.trim(),
            Some(_) => return Err(Denial::Malformed),
            None => request.header("x-api-key").ok_or(Denial::Absent)?,
        };
        // Digests are compared, so the time taken tells nothing of a key.
        let digest = crate::digest(token.as_bytes());
        match (
            auth.keys
                .iter()
                .find(|key| key.hash.eq_ignore_ascii_case(&digest)),
            &auth.jwt,
        ) {
            (Some(key), _) => Ok(Caller {
                id: format!("key:{}", key.name),
                roles: Some(key.roles.clone()),
            }),
            (None, Some(jwt)) => self.0.verify(jwt, token, digest, platform),
            (None, None) => Err(Denial::Invalid("it is not a known API key")),
        }
    }
}
