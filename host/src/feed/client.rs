//! Sends a feed's requests. They go to its one origin, and so its credential goes nowhere else.

use crate::sandbox::policy::{AllowedBy, Policy, Purpose, Rule};
use crate::sandbox::{self, Failure};
use crate::util::lock;
use crate::web;
use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Method, StatusCode};
use interface::feed::Refusal;
use lru::LruCache;
use serde::de::DeserializeOwned;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use url::Url;

/// The variable that holds a mirror's credential.
pub const TOKEN_VARIABLE: &str = "DOTNET_DOCS_NUGET_TOKEN";
const MAX_REDIRECTS: usize = 3;
const MAX_DOCUMENT: usize = 8 << 20;
const MAX_PACKAGE: usize = 128 << 20;
const DOCUMENT_TIME: Duration = Duration::from_secs(8);
const PACKAGE_TIME: Duration = Duration::from_secs(120);
const KEPT_DOCUMENTS: NonZeroUsize = NonZeroUsize::new(16).unwrap();
const FRESH_FOR: Duration = Duration::from_secs(900);
/// How long a feed that could not be reached is left alone, so that not every call waits for it.
const PAUSE: Duration = Duration::from_secs(15);

/// A client of one feed. Its functions block, so they are called from `spawn_blocking`.
pub struct Client {
    policy: Arc<Policy>,
    sender: sandbox::Client,
    authorization: Option<HeaderValue>,
    documents: Mutex<LruCache<String, Kept>>,
    failed_at: Mutex<Option<Instant>>,
}

/// A reply that spares asking again.
struct Kept {
    at: Instant,
    body: Option<Bytes>,
}

impl Client {
    /// A client for the origin of a service index. Only a feed that the operator named gets the credential.
    pub fn new(index: &Url, allowed_by: AllowedBy, ca_file: Option<PathBuf>) -> Result<Self> {
        let token = match allowed_by {
            AllowedBy::Operator => web::token(TOKEN_VARIABLE, index)?,
            AllowedBy::Default => None,
        };
        let rules = vec![Rule::new(index.as_str(), Purpose::Api, allowed_by)?];
        let policy = Arc::new(Policy { rules });
        Ok(Self {
            sender: sandbox::Client::new(policy.clone(), ca_file),
            policy,
            authorization: token.as_deref().map(authorization).transpose()?,
            documents: Mutex::new(LruCache::new(KEPT_DOCUMENTS)),
            failed_at: Mutex::default(),
        })
    }

    /// A JSON document; `None` if the feed has none there.
    pub fn document<T: DeserializeOwned>(&self, url: &str) -> Result<Option<T>, Refusal> {
        if let Some(kept) = lock(&self.documents).get(url)
            && kept.at.elapsed() < FRESH_FOR
        {
            return kept.body.as_deref().map(parse).transpose();
        }
        let body = self.get(url, MAX_DOCUMENT, DOCUMENT_TIME)?;
        let document = body.as_deref().map(parse).transpose()?;
        let at = Instant::now();
        lock(&self.documents).put(url.to_owned(), Kept { at, body });
        Ok(document)
    }

    /// A package's file; `None` if the feed has none there.
    pub fn package(&self, url: &str) -> Result<Option<Bytes>, Refusal> {
        self.get(url, MAX_PACKAGE, PACKAGE_TIME)
    }

    fn get(&self, url: &str, limit: usize, time: Duration) -> Result<Option<Bytes>, Refusal> {
        if lock(&self.failed_at).is_some_and(|at| at.elapsed() < PAUSE) {
            return Err(failed("could not be reached a moment ago"));
        }
        let mut next = Url::parse(url).ok();
        for _ in 0..=MAX_REDIRECTS {
            let allowed = next.filter(|url| self.policy.allowing(url).is_some());
            let url = allowed.ok_or_else(|| failed("points outside its own origin"))?;
            let mut request = reqwest::Request::new(Method::GET, url.clone());
            *request.timeout_mut() = Some(time);
            if let Some(value) = &self.authorization {
                request.headers_mut().insert(AUTHORIZATION, value.clone());
            }
            let sending = self.sender.send_within(request, Purpose::Api, limit);
            let outcome = tokio::runtime::Handle::current().block_on(sending);
            let reply = outcome.map_err(|failure| match failure {
                Failure::TooLarge => Refusal::TooLarge,
                other => {
                    *lock(&self.failed_at) = Some(Instant::now());
                    failed(&format!("could not be reached ({other})"))
                }
            })?;
            match reply.status {
                StatusCode::OK => return Ok(Some(reply.body)),
                StatusCode::NOT_FOUND => return Ok(None),
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                    return Err(failed(&format!("refused access; check {TOKEN_VARIABLE}")));
                }
                status if status.is_redirection() => next = reply.location(&url),
                status => return Err(failed(&format!("answered {status}"))),
            }
        }
        Err(failed("redirects too often"))
    }
}

/// The refusal for a feed that did this.
pub fn failed(what: &str) -> Refusal {
    Refusal::Failed(format!("the feed {what}"))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    // A feed of static files that .NET wrote may have byte order marks.
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(json).map_err(|_| failed("does not speak NuGet's V3 protocol"))
}

/// `user:password` is sent as NuGet's own client sends it, and anything else as a bearer token.
fn authorization(token: &str) -> Result<HeaderValue> {
    let text = if token.contains(':') {
        format!("Basic {}", STANDARD.encode(token))
    } else {
        format!("Bearer {token}")
    };
    let mut value = HeaderValue::try_from(text)?;
    value.set_sensitive(true);
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colon_makes_a_credential_basic() {
        assert_eq!(authorization("me:pw").unwrap(), "Basic bWU6cHc=");
        assert_eq!(authorization("abc").unwrap(), "Bearer abc");
    }
}
