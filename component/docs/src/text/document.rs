//! A whole page as a tool gives it, wherever it came from, and the header that goes above it.
//!
//! ```text
//! URL: https://learn.microsoft.com/en-us/ef/core/
//! Source: library set `ef`, 3 days old
//! Version: .NET 8 (the `version` argument).
//! The page has moved to this URL.
//! ```

use index::dotnet::version::Version;
use std::fmt;

/// A whole page, for one version.
#[derive(Debug)]
pub struct Document {
    /// Where the page is, after any moves.
    pub url: String,
    /// Its text.
    pub markdown: String,
    /// Where the text is from, and how old it is.
    pub provenance: String,
    /// What a reader should know before trusting the text.
    pub notes: Vec<PageNote>,
}

impl Document {
    /// The version that the text is for, if that is not the one that was asked for.
    pub fn other_version(&self) -> Option<Version> {
        self.notes.iter().find_map(|note| match note {
            PageNote::OtherVersion { given, .. } => Some(*given),
            PageNote::OtherView { given, .. } => Version::parse(given),
            _ => None,
        })
    }

    /// `call_notes` are about the call and not the page. They come first.
    pub fn header(&self, call_notes: &[impl fmt::Display]) -> String {
        let mut header = format!("URL: {}\nSource: {}", self.url, self.provenance);
        header.extend(call_notes.iter().map(|note| format!("\n{note}")));
        header.extend(self.notes.iter().map(|note| format!("\n{note}")));
        header
    }
}

/// A remark on one page.
#[derive(Debug, Clone, PartialEq)]
pub enum PageNote {
    /// The page is no longer at the URL that was asked for.
    Moved,
    /// The URL's fragment names no heading.
    NoSuchAnchor(String),
    /// The site was asked first, and failed for this reason.
    LibraryCopy { reason: String },
    /// The page has no text for the wanted version, so this is another's.
    OtherVersion { wanted: Version, given: Version },
    /// Learn sent another version's view than the one that was asked for.
    OtherView { asked: String, given: String },
    /// Learn sent a view of another product or of packages, which says nothing of the version.
    OtherFamily { asked: String, given: String },
    /// Learn's Markdown for an API does not say which signature is for which version.
    MixedSignatures,
    /// Why the API does not compile, or may not, in the project or the version.
    Verdict(String),
    /// The library has the API, but cannot tell what it is like in the wanted version.
    NoReferencePack { wanted: Version, used: Version },
    /// Something that may stop a use of the API from building.
    Caution(String),
    /// These members have the same name, and can be called on the same type.
    MoreOverloads(Vec<String>),
}

impl fmt::Display for PageNote {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Moved => write!(out, "The page has moved to this URL."),
            Self::NoSuchAnchor(anchor) => write!(
                out,
                "No heading has the anchor `{anchor:.80}`, so this is the whole page."
            ),
            Self::LibraryCopy { reason } => {
                write!(out, "This is the library's copy, since {reason}.")
            }
            Self::OtherVersion { wanted, given } => write!(
                out,
                "The page has no text for {wanted}; this is for {given}."
            ),
            Self::OtherView { asked, given } => write!(
                out,
                "Learn has no such page for {asked:.40}, so it is missing from that version; this is for {given:.40}."
            ),
            Self::OtherFamily { asked, given } => write!(
                out,
                "Learn keeps this page under {given:.40}. Whether it applies to {asked:.40} could not be checked."
            ),
            Self::MixedSignatures => {
                write!(out, "Learn sent the signatures of all versions together.")
            }
            Self::Verdict(sentence) | Self::Caution(sentence) => out.write_str(sentence),
            Self::NoReferencePack { wanted, used } => write!(
                out,
                "The library has no reference pack for {wanted}, so this is from {used} and may differ."
            ),
            Self::MoreOverloads(names) => {
                let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
                write!(
                    out,
                    "More overloads, inherited or as extension methods: {}.",
                    quoted.join(", ")
                )
            }
        }
    }
}
