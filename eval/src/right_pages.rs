//! Makes a stand-in for Learn list the right pages for each query, with their text from a library.
//! What is then measured is what the host makes of Learn's pages, and not Learn's ranking.

use crate::client::Client;
use crate::queries::Query;
use crate::stand_in::listing::{Listing, Page, SITE};
use crate::{oracle, whole_page};
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many pages of other queries follow a query's own.
const OTHER_PAGES: usize = 3;

/// The stand-in, and the source of its pages.
pub struct RightPages {
    /// The stand-in.
    pub learn: Listing,
    library: Client,
    /// Every URL that is relevant to some query.
    pool: BTreeSet<String>,
    /// The URLs that could not be listed, so that each is reported once.
    missing: BTreeSet<String>,
}

impl RightPages {
    /// `library` is an offline host that has the pages of `queries`.
    pub fn start(library: Client, queries: &[Query]) -> Result<Self> {
        Ok(Self {
            learn: Listing::start()?,
            library,
            pool: queries.iter().flat_map(relevant_urls).collect(),
            missing: BTreeSet::new(),
        })
    }

    /// Gives the stand-in the pages for this query.
    pub fn prepare(&mut self, query: &Query) -> Result<()> {
        let mut pages = Vec::new();
        for url in urls_to_list(query, &self.pool) {
            let markdown = if url.starts_with(SITE) {
                whole_page::fetch(&mut self.library, &url, query.version.as_deref())?
            } else {
                None
            };
            if let Some(markdown) = markdown {
                pages.push(Page::new(&url, &markdown));
            } else if self.missing.insert(url.clone()) {
                eprintln!("{url} is not listed: it is not a page of Learn that the library has.");
            }
        }
        self.learn.set(pages);
        Ok(())
    }
}

/// The best grade first, and without fragments, which would fetch a section alone.
fn relevant_urls(query: &Query) -> Vec<String> {
    let mut judgements = query.relevant.clone();
    judgements.retain(|judgement| judgement.grade > 0);
    judgements.sort_by_key(|judgement| Reverse(judgement.grade));
    let mut urls = Vec::new();
    for judgement in &judgements {
        let url = judgement.url.split('#').next().unwrap_or_default();
        urls.push(url.to_owned());
    }
    urls
}

/// The query's own pages, and then others. Its text picks those, so that `--only` gets the same ones.
fn urls_to_list(query: &Query, pool: &BTreeSet<String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut urls = relevant_urls(query);
    urls.retain(|url| seen.insert(oracle::page(url)));

    let seed: u64 = query.query.bytes().map(u64::from).sum();
    let mut others: Vec<String> = pool.iter().cloned().collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut others);
    others.retain(|url| seen.insert(oracle::page(url)));
    others.truncate(OTHER_PAGES);
    urls.extend(others);
    urls
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_best_pages_come_first_and_a_few_others_follow() {
        let query = json!({ "query": "q", "relevant": [
            { "url": "docs://s/1", "grade": 1 },
            { "url": "docs://s/2#top", "grade": 2 },
            { "url": "docs://s/useless", "grade": 0 },
        ] });
        let query: Query = serde_json::from_value(query).unwrap();
        let pool: BTreeSet<String> = (0..9).map(|number| format!("docs://s/{number}")).collect();
        let urls = urls_to_list(&query, &pool);
        assert_eq!(urls[..2], ["docs://s/2", "docs://s/1"]);
        assert_eq!(urls.iter().collect::<BTreeSet<_>>().len(), 2 + OTHER_PAGES);
        assert_eq!(urls, urls_to_list(&query, &pool));
    }
}
