//! How page URLs are compared.

pub const LEARN: &str = "https://learn.microsoft.com";
pub const ASPIRE: &str = "https://aspire.dev";

/// Whether a path segment is a locale, such as `en-us` or `sr-latn-rs`.
pub fn is_locale(segment: &str) -> bool {
    let letters =
        |part: &str, len| part.len() == len && part.bytes().all(|b| b.is_ascii_alphabetic());
    match segment.split('-').collect::<Vec<_>>()[..] {
        [language, region] => letters(language, 2) && letters(region, 2),
        [language, script, region] => {
            letters(language, 2) && matches!(script, "latn" | "cyrl") && letters(region, 2)
        }
        _ => false,
    }
}

/// The identity of a page: its absolute URL in lower case, without Learn's locale, query, fragment or
/// extension. It ends in `/`, so that a folder's key is a prefix of exactly the pages under it.
pub fn key(url: &str) -> String {
    // A search makes dozens of keys, and nearly all are of plain URLs.
    let is_plain = url.bytes().fold(true, |is_plain, byte| {
        is_plain & (b'&'..0x7f).contains(&byte) & (byte != b'?')
    });
    let url = if is_plain {
        url.to_ascii_lowercase()
    } else {
        let url = url.split(['?', '#']).next().unwrap_or_default();
        percent_encoding::percent_decode_str(url)
            .decode_utf8_lossy()
            .to_lowercase()
    };
    let url = url.trim_end_matches('/');
    let url = url.strip_suffix(".md").unwrap_or(url);
    let url = url.strip_suffix("/index").unwrap_or(url);
    match url
        .strip_prefix(LEARN)
        .and_then(|path| path.strip_prefix('/'))
    {
        Some(path) => match path.split_once('/').unwrap_or((path, "")) {
            (locale, "") if is_locale(locale) => format!("{LEARN}/"),
            (locale, rest) if is_locale(locale) => format!("{LEARN}/{rest}/"),
            _ => format!("{url}/"),
        },
        None => format!("{url}/"),
    }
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
    let locale = if path.split('/').nth(1).is_some_and(is_locale) {
        ""
    } else {
        "/en-us"
    };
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
}
