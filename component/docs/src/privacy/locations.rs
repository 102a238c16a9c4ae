//! What says where something is: stack frames, paths, addresses and servers.

use super::cursor::{Cursor, Found, Role};
use super::syntax;

/// The word that starts a frame, in each language that .NET is translated into.
const FRAME_WORDS: [&str; 14] = [
    "at", "en", "bei", "à", "em", "in", "в", "w", "v", "konum:", "場所", "在", "於", "위치:",
];
/// A folder's name may have this many spaces in it.
const MAX_SPACES: usize = 3;

/// `at Shop.Orders.Place(Order order) in C:\src\Orders.cs:line 9`, of which only the name may go.
/// Some loggers put `async` and the return type before the name.
pub fn frame(cursor: &Cursor) -> Option<Found> {
    let rest = cursor.rest();
    let starts_rest = |word: &&str| {
        rest.strip_prefix(*word)
            .is_some_and(|after| after.starts_with(' '))
    };
    let word = FRAME_WORDS.into_iter().find(starts_rest)?;
    // Italian's word is English too.
    if word == "in" && !cursor.line_before().trim().is_empty() {
        return None;
    }
    let start = syntax::skip_gap(cursor.text, cursor.at + word.len());
    let pattern = index::regex!(concat!(
        r"^((?:(?:async|static|new) ){0,2}",
        r"(?:(?:void|bool|int|long|string|object|[A-Z]\w*<[\w<>\[\],.? ]{1,200}>|(?:Value)?Task) )?",
        r"[\w`+<>\[\],|$]+(?:\.+[\w`+<>\[\],|$]+)+) ?\([^)\n]*\)?"
    ));
    let found = pattern.captures(&cursor.text[start..])?;
    Some(Found {
        role: Role::Name,
        inner: start..start + found[1].len(),
        end: start + found[0].len(),
    })
}

/// A path, a URL or an e-mail address. A path's folders may have spaces in their names.
pub fn location(cursor: &Cursor) -> Option<Found> {
    let text = cursor.text;
    let token = syntax::token_at(text, cursor.at);
    let head = token.split(['=', '"', '\'', '(', '<', '>']).next()?;
    if !is_location(head) {
        return None;
    }
    let separator = if head.contains('\\') { '\\' } else { '/' };
    let mut end = syntax::value_end(text, cursor.at);
    let mut next = end;
    let mut words_without = 0;
    while words_without < MAX_SPACES && !head.contains("://") {
        let start = syntax::skip_gap(text, next);
        let word = syntax::token_at(text, start);
        // A flag's own rule must see it, or its value would be left.
        if syntax::is_flag(word) {
            break;
        }
        if word.contains(separator) {
            end = syntax::value_end(text, start);
            next = end;
            words_without = 0;
        } else {
            next = start + word.len();
            words_without += 1;
        }
    }
    Some(Found::value(cursor.at..end))
}

fn is_location(token: &str) -> bool {
    let is_rooted = ["/", "~/", "./", "../"]
        .iter()
        .any(|root| token.starts_with(root));
    let has_drive = token.get(1..3) == Some(":/");
    // Japanese puts no space before Razor's `@bind`.
    let has_user = token.rsplit_once('@').is_some_and(|(user, host)| {
        let mut domain = host.split(syntax::is_wide).take(1);
        !user.is_empty()
            && (!user.ends_with(syntax::is_wide) || domain.any(|name| name.contains('.')))
    });
    (is_rooted && token.len() > 2)
        || has_drive
        || has_user
        || token.contains('\\')
        || token.contains("://")
}

/// A server's name, which the port after it gives away: `cache:6379`, or SQL Server's `orders,1433`.
pub fn server(cursor: &Cursor) -> Option<Found> {
    let token = syntax::token_at(cursor.text, cursor.at);
    if !token.contains([':', ',']) {
        return None;
    }
    let found = index::regex!(r"^[A-Za-z][\w.-]*(?::\d{2,5}|,\d{4,5})\b").find(token)?;
    Some(Found::value(cursor.at..cursor.at + found.len()))
}
