//! Turns the paths that project files hold, with either kind of slash, into this system's.

use indexer::has_extension;
use std::path::{Component, Path, PathBuf};
use walkdir::WalkDir;
use wildmatch::WildMatch;

/// The project files of the three languages.
pub const PROJECT_EXTENSIONS: [&str; 3] = ["csproj", "fsproj", "vbproj"];
/// The two formats of solution.
pub const SOLUTION_EXTENSIONS: [&str; 2] = ["sln", "slnx"];
/// A pattern may start at the root of a disk, so the search for its files is bounded.
const MAX_ENTRIES: usize = 20_000;
const WILDCARDS: [char; 2] = ['*', '?'];

/// `written`, taken from `folder`. As in MSBuild, `..` is removed without following links.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    let joined = folder.join(written.trim().replace('\\', "/"));
    let mut path = PathBuf::new();
    for component in joined.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => {
                path.pop();
            }
            other => path.push(other),
        }
    }
    path
}

/// The files that a pattern such as `lib/**/*.dll` matches. A plain path stands for itself, there or not.
pub fn matching(folder: &Path, written: &str) -> Vec<PathBuf> {
    let written = written.trim().replace('\\', "/");
    let Some(first_wildcard) = written.find(WILDCARDS) else {
        return vec![resolve(folder, &written)];
    };
    let last_slash = written[..first_wildcard].rfind('/');
    let (fixed, rest) = written.split_at(last_slash.map_or(0, |slash| slash + 1));
    let root = resolve(folder, fixed);
    let mut walk = WalkDir::new(&root).sort_by_file_name();
    if !rest.contains("**") {
        walk = walk.max_depth(rest.split('/').count());
    }

    // This matcher's `*` crosses folders.
    let pattern = WildMatch::new(&rest.replace("**/", "*").to_lowercase());
    let mut files = Vec::new();
    for entry in walk.into_iter().take(MAX_ENTRIES).flatten() {
        let inner = entry.path().strip_prefix(&root).unwrap_or(entry.path());
        let inner = inner.to_string_lossy().replace('\\', "/").to_lowercase();
        if pattern.matches(&inner) && entry.path().is_file() {
            files.push(entry.into_path());
        }
    }
    files
}

/// The files directly in a folder that have one of these extensions.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| has_extension(path, extensions) && path.is_file());
    files.sort();
    files
}

/// The file of this name in `folder`, or else the nearest one above it.
pub fn nearest(folder: &Path, name: &str) -> Option<PathBuf> {
    folder
        .ancestors()
        .map(|above| above.join(name))
        .find(|file| file.is_file())
}

/// The folder that holds a file.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A file's name.
pub fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// A file's name without its extension.
pub fn stem_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_slash_is_read_and_dots_are_removed() {
        for (written, expected) in [
            (r"..\B\B.csproj", "src/B/B.csproj"),
            (" ./lib//a.dll ", "src/A/lib/a.dll"),
            ("../../../../up", "../../up"),
        ] {
            assert_eq!(resolve(Path::new("src/A"), written), Path::new(expected));
        }
    }

    #[test]
    fn only_two_stars_reach_into_folders() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("lib/more")).unwrap();
        for file in ["lib/a.DLL", "lib/a.xml", "lib/more/b.dll"] {
            std::fs::write(folder.path().join(file), "").unwrap();
        }
        for (pattern, count) in [
            (r"lib\*.dll", 1),
            ("**/*.dll", 2),
            ("*.dll", 0),
            ("absent.dll", 1),
        ] {
            assert_eq!(matching(folder.path(), pattern).len(), count, "{pattern}");
        }
    }
}
