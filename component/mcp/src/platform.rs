//! What the runtime provides. The component implements it on WASI, and tests implement it in memory.

use std::time::Duration;

pub type Outgoing = http::Request<Vec<u8>>;
pub type Incoming = http::Response<Vec<u8>>;

/// The largest reply that is read from any site, after decompression.
pub const MAX_REPLY: usize = 8 << 20;
pub const API_TIME_LIMIT: Duration = Duration::from_secs(20);
/// Names text that any real answer to a request contains. Our host caches no reply without it, since a
/// network's sign-in page also comes with status 200.
pub const EXPECT: &str = "x-dotnet-docs-expect";
/// Set by our host on a cached reply: its age in seconds.
pub const CACHED: &str = "x-dotnet-docs-cached";
/// Set by our host on a reply that has expired but stands in for a site that is failing.
pub const STALE: &str = "x-dotnet-docs-stale";

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NetError {
    #[error("it did not answer in time")]
    Timeout,
    #[error("the sandbox does not allow that address")]
    Denied,
    #[error("it has been failing, so it is being left alone for a while")]
    Resting,
    #[error("its reply was larger than {} MiB", MAX_REPLY >> 20)]
    TooLarge,
    #[error("{0}")]
    Failed(String),
}

pub trait Platform {
    /// Sends requests side by side, following no redirect, and waits at most `limit` for them all.
    fn send(&self, requests: Vec<Outgoing>, limit: Duration) -> Vec<Result<Incoming, NetError>>;
    /// The time since 1970.
    fn now(&self) -> Duration;
    /// The time since some start; it never goes back.
    fn ticks(&self) -> Duration;
    fn random(&self) -> u64;
    /// 0 if the caller is within its rate limit, else the seconds to wait.
    fn admit(&self, caller: &str) -> u32;
    fn record(&self, entry: &str);

    fn send_one(&self, request: Outgoing, limit: Duration) -> Result<Incoming, NetError> {
        self.send(vec![request], limit)
            .pop()
            .unwrap_or(Err(NetError::Timeout))
    }
}

/// A reply's header, or the empty string.
pub fn header<'a>(reply: &'a Incoming, name: &str) -> &'a str {
    reply
        .headers()
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

pub fn user_agent() -> String {
    format!(
        "dotnet-docs-mcp/{} (a .NET documentation server for AI assistants)",
        crate::VERSION
    )
}
