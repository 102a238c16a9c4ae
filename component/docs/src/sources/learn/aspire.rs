//! Finds pages of aspire.dev, which has no search service, in the site's own list of them.
//!
//! ```text
//! 1. Get `llms.txt`.
//! 2. If that lists no pages, get the index of sitemaps, and then the sitemaps.
//! 3. Choose the pages whose titles, paths and descriptions have the most of the query.
//! ```
//!
//! The requests are the same for every query, so none of its words leaves the machine.

use super::client::{Client, Deadline, Fetched, Get};
use super::error::Error;
use super::listing::{self, Listed};
use super::provenance::Provenance;
use super::search_hits::{Collector, Hits};
use crate::scope::Scope;
use crate::text::filler::terms_of;
use index::analysis::Page;
use index::dotnet::urls::{self, ASPIRE};
use index::text;
use mcp::platform::EXPECT;
use url::{Position, Url};

/// What a real list has and a network's sign-in page lacks, so that the host caches only the former.
const EXPECT_LINKS: &[(&str, &str)] = &[(EXPECT, "](")];
const EXPECT_LOCATIONS: &[(&str, &str)] = &[(EXPECT, "<loc>")];
const MAX_SITEMAPS: usize = 4;
const MAX_LISTED_PAGES: usize = 5000;
const MAX_HITS: usize = 10;
/// A page with less than this share of the best page's score is no hit.
const MIN_SHARE_OF_BEST: f32 = 0.5;

/// The site's pages, and how old the list of them is.
struct Contents {
    pages: Vec<Listed>,
    provenance: Provenance,
}

/// The listed pages that have the most of these terms.
pub fn search(
    client: &Client,
    terms: &[&String],
    scope: &Scope,
    deadline: Deadline,
) -> Result<Hits, Error> {
    let contents = match from_llms_txt(client, deadline) {
        Err(Error::NotFound) => from_sitemaps(client, deadline)?,
        other => other?,
    };
    let pages = best(contents.pages, terms).into_iter().map(|listed| Page {
        url: listed.url[..Position::AfterPath].to_owned(),
        title: listed.title,
        markdown: listed.description,
        ..Page::default()
    });
    let mut collector = Collector::new(scope);
    collector.add_pages(pages, contents.provenance);
    collector.into_hits()?.ok_or(Error::NotFound)
}

fn request(path: &str, headers: &'static [(&'static str, &'static str)]) -> Get {
    let url = Url::parse(&format!("{ASPIRE}{path}")).expect("the site and a path are a URL");
    Get { url, headers }
}

fn from_llms_txt(client: &Client, deadline: Deadline) -> Result<Contents, Error> {
    let get = request("/llms.txt", EXPECT_LINKS);
    let fetched = client.get_all(vec![get], deadline).remove(0)?;
    let body = String::from_utf8_lossy(fetched.reply.body());
    let listed = listing::of_llms_txt(&body, &fetched.url);
    contents(listed, &fetched)
}

fn from_sitemaps(client: &Client, deadline: Deadline) -> Result<Contents, Error> {
    let get = request("/sitemap-index.xml", EXPECT_LOCATIONS);
    let index = client.get_all(vec![get], deadline).remove(0)?;
    let body = String::from_utf8_lossy(index.reply.body());
    let sitemaps = listing::of_sitemap(&body).filter(|listed| is_on_site(&listed.url));
    let gets = sitemaps.take(MAX_SITEMAPS).map(|listed| Get {
        url: listed.url,
        headers: EXPECT_LOCATIONS,
    });
    let mut xml = String::new();
    for fetched in client.get_all(gets.collect(), deadline) {
        xml += &String::from_utf8_lossy(fetched?.reply.body());
    }
    contents(listing::of_sitemap(&xml), &index)
}

/// A list with no pages is as good as missing.
fn contents(listed: impl Iterator<Item = Listed>, list: &Fetched) -> Result<Contents, Error> {
    let guides = listed.filter(|listed| is_english_guide(&listed.url));
    let pages: Vec<_> = guides.take(MAX_LISTED_PAGES).collect();
    if pages.is_empty() {
        return Err(Error::NotFound);
    }
    Ok(Contents {
        pages,
        provenance: list.provenance(),
    })
}

fn is_on_site(url: &Url) -> bool {
    &url[..Position::BeforePath] == ASPIRE
}

/// False of translations, of the thousands of API pages, and of bundles such as `llms-full.txt`.
fn is_english_guide(url: &Url) -> bool {
    let path = url.path();
    let first_folder = path.split('/').nth(1).unwrap_or_default();
    let is_translation = first_folder.len() == 2 || urls::is_locale(first_folder);
    let is_guide = !first_folder.is_empty() && !path.contains("/api/") && !path.ends_with(".txt");
    is_on_site(url) && is_guide && !is_translation
}

/// The best first. A term counts for more the fewer pages have it, and of equals the page with fewer words wins.
fn best(pages: Vec<Listed>, terms: &[&String]) -> Vec<Listed> {
    let terms_of_page = |page: &Listed| {
        let said = format!("{} {} {}", page.title, page.url.path(), page.description);
        terms_of(text::words(&said).map(text::fold))
    };
    let page_terms: Vec<_> = pages.iter().map(terms_of_page).collect();
    let mut scores = vec![0.0_f32; pages.len()];
    for &term in terms {
        let having: Vec<_> = (0..pages.len())
            .filter(|&place| page_terms[place].contains(term))
            .collect();
        for &place in &having {
            scores[place] += (pages.len() as f32 / having.len() as f32).ln_1p();
        }
    }

    let needed = MIN_SHARE_OF_BEST * scores.iter().copied().fold(f32::EPSILON, f32::max);
    let mut hits: Vec<_> = pages.into_iter().enumerate().collect();
    hits.retain(|(place, _)| scores[*place] >= needed);
    hits.sort_by_key(|(place, _)| page_terms[*place].len());
    hits.sort_by(|(a, _), (b, _)| scores[*b].total_cmp(&scores[*a]));
    hits.into_iter()
        .take(MAX_HITS)
        .map(|(_, page)| page)
        .collect()
}
