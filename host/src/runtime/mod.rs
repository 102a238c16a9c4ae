//! Runs the component. Each call has an instance to itself, which is reused only if the call ended well.

pub mod code;
mod config;
mod imports;

pub use imports::exports::dotnet_docs::server::{docs, exchange};

use crate::gate::Gate;
use crate::library::Shelf;
use crate::options::Config;
use crate::sandbox::Sandbox;
use imports::Imports;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::Thread;
use std::time::Duration;
use wasmtime::component::{Component, Instance, InstancePre};
use wasmtime::{Store, UpdateDeadline};

/// How long a guest computes before other calls get the thread.
const TIME_SLICE: Duration = Duration::from_millis(20);
/// As many as run at once by default, so that steady load makes no new instance.
const MAX_IDLE: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(
        "The call took longer than {0} s and was stopped. An API that it called may have acted."
    )]
    Deadline(u64),
    #[error("The server failed on this call, and is ready for the next: {0}")]
    Trap(String),
}

pub struct Runtime {
    pub gate: Arc<Gate>,
    pub shelf: Arc<Shelf>,
    sandbox: Sandbox,
    template: InstancePre<Imports>,
    exchange: exchange::GuestIndices,
    idle: Mutex<Vec<Guest>>,
    deadline: Duration,
    running: Arc<AtomicUsize>,
    ticker: Thread,
}

struct Guest {
    store: Store<Imports>,
    instance: Instance,
    exchange: exchange::Guest,
}

/// Counts a call as running until it ends or is dropped.
struct Running<'a>(&'a AtomicUsize);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Runtime {
    pub fn new(config: &Config, shelf: Arc<Shelf>) -> anyhow::Result<Self> {
        Self::of(
            code::load()?,
            shelf,
            Gate::new(config)?,
            Sandbox::new(config)?,
            config.options.call_seconds.unwrap_or(30),
        )
    }

    fn of(
        component: Component,
        shelf: Arc<Shelf>,
        gate: Arc<Gate>,
        sandbox: Sandbox,
        seconds: u64,
    ) -> anyhow::Result<Self> {
        let template = Imports::linker(component.engine())?.instantiate_pre(&component)?;
        let (engine, running) = (component.engine().clone(), Arc::new(AtomicUsize::new(0)));
        let watched = running.clone();
        let ticker = std::thread::spawn(move || {
            loop {
                // Parked while nothing runs, so that an idle server never wakes the machine.
                if watched.load(Ordering::SeqCst) == 0 {
                    std::thread::park();
                }
                std::thread::sleep(TIME_SLICE);
                engine.increment_epoch();
            }
        });
        let (exchange, deadline) = (
            exchange::GuestIndices::new(&template)?,
            Duration::from_secs(seconds),
        );
        Ok(Self {
            gate,
            shelf,
            sandbox,
            template,
            exchange,
            idle: Mutex::default(),
            deadline,
            running,
            ticker: ticker.thread().clone(),
        })
    }

    async fn guest(&self) -> wasmtime::Result<Guest> {
        let snapshot = self.shelf.snapshot();
        // An instance knows the library that it started with, so those of an older one are dropped.
        let mut idle = std::iter::from_fn(|| crate::lock(&self.idle).pop());
        if let Some(guest) = idle.find(|guest| Arc::ptr_eq(&guest.store.data().snapshot, &snapshot))
        {
            return Ok(guest);
        }
        let mut store = Store::new(
            self.template.engine(),
            Imports::new(snapshot, self.gate.clone(), self.sandbox.clone()),
        );
        store.limiter(|imports| imports);
        store.epoch_deadline_callback(|_| {
            Ok(UpdateDeadline::YieldCustom(
                1,
                Box::pin(tokio::task::yield_now()),
            ))
        });
        store.set_epoch_deadline(1);
        let instance = self.template.instantiate_async(&mut store).await?;
        Ok(Guest {
            exchange: self.exchange.load(&mut store, &instance)?,
            store,
            instance,
        })
    }

    /// A call that traps, overruns or is cancelled drops its instance with it.
    async fn call<T>(
        &self,
        call: impl Future<Output = wasmtime::Result<(Guest, T)>>,
    ) -> Result<T, Fault> {
        if self.running.fetch_add(1, Ordering::SeqCst) == 0 {
            self.ticker.unpark();
        }
        let _running = Running(&self.running);
        let outcome = tokio::time::timeout(self.deadline, call)
            .await
            .map_err(|_| Fault::Deadline(self.deadline.as_secs()))?;
        let (guest, value) =
            outcome.map_err(|error| Fault::Trap(error.root_cause().to_string()))?;
        let mut idle = crate::lock(&self.idle);
        if idle.len() < MAX_IDLE && guest.store.data().is_reusable() {
            idle.push(guest);
        }
        Ok(value)
    }

    pub async fn respond(&self, request: &exchange::Request) -> Result<exchange::Response, Fault> {
        self.call(async {
            let mut guest = self.guest().await?;
            let response = guest
                .exchange
                .call_respond(&mut guest.store, request)
                .await?;
            Ok((guest, response))
        })
        .await
    }

    pub async fn message(&self, line: &[u8]) -> Result<Vec<u8>, Fault> {
        self.call(async {
            let mut guest = self.guest().await?;
            let reply = guest.exchange.call_message(&mut guest.store, line).await?;
            Ok((guest, reply))
        })
        .await
    }

    /// Calls the typed interface.
    pub async fn docs<T>(
        &self,
        call: impl AsyncFnOnce(docs::Guest, &mut Store<Imports>) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        self.call(async {
            let mut guest = self.guest().await?;
            let docs =
                docs::GuestIndices::new(&self.template)?.load(&mut guest.store, &guest.instance)?;
            let value = call(docs, &mut guest.store).await?;
            Ok((guest, value))
        })
        .await
    }

    /// The tools that the component serves to its owner.
    pub async fn tools(&self) -> anyhow::Result<Vec<serde_json::Value>> {
        let reply: serde_json::Value = serde_json::from_slice(
            &self
                .message(br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#)
                .await?,
        )?;
        reply["result"]["tools"]
            .as_array()
            .cloned()
            .ok_or_else(|| anyhow::anyhow!("{}", reply["error"]["message"]))
    }
}

#[cfg(all(test, probe))]
mod tests;
