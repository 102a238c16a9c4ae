//! The right sides of settings: `name = value` and `key: value`, with lists and YAML's blocks.

use super::clues;
use super::cursor::{Cursor, Found, Role};
use super::syntax::{self, Quoted};
use std::ops::Range;

/// The right side of `name = value`, unless it is code such as `new HttpClient()`.
pub fn assignment(cursor: &Cursor, after_mark: usize) -> Option<Found> {
    let text = cursor.text;
    let is_operator = cursor.before().ends_with(['=', '!', '<', '>', '+', '-'])
        || text[after_mark..].starts_with(['=', '>']);
    if is_operator {
        return None;
    }
    let key = syntax::last_word(cursor.lead());
    let is_credential = cursor.clues.is_credential(key);
    let on_this_line = syntax::skip_gap(text, after_mark);
    let on_next_line = syntax::value_on_next_line(text, on_this_line);
    let start = on_next_line.unwrap_or(on_this_line);
    let first = syntax::token_at(text, start);
    if let Some(message) = message_under(cursor, key, start) {
        return Some(message);
    }
    if first.starts_with('[') || (is_credential && first.starts_with('{')) {
        return Some(Found::value(list(cursor, start)));
    }
    if start > after_mark && cursor.clues.is_expression(first) {
        return None;
    }
    // In a connection string, a value ends only at the semicolon.
    let line = syntax::line_at(text, start);
    let is_quoted = Quoted::at(text, start).is_some();
    let separator = line
        .find(';')
        .filter(|&end| !line[..end].contains(['"', '\'']));
    let is_long = is_credential || on_next_line.is_some() || is_own_line(cursor);
    Some(Found::value(match separator {
        Some(end) if !is_quoted => start..start + end,
        _ if is_long => cursor.long_value(start),
        _ => cursor.one_value(start),
    }))
}

/// The right side of `key: value`, unless the colon only follows a label, as in `CS0246: The type…`.
pub fn after_colon(cursor: &Cursor, after_mark: usize) -> Option<Found> {
    if cursor.before().ends_with(':') || cursor.rest().starts_with("::") {
        return None;
    }
    let text = cursor.text;
    let key = syntax::last_word(cursor.lead());
    let is_credential = cursor.clues.is_credential(key);
    let start = syntax::skip_gap(text, after_mark);
    let first = syntax::token_at(text, start);
    if let Some(message) = message_under(cursor, key, start) {
        return Some(message);
    }
    if first.is_empty() || is_block_header(first) {
        return value_below(cursor, key, start);
    }
    let is_json = cursor.lead().ends_with(['"', '\'']);
    if first.starts_with(['{', '[']) {
        let is_prose =
            !is_credential && is_label(cursor, key, start) && (!is_json || clues::names_error(key));
        let is_list = !is_prose && !holds_keys(syntax::head(&text[start..]));
        return is_list.then(|| Found::value(list(cursor, start)));
    }
    let is_quoted = Quoted::at(text, start).is_some();
    if is_json || (is_quoted && cursor.open_brackets > 0) {
        return Some(Found::value(cursor.one_value(start)));
    }
    // Scripts that have no spaces put none after a colon either.
    let is_joined = start == cursor.at + 1 && !first.starts_with(syntax::is_wide);
    if is_joined && !is_quoted {
        // `x:DataType` and `Logging:LogLevel` are names; `admin:harbor` is not.
        let name = first.split(['=', ':']).next().unwrap_or_default();
        let is_name = !is_credential && (key == "x" || cursor.clues.is_code(name));
        return (!is_name).then(|| Found::value(cursor.one_value(start)));
    }
    if !is_credential && is_label(cursor, key, start) {
        return None;
    }
    if !is_credential && !is_own_line(cursor) {
        return Some(Found::value(cursor.value_in_prose(start)));
    }
    let value = cursor.long_value(start);
    // A logger writes its message under the level, where YAML would go on with the value.
    let is_log_level = ["trce", "dbug", "info", "warn", "fail", "crit"].contains(&key);
    if is_log_level || !syntax::is_line_end(text, value.end) {
        return Some(Found::value(value));
    }
    let depth = indentation(cursor.line_before());
    let goes_on = |line: &str| indentation(line) > depth && !has_key_or_code(line);
    Some(Found::value(start..lines_end(text, value.end, goes_on)))
}

/// YAML's `|` and `>`, with their options, as in `|-` and `>2`.
fn is_block_header(token: &str) -> bool {
    let is_option = |c: char| c.is_ascii_digit() || matches!(c, '+' | '-');
    let options = token.strip_prefix(['|', '>']);
    options.is_some_and(|options| options.len() <= 2 && options.chars().all(is_option))
}

