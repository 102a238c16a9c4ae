//! Reads which versions of .NET a URL, a passage or a query speaks of. EF Core, ASP.NET Core and MAUI are
//! numbered as .NET is.
//!
//! ```text
//! /ef/core/what-is-new/ef-core-7.0/whatsnew    the notes of 7
//! Starting with EF Core 7.0, …                 for 7 and later
//! Prior to .NET 8, …                           for versions before 8
//! ```

use index::dotnet::version::Version;
use index::regex;

/// The longer of two names that end alike comes first.
const PRODUCTS: [&str; 12] = [
    "entity framework core",
    "asp.net core",
    ".net framework",
    ".net maui",
    ".net core",
    "ef core",
    "efcore",
    "netcoreapp",
    "dotnet",
    "maui",
    ".net",
    "net",
];
/// EF 6 and earlier are another product.
const FIRST_BARE_EF: u16 = 7;
/// No number beyond this is a version.
const MAX_MAJOR: u16 = 20;
/// C# 9 came with .NET 5, and each has had one version a year since.
const CSHARP_AHEAD: u16 = 4;
/// How far around a number its product and the words about it are looked for.
const REACH: usize = 48;

#[rustfmt::skip]
const SINCE_BEFORE: [&str; 11] = [
    "introduced in", "added in", "new in", "new to", "starting with", "starting in", "starting from",
    "beginning with", "beginning in", "since", "as of",
];
#[rustfmt::skip]
const SINCE_AFTER: [&str; 9] = [
    "introduce", "adds", "added", "and later", "or later", "and above", "and newer", "or newer", "+",
];
const UNTIL_BEFORE: [&str; 4] = ["prior to", "before", "older than", "earlier than"];
const UNTIL_AFTER: [&str; 4] = ["and earlier", "or earlier", "and older", "and below"];
/// After these, a query names the version that its author has left.
#[rustfmt::skip]
const LEFT_BEHIND: [&str; 9] = [
    "from", "worked on", "worked in", "worked with", "fine on", "fine in", "fine with", "than", "unlike",
];

/// A product's version in a text, with the words around it in lower case.
struct Mention {
    version: Version,
    before: String,
    after: String,
}

fn mentions(text: &str) -> impl Iterator<Item = Mention> {
    let bytes = text.as_bytes();
    let starts_number = move |&at: &usize| {
        bytes[at].is_ascii_digit() && (bytes[at - 1] == b' ' || bytes[at - 1].is_ascii_alphabetic())
    };
    (1..bytes.len())
        .filter(starts_number)
        .filter_map(|at| mention_at(text, at))
}

fn mention_at(text: &str, at: usize) -> Option<Mention> {
    let lead = text[text.floor_char_boundary(at.saturating_sub(REACH))..at].to_lowercase();
    let lead = lead.trim_end();
    let product = PRODUCTS
        .into_iter()
        .chain(["ef"])
        .find(|name| lead.ends_with(name))?;
    let before = &lead[..lead.len() - product.len()];

    let rest = &text[at..text.floor_char_boundary(at + REACH)];
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &rest[..rest.len() - after.len()];
    let family = if product == ".net framework" {
        "framework"
    } else {
        "net"
    };
    let version = Version::parse(&format!("{family}{number}"))?;

    let is_own_word = !before.ends_with(char::is_alphanumeric);
    let is_old_ef = product == "ef" && version.major < FIRST_BARE_EF;
    (is_own_word && !is_old_ef && version.major <= MAX_MAJOR).then(|| Mention {
        version,
        before: before.trim_end().into(),
        after: after.trim_start().to_lowercase(),
    })
}

impl Mention {
    fn follows(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.before.ends_with(phrase))
    }

    fn precedes(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.after.starts_with(phrase))
    }
}

/// The version that the author of a query has: the newest that it names, unless it says that it was left.
pub fn of_query(query: &str) -> Option<Version> {
    let current = mentions(query).filter(|mention| !mention.follows(&LEFT_BEHIND));
    current.map(|mention| mention.version).max()
}

/// The major versions that a text says it is for.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Stated {
    /// The first that has it.
    pub since: Option<u16>,
    /// The first that no longer does.
    pub until: Option<u16>,
}

