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
    /// `call_notes` are about the call and not the page. They come first.
    pub fn header(&self, call_notes: &[impl fmt::Display]) -> String {
        let mut header = format!("URL: {}\nSource: {}", self.url, self.provenance);
        header.extend(call_notes.iter().map(|note| format!("\n{note}")));
        header.extend(self.notes.iter().map(|note| format!("\n{note}")));
        header
    }
}

/// A remark on one page. A `package` is an ID with its version and framework.
#[derive(Debug, Clone, PartialEq)]
pub enum PageNote {
    /// The page is no longer at the URL that was asked for.
    Moved,
    /// The URL's fragment names no heading.
    NoSuchAnchor(String),
    /// The site was asked first, and failed for this reason.
    LibraryCopy { reason: String },
    /// The text is another version's, as [`Version::select`] explains.
    OtherVersion(String),
    /// Learn sent another view than the one that was asked for.
    OtherView { asked: String, given: String },
    /// Learn's Markdown for an API does not say which signature is for which version.
    MixedSignatures,
    /// Only the sets of other versions have the API.
    NotAvailable {
        name: String,
        missing_from: String,
        package: String,
    },
    /// The library has the API, but cannot tell what it is like in the wanted version.
    NoReferencePack { wanted: Version, used: Version },
    /// No API has the name as it was written.
    NearestSpelling { name: String },
    /// The library lacks the name as it was written, and Learn could not be asked.
    NearestSpellingUnchecked { name: String },
    /// Every overload is obsolete.
    Obsolete { package: String },
    /// Some overloads are obsolete.
    PartlyObsolete { package: String },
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
            Self::OtherVersion(explanation) => out.write_str(explanation),
            Self::OtherView { asked, given } => write!(
                out,
                "Learn has no such page for {asked:.40}, so it is missing from that version; this is for {given:.40}."
            ),
            Self::MixedSignatures => {
                write!(out, "Learn sent the signatures of all versions together.")
            }
            Self::NotAvailable {
                name,
                missing_from,
                package,
            } => write!(
                out,
                "NOT AVAILABLE in {missing_from}: `{name}` is missing there. This is from {package}."
            ),
            Self::NoReferencePack { wanted, used } => write!(
                out,
                "The library has no reference pack for {wanted}, so this is from {used} and may differ."
            ),
            Self::NearestSpelling { name } => write!(
                out,
                "No API is named `{name}`. This is the nearest spelling."
            ),
            Self::NearestSpellingUnchecked { name } => write!(
                out,
                "`{name}` is not in the library, and was not sent to Microsoft Learn, since it is not known to be a public name. This is the nearest spelling."
            ),
            Self::Obsolete { package } => write!(out, "It is obsolete in {package}."),
            Self::PartlyObsolete { package } => {
                write!(out, "Some overloads are obsolete in {package}.")
            }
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
