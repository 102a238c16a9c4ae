//! Recognises a Spanish query, and translates it a phrase at a time with the glossary.

use crate::lexicon::{self, Options};
use crate::sources::vocabulary::Vocabulary;
use crate::text::filler::is_filler;
use index::{text, vectors};
use std::slice;

/// The most words in a key of the glossary.
const MAX_PHRASE_WORDS: usize = 5;
/// A word on this many pages of the reference corpus is English, whatever it means in Spanish.
const ENGLISH_FREQUENCY: f32 = 30.0;
/// These are Spanish however many pages have them.
const FUNCTION_WORDS: [&str; 13] = [
    "de", "la", "el", "en", "un", "una", "que", "los", "las", "para", "con", "como", "del",
];

/// A run of words that the glossary has.
pub struct Phrase {
    /// How many words.
    pub len: usize,
    /// What they mean.
    pub translations: Options,
}

/// Whether more of the folded words are signs of Spanish than of English. One Spanish word alone
/// counts only if it is the whole query.
pub fn is_spanish(words: &[String], vocabulary: &Vocabulary) -> bool {
    let mut spanish = 0;
    let mut english = 0;
    for word in words {
        let is_listed = lexicon::spanish(slice::from_ref(word)).is_some();
        if (is_listed || is_inflected(word))
            && (FUNCTION_WORDS.contains(&word.as_str()) || !is_common_english(word, vocabulary))
        {
            spanish += 1;
        }
        if is_filler(word) && !is_listed {
            english += 1;
        }
    }
    spanish > english && (spanish >= 2 || words.len() == 1)
}

/// The longest phrase of the glossary that the words start with.
pub fn first_phrase(words: &[String], vocabulary: &Vocabulary) -> Option<Phrase> {
    let longest = words.len().min(MAX_PHRASE_WORDS);
    (1..=longest).rev().find_map(|len| {
        let translations = translate(&words[..len], vocabulary)?;
        Some(Phrase { len, translations })
    })
}

fn translate(words: &[String], vocabulary: &Vocabulary) -> Option<Options> {
    lexicon::spanish(words).or_else(|| match words {
        [word] if is_common_english(word, vocabulary) => None,
        _ => lexicon::inflected_spanish(words),
    })
}

fn is_inflected(word: &String) -> bool {
    // A small library lacks many English words, and some share a stem with a Spanish one.
    let is_english = vectors::row(&text::stem(word)).is_some();
    !is_english && lexicon::inflected_spanish(slice::from_ref(word)).is_some()
}

fn is_common_english(word: &str, vocabulary: &Vocabulary) -> bool {
    vocabulary.frequency(word) >= ENGLISH_FREQUENCY
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_spanish_word_does_not_make_a_query_spanish() {
        let cases = [
            ("como leer un archivo", true),
            ("archivo", true),
            ("archivo stream", false),
            ("how to read the file", false),
            ("", false),
        ];
        for (typed, expected) in cases {
            let words: Vec<_> = typed.split_whitespace().map(String::from).collect();
            assert_eq!(
                is_spanish(&words, &Vocabulary(Vec::new())),
                expected,
                "{typed}"
            );
        }
    }
}
