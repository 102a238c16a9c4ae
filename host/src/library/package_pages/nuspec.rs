//! Reads a package's manifest, its `.nuspec` file.

use anyhow::{Context, Result, ensure};
use index::dotnet::package_url;
use roxmltree::{Document, Node};

/// What a manifest says. A text that it lacks is empty.
#[derive(Debug, Default)]
pub struct Nuspec {
    /// The id, as its authors spell it.
    pub id: String,
    /// The version, without build metadata.
    pub version: String,
    /// What the package is for.
    pub description: String,
    /// Who wrote it.
    pub authors: String,
    /// An SPDX expression.
    pub licence: String,
    /// Its site.
    pub project_url: String,
    /// The path of its README, with `/` separators.
    pub readme: String,
    /// What has changed, or where to read that.
    pub release_notes: String,
    /// Where it was built from.
    pub repository: Repository,
    /// What it needs, for each target framework.
    pub dependencies: Vec<Group>,
}

/// The source that a package was built from. Anyone may have written these texts.
#[derive(Debug, Default)]
pub struct Repository {
    /// Where it is.
    pub url: String,
    /// The commit's hash.
    pub commit: String,
}

/// The dependencies for one target framework.
#[derive(Debug, PartialEq)]
pub struct Group {
    /// Empty if they are for every framework.
    pub framework: String,
    /// Each id with its range of versions.
    pub packages: Vec<String>,
}

impl Nuspec {
    /// Reads a manifest of any schema version.
    pub fn parse(text: &str) -> Result<Self> {
        let xml = Document::parse(text.trim_start())?;
        let metadata = child(xml.root_element(), "metadata").context("it has no metadata")?;
        let field = |name| text_of(child(metadata, name));
        let licence = child(metadata, "license");
        let licence = licence.filter(|node| node.attribute("type") == Some("expression"));
        let repository = child(metadata, "repository").map(|node| Repository {
            url: attribute(node, "url"),
            commit: attribute(node, "commit"),
        });
        let version = field("version");
        let nuspec = Self {
            id: field("id"),
            version: version.split('+').next().unwrap_or_default().into(),
            description: field("description"),
            authors: field("authors"),
            licence: text_of(licence),
            project_url: field("projectUrl"),
            readme: field("readme").replace('\\', "/"),
            release_notes: field("releaseNotes"),
            repository: repository.unwrap_or_default(),
            dependencies: child(metadata, "dependencies")
                .map(groups)
                .unwrap_or_default(),
        };
        // Both become parts of URLs.
        ensure!(
            package_url::is_id(&nuspec.id) && package_url::is_version(&nuspec.version),
            "it has no valid id and version"
        );
        Ok(nuspec)
    }
}

fn child<'a, 'x>(parent: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    parent
        .children()
        .find(|node| node.tag_name().name() == name)
}

fn text_of(node: Option<Node>) -> String {
    let text = node.and_then(|node| node.text());
    text.unwrap_or_default().trim().into()
}

fn attribute(node: Node, name: &str) -> String {
    node.attribute(name).unwrap_or_default().trim().into()
}

/// An old manifest lists its dependencies with no group around them.
fn groups(dependencies: Node) -> Vec<Group> {
    let mut groups = vec![group(dependencies)];
    groups.retain(|ungrouped| !ungrouped.packages.is_empty());
    let nodes = dependencies.children();
    groups.extend(
        nodes
            .filter(|node| node.tag_name().name() == "group")
            .map(group),
    );
    groups
}

fn group(parent: Node) -> Group {
    let mut packages = Vec::new();
    for node in parent.children() {
        if node.tag_name().name() == "dependency" {
            let named = format!("{} {}", attribute(node, "id"), attribute(node, "version"));
            packages.push(named.trim().into());
        }
    }
    Group {
        framework: attribute(parent, "targetFramework"),
        packages,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(metadata: &str) -> Result<Nuspec> {
        Nuspec::parse(&format!(
            "<package xmlns='urn:any'><metadata>{metadata}</metadata></package>"
        ))
    }

    #[test]
    fn dependencies_are_read_with_or_without_groups() {
        for (inside, framework) in [
            ("<dependency id='B' version='2.0'/>", ""),
            (
                "<group targetFramework='net8.0'><dependency id='B' version='2.0'/></group>",
                "net8.0",
            ),
        ] {
            let metadata = format!(
                "<id>A</id><version>1.0+abc</version><dependencies>{inside}</dependencies>"
            );
            let nuspec = parse(&metadata).unwrap();
            let group = Group {
                framework: framework.into(),
                packages: vec!["B 2.0".into()],
            };
            assert_eq!(nuspec.version, "1.0");
            assert_eq!(nuspec.dependencies, [group]);
        }
    }

    #[test]
    fn an_id_or_a_version_that_is_a_path_is_refused() {
        for metadata in [
            "",
            "<id>../A</id><version>1.0</version>",
            "<id>A</id><version>1/2</version>",
        ] {
            assert!(parse(metadata).is_err(), "{metadata}");
        }
    }
}
