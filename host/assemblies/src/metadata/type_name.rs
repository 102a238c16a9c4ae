//! The name of a type, and how type arguments are shared out among its levels of nesting.
//!
//! ```text
//! Dictionary`2.KeyCollection with K and V
//!     in C#                   Dictionary<K, V>.KeyCollection
//!     in a documentation ID   System.Collections.Generic.Dictionary{K,V}.KeyCollection
//! ```

/// A type's name, with one part for each level of nesting. Parts keep their arity, as in ``List`1``.
#[derive(Default, Clone)]
pub struct TypeName {
    pub namespace: String,
    pub parts: Vec<String>,
}

/// How a list of type arguments is written.
struct Punctuation {
    open: char,
    separator: &'static str,
    close: char,
}

const CSHARP: Punctuation = Punctuation {
    open: '<',
    separator: ", ",
    close: '>',
};
const DOC_ID: Punctuation = Punctuation {
    open: '{',
    separator: ",",
    close: '}',
};

impl TypeName {
    /// The full name of the type's definition, such as ``System.Span`1``.
    pub fn id(&self) -> String {
        self.qualify(&self.parts.join("."))
    }

    /// The full name with type arguments, as a documentation ID writes it.
    pub fn doc_id(&self, arguments: &[String]) -> String {
        self.qualify(&self.apply(arguments, &DOC_ID))
    }

    /// The name with type arguments and without the namespace, as C# writes it.
    pub fn csharp(&self, arguments: &[String]) -> String {
        self.apply(arguments, &CSHARP)
    }

    fn qualify(&self, name: &str) -> String {
        let full = format!("{}.{name}", self.namespace);
        full.trim_start_matches('.').into()
    }

    fn apply(&self, mut arguments: &[String], punctuation: &Punctuation) -> String {
        let mut levels = Vec::new();
        for part in &self.parts {
            let (name, arity) = part.split_once('`').unwrap_or((part.as_str(), "0"));
            let arity: usize = arity.parse().unwrap_or(0);
            let own_arguments = arguments.split_off(..arity).unwrap_or_default();
            let mut level = name.to_owned();
            if !own_arguments.is_empty() {
                level.push(punctuation.open);
                level.push_str(&own_arguments.join(punctuation.separator));
                level.push(punctuation.close);
            }
            levels.push(level);
        }
        levels.join(".")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_takes_as_many_arguments_as_its_arity() {
        let arguments = ["K".to_owned(), "V".to_owned()];
        for (parts, csharp, doc_id) in [
            ("Plain", "Plain", "N.Plain"),
            ("Map`2.Keys", "Map<K, V>.Keys", "N.Map{K,V}.Keys"),
            ("A`1.B`1", "A<K>.B<V>", "N.A{K}.B{V}"),
            ("TooMany`3", "TooMany", "N.TooMany"),
            ("Damaged`x", "Damaged", "N.Damaged"),
        ] {
            let name = TypeName {
                namespace: "N".into(),
                parts: parts.split('.').map(str::to_owned).collect(),
            };
            assert_eq!(name.csharp(&arguments), csharp);
            assert_eq!(name.doc_id(&arguments), doc_id);
        }
    }

    #[test]
    fn a_type_outside_any_namespace_has_no_leading_dot() {
        let name = TypeName {
            namespace: String::new(),
            parts: vec!["List`1".into()],
        };
        assert_eq!(name.id(), "List`1");
    }
}
