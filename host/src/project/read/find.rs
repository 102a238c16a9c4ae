//! Finds the projects and file-based programs that a path stands for.

use super::msbuild::is_program;
use super::paths::{self, PROJECT_EXTENSIONS, SOLUTION_EXTENSIONS, files_in, folder_of};
use crate::files::read_text;
use anyhow::{Context, Result};
use index::regex;
use indexer::has_extension;
use serde::Deserialize;
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// These hold build output and other people's code.
const SKIPPED_FOLDERS: [&str; 5] = ["bin", "obj", "node_modules", "packages", "target"];
/// Bounds on the search for projects, since the working directory may be a whole home folder.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 20_000;
/// A program's first directive is looked for in this much of its file.
const PROGRAM_HEAD_BYTES: u64 = 8 << 10;

/// The projects that a solution or a filter lists, or else those at or below the path, or else the nearest
/// above it. File-based programs count as projects.
pub fn projects(path: &Path) -> Result<Vec<PathBuf>> {
    let mut found = if !path.is_file() {
        projects_of_folder(path)
    } else if has_extension(path, &SOLUTION_EXTENSIONS) {
        listed_in(&read_text(path)?, folder_of(path))
    } else if has_extension(path, &["slnf"]) {
        filtered_by(&read_text(path)?, folder_of(path))
            .with_context(|| path.display().to_string())?
    } else if has_extension(path, &PROJECT_EXTENSIONS) || starts_as_program(path) {
        vec![path.to_owned()]
    } else {
        projects_above(path)
    };
    // A C# file outside any project can be run as it is.
    if found.is_empty() && has_extension(path, &["cs"]) && path.is_file() {
        found.push(path.to_owned());
    }
    let mut seen = HashSet::new();
    found.retain(|project| seen.insert(project.clone()));
    Ok(found)
}

/// A file-based program may reference a project by its folder.
pub fn referenced_project(path: &Path) -> PathBuf {
    if has_extension(path, &PROJECT_EXTENSIONS) {
        return path.to_owned();
    }
    let inside = files_in(path, &PROJECT_EXTENSIONS).pop();
    inside.unwrap_or_else(|| path.to_owned())
}

/// Both formats of solution put each project's path in double quotes, often with backslashes.
fn listed_in(solution: &str, folder: &Path) -> Vec<PathBuf> {
    let quoted_project = regex!(r#"(?i)"([^"\n]+\.(?:cs|fs|vb)proj)""#);
    // Most lines of a large solution are configurations, which are slow to search.
    let lines = solution.lines().filter(|line| line.contains('"'));
    lines
        .flat_map(|line| quoted_project.captures_iter(line))
        .map(|found| paths::resolve(folder, &found[1]))
        .collect()
}

/// A solution filter's paths are from its solution's folder, which need not be its own.
fn filtered_by(filter: &str, folder: &Path) -> serde_json::Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Filter {
        solution: Filtered,
    }
    #[derive(Deserialize)]
    struct Filtered {
        path: String,
        projects: Vec<String>,
    }
    let filtered = serde_json::from_str::<Filter>(filter)?.solution;
    let solution = paths::resolve(folder, &filtered.path);
    let listed = filtered
        .projects
        .iter()
        .map(|project| paths::resolve(folder_of(&solution), project));
    Ok(listed
        .filter(|project| has_extension(project, &PROJECT_EXTENSIONS))
        .collect())
}

fn projects_of_folder(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder)
        .max_depth(MAX_DEPTH)
        .sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_searched);
    let mut projects = Vec::new();
    let mut sources = Vec::new();
    for entry in entries.take(MAX_ENTRIES).flatten() {
        if has_extension(entry.path(), &PROJECT_EXTENSIONS) {
            projects.push(entry.into_path());
        } else if has_extension(entry.path(), &["cs"]) {
            sources.push(entry.into_path());
        }
    }
    // A solution may list projects that are deeper than the search goes, or outside the folder.
    for solution in files_in(folder, &SOLUTION_EXTENSIONS) {
        let listed = listed_in(&read_text(&solution).unwrap_or_default(), folder);
        projects.extend(listed.into_iter().filter(|project| project.is_file()));
    }

    let project_folders: HashSet<_> = projects.iter().map(|project| folder_of(project)).collect();
    sources.retain(|file| {
        !file
            .ancestors()
            .any(|above| project_folders.contains(above))
    });
    sources.retain(|file| starts_as_program(file));
    // A folder with no project below it may be inside one.
    if projects.is_empty() {
        projects = projects_above(folder);
    }
    projects.extend(sources);
    projects
}

