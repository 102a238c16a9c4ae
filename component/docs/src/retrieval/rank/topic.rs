//! Judges whether a query is about anything that the sources cover.
//!
//! Some page has the words of nearly any query, even "sourdough starter temperature". But then no one
//! section has most of them, no page means the same, and the leading pages have little in common.

use super::candidate::Candidate;
use super::features::{Features, TopicSigns};
use super::matches::{Match, read_each};
use super::weights::topic;
use crate::retrieval::query::intent::Intent;
use crate::retrieval::scoped::{self, ScopedSource};
use index::format::file::Result;
use index::vectors::Vector;

/// What is known of a query, beside its candidates.
pub struct Evidence<'a> {
    /// What its words say.
    pub intent: &'a Intent,
    /// The share of its weight in terms that some page has.
    pub known_share: f32,
    /// The logarithm of the sentence model's odds that it is about .NET, or 0 with no model.
    pub sounds_right: f32,
    /// See [`agreement`].
    pub agreement: f32,
}

impl Evidence<'_> {
    /// The signs to weigh, or `None` if the query is surely on topic.
    pub fn signs(&self, candidates: &[Candidate], sources: &[ScopedSource]) -> Option<TopicSigns> {
        // A team's own pages may be about anything.
        let is_private_answer = |candidate: &Candidate| {
            let share = self.known_share * candidate.features.best_section;
            sources[candidate.source].is_private() && share >= topic::PRIVATE_SECTION
        };
        if self.intent.names_dotnet || candidates.iter().any(is_private_answer) {
            return None;
        }
        let best = |feature: fn(&Features) -> f32| {
            let values = candidates.iter().map(|found| feature(&found.features));
            values.fold(0.0, f32::max)
        };
        Some(TopicSigns {
            bias: 1.0,
            section: self.known_share * best(|page| page.best_section),
            agreement: self.agreement,
            sentence: best(|page| page.sentence),
            sounds_right: self.sounds_right,
            names_api: f32::from(self.intent.names_api),
            other_ecosystem: f32::from(self.intent.names_another_ecosystem),
            few_pages: f32::from((scoped::page_count(sources) as usize) < topic::PAGES_PER_LEADER),
        })
    }
}

/// Whether the candidates are likely to be chance matches.
pub fn is_off_topic(signs: &TopicSigns, weights: &TopicSigns) -> bool {
    index::vectors::dot(&signs.values(), &weights.values()) < 0.0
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
    use super::super::fitted::{WITH_MODEL, WITHOUT_MODEL};
    use super::*;

    #[test]
    fn a_query_needs_a_section_agreement_and_meaning() {
        for (strength, expected) in [(0.9, false), (0.2, true)] {
            let signs = TopicSigns {
                bias: 1.0,
                section: strength,
                agreement: strength,
                sentence: strength,
                ..TopicSigns::default()
            };
            for fitted in [WITH_MODEL, WITHOUT_MODEL] {
                assert_eq!(is_off_topic(&signs, &fitted.topic), expected);
            }
        }
    }
}
