//! Checks JWTs against the keys that an OpenID Connect provider publishes.

use super::{Caller, Denial};
use crate::platform::Platform;
use crate::settings::Jwt;
use jwt_compact::alg::{Ed25519, Es256, Rsa};
use jwt_compact::jwk::JsonWebKey;
use jwt_compact::{Algorithm, AlgorithmExt, UntrustedToken};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

const CLOCK_SKEW_SECONDS: i64 = 60;
/// After this long the keys are read again, so that one that was withdrawn stops working.
const KEYS_LIFETIME: Duration = Duration::from_secs(600);
/// How long an instance, and the host before it, each keep the keys of a provider that cannot be reached.
const KEYS_GRACE: Duration = Duration::from_secs(3 * 3600);
/// An unknown key id reads the keys again, but no more often than this.
const REFRESH_PAUSE: Duration = Duration::from_secs(1);
const MAX_REMEMBERED: usize = 1024;

#[derive(Default)]
pub struct Verifier(RefCell<State>);

#[derive(Default)]
struct State {
    keys: Vec<Value>,
    read_at: Option<Duration>,
    tried_at: Option<Duration>,
    fault: String,
    /// By digest, tokens whose signature the current keys confirm, since RSA is slow.
    confirmed: BTreeMap<String, Confirmed>,
}

struct Confirmed {
    caller: Caller,
    not_before: i64,
    expires: i64,
}

impl Verifier {
    pub(super) fn verify(
        &self,
        jwt: &Jwt,
        token: &str,
        digest: String,
        platform: &dyn Platform,
    ) -> Result<Caller, Denial> {
        let state = &mut *self.0.borrow_mut();
        let older = |at: Option<Duration>, age| at.is_none_or(|at| platform.ticks() - at > age);
        if older(state.read_at, KEYS_LIFETIME) || !state.confirmed.contains_key(&digest) {
            let token = UntrustedToken::new(token)
                .map_err(|_| Denial::Invalid("it is neither an API key nor a JWT"))?;
            let fits = |key: &&Value| {
                key["use"] != "enc"
                    && token
                        .header()
                        .key_id
                        .as_deref()
                        .is_none_or(|id| key["kid"] == id)
            };
            let is_due =
                older(state.read_at, KEYS_LIFETIME) || !state.keys.iter().any(|key| fits(&key));
            if is_due && older(state.tried_at, REFRESH_PAUSE) {
                match read_keys(jwt, platform) {
                    Ok(keys) => {
                        *state = State {
                            keys,
                            read_at: Some(platform.ticks()),
                            ..State::default()
                        }
                    }
                    Err(fault) => state.fault = fault,
                }
                state.tried_at = Some(platform.ticks());
            }
            if older(state.read_at, KEYS_GRACE) {
                return Err(Denial::NoKeys(state.fault.clone()));
            }
            let claims = state
                .keys
                .iter()
                .filter(fits)
                .find_map(|key| signed_claims(&token, key));
            let confirmed = confirm(
                jwt,
                claims.ok_or(Denial::Invalid("no key of the issuer signed it"))?,
            )?;
            if state.confirmed.len() >= MAX_REMEMBERED {
                state.confirmed.clear();
            }
            state.confirmed.insert(digest.clone(), confirmed);
        }
        let (confirmed, now) = (&state.confirmed[&digest], platform.now().as_secs() as i64);
        if now - CLOCK_SKEW_SECONDS >= confirmed.expires {
            Err(Denial::Invalid("it has expired"))
        } else if now + CLOCK_SKEW_SECONDS < confirmed.not_before {
            Err(Denial::Invalid("it is not valid yet"))
        } else {
            Ok(confirmed.caller.clone())
        }
    }
}

type Claims = jwt_compact::Claims<Value>;

