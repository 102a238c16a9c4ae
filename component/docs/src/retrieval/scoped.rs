//! A source, narrowed to the pages that a scope has.
//!
//! Pages are numbered in the order of their keys, so those under one prefix are one range of numbers.

use crate::scope::Scope;
use crate::sources::page_source::PageSource;
use index::dotnet::urls;
use index::format::pages::PageSet;
use std::ops::{Deref, Range};

/// A source that has pages in scope. It dereferences to the source.
pub struct ScopedSource<'a> {
    source: Box<dyn PageSource + 'a>,
    /// The numbers of those pages.
    pub ranges: Vec<Range<u32>>,
}

impl<'a> ScopedSource<'a> {
    /// Gives `None` if the scope has none of the source's pages.
    pub fn new(source: impl PageSource + 'a, scope: &Scope) -> Option<Self> {
        let base = source.base_url().map(urls::key);
        let range = |prefix: &String| pages_under(source.pages(), base.as_deref(), prefix);
        let mut ranges: Vec<_> = scope.prefixes.iter().filter_map(range).collect();
        ranges.dedup();
        if ranges.is_empty() {
            return None;
        }
        Some(Self {
            source: Box::new(source),
            ranges,
        })
    }

    /// Takes the pages under a prefix out of scope.
    pub fn leave_out(&mut self, prefix: &str) {
        let Some(gap) = pages_under(self.source.pages(), None, prefix) else {
            return;
        };
        let around = |range: &Range<u32>| {
            [
                range.start..range.end.min(gap.start),
                range.start.max(gap.end)..range.end,
            ]
        };
        let parts = self.ranges.iter().flat_map(around);
        self.ranges = parts.filter(|range| !range.is_empty()).collect();
    }

    /// Whether the page with this number is in scope.
    pub fn has(&self, page: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&page))
    }
}

impl<'a> Deref for ScopedSource<'a> {
    type Target = dyn PageSource + 'a;

    fn deref(&self) -> &Self::Target {
        &*self.source
    }
}

/// How many pages the sources have, in scope or not.
pub fn page_count(sources: &[ScopedSource]) -> u32 {
    sources.iter().map(|source| source.pages().pages()).sum()
}

fn pages_under(pages: &PageSet, base: Option<&str>, prefix: &str) -> Option<Range<u32>> {
    // Most sets lie wholly inside or outside a prefix, and then need no look at their URLs.
    match base {
        Some(base) if base.starts_with(prefix) => Some(0..pages.pages()),
        Some(base) if !prefix.starts_with(base) => None,
        _ => pages
            .pages_under(prefix)
            .ok()
            .filter(|range| !range.is_empty()),
    }
}
