//! What the host, or an export, tells the component. Nothing here is secret.
//!
//! It travels as JSON, in which an absent key has its default and an unknown one is an error:
//!
//! ```text
//! { "docs": { "offline": true }, "server": { "loopback": true } }
//! ```

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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

    /// A name without case or punctuation, so that `Harbor.Billing` and `harbor-billing` are one.
    pub fn key(name: &str) -> String {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect()
    }

    /// Whether the project has this name, however it is written.
    pub fn contains(&self, name: &str) -> bool {
        self.keys.contains(&format!(" {} ", Self::key(name)))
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
