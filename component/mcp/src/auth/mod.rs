//! Finds out who is calling, from an API key or a JWT.

pub(crate) mod challenge;
mod claims;
mod denial;
mod jwt;
mod provider;

pub use crate::caller::Caller;
pub(crate) use denial::Denial;

use crate::exchange::Request;
use crate::hash;
use crate::platform::Platform;
use crate::settings::Auth;
use denial::Rejection;

/// Checks credentials, and remembers the identity provider's keys between requests.
#[derive(Default)]
pub(crate) struct Authenticator {
    verifier: jwt::Verifier,
}

impl Authenticator {
    pub fn authenticate(
        &self,
        auth: &Auth,
        request: &Request,
        platform: &dyn Platform,
    ) -> Result<Caller, Denial> {
        let credential = credential(request)?;
        // Digests are compared, so the time taken tells nothing of a key.
        let digest = hash::digest(credential.as_bytes());
        let key = auth
            .keys
            .iter()
            .find(|key| key.hash.eq_ignore_ascii_case(&digest));
        if let Some(key) = key {
            return Ok(Caller::with_api_key(&key.name, key.roles.clone()));
        }
        match &auth.jwt {
            Some(jwt) => self.verifier.verify(jwt, credential, &digest, platform),
            None => Err(Rejection::UnknownKey.into()),
        }
    }
}

/// The key or token that a request carries.
fn credential(request: &Request) -> Result<&str, Denial> {
    let Some(authorization) = request.header("authorization") else {
        return request.header("x-api-key").ok_or(Denial::Absent);
    };
    match authorization.split_once(' ') {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Denial::Malformed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_a_bearer_token_or_an_api_key() {
        let cases = [
            ("authorization", "Bearer abc", Ok("abc")),
            ("authorization", "bearer   abc ", Ok("abc")),
            ("x-api-key", "abc", Ok("abc")),
            ("authorization", "Basic abc", Err(Denial::Malformed)),
            ("authorization", "Bearer ", Err(Denial::Malformed)),
            ("cookie", "abc", Err(Denial::Absent)),
        ];
        for (name, value, expected) in cases {
            let request = Request {
                headers: vec![(name.into(), value.into())],
                ..Request::default()
            };
            assert_eq!(credential(&request), expected, "{name}: {value}");
        }
    }
}
