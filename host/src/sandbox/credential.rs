//! The secret of a catalogued API, which never enters a guest. The host adds it to each request, and takes
//! it out of a reply that echoes it:
//!
//! ```text
//! {"error":"bad key s3cret"}   becomes   {"error":"bad key [credential]"}
//! ```

use super::echo::{self, MAX_ENCODINGS};
use super::reply::Reply;
use crate::options::Upstream;
use anyhow::{Context, Result, bail};
use http::header::{AUTHORIZATION, LOCATION};
use http::{HeaderName, HeaderValue};
use percent_encoding::percent_decode_str;

const REDACTED: &str = "[credential]";

/// A secret, and how its API takes it.
pub struct Credential {
    placement: Placement,
    /// Without any prefix, such as `Bearer `.
    secret: String,
}

enum Placement {
    /// This header, with this whole value.
    Header(HeaderName, HeaderValue),
    /// The query parameter with this name.
    Query(String),
}

impl Credential {
    /// The secret, placed as `upstream` says.
    pub fn new(upstream: &Upstream, secret: &str) -> Result<Self> {
        let variable = &upstream.secret_env;
        let origin = &upstream.origin;
        let mut value = HeaderValue::try_from(format!("{}{secret}", upstream.prefix))
            .with_context(|| format!("{variable} cannot go in a header"))?;
        value.set_sensitive(true);
        let placement = match (&upstream.header, &upstream.query) {
            (Some(name), None) => {
                let parsed = name.parse::<HeaderName>();
                let header = parsed.with_context(|| format!("`{name}` is not a header name"))?;
                Placement::Header(header, value)
            }
            (None, Some(name)) => Placement::Query(name.clone()),
            _ => bail!("the upstream {origin} needs one of `header`, `query` and `oauth`"),
        };
        Ok(Self {
            placement,
            secret: secret.to_owned(),
        })
    }

    /// An OAuth access token; `None` if it is empty or cannot go in a header.
    pub fn bearer(token: &str) -> Option<Self> {
        if token.is_empty() {
            return None;
        }
        let mut value = HeaderValue::try_from(format!("Bearer {token}")).ok()?;
        value.set_sensitive(true);
        Some(Self {
            placement: Placement::Header(AUTHORIZATION, value),
            secret: token.to_owned(),
        })
    }

    /// Puts the secret in a request.
    pub fn add_to(&self, request: &mut reqwest::Request) {
        match &self.placement {
            Placement::Header(name, value) => {
                request.headers_mut().insert(name, value.clone());
            }
            Placement::Query(name) => {
                let mut query = request.url_mut().query_pairs_mut();
                query.append_pair(name, &self.secret);
            }
        }
    }

    /// Takes the secret out of a reply. The rest of a binary body is left as it is.
    pub fn redact(&self, reply: &mut Reply) {
        for (name, value) in reply.headers.iter_mut() {
            if name != LOCATION {
                *value = self.redact_header(value);
            }
        }
        let is_binary = reply.body.contains(&0);
        reply.body = if is_binary {
            self.redact_binary(&reply.body).into()
        } else {
            let text = String::from_utf8_lossy(&reply.body);
            self.redact_body(&text).into()
        };
        if let Some(location) = reply.headers.remove(LOCATION)
            && let Some(redacted) = self.redact_location(&location)
        {
            reply.headers.insert(LOCATION, redacted);
        }
    }

    /// A link to the next page may repeat the secret. If that cannot be cut out, all of it is withheld.
    fn redact_header(&self, value: &HeaderValue) -> HeaderValue {
        let redacted = self.redact_body(&String::from_utf8_lossy(value.as_bytes()));
        match HeaderValue::from_str(&redacted) {
            Ok(value) if !self.is_in_url(&redacted) => value,
            _ => HeaderValue::from_static(REDACTED),
        }
    }

