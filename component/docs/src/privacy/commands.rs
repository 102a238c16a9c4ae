//! The values of command lines: what follows a flag, and what only words announce.

use super::clues::{self, is_one_of};
use super::cursor::{Cursor, Found};
use super::{syntax, vocabulary};

/// What follows `--flag`, `-f` or `/flag:`, and the rest of a short flag, as in `-psecret`.
pub fn flag_value(cursor: &Cursor) -> Option<Found> {
    if !cursor.rest().starts_with(['-', '/']) {
        return None;
    }
    let text = cursor.text;
    let pattern = index::regex!(r"^(?:--?[A-Za-z][\w-]*|/[A-Za-z]+:)");
    let Some(found) = pattern.find(cursor.rest()) else {
        return switch_value(cursor);
    };
    let flag = found.as_str();
    let name = flag.trim_matches(['-', '/', ':']);
    let is_short = !flag.starts_with("--") && flag.starts_with('-') && name.len() > 1;
    // This is looked up even in text that is not kept, since a whole name has a value after it.
    let is_whole_name =
        || is_one_of(name, &["pw", "pwd", "passwd", "apikey"]) || vocabulary::is_word(name);
    if is_short && name.starts_with(char::is_lowercase) && !is_whole_name() {
        return Some(Found::value(cursor.one_value(cursor.at)));
    }
    // MSBuild's `-p:Name=Value` has a setting's name first.
    let joined = text[cursor.at + flag.len()..].trim_start_matches(':');
    let end = text.len() - joined.len();
    if syntax::token_at(text, end).contains(['=', '＝']) || name.starts_with("no-") {
        return Some(Found::value(end..end));
    }
    value_after(cursor, name, end)
}

/// What follows a Windows switch, as in `/p harbor`. Most longer names are routes, such as `/health`.
fn switch_value(cursor: &Cursor) -> Option<Found> {
    const MAX_SHORT: usize = 4;
    const ACCOUNTS: [&str; 5] = ["username", "login", "server", "domain", "account"];
    let token = syntax::token_at(cursor.text, cursor.at);
    let name = token.strip_prefix('/').filter(|_| syntax::is_flag(token))?;
    if name.len() > MAX_SHORT && !cursor.clues.is_credential(name) && !is_one_of(name, &ACCOUNTS) {
        return None;
    }
    let value = value_after(cursor, name, cursor.at + token.len())?;
    // The name may be a folder's, so it is cut too.
    Some(Found::value(cursor.at..value.end))
}

/// The value of the flag that ends at `end`, unless another flag or a diagnostic code comes first.
fn value_after(cursor: &Cursor, name: &str, end: usize) -> Option<Found> {
    let is_credential = cursor.clues.is_credential(name);
    let may_be_secret = is_credential || is_one_of(name, &["p", "k", "pw"]);
    let mut start = syntax::skip_gap(cursor.text, end);
    if may_be_secret {
        start = syntax::value_on_next_line(cursor.text, start).unwrap_or(start);
    }
    let next = syntax::token_at(cursor.text, start);
    let is_next_flag = next.starts_with("--") || (syntax::is_flag(next) && !is_credential);
    if next.is_empty() || is_next_flag || (!may_be_secret && cursor.clues.is_diagnostic_code(next))
    {
        return None;
    }
    Some(Found::value(cursor.one_value(start)))
}

/// A value that only words announce: `password is harbor`, `setx API_KEY harbor`.
pub fn announced_value(cursor: &Cursor) -> Option<Found> {
    const SECRETS: [&str; 6] = ["password", "passphrase", "pwd", "secret", "pin", "username"];
    if !cursor.starts_token() {
        return None;
    }
    let mut words = cursor.lead().split_whitespace().rev();
    let mut word_before = || {
        let word = words.find(|word| !word.trim_matches(syntax::CONTINUATIONS).is_empty());
        word.unwrap_or_default()
    };
    let last = word_before();
    let second_last = word_before();
    let third_last = word_before();
    let first = || syntax::token_at(cursor.text, cursor.at).to_lowercase();
    if is_one_of(last, &["is", "was"]) && is_one_of(second_last, &SECRETS) && !describes(&first()) {
        let ends = |word: &str| clues::is_sentence_word(&word.to_lowercase());
        return Some(Found::value(cursor.value_until(cursor.at, ends)));
    }
    let lacks_value = !last.contains('=');
    // In a Dockerfile the value is the rest of the line.
    if lacks_value && matches!(second_last, "ENV" | "ARG") {
        return Some(Found::value(cursor.long_value(cursor.at)));
    }
    let sets_name = is_one_of(second_last, &["setx"])
        || (is_one_of(second_last, &["set"])
            && is_one_of(third_last, &["user-secrets", "config", "secret"]));
    let is_argument =
        is_one_of(last, &["ConvertTo-SecureString"]) && !cursor.rest().starts_with('-');
    (is_argument || (sets_name && lacks_value)).then(|| Found::value(cursor.one_value(cursor.at)))
}

/// Whether the word after "password is", in lower case, says something of it, and is not the password.
fn describes(word: &str) -> bool {
    #[rustfmt::skip]
    const STATES: [&str; 40] = [
        "hashed", "salted", "encrypted", "decrypted", "encoded", "stored", "saved", "sent", "logged", "shown",
        "changed", "reset", "set", "read", "used", "checked", "validated", "verified", "rejected", "accepted",
        "ignored", "exposed", "leaked", "rotated", "generated", "masked", "hidden", "visible", "null", "empty",
        "blank", "wrong", "correct", "valid", "weak", "being", "always", "never", "still", "case-sensitive",
    ];
    let starts_phrase = ["my", "our", "your", "the", "a", "an"].contains(&word);
    STATES.contains(&word.trim_end_matches(['.', ',', '?']))
        || (clues::is_sentence_word(word) && !starts_phrase)
}
