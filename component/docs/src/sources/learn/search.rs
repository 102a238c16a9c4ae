//! Learn's search. It is not documented, so every guess about it has a fallback:
//!
//! ```text
//! 1. Ask with the scope's filters, joined by `or`.
//! 2. If that alone is refused, ask with each filter by itself, and remember to.
//! 3. If every filter is refused or finds nothing, ask with none.
//!    If instead filters seem to be ignored and hits are few, ask for a second page.
//! ```
//!
//! Whatever Learn makes of the filters, only results inside the scope are kept.

use super::client::{Client, Deadline, Get};
use super::error::Error;
use super::json_api;
use super::search_hits::{Collector, Hits, PAGE_SIZE};
use crate::scope::Scope;
use http::StatusCode;
use std::cell::Cell;

/// The filter for pages that declare no scope.
const ARTICLES: &str = "category eq 'Documentation'";

/// How many results a reply had, in the scope or not.
type Count = Result<usize, Error>;

/// One search, over its rounds of requests.
pub struct Search<'a> {
    client: &'a Client,
    deadline: Deadline,
    scope: &'a Scope,
    locale: &'a str,
    words: &'a str,
    /// The words, with the scope's hint unless they already have it.
    hinted_words: String,
    collector: Collector<'a>,
}

impl<'a> Search<'a> {
    pub fn new(
        client: &'a Client,
        words: &'a str,
        scope: &'a Scope,
        locale: &'a str,
        deadline: Deadline,
    ) -> Self {
        let has_hint = words.to_lowercase().contains(&scope.hint.to_lowercase());
        let hinted_words = if has_hint {
            words.to_owned()
        } else {
            format!("{words} {}", scope.hint)
        };
        Self {
            client,
            deadline,
            scope,
            locale,
            words,
            hinted_words,
            collector: Collector::new(scope),
        }
    }

    /// `refuses_or` is what earlier searches found out, and is set if this one finds out.
    pub fn run(mut self, top: usize, refuses_or: &Cell<bool>) -> Result<Hits, Error> {
        let joins_filters = self.scope.filters.len() > 1 && !refuses_or.get();
        let mut counts = self.send(self.filtered_requests(joins_filters));

        if joins_filters && self.has_joining_failed(&counts) {
            counts = self.send(self.request_for_each_filter());
            refuses_or.set(counts.iter().any(|count| matches!(count, Ok(1..))));
        }

        let have_filters_failed = counts
            .iter()
            .all(|count| is_refusal(count) || *count == Ok(0));
        let is_crowded_out = self.collector.has_out_of_scope() && self.collector.page_count() < top;
        if have_filters_failed {
            counts = self.send(self.unfiltered_requests());
        } else if is_crowded_out && counts.contains(&Ok(PAGE_SIZE)) {
            self.send(vec![self.second_page_request()]);
        }

        let first_error = counts.into_iter().find_map(Result::err);
        self.collector
            .into_hits()?
            .ok_or(first_error.unwrap_or(Error::NotFound))
    }

    /// Sends one round, and collects its hits.
    fn send(&mut self, gets: Vec<Get>) -> Vec<Count> {
        let replies = self.client.get_all(gets, self.deadline);
        let counts = replies.into_iter().map(|fetched| -> Count {
            let fetched = fetched?;
            let results = json_api::results(&fetched)?;
            self.collector.add(&results, fetched.provenance());
            Ok(results.len())
        });
        counts.collect()
    }

    /// A filter that Learn cannot read may give an error or no hits. The other request shows which.
    fn has_joining_failed(&self, counts: &[Count]) -> bool {
        let [joined, Ok(articles)] = counts else {
            return false;
        };
        let has_hits_in_scope = *articles > 0 && self.collector.page_count() > 0;
        is_refusal(joined) || (has_hits_in_scope && *joined == Ok(0))
    }

    fn filtered_requests(&self, joins_filters: bool) -> Vec<Get> {
        let filters = self.scope.filters;
        let mut gets = match filters {
            [] => Vec::new(),
            // Learn's scope is wider than a narrow one of ours, so the words must steer as well.
            [_] => vec![self.filtered(&self.hinted_words, &any_scope_of(filters))],
            _ if joins_filters => vec![self.filtered(self.words, &any_scope_of(filters))],
            _ => self.request_for_each_filter(),
        };
        if self.scope.has_undeclared {
            gets.push(self.filtered(&self.hinted_words, ARTICLES));
        }
        gets
    }

    fn request_for_each_filter(&self) -> Vec<Get> {
        let filters = self.scope.filters.iter();
        filters
            .map(|&value| self.filtered(self.words, &any_scope_of(&[value])))
            .collect()
    }

    fn unfiltered_requests(&self) -> Vec<Get> {
        let mut gets = vec![self.request(self.words, &[])];
        if self.hinted_words != self.words {
            gets.push(self.request(&self.hinted_words, &[]));
        }
        gets
    }

    fn second_page_request(&self) -> Get {
        let size = PAGE_SIZE.to_string();
        self.request(&self.hinted_words, &[("$top", &size), ("$skip", &size)])
    }

    fn filtered(&self, words: &str, filter: &str) -> Get {
        let size = PAGE_SIZE.to_string();
        self.request(words, &[("$top", &size), ("$filter", filter)])
    }

    fn request(&self, words: &str, options: &[(&str, &str)]) -> Get {
        let mut parameters = vec![("search", words), ("locale", self.locale)];
        parameters.extend_from_slice(options);
        json_api::request("/api/search", &parameters)
    }
}

/// The OData filter for pages that declare one of these scopes.
fn any_scope_of(values: &[&str]) -> String {
    let tests: Vec<_> = values
        .iter()
        .map(|value| format!("scopes/any(t:t eq '{value}')"))
        .collect();
    tests.join(" or ")
}

/// Whether Learn found fault with the request itself.
fn is_refusal(count: &Count) -> bool {
    const REFUSALS: [StatusCode; 3] = [
        StatusCode::BAD_REQUEST,
        StatusCode::URI_TOO_LONG,
        StatusCode::UNPROCESSABLE_ENTITY,
    ];
    matches!(count, Err(Error::Status(status)) if REFUSALS.contains(status))
}
