//! Reads an API's name however code or a model spells it.
//!
//! ```text
//! await client.GetAsync("url");    ->  client . GetAsync        a call
//! new Dictionary<string, int>()    ->  Dictionary`2 . #ctor     a call
//! [Obsolete("No")]                 ->  Obsolete                 an attribute
//! M:System.Int32.Parse             ->  System . Int32 . Parse
//! ```

use index::dotnet::doc_id;
use index::regex;

/// A constructor's name in a documentation ID.
pub const CONSTRUCTOR: &str = "#ctor";
/// Only the end of a longer chain is kept.
const MAX_PARTS: usize = 12;
/// An ID may give any number as its arity.
const MAX_SHOWN_ARITY: usize = 32;

/// C#'s names for types of the namespace `System`.
#[rustfmt::skip]
const KEYWORDS: [(&str, &str); 17] = [
    ("bool", "Boolean"), ("byte", "Byte"), ("sbyte", "SByte"), ("char", "Char"), ("short", "Int16"),
    ("ushort", "UInt16"), ("int", "Int32"), ("uint", "UInt32"), ("long", "Int64"), ("ulong", "UInt64"),
    ("float", "Single"), ("double", "Double"), ("decimal", "Decimal"), ("string", "String"), ("object", "Object"),
    ("nint", "IntPtr"), ("nuint", "UIntPtr"),
];

/// The binary operators, with their names in an ID.
#[rustfmt::skip]
const OPERATORS: [(&str, &str); 16] = [
    ("+", "Addition"), ("-", "Subtraction"), ("*", "Multiply"), ("/", "Division"), ("%", "Modulus"),
    ("==", "Equality"), ("!=", "Inequality"), ("<", "LessThan"), (">", "GreaterThan"),
    ("<=", "LessThanOrEqual"), (">=", "GreaterThanOrEqual"), ("&", "BitwiseAnd"), ("|", "BitwiseOr"),
    ("^", "ExclusiveOr"), ("<<", "LeftShift"), (">>", "RightShift"),
];

/// What is between two dots of a name.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub text: String,
    /// How many type arguments it was written with, if any.
    pub arity: Option<usize>,
}

impl Part {
    fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            arity: None,
        }
    }

    /// As a documentation ID writes it: ``List`1``.
    pub fn with_arity(&self) -> String {
        match self.arity {
            Some(arity) => format!("{}`{arity}", self.text),
            None => self.text.clone(),
        }
    }

    fn is_identifier(&self) -> bool {
        self.text
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | '#'))
    }
}

/// A dotted name, with what its spelling tells of its kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Name {
    /// There is at least one.
    pub parts: Vec<Part>,
    /// It was written in an attribute's brackets.
    pub is_attribute: bool,
    /// It ends in an argument list.
    pub is_call: bool,
}

impl Name {
    /// `None` if the text does not end in a name.
    pub fn parse(written: &str) -> Option<Self> {
        let written = written.trim().trim_matches('`').trim_end_matches(';');
        let written = doc_id::unprefixed(written);
        let in_brackets = written
            .strip_prefix('[')
            .map(|rest| rest.trim_end_matches(']'));
        let is_attribute = in_brackets.is_some();

        let expression = simplify(in_brackets.unwrap_or(written));
        let constructed = expression.strip_prefix("new ");
        let expression = constructed.unwrap_or(&expression);

        let mut parts = split(expression);
        expand_keyword(&mut parts);
        let has_member_after_call = expression.contains(").");
        if constructed.is_some() && !has_member_after_call {
            parts.push(Part::new(CONSTRUCTOR));
        }

        // What an extension method is called on may be any expression, so only the end must be a name.
        let identifiers = parts
            .iter()
            .rev()
            .take_while(|part| part.is_identifier())
            .count();
        let parts = parts.split_off(parts.len() - identifiers.min(MAX_PARTS));
        if parts.is_empty() {
            return None;
        }
        let is_call = expression.ends_with(')') && !is_attribute;
        Some(Self {
            parts,
            is_attribute,
            is_call,
        })
    }

    /// The name of the API itself.
    pub fn last(&self) -> &Part {
        &self.parts[self.parts.len() - 1]
    }

    /// All the parts before the last: a namespace, a type or a variable.
    pub fn qualifier(&self) -> &[Part] {
        &self.parts[..self.parts.len() - 1]
    }

    pub fn dotted(&self) -> String {
        dotted(&self.parts)
    }

    /// As a verdict repeats it, with the number of type arguments: `Dictionary<,>.Add`.
    pub fn shown(&self) -> String {
        let shown = |part: &Part| match part.arity {
            Some(arity) => format!(
                "{}<{}>",
                part.text,
                ",".repeat(arity.clamp(1, MAX_SHOWN_ARITY) - 1)
            ),
            None => part.text.clone(),
        };
        let texts: Vec<_> = self.parts.iter().map(shown).collect();
        texts.join(".")
    }
}

/// The parts between dots, without their arities.
pub fn dotted(parts: &[Part]) -> String {
    let texts: Vec<_> = parts.iter().map(|part| part.text.as_str()).collect();
    texts.join(".")
}

/// The parts as an API set keys them.
pub fn lower(parts: &[Part]) -> Vec<String> {
    parts.iter().map(|part| part.text.to_lowercase()).collect()
}

