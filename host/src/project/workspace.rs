//! Finds the solutions, projects or folders that answers should fit. The first of these that there is wins:
//!
//! ```text
//! --project PATH           unless it is a client's variable that was not expanded
//! the client's roots       on stdio, in the revisions of MCP that have them
//! the working directory    except over HTTP
//! ```

use super::read::Solution;
use crate::files::real_path;
use crate::library::sdk;
use crate::options::Config;
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Context, Result};
use indexer::has_extension;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const SOLUTION_EXTENSIONS: [&str; 3] = ["sln", "slnx", "slnf"];

/// Where the user's code is. It has no paths if that is not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Workspace {
    /// Absolute, with links resolved. Only a client's roots can be several.
    paths: Vec<PathBuf>,
}

impl Workspace {
    /// The one that `--project` names, if it names one.
    pub fn named(config: &Config) -> Result<Option<Self>> {
        let Some(given) = given_path(config) else {
            return Ok(None);
        };
        let path = real_path(given)
            .or_else(|error| real_path(under_home(given).ok_or(error)?))
            .with_context(|| Usage(format!("--project {}", given.display())))?;
        Ok(Some(Self { paths: vec![path] }))
    }

    /// The one that was named, or else the working directory's.
    pub fn locate(config: &Config) -> Result<Self> {
        Ok(match Self::named(config)? {
            Some(named) => named,
            None if config.is_http => Self::default(),
            None => Self::working_directory(),
        })
    }

    /// The workspace of a terminal command, what was read there, and the project in it that the call is
    /// about. As with a tool's `project` argument, `--project` may be the name of one of the working
    /// directory's projects, or a path in one.
    pub fn for_command(config: &Config) -> Result<(Self, Solution, Option<String>)> {
        let here = Self::working_directory();
        let Some(given) = given_path(config) else {
            let solution = here.read();
            return Ok((here, solution, None));
        };
        let named = match Self::named(config) {
            Ok(named) => named.unwrap_or_default(),
            Err(error) => {
                let name = given.to_string_lossy();
                let solution = here.read();
                let mut members = solution.members.iter();
                if !members.any(|member| member.name.eq_ignore_ascii_case(&name)) {
                    return Err(error);
                }
                return Ok((here, solution, Some(name.into_owned())));
            }
        };
        if let [path] = &named.paths[..]
            && here.is_above(path)
            && !has_extension(path, &SOLUTION_EXTENSIONS)
        {
            let solution = here.read();
            let projects = solution.members.iter().map(|member| member.path.as_path());
            if is_in_one_project(path, projects) {
                return Ok((here, solution, Some(path.display().to_string())));
            }
        }
        let solution = named.read();
        Ok((named, solution, None))
    }

    /// The workspace of a client's roots, or the working directory's if none of them can be a project's.
    pub fn of_roots(roots: &[PathBuf]) -> Self {
        let mut paths: Vec<_> = roots.iter().filter_map(|root| usable(root)).collect();
        paths.sort();
        paths.dedup();
        if paths.is_empty() {
            return Self::working_directory();
        }
        Self { paths }
    }

    fn working_directory() -> Self {
        Self {
            paths: Vec::from_iter(usable(Path::new("."))),
        }
    }

    fn is_above(&self, path: &Path) -> bool {
        let mut paths = self.paths.iter();
        paths.any(|own| path != own && path.starts_with(own))
    }

    /// Each folder that was named, or that holds a file that was.
    pub fn folders(&self) -> Vec<PathBuf> {
        let folder_of = |path: &PathBuf| match path.parent() {
            Some(parent) if path.is_file() => parent.to_owned(),
            _ => path.clone(),
        };
        self.paths.iter().map(folder_of).collect()
    }

    /// What replies call it.
    pub(super) fn name(&self) -> String {
        let names = self.paths.iter().filter_map(|path| path.file_name());
        let names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
        names.join(" + ")
    }

    /// The folder that its projects' paths are relative to: the nearest that holds all its folders, or the
    /// first of them if they are on different drives.
    pub(super) fn root(&self) -> PathBuf {
        let folders = self.folders();
        let Some(first) = folders.first() else {
            return PathBuf::new();
        };
        let holds_all = |above: &&Path| folders.iter().all(|folder| folder.starts_with(above));
        first.ancestors().find(holds_all).unwrap_or(first).into()
    }

    /// Reads the projects' files. One that cannot be read is named on stderr, and the rest still count.
    pub fn read(&self) -> Solution {
        let nuget_cache = sdk::nuget_cache();
        let read = |path: &PathBuf| Solution::read(path, nuget_cache.as_deref());
        let solution = self.paths.iter().map(read).reduce(merge);
        let solution = solution.unwrap_or_default();
        for error in &solution.errors {
            terminal::warn(format_args!("the project was not fully read: {error:#}"));
        }
        solution
    }
}

