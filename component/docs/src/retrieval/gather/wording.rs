//! Words a request for Learn's search: only public words, in English if the pages are, and free of
//! anything that could act as an operator.
//!
//! ```text
//! typed   How do I cancel a Task when the Zorblax host stops?
//! sent    cancel Task host stops
//! ```

use crate::call::Call;
use crate::privacy;
use crate::retrieval::query::upgrade::Upgrade;
use crate::retrieval::query::{self, Query};
use crate::retrieval::request::Request;
use crate::sources::vocabulary::Vocabulary;
use crate::text::filler::is_filler;
use crate::text::locale::ENGLISH;
use index::text;

const MAX_WORDS: usize = 20;
/// A longer query is a sentence, whose small words pull hub pages to the top.
const MAX_KEYWORDS: usize = 5;
const MAX_OTHER_SPELLINGS: usize = 4;
const MAX_UPGRADE_VERSIONS: usize = 8;
const OPERATORS: [&str; 3] = ["AND", "OR", "NOT"];

/// What to ask Learn, or `None` if every keyword must stay on this machine.
pub fn for_learn(call: &Call, request: &Request, upgrade: Option<&Upgrade>) -> Option<String> {
    let public_words = privacy::public_words_within(
        request.typed,
        &request.essence.ranges,
        &request.locale,
        &call.knowledge(),
    );
    let is_whole = public_words.iter().eq(request.typed.split_whitespace());
    if !is_whole && !public_words.iter().any(|word| is_keyword(word)) {
        return None;
    }
    let sendable = public_words.join(" ");
    // It is understood afresh, so that no correction can come from a private set.
    let query = query::understand(&sendable, &public_vocabulary(call), &Vocabulary(Vec::new()));
    let mut words = wording(&sendable, &query, request.locale == ENGLISH);
    if let Some(upgrade) = upgrade {
        words += " breaking changes migrate";
        for major in upgrade.versions().take(MAX_UPGRADE_VERSIONS) {
            words += &format!(" {major}.0");
        }
    }
    Some(words)
}

fn is_keyword(word: &str) -> bool {
    word.contains(char::is_alphabetic) && !is_filler(&word.to_lowercase())
}

fn public_vocabulary<'a>(call: &Call<'a>) -> Vocabulary<'a> {
    let public = call.library.pages().filter(|(set, _)| !set.private);
    Vocabulary(public.map(|(_, pages)| pages).collect())
}

/// `query` is `sendable`, understood.
fn wording(sendable: &str, query: &Query, in_english: bool) -> String {
    let mut words: Vec<String> = if !in_english {
        plain_words(sendable).map(String::from).collect()
    } else if query.was_spanish {
        query.words.clone()
    } else {
        plain_words(sendable).map(without_accents).collect()
    };
    if is_sentence(&words, query) {
        words.retain(|word| !is_filler(&word.to_lowercase()));
    }
    words.truncate(MAX_WORDS);
    if in_english && !query.mended.is_empty() {
        add_other_spellings(&mut words, query);
    }
    for word in &mut words {
        if OPERATORS.contains(&word.as_str()) {
            word.make_ascii_lowercase();
        }
    }
    words.join(" ")
}

/// Splits at ASCII punctuation, but for the marks in names such as `.NET`, `C#` and `_Layout`.
fn plain_words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_ascii() && !c.is_alphanumeric() && !".#_".contains(c);
    text.split(is_separator)
        .map(|word| word.trim_end_matches('.').trim_start_matches('#'))
        .filter(|word| word.contains(char::is_alphanumeric))
}

/// An ASCII word keeps its case.
fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        word.into()
    } else {
        text::fold(word)
    }
}

fn is_sentence(words: &[String], query: &Query) -> bool {
    let is_about_filler = query.terms.iter().any(|term| is_filler(&term.text));
    words.len() > MAX_WORDS || (words.len() > MAX_KEYWORDS && !is_about_filler)
}

/// The library may merely lack a word that it took for a slip, so both spellings are sent.
fn add_other_spellings(words: &mut Vec<String>, query: &Query) {
    let sent: Vec<_> = text::words(&words.join(" ")).map(text::fold).collect();
    let spellings = query.words.iter().chain(&query.mended);
    let missing = spellings.filter(|word| !sent.contains(word) && !is_filler(word));
    words.extend(missing.take(MAX_OTHER_SPELLINGS).cloned());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owned(words: &str) -> Vec<String> {
        words.split(' ').map(String::from).collect()
    }

    #[test]
    fn operators_and_the_filler_of_sentences_are_not_sent() {
        let cases = [
            ("C# List<T>.Sort()", "C# List T .Sort"),
            ("span OR -memory*", "span or memory"),
            ("the is operator.", "the is operator"),
            ("how do I cancel a running task", "cancel running task"),
        ];
        for (sendable, sent) in cases {
            assert_eq!(wording(sendable, &Query::default(), true), sent);
        }
    }

    #[test]
    fn spanish_is_translated_only_for_english_pages() {
        let query = Query {
            words: owned("read file"),
            was_spanish: true,
            ..Query::default()
        };
        assert_eq!(wording("leer archivo", &query, true), "read file");
        assert_eq!(wording("leer archivo", &query, false), "leer archivo");
    }

    #[test]
    fn a_respelt_word_is_sent_both_ways() {
        let query = Query {
            words: owned("http timeout"),
            mended: owned("timeuot"),
            ..Query::default()
        };
        assert_eq!(
            wording("HTTP timeuot", &query, true),
            "HTTP timeuot timeout"
        );
    }
}
