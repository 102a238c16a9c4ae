//! Finds the places in a text where values stand. What is there is never sent, whatever it looks like.
//!
//! A query mixes prose with scraps of C#, JSON, XML, YAML and shell, so no one parser fits. Each mark
//! that introduces a value has a rule of its own:
//!
//! ```text
//! new NetworkCredential("payroll", "blue heron") 401     NetworkCredential 401
//! dotnet nuget push --api-key harbor fails               dotnet nuget push api-key fails
//! <Password>harbor</Password>                            Password
//! error "The ConnectionString property is not set"       all of it: a message is no value
//! ```

use super::syntax::{self, Quoted};
use super::vocabulary::{self, Trait};
use index::text;
use std::ops::Range;

/// How freely a piece of text may be sent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    /// Prose or code, whose public words go.
    Open,
    /// A quoted name or a stack frame. It is usually the user's own, so only a known API name goes.
    Name,
}

/// A run of a text that holds no value.
#[derive(Debug, PartialEq)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub place: Place,
}

enum Role {
    Value,
    Name,
    /// Quoted prose, which may hold values of its own.
    Prose,
}

/// What a rule found: `inner` has the role, and scanning goes on from `end`.
struct Found {
    role: Role,
    inner: Range<usize>,
    end: usize,
}

impl Found {
    fn value(range: Range<usize>) -> Self {
        Self {
            role: Role::Value,
            end: range.end,
            inner: range,
        }
    }
}

