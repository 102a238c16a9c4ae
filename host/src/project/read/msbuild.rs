//! Reads a project file and the `Directory.*.props` above it, as far as can be done without MSBuild.
//!
//! Properties are expanded, and versions may be managed centrally. Conditions and imports are not evaluated.
//!
//! ```text
//! Directory.Build.props      <PropertyGroup><Polly>8.4.0</Polly></PropertyGroup>
//! Directory.Packages.props   <PackageVersion Include="Polly" Version="$(Polly)" />
//! App.csproj                 <PackageReference Include="Polly" />                    gives polly 8.4.0
//! ```

use super::dependencies::{Dependencies, Reference};
use crate::files::read_text;
use anyhow::{Result, anyhow};
use index::{Captures, regex};
use roxmltree::{Document, Node};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The files that MSBuild imports of its own accord, in the order that it does.
const PROPS_FILES: [&str; 2] = ["Directory.Build.props", "Directory.Packages.props"];
/// A value is cut at this many characters, since properties that repeat each other grow exponentially.
const MAX_VALUE: usize = 2000;

/// The files that MSBuild would read for a project, outermost first.
pub fn files(project: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for name in PROPS_FILES {
        files.extend(props_above(project, name).into_iter().rev());
    }
    files.push(project.to_owned());
    files
}

/// The nearest file of this name comes first. One with an import is taken to import the one above it, as
/// is usual.
fn props_above(project: &Path, name: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in project.ancestors().skip(1) {
        let file = folder.join(name);
        if !file.is_file() {
            continue;
        }
        let has_import = read_text(&file).is_ok_and(|text| text.contains("<Import"));
        found.push(file);
        if !has_import {
            break;
        }
    }
    found
}

/// What a project's [`files`] declare. A package has a folder if `nuget_cache` holds its version.
pub fn read(files: &[PathBuf], nuget_cache: Option<&Path>) -> Result<Dependencies> {
    let mut declarations = Declarations::default();
    for path in files {
        declarations
            .add_file(&read_text(path)?)
            .map_err(|error| anyhow!("{}: {error}", path.display()))?;
    }
    Ok(Dependencies {
        frameworks: declarations.frameworks(),
        packages: declarations.packages(nuget_cache),
    })
}

/// What the files have said so far. MSBuild ignores case, so names and ids are kept in lower case.
#[derive(Default)]
struct Declarations {
    properties: BTreeMap<String, String>,
    /// The version of each `PackageVersion`, by id.
    central_versions: BTreeMap<String, String>,
    references: Vec<PackageReference>,
}

struct PackageReference {
    id: String,
    /// As it is written, if the reference has one of its own.
    version: Option<String>,
}

impl Declarations {
    fn add_file(&mut self, text: &str) -> Result<(), roxmltree::Error> {
        let xml = Document::parse(text.trim_start())?;
        for element in xml.descendants().filter(Node::is_element) {
            self.add_element(element);
        }
        Ok(())
    }

    fn add_element(&mut self, element: Node) {
        let name = element.tag_name().name().to_lowercase();
        let id = metadata(element, "Include").map(|id| id.trim().to_lowercase());
        match (name.as_str(), id) {
            ("packageversion", Some(id)) => {
                if let Some(version) = metadata(element, "Version") {
                    self.central_versions.insert(id, version);
                }
            }
            ("packagereference", Some(id)) => {
                let version =
                    metadata(element, "VersionOverride").or_else(|| metadata(element, "Version"));
                self.references.push(PackageReference { id, version });
            }
            ("packagereference", None) => {}
            _ if is_property(element) => self.set_property(&name, element),
            _ => {}
        }
    }

    fn set_property(&mut self, name: &str, element: Node) {
        let is_conditional = element
            .ancestors()
            .any(|level| level.has_attribute("Condition"));
        // Conditions are not evaluated, so a conditional value only fills a gap.
        if is_conditional && self.properties.contains_key(name) {
            return;
        }
        let value = self.expand(element.text().unwrap_or_default());
        self.properties.insert(name.to_owned(), value);
    }

    /// Replaces each `$(Name)` with that property's value, or with nothing if it has none.
    fn expand(&self, text: &str) -> String {
        let value_of = |found: &Captures| {
            let name = found[1].to_lowercase();
            self.properties.get(&name).cloned().unwrap_or_default()
        };
        let expanded = regex!(r"\$\((\w+)\)").replace_all(text.trim(), value_of);
        format!("{expanded:.MAX_VALUE$}")
    }

