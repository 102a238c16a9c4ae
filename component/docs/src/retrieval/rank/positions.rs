//! The features that come from where in a page the query's terms are.
//!
//! A page that has the terms together answers better than one that has them far apart:
//!
//! ```text
//! query       split (0.75)   query (0.25)
//! section 1   "... a query ..."               has 0.25 of the query
//! section 2   "... use a split query ..."     has all of it, and the pair
//! ```

use super::plan::WeightedTerm;
use super::weights::positions::{PAIR_GAP, PAIR_SATURATION};
use crate::proximity::followed;
use index::text::is_stop_word;

/// Keeps a query of one term, which has no pairs, from dividing by zero.
const MIN_PAIR_WEIGHT: f32 = 1e-9;

/// What the positions of the terms say of one page.
pub struct Placement {
    /// The largest share of the query that one section has.
    pub best_section: f32,
    /// How often neighbouring terms of the query are neighbours in the page, from 0 to 1.
    pub word_pairs: f32,
}

/// `forms` has, for each form of each term, its positions in the body if the page has it in any field.
#[inline(never)]
pub fn measure(
    terms: &[WeightedTerm],
    forms: Vec<Option<Vec<u32>>>,
    section_starts: &[u32],
) -> Placement {
    let mut forms = forms.into_iter();
    // For each section, the share of the query that it has.
    let mut sections = vec![0.0; section_starts.len()];
    let mut found_pair_weight = 0.0;
    let mut all_pair_weight = MIN_PAIR_WEIGHT;
    let mut previous: Option<(&WeightedTerm, Vec<u32>)> = None;
    for term in terms {
        let positions = merge(forms.by_ref().take(term.forms.len()));
        // Bodies are indexed without stop words, and a page of one section is as short as its title.
        let is_only_outside_body = positions.as_ref().is_some_and(Vec::is_empty);
        if is_stop_word(&term.forms[0]) || (is_only_outside_body && sections.len() == 1) {
            for section in &mut sections {
                *section += term.share;
            }
        }
        let positions = positions.unwrap_or_default();
        tally(&mut sections, section_starts, &positions, term.share);

        if let Some((earlier, earlier_positions)) = previous {
            let weight = earlier.share + term.share;
            let count = followed(&earlier_positions, &positions, PAIR_GAP) as f32;
            found_pair_weight += weight * count / (count + PAIR_SATURATION);
            all_pair_weight += weight;
        }
        previous = Some((term, positions));
    }

    Placement {
        best_section: sections.into_iter().max_by(f32::total_cmp).unwrap_or(0.0),
        word_pairs: found_pair_weight / all_pair_weight,
    }
}

/// The positions of all of a term's forms in rising order, or `None` if the page has no form.
fn merge(forms: impl Iterator<Item = Option<Vec<u32>>>) -> Option<Vec<u32>> {
    forms.flatten().reduce(|mut all, more| {
        all.extend(more);
        all.sort_unstable();
        all
    })
}

/// Credits one term to each section that has it.
fn tally(sections: &mut [f32], starts: &[u32], positions: &[u32], share: f32) {
    if sections.is_empty() {
        return;
    }
    let mut rest = positions;
    while let Some(&first) = rest.first() {
        let number = starts
            .partition_point(|&start| start <= first)
            .saturating_sub(1);
        let count = match starts.get(number + 1) {
            Some(&end) => rest.partition_point(|&position| position < end).max(1),
            None => rest.len(),
        };
        sections[number] += share;
        rest = &rest[count..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure_two(first: Option<Vec<u32>>, second: Option<Vec<u32>>, starts: &[u32]) -> Placement {
        let term = |text: &str, share| WeightedTerm {
            forms: vec![text.into()],
            share,
            synonyms: Vec::new(),
        };
        let terms = [term("split", 0.75), term("queri", 0.25)];
        measure(&terms, vec![first, second], starts)
    }

    #[test]
    fn terms_count_together_only_within_a_section() {
        let apart = measure_two(Some(vec![10]), Some(vec![110]), &[0, 100]);
        assert_eq!(apart.best_section, 0.75);
        assert_eq!(apart.word_pairs, 0.0);

        let together = measure_two(Some(vec![109]), Some(vec![110]), &[0, 100]);
        assert_eq!(together.best_section, 1.0);
        assert_eq!(together.word_pairs, 0.4);
    }

    #[test]
    fn a_term_outside_the_body_counts_only_in_a_page_of_one_section() {
        assert_eq!(measure_two(Some(vec![]), None, &[0]).best_section, 0.75);
        assert_eq!(measure_two(Some(vec![]), None, &[0, 100]).best_section, 0.0);
    }
}
