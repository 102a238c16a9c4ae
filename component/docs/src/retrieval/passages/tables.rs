//! Keeps the row that a query looks up from being buried among the other rows of a long table.
//!
//! The rows of a list of codes or settings mean nearly the same, so each scores enough to be quoted.

use crate::text::passages::{Kind, Passage};

/// A shorter table may be read whole.
const MIN_ROWS: usize = 30;
/// The share of the query in a row that is looked up. It is the whole, less rounding.
const WHOLE_QUERY: f32 = 0.99;
/// A row with no more of the query than this is about something else.
const MAX_OTHER_SHARE: f32 = 0.5;
/// A score so low that its passage is not quoted.
const UNWANTED: f32 = -30.0;

/// In each long table where a row has the whole query, lowers the scores of the rows that have little of it.
/// `shares` is how much of the query each passage has.
pub fn narrow(passages: &[Passage], shares: &[f32], scores: &mut [f32]) {
    let mut start = 0;
    for run in passages.chunk_by(|a, b| a.kind == b.kind) {
        let rows = start..start + run.len();
        start = rows.end;
        let is_long_table = run[0].kind == Kind::Row && run.len() >= MIN_ROWS;
        if !is_long_table || rows.clone().all(|row| shares[row] < WHOLE_QUERY) {
            continue;
        }
        for row in rows.filter(|&row| shares[row] <= MAX_OTHER_SHARE) {
            scores[row] = UNWANTED;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::passages::{Options, split};

    #[test]
    fn only_a_long_table_with_a_full_match_is_narrowed() {
        // The table's rows, the share of the query in the last, and how many are left.
        for (rows, share, expected) in [(40, 1.0, 1), (40, 0.7, 40), (10, 1.0, 10)] {
            let options = Options {
                language: "csharp",
                cuts_code: true,
            };
            let body = "| E1 | It failed |\n".repeat(rows);
            let page = split(&format!("| Code | Meaning |\n|---|---|\n{body}"), options);
            let mut shares = vec![0.0; page.all.len()];
            *shares.last_mut().unwrap() = share;
            let mut scores = vec![0.0; page.all.len()];
            narrow(&page.all, &shares, &mut scores);
            let scored = page.all.iter().zip(scores);
            let left = scored.filter(|(own, score)| own.kind == Kind::Row && *score > UNWANTED);
            assert_eq!(left.count(), expected, "{rows} {share}");
        }
    }
}
