//! What crosses the `feed` import: a package's id and version one way, and its sets or a refusal the other.

use index::format::manifest::Set;
use serde::{Deserialize, Serialize};
use std::fmt;

/// NuGet's own limits.
const MAX_ID: usize = 100;
const MAX_VERSION: usize = 64;

/// All that the component can say to a feed.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Request {
    /// The package's id, in any case.
    pub id: String,
    /// A version, or `None` for the newest stable one. `8` and `8.0` mean the newest stable one that
    /// starts so.
    pub version: Option<String>,
}

impl Request {
    /// Reads `ID` or `ID@VERSION`. The version `latest` is the same as none.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        match text.split_once('@') {
            Some((id, version)) => Self::new(id, Some(version)),
            None => Self::new(text, None),
        }
    }

    /// Checks an id and a version. Both become parts of paths and URLs, so neither can hold a separator.
    pub fn new(id: &str, version: Option<&str>) -> Result<Self, Refusal> {
        let id = id.trim();
        let version = version.map(str::trim);
        let version = version.filter(|version| !version.eq_ignore_ascii_case("latest"));
        if !is_id(id) || !version.is_none_or(is_version) {
            return Err(Refusal::Invalid);
        }
        Ok(Self {
            id: id.into(),
            version: version.map(String::from),
        })
    }
}

fn is_id(text: &str) -> bool {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_word = |part: &str| !part.is_empty() && part.bytes().all(is_in_word);
    text.len() <= MAX_ID && text.split(['.', '-']).all(is_word)
}

fn is_version(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-+".contains(&byte);
    let is_part = |part: &str| !part.is_empty() && part.bytes().all(is_allowed);
    text.len() <= MAX_VERSION
        && text.starts_with(|first: char| first.is_ascii_digit())
        && text.split('.').all(is_part)
}

/// A set that `library.read` serves for as long as the instance lives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lent {
    /// The number to read it by. It comes after those of `library.sets`.
    pub number: u32,
    /// Its description.
    pub set: Set,
}

/// One version of a package.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Obtained {
    /// The id, as the package spells it.
    pub id: String,
    /// The exact version.
    pub version: String,
    /// The feed's newest stable version. `None` if the feed was not asked, or has none: a package that
    /// was asked for with no version is then only the newest on this machine.
    pub newest_stable: Option<String>,
    /// The feed's reasons, its authors' message and their alternative, as one line, if it is deprecated.
    pub deprecation: Option<String>,
    /// Its API for its newest framework, unless it has no assemblies, and its pages.
    pub sets: Vec<Lent>,
}

/// Why a package was not obtained. It displays as a clause, to follow "could not be read:".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    /// The id or the version is not one.
    Invalid,
    /// It is not on this machine, and no feed is contacted.
    Off,
    /// Its id may be private, so no feed was asked.
    Private,
    /// The feed has no package with the id.
    NoSuchPackage,
    /// The feed has the package, but not that version.
    NoSuchVersion {
        /// Some of the versions that it has, newest first.
        newest: Vec<String>,
    },
    /// It is over a limit of size.
    TooLarge,
    /// It is still being downloaded or indexed.
    Pending,
    /// The feed or the package could not be read, for this reason.
    Failed(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Invalid => "a package is written like Serilog or Serilog@4.0.0",
            Self::Off => "it is not on this machine, and this server contacts no feed",
            Self::Private => "its id may be private, so no feed was asked",
            Self::NoSuchPackage => "the feed has no such package",
            Self::NoSuchVersion { newest } => {
                let newest = newest.join(", ");
                return write!(f, "the feed has no such version; its newest are {newest}");
            }
            Self::TooLarge => "it is too large",
            Self::Pending => "it is still being downloaded or indexed, so ask again",
            Self::Failed(reason) => reason,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_an_id_and_perhaps_a_version() {
        for (text, id, version) in [
            ("Serilog", "Serilog", None),
            (" A.B-c_d @ 8 ", "A.B-c_d", Some("8")),
            ("A@Latest", "A", None),
            ("A@1.0.0-rc.1+abc", "A", Some("1.0.0-rc.1+abc")),
        ] {
            let request = Request::parse(text).unwrap();
            assert_eq!(request.id, id);
            assert_eq!(request.version.as_deref(), version);
        }
    }

    #[test]
    fn nothing_that_could_leave_a_folder_is_accepted() {
        for text in [
            "", "..", "a/b", r"a\b", "a..b", "a?b", "C:", "a@", "a@..", "a@1/2", "a@1.", "a@v1",
        ] {
            assert_eq!(Request::parse(text), Err(Refusal::Invalid), "{text}");
        }
    }
}
