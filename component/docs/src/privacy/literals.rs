//! Values between delimiters: strings in quotes, and the text of XML elements.

use super::clues;
use super::cursor::{Cursor, Found, Role};
use super::syntax::{self, Quoted};

/// Tells a literal from a quoted message, a key and a name.
pub fn quotation(cursor: &Cursor, quoted: Quoted) -> Found {
    let content = &cursor.text[quoted.inner.clone()];
    let after = &cursor.text[quoted.end..];
    let lead = cursor.lead();
    let is_key = after.trim_start().starts_with([':', '：'])
        && (lead.is_empty() || lead.ends_with(['{', ',']))
        && !content.contains(' ');
    let is_argument = is_argument(cursor);
    let is_code = is_argument || is_operand(cursor) || after.starts_with(';');
    let is_message = clues::is_message(content)
        && (!is_code || clues::holds_message(syntax::last_word(lead), content));
    let role = if is_key || is_message {
        Role::Prose
    } else if is_argument || content.contains(char::is_whitespace) {
        Role::Value
    } else if lead.ends_with("definition for") || lead.ends_with("method") {
        // The compiler names a member that it could not find, which may be a new API.
        Role::Prose
    } else {
        Role::Name
    };
    Found::quoted(role, quoted)
}

/// Whether only code can have a string here.
fn is_argument(cursor: &Cursor) -> bool {
    const OPERATORS: [&str; 7] = ["=>", "??", " ?", "<>", "<-", "<<", "（"];
    let lead = cursor.lead();
    let last_word = syntax::last_word(lead);
    (cursor.open_brackets > 0 && lead.ends_with(['(', '[', '{', ',', '?']))
        || lead.ends_with(['"', '\'', '=', '＝', '+', '|', '&'])
        || OPERATORS.iter().any(|operator| lead.ends_with(operator))
        || cursor.rest().starts_with(['$', '@'])
        || cursor.clues.is_credential(last_word)
        || clues::is_one_of(last_word, &["return", "echo", "case"])
}

/// Whether a string follows an operator that is spelt as a word, or goes on from another value.
fn is_operand(cursor: &Cursor) -> bool {
    const KEYWORDS: [&str; 7] = ["is", "not", "like", "else", "yield", "isnot", "default"];
    const REPORTS: [&str; 5] = ["message", "get", "got", "see", "output"];
    const JOINERS: [&str; 5] = ["", ",", "or", "and", "to"];
    let mut words = cursor.lead().split_whitespace().rev();
    let last = words.next().unwrap_or_default();
    let previous = words.next().unwrap_or_default();
    // "The error is" and "an error like" introduce a message.
    let is_report = clues::names_error(previous) || clues::is_one_of(previous, &REPORTS);
    let is_branch =
        clues::is_one_of(last, &["then"]) && words.any(|word| clues::is_one_of(word, &["if"]));
    let is_keyword = clues::is_one_of(last, &KEYWORDS);
    let follows_value = cursor.value_end.is_some_and(|end| {
        let between = syntax::tail(&cursor.text[end..cursor.at]);
        clues::is_one_of(between.trim_matches([' ', '\t']), &JOINERS)
    });
    (is_keyword && !is_report) || is_branch || follows_value
}

/// The text after an opening tag. `List<string> names` has no tag, since a word touches its `<`.
pub fn element_text(cursor: &Cursor) -> Option<Found> {
    let tag_start = cursor.tag_start?;
    let tag = &cursor.text[tag_start + 1..cursor.at];
    if !tag.starts_with(char::is_alphabetic) || tag.ends_with('/') {
        return None;
    }
    let start = cursor.at + 1;
    let after = &cursor.text[start..];
    if after.trim_start().starts_with("<![CDATA[") {
        let len = after.find("]]>").unwrap_or(after.len());
        return Some(Found::value(start..start + len));
    }
    let end = match cursor.closing_tag(tag.split_whitespace().next()?) {
        Some(_) if after.trim_start().starts_with('<') => return None,
        Some(end) => end,
        None if cursor.text[..tag_start].ends_with(char::is_alphanumeric) => return None,
        None if after.starts_with(['<', ' ', '\n', '\r']) => return None,
        None => cursor.long_value(start).end,
    };
    (end > start).then(|| Found::value(start..end))
}
