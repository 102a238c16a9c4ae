//! Says how a change between two C# declarations of one API can break its callers.
//!
//! ```text
//! public virtual int Count { get; set; }
//! public long Count { get; }                can no longer be overridden; another type; an accessor is gone
//! ```
//!
//! The two have one documentation ID, so their parameters have the same types.

use index::dotnet::doc_id;
use index::format::api::ApiKind;

const MODIFIERS: [&str; 14] = [
    "[Flags]",
    "public",
    "protected",
    "static",
    "abstract",
    "virtual",
    "override",
    "sealed",
    "readonly",
    "const",
    "required",
    "event",
    "ref",
    "volatile",
];

const OTHER_PARAMETERS: &str = "other parameters";
/// The reason that another overload can take away.
pub const NOW_REQUIRED: &str = "an argument is now required";

/// What the declarations alone do not say.
pub struct Setting<'a> {
    pub kind: ApiKind,
    /// Other assemblies could derive from the type, or from the member's type.
    pub was_derivable: bool,
    /// Whether a simple name is that of a value type, after which `?` is more than an annotation.
    pub is_value_type: &'a dyn Fn(&str) -> bool,
}

/// A declaration, cut at the spaces that are outside brackets.
pub struct Shape<'a> {
    modifiers: Vec<&'a str>,
    rest: Vec<&'a str>,
}

impl<'a> Shape<'a> {
    pub fn of(signature: &'a str) -> Self {
        let mut modifiers = split_outside(signature, ' ');
        let leading = modifiers.iter().take_while(|word| MODIFIERS.contains(word));
        let count = leading.count();
        let rest = modifiers.split_off(count);
        Self { modifiers, rest }
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    pub fn is_overridable(&self) -> bool {
        let is_virtual = self.has("virtual") || self.has("abstract") || self.has("override");
        is_virtual && !self.has("sealed")
    }

    fn is_static(&self) -> bool {
        self.has("static") || self.has("const")
    }

    fn after(&self, word: &str) -> &[&'a str] {
        let position = self.rest.iter().position(|own| *own == word);
        position.map_or(&[], |position| &self.rest[position + 1..])
    }

    fn accessors(&self) -> Vec<&'a str> {
        let body = self.rest.last().filter(|body| body.starts_with('{'));
        let accessors = body.copied().unwrap_or_default().split(['{', ';', '}']);
        let accessors = accessors.map(str::trim);
        accessors.filter(|accessor| !accessor.is_empty()).collect()
    }

    fn parameters(&self) -> Vec<&'a str> {
        // A tuple that is returned has its bracket first, or after the start of a type's arguments.
        let declarator = self.rest.iter().take(3).rev().find_map(|&word| {
            let (name, list) = word.strip_suffix(')')?.split_once('(')?;
            (!name.is_empty() && name != "new").then_some(list)
        });
        split_outside(declarator.unwrap_or_default(), ',')
    }

    /// A method's name with its type parameters, such as `Select<T, R>`.
    pub fn method_name(&self) -> &'a str {
        let declared = self.rest.iter().take_while(|word| **word != "where");
        let declarator = declared.last().copied().unwrap_or_default();
        declarator.split('(').next().unwrap_or_default()
    }

    /// `allows ref struct` only admits more, and `notnull` only warns.
    fn constraints(&self) -> Vec<String> {
        let text = self.after("where").join(" ").replace('?', "");
        let mut constraints = Vec::new();
        for (_, list) in text.split("where ").filter_map(|one| one.split_once(" : ")) {
            for constraint in split_outside(list, ',') {
                if !["allows ref struct", "notnull"].contains(&constraint) {
                    constraints.push(constraint.to_owned());
                }
            }
        }
        constraints
    }
}

