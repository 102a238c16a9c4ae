//! `fetch_dotnet_doc`: finds a page in the library or on the web, and gives the part that was asked for.

use crate::library::provenance;
use crate::version::{Target, Version};
use crate::{Call, Failure, api, checked, learn, paging, unreadable};
use index::manifest::{Kind, Set};
use index::pages::PageSet;
use index::urls::{self, LEARN};
use url::Url;

/// Stands for Learn's host in the URL of the guide topic that points to a page.
pub const GUIDE_URL: &str = "docs://guide";
const MAX_MOVES: usize = 5;

/// A whole page, for one version.
pub struct Document {
    pub url: String,
    pub markdown: String,
    pub provenance: String,
    pub notes: Vec<String>,
}

impl Document {
    pub fn header(&self, target: &Target) -> String {
        format!(
            "URL: {}\nSource: {}\n{}",
            self.url,
            self.provenance,
            [&[target.note()], &self.notes[..]].concat().join("\n")
        )
    }
}

/// A URL as people paste it, made canonical.
pub fn address(pasted: &str) -> Option<Url> {
    let pasted = pasted.trim_matches(['<', '>', '"', '\'', '`', ' ']);
    let mut url = match pasted {
        rooted if rooted.starts_with('/') => Url::parse(LEARN).ok()?.join(rooted),
        bare if !bare.contains("://") => Url::parse(&format!("https://{bare}")),
        whole => Url::parse(whole),
    }
    .ok()?;
    let host = match url.host_str()?.trim_start_matches("www.") {
        "learn.microsoft.com" | "docs.microsoft.com" => "learn.microsoft.com",
        "aspire.dev" => "aspire.dev",
        _ => return Some(url),
    };
    url.set_host(Some(host)).ok()?;
    if url.scheme() == "http" {
        url.set_scheme("https").ok()?;
    }
    Some(url)
}

