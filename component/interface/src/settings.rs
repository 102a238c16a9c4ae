//! What the host, or an export, tells the component. Nothing here is secret.
//!
//! It travels as JSON, in which an absent key has its default and an unknown one is an error:
//!
//! ```text
//! { "docs": { "offline": true }, "server": { "loopback": true } }
//! ```

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// All that the component is told.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// For the documentation tools.
    pub docs: DocsSettings,
    /// For the protocol, authentication and the gateway.
    pub server: mcp::settings::Settings,
}

/// The settings of the documentation tools.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DocsSettings {
    /// No documentation site is contacted.
    pub offline: bool,
    /// A mirror of Learn, which is then the only documentation site contacted.
    pub learn_url: Option<String>,
    /// The project that answers should fit.
    pub project: Option<Project>,
    /// This is stdio or a terminal, and no project was found. Replies that depend on one say so.
    pub lacks_workspace: bool,
    /// The project's names, which are kept out of what is sent to Learn.
    pub own_names: OwnNames,
    /// For a private set, the roles that may read it. Every caller may read a set that is not named.
    pub set_roles: BTreeMap<String, Vec<String>>,
}

/// What the user's project targets and depends on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    /// The name of its solution file, project file or folder.
    pub name: String,
    /// Target frameworks, such as `net8.0`.
    pub frameworks: Vec<String>,
    /// Package ids in lower case, with their versions.
    pub packages: BTreeMap<String, String>,
    /// The workspace's absolute path, so that a call may name a project by an absolute one.
    pub root: String,
    /// One for each project and target framework.
    pub members: Vec<Member>,
}

/// One project of the workspace, as it is compiled for one target framework.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Member {
    /// The project's name.
    pub name: String,
    /// Its project file or C# file, relative to the workspace, with `/` between folders.
    pub path: String,
    /// Such as `net8.0`. Empty if it is not known.
    pub framework: String,
    /// The ids of its direct package references in lower case, with their versions.
    pub packages: BTreeMap<String, String>,
    /// The shared frameworks that it asks for, such as `Microsoft.WindowsDesktop.App.WPF`.
    pub shared_frameworks: Vec<String>,
    /// What it compiles against: places among the API sets that the host lends, counted from the
    /// first whose package is `from_project`.
    pub sets: Vec<u32>,
    /// Why it may compile against more than `sets`. With any gap, no API is denied.
    pub gaps: Vec<Gap>,
}

impl Member {
    /// Its gaps, for a sentence that has already named it: "in Shop, the project itself is not built".
    /// None starts with "it", which in a list would read as the project or file that was named last.
    pub fn reasons(&self) -> impl Iterator<Item = String> {
        self.gaps.iter().map(move |gap| {
            let mut gap = gap.clone();
            if let Gap::NotBuilt { project } | Gap::BuildIsStale { project } = &mut gap {
                *project = if *project == self.name {
                    "the project itself".into()
                } else {
                    format!("the referenced project {project}")
                };
            }
            gap.to_string()
        })
    }
}

/// Why a project's references are not all known.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// No restore has listed its packages.
    NotRestored,
    /// It was edited after its last restore.
    RestoreIsStale,
    /// It, or a project that it references, has no build output.
    NotBuilt {
        /// The project without output.
        project: String,
    },
    /// Its source, or that of a project that it references, is newer than the build output.
    BuildIsStale {
        /// The project whose source changed.
        project: String,
    },
    /// A shared framework's reference pack is not on this machine.
    NoReferencePack {
        /// The pack or framework.
        id: String,
    },
    /// A referenced file is not there.
    MissingFile {
        /// The file or package.
        name: String,
    },
    /// A referenced package or assembly could not be indexed.
    UnreadableReference {
        /// The package or assembly.
        name: String,
    },
    /// Its project file could not be read, or holds what only MSBuild can evaluate.
    UnreadableProject {
        /// What stood in the way.
        reason: String,
    },
    /// Its references are still being indexed.
    Indexing,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRestored => f.write_str("the project is not restored (run `dotnet restore`)"),
            // Without `--force`, a restore that finds nothing new leaves no trace.
            Self::RestoreIsStale => f.write_str(
                "the project changed after its last restore (run `dotnet restore --force`)",
            ),
            Self::NotBuilt { project } => write!(f, "{project} is not built (run `dotnet build`)"),
            Self::BuildIsStale { project } => {
                write!(
                    f,
                    "{project} changed after its last build (run `dotnet build`)"
                )
            }
            Self::NoReferencePack { id } => {
                write!(f, "the reference pack of {id} is not installed")
            }
            Self::MissingFile { name } => write!(f, "{name} is missing"),
            Self::UnreadableReference { name } => write!(f, "{name} could not be read"),
            Self::UnreadableProject { reason } => {
                write!(f, "the project file is not fully understood ({reason})")
            }
            Self::Indexing => f.write_str("the project's references are still being indexed"),
        }
    }
}

