//! Which site a reply is from, and whether the host's cache gave it.

use crate::text::html::Site;
use index::dotnet::urls::LEARN;
use mcp::platform::{self, Incoming};
use std::fmt;
use url::Url;

/// Where a reply is from, and how old it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Provenance {
    /// The site that the reply's URL is on, even if a mirror answered.
    pub site: Site,
    age: Age,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Age {
    /// From the site, or cached for less than a minute.
    Live,
    Cached {
        minutes: u64,
    },
    Stale {
        minutes: u64,
    },
}

impl Provenance {
    pub(super) fn of(url: &Url, reply: &Incoming) -> Self {
        let site = if url.as_str().starts_with(LEARN) {
            Site::Learn
        } else {
            Site::Aspire
        };
        let seconds = platform::header(reply, platform::CACHED)
            .parse::<u64>()
            .ok();
        let is_stale = reply.headers().contains_key(platform::STALE);
        let age = match seconds.map(|seconds| seconds / 60) {
            Some(minutes) if is_stale => Age::Stale { minutes },
            Some(minutes @ 1..) => Age::Cached { minutes },
            _ => Age::Live,
        };
        Self { site, age }
    }

    /// Whether the reply has expired, and stands in for a site that is failing.
    pub fn is_stale(&self) -> bool {
        matches!(self.age, Age::Stale { .. })
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let site = match self.site {
            Site::Learn => "Microsoft Learn",
            Site::Aspire => "aspire.dev",
        };
        match self.age {
            Age::Live => write!(out, "{site}, live"),
            Age::Cached { minutes } => write!(out, "{site}, cached {minutes} min ago"),
            Age::Stale { minutes } => write!(
                out,
                "{site}, a stale cached copy from {minutes} min ago, since the site is failing"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mcp::platform::{CACHED, STALE};

    #[test]
    fn the_headers_of_the_cache_give_the_age() {
        let cases: [(&[(&str, &str)], &str); 4] = [
            (&[], "Microsoft Learn, live"),
            (&[(CACHED, "59")], "Microsoft Learn, live"),
            (&[(CACHED, "150")], "Microsoft Learn, cached 2 min ago"),
            (
                &[(CACHED, "600"), (STALE, "1")],
                "Microsoft Learn, a stale cached copy from 10 min ago, since the site is failing",
            ),
        ];
        let url = Url::parse(LEARN).unwrap();
        for (headers, text) in cases {
            let mut reply = http::Response::builder();
            for (name, value) in headers {
                reply = reply.header(*name, *value);
            }
            let reply = reply.body(Vec::new()).unwrap();
            assert_eq!(Provenance::of(&url, &reply).to_string(), text);
        }
    }
}
