//! Looks for phrases among a query's words.

/// Folded words, with a space before and after each.
pub struct Phrases(String);

impl Phrases {
    /// Prepares a query's words.
    pub fn of(words: &[String]) -> Self {
        Self(format!(" {} ", words.join(" ")))
    }

    /// Whether one of the phrases starts at a word. One that ends in a space must also end at a word.
    pub fn has_any(&self, phrases: &[&str]) -> bool {
        self.0.match_indices(' ').any(|(space, _)| {
            let rest = &self.0[space + 1..];
            phrases.iter().any(|phrase| rest.starts_with(phrase))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_space_asks_for_a_whole_word() {
        let phrases = Phrases::of(&["upgrading", "ef", "core"].map(String::from));
        let cases = [
            ("upgrad", true),
            ("upgrad ", false),
            ("grading ", false),
            ("ef core ", true),
        ];
        for (phrase, expected) in cases {
            assert_eq!(phrases.has_any(&[phrase]), expected, "{phrase}");
        }
    }
}
