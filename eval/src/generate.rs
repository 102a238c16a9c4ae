//! Seeded queries that nobody chose, for the checks that need no judgement.

use crate::oracle::SCOPES;
use crate::queries::Query;
use crate::stand_in::PAGES;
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

/// Runs of words from pages in and out of scope, in the frames of real questions. Half name a scope, if asked.
pub fn queries(count: usize, seed: u64, with_scopes: bool) -> Vec<Query> {
    let mut random = Rng::with_seed(seed);
    let one = |number: usize| {
        let mut run = || {
            let page = &PAGES[random.usize(..PAGES.len())];
            let words: Vec<_> = if random.bool() {
                &page.title
            } else {
                &page.text
            }
            .split_whitespace()
            .collect();
            words
                .into_iter()
                .cycle()
                .skip(random.usize(..40))
                .take(random.usize(1..4))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let subject = if number.is_multiple_of(3) {
            format!("{} {}", run(), run())
        } else {
            run()
        };
        Query {
            id: format!("generated-{number}"),
            query: FRAMES[random.usize(..FRAMES.len())].replace("{}", &subject),
            kind: "generated".into(),
            scope: (with_scopes && number % 2 == 1)
                .then(|| SCOPES[number / 2 % SCOPES.len()].0.into()),
            top: with_scopes.then(|| random.u8(1..=10)),
            ..Query::default()
        }
    };
    (0..count).map(one).collect()
}

/// The same query in other letter case, with other accents and other spacing.
pub fn respelt(query: &Query, seed: u64) -> Query {
    let mut random = Rng::with_seed(query.id.bytes().fold(seed, |seed, byte| {
        seed.wrapping_mul(31).wrapping_add(byte.into())
    }));
    let style = random.u8(..3);
    let letter = |c: char| {
        let c = match c {
            ' ' if random.bool() => return "  ".into(),
            'ó' => 'o',
            'e' if random.u8(..12) == 0 => 'é',
            c => c,
        };
        if style == 0 || (style == 1 && random.bool()) {
            c.to_uppercase().to_string()
        } else {
            c.to_lowercase().to_string()
        }
    };
    Query {
        query: format!(" {} ", query.query.chars().map(letter).collect::<String>()),
        ..query.clone()
    }
}
