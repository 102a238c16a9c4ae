//! Checks out the repositories from which a DocFX repository takes samples and pages.
//!
//! ```text
//! .openpublishing.publish.config.json   { "path_to_root": "samples", "url": "https://…", "branch": "main" }
//! docs/page.md                          :::code source="~/../samples/8.0/Counter.razor":::
//! ```
//!
//! That repository goes into the folder `samples`, with only the files that are named. One that nothing names,
//! such as the site's theme, is not fetched.

use super::address::followable;
use super::git::{self, Files, Remote};
use super::observer::{Notice, Observer, Task};
use crate::files::read_text;
use anyhow::{Result, ensure};
use index::regex;
use indexer::has_extension;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

const CONFIGURATION: &str = ".openpublishing.publish.config.json";
const MAX_DEPENDENTS: usize = 100;
/// The most characters that are read as one path.
const MAX_PATH: usize = 1000;
/// What ends a path in a link, a directive or a table of contents.
const PATH_ENDS: [char; 8] = ['"', '\'', ')', '#', '?', '>', '`', '\n'];

#[derive(Deserialize)]
struct Configuration {
    #[serde(default)]
    dependent_repositories: Vec<Dependent>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependent {
    path_to_root: String,
    url: String,
    branch: Option<String>,
    /// The files that are wanted of it, as patterns for git.
    #[serde(skip)]
    patterns: BTreeSet<String>,
}

/// What may be fetched.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// Nothing may.
    pub is_offline: bool,
    /// The pages are public, so only public repositories may, and with no credential.
    pub is_public: bool,
    /// Certificates to trust beside the system's.
    pub ca_file: Option<&'a Path>,
}

/// Brings the repositories that the checkout at `root` draws on up to date, and returns their commits. One
/// that cannot be fetched is reported, and costs only its own samples.
pub fn check_out(root: &Path, access: Access, observer: &dyn Observer) -> Result<Vec<String>> {
    let mut dependents = match read_configuration(root) {
        Ok(dependents) => dependents,
        Err(error) => {
            observer.notice(Notice::SkippedFile(&format!("{CONFIGURATION}: {error:#}")))?;
            Vec::new()
        }
    };
    let listing = Listing::of(root);
    if !dependents.is_empty() {
        for file in &listing.files {
            note_references(file, &mut dependents);
        }
    }
    dependents.retain(|dependent| !dependent.patterns.is_empty());
    for folder in &listing.checkouts {
        let is_wanted = |dependent: &Dependent| root.join(&dependent.path_to_root) == *folder;
        if !dependents.iter().any(is_wanted) {
            fs::remove_dir_all(folder)?;
        }
    }

    let mut commits = Vec::new();
    for dependent in &dependents {
        let name = dependent.path_to_root.as_str();
        if access.is_offline {
            observer.notice(Notice::NeedsNetwork(name))?;
        } else if let Err(error) = dependent.fetch(root, access, observer) {
            let reason = format!("the files that pages take from `{name}`: {error:#}");
            observer.notice(Notice::SkippedFile(&reason))?;
        }
        if is_plain_folder(name) {
            commits.extend(git::head(&root.join(name)).map(|commit| commit.id));
        }
    }
    Ok(commits)
}

fn read_configuration(root: &Path) -> Result<Vec<Dependent>> {
    let path = root.join(CONFIGURATION);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = read_text(&path)?;
    let configuration: Configuration =
        jsonc_parser::parse_to_serde_value(&text, &Default::default())?;
    let mut dependents = configuration.dependent_repositories;
    for dependent in &mut dependents {
        let path = dependent.path_to_root.trim_start_matches("./");
        dependent.path_to_root = path.trim_end_matches('/').to_owned();
    }
    ensure!(
        dependents.len() <= MAX_DEPENDENTS,
        "it names more than {MAX_DEPENDENTS} repositories"
    );
    Ok(dependents)
}

impl Dependent {
    fn fetch(&self, root: &Path, access: Access, observer: &dyn Observer) -> Result<()> {
        ensure!(
            is_plain_folder(&self.path_to_root),
            "that is no folder inside the repository"
        );
        let url = followable(&self.url, access.is_public)?;
        let folder = root.join(&self.path_to_root);
        let has_files = folder
            .read_dir()
            .is_ok_and(|mut entries| entries.next().is_some());
        ensure!(
            !has_files || folder.join(".git").exists(),
            "the repository has a folder of that name itself"
        );
        let branch = self.branch.as_deref().unwrap_or("HEAD");
        let files = Files::Matching(&self.patterns);
        let _progress = observer.begin(Task::Fetching(&self.path_to_root));
        let remote = Remote {
            address: url.as_str(),
            ca_file: access.ca_file,
        };
        git::check_out_over_https(&folder, remote, branch, files, access.is_public)
    }
}

