//! Reads `project.assets.json`, in which a restore records all that it resolved:
//!
//! ```text
//! "targets":        { "net8.0": { "Polly/8.4.0": { "type": "package", "compile": { "lib/net6.0/Polly.dll": {} } } } }
//! "libraries":      { "Polly/8.4.0": { "path": "polly/8.4.0" } }
//! "packageFolders": { "C:\\Users\\me\\.nuget\\packages\\": {} }
//! "project":        { "frameworks": { "net8.0": { "dependencies": { "Polly": { "version": "[8.4.0, )" } } } } }
//! ```
//!
//! Most of the file lists what is not needed here, and is passed over without being stored.

use super::msbuild::lowest_version;
use super::paths;
use crate::files::MAX_INPUT;
use anyhow::{Context, Result, ensure};
use index::dotnet::version::Version;
use indexer::has_extension;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// An object of which only the keys matter.
type Keys = BTreeMap<String, IgnoredAny>;
/// By `Id/version`.
type Entries = BTreeMap<String, Entry>;

/// The result of a restore.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Assets {
    targets: BTreeMap<String, Entries>,
    libraries: BTreeMap<String, Library>,
    /// In the order that they are searched.
    package_folders: serde_json::Map<String, serde_json::Value>,
    project: ProjectSection,
    logs: Vec<Log>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "type")]
    kind: Kind,
    compile: Keys,
    framework_references: Vec<String>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Package,
    Project,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Library {
    path: Option<String>,
    msbuild_project: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProjectSection {
    restore: Restore,
    frameworks: BTreeMap<String, Request>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Restore {
    project_path: Option<String>,
}

/// What the project asked for, for one framework.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    target_alias: String,
    dependencies: BTreeMap<String, Dependency>,
    framework_references: Keys,
    download_dependencies: Vec<Download>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dependency {
    version: String,
    auto_referenced: bool,
    suppress_parent: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Download {
    name: String,
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Log {
    level: String,
}

/// What was restored for one framework.
#[derive(Default)]
pub struct Restored<'a> {
    /// Direct or not.
    pub packages: Vec<Package<'a>>,
    /// The packages that the project named.
    pub requested: Vec<Requested<'a>>,
    /// The projects whose output the compiler is given, direct or not, from the project's folder.
    pub projects: Vec<&'a str>,
    /// Shared frameworks, whether the project, a package or another project asked for them.
    pub frameworks: Vec<&'a str>,
    /// The id and version of each pack that was downloaded because the SDK lacks it.
    pub downloads: Vec<(&'a str, &'a str)>,
}

/// A package that a restore chose.
pub struct Package<'a> {
    pub id: &'a str,
    pub version: &'a str,
    /// Its folder inside a package folder, if that is recorded.
    pub path: Option<&'a str>,
    /// What the compiler is given, inside its folder.
    pub assemblies: Vec<&'a str>,
}

/// A package that the project named.
pub struct Requested<'a> {
    pub id: &'a str,
    /// The lowest version that it allowed.
    pub version: &'a str,
    /// Projects that reference this one get the package too.
    pub is_passed_on: bool,
}

impl Assets {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            ensure!(
                path.metadata()?.len() <= MAX_INPUT as u64,
                "it is too large"
            );
            let bytes = std::fs::read(path)?;
            let json = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
            // Checking the whole text once is quicker than checking each string.
            Ok(serde_json::from_str(std::str::from_utf8(json)?)?)
        };
        read().with_context(|| path.display().to_string())
    }

    /// Projects that share a folder overwrite each other's assets. Only names are compared, since the
    /// restore may have run in a container, or before the solution was moved.
    pub fn is_for(&self, project: &Path) -> bool {
        let Some(written) = &self.project.restore.project_path else {
            return true;
        };
        let restored = paths::resolve(Path::new(""), written);
        paths::name_of(&restored).eq_ignore_ascii_case(&paths::name_of(project))
    }

    /// A restore that fails still writes the file, without the packages that it could not find.
    pub fn has_failed(&self) -> bool {
        self.logs.iter().any(|log| log.level == "Error")
    }

    /// The folders that packages were restored to.
    pub fn package_folders(&self) -> Vec<PathBuf> {
        self.package_folders.keys().map(PathBuf::from).collect()
    }

    /// The frameworks as the project writes them, in lower case.
    pub fn frameworks(&self) -> Vec<String> {
        let requests = &self.project.frameworks;
        if requests.is_empty() {
            // A target such as `net8.0/linux-x64` repeats a framework for one runtime.
            let names = self.targets.keys().filter(|name| !name.contains('/'));
            return names.map(|name| name.to_lowercase()).collect();
        }
        let aliases = requests.iter().map(|(name, request)| request.alias(name));
        aliases.map(str::to_lowercase).collect()
    }

    /// What was restored for one of [`Self::frameworks`].
    pub fn restored(&self, framework: &str) -> Option<Restored<'_>> {
        let mut requests = self.project.frameworks.iter();
        let found =
            requests.find(|(name, request)| request.alias(name).eq_ignore_ascii_case(framework));
        let name = found.map_or(framework, |(name, _)| name.as_str());
        let mut restored = Restored::default();
        for (key, entry) in self.entries(name)? {
            self.add_entry(key, entry, &mut restored);
        }
        if let Some((_, request)) = found {
            request.add_to(&mut restored);
        }
        Some(restored)
    }

    /// Before SDK 10, the target of `net48` is called `.NETFramework,Version=v4.8`.
    fn entries(&self, framework: &str) -> Option<&Entries> {
        let version = Version::parse(framework);
        let mut spelt_out = None;
        for (name, entries) in &self.targets {
            if name.eq_ignore_ascii_case(framework) {
                return Some(entries);
            }
            if name.starts_with('.') && !name.contains('/') && Version::parse(name) == version {
                spelt_out = Some(entries);
            }
        }
        spelt_out
    }

    fn add_entry<'a>(&'a self, key: &'a str, entry: &'a Entry, restored: &mut Restored<'a>) {
        let library = self.libraries.get(key);
        let path = library.and_then(|library| library.path.as_deref());
        // `_._` stands for no assemblies: the framework has them, or they are kept from this project.
        let files = entry.compile.keys().map(String::as_str);
        let assemblies: Vec<_> = files
            .filter(|file| has_extension(file, &["dll", "exe", "winmd"]))
            .collect();
        restored
            .frameworks
            .extend(entry.framework_references.iter().map(String::as_str));
        if entry.kind == Kind::Package
            && let Some((id, version)) = key.split_once('/')
        {
            restored.packages.push(Package {
                id,
                version,
                path,
                assemblies,
            });
        } else if entry.kind == Kind::Project && !assemblies.is_empty() {
            let file = library.and_then(|library| library.msbuild_project.as_deref());
            restored.projects.push(file.or(path).unwrap_or(key));
        }
    }
}

