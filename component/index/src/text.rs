//! How text becomes terms. The indexer and the query side must treat a word alike.
//!
//! ```text
//! text    Using HttpClient in C#
//! words   Using   HttpClient                 in   C#
//! fold    using   httpclient                 in   c#
//! parts           http, client
//! stem    use     httpclient, http, client   in   c#
//! ```

use rust_stemmers::{Algorithm, Stemmer};
use std::ops::Range;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer runs are hashes and encoded data, which nobody searches for.
const MAX_WORD: usize = 64;
/// A word is split only within this many bytes of its start.
const MAX_BREAK: usize = 48;
/// Where Unicode's Chinese and Japanese characters start.
const FIRST_WIDE: char = '\u{2e80}';
const DOTNET: &str = ".net";

/// Lower case, without accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = text.to_lowercase();
    let unaccented = lower.nfd().filter(|c| !is_combining_mark(*c));
    unaccented.nfc().collect()
}

/// The words of a text, in their own case. `C#`, `F#`, `C++` and `.NET` keep their marks.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let run = next_run(text, at)?;
            let word = with_marks(text, run);
            at = word.end;
            if word.len() <= MAX_WORD {
                return Some(&text[word]);
            }
        }
    })
}

/// The first run of letters and digits from byte `from` on.
#[inline]
fn next_run(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(char::is_alphanumeric)?;
    let rest = &text[start..];
    // Chinese and Japanese put no space before or after a name such as `CS0246`.
    let is_wide = |c: char| c >= FIRST_WIDE;
    let starts_wide = rest.starts_with(is_wide);
    let is_in_word = |c: char| c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c));
    let ends_run = |c: char| is_wide(c) != starts_wide || !is_in_word(c);
    let len = rest.find(ends_run).unwrap_or(rest.len());
    Some(start..start + len)
}

/// Widens a run to the punctuation that is part of its name.
#[inline]
fn with_marks(text: &str, run: Range<usize>) -> Range<usize> {
    let Range { start, end } = run;
    let word = &text[start..end];
    let after = &text[end..];
    if matches!(word, "c" | "C" | "f" | "F") && after.starts_with('#') {
        start..end + "#".len()
    } else if matches!(word, "c" | "C") && after.starts_with("++") {
        start..end + "++".len()
    } else if word.eq_ignore_ascii_case("asp") && starts_with_dotnet(after) {
        start..end + DOTNET.len()
    } else if word.eq_ignore_ascii_case("net") && ends_with_leading_dot(&text[..start]) {
        start - ".".len()..end
    } else {
        run
    }
}

fn starts_with_dotnet(text: &str) -> bool {
    let start = text.get(..DOTNET.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(DOTNET))
}

/// True of the text before `NET` in `on .NET`, and false of that before `Net` in `System.Net`.
fn ends_with_leading_dot(text: &str) -> bool {
    let before_dot = text.strip_suffix('.');
    before_dot.is_some_and(|before| !before.ends_with(char::is_alphanumeric))
}

/// A bit for each byte at which a camel-case word starts a new part: `IAsyncEnumerable` at 1 and 6.
pub fn camel_breaks(word: &str) -> u64 {
    let bytes = word.as_bytes();
    if !bytes.iter().all(u8::is_ascii_alphanumeric) {
        return 0;
    }
    let mut breaks = 0u64;
    for at in 1..bytes.len().min(MAX_BREAK) {
        if starts_part(bytes, at) {
            breaks |= 1 << at;
        }
    }
    breaks
}

fn starts_part(word: &[u8], at: usize) -> bool {
    if !word[at].is_ascii_uppercase() {
        return false;
    }
    let rest = &word[at + 1..];
    // A plural acronym, such as `APIs`, is one part.
    let lower_follows = rest.first().is_some_and(u8::is_ascii_lowercase) && rest != b"s";
    word[at - 1].is_ascii_lowercase() || lower_follows
}

/// The parts of a word with these breaks, less single letters. A word with no break has none.
pub fn parts(word: &str, breaks: u64) -> Vec<&str> {
    let mut parts = Vec::new();
    if breaks == 0 {
        return parts;
    }
    let inner_ends = (1..word.len().min(MAX_BREAK)).filter(|at| (breaks >> at) & 1 == 1);
    let mut start = 0;
    for end in inner_ends.chain([word.len()]) {
        if let Some(part) = word.get(start..end)
            && part.len() > 1
        {
            parts.push(part);
        }
        start = end;
    }
    parts
}

/// The term of a folded word.
pub fn stem(word: &str) -> String {
    match word {
        "csharp" => "c#".into(),
        "fsharp" => "f#".into(),
        "aspnet" => "asp.net".into(),
        _ if word.bytes().all(|b| b.is_ascii_lowercase()) => {
            Stemmer::create(Algorithm::English).stem(word).into_owned()
        }
        _ => word.into(),
    }
}

/// The stem of a folded Spanish word.
pub fn spanish_stem(word: &str) -> String {
    Stemmer::create(Algorithm::Spanish).stem(word).into_owned()
}

/// Words too common to say anything in running text. Several are C# keywords, so titles and headings
/// keep them.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "and" | "are" | "as" | "at" | "be" | "been" | "but" | "by" | "can" | "do" | "does"
        | "for" | "from" | "has" | "have" | "how" | "i" | "if" | "in" | "into" | "is" | "it" | "its"
        | "me" | "my" | "of" | "on" | "or" | "s" | "so" | "t" | "that" | "the" | "their" | "them" | "then"
        | "there" | "these" | "they" | "this" | "to" | "was" | "we" | "what" | "when" | "which" | "why"
        | "will" | "with" | "you" | "your")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn language_names_keep_their_marks() {
        let found: Vec<_> = words("C# in .NET, ASP.NET and System.Net; c++").collect();
        assert_eq!(
            found,
            ["C#", "in", ".NET", "ASP.NET", "and", "System", "Net", "c++"]
        );
    }

    #[test]
    fn camel_case_splits_at_acronyms() {
        let split = |word| parts(word, camel_breaks(word));
        assert_eq!(split("IAsyncEnumerable"), ["Async", "Enumerable"]);
        assert_eq!(split("XMLHttpRequest"), ["XML", "Http", "Request"]);
        assert!(split("APIs").is_empty());
    }

    #[test]
    fn composed_and_decomposed_accents_fold_alike() {
        assert_eq!(
            words("BÁsica ba\u{301}sica").map(fold).collect::<Vec<_>>(),
            ["basica", "basica"]
        );
    }

    #[test]
    fn a_name_is_split_from_the_wide_text_around_it() {
        let found: Vec<_> = words("错误CS0246是").collect();
        assert_eq!(found, ["错误", "CS0246", "是"]);
    }

    #[test]
    fn a_hash_is_not_a_word() {
        let text = format!("key {} end", "a".repeat(MAX_WORD + 1));
        assert_eq!(words(&text).collect::<Vec<_>>(), ["key", "end"]);
    }
}
