//! From an XML documentation ID to a name, and to its page on Learn.
//!
//! ```text
//! ID        M:System.Collections.Generic.List`1.Add(`0)
//! name      System.Collections.Generic.List`1.Add
//! display   List.Add
//! url       https://learn.microsoft.com/en-us/dotnet/api/system.collections.generic.list-1.add
//! ```

use super::urls::LEARN;

/// The ID without its `X:` prefix.
pub fn unprefixed(id: &str) -> &str {
    let has_prefix = id.as_bytes().get(1) == Some(&b':');
    if has_prefix { &id[2..] } else { id }
}

/// The dotted name in an ID, without parameters or a method's own generic arity.
pub fn name(id: &str) -> &str {
    // A `~` comes before a conversion's result, and a `*` stands for every overload.
    let name = unprefixed(id).split(['(', '~']).next().unwrap_or_default();
    let name = name.trim_end_matches('*');
    name.rsplit_once("``").map_or(name, |(name, _arity)| name)
}

/// The reference page of an API. Overloads share one.
pub fn url(id: &str) -> String {
    let lower = name(id).to_lowercase();
    let path = lower.replace(['`', '#', '{', '}', '@', ','], "-");
    format!("{LEARN}/en-us/dotnet/api/{path}")
}

/// The last `parts` names of an ID, as prose would write them: `List.Add`.
pub fn display(id: &str, parts: usize) -> String {
    let names: Vec<_> = name(id)
        .split('.')
        .filter(|name| *name != "#ctor")
        .filter_map(|name| name.split('`').next())
        .collect();
    let first = names.len().saturating_sub(parts);
    names[first..].join(".")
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

    #[test]
    fn prose_names_have_no_arity_or_parameters() {
        for (id, parts, shown) in [
            ("M:A.List`1.Add(`0)", 2, "List.Add"),
            ("M:A.List`1.#ctor", 1, "List"),
            ("T:A.B", 5, "A.B"),
        ] {
            assert_eq!(super::display(id, parts), shown);
        }
    }
}