/// The pieces of a text that are left without its values, paths and addresses.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut open_from = 0;
    let mut cursor = Cursor {
        text,
        at: 0,
        open_brackets: 0,
    };
    while let Some(mark) = cursor.rest().chars().next() {
        let Some(found) = cursor.find(mark) else {
            cursor.pass(mark);
            continue;
        };
        pieces.push(Piece {
            text: &text[open_from..found.inner.start],
            place: Place::Open,
        });
        match found.role {
            Role::Value => {}
            Role::Name => pieces.push(Piece {
                text: &text[found.inner],
                place: Place::Name,
            }),
            Role::Prose => pieces.extend(self::pieces(&text[found.inner])),
        }
        open_from = found.end;
        cursor.at = found.end;
    }
    pieces.push(Piece {
        text: &text[open_from..],
        place: Place::Open,
    });
    pieces
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
    open_brackets: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    fn pass(&mut self, mark: char) {
        match mark {
            '(' | '[' | '{' => self.open_brackets += 1,
            ')' | ']' | '}' => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        self.at += mark.len_utf8();
    }

    /// Every rule's `end` is past the cursor, so scanning always moves on.
    fn find(&self, mark: char) -> Option<Found> {
        let by_mark = match mark {
            '=' => self.assignment(),
            ':' => self.after_colon(),
            '>' => self.element_text(),
            _ => self.quotation(),
        };
        let starts_token = !self
            .before()
            .ends_with(|c: char| !c.is_whitespace() && !"([{`,;".contains(c));
        if by_mark.is_some() || !starts_token || mark.is_whitespace() {
            return by_mark;
        }
        self.frame()
            .or_else(|| self.flag_value())
            .or_else(|| self.location())
            .or_else(|| self.server())
            .or_else(|| self.announced_value())
    }

    /// The value that starts at `from`, after any spaces: a quoted string, or else one token.
    fn one_value(&self, from: usize) -> Range<usize> {
        let start = syntax::skip_spaces(self.text, from);
        match Quoted::at(self.text, start) {
            Some(quoted) => start..quoted.end,
            None => start..syntax::token_end(self.text, start),
        }
    }

    /// A value without quotes may have spaces in it, and then runs on to a separator. An API's name
    /// or a diagnostic code shows that the question has begun again.
    fn long_value(&self, from: usize) -> Range<usize> {
        let mut value = self.one_value(from);
        if Quoted::at(self.text, value.start).is_some() {
            return value;
        }
        while !self.text[value.clone()].ends_with(';') {
            let next = self.one_value(value.end);
            if next.is_empty() || is_code(&self.text[next.clone()]) {
                break;
            }
            value.end = next.end;
        }
        value
    }

    fn quotation(&self) -> Option<Found> {
        let quoted = Quoted::at(self.text, self.at)?;
        let content = &self.text[quoted.inner.clone()];
        let lead = self.before().trim_end();
        let last_word = syntax::last_word(lead);
        let is_argument = (self.open_brackets > 0
            && lead.ends_with(['(', '[', '{', ',', '+', '?']))
            || lead.ends_with(['"', '\'', '=', '+', '|'])
            || lead.ends_with("=>")
            || is_credential(last_word)
            || ["return", "echo", "case"].contains(&last_word);
        let is_key = self.text[quoted.end..].trim_start().starts_with(':')
            && (lead.is_empty() || lead.ends_with(['{', ',']))
            && !content.contains(' ');
        let role = if is_key || (is_message(content) && (!is_argument || holds_message(last_word)))
        {
            Role::Prose
        } else if is_argument || content.contains(char::is_whitespace) {
            Role::Value
        } else if lead.ends_with("definition for") || lead.ends_with("method") {
            // The compiler names a member that it could not find, which may be a new API.
            Role::Prose
        } else {
            Role::Name
        };
        Some(Found {
            role,
            inner: quoted.inner,
            end: quoted.end,
        })
    }

    /// The right side of `name = value`, unless it is code such as `new HttpClient()`.
    fn assignment(&self) -> Option<Found> {
        let after = &self.rest()[1..];
        if self.before().ends_with(['=', '!', '<', '>', '+', '-']) || after.starts_with(['=', '>'])
        {
            return None;
        }
        let key = syntax::last_word(self.before());
        let value = self.one_value(self.at + 1);
        if let Some(message) = self.message_under(key, value.start) {
            return Some(message);
        }
        if after.starts_with(' ') && is_expression(&self.text[value.clone()]) {
            return None;
        }
        // In a connection string, a value ends only at the semicolon.
        let line = &self.text[value.start..syntax::line_end(self.text, value.start)];
        let is_quoted = Quoted::at(self.text, value.start).is_some();
        let separator = line
            .find(';')
            .filter(|&end| !line[..end].contains(['"', '\'']));
        let range = match separator {
            Some(end) if !is_quoted => value.start..value.start + end,
            _ if is_credential(key) || self.is_own_line(key) => self.long_value(value.start),
            _ => value,
        };
        Some(Found::value(range.start..range.end.max(self.at + 1)))
    }

    /// The right side of `key: value`, unless the colon only follows a label, as in `CS0246: The type…`.
    fn after_colon(&self) -> Option<Found> {
        if self.before().ends_with(':') || self.rest().starts_with("::") {
            return None;
        }
        let key = syntax::last_word(self.before());
        let is_json = self.before().trim_end().ends_with(['"', '\'']);
        let value = self.one_value(self.at + 1);
        let first = &self.text[value.clone()];
        if let Some(message) = self.message_under(key, value.start) {
            return Some(message);
        }
        if first.is_empty() || matches!(first, "|" | ">" | "|-" | ">-") {
            return self.indented_value(key, value.end);
        }
        if first.starts_with(['{', '[']) {
            return None;
        }
        if is_json {
            return Some(Found::value(value));
        }
        if value.start == self.at + 1 && Quoted::at(self.text, value.start).is_none() {
            // `x:DataType` and `Logging:LogLevel` are names; `admin:harbor` is not.
            let name = first.split(['=', ':']).next().unwrap_or_default();
            let is_name = !is_credential(key) && (key == "x" || is_code(name));
            return (!is_name).then(|| Found::value(value));
        }
        if is_credential(key) {
            return Some(Found::value(self.long_value(value.start)));
        }
        let right = self.text[value.start..syntax::line_end(self.text, value.start)].trim_end();
        if is_label(key, right) {
            return None;
        }
        let is_setting = self.is_own_line(key);
        Some(Found::value(if is_setting {
            self.long_value(value.start)
        } else {
            value
        }))
    }

    /// YAML's value on the lines under its key: all that is indented, up to the next key.
    fn indented_value(&self, key: &str, from: usize) -> Option<Found> {
        let mut end = from;
        for line in self.text[from..].split_inclusive('\n').skip(1) {
            let is_under = line.starts_with([' ', '\t', '-']);
            if !is_under || line.contains([':', '{', '(']) || holds_message(key) {
                break;
            }
            end = syntax::line_end(self.text, syntax::line_end(self.text, end) + 1);
        }
        (end > from).then(|| Found::value(from..end))
    }

    /// A quoted message under a key such as `"error"`.
    fn message_under(&self, key: &str, start: usize) -> Option<Found> {
        let quoted = Quoted::at(self.text, start)?;
        let is_prose = holds_message(key) && is_message(&self.text[quoted.inner.clone()]);
        is_prose.then_some(Found {
            role: Role::Prose,
            inner: quoted.inner,
            end: quoted.end,
        })
    }

    /// Whether a key starts one of several lines, as in a pasted file.
    fn is_own_line(&self, key: &str) -> bool {
        let line = self.before().rsplit('\n').next().unwrap_or_default();
        self.text.contains('\n') && line.trim_matches([' ', '\t', '-']) == key
    }

    /// The text after an opening tag. `List<string> names` has no tag, since a word touches its `<`.
    fn element_text(&self) -> Option<Found> {
        let (outside, tag) = self.before().rsplit_once('<')?;
        if !tag.starts_with(char::is_alphabetic) || tag.ends_with('/') || tag.contains('>') {
            return None;
        }
        let start = self.at + 1;
        let after = &self.text[start..];
        if after.trim_start().starts_with("<![CDATA[") {
            let len = after.find("]]>").unwrap_or(after.len());
            return Some(Found::value(start..start + len));
        }
        let name = tag.split_whitespace().next()?;
        let closing = after.find(&format!("</{name}"));
        let len = match closing {
            Some(len) if after.trim_start().starts_with('<') && len > 0 => return None,
            Some(len) => len,
            None if outside.ends_with(char::is_alphanumeric) => return None,
            None if after.starts_with(['<', ' ', '\n', '\r']) => return None,
            None => self.long_value(start).len(),
        };
        (len > 0).then(|| Found::value(start..start + len))
    }

    /// `at Shop.Orders.Place(Order order) in C:\src\Orders.cs:line 9`, of which only the name may go.
    fn frame(&self) -> Option<Found> {
        let found = index::regex!(
            r"^(?:at|en|bei|à) ([\w`+<>\[\],|$]+(?:\.+[\w`+<>\[\],|$]+)+) ?\([^)\n]*\)?"
        )
        .captures(self.rest())?;
        let name = found.get(1)?;
        let inner = self.at + name.start()..self.at + name.end();
        Some(Found {
            role: Role::Name,
            inner,
            end: self.at + found[0].len(),
        })
    }

    /// What follows `--flag`, `-f` or `/flag:`, and the rest of a short flag, as in `-psecret`.
    fn flag_value(&self) -> Option<Found> {
        let found = index::regex!(r"^(?:--?[A-Za-z][\w-]*|/[A-Za-z]+:)").find(self.rest())?;
        let flag = found.as_str();
        let end = self.at + flag.len();
        let name = flag.trim_matches(['-', '/', ':']);
        let is_short = !flag.starts_with("--") && flag.starts_with('-') && name.len() > 1;
        if is_short && name.starts_with(char::is_lowercase) && !vocabulary::is_word(name) {
            return Some(Found::value(self.one_value(self.at)));
        }
        // MSBuild's `-p:Name=Value` has a setting's name first.
        let joined = self.text[end..].trim_start_matches(':');
        let token = &joined[..syntax::token_end(joined, 0)];
        if token.contains('=') || name.starts_with("no-") {
            return Some(Found::value(
                self.text.len() - joined.len()..self.text.len() - joined.len(),
            ));
        }
        let value = self.one_value(self.text.len() - joined.len());
        let is_next_flag = self.text[value.clone()].starts_with('-') && !is_credential(name);
        (!value.is_empty() && !is_next_flag).then(|| Found::value(value))
    }

    /// A path, a URL or an e-mail address. A path's folders may have spaces in their names.
    fn location(&self) -> Option<Found> {
        let mut end = syntax::token_end(self.text, self.at);
        let token = &self.text[self.at..end];
        let head = token
            .split(['=', '"', '\'', '(', '<', '>'])
            .next()
            .unwrap_or_default();
        if !syntax::is_location(head) {
            return None;
        }
        let separator = if head.contains('\\') { '\\' } else { '/' };
        let mut next = end;
        let mut words_without = 0;
        while words_without < 3 && !head.contains("://") {
            let word = self.one_value(next);
            next = word.end;
            if self.text[word].contains(separator) {
                end = next;
                words_without = 0;
            } else {
                words_without += 1;
            }
        }
        Some(Found::value(self.at..end))
    }

    /// A server's name, which the port after it gives away: `cache:6379`, or SQL Server's `orders,1433`.
    fn server(&self) -> Option<Found> {
        let found = index::regex!(r"^[A-Za-z][\w.-]*(?::\d{2,5}|,\d{4,5})\b").find(self.rest())?;
        Some(Found::value(self.at..self.at + found.len()))
    }

    /// A value that only words announce: `password is harbor`, `setx API_KEY harbor`.
    fn announced_value(&self) -> Option<Found> {
        let words: Vec<_> = self.before().split_whitespace().rev().take(3).collect();
        let is = |place: usize, options: &[&str]| {
            let word = words.get(place).copied().unwrap_or_default();
            options
                .iter()
                .any(|option| option.eq_ignore_ascii_case(word))
        };
        let value = self.one_value(self.at);
        let first = self.text[value.clone()].to_lowercase();
        let is_stated = is(0, &["is", "was"])
            && is(
                1,
                &["password", "passphrase", "pwd", "secret", "pin", "username"],
            )
            && !syntax::is_sentence_word(&first);
        let sets_name = is(1, &["set"]) && is(2, &["user-secrets", "config", "secret"]);
        let is_set = sets_name || is(1, &["setx"]) || matches!(words[..], [_, "ENV" | "ARG", ..]);
        let is_argument = is(0, &["ConvertTo-SecureString"]) && !first.starts_with('-');
        let has_value_already = words.first().is_some_and(|word| word.contains('='));
        let is_value = is_stated || is_argument || (is_set && !has_value_already);
        (is_value && !value.is_empty()).then(|| Found::value(value))
    }
}

