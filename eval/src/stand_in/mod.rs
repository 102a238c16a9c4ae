//! The stand-in for Microsoft Learn: its search, API browser and pages, over pages that this project wrote.
//! Like the real one it knows far more than .NET, and likes popular pages the more the longer the query.
//!
//! There are three ways to use it:
//!
//! ```text
//! StandIn::start(Mode::Honour)                  answers from its pages
//! Site::new(|_| replies::results(&[...]))       a test's own replies, in Learn's shapes
//! learn-stand-in                                a process, which another language scripts; see `script`
//! ```

pub(crate) mod corpus;
mod fault;
mod filter;
pub(crate) mod listing;
mod pages;
pub mod replies;
mod routes;
pub mod script;
mod search;

pub use filter::Mode;

use crate::web::{Connection, Site};
use std::io::{self, Write};

/// A running stand-in that answers from its pages.
pub struct StandIn {
    /// What the host takes as `--learn-url`.
    pub url: String,
    site: Site,
}

impl StandIn {
    /// Starts it on a free loopback port.
    pub fn start(mode: Mode) -> io::Result<Self> {
        let site = Site::start(move |request, stream| {
            stream.write_all(&routes::answer(request, mode).to_bytes())?;
            Ok(Connection::KeepOpen)
        })?;
        Ok(Self {
            url: site.url.clone(),
            site,
        })
    }

    /// The path, the decoded parameter values and the body of each request since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        let mut requests = Vec::new();
        for request in self.site.take() {
            let values: Vec<_> = request.parameters().map(|(_, value)| value).collect();
            requests.push(format!(
                "{} {} {}",
                request.path(),
                values.join(" "),
                request.body
            ));
        }
        requests
    }
}
