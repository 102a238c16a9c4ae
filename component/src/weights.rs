//! Keeps the sentence model's weights in an instance that an edge runtime uses again.
//!
//! Each search reads 10 MB of them. Wasmtime copies that in a millisecond, but jco copies a byte at a time. Our own
//! host keeps none, since each of its instances would have a copy.

use index::format::file::{ByteSource, Span};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

/// A band of weights is larger than this, and the rows of the model's tables are smaller.
const MIN_KEPT: u32 = 16 << 10;

thread_local! {
    static IS_KEEPING: Cell<bool> = const { Cell::new(false) };
}

/// From now on, this instance keeps the weights that it reads.
pub fn start_keeping() {
    IS_KEEPING.set(true);
}

/// The model's file.
pub struct ModelFile<S> {
    source: S,
    /// By their start, so that reads of many lengths from one place take the room of one.
    kept: RefCell<BTreeMap<u32, Vec<u8>>>,
}

impl<S> ModelFile<S> {
    pub fn new(source: S) -> Self {
        Self {
            source,
            kept: RefCell::default(),
        }
    }
}

impl<S: ByteSource> ByteSource for ModelFile<S> {
    fn read(&self, spans: &[Span]) -> Vec<u8> {
        let span = match spans {
            [span] if span.len >= MIN_KEPT && IS_KEEPING.get() => span,
            _ => return self.source.read(spans),
        };
        let mut kept = self.kept.borrow_mut();
        let bytes = kept.entry(span.start).or_default();
        if bytes.len() != span.len as usize {
            *bytes = self.source.read(spans);
        }
        bytes.clone()
    }
}
