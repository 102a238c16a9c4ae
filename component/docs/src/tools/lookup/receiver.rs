//! Reads what an extension member asks of its receiver, beyond the generic type that it is matched by.
//!
//! ```text
//! Where<T>(this IEnumerable<T> source, …)                  nothing
//! Unwrap(this Task<Task> task)                             Task<Task>
//! Nodes<T>(this IEnumerable<T> source) where T : XNode     IEnumerable<T> where T : XNode
//! ```

use super::signature::last_list;
use index::format::api::Overload;
use index::regex;

/// How many receivers a sentence names. It must leave room for the cautions above a page.
const MAX_NAMED: usize = 2;

/// What a receiver shares with the type that was written, from most to least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    TypeArguments,
    TypeName,
    Nothing,
}

/// A sentence on the overloads that extend only some instances of a type, if there are any. Those most
/// like the `written` type come first, and there is no sentence if one is that very type.
pub fn restriction(overloads: &[Overload], written: &str) -> Option<String> {
    let mut restricted = 0;
    let mut receivers = Vec::new();
    for receiver in overloads.iter().filter_map(restricted_receiver) {
        restricted += 1;
        if !receivers.contains(&receiver) {
            receivers.push(receiver);
        }
    }
    receivers.sort_by_key(|receiver| likeness(receiver, written));
    if likeness(receivers.first()?, written) == Likeness::Same {
        return None;
    }
    let subject = if restricted == overloads.len() {
        "It extends"
    } else {
        "Some overloads extend"
    };
    let others = match receivers.len().saturating_sub(MAX_NAMED) {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    receivers.truncate(MAX_NAMED);
    let named = receivers.join("`, `");
    Some(format!("{subject} only `{named}`{others}."))
}

fn likeness(receiver: &str, written: &str) -> Likeness {
    let arguments = |text: &str| type_arguments(text).replace(' ', "");
    let has_arguments = arguments(receiver) == arguments(written);
    match (type_name(receiver) == type_name(written), has_arguments) {
        (true, true) => Likeness::Same,
        (false, true) => Likeness::TypeArguments,
        (true, false) => Likeness::TypeName,
        (false, false) => Likeness::Nothing,
    }
}

/// The last name before any angle brackets.
fn type_name(text: &str) -> &str {
    let before = text.split('<').next().unwrap_or_default();
    before.rsplit(['.', ' ', '`']).next().unwrap_or_default()
}

/// The receiver with its constraints. `None` if any type arguments will do, or this is no extension.
fn restricted_receiver(overload: &Overload) -> Option<String> {
    let block = overload.extension_block.as_ref();
    let declaration = block.unwrap_or(&overload.signature);
    let parameters = last_list(declaration)?;
    let form = regex!(r"^(.*\bthis )?(?:\[.*?\] |scoped |ref |in |readonly )*(.+?)(?: @?\w+)?$");
    let found = form.captures(parameters.first()?)?;
    if block.is_none() && found.get(1).is_none() {
        return None;
    }
    let receiver = &found[2];

    let declared = regex!(r"<([\w, ]+)>\(").captures(declaration);
    let declared = declared.as_ref().map_or("", |found| &found[1]);
    let is_type_parameter = |text: &str| {
        let text = text.trim_end_matches('?');
        declared.split(", ").any(|name| name == text)
    };
    if !receiver.contains(['<', '[', '(']) && !is_type_parameter(receiver) {
        return None;
    }

    let mut described = receiver.to_owned();
    for clause in declaration.split(" where ").skip(1) {
        let mut names = receiver.split(|c: char| !c.is_alphanumeric() && c != '_');
        if names.any(|name| clause.starts_with(&format!("{name} :"))) {
            described += &format!(" where {clause}");
        }
    }
    let is_constrained = described != receiver;
    let is_open = type_arguments(receiver).split(", ").all(is_type_parameter);
    (is_constrained || !is_open).then_some(described)
}

/// An array's element type, or what is in angle brackets, or else the whole type.
fn type_arguments(receiver: &str) -> &str {
    let receiver = receiver.trim_end_matches('?');
    if let Some(element) = receiver.strip_suffix("[]") {
        return element;
    }
    match receiver.split_once('<') {
        Some((_, rest)) => rest.strip_suffix('>').unwrap_or(rest),
        None => receiver,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overload(declaration: &str) -> Overload {
        let is_block = declaration.starts_with("extension");
        Overload {
            signature: declaration.into(),
            extension_block: is_block.then(|| declaration.into()),
            ..Overload::default()
        }
    }

    #[test]
    fn a_receiver_is_restricted_by_its_arguments_and_constraints() {
        for (declaration, expected) in [
            ("void F(List<int> items)", None),
            ("void F(this string? text)", None),
            ("void F<T>(this ref T value)", None),
            ("void F<T>(this T[]? items)", None),
            ("void F<K, V>(this IDictionary<K, V?> map)", None),
            ("R F<T, R>(this List<T> items) where R : new()", None),
            ("extension(string)", None),
            ("extension<T>(List<T>)", None),
            ("Task F(this Task<Task> task)", Some("Task<Task>")),
            ("void F([NotNull] this byte[] bytes)", Some("byte[]")),
            ("void F<T>(this List<T[]> rows)", Some("List<T[]>")),
            ("void F<V>(this Map<int, V> map)", Some("Map<int, V>")),
            (
                "void F<T>(this T value) where T : struct, IDrawable",
                Some("T where T : struct, IDrawable"),
            ),
            (
                "extension<T>(List<T> items) where T : IComparable<T>",
                Some("List<T> where T : IComparable<T>"),
            ),
        ] {
            let receiver = restricted_receiver(&overload(declaration));
            assert_eq!(receiver.as_deref(), expected, "{declaration}");
        }
    }

    #[test]
    fn the_sentence_says_whether_every_overload_is_restricted() {
        let overloads = [
            "int Sum(this List<int> items)",
            "int Sum(this List<int> items, int start)",
            "long Sum(this List<long> items)",
            "float Sum(this List<float> items)",
            "int Sum<T>(this List<T> items, Func<T, int> select)",
        ]
        .map(overload);
        assert_eq!(
            restriction(&overloads[..2], "List").unwrap(),
            "It extends only `List<int>`."
        );
        assert_eq!(
            restriction(&overloads, "List").unwrap(),
            "Some overloads extend only `List<int>`, `List<long>` and 1 more."
        );
        assert_eq!(restriction(&overloads[4..], "List"), None);
    }

    #[test]
    fn the_receivers_most_like_the_written_type_come_first() {
        let overloads = [
            "void F(this Memory<char> items)",
            "void F(this Span<char> items)",
            "void F(this IEnumerable<int> items)",
        ]
        .map(overload);
        for (written, first) in [
            ("List<int>", "only `IEnumerable<int>`"),
            ("int[]", "only `IEnumerable<int>`"),
            ("Span<byte>", "only `Span<char>`"),
        ] {
            let sentence = restriction(&overloads, written).unwrap();
            assert!(sentence.contains(first), "{sentence}");
        }
        assert_eq!(restriction(&overloads, "System.Span<char>"), None);
    }
}
