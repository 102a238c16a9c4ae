//! Gets and renews the access token of a catalogued API, by OAuth's client credentials grant (RFC 6749,
//! section 4.4). Neither the client's secret nor the token enters a guest.
//!
//! ```text
//! the token is fresh                    it is used
//! it is near its end, or was refused    one call asks for another, and the rest wait for that one
//! the provider fails                    the old token is used while it lasts, and then calls fail
//! ```

use super::client::Client;
use super::credential::Credential;
use super::policy::Purpose;
use super::reply::{Failure, Reply};
use crate::options::{ClientAuth, OAuth, web_url};
use crate::web::is_loopback;
use anyhow::ensure;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use serde_json::Value;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;
use url::{Url, form_urlencoded};

/// Leaves the API most of the time that a guest waits.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_REPLY: usize = 64 << 10;
/// A token is renewed this long before its end, or halfway through a shorter life.
const RENEWAL_MARGIN: Duration = Duration::from_secs(60);
/// The life of a token whose provider names none.
const DEFAULT_LIFETIME: Duration = Duration::from_secs(300);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// How long the provider is left alone when it fails, or when the API refuses a token that it just gave.
const PAUSE: Duration = Duration::from_secs(1);
/// The errors of RFC 6749 and RFC 8707. A provider's other words are never shown, since they may quote the
/// secret.
const ERROR_CODES: [&str; 7] = [
    "invalid_request",
    "invalid_client",
    "invalid_grant",
    "unauthorized_client",
    "unsupported_grant_type",
    "invalid_scope",
    "invalid_target",
];

/// Why there is no token.
#[derive(Debug, Clone, thiserror::Error)]
enum Error {
    #[error("could not be asked: {0}")]
    Unreachable(Failure),
    #[error("answered {0} ({1})")]
    Refused(StatusCode, &'static str),
    #[error("answered {0} without a bearer token")]
    NoToken(StatusCode),
}

/// The tokens of one API.
pub struct TokenSource {
    request: TokenRequest,
    /// Held while a token is asked for, so that calls share one request.
    latest: Mutex<Option<Attempt>>,
}

impl TokenSource {
    /// Checks the settings. No token is asked for until a call needs one.
    pub fn new(oauth: &OAuth, secret: &str) -> anyhow::Result<Self> {
        Ok(Self {
            request: TokenRequest::new(oauth, secret)?,
            latest: Mutex::new(None),
        })
    }

    /// The token for a call that is about to be sent.
    pub async fn current(&self, client: &Client) -> Result<Arc<Credential>, Failure> {
        let mut latest = self.latest.lock().await;
        if let Some(attempt) = &*latest
            && Instant::now() < attempt.repeat_at
        {
            return attempt.credential();
        }
        let answer = self.request.send(client).await;
        let attempt = Attempt::new(answer, latest.take(), Instant::now());
        latest.insert(attempt).credential()
    }

    /// Notes that the API refused this token, so that a later call asks for another.
    pub async fn discard(&self, refused: &Arc<Credential>) {
        let mut latest = self.latest.lock().await;
        if let Some(attempt) = &mut *latest {
            attempt.discard(refused);
        }
    }
}

/// What the provider is sent each time. It holds the secret, and so cannot be printed.
struct TokenRequest {
    url: Url,
    headers: HeaderMap,
    form: String,
}

impl TokenRequest {
    fn new(oauth: &OAuth, secret: &str) -> anyhow::Result<Self> {
        let url = web_url(&oauth.token_url)?;
        ensure!(
            !url.authority().contains('@'),
            "`token_url` cannot hold credentials; use `client_id` and `secret_env`"
        );
        ensure!(
            url.scheme() == "https" || is_loopback(&url),
            "the client's secret would travel unencrypted to {url}; use https"
        );

        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let form_type = HeaderValue::from_static("application/x-www-form-urlencoded");
        headers.insert(CONTENT_TYPE, form_type);

        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        if !oauth.scopes.is_empty() {
            form.append_pair("scope", &oauth.scopes.join(" "));
        }
        if let Some(resource) = &oauth.resource {
            form.append_pair("resource", resource);
        }
        if let Some(audience) = &oauth.audience {
            form.append_pair("audience", audience);
        }
        match oauth.client_auth {
            ClientAuth::Basic => {
                headers.insert(AUTHORIZATION, basic_header(&oauth.client_id, secret)?);
            }
            ClientAuth::Post => {
                form.append_pair("client_id", &oauth.client_id);
                form.append_pair("client_secret", secret);
            }
        }
        Ok(Self {
            url,
            headers,
            form: form.finish(),
        })
    }

