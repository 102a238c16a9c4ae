//! The failures that every tool shares.

use index::format::file;
use interface::tools::MAX_TEXT;
use mcp::tool::Failure;

/// The text of the argument `name`, trimmed, unless it is empty or too long.
pub fn checked<'a>(name: &str, text: &'a str) -> Result<&'a str, Failure> {
    checked_up_to(MAX_TEXT, name, text)
}

/// As [`checked`], with another limit of characters.
pub fn checked_up_to<'a>(limit: usize, name: &str, text: &'a str) -> Result<&'a str, Failure> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Failure::Invalid(format!("The argument `{name}` is empty.")));
    }
    if text.chars().count() > limit {
        let message = format!("The argument `{name}` is longer than {limit} characters.");
        return Err(Failure::Invalid(message));
    }
    Ok(text)
}

/// The failure of a call that met damage in a set after it had opened.
pub fn unreadable(error: file::Error) -> Failure {
    Failure::Unavailable(format!("A set of the library could not be read: {error}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_trimmed_and_measured_in_characters() {
        assert_eq!(checked("query", " span \n"), Ok("span"));
        assert!(checked("query", " \t").is_err());
        assert!(checked("query", &"é".repeat(MAX_TEXT)).is_ok());
        assert!(checked("query", &"e".repeat(MAX_TEXT + 1)).is_err());
    }
}
