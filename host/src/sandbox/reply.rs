//! What comes of a guest's request: a whole reply, or the reason that there is none.

use bytes::Bytes;
use http::header::LOCATION;
use http::{HeaderMap, StatusCode};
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
    #[error("{0}")]
    Other(String),
}

impl Reply {
    /// Where the `Location` header leads, in a reply to a request for `requested`.
    pub fn location(&self, requested: &Url) -> Option<Url> {
        let location = self.headers.get(LOCATION)?.to_str().ok()?;
        requested.join(location).ok()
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