    /// The client follows no redirect, so the secret goes to this URL alone.
    async fn send(&self, client: &Client) -> Result<Token, Error> {
        let mut request = reqwest::Request::new(Method::POST, self.url.clone());
        *request.headers_mut() = self.headers.clone();
        *request.body_mut() = Some(self.form.clone().into());
        *request.timeout_mut() = Some(TIME_LIMIT);
        let asked_at = Instant::now();
        let outcome = client.send_within(request, Purpose::Api, MAX_REPLY).await;
        Token::read(&outcome.map_err(Error::Unreachable)?, asked_at)
    }
}

/// Unlike plain HTTP Basic, OAuth form-encodes the id and the secret first.
fn basic_header(client_id: &str, secret: &str) -> anyhow::Result<HeaderValue> {
    let client_id: String = form_urlencoded::byte_serialize(client_id.as_bytes()).collect();
    let secret: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let encoded = STANDARD.encode(format!("{client_id}:{secret}"));
    let mut value = HeaderValue::try_from(format!("Basic {encoded}"))?;
    value.set_sensitive(true);
    Ok(value)
}

struct Token {
    credential: Arc<Credential>,
    renew_at: Instant,
    expires_at: Instant,
}

impl Token {
    /// Its life is counted from `asked_at`, since it cannot have begun earlier.
    fn read(reply: &Reply, asked_at: Instant) -> Result<Self, Error> {
        let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        if let Some(code) = ERROR_CODES.into_iter().find(|code| json["error"] == *code) {
            return Err(Error::Refused(reply.status, code));
        }
        let token_type = json["token_type"].as_str();
        let is_bearer = token_type.is_none_or(|name| name.eq_ignore_ascii_case("bearer"));
        let credential = match json["access_token"].as_str() {
            Some(token) if reply.status.is_success() && is_bearer => Credential::bearer(token),
            _ => None,
        };
        let credential = credential.ok_or(Error::NoToken(reply.status))?;
        let lifetime = lifetime(&json["expires_in"]);
        let margin = RENEWAL_MARGIN.min(lifetime / 2);
        Ok(Self {
            credential: Arc::new(credential),
            renew_at: asked_at + (lifetime - margin),
            expires_at: asked_at + lifetime,
        })
    }
}

/// Some providers write the seconds as a string.
fn lifetime(expires_in: &Value) -> Duration {
    let seconds: Option<u64> = match expires_in {
        Value::String(text) => text.parse().ok(),
        other => other.as_u64(),
    };
    let named = seconds.map_or(DEFAULT_LIFETIME, Duration::from_secs);
    named.min(MAX_LIFETIME)
}

/// What came of asking the provider, and until when that stands.
struct Attempt {
    token: Result<Token, Error>,
    ended_at: Instant,
    repeat_at: Instant,
}

impl Attempt {
    fn new(answer: Result<Token, Error>, previous: Option<Self>, now: Instant) -> Self {
        let old_token = previous.and_then(|attempt| attempt.token.ok());
        let (repeat_at, token) = match (answer, old_token) {
            (Ok(new), _) => (new.renew_at, Ok(new)),
            (Err(_), Some(old)) if now < old.expires_at => {
                (old.expires_at.min(now + PAUSE), Ok(old))
            }
            (Err(error), _) => (now + PAUSE, Err(error)),
        };
        Self {
            token,
            ended_at: now,
            repeat_at,
        }
    }

    fn credential(&self) -> Result<Arc<Credential>, Failure> {
        match &self.token {
            Ok(token) => Ok(token.credential.clone()),
            Err(error) => Err(Failure::NotSent(format!(
                "the gateway has no token for it, since the identity provider {error}"
            ))),
        }
    }

