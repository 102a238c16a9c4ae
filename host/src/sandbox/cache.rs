//! A bounded cache of documentation sites' replies. Expired entries stay, to stand in for a failing site.

use super::Reply;
use lru::LruCache;
use std::time::{Duration, Instant};
use url::Url;

const MAX_BYTES: usize = 16 << 20;
const MAX_STALE: Duration = Duration::from_secs(24 * 3600);

/// A URL, and the `Accept` header that it was asked with.
pub type Key = (Url, String);

pub struct Cache {
    entries: LruCache<Key, (Instant, Reply)>,
    bytes: usize,
    lifetime: Duration,
}

fn size(key: &Key, reply: &Reply) -> usize {
    key.0.as_str().len() + reply.body.len() + 1024
}

impl Cache {
    pub fn new(lifetime: Duration) -> Self {
        Self {
            entries: LruCache::unbounded(),
            bytes: 0,
            lifetime,
        }
    }

    /// A reply, marked with its age, and whether it is still fresh. A redirect counts only while it leads
    /// to a cached page, so that a loop or a sign-in portal is never an answer.
    pub fn get(&mut self, key: &Key) -> Option<(Reply, bool)> {
        let (mut next, mut age) = (key.clone(), Duration::ZERO);
        for _ in 0..8 {
            let (stored, reply) = self
                .entries
                .get(&next)
                .filter(|(stored, _)| stored.elapsed() < MAX_STALE)?;
            age = age.max(stored.elapsed());
            if reply.status.is_success() {
                let mut reply = self.entries.get(key)?.1.clone();
                reply
                    .headers
                    .insert(mcp::platform::CACHED, age.as_secs().into());
                return Some((reply, age < self.lifetime));
            }
            next.0 = super::site::target(&next.0, reply)?;
        }
        None
    }

    pub fn put(&mut self, key: Key, reply: Reply) {
        self.bytes += size(&key, &reply);
        if let Some((key, (_, replaced))) = self.entries.push(key, (Instant::now(), reply)) {
            self.bytes -= size(&key, &replaced);
        }
        while self.bytes > MAX_BYTES
            && let Some((key, (_, oldest))) = self.entries.pop_lru()
        {
            self.bytes -= size(&key, &oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_replies_make_room() {
        let mut cache = Cache::new(Duration::from_secs(60));
        let key = |number| {
            (
                Url::parse(&format!("https://example.com/{number}")).unwrap(),
                String::new(),
            )
        };
        for number in 0..40 {
            cache.put(
                key(number),
                Reply {
                    body: vec![0; 1 << 20].into(),
                    ..Reply::default()
                },
            );
            assert!(cache.get(&key(0)).is_some());
        }
        assert!(
            cache.bytes <= MAX_BYTES
                && cache.get(&key(1)).is_none()
                && cache.get(&key(39)).is_some()
        );
    }
}
