//! JSON whose numbers keep their digits. A [`Value`] holds a float, so `99999999999999.99` would come out
//! of one as `99999999999999.98`, and `0.000001` as `1e-6`.
//!
//! `serde_json` can keep digits itself, but only by a feature that changes every crate in the build, and
//! with it the text under which catalogs are signed.

mod decimal;

pub use decimal::Decimal;

use crate::json;
use serde_json::Value;
use std::fmt;

/// The members of an object, in the order written. No name occurs twice.
pub type Fields = Vec<(String, Exact)>;

/// A JSON value. It is displayed as compact JSON.
#[derive(Debug, Clone, PartialEq)]
pub enum Exact {
    Null,
    Bool(bool),
    /// As it was written.
    Number(String),
    String(String),
    Array(Vec<Exact>),
    Object(Fields),
}

impl Exact {
    /// `None` if the text is not JSON.
    pub fn parse(text: &[u8]) -> Option<Self> {
        // The same parser reads it as reads the whole message, so the two agree on all but the digits.
        let (numbered, numbers) = set_numbers_aside(str::from_utf8(text).ok()?)?;
        let value = json::parse(numbered.as_bytes()).ok()?;
        Self::with_numbers(value, &numbers)
    }

    /// `value` has an index into `numbers` in place of each number.
    fn with_numbers(value: Value, numbers: &[&str]) -> Option<Self> {
        Some(match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(index) => {
                let number = numbers.get(index.as_u64()? as usize)?;
                Self::Number((*number).to_owned())
            }
            Value::String(text) => Self::String(text),
            Value::Array(items) => {
                let mut exact = Vec::with_capacity(items.len());
                for item in items {
                    exact.push(Self::with_numbers(item, numbers)?);
                }
                Self::Array(exact)
            }
            Value::Object(fields) => {
                let mut exact = Vec::with_capacity(fields.len());
                for (name, field) in fields {
                    exact.push((name, Self::with_numbers(field, numbers)?));
                }
                Self::Object(exact)
            }
        })
    }

    /// The members of an object.
    pub fn into_fields(self) -> Option<Fields> {
        match self {
            Self::Object(fields) => Some(fields),
            _ => None,
        }
    }

    /// One member of an object.
    pub fn into_field(self, wanted: &str) -> Option<Self> {
        let mut fields = self.into_fields()?.into_iter();
        let (_, field) = fields.find(|(name, _)| name == wanted)?;
        Some(field)
    }

    /// The same value with its numbers rounded, for a library to inspect.
    pub fn rounded(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(digits) => json::parse_str(digits).unwrap_or_default(),
            Self::String(text) => Value::String(text.clone()),
            Self::Array(items) => Value::Array(items.iter().map(Self::rounded).collect()),
            Self::Object(fields) => {
                let fields = fields.iter();
                let rounded = fields.map(|(name, field)| (name.clone(), field.rounded()));
                Value::Object(rounded.collect())
            }
        }
    }

    /// The value of JSON text that is known to be valid.
    #[cfg(test)]
    pub fn of(text: impl ToString) -> Self {
        Self::parse(text.to_string().as_bytes()).unwrap()
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(flag) => write!(out, "{flag}"),
            Self::Number(digits) => out.write_str(digits),
            Self::String(text) => write!(out, "{}", Value::from(text.as_str())),
            Self::Array(items) => {
                out.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    let comma = if index == 0 { "" } else { "," };
                    write!(out, "{comma}{item}")?;
                }
                out.write_str("]")
            }
            Self::Object(fields) => {
                out.write_str("{")?;
                for (index, (name, field)) in fields.iter().enumerate() {
                    let comma = if index == 0 { "" } else { "," };
                    write!(out, "{comma}{}:{field}", Value::from(name.as_str()))?;
                }
                out.write_str("}")
            }
        }
    }
}

/// Turns `[1.10, "2", 3e0]` into `[0, "2", 1]` and the list `1.10`, `3e0`.
fn set_numbers_aside(text: &str) -> Option<(String, Vec<&str>)> {
    let mut numbered = String::with_capacity(text.len());
    let mut numbers = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(|c: char| matches!(c, '"' | '-' | '0'..='9')) {
        numbered += &rest[..start];
        rest = &rest[start..];
        if rest.starts_with('"') {
            let (string, after) = rest.split_at(string_length(rest)?);
            numbered += string;
            rest = after;
        } else {
            let end = rest.find(|c: char| !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E'));
            let (number, after) = rest.split_at(end.unwrap_or(rest.len()));
            Decimal::parse(number)?;
            numbered += &numbers.len().to_string();
            numbers.push(number);
            rest = after;
        }
    }
    numbered += rest;
    Some((numbered, numbers))
}

/// The bytes of the string that `text` starts with, counting both quotes.
fn string_length(text: &str) -> Option<usize> {
    let mut index = 1;
    loop {
        match *text.as_bytes().get(index)? {
            b'"' => return Some(index + 1),
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_written_as_it_was_read() {
        for text in [
            "[99999999999999.99,0.000001,1.10,-0,1E+2,79228162514264337593543950335]",
            r#"{"b":{"1":[true,false,null,2]},"a":"3 \"4\" \\","é":-5}"#,
            r#"{"$serde_json::private::RawValue":"[1]"}"#,
        ] {
            assert_eq!(Exact::of(text).to_string(), text);
        }
    }

    #[test]
    fn a_repeated_name_has_its_last_value_as_in_a_message() {
        let exact = Exact::of("\u{feff}{\"a\":1.0, \"b\":2.0, \"a\":3.0}");
        assert_eq!(exact.to_string(), r#"{"a":3.0,"b":2.0}"#);
    }

    #[test]
    fn what_is_not_json_is_refused() {
        for text in ["", "01", "1.2.3", "[1 2]", "-", "\"a", "\"\\"] {
            assert_eq!(Exact::parse(text.as_bytes()), None, "{text}");
        }
    }
}
