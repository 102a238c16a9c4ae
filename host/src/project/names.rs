//! Collects the names that a solution declares or references, so that they never leave the machine.
//!
//! ```text
//! namespace Harbor.Billing;        harbor, billing, harborbilling
//! public record class LateFee      latefee
//! ```
//!
//! It reads words, not syntax. A name too many costs nothing, since a public one is still sent.

use indexer::has_extension;
use interface::settings::OwnNames;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Past either bound the list is marked as partial, and no unknown identifier is sent.
const MAX_ENTRIES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 4 << 20;

const SOURCE_TYPES: [&str; 6] = ["cs", "fs", "vb", "razor", "cshtml", "xaml"];
/// The words of C#, F# and Visual Basic that a name follows.
#[rustfmt::skip]
const DECLARING: [&str; 15] = [
    "namespace", "class", "struct", "structure", "interface", "enum", "record", "delegate", "module",
    "type", "using", "open", "imports", "exception", "and",
];

/// Remembers each source file's names, so that a later scan reads only the files that changed.
#[derive(Default)]
pub struct NameScanner {
    files: HashMap<PathBuf, (Option<SystemTime>, Vec<String>)>,
}

impl NameScanner {
    /// The names of these project files and packages, and of all that the projects' sources declare.
    pub fn scan<'a>(
        &mut self,
        projects: &[PathBuf],
        packages: impl IntoIterator<Item = &'a String>,
    ) -> OwnNames {
        let mut names = BTreeSet::new();
        let mut is_partial = false;
        for package in packages {
            names.extend(forms(package));
        }
        for project in projects {
            names.extend(project_names(project));
        }
        let mut known = std::mem::take(&mut self.files);
        for (count, entry) in entries(projects).enumerate() {
            if count == MAX_ENTRIES {
                is_partial = true;
                break;
            }
            if !entry.file_type().is_file() || !has_extension(entry.path(), &SOURCE_TYPES) {
                continue;
            }
            let Some(metadata) = entry
                .metadata()
                .ok()
                .filter(|file| file.len() <= MAX_FILE_BYTES)
            else {
                is_partial = true;
                continue;
            };
            let modified = metadata.modified().ok();
            let unchanged = known
                .remove(entry.path())
                .filter(|(time, _)| *time == modified);
            let declared = unchanged
                .map(|(_, names)| names)
                .or_else(|| source_names(entry.path()));
            let Some(declared) = declared else {
                is_partial = true;
                continue;
            };
            names.extend(declared.iter().cloned());
            self.files.insert(entry.into_path(), (modified, declared));
        }
        OwnNames::new(names, is_partial)
    }
}

/// All that is under the projects' folders, once each, without build output.
fn entries(projects: &[PathBuf]) -> impl Iterator<Item = walkdir::DirEntry> {
    let mut folders: Vec<_> = projects
        .iter()
        .filter_map(|project| project.parent())
        .collect();
    folders.sort();
    folders.dedup_by(|later, first| later.starts_with(&first));
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_output = matches!(&*name, "bin" | "obj" | "node_modules" | "wwwroot");
        entry.depth() == 0 || !(name.starts_with('.') || is_output)
    };
    let walk = move |folder| {
        walkdir::WalkDir::new(folder)
            .into_iter()
            .filter_entry(is_wanted)
    };
    folders.into_iter().flat_map(walk).flatten()
}

/// A file's text. Names are ASCII nearly always, so an old code page does no harm.
fn read(path: &Path) -> Option<String> {
    let bytes = std::fs::read(path).ok()?;
    Some(indexer::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned()))
}

fn file_names(path: &Path) -> Vec<String> {
    forms(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn project_names(project: &Path) -> Vec<String> {
    let text = read(project).unwrap_or_default();
    let named = index::regex!(
        r#"(?i)<(?:RootNamespace|AssemblyName|PackageId)>\s*([\w.-]+)|Reference\s+Include\s*=\s*["']([\w.-]+)["',]"#
    );
    let mut names = file_names(project);
    for found in named.captures_iter(&text) {
        names.extend(
            found
                .iter()
                .skip(1)
                .flatten()
                .flat_map(|name| forms(name.as_str())),
        );
    }
    names
}

/// A Razor component or a XAML page is named by its file.
fn source_names(path: &Path) -> Option<Vec<String>> {
    let mut names = file_names(path);
    names.extend(declared(&read(path)?).into_iter().flat_map(forms));
    Some(names)
}

fn declared(source: &str) -> Vec<&str> {
    let is_keyword = |word: &str| {
        DECLARING
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(word))
    };
    let mut names = Vec::new();
    for line in source.lines().map(str::trim_start) {
        if line.starts_with(['/', '*', '\'']) {
            continue;
        }
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let mut words = words.filter(|word| !word.is_empty());
        while let Some(keyword) = words.find(|word| is_keyword(word)) {
            // A delegate's name follows its return type, and a static or private one its modifier.
            let count = if keyword.eq_ignore_ascii_case("delegate") {
                4
            } else {
                1
            };
            let capitalised = words
                .clone()
                .filter(|word| word.starts_with(char::is_uppercase));
            names.extend(capitalised.filter(|word| !is_keyword(word)).take(count));
        }
    }
    names
}

/// Each segment of a dotted name, each run of them from its start, and an interface without its `I`.
fn forms(name: &str) -> Vec<String> {
    let is_interface = index::regex!("^I[A-Z][a-z]").is_match(name);
    let mut forms = Vec::from_iter(is_interface.then(|| OwnNames::key(&name[1..])));
    let mut joined = String::new();
    for segment in name.split(['.', '-', ' ']).map(OwnNames::key) {
        joined += &segment;
        forms.push(segment);
        forms.push(joined.clone());
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_found_in_each_language() {
        for (source, expected) in [
            ("namespace Harbor.Billing;", "Harbor.Billing"),
            ("public sealed record class LateFee(int Days);", "LateFee"),
            ("class Box<T> : IBox { enum Side { Left } }", "Side"),
            ("public delegate Task<Fee> FeeRule(int days);", "FeeRule"),
            ("global using static Harbor.Rules;", "Harbor.Rules"),
            ("type private LateFee = { Days: int }", "LateFee"),
            ("Public Structure LateFee", "LateFee"),
        ] {
            assert!(declared(source).contains(&expected), "{source}");
        }
        assert!(declared("// This class Computes fees.\nvar fee = Fee.Of(3);").is_empty());
    }
}
