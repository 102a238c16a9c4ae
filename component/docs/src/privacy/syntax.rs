//! The little that C#, JSON, YAML, XML and shells have in common: tokens, quotes and paths.

use std::ops::Range;

/// A string in quotes.
pub struct Quoted {
    pub inner: Range<usize>,
    /// Where the text goes on after the closing quote.
    pub end: usize,
}

impl Quoted {
    /// The string that opens at `start`, if one does. One that is never closed runs to the end.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        // C# has `$"…"` and `@"…"`, SQL has `N'…'`, and JSON inside a string has `\"…\"`.
        let rest = &text[start..];
        let unprefixed = rest.trim_start_matches(['$', '@', '\\']);
        let unprefixed = unprefixed
            .strip_prefix('N')
            .filter(|rest| rest.starts_with('\''))
            .unwrap_or(unprefixed);
        let closing = match unprefixed.chars().next()? {
            '"' if unprefixed.starts_with("\"\"\"") => "\"\"\"",
            '"' if rest.starts_with('\\') => "\\\"",
            '"' => "\"",
            '\'' => "'",
            '“' | '„' => "”",
            '‘' => "’",
            '«' => "»",
            _ => return None,
        };
        let is_single = matches!(closing, "'" | "’");
        // An apostrophe follows a letter, and an opening quote does not.
        if is_single && text[..start].ends_with(|c: char| c.is_alphanumeric() || ")>]#".contains(c))
        {
            return None;
        }
        let opening = if closing == "\"\"\"" {
            3
        } else {
            unprefixed.chars().next()?.len_utf8()
        };
        let from = text.len() - unprefixed.len() + opening;
        let is_verbatim = rest[..rest.len() - unprefixed.len()].contains('@');
        let closes = |&at: &usize| {
            let backslashes = text[from..at].len() - text[from..at].trim_end_matches('\\').len();
            let is_escaped = backslashes % 2 == 1 && !is_verbatim;
            let is_apostrophe =
                is_single && text[at + closing.len()..].starts_with(char::is_alphanumeric);
            !is_escaped && !is_apostrophe
        };
        let mut marks = text[from..].match_indices(closing).map(|(at, _)| from + at);
        Some(match marks.find(closes) {
            Some(at) => Self {
                inner: from..at,
                end: at + closing.len(),
            },
            None => Self {
                inner: from..text.len(),
                end: text.len(),
            },
        })
    }
}

pub fn skip_spaces(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start_matches([' ', '\t', '\u{a0}']).len()
}

pub fn token_end(text: &str, from: usize) -> usize {
    text[from..]
        .find(char::is_whitespace)
        .map_or(text.len(), |len| from + len)
}

pub fn line_end(text: &str, from: usize) -> usize {
    let rest = text.get(from..).unwrap_or_default();
    rest.find('\n').map_or(text.len(), |len| from + len)
}

/// The last name in a text, whatever marks follow it: `Password` in `{ "Db:Password" `.
pub fn last_word(text: &str) -> &str {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '#');
    let text = text.trim_end_matches(|c| !is_in_word(c));
    text.rsplit(|c| !is_in_word(c)).next().unwrap_or_default()
}

/// Whether a token is a path, a URL or an e-mail address.
pub fn is_location(token: &str) -> bool {
    let is_rooted = ["/", "~/", "./", "../"]
        .iter()
        .any(|root| token.starts_with(root));
    let has_drive = token.get(1..3) == Some(":/");
    let has_user = token.rfind('@').is_some_and(|at| at > 0);
    (is_rooted && token.len() > 2)
        || has_drive
        || has_user
        || token.contains('\\')
        || token.contains("://")
}

/// Whether a word, in lower case, is one that sentences and complaints have and names lack.
pub fn is_sentence_word(word: &str) -> bool {
    #[rustfmt::skip]
    const COMPLAINTS: [&str; 28] = [
        "cannot", "can't", "couldn't", "doesn't", "isn't", "won't", "unable", "unknown", "unexpected",
        "unauthorized", "invalid", "incorrect", "failed", "fails", "failure", "denied", "refused", "missing",
        "expired", "exceeded", "required", "timeout", "timed", "detected", "already", "too", "error", "bad",
    ];
    let word = word.trim_matches(['.', ',', ':', '!', '?']);
    crate::text::filler::is_filler(word) || COMPLAINTS.contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_end_where_their_language_ends_them() {
        for (text, inner) in [
            (r#""a \" b" c"#, Some(r#"a \" b"#)),
            (r#"@"a\" c"#, Some(r"a\")),
            (r#""""a " b""" c"#, Some(r#"a " b"#)),
            (r#"\"a\" c"#, Some("a")),
            ("'it's here' c", Some("it's here")),
            ("N'a' c", Some("a")),
            ("“a b” c", Some("a b")),
            ("\"never closed", Some("never closed")),
            ("Name", None),
        ] {
            assert_eq!(
                Quoted::at(text, 0).map(|quoted| &text[quoted.inner]),
                inner,
                "{text}"
            );
        }
    }
}
