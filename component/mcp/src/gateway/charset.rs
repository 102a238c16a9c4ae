//! Reads a reply's text in the character set that it declares.
//!
//! Our host turns any character set into UTF-8 before the component sees it. An edge runtime does not, and
//! tables for them all would not fit an export, so only those that .NET has built in are read here.

use std::borrow::Cow;

/// The bytes 0x80 to 0x9F of Windows-1252, which is otherwise Latin-1, and is often sent under its name.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The `charset` parameter of a `Content-Type`.
pub fn charset_of(content_type: &str) -> Option<&str> {
    content_type.split(';').skip(1).find_map(|parameter| {
        let (name, value) = parameter.split_once('=')?;
        let is_charset = name.trim().eq_ignore_ascii_case("charset");
        is_charset.then(|| value.trim().trim_matches('"'))
    })
}

/// `None` if the character set is unknown, and the text is not valid UTF-8 either.
pub fn decode<'a>(body: &'a [u8], charset: &str) -> Option<Cow<'a, str>> {
    match charset.to_ascii_lowercase().as_str() {
        "utf-8" | "utf8" | "us-ascii" => Some(String::from_utf8_lossy(body)),
        "utf-16be" => Some(utf_16(body, u16::from_be_bytes).into()),
        "utf-16" if body.starts_with(b"\xfe\xff") => Some(utf_16(body, u16::from_be_bytes).into()),
        "utf-16" | "utf-16le" => Some(utf_16(body, u16::from_le_bytes).into()),
        "iso-8859-1" | "latin1" | "windows-1252" => {
            let text: String = body.iter().copied().map(windows_1252).collect();
            Some(text.into())
        }
        _ => str::from_utf8(body).ok().map(Cow::Borrowed),
    }
}

fn utf_16(body: &[u8], unit_of: fn([u8; 2]) -> u16) -> String {
    let (pairs, _) = body.as_chunks::<2>();
    let units: Vec<u16> = pairs.iter().copied().map(unit_of).collect();
    String::from_utf16_lossy(&units)
}

fn windows_1252(byte: u8) -> char {
    let special = match byte {
        0x80..=0x9f => WINDOWS_1252.chars().nth(usize::from(byte - 0x80)),
        _ => None,
    };
    special.unwrap_or(char::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_it_is_declared() {
        let cases: [(&str, &[u8], Option<&str>); 6] = [
            ("text/plain; charset=utf-8", "ñ".as_bytes(), Some("ñ")),
            (
                "text/plain;Charset=\"ISO-8859-1\"",
                b"\xf1\x80\x9f",
                Some("ñ€Ÿ"),
            ),
            ("text/plain; charset=utf-16", b"\xf1\0", Some("ñ")),
            ("text/plain; charset=utf-16BE", b"\0\xf1", Some("ñ")),
            ("text/plain; charset=shift_jis", b"plain", Some("plain")),
            ("text/plain; charset=shift_jis", b"\x82\xa0", None),
        ];
        for (content_type, body, expected) in cases {
            let charset = charset_of(content_type).unwrap();
            assert_eq!(decode(body, charset).as_deref(), expected, "{content_type}");
        }
    }
}
