//! Checks JWTs against the provider's keys, and remembers both the keys and the tokens that passed.

use super::claims::{Claims, Grant};
use super::denial::{Denial, Rejection};
use super::provider::{self, KEYS_GRACE};
use crate::caller::Caller;
use crate::json::Literal;
use crate::platform::Platform;
use crate::settings::Jwt;
use jwt_compact::alg::{Ed25519, Es256, Rsa};
use jwt_compact::jwk::JsonWebKey;
use jwt_compact::{Algorithm, AlgorithmExt, UntrustedToken};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

/// After this long the keys are read again, so that one that was withdrawn stops working.
const KEYS_LIFETIME: Duration = Duration::from_secs(600);
/// An unknown key id reads the keys again, but no more often than this.
const REFRESH_PAUSE: Duration = Duration::from_secs(1);
const MAX_REMEMBERED: usize = 1024;

#[derive(Default)]
pub struct Verifier {
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    keys: Vec<Value>,
    read_at: Option<Duration>,
    tried_at: Option<Duration>,
    /// Why the latest try to read the keys failed.
    fault: String,
    /// By digest, tokens whose signature the current keys confirm, since RSA is slow.
    grants: BTreeMap<String, Grant>,
}

impl Verifier {
    /// The caller that a token names. `digest` is the token's.
    pub fn verify(
        &self,
        jwt: &Jwt,
        token: &str,
        digest: &str,
        platform: &dyn Platform,
    ) -> Result<Caller, Denial> {
        let mut cache = self.cache.borrow_mut();
        let keys_are_old = is_older(cache.read_at, KEYS_LIFETIME, platform);
        if keys_are_old || !cache.grants.contains_key(digest) {
            let grant = cache.confirm(jwt, token, platform)?;
            cache.remember(digest, grant);
        }
        let now = platform.now().as_secs() as i64;
        let caller = cache.grants[digest].caller_at(now)?;
        Ok(caller)
    }
}

impl Cache {
    fn confirm(
        &mut self,
        jwt: &Jwt,
        token: &str,
        platform: &dyn Platform,
    ) -> Result<Grant, Denial> {
        let token = UntrustedToken::new(token).map_err(|_| Rejection::Unreadable)?;
        let has_key = self.keys.iter().any(|key| may_have_signed(key, &token));
        let is_due = is_older(self.read_at, KEYS_LIFETIME, platform) || !has_key;
        if is_due && is_older(self.tried_at, REFRESH_PAUSE, platform) {
            self.refresh(jwt, platform);
        }
        if is_older(self.read_at, KEYS_GRACE, platform) {
            return Err(Denial::NoKeys(self.fault.clone()));
        }
        let mut candidates = self.keys.iter().filter(|key| may_have_signed(key, &token));
        let claims = candidates.find_map(|key| signed_claims(&token, key));
        let claims = claims.ok_or(Rejection::BadSignature)?;
        Grant::from_claims(jwt, &claims).map_err(Denial::Invalid)
    }

    fn refresh(&mut self, jwt: &Jwt, platform: &dyn Platform) {
        match provider::read_keys(jwt, platform) {
            Ok(keys) => {
                self.keys = keys;
                self.read_at = Some(platform.ticks());
                self.fault.clear();
                self.grants.clear();
            }
            Err(fault) => self.fault = fault.to_string(),
        }
        self.tried_at = Some(platform.ticks());
    }

    fn remember(&mut self, digest: &str, grant: Grant) {
        if self.grants.len() >= MAX_REMEMBERED {
            self.grants.clear();
        }
        self.grants.insert(digest.into(), grant);
    }
}

/// Whether more than `age` has passed since an event. One that never happened is older than any age.
fn is_older(event: Option<Duration>, age: Duration, platform: &dyn Platform) -> bool {
    event.is_none_or(|event| platform.ticks() - event > age)
}

fn may_have_signed(key: &Value, token: &UntrustedToken) -> bool {
    let key_id = token.header().key_id.as_deref();
    key["use"] != "enc" && key_id.is_none_or(|id| key["kid"] == id)
}

/// Only public-key algorithms are known, so neither `none` nor a public key used as a secret passes.
fn signed_claims(token: &UntrustedToken, key: &Value) -> Option<Claims> {
    let key_algorithm = key["alg"].as_str();
    if key_algorithm.is_some_and(|named| named != token.algorithm()) {
        return None;
    }
    let key = serde_json::from_value(key.clone()).ok()?;
    match token.algorithm() {
        "EdDSA" => validate(Ed25519, token, &key),
        "ES256" => validate(Es256, token, &key),
        other => validate(other.parse::<Rsa>().ok()?, token, &key),
    }
}

fn validate<A>(algorithm: A, token: &UntrustedToken, key: &JsonWebKey) -> Option<Claims>
where
    A: Algorithm<VerifyingKey: for<'a, 'b> TryFrom<&'a JsonWebKey<'b>>>,
{
    let key: A::VerifyingKey = key.try_into().ok()?;
    let token = algorithm.validator::<Literal>(&key).validate(token).ok()?;
    let (_header, claims) = token.into_parts();
    Some(claims)
}
