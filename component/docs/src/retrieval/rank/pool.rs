//! Chooses, by keywords, the sentence model and areas, the pages that are worth a closer look.
//!
//! Nearly every page of a large library has some term of a query. So the best are collected until
//! there are twice too many, the worse half is dropped, and the worst score that stays becomes a floor
//! under which later pages are passed over 32 at a time.

use super::areas::Demotions;
use super::keywords::KeywordScores;
use super::matches::{Match, best_first, keep_best};
use super::weights::{POOL, early};
use crate::origin::Origin;
use crate::retrieval::scoped::ScopedSource;
use index::format::file::Result;
use index::vectors::Vector;

/// As many scores as a `u32` has bits.
const WINDOW: usize = 32;

/// The pages that go on to be compared by meaning.
pub struct Pool {
    /// The best pages of the library, in no order.
    pub local: Vec<Match>,
    /// Every topic of the guide that scores at all. They are few and short, and a large library would crowd them out.
    pub topics: Vec<Match>,
    /// All of Learn's hits: it may have matched them on text that we were not shown.
    pub from_learn: Vec<Match>,
}

/// If there are `code_languages`, each local page that is chosen has code in one.
// Out of line, like the other hot loops: Cranelift spills registers in a large function.
#[inline(never)]
pub fn choose(
    sources: &[ScopedSource],
    keywords: &[KeywordScores],
    asked_areas: u16,
    code_languages: Option<u16>,
    sentence: Option<&Vector>,
) -> Result<Pool> {
    let mut local = Vec::with_capacity(2 * POOL);
    let mut topics = Vec::new();
    let mut from_learn = Vec::new();
    let mut floor = f32::MIN;
    for (number, source) in sources.iter().enumerate() {
        let pages = source.pages();
        let is_learn = source.origin() == Origin::Learn;
        let has_wanted_code =
            |page| code_languages.is_none_or(|wanted| pages.stats(page).languages & wanted != 0);
        let runs = source
            .ranges
            .iter()
            .flat_map(|range| pages.by_area(range.clone()));
        for (run, areas) in runs {
            let penalty = Demotions::new(areas, asked_areas).early_penalty();
            let places = run.start as usize..run.end as usize;
            let by_keywords = keywords[number].by_page.get(places).unwrap_or_default();
            let by_sentence = match sentence {
                Some(sentence) => pages.cosines(run.clone(), sentence)?,
                None => vec![0.0; run.len()],
            };
            let scores: Vec<_> = by_keywords
                .iter()
                .zip(&by_sentence)
                .map(first_score)
                .collect();
            let match_at = |at: usize| Match {
                source: number,
                page: run.start + at as u32,
                areas,
                keywords: by_keywords[at],
                sentence: by_sentence[at],
                meaning: 0.0,
                score: scores[at] + penalty,
            };
            if is_learn {
                from_learn.extend((0..scores.len()).map(match_at));
                continue;
            }
            if source.origin() == Origin::Guide {
                let scoring = (0..scores.len())
                    .filter(|&at| scores[at] > 0.0)
                    .map(match_at);
                topics.extend(scoring.filter(|topic| has_wanted_code(topic.page)));
                continue;
            }
            for (window_number, window) in scores.chunks(WINDOW).enumerate() {
                // A page that scores nothing is never chosen, however low the floor.
                let needed = if floor > penalty {
                    floor - penalty
                } else {
                    0.0
                };
                let mut bits = above(window, needed);
                while bits != 0 {
                    let found = match_at(window_number * WINDOW + bits.trailing_zeros() as usize);
                    // Clears the lowest bit.
                    bits &= bits - 1;
                    if has_wanted_code(found.page) {
                        local.push(found);
                    }
                }
                if local.len() >= 2 * POOL {
                    floor = drop_the_worst(&mut local);
                }
            }
        }
    }
    keep_best(&mut local, POOL);
    Ok(Pool {
        local,
        topics,
        from_learn,
    })
}

fn first_score((&keywords, &sentence): (&f32, &f32)) -> f32 {
    if keywords == 0.0 && sentence < early::MIN_SENTENCE {
        return 0.0;
    }
    keywords + early::SENTENCE * sentence.max(0.0)
}

/// Keeps a pool's worth, and returns the lowest score that stays.
fn drop_the_worst(matches: &mut Vec<Match>) -> f32 {
    let (_, last_kept, _) = matches.select_nth_unstable_by(POOL - 1, best_first);
    let floor = last_kept.score;
    matches.truncate(POOL);
    floor
}

/// A bit for each score that is above `floor`. Most windows have none, which SIMD finds quickly.
#[inline(always)]
fn above(window: &[f32], floor: f32) -> u32 {
    let bit = |score: f32| u32::from(score > floor);
    let Ok(whole) = <&[f32; WINDOW]>::try_from(window) else {
        return window
            .iter()
            .rev()
            .fold(0, |bits, &score| (bits << 1) | bit(score));
    };
    // With no branch, so that the compiler can test several scores at once.
    let are_all_low = whole
        .iter()
        .fold(true, |are_low, &score| are_low & (score <= floor));
    if are_all_low {
        return 0;
    }
    (0..WINDOW).fold(0, |bits, at| bits | (bit(whole[at]) << at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_window_and_a_short_one_give_the_same_bits() {
        let mut scores = [0.0; WINDOW];
        scores[..4].copy_from_slice(&[0.9, 0.5, 0.0, 0.6]);
        for (floor, bits) in [(0.0, 0b1011), (0.5, 0b1001), (0.9, 0)] {
            assert_eq!(above(&scores, floor), bits);
            assert_eq!(above(&scores[..4], floor), bits);
        }
    }
}
