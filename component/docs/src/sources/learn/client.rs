//! Gets URLs side by side, through redirects, with one retry of a failure that may pass.
//!
//! Requests go in rounds, all before one deadline. Whatever is redirected or fails joins the next round:
//!
//! ```text
//! round 1:  /a -> 200    /b -> 301 /d    /c -> 503
//! round 2:               /d -> 200       /c -> 200
//! ```
//!
//! URLs stay canonical everywhere but on the wire, where a mirror may stand in for Learn.

use super::error::Error;
use super::provenance::Provenance;
use crate::text::address::address;
use http::StatusCode;
use index::dotnet::urls::{self, LEARN};
use interface::settings::DocsSettings;
use mcp::platform::{self, Incoming, NetError, Outgoing, Platform};
use std::rc::Rc;
use std::time::Duration;
use url::{Position, Url};

const MAX_REDIRECTS: u8 = 6;

pub struct Client {
    platform: Rc<dyn Platform>,
    offline: bool,
    /// Without a final slash.
    mirror: Option<String>,
}

/// When to stop waiting, by [`Platform::ticks`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Duration);

/// A GET request.
pub struct Get {
    pub url: Url,
    pub headers: &'static [(&'static str, &'static str)],
}

/// A successful reply.
pub struct Fetched {
    /// After redirects.
    pub url: Url,
    pub reply: Incoming,
}

impl Fetched {
    pub fn provenance(&self) -> Provenance {
        Provenance::of(&self.url, &self.reply)
    }
}

/// A request that has no final result yet.
struct Pending {
    /// Its place among the results.
    place: usize,
    get: Get,
    redirects: u8,
    is_retry: bool,
}

/// What one reply means for its request.
enum Step {
    Succeeded(Incoming),
    Redirected(Url),
    Failed(Error),
}

impl Client {
    pub fn new(settings: &DocsSettings, platform: Rc<dyn Platform>) -> Self {
        let mirror = settings.learn_url.as_deref();
        Self {
            platform,
            offline: settings.offline,
            mirror: mirror.map(|url| url.trim_end_matches('/').to_owned()),
        }
    }

    pub fn deadline(&self, wait: Duration) -> Deadline {
        Deadline(self.platform.ticks() + wait)
    }

    /// One result for each request, in order.
    pub fn get_all(&self, gets: Vec<Get>, deadline: Deadline) -> Vec<Result<Fetched, Error>> {
        let mut results = Vec::new();
        let mut pending = Vec::new();
        for (place, get) in gets.into_iter().enumerate() {
            results.push(Err(Error::Net(NetError::Timeout)));
            pending.push(Pending {
                place,
                get,
                redirects: 0,
                is_retry: false,
            });
        }
        while !pending.is_empty()
            && let Some(time_left) = deadline.0.checked_sub(self.platform.ticks())
        {
            pending = self.send_round(pending, time_left, &mut results);
        }
        results
    }

    /// Sends each request once, writes down what is known of its result, and returns the next round.
    fn send_round(
        &self,
        round: Vec<Pending>,
        time_left: Duration,
        results: &mut [Result<Fetched, Error>],
    ) -> Vec<Pending> {
        let mut requests = Vec::new();
        let mut sent = Vec::new();
        for pending in round {
            match self.request(&pending.get) {
                Ok(request) => {
                    requests.push(request);
                    sent.push(pending);
                }
                Err(error) => results[pending.place] = Err(error),
            }
        }
        let replies = self.platform.send(requests, time_left);

        let mut next_round = Vec::new();
        for (mut pending, reply) in sent.into_iter().zip(replies) {
            let result = &mut results[pending.place];
            match self.step(&pending, reply) {
                Step::Succeeded(reply) => {
                    let url = pending.get.url;
                    *result = Ok(Fetched { url, reply });
                }
                Step::Redirected(url) => {
                    pending.get.url = url;
                    pending.redirects += 1;
                    next_round.push(pending);
                }
                // The first failure says more than the breaker that it tripped.
                Step::Failed(Error::Net(NetError::BreakerOpen)) if pending.is_retry => {}
                Step::Failed(error) => {
                    if error.is_transient() && !pending.is_retry {
                        pending.is_retry = true;
                        next_round.push(pending);
                    }
                    *result = Err(error);
                }
            }
        }
        next_round
    }

    /// Applies the component's own allow-list, since an edge runtime may have none.
    fn request(&self, get: &Get) -> Result<Outgoing, Error> {
        if self.offline {
            return Err(Error::Offline);
        }
        let url = &get.url[..Position::AfterQuery];
        let refused = || Error::Elsewhere(get.url[..Position::AfterPath].into());
        if !urls::is_public(url) {
            return Err(refused());
        }
        let on_the_wire = match &self.mirror {
            Some(mirror) => {
                let path = url.strip_prefix(LEARN).ok_or_else(refused)?;
                format!("{mirror}{path}")
            }
            None => url.to_owned(),
        };
        let mut request =
            http::Request::get(on_the_wire).header("user-agent", interface::user_agent());
        for (name, value) in get.headers {
            request = request.header(*name, *value);
        }
        request.body(Vec::new()).map_err(|_| refused())
    }

    fn step(&self, pending: &Pending, reply: Result<Incoming, NetError>) -> Step {
        let reply = match reply {
            Ok(reply) => reply,
            Err(error) => return Step::Failed(error.into()),
        };
        let status = reply.status();
        if status.is_success() {
            return Step::Succeeded(reply);
        }
        if status.is_redirection()
            && let Some(url) = self.location(&pending.get.url, &reply)
        {
            if pending.redirects == MAX_REDIRECTS || url == pending.get.url {
                return Step::Failed(Error::Loop);
            }
            return Step::Redirected(url);
        }
        match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => Step::Failed(Error::NotFound),
            _ => Step::Failed(Error::Status(status)),
        }
    }

    /// The canonical URL that a reply redirects to.
    fn location(&self, from: &Url, reply: &Incoming) -> Option<Url> {
        let mut location = platform::header(reply, "location");
        if location.is_empty() {
            return None;
        }
        if let Some(mirror) = &self.mirror
            && let Some(path) = location.strip_prefix(mirror.as_str())
            && path.starts_with('/')
        {
            location = path;
        }
        address(from.join(location).ok()?.as_str())
    }
}