/// A client with no folder open leaves its variable as it was written, or makes it empty.
fn given_path(config: &Config) -> Option<&Path> {
    let given = config.options.project.as_deref()?;
    let text = given.to_string_lossy();
    let is_unexpanded = text.is_empty() || (text.contains("${") && !given.exists());
    (!is_unexpanded).then_some(given)
}

/// No shell stands between a client and this program, so nothing else expands a `~`.
fn under_home(path: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix("~").ok()?;
    Some(std::env::home_dir()?.join(rest))
}

/// Desktop clients start servers in the root or the home folder, which are nobody's project.
fn usable(folder: &Path) -> Option<PathBuf> {
    let path = real_path(folder).ok()?;
    let home = std::env::home_dir().and_then(|home| real_path(home).ok());
    let is_root = path.parent().is_none();
    let is_home = home.as_ref() == Some(&path);
    (!is_root && !is_home).then_some(path)
}

/// Whether a path is one of these projects, or is in the folder of one and has no other below it.
fn is_in_one_project<'a>(path: &Path, projects: impl Iterator<Item = &'a Path>) -> bool {
    let projects: HashSet<&Path> = projects.collect();
    let mut below = projects.iter().filter(|project| project.starts_with(path));
    let has_only_its_own = match below.next() {
        Some(first) => first.parent() == Some(path) && below.next().is_none(),
        None => true,
    };
    let holds_path = |project: &&Path| {
        let is_file_based = has_extension(project, &["cs"]);
        let folder = project.parent().filter(|_| !is_file_based);
        folder.is_some_and(|folder| path.starts_with(folder))
    };
    projects.contains(path) || (has_only_its_own && projects.iter().any(holds_path))
}

/// One root may be inside another, so both can have the same project.
fn merge(mut all: Solution, more: Solution) -> Solution {
    let known: HashSet<PathBuf> = all.projects.iter().cloned().collect();
    let members = more.members.into_iter();
    all.members
        .extend(members.filter(|member| !known.contains(&member.path)));
    let projects = more.projects.into_iter();
    all.projects
        .extend(projects.filter(|project| !known.contains(project)));
    all.frameworks.extend(more.frameworks);
    all.frameworks.sort();
    all.frameworks.dedup();
    for (id, package) in more.packages {
        all.packages.entry(id).or_insert(package);
    }
    all.inputs.extend(more.inputs);
    all.errors.extend(more.errors);
    all
}

/// The way from a folder to a path, with `/` between its parts. On another drive it is the path itself.
pub(super) fn relative(path: &Path, folder: &Path) -> String {
    for (levels_up, above) in folder.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(above) {
            let parts: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
            return "../".repeat(levels_up) + &parts.join("/");
        }
    }
    path.to_string_lossy().replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_that_was_not_expanded_names_nothing() {
        for (given, is_path) in [
            ("${workspaceFolder}", false),
            ("${workspaceFolder}/src", false),
            ("", false),
            ("absent", true),
        ] {
            let mut config = Config::default();
            config.options.project = Some(given.into());
            assert_eq!(given_path(&config).is_some(), is_path, "{given}");
        }
    }

    #[test]
    fn a_path_picks_a_project_only_if_it_is_in_just_one() {
        let projects = [
            "w/a/A.csproj",
            "w/b/B.csproj",
            "w/b/c/C.csproj",
            "w/s/run.cs",
        ];
        for (path, expected) in [
            ("w/a", true),
            ("w/a/Pages/Index.cs", true),
            ("w/b/B.csproj", true),
            ("w/b/c", true),
            ("w/s/run.cs", true),
            ("w/b", false),
            ("w/s/other.cs", false),
            ("w/docs", false),
        ] {
            let found = is_in_one_project(Path::new(path), projects.into_iter().map(Path::new));
            assert_eq!(found, expected, "{path}");
        }
    }

    #[test]
    fn paths_are_relative_to_the_folder_that_holds_every_root() {
        let workspace = Workspace {
            paths: vec!["/w/src/a".into(), "/w/src/b".into()],
        };
        assert_eq!(workspace.name(), "a + b");
        for (path, expected) in [
            ("/w/src/a/A.csproj", "a/A.csproj"),
            ("/w/lib/L.csproj", "../lib/L.csproj"),
        ] {
            assert_eq!(relative(Path::new(path), &workspace.root()), expected);
        }
    }
}
