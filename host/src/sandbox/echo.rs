//! Finds a secret in a text, however a URL, HTML or XML has escaped its characters:
//!
//! ```text
//! a+b=   is also   a%2Bb%3D   a%252bb=   a&#x2B;b&#61;
//! ```

/// How often a character may have been percent-encoded. One URL may sit in the query of another.
pub const MAX_ENCODINGS: usize = 3;
/// As in `&#x10FFFF;`, less its ends.
const MAX_ENTITY_NAME: usize = 8;

/// The text, with `replacement` in the place of each echo of `secret`.
pub fn replace(text: &str, secret: &str, replacement: &str) -> String {
    let Some(first) = secret.chars().next() else {
        return text.into();
    };
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for (start, _) in text.match_indices([first, '%', '&']) {
        if start < copied {
            continue;
        }
        if let Some(rest) = after_secret(&text[start..], secret) {
            replaced += &text[copied..start];
            replaced += replacement;
            copied = text.len() - rest.len();
        }
    }
    replaced += &text[copied..];
    replaced
}

/// What follows the secret, if the text starts with it.
fn after_secret<'a>(text: &'a str, secret: &str) -> Option<&'a str> {
    // The exact form comes first, since the secret may itself hold what looks like an escape.
    text.strip_prefix(secret)
        .or_else(|| secret.chars().try_fold(text, after_character))
}

fn after_character(text: &str, character: char) -> Option<&str> {
    after_percent_encoded(text, character)
        .or_else(|| after_entity(text, character))
        .or_else(|| text.strip_prefix(character))
        .or_else(|| text.strip_prefix('+').filter(|_| character == ' '))
}

fn after_percent_encoded(text: &str, character: char) -> Option<&str> {
    let mut buffer = [0; 4];
    let mut bytes = character.encode_utf8(&mut buffer).bytes();
    bytes.try_fold(text, after_encoded_byte)
}

fn after_encoded_byte(text: &str, byte: u8) -> Option<&str> {
    let mut rest = text.strip_prefix('%')?;
    for _ in 0..MAX_ENCODINGS {
        let (digits, after) = rest.split_at_checked(2)?;
        match u8::from_str_radix(digits, 16).ok()? {
            found if found == byte => return Some(after),
            b'%' => rest = after,
            _ => return None,
        }
    }
    None
}

fn after_entity(text: &str, character: char) -> Option<&str> {
    let rest = text.strip_prefix('&')?;
    let mut name_and_end = rest.bytes().take(MAX_ENTITY_NAME + 1);
    let end = name_and_end.position(|byte| byte == b';')?;
    let is_match = entity(&rest[..end]) == Some(character);
    is_match.then(|| &rest[end + 1..])
}

/// The character that `&name;` stands for.
fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => {
            let number = name.strip_prefix('#')?;
            let code = match number.strip_prefix(['x', 'X']) {
                Some(digits) => u32::from_str_radix(digits, 16),
                None => number.parse::<u32>(),
            };
            char::from_u32(code.ok()?)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_is_found_in_any_mixture_of_escapes() {
        for (secret, text, expected) in [
            ("a+b/c=", "a+b/c= and a+b/c=", "* and *"),
            ("a+b/c=", "?key=a%2Bb%2Fc%3D&page=2", "?key=*&page=2"),
            ("a+b/c=", "a%2bb/c=", "*"),
            ("a+b/c=", "%3Fkey%3Da%252Bb%252Fc%253D", "%3Fkey%3D*"),
            ("a+b/c=", "<td>a&#x2B;b/c&#61;</td>", "<td>*</td>"),
            ("+a&b", "&#43;a&amp;b %2Ba%26b", "* *"),
            ("año 1", "a%C3%B1o+1", "*"),
            ("a%25b", "a%25b a%2525b", "* *"),
            ("aa", "aaa", "*a"),
        ] {
            assert_eq!(replace(text, secret, "*"), expected, "{text}");
        }
    }

    #[test]
    fn other_text_is_kept() {
        for text in ["a+b", "a%2Cb/c=", "100% a%", "a%ñ a%2ñ", "a& a&ñ; a&#;"] {
            assert_eq!(replace(text, "a+b/c=", "*"), text);
        }
    }
}
