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

/// The parameter list of an ID, without its brackets.
pub fn parameters(id: &str) -> &str {
    let list = id.split_once('(').map_or("", |(_, list)| list);
    list.rsplit_once(')').map_or(list, |(list, _)| list)
}

/// A parameter list or a type argument, with its type's parameters replaced: `` List{`0} `` becomes
/// `List{System.String}`. A method's own type parameters stay.
pub fn substitute(types: &str, arguments: &[String]) -> String {
    let parameter = crate::regex!(r"`+[0-9]+");
    let mut replaced = String::new();
    let mut copied = 0;
    for found in parameter.find_iter(types) {
        let number = found.as_str()[1..].parse::<usize>().ok();
        if let Some(argument) = number.and_then(|number| arguments.get(number)) {
            replaced.push_str(&types[copied..found.start()]);
            replaced.push_str(argument);
            copied = found.end();
        }
    }
    replaced + &types[copied..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_types_parameters_are_replaced_and_a_methods_are_not() {
        for (id, replaced) in [
            ("M:A.Store`1.Put(`0)", "X"),
            ("M:A.Store`1.Put``1(A.List{`0},``0,`1)", "A.List{X},``0,`1"),
            ("M:A.Store`1.op_Implicit(`0[])~`0", "X[]"),
            ("M:A.Store`1.Clear", ""),
        ] {
            let list = super::parameters(id);
            assert_eq!(super::substitute(list, &["X".into()]), replaced);
        }
    }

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
