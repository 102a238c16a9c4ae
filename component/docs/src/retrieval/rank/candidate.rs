//! A page that may become a result.

use super::features::Features;
use super::weights;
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
    /// For each section, the share of the query that it has, and a little for how prominently.
    pub section_scores: Vec<f32>,
    /// What its score is made of.
    pub features: Features,
}

impl Candidate {
    /// A page that is wanted although it was no finalist.
    pub fn unranked(source: usize, page: u32, record: PageRecord) -> Self {
        Self {
            source,
            page,
            section_scores: vec![0.0; record.section_starts.len()],
            record,
            features: Features::default(),
        }
    }

    /// The higher, the better it answers.
    pub fn score(&self) -> f32 {
        self.features.score(&weights::FEATURES)
    }

    /// What each feature added to the score.
    pub fn explanation(&self) -> Vec<(String, f32)> {
        self.features.explanation(&weights::FEATURES)
    }
}
