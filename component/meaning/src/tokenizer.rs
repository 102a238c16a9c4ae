//! RoBERTa's byte-pair encoding. The usual libraries first load all 50,000 merges, which would cost each new
//! instance more than its whole search. This looks up the few that a query needs.
//!
//! ```text
//! "DbContext pooling"  ->  "Db" "Context" " pool" "ing"
//! ```

use crate::layout::{MAX_TOKENS, Token};
use index::format::file::{self, Reader, Result};
use index::format::table::Table;

const START: u32 = 0;
const END: u32 = 2;
/// Merging takes time by the square of a word's length, and a longer word is a hash or a key.
const MAX_WORD: usize = 64;

/// The ids of a text's first tokens, between the marks for its start and end.
pub fn tokens(text: &str, table: &Table, file: &Reader) -> Result<Vec<u32>> {
    let look_up = |pieces: &[&str]| table.get_all(file, pieces, file::decode::<Token>);
    let mut ids = vec![START];
    for word in words(text).filter(|word| word.len() <= MAX_WORD) {
        if ids.len() >= MAX_TOKENS {
            break;
        }
        ids.extend(merge(&printable(word), &look_up)?);
    }
    ids.truncate(MAX_TOKENS - 1);
    ids.push(END);
    Ok(ids)
}

/// Runs of letters, of digits or of other marks, each with the space before it. Tokens never span two.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let pattern = index::regex!(
        r"'(?:s|t|re|ve|m|ll|d)| ?[A-Za-z\u{aa}-\u{10ffff}]+| ?\d+| ?[!-/:-@\[-`{-~]+"
    );
    pattern.find_iter(text).map(|found| found.as_str())
}

/// A word's bytes as the vocabulary writes them, with a printable character standing for each other byte.
fn printable(word: &str) -> String {
    let stand_in = |byte: u8| match byte {
        0..=32 => 256 + u32::from(byte),
        127..=160 => 289 + u32::from(byte - 127),
        173 => 323,
        _ => u32::from(byte),
    };
    word.bytes()
        .map(stand_in)
        .filter_map(char::from_u32)
        .collect()
}

/// Starts from single characters, and joins the neighbours whose token has the lowest rank until none can be joined.
fn merge(word: &str, look_up: &impl Fn(&[&str]) -> Result<Vec<Option<Token>>>) -> Result<Vec<u32>> {
    if let [Some(whole)] = look_up(&[word])?[..] {
        return Ok(vec![whole.id]);
    }
    let mut edges: Vec<_> = word.char_indices().map(|(at, _)| at).collect();
    edges.push(word.len());
    loop {
        let pairs: Vec<_> = edges.windows(3).map(|at| &word[at[0]..at[2]]).collect();
        let found = look_up(&pairs)?.into_iter().enumerate();
        let ranked = found.filter_map(|(place, token)| Some((token?.rank, place)));
        let Some((_, place)) = ranked.min() else {
            break;
        };
        edges.remove(place + 1);
    }
    let pieces: Vec<_> = edges.windows(2).map(|at| &word[at[0]..at[1]]).collect();
    let tokens = look_up(&pieces)?.into_iter().flatten();
    Ok(tokens.map(|token| token.id).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_the_space_before_them() {
        let found: Vec<_> = words("isn't List<T> in .NET 10, año").collect();
        let expected = [
            "isn", "'t", " List", "<", "T", ">", " in", " .", "NET", " 10", ",", " año",
        ];
        assert_eq!(found, expected);
        assert_eq!(printable(" añ"), "ĠaÃ±");
    }

    #[test]
    fn the_earliest_merge_is_made_first() {
        let vocabulary = ["a", "b", "c", "bc", "ab"];
        let look_up = |pieces: &[&str]| {
            let token = |piece: &&str| {
                let id = vocabulary.iter().position(|known| known == piece)? as u32;
                Some(Token { id, rank: id })
            };
            Ok(pieces.iter().map(token).collect())
        };
        assert_eq!(merge("abc", &look_up), Ok(vec![0, 3]));
        assert_eq!(merge("abab", &look_up), Ok(vec![4, 4]));
    }
}
