//! The container of every index file: a marker, a format version, and records found by byte range.
//!
//! ```text
//! 0        4         8              12              16
//! | "DDXS" | version | header start | header length | records ... | header |
//! ```
//!
//! The numbers are little-endian. The header is written last, since it says where the records are. The
//! first 16 bytes keep their meaning in every format, so that a newer file is told from a damaged one.

use super::compress::Inflater;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// The format version of index files, but for those of APIs. Manifests, packs and word vectors have their own.
pub const VERSION: u32 = 1;
/// The format version of the index files of APIs, which is the highest of any index file.
pub const API_VERSION: u32 = 2;
/// The most bytes that one read returns: half of an instance's memory.
pub const MAX_READ: u64 = 64 << 20;

const MARKER: &[u8; 4] = b"DDXS";
const VERSION_AT: usize = 4;
const HEADER_START_AT: usize = 8;
const HEADER_LEN_AT: usize = 12;
const PREAMBLE_SIZE: usize = 16;

/// Why a file cannot be read. The text completes a sentence about the file's set.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// Its bytes are not what was written.
    #[error(
        "its index file is damaged; add the set again with `dotnet-docs index add` or `index sync`"
    )]
    Damaged,
    /// A later program wrote it.
    #[error("it has format version {found} and this program reads {supported}; update dotnet-docs")]
    Newer {
        /// The file's version.
        found: u32,
        /// The highest version that this program reads.
        supported: u32,
    },
}

/// The outcome of reading from an index file.
pub type Result<T> = std::result::Result<T, Error>;

/// Where a record lies in its file.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Span {
    /// The offset of its first byte.
    pub start: u32,
    /// Its size in bytes.
    pub len: u32,
}

/// Read-only bytes.
pub trait ByteSource {
    /// The bytes of each span, one after another; or none, if a span leaves the source.
    fn read(&self, spans: &[Span]) -> Vec<u8>;
}

impl ByteSource for Vec<u8> {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        gather(self, spans.iter().copied())
    }
}

impl ByteSource for &[u8] {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        gather(self, spans.iter().copied())
    }
}

/// [`ByteSource::read`], for bytes in memory. No read is larger than [`MAX_READ`], however its spans
/// overlap.
pub fn gather(bytes: &[u8], spans: impl Iterator<Item = Span> + Clone) -> Vec<u8> {
    let total: u64 = spans.clone().map(|span| u64::from(span.len)).sum();
    let is_inside = |span: Span| slice(bytes, span).len() == span.len as usize;
    if total > MAX_READ || !spans.clone().all(is_inside) {
        return Vec::new();
    }
    let mut gathered = Vec::with_capacity(total as usize);
    for span in spans {
        gathered.extend_from_slice(slice(bytes, span));
    }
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
    let rest = bytes.get(span.start as usize..).unwrap_or_default();
    rest.get(..span.len as usize).unwrap_or_default()
}

/// Checks the marker and the format version at the start of a file.
pub fn check_preamble(file: &[u8]) -> Result<()> {
    if file.len() < PREAMBLE_SIZE || !file.starts_with(MARKER) {
        return Err(Error::Damaged);
    }
    match u32_at(file, VERSION_AT) {
        VERSION..=API_VERSION => Ok(()),
        found if found > API_VERSION => Err(Error::Newer {
            found,
            supported: API_VERSION,
        }),
        _ => Err(Error::Damaged),
    }
}

/// What the first bytes of a file say.
pub(crate) struct Preamble {
    pub version: u32,
    pub header: Span,
}

/// Reads the records of one file.
pub struct Reader(Box<dyn ByteSource>);

impl Reader {
    /// Checks the marker and version, and reads the file's header record.
    pub fn open<H: DeserializeOwned>(source: Box<dyn ByteSource>) -> Result<(Self, H)> {
        let (reader, preamble) = Self::open_any_version(source)?;
        if preamble.version != VERSION {
            return Err(Error::Newer {
                found: preamble.version,
                supported: VERSION,
            });
        }
        let header = reader.record(preamble.header)?;
        Ok((reader, header))
    }

    /// Checks the marker and version, for a caller whose header depends on the version.
    pub(crate) fn open_any_version(source: Box<dyn ByteSource>) -> Result<(Self, Preamble)> {
        let reader = Self(source);
        let preamble = reader.bytes(Span {
            start: 0,
            len: PREAMBLE_SIZE as u32,
        })?;
        check_preamble(&preamble)?;
        let version = u32_at(&preamble, VERSION_AT);
        let header = Span {
            start: u32_at(&preamble, HEADER_START_AT),
            len: u32_at(&preamble, HEADER_LEN_AT),
        };
        Ok((reader, Preamble { version, header }))
    }

