//! Looks for a phrase in text, ignoring case, punctuation and the addresses of links.
//!
//! ```text
//! text     Call [`Add-Migration`](https://a/update-database) first.
//! words    call add migration first
//! ```

use regex_lite::Regex;
use std::sync::LazyLock;

/// The target of a Markdown link, which may be relative and hold parentheses, or a bare URL.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\]\((?:[^\s()]|\([^\s()]*\))*\)|(?:https?|docs)://[^\s<>"'`\]]+"#;
    Regex::new(pattern).expect("it is valid")
});

/// The runs of letters and digits outside addresses, in lower case, with one space between them.
pub fn words(text: &str) -> String {
    let prose = ADDRESS.replace_all(text, " ").to_lowercase();
    let runs = prose.split(|c: char| !c.is_alphanumeric());
    let runs: Vec<&str> = runs.filter(|run| !run.is_empty()).collect();
    runs.join(" ")
}

/// Whether `text` has any of the phrases. One may be part of a longer name.
pub fn has_any(text: &str, phrases: &[String]) -> bool {
    let text = words(text);
    phrases
        .iter()
        .map(|phrase| words(phrase))
        .any(|phrase| !phrase.is_empty() && text.contains(&phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_in_prose_and_code_but_not_in_an_address() {
        for (text, phrase, expected) in [
            ("Run `ADD-MIGRATION`.", "add migration", true),
            ("await db.SaveChangesAsync();", "SaveChanges", true),
            (
                "Use [split](https://a/x(y))\nqueries",
                "split queries",
                true,
            ),
            ("See https://a/split-queries.", "split queries", false),
            ("See [this](../split-queries#top).", "split queries", false),
            ("split the queries", "split queries", false),
            ("See https://a.", "https://a", false),
        ] {
            assert_eq!(has_any(text, &[phrase.into()]), expected, "{text}");
        }
    }
}