/// Only public-key algorithms are known, so neither `none` nor a public key used as a secret passes.
fn signed_claims(token: &UntrustedToken, key: &Value) -> Option<Claims> {
    fn with<A>(algorithm: A, token: &UntrustedToken, key: &JsonWebKey) -> Option<Claims>
    where
        A: Algorithm<VerifyingKey: for<'a, 'b> TryFrom<&'a JsonWebKey<'b>>>,
    {
        Some(
            algorithm
                .validator(&key.try_into().ok()?)
                .validate(token)
                .ok()?
                .into_parts()
                .1,
        )
    }
    if key["alg"]
        .as_str()
        .is_some_and(|named| named != token.algorithm())
    {
        return None;
    }
    let key = serde_json::from_value(key.clone()).ok()?;
    match token.algorithm() {
        "EdDSA" => with(Ed25519, token, &key),
        "ES256" => with(Es256, token, &key),
        other => with(other.parse::<Rsa>().ok()?, token, &key),
    }
}

fn confirm(jwt: &Jwt, claims: Claims) -> Result<Confirmed, Denial> {
    let list = |name: &str| match &claims.custom[name] {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        Value::String(text) if name == "aud" => vec![text.as_str()],
        other => other
            .as_str()
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>(),
    };
    if claims.custom["iss"] != jwt.issuer.as_str() {
        return Err(Denial::Invalid("it is from another issuer"));
    } else if !list("aud")
        .iter()
        .any(|audience| jwt.audiences.iter().any(|ours| ours == audience))
    {
        return Err(Denial::Invalid("it is meant for another audience"));
    }
    let subject = ["sub", "client_id", "azp"]
        .iter()
        .find_map(|name| claims.custom[name].as_str());
    let roles = ["roles", "scope", "scp"]
        .into_iter()
        .flat_map(list)
        .map(Into::into)
        .collect();
    Ok(Confirmed {
        caller: Caller {
            id: format!(
                "jwt:{}",
                subject.ok_or(Denial::Invalid("it names no subject"))?
            ),
            roles: Some(roles),
        },
        not_before: claims.not_before.map_or(0, |time| time.timestamp()),
        expires: claims
            .expiration
            .ok_or(Denial::Invalid("it has no expiry"))?
            .timestamp(),
    })
}

fn read_keys(jwt: &Jwt, platform: &dyn Platform) -> Result<Vec<Value>, String> {
    let get = |url: &str, expect: &str| {
        let request = http::Request::get(url)
            .header(crate::platform::EXPECT, expect)
            .body(Vec::new())
            .map_err(|error| error.to_string())?;
        let reply = platform
            .send_one(request, Duration::from_secs(5))
            .map_err(|error| error.to_string())?;
        // Our host stands in for a failing provider with its last reply, which must not restart the grace.
        if crate::platform::header(&reply, crate::platform::CACHED)
            .parse()
            .is_ok_and(|age| Duration::from_secs(age) > KEYS_GRACE)
        {
            return Err("it has been failing for hours".into());
        }
        let json = serde_json::from_slice::<Value>(reply.body())
            .ok()
            .filter(|_| reply.status().is_success());
        json.ok_or_else(|| format!("it answered {} without the expected JSON", reply.status()))
    };
    let url = match &jwt.jwks_url {
        Some(url) => url.clone(),
        None => {
            let found = get(
                &format!(
                    "{}/.well-known/openid-configuration",
                    jwt.issuer.trim_end_matches('/')
                ),
                "jwks_uri",
            )?;
            let origin = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
            let url = found["jwks_uri"].as_str().filter(|url| {
                found["issuer"] == jwt.issuer.as_str() && origin(url) == origin(&jwt.issuer)
            });
            url.ok_or(
                "discovery names another issuer, or keys on another origin; check `issuer` or set `jwks_url`",
            )?
            .into()
        }
    };
    get(&url, "\"keys\"")?["keys"]
        .as_array()
        .cloned()
        .ok_or_else(|| "the reply lists no keys".into())
}
