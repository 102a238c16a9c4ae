//! Cuts text short at a natural place.

/// At most `length` bytes, ending at a sentence if one ends late enough, else at a word and an ellipsis.
pub fn shorten(text: &str, length: usize) -> String {
    if text.len() <= length {
        return text.into();
    }
    let cut = &text[..text.floor_char_boundary(length)];
    if let Some(full_stop) = cut.rfind(". ")
        && full_stop > length / 2
    {
        return cut[..=full_stop].into();
    }
    let whole_words = cut.rsplit_once(' ').map_or(cut, |(words, _)| words);
    format!("{whole_words}…")
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn text_is_cut_at_a_sentence_a_word_or_a_character() {
        for (text, length, short) in [
            ("It fits.", 8, "It fits."),
            ("One two three. Four five.", 20, "One two three."),
            ("One. Two three four five six", 20, "One. Two three four…"),
            ("ééé", 3, "é…"),
        ] {
            assert_eq!(shorten(text, length), short);
        }
    }
}
