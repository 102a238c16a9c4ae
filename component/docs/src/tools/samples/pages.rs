//! Reads the whole text of the candidates that samples are taken from.

use crate::call::Call;
use crate::origin::Origin;
use crate::retrieval::found::Found;
use crate::sources::learn::{FULL_WAIT, SHORT_WAIT};
use crate::text::address::address;
use index::format::file;

const LOCAL_PAGES: usize = 10;
const LEARN_PAGES: usize = 3;

/// A candidate's page, for the call's version.
pub struct Page {
    /// The candidate's place in the ranking, from 0.
    pub place: usize,
    /// Its title.
    pub title: String,
    /// Its text.
    pub markdown: String,
    /// Where the text is from, and how old it is.
    pub provenance: String,
}

/// The places of the leading candidates that only Learn has.
pub fn only_on_learn(found: &Found) -> Vec<usize> {
    let candidates = &found.ranking.candidates;
    let has_no_copy = |&place: &usize| {
        found
            .local_copy(&candidates[place].record.url, candidates)
            .is_none()
    };
    let leading = 0..candidates.len().min(LOCAL_PAGES);
    leading.filter(has_no_copy).take(LEARN_PAGES).collect()
}

/// Those of the pages at these places that Learn gives in time.
pub fn from_learn(call: &Call, found: &Found, places: &[usize]) -> file::Result<Vec<Page>> {
    let candidates = &found.ranking.candidates;
    let url_at = |&place: &usize| address(&candidates[place].record.url);
    let urls: Vec<_> = places.iter().filter_map(url_at).collect();
    let has_local = candidates.iter().any(|candidate| found.is_local(candidate));
    let wait = if has_local { SHORT_WAIT } else { FULL_WAIT / 2 };
    let replies = call.learn.pages(&urls, &call.target, None, wait);

    let mut pages = Vec::new();
    for (&place, reply) in places.iter().zip(replies) {
        let Ok(document) = reply else { continue };
        let candidate = &candidates[place];
        let mut hit = found.source_of(candidate).pages().text(&candidate.record);
        pages.push(Page {
            place,
            title: hit.contents()?.title,
            markdown: document.markdown,
            provenance: document.provenance,
        });
    }
    Ok(pages)
}

/// The leading pages of the library and the guide.
pub fn local(call: &Call, found: &Found) -> file::Result<Vec<Page>> {
    let candidates = &found.ranking.candidates;
    let places = (0..candidates.len()).filter(|&place| found.is_local(&candidates[place]));
    let leading = places.take(LOCAL_PAGES.max(found.request.top));
    leading
        .map(|place| read_local(call, found, place))
        .collect()
}

fn read_local(call: &Call, found: &Found, place: usize) -> file::Result<Page> {
    let candidate = &found.ranking.candidates[place];
    let record = &candidate.record;
    let source = found.source_of(candidate);
    let mut stored = source.pages().text(record);
    let contents = stored.contents()?;
    let text = stored.markdown(0..contents.len)?;
    let markdown = if source.origin() == Origin::Guide {
        // A topic is stored without its title, which introduces a block that opens it.
        format!("# {}\n\n{text}", contents.title)
    } else {
        let version = call.target.for_page(&record.url);
        let (markdown, _) = version.select(&text, &record.versions);
        markdown
    };
    Ok(Page {
        place,
        title: contents.title,
        markdown,
        provenance: source.provenance(call.now),
    })
}