/// The names that the user's project declares or references.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OwnNames {
    /// Each name's key, between spaces. One string is far quicker for an instance to read than a list.
    keys: String,
    /// Some of the project could not be read, so it may have other names.
    pub is_partial: bool,
}

impl OwnNames {
    /// A list of these keys.
    pub fn new(keys: impl IntoIterator<Item = String>, is_partial: bool) -> Self {
        let keys: Vec<_> = keys.into_iter().collect();
        Self {
            keys: format!(" {} ", keys.join(" ")),
            is_partial,
        }
    }

    /// A name without case, accents or punctuation, so that `Harbor.Billing` and `harbor-billing` are one.
    pub fn key(name: &str) -> String {
        // A query's words are folded before they are looked up, so a key must be folded in the same way.
        let mut key = index::text::fold(name);
        key.retain(char::is_alphanumeric);
        key
    }

    /// Whether the project has this name, however it is written.
    pub fn contains(&self, name: &str) -> bool {
        self.keys.contains(&format!(" {} ", Self::key(name)))
    }

    /// The runs of two or more letters outside ASCII in the keys: `請求` for the name `請求Service`.
    pub fn non_ascii_runs(&self) -> impl Iterator<Item = &str> {
        let runs = self.keys.split(|c: char| c.is_ascii());
        runs.filter(|run| run.chars().count() > 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_whole_in_any_spelling() {
        let names = OwnNames::new(["harborbilling", "latefee"].map(String::from), false);
        for (name, is_own) in [
            ("Harbor.Billing", true),
            ("harbor-billing", true),
            ("LATE_FEE", true),
            ("Harbor", false),
            ("fee", false),
            ("", false),
        ] {
            assert_eq!(names.contains(name), is_own, "{name}");
        }
    }

    #[test]
    fn a_name_outside_ascii_is_found_when_folded() {
        let names = OwnNames::new(["Gebühr", "Счёт", "請求Service"].map(OwnNames::key), false);
        assert!(names.contains("gebuhr"));
        assert!(names.contains("счет"));
        assert_eq!(Vec::from_iter(names.non_ascii_runs()), ["счет", "請求"]);
    }

    #[test]
    fn a_reason_names_only_another_project() {
        let not_built = |name: &str| Gap::NotBuilt {
            project: name.into(),
        };
        let is_stale = Gap::BuildIsStale {
            project: "Shop".into(),
        };
        let member = Member {
            name: "Shop".into(),
            gaps: vec![not_built("Shop"), not_built("Core"), is_stale],
            ..Member::default()
        };
        assert_eq!(
            Vec::from_iter(member.reasons()),
            [
                "the project itself is not built (run `dotnet build`)",
                "the referenced project Core is not built (run `dotnet build`)",
                "the project itself changed after its last build (run `dotnet build`)",
            ]
        );
    }

    #[test]
    fn absent_settings_have_defaults_and_unknown_ones_are_refused() {
        for (json, is_accepted) in [
            ("{}", true),
            (r#"{"docs":{"offline":true},"server":{}}"#, true),
            (r#"{"offline":true}"#, false),
            (r#"{"docs":{"ofline":true}}"#, false),
        ] {
            let settings = serde_json::from_str::<Settings>(json);
            assert_eq!(settings.is_ok(), is_accepted, "{json}");
        }
    }
}
