//! How page URLs are compared. The spellings of one page share a key:
//!
//! ```text
//! https://learn.microsoft.com/es-es/EF/Core/
//! https://learn.microsoft.com/ef/core/index.md?view=x#y   ->   https://learn.microsoft.com/ef/core/
//! ```

/// The origin of Microsoft Learn.
pub const LEARN: &str = "https://learn.microsoft.com";
/// The origin of Aspire's own site.
pub const ASPIRE: &str = "https://aspire.dev";

/// Whether a path segment is a locale, such as `en-us` or `sr-latn-rs`.
pub fn is_locale(segment: &str) -> bool {
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|b| b.is_ascii_alphabetic());
    let parts: Vec<&str> = segment.split('-').collect();
    match parts[..] {
        [language, region] | [language, "latn" | "cyrl", region] => {
            is_code(language) && is_code(region)
        }
        _ => false,
    }
}

/// The identity of a page: its absolute URL in lower case, without Learn's locale, query, fragment or
/// extension. It ends in `/`, so that a folder's key is a prefix of exactly the pages under it.
pub fn key(url: &str) -> String {
    let lower = decoded_lower_case(url);
    let url = lower.trim_end_matches('/');
    let url = url.strip_suffix(".md").unwrap_or(url);
    let url = url.strip_suffix("/index").unwrap_or(url);
    match path_after_locale(url) {
        Some("") => format!("{LEARN}/"),
        Some(path) => format!("{LEARN}/{path}/"),
        None => format!("{url}/"),
    }
}

/// A URL without its query or fragment, percent-decoded and in lower case.
fn decoded_lower_case(url: &str) -> String {
    // A search makes dozens of keys, and nearly all are of plain URLs. `#` and `%` come before `&`.
    let is_plain_byte = |byte: u8| (b'&'..0x7f).contains(&byte) & (byte != b'?');
    let mut is_plain = true;
    for byte in url.bytes() {
        is_plain &= is_plain_byte(byte);
    }
    if is_plain {
        return url.to_ascii_lowercase();
    }
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    decoded.to_lowercase()
}

/// `None` unless the URL is on Learn and has a locale.
fn path_after_locale(url: &str) -> Option<&str> {
    let path = url.strip_prefix(LEARN)?.strip_prefix('/')?;
    let (first_segment, rest) = path.split_once('/').unwrap_or((path, ""));
    is_locale(first_segment).then_some(rest)
}

/// Whether a URL is on one of the two public documentation sites.
pub fn is_public(url: &str) -> bool {
    let key = key(url);
    [LEARN, ASPIRE].iter().any(|site| {
        key.strip_prefix(site)
            .is_some_and(|path| path.starts_with('/'))
    })
}

/// Gives a rooted Learn path its host and, unless it has one, the English locale.
pub fn on_learn(path: &str) -> String {
    let has_locale = path.split('/').nth(1).is_some_and(is_locale);
    let locale = if has_locale { "" } else { "/en-us" };
    format!("{LEARN}{locale}{path}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_page_share_a_key() {
        for path in [
            "/en-us/ef/core",
            "/es-es/EF/Core/",
            "/ef/core/index.md?view=x#y",
            "/ef/%63ore",
        ] {
            assert_eq!(key(&format!("{LEARN}{path}")), format!("{LEARN}/ef/core/"));
        }
    }

    #[test]
    fn a_look_alike_host_is_not_public() {
        assert!(is_public("https://aspire.dev/get-started/"));
        assert!(!is_public(
            "https://learn.microsoft.com.example.com/dotnet/"
        ));
    }

    #[test]
    fn a_locale_is_a_language_and_a_region() {
        for segment in ["en-us", "ES-es", "sr-latn-rs"] {
            assert!(is_locale(segment), "{segment}");
        }
        for segment in ["", "ef", "ef-core", "sr-abcd-rs", "e1-us"] {
            assert!(!is_locale(segment), "{segment}");
        }
    }
}
