//! How text becomes terms. The indexer and the query side must treat a word alike.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer runs are hashes and encoded data, which nobody searches for.
const MAX_WORD: usize = 64;

/// Lower case, without accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.to_lowercase()
        .nfd()
        .filter(|c| !is_combining_mark(*c))
        .nfc()
        .collect()
}

/// The words of a text, in their own case. `C#`, `F#`, `C++` and `.NET` keep their marks.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let mut start = at + text[at..].find(char::is_alphanumeric)?;
            // Chinese and Japanese put no space before or after a name such as `CS0246`.
            let is_wide = |c: char| c >= '\u{2e80}';
            let starts_wide = text[start..].starts_with(is_wide);
            let ends = |c: char| {
                is_wide(c) != starts_wide
                    || (!c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c)))
            };
            at = text[start..]
                .find(ends)
                .map_or(text.len(), |len| start + len);
            let (before, word, after) = (&text[..start], &text[start..at], &text[at..]);
            if matches!(word, "c" | "C" | "f" | "F") && after.starts_with('#') {
                at += 1;
            } else if matches!(word, "c" | "C") && after.starts_with("++") {
                at += 2;
            } else if word.eq_ignore_ascii_case("asp") && after.get(..4).is_some_and(is_dotnet) {
                at += 4;
            } else if word.eq_ignore_ascii_case("net")
                && before
                    .strip_suffix('.')
                    .is_some_and(|before| !before.ends_with(char::is_alphanumeric))
            {
                start -= 1;
            }
            if at - start <= MAX_WORD {
                return Some(&text[start..at]);
            }
        }
    })
}

fn is_dotnet(text: &str) -> bool {
    text.eq_ignore_ascii_case(".net")
}

/// A bit for each byte at which a camel-case word starts a new part: `IAsyncEnumerable` at 1 and 6.
pub fn camel_breaks(word: &str) -> u64 {
    let bytes = word.as_bytes();
    if !bytes.iter().all(u8::is_ascii_alphanumeric) {
        return 0;
    }
    let starts_part = |&i: &usize| {
        // A plural acronym, such as `APIs`, is one part.
        let lower_follows =
            bytes.get(i + 1).is_some_and(u8::is_ascii_lowercase) && &bytes[i + 1..] != b"s";
        bytes[i].is_ascii_uppercase() && (bytes[i - 1].is_ascii_lowercase() || lower_follows)
    };
    (1..bytes.len().min(48))
        .filter(starts_part)
        .fold(0, |breaks, i| breaks | 1 << i)
}

/// The parts of a word with these breaks, less single letters. A word with no break has none.
pub fn parts(word: &str, breaks: u64) -> Vec<&str> {
    let mut start = 0;
    let ends = (1..word.len().min(48))
        .filter(|i| breaks >> i & 1 == 1)
        .chain([word.len()]);
    let parts = ends.filter_map(|end| word.get(std::mem::replace(&mut start, end)..end));
    parts.filter(|part| part.len() > 1 && breaks != 0).collect()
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

/// Whether a folded word has the form of a compiler, analyser or tool diagnostic, such as `cs0246`.
pub fn is_diagnostic_code(word: &str) -> bool {
    #[rustfmt::skip]
    const FAMILIES: &[&str] = &[
        "cs", "ca", "ide", "nu", "netsdk", "msb", "syslib", "bc", "fs", "il", "asp", "aspdepr", "bl", "rz",
        "mvc", "ef", "wfo", "wfdev", "wfac", "wpf", "xc", "xa", "xls", "xdg", "mc", "mt", "mstest",
        "aspire", "skexp", "extexp", "extobs", "loggen", "sa", "rs", "cp", "pkv", "container", "xunit",
    ];
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (3..=5).contains(&(word.len() - letters.len()))
        && (FAMILIES.contains(&letters) || letters.starts_with("aspire"))
}

pub fn diagnostic_codes(text: &str) -> impl Iterator<Item = String> {
    words(text)
        .filter(|word| word.ends_with(|c: char| c.is_ascii_digit()))
        .map(fold)
        .filter(|word| is_diagnostic_code(word))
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
}
