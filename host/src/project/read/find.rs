//! Finds the project files that a path stands for.

use crate::files::read_text;
use anyhow::Result;
use index::regex;
use indexer::has_extension;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const PROJECT_EXTENSIONS: [&str; 3] = ["csproj", "fsproj", "vbproj"];
const SOLUTION_EXTENSIONS: [&str; 2] = ["sln", "slnx"];
/// These hold build output and other people's code.
const SKIPPED_FOLDERS: [&str; 5] = ["bin", "obj", "node_modules", "packages", "target"];
/// Bounds on the search for projects, since the working directory may be a whole home folder.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 20_000;

/// The projects that a solution lists, or else those at or below the path, or else the nearest above it.
pub fn projects(path: &Path) -> Result<Vec<PathBuf>> {
    if has_extension(path, &SOLUTION_EXTENSIONS) && path.is_file() {
        let folder = path.parent().unwrap_or(path);
        return Ok(listed_in(&read_text(path)?, folder));
    }
    let below = projects_below(path);
    if !below.is_empty() {
        return Ok(below);
    }
    // A folder with no project below it may be inside one.
    for folder in path.ancestors().skip(1).take(MAX_DEPTH) {
        let found = projects_in(folder);
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// Both formats of solution put each project's path in double quotes, often with backslashes.
fn listed_in(solution: &str, folder: &Path) -> Vec<PathBuf> {
    let text = solution.replace('\\', "/");
    let quoted_project = regex!(r#"(?i)"([^"\n]+\.(?:cs|fs|vb)proj)""#);
    quoted_project
        .captures_iter(&text)
        .map(|found| folder.join(&found[1]))
        .collect()
}

fn projects_below(path: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(path).max_depth(MAX_DEPTH).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_searched);
    let mut projects = Vec::new();
    for entry in entries.take(MAX_ENTRIES).flatten() {
        if has_extension(entry.path(), &PROJECT_EXTENSIONS) {
            projects.push(entry.into_path());
        }
    }
    projects
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_skipped = name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name);
    entry.depth() == 0 || !is_skipped
}

fn projects_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| has_extension(path, &PROJECT_EXTENSIONS))
        .collect()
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
}
