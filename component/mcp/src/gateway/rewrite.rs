//! Edits JSON text without building its value, which would round its numbers.
//!
//! ```text
//! { "price": 1.10, "Token": { "a": 1 } }    with `token` redacted, gives
//! {"price":1.10,"Token":"[redacted]"}
//! ```

use crate::json::BYTE_ORDER_MARK;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

/// What follows a redacted key.
const REDACTED_VALUE: &str = r#":"[redacted]""#;

/// Compact JSON, with each string and key edited and the values of `redacted` keys withheld; `None` if the
/// text is not JSON. Numbers keep their digits, which a `decimal` would lose by way of a parsed value.
pub fn rewrite_json(json: &str, redacted: &[String], edit: impl Fn(&mut String)) -> Option<String> {
    let mut rest = json.trim_start_matches(BYTE_ORDER_MARK);
    // In valid JSON, any quote outside a string starts one.
    serde_json::from_str::<IgnoredAny>(rest).ok()?;

    let mut rewritten = String::with_capacity(json.len());
    while let Some(quote) = rest.find('"') {
        rewritten.extend(rest[..quote].split_ascii_whitespace());
        rest = &rest[quote..];

        let from_quote = rest;
        let mut text: String = take_value(&mut rest)?;
        let written = &from_quote[..from_quote.len() - rest.len()];
        edit(&mut text);
        let after_colon = rest.trim_start().strip_prefix(':');
        let withheld = after_colon.filter(|_| is_listed(&text, redacted));
        // Most strings have no escape and are not edited, so they need not be encoded again.
        if !written.contains('\\') && written[1..written.len() - 1] == text {
            rewritten += written;
        } else {
            rewritten += &Value::String(text).to_string();
        }

        if let Some(withheld) = withheld {
            rest = withheld;
            take_value::<IgnoredAny>(&mut rest)?;
            rewritten += REDACTED_VALUE;
        }
    }
    rewritten.extend(rest.split_ascii_whitespace());
    Some(rewritten)
}

fn is_listed(key: &str, names: &[String]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(key))
}

/// Reads the value at the start of `rest`, and moves past it.
fn take_value<T: DeserializeOwned>(rest: &mut &str) -> Option<T> {
    let text = *rest;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<T>();
    let value = values.next()?.ok()?;
    *rest = &text[values.byte_offset()..];
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listed_keys_are_withheld_and_numbers_keep_their_digits() {
        let cases = [
            (
                r#"{"$serde_json::private::RawValue":"[1]"}"#,
                Some(r#"{"$serde_json::private::RawValue":"[1]"}"#),
            ),
            ("[ 1.10, 1e400 ]", Some("[1.10,1e400]")),
            ("\u{feff}\"a b\"", Some("\"a b\"")),
            (
                r#"{"PIN" : {"a": "b"}, "c": 1}"#,
                Some(r#"{"PIN":"[redacted]","c":1}"#),
            ),
            (r#"[{"p\u0069n":1}]"#, Some(r#"[{"pin":"[redacted]"}]"#)),
            (r#"{"a":"pin"}"#, Some(r#"{"a":"pin"}"#)),
            ("{", None),
            ("", None),
        ];
        for (json, expected) in cases {
            let rewritten = rewrite_json(json, &["pin".into()], |_| ());
            assert_eq!(rewritten.as_deref(), expected, "{json}");
        }
    }
}