/// The value on the lines under its key. A block ends only where the indentation does, and anything
/// else at the next key.
fn value_below(cursor: &Cursor, key: &str, start: usize) -> Option<Found> {
    if clues::names_error(key) {
        return None;
    }
    let text = cursor.text;
    let is_credential = cursor.clues.is_credential(key);
    let header = syntax::token_at(text, start);
    let end = if header.is_empty() {
        // After "here is my code:", what is indented under a blank line is no value.
        let is_setting = is_credential || starts_line(cursor);
        let is_near = syntax::head(&text[start..])
            .lines()
            .nth(1)
            .is_some_and(|line| !line.trim().is_empty());
        let is_under = |line: &str| {
            (is_setting || is_near) && line.starts_with([' ', '\t', '-']) && !has_key_or_code(line)
        };
        lines_end(text, start, is_under)
    } else {
        let depth = indentation(cursor.line_before());
        let margin = |line: &str| line.len() - line.trim_start().len();
        lines_end(text, syntax::line_end(text, start), |line| {
            margin(line) > depth
        })
    };
    // Pasting may have lost the indentation.
    match syntax::value_on_next_line(text, start + header.len()) {
        Some(below) if is_credential && below >= end && !text[below..].starts_with('{') => {
            Some(Found::value(cursor.long_value(below)))
        }
        _ => (end > start).then(|| Found::value(start..end)),
    }
}

/// The end of the lines after `from`'s that belong to a value. Blank lines do not end it.
fn lines_end(text: &str, from: usize, belongs: impl Fn(&str) -> bool) -> usize {
    if !syntax::head(&text[from..]).contains('\n') {
        return from;
    }
    let mut end = from;
    let mut read = from;
    for (number, line) in text[from..].split_inclusive('\n').enumerate() {
        read += line.len();
        if number == 0 || line.trim().is_empty() {
            continue;
        }
        if !belongs(line) {
            break;
        }
        end = read - usize::from(line.ends_with('\n'));
    }
    end
}

/// A list item's dash counts as indentation.
fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

fn has_key_or_code(line: &str) -> bool {
    line.contains(": ") || line.trim_end().ends_with(':') || line.contains(['{', '('])
}

/// Whether a bracket opens an object, or a list of them, whose keys may be sent.
fn holds_keys(bracketed: &str) -> bool {
    let item = bracketed.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    let members = item.split('}').next().unwrap_or_default();
    item.starts_with('{') && members.contains([':', '：'])
}

/// A list in brackets, and whatever touches its end. One that is never closed runs to the end.
fn list(cursor: &Cursor, start: usize) -> Range<usize> {
    let text = cursor.text;
    let mut depth = 0usize;
    let mut at = start;
    while let Some(mark) = text[at..].chars().next() {
        at = Quoted::at(text, at).map_or(at + mark.len_utf8(), |quoted| quoted.end);
        match mark {
            '[' | '{' => depth += 1,
            ']' | '}' if depth <= 1 => break,
            ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    if text[at..].starts_with(char::is_alphanumeric) {
        at = syntax::value_end(text, at);
    }
    start..at
}

/// A quoted message under a key such as `"error"`.
fn message_under(cursor: &Cursor, key: &str, start: usize) -> Option<Found> {
    let quoted = Quoted::at(cursor.text, start)?;
    let content = &cursor.text[quoted.inner.clone()];
    let is_prose = clues::holds_message(key, content) && clues::is_message(content);
    is_prose.then(|| Found::quoted(Role::Prose, quoted))
}

/// Whether the key before the cursor is all that its line has so far.
fn starts_line(cursor: &Cursor) -> bool {
    let key = cursor.line_before().trim_matches([' ', '\t', '-']);
    !key.is_empty() && !key.contains(char::is_whitespace)
}

/// Whether the key starts one of several lines, as in a pasted file.
fn is_own_line(cursor: &Cursor) -> bool {
    cursor.has_several_lines && starts_line(cursor)
}

/// Whether what is before a colon introduces the words after it, and is not a setting's key.
fn is_label(cursor: &Cursor, key: &str, start: usize) -> bool {
    let right = syntax::line_at(cursor.text, start).trim_end();
    if clues::holds_message(key, right) || cursor.clues.is_diagnostic_code(key) {
        return true;
    }
    let has_several_words = right.contains(|c: char| c.is_whitespace() || syntax::is_wide(c));
    let lower = key.to_lowercase();
    // At the start of a line, `to` and `from` are keys.
    let ends_clause =
        clues::is_complaint(&lower) || (clues::is_sentence_word(&lower) && !starts_line(cursor));
    has_several_words
        && (ends_clause
            || key.starts_with(|c: char| c.is_ascii_digit())
            || clues::ends_with_subject(cursor.lead(), key)
            || cursor.clues.is_type_or_method(key)
            || is_question_or_message(cursor, right))
}

/// Whether the words after an unknown key are prose. Starting with `my` or `The` does not make them so.
fn is_question_or_message(cursor: &Cursor, right: &str) -> bool {
    let mut words = right.split_whitespace();
    let first = words.next().unwrap_or_default();
    let second = words.next().unwrap_or_default();
    // A build tool writes `CSC : error CS5001`.
    if clues::names_error(first) && cursor.clues.is_diagnostic_code(second) {
        return true;
    }
    if is_own_line(cursor) {
        return false;
    }
    let lower = first.to_lowercase();
    let is_question = ["how", "why", "what", "when", "where", "which"].contains(&lower.as_str());
    let starts_sentence = first.starts_with(char::is_uppercase)
        && clues::is_sentence_word(&lower)
        && (!second.starts_with(char::is_uppercase) || cursor.clues.is_code(second));
    let is_message = starts_sentence && !starts_line(cursor) && clues::complains(right);
    is_question || is_message || clues::is_complaint(&lower) || cursor.clues.is_code(first)
}
