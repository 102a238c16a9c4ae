//! Reads an API's name however code or a model spells it.

use index::regex;

#[rustfmt::skip]
const KEYWORDS: [(&str, &str); 17] = [
    ("bool", "Boolean"), ("byte", "Byte"), ("sbyte", "SByte"), ("char", "Char"), ("short", "Int16"),
    ("ushort", "UInt16"), ("int", "Int32"), ("uint", "UInt32"), ("long", "Int64"), ("ulong", "UInt64"),
    ("float", "Single"), ("double", "Double"), ("decimal", "Decimal"), ("string", "String"), ("object", "Object"),
    ("nint", "IntPtr"), ("nuint", "UIntPtr"),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub text: String,
    /// How many type arguments it was written with, if any.
    pub arity: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Name {
    pub parts: Vec<Part>,
    /// It was written in an attribute's brackets.
    pub is_attribute: bool,
    /// It ends in an argument list.
    pub is_call: bool,
}

impl Name {
    pub fn parse(written: &str) -> Option<Self> {
        let written =
            index::doc_id::unprefixed(written.trim().trim_matches('`').trim_end_matches(';'));
        let is_attribute = written.starts_with('[');
        let written = if is_attribute {
            written[1..].trim_end_matches(']')
        } else {
            written
        };
        let written = regex!(r"^(?:assembly:\s*|var \w+ = |await |using |global::|@)+|\s+(?i:class|method|property|struct|interface|enum|namespace)$").replace_all(written, "");
        let written = regex!(r"\(Of ([^)]*)\)")
            .replace_all(&written, "<$1>")
            .replace("..ctor", ".#ctor")
            .replace("::", ".")
            .replace("=>", "")
            .replace(".this[", ".Item[");
        let written = regex!(r#""[^"]*"|'[^']'"#).replace_all(&written, "string");
        let written = regex!(r"^(?:typeof|nameof)\((.*)\)$").replace(&written, "$1");
        let written = regex!(r"^\w+\[\]\.").replace(&written, "System.Array.");
        let written = regex!(r"^\w+\?\.(HasValue|Value|GetValueOrDefault)\b")
            .replace(&written, "System.Nullable<T>.$1")
            .into_owned();
        let (written, is_new) = written
            .strip_prefix("new ")
            .map_or((written.as_str(), false), |rest| (rest, true));

        let (mut parts, mut depth, mut is_generic) = (
            vec![Part {
                text: String::new(),
                arity: None,
            }],
            0usize,
            false,
        );
        // What follows `~` in a doc ID is a conversion's return type.
        for c in written.split('~').next()?.chars() {
            let part = parts.last_mut()?;
            match c {
                '<' | '{' | '(' | '[' => {
                    if depth == 0 {
                        is_generic = matches!(c, '<' | '{');
                        part.arity = if is_generic { Some(1) } else { part.arity };
                    }
                    // Inside an argument list, `<` and `>` are likelier comparisons than brackets.
                    depth += usize::from(depth == 0 || is_generic || c != '<');
                }
                '>' if !is_generic => {}
                '>' | '}' | ')' | ']' => depth = depth.saturating_sub(1),
                ',' if depth == 1 && is_generic => part.arity = part.arity.map(|arity| arity + 1),
                _ if depth > 0 => {}
                '.' | '+' => parts.push(Part {
                    text: String::new(),
                    arity: None,
                }),
                '?' | '!' | '*' | '"' | '@' => {}
                ' ' if part.text.is_empty() => {}
                c => part.text.push(c),
            }
        }
        for part in &mut parts {
            part.text.truncate(part.text.trim_end().len());
            if let Some((text, arity)) = part.text.split_once('`') {
                *part = Part {
                    text: text.into(),
                    arity: arity.parse().ok(),
                };
            }
        }
        parts.retain(|part| !part.text.is_empty());
        if let Some((_, name)) = KEYWORDS
            .iter()
            .find(|(keyword, _)| parts.first().is_some_and(|first| first.text == *keyword))
        {
            parts.splice(
                ..1,
                ["System", name].map(|text| Part {
                    text: text.into(),
                    arity: None,
                }),
            );
        }
        if is_new && !written.contains(").") {
            parts.push(Part {
                text: "#ctor".into(),
                arity: None,
            });
        }
        let is_identifier = |part: &Part| {
            part.text
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '_' | '#'))
        };
        // What an extension method is called on may be any expression, so only the end must be a name.
        let first = parts
            .iter()
            .rposition(|part| !is_identifier(part))
            .map_or(0, |at| at + 1);
        let parts = parts.split_off(first.max(parts.len().saturating_sub(12)));
        (!parts.is_empty()).then_some(Self {
            parts,
            is_attribute,
            is_call: written.ends_with(')') && !is_attribute,
        })
    }

    pub fn dotted(&self) -> String {
        self.parts
            .iter()
            .map(|part| part.text.as_str())
            .collect::<Vec<_>>()
            .join(".")
    }
}

pub fn lower(parts: &[Part]) -> Vec<String> {
    parts.iter().map(|part| part.text.to_lowercase()).collect()
}
