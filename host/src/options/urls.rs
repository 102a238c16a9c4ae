//! URLs that a user gives.

use crate::usage::Usage;
use anyhow::{Result, bail};
use url::Url;

/// Parses an `http` or `https` URL. Anything else is a [`Usage`] error.
pub fn web_url(text: &str) -> Result<Url> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => bail!(Usage(format!(
            "`{text}` is not a URL like https://example.com/"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn web_urls_are_normalised() {
        let cases = [
            (" https://Example.com ", "https://example.com/"),
            ("http://localhost:80/a", "http://localhost/a"),
        ];
        for (text, expected) in cases {
            assert_eq!(web_url(text).unwrap().as_str(), expected);
        }
    }

    #[test]
    fn other_text_is_a_usage_error() {
        for text in ["", "example.com", "ftp://example.com/", "https://"] {
            assert!(web_url(text).unwrap_err().is::<Usage>(), "{text}");
        }
    }
}
