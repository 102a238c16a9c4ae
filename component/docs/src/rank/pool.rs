//! Chooses, by keywords and areas, the pages that are worth comparing by meaning.

use super::Source;
use super::keywords::Matches;
use super::weights::POOL;

pub struct Entrant {
    pub source: usize,
    pub page: u32,
    pub areas: u16,
    pub keywords: f32,
    pub meaning: f32,
    pub score: f32,
}

/// The library's best pages, and all of Learn's hits: it may have matched them on text that we were not
/// shown. If `languages` is not 0, the library's have code in one. `penalty` is what areas add to a score.
// Out of line, like the other hot loops: Cranelift spills registers in a large function.
#[inline(never)]
pub fn pool(
    sources: &[Source],
    matches: &[Matches],
    languages: u16,
    penalty: impl Fn(u16) -> f32,
) -> (Vec<Entrant>, Vec<Entrant>) {
    let (mut entrants, mut from_learn, mut floor) =
        (Vec::with_capacity(2 * POOL), Vec::new(), f32::MIN);
    for (number, (source, Matches { scores, .. })) in sources.iter().zip(matches).enumerate() {
        for (run, areas) in source
            .ranges
            .iter()
            .flat_map(|range| source.pages.by_area(range.clone()))
        {
            let (penalty, scores) = (
                penalty(areas),
                scores
                    .get(run.start as usize..run.end as usize)
                    .unwrap_or_default(),
            );
            let entrant = |at: usize| {
                let (page, keywords) = (run.start + at as u32, scores[at]);
                Entrant {
                    source: number,
                    page,
                    areas,
                    keywords,
                    meaning: 0.0,
                    score: keywords + penalty,
                }
            };
            if source.set.is_none() {
                from_learn.extend((0..scores.len()).map(entrant));
                continue;
            }
            for (window, start) in scores.chunks(WINDOW).zip((0..).step_by(WINDOW)) {
                let mut above = above(
                    window,
                    if floor > penalty {
                        floor - penalty
                    } else {
                        0.0
                    },
                );
                while above != 0 {
                    let entrant = entrant(start + above.trailing_zeros() as usize);
                    above &= above - 1;
                    if languages == 0 || source.pages.stats(entrant.page).languages & languages != 0
                    {
                        entrants.push(entrant);
                    }
                }
                if entrants.len() >= 2 * POOL {
                    floor = entrants
                        .select_nth_unstable_by(POOL - 1, best_first)
                        .1
                        .score;
                    entrants.truncate(POOL);
                }
            }
        }
    }
    keep_best(&mut entrants, POOL);
    (entrants, from_learn)
}

const WINDOW: usize = 32;

/// A bit for each score that is above `floor`. Most windows have none, which SIMD finds quickly.
#[inline(always)]
fn above(window: &[f32], floor: f32) -> u32 {
    let is_low = |whole: &[f32; WINDOW]| {
        whole
            .iter()
            .fold(true, |is_low, &score| is_low & (score <= floor))
    };
    match window.try_into() {
        Ok(whole) if is_low(whole) => 0,
        Ok(whole) => (0..WINDOW).fold(0, |bits, at| bits | u32::from(whole[at] > floor) << at),
        Err(_) => window
            .iter()
            .rev()
            .fold(0, |bits, &score| bits << 1 | u32::from(score > floor)),
    }
}

pub fn best_first(a: &Entrant, b: &Entrant) -> std::cmp::Ordering {
    b.score
        .total_cmp(&a.score)
        .then_with(|| (a.source, a.page).cmp(&(b.source, b.page)))
}

/// In no order.
pub fn keep_best(entrants: &mut Vec<Entrant>, count: usize) {
    if entrants.len() > count {
        entrants.select_nth_unstable_by(count, best_first);
        entrants.truncate(count);
    }
}
