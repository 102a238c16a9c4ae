//! Reads the JSON that a caller or an identity provider sent.
//!
//! With its `raw_value` feature, `serde_json` reads `{"$serde_json::private::RawValue": "[1]"}` into a
//! [`Value`] as `[1]`. A caller could then hide a message in a string, where the host and any proxy would
//! not see it, and nest it past the depth limit. So values are built here, where no key is special.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::fmt;

/// Some Windows tools put this before any UTF-8 text.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The value of a message, which may start with a byte order mark.
pub fn parse(body: &[u8]) -> serde_json::Result<Value> {
    let Literal(value) = serde_json::from_slice(without_byte_order_mark(body))?;
    Ok(value)
}

/// A message without the mark that some clients on Windows put before their first.
pub fn without_byte_order_mark(message: &[u8]) -> &[u8] {
    let mark = BYTE_ORDER_MARK.as_bytes();
    message.strip_prefix(mark).unwrap_or(message)
}

/// The value of a string that holds JSON.
pub fn parse_str(text: &str) -> serde_json::Result<Value> {
    let Literal(value) = serde_json::from_str(text)?;
    Ok(value)
}

/// A value that is exactly what was written, for where another crate does the parsing.
pub struct Literal(pub Value);

/// For `deserialize_with` on an optional field. Null is `None`.
pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    let Literal(value) = Literal::deserialize(deserializer)?;
    Ok(Some(value).filter(|value| !value.is_null()))
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LiteralVisitor).map(Literal)
    }
}

struct LiteralVisitor;

impl<'de> Visitor<'de> for LiteralVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any valid JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Literal(item)) = source.next_element()? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Literal(value))) = source.next_entry::<String, Literal>()? {
            fields.insert(key, value);
        }
        Ok(Value::Object(fields))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_as_it_was_written() {
        let cases = [
            r#"{"b":[null,true,-1,2,0.5],"a":"x\n"}"#,
            r#"{"$serde_json::private::RawValue":"[1]"}"#,
        ];
        for text in cases {
            assert_eq!(parse(text.as_bytes()).unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_byte_order_mark_is_skipped() {
        assert_eq!(parse("\u{feff}1".as_bytes()).unwrap(), 1);
    }
}
