//! A page that is still in the running, and how more is read of many at once.

use crate::retrieval::scoped::ScopedSource;
use index::format::file::Result;
use index::format::pages::PageSet;
use std::cmp::Ordering;

/// A page, with what is known of it before its record is read.
pub struct Match {
    /// The number of its source.
    pub source: usize,
    /// Its number in that source.
    pub page: u32,
    /// A bit for each area that it is in.
    pub areas: u16,
    /// Its BM25F score.
    pub keywords: f32,
    /// The cosine between its vector and the query's; 0 until that is read.
    pub meaning: f32,
    /// The cosine between its vector and the sentence model's reading of the query, or 0 with no model.
    pub sentence: f32,
    /// The sum of those by their early weights, which decides whether it stays.
    pub score: f32,
}

/// A total order, so that ties are always settled alike.
pub fn best_first(a: &Match, b: &Match) -> Ordering {
    let by_place = || (a.source, a.page).cmp(&(b.source, b.page));
    b.score.total_cmp(&a.score).then_with(by_place)
}

/// Keeps the best `count`, in no order.
pub fn keep_best(matches: &mut Vec<Match>, count: usize) {
    if matches.len() > count {
        matches.select_nth_unstable_by(count, best_first);
        matches.truncate(count);
    }
}

/// Something of each match's page, in their order, with one read a source. `read` is given the
/// source's number, its index, and the pages that are wanted of it.
pub fn read_each<T>(
    matches: &[Match],
    sources: &[ScopedSource],
    read: impl Fn(usize, &PageSet, &[u32]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut wanted = vec![Vec::new(); sources.len()];
    for found in matches {
        wanted[found.source].push(found.page);
    }
    let mut by_source = Vec::with_capacity(sources.len());
    for (number, source) in sources.iter().enumerate() {
        by_source.push(read(number, source.pages(), &wanted[number])?.into_iter());
    }
    let in_order = matches
        .iter()
        .filter_map(|found| by_source[found.source].next());
    Ok(in_order.collect())
}
