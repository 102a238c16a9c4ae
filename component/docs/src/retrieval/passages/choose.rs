//! Fills a reply with the passages that are likeliest to answer, for the bytes that they take.
//!
//! A passage costs its own size, that of any passage that it cannot be shown without, and that of the
//! heading and the marks of omission that it would add. So neighbours are cheaper than scattered passages.

use crate::text::passages::{Passages, excerpt};

/// The blank line after a block, and a code block's fences.
const BLOCK_BYTES: usize = 2;
const FENCE_BYTES: usize = 8;
const GAP_BYTES: usize = excerpt::GAP.len() + BLOCK_BYTES;
/// Each break in the text is weighed as this many more bytes, since it costs the reader too.
const BREAK_BYTES: f32 = 200.0;
/// A reply is not padded with passages whose chance of answering, for each byte, is less than this.
const MIN_WORTH: f32 = 4e-7;

/// A page's passages, on offer.
pub struct Offer<'a> {
    pub passages: &'a Passages,
    /// For each passage, the chance that it is the answer.
    pub chances: Vec<f32>,
    /// What it takes to show the page at all.
    pub header_bytes: usize,
}

/// Passages that are taken together, or not at all.
pub struct Pick {
    /// The place of their page among the offers.
    pub page: usize,
    pub numbers: Vec<usize>,
}

/// One page's offer, and what has been taken of it.
struct Selection<'a> {
    offer: &'a Offer<'a>,
    /// For each passage that is worth showing for its own sake, it and those that it needs.
    groups: Vec<Vec<usize>>,
    is_taken: Vec<bool>,
    /// For each section, the size of its heading until something under it is taken.
    heading_bytes: Vec<usize>,
    header_bytes: usize,
}

struct Bid {
    group: usize,
    bytes: usize,
    /// The chance of answering, for each byte.
    worth: f32,
}

/// The picks, best first, within about `room` bytes. The first `assured` pages each get one, if it fits in
/// an even share of the room.
pub fn choose(offers: &[Offer], assured: usize, mut room: usize) -> Vec<Pick> {
    let mut selections: Vec<_> = offers.iter().map(Selection::new).collect();
    let mut picks = Vec::new();
    let assured = assured.min(selections.len());
    for (page, selection) in selections.iter_mut().enumerate().take(assured) {
        if let Some(bid) = selection.best_bid(room / (assured - page)) {
            room -= bid.bytes;
            picks.push(selection.take(page, &bid));
        }
    }
    let mut bids: Vec<_> = selections
        .iter()
        .map(|selection| selection.best_bid(room))
        .collect();
    loop {
        let open = bids
            .iter()
            .enumerate()
            .filter_map(|(page, bid)| Some((page, bid.as_ref()?)));
        let best = open.max_by(|a, b| a.1.worth.total_cmp(&b.1.worth));
        let Some((page, bid)) = best.filter(|(_, bid)| bid.worth >= MIN_WORTH) else {
            return picks;
        };
        if bid.bytes <= room {
            room -= bid.bytes;
            picks.push(selections[page].take(page, bid));
        }
        bids[page] = selections[page].best_bid(room);
    }
}

impl<'a> Selection<'a> {
    fn new(offer: &'a Offer<'a>) -> Self {
        let page = offer.passages;
        let wanted = (0..page.all.len()).filter(|&number| !page.all[number].is_support());
        let heading_bytes =
            |section| excerpt::heading(page, section).map_or(0, |line| line.len() + BLOCK_BYTES);
        Self {
            offer,
            groups: wanted.map(|number| page.with_context(number)).collect(),
            is_taken: vec![false; page.all.len()],
            heading_bytes: (0..page.sections.len()).map(heading_bytes).collect(),
            header_bytes: offer.header_bytes,
        }
    }

    fn best_bid(&self, room: usize) -> Option<Bid> {
        let open = (0..self.groups.len()).filter(|&group| !self.is_taken[self.groups[group][0]]);
        let bids = open
            .map(|group| self.bid(group))
            .filter(|bid| bid.bytes <= room);
        // Of equal bids, the earliest wins.
        bids.rev().max_by(|a, b| a.worth.total_cmp(&b.worth))
    }

    fn bid(&self, group: usize) -> Bid {
        let numbers = &self.groups[group];
        let all = &self.offer.passages.all;
        let section = all[numbers[0]].section;
        let is_shown = |number: usize| self.is_taken[number] || numbers.contains(&number);

        let mut bytes = self.header_bytes + self.heading_bytes[section];
        let mut chance = 0.0;
        let mut is_attached = false;
        for &number in numbers.iter().filter(|&&number| !self.is_taken[number]) {
            let passage = &all[number];
            let fences = passage
                .language()
                .map_or(0, |language| FENCE_BYTES + language.len());
            bytes += passage.text.len() + BLOCK_BYTES + fences;
            chance += self.offer.chances[number];
            let neighbours = [number.wrapping_sub(1), number + 1].into_iter();
            for other in neighbours
                .filter(|&other| all.get(other).is_some_and(|other| other.section == section))
            {
                is_attached |= self.is_taken[other];
                bytes += if is_shown(other) { 0 } else { GAP_BYTES };
            }
        }
        let strain = if is_attached { 0.0 } else { BREAK_BYTES };
        // The mark that stood beside the passage that it joins is not needed twice.
        bytes = bytes
            .saturating_sub(usize::from(is_attached) * GAP_BYTES)
            .max(1);
        Bid {
            group,
            bytes,
            worth: chance / (bytes as f32 + strain),
        }
    }

    fn take(&mut self, page: usize, bid: &Bid) -> Pick {
        let mut numbers = self.groups[bid.group].clone();
        numbers.retain(|&number| !std::mem::replace(&mut self.is_taken[number], true));
        self.heading_bytes[self.offer.passages.all[numbers[0]].section] = 0;
        self.header_bytes = 0;
        Pick { page, numbers }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::passages::{Options, split};

    #[test]
    fn the_likeliest_passages_that_fit_are_taken_and_each_assured_page_gets_one() {
        let options = Options {
            language: "csharp",
            cuts_code: true,
        };
        let page = split(&format!("{}\n\n", "word ".repeat(20)).repeat(3), options);
        let offer = |chances: [f32; 3]| Offer {
            passages: &page,
            chances: chances.into(),
            header_bytes: 50,
        };
        let offers = [offer([0.1, 0.0, 0.8]), offer([0.0, 0.01, 0.0])];
        // How many pages are assured, the room, and each pick's page and passage.
        let cases = [
            (0, 100, vec![]),
            (0, 340, vec![(0, 2), (0, 0)]),
            (2, 340, vec![(0, 2), (1, 1)]),
            (0, 9000, vec![(0, 2), (0, 0), (1, 1)]),
        ];
        for (assured, room, expected) in cases {
            let picks = choose(&offers, assured, room);
            let taken: Vec<_> = picks
                .iter()
                .map(|pick| (pick.page, pick.numbers[0]))
                .collect();
            assert_eq!(taken, expected, "{assured} {room}");
        }
    }
}