fn projects_above(path: &Path) -> Vec<PathBuf> {
    let folders = path.ancestors().skip(1).take(MAX_DEPTH);
    folders
        .map(|folder| files_in(folder, &PROJECT_EXTENSIONS))
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

fn starts_as_program(path: &Path) -> bool {
    if !has_extension(path, &["cs"]) || !path.is_file() {
        return false;
    }
    let mut head = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(PROGRAM_HEAD_BYTES).read_to_end(&mut head));
    read.is_ok() && is_program(String::from_utf8_lossy(&head).trim_start_matches('\u{feff}'))
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_skipped = name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name);
    entry.depth() == 0 || !is_skipped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn under(folder: &Path, names: &str) -> Vec<PathBuf> {
        let names = names.split_whitespace();
        names.map(|name| folder.join(name)).collect()
    }

    #[test]
    fn solutions_of_both_formats_list_their_projects() {
        let cases = [
            (
                r#"Project("{F}") = "A", "src\A.csproj", "{1}""#,
                "src/A.csproj",
            ),
            (
                r#"<Project Path="B.FSPROJ"/><Project Path="C.vbproj"/>"#,
                "B.FSPROJ C.vbproj",
            ),
            (r#"<Project Path="native.vcxproj"/>"#, ""),
        ];
        let folder = Path::new("root");
        for (text, expected) in cases {
            assert_eq!(listed_in(text, folder), under(folder, expected));
        }
    }

    #[test]
    fn projects_are_found_below_a_path_and_then_above_it() {
        // The files, where the search starts, and what it finds.
        let cases = [
            ("b/b.fsproj a/a.csproj", "", "a/a.csproj b/b.fsproj"),
            ("a.csproj bin/b.csproj .git/c.csproj", "", "a.csproj"),
            ("a.csproj 1/2/3/4/deep.csproj", "", "a.csproj"),
            ("a.csproj b.csproj", "b.csproj", "b.csproj"),
            ("a.csproj Pages/Home/Index.cs", "Pages/Home", "a.csproj"),
        ];
        for (files, start, expected) in cases {
            let folder = tempfile::tempdir().unwrap();
            for file in under(folder.path(), files) {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, "").unwrap();
            }
            let found = projects(&folder.path().join(start)).unwrap();
            assert_eq!(found, under(folder.path(), expected), "{files}");
        }
    }

    #[test]
    fn a_filters_paths_start_at_its_solution() {
        let filter =
            r#"{"solution":{"path":"..\\All.sln","projects":["src\\A.csproj","B.vcxproj"]}}"#;
        let found = filtered_by(filter, Path::new("root/filters")).unwrap();
        assert_eq!(found, under(Path::new("root"), "src/A.csproj"));
        assert!(filtered_by("{}", Path::new("root")).is_err());
    }

    #[test]
    fn a_program_is_found_by_its_directives_outside_any_project() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        std::fs::create_dir(root.join("app")).unwrap();
        for (name, text) in [
            ("app/a.csproj", ""),
            ("app/inside.cs", "#:package A@1.0"),
            ("plain.cs", "class A;"),
            ("tool.cs", "\u{feff}#:package A@1.0"),
        ] {
            std::fs::write(root.join(name), text).unwrap();
        }
        assert_eq!(projects(root).unwrap(), under(root, "app/a.csproj tool.cs"));
        assert_eq!(
            projects(&root.join("app/inside.cs")).unwrap(),
            under(root, "app/inside.cs")
        );
    }
}
