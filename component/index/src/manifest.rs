//! The description of a set, as the library's manifest keeps it and the component is told it.

use serde::{Deserialize, Serialize};

/// The fault of a project's package that is not ready yet.
pub const INDEXING: &str = "it is still being indexed";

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
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Set {
    pub name: String,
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
    /// Why the set cannot be read, if the host found that it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    pub id: String,
    pub version: String,
    /// The target framework that the assemblies were built for, such as `net8.0`; empty if unknown.
    pub framework: String,
    /// A reference pack, which ships with one version of .NET.
    pub shared_framework: bool,
    /// Restored by the current project.
    pub from_project: bool,
}

impl Package {
    /// Orders versions, with every prerelease below every stable one.
    pub fn precedence(&self) -> (bool, Vec<u32>) {
        (
            !self.version.contains('-'),
            self.version
                .split(['.', '-'])
                .map_while(|part| part.parse().ok())
                .collect(),
        )
    }
}
