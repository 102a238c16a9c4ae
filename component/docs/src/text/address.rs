//! Reads a URL as people paste it.
//!
//! ```text
//! <http://docs.microsoft.com/ef/core>  ->  https://learn.microsoft.com/ef/core
//! /dotnet/csharp                       ->  https://learn.microsoft.com/dotnet/csharp
//! www.aspire.dev/get-started           ->  https://aspire.dev/get-started
//! ```

use index::dotnet::urls::LEARN;
use url::Url;

/// Stands for Learn's host in the URL of the guide topic that points to a page.
pub const GUIDE_URL: &str = "docs://guide";

/// What a pasted URL may come wrapped in.
pub const WRAPPING: [char; 6] = ['<', '>', '"', '\'', '`', ' '];

/// A URL as people paste it, made canonical.
pub fn address(pasted: &str) -> Option<Url> {
    let mut url = absolute(pasted.trim_matches(WRAPPING))?;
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

fn absolute(text: &str) -> Option<Url> {
    if text.starts_with('/') {
        Url::parse(LEARN).ok()?.join(text).ok()
    } else if text.contains("://") {
        Url::parse(text).ok()
    } else {
        Url::parse(&format!("https://{text}")).ok()
    }
}

/// The value of the first parameter of this name in a URL's query.
pub fn parameter(url: &Url, name: &str) -> Option<String> {
    let (_, value) = url.query_pairs().find(|(found, _)| found == name)?;
    Some(value.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_urls_become_canonical() {
        for (pasted, canonical) in [
            ("/ef/core", "https://learn.microsoft.com/ef/core"),
            (
                "<http://docs.microsoft.com/ef>",
                "https://learn.microsoft.com/ef",
            ),
            ("`www.aspire.dev/start`", "https://aspire.dev/start"),
            ("http://www.example.com/a", "http://www.example.com/a"),
            ("docs://guide/ef/core", "docs://guide/ef/core"),
        ] {
            assert_eq!(address(pasted).unwrap().as_str(), canonical);
        }
    }

    #[test]
    fn prose_is_not_a_url() {
        assert_eq!(address(""), None);
        assert_eq!(address("not a url"), None);
    }
}
