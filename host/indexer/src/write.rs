//! Analyses and compresses finished pages, in parallel, into the bytes of an index file.

use index::analysis::{self, Page, Shard};
use index::format::compress;
use rayon::prelude::*;

const PAGES_PER_SHARD: usize = 256;
/// How many pages the compression dictionary is drawn from, and how much of each.
const SAMPLED_PAGES: usize = 3000;
const SAMPLED_BYTES: usize = 16_000;

/// `pages` are in the order of their keys. Each redirect is an old URL and a new one.
pub fn index_file(pages: Vec<Page>, redirects: &[(String, String)]) -> Vec<u8> {
    let dictionary = dictionary(&pages);
    let shards: Vec<Shard> = pages
        .into_par_iter()
        .chunks(PAGES_PER_SHARD)
        .map(|pages| Shard::new(pages, &dictionary))
        .collect();
    analysis::write(shards, &dictionary, redirects)
}

/// A compression dictionary, drawn from the starts of evenly spaced pages.
fn dictionary(pages: &[Page]) -> Vec<u8> {
    let step = pages.len().div_ceil(SAMPLED_PAGES).max(1);
    let mut samples = Vec::new();
    for page in pages.iter().step_by(step) {
        let bytes = page.markdown.as_bytes();
        samples.push(&bytes[..bytes.len().min(SAMPLED_BYTES)]);
    }
    compress::dictionary(&samples)
}
