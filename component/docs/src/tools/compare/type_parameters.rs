//! Rewrites a declaration with another version's names for its type parameters, which no caller can see.

use super::shape::Shape;
use index::format::api::{ApiKind, Overload};

/// The type parameters in a name, in order: `K`, `V` and `T` for `Map<K, V>.Node<T>`.
pub fn in_name(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for piece in name.split('<').skip(1) {
        let list = piece.split('>').next().unwrap_or_default();
        names.extend(list.split(',').map(|one| one.trim().to_owned()));
    }
    names
}

/// Those that a member declares, after those of its `extension` block.
pub fn of_member(kind: ApiKind, member: &Overload) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(block) = &member.extension_block {
        names.extend(in_name(Shape::of(block).method_name()));
    }
    if kind == ApiKind::Method {
        names.extend(in_name(Shape::of(&member.signature).method_name()));
    }
    names
}

/// The declaration, with each of the `old` names replaced by the `new` one in its place.
pub fn rename(declaration: &str, old: &[String], new: &[String]) -> String {
    if old.len() != new.len() {
        return declaration.to_owned();
    }
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let mut renamed = String::new();
    for piece in declaration.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let is_nested_name = renamed.ends_with('.');
        match old.iter().position(|name| name == word) {
            Some(place) if !is_nested_name => renamed.push_str(&new[place]),
            _ => renamed.push_str(word),
        }
        renamed.push_str(&piece[word.len()..]);
    }
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_lists_those_of_its_outer_types_first() {
        assert_eq!(in_name("Map<K, V>.Node<T>"), ["K", "V", "T"]);
        assert!(in_name("Map").is_empty());
    }

    #[test]
    fn only_whole_names_are_replaced_and_two_may_swap() {
        let old = in_name("A<K, V>");
        let new = in_name("A<V, K>");
        assert_eq!(
            rename("Map<K, V>.K Key(V[] Vs)", &old, &new),
            "Map<V, K>.K Key(K[] Vs)"
        );
    }
}
