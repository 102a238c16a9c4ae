//! A [`Platform`] for tests. It opens no socket, and its clock moves only when told to.
//!
//! ```text
//! let platform = Rc::new(MemoryPlatform::new());
//! platform.reply("https://api.example/pets", 200, "[]");
//! // Run the code under test, then:
//! assert_eq!(platform.requests(), ["https://api.example/pets?limit=1"]);
//! ```

use crate::audit::Record;
use crate::platform::{Incoming, NetError, Outgoing, Platform};
use http::StatusCode;
use std::cell::{Cell, RefCell};
use std::time::Duration;

/// Where the wall clock starts: 1 January 2026.
const START: Duration = Duration::from_secs(1_767_225_600);

/// Answers requests from a list of replies, and remembers what it was given.
#[derive(Default)]
pub struct MemoryPlatform {
    rules: RefCell<Vec<Rule>>,
    requests: RefCell<Vec<String>>,
    records: RefCell<Vec<Record>>,
    elapsed: Cell<Duration>,
    last_random: Cell<u64>,
    wait_seconds: Cell<u32>,
}

struct Rule {
    url_prefix: String,
    reply: Result<Incoming, NetError>,
}

impl MemoryPlatform {
    /// A platform on which every URL gets 404, and every caller is admitted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives this reply, with no headers, to every URL that starts with `url_prefix`.
    pub fn reply(&self, url_prefix: &str, status: u16, body: impl Into<Vec<u8>>) {
        let status = StatusCode::from_u16(status).expect("a status has three digits");
        self.reply_with(url_prefix, Ok(incoming(status, body.into())));
    }

    /// Gives any reply, or an error. The longest prefix that fits a URL wins, and of equals the latest.
    pub fn reply_with(&self, url_prefix: &str, reply: Result<Incoming, NetError>) {
        let url_prefix = url_prefix.to_owned();
        self.rules.borrow_mut().push(Rule { url_prefix, reply });
    }

    /// The URL of each request so far, in order.
    pub fn requests(&self) -> Vec<String> {
        self.requests.borrow().clone()
    }

    /// Each audit record so far, provisional ones included.
    pub fn records(&self) -> Vec<Record> {
        self.records.borrow().clone()
    }

    /// Moves both clocks forward.
    pub fn advance(&self, time: Duration) {
        self.elapsed.set(self.elapsed.get() + time);
    }

    /// Tells every caller to wait this long. 0 admits them again.
    pub fn limit_rate(&self, wait_seconds: u32) {
        self.wait_seconds.set(wait_seconds);
    }

    fn answer(&self, request: &Outgoing) -> Result<Incoming, NetError> {
        let url = request.uri().to_string();
        let rules = self.rules.borrow();
        let fitting = rules
            .iter()
            .filter(|rule| url.starts_with(&rule.url_prefix));
        let best = fitting.max_by_key(|rule| rule.url_prefix.len());
        self.requests.borrow_mut().push(url);
        match best {
            Some(rule) => rule.reply.clone(),
            None => Ok(incoming(StatusCode::NOT_FOUND, Vec::new())),
        }
    }
}

fn incoming(status: StatusCode, body: Vec<u8>) -> Incoming {
    let mut reply = Incoming::new(body);
    *reply.status_mut() = status;
    reply
}

impl Platform for MemoryPlatform {
    fn send(&self, requests: Vec<Outgoing>, _: Duration) -> Vec<Result<Incoming, NetError>> {
        requests
            .iter()
            .map(|request| self.answer(request))
            .collect()
    }

    fn now(&self) -> Duration {
        START + self.elapsed.get()
    }

    fn ticks(&self) -> Duration {
        self.elapsed.get()
    }

    /// Counts from 1, so that tests can foresee ids.
    fn random(&self) -> u64 {
        self.last_random.set(self.last_random.get() + 1);
        self.last_random.get()
    }

    fn admit(&self, _: &str) -> u32 {
        self.wait_seconds.get()
    }

    fn record(&self, record: &Record) {
        self.records.borrow_mut().push(record.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_and_then_the_latest_prefix_answers() {
        let platform = MemoryPlatform::new();
        platform.reply("https://a.example/x", 500, "");
        platform.reply("https://a.example/x", 201, "");
        platform.reply("https://a.example/", 200, "");
        let cases = [
            ("https://a.example/xy", 201),
            ("https://a.example/y", 200),
            ("https://b.example/", 404),
        ];
        for (url, status) in cases {
            let request = http::Request::get(url).body(Vec::new()).unwrap();
            let reply = platform.send_one(request, Duration::ZERO).unwrap();
            assert_eq!(reply.status().as_u16(), status, "{url}");
        }
        assert_eq!(platform.requests(), cases.map(|(url, _)| url));
    }
}
