//! Which version of .NET an answer is for.
//!
//! The first of these that names one decides:
//!
//! ```text
//! the call's argument    "version": "8"
//! the page's URL         ?view=aspnetcore-8.0     (fetch only)
//! the query              EF Core 8 bulk update    (searches only)
//! the endpoint's URL     /mcp?version=8
//! the project            <TargetFramework>net8.0</TargetFramework>
//! the library            its newest stable reference pack
//! ```

use crate::note::{Note, VersionReason};
use interface::settings::Project;
use mcp::tool::Failure;

pub use index::dotnet::version::{Family, NEWEST_KNOWN, Version};

/// How EF Core's package ids and API pages begin, in lower case.
const EF_CORE: &str = "microsoft.entityframeworkcore";

/// The version that a call uses, and why.
#[derive(Clone)]
pub struct Target {
    /// The version of .NET.
    pub version: Version,
    /// False if nothing asked for it, so that Learn may use its own default.
    pub is_chosen: bool,
    /// One of the call's own arguments named it, and so a URL's `view` does not replace it.
    pub is_argument: bool,
    reason: VersionReason,
    /// The text that named it, which may also have a platform: `net8.0-windows`.
    written: Option<String>,
    /// The project's version of EF Core, which need not be its version of .NET.
    ef_core: Option<Version>,
}

impl Target {
    /// Takes the version from the first place that names one. `newest` is a major version of .NET.
    pub fn choose(
        argument: Option<&str>,
        endpoint: Option<&str>,
        project: Option<&Project>,
        newest: u16,
    ) -> Result<Self, Failure> {
        let is_given = |text: &&str| !text.trim().is_empty();
        if let Some(text) = argument.filter(is_given) {
            return Ok(Self::named(
                text,
                parse(text, newest)?,
                VersionReason::Argument,
            ));
        }
        if let Some(text) = endpoint.filter(is_given) {
            return Ok(Self::named(
                text,
                parse(text, newest)?,
                VersionReason::Endpoint,
            ));
        }
        let fallback = || Self::new(Version::net(newest), VersionReason::Newest);
        Ok(project.and_then(Self::for_project).unwrap_or_else(fallback))
    }

    /// The target that the `view` parameter of a page's URL names, if it names a version.
    pub fn of_view(view: &str) -> Option<Self> {
        Some(Self::named(
            view,
            Version::parse(view)?,
            VersionReason::View,
        ))
    }

    fn named(text: &str, version: Version, reason: VersionReason) -> Self {
        Self {
            written: Some(text.trim().to_owned()),
            ..Self::new(version, reason)
        }
    }

    /// The target of a query that names this version.
    pub fn of_query(version: Version) -> Self {
        Self::new(version, VersionReason::Query)
    }

    fn new(version: Version, reason: VersionReason) -> Self {
        Self {
            version,
            is_chosen: reason != VersionReason::Newest,
            is_argument: matches!(reason, VersionReason::Argument | VersionReason::View),
            reason,
            written: None,
            ef_core: None,
        }
    }

    fn for_project(project: &Project) -> Option<Self> {
        let version = of_project(project)?;
        let reason = VersionReason::Project {
            name: project.name.clone(),
            frameworks: project.frameworks.join(", "),
        };
        let ef_package = project
            .packages
            .iter()
            .find(|(id, _)| id.starts_with(EF_CORE));
        Some(Self {
            ef_core: ef_package.and_then(|(_, version)| Version::parse(version)),
            ..Self::new(version, reason)
        })
    }

    /// Has the note say that no project was found, if one would have chosen the version.
    pub fn note_no_workspace(&mut self) {
        if self.reason == VersionReason::Newest {
            self.reason = VersionReason::NoWorkspace;
        }
    }

    /// The version as the call or its URL wrote it, unless it is the project's or the default.
    pub fn named_version(&self) -> Option<&str> {
        self.written.as_deref()
    }

    /// The version to show of the page with this key.
    pub fn for_page(&self, key: &str) -> Version {
        match self.ef_core {
            Some(version) if key.contains("/ef/core/") || key.contains(EF_CORE) => version,
            _ => self.version,
        }
    }

    /// The major version of .NET that was asked for of the page with this key, if one was.
    pub fn major_for(&self, key: &str) -> Option<u16> {
        let version = self.for_page(key);
        (self.is_chosen && version.family == Family::Net).then_some(version.major)
    }

    /// As [`Self::note`], for a reply that quotes pages, few of which say what version they need.
    pub fn note_for_passages(&self, has_other_versions: bool, newest: u16) -> Note {
        let version = self.version;
        let reason = self.reason.clone();
        if has_other_versions {
            Note::VersionUnmet { version, reason }
        } else if version < Version::net(newest) {
            Note::VersionUnproved { version, reason }
        } else {
            self.note()
        }
    }

    /// Tells the caller which version was used, and why.
    pub fn note(&self) -> Note {
        Note::Version {
            version: self.version,
            reason: self.reason.clone(),
        }
    }
}

/// The version that answers should fit, of those that a project targets.
pub fn of_project(project: &Project) -> Option<Version> {
    Version::preferred(&project.frameworks)
}

fn parse(text: &str, newest: u16) -> Result<Version, Failure> {
    match Version::parse(text) {
        Some(version) => Ok(version),
        None if text.eq_ignore_ascii_case("latest") => Ok(Version::net(newest)),
        None => Err(Failure::Invalid(format!(
            "`{text:.40}` is not a .NET version. Write it like 8, net8.0-windows, net48 or \
             netstandard2.0."
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_place_that_names_a_version_decides() {
        let cases = [
            (Some("8"), Some("9"), 8, VersionReason::Argument),
            (Some(" "), Some("9"), 9, VersionReason::Endpoint),
            (Some("Latest"), None, 11, VersionReason::Argument),
            (None, None, 11, VersionReason::Newest),
        ];
        for (argument, endpoint, major, reason) in cases {
            let target = Target::choose(argument, endpoint, None, 11).unwrap();
            assert_eq!(target.version.major, major);
            assert_eq!(target.reason, reason);
        }
    }

    #[test]
    fn a_word_that_is_no_version_is_refused() {
        assert!(Target::choose(Some("banana"), Some("9"), None, 11).is_err());
    }
}
