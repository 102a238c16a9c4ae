//! Between an API's ID and the URL of its reference page, whose last segment is called the slug.
//!
//! ```text
//! System.Collections.Generic.List`1.#ctor  <->  system.collections.generic.list-1.-ctor
//! ```

use super::sets::Api;
use crate::sources::library::View;
use index::dotnet::urls::{self, LEARN};
use index::dotnet::{doc_id, package_url};
use index::format::api::ApiKind;
use index::format::manifest::Kind;
use url::Url;

const OWN_BASE: &str = "docs://api/";
/// Where a package's APIs are, under its front page.
const PACKAGE_APIS: &str = "api/";

/// The URL to show for an API: on Learn, unless its set has a base URL of its own.
pub fn url(api: &Api) -> String {
    let id = api.head.id.as_str();
    if !urls::is_public(&api.set.base_url) {
        return format!("{}{}", api.set.base_url, slug(id));
    }
    match api.head.kind {
        // An enum's values are on its own page.
        ApiKind::EnumValue => doc_id::url(api.owner_id().unwrap_or(id)),
        _ => doc_id::url(id),
    }
}

/// Where the library's own page of any API can be fetched, whatever Learn would say. `borrowed_base` is
/// the [`package_base`] of the package that the call borrowed, if any.
pub fn own_url(api: &Api, borrowed_base: Option<&str>) -> String {
    if let Some(base) = borrowed_base {
        return format!("{base}{}", slug(&api.head.id));
    }
    if api.set.base_url.starts_with(package_url::BASE) {
        return url(api);
    }
    format!("{OWN_BASE}{}", slug(&api.head.id))
}

/// Whether a URL is an [`own_url`] that names no package.
pub fn is_own(url: &Url) -> bool {
    url.as_str().starts_with(OWN_BASE)
}

/// The slug that ends an [`own_url`].
pub fn own_slug(url: &Url) -> String {
    let key = urls::key(url.as_str());
    let mut segments = key.trim_end_matches('/').rsplit('/');
    segments.next().unwrap_or_default().to_owned()
}

/// What the URLs of a borrowed package's APIs start with.
pub fn package_base(id: &str, version: &str) -> String {
    package_url::front_page(id, version) + PACKAGE_APIS
}

/// The package, as `ID@VERSION`, if a URL starts with its [`package_base`].
pub fn package_in(url: &Url) -> Option<String> {
    let path = url.as_str().strip_prefix(package_url::BASE)?;
    let (id, rest) = path.split_once('/')?;
    let (version, rest) = rest.split_once('/')?;
    rest.starts_with(PACKAGE_APIS)
        .then(|| format!("{id}@{version}"))
}

/// An ID as the last segment of a URL.
pub fn slug(id: &str) -> String {
    let url = doc_id::url(id);
    url.rsplit('/').next().unwrap_or_default().into()
}

/// The ID that a slug stands for, in lower case.
pub fn id_of(slug: &str) -> String {
    slug.replace(".-ctor", ".#ctor").replace('-', "`")
}

/// The slug in a URL, if it is that of an API's page.
pub fn slug_in(url: &Url, library: &View) -> Option<String> {
    let key = urls::key(url.as_str());
    let api_sets = library.sets().filter(|set| set.kind == Kind::Api);
    let set_bases = api_sets.map(|set| urls::key(&set.base_url));
    let mut bases = set_bases.chain([format!("{LEARN}/dotnet/api/"), OWN_BASE.into()]);
    let slug = bases.find_map(|base| key.strip_prefix(base.as_str()))?;
    Some(slug.trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::{id_of, slug};

    #[test]
    fn a_slug_leads_back_to_its_id_in_lower_case() {
        for (id, written) in [
            ("System.String", "system.string"),
            ("A.List`1.#ctor", "a.list-1.-ctor"),
        ] {
            assert_eq!(slug(id), written);
            assert_eq!(id_of(written), id.to_lowercase());
        }
    }
}
