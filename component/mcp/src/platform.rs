//! What the runtime provides. The component implements it on WASI, and [`crate::memory`] in memory.

use crate::audit::Record;
use std::time::Duration;

/// A request to another server.
pub type Outgoing = http::Request<Vec<u8>>;
/// Another server's reply.
pub type Incoming = http::Response<Vec<u8>>;

/// The largest reply that is read from any site, after decompression.
pub const MAX_REPLY: usize = 8 << 20;
/// How long a catalogued API has to answer.
pub const API_TIME_LIMIT: Duration = Duration::from_secs(20);
/// Names text that any real answer to a request contains. Our host caches no reply without it, since a
/// network's sign-in page also comes with status 200.
pub const EXPECT: &str = "x-dotnet-docs-expect";
/// Says that a working site answers this request every time, so that our host counts a reply without the
/// [`EXPECT`] text as a failure of the site. The value is the top-level JSON key that is 0 in an empty answer,
/// which may lack that text.
pub const EXPECT_ALWAYS: &str = "x-dotnet-docs-expect-always";
/// Set by our host on a cached reply: its age in seconds.
pub const CACHED: &str = "x-dotnet-docs-cached";
/// Set by our host on a reply that has expired but stands in for a site that is failing.
pub const STALE: &str = "x-dotnet-docs-stale";

/// Ends the reason that our host gives for a request that never left it. WASI has only text to say so in.
pub const NOT_SENT: &str = ". Nothing was sent";

/// Why a request got no reply. The text completes a sentence about the site.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NetError {
    /// The time limit passed.
    #[error("it did not answer in time")]
    Timeout,
    /// The address is not on the allow-list.
    #[error("the sandbox does not allow that address")]
    Denied,
    /// The site's circuit breaker is open, so nothing was sent.
    #[error("it has been failing, so it is being left alone for a while")]
    BreakerOpen,
    /// The reply was longer than [`MAX_REPLY`].
    #[error("its reply was larger than {} MiB", MAX_REPLY >> 20)]
    TooLarge,
    /// Anything else, with its reason.
    #[error("{0}")]
    Failed(String),
}

impl NetError {
    /// False only if it is certain that the site did not get the request.
    pub fn may_have_arrived(&self) -> bool {
        match self {
            Self::Denied | Self::BreakerOpen => false,
            Self::Timeout | Self::TooLarge => true,
            Self::Failed(reason) => !reason.ends_with(NOT_SENT),
        }
    }
}

/// The network, the clocks, randomness, rate limits and the audit log.
pub trait Platform {
    /// Sends requests side by side, following no redirect, and waits at most `limit` for them all.
    fn send(&self, requests: Vec<Outgoing>, limit: Duration) -> Vec<Result<Incoming, NetError>>;
    /// The time since 1970.
    fn now(&self) -> Duration;
    /// The time since some start; it never goes back.
    fn ticks(&self) -> Duration;
    /// A number that nobody can guess.
    fn random(&self) -> u64;
    /// 0 if the caller is within its rate limit, else the seconds to wait.
    fn admit(&self, caller: &str) -> u32;
    /// Passes a record to the audit log.
    fn record(&self, record: &Record);

    /// Sends a single request.
    fn send_one(&self, request: Outgoing, limit: Duration) -> Result<Incoming, NetError> {
        let mut replies = self.send(vec![request], limit);
        replies.pop().unwrap_or(Err(NetError::Timeout))
    }
}

/// A reply's header, or the empty string.
pub fn header<'a>(reply: &'a Incoming, name: &str) -> &'a str {
    let value = reply.headers().get(name);
    let text = value.and_then(|value| value.to_str().ok());
    text.unwrap_or_default()
}

/// 128 random bits, as 32 hex digits.
pub(crate) fn random_id(platform: &dyn Platform) -> String {
    format!("{:016x}{:016x}", platform.random(), platform.random())
}
