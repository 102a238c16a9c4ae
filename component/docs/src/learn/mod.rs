//! Talks to Microsoft Learn and aspire.dev. URLs stay canonical everywhere but on the wire, where a
//! mirror may stand in for Learn.

mod html;
mod page;
mod search;

pub use search::{ApiRow, Hits, wording};

use crate::Failure;
use index::urls::{self, LEARN};
use mcp::platform::{self, Incoming, NetError, Outgoing, Platform};
use mcp::settings;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;
use url::Url;

pub const ENGLISH: &str = "en-us";
/// For all the requests of one call together.
pub const FULL_WAIT: Duration = Duration::from_secs(8);
/// When the library can already answer.
pub const SHORT_WAIT: Duration = Duration::from_millis(900);
const MAX_REDIRECTS: u8 = 6;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("this server is offline")]
    Offline,
    #[error(transparent)]
    Net(#[from] NetError),
    #[error("it has no such page")]
    NotFound,
    #[error("it answered {0}")]
    Status(http::StatusCode),
    #[error("it leads to {0:.200}, which this server may not contact")]
    Elsewhere(String),
    #[error("it redirects in a loop")]
    Loop,
    #[error("its reply was not {0}; a network sign-in page may be in the way")]
    Unexpected(&'static str),
}

impl Error {
    /// The error as a clause that names the site.
    pub fn of_site(&self) -> String {
        if *self == Self::Offline {
            self.to_string()
        } else {
            format!("the site failed: {self}")
        }
    }
}

pub struct Learn {
    platform: Rc<dyn Platform>,
    offline: bool,
    mirror: Option<String>,
    /// Learn has refused scopes joined by `or`, so each is asked for alone.
    refuses_or: Cell<bool>,
}

struct Get {
    url: Url,
    accept: &'static str,
    /// See [`platform::EXPECT`].
    expect: &'static str,
}

struct Fetched {
    /// After redirects.
    url: Url,
    reply: Incoming,
}

impl Fetched {
    fn provenance(&self) -> String {
        let site = if self.url.as_str().starts_with(LEARN) {
            "Microsoft Learn"
        } else {
            "aspire.dev"
        };
        let minutes = platform::header(&self.reply, platform::CACHED)
            .parse::<u64>()
            .map(|seconds| seconds / 60);
        match (minutes, self.reply.headers().contains_key(platform::STALE)) {
            (Ok(minutes), true) => {
                format!(
                    "{site}, a stale cached copy from {minutes} min ago, since the site is failing"
                )
            }
            (Ok(minutes @ 1..), false) => format!("{site}, cached {minutes} min ago"),
            _ => format!("{site}, live"),
        }
    }
}

/// A `locale` argument in Learn's form.
pub fn locale(asked: Option<&str>) -> Result<String, Failure> {
    let asked = asked
        .unwrap_or_default()
        .trim()
        .to_lowercase()
        .replace('_', "-");
    Ok(match asked.as_str() {
        "" | "en" => ENGLISH.into(),
        "ja" => "ja-jp".into(),
        "ko" => "ko-kr".into(),
        "zh" => "zh-cn".into(),
        "pt" => "pt-br".into(),
        "es" | "fr" | "de" | "it" | "ru" | "pl" | "tr" | "nl" => format!("{asked}-{asked}"),
        _ if urls::is_locale(&asked) => asked,
        _ => {
            return Err(Failure::Invalid(format!(
                "`{asked:.40}` is not a locale. Write it like es-es or pt-br."
            )));
        }
    })
}

pub fn locale_of(url: &Url) -> Option<String> {
    Some(url.path_segments()?.next()?.to_lowercase())
        .filter(|first| url.as_str().starts_with(LEARN) && urls::is_locale(first))
}

impl Learn {
    pub fn new(settings: &settings::Docs, platform: Rc<dyn Platform>) -> Self {
        let mirror = settings
            .learn_url
            .as_ref()
            .map(|url| url.trim_end_matches('/').into());
        Self {
            platform,
            offline: settings.offline,
            mirror,
            refuses_or: Cell::new(false),
        }
    }

    fn deadline(&self, wait: Duration) -> Duration {
        self.platform.ticks() + wait
    }

    /// The component's own allow-list, since an edge runtime may have none.
    fn request(&self, get: &Get) -> Result<Outgoing, Error> {
        let url = &get.url[..url::Position::AfterQuery];
        let refused = || Error::Elsewhere(get.url[..url::Position::AfterPath].into());
        let on_the_wire = match (&self.mirror, url.strip_prefix(LEARN)) {
            _ if self.offline => return Err(Error::Offline),
            _ if !urls::is_public(url) => return Err(refused()),
            (Some(mirror), Some(path)) => format!("{mirror}{path}"),
            (Some(_), None) => return Err(refused()),
            (None, _) => url.into(),
        };
        let request = http::Request::get(on_the_wire)
            .header("accept", get.accept)
            .header("user-agent", platform::user_agent());
        request
            .header(platform::EXPECT, get.expect)
            .body(Vec::new())
            .map_err(|_| refused())
    }

    fn redirected(&self, from: &Url, reply: &Incoming) -> Option<Url> {
        let location =
            Some(platform::header(reply, "location")).filter(|location| !location.is_empty())?;
        let on_mirror = self
            .mirror
            .as_ref()
            .and_then(|mirror| location.strip_prefix(mirror))
            .filter(|path| path.starts_with('/'));
        crate::fetch::address(from.join(on_mirror.unwrap_or(location)).ok()?.as_str())
    }

    /// Gets each URL, side by side, through redirects, with one retry of a failure that may pass.
    fn get_all(&self, gets: Vec<Get>, deadline: Duration) -> Vec<Result<Fetched, Error>> {
        let mut results: Vec<_> = gets.iter().map(|_| Err(NetError::Timeout.into())).collect();
        // Each with its place, the redirects that it has followed, and whether it has been retried.
        let mut pending: Vec<_> = gets
            .into_iter()
            .enumerate()
            .map(|(place, get)| (place, get, 0, false))
            .collect();
        while let Some(left) = deadline
            .checked_sub(self.platform.ticks())
            .filter(|_| !pending.is_empty())
        {
            let mut requests = Vec::new();
            pending.retain(|(place, get, ..)| {
                self.request(get)
                    .map(|request| requests.push(request))
                    .map_err(|error| results[*place] = Err(error))
                    .is_ok()
            });
            for ((place, get, redirects, retried), reply) in std::mem::take(&mut pending)
                .into_iter()
                .zip(self.platform.send(requests, left))
            {
                let error = match reply {
                    Ok(reply) if reply.status().is_success() => {
                        results[place] = Ok(Fetched {
                            url: get.url,
                            reply,
                        });
                        continue;
                    }
                    Ok(reply) => {
                        match self
                            .redirected(&get.url, &reply)
                            .filter(|_| reply.status().is_redirection())
                        {
                            Some(url) if redirects == MAX_REDIRECTS || url == get.url => {
                                Error::Loop
                            }
                            Some(url) => {
                                pending.push((place, Get { url, ..get }, redirects + 1, retried));
                                continue;
                            }
                            None if matches!(reply.status().as_u16(), 404 | 410) => Error::NotFound,
                            None => Error::Status(reply.status()),
                        }
                    }
                    // The first failure says more than the breaker that it tripped.
                    Err(NetError::Resting) if retried => continue,
                    Err(error) => error.into(),
                };
                if !retried
                    && (matches!(error, Error::Net(NetError::Failed(_)))
                        || matches!(error, Error::Status(status) if status.is_server_error()))
                {
                    pending.push((place, get, redirects, true));
                }
                results[place] = Err(error);
            }
        }
        results
    }
}