    /// A refusal that arrives late says nothing of a newer token.
    fn discard(&mut self, refused: &Arc<Credential>) {
        if let Ok(token) = &mut self.token
            && Arc::ptr_eq(&token.credential, refused)
        {
            self.repeat_at = self.repeat_at.min(self.ended_at + PAUSE);
            token.expires_at = self.repeat_at;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: &str = r#"{"access_token":"t","token_type":"Bearer","expires_in":3600}"#;

    fn read(status: u16, body: &'static str, now: Instant) -> Result<Token, Error> {
        Token::read(&Reply::with_body(status, body), now)
    }

    fn oauth(token_url: &str, client_auth: ClientAuth) -> OAuth {
        OAuth {
            token_url: token_url.into(),
            client_id: "a:b".into(),
            scopes: vec!["read".into(), "write".into()],
            resource: None,
            audience: Some("shop".into()),
            client_auth,
        }
    }

    #[test]
    fn the_secret_goes_in_one_place() {
        let url = "https://id.example/token";
        let grant = "grant_type=client_credentials&scope=read+write&audience=shop";

        let basic = TokenRequest::new(&oauth(url, ClientAuth::Basic), "c+d").unwrap();
        let expected = format!("Basic {}", STANDARD.encode("a%3Ab:c%2Bd"));
        assert_eq!(basic.headers[AUTHORIZATION], expected.as_str());
        assert_eq!(basic.form, grant);

        let post = TokenRequest::new(&oauth(url, ClientAuth::Post), "c+d").unwrap();
        assert!(!post.headers.contains_key(AUTHORIZATION));
        let expected = format!("{grant}&client_id=a%3Ab&client_secret=c%2Bd");
        assert_eq!(post.form, expected);
    }

    #[test]
    fn the_secret_never_travels_in_the_clear() {
        let cases = [
            ("http://localhost:9/token", true),
            ("http://id.example/token", false),
            ("https://me:pw@id.example/token", false),
            ("id.example/token", false),
        ];
        for (url, is_accepted) in cases {
            let request = TokenRequest::new(&oauth(url, ClientAuth::Basic), "s");
            assert_eq!(request.is_ok(), is_accepted, "{url}");
        }
    }

    #[test]
    fn a_token_is_renewed_before_its_end() {
        let cases = [
            (HOUR, 3540),
            (r#"{"access_token":"t","expires_in":"10"}"#, 5),
            (r#"{"access_token":"t","token_type":"bearer"}"#, 240),
            (r#"{"access_token":"t","expires_in":0}"#, 0),
            (r#"{"access_token":"t","expires_in":99999999999}"#, 86_340),
        ];
        let now = Instant::now();
        for (body, seconds) in cases {
            let token = read(200, body, now).unwrap();
            assert_eq!(token.renew_at - now, Duration::from_secs(seconds), "{body}");
        }
    }

    #[test]
    fn an_error_quotes_only_a_standard_code() {
        let refusal = r#"{"error":"invalid_client","error_description":"not s3cret"}"#;
        let error = read(401, refusal, Instant::now()).err().unwrap();
        let expected = "answered 401 Unauthorized (invalid_client)";
        assert_eq!(error.to_string(), expected);

        let cases = [
            (400, r#"{"error":"s3cret"}"#),
            (302, HOUR),
            (200, "<html>Sign in</html>"),
            (200, r#"{"access_token":""}"#),
            (200, r#"{"access_token":"a\nb"}"#),
            (200, r#"{"access_token":"t","token_type":"DPoP"}"#),
        ];
        for (status, body) in cases {
            let token = read(status, body, Instant::now());
            assert!(matches!(token, Err(Error::NoToken(_))), "{body}");
        }
    }

    #[test]
    fn a_token_outlasts_a_failing_provider_until_its_end() {
        let start = Instant::now();
        for (seconds, has_token) in [(3550, true), (3600, false)] {
            let first = Attempt::new(read(200, HOUR, start), None, start);
            let now = start + Duration::from_secs(seconds);
            let second = Attempt::new(read(503, "", now), Some(first), now);
            assert_eq!(second.credential().is_ok(), has_token, "{seconds}");
            assert_eq!(second.repeat_at, now + PAUSE);
        }
    }

    #[test]
    fn only_the_refused_token_is_discarded() {
        let now = Instant::now();
        let older = read(200, HOUR, now).unwrap();
        let mut attempt = Attempt::new(read(200, HOUR, now), None, now);
        attempt.discard(&older.credential);
        assert_eq!(attempt.repeat_at - now, Duration::from_secs(3540));

        let refused = attempt.credential().unwrap();
        attempt.discard(&refused);
        assert_eq!(attempt.repeat_at, now + PAUSE);
        let later = now + PAUSE;
        let failed = Attempt::new(read(503, "", later), Some(attempt), later);
        assert!(failed.credential().is_err());
    }
}
