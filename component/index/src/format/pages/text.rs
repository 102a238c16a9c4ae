//! What a page stores in its compressed chunks: its [`Contents`], then its text.

use super::layout::{Contents, PageRecord};
use crate::format::compress::{Compressor, Inflater};
use crate::format::file::{self, Error, Reader, Result, Span};
use std::ops::Range;

/// Text is compressed in chunks, so that a snippet of a long page inflates little of it.
const CHUNK_SIZE: usize = 24 << 10;

/// A page's chunks, ready to be written.
pub(crate) struct PackedText {
    pub(super) chunks: Vec<Vec<u8>>,
    pub(super) contents_len: u32,
}

impl PackedText {
    pub fn new(contents: &Contents, text: &str, compressor: &mut Compressor) -> Self {
        let mut stored = file::encode(contents);
        let contents_len = stored.len() as u32;
        stored.extend_from_slice(text.as_bytes());
        let chunks = stored.chunks(CHUNK_SIZE);
        Self {
            chunks: chunks.map(|chunk| compressor.deflate(chunk)).collect(),
            contents_len,
        }
    }
}

/// Reads one page, inflating only what is asked for.
pub struct Text<'a> {
    file: &'a Reader,
    dictionary: Span,
    record: &'a PageRecord,
    /// The chunk last read. Most snippets come from the one that has the contents.
    open: Option<OpenChunk>,
}

struct OpenChunk {
    number: usize,
    inflater: Inflater,
}

impl<'a> Text<'a> {
    pub(super) fn new(file: &'a Reader, dictionary: Span, record: &'a PageRecord) -> Self {
        Self {
            file,
            dictionary,
            record,
            open: None,
        }
    }

    /// The page's title, summary and sections.
    pub fn contents(&mut self) -> Result<Contents> {
        let bytes = self.bytes(0..self.record.contents_len as usize)?;
        file::decode(&bytes)
    }

    /// A range of the bytes of the page's text.
    pub fn markdown(&mut self, range: Range<u32>) -> Result<String> {
        let start = range.start.saturating_add(self.record.contents_len) as usize;
        let end = range.end.saturating_add(self.record.contents_len) as usize;
        // A range may cut a character, but seldom does, and the lossy conversion is the slower.
        match String::from_utf8(self.bytes(start..end)?) {
            Ok(text) => Ok(text),
            Err(cut) => Ok(String::from_utf8_lossy(cut.as_bytes()).into_owned()),
        }
    }

    fn bytes(&mut self, range: Range<usize>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for number in range.start / CHUNK_SIZE..range.end.div_ceil(CHUNK_SIZE) {
            let inflater = self.chunk(number)?;
            let chunk_start = number * CHUNK_SIZE;
            let from = range.start.saturating_sub(chunk_start);
            let to = CHUNK_SIZE.min(range.end - chunk_start);
            let inflated = inflater.up_to(to).ok_or(Error::Damaged)?;
            bytes.extend_from_slice(inflated.get(from..to).ok_or(Error::Damaged)?);
        }
        Ok(bytes)
    }

    fn chunk(&mut self, number: usize) -> Result<&mut Inflater> {
        let kept = self.open.take().filter(|chunk| chunk.number == number);
        let chunk = match kept {
            Some(chunk) => chunk,
            None => {
                let span = self.span_of_chunk(number)?;
                let inflater = self.file.inflater(span, self.dictionary)?;
                OpenChunk { number, inflater }
            }
        };
        Ok(&mut self.open.insert(chunk).inflater)
    }

    fn span_of_chunk(&self, number: usize) -> Result<Span> {
        let sizes = &self.record.chunk_sizes;
        let len = *sizes.get(number).ok_or(Error::Damaged)?;
        let mut start = self.record.text_start;
        for &size in &sizes[..number] {
            start = start.wrapping_add(size);
        }
        Ok(Span { start, len })
    }
}
