//! Orders the APIs of some sets by how well they meet a need. Keywords and standing choose a pool of cards,
//! and the sentence model helps to order it.
//!
//! ```text
//! score = cosine of the query and the card's stems + 0.9 × keywords + 0.25 × prior
//! ```

use index::analysis::card_stems;
use index::format::api::{Card, CardPosting, Cards, Standing};
use index::format::file::{Result, Span};
use index::text;
use meaning::{Model, Vector};
use rustc_hash::FxHashMap;

const KEYWORD_WEIGHT: f32 = 0.9;
const PRIOR_WEIGHT: f32 = 0.25;
/// How many cards are read. Twice as many found no more.
const POOL: usize = 150;
/// In choosing the pool, the keywords of an everyday API count for this much more.
const POOL_PRIOR_WEIGHT: f32 = 2.0;
/// The least prior of a package's API. The everyday list has only the SDK's, and somebody chose the package.
const PACKAGE_PRIOR: f32 = 0.5;
/// Only this many of a query's first stems are looked up.
const MAX_STEMS: usize = 24;

/// A set to search.
pub struct Searched<'a> {
    pub cards: Cards<'a>,
    /// It is a reference pack, and no package or assembly.
    pub is_pack: bool,
}

/// An API that has some of the query's words.
pub struct Ranked {
    /// The place of its set among those searched.
    pub set: usize,
    /// Where its head is.
    pub head: Span,
    pub meaning: f32,
    pub keywords: f32,
    pub prior: f32,
}

impl Ranked {
    pub fn score(&self) -> f32 {
        self.meaning + self.keywords + self.prior
    }
}

/// A card that has some of the query's words, before it is read.
struct Match {
    set: usize,
    card: Span,
    /// Its share of the query, from 0 to 1.
    keywords: f32,
    prior: f32,
}

impl Match {
    fn promise(&self) -> f32 {
        self.keywords * (1.0 + POOL_PRIOR_WEIGHT * self.prior)
    }
}

/// The distinct stems of a query.
pub fn stems(query: &str) -> Vec<String> {
    let mut stems = Vec::new();
    for stem in text::words(query).flat_map(card_stems) {
        if stems.len() < MAX_STEMS && !stems.contains(&stem) {
            stems.push(stem);
        }
    }
    stems
}

/// The best first. `meaning` is the model, with its reading of the query.
pub fn rank(
    sets: &[Searched],
    stems: &[String],
    meaning: Option<(&Model, Vector)>,
) -> Result<Vec<Ranked>> {
    let pool = pool(sets, stems)?;
    let mut cards = Vec::new();
    let mut ranked = Vec::new();
    for of_one_set in pool.chunk_by(|a, b| a.set == b.set) {
        let set = of_one_set[0].set;
        let spans: Vec<_> = of_one_set.iter().map(|found| found.card).collect();
        for (found, (card, head)) in of_one_set.iter().zip(sets[set].cards.read(&spans)?) {
            cards.push(card);
            ranked.push(Ranked {
                set,
                head,
                meaning: 0.0,
                keywords: KEYWORD_WEIGHT * found.keywords,
                prior: PRIOR_WEIGHT * found.prior,
            });
        }
    }
    if let Some((model, query)) = meaning {
        for (api, vector) in ranked.iter_mut().zip(vectors(model, &cards)?) {
            api.meaning = query.dot(&vector);
        }
    }
    ranked.sort_by(|a, b| b.score().total_cmp(&a.score()));
    Ok(ranked)
}

