//! The library's sets, read through the `library` import.

use crate::dotnet_docs::server::library;
use index::format::file::{ByteSource, Span};

/// The index file of the set with this place in the host's list.
struct SetFile(u32);

impl ByteSource for SetFile {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        let packed: Vec<_> = spans.iter().map(pack).collect();
        library::read(self.0, &packed)
    }
}

/// The import takes a span as one number: its length in the high half, and its start in the low.
fn pack(span: &Span) -> u64 {
    (u64::from(span.len) << 32) | u64::from(span.start)
}

pub fn open_library() -> serde_json::Result<docs::Library> {
    let sets = serde_json::from_str(&library::sets())?;
    Ok(docs::Library::new(sets, |number| {
        Box::new(SetFile(number as u32))
    }))
}
