//! Limits each caller's rate with a token bucket, which holds a minute's calls and refills evenly.
//!
//! ```text
//! at 60 calls a minute: 60 pass at once, the next is told to wait 1 s, and one passes each second after
//! ```
//!
//! The `governor` crate is not used. Its table of callers has no bound and must be swept by its user, whereas
//! strangers on a public server must not be able to grow ours. Keeping the bound would leave it only the few
//! lines of [`Bucket::take`] to replace, for four more crates to build (six with its default features).

use crate::util::lock;
use lru::LruCache;
use std::num::NonZero;
use std::sync::Mutex;
use std::time::Instant;

/// Forgetting the least recent caller only refills its bucket early.
const MAX_CALLERS: NonZero<usize> = NonZero::new(10_000).unwrap();
const SECONDS_PER_MINUTE: f64 = 60.0;

/// A bucket for each recent caller.
pub struct RateLimiter {
    per_minute: f64,
    buckets: Mutex<LruCache<String, Bucket>>,
}

struct Bucket {
    /// A call costs one.
    tokens: f64,
    refilled_at: Instant,
}

impl RateLimiter {
    /// `per_minute` is at least 1.
    pub fn new(per_minute: u32) -> Self {
        Self {
            per_minute: per_minute.into(),
            buckets: Mutex::new(LruCache::new(MAX_CALLERS)),
        }
    }

    /// Counts a call: 0 if the caller may go on, else the seconds until it may.
    pub fn admit(&self, caller: String) -> u32 {
        let mut buckets = lock(&self.buckets);
        // Read under the lock, so that a bucket's time never goes backwards.
        let now = Instant::now();
        let bucket = buckets.get_or_insert_mut(caller, || Bucket {
            tokens: self.per_minute,
            refilled_at: now,
        });
        bucket.take(self.per_minute, now)
    }
}

impl Bucket {
    /// Takes a token and gives 0, or else gives the seconds until there is one.
    fn take(&mut self, per_minute: f64, now: Instant) -> u32 {
        let elapsed = (now - self.refilled_at).as_secs_f64();
        let earned = elapsed * per_minute / SECONDS_PER_MINUTE;
        self.tokens = per_minute.min(self.tokens + earned);
        self.refilled_at = now;
        if self.tokens < 1.0 {
            let wait = (1.0 - self.tokens) * SECONDS_PER_MINUTE / per_minute;
            return wait.ceil() as u32;
        }
        self.tokens -= 1.0;
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_bucket_refills_evenly_up_to_a_minutes_calls() {
        let start = Instant::now();
        let mut bucket = Bucket {
            tokens: 0.0,
            refilled_at: start,
        };
        // The second at which a call comes, and how long it is told to wait.
        let calls = [(0, 30), (15, 15), (30, 0), (600, 0), (600, 0), (600, 30)];
        for (second, wait) in calls {
            let now = start + Duration::from_secs(second);
            assert_eq!(bucket.take(2.0, now), wait, "at {second} s");
        }
    }

    #[test]
    fn callers_do_not_share_a_bucket() {
        let limiter = RateLimiter::new(1);
        assert_eq!(limiter.admit("a".into()), 0);
        assert_ne!(limiter.admit("a".into()), 0);
        assert_eq!(limiter.admit("b".into()), 0);
    }
}
