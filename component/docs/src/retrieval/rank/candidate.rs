//! A page that may become a result.

use super::features::Features;
use index::format::pages::PageRecord;

/// A page, with all that ranking learnt of it.
#[derive(Clone)]
pub struct Candidate {
    /// The number of its source.
    pub source: usize,
    /// Its number in that source.
    pub page: u32,
    /// Its URL and versions, and where its text is.
    pub record: PageRecord,
    /// What its score is made of.
    pub features: Features,
    /// The query names it outright, so it comes first whatever it scores.
    pub is_pinned: bool,
}

impl Candidate {
    /// A page that is wanted although it was no finalist.
    pub fn unranked(source: usize, page: u32, record: PageRecord) -> Self {
        Self {
            source,
            page,
            record,
            features: Features::default(),
            is_pinned: false,
        }
    }
}
