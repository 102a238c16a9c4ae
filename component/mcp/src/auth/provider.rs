//! Reads the keys that an OpenID Connect provider publishes.

use crate::platform::{self, CACHED, EXPECT, NetError, Platform};
use crate::settings::Jwt;
use serde_json::Value;
use std::time::Duration;
use url::Url;

/// How long an instance, and the host before it, each keep the keys of a provider that cannot be reached.
pub const KEYS_GRACE: Duration = Duration::from_secs(3 * 3600);
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Why the keys could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    BadUrl(#[from] http::Error),
    #[error(transparent)]
    Network(#[from] NetError),
    #[error("it has been failing for hours")]
    LongOutage,
    #[error("it answered {0} without the expected JSON")]
    NotJson(http::StatusCode),
    #[error(
        "discovery names another issuer, or keys on another origin; check `issuer` or set `jwks_url`"
    )]
    ForeignDiscovery,
    #[error("the reply lists no keys")]
    NoKeys,
}

/// The provider's JSON Web Keys.
pub fn read_keys(jwt: &Jwt, platform: &dyn Platform) -> Result<Vec<Value>, Error> {
    let url = match &jwt.jwks_url {
        Some(url) => url.clone(),
        None => discover_keys_url(&jwt.issuer, platform)?,
    };
    let key_set = get_json(&url, "\"keys\"", platform)?;
    key_set["keys"].as_array().cloned().ok_or(Error::NoKeys)
}

fn discover_keys_url(issuer: &str, platform: &dyn Platform) -> Result<String, Error> {
    let base = issuer.trim_end_matches('/');
    let url = format!("{base}/.well-known/openid-configuration");
    let discovery = get_json(&url, "jwks_uri", platform)?;
    match discovery["jwks_uri"].as_str() {
        Some(url) if discovery["issuer"] == issuer && origin(url) == origin(issuer) => {
            Ok(url.into())
        }
        _ => Err(Error::ForeignDiscovery),
    }
}

fn origin(url: &str) -> Option<url::Origin> {
    Some(Url::parse(url).ok()?.origin())
}

/// `expected` is text that any real answer contains.
fn get_json(url: &str, expected: &str, platform: &dyn Platform) -> Result<Value, Error> {
    let request = http::Request::get(url).header(EXPECT, expected);
    let reply = platform.send_one(request.body(Vec::new())?, TIME_LIMIT)?;
    // Our host stands in for a failing provider with its last reply, which must not restart the grace.
    let age = platform::header(&reply, CACHED).parse::<u64>();
    if age.is_ok_and(|age| Duration::from_secs(age) > KEYS_GRACE) {
        return Err(Error::LongOutage);
    }
    match crate::json::parse(reply.body()) {
        Ok(json) if reply.status().is_success() => Ok(json),
        _ => Err(Error::NotJson(reply.status())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::MemoryPlatform;
    use serde_json::json;

    #[test]
    fn a_reply_is_read_as_it_was_written() {
        const URL: &str = "https://id.example/keys";
        let platform = MemoryPlatform::new();
        let written = json!({ "$serde_json::private::RawValue": "{\"keys\":[]}" });
        platform.reply(URL, 200, written.to_string());
        assert_eq!(get_json(URL, "keys", &platform).unwrap(), written);
    }

    #[test]
    fn discovery_must_name_the_same_issuer_and_origin() {
        const ISSUER: &str = "https://id.example";
        let cases = [
            (ISSUER, "https://id.example/keys", true),
            (ISSUER, "https://other.example/keys", false),
            (ISSUER, "http://id.example/keys", false),
            ("https://other.example", "https://id.example/keys", false),
        ];
        for (issuer, keys_url, is_accepted) in cases {
            let platform = MemoryPlatform::new();
            let discovery = json!({ "issuer": issuer, "jwks_uri": keys_url });
            platform.reply(ISSUER, 200, discovery.to_string());
            let found = discover_keys_url(ISSUER, &platform);
            assert_eq!(found.is_ok(), is_accepted, "{discovery}");
        }
    }
}
