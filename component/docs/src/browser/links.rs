//! Decides where a document's link leads.

use crate::call::Call;
use crate::text::address::address;
use crate::tools::{fetch, lookup};
use index::dotnet::package_url::Named;
use index::dotnet::urls;
use url::Url;

/// What becomes of a link.
pub enum Destination {
    /// This server can read the page, so it opens in the reader.
    Reader(Url),
    /// A page of Learn or aspire.dev that the library lacks, on a server that is offline.
    Offline(Url),
    /// Any other page of the web.
    Web(Url),
    /// Nowhere that is safe or that exists. Only the link's text is shown.
    Nowhere,
}

/// `target` is as the document wrote it, and `base` is the document's own URL.
pub fn resolve(call: &Call, base: Option<&Url>, target: &str) -> Destination {
    let Some(url) = safe_url(base, target) else {
        return Destination::Nowhere;
    };
    let is_on_web = url.scheme() != "docs";
    let is_public = urls::is_public(url.as_str());
    let is_package = Named::parse(url.as_str()).is_some();
    let can_read = (is_public && call.may_ask_learn)
        || (is_package && (call.may_ask_learn || !is_on_web))
        || fetch::is_stored(call, url.as_str())
        || lookup::has_page_at(call, &url);
    if can_read {
        Destination::Reader(url)
    } else if is_public {
        Destination::Offline(url)
    } else if is_on_web {
        Destination::Web(url)
    } else {
        Destination::Nowhere
    }
}

/// The absolute URL, if it is of the web or of the library.
fn safe_url(base: Option<&Url>, target: &str) -> Option<Url> {
    let url = Url::options().base_url(base).parse(target).ok()?;
    if !matches!(url.scheme(), "https" | "http" | "docs") || !url.has_host() {
        return None;
    }
    address(url.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_of_the_web_and_the_library_are_safe() {
        let base = Url::parse("docs://team/a/b").ok();
        for (target, expected) in [
            ("c", Some("docs://team/a/c")),
            ("#top", Some("docs://team/a/b#top")),
            ("https://example.com/x", Some("https://example.com/x")),
            ("javascript:run()", None),
            (" JaVa\tScRiPt://a/%0arun()", None),
            ("data:text/html,hello", None),
            ("file:///etc/hosts", None),
        ] {
            let url = safe_url(base.as_ref(), target);
            assert_eq!(url.as_ref().map(Url::as_str), expected, "{target}");
        }
    }
}
