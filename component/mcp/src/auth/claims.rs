//! What a token's claims grant, once its signature is known to be good.

use super::denial::Rejection;
use crate::caller::Caller;
use crate::json::Literal;
use crate::settings::Jwt;
use serde_json::Value;

const CLOCK_SKEW_SECONDS: i64 = 60;
/// The claims that may name the caller, best first. A service's token may have no `sub`.
const SUBJECT_CLAIMS: [&str; 3] = ["sub", "client_id", "azp"];
/// Providers differ in where they put roles and scopes, so all of these count.
const ROLE_CLAIMS: [&str; 3] = ["roles", "scope", "scp"];

pub type Claims = jwt_compact::Claims<Literal>;

/// A caller, and the time in which its token is valid, in seconds since 1970.
pub struct Grant {
    caller: Caller,
    not_before: i64,
    expires: i64,
}

impl Grant {
    /// Checks all but the time, which is checked at each use.
    pub fn from_claims(jwt: &Jwt, claims: &Claims) -> Result<Self, Rejection> {
        let Literal(fields) = &claims.custom;
        if fields["iss"] != jwt.issuer.as_str() {
            return Err(Rejection::OtherIssuer);
        }
        let mut audiences = audiences(&fields["aud"]).into_iter();
        if !audiences.any(|audience| is_ours(jwt, audience)) {
            return Err(Rejection::OtherAudience);
        }
        let subject = SUBJECT_CLAIMS
            .into_iter()
            .find_map(|name| fields[name].as_str());
        let subject = subject.ok_or(Rejection::NoSubject)?;
        let expiration = claims.expiration.ok_or(Rejection::NoExpiry)?;
        let roles = ROLE_CLAIMS.into_iter().flat_map(|name| list(&fields[name]));
        Ok(Self {
            caller: Caller::with_token(subject, roles.map(String::from).collect()),
            not_before: claims.not_before.map_or(0, |time| time.timestamp()),
            expires: expiration.timestamp(),
        })
    }

    pub fn caller_at(&self, now: i64) -> Result<Caller, Rejection> {
        if now - CLOCK_SKEW_SECONDS >= self.expires {
            return Err(Rejection::Expired);
        }
        if now + CLOCK_SKEW_SECONDS < self.not_before {
            return Err(Rejection::NotYetValid);
        }
        Ok(self.caller.clone())
    }
}

/// Some providers make the audience of the `resource` that the client named, which has the endpoint's query.
fn is_ours(jwt: &Jwt, audience: &str) -> bool {
    let endpoint = match audience.split_once('?') {
        Some((url, _)) if url.starts_with("https://") || url.starts_with("http://") => url,
        _ => audience,
    };
    let mut names = jwt.audiences.iter();
    names.any(|name| name == audience || name == endpoint)
}

/// A lone audience is one name, even if it has spaces.
fn audiences(claim: &Value) -> Vec<&str> {
    match claim {
        Value::String(audience) => vec![audience.as_str()],
        other => list(other),
    }
}

/// The strings of an array, or the words of a string.
fn list(claim: &Value) -> Vec<&str> {
    match claim {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        Value::String(text) => text.split_whitespace().collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// The caller at second 1,000 of a good token in which one claim was replaced.
    fn caller_with(name: &str, value: Value) -> Result<Caller, Rejection> {
        let jwt = Jwt {
            issuer: "issuer".into(),
            audiences: vec!["ours".into(), "https://a.example/mcp".into()],
            scopes: Vec::new(),
            jwks_url: None,
        };
        let mut claims = json!({ "iss": "issuer", "aud": "ours", "sub": "ana", "exp": 2000 });
        claims[name] = value;
        let claims: Claims = serde_json::from_str(&claims.to_string()).unwrap();
        Grant::from_claims(&jwt, &claims)?.caller_at(1000)
    }

    #[test]
    fn each_claim_is_checked() {
        let cases = [
            ("aud", json!(["theirs", "ours"]), None),
            ("aud", json!("theirs ours"), Some(Rejection::OtherAudience)),
            ("aud", json!("https://a.example/mcp?version=8"), None),
            (
                "aud",
                json!("https://a.example/mcp2"),
                Some(Rejection::OtherAudience),
            ),
            (
                "aud",
                json!("ours?version=8"),
                Some(Rejection::OtherAudience),
            ),
            ("iss", json!("issuer/"), Some(Rejection::OtherIssuer)),
            ("sub", json!(1), Some(Rejection::NoSubject)),
            ("exp", json!(941), None),
            ("exp", json!(940), Some(Rejection::Expired)),
            ("nbf", json!(1060), None),
            ("nbf", json!(1061), Some(Rejection::NotYetValid)),
        ];
        for (name, value, expected) in cases {
            assert_eq!(
                caller_with(name, value.clone()).err(),
                expected,
                "{name}: {value}"
            );
        }
    }

    #[test]
    fn a_claim_cannot_hide_in_a_string() {
        let hidden = json!({ "$serde_json::private::RawValue": "\"ours\"" });
        let rejection = caller_with("aud", hidden).err();
        assert_eq!(rejection, Some(Rejection::OtherAudience));
    }

    #[test]
    fn roles_come_from_lists_and_from_words() {
        let cases = [
            ("roles", json!(["write"])),
            ("scope", json!("read write")),
            ("scp", json!("write")),
        ];
        for (name, value) in cases {
            let caller = caller_with(name, value).unwrap();
            assert_eq!(caller.id, "jwt:ana");
            assert!(caller.has_token());
            assert!(caller.has_any(&["write".into()]), "{name}");
        }
    }
}
