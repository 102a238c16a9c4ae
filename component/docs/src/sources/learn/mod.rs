//! Talks to Microsoft Learn and aspire.dev.
//!
//! [`Learn`] offers pages, a search of each site, and the API browser. All go through one HTTP client,
//! which follows redirects, retries, and keeps to the two sites.

mod api_browser;
mod aspire;
mod client;
mod error;
mod fallback;
mod json_api;
mod listing;
mod markdown_page;
mod page;
mod provenance;
mod search;
mod search_hits;
#[cfg(test)]
mod tests;

pub use api_browser::ApiRow;
pub use error::Error;
pub use search_hits::Hits;

use crate::scope::Scope;
use crate::target::Target;
use crate::text::document::Document;
use client::Client;
pub use client::Deadline;
use interface::settings::DocsSettings;
use mcp::platform::Platform;
use search::Search;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;
use url::Url;

/// For all the requests of one call together.
pub const FULL_WAIT: Duration = Duration::from_secs(8);
/// When the library can already answer.
pub const SHORT_WAIT: Duration = Duration::from_millis(900);

/// The public documentation sites. Each method's `wait` is for all of its requests together.
pub struct Learn {
    client: Client,
    /// Learn has refused scopes joined by `or`, so each is asked for alone.
    refuses_or: Cell<bool>,
}

impl Learn {
    /// Sends nothing until it is asked.
    pub fn new(settings: &DocsSettings, platform: Rc<dyn Platform>) -> Self {
        Self {
            client: Client::new(settings, platform),
            refuses_or: Cell::new(false),
        }
    }

    /// When a wait that starts now ends.
    pub fn deadline(&self, wait: Duration) -> Deadline {
        self.client.deadline(wait)
    }

    /// Gets pages side by side, with one result for each URL, in order.
    pub fn pages(
        &self,
        urls: &[Url],
        target: &Target,
        deadline: Deadline,
    ) -> Vec<Result<Document, Error>> {
        page::get_all(&self.client, urls, target, None, deadline)
    }

    /// As [`Self::pages`], but a page that is missing in its locale is tried in English. `view` is the one
    /// in a pasted URL, and outranks the target's.
    pub fn pages_or_english(
        &self,
        urls: &[Url],
        target: &Target,
        view: Option<&str>,
        wait: Duration,
    ) -> Vec<Result<Document, Error>> {
        page::get_all_or_english(&self.client, urls, target, view, self.client.deadline(wait))
    }

    /// [`Self::pages_or_english`] for one URL.
    pub fn page(
        &self,
        url: &Url,
        target: &Target,
        view: Option<&str>,
        wait: Duration,
    ) -> Result<Document, Error> {
        self.pages_or_english(std::slice::from_ref(url), target, view, wait)
            .remove(0)
    }

    /// Searches within a scope. `top` is how many hits are enough.
    pub fn search(
        &self,
        words: &str,
        scope: &Scope,
        locale: &str,
        top: usize,
        wait: Duration,
    ) -> Result<Hits, Error> {
        let deadline = self.client.deadline(wait);
        Search::new(&self.client, words, scope, locale, deadline).run(top, &self.refuses_or)
    }

    /// Finds the pages of aspire.dev that have some of these terms. The terms are not sent.
    pub fn search_aspire(
        &self,
        terms: &[&String],
        scope: &Scope,
        wait: Duration,
    ) -> Result<Hits, Error> {
        aspire::search(&self.client, terms, scope, self.client.deadline(wait))
    }

    /// The APIs whose names are like this one.
    pub fn api_rows(&self, name: &str, wait: Duration) -> Result<Vec<ApiRow>, Error> {
        api_browser::rows(&self.client, name, self.client.deadline(wait))
    }
}
