//! Collects the results of Learn's search into a small index.

use super::error::Error;
use super::provenance::Provenance;
use crate::scope::Scope;
use crate::text::address::address;
use crate::text::shorten::shorten;
use index::analysis::{self, Page, Shard};
use index::dotnet::urls;
use index::format::pages::PageSet;
use index::markdown;
use serde_json::Value;
use std::collections::BTreeMap;
use url::Position;

/// How many results are asked for at once. Larger pages of results were once an error.
pub const PAGE_SIZE: usize = 25;
/// How many results of one reply are read, should Learn send more than it was asked for.
const MAX_RESULTS: usize = 2 * PAGE_SIZE;
/// The characters of a title or an extract that are read, and the bytes that are kept.
const MAX_READ: usize = 2000;
const MAX_KEPT: usize = 500;

/// What Learn puts around the words that match.
const HIGHLIGHTS: [&str; 6] = ["<b>", "</b>", "<em>", "</em>", "<mark>", "</mark>"];
/// Text of the site that strays into extracts.
#[rustfmt::skip]
const BOILERPLATE: [&str; 9] = [
    "Summarize this article for me", "In this article", "Table of contents", "Exit editor mode", "Ask Learn",
    "Read in English", "Skip to main content", "Was this page helpful?", "Access to this page requires authorization.",
];
const MARKDOWN_PUNCTUATION: &str = "<>*_`[]\\+-!";

/// Learn's in-scope results, indexed so that the one ranker can order them with the library's.
pub struct Hits {
    /// A page for each result, whose text is Learn's extract.
    pub pages: PageSet,
    /// By page, the best place that it had in any reply.
    pub places: Vec<usize>,
    /// That of the first reply, unless a later one was stale.
    pub provenance: Provenance,
}

/// What the replies so far have given.
pub struct Collector<'a> {
    scope: &'a Scope,
    /// By the key of the page, which is the order that an index numbers pages in.
    pages: BTreeMap<String, PlacedPage>,
    /// `None` until a reply has been read.
    provenance: Option<Provenance>,
    has_out_of_scope: bool,
}

struct PlacedPage {
    best_place: usize,
    page: Page,
}

impl<'a> Collector<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        Self {
            scope,
            pages: BTreeMap::new(),
            provenance: None,
            has_out_of_scope: false,
        }
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// Whether any result had to be dropped.
    pub fn has_out_of_scope(&self) -> bool {
        self.has_out_of_scope
    }

    /// Keeps the in-scope results of a reply. Only they are counted for places.
    pub fn add(&mut self, results: &[Value], provenance: Provenance) {
        if self.provenance.is_none() || provenance.is_stale() {
            self.provenance = Some(provenance);
        }
        let mut place = 0;
        for result in results.iter().take(MAX_RESULTS) {
            let Some(url) = self.url_in_scope(result) else {
                self.has_out_of_scope = true;
                continue;
            };
            let placed = self
                .pages
                .entry(urls::key(&url))
                .or_insert_with(|| PlacedPage {
                    best_place: place,
                    page: page_of(result, url),
                });
            placed.best_place = placed.best_place.min(place);
            place += 1;
        }
    }

    /// Keeps pages that were chosen on this machine, best first. They must be in scope.
    pub fn add_pages(&mut self, pages: impl Iterator<Item = Page>, provenance: Provenance) {
        self.provenance = Some(provenance);
        for (best_place, page) in pages.enumerate() {
            let entry = self.pages.entry(urls::key(&page.url));
            entry.or_insert(PlacedPage { best_place, page });
        }
    }

    fn url_in_scope(&self, result: &Value) -> Option<String> {
        let url = address(result["url"].as_str()?)?;
        let is_in_scope = urls::is_public(url.as_str()) && self.scope.contains(url.as_str());
        is_in_scope.then(|| url[..Position::AfterPath].to_owned())
    }

    /// `None` if no reply was read at all, which is not the same as replies with no hits.
    pub fn into_hits(self) -> Result<Option<Hits>, Error> {
        let Some(provenance) = self.provenance else {
            return Ok(None);
        };
        let places = self
            .pages
            .values()
            .map(|placed| placed.best_place)
            .collect();
        let pages: Vec<_> = self.pages.into_values().map(|placed| placed.page).collect();
        let file = analysis::write(vec![Shard::new(pages, &[])], &[], &[]);
        let pages = PageSet::open(Box::new(file)).map_err(|_| Error::UNKNOWN_FORM)?;
        Ok(Some(Hits {
            pages,
            places,
            provenance,
        }))
    }
}

fn page_of(result: &Value, url: String) -> Page {
    let title = result["title"].as_str().unwrap_or(&url);
    let title = short_plain_text(title.trim_end_matches(" | Microsoft Learn"));
    let extract = result["description"]
        .as_str()
        .or(result["descriptions"][0]["content"].as_str());
    Page {
        url,
        title,
        markdown: short_plain_text(extract.unwrap_or_default()),
        ..Page::default()
    }
}

fn short_plain_text(html: &str) -> String {
    shorten(&plain_text(&format!("{html:.MAX_READ$}")), MAX_KEPT)
}

/// An extract on one line, without highlights, boilerplate or entities.
fn plain_text(html: &str) -> String {
    let mut text = html.replace("&nbsp;", " ");
    for tag in HIGHLIGHTS {
        text = text.replace(tag, "");
    }
    for phrase in BOILERPLATE {
        text = text.replace(phrase, " ");
    }
    if text.contains('&') {
        decode_entities(&text)
    } else {
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The Markdown parser knows every entity. All else that it would read as markup is escaped first.
fn decode_entities(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.replace('\n', " ").trim().chars() {
        if MARKDOWN_PUNCTUATION.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    markdown::plain(&escaped)
}

#[cfg(test)]
mod tests {
    use super::plain_text;

    #[test]
    fn extracts_become_plain_text() {
        for (html, text) in [
            ("Use <b>Span</b>&nbsp;here", "Use Span here"),
            ("In this article\nHow to start", "How to start"),
            ("List&lt;T&gt; &amp; *p*", "List<T> & *p*"),
        ] {
            assert_eq!(plain_text(html), text);
        }
    }
}