/// Rewrites the many ways to mention an API as dotted names with brackets.
fn simplify(written: &str) -> String {
    let words_around = regex!(
        r"^(?:assembly:\s*|var \w+ = |await |using |global::|@)+|\s+(?i:class|method|property|struct|interface|enum|namespace)$"
    );
    let visual_basic_generic = regex!(r"\(Of ([^)]*)\)");
    let literal = regex!(r#""[^"]*"|'[^']'"#);
    let operand = regex!(r"^(?:typeof|nameof)\((.*)\)$");
    let array_member = regex!(r"^\w+\[\]\.");
    let nullable_member = regex!(r"^\w+\?\.(HasValue|Value|GetValueOrDefault)\b");

    let text = words_around.replace_all(written, "");
    let text = name_operator(&text).unwrap_or_else(|| text.to_string());
    let text = visual_basic_generic.replace_all(&text, "<$1>");
    let text = text.replace("..ctor", ".#ctor");
    let text = text.replace("::", ".");
    // The arrow of a lambda would pass for a closing bracket.
    let text = text.replace("=>", "");
    let text = text.replace(".this[", ".Item[");
    let text = literal.replace_all(&text, "string");
    let text = operand.replace(&text, "$1");
    let text = array_member.replace(&text, "System.Array.");
    nullable_member
        .replace(&text, "System.Nullable<T>.$1")
        .into_owned()
}

/// `DateTime.operator +` is `DateTime.op_Addition`.
fn name_operator(written: &str) -> Option<String> {
    let (owner, rest) = written.split_once(".operator")?;
    let symbol = rest.split('(').next()?.trim();
    let (_, name) = OPERATORS.iter().find(|(known, _)| *known == symbol)?;
    Some(format!("{owner}.op_{name}"))
}

/// Splits at the dots that are outside brackets. Of what is inside, only type arguments are counted.
fn split(expression: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut part = Part::new("");
    let mut depth = 0usize;
    // Whether the outermost bracket holds type arguments.
    let mut is_generic = false;
    // What follows `~` in a doc ID is a conversion's return type.
    for c in expression.chars().take_while(|&c| c != '~') {
        match c {
            '<' | '{' | '(' | '[' if depth == 0 => {
                is_generic = matches!(c, '<' | '{');
                if is_generic {
                    part.arity = Some(1);
                }
                depth = 1;
            }
            // Inside an argument list, `<` and `>` are likelier comparisons than brackets.
            '<' | '>' if !is_generic => {}
            '<' | '{' | '(' | '[' => depth += 1,
            '>' | '}' | ')' | ']' => depth = depth.saturating_sub(1),
            ',' if depth == 1 && is_generic => part.arity = part.arity.map(|arity| arity + 1),
            _ if depth > 0 => {}
            '.' | '+' => parts.push(std::mem::replace(&mut part, Part::new(""))),
            '?' | '!' | '*' | '"' | '@' => {}
            ' ' if part.text.is_empty() => {}
            _ => part.text.push(c),
        }
    }
    parts.push(part);

    for part in &mut parts {
        part.text.truncate(part.text.trim_end().len());
        if let Some(backtick) = part.text.find('`') {
            part.arity = part.text[backtick + 1..].parse().ok();
            part.text.truncate(backtick);
        }
    }
    parts.retain(|part| !part.text.is_empty());
    parts
}

/// `int.Parse` is `System.Int32.Parse`.
fn expand_keyword(parts: &mut Vec<Part>) {
    if let Some(first) = parts.first()
        && let Some((_, name)) = KEYWORDS.iter().find(|(keyword, _)| first.text == *keyword)
    {
        parts[0] = Part::new(name);
        parts.insert(0, Part::new("System"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_id(written: &str) -> Option<String> {
        let name = Name::parse(written)?;
        let parts: Vec<_> = name.parts.iter().map(Part::with_arity).collect();
        Some(parts.join("."))
    }

    #[test]
    fn names_are_read_out_of_code() {
        for (written, id) in [
            ("`HttpClient`", "HttpClient"),
            ("HttpClient class", "HttpClient"),
            ("await client.GetAsync(\"a.b\");", "client.GetAsync"),
            ("new Dictionary<string, List<int>>()", "Dictionary`2.#ctor"),
            ("new Random().Next()", "Random.Next"),
            ("List(Of String).Add", "List`1.Add"),
            ("M:System.Span`1.Slice(System.Int32)", "System.Span`1.Slice"),
            ("Environment+SpecialFolder", "Environment.SpecialFolder"),
            ("int.Parse", "System.Int32.Parse"),
            ("int[].Length", "System.Array.Length"),
            ("int?.HasValue", "System.Nullable`1.HasValue"),
            ("typeof(List<>)", "List`1"),
            ("DateTime.operator +", "DateTime.op_Addition"),
            (
                "Version.operator <=(Version, Version)",
                "Version.op_LessThanOrEqual",
            ),
            ("items.Where(x => x < 3).Count()", "items.Where.Count"),
        ] {
            assert_eq!(as_id(written).as_deref(), Some(id), "{written}");
        }
    }

    #[test]
    fn prose_is_not_a_name() {
        for written in ["", "...", "how to sort a list"] {
            assert_eq!(Name::parse(written), None, "{written}");
        }
    }

    #[test]
    fn an_attribute_with_arguments_is_not_a_call() {
        let attribute = Name::parse("[Obsolete(\"No\")]").unwrap();
        assert!(attribute.is_attribute && !attribute.is_call);
        assert!(Name::parse("list.Count()").unwrap().is_call);
    }
}
