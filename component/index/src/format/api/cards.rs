//! The part of an API set that finds entries by their words. Each such entry has a card, and each stem has
//! a list of the cards that it is on.
//!
//! ```text
//! card       Everyday, "delimit delimit split split string substr", the place of the entry's head
//! postings   "split" -> for each card: the gap from the card before, its size, a strength, a standing
//! ```
//!
//! Its directory follows the header of format 2, where a reader that knows nothing of cards does not look.

use super::entry::Head;
use crate::format::file::{self, Error, Reader, Result, Span, Writer};
use crate::format::table::Table;
use crate::format::varint;
use fnv::FnvHashMap;
use serde::{Deserialize, Serialize};

/// BM25's `b`: how far a long card weakens each of its stems.
const LENGTH_WEIGHT: f32 = 0.4;
/// How many stems a card usually has, with repeats.
const USUAL_LENGTH: f32 = 20.0;
const FULL_STRENGTH: f32 = u8::MAX as f32;

/// How likely an API is to be the one that somebody needs. The variants, in this order, are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// It is obsolete, or infrastructure.
    Avoided,
    /// Nothing is known of it.
    Ordinary,
    /// Its namespace has everyday types.
    InEverydayNamespace,
    /// It is a member of an everyday type.
    OfEverydayType,
    /// Most programmers meet it.
    Everyday,
}

impl Standing {
    const ALL: [Self; 5] = [
        Self::Avoided,
        Self::Ordinary,
        Self::InEverydayNamespace,
        Self::OfEverydayType,
        Self::Everyday,
    ];
}

/// What a search knows of an entry without reading it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Card {
    /// How likely it is to be needed.
    pub standing: Standing,
    /// Its stems, sorted and between spaces. One that counts for more is repeated.
    pub stems: String,
}

impl Card {
    /// Each stem once, with how much it counts.
    pub fn counts(&self) -> Vec<(&str, f32)> {
        let mut counts: Vec<(&str, f32)> = Vec::new();
        for stem in self.stems.split_ascii_whitespace() {
            match counts.last_mut() {
                Some((last, count)) if *last == stem => *count += 1.0,
                _ => counts.push((stem, 1.0)),
            }
        }
        counts
    }
}

/// A stem's appearance on one card.
#[derive(Debug, Clone, Copy)]
pub struct CardPosting {
    /// Where the card is.
    pub card: Span,
    /// How much the card is about the stem, from 0 to 1.
    pub strength: f32,
    /// The card's own, repeated so that choosing cards reads none.
    pub standing: Standing,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Directory {
    count: u32,
    /// From a stem to the place of its postings.
    stems: Table,
}

/// One stem's postings, as they are written.
#[derive(Default)]
struct List {
    bytes: Vec<u8>,
    last_start: u32,
}

/// Writes cards, each with the place of its entry's head.
pub(super) fn write(file: &mut Writer, cards: &[(&Card, Span)]) -> Directory {
    let mut lists: FnvHashMap<&str, List> = FnvHashMap::default();
    for &(card, head) in cards {
        let span = file.record(&(card, head));
        let counts = card.counts();
        let length: f32 = counts.iter().map(|(_, count)| count).sum();
        let damping = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / USUAL_LENGTH;
        for (stem, count) in counts {
            let strength = FULL_STRENGTH * count / (count + damping);
            let list = lists.entry(stem).or_default();
            varint::put(&mut list.bytes, span.start - list.last_start);
            varint::put(&mut list.bytes, span.len);
            list.bytes.extend([strength as u8, card.standing as u8]);
            list.last_start = span.start;
        }
    }

    // In order, so that the same entries always give the same file.
    let mut lists: Vec<_> = lists.into_iter().collect();
    lists.sort_unstable_by_key(|&(stem, _)| stem);
    let mut places = Vec::new();
    for (stem, list) in lists {
        places.push((stem.to_owned(), file.bytes(&list.bytes)));
    }
    Directory {
        count: cards.len() as u32,
        stems: Table::of(file, places),
    }
}

/// The cards of an open set.
#[derive(Clone, Copy)]
pub struct Cards<'a> {
    pub(super) file: &'a Reader,
    pub(super) directory: &'a Directory,
}

impl Cards<'_> {
    /// How many there are.
    pub fn count(&self) -> u32 {
        self.directory.count
    }

    /// The postings of each of these stems.
    pub fn postings(&self, stems: &[String]) -> Result<Vec<Vec<CardPosting>>> {
        let table = &self.directory.stems;
        let places = table.get_all(self.file, stems, file::decode::<Span>)?;
        let spans: Vec<Span> = places.into_iter().map(Option::unwrap_or_default).collect();
        let bytes = self.file.gather(&spans)?;
        let decode = |list: &[u8]| decode_postings(list).ok_or(Error::Damaged);
        file::pieces(&bytes, &spans).map(decode).collect()
    }

    /// The cards at places that postings gave, each with the place of its entry's head.
    pub fn read(&self, spans: &[Span]) -> Result<Vec<(Card, Span)>> {
        let bytes = self.file.gather(spans)?;
        file::pieces(&bytes, spans).map(file::decode).collect()
    }

    /// The head at a place that [`Self::read`] gave, with the place of its entry.
    pub fn head(&self, span: Span) -> Result<(Head, Span)> {
        self.file.record(span)
    }
}

fn decode_postings(mut bytes: &[u8]) -> Option<Vec<CardPosting>> {
    let mut postings = Vec::new();
    let mut start = 0u32;
    while !bytes.is_empty() {
        start = start.checked_add(varint::take(&mut bytes)?)?;
        let len = varint::take(&mut bytes)?;
        let strength = *bytes.split_off_first()?;
        let standing = *bytes.split_off_first()?;
        postings.push(CardPosting {
            card: Span { start, len },
            strength: f32::from(strength) / FULL_STRENGTH,
            standing: *Standing::ALL.get(usize::from(standing))?,
        });
    }
    Some(postings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::api::{self, ApiSet, Entry, Packed};
    use crate::format::compress::Compressor;

    #[test]
    fn a_stem_leads_to_its_cards_and_a_card_to_its_entry() {
        let mut compressor = Compressor::new(&[]);
        let entries =
            [("A.Lift", "crane lift lift"), ("A.Drop", "crane drop")].map(|(id, stems)| {
                let mut entry = Entry::default();
                entry.head.id = id.into();
                let card = Card {
                    standing: Standing::Everyday,
                    stems: stems.into(),
                };
                Packed::new(&entry, &mut compressor).with_card(Some(card))
            });
        let set = ApiSet::open(Box::new(api::write(&entries))).unwrap();
        let cards = set.cards().unwrap();
        assert_eq!(cards.count(), 2);

        let stems = ["crane", "lift", "swing"].map(String::from);
        let lists = cards.postings(&stems).unwrap();
        assert_eq!(lists.iter().map(Vec::len).collect::<Vec<_>>(), [2, 1, 0]);
        assert!(lists[1][0].strength > lists[0][0].strength);
        assert_eq!(lists[1][0].standing, Standing::Everyday);

        let (card, head) = cards.read(&[lists[0][1].card]).unwrap().remove(0);
        assert_eq!(card.counts(), [("crane", 1.0), ("drop", 1.0)]);
        assert_eq!(cards.head(head).unwrap().0.id, "A.Drop");
    }

    #[test]
    fn postings_that_are_cut_short_or_out_of_range_are_refused() {
        assert!(decode_postings(&[1, 2, 3]).is_none());
        assert!(decode_postings(&[1, 2, 3, 5]).is_none());
        assert!(decode_postings(&[1, 2, 3, 4]).is_some());
    }
}
