//! Reads what `nuget.config` files say of package sources, to learn whether NuGet would ask nuget.org.
//!
//! Files are applied from the farthest to the nearest, and each can undo what came before:
//!
//! ```text
//! the user's       <add key="nuget.org" value="https://api.nuget.org/v3/index.json"/>     asked
//! the solution's   <clear/> <add key="team" value="https://team.example/index.json"/>     not asked
//! ```

use roxmltree::{Document, Node};
use std::collections::BTreeMap;
use url::Url;

/// The first serves the V3 protocol, and the others V2.
const NUGET_ORG_HOSTS: [&str; 3] = ["api.nuget.org", "www.nuget.org", "nuget.org"];

/// Why nuget.org is not asked. It displays as a clause whose subject is the configuration.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Exclusion {
    #[error("does not list nuget.org as a source")]
    NotListed,
    #[error("disables nuget.org")]
    Disabled,
    #[error("maps this id to another source")]
    MappedElsewhere,
    /// It may have been written to keep ids from nuget.org.
    #[error("could not be read (the server's log names the file)")]
    Unreadable,
}

/// How closely a pattern of `packageSourceMapping` fits an id. The later is the closer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// A pattern that ends in `*`, with this many bytes before it.
    Prefix(usize),
    Exact,
}

/// What becomes of a section's `<remove>` elements. NuGet does not let one lift a restriction.
#[derive(Clone, Copy, PartialEq)]
enum Remove {
    Obeyed,
    Ignored,
}

/// What the files so far amount to. Each map is by a source's name, in lower case.
#[derive(Default)]
pub struct PackageSources {
    /// Whether each source is nuget.org.
    listed: BTreeMap<String, bool>,
    disabled: BTreeMap<String, ()>,
    /// The patterns of the ids that each source is for, in lower case.
    patterns: BTreeMap<String, Vec<String>>,
}

impl PackageSources {
    /// What NuGet writes for a user who has no file yet.
    pub fn of_new_user() -> Self {
        Self {
            listed: BTreeMap::from([("nuget.org".to_owned(), true)]),
            ..Self::default()
        }
    }

    /// Applies the text of a file that is nearer than those before it.
    pub fn apply(&mut self, text: &str) -> Result<(), roxmltree::Error> {
        let xml = Document::parse(text.trim_start())?;
        for section in xml.root_element().children() {
            if is_named(section, "packageSources") {
                merge(&mut self.listed, section, Remove::Obeyed, is_nuget_org);
            } else if is_named(section, "disabledPackageSources") {
                // An entry counts whatever its value, since a wrong "enabled" would let an id out.
                merge(&mut self.disabled, section, Remove::Ignored, |_| ());
            } else if is_named(section, "packageSourceMapping") {
                merge(&mut self.patterns, section, Remove::Ignored, patterns_of);
            }
        }
        Ok(())
    }

    /// Whether nuget.org may be asked for an id, which is in lower case.
    pub fn check(&self, id: &str) -> Result<(), Exclusion> {
        let mut names = Vec::new();
        for (name, &is_nuget_org) in &self.listed {
            if is_nuget_org {
                names.push(name.as_str());
            }
        }
        if names.is_empty() {
            return Err(Exclusion::NotListed);
        }
        names.retain(|name| !self.disabled.contains_key(*name));
        if names.is_empty() {
            return Err(Exclusion::Disabled);
        }
        // An id that no pattern fits is not marked as another source's, so it is not held back here.
        let own_fit = names.iter().filter_map(|name| self.fit(name, id)).max();
        let mapped = self.patterns.keys();
        let best_fit = mapped.filter_map(|name| self.fit(name, id)).max();
        if own_fit < best_fit {
            return Err(Exclusion::MappedElsewhere);
        }
        Ok(())
    }

    /// How closely the best of a source's patterns fits an id.
    fn fit(&self, source: &str, id: &str) -> Option<Fit> {
        let fit_of = |pattern: &String| match pattern.strip_suffix('*') {
            Some(prefix) => id.starts_with(prefix).then_some(Fit::Prefix(prefix.len())),
            None => (pattern.as_str() == id).then_some(Fit::Exact),
        };
        self.patterns.get(source)?.iter().filter_map(fit_of).max()
    }
}

