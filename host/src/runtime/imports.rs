//! All that a guest is given: the library, the feed, the gate, the sandbox's network, and bounded memory.

use crate::feed::{Feed, Loans};
use crate::gate::Gate;
use crate::library::{Snapshot, describe};
use crate::sandbox::Sandbox;
use dotnet_docs::server::{feed, gate, library};
use index::format::file::Span;
use std::sync::Arc;
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime::{Engine, ResourceLimiter, Result};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

wasmtime::component::bindgen!({
    path: "../wit",
    world: "hosted",
    imports: { "dotnet-docs:server/feed.get": async },
    exports: { default: async },
});

/// What edge runtimes commonly allow, so that the host is no more lenient than they are.
const MAX_MEMORY: usize = 128 << 20;
/// Guest memory never shrinks, so an instance that one large call has grown past this is dropped.
const MAX_IDLE_MEMORY: usize = 48 << 20;
/// The host holds a request or a reply for each, outside the memory cap. A call needs a few dozen at most.
const MAX_HANDLES: usize = 128;
const MAX_TABLE_ELEMENTS: usize = 100_000;

/// The host's side of one instance.
pub struct Imports {
    /// The library and the settings, which stay the same for as long as the instance lives.
    pub snapshot: Arc<Snapshot>,
    /// The size of the guest's memory.
    memory: usize,
    loans: Loans,
    gate: Arc<Gate>,
    sandbox: Sandbox,
    wasi: WasiCtx,
    http: WasiHttpCtx,
    table: ResourceTable,
}

impl Imports {
    /// The imports of a new instance.
    pub fn new(snapshot: Arc<Snapshot>, gate: Arc<Gate>, sandbox: Sandbox, feed: Feed) -> Self {
        // No stdout, which may be the protocol's.
        let wasi = WasiCtx::builder().inherit_stderr().build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self {
            snapshot,
            memory: 0,
            loans: Loans::new(feed),
            gate,
            sandbox,
            wasi,
            http: WasiHttpCtx::new(),
            table,
        }
    }

    /// Whether the instance may take another call. A handle that is left open would carry one caller's
    /// request into the next.
    pub fn is_reusable(&self) -> bool {
        self.memory <= MAX_IDLE_MEMORY && self.table.is_empty() && self.loans.is_clear()
    }

    /// Links `wasi:http`, the parts of WASI that it needs, and our own interfaces.
    pub fn linker(engine: &Engine) -> Result<Linker<Self>> {
        let mut linker = Linker::new(engine);
        wasmtime_wasi_http::p2::add_to_linker_async(&mut linker)?;
        Hosted::add_to_linker::<_, HasSelf<_>>(&mut linker, |imports| imports)?;
        Ok(linker)
    }
}

impl library::Host for Imports {
    fn sets(&mut self) -> String {
        describe(&self.snapshot.sets)
    }

    fn read(&mut self, set: u32, spans: Vec<u64>) -> Vec<u8> {
        let listed = &self.snapshot.sets;
        let number = set as usize;
        let mapped = match listed.get(number) {
            Some(mapped) => Some(&**mapped),
            None => self.loans.set(number - listed.len()),
        };
        let spans = spans.iter().copied().map(unpack_span);
        mapped.map(|mapped| mapped.read(spans)).unwrap_or_default()
    }
}

/// A span crosses the boundary as one number: its start, with its length in the high 32 bits.
fn unpack_span(packed: u64) -> Span {
    Span {
        start: packed as u32,
        len: (packed >> u32::BITS) as u32,
    }
}

impl feed::Host for Imports {
    async fn get(&mut self, id: String, version: Option<String>, has_public_words: bool) -> String {
        let snapshot = self.snapshot.clone();
        let outcome = self
            .loans
            .get(&id, version.as_deref(), has_public_words, snapshot)
            .await;
        serde_json::json!(outcome).to_string()
    }
}

impl gate::Host for Imports {
    fn settings(&mut self) -> String {
        self.snapshot.settings.clone()
    }

    fn admit(&mut self, caller: String) -> u32 {
        self.gate.admit(caller)
    }

    fn record(&mut self, entry: String) {
        self.gate.record(&entry);
    }
}

impl WasiView for Imports {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: &mut self.wasi,
            table: &mut self.table,
        }
    }
}

impl WasiHttpView for Imports {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView {
            ctx: &mut self.http,
            table: &mut self.table,
            hooks: &mut self.sandbox,
        }
    }
}

impl ResourceLimiter for Imports {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.memory = desired;
        Ok(desired <= MAX_MEMORY)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }
}
