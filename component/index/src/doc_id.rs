//! From an XML documentation ID, such as ``M:System.Collections.Generic.List`1.Add(`0)``, to Learn.

use crate::urls::LEARN;

/// The ID without its `X:` prefix.
pub fn unprefixed(id: &str) -> &str {
    if id.as_bytes().get(1) == Some(&b':') {
        &id[2..]
    } else {
        id
    }
}

/// The dotted name in an ID, without parameters or a method's own generic arity.
pub fn name(id: &str) -> &str {
    let name = unprefixed(id)
        .split(['(', '~'])
        .next()
        .unwrap_or_default()
        .trim_end_matches('*');
    name.rsplit_once("``").map_or(name, |(name, _)| name)
}

/// The reference page of an API. Overloads share one.
pub fn url(id: &str) -> String {
    let path = name(id)
        .to_lowercase()
        .replace(['`', '#', '{', '}', '@', ','], "-");
    format!("{LEARN}/en-us/dotnet/api/{path}")
}

/// The last `parts` names of an ID, as prose would write them: `List.Add`.
pub fn display(id: &str, parts: usize) -> String {
    let names: Vec<_> = name(id)
        .split('.')
        .filter(|name| *name != "#ctor")
        .filter_map(|name| name.split('`').next())
        .collect();
    names[names.len().saturating_sub(parts)..].join(".")
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_become_learn_paths() {
        for (id, path) in [
            (
                "T:A.Dictionary`2.KeyCollection",
                "a.dictionary-2.keycollection",
            ),
            ("M:A.List`1.#ctor", "a.list-1.-ctor"),
            (
                "M:A.List`1.ConvertAll``1(System.Converter{`0,``0})",
                "a.list-1.convertall",
            ),
            (
                "M:A.List`1.B#IEnumerable{T}#GetEnumerator",
                "a.list-1.b-ienumerable-t--getenumerator",
            ),
            ("System.String.Format*", "system.string.format"),
        ] {
            assert_eq!(
                super::url(id),
                format!("https://learn.microsoft.com/en-us/dotnet/api/{path}")
            );
        }
    }
}
