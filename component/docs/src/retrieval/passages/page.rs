//! A candidate whose text has been read.

use super::features::PassageFeatures;
use crate::origin::Origin;
use crate::retrieval::rank::Candidate;
use crate::text::passages::Passages;

/// The evidence of a page with no text, which is lower than that of any text.
const NO_EVIDENCE: f32 = -8.0;

/// A page, cut into passages.
pub struct ReadPage {
    pub candidate: Candidate,
    /// The kind of source that the text is from.
    pub origin: Origin,
    /// It is a topic of the guide, or the page that one led to.
    pub is_of_guide: bool,
    pub title: String,
    /// Where the text is from, and how old it is.
    pub provenance: String,
    /// The text is for another version than the one that was asked for, as `provenance` says.
    pub is_other_version: bool,
    pub passages: Passages,
    /// For each passage.
    pub features: Vec<PassageFeatures>,
    /// For each passage, the logarithm of how likely it is to answer.
    pub scores: Vec<f32>,
    /// The same for the page.
    pub score: f32,
}

impl ReadPage {
    pub fn url(&self) -> &str {
        &self.candidate.record.url
    }

    /// The logarithm of how likely it is that some passage answers.
    pub fn evidence(&self) -> f32 {
        let total: f32 = self.scores.iter().map(|score| score.exp()).sum();
        total.ln().max(NO_EVIDENCE)
    }
}