impl Call<'_> {
    pub fn fetch(
        &self,
        url: &str,
        section: Option<&str>,
        page: Option<u32>,
    ) -> Result<String, Failure> {
        let pasted = checked("url", url)?;
        let url = address(pasted).ok_or_else(|| {
            Failure::Invalid(format!(
                "`{pasted:.200}` is not a URL. Give one from a search result."
            ))
        })?;
        let section = section.filter(|section| !section.trim().is_empty());
        section
            .map(|section| checked("section", section))
            .transpose()?;
        let mut target = self.target.clone();
        let view = url
            .query_pairs()
            .find(|(name, _)| name == "view")
            .map(|(_, view)| view.into_owned());
        let view = view.filter(|_| !target.is_argument);
        if view.as_deref().and_then(Version::parse).is_some() {
            target = Target::choose(&[(view.as_deref(), "the URL's `view`")], None, 0)?;
        }
        let mut document = self.document(&url, &target, view.as_deref())?;
        let moved_to = document
            .url
            .split_once('#')
            .map(|(_, fragment)| fragment.to_owned());
        let fragment = url
            .fragment()
            .map(|fragment| {
                percent_encoding::percent_decode_str(fragment)
                    .decode_utf8_lossy()
                    .into_owned()
            })
            .or(moved_to);
        let whole = document.markdown.as_str();
        let text = match (section, fragment.filter(|fragment| !fragment.is_empty())) {
            (Some(section), _) => paging::section(whole, section)
                .ok_or_else(|| paging::no_such_section(whole, section))?,
            (None, Some(fragment)) => paging::section(whole, &fragment).unwrap_or_else(|| {
                document.notes.push(format!(
                    "No heading has the anchor `{fragment:.80}`, so this is the whole page."
                ));
                whole
            }),
            (None, None) => whole,
        };
        paging::reply(
            &document.header(&target),
            text,
            page.unwrap_or(1) as usize,
            "the same arguments",
        )
    }

    fn document(
        &self,
        url: &Url,
        target: &Target,
        view: Option<&str>,
    ) -> Result<Document, Failure> {
        let missing = |reason: &str| {
            Failure::Unavailable(format!(
                "{url:.300} cannot be read: {reason}. Use search_dotnet_docs to find a page on the subject."
            ))
        };
        let (mut local, moved) = self.local(url.as_str(), target)?;
        // Learn knows its own moves better, so where the library says that a page went is a last resort.
        let moved = address(&moved).filter(|moved| moved != url);
        if !urls::is_public(url.as_str()) {
            let reason = "it is not in the library, and only learn.microsoft.com and aspire.dev are read from the web";
            return local
                .map(|(document, _)| document)
                .or_else(|| self.api_document(url, target))
                .ok_or_else(|| missing(reason));
        }
        let is_english = learn::locale_of(url).is_none_or(|locale| locale.starts_with("en-"));
        if let Some((document, _)) = local.take_if(|(_, is_current)| *is_current && is_english) {
            return Ok(document);
        }
        let is_private_api = api::id_in(&urls::key(url.as_str()), &self.library)
            .is_some_and(|slug| !self.may_send_slug(&slug));
        if is_private_api && self.may_ask_learn {
            let reason = "it is not in the library, and was not asked of Microsoft Learn, since it names something private";
            return self
                .api_document(url, target)
                .ok_or_else(|| missing(reason));
        }
        let wait = if local.is_some() {
            learn::SHORT_WAIT
        } else {
            learn::FULL_WAIT
        };
        let error = match self.docs.learn.page(url, target, view, wait) {
            Ok(document) => return Ok(document),
            Err(error) => error,
        };
        let copy = local
            .map(|(document, _)| document)
            .or_else(|| self.api_document(moved.as_ref().unwrap_or(url), target));
        let place = moved.map_or("it is not in the library".into(), |moved| {
            format!("it has moved to {moved}, which is not in the library")
        });
        let mut document =
            copy.ok_or_else(|| missing(&format!("{place}, and {}", error.of_site())))?;
        if self.may_ask_learn {
            document.notes.push(format!(
                "This is the library's copy, since {}.",
                error.of_site()
            ));
        }
        Ok(document)
    }

    /// The library's copy of a page, and whether it is fresh and has the wanted version; then its URL after any moves.
    fn local(
        &self,
        url: &str,
        target: &Target,
    ) -> Result<(Option<(Document, bool)>, String), Failure> {
        let mut url = url.to_owned();
        for moves in 0..MAX_MOVES {
            let key = urls::key(&url);
            let (key, kind) = match key
                .strip_prefix(GUIDE_URL)
                .filter(|path| path.starts_with('/'))
            {
                Some(path) => (format!("{LEARN}{path}"), Kind::Guide),
                None => (key, Kind::Pages),
            };
            let sets = || {
                self.library.pages().filter(|(set, _)| {
                    set.kind == kind && key.starts_with(&urls::key(&set.base_url))
                })
            };
            let holders =
                sets().filter_map(|(set, pages)| Some((set, pages, pages.page_at(&key).ok()??)));
            if let Some((set, pages, page)) = holders.max_by_key(|(set, ..)| set.date) {
                // `x.md` and `x/index.md` are two pages with one key, which only the slash tells apart.
                let is_folder = |next| {
                    pages
                        .card(next)
                        .is_ok_and(|card| urls::key(&card.url) == key)
                        && url
                            .split(['?', '#'])
                            .next()
                            .is_some_and(|path| path.ends_with('/') || path.ends_with("/index"))
                };
                let page = page + u32::from(page + 1 < pages.pages() && is_folder(page + 1));
                let mut document = self.stored(set, pages, page, target).map_err(unreadable)?;
                let is_current = self.is_fresh(set) && document.notes.is_empty();
                if moves > 0 {
                    document.url += url.find('#').map_or("", |at| &url[at..]);
                    document
                        .notes
                        .push("The page has moved to this URL.".into());
                }
                return Ok((Some((document, is_current)), url));
            }
            match sets()
                .find_map(|(_, pages)| pages.redirect(&key).ok()?)
                .and_then(|to| address(&to))
            {
                Some(to) => url = to.into(),
                None => break,
            }
        }
        Ok((None, url))
    }

    pub(crate) fn stored(
        &self,
        set: &Set,
        pages: &PageSet,
        page: u32,
        target: &Target,
    ) -> index::file::Result<Document> {
        let card = pages.card(page)?;
        let mut stored = pages.text(&card);
        let contents = stored.contents()?;
        let text = stored.markdown(0..contents.len)?;
        let provenance = provenance(set, self.now());
        if set.kind == Kind::Guide {
            let markdown = format!(
                "# {}\n\n{text}\nMicrosoft's page on this subject: {}\n",
                contents.title, card.url
            );
            return Ok(Document {
                url: urls::key(&card.url).replace(LEARN, GUIDE_URL),
                markdown,
                provenance,
                notes: Vec::new(),
            });
        }
        let (markdown, note) = target.for_page(&card.url).select(&text, &card.versions);
        Ok(Document {
            url: card.url,
            markdown,
            provenance,
            notes: note.into_iter().collect(),
        })
    }

    /// A reference page made from an API set.
    fn api_document(&self, url: &Url, target: &Target) -> Option<Document> {
        api::id_in(&urls::key(url.as_str()), &self.library)
            .and_then(|id| self.api_by_id(&id, target))
    }
}
