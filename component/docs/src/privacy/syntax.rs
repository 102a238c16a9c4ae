//! The little that C#, JSON, YAML, XML and shells have in common: tokens, quotes and continued lines.

use std::ops::Range;

/// How many bytes a rule may read behind it, or of a token ahead, without cutting them out.
const NEAR: usize = 256;
/// How many bytes it may read of the lines ahead.
const FAR: usize = 1024;
/// The longest prefix of a string, as in `$$@"`.
const MAX_PREFIX: usize = 4;

/// The marks that continue a line in sh, PowerShell, cmd and Visual Basic.
pub const CONTINUATIONS: [char; 4] = ['\\', '`', '^', '_'];
const SPACES: [char; 4] = [' ', '\t', '\u{a0}', '\u{3000}'];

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
        let marks = rest.bytes().take(MAX_PREFIX);
        let prefix_len = marks.take_while(|byte| b"$@\\".contains(byte)).count();
        let (prefix, quoted) = rest.split_at(prefix_len + usize::from(rest.starts_with("N'")));
        let opening = quoted.chars().next()?;
        let is_raw = quoted.starts_with("\"\"\"");
        let closings: &[&str] = match opening {
            '"' if is_raw => &["\"\"\""],
            '"' if rest.starts_with('\\') => &["\\\""],
            '"' if is_inch_mark(text, start) => return None,
            '"' => &["\""],
            '\'' => &["'"],
            '“' => &["”"],
            '„' => &["“", "”", "\""],
            '‘' => &["’"],
            '‚' => &["‘", "’"],
            '«' => &["»"],
            '「' => &["」"],
            '『' => &["』"],
            '＂' => &["＂"],
            _ => return None,
        };
        let is_single = matches!(opening, '\'' | '‘');
        let is_letter = |c: char| c.is_alphanumeric() && !is_wide(c);
        // An apostrophe follows a letter, and an opening quote does not.
        if is_single && text[..start].ends_with(|c: char| is_letter(c) || ")>]#".contains(c)) {
            return None;
        }
        let from = start + prefix.len() + if is_raw { 3 } else { opening.len_utf8() };
        let closed_at = |at: usize| {
            let closing = closings
                .iter()
                .find(|mark| text[at..].starts_with(**mark))?;
            let end = at + closing.len();
            let backslashes = at - from - text[from..at].trim_end_matches('\\').len();
            let is_escaped = backslashes % 2 == 1 && !prefix.contains('@');
            let is_apostrophe = is_single && text[end..].starts_with(is_letter);
            (!is_escaped && !is_apostrophe).then_some(Self {
                inner: from..at,
                end,
            })
        };
        let closed = text[from..]
            .char_indices()
            .find_map(|(at, _)| closed_at(from + at));
        Some(closed.unwrap_or(Self {
            inner: from..text.len(),
            end: text.len(),
        }))
    }
}

/// Whether a quote ends a measure, as in `15" screen`.
fn is_inch_mark(text: &str, at: usize) -> bool {
    let before = tail(&text[..at]);
    let before_number = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    before.ends_with(|c: char| c.is_ascii_digit())
        && !before_number.ends_with(|c: char| !c.is_whitespace() && c != '(')
        && text[at..].starts_with('"')
        && !text[at + 1..].starts_with(char::is_alphanumeric)
}

/// Whether a character is of Chinese, Japanese or Korean.
pub fn is_wide(c: char) -> bool {
    c >= '\u{2e80}'
}

/// The last bytes of a text.
pub fn tail(text: &str) -> &str {
    let mut start = text.len().saturating_sub(NEAR);
    while !text.is_char_boundary(start) {
        start += 1;
    }
    &text[start..]
}

/// The first bytes of a text.
pub fn head(text: &str) -> &str {
    first_bytes(text, FAR)
}

fn first_bytes(text: &str, count: usize) -> &str {
    let mut end = text.len().min(count);
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// The token that starts at `from`, or the start of a very long one.
pub fn token_at(text: &str, from: usize) -> &str {
    let mut tokens = first_bytes(&text[from..], NEAR).split(char::is_whitespace);
    tokens.next().unwrap_or_default()
}

/// The line from `from` on, or the start of a very long one.
pub fn line_at(text: &str, from: usize) -> &str {
    head(&text[from..]).split('\n').next().unwrap_or_default()
}

pub fn line_end(text: &str, from: usize) -> usize {
    text[from..].find('\n').map_or(text.len(), |len| from + len)
}

/// Whether only spaces are left of a line that another follows.
pub fn is_line_end(text: &str, from: usize) -> bool {
    text[from..]
        .trim_start_matches(SPACES)
        .starts_with(['\r', '\n'])
}

/// The next line, if a text starts with a mark that continues its line.
pub fn after_continuation(text: &str) -> Option<&str> {
    let after = text.strip_prefix(CONTINUATIONS)?.trim_start_matches(SPACES);
    after.trim_start_matches('\r').strip_prefix('\n')
}

/// Skips spaces, and the breaks of continued lines.
pub fn skip_gap(text: &str, from: usize) -> usize {
    let mut rest = text[from..].trim_start_matches(SPACES);
    while let Some(next_line) = after_continuation(rest) {
        rest = next_line.trim_start_matches(SPACES);
    }
    text.len() - rest.len()
}

/// Where a value starts if its key's line ends at `from`, unless the next line is a setting of its own.
pub fn value_on_next_line(text: &str, from: usize) -> Option<usize> {
    if !is_line_end(text, from) {
        return None;
    }
    let line = text[from..].trim_start();
    let line = line.strip_prefix("- ").unwrap_or(line);
    let is_setting = index::regex!(r#"^["']?[\w.-]+["']?(?: +=|=[^=\s]|:\s)"#).is_match(head(line));
    (!is_setting).then_some(text.len() - line.len())
}

/// The end of the string or the token at `start`. A token goes on through a string in it, as in
/// `open("a b")`, and through a backslash that ends its line.
pub fn value_end(text: &str, start: usize) -> usize {
    if let Some(quoted) = Quoted::at(text, start) {
        return quoted.end;
    }
    let mut at = start;
    while let Some(mark) = text[at..].chars().next().filter(|c| !c.is_whitespace()) {
        let next = at + mark.len_utf8();
        at = match mark {
            '\\' => after_continuation(&text[at..]).map_or(next, |line| text.len() - line.len()),
            '(' | '[' | '{' | ',' | ':' | '=' | '：' | '＝' => {
                Quoted::at(text, next).map_or(next, |quoted| quoted.end)
            }
            _ => next,
        };
    }
    at
}

/// Whether a token is a flag, such as `--force`, `-f`, `/f` or `/p:Name`, and is no path.
pub fn is_flag(token: &str) -> bool {
    match token.strip_prefix('/') {
        Some(switch) => {
            let name = switch.split(':').next().unwrap_or_default();
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        }
        None => token.starts_with('-') && token.len() > 1,
    }
}

/// The last name in a text, whatever marks follow it: `Password` in `{ "Db:Password" `.
pub fn last_word(text: &str) -> &str {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '#');
    let text = text.trim_end_matches(|c| !is_in_word(c));
    text.rsplit(|c| !is_in_word(c)).next().unwrap_or_default()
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
            ("„a b“ c", Some("a b")),
            ("「a b」c", Some("a b")),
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
