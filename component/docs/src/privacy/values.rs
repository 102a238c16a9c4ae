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
//!
//! The time is linear in the text's length: a rule reads far only over what it then cuts out.

use super::clues::Clues;
use super::cursor::{Cursor, Found, Role};
use super::syntax::{self, Quoted};
use super::{commands, literals, locations, settings};
use std::ops::Range;

/// Quotations that are nested deeper than this are values.
const MAX_DEPTH: usize = 3;
/// Further than this many bytes before any kept text, names are not looked up.
const LOOK_UP_REACH: usize = 1024;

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
pub struct Piece {
    pub range: Range<usize>,
    pub place: Place,
}

/// The pieces of a text that are left without its values, paths and addresses, in their order.
/// Far from the sorted `kept` ranges, more may be taken for a value than is one.
pub fn pieces(text: &str, kept: &[Range<usize>]) -> Vec<Piece> {
    let mut scan = Scan {
        text,
        kept,
        pieces: Vec::new(),
    };
    scan.read(0..text.len(), 0);
    scan.pieces
}

struct Scan<'a> {
    text: &'a str,
    /// The kept ranges that the scan has not yet passed.
    kept: &'a [Range<usize>],
    pieces: Vec<Piece>,
}

impl Scan<'_> {
    fn read(&mut self, part: Range<usize>, depth: usize) {
        let base = part.start;
        let mut cursor = Cursor::new(&self.text[part.clone()]);
        let mut open_from = base;
        while let Some(mark) = cursor.rest().chars().next() {
            cursor.clues = self.clues_at(base + cursor.at);
            let Some(found) = find(&cursor, mark) else {
                cursor.pass(mark);
                continue;
            };
            let inner = base + found.inner.start..base + found.inner.end;
            self.push(open_from..inner.start, Place::Open);
            match found.role {
                Role::Name => self.push(inner, Place::Name),
                Role::Prose if depth < MAX_DEPTH => self.read(inner, depth + 1),
                Role::Prose | Role::Value => {}
            }
            open_from = base + found.end;
            cursor.skip(mark, &found);
        }
        self.push(open_from..part.end, Place::Open);
    }

    fn push(&mut self, range: Range<usize>, place: Place) {
        self.pieces.push(Piece { range, place });
    }

    fn clues_at(&mut self, at: usize) -> Clues {
        while self.kept.first().is_some_and(|range| range.end <= at) {
            self.kept = &self.kept[1..];
        }
        match self.kept.first() {
            Some(next) if next.start <= at + LOOK_UP_REACH => Clues::WithVocabulary,
            _ => Clues::ShapeOnly,
        }
    }
}

/// Every rule's `end` is past the cursor, so scanning always moves on.
fn find(cursor: &Cursor, mark: char) -> Option<Found> {
    if mark.is_whitespace() || syntax::after_continuation(cursor.rest()).is_some() {
        return None;
    }
    let after_mark = cursor.at + mark.len_utf8();
    let by_mark = match mark {
        '=' | '＝' => settings::assignment(cursor, after_mark),
        ':' | '：' => settings::after_colon(cursor, after_mark),
        '>' => literals::element_text(cursor),
        _ => Quoted::at(cursor.text, cursor.at).map(|quoted| {
            commands::announced_value(cursor).unwrap_or_else(|| literals::quotation(cursor, quoted))
        }),
    };
    if by_mark.is_some() || !cursor.starts_token() {
        return by_mark;
    }
    locations::frame(cursor)
        .or_else(|| commands::flag_value(cursor))
        .or_else(|| locations::location(cursor))
        .or_else(|| locations::server(cursor))
        .or_else(|| commands::announced_value(cursor))
}