/// Whether a path stays inside the checkout and out of `.git`, on every system.
fn is_plain_folder(path: &str) -> bool {
    regex!(r"^\w[\w.-]*(?:/\w[\w.-]*)*$").is_match(path)
}

/// What a checkout holds.
#[derive(Default)]
struct Listing {
    /// Its own files that may name a file of another repository.
    files: Vec<PathBuf>,
    /// The other repositories that earlier runs put inside it.
    checkouts: Vec<PathBuf>,
}

impl Listing {
    fn of(root: &Path) -> Self {
        let mut listing = Self::default();
        let mut walk = WalkDir::new(root).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let path = entry.path();
            if !entry.file_type().is_dir() {
                if has_extension(path, &["md", "yml"]) || is_docfx_json(path) {
                    listing.files.push(path.into());
                }
            } else if entry.file_name() == ".git" {
                walk.skip_current_dir();
            } else if path.join(".git").is_dir() {
                listing.checkouts.push(path.into());
                walk.skip_current_dir();
            }
        }
        listing
    }
}

fn is_docfx_json(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case("docfx.json"))
}

fn note_references(file: &Path, dependents: &mut [Dependent]) {
    // The indexer names a file that cannot be read.
    let Ok(text) = read_text(file) else { return };
    let text = text.to_ascii_lowercase().replace('\\', "/");
    for dependent in dependents {
        let folder = dependent.path_to_root.to_ascii_lowercase();
        let patterns = if is_docfx_json(file) {
            published_pages(&text, &folder)
        } else {
            named_files(&text, &folder)
        };
        dependent.patterns.extend(patterns);
    }
}

/// The files that a page names as `~/FOLDER/…` or `../FOLDER/…`.
fn named_files(page: &str, folder: &str) -> Vec<String> {
    let marker = format!("/{folder}/");
    let mut patterns = Vec::new();
    for (start, _) in page.match_indices(marker.as_str()) {
        // In a URL, the folder's name follows its owner's.
        let is_relative = page[..start].ends_with(['~', '.']);
        let rest = page[start + marker.len()..].chars().take(MAX_PATH);
        let path: String = rest
            .take_while(|letter| !PATH_ENDS.contains(letter))
            .collect();
        let path = path.trim();
        if is_relative && Path::new(path).extension().is_some() {
            patterns.push(literal_pattern(path));
        }
    }
    patterns
}

/// The Markdown of the folders that `docfx.json` publishes as part of the site.
fn published_pages(docfx: &str, folder: &str) -> Vec<String> {
    let mut patterns = Vec::new();
    for found in regex!(r#""src"\s*:\s*"(?:\.\.?/)*([^"]*)""#).captures_iter(docfx) {
        let source = format!("{}/", found[1].trim_end_matches('/'));
        if let Some(inner) = source.strip_prefix(&format!("{folder}/")) {
            patterns.push(format!("{}**/*.md", literal_pattern(inner)));
        }
    }
    patterns
}

/// The pattern that matches just this path.
fn literal_pattern(path: &str) -> String {
    let mut pattern = String::from("/");
    for letter in percent_decode_str(path).decode_utf8_lossy().chars() {
        if matches!(letter, '*' | '?' | '[' | '\\') {
            pattern.push('\\');
        }
        if !letter.is_control() {
            pattern.push(letter);
        }
    }
    pattern.replace("//", "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_relative_paths_to_files_are_wanted() {
        let cases: [(&str, &[&str]); 7] = [
            (
                r#":::code source="~/../code/8.0/a.razor":::"#,
                &["/8.0/a.razor"],
            ),
            ("[!code-csharp[](../../code/a%20b.cs?name=c)]", &["/a b.cs"]),
            (
                "[a](~/code/a.md#b) [c](~/code/[c].md)",
                &["/a.md", r"/\[c].md"],
            ),
            ("href: ../code/src/code/a.md\nname: b", &["/src/code/a.md"]),
            ("https://a.example/team/code/a.cs", &[]),
            ("[all](~/code/samples/)", &[]),
            ("[other](~/code-java/a.java)", &[]),
        ];
        for (page, expected) in cases {
            assert_eq!(named_files(page, "code"), expected, "{page}");
        }
    }

    #[test]
    fn published_folders_give_their_markdown() {
        let docfx = r#"[{"src": "_spec/standard/"}, {"src":"../_spec"}, {"src": "_specials"}]"#;
        let expected = ["/standard/**/*.md", "/**/*.md"];
        assert_eq!(published_pages(docfx, "_spec"), expected);
    }

    #[test]
    fn a_repository_goes_only_into_a_folder_of_the_checkout() {
        for path in ["_csharplang", "AspNetCore.Docs.Samples", "docs/samples"] {
            assert!(is_plain_folder(path), "{path}");
        }
        for path in [
            "", ".", "../a", "a/..", "/a", "C:/a", r"a\b", ".git", "GIT~1",
        ] {
            assert!(!is_plain_folder(path), "{path}");
        }
    }
}
