//! Reads `obj/project.assets.json`, in which a restore records every package that it resolved:
//!
//! ```text
//! "targets":        { "net8.0": { "Polly/8.4.0": { "type": "package", "compile": { "lib/net6.0/Polly.dll": {} } } } }
//! "libraries":      { "Polly/8.4.0": { "path": "polly/8.4.0" } }
//! "packageFolders": { "C:\\Users\\me\\.nuget\\packages\\": {} }
//! "project":        { "frameworks": { "net8.0": {} } }
//! ```
//!
//! A part that is missing or has another shape counts as empty.

use super::dependencies::{Dependencies, Reference};
use crate::files::read_text;
use anyhow::{Result, anyhow};
use index::dotnet::version::Version;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Stands for no assemblies: the framework has them, or they are for the build alone.
const NO_ASSEMBLIES: &str = "_._";

/// The frameworks and packages of the assets file at `path`.
pub fn read(path: &Path) -> Result<Dependencies> {
    let assets: Value = serde_json::from_str(&read_text(path)?)
        .map_err(|error| anyhow!("{}: {error}", path.display()))?;
    Ok(dependencies(&assets))
}

fn dependencies(assets: &Value) -> Dependencies {
    let mut targets = keys(&assets["targets"]);
    // A target such as `net8.0/linux-x64` repeats a framework for one runtime.
    targets.retain(|name| !name.contains('/'));
    let mut frameworks = keys(&assets["project"]["frameworks"]);
    if frameworks.is_empty() {
        frameworks.clone_from(&targets);
    }

    // The framework that answers are for comes first, so that its versions are the ones kept.
    let preferred = Version::preferred(&targets);
    targets.sort_by_key(|name| Version::parse(name) != preferred);
    let mut packages = Vec::new();
    for target in &targets {
        let Some(libraries) = assets["targets"][target].as_object() else {
            continue;
        };
        for (name, library) in libraries {
            if let Some(package) = reference(assets, name, library) {
                packages.push(package);
            }
        }
    }
    Dependencies {
        frameworks,
        packages,
    }
}

/// The package that an entry of a target stands for; `None` for another project of the solution.
fn reference(assets: &Value, name: &str, library: &Value) -> Option<Reference> {
    if library["type"] != "package" {
        return None;
    }
    let (id, version) = name.split_once('/')?;
    let framework = compiled_framework(library);
    // A package with nothing to compile against has no API to index.
    let folder = if framework.is_some() {
        restored_folder(assets, name)
    } else {
        None
    };
    Some(Reference {
        id: id.to_lowercase(),
        version: version.into(),
        folder,
        framework,
    })
}

/// The `net6.0` of `lib/net6.0/Polly.dll`.
fn compiled_framework(library: &Value) -> Option<String> {
    let files = keys(&library["compile"]);
    let assembly = files.iter().find(|file| !file.ends_with(NO_ASSEMBLIES))?;
    assembly.split('/').nth(1).map(str::to_owned)
}

fn restored_folder(assets: &Value, name: &str) -> Option<PathBuf> {
    let inner = match assets["libraries"][name]["path"].as_str() {
        Some(path) => path.to_owned(),
        None => name.to_lowercase(),
    };
    keys(&assets["packageFolders"])
        .into_iter()
        .map(|root| Path::new(&root).join(&inner))
        .find(|folder| folder.is_dir())
}

fn keys(value: &Value) -> Vec<String> {
    match value.as_object() {
        Some(fields) => fields.keys().cloned().collect(),
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn frameworks_are_the_projects_or_else_the_targets() {
        let both = json!({
            "targets": { ".NETFramework,Version=v4.8": {} },
            "project": { "frameworks": { "net48": {} } },
        });
        let targets_alone = json!({ "targets": { "net8.0": {}, "net8.0/win-x64": {} } });
        let cases = [
            (both, "net48"),
            (targets_alone, "net8.0"),
            (json!({ "targets": 3 }), ""),
            (json!([]), ""),
        ];
        for (assets, expected) in cases {
            assert_eq!(dependencies(&assets).frameworks.join(" "), expected);
        }
    }

    #[test]
    fn the_oldest_modern_frameworks_packages_come_first() {
        let assets = json!({ "targets": {
            "net9.0": { "A/9.0.0": { "type": "package" } },
            "net8.0": { "A/8.0.0": { "type": "package" }, "Own/1.0.0": { "type": "project" } },
        }});
        let packages = dependencies(&assets).packages;
        let versions: Vec<_> = packages
            .iter()
            .map(|package| package.version.as_str())
            .collect();
        assert_eq!(versions, ["8.0.0", "9.0.0"]);
    }

    #[test]
    fn only_a_package_with_assemblies_has_a_folder() {
        let cache = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(cache.path().join("a/1.0.0")).unwrap();
        let root = cache.path().to_str().unwrap();
        let assets = json!({ "packageFolders": { root: {} } });
        for (file, framework) in [
            ("lib/net6.0/A.dll", Some("net6.0")),
            ("lib/net6.0/_._", None),
        ] {
            let library = json!({ "type": "package", "compile": { file: {} } });
            let package = reference(&assets, "A/1.0.0", &library).unwrap();
            assert_eq!(package.id, "a");
            assert_eq!(package.framework.as_deref(), framework);
            assert_eq!(package.folder.is_some(), framework.is_some());
        }
    }
}
