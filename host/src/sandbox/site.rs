//! Keeps a documentation site answering and unhammered: a cache, one request for identical ones, a cap on
//! requests at once, and a breaker.

use super::cache::{Cache, Key};
use super::{Failure, Outcome, Reply};
use crate::lock;
use futures_util::future::{BoxFuture, FutureExt, Shared};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::Semaphore;

const AT_ONCE: usize = 4;
const FAILURES_TO_OPEN: u32 = 3;
/// Under the component's own limit, so that a stall counts as a failure before the caller gives up.
pub const TIME_LIMIT: Duration = Duration::from_secs(7);
/// How long a fresh reply is waited for when a stale one is at hand: less than the component's
/// shortest wait.
const STALE_WAIT: Duration = Duration::from_millis(750);
const MAX_REST: Duration = Duration::from_secs(600);

pub struct Site {
    cache: Mutex<Cache>,
    flights: Mutex<HashMap<Key, Shared<BoxFuture<'static, Outcome>>>>,
    slots: Semaphore,
    breaker: Mutex<Breaker>,
    rest: Duration,
}

#[derive(Default)]
struct Breaker {
    failures: u32,
    open_until: Option<Instant>,
    /// The rest is over, and one request is finding out whether the site is back.
    is_trying: bool,
}

impl Site {
    pub fn new(cache_lifetime: Duration, rest: Duration) -> Self {
        Self {
            cache: Cache::new(cache_lifetime).into(),
            flights: Mutex::default(),
            slots: Semaphore::new(AT_ONCE),
            breaker: Mutex::default(),
            rest,
        }
    }

    /// `expect` is text that a real answer has. `send` is dropped unsent if it is not needed.
    pub async fn get(
        self: Arc<Self>,
        key: Key,
        expect: String,
        send: impl Future<Output = Outcome> + Send + 'static,
    ) -> Outcome {
        let stale = match lock(&self.cache).get(&key) {
            Some((reply, true)) => return Ok(reply),
            expired => expired.map(|(reply, _)| reply),
        };
        let flight = lock(&self.flights)
            .entry(key.clone())
            .or_insert_with(|| {
                // A task of its own, so that it fills the cache and informs the breaker even if its caller leaves.
                let task = tokio::spawn(self.clone().fly(key.clone(), expect.clone(), send));
                task.map(|joined| joined.unwrap_or(Err(Failure::Timeout)))
                    .boxed()
                    .shared()
            })
            .clone();
        let Some(mut stale) = stale else {
            return flight.await;
        };
        match tokio::time::timeout(STALE_WAIT, flight).await {
            Ok(Ok(reply)) if is_answer(&key, &reply, &expect) || reply.status == 404 => Ok(reply),
            _ => {
                stale.headers.insert(mcp::platform::STALE, 1.into());
                Ok(stale)
            }
        }
    }

    async fn fly(
        self: Arc<Self>,
        key: Key,
        expect: String,
        send: impl Future<Output = Outcome>,
    ) -> Outcome {
        let outcome = match tokio::time::timeout(TIME_LIMIT, self.slots.acquire()).await {
            Ok(_slot) if self.admits() => {
                let outcome = send.await;
                self.learn_from(&key, &expect, &outcome);
                outcome
            }
            Ok(_) => Err(Failure::Resting),
            Err(_) => Err(Failure::Timeout),
        };
        lock(&self.flights).remove(&key);
        outcome
    }

    /// Once the rest is over one request is let through, and the others wait for what it shows.
    fn admits(&self) -> bool {
        let (mut breaker, now) = (lock(&self.breaker), Instant::now());
        match breaker.open_until {
            Some(until) if now < until => return false,
            Some(_) => (breaker.open_until, breaker.is_trying) = (Some(now + TIME_LIMIT), true),
            None => {}
        }
        true
    }

    fn learn_from(&self, key: &Key, expect: &str, outcome: &Outcome) {
        let mut breaker = lock(&self.breaker);
        let mut asked_rest = None;
        match outcome {
            Ok(reply) if reply.status == 429 => {
                breaker.failures = breaker.failures.max(FAILURES_TO_OPEN - 1);
                asked_rest = reply
                    .headers
                    .get("retry-after")
                    .and_then(|value| retry_after(value.to_str().ok()?));
            }
            Ok(reply) if matches!(reply.status.as_u16(), 401 | 403) || is_loop(key, reply) => {}
            // A page may lack the expected text, but search results never do.
            Ok(reply)
                if reply.status.is_server_error()
                    || (key.1 == "application/json"
                        && !reply.status.is_client_error()
                        && !is_answer(key, reply, expect)) => {}
            Ok(reply) => {
                if is_answer(key, reply, expect) {
                    lock(&self.cache).put(key.clone(), reply.clone());
                }
                // A reply that was already on its way does not end a rest that a 429 began.
                if breaker.open_until.is_none() || breaker.is_trying {
                    *breaker = Breaker::default();
                }
                return;
            }
            Err(_) => {}
        }
        breaker.failures += 1;
        if breaker.failures >= FAILURES_TO_OPEN {
            let doubled = self.rest.min(MAX_REST)
                * (1 << ((breaker.failures - FAILURES_TO_OPEN) / AT_ONCE as u32).min(4));
            let until = Instant::now() + asked_rest.unwrap_or(doubled).min(MAX_REST);
            let earlier = breaker.open_until.filter(|_| !breaker.is_trying);
            (breaker.open_until, breaker.is_trying) = (earlier.max(Some(until)), false);
        }
    }
}

fn is_loop((url, _): &Key, reply: &Reply) -> bool {
    reply.status.is_redirection() && target(url, reply).as_ref() == Some(url)
}

pub fn target(from: &url::Url, reply: &Reply) -> Option<url::Url> {
    from.join(reply.headers.get("location")?.to_str().ok()?)
        .ok()
}

fn is_answer((url, _): &Key, reply: &Reply, expect: &str) -> bool {
    match reply.status.is_redirection() {
        true => target(url, reply).is_some_and(|target| target.origin() == url.origin()),
        false => {
            let is_empty_list = || {
                serde_json::from_slice::<serde_json::Value>(&reply.body)
                    .is_ok_and(|json| json["count"] == 0)
            };
            reply.status == 200
                && (String::from_utf8_lossy(&reply.body).contains(expect) || is_empty_list())
        }
    }
}

/// A `Retry-After` value, which is seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let until_date = || {
        jiff::fmt::rfc2822::parse(value)
            .ok()?
            .timestamp()
            .duration_since(jiff::Timestamp::now())
            .try_into()
            .ok()
    };
    value
        .trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}
