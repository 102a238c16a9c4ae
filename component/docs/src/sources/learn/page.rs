//! Gets pages, as Markdown or as HTML, and brings them into the library's dialect.

use super::client::{Client, Deadline, Fetched, Get};
use super::error::Error;
use super::{fallback, markdown_page};
use crate::target::{Target, Version};
use crate::text::address::parameter;
use crate::text::anchors;
use crate::text::document::{Document, PageNote};
use crate::text::html::{self, Article};
use crate::text::locale::{self, ENGLISH};
use index::dotnet::urls::{self, LEARN};
use index::markdown::{self, Link};
use mcp::platform::{self, EXPECT};
use url::{Position, Url};

/// A real page names its canonical URL, in either form.
const EXPECT_PAGE: (&str, &str) = (EXPECT, "canonical");
const PREFER_MARKDOWN: &[(&str, &str)] =
    &[("accept", "text/markdown, text/html;q=0.5"), EXPECT_PAGE];
const PREFER_HTML: &[(&str, &str)] = &[("accept", "text/html, text/markdown;q=0.5"), EXPECT_PAGE];
const BYTE_ORDER_MARK: char = '\u{feff}';

/// One result for each URL, in order.
pub fn get_all(
    client: &Client,
    urls: &[Url],
    target: &Target,
    view: Option<&str>,
    deadline: Deadline,
) -> Vec<Result<Document, Error>> {
    let gets = urls.iter().map(|url| request(url, target, view)).collect();
    let mut replies = client.get_all(gets, deadline);
    ask_in_own_families(client, &mut replies, deadline);
    replies
        .into_iter()
        .map(|fetched| document(&fetched?, target))
        .collect()
}

/// Asks again for each API that fell back to another product's view. If that fails, the first reply stays.
fn ask_in_own_families(
    client: &Client,
    replies: &mut [Result<Fetched, Error>],
    deadline: Deadline,
) {
    let mut places = Vec::new();
    let mut gets = Vec::new();
    for (place, reply) in replies.iter().enumerate() {
        if let Ok(fetched) = reply
            && let Some(url) = fallback::second_url(&fetched.url)
        {
            places.push(place);
            gets.push(Get {
                url,
                headers: PREFER_HTML,
            });
        }
    }
    if gets.is_empty() {
        return;
    }
    for (place, reply) in places.into_iter().zip(client.get_all(gets, deadline)) {
        if reply.is_ok() {
            replies[place] = reply;
        }
    }
}

/// The pages that are missing in their locales are then tried in English, side by side as well.
pub fn get_all_or_english(
    client: &Client,
    urls: &[Url],
    target: &Target,
    view: Option<&str>,
    deadline: Deadline,
) -> Vec<Result<Document, Error>> {
    let mut results = get_all(client, urls, target, view, deadline);

    let mut untranslated = Vec::new();
    let mut english_urls = Vec::new();
    for (place, url) in urls.iter().enumerate() {
        if matches!(results[place], Err(Error::NotFound))
            && let Some(english) = in_english(url)
        {
            untranslated.push(place);
            english_urls.push(english);
        }
    }
    let english_pages = get_all(client, &english_urls, target, view, deadline);
    for (place, result) in untranslated.into_iter().zip(english_pages) {
        results[place] = result;
    }
    results
}

/// The English page, for a URL in another locale.
fn in_english(url: &Url) -> Option<Url> {
    let locale = locale::of_url(url).filter(|locale| locale != ENGLISH)?;
    let after_locale = &url.path()[1 + locale.len()..];
    url.join(&format!("/{ENGLISH}{after_locale}")).ok()
}

fn request(pasted: &Url, target: &Target, pasted_view: Option<&str>) -> Get {
    let key = urls::key(pasted.as_str());
    let mut url = pasted.clone();
    if key.starts_with(LEARN) && locale::of_url(pasted).is_none() {
        url.set_path(&format!("/{ENGLISH}{}", pasted.path()));
    }

    // Nothing else of a pasted query is sent, since it is tracking at best.
    url.set_query(None);
    let view = match pasted_view {
        Some(view) => Some(view.to_owned()),
        None if target.is_chosen => target.for_page(&key).view(&key),
        None => None,
    };
    if let Some(view) = view {
        url.query_pairs_mut().append_pair("view", &view);
    }

    // Only an API page's HTML says which signature is for which version.
    let is_api = url.path().contains("/dotnet/api/");
    let headers = if is_api { PREFER_HTML } else { PREFER_MARKDOWN };
    Get { url, headers }
}

fn document(fetched: &Fetched, target: &Target) -> Result<Document, Error> {
    let url = &fetched.url;
    let mut notes = Vec::new();
    let mut version = target.for_page(url.as_str());
    if let Some(asked) = parameter(url, "viewFallbackFrom")
        && let Some(given) = parameter(url, "view")
    {
        version = Version::parse(&given).unwrap_or(version);
        notes.push(if fallback::shows_absence(&asked, &given) {
            PageNote::OtherView { asked, given }
        } else {
            PageNote::OtherFamily { asked, given }
        });
    }

    let article = article(fetched, version, &mut notes)?;
    if article.markdown.trim().is_empty() {
        return Err(Error::NotFound);
    }
    let all_versions = markdown::tidy(&with_absolute_links(&article.markdown, url));
    let (markdown, other_version) = anchors::select(version, &all_versions, &article.versions);
    notes.extend(other_version.map(|given| PageNote::OtherVersion {
        wanted: version,
        given,
    }));

    let mut provenance = fetched.provenance().to_string();
    if let Some(date) = article.updated {
        provenance += &format!("; page updated {date:.10}");
    }
    Ok(Document {
        url: url[..Position::AfterQuery].into(),
        markdown,
        provenance,
        notes,
    })
}

/// Reads the body in whichever form the site chose.
fn article(
    fetched: &Fetched,
    version: Version,
    notes: &mut Vec<PageNote>,
) -> Result<Article, Error> {
    let body = String::from_utf8_lossy(fetched.reply.body()).replace('\r', "");
    let body = body.trim_start_matches(BYTE_ORDER_MARK);
    let media_type = platform::header(&fetched.reply, "content-type");
    if media_type.contains("html") {
        let site = fetched.provenance().site;
        html::article(body, site, version).ok_or(Error::Unexpected("a documentation page"))
    } else if media_type.starts_with("text/") {
        Ok(markdown_page::article(body, notes))
    } else {
        Err(Error::Unexpected("text"))
    }
}

fn with_absolute_links(page: &str, base: &Url) -> String {
    let resolve = |destination: &str, _: &str| {
        let url = base.join(destination).ok();
        Link {
            url: url
                .filter(|url| url.scheme() != "javascript")
                .map(Into::into),
            ..Link::default()
        }
    };
    let (edits, _) = markdown::link_edits(page, resolve);
    markdown::apply(page, edits)
}
