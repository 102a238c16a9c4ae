//! Analyses a run of pages. Runs are independent, so the indexer analyses them in parallel.

use super::codes::{self, Claim};
use super::counter::TermCounter;
use super::page::Page;
use super::{body, sections};
use crate::dotnet::area::Area;
use crate::dotnet::urls;
use crate::format::compress::Compressor;
use crate::format::pages::{Contents, Field, NewPage, PackedText};

/// A run of pages, counted and compressed. Its pages are numbered from 0.
#[derive(Default)]
pub struct Shard {
    pub(super) counter: TermCounter,
    pub(super) pages: Vec<NewPage>,
    pub(super) claims: Vec<Claim>,
}

impl Shard {
    /// Pages must come in the order of their [`urls::key`], within a shard and from one to the next.
    /// `dictionary` is for compressing them, and may be empty.
    pub fn new(pages: impl IntoIterator<Item = Page>, dictionary: &[u8]) -> Self {
        let mut shard = Self::default();
        let mut compressor = Compressor::new(dictionary);
        for page in pages {
            shard.add(page, &mut compressor);
        }
        shard
    }

    fn add(&mut self, page: Page, compressor: &mut Compressor) {
        let key = urls::key(&page.url);
        let sections = sections::split(&page.markdown);

        let counter = &mut self.counter;
        counter.count(&page.title, &[Field::Title]);
        counter.count(path_of(&key), &[Field::Url]);
        counter.count(&page.summary, &[Field::Summary]);
        for text in &page.link_texts {
            counter.count(text, &[Field::Links]);
        }
        let section_starts = body::count(counter, &page.markdown, &sections);
        let vector = counter.page_vector();
        let stats = counter.finish_page();

        let number = self.pages.len() as u32;
        self.claims.extend(codes::of_page(&page, &sections, number));
        let areas = Area::bits_of(&key, &page.url, &page.title);

        let contents = Contents {
            title: page.title,
            summary: page.summary,
            sections,
            len: page.markdown.len() as u32,
        };
        self.pages.push(NewPage {
            key,
            url: page.url,
            versions: page.versions,
            section_starts,
            links: page.links,
            stats,
            areas,
            vector,
            text: PackedText::new(&contents, &page.markdown, compressor),
        });
    }
}

/// What follows `scheme://host/`.
fn path_of(url: &str) -> &str {
    url.splitn(4, '/').nth(3).unwrap_or_default()
}
