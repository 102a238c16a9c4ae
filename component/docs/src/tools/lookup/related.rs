//! The sections of a type's page that come from other types: what extends it, and what derives from it.

use super::sets::{ARRAY, Api, ApiSets, OBJECT};
use index::format::api::ApiKind;
use std::collections::{BTreeMap, BTreeSet};

const MAX_EXTENSIONS: usize = 150;
const MAX_DERIVED: usize = 40;

/// Markdown, which is empty for what is not a type.
pub fn sections(sets: &ApiSets, api: &Api) -> String {
    if !api.is_type() {
        return String::new();
    }
    extensions(sets, api) + &derived(sets, api)
}

/// A line for each namespace, since that is what a file must import.
fn extensions(sets: &ApiSets, api: &Api) -> String {
    let mut receivers = sets.ancestry(api);
    // What extends every type says nothing of this one.
    receivers.retain(|id| id != OBJECT || *id == api.head.id);

    let mut by_namespace: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for extension in receivers.iter().flat_map(|id| sets.extending(id)) {
        let namespace = &extension.head.namespace;
        let name = extension.own_name();
        if seen.insert(format!("{namespace} {name}")) && seen.len() <= MAX_EXTENSIONS {
            let names = by_namespace.entry(namespace.clone()).or_default();
            names.insert(format!("`{name}`"));
        }
    }
    let mut lines = Vec::new();
    for (namespace, names) in by_namespace {
        let names = Vec::from_iter(names).join(", ");
        lines.push(match namespace.as_str() {
            "" => format!("- {names}"),
            _ => format!("- With `using {namespace};`: {names}"),
        });
    }
    // `Task<int>` is given all that extends any `Task<T>`, and an array all that extends any array.
    let has_type_arguments = |id: &String| id.contains('`') || id == ARRAY;
    if !lines.is_empty() && receivers.iter().any(has_type_arguments) {
        let caveat = "Some may need other type arguments. Look one up for its receiver.\n";
        lines.insert(0, caveat.into());
    }
    section(
        "Extension members",
        lines,
        seen.len().saturating_sub(MAX_EXTENSIONS),
    )
}

fn derived(sets: &ApiSets, api: &Api) -> String {
    if api.head.id == OBJECT {
        return String::new();
    }
    let mut types = sets.deriving_from(&api.head.id);
    // Those that are nearest to it are the likeliest to be wanted.
    types.sort_by_key(|other| {
        (
            other.head.namespace != api.head.namespace,
            other.head.id.len(),
        )
    });
    let line = |other: &Api| format!("- `{}` ({})", other.full_name(), other.head.kind);
    let lines = types.iter().take(MAX_DERIVED).map(line).collect();
    let title = match api.head.kind {
        ApiKind::Interface => "Implemented by",
        _ => "Derived types",
    };
    section(title, lines, types.len().saturating_sub(MAX_DERIVED))
}

fn section(title: &str, mut lines: Vec<String>, left_out: usize) -> String {
    if lines.is_empty() {
        return String::new();
    }
    if left_out > 0 {
        lines.push(format!("- And {left_out} more."));
    }
    format!("## {title}\n\n{}\n\n", lines.join("\n"))
}
