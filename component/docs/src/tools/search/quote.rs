//! Makes results of the best pages, with as much of their text as there is room for.

use super::reply::Hit;
use crate::origin::Origin;
use crate::retrieval::passages::ReadPage;
use crate::retrieval::passages::choose::{self, Offer, Pick};
use crate::retrieval::passages::versions::Fit;
use crate::retrieval::rank::Features;
use crate::text::address::GUIDE_URL;
use crate::text::passages::excerpt;
use crate::text::shorten::shorten;
use index::dotnet::urls::{self, LEARN};

/// With at least this much room, every page that was asked for gets a passage.
const ROOM_FOR_ALL: usize = 5000;
/// With less, one page for every so many bytes is sure of one, and the others compete.
const BYTES_FOR_A_PAGE: usize = 1500;
/// The most that is quoted of a page whose passages are all too long for its share of the room.
const OPENING_BYTES: usize = 160;

/// A page of the reply.
pub struct Quotable {
    pub page: ReadPage,
    pub fit: Fit,
}

/// The results, and whether any says that some of its text is for another version.
pub struct Quoted {
    pub hits: Vec<Hit>,
    pub has_other_versions: bool,
}

/// Results that take at most `room` bytes of the reply's text. `weights` are those that ordered the pages.
pub fn quote(pages: &[Quotable], weights: &Features, room: usize) -> Quoted {
    let assured = if room >= ROOM_FOR_ALL {
        pages.len()
    } else {
        (room / BYTES_FOR_A_PAGE).max(1)
    };
    let offers = offers(pages);
    let mut picks = choose::choose(&offers, assured, room);
    // The sizes that were chosen by are estimates, so the least of the picks go until the text fits.
    loop {
        let mut quoted = write(pages, &picks, assured, weights);
        let size = |hits: &[Hit]| hits.iter().map(Hit::size).sum::<usize>();
        if size(&quoted.hits) <= room {
            return quoted;
        }
        if picks.pop().is_none() {
            while size(&quoted.hits) > room && quoted.hits.len() > 1 {
                quoted.hits.pop();
            }
            return quoted;
        }
    }
}

fn offers(pages: &[Quotable]) -> Vec<Offer<'_>> {
    let best = pages
        .iter()
        .map(|own| own.page.score)
        .fold(f32::MIN, f32::max);
    // A pinned page is as likely as the best, whatever it scored.
    let weight = |page: &ReadPage| match page.candidate.is_pinned {
        true => 1.0,
        false => (page.score - best).exp(),
    };
    let total: f32 = pages.iter().map(|own| weight(&own.page)).sum();

    let mut offers = Vec::new();
    for Quotable { page, fit } in pages {
        let evidence = page.evidence();
        let chance = |(score, factor): (&f32, &f32)| {
            weight(page) / total * (score - evidence).exp() * factor
        };
        let chances: Vec<_> = page.scores.iter().zip(&fit.factors).map(chance).collect();
        let likeliest = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b]));
        offers.push(Offer {
            passages: &page.passages,
            header_bytes: header(page, likeliest).size(),
            chances,
        });
    }
    offers
}

/// A result with no text yet, whose link leads to the passage with that number.
fn header(page: &ReadPage, passage: Option<usize>) -> Hit {
    let passages = &page.passages;
    let section = passage.map(|number| &passages.sections[passages.all[number].section]);
    let anchor = section
        .map(|section| &section.anchor)
        .filter(|anchor| !anchor.is_empty());
    let section_url = match page.origin {
        Origin::Guide => Some(urls::key(page.url()).replace(LEARN, GUIDE_URL)),
        _ => anchor.map(|anchor| format!("{}#{anchor}", page.url())),
    };
    Hit {
        title: page.title.clone(),
        url: page.url().into(),
        snippet: String::new(),
        source: page.origin,
        provenance: page.provenance.clone(),
        section_url,
        explanation: Vec::new(),
    }
}

fn write(pages: &[Quotable], picks: &[Pick], assured: usize, weights: &Features) -> Quoted {
    let mut quoted = Quoted {
        hits: Vec::new(),
        has_other_versions: false,
    };
    for (place, own) in pages.iter().enumerate() {
        let own_picks = picks.iter().filter(|pick| pick.page == place);
        let shown: Vec<_> = own_picks
            .flat_map(|pick| pick.numbers.iter().copied())
            .collect();
        if shown.is_empty() && place >= assured {
            continue;
        }
        let is_marked = shown
            .iter()
            .any(|&number| own.fit.remarks[number].is_some());
        quoted.has_other_versions |= is_marked || own.page.is_other_version;
        let mut hit = if shown.is_empty() {
            opening(&own.page)
        } else {
            passages(own, shown)
        };
        hit.explanation = own.page.candidate.features.explanation(weights);
        quoted.hits.push(hit);
    }
    quoted
}

fn passages(own: &Quotable, mut shown: Vec<usize>) -> Hit {
    let Quotable { page, fit } = own;
    let worth = |number: usize| page.scores[number] + fit.factors[number].ln();
    let best = shown
        .iter()
        .copied()
        .max_by(|&a, &b| worth(a).total_cmp(&worth(b)));
    shown.sort_unstable();
    let remark = |section: usize| {
        let mut of_section = shown
            .iter()
            .filter(|&&number| page.passages.all[number].section == section);
        of_section.find_map(|&number| fit.remarks[number].clone())
    };
    Hit {
        snippet: excerpt::write(&page.passages, &shown, remark),
        ..header(page, best)
    }
}

fn opening(page: &ReadPage) -> Hit {
    let mut prose = page
        .passages
        .all
        .iter()
        .filter(|passage| passage.language().is_none());
    let text = prose.next().map_or(&page.title, |first| &first.text);
    Hit {
        snippet: shorten(text, OPENING_BYTES),
        ..header(page, None)
    }
}