/// Whether a key's value is likely a credential. Such a key only widens what is cut.
fn is_credential(key: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "password",
        "passwd",
        "pwd",
        "pass",
        "passphrase",
        "secret",
        "key",
        "token",
        "authorization",
        "cookie",
        "credentials",
    ];
    let lower = key.to_lowercase();
    ENDINGS.iter().any(|ending| lower.ends_with(ending)) && !is_type_or_method(key)
}

fn is_type_or_method(name: &str) -> bool {
    let traits = vocabulary::name(&name.to_lowercase()).unwrap_or_default();
    let is_type = traits.has(Trait::Api) && traits.has(Trait::Owner);
    let is_verb_phrase = traits.has(Trait::Method) && !name.to_lowercase().contains("password");
    text::camel_breaks(name) != 0 && (is_type || is_verb_phrase)
}

/// Whether a token is a diagnostic code, or a known name of several words such as `SqlConnection`.
fn is_code(token: &str) -> bool {
    let name = token.trim_matches(|c: char| !c.is_alphanumeric());
    let lower = name.to_lowercase();
    vocabulary::is_diagnostic_code(&lower)
        || (text::camel_breaks(name) != 0 && vocabulary::name(&lower).is_some())
}

/// Whether the right side of an assignment calls or names an API, and so is no literal.
fn is_expression(token: &str) -> bool {
    let name = token.split(['(', '<', ';', ',']).next().unwrap_or_default();
    let is_call = token[name.len()..].starts_with(['(', '<']);
    let owner = name.split_once('.').map(|(owner, _)| owner);
    matches!(token, "new" | "await" | "{" | "[")
        || token.starts_with("new(")
        || (is_call && (owner.is_some() || is_code(name)))
        || owner.is_some_and(is_code)
}

