//! Which version of .NET an answer is for.

use mcp::settings::Project;
use mcp::tool::Failure;

pub use index::version::{Family, NEWEST_KNOWN, Version};

/// The version that a call uses, and why.
#[derive(Clone)]
pub struct Target {
    pub version: Version,
    pub reason: String,
    /// False if nothing asked for it, so that Learn may use its own default.
    pub is_chosen: bool,
    /// The call's own argument named it, and so outranks a URL's `view`.
    pub is_argument: bool,
    /// The project's version of EF Core, which need not be its version of .NET.
    ef_core: Option<Version>,
}

impl Target {
    /// `asked` lists the places that may name a version, strongest first, each with how to describe it.
    pub fn choose(
        asked: &[(Option<&str>, &str)],
        project: Option<&Project>,
        newest: u16,
    ) -> Result<Self, Failure> {
        if let Some((text, reason)) = asked
            .iter()
            .find_map(|(text, reason)| Some((text.filter(|text| !text.trim().is_empty())?, reason)))
        {
            let unknown = || {
                Failure::Invalid(format!(
                    "`{text:.40}` is not a .NET version. Write it like 8, net8.0-windows, net48 or netstandard2.0."
                ))
            };
            return Ok(Self {
                version: Version::parse(text)
                    .or(text
                        .eq_ignore_ascii_case("latest")
                        .then(|| Version::net(newest)))
                    .ok_or_else(unknown)?,
                reason: (*reason).into(),
                is_chosen: true,
                is_argument: asked[0].0 == Some(text),
                ef_core: None,
            });
        }
        Ok(match project.zip(project.and_then(of_project)) {
            Some((project, version)) => Self {
                version,
                reason: format!("{} targets {}", project.name, project.frameworks.join(", ")),
                is_chosen: true,
                is_argument: false,
                ef_core: project
                    .packages
                    .iter()
                    .find(|(id, _)| id.starts_with("microsoft.entityframeworkcore"))
                    .and_then(|(_, version)| Version::parse(version)),
            },
            None => Self {
                version: Version::net(newest),
                reason: "the newest stable one known; pass `version` for another".into(),
                is_chosen: false,
                is_argument: false,
                ef_core: None,
            },
        })
    }

    pub fn for_page(&self, key: &str) -> Version {
        self.ef_core
            .filter(|_| key.contains("/ef/core/") || key.contains("microsoft.entityframeworkcore"))
            .unwrap_or(self.version)
    }

    pub fn note(&self) -> String {
        format!("Version: {} ({}).", self.version, self.reason)
    }
}

pub fn of_project(project: &Project) -> Option<Version> {
    Version::preferred(&project.frameworks)
}
