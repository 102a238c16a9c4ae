//! A place in a text, with what the rules for values may see from it.

use super::clues::{self, Clues};
use super::syntax::{self, Quoted};
use std::ops::Range;

pub enum Role {
    Value,
    Name,
    /// Quoted prose, which may hold values of its own.
    Prose,
}

/// What a rule found: `inner` has the role, and scanning goes on from `end`.
pub struct Found {
    pub role: Role,
    pub inner: Range<usize>,
    pub end: usize,
}

impl Found {
    pub fn value(range: Range<usize>) -> Self {
        Self {
            role: Role::Value,
            end: range.end,
            inner: range,
        }
    }

    pub fn quoted(role: Role, quoted: Quoted) -> Self {
        Self {
            role,
            inner: quoted.inner,
            end: quoted.end,
        }
    }
}

pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub clues: Clues,
    pub open_brackets: usize,
    /// Where the last `<` is, until a `>` closes it.
    pub tag_start: Option<usize>,
    /// Where the last value ended.
    pub value_end: Option<usize>,
    pub has_several_lines: bool,
    /// Each closing tag's name and place, sorted.
    closing_tags: Vec<(&'a str, usize)>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let name_at = |at: usize| {
            let mut names = text[at..].split(|c: char| c.is_whitespace() || "<>".contains(c));
            names.next().unwrap_or_default()
        };
        let mut closing_tags: Vec<_> = text
            .match_indices("</")
            .map(|(at, mark)| (name_at(at + mark.len()), at))
            .collect();
        closing_tags.sort_unstable();
        Self {
            text,
            at: 0,
            clues: Clues::WithVocabulary,
            open_brackets: 0,
            tag_start: None,
            value_end: None,
            has_several_lines: text.contains('\n'),
            closing_tags,
        }
    }

    /// Moves past a mark at which no rule found anything.
    pub fn pass(&mut self, mark: char) {
        match mark {
            '(' | '[' | '{' => self.open_brackets += 1,
            ')' | ']' | '}' => self.open_brackets = self.open_brackets.saturating_sub(1),
            '<' => self.tag_start = Some(self.at),
            '>' => self.tag_start = None,
            _ => {}
        }
        self.at += mark.len_utf8();
    }

    /// Moves past what a rule found at a mark.
    pub fn skip(&mut self, mark: char, found: &Found) {
        if mark == '>' {
            self.tag_start = None;
        }
        if matches!(found.role, Role::Value) {
            // A value such as `connect(user,` leaves its bracket open for the arguments that follow.
            let value = &self.text[found.inner.clone()];
            let opened = value.matches(['(', '[', '{']).count();
            let closed = value.matches([')', ']', '}']).count();
            self.open_brackets += opened.saturating_sub(closed);
            self.value_end = Some(found.end);
        }
        self.at = found.end;
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The text just before the cursor.
    pub fn before(&self) -> &'a str {
        syntax::tail(&self.text[..self.at])
    }

    /// The text just before the cursor, up to its last mark, though that be on a continued line.
    pub fn lead(&self) -> &'a str {
        let lead = syntax::tail(self.text[..self.at].trim_end());
        lead.trim_end_matches(|c: char| c.is_whitespace() || syntax::CONTINUATIONS.contains(&c))
    }

    /// The cursor's line, up to the cursor.
    pub fn line_before(&self) -> &'a str {
        self.before().rsplit('\n').next().unwrap_or_default()
    }

    pub fn starts_token(&self) -> bool {
        let is_in_token = |c: char| !c.is_whitespace() && !"([{`,;".contains(c);
        !self.text[..self.at].ends_with(is_in_token)
    }

    /// Where the first closing tag of this name is, from the cursor on.
    pub fn closing_tag(&self, name: &str) -> Option<usize> {
        let tags = &self.closing_tags;
        let next = tags.partition_point(|&tag| tag < (name, self.at));
        let &(found, at) = tags.get(next)?;
        (found == name).then_some(at)
    }

    /// The value that starts at `from`, after any gap: a quoted string, or else one token.
    pub fn one_value(&self, from: usize) -> Range<usize> {
        let start = syntax::skip_gap(self.text, from);
        start..syntax::value_end(self.text, start)
    }

    /// A value without quotes may have spaces in it, and then runs on to a separator. An API's name
    /// or a diagnostic code shows that the question has begun again.
    pub fn long_value(&self, from: usize) -> Range<usize> {
        self.value_until(from, |_| false)
    }

    /// A long value in the middle of a question, which a complaint ends too.
    pub fn value_in_prose(&self, from: usize) -> Range<usize> {
        self.value_until(from, |word| clues::is_complaint(&word.to_lowercase()))
    }

    /// A long value that also ends before a word of the caller's choice.
    pub fn value_until(&self, from: usize, ends: impl Fn(&str) -> bool) -> Range<usize> {
        let mut value = self.one_value(from);
        if Quoted::at(self.text, value.start).is_some() {
            return value;
        }
        while !self.text[value.clone()].ends_with(';') {
            let start = syntax::skip_gap(self.text, value.end);
            let next = syntax::token_at(self.text, start);
            if next.is_empty() || ends(next) || self.clues.is_code(next) {
                break;
            }
            value.end = syntax::value_end(self.text, start);
        }
        value
    }
}
