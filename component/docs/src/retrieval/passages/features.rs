//! What a passage is scored by.

use crate::retrieval::features::features;
use crate::text::passages::{Kind, Passages};

features! {
    /// A number for each feature of a passage. A share is of the query's terms, by their weights; a closeness
    /// is a cosine with the sentence model's reading of the query.
    PassageFeatures {
        /// 1 if there is a model. If not, each closeness is 0.
        has_model: "has a model",
        /// The share that it has.
        terms: "terms",
        /// Its BM25 score.
        repeated_terms: "repeated terms",
        /// The share that it has of the terms that few of its page's passages have.
        telling_terms: "telling terms",
        /// The share that it has in the query's own order.
        pairs: "pairs",
        /// The share that it has words like.
        like_terms: "like terms",
        /// The share that it, its headings and the title have words like.
        like_in_context: "like in context",
        /// The share that its own heading has words like.
        heading_terms: "heading's terms",
        /// The share of its own heading that the query has.
        heading_asked: "heading asked for",
        /// The share that the title has words like.
        title_terms: "title's terms",
        /// The share that its section has.
        section_terms: "section's terms",
        /// That, less the best section's.
        section_terms_lag: "section's lag in terms",
        /// The telling terms of the passage before it in its section.
        previous_terms: "previous terms",
        /// The same for the one after it.
        next_terms: "next terms",
        /// Its `like_in_context`, less the page's best.
        terms_lag: "lag in terms",
        /// Its closeness, with its headings and the title.
        closeness: "closeness",
        /// Its closeness alone.
        own_closeness: "own closeness",
        /// The closeness of its headings.
        heading_closeness: "headings' closeness",
        /// The closeness of its section.
        section_closeness: "section's closeness",
        /// That, less the best section's.
        section_lag: "section's lag",
        /// The closeness of its page.
        page_closeness: "page's closeness",
        /// The own closeness of the passage before it in its section.
        previous_closeness: "previous closeness",
        /// The same for the one after it.
        next_closeness: "next closeness",
        /// Its `closeness`, less the page's best.
        lag: "lag",
        /// How close to the query its best rare word is, of those that the query lacks.
        novelty: "novelty",
        /// The logarithm of its size.
        size: "size",
        /// The logarithm of the number of passages in its section.
        section_size: "section's size",
        /// The same for its page.
        page_size: "page's size",
        /// The logarithm of its place in its section.
        place_in_section: "place in section",
        /// The logarithm of its place in its page.
        place_in_page: "place in page",
        /// 1 if it is under no heading.
        is_opening: "opening",
        /// 1 if it is code.
        is_code: "code",
        /// 1 if it is an item or a row.
        is_listed: "listed",
        /// 1 if it is a note or a warning.
        is_alert: "alert",
        /// 1 if it announces the next passage.
        announces: "announces",
        /// 1 if it is the rest of a long block.
        continues: "continues",
        /// How many names in backticks or in camel case it has, up to a few.
        names: "names",
        /// How many words of advice it has, up to a few.
        advice: "advice",
        /// 1 if its heading promises a remedy.
        is_remedy: "remedy",
        /// 1 if it points to another page.
        is_pointer: "pointer",
    }
}

const REMEDIES: [&str; 8] = [
    "Mitigation",
    "Solution",
    "Resolution",
    "Workaround",
    "Recommended",
    "To correct",
    "To fix",
    "How to fix",
];
const POINTERS: [&str; 4] = ["For more", "See ", "For information", "To learn"];
/// A count is taken as a share of this many, and no further.
const A_FEW: usize = 5;

/// The features of a passage that do not depend on the query.
pub fn of_form(page: &Passages, number: usize) -> PassageFeatures {
    let passage = &page.all[number];
    let text = passage.text.as_str();
    let is_code = passage.language().is_some();
    let heading = &page.sections[passage.section].heading;
    let first = page
        .all
        .partition_point(|other| other.section < passage.section);
    let end = page
        .all
        .partition_point(|other| other.section <= passage.section);
    let log = |count: usize| (count as f32).ln_1p();
    let share_of_few = |count: usize| count.min(A_FEW) as f32 / A_FEW as f32;

    let prose = if is_code { "" } else { text };
    let mut names = 0;
    let mut advice = 0;
    for word in prose.as_bytes().split(|&byte| byte == b' ') {
        names += usize::from(is_name(word));
        advice += usize::from(is_advice(word));
    }
    PassageFeatures {
        size: log(text.len()),
        section_size: log(end - first),
        page_size: log(page.all.len()),
        place_in_section: log(number - first),
        place_in_page: log(number),
        is_opening: f32::from(passage.section == 0),
        is_code: f32::from(is_code),
        is_listed: f32::from(matches!(passage.kind, Kind::Item | Kind::Row)),
        is_alert: f32::from(passage.kind == Kind::Prose && text.starts_with("**")),
        announces: f32::from(passage.announces),
        continues: f32::from(passage.continues),
        names: share_of_few(names),
        advice: share_of_few(advice),
        is_remedy: f32::from(REMEDIES.iter().any(|start| heading.starts_with(start))),
        is_pointer: f32::from(POINTERS.iter().any(|start| text.starts_with(start))),
        ..PassageFeatures::default()
    }
}

fn is_name(word: &[u8]) -> bool {
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.first() == Some(&b'`') || word.windows(2).any(is_hump)
}

#[rustfmt::skip]
fn is_advice(word: &[u8]) -> bool {
    const LONGEST: usize = "workaround".len();
    let mut buffer = [0; LONGEST];
    let Some(lower) = buffer.get_mut(..word.len()) else { return false };
    for (lower, byte) in lower.iter_mut().zip(word) {
        *lower = byte.to_ascii_lowercase();
    }
    matches!(&*lower,
        b"must" | b"should" | b"instead" | b"use" | b"set" | b"add" | b"call" | b"avoid" | b"fix" | b"workaround"
        | b"resolve" | b"ensure" | b"default" | b"need" | b"required" | b"only" | b"not" | b"disable" | b"enable"
        | b"configure" | b"recommend" | b"specify")
}
