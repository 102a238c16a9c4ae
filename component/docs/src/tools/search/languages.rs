//! Joins the pages in a query's own language with those that the usual search found.

use super::quote::Quotable;
use index::dotnet::urls;

/// The list that follows is sure of one place in every so many.
const PLACES_FOR_ONE_FOLLOWER: usize = 3;

/// At most `top` pages, each once, with the leading ones first. Both lists have their best first.
pub fn join(mut leading: Vec<Quotable>, mut following: Vec<Quotable>, top: usize) -> Vec<Quotable> {
    let key = |own: &Quotable| urls::key(own.page.url());
    following.retain(|own| leading.iter().all(|other| key(other) != key(own)));
    let kept_free = following.len().min(top / PLACES_FOR_ONE_FOLLOWER);
    leading.truncate(top - kept_free);
    following.truncate(top - leading.len());

    // The two were scored by different weights, and the scores decide how the reply's room is shared.
    if let (Some(last), Some(first)) = (leading.last(), following.first()) {
        let shift = last.page.score - first.page.score;
        for own in &mut following {
            own.page.score += shift;
        }
    }
    leading.extend(following);
    leading
}
