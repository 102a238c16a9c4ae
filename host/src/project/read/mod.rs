//! Reads a solution's target frameworks and package versions, without running MSBuild.
//!
//! [`find`] lists the projects. For each, [`assets`] reads what the last restore resolved, which is exact.
//! If there was no restore, or the project has changed since, [`msbuild`] reads the project's own files.

mod assets;
mod dependencies;
mod find;
mod msbuild;

pub use dependencies::Reference;

use crate::files::modified;
use dependencies::Dependencies;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What all the projects at a path depend on.
#[derive(Default)]
pub struct Solution {
    /// The project files.
    pub projects: Vec<PathBuf>,
    /// Every target framework, sorted.
    pub frameworks: Vec<String>,
    /// By id in lower case. Where projects differ, the first one's version is kept.
    pub packages: BTreeMap<String, Reference>,
    /// The files that this was read from, or would have been.
    pub inputs: Vec<PathBuf>,
    /// Why each file that could not be read was not.
    pub errors: Vec<anyhow::Error>,
}

impl Solution {
    /// Reads a solution file, a project file or a folder. The packages of a project that has not been
    /// restored are looked for in `nuget_cache`.
    pub fn read(path: &Path, nuget_cache: Option<&Path>) -> Self {
        let mut solution = Self {
            inputs: vec![path.into()],
            ..Self::default()
        };
        let projects = solution.keep_error(find::projects(path));
        for project in projects.unwrap_or_default() {
            solution.add_project(&project, nuget_cache);
        }
        solution.frameworks.sort();
        solution.frameworks.dedup();
        solution
    }

    fn add_project(&mut self, project: &Path, nuget_cache: Option<&Path>) {
        self.projects.push(project.to_owned());
        let assets_file = project.with_file_name("obj").join("project.assets.json");
        self.inputs.push(project.to_owned());
        self.inputs.push(assets_file.clone());
        let restored = if assets_file.exists() {
            self.keep_error(assets::read(&assets_file))
        } else {
            None
        };

        let build_files = msbuild::files(project);
        let restored_at = modified(&assets_file);
        let has_changed = build_files.iter().any(|file| modified(file) > restored_at);
        let mut declared = Dependencies::default();
        if (restored.is_none() || has_changed)
            && let Some(read) = self.keep_error(msbuild::read(&build_files, nuget_cache))
        {
            declared = read;
            self.inputs.extend(build_files);
        }

        let restored = restored.unwrap_or_default();
        // A project that was retargeted since its last restore is believed over its assets.
        if declared.frameworks.is_empty() {
            self.frameworks.extend(restored.frameworks);
        } else {
            self.frameworks.extend(declared.frameworks);
        }
        for package in restored.packages.into_iter().chain(declared.packages) {
            self.packages.entry(package.id.clone()).or_insert(package);
        }
    }

    /// The value, if there is one. An error goes into `errors`, so that the other files still count.
    fn keep_error<T>(&mut self, outcome: anyhow::Result<T>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(error) => {
                self.errors.push(error);
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::{Duration, SystemTime};

    const PROJECT: &str = "<Project><PropertyGroup><TargetFramework>net9.0</TargetFramework></PropertyGroup></Project>";
    const ASSETS: &str = r#"{"targets":{"net8.0":{}}}"#;

    fn write(path: &Path, text: &str, hours_old: u64) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        let file = std::fs::File::options().write(true).open(path).unwrap();
        let time = SystemTime::now() - Duration::from_secs(hours_old * 3600);
        file.set_modified(time).unwrap();
    }

    #[test]
    fn the_newer_readable_file_gives_the_framework() {
        // The project, its age in hours, the assets (two hours old), the framework, and how many errors.
        let cases = [
            (PROJECT, 3, ASSETS, "net8.0", 0),
            (PROJECT, 1, ASSETS, "net9.0", 0),
            ("<Project/>", 1, ASSETS, "net8.0", 0),
            ("<Project", 1, ASSETS, "net8.0", 1),
            (PROJECT, 3, "{", "net9.0", 1),
        ];
        for (project, hours_old, assets, framework, errors) in cases {
            let folder = tempfile::tempdir().unwrap();
            let root = folder.path();
            write(&root.join("a.csproj"), project, hours_old);
            write(&root.join("obj/project.assets.json"), assets, 2);
            let solution = Solution::read(root, None);
            assert_eq!(solution.frameworks, [framework], "{project} {assets}");
            assert_eq!(solution.errors.len(), errors, "{project} {assets}");
        }
    }
}