/// Each way in which code that was built against `old` may fail with `new`.
pub fn breaks(old: &str, new: &str, setting: &Setting) -> Vec<&'static str> {
    let old = Shape::of(old);
    let new = Shape::of(new);
    let gained = |modifier| new.has(modifier) && !old.has(modifier);
    let kind = setting.kind;
    let mut reasons = Vec::new();
    let mut note = |holds: bool, reason| {
        if holds && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    };
    note(gained("protected"), "no longer public");
    note(setting.was_derivable && gained("abstract"), "now abstract");
    let mut constraints = old.constraints();
    if constraints.iter().any(|one| one == "unmanaged") {
        constraints.push("struct".into());
    }
    let is_new = |constraint: &String| !constraints.contains(constraint);
    note(new.constraints().iter().any(is_new), "a new constraint");

    let word = |shape: &Shape, place: usize| {
        let word = shape.rest.get(place).copied().unwrap_or_default();
        without_annotations(word, setting.is_value_type)
    };
    if kind.is_type() {
        let is_closed = gained("sealed") || gained("static");
        note(setting.was_derivable && is_closed, "now sealed or static");
        let is_other_kind = old.rest.first() != new.rest.first();
        note(is_other_kind || gained("ref"), "another kind of type");
        let is_resized = kind == ApiKind::Enum && old.after(":") != new.after(":");
        note(is_resized, "another underlying type");
    } else {
        note(old.is_static() != new.is_static(), "`static` changed");
        let is_closed = old.is_overridable() && !new.is_overridable();
        let is_lost = is_closed && setting.was_derivable;
        note(is_lost, "can no longer be overridden");
        note(gained("required"), "now required");
        note(
            kind == ApiKind::Field && gained("readonly"),
            "now read-only",
        );
        let had_value = !old.after("=").is_empty();
        note(
            had_value && old.after("=") != new.after("="),
            "another value",
        );
    }
    let result_at = match kind {
        ApiKind::Delegate => Some(1),
        ApiKind::Constructor | ApiKind::EnumValue => None,
        _ => (!kind.is_type()).then_some(0),
    };
    if let Some(place) = result_at {
        let is_other = word(&old, place) != word(&new, place) || old.has("ref") != new.has("ref");
        note(is_other, "another type");
    }

    let accessors = new.accessors();
    for accessor in old.accessors() {
        let widened = accessor.trim_start_matches("protected ");
        let is_kept = accessors.contains(&accessor) || accessors.contains(&widened);
        // An override need not repeat an accessor that it inherits.
        note(!is_kept && !new.has("override"), "an accessor is gone");
    }
    if matches!(
        kind,
        ApiKind::Method | ApiKind::Constructor | ApiKind::Delegate
    ) {
        let before = old.parameters();
        let after = new.parameters();
        note(before.len() != after.len(), OTHER_PARAMETERS);
        for (before, after) in before.into_iter().zip(after) {
            let before = Parameter::of(before);
            let after = Parameter::of(after);
            note(before.name != after.name, "a parameter is renamed");
            note(before.is_optional && !after.is_optional, NOW_REQUIRED);
            note(!after.accepts(&before), "a parameter is passed differently");
            // A delegate's ID has no parameters.
            let type_of = |one: &Parameter| without_annotations(one.of, setting.is_value_type);
            let is_other = kind == ApiKind::Delegate && type_of(&before) != type_of(&after);
            note(is_other, OTHER_PARAMETERS);
        }
    }
    reasons
}

/// A method of an `extension` block, as the static method that callers are compiled to.
pub fn outside_block(signature: &str, block: &str) -> String {
    let method = Shape::of(signature);
    let block = Shape::of(block);
    let mut words = Vec::new();
    for word in method.modifiers.iter().chain(&method.rest) {
        words.push((*word).to_owned());
    }
    // The name and the parameters follow the result's type.
    if !method.has("static")
        && let Some(declarator) = words.get_mut(method.modifiers.len() + 1)
    {
        let receiver = block.parameters().concat();
        *declarator = declarator.replacen('(', &format!("(this {receiver}, "), 1);
        words.insert(0, "static".into());
    }
    for constraint in block.rest.iter().skip(1) {
        words.push((*constraint).to_owned());
    }
    words.join(" ")
}

/// Whether every call of `old` can be a call of the overload `other`, given that its arguments convert.
pub fn takes_calls_of(other: &str, old: &str, setting: &Setting) -> bool {
    let kept = Shape::of(old).parameters().len();
    let parameters = Shape::of(other).parameters();
    let Some(further) = parameters.get(kept..) else {
        return false;
    };
    let reasons = breaks(old, other, setting);
    further.iter().all(|one| Parameter::of(one).is_optional)
        && reasons.iter().all(|reason| *reason == OTHER_PARAMETERS)
}

/// The type of each parameter in a documentation ID.
pub fn parameter_types(id: &str) -> Vec<&str> {
    split_outside(doc_id::parameters(id), ',')
}

struct Parameter<'a> {
    modifiers: Vec<&'a str>,
    of: &'a str,
    name: &'a str,
    is_optional: bool,
}

impl<'a> Parameter<'a> {
    fn of(text: &'a str) -> Self {
        let declared = text.split_once(" = ").map(|(declared, _)| declared);
        let mut modifiers = split_outside(declared.unwrap_or(text), ' ');
        let name = modifiers.pop().unwrap_or_default();
        let of = modifiers.pop().unwrap_or_default();
        Self {
            modifiers,
            of,
            name,
            is_optional: declared.is_some(),
        }
    }

