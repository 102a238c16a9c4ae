//! Shared with the build script, which keys the thesaurus as queries will be read.

/// Words that make a question a sentence, and say nothing of its subject.
#[rustfmt::skip]
pub fn is_filler(word: &str) -> bool {
    index::text::is_stop_word(word) || matches!(word,
        "were" | "am" | "did" | "our" | "those" | "where" | "who" | "could" | "should" | "would" | "may"
        | "might" | "must" | "than" | "about" | "had" | "just" | "not" | "no" | "any" | "some")
}

/// The terms of some folded words.
pub fn terms_of(words: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    words
        .into_iter()
        .filter(|word| !is_filler(word.as_ref()))
        .map(|word| index::text::stem(word.as_ref()))
        .collect()
}
