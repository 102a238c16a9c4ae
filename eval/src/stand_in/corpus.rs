//! The stand-in's pages, which are model-written.

use serde::Deserialize;
use std::sync::LazyLock;

/// One line of `data/pages.jsonl`.
#[derive(Deserialize)]
pub struct Page {
    /// Its address on Learn, in the locale `en-us`.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The values that a filter on `scopes` sees.
    pub scopes: Vec<String>,
    /// The value that a filter on `category` sees.
    pub category: String,
    /// How much the search favours it, whatever the query.
    pub popularity: f64,
    /// Its whole text.
    pub text: String,
    /// The first version of .NET that has this API.
    pub since: Option<u32>,
}

impl Page {
    /// The part of its URL after the locale.
    pub fn path(&self) -> &str {
        self.url.split_once("/en-us").map_or("", |(_, path)| path)
    }
}

/// Every page, in and out of scope.
pub static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    include_str!("../../data/pages.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).expect("the pages are valid"))
        .collect()
});
