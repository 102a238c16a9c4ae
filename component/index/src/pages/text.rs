//! Reads what a page stores in its compressed chunks: its [`Contents`], then its Markdown.

use super::{CHUNK, Card, Contents};
use crate::compress::Inflater;
use crate::file::{self, Error, Reader, Result, Span};
use std::ops::Range;

pub struct Text<'a> {
    file: &'a Reader,
    dictionary: Span,
    card: &'a Card,
    /// The chunk last read, and its number. Most snippets come from the one that has the contents.
    open: Option<(usize, Inflater)>,
}

impl<'a> Text<'a> {
    pub(super) fn new(file: &'a Reader, dictionary: Span, card: &'a Card) -> Self {
        Self {
            file,
            dictionary,
            card,
            open: None,
        }
    }

    fn bytes(&mut self, Range { start, end }: Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for number in start / CHUNK..end.div_ceil(CHUNK) {
            let inflater = match self.open.take().filter(|(open, _)| *open == number) {
                Some((_, inflater)) => inflater,
                None => {
                    let len = *self.card.chunks.get(number).ok_or(Error::Damaged)?;
                    let start = self.card.chunks[..number]
                        .iter()
                        .fold(self.card.start, |at, len| at.wrapping_add(*len));
                    self.file.inflater(Span { start, len }, self.dictionary)?
                }
            };
            let wanted = start.saturating_sub(number * CHUNK)..CHUNK.min(end - number * CHUNK);
            let chunk = self.open.insert((number, inflater)).1.up_to(wanted.end);
            bytes.extend_from_slice(
                chunk
                    .and_then(|chunk| chunk.get(wanted))
                    .ok_or(Error::Damaged)?,
            );
        }
        Ok(bytes)
    }

    pub fn contents(&mut self) -> Result<Contents> {
        file::decode(&self.bytes(0..self.card.contents_len as usize)?)
    }

    pub fn markdown(&mut self, range: Range<u32>) -> Result<String> {
        let [start, end] =
            [range.start, range.end].map(|at| at.saturating_add(self.card.contents_len) as usize);
        // A range may cut a character, but seldom does, and the lossy conversion is the slower.
        Ok(String::from_utf8(self.bytes(start..end)?)
            .unwrap_or_else(|cut| String::from_utf8_lossy(cut.as_bytes()).into()))
    }
}