    /// Several spans in one read, since each read leaves the sandbox.
    pub(crate) fn gather(&self, spans: &[Span]) -> Result<Vec<u8>> {
        let total: u64 = spans.iter().map(|span| u64::from(span.len)).sum();
        if total == 0 {
            return Ok(Vec::new());
        }
        let bytes = self.0.read(spans);
        if bytes.len() as u64 != total {
            return Err(Error::Damaged);
        }
        Ok(bytes)
    }

    /// Reads what [`Writer::bytes`] wrote.
    pub fn bytes(&self, span: Span) -> Result<Vec<u8>> {
        self.gather(&[span])
    }

    /// Reads what [`Writer::record`] wrote.
    pub fn record<T: DeserializeOwned>(&self, span: Span) -> Result<T> {
        decode(&self.bytes(span)?)
    }

    /// Opens the compressed record at `span`.
    pub(crate) fn inflater(&self, span: Span, dictionary: Span) -> Result<Inflater> {
        let input = self.gather(&[dictionary, span])?;
        Inflater::new(input, dictionary.len as usize).ok_or(Error::Damaged)
    }
}

/// Builds one file in memory.
pub struct Writer(Vec<u8>);

impl Default for Writer {
    fn default() -> Self {
        Self::of_version(VERSION)
    }
}

impl Writer {
    pub(crate) fn of_version(version: u32) -> Self {
        let mut writer = Self(MARKER.to_vec());
        writer.0.resize(PREAMBLE_SIZE, 0);
        writer.set_u32(VERSION_AT, version);
        writer
    }

    /// Where the next bytes will go.
    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    /// Appends bytes as they are.
    pub fn bytes(&mut self, bytes: &[u8]) -> Span {
        let start = self.end();
        self.0.extend_from_slice(bytes);
        Span {
            start,
            len: bytes.len() as u32,
        }
    }

    /// Appends a value, encoded.
    pub fn record(&mut self, value: &impl Serialize) -> Span {
        self.bytes(&encode(value))
    }

    /// Appends the header, and returns the whole file.
    pub fn finish(mut self, header: &impl Serialize) -> Vec<u8> {
        let span = self.record(header);
        self.set_u32(HEADER_START_AT, span.start);
        self.set_u32(HEADER_LEN_AT, span.len);
        self.0
    }

    fn set_u32(&mut self, at: usize, number: u32) {
        self.0[at..at + 4].copy_from_slice(&number.to_le_bytes());
    }
}

/// The bytes of a record.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("records hold only plain data")
}

/// The record at the start of `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (record, _rest) = decode_start(bytes)?;
    Ok(record)
}

/// The record at the start of `bytes`, and the bytes after it.
pub(crate) fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8])> {
    postcard::take_from_bytes(bytes).map_err(|_| Error::Damaged)
}

#[inline(always)]
pub(crate) fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_preamble_points_to_the_header() {
        let mut writer = Writer::default();
        writer.bytes(b"ab");
        let file = writer.finish(&7u32);
        assert_eq!(file, b"DDXS\x01\0\0\0\x12\0\0\0\x01\0\0\0ab\x07");
    }

    #[test]
    fn a_newer_file_is_told_from_a_damaged_one() {
        let newer = Error::Newer {
            found: 9,
            supported: API_VERSION,
        };
        for (file, outcome) in [
            ("DDXS\x01\0\0\0........", Ok(())),
            ("DDXS\x02\0\0\0........", Ok(())),
            ("DDXS\x09\0\0\0........", Err(newer)),
            ("DDXS\0\0\0\0........", Err(Error::Damaged)),
            ("ZIP!\x01\0\0\0........", Err(Error::Damaged)),
            ("DDXS\x01\0\0\0", Err(Error::Damaged)),
        ] {
            assert_eq!(check_preamble(file.as_bytes()), outcome, "{file:?}");
        }
    }

    #[test]
    fn one_span_outside_the_source_fails_the_whole_read() {
        let source = b"abcdef".to_vec();
        let span = |start, len| Span { start, len };
        assert_eq!(source.read(&[span(4, 2), span(0, 1)]), b"efa");
        assert!(source.read(&[span(0, 1), span(4, 3)]).is_empty());
    }
}
