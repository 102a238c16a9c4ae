//! Reads a page from the library or the guide, following the moves that the sets record.

use crate::call::Call;
use crate::failure::unreadable;
use crate::sources::library::provenance;
use crate::target::Target;
use crate::text::address::{GUIDE_URL, address};
use crate::text::anchors;
use crate::text::document::{Document, PageNote};
use index::dotnet::urls::{self, LEARN};
use index::format::file;
use index::format::manifest::{Kind, Set};
use index::format::pages::PageSet;
use index::markdown::has_gap;
use mcp::tool::Failure;

const MAX_MOVES: usize = 5;

/// What the library knows of a URL.
pub struct Stored {
    pub copy: Option<StoredCopy>,
    /// The URL after any moves, whether or not the library has the page there.
    pub final_url: String,
}

/// The library's copy of a page.
pub struct StoredCopy {
    pub document: Document,
    /// Its set is fresh, and it has text for the wanted version, with every sample and include.
    pub is_current: bool,
}

/// What the sets say of one URL.
enum Entry<'a> {
    Page(Location<'a>),
    MovedTo(String),
    Absent,
}

struct Location<'a> {
    set: &'a Set,
    pages: &'a PageSet,
    page: u32,
}

pub fn look_up(call: &Call, url: &str, target: &Target) -> Result<Stored, Failure> {
    let mut url = url.to_owned();
    for moves in 0..MAX_MOVES {
        match entry(call, &url) {
            Entry::Page(location) => {
                let mut copy = read(call, &location, target).map_err(unreadable)?;
                if moves > 0 {
                    let fragment = url.find('#').map_or("", |at| &url[at..]);
                    copy.document.url += fragment;
                    copy.document.notes.push(PageNote::Moved);
                }
                return Ok(Stored {
                    copy: Some(copy),
                    final_url: url,
                });
            }
            Entry::MovedTo(next) => url = next,
            Entry::Absent => break,
        }
    }
    Ok(Stored {
        copy: None,
        final_url: url,
    })
}

/// Whether the library has the page, after any moves. This reads none of its text.
pub fn is_stored(call: &Call, url: &str) -> bool {
    let mut url = url.to_owned();
    for _ in 0..MAX_MOVES {
        match entry(call, &url) {
            Entry::Page(_) => return true,
            Entry::MovedTo(next) => url = next,
            Entry::Absent => break,
        }
    }
    false
}

fn entry<'a>(call: &Call<'a>, url: &str) -> Entry<'a> {
    let mut key = urls::key(url);
    let mut kind = Kind::Pages;
    // The guide's topics are stored under the URLs of the pages that they point to.
    if let Some(path) = key.strip_prefix(GUIDE_URL)
        && path.starts_with('/')
    {
        key = format!("{LEARN}{path}");
        kind = Kind::Guide;
    }
    let may_hold = |set: &Set| set.kind == kind && key.starts_with(&urls::key(&set.base_url));
    let sets = || call.library.pages().filter(|(set, _)| may_hold(set));

    let locations = sets().filter_map(|(set, pages)| {
        let page = pages.page_at(&key).ok()??;
        Some(Location { set, pages, page })
    });
    if let Some(mut newest) = locations.max_by_key(|location| location.set.date) {
        newest.page = closest_spelling(&newest, &key, url);
        return Entry::Page(newest);
    }

    let redirect = sets().find_map(|(_, pages)| pages.redirect(&key).ok()?);
    match redirect.as_deref().and_then(address) {
        Some(next) => Entry::MovedTo(next.into()),
        None => Entry::Absent,
    }
}

/// Pages share a key if only a slash or letter case tells their URLs apart, as with `x.md`, `X.md` and
/// `x/index.md`. They follow each other from `first`.
fn closest_spelling(first: &Location, key: &str, url: &str) -> u32 {
    let wanted = url.split(['?', '#']).next().unwrap_or_default();
    let mut closest = None;
    for page in first.page..first.pages.pages() {
        let record = first.pages.record(page).ok();
        let Some(record) = record.filter(|record| urls::key(&record.url) == key) else {
            break;
        };
        if record.url == wanted {
            return page;
        }
        if names_folder(&record.url) == names_folder(url) {
            closest = closest.or(Some(page));
        }
    }
    closest.unwrap_or(first.page)
}

fn names_folder(url: &str) -> bool {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    path.ends_with('/') || path.ends_with("/index")
}

fn read(call: &Call, location: &Location, target: &Target) -> file::Result<StoredCopy> {
    let record = location.pages.record(location.page)?;
    let mut stored = location.pages.text(&record);
    let contents = stored.contents()?;
    let text = stored.markdown(0..contents.len)?;
    let mut provenance = provenance(location.set, call.now);
    call.note_other_version(location.set.package.as_ref(), &mut provenance);
    let is_fresh = call.is_fresh(location.set);

    if location.set.kind == Kind::Guide {
        let title = contents.title;
        let document = Document {
            url: urls::key(&record.url).replace(LEARN, GUIDE_URL),
            markdown: format!(
                "# {title}\n\n{text}\nMicrosoft's page on this subject: {}\n",
                record.url
            ),
            provenance,
            notes: Vec::new(),
        };
        return Ok(StoredCopy {
            document,
            is_current: is_fresh,
        });
    }

    let version = target.for_page(&record.url);
    let (markdown, other_version) = anchors::select(version, &text, &record.versions);
    let is_current = is_fresh && other_version.is_none() && !has_gap(&markdown);
    let document = Document {
        url: record.url,
        markdown,
        provenance,
        notes: Vec::from_iter(other_version.map(|given| PageNote::OtherVersion {
            wanted: version,
            given,
        })),
    };
    Ok(StoredCopy {
        document,
        is_current,
    })
}

#[cfg(test)]
mod tests {
    use super::names_folder;

    #[test]
    fn a_slash_or_index_names_a_folder() {
        for (url, is_folder) in [
            ("docs://own/x/", true),
            ("docs://own/x/index#top", true),
            ("docs://own/x", false),
            ("docs://own/x?from=/", false),
        ] {
            assert_eq!(names_folder(url), is_folder, "{url}");
        }
    }
}
