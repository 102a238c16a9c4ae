//! A bounded cache of one site's replies. Expired entries stay, to stand in for the site while it fails.

use super::reply::Reply;
use http::HeaderMap;
use http::header::ACCEPT;
use lru::LruCache;
use mcp::platform::CACHED;
use std::time::{Duration, Instant};
use url::Url;

const MAX_BYTES: usize = 16 << 20;
/// What an entry is taken to cost beyond its URL and its body.
const ENTRY_OVERHEAD: usize = 1024;
/// Past this age a reply is not used at all.
const MAX_AGE: Duration = Duration::from_secs(24 * 3600);
/// How many entries are followed from a redirect to its page, counting both.
const MAX_HOPS: usize = 8;

/// What makes two requests the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub url: Url,
    /// The `Accept` header, since one URL may give HTML or Markdown.
    accept: String,
}

impl Key {
    /// The key of a request for `url` with these headers.
    pub fn new(url: Url, headers: &HeaderMap) -> Self {
        let accept = headers.get(ACCEPT).and_then(|value| value.to_str().ok());
        Self {
            url,
            accept: accept.unwrap_or_default().to_owned(),
        }
    }
}

/// A reply from the cache. Its [`CACHED`] header gives its age.
pub enum Cached {
    Fresh(Reply),
    Expired(Reply),
}

struct Entry {
    stored_at: Instant,
    reply: Reply,
}

/// Replies by request. The least recently used make room for new ones.
pub struct Cache {
    entries: LruCache<Key, Entry>,
    bytes: usize,
    lifetime: Duration,
}

impl Cache {
    /// An empty cache, whose replies are fresh for `lifetime`.
    pub fn new(lifetime: Duration) -> Self {
        Self {
            entries: LruCache::unbounded(),
            bytes: 0,
            lifetime,
        }
    }

    /// The reply that is stored for a request. A redirect counts only while it leads to a cached page, so
    /// that a loop or a sign-in portal is never an answer.
    pub fn get(&mut self, key: &Key) -> Option<Cached> {
        let age = self.age_of_chain(key)?;
        let mut reply = self.entries.get(key)?.reply.clone();
        reply.headers.insert(CACHED, age.as_secs().into());
        if age < self.lifetime {
            Some(Cached::Fresh(reply))
        } else {
            Some(Cached::Expired(reply))
        }
    }

    /// Follows stored redirects to a stored page, and gives the age of the oldest entry on the way.
    fn age_of_chain(&mut self, key: &Key) -> Option<Duration> {
        let mut next = key.clone();
        let mut oldest = Duration::ZERO;
        for _ in 0..MAX_HOPS {
            let entry = self.entries.get(&next)?;
            let age = entry.stored_at.elapsed();
            if age >= MAX_AGE {
                return None;
            }
            oldest = oldest.max(age);
            if entry.reply.status.is_success() {
                return Some(oldest);
            }
            next.url = entry.reply.location(&next.url)?;
        }
        None
    }

    /// Stores a reply, in place of any earlier one to the same request.
    pub fn put(&mut self, key: Key, reply: Reply) {
        let entry = Entry {
            stored_at: Instant::now(),
            reply,
        };
        self.bytes += size(&key, &entry);
        if let Some((key, replaced)) = self.entries.push(key, entry) {
            self.bytes -= size(&key, &replaced);
        }
        while self.bytes > MAX_BYTES
            && let Some((key, evicted)) = self.entries.pop_lru()
        {
            self.bytes -= size(&key, &evicted);
        }
    }
}

fn size(key: &Key, entry: &Entry) -> usize {
    key.url.as_str().len() + entry.reply.body.len() + ENTRY_OVERHEAD
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn key(page: u32) -> Key {
        let url = Url::parse(&format!("https://example.com/{page}")).unwrap();
        Key::new(url, &HeaderMap::new())
    }

    #[test]
    fn the_least_recently_used_replies_make_room() {
        let mut cache = Cache::new(MINUTE);
        for page in 0..40 {
            let reply = Reply {
                body: vec![0_u8; 1 << 20].into(),
                ..Reply::default()
            };
            cache.put(key(page), reply);
            assert!(cache.get(&key(0)).is_some());
        }
        assert!(cache.bytes <= MAX_BYTES);
        assert!(cache.get(&key(1)).is_none());
        assert!(cache.get(&key(39)).is_some());
    }

    #[test]
    fn a_redirect_counts_only_while_it_leads_to_a_cached_page() {
        let mut cache = Cache::new(MINUTE);
        cache.put(key(1), Reply::redirect("/2"));
        assert!(cache.get(&key(1)).is_none());
        cache.put(key(2), Reply::redirect("/1"));
        assert!(cache.get(&key(1)).is_none());
        cache.put(key(2), Reply::default());
        assert!(matches!(cache.get(&key(1)), Some(Cached::Fresh(_))));
    }

    #[test]
    fn an_expired_reply_is_kept() {
        let mut cache = Cache::new(Duration::ZERO);
        cache.put(key(1), Reply::default());
        assert!(matches!(cache.get(&key(1)), Some(Cached::Expired(_))));
    }
}