    fn frameworks(&self) -> Vec<String> {
        self.framework_list()
            .split(';')
            .map(|name| name.trim().to_lowercase())
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// The frameworks, with semicolons between them.
    fn framework_list(&self) -> String {
        for name in ["targetframework", "targetframeworks"] {
            if let Some(list) = self.properties.get(name)
                && !list.is_empty()
            {
                return list.clone();
            }
        }
        // A project from before the SDK says `v4.7.2` for `net472`.
        match self.properties.get("targetframeworkversion") {
            Some(version) => format!("net{}", version.replace(['v', '.'], "")),
            None => String::new(),
        }
    }

    fn packages(&self, nuget_cache: Option<&Path>) -> Vec<Reference> {
        let mut packages = Vec::new();
        for PackageReference { id, version } in &self.references {
            let Some(written) = version.as_ref().or(self.central_versions.get(id)) else {
                continue;
            };
            let version = lowest_version(&self.expand(written)).to_owned();
            let folder = nuget_cache
                .map(|cache| cache.join(id).join(version.to_lowercase()))
                .filter(|folder| !version.is_empty() && folder.is_dir());
            packages.push(Reference {
                id: id.clone(),
                version,
                folder,
                framework: None,
            });
        }
        packages
    }
}

fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

fn is_property(element: Node) -> bool {
    element
        .parent()
        .is_some_and(|parent| is_named(parent, "PropertyGroup"))
}

/// An item's metadata, which may be an attribute or a child element.
fn metadata(item: Node, name: &str) -> Option<String> {
    for attribute in item.attributes() {
        if attribute.name().eq_ignore_ascii_case(name) {
            return Some(attribute.value().to_owned());
        }
    }
    let child = item.children().find(|child| is_named(*child, name))?;
    child.text().map(str::to_owned)
}

/// A range such as `[1.0, 2.0)` restores its lowest version.
fn lowest_version(range: &str) -> &str {
    let bounds = range.trim_matches(['[', ']', '(', ')']);
    bounds.split(',').next().unwrap_or_default().trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared(properties: &str, items: &str) -> Declarations {
        let text = format!(
            "<Project><PropertyGroup>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>"
        );
        let mut declarations = Declarations::default();
        declarations.add_file(&text).unwrap();
        declarations
    }

    #[test]
    fn frameworks_are_read_in_each_way_of_writing_them() {
        let cases = [
            ("<TargetFramework>NET8.0</TargetFramework>", "net8.0"),
            (
                "<TargetFramework/><TargetFrameworks>net8.0; net48;</TargetFrameworks>",
                "net8.0 net48",
            ),
            (
                "<TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion>",
                "net472",
            ),
            (
                "<N>9</N><TargetFramework>net$(n).0$(None)</TargetFramework>",
                "net9.0",
            ),
            (
                "<N>8</N><N Condition='a'>9</N><TargetFramework>net$(N).0</TargetFramework>",
                "net8.0",
            ),
            (
                "<TargetFramework Condition='a'>net9.0</TargetFramework>",
                "net9.0",
            ),
            ("", ""),
        ];
        for (properties, expected) in cases {
            assert_eq!(declared(properties, "").frameworks().join(" "), expected);
        }
    }

    #[test]
    fn a_references_own_version_wins_over_the_central_one() {
        let cases = [
            ("<PackageReference Include='A' Version='1.0'/>", Some("1.0")),
            (
                "<PackageReference Include='A'><Version>1.0</Version></PackageReference>",
                Some("1.0"),
            ),
            (
                "<PackageReference Include='A' Version='[1.5, 2.0)'/>",
                Some("1.5"),
            ),
            (
                "<PackageReference Include='A' Version='1.0' VersionOverride='2.0'/>",
                Some("2.0"),
            ),
            ("<PackageReference Include=' a '/>", Some("3.0")),
            ("<PackageReference Include='B'/>", None),
            ("<PackageReference Update='A' Version='1.0'/>", None),
        ];
        for (reference, expected) in cases {
            let items = format!("<PackageVersion Include='A' Version='$(V)'/>{reference}");
            let packages = declared("<V>3.0</V>", &items).packages(None);
            let version = packages.first().map(|package| package.version.as_str());
            assert_eq!(version, expected, "{reference}");
        }
    }

    #[test]
    fn a_property_that_keeps_doubling_is_cut() {
        let properties = format!("<A>x</A>{}", "<A>$(A)$(A)</A>".repeat(64));
        assert_eq!(declared(&properties, "").properties["a"].len(), MAX_VALUE);
    }

    #[test]
    fn outer_props_count_only_if_the_inner_ones_import() {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("src");
        std::fs::create_dir(&source).unwrap();
        let name = "Directory.Build.props";
        std::fs::write(folder.path().join(name), "<Project/>").unwrap();
        for (inner, expected) in [("<Project/>", 1), ("<Project><Import/></Project>", 2)] {
            std::fs::write(source.join(name), inner).unwrap();
            assert_eq!(props_above(&source.join("a.csproj"), name).len(), expected);
        }
    }
}
