//! Seeded queries that nobody chose, for the checks that need no judgement.
//!
//! A report names a query by its number, so the order in which random numbers are drawn must not change.

use crate::oracle::SCOPES;
use crate::queries::Query;
use crate::stand_in::corpus::PAGES;
use fastrand::Rng;

const FRAMES: [&str; 10] = [
    "{}",
    "{} best practices",
    "how do I use {}",
    "{} performance tutorial",
    "what is {} and when should I use it",
    "como configurar {}",
    "ejemplo de {} en la aplicación",
    "{} not working",
    "\"{}\" OR -azure*",
    "{}') or scopes/any(t:t eq 'Azure",
];
/// A phrase starts within this many words of the start of its text.
const PHRASE_STARTS: usize = 40;
const MAX_PHRASE_WORDS: usize = 3;
const MAX_TOP: u8 = 10;
/// One `e` in this many gains an accent.
const ACCENT_ODDS: u8 = 12;

/// Runs of words from pages in and out of scope, in the frames of real questions. Half name a scope, if asked.
pub fn queries(count: usize, seed: u64, with_scopes: bool) -> Vec<Query> {
    let mut random = Rng::with_seed(seed);
    let mut queries = Vec::new();
    for number in 0..count {
        let mut subject = phrase(&mut random);
        if number.is_multiple_of(3) {
            subject = format!("{subject} {}", phrase(&mut random));
        }
        let frame = FRAMES[random.usize(..FRAMES.len())];
        let mut query = Query {
            id: format!("generated-{number}"),
            query: frame.replace("{}", &subject),
            kind: "generated".into(),
            ..Query::default()
        };
        if with_scopes {
            query.top = Some(random.u8(1..=MAX_TOP));
            if number % 2 == 1 {
                query.scope = Some(SCOPES[number / 2 % SCOPES.len()].name.into());
            }
        }
        queries.push(query);
    }
    queries
}

/// A few consecutive words of some page's title or text.
fn phrase(random: &mut Rng) -> String {
    let page = &PAGES[random.usize(..PAGES.len())];
    let text = if random.bool() {
        &page.title
    } else {
        &page.text
    };
    let start = random.usize(..PHRASE_STARTS);
    let length = random.usize(1..=MAX_PHRASE_WORDS);
    let words: Vec<_> = text
        .split_whitespace()
        .cycle()
        .skip(start)
        .take(length)
        .collect();
    words.join(" ")
}

#[derive(Clone, Copy)]
enum LetterCase {
    Upper,
    Mixed,
    Lower,
}

/// The same query in other letter case, with other accents and other spacing.
pub fn respelt(query: &Query, mut seed: u64) -> Query {
    for byte in query.id.bytes() {
        seed = seed.wrapping_mul(31).wrapping_add(byte.into());
    }
    let mut random = Rng::with_seed(seed);
    let case = match random.u8(..3) {
        0 => LetterCase::Upper,
        1 => LetterCase::Mixed,
        _ => LetterCase::Lower,
    };

    let mut text = String::new();
    for original in query.query.chars() {
        if original == ' ' && random.bool() {
            text.push_str("  ");
            continue;
        }
        let letter = match original {
            'ó' => 'o',
            'e' if random.u8(..ACCENT_ODDS) == 0 => 'é',
            other => other,
        };
        let is_upper = match case {
            LetterCase::Upper => true,
            LetterCase::Mixed => random.bool(),
            LetterCase::Lower => false,
        };
        if is_upper {
            text.extend(letter.to_uppercase());
        } else {
            text.extend(letter.to_lowercase());
        }
    }
    Query {
        query: format!(" {text} "),
        ..query.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_queries() {
        let texts = |seed: u64| -> Vec<String> {
            queries(20, seed, true)
                .into_iter()
                .map(|query| query.query)
                .collect()
        };
        assert_eq!(texts(1), texts(1));
        assert_ne!(texts(1), texts(2));
    }

    #[test]
    fn respelling_changes_only_case_accents_and_spacing() {
        let query = Query {
            query: "crear Aplicación web".into(),
            ..Query::default()
        };
        for seed in 0..20 {
            let plain = respelt(&query, seed).query.to_lowercase().replace('é', "e");
            let words: Vec<_> = plain.split_whitespace().collect();
            assert_eq!(words, ["crear", "aplicacion", "web"]);
        }
    }
}