/// What the first statement of each kind in a text says.
pub fn stated_in(text: &str) -> Stated {
    let mut stated = Stated::default();
    for mention in mentions(text) {
        let major = mention.version.major;
        if mention.follows(&SINCE_BEFORE) || mention.precedes(&SINCE_AFTER) {
            stated.since.get_or_insert(major);
        } else if mention.follows(&UNTIL_BEFORE) {
            stated.until.get_or_insert(major);
        } else if mention.precedes(&UNTIL_AFTER) {
            stated.until.get_or_insert(major + 1);
        } else if mention.follows(&["**tab:"]) {
            stated.since.get_or_insert(major);
        }
    }
    stated
}

/// The major version that a page is the release notes, breaking changes or migration guide of.
pub fn of_page(url: &str) -> Option<u16> {
    let is_notes = ["new/", "notes/", "compatibility/", "migration/"]
        .iter()
        .any(|part| url.contains(part));
    // Aspire has numbers of its own.
    if !is_notes || url.contains("aspire") {
        return None;
    }
    let pattern = regex!(
        r"(?:/ef-core-|new/dotnet-|new/dotnet-core-|notes/aspnetcore-)(\d+)|compatibility/(?:[a-z-]+/)?(\d+)(?:\.\d|/|$)|(?:-to-|new/net)(\d\d?)\d\b|new/csharp-(\d+)"
    );
    let found = pattern.captures(url)?;
    let (group, number) = (1..=4).find_map(|group| Some((group, found.get(group)?)))?;
    let number: u16 = number.as_str().parse().ok()?;
    let major = if group == 4 {
        number.checked_sub(CSHARP_AHEAD)?
    } else {
        number
    };
    (major <= MAX_MAJOR).then_some(major)
}

/// What a page calls a major version.
pub fn name(url: &str, major: u16) -> String {
    if url.contains("/ef/") {
        format!("EF Core {major}")
    } else {
        Version::net(major).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_names_the_version_that_its_author_has() {
        for (query, expected) in [
            ("EF Core 8 bulk update", Some(".NET 8")),
            ("net6.0-windows tray icon", Some(".NET 6")),
            ("ASP.NET Core 3.1 CORS", Some(".NET Core 3.1")),
            (".NET Framework 4.8 TLS", Some(".NET Framework 4.8")),
            ("slow from .NET 6 to .NET 8.", Some(".NET 8")),
            ("login fails, worked on EF Core 6", None),
            ("EF 6 lazy loading", None),
            ("subnet 10 returns 404", None),
            ("ASP.NET Core 502 error", None),
        ] {
            let found = of_query(query).map(|version| version.to_string());
            assert_eq!(found.as_deref(), expected, "{query}");
        }
    }

    #[test]
    fn a_passage_states_where_it_starts_and_ends() {
        for (text, since, until) in [
            ("This feature was introduced in EF Core 7.0.", Some(7), None),
            ("**Tab: EF Core 7.0**", Some(7), None),
            ("**Tab: .NET 5 and earlier**", None, Some(6)),
            (
                "In .NET 8 and later, é. Prior to .NET 8, no.",
                Some(8),
                Some(8),
            ),
            ("**Tab: .NET 5 and earlier**", None, Some(6)),
            ("It was tested on .NET 9.", None, None),
        ] {
            assert_eq!(stated_in(text), Stated { since, until }, "{text}");
        }
    }

    #[test]
    fn release_notes_have_their_version_in_their_url() {
        for (url, expected) in [
            ("/ef/core/what-is-new/ef-core-7.0/whatsnew", Some(7)),
            ("/dotnet/core/whats-new/dotnet-10/libraries", Some(10)),
            ("/dotnet/core/compatibility/serialization/8.0/x", Some(8)),
            ("/aspnet/core/migration/90-to-100", Some(10)),
            ("/dotnet/desktop/wpf/whats-new/net90", Some(9)),
            ("/dotnet/csharp/whats-new/csharp-12", Some(8)),
            ("/dotnet/aspire/compatibility/9.1/", None),
            ("/nuget/release-notes/nuget-6.8", None),
        ] {
            assert_eq!(of_page(url), expected, "{url}");
        }
    }
}
