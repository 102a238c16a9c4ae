//! Settles between a topic of the guide and the page of Microsoft's that it points to, when both were read.
//!
//! A reply has each URL once. The better of the two scores gives it its place, since a topic is often found by
//! everyday words that its page lacks. The page gives the text, unless it is old and clearly answers worse.

use super::page::ReadPage;
use crate::origin::Origin;
use index::dotnet::urls;

/// By how much a topic's score must beat that of an old copy of its page.
const CLEAR_LEAD: f32 = 2.0;
const FAR_BEHIND: f32 = 5.0;
/// In a shorter reply, every place goes by score.
const MIN_TOP_WITH_TOPIC: usize = 3;
const TOPICS_BESIDE_LEARN: usize = 2;

/// Drops one of each such pair, and the topics that Learn outdoes. `is_old` says whether a page may have been rewritten since it was copied.
pub fn settle(pages: &mut Vec<ReadPage>, is_old: impl Fn(&ReadPage) -> bool) {
    while let Some((topic, page)) = pair(pages) {
        let lead = pages[topic].score - pages[page].score;
        let topic_wins = lead > CLEAR_LEAD && is_old(&pages[page]);
        let (winner, loser) = if topic_wins {
            (topic, page)
        } else {
            (page, topic)
        };
        pages[winner].candidate.is_pinned |= pages[loser].candidate.is_pinned;
        pages[winner].is_of_guide = true;
        if pages[loser].score > pages[winner].score {
            pages[winner].score = pages[loser].score;
            pages[winner].candidate.features = pages[loser].candidate.features;
        }
        // The earlier place is kept, since pinned pages stay in their order.
        pages.swap(winner, winner.min(loser));
        pages.remove(winner.max(loser));
    }
    // Learn is never out of date, so beside its pages a topic must be the better answer, and not just a good one.
    let from_learn = pages.iter().filter(|page| page.origin == Origin::Learn);
    let best_of_learn = from_learn.map(|page| page.score).fold(f32::MIN, f32::max);
    if best_of_learn > f32::MIN {
        let topics = pages.iter().filter(|page| page.origin == Origin::Guide);
        let mut scores: Vec<_> = topics.map(|topic| topic.score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let bar = scores
            .get(TOPICS_BESIDE_LEARN)
            .map_or(best_of_learn, |next| next.max(best_of_learn));
        pages.retain(|page| page.origin != Origin::Guide || page.score > bar);
    }
}

/// Cuts ordered pages down to `top`. An old library has much on every subject and nothing on what came since, so
/// if its page leads, the guide's best answer gets the last place unless it is far behind.
pub fn keep_first(pages: &mut Vec<ReadPage>, top: usize, is_old: impl Fn(&ReadPage) -> bool) {
    if let Some(place) = pages.iter().position(|page| page.is_of_guide)
        && place >= top
        && top >= MIN_TOP_WITH_TOPIC
        && is_old(&pages[0])
        && pages[0].score - pages[place].score < FAR_BEHIND
    {
        pages.swap(top - 1, place);
    }
    pages.truncate(top);
}

/// The places of a topic and of its page.
fn pair(pages: &[ReadPage]) -> Option<(usize, usize)> {
    let mut topics = (0..pages.len()).filter(|&place| pages[place].origin == Origin::Guide);
    topics.find_map(|topic| {
        let key = urls::key(pages[topic].url());
        let is_its_page =
            |other: &ReadPage| other.origin != Origin::Guide && urls::key(other.url()) == key;
        Some((topic, pages.iter().position(is_its_page)?))
    })
}
