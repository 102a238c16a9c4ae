//! All that a guest is given.

use crate::gate::Gate;
use crate::library::{Snapshot, describe};
use crate::sandbox::Sandbox;
use dotnet_docs::server::{gate, library};
use index::file::Span;
use std::sync::Arc;
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime::{Engine, ResourceLimiter, Result};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

wasmtime::component::bindgen!({ path: "../wit", world: "hosted", exports: { default: async } });

/// What edge runtimes commonly allow, so that the host is no more lenient than they are.
const MAX_MEMORY: usize = 128 << 20;
/// Guest memory never shrinks, so an instance that one large call has grown past this is dropped.
const MAX_IDLE_MEMORY: usize = 48 << 20;
/// The host holds a request or a reply for each, outside the memory cap. A call needs a few dozen at most.
const MAX_HANDLES: usize = 128;

pub struct Imports {
    pub snapshot: Arc<Snapshot>,
    /// The size of the guest's memory.
    memory: usize,
    gate: Arc<Gate>,
    sandbox: Sandbox,
    wasi: WasiCtx,
    http: WasiHttpCtx,
    table: ResourceTable,
}

impl Imports {
    pub fn new(snapshot: Arc<Snapshot>, gate: Arc<Gate>, sandbox: Sandbox) -> Self {
        // No stdout, which may be the protocol's.
        let wasi = WasiCtx::builder().inherit_stderr().build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Self {
            snapshot,
            memory: 0,
            gate,
            sandbox,
            wasi,
            http: WasiHttpCtx::new(),
            table,
        }
    }

    /// A handle that is left open would carry one caller's request into the next call.
    pub fn is_reusable(&self) -> bool {
        self.memory <= MAX_IDLE_MEMORY && self.table.is_empty()
    }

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
        let bytes = self
            .snapshot
            .sets
            .get(set as usize)
            .map(|set| set.bytes())
            .unwrap_or_default();
        index::file::gather(
            bytes,
            spans.iter().map(|&span| Span {
                start: span as u32,
                len: (span >> 32) as u32,
            }),
        )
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
        Ok(desired <= 100_000)
    }
}
