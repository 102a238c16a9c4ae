//! APIs as results: all of them in the scope `API`, and a few in the default scope.

use super::reply::{Hit, Results};
use crate::call::Call;
use crate::note::Note;
use crate::origin::Origin;
use crate::retrieval::apis;
use crate::retrieval::found::Found;
use crate::retrieval::request::Request;
use crate::text::shorten::shorten;
use crate::tools::lookup::{ApiSearch, Described};
use index::dotnet::urls;
use index::format::file;
use index::format::manifest::{Fault, Kind};
use index::markdown;

const MAX_DECLARATIONS: usize = 3;
/// In bytes.
const MAX_SUMMARY: usize = 300;
/// An API with this score was nearly always a direct answer.
const SURE_SCORE: f32 = 1.1;
/// A query with fewer stems names a topic, which any number of APIs have in their names.
const MIN_STEMS_OF_NEED: usize = 3;
/// A longer one is a question or a paste, which a guide answers better.
const MAX_STEMS_OF_NEED: usize = 12;
const MAX_AMONG_PAGES: usize = 3;
/// Where pages could fill a reply, APIs take one place in this many, and that share of its size.
const PLACES_FOR_ONE_API: usize = 4;

/// The reply in the scope `API`, of at most `size` bytes.
pub fn only(
    call: &Call,
    search: &ApiSearch,
    request: &Request,
    size: usize,
) -> file::Result<Results> {
    let query = &request.essence.text;
    let model = call.library.model();
    let meaning = model.map(|model| model.meaning(query)).transpose()?;
    let vector = meaning.map(|meaning| meaning.passages);
    let described = search.best(&apis::stems(query), vector, request.top, f32::MIN)?;

    let mut notes = gaps(call, search);
    notes.extend(request.essence.is_cut.then_some(Note::QueryCut));
    notes.extend(call.library.faults());
    notes.extend(model.is_none().then_some(Note::NoModel));
    notes.push(if described.iter().any(|api| api.is_of_other_version) {
        call.target
            .note_for_passages(true, call.library.newest_stable())
    } else {
        call.target.note()
    });
    let notes_size: usize = notes.iter().map(|note| note.to_string().len() + 2).sum();
    Ok(Results {
        results: hits(&described, size.saturating_sub(notes_size)),
        notes,
    })
}

/// What a search in the scope `API` could not read.
pub fn gaps(call: &Call, search: &ApiSearch) -> Vec<Note> {
    let mut notes = search.gaps.clone();
    let mut unread = call.library.unread();
    if unread.any(|(set, fault)| set.kind == Kind::Api && *fault == Fault::Indexing) {
        notes.push(Note::ApisStillIndexing);
    } else if !search.is_possible() {
        notes.push(Note::NoApisToSearch);
    }
    let sets = search.outdated();
    notes.extend((sets > 0).then_some(Note::ApisOutdated { sets }));
    notes
}

/// The APIs that surely meet the need of a default search, which has found this many pages.
pub fn among_pages(call: &Call, found: &Found, pages: usize, size: usize) -> Vec<Hit> {
    let request = &found.request;
    let stems = apis::stems(&request.essence.text);
    let is_need = (MIN_STEMS_OF_NEED..=MAX_STEMS_OF_NEED).contains(&stems.len());
    let free = request.top.saturating_sub(pages);
    let places = free.max(request.top / PLACES_FOR_ONE_API);
    let is_wanted = request.scope.is_default && is_need && found.upgrade.is_none() && places > 0;
    let Some(meaning) = found.meaning.as_ref().filter(|_| is_wanted) else {
        return Vec::new();
    };
    let top = places.min(MAX_AMONG_PAGES);
    let described = ApiSearch::at_hand(call).best(&stems, Some(meaning.passages), top, SURE_SCORE);
    let room = if pages == 0 {
        size / 2
    } else {
        size / PLACES_FOR_ONE_API
    };
    // The pages answer without them, so a damaged set of APIs must not fail the search.
    hits(&described.unwrap_or_default(), room)
}

/// The prefixes of the URLs of the APIs that a caller may read.
pub fn prefixes(call: &Call) -> Vec<String> {
    let sets = call.library.numbered_apis();
    sets.map(|(_, set)| urls::key(&set.base_url)).collect()
}

/// As many as fit in `size` bytes. Each shows more than one declaration only within an even share of that.
fn hits(described: &[Described], size: usize) -> Vec<Hit> {
    let share = size / described.len().max(1);
    let mut left = size;
    let mut hits = Vec::new();
    for api in described {
        let mut forms = (2..=MAX_DECLARATIONS).rev().map(|shown| hit(api, shown));
        let fuller = forms.find(|hit| hit.size() <= share);
        let hit = fuller.unwrap_or_else(|| hit(api, 1));
        if hit.size() <= left {
            left -= hit.size();
            hits.push(hit);
        }
    }
    hits
}

fn hit(api: &Described, max_declarations: usize) -> Hit {
    let shown = max_declarations.min(api.declarations.len());
    let mut lines = api.declarations[..shown].to_vec();
    let left_out = api.declarations.len() - shown;
    if left_out > 0 {
        lines.push(format!("// and {left_out} more: see lookup_dotnet_api"));
    }
    // A later paragraph may be a list or code, which cannot be cut just anywhere.
    let summary = shorten(api.summary.lines().next().unwrap_or_default(), MAX_SUMMARY);
    let code = markdown::fenced("csharp", &lines.join("\n"));
    let ranked = &api.ranked;
    Hit {
        title: api.title.clone(),
        url: api.url.clone(),
        snippet: format!("{summary}\n\n{code}").trim().to_owned(),
        source: Origin::Library,
        provenance: api.provenance.clone(),
        section_url: None,
        explanation: vec![
            ("meaning".into(), ranked.meaning),
            ("keywords".into(), ranked.keywords),
            ("everyday".into(), ranked.prior),
        ],
    }
}
