//! Reads the list in a declaration, or in a call that is written with types.
//!
//! ```text
//! public static T First<T>(this IEnumerable<T> source, int skip = 0)   IEnumerable, Int32 (optional)
//! int.Parse(string, NumberStyles)                                      String, NumberStyles
//! ```

use super::name::{Name, Part};
use index::regex;

/// A parameter, or an argument's type.
#[derive(Debug, PartialEq)]
pub struct Parameter {
    /// The dotted name of its type, or of its elements' type.
    pub parts: Vec<Part>,
    pub is_array: bool,
    /// It has a default value.
    pub is_optional: bool,
    /// It takes any number of arguments.
    pub is_params: bool,
    /// It has no type arguments, is not passed by reference or as a pointer, and is no array but a `params`.
    pub is_plain: bool,
}

impl Parameter {
    /// `None` if the text is not a type, with or without modifiers and a name.
    pub fn parse(text: &str) -> Option<Self> {
        let form = regex!(
            r"^(?:\[.*?\]\s*)*((?:(?:this|params|ref|out|in|scoped|readonly)\s+)*)(\(.*\)|[A-Za-z_][\w.]*(?:<.*>[\w.]*)?)[?*@]*((?:\[,*\]\??)*)(?:\s+@?\w+)?\s*(=.*)?$"
        );
        let found = form.captures(text.trim())?;
        let written = match &found[2] {
            tuple if tuple.starts_with('(') => "ValueTuple",
            named => named,
        };
        let mut modifiers = found[1].split_whitespace();
        let is_by_reference = modifiers.any(|word| matches!(word, "ref" | "out" | "in"));
        let is_array = !found[3].is_empty();
        let is_params = found[1].contains("params");
        let is_compound = found[2].contains(['<', '(']) || text.contains('*');
        // Neither the ranks of arrays nor the conversions between them are compared.
        let is_whole_array = is_array && !(is_params && found[3].matches('[').count() == 1);
        Some(Self {
            parts: Name::parse(written)?.parts,
            is_array,
            is_optional: found.get(4).is_some(),
            is_params,
            is_plain: !is_by_reference && !is_compound && !is_whole_array,
        })
    }

    /// The last name of its type.
    pub fn type_name(&self) -> &str {
        self.parts.last().map_or("", |part| &part.text)
    }
}

/// What is between the commas of the last pair of parentheses that is inside no other.
pub fn last_list(text: &str) -> Option<Vec<String>> {
    let text = regex!(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'"#).replace_all(text, "0");
    // A constraint may be `new()`.
    let text = text.split(" where ").next()?;
    let mut last = None;
    let mut items: Vec<String> = Vec::new();
    let mut depth = 0usize;
    let mut is_in_list = false;
    for c in text.chars() {
        if matches!(c, ')' | '>' | ']' | '}') {
            depth = depth.saturating_sub(1);
        }
        match c {
            '(' if depth == 0 => {
                is_in_list = true;
                items = vec![String::new()];
            }
            ')' if depth == 0 && is_in_list => {
                is_in_list = false;
                last = Some(std::mem::take(&mut items));
            }
            ',' if depth == 1 && is_in_list => items.push(String::new()),
            _ if is_in_list => items.last_mut()?.push(c),
            _ => {}
        }
        if matches!(c, '(' | '<' | '[' | '{') {
            depth += 1;
        }
    }
    let trimmed = last?.into_iter().map(|item| item.trim().to_owned());
    Some(trimmed.filter(|item| !item.is_empty()).collect())
}

/// A declaration's parameters. `None` if any of them cannot be read.
pub fn parameters(signature: &str) -> Option<Vec<Parameter>> {
    let items = last_list(signature)?;
    items.iter().map(|item| Parameter::parse(item)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_read_from_a_declaration() {
        for (signature, expected) in [
            ("public void Spin()", ""),
            (
                "public (int, int) F(string a = \"x,)\", bool b = true)",
                "String? Boolean?",
            ),
            (
                "T F<T>(this IDictionary<T, int> map, out T? x) where T : new()",
                "IDictionary T",
            ),
            (
                "void F(ref long total, params int[] sizes)",
                "Int64 Int32[]*",
            ),
            (
                "void F((int A, int B) pair, [NotNull] System.Uri uri)",
                "ValueTuple Uri",
            ),
        ] {
            let shown = |parameter: &Parameter| {
                let marks = [
                    (parameter.is_array, "[]"),
                    (parameter.is_optional, "?"),
                    (parameter.is_params, "*"),
                ];
                let marks: String = marks
                    .iter()
                    .filter(|mark| mark.0)
                    .map(|mark| mark.1)
                    .collect();
                format!("{}{marks}", parameter.type_name())
            };
            let read: Vec<_> = parameters(signature).unwrap().iter().map(shown).collect();
            assert_eq!(read.join(" "), expected, "{signature}");
        }
    }

    #[test]
    fn type_arguments_and_modifiers_are_not_plain() {
        for (text, is_plain) in [
            ("string? value", true),
            ("params int[] sizes", true),
            ("params int[][] rows", false),
            ("byte[,]", false),
            ("out int result", false),
            ("List<int>", false),
            ("(int, int) pair", false),
            ("char* start", false),
        ] {
            assert_eq!(Parameter::parse(text).unwrap().is_plain, is_plain, "{text}");
        }
    }

    #[test]
    fn a_value_is_not_a_type() {
        for text in ["3", "a + b", "new Uri(a)", "count: 1"] {
            assert_eq!(Parameter::parse(text), None, "{text}");
        }
    }
}