    fn redact_body(&self, body: &str) -> String {
        // JSON may spell the secret with escapes, which the guest would undo.
        let redact_string = |text: &mut String| *text = self.redact_text(text);
        let rewritten = mcp::rewrite_json(body, &[], redact_string);
        self.redact_text(rewritten.as_deref().unwrap_or(body))
    }

    /// The secret is UTF-8, so an echo of it lies within one run of valid text.
    fn redact_binary(&self, body: &[u8]) -> Vec<u8> {
        let mut redacted = Vec::with_capacity(body.len());
        for chunk in body.utf8_chunks() {
            redacted.extend_from_slice(self.redact_text(chunk.valid()).as_bytes());
            redacted.extend_from_slice(chunk.invalid());
        }
        redacted
    }

    /// A query may name a job, so it is cut off only if it repeats the secret.
    fn redact_location(&self, location: &HeaderValue) -> Option<HeaderValue> {
        let mut url = location.to_str().unwrap_or_default();
        if self.is_in_url(url) {
            url = url.split(['?', '#']).next().unwrap_or_default();
        }
        self.redact_text(url).parse().ok()
    }

    /// Whether a URL holds the secret, plainly or percent-encoded.
    fn is_in_url(&self, url: &str) -> bool {
        let mut text = url.to_owned();
        for _ in 0..=MAX_ENCODINGS {
            let with_spaces = text.replace('+', " ");
            if text.contains(&self.secret) || with_spaces.contains(&self.secret) {
                return true;
            }
            text = percent_decode_str(&text).decode_utf8_lossy().into_owned();
        }
        false
    }

    fn redact_text(&self, text: &str) -> String {
        echo::replace(text, &self.secret, REDACTED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credential() -> Credential {
        Credential {
            placement: Placement::Query("key".into()),
            secret: "s3cret".into(),
        }
    }

    #[test]
    fn an_echo_of_the_secret_is_redacted() {
        let cases = [
            ("bad key s3cret", "bad key [credential]"),
            (r#"{"key":"s\u0033cret"}"#, r#"{"key":"[credential]"}"#),
            ("no echo", "no echo"),
        ];
        for (body, expected) in cases {
            let mut reply = Reply::with_body(400, body);
            credential().redact(&mut reply);
            assert_eq!(reply.body, expected);
        }
    }

    #[test]
    fn a_link_that_repeats_the_request_loses_the_secret() {
        let credential = Credential {
            placement: Placement::Query("key".into()),
            secret: "a+b/c==".into(),
        };
        let url = "https://api.example/orders".parse().unwrap();
        let mut request = reqwest::Request::new(http::Method::GET, url);
        credential.add_to(&mut request);
        let mut reply = Reply::with_body(200, "");
        reply.body = format!(r#"{{"next":"{}&page=2"}}"#, request.url()).into();
        credential.redact(&mut reply);
        let expected = r#"{"next":"https://api.example/orders?key=[credential]&page=2"}"#;
        assert_eq!(reply.body, expected);
    }

    #[test]
    fn a_binary_reply_loses_the_secret_and_keeps_its_other_bytes() {
        let mut reply = Reply::redirect("/next?key=s3cret");
        reply.body = b"\xff\0s3cret\xfe".to_vec().into();
        credential().redact(&mut reply);
        assert_eq!(reply.body.to_vec(), b"\xff\0[credential]\xfe".to_vec());
        assert_eq!(reply.headers[LOCATION], "/next");
    }

    #[test]
    fn a_location_loses_a_query_that_repeats_the_secret() {
        let cases = [
            ("/jobs?id=7", "/jobs?id=7"),
            ("/s3cret/next?key=s%33cret", "/[credential]/next"),
            ("/in?back=%3Fkey%3Ds%2533cret", "/in"),
        ];
        for (location, expected) in cases {
            let mut reply = Reply::redirect(location);
            credential().redact(&mut reply);
            assert_eq!(reply.headers[LOCATION], expected);
        }
    }
}
