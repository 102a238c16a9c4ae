//! Parses a `toc.yml`, DocFX's table of contents.
//!
//! A file is a list of items, or one item that holds such a list. Any item may hold more:
//!
//! ```text
//! items:
//! - name: Collections
//!   href: collections/index.md
//!   items:
//!   - name: Lists
//!     uid: collections/lists
//! ```

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// An item that leads to a page.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub target: Target,
}

/// How an item names its page.
#[derive(Debug, PartialEq)]
pub enum Target {
    Href(String),
    Uid(String),
}

/// Every entry in reading order, in which an item comes before those inside it.
pub fn parse(text: &str) -> Result<Vec<Entry>, Box<serde_saphyr::Error>> {
    let options = serde_saphyr::options! {
        // Published tables repeat keys, which YAML forbids and DocFX allows.
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::PassThrough,
        // A page may well be called `Null`.
        null_as_string: true,
        // The error must fit on one line of the summary.
        with_snippet: false,
    };
    let entries: Entries = serde_saphyr::from_str_with_options(text, options)?;
    Ok(entries.0)
}

/// The entries of an item or of a list of items, flattened.
struct Entries(Vec<Entry>);

// An untagged enum would accept both shapes too, but it would first read the name `1.10` as a number.
impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor)
    }
}

struct EntriesVisitor;

impl<'de> Visitor<'de> for EntriesVisitor {
    type Value = Entries;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an item or a list of items")
    }

    /// An empty file, or `items:` with nothing after it.
    fn visit_unit<E: serde::de::Error>(self) -> Result<Entries, E> {
        Ok(Entries(Vec::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Entries, A::Error> {
        let mut entries = Vec::new();
        while let Some(item) = list.next_element::<Entries>()? {
            entries.extend(item.0);
        }
        Ok(Entries(entries))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut item: A) -> Result<Entries, A::Error> {
        let mut name = String::new();
        let mut targets = Vec::new();
        let mut children = Vec::new();
        while let Some(key) = item.next_key::<String>()? {
            match key.as_str() {
                "name" => name = item.next_value()?,
                "href" => targets.push(Target::Href(item.next_value()?)),
                "uid" => targets.push(Target::Uid(item.next_value()?)),
                "items" => children.extend(item.next_value::<Entries>()?.0),
                _ => {
                    item.next_value::<IgnoredAny>()?;
                }
            }
        }
        let mut entries = Vec::new();
        for target in targets {
            entries.push(Entry {
                name: name.clone(),
                target,
            });
        }
        entries.extend(children);
        Ok(Entries(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(yaml: &str) -> String {
        let describe = |entry: Entry| match entry.target {
            Target::Href(href) => format!("{}={href}", entry.name),
            Target::Uid(uid) => format!("{}@{uid}", entry.name),
        };
        let entries: Vec<_> = parse(yaml).unwrap().into_iter().map(describe).collect();
        entries.join(" ")
    }

    #[test]
    fn every_shape_gives_its_entries_in_reading_order() {
        for (yaml, entries) in [
            ("", ""),
            ("- name: A\n  href: a.md\n- name: B\n  uid: b", "A=a.md B@b"),
            ("items:\n- name: A\n  href: a.md", "A=a.md"),
            (
                "- items:\n  - {name: B, href: b}\n  href: a\n  name: A",
                "A=a B=b",
            ),
            ("- name: Group\n  expanded: true\n  items:\n", ""),
            ("- name: A\n  tocHref: x\n  tocHref: y\n  href: a", "A=a"),
            (
                "- name: 1.10\n  href: a\n- name: Null\n  href: b",
                "1.10=a Null=b",
            ),
            ("- name: 'It''s: C#' # a note\n  href: a", "It's: C#=a"),
        ] {
            assert_eq!(listed(yaml), entries, "{yaml}");
        }
    }

    #[test]
    fn what_is_not_a_table_of_contents_is_refused() {
        for yaml in ["- name: 'open", "only words", "- name: [a, b]"] {
            assert!(parse(yaml).is_err(), "{yaml}");
        }
    }
}
