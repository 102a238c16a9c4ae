//! The description of a set, as the library's manifest keeps it and the component is told it.

use super::file;
use serde::{Deserialize, Serialize};

/// What a set holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Markdown pages.
    #[default]
    Pages,
    /// The API of assemblies.
    Api,
    /// The built-in guide, whose URLs point to Learn pages that it does not hold.
    Guide,
    /// The sentence model's weights, which are lent as a set is. Like the guide, no manifest lists them.
    Model,
}

/// One index file of the library.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Set {
    /// What commands and replies call it.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// What every page's URL starts with; `docs://NAME/` for a set that is not on the web.
    pub base_url: String,
    /// False for content that is Microsoft's or came from nuget.org.
    pub private: bool,
    /// When the content was last changed, in seconds since 1970.
    pub date: i64,
    /// Pages, or API types.
    pub items: u32,
    /// For an API set, where it came from.
    pub package: Option<Package>,
    /// For an API set, an assembly of it could not be read. That the set lacks a name then proves nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    /// Why the set cannot be read, if the host found that it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
}

/// Why a set cannot be read. In JSON it is its sentence, since people read the listing of a library.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(from = "String", into = "String")]
pub enum Fault {
    /// It is a project's package that is not ready yet. Only this fault passes by itself.
    #[error("it is still being indexed")]
    Indexing,
    /// Its file is missing, or is not what was written.
    #[error("{}", file::Error::Damaged)]
    Damaged,
    /// The library's manifest cannot be read, so its sets are unknown.
    #[error("its manifest cannot be read; `dotnet-docs doctor` says why")]
    ManifestUnreadable,
    /// A reason that is only ever shown, such as a newer format.
    #[error("{0}")]
    Other(String),
}

impl From<file::Error> for Fault {
    fn from(error: file::Error) -> Self {
        match error {
            file::Error::Damaged => Self::Damaged,
            file::Error::Newer { .. } => Self::Other(error.to_string()),
        }
    }
}

impl From<String> for Fault {
    fn from(sentence: String) -> Self {
        for known in [Self::Indexing, Self::Damaged, Self::ManifestUnreadable] {
            if sentence == known.to_string() {
                return known;
            }
        }
        Self::Other(sentence)
    }
}

impl From<Fault> for String {
    fn from(fault: Fault) -> Self {
        fault.to_string()
    }
}

/// Where the assemblies of an API set came from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    /// The package's ID, such as `Newtonsoft.Json`.
    pub id: String,
    /// The package's version, such as `13.0.3`.
    pub version: String,
    /// The target framework that the assemblies were built for, such as `net8.0`; empty if unknown.
    pub framework: String,
    /// A reference pack, which ships with one version of .NET.
    pub shared_framework: bool,
    /// Restored by the current project.
    pub from_project: bool,
    /// What kind of reference brings it into a project.
    #[serde(skip_serializing_if = "Origin::is_package")]
    pub origin: Origin,
}

/// What a project must reference to compile against some assemblies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A NuGet package or a reference pack.
    #[default]
    Package,
    /// A project, whose last build they are.
    Project,
    /// The assembly's file itself.
    File,
}

impl Origin {
    fn is_package(&self) -> bool {
        *self == Self::Package
    }
}

impl Package {
    /// A key that orders versions, with every prerelease below every stable one.
    pub fn precedence(&self) -> (bool, Vec<u32>) {
        let is_stable = !self.version.contains('-');
        let parts = self.version.split(['.', '-']);
        let numbers = parts.map_while(|part| part.parse().ok()).collect();
        (is_stable, numbers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_survives_being_sent_as_its_sentence() {
        let newer = Fault::from(file::Error::Newer {
            found: 2,
            supported: 1,
        });
        for fault in [
            Fault::Indexing,
            Fault::Damaged,
            Fault::ManifestUnreadable,
            newer,
        ] {
            let bytes = file::encode(&fault);
            assert_eq!(bytes, file::encode(&fault.to_string()));
            assert_eq!(file::decode::<Fault>(&bytes), Ok(fault));
        }
    }

    #[test]
    fn prereleases_come_before_stable_versions() {
        let rising = [
            "9.0.0-rc.1",
            "11.0.0-preview.1",
            "8.0.2",
            "8.0.11",
            "10.0.0",
        ];
        let packages = rising.map(|version| Package {
            version: version.into(),
            ..Package::default()
        });
        assert!(packages.is_sorted_by_key(Package::precedence));
    }
}
