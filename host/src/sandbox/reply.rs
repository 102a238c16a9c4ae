//! What comes of a guest's request: a whole reply, or the reason that there is none.

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use http::header::{CONTENT_TYPE, LOCATION};
use http::{HeaderMap, HeaderValue, StatusCode};
use url::Url;

/// What comes of a request.
pub type Outcome = Result<Reply, Failure>;

/// A reply that has been read to its end. Its clones share the body.
#[derive(Clone, Default)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// Why a request has no reply.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    #[error("denied")]
    Denied,
    #[error("its name resolves to a private address, which the sandbox refuses")]
    PrivateAddress,
    #[error("the site's breaker is open")]
    BreakerOpen,
    #[error("timed out")]
    Timeout,
    #[error("too large")]
    TooLarge,
    /// A catalogued API was sent nothing, for this reason.
    #[error("{0}")]
    NotSent(String),
    #[error("{0}")]
    Other(String),
}

impl Reply {
    /// Where the `Location` header leads, in a reply to a request for `requested`.
    pub fn location(&self, requested: &Url) -> Option<Url> {
        let location = self.headers.get(LOCATION)?.to_str().ok()?;
        requested.join(location).ok()
    }

    /// Turns text in another declared character set into UTF-8. This comes before a secret is taken out of
    /// the reply, since only then can an echo of it be seen.
    pub fn decode_text(&mut self) {
        let Some((encoding, content_type)) = self.other_encoding() else {
            return;
        };
        let text = encoding.decode(&self.body).0.into_owned();
        self.body = text.into();
        self.headers.insert(CONTENT_TYPE, content_type);
    }

    /// The declared encoding unless it is UTF-8, and the content type without it.
    fn other_encoding(&self) -> Option<(&'static Encoding, HeaderValue)> {
        let content_type = self.headers.get(CONTENT_TYPE)?.to_str().ok()?;
        let label = mcp::charset_of(content_type)?;
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
        let (media_type, _) = content_type.split_once(';')?;
        let media_type = HeaderValue::from_str(media_type).ok()?;
        (encoding != UTF_8).then_some((encoding, media_type))
    }
}

#[cfg(test)]
impl Reply {
    pub fn with_body(status: u16, body: &'static str) -> Self {
        Self {
            status: StatusCode::from_u16(status).unwrap(),
            headers: HeaderMap::new(),
            body: body.into(),
        }
    }

    pub fn redirect(location: &str) -> Self {
        let mut reply = Self::with_body(302, "");
        reply.headers.insert(LOCATION, location.parse().unwrap());
        reply
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declared_text_becomes_utf_8() {
        let cases: [(&str, &'static [u8], &str); 3] = [
            ("iso-8859-1", b"a\xf1o", "año"),
            ("UTF-16", b"\xff\xfea\0", "a"),
            ("shift_jis", b"\x82\xa0", "あ"),
        ];
        for (charset, body, expected) in cases {
            let mut reply = Reply::with_body(200, "");
            let content_type = format!("text/plain; charset={charset}");
            reply
                .headers
                .insert(CONTENT_TYPE, content_type.parse().unwrap());
            reply.body = body.into();
            reply.decode_text();
            assert_eq!(reply.body, expected);
            assert_eq!(reply.headers[CONTENT_TYPE], "text/plain");
        }
    }
}
