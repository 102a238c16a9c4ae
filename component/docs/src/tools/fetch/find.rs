//! Decides where a page is read from. The first of these that has it answers:
//!
//! ```text
//! 1. The library, if its copy is fresh, whole, in English, and for the wanted version.
//! 2. The site, unless the URL is not public or names a private API.
//! 3. The library's copy, whatever its age.
//! 4. For an API's URL, a reference page made from an API set.
//! ```

use super::stored;
use crate::call::Call;
use crate::sources::learn::{FULL_WAIT, SHORT_WAIT};
use crate::target::Target;
use crate::text::address::address;
use crate::text::document::{Document, PageNote};
use crate::text::locale;
use crate::tools::lookup;
use index::dotnet::urls;
use mcp::tool::Failure;
use url::Url;

/// `view` is the one in the URL, unless an argument outranks it.
pub fn document(
    call: &Call,
    url: &Url,
    target: &Target,
    view: Option<&str>,
) -> Result<Document, Failure> {
    let stored = stored::look_up(call, url.as_str(), target)?;
    let is_public = urls::is_public(url.as_str());
    let is_english = locale::of_url(url).is_none_or(|locale| locale.starts_with("en-"));
    let copy = match stored.copy {
        Some(copy) if !is_public || (copy.is_current && is_english) => return Ok(copy.document),
        copy => copy.map(|copy| copy.document),
    };

    if !is_public {
        let reason = "it is not in the library, and only learn.microsoft.com and aspire.dev are read from the web";
        return lookup::page_at(call, url, target).ok_or_else(|| cannot_read(url, reason));
    }
    if lookup::names_private_api(call, url) && call.may_ask_learn {
        let reason = "it is not in the library, and was not asked of Microsoft Learn, since it names something private";
        return lookup::page_at(call, url, target).ok_or_else(|| cannot_read(url, reason));
    }

    let wait = if copy.is_some() {
        SHORT_WAIT
    } else {
        FULL_WAIT
    };
    let site_failure = match call.learn.page(url, target, view, wait) {
        Ok(document) => return Ok(document),
        Err(error) => error.of_site(),
    };

    // Learn knows its own moves better, so where the library says that a page went is a last resort.
    let moved_to = address(&stored.final_url).filter(|moved_to| moved_to != url);
    let last_known_url = moved_to.as_ref().unwrap_or(url);
    let Some(mut document) = copy.or_else(|| lookup::page_at(call, last_known_url, target)) else {
        let library_failure = match moved_to {
            Some(moved_to) => format!("it has moved to {moved_to}, which is not in the library"),
            None => "it is not in the library".into(),
        };
        return Err(cannot_read(
            url,
            &format!("{library_failure}, and {site_failure}"),
        ));
    };
    if call.may_ask_learn {
        document.notes.push(PageNote::LibraryCopy {
            reason: site_failure,
        });
    }
    Ok(document)
}

fn cannot_read(url: &Url, reason: &str) -> Failure {
    Failure::Unavailable(format!(
        "{url:.300} cannot be read: {reason}. Use search_dotnet_docs to find a page on the subject."
    ))
}
