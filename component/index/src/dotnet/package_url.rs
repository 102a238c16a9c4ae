//! The addresses of a package's own pages. Each of these names Polly 8.4.0:
//!
//! ```text
//! nuget:Polly@8.4.0
//! https://www.nuget.org/packages/Polly/8.4.0#readme-body-tab
//! docs://packages/polly/8.4.0/
//! ```

/// What the URL of every package's page starts with.
pub const BASE: &str = "docs://packages/";
const SCHEME: &str = "nuget:";
const GALLERY: &str = "nuget.org/packages/";
/// NuGet's own limits.
const MAX_ID: usize = 100;
const MAX_VERSION: usize = 64;

/// A package, as someone named it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Named<'a> {
    /// Its id, in any case.
    pub id: &'a str,
    /// `None` leaves the choice to whoever answers.
    pub version: Option<&'a str>,
}

/// The URL of a package's front page, which those of its other pages start with.
pub fn front_page(id: &str, version: &str) -> String {
    format!("{BASE}{id}/{version}/").to_lowercase()
}

/// Whether a text can be a package's id.
pub fn is_id(text: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_part = |part: &str| !part.is_empty() && part.chars().all(is_word);
    text.len() <= MAX_ID && text.split(['.', '-']).all(is_part)
}

/// Whether a text can be a package's version.
pub fn is_version(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '-';
    text.len() <= MAX_VERSION
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(is_allowed)
}

impl<'a> Named<'a> {
    /// `None` if the text is no address of a front page. What it names may still not be [valid](Self::is_valid).
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = text.split(['?', '#']).next()?;
        if let Some(rest) = after(text, SCHEME) {
            return Some(Self::split(rest.trim(), '@'));
        }
        let on_web = after(text, "https://").or_else(|| after(text, "http://"));
        let on_web = on_web.unwrap_or(text);
        let on_web = after(on_web, "www.").unwrap_or(on_web);
        let in_gallery = after(on_web, GALLERY);
        let path = in_gallery.or_else(|| after(text, BASE))?;
        let named = Self::split(path.trim_end_matches('/'), '/');
        // Without a version, it may be a page of a team's set that is called `packages`.
        let is_whole = in_gallery.is_some() || named.version.is_some();
        (is_whole && named.is_valid()).then_some(named)
    }

    fn split(text: &'a str, separator: char) -> Self {
        let mut parts = text.splitn(2, separator);
        Self {
            id: parts.next().unwrap_or_default(),
            version: parts.next(),
        }
    }

    /// Whether NuGet would allow its id and version.
    pub fn is_valid(&self) -> bool {
        is_id(self.id) && self.version.is_none_or(is_version)
    }
}

fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_front_page_has_several_addresses() {
        for (text, expected) in [
            ("nuget:A.B", Some(("A.B", None))),
            ("NuGet:A@1.0-rc.1#x", Some(("A", Some("1.0-rc.1")))),
            ("https://www.nuget.org/packages/A/", Some(("A", None))),
            ("nuget.org/packages/A/1.0?x=y", Some(("A", Some("1.0")))),
            ("docs://packages/a/1.0/", Some(("a", Some("1.0")))),
            ("docs://packages/a/1.0/examples/b", None),
            ("https://nuget.org.example/packages/A", None),
            ("https://www.nuget.org/packages?q=a", None),
        ] {
            let named = Named::parse(text).map(|named| (named.id, named.version));
            assert_eq!(named, expected, "{text}");
        }
    }

    #[test]
    fn a_path_is_no_id_or_version() {
        for text in [
            "nuget:",
            "nuget:..",
            "nuget:a/b",
            "nuget:a@",
            "nuget:a@1/..",
        ] {
            assert!(!Named::parse(text).unwrap().is_valid(), "{text}");
        }
    }
}
