//! The one interface behind which a search sees every source of pages.
//!
//! Learn's hits are indexed in memory as the library's pages are on disk, so one ranker orders both.

use crate::origin::Origin;
use crate::sources::learn::Hits;
use crate::sources::library;
use index::format::manifest::{Kind, Package, Set};
use index::format::pages::PageSet;

/// Indexed pages, and what a reply must say of where they are from.
pub trait PageSource {
    /// The kind of source.
    fn origin(&self) -> Origin;

    /// Says where its text is from and how old it is. `now` is in seconds since 1970.
    fn provenance(&self, now: i64) -> String;

    /// The index of its pages.
    fn pages(&self) -> &PageSet;

    /// A page's place in the source's own order, from 0, if the source ranks its pages itself.
    fn own_place(&self, _page: u32) -> Option<usize> {
        None
    }

    /// What the URL of every page starts with, if that is known without reading them.
    fn base_url(&self) -> Option<&str> {
        None
    }

    /// Whether .NET has had a new version since its text was written. `now` is in seconds since 1970.
    fn is_old(&self, _now: i64) -> bool {
        false
    }

    /// The version of a package that all its pages are of, if there is one.
    fn package(&self) -> Option<&Package> {
        None
    }

    /// Whether its pages are a team's own.
    fn is_private(&self) -> bool {
        false
    }
}

/// A set of the library, or the built-in guide.
#[derive(Clone, Copy)]
pub struct StoredPages<'a> {
    /// Its entry in the manifest.
    pub set: &'a Set,
    /// Its index file.
    pub pages: &'a PageSet,
}

impl PageSource for StoredPages<'_> {
    fn origin(&self) -> Origin {
        match self.set.kind {
            Kind::Guide => Origin::Guide,
            _ => Origin::Library,
        }
    }

    fn provenance(&self, now: i64) -> String {
        library::provenance(self.set, now)
    }

    fn pages(&self) -> &PageSet {
        self.pages
    }

    fn base_url(&self) -> Option<&str> {
        // The guide's topics have the URLs of the pages that they point to, wherever those are.
        (self.set.kind == Kind::Pages).then_some(self.set.base_url.as_str())
    }

    fn is_old(&self, now: i64) -> bool {
        const SECONDS_IN_A_YEAR: i64 = 365 * 86_400;
        now - self.set.date > SECONDS_IN_A_YEAR
    }

    fn package(&self) -> Option<&Package> {
        self.set.package.as_ref()
    }

    fn is_private(&self) -> bool {
        self.set.private
    }
}

impl PageSource for Hits {
    fn origin(&self) -> Origin {
        Origin::Learn
    }

    fn provenance(&self, _now: i64) -> String {
        self.provenance.to_string()
    }

    fn pages(&self) -> &PageSet {
        &self.pages
    }

    fn own_place(&self, page: u32) -> Option<usize> {
        self.places.get(page as usize).copied()
    }
}
