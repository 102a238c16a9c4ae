//! What a search measures before it weighs anything, for the program that fits the weights.

use super::search;
use crate::call::Call;
use crate::failure::unreadable;
use crate::retrieval;
use crate::retrieval::passages::{self, PassageFeatures};
use crate::retrieval::rank::{Features, TopicSigns};
use interface::tools::SearchArguments;
use mcp::tool::Failure;

/// All that one search measured.
pub struct Evidence {
    /// The signs of whether it is on topic, unless it surely is.
    pub signs: Option<Vec<f32>>,
    /// The finalists. Those that were read come first.
    pub pages: Vec<PageEvidence>,
}

/// What was measured of one page.
pub struct PageEvidence {
    /// Its URL.
    pub url: String,
    /// Its features, in the order of [`Evidence::PAGE_FEATURES`].
    pub features: Vec<f32>,
    /// If it was read, each passage's text and features.
    pub passages: Vec<(String, Vec<f32>)>,
}

impl Evidence {
    /// The names of a page's features.
    pub const PAGE_FEATURES: &[&str] = Features::FIELDS;
    /// The names of a passage's features.
    pub const PASSAGE_FEATURES: &[&str] = PassageFeatures::FIELDS;
    /// The names of the signs.
    pub const SIGNS: &[&str] = TopicSigns::FIELDS;
}

/// Searches as far as scoring the passages.
pub fn run(call: &Call, arguments: &SearchArguments) -> Result<Evidence, Failure> {
    let request = search::request(call, arguments)?;
    let call = &call.for_query(&request.essence.text);
    let found = retrieval::rank_all(call, request)?;
    let finalists = &found.ranking.candidates;
    let read = passages::read_and_score(call, &found, finalists.clone()).map_err(unreadable)?;

    let mut pages = Vec::new();
    for page in &read {
        let texts = page.passages.all.iter().map(|passage| passage.text.clone());
        let features = page
            .features
            .iter()
            .map(|features| features.values().into());
        pages.push(PageEvidence {
            url: page.url().into(),
            features: page.candidate.features.values().into(),
            passages: texts.zip(features).collect(),
        });
    }
    let unread = finalists
        .iter()
        .filter(|finalist| read.iter().all(|page| page.url() != finalist.record.url));
    pages.extend(unread.map(|finalist| PageEvidence {
        url: finalist.record.url.clone(),
        features: finalist.features.values().into(),
        passages: Vec::new(),
    }));
    let signs = found.ranking.signs.map(|signs| signs.values().into());
    Ok(Evidence { signs, pages })
}
