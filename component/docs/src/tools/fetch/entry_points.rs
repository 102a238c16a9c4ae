//! Chooses the APIs that a newcomer to a package starts from: the extension members that set it up, then
//! what its own text names most, then the types of its outermost namespace.

use index::format::api::{ApiSet, Head};
use index::format::file::Result;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MAX_ENTRY_POINTS: usize = 12;
/// An extension of one of these sets a library up.
const SET_UP_TYPES: [&str; 6] = [
    ".IServiceCollection",
    ".IApplicationBuilder",
    ".IEndpointRouteBuilder",
    ".IHostBuilder",
    ".IHostApplicationBuilder",
    ".DbContextOptionsBuilder",
];

/// A section that lists them, or nothing if there are none. `text` is the package's own.
pub fn section(api: &ApiSet, text: &str) -> Result<String> {
    let mut mentions = BTreeMap::<&str, u32>::new();
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        *mentions.entry(word).or_default() += 1;
    }
    let mut heads = api.starting_with("")?;
    heads.retain(|(head, _)| head.is_type() || !head.extends.is_empty());

    let mut section = String::new();
    for _ in 0..MAX_ENTRY_POINTS {
        let places = 0..heads.len();
        let Some(best) = places.min_by_key(|&place| order(&heads[place].0, &mentions)) else {
            break;
        };
        let (head, span) = heads.remove(best);
        let entry = api.entry(span)?;
        section += &format!("- `{}` ({})", head.name, head.namespace);
        let first = entry.overloads.first();
        if let Some(summary) = first.and_then(|overload| overload.docs.summary.lines().next()) {
            section += &format!(": {summary}");
        }
        section.push('\n');
    }
    if !section.is_empty() {
        section.insert_str(
            0,
            "\n## Main entry points\n\nChosen from its API by this server.\n\n",
        );
    }
    Ok(section)
}

/// The least comes first.
fn order(head: &Head, mentions: &BTreeMap<&str, u32>) -> (bool, Reverse<u32>, bool, usize) {
    let is_set_up = |extended: &String| SET_UP_TYPES.iter().any(|name| extended.ends_with(name));
    let last_name = head.id.rsplit('.').next().unwrap_or_default();
    let simple_name = last_name.split('`').next().unwrap_or_default();
    (
        !head.extends.iter().any(is_set_up),
        Reverse(mentions.get(simple_name).copied().unwrap_or_default()),
        !head.is_type(),
        head.id.len(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_up_comes_before_what_is_named_and_that_before_the_rest() {
        let head = |id: &str, extends: &[&str]| Head {
            id: id.into(),
            extends: extends.iter().map(|name| name.to_string()).collect(),
            ..Head::default()
        };
        let mentions = BTreeMap::from([("Client", 2)]);
        let heads = [
            head("A.Extensions.AddA", &["M.IServiceCollection"]),
            head("A.Deep.Client`1", &[]),
            head("A.Other", &[]),
            head("A.Deep.Other", &[]),
        ];
        assert!(heads.is_sorted_by_key(|head| order(head, &mentions)));
    }
}
