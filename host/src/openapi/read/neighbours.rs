//! The files beside a local document that its references lead to.
//!
//! A reference is relative to its own file. Each is rewritten to be relative to the document's folder, so
//! that it means the same wherever it is met:
//!
//! ```text
//! in schemas/order.yaml    line.yaml#/Line    becomes    schemas/line.yaml#/Line
//!                          #/Status           becomes    schemas/order.yaml#/Status
//! ```

use super::document::{has_marks, parse};
use crate::files::{MAX_INPUT, read_text};
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;
use url::Url;

const MAX_FILES: usize = 5000;

/// The files that a document refers to.
#[derive(Default)]
pub struct Neighbours {
    /// By path from the document's folder: the content, or why it cannot be had. That is an error only for
    /// the operations that need the file.
    files: HashMap<String, Result<Value>>,
    /// The size of those read so far.
    bytes: usize,
    pub has_marks: bool,
}

impl Neighbours {
    /// Reads all that `root`, the content of the file at `path`, refers to, and rewrites the references.
    pub fn read(root: &mut Value, path: &Path) -> Self {
        let mut neighbours = Self::default();
        // A pipe has no folder, and so no neighbours.
        let Some(folder) = Folder::of(path) else {
            return neighbours;
        };
        let mut waiting = folder.rebase(root, &folder.document);
        while let Some(url) = waiting.pop() {
            let name = folder.name_of(&url).unwrap_or_default();
            if name.is_empty() || neighbours.files.contains_key(name) {
                continue;
            }
            let mut content = neighbours.read_file(&folder, &url);
            if let Ok(content) = &mut content {
                waiting.extend(folder.rebase(content, &url));
            }
            neighbours.files.insert(name.into(), content);
        }
        neighbours
    }

    /// The content of the file that a rewritten reference names.
    pub fn get(&self, name: &str) -> Result<&Value> {
        let content = self.files.get(name).with_context(|| {
            format!("`{name}` is not in the folder of a local document, or below it")
        })?;
        content.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn read_file(&mut self, folder: &Folder, url: &Url) -> Result<Value> {
        ensure!(
            self.files.len() < MAX_FILES && self.bytes < MAX_INPUT,
            "the document is made of more than {MAX_FILES} files or {} MiB",
            MAX_INPUT >> 20
        );
        let path = url
            .to_file_path()
            .ok()
            .with_context(|| format!("{url} is not a path"))?;
        let is_inside = real_url(&path).is_some_and(|real| folder.name_of(&real).is_some());
        ensure!(
            is_inside,
            "{} is missing, or links out of the document's folder",
            path.display()
        );
        let text = read_text(&path)?;
        self.bytes += text.len();
        self.has_marks |= has_marks(&text);
        parse(&text, &path.display().to_string())
    }
}

/// The folder of a document. Nothing outside it is read, since the document may be someone else's.
struct Folder {
    url: Url,
    document: Url,
}

impl Folder {
    fn of(document: &Path) -> Option<Self> {
        let document = real_url(document)?;
        let url = document.join(".").ok()?;
        Some(Self { url, document })
    }

    /// The path of a file from this folder, if it is inside. The document's own is empty.
    fn name_of<'a>(&self, file: &'a Url) -> Option<&'a str> {
        if *file == self.document {
            return Some("");
        }
        file.as_str().strip_prefix(self.url.as_str())
    }

    /// Rewrites the references in the `content` of a `file`, and returns the files that they lead to.
    fn rebase(&self, content: &mut Value, file: &Url) -> Vec<Url> {
        let mut targets = Vec::new();
        for reference in references(content) {
            let (path, pointer) = reference
                .split_once('#')
                .unwrap_or((reference.as_str(), ""));
            if let Ok(target) = file.join(path)
                && let Some(name) = self.name_of(&target)
            {
                *reference = format!("{name}#{pointer}");
                targets.push(target.clone());
            }
        }
        targets
    }
}

/// The URL of a file, with any links followed.
fn real_url(path: &Path) -> Option<Url> {
    Url::from_file_path(path.canonicalize().ok()?).ok()
}

/// Each `$ref`, and each reference in a discriminator's mapping.
fn references(content: &mut Value) -> Vec<&mut String> {
    let mut found = Vec::new();
    // A value, and whether it is a mapping.
    let mut waiting = vec![(content, false)];
    while let Some((value, is_mapping)) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items.iter_mut().map(|item| (item, false))),
            Value::Object(fields) => {
                let is_discriminator = fields.contains_key("propertyName");
                for (key, inner) in fields.iter_mut() {
                    let is_wanted =
                        key == "$ref" || (is_mapping && inner.as_str().is_some_and(is_reference));
                    match inner {
                        Value::String(text) => found.extend(is_wanted.then_some(text)),
                        other => waiting.push((other, is_discriminator && key == "mapping")),
                    }
                }
            }
            _ => {}
        }
    }
    found
}

/// Whether a value of a mapping is a reference, and not the bare name of a schema.
pub fn is_reference(mapped: &str) -> bool {
    let is_file = [".json", ".yaml", ".yml"]
        .iter()
        .any(|extension| mapped.ends_with(extension));
    is_file || mapped.contains(['#', '/'])
}
