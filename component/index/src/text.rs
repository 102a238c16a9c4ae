//! How text becomes terms. The indexer and the query side must treat a word alike.
//!
//! ```text
//! text    Using HttpClient in C#
//! words   Using   HttpClient                 in   C#
//! fold    using   httpclient                 in   c#
//! parts           http, client
//! stem    use     httpclient, http, client   in   c#
//! ```
//!
//! Russian has a stemmer too. Text with no spaces between its words is cut into [`grams`].

mod unspaced;

pub use unspaced::{Gram, grams, is_unspaced};

use rust_stemmers::{Algorithm, Stemmer};
use std::ops::Range;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Longer runs are hashes and encoded data, which nobody searches for.
const MAX_WORD: usize = 64;
/// A word is split only within this many bytes of its start.
const MAX_BREAK: usize = 48;
const DOTNET: &str = ".net";

/// Lower case, without accents, and with letters of the usual width.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut lower = text.to_lowercase();
    if lower.contains(is_of_other_width) {
        lower = lower.nfkd().collect();
    }
    let unaccented = lower.nfd().filter(|c| !is_combining_mark(*c));
    unaccented.nfc().collect()
}

/// Japanese text may have full-width Latin letters, and half-width kana.
fn is_of_other_width(c: char) -> bool {
    matches!(c, '\u{ff10}'..='\u{ffdc}') && c.is_alphanumeric()
}

/// The words of a text, in their own case. `C#`, `F#`, `C++` and `.NET` keep their marks.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    runs(text).filter(|word| word.len() <= MAX_WORD)
}

/// What a text is indexed by: its [`words`], with the [`grams`] of whatever has no spaces.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut runs = runs(text);
    let mut grams_left = Vec::<Gram>::new().into_iter();
    std::iter::from_fn(move || {
        loop {
            let token = match grams_left.next() {
                Some(gram) => gram.text,
                None => {
                    let run = runs.next()?;
                    if run.starts_with(is_unspaced) {
                        grams_left = grams(run).into_iter();
                        continue;
                    }
                    run
                }
            };
            if token.len() <= MAX_WORD {
                return Some(token);
            }
        }
    })
}

/// As [`words`], but of any length. In Chinese or Japanese, a run is a whole clause.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let run = next_run(text, at)?;
        at = run.end;
        Some(&text[run])
    })
}

/// The first run of letters and digits from byte `from` on, with its marks.
fn next_run(text: &str, from: usize) -> Option<Range<usize>> {
    let run = ascii_run(text.as_bytes(), from).or_else(|| any_run(text, from))?;
    Some(with_marks(text, run))
}

/// What [`any_run`] finds, if only ASCII need be read to find it. Bytes are read much faster than characters.
fn ascii_run(text: &[u8], from: usize) -> Option<Range<usize>> {
    let is_between_words = |byte: &&u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let start = from + text[from..].iter().take_while(is_between_words).count();
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric();
    let end = start + text[start..].iter().take_while(is_in_word).count();
    let has_ended = text.get(end).is_none_or(u8::is_ascii);
    (start < end && has_ended).then_some(start..end)
}

fn any_run(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(char::is_alphanumeric)?;
    let rest = &text[start..];
    // Chinese and Japanese put no space before or after a name such as `CS0246`.
    let starts_unspaced = rest.starts_with(is_unspaced);
    let ends_run = |c: char| {
        if c.is_ascii() {
            return starts_unspaced || !c.is_ascii_alphanumeric();
        }
        let is_like_start = c.is_alphanumeric() && is_unspaced(c) == starts_unspaced;
        !is_like_start && !is_combining_mark(c)
    };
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
    let is_in_name = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    before_dot.is_some_and(|before| !before.ends_with(is_in_name))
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
        _ if word.chars().all(|c| matches!(c, 'а'..='я')) => russian_stem(word),
        _ => word.into(),
    }
}

/// Folding turns `й` into `и`. The stemmer needs it back where it ends a word, which is after a vowel.
fn russian_stem(word: &str) -> String {
    const VOWELS: [char; 9] = ['а', 'е', 'и', 'о', 'у', 'ы', 'э', 'ю', 'я'];
    let restored = match word.strip_suffix('и') {
        Some(start) if start.ends_with(VOWELS) => format!("{start}й"),
        _ => word.to_owned(),
    };
    fold(&Stemmer::create(Algorithm::Russian).stem(&restored))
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
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn terms(text: &str) -> Vec<String> {
        tokens(text).map(|token| stem(&fold(token))).collect()
    }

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
    fn only_unspaced_text_is_cut_into_grams() {
        let found: Vec<_> = tokens("使用.NET的API。").collect();
        assert_eq!(found, ["使", "使用", "用", ".NET", "的", "API"]);
    }

    #[test]
    fn forms_of_one_word_have_the_same_terms() {
        let cases = [
            ("сертификат", "Сертификатами"),
            ("подключение", "подключений"),
            ("настройка", "настройки"),
            ("новый", "новая"),
            ("ｃａｃｈｅｓ", "cache"),
            ("ﾃﾞｰﾀ", "データ"),
            ("テ\u{3099}ータ", "データ"),
            ("\u{110f}\u{1175}\u{1100}\u{1161}", "키가"),
        ];
        for (one, other) in cases {
            assert_eq!(terms(one), terms(other), "{one}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_ascii_run_is_the_run(text in "[a-cZ0-1 .#é\u{301}错—]{0,6}") {
            if let Some(run) = ascii_run(text.as_bytes(), 0) {
                prop_assert_eq!(Some(run), any_run(&text, 0));
            }
        }

        #[test]
        fn a_word_has_its_terms_in_any_clause(before in "[一-龥あ-んa-z ]{0,40}", word in "[一-龥]{1,4}", after in "\\PC{0,40}") {
            let in_clause = terms(&format!("{before}{word}あ{after}"));
            for term in terms(&word) {
                prop_assert!(in_clause.contains(&term));
            }
        }
    }

    #[test]
    fn a_hash_is_not_a_word() {
        let text = format!("key {} end", "a".repeat(MAX_WORD + 1));
        assert_eq!(words(&text).collect::<Vec<_>>(), ["key", "end"]);
    }
}