    /// Whether an argument that was written for `old` still compiles.
    fn accepts(&self, old: &Self) -> bool {
        let has = |one: &Self, modifier: &str| one.modifiers.contains(&modifier);
        let is_kept = |modifier: &str| !has(old, modifier) || has(self, modifier);
        let is_writable = |one: &Self| has(one, "ref") && !has(one, "readonly");
        has(old, "out") == has(self, "out")
            && (is_writable(old) || !is_writable(self))
            && is_kept("this")
            && is_kept("params")
    }
}

/// A type without each `?` that only annotates a reference.
fn without_annotations(text: &str, is_value_type: &dyn Fn(&str) -> bool) -> String {
    let mut plain = String::new();
    for piece in text.split_inclusive('?') {
        let Some(before) = piece.strip_suffix('?') else {
            return plain + piece;
        };
        let mut names = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        let is_nullable_value = names.next().is_some_and(is_value_type);
        plain += if is_nullable_value { piece } else { before };
    }
    plain
}

/// The pieces between the separators that are outside brackets and literals, trimmed. None is empty.
fn split_outside(text: &str, separator: char) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if quote.is_some() => {
                characters.next();
            }
            _ if quote == Some(character) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(character),
            '(' | '[' | '<' | '{' => depth += 1,
            ')' | ']' | '>' | '}' => depth = depth.saturating_sub(1),
            _ if character == separator && depth == 0 => {
                pieces.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(text[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use ApiKind::{Class, EnumValue, Method, Property};

    const METHOD: Setting = Setting {
        kind: Method,
        was_derivable: true,
        is_value_type: &|_| false,
    };

    #[test]
    fn a_method_may_move_into_an_extension_block_and_out_of_it() {
        let classic = "public static void A<T>(this T item, int count) where T : class";
        let moved = outside_block(
            "public void A(int count)",
            "extension<T>(T item) where T : class",
        );
        assert!(breaks(classic, &moved, &METHOD).is_empty(), "{moved}");
        assert!(breaks(&moved, classic, &METHOD).is_empty(), "{moved}");
        let renamed = outside_block("public void A(int size)", "extension<T>(T item)");
        assert_eq!(
            breaks(classic, &renamed, &METHOD),
            ["a parameter is renamed"]
        );
    }

    #[test]
    fn an_overload_takes_the_calls_only_with_all_their_defaults() {
        for (other, expected) in [
            ("void A(int a = 0, int b = 0)", true),
            ("void A(int a = 0, int b)", false),
            ("void A(int a, int b = 0)", false),
            ("void A(int c = 0, int b = 0)", false),
            ("long A(int a = 0, int b = 0)", false),
            ("void A()", false),
        ] {
            assert_eq!(
                takes_calls_of(other, "void A(int a = 0)", &METHOD),
                expected,
                "{other}"
            );
        }
    }

    #[test]
    fn only_what_can_break_a_caller_is_a_reason() {
        for (kind, old, new, expected) in [
            (Method, "public string A()", "public string? A()", ""),
            (Method, "public int A()", "public int? A()", "another type"),
            (
                Method,
                "public void A()",
                "protected void A()",
                "no longer public",
            ),
            (Method, "public void A()", "public virtual void A()", ""),
            (
                Method,
                "public virtual void A()",
                "public void A()",
                "can no longer be overridden",
            ),
            (
                Method,
                "void A(int a)",
                "void A(int b)",
                "a parameter is renamed",
            ),
            (
                Method,
                "void A(string a = \"),\")",
                "void A(string a)",
                "an argument is now required",
            ),
            (
                Method,
                "void A(ref int a)",
                "void A(ref readonly int a)",
                "",
            ),
            (
                Method,
                "void A(ref int a)",
                "void A(out int a)",
                "a parameter is passed differently",
            ),
            (
                Method,
                "void A<T>()",
                "void A<T>() where T : allows ref struct",
                "",
            ),
            (
                Method,
                "void A<T>()",
                "void A<T>() where T : new()",
                "a new constraint",
            ),
            (
                Property,
                "int A { get; set; }",
                "int A { get; }",
                "an accessor is gone",
            ),
            (
                Property,
                "int A { get; protected set; }",
                "int A { get; set; }",
                "",
            ),
            (EnumValue, "A = 1", "A = 2", "another value"),
            (Class, "public class A", "public class A : IB", ""),
            (
                Class,
                "public class A",
                "public sealed class A",
                "now sealed or static",
            ),
        ] {
            let setting = Setting {
                kind,
                was_derivable: true,
                is_value_type: &|name| name == "int",
            };
            assert_eq!(breaks(old, new, &setting).join("; "), expected, "{new}");
        }
    }
}
