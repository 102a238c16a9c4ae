//! Judges whether a query is about anything that the sources cover.
//!
//! Some page has the words of nearly any query, even "sourdough starter temperature". But then no one
//! section has most of them, and the leading pages have little in common.

use super::candidate::Candidate;
use super::matches::{Match, read_each};
use super::weights::topic;
use crate::retrieval::query::intent::Intent;
use crate::retrieval::scoped::{self, ScopedSource};
use index::format::file::Result;
use index::vectors::Vector;

/// The signs of whether a query is on topic.
pub struct Signs<'a> {
    /// What its words say.
    pub intent: &'a Intent,
    /// The share of its weight in terms that some page has.
    pub known_share: f32,
    /// See [`agreement`].
    pub agreement: f32,
}

impl Signs<'_> {
    /// Whether the candidates are likely to be chance matches.
    pub fn is_off_topic(&self, candidates: &[Candidate], sources: &[ScopedSource]) -> bool {
        // A team's own pages may be about anything.
        let is_private_answer = |candidate: &Candidate| {
            let share = self.known_share * candidate.features.best_section;
            sources[candidate.source].is_private() && share >= topic::PRIVATE_SECTION
        };
        if self.intent.names_dotnet || candidates.iter().any(is_private_answer) {
            return false;
        }
        let sections = candidates.iter().map(|found| found.features.best_section);
        self.weigh(sections.fold(0.0, f32::max)) < 0.0
    }

    fn weigh(&self, best_section: f32) -> f32 {
        topic::BIAS
            + topic::SECTION * self.known_share * best_section
            + topic::AGREEMENT * self.agreement
            + topic::OTHER_ECOSYSTEM * f32::from(self.intent.names_another_ecosystem)
    }
}

/// The length of the leading pages' mean vector, which is near 1 when they share a subject.
/// `finalists` has the best first.
pub fn agreement(finalists: &[Match], sources: &[ScopedSource]) -> Result<f32> {
    let count = scoped::page_count(sources) as usize / topic::PAGES_PER_LEADER;
    let count = count.clamp(topic::MIN_LEADERS, topic::MAX_LEADERS);
    let leaders = &finalists[..count.min(finalists.len())];
    let vectors: Vec<Vector> = read_each(leaders, sources, |_, set, pages| {
        Ok(set.vectors(pages)?.collect())
    })?;
    let mut mean = Vector::default();
    for vector in &vectors {
        mean.add(vector, 1.0 / leaders.len() as f32);
    }
    Ok(mean.dot(&mean).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_needs_both_a_section_and_agreement() {
        let cases = [
            (0.9, 0.8, false, true),
            (0.3, 0.6, false, false),
            (0.9, 0.1, false, false),
            (0.9, 0.8, true, false),
        ];
        for (best_section, agreement, names_another_ecosystem, is_on_topic) in cases {
            let intent = Intent {
                areas: 0,
                names_dotnet: false,
                names_another_ecosystem,
            };
            let signs = Signs {
                intent: &intent,
                known_share: 1.0,
                agreement,
            };
            assert_eq!(signs.weigh(best_section) >= 0.0, is_on_topic);
        }
    }
}
