//! What a reply says beside its results. Code branches on the variants, and only `Display` has the wording.

use index::dotnet::version::Version;
use index::format::manifest::Fault;
use serde::{Serialize, Serializer};
use std::fmt;

/// A remark on how a reply came about. It is serialised as its text.
#[derive(Debug, Clone, PartialEq)]
pub enum Note {
    /// The version of .NET that the reply is for.
    Version {
        /// That version.
        version: Version,
        /// Why it was used.
        reason: VersionReason,
    },
    /// An older version was asked for, and nothing in the reply is known to need a later one.
    VersionUnproved {
        /// That version.
        version: Version,
        /// Why it was used.
        reason: VersionReason,
    },
    /// Some of the reply is for other versions than the one that was asked for, and is marked so.
    VersionUnmet {
        /// The one that was asked for.
        version: Version,
        /// Why it was.
        reason: VersionReason,
    },
    /// The build or the export has no sentence model.
    NoModel,
    /// Some of the query was left out for lack of room.
    QueryCut,
    /// The query was translated or respelt to these words.
    SearchedFor(String),
    /// No page has these diagnostic codes, which are in upper case.
    UnknownCodes(Vec<String>),
    /// A search found nothing.
    NoMatch {
        /// The name of the scope that was searched.
        scope: String,
    },
    /// Some sets of APIs are not yet indexed.
    ApisStillIndexing,
    /// A reference pack that a search of APIs needed could not be had.
    ApisLackPack {
        /// Its id and its version of .NET.
        pack: String,
        /// Why not.
        reason: String,
    },
    /// There is no set of APIs that can be searched.
    NoApisToSearch,
    /// Some sets of APIs were indexed before they could be searched.
    ApisOutdated {
        /// How many.
        sets: usize,
    },
    /// A search for samples found nothing.
    NoSamples,
    /// Learn was sent these words, which differ from the query.
    LearnAskedFor(String),
    /// No keyword of the query may leave the machine.
    LearnNotAsked,
    /// Learn was asked, and failed for this reason.
    LearnFailed(String),
    /// aspire.dev was asked for its list of pages, and failed for this reason.
    AspireFailed(String),
    /// Learn's pages could not be read, or had no code.
    LearnGaveNoSamples,
    /// A set of the library could not be read.
    SetLeftOut {
        /// The set's name.
        name: String,
        /// What is wrong with it.
        fault: Fault,
    },
}

/// Why a call uses the version of .NET that it does.
#[derive(Debug, Clone, PartialEq)]
pub enum VersionReason {
    /// The call's `version` argument named it.
    Argument,
    /// The `version` parameter of the endpoint's URL named it.
    Endpoint,
    /// The `view` parameter of the page's URL named it.
    View,
    /// The query named it.
    Query,
    /// The user's project targets it.
    Project {
        /// The project's name.
        name: String,
        /// Its target frameworks, joined by commas.
        frameworks: String,
    },
    /// Nothing named a version.
    Newest,
    /// Nothing named a version, and no project was found where one was looked for.
    NoWorkspace,
}

impl Note {
    /// Whether it changes how the results should be read, and so is shown before them.
    pub fn comes_first(&self) -> bool {
        matches!(self, Self::UnknownCodes(_))
    }
}

/// Writes one note a line, with no line ending after the last.
pub fn write_lines<'a>(
    out: &mut fmt::Formatter,
    notes: impl IntoIterator<Item = &'a Note>,
) -> fmt::Result {
    let mut separator = "";
    for note in notes {
        write!(out, "{separator}{note}")?;
        separator = "\n";
    }
    Ok(())
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Version { version, reason } => write!(out, "Version: {version} ({reason})."),
            Self::VersionUnproved { version, reason } => write!(
                out,
                "Version: {version} ({reason}), but a page that names no version may be for a later one."
            ),
            Self::VersionUnmet { version, reason } => write!(
                out,
                "Asked for {version} ({reason}). The marked text is for other versions, and unmarked text may be too."
            ),
            Self::NoModel => {
                out.write_str("This server has no sentence model, so it finds less by meaning.")
            }
            Self::ApisStillIndexing => {
                out.write_str("Some APIs are still being indexed. Ask again to search those too.")
            }
            Self::ApisLackPack { pack, reason } => {
                write!(out, "{pack} was not searched: {reason}.")
            }
            Self::NoApisToSearch => out.write_str(
                "The library has no APIs to search; the user can add the SDK's with `dotnet-docs index sync sdk`.",
            ),
            Self::ApisOutdated { sets } => write!(
                out,
                "API sets left out, since an earlier version indexed them: {sets}. The user can add them again."
            ),
            Self::QueryCut => out.write_str(
                "The query is long, so only its start was used (of a log, the start of its main errors).",
            ),
            Self::SearchedFor(words) => write!(out, "Searched for: {words}."),
            Self::UnknownCodes(codes) => {
                let codes = codes.join(" or ");
                write!(
                    out,
                    "Unknown diagnostic code: no page searched has {codes}."
                )
            }
            Self::NoMatch { scope } => write!(
                out,
                "No {scope} documentation matches. If the question is about {scope}, name the \
                 product or the API, or try other words."
            ),
            Self::NoSamples => {
                out.write_str("No code samples match. Try other words, or search_dotnet_docs.")
            }
            Self::LearnAskedFor(words) => write!(out, "Microsoft Learn was asked for: {words}."),
            Self::LearnNotAsked => out.write_str(
                "The query was not sent to Microsoft Learn, since none of its keywords is known to \
                 be public. Name the product or the API, or pass `locale` for another language.",
            ),
            Self::LearnFailed(reason) => write!(out, "Microsoft Learn was left out: {reason}."),
            Self::AspireFailed(reason) => write!(out, "aspire.dev was left out: {reason}."),
            Self::LearnGaveNoSamples => out.write_str("Microsoft Learn's pages gave no samples."),
            Self::SetLeftOut { name, fault } => {
                write!(out, "The set `{name}` was left out: {fault}.")
            }
        }
    }
}

impl fmt::Display for VersionReason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Argument => out.write_str("the `version` argument"),
            Self::Endpoint => out.write_str("the endpoint's `version`"),
            Self::View => out.write_str("the URL's `view`"),
            Self::Query => out.write_str("named in the query"),
            Self::Project { name, frameworks } => write!(out, "{name} targets {frameworks}"),
            Self::Newest => {
                out.write_str("the newest stable one known; pass `version` for another")
            }
            Self::NoWorkspace => out.write_str(
                "the newest stable one known, since no project was found; pass `version` for another",
            ),
        }
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_is_serialised_as_its_text() {
        let note = Note::UnknownCodes(vec!["CS9998".into(), "CS9999".into()]);
        let text = "Unknown diagnostic code: no page searched has CS9998 or CS9999.";
        assert_eq!(serde_json::json!(note), text);
    }
}
