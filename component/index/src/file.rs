//! The container of every index file: a marker, a format version, and records found by byte range.

use crate::compress::Inflater;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The version of the index files, of the manifest that lists them, and of packs.
pub const FORMAT: u32 = 1;
const MARKER: &[u8; 4] = b"DDXS";
const PREAMBLE: u32 = 16;
/// Half of an instance's memory.
pub const MAX_READ: u64 = 64 << 20;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(
        "its index file is damaged; add the set again with `dotnet-docs index add` or `index sync`"
    )]
    Damaged,
    #[error("it has format version {0} and this program reads {FORMAT}; update dotnet-docs")]
    Newer(u32),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Where a record lies in its file.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

/// Read-only bytes.
pub trait Source {
    /// The bytes of each span, one after another; or none, if a span leaves the source.
    fn read(&self, spans: &[Span]) -> Vec<u8>;
}

impl Source for Vec<u8> {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        gather(self, spans.iter().copied())
    }
}

impl Source for &[u8] {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        gather(self, spans.iter().copied())
    }
}

/// [`Source::read`], for bytes in memory. No read is larger than [`MAX_READ`], however its spans overlap.
pub fn gather(bytes: &[u8], spans: impl Iterator<Item = Span> + Clone) -> Vec<u8> {
    let total: u64 = spans.clone().map(|span| u64::from(span.len)).sum();
    if total > MAX_READ
        || spans
            .clone()
            .any(|span| slice(bytes, span).len() != span.len as usize)
    {
        return Vec::new();
    }
    let mut gathered = Vec::with_capacity(total as usize);
    spans.for_each(|span| gathered.extend_from_slice(slice(bytes, span)));
    gathered
}

/// Splits what [`Reader::gather`] read for these spans.
pub(crate) fn pieces<'a, 'b>(
    mut bytes: &'a [u8],
    spans: impl IntoIterator<Item = &'b Span>,
) -> impl Iterator<Item = &'a [u8]> {
    spans
        .into_iter()
        .map(move |span| bytes.split_off(..span.len as usize).unwrap_or_default())
}

/// The bytes of `span`, or none if it leaves `bytes`.
pub(crate) fn slice(bytes: &[u8], span: Span) -> &[u8] {
    bytes
        .get(span.start as usize..)
        .and_then(|rest| rest.get(..span.len as usize))
        .unwrap_or_default()
}

/// Checks the marker and the format version at the start of a file.
pub fn check_preamble(file: &[u8]) -> Result<()> {
    match (file.len() >= PREAMBLE as usize && file.starts_with(MARKER)).then(|| u32_at(file, 4)) {
        Some(FORMAT) => Ok(()),
        Some(other) if other > FORMAT => Err(Error::Newer(other)),
        _ => Err(Error::Damaged),
    }
}

pub struct Reader(Box<dyn Source>);

impl Reader {
    /// Checks the marker and version, and reads the file's header record.
    pub fn open<H: DeserializeOwned>(source: Box<dyn Source>) -> Result<(Self, H)> {
        let reader = Self(source);
        let preamble = reader.bytes(Span {
            start: 0,
            len: PREAMBLE,
        })?;
        check_preamble(&preamble)?;
        let header = reader.record(Span {
            start: u32_at(&preamble, 8),
            len: u32_at(&preamble, 12),
        })?;
        Ok((reader, header))
    }

    /// Several spans in one read, since each read leaves the sandbox.
    pub(crate) fn gather(&self, spans: &[Span]) -> Result<Vec<u8>> {
        match spans.iter().map(|span| u64::from(span.len)).sum() {
            0 => Ok(Vec::new()),
            total => Some(self.0.read(spans))
                .filter(|bytes| bytes.len() as u64 == total)
                .ok_or(Error::Damaged),
        }
    }

    pub fn bytes(&self, span: Span) -> Result<Vec<u8>> {
        self.gather(&[span])
    }

    pub fn record<T: DeserializeOwned>(&self, span: Span) -> Result<T> {
        decode(&self.bytes(span)?)
    }

    pub(crate) fn inflater(&self, span: Span, dictionary: Span) -> Result<Inflater> {
        Inflater::new(self.gather(&[dictionary, span])?, dictionary.len as usize)
            .ok_or(Error::Damaged)
    }
}

pub struct Writer(Vec<u8>);

impl Default for Writer {
    fn default() -> Self {
        Self([MARKER.as_slice(), &FORMAT.to_le_bytes(), &[0; 8]].concat())
    }
}

impl Writer {
    /// Where the next bytes will go.
    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Span {
        let start = self.end();
        self.0.extend_from_slice(bytes);
        Span {
            start,
            len: bytes.len() as u32,
        }
    }

    pub fn record(&mut self, value: &impl Serialize) -> Span {
        self.bytes(&encode(value))
    }

    pub fn finish(mut self, header: &impl Serialize) -> Vec<u8> {
        let span = self.record(header);
        self.0[8..12].copy_from_slice(&span.start.to_le_bytes());
        self.0[12..16].copy_from_slice(&span.len.to_le_bytes());
        self.0
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("records hold only plain data")
}

/// The record at the start of `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(decode_start(bytes)?.0)
}

/// That record, and the bytes after it.
pub(crate) fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8])> {
    postcard::take_from_bytes(bytes).map_err(|_| Error::Damaged)
}

#[inline(always)]
pub(crate) fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}