impl Request {
    /// Before SDK 10, `net8.0-windows` is listed under `net8.0-windows7.0`.
    fn alias<'a>(&'a self, name: &'a str) -> &'a str {
        if self.target_alias.is_empty() {
            name
        } else {
            &self.target_alias
        }
    }

    fn add_to<'a>(&'a self, restored: &mut Restored<'a>) {
        restored
            .frameworks
            .extend(self.framework_references.keys().map(String::as_str));
        for download in &self.download_dependencies {
            restored
                .downloads
                .push((download.name.as_str(), lowest_version(&download.version)));
        }
        for (id, dependency) in &self.dependencies {
            if !dependency.auto_referenced {
                restored.requested.push(Requested {
                    id,
                    version: lowest_version(&dependency.version),
                    is_passed_on: dependency.suppress_parent.as_deref() != Some("All"),
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn assets(value: Value) -> Assets {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn a_framework_is_found_under_each_sdks_name_for_it() {
        // The project's name for it, the name of the request, and that of the target.
        for (alias, request, target) in [
            ("net48", "net48", ".NETFramework,Version=v4.8"),
            (
                "netstandard2.0",
                "netstandard2.0",
                ".NETStandard,Version=v2.0",
            ),
            ("net8.0-windows", "net8.0-windows7.0", "net8.0-windows7.0"),
            ("net10.0-windows", "net10.0-windows", "net10.0-windows"),
        ] {
            let assets = assets(json!({
                "targets": { "net8.0": {}, target: { "A/1.0.0": { "type": "package" } } },
                "project": { "frameworks": { request: { "targetAlias": alias } } },
            }));
            assert_eq!(assets.frameworks(), [alias]);
            assert_eq!(assets.restored(alias).unwrap().packages.len(), 1, "{alias}");
            assert!(assets.restored("net9.0").is_none());
        }
    }

    #[test]
    fn only_what_the_compiler_is_given_is_listed() {
        let assets = assets(json!({
            "targets": { "net8.0/win-x64": {}, "net8.0": {
                "A/1.0.0": { "type": "package", "compile": { "ref/net6.0/A.dll": {} }, "runtime": { "lib/A.dll": {} } },
                "B/1.0.0": { "type": "package", "compile": { "lib/net6.0/_._": {} } },
                "Hidden/1.0.0": { "type": "project", "compile": { "bin/placeholder/_._": {} } },
                "Web/1.0.0": {
                    "type": "project",
                    "compile": { "bin/placeholder/Web.dll": {} },
                    "frameworkReferences": ["Microsoft.AspNetCore.App"],
                },
            }},
            "libraries": { "Web/1.0.0": { "msbuildProject": "../Web/Web.csproj" } },
        }));
        assert_eq!(assets.frameworks(), ["net8.0"]);
        let restored = assets.restored("net8.0").unwrap();
        assert_eq!(restored.packages[0].assemblies, ["ref/net6.0/A.dll"]);
        assert!(restored.packages[1].assemblies.is_empty());
        assert_eq!(restored.projects, ["../Web/Web.csproj"]);
        assert_eq!(restored.frameworks, ["Microsoft.AspNetCore.App"]);
    }

    #[test]
    fn assets_belong_to_the_project_of_their_name() {
        let assets =
            assets(json!({ "project": { "restore": { "projectPath": r"C:\old\App.csproj" } } }));
        assert!(assets.is_for(Path::new("new/app.csproj")));
        assert!(!assets.is_for(Path::new("new/Tests.csproj")));
    }
}
