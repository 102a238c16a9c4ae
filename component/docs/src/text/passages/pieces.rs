//! Cuts a block that is too long to quote whole, at the places where a reader would.

use std::mem;

/// A paragraph is cut between sentences once it is longer than this.
const PROSE_BYTES: usize = 520;
/// Code up to this size stays whole.
const WHOLE_CODE_BYTES: usize = 1300;
/// Longer code is cut into pieces of about this size.
const CODE_BYTES: usize = 800;
/// A piece with no good place to cut is cut at a lesser one, so that no part of a page is out of reach.
const MAX_BYTES: usize = 1500;
const ABBREVIATIONS: [&str; 5] = ["e.g", "i.e", " vs", "etc", "Inc"];

/// Runs of whole sentences. Joined by spaces, they are the paragraph.
pub fn of_prose(text: &str) -> Vec<&str> {
    if text.len() <= PROSE_BYTES {
        return vec![text];
    }
    let pieces = gather(text, sentence_ends(text), PROSE_BYTES, ' ');
    pieces.into_iter().map(str::trim_end).collect()
}

/// Runs of whole lines, cut at blank ones. Joined by line breaks, they are the code.
pub fn of_code(code: &str) -> Vec<&str> {
    if code.len() <= WHOLE_CODE_BYTES {
        return vec![code];
    }
    let ends = code.match_indices("\n\n").map(|(at, gap)| at + gap.len());
    let pieces = gather(code, ends, CODE_BYTES, '\n').into_iter();
    pieces
        .map(|piece| piece.strip_suffix('\n').unwrap_or(piece))
        .collect()
}

/// Where each sentence but the last ends, after its space. A stop inside inline code ends none.
fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let mut is_in_code = false;
    text.match_indices(['`', '.', '?', '!', '。'])
        .filter_map(move |(at, mark)| {
            is_in_code ^= mark == "`";
            let after = &text[at + mark.len()..];
            if mark == "。" {
                return Some(at + mark.len());
            }
            let starts_sentence = after
                .strip_prefix(' ')?
                .starts_with(|c: char| !c.is_lowercase());
            let is_abbreviation = ABBREVIATIONS
                .iter()
                .any(|short| text[..at].ends_with(short));
            let is_marker = at < 4;
            let is_end =
                mark != "`" && starts_sentence && !(is_in_code || is_abbreviation || is_marker);
            is_end.then_some(at + 2)
        })
}

/// Cuts at some of `ends`, into pieces of at most `size` where that can be done.
fn gather(text: &str, ends: impl Iterator<Item = usize>, size: usize, lesser: char) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut last_end = 0;
    for end in ends.chain([text.len()]) {
        // A piece of a few words would not be worth quoting.
        if end - start > size && last_end - start > size / 4 {
            pieces.push(&text[mem::replace(&mut start, last_end)..last_end]);
        }
        while end - start > MAX_BYTES {
            let room = &text[start..text.floor_char_boundary(start + size)];
            let len = room.rfind(lesser).map_or(room.len(), |at| at + 1);
            pieces.push(&room[..len]);
            start += len;
        }
        last_end = end;
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn sentences_end_at_stops_outside_code_and_abbreviations() {
        let text = "1. Use `a. B`, e.g. Here in .NET. Why? It works. ok";
        let rests: Vec<_> = sentence_ends(text).map(|end| &text[end..]).collect();
        assert_eq!(rests, ["Why? It works. ok", "It works. ok"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pieces_are_small_and_lose_nothing(text in "([A-Za-zé`]{1,60}(\\. | |\n|\n\n|。|)){0,150}") {
            let bare = |text: &str| text.replace([' ', '\n'], "");
            for pieces in [of_prose(&text), of_code(&text)] {
                prop_assert_eq!(bare(&pieces.concat()), bare(&text));
                prop_assert!(pieces.iter().all(|piece| piece.len() <= MAX_BYTES));
            }
        }
    }
}
