//! The library's sets, read through the `library` import, and those that `feed` adds.

use crate::dotnet_docs::server::{feed, library};
use crate::weights::ModelFile;
use index::format::file::{ByteSource, Span};
use index::format::manifest::{Kind, Set};
use interface::feed::{Obtained, Refusal, Request};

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
    let sets: Vec<Set> = serde_json::from_str(&library::sets())?;
    let model_number = sets.iter().position(|set| set.kind == Kind::Model);
    let library = docs::Library::new(sets, move |number| {
        let file = SetFile(number as u32);
        if Some(number) == model_number {
            Box::new(ModelFile::new(file))
        } else {
            Box::new(file)
        }
    });
    Ok(library.with_feed(obtain))
}

fn obtain(request: &Request, has_public_words: bool) -> Result<Obtained, Refusal> {
    let reply = feed::get(&request.id, request.version.as_deref(), has_public_words);
    if reply.is_empty() {
        return Err(Refusal::Off);
    }
    serde_json::from_str(&reply).map_err(|error| Refusal::Failed(error.to_string()))?
}