fn holds_message(key: &str) -> bool {
    const ENDINGS: [&str; 8] = [
        "exception",
        "error",
        "errors",
        "message",
        "warning",
        "detail",
        "title",
        "error_description",
    ];
    let key = key.to_lowercase();
    ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// Whether a text reads as a sentence or a complaint, which a pass phrase of nouns does not.
fn is_message(content: &str) -> bool {
    let words: Vec<_> = content.split_whitespace().map(str::to_lowercase).collect();
    words.len() > 1 && words.iter().any(|word| syntax::is_sentence_word(word))
}

/// Whether what is before a colon introduces the words after it, and is not a setting's key.
fn is_label(key: &str, right: &str) -> bool {
    #[rustfmt::skip]
    const SUBJECTS: [&str; 24] = [
        "c#", "f#", "net", "core", "ef", "blazor", "razor", "maui", "wpf", "winforms", "forms", "aspire",
        "nuget", "linq", "signalr", "grpc", "mvc", "msbuild", "xaml", "kestrel", "json", "dotnet",
        "question", "throws",
    ];
    let lower = key.to_lowercase();
    let first = right.split_whitespace().next().unwrap_or_default();
    let has_several_words = first.len() < right.len();
    let is_subject = SUBJECTS.contains(&lower.as_str())
        || lower.starts_with(|c: char| c.is_ascii_digit())
        || syntax::is_sentence_word(&lower)
        || is_type_or_method(key);
    let starts_sentence = syntax::is_sentence_word(&first.to_lowercase()) || is_code(first);
    holds_message(key)
        || vocabulary::is_diagnostic_code(&lower)
        || (has_several_words && (is_subject || starts_sentence))
}
