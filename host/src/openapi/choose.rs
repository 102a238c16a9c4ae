//! Which operations become tools, and under which names.

use super::read::json::{fields, items, strings};
use super::read::marks::is_private;
use super::read::{Document, Endpoint};
use crate::cli::Generate;
use crate::terminal;
use crate::usage::Usage;
use anyhow::{Result, ensure};
use index::regex;
use serde_json::Value;
use std::collections::HashMap;
use wildmatch::WildMatch;

const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "patch", "head", "options", "trace",
];
/// Cursor hides a tool whose name and its server's together pass 60 characters.
const MAX_NAME: usize = 48;
/// An underscore and eight hexadecimal digits.
const HASH_SUFFIX_LEN: usize = 9;

/// Every operation that is not marked private, on itself, on its path or on one of its tags.
pub fn public_endpoints(document: &Document) -> Vec<Endpoint<'_>> {
    let mut private_tags = Vec::new();
    for tag in items(&document.root["tags"]) {
        if is_private(tag) {
            private_tags.push(&tag["name"]);
        }
    }
    let is_public = |operation: &Value| {
        let mut tags = items(&operation["tags"]).iter();
        !is_private(operation) && !tags.any(|tag| private_tags.contains(&tag))
    };

    let mut endpoints = Vec::new();
    for (path, item) in fields(&document.root["paths"]) {
        // Any other key is an extension.
        if !path.starts_with('/') {
            continue;
        }
        let item = match document.public(item) {
            Ok(Some(item)) => item,
            Ok(None) => continue,
            Err(fault) => {
                terminal::warn(format_args!("skipped {path}: {fault:#}"));
                continue;
            }
        };
        for method in METHODS {
            if let Some(operation) = item.get(method)
                && is_public(operation)
            {
                endpoints.push(Endpoint {
                    method: method.to_uppercase(),
                    path,
                    item,
                    operation,
                });
            }
        }
    }
    endpoints
}

/// Those that `--all` or `--include` ask for. A pattern that matches nothing is an error.
pub fn chosen<'a>(public: &'a [Endpoint<'a>], options: &Generate) -> Result<Vec<&'a Endpoint<'a>>> {
    ensure!(
        options.all || !options.include.is_empty(),
        Usage(format!(
            "nothing is exposed unless it is chosen; pass --include PATTERN, or --all for all {} operations",
            public.len()
        ))
    );
    for pattern in &options.include {
        ensure!(
            public.iter().any(|endpoint| is_match(endpoint, pattern)),
            Usage(format!(
                "--include {pattern} matches no operation id, tag or path that may be exposed"
            ))
        );
    }
    let mut chosen = Vec::new();
    for endpoint in public {
        let mut patterns = options.include.iter();
        if options.all || patterns.any(|pattern| is_match(endpoint, pattern)) {
            chosen.push(endpoint);
        }
    }
    Ok(chosen)
}

fn is_match(endpoint: &Endpoint, pattern: &str) -> bool {
    let label = endpoint.label();
    let name = plain_name(endpoint);
    let mut texts = vec![endpoint.path, label.as_str(), name.as_str()];
    texts.extend(endpoint.operation["operationId"].as_str());
    texts.extend(strings(&endpoint.operation["tags"]));
    let pattern = WildMatch::new_case_insensitive(pattern);
    texts.into_iter().any(|text| pattern.matches(text))
}

/// Gives each operation a name that is short enough and that no other has, in any case.
pub struct Names {
    /// How many tools want each name, in lower case.
    uses: HashMap<String, u32>,
}

impl Names {
    /// `public` is the whole document's, so that a tool's name does not depend on what else is chosen.
    pub fn new<'a>(taken: impl Iterator<Item = &'a String>, public: &[Endpoint]) -> Self {
        let mut uses = HashMap::new();
        for name in taken {
            uses.insert(name.to_lowercase(), 1);
        }
        for endpoint in public {
            let name = plain_name(endpoint).to_lowercase();
            *uses.entry(name).or_insert(0) += 1;
        }
        Self { uses }
    }

    /// The name of one of the operations that this was made with.
    pub fn of(&self, endpoint: &Endpoint) -> String {
        let name = plain_name(endpoint);
        let is_shared = self.uses[&name.to_lowercase()] > 1;
        if name.len() <= MAX_NAME && !is_shared {
            return name;
        }
        let kept = MAX_NAME - HASH_SUFFIX_LEN;
        let hash = crc32fast::hash(endpoint.label().as_bytes());
        format!("{name:.kept$}_{hash:08x}")
    }
}

/// The operation's id, or else its method and path, in the characters that clients accept.
fn plain_name(endpoint: &Endpoint) -> String {
    let name = match endpoint.operation["operationId"].as_str() {
        Some(id) if id.contains(|c: char| c.is_ascii_alphanumeric()) => id.to_owned(),
        _ => {
            let path = endpoint.path.replace('{', "by_");
            format!("{}_{path}", endpoint.method).to_lowercase()
        }
    };
    let name = regex!("[^A-Za-z0-9-]+").replace_all(&name, "_");
    name.trim_matches('_').into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn endpoint(operation: &Value) -> Endpoint<'_> {
        Endpoint {
            method: "GET".into(),
            path: "/Orders/{id}",
            item: &Value::Null,
            operation,
        }
    }

    #[test]
    fn a_name_comes_from_the_id_or_else_the_path() {
        for (id, expected) in [
            (json!("getOrder"), "getOrder"),
            (json!("orders/get one!"), "orders_get_one"),
            (json!("???"), "get_orders_by_id"),
            (Value::Null, "get_orders_by_id"),
        ] {
            let operation = json!({ "operationId": id });
            assert_eq!(plain_name(&endpoint(&operation)), expected);
        }
    }

    #[test]
    fn a_long_or_taken_name_gets_a_hash() {
        let taken = ["TAKEN".to_owned()];
        for (id, length) in [
            ("free".to_owned(), 4),
            ("taken".to_owned(), 5 + HASH_SUFFIX_LEN),
            ("a".repeat(100), MAX_NAME),
        ] {
            let operation = json!({ "operationId": id });
            let public = [endpoint(&operation)];
            let name = Names::new(taken.iter(), &public).of(&public[0]);
            assert_eq!(name.len(), length, "{name}");
        }
    }

    #[test]
    fn a_pattern_matches_an_id_a_tag_or_a_path() {
        let operation = json!({ "operationId": "getOrder", "tags": ["Sales"] });
        for (pattern, expected) in [
            ("get*", true),
            ("sales", true),
            ("/orders/*", true),
            ("GET /orders/{id}", true),
            ("POST *", false),
            ("Order", false),
        ] {
            assert_eq!(
                is_match(&endpoint(&operation), pattern),
                expected,
                "{pattern}"
            );
        }
    }
}
