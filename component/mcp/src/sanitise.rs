//! Removes the characters that can hide text from a person: controls, zero-width marks, changes of
//! direction and tags. A model reads them all the same.

use serde_json::Value;

/// Removes from every string and key the characters that can hide text from a person.
pub fn sanitise(value: &mut Value) {
    match value {
        Value::String(text) => remove_invisible(text),
        Value::Array(items) => items.iter_mut().for_each(sanitise),
        Value::Object(fields) => {
            if fields.keys().any(|key| key.contains(is_invisible)) {
                *fields = std::mem::take(fields)
                    .into_iter()
                    .map(|(key, value)| (key.replace(is_invisible, ""), value))
                    .collect();
            }
            fields.values_mut().for_each(sanitise);
        }
        _ => {}
    }
}

/// Removes those characters from one string. Tabs and line feeds stay.
pub fn remove_invisible(text: &mut String) {
    // Bytes are tested without a branch, which the compiler turns into SIMD.
    let is_plain = text.bytes().fold(true, |is_plain, byte| {
        is_plain & ((b' '..0x7f).contains(&byte) | (byte == b'\n'))
    });
    if !is_plain && text.contains(is_invisible) {
        text.retain(|c| !is_invisible(c));
    }
}

/// As [`remove_invisible`], for a string that will be written as JSON. There a carriage return shows as an
/// escape, so it can stay, and a record with Windows line endings can be sent back unchanged.
pub fn remove_invisible_in_json(text: &mut String) {
    if text.contains('\r') {
        text.retain(|c| c == '\r' || !is_invisible(c));
    } else {
        remove_invisible(text);
    }
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        // Controls, but for tab and line feed.
        '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{7f}'..='\u{9f}'
        // The soft hyphen, the Arabic letter mark and the Mongolian vowel separator.
        | '\u{ad}' | '\u{61c}' | '\u{180e}'
        // Zero-width characters and changes of direction.
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
        // Annotation marks, tags and the supplementary variation selectors.
        | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_invisible_characters_are_removed() {
        let cases = [
            ("plain\n", "plain\n"),
            ("a\tb\r\n", "a\tb\n"),
            ("año", "año"),
            ("\u{1b}[31m", "[31m"),
            ("a\u{200b}b\u{202e}c\u{e0041}", "abc"),
        ];
        for (text, expected) in cases {
            let mut text = text.to_owned();
            remove_invisible(&mut text);
            assert_eq!(text, expected);
        }
    }

    #[test]
    fn keys_and_nested_strings_are_sanitised() {
        let mut value = json!({ "a\u{200b}": [{ "b": "c\u{feff}" }, 1] });
        sanitise(&mut value);
        assert_eq!(value, json!({ "a": [{ "b": "c" }, 1] }));
    }
}
