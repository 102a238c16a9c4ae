//! Reads the best pages, and finds the passages that answer.
//!
//! ```text
//! read       get each page's text, from the library or from Learn, and cut it into passages
//! measure    compare each passage with the query, by terms and by meaning
//! network    weigh those features into a score, by which the pages are then ordered again
//! tables     pass over the other rows of a long table in which one was looked up
//! rivals     keep either a topic of the guide or the page that it points to
//! versions   find what is for other versions than the user's
//! choose     fill the reply with what is likeliest to answer, byte for byte
//! ```

pub mod choose;
mod features;
mod matcher;
mod measure;
mod network;
mod page;
mod read;
pub mod rivals;
mod tables;
pub mod versions;

pub use features::PassageFeatures;
pub use page::ReadPage;

use super::found::Found;
use super::rank::Candidate;
use crate::call::Call;
use index::format::file::Result;

/// Reads the leading candidates, and scores their passages. Pages stay in the candidates' order.
pub fn read_and_score(
    call: &Call,
    found: &Found,
    candidates: Vec<Candidate>,
) -> Result<Vec<ReadPage>> {
    let mut pages = read::leading(call, found, candidates)?;
    measure::all(&mut pages, found, call.library.model())?;
    for page in &mut pages {
        page.scores = page.features.iter().map(network::score).collect();
        page.candidate.features.passages = page.evidence();
        let weights = &found.ranking.fitted.after_reading;
        page.score = page.candidate.features.score(weights);
        // The network was fitted on Microsoft's tables, and is left to judge those.
        if found.source_of(&page.candidate).is_private() {
            let shares: Vec<f32> = page.features.iter().map(|own| own.terms).collect();
            tables::narrow(&page.passages.all, &shares, &mut page.scores);
        }
    }
    Ok(pages)
}
