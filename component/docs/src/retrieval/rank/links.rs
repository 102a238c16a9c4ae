//! Lets the finalists vote for each other by their links.
//!
//! Pages on a subject tend to link to the one that explains it. A better page has a larger vote.

use super::matches::Match;
use super::weights::VOTE_TEMPERATURE;
use index::format::pages::PageRecord;

/// For each finalist, the root of its share of the votes. `records` are the finalists' own.
pub fn citations(finalists: &[Match], records: &[PageRecord]) -> Vec<f32> {
    let best_score = finalists
        .iter()
        .map(|found| found.score)
        .fold(f32::MIN, f32::max);
    let vote_of = |voter: &Match| ((voter.score - best_score) / VOTE_TEMPERATURE).exp();
    let votes: Vec<_> = finalists.iter().map(vote_of).collect();
    let all_votes: f32 = votes.iter().sum();

    let citation = |cited: &Match| {
        let mut received = 0.0;
        for (number, voter) in finalists.iter().enumerate() {
            let links = &records[number].links;
            if voter.source == cited.source && links.binary_search(&cited.page).is_ok() {
                received += votes[number];
            }
        }
        f32::sqrt(received / all_votes)
    };
    finalists.iter().map(citation).collect()
}
