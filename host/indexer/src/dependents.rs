//! The other repositories that a Learn repository takes code and pages from.
//!
//! `.openpublishing.publish.config.json` says in which folder each is checked out. `docfx.json` says which of
//! their files are pages, and where those are published:
//!
//! ```text
//! { "src": "_csharplang/proposals", "dest": "csharp/proposals", "files": ["csharp-9.0/*.md"] }
//! ```

use crate::folder::{self, Folder, Unreadable};
use index::Regex;
use serde_json::Value;
use std::collections::HashMap;

const PUBLISH_CONFIG: &str = ".openpublishing.publish.config.json";

#[derive(Default)]
pub struct Dependents {
    /// Their folders, each with a slash after it.
    folders: Vec<String>,
    mounts: Vec<Mount>,
    /// The titles that `docfx.json` gives their pages, which have no front matter.
    titles: HashMap<String, String>,
    /// Each configuration file that could not be read, with the reason.
    pub problems: Vec<String>,
}

/// A folder of pages, and where it is published. Both paths end in a slash, unless they are empty.
struct Mount {
    source: String,
    destination: String,
    files: Vec<Regex>,
    excluded: Vec<Regex>,
}

impl Dependents {
    /// `content_prefix` is the content folder with a slash after it.
    pub fn read(folder: &Folder, content_prefix: &str) -> Self {
        let mut dependents = Self::default();
        let config = dependents.json(folder, PUBLISH_CONFIG).unwrap_or_default();
        for repository in items(&config["dependent_repositories"]) {
            let path = as_prefix("", &repository["path_to_root"]);
            let path = path.filter(|path| !content_prefix.starts_with(path.as_str()));
            dependents.folders.extend(path);
        }
        for home in folder::ancestors(content_prefix) {
            let path = folder::join(home, "docfx.json").unwrap_or_default();
            if let Some(docfx) = dependents.json(folder, &path) {
                dependents.read_build(&docfx["build"], home, content_prefix);
                break;
            }
        }
        dependents
    }

    fn json(&mut self, folder: &Folder, path: &str) -> Option<Value> {
        // DocFX allows comments and trailing commas, and real files have them.
        let parse = |text: String| jsonc_parser::parse_to_serde_value(&text, &Default::default());
        let problem = match folder.read(path).map(parse) {
            Ok(Ok(value)) => return Some(value),
            Err(Unreadable::Absent) => return None,
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string(),
        };
        self.problems.push(format!("{path}: {problem}"));
        None
    }

    fn read_build(&mut self, build: &Value, home: &str, content_prefix: &str) {
        for entry in items(&build["content"]) {
            let Some(source) = as_prefix(home, &entry["src"]) else {
                continue;
            };
            // By Learn's custom such a folder starts with `_`, which tells even without the configuration.
            let is_dependent = self.holds(&source) || source.starts_with('_');
            if is_dependent && !content_prefix.starts_with(&source) {
                self.mounts.push(Mount {
                    source,
                    destination: as_prefix("", &entry["dest"]).unwrap_or_default(),
                    files: items(&entry["files"]).iter().filter_map(glob).collect(),
                    excluded: items(&entry["exclude"]).iter().filter_map(glob).collect(),
                });
            }
        }
        for (path, title) in build["fileMetadata"]["title"]
            .as_object()
            .into_iter()
            .flatten()
        {
            if let Some(path) = folder::join(home, path).filter(|path| self.holds(path))
                && let Some(title) = title.as_str()
            {
                self.titles.insert(path, title.into());
            }
        }
    }

    /// Whether a path is in one of these repositories, checked out or not.
    pub fn holds(&self, path: &str) -> bool {
        let sources = self.mounts.iter().map(|mount| &mount.source);
        let mut prefixes = self.folders.iter().chain(sources);
        prefixes.any(|prefix| path.starts_with(prefix.as_str()))
    }

    /// The path that a file would have in the content folder, if it is published.
    pub fn published_path(&self, path: &str) -> Option<String> {
        self.mounts.iter().find_map(|mount| {
            let inner = path.strip_prefix(&mount.source)?;
            let is_among = |globs: &[Regex]| globs.iter().any(|glob| glob.is_match(inner));
            let is_published = is_among(&mount.files) && !is_among(&mount.excluded);
            is_published.then(|| format!("{}{inner}", mount.destination))
        })
    }

    pub fn title(&self, path: &str) -> Option<String> {
        self.titles.get(path).cloned()
    }
}

/// DocFX takes one value in place of a list.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// The folder that a value names, with a slash after it. `None` for the root.
fn as_prefix(from: &str, value: &Value) -> Option<String> {
    let path = folder::join(from, value.as_str()?)?;
    (!path.is_empty()).then(|| path + "/")
}

fn glob(pattern: &Value) -> Option<Regex> {
    let pattern = pattern.as_str()?.to_lowercase();
    let translate = |part: &index::Captures| match &part[0] {
        "**/" => "(?:.*/)?".to_owned(),
        "**" => ".*".to_owned(),
        "*" => "[^/]*".to_owned(),
        "{" => "(?:".to_owned(),
        "," => "|".to_owned(),
        "}" => ")".to_owned(),
        special => format!("\\{special}"),
    };
    let expression = index::regex!(r"\*\*/?|[*{,}.+?()\[\]^$|\\]").replace_all(&pattern, translate);
    Regex::new(&format!("^(?:{expression})$")).ok()
}