/// Applies a section's elements in their order. One with a key that is already there replaces it.
fn merge<T>(
    entries: &mut BTreeMap<String, T>,
    section: Node,
    remove: Remove,
    value_of: impl Fn(Node) -> T,
) {
    for element in section.children() {
        if is_named(element, "clear") {
            entries.clear();
        } else if let Some(key) = attribute(element, "key") {
            if !is_named(element, "remove") {
                entries.insert(key, value_of(element));
            } else if remove == Remove::Obeyed {
                entries.remove(&key);
            }
        }
    }
}

fn is_nuget_org(source: Node) -> bool {
    let address = attribute(source, "value").unwrap_or_default();
    let Ok(url) = Url::parse(&address) else {
        return false;
    };
    NUGET_ORG_HOSTS.contains(&url.host_str().unwrap_or_default())
}

fn patterns_of(source: Node) -> Vec<String> {
    let packages = source.children();
    packages
        .filter_map(|package| attribute(package, "pattern"))
        .collect()
}

fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

/// An attribute's value, in lower case.
fn attribute(node: Node, name: &str) -> Option<String> {
    let mut attributes = node.attributes();
    let found = attributes.find(|own| own.name().eq_ignore_ascii_case(name))?;
    Some(found.value().trim().to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PUBLIC: &str = r#"<add key="Public" value="https://API.nuget.org/v3/index.json"/>"#;
    const TEAM: &str = r#"<add key="team" value="https://team.example/nuget.org/index.json"/>"#;

    fn apply(sources: &mut PackageSources, section: &str, elements: &str) {
        let text = format!("<configuration><{section}>{elements}</{section}></configuration>");
        sources.apply(&text).unwrap();
    }

    #[test]
    fn nuget_org_must_still_be_listed_at_the_end() {
        for (elements, is_listed) in [
            (TEAM.to_owned(), true),
            ("<!-- <clear/> -->".to_owned(), true),
            (format!("<clear/>{TEAM}{PUBLIC}"), true),
            (format!("<clear/>{TEAM}"), false),
            (format!("{PUBLIC}<Clear />"), false),
            (r#"<remove key="NuGet.org"/>"#.to_owned(), false),
            (
                r#"<add key="nuget.org" value="C:\feed"/>"#.to_owned(),
                false,
            ),
        ] {
            let mut sources = PackageSources::of_new_user();
            apply(&mut sources, "packageSources", &elements);
            let expected = (!is_listed).then_some(Exclusion::NotListed);
            assert_eq!(sources.check("serilog").err(), expected, "{elements}");
        }
    }

    #[test]
    fn a_source_is_disabled_by_its_name_until_a_nearer_file_clears_that() {
        let mut sources = PackageSources::default();
        apply(&mut sources, "packageSources", PUBLIC);
        for (elements, expected) in [
            (r#"<add key="team" value="true"/>"#, None),
            (
                r#"<add key="PUBLIC" value="true"/>"#,
                Some(Exclusion::Disabled),
            ),
            ("", Some(Exclusion::Disabled)),
            (r#"<remove key="Public"/>"#, Some(Exclusion::Disabled)),
            ("<clear/>", None),
            (r#"<remove key="Public"/>"#, None),
        ] {
            apply(&mut sources, "disabledPackageSources", elements);
            assert_eq!(sources.check("serilog").err(), expected, "{elements}");
        }
    }

    #[test]
    fn the_closest_pattern_decides_whose_an_id_is() {
        let mapping = r#"
            <packageSource key="nuget.org">
                <package pattern="A*"/><package pattern="Acme.Open"/><package pattern="Both.*"/>
            </packageSource>
            <packageSource key="team">
                <package pattern="Acme.*"/><package pattern="Both.*"/><package pattern="Billing"/>
            </packageSource>
            <remove key="team"/>"#;
        let mut sources = PackageSources::of_new_user();
        apply(&mut sources, "packageSourceMapping", mapping);
        for (id, is_elsewhere) in [
            ("autofac", false),
            ("acme.open", false),
            ("both.core", false),
            ("serilog", false),
            ("acme.open.more", true),
            ("billing", true),
        ] {
            let expected = is_elsewhere.then_some(Exclusion::MappedElsewhere);
            assert_eq!(sources.check(id).err(), expected, "{id}");
        }
    }
}
