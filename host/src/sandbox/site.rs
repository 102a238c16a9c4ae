//! Reads from a site while sparing it, and goes on answering while it fails.
//!
//! ```text
//! a fresh reply is cached            it is returned, and nothing is sent
//! the same request is under way      its reply is shared
//! otherwise                          it is sent, four at a time, unless the breaker is open
//! the site is slow or fails          an expired reply is returned, marked as stale
//! ```

use super::breaker::{Breaker, Health};
use super::cache::{Cache, Cached, Key};
use super::expectation::Expectation;
use super::reply::{Failure, Outcome, Reply};
use crate::util::lock;
use futures_util::future::{BoxFuture, FutureExt, Shared};
use http::StatusCode;
use http::header::RETRY_AFTER;
use mcp::platform::STALE;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use url::Url;

const MAX_REQUESTS_AT_ONCE: usize = 4;
/// Under the component's own limit, so that a stall counts as a failure before the caller gives up.
pub const TIME_LIMIT: Duration = Duration::from_secs(7);
/// How long a fresh reply is waited for when a stale one is at hand: less than the component's
/// shortest wait.
const STALE_WAIT: Duration = Duration::from_millis(750);

/// A request that is under way, for which any number of callers may wait.
type Pending = Shared<BoxFuture<'static, Outcome>>;

/// All that is remembered of one origin.
pub struct Site {
    cache: Mutex<Cache>,
    pending: Mutex<HashMap<Key, Pending>>,
    permits: Semaphore,
    breaker: Mutex<Breaker>,
}

impl Site {
    /// `first_pause` is how long the site is left alone when it starts to fail.
    pub fn new(cache_lifetime: Duration, first_pause: Duration) -> Self {
        Self {
            cache: Mutex::new(Cache::new(cache_lifetime)),
            pending: Mutex::default(),
            permits: Semaphore::new(MAX_REQUESTS_AT_ONCE),
            breaker: Mutex::new(Breaker::new(first_pause, TIME_LIMIT)),
        }
    }

    /// The best reply to be had. `send` makes the request, and is dropped unsent if it is not needed.
    pub async fn get(
        self: Arc<Self>,
        key: Key,
        expectation: Expectation,
        send: impl Future<Output = Outcome> + Send + 'static,
    ) -> Outcome {
        let cached = lock(&self.cache).get(&key);
        let expired = match cached {
            Some(Cached::Fresh(reply)) => return Ok(reply),
            Some(Cached::Expired(reply)) => Some(reply),
            None => None,
        };
        let pending = self.join_or_start(&key, &expectation, send);
        let Some(mut expired) = expired else {
            return pending.await;
        };
        if let Ok(Ok(reply)) = timeout(STALE_WAIT, pending).await {
            let is_gone = reply.status == StatusCode::NOT_FOUND;
            if is_gone || expectation.is_met_by(&key.url, &reply) {
                return Ok(reply);
            }
        }
        expired.headers.insert(STALE, 1.into());
        Ok(expired)
    }

    fn join_or_start(
        self: &Arc<Self>,
        key: &Key,
        expectation: &Expectation,
        send: impl Future<Output = Outcome> + Send + 'static,
    ) -> Pending {
        let mut pending = lock(&self.pending);
        if let Some(same) = pending.get(key) {
            return same.clone();
        }
        // A task of its own, so that it fills the cache and informs the breaker even if its caller leaves.
        let task = tokio::spawn(self.clone().fetch(key.clone(), expectation.clone(), send));
        let outcome = task.map(|joined| joined.unwrap_or(Err(Failure::Timeout)));
        let started = outcome.boxed().shared();
        pending.insert(key.clone(), started.clone());
        started
    }

    async fn fetch(
        self: Arc<Self>,
        key: Key,
        expectation: Expectation,
        send: impl Future<Output = Outcome>,
    ) -> Outcome {
        let outcome = match timeout(TIME_LIMIT, self.permits.acquire()).await {
            Ok(_permit) if self.breaker_admits() => {
                let outcome = send.await;
                self.record(&key, &expectation, &outcome);
                outcome
            }
            Ok(_) => Err(Failure::BreakerOpen),
            Err(_) => Err(Failure::Timeout),
        };
        lock(&self.pending).remove(&key);
        outcome
    }

    fn breaker_admits(&self) -> bool {
        lock(&self.breaker).admits(Instant::now())
    }

    /// Caches an answer, and tells the breaker how the site did.
    fn record(&self, key: &Key, expectation: &Expectation, outcome: &Outcome) {
        let Ok(reply) = outcome else {
            lock(&self.breaker).record(Health::Failing, Instant::now());
            return;
        };
        let is_answer = expectation.is_met_by(&key.url, reply);
        let lacks_required_answer = expectation.is_strict() && !is_answer;
        let health = health(&key.url, reply, lacks_required_answer);
        if is_answer && health == Health::Working {
            lock(&self.cache).put(key.clone(), reply.clone());
        }
        lock(&self.breaker).record(health, Instant::now());
    }
}

/// What the reply to a request for `url` shows of its site.
fn health(url: &Url, reply: &Reply, lacks_required_answer: bool) -> Health {
    let status = reply.status;
    if status == StatusCode::TOO_MANY_REQUESTS {
        let header = reply.headers.get(RETRY_AFTER);
        let text = header.and_then(|value| value.to_str().ok());
        return Health::Throttling(text.and_then(retry_after));
    }
    let is_blocked = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
    let is_loop = status.is_redirection() && reply.location(url).as_ref() == Some(url);
    // Any other 4xx is the fault of the request.
    let is_wrong = lacks_required_answer && !status.is_client_error();
    if is_blocked || is_loop || is_wrong || status.is_server_error() {
        Health::Failing
    } else {
        Health::Working
    }
}

/// A `Retry-After` value, which is seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::parse(value).ok()?;
    let wait = date.timestamp().duration_since(jiff::Timestamp::now());
    wait.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sites_own_faults_count_against_it() {
        let url = Url::parse("https://a.example/page").unwrap();
        let cases = [
            (Reply::with_body(200, ""), false, Health::Working),
            (Reply::with_body(200, ""), true, Health::Failing),
            (Reply::with_body(404, ""), true, Health::Working),
            (Reply::with_body(403, ""), false, Health::Failing),
            (Reply::with_body(503, ""), false, Health::Failing),
            (Reply::with_body(429, ""), false, Health::Throttling(None)),
            (Reply::redirect("/moved"), false, Health::Working),
            (Reply::redirect("/page"), false, Health::Failing),
        ];
        for (reply, lacks_required_answer, expected) in cases {
            let found = health(&url, &reply, lacks_required_answer);
            assert_eq!(found, expected, "{}", reply.status);
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_to_come() {
        assert_eq!(retry_after(" 30 "), Some(Duration::from_secs(30)));
        assert!(retry_after("Fri, 01 Jan 2100 00:00:00 GMT").is_some());
        for value in ["", "soon", "-1", "Thu, 01 Jan 1970 00:00:00 GMT"] {
            assert_eq!(retry_after(value), None, "{value}");
        }
    }
}