/// The most promising cards, in the order of their sets.
fn pool(sets: &[Searched], stems: &[String]) -> Result<Vec<Match>> {
    let mut postings = Vec::new();
    for set in sets {
        postings.push(set.cards.postings(stems)?);
    }
    let total = sets.iter().map(|set| set.cards.count() as f32).sum();
    let shares = shares(&postings, stems.len(), total);

    let mut matches = Vec::new();
    for (set, lists) in postings.iter().enumerate() {
        let mut by_card: FxHashMap<u32, Match> = FxHashMap::default();
        for (list, share) in lists.iter().zip(&shares) {
            for posting in list {
                let found = by_card.entry(posting.card.start).or_insert_with(|| Match {
                    set,
                    card: posting.card,
                    keywords: 0.0,
                    prior: prior(posting.standing, sets[set].is_pack),
                });
                found.keywords += share * posting.strength;
            }
        }
        matches.extend(by_card.into_values());
    }

    let place = |found: &Match| (found.set, found.card.start);
    if matches.len() > POOL {
        matches.select_nth_unstable_by(POOL, |a, b| {
            let by_promise = b.promise().total_cmp(&a.promise());
            by_promise.then(place(a).cmp(&place(b)))
        });
        matches.truncate(POOL);
    }
    matches.sort_by_key(place);
    Ok(matches)
}

/// Each stem's share of the query, by how rare it is among `total` cards. One that is on no card has none.
fn shares(postings: &[Vec<Vec<CardPosting>>], stems: usize, total: f32) -> Vec<f32> {
    let rarity = |stem: usize| {
        let count: usize = postings.iter().map(|lists| lists[stem].len()).sum();
        match count {
            0 => 0.0,
            _ => (total / count as f32).ln_1p(),
        }
    };
    let rarities: Vec<f32> = (0..stems).map(rarity).collect();
    let sum = rarities.iter().sum::<f32>().max(f32::EPSILON);
    rarities.iter().map(|rarity| rarity / sum).collect()
}

fn prior(standing: Standing, is_pack: bool) -> f32 {
    match standing {
        Standing::Avoided => -0.25,
        Standing::Ordinary | Standing::InEverydayNamespace if !is_pack => PACKAGE_PRIOR,
        Standing::Ordinary => 0.0,
        Standing::InEverydayNamespace => 0.25,
        Standing::OfEverydayType => 0.5,
        Standing::Everyday => 1.0,
    }
}

/// The unit vector of each card.
fn vectors(model: &Model, cards: &[Card]) -> Result<Vec<Vector>> {
    let counts: Vec<_> = cards.iter().map(Card::counts).collect();
    let mut stems: Vec<&str> = counts.iter().flatten().map(|&(stem, _)| stem).collect();
    stems.sort_unstable();
    stems.dedup();
    let rows = model.stems(&stems)?;

    let mut vectors = Vec::new();
    for of_card in &counts {
        let mut sum = Vector::default();
        for (stem, count) in of_card {
            if let Ok(place) = stems.binary_search(stem)
                && let Some(row) = &rows[place]
            {
                sum.add(&row.vector, *count);
            }
        }
        vectors.push(sum.unit());
    }
    Ok(vectors)
}

#[cfg(test)]
mod tests {
    use super::*;
    use index::format::api::{self, ApiSet, Entry, Packed};
    use index::format::compress::Compressor;

    #[test]
    fn a_query_is_its_distinct_stems() {
        assert_eq!(
            stems("lifts the LoadCell, lifting"),
            ["lift", "loadcel", "load", "cell"]
        );
    }

    #[test]
    fn of_equal_matches_the_everyday_one_is_first() {
        let mut compressor = Compressor::new(&[]);
        let entries = [
            ("Old", Standing::Avoided, "lift"),
            ("Rare", Standing::Ordinary, "lift"),
            ("Usual", Standing::Everyday, "lift"),
            ("Unrelated", Standing::Everyday, "drop"),
        ];
        let entries = entries.map(|(id, standing, stems)| {
            let mut entry = Entry::default();
            entry.head.id = id.into();
            let stems = stems.into();
            Packed::new(&entry, &mut compressor).with_card(Some(Card { standing, stems }))
        });
        let set = ApiSet::open(Box::new(api::write(&entries))).unwrap();
        let cards = set.cards().unwrap();
        let is_pack = true;
        let ranked = rank(&[Searched { cards, is_pack }], &stems("lift it"), None).unwrap();
        let id = |api: &Ranked| cards.head(api.head).unwrap().0.id;
        let ids: Vec<_> = ranked.iter().map(id).collect();
        assert_eq!(ids, ["Usual", "Rare", "Old"]);
    }
}
