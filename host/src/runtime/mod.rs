//! Runs the component. Each call has an instance to itself, which is reused only if the call ended well.
//!
//! ```text
//! take an idle instance, or make one
//!   the call returns                       the instance is kept for the next call
//!   it traps, overruns or is cancelled     the instance is dropped, and no other call is harmed
//! ```

pub mod code;
mod config;
mod imports;
mod ticker;

pub use imports::exports::dotnet_docs::server::{command_line, docs, exchange};

use crate::feed::Feed;
use crate::gate::Gate;
use crate::library::{LiveLibrary, Snapshot};
use crate::options::Config;
use crate::sandbox::Sandbox;
use crate::util::lock;
use imports::Imports;
use interface::tools::ToolCall;
use serde_json::Value;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use ticker::Ticker;
use wasmtime::component::{Component, Instance, InstancePre};
use wasmtime::{Store, UpdateDeadline};

const DEFAULT_CALL_SECONDS: u64 = 30;
/// As many as run at once by default, so that steady load makes no new instance.
const MAX_IDLE: usize = 64;
/// A guest yields at every tick.
const EPOCHS_PER_YIELD: u64 = 1;
const LIST_TOOLS: &[u8] = br#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;

/// Why the component gave no reply. A tool that fails is no fault: that is a reply.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The call ran for longer than this many seconds.
    #[error(
        "The call took longer than {0} s and was stopped. An API that it called may have acted."
    )]
    Deadline(u64),
    /// The guest trapped, for this reason.
    #[error("The server failed on this call, and is ready for the next: {0}")]
    Trap(String),
}

/// The component, with its pool of instances and all that they import.
pub struct Runtime {
    /// Admits and records the calls.
    pub gate: Arc<Gate>,
    library: Arc<LiveLibrary>,
    sandbox: Sandbox,
    feed: Feed,
    template: InstancePre<Imports>,
    exchange: exchange::GuestIndices,
    idle: Mutex<Vec<Guest>>,
    time_limit: Duration,
    ticker: Ticker,
}

/// One instance of the component.
struct Guest {
    store: Store<Imports>,
    instance: Instance,
    exchange: exchange::Guest,
}

impl Runtime {
    /// Loads the embedded component. No instance is made until the first call.
    pub fn new(config: &Config, library: Arc<LiveLibrary>) -> anyhow::Result<Self> {
        let component = code::load()?;
        let gate = Gate::new(config)?;
        let sandbox = Sandbox::new(config)?;
        let seconds = config.options.call_seconds.unwrap_or(DEFAULT_CALL_SECONDS);
        let time_limit = Duration::from_secs(seconds);
        let mut runtime = Self::from_parts(component, library, gate, sandbox, time_limit)?;
        runtime.feed = Feed::new(config, time_limit)?;
        Ok(runtime)
    }

    fn from_parts(
        component: Component,
        library: Arc<LiveLibrary>,
        gate: Arc<Gate>,
        sandbox: Sandbox,
        time_limit: Duration,
    ) -> anyhow::Result<Self> {
        let linker = Imports::linker(component.engine())?;
        let template = linker.instantiate_pre(&component)?;
        let exchange = exchange::GuestIndices::new(&template)?;
        Ok(Self {
            gate,
            library,
            sandbox,
            feed: Feed::default(),
            template,
            exchange,
            idle: Mutex::default(),
            time_limit,
            ticker: Ticker::start(component.engine().clone()),
        })
    }

    /// How long a call may run.
    pub fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// Answers an HTTP request.
    pub async fn respond(&self, request: &exchange::Request) -> Result<exchange::Response, Fault> {
        let call = async {
            let mut guest = self.guest().await?;
            let store = &mut guest.store;
            let response = guest.exchange.call_respond(store, request).await?;
            Ok((guest, response))
        };
        self.supervise(call).await
    }

    /// Answers a line from a stdio client. The reply to a notification is empty.
    pub async fn message(&self, line: &[u8]) -> Result<Vec<u8>, Fault> {
        let call = async {
            let mut guest = self.guest().await?;
            let reply = guest.exchange.call_message(&mut guest.store, line).await?;
            Ok((guest, reply))
        };
        self.supervise(call).await
    }

    /// Runs a tool for the server's owner. With `explain`, each hit has the parts of its score.
    pub async fn ask(
        &self,
        tool_call: &ToolCall,
        explain: bool,
    ) -> Result<Result<command_line::Answer, docs::Failure>, Fault> {
        let json = serde_json::json!(tool_call).to_string();
        let call = async {
            let mut guest = self.guest().await?;
            let exports = self.command_line_of(&mut guest)?;
            let answer = exports.call_ask(&mut guest.store, &json, explain).await?;
            Ok((guest, answer))
        };
        self.supervise(call).await
    }

    /// Searches only to learn which sources answer.
    pub async fn trial_search(
        &self,
        query: &str,
    ) -> Result<Result<command_line::Trial, docs::Failure>, Fault> {
        let call = async {
            let mut guest = self.guest().await?;
            let exports = self.command_line_of(&mut guest)?;
            let trial = exports.call_trial_search(&mut guest.store, query).await?;
            Ok((guest, trial))
        };
        self.supervise(call).await
    }

    /// These exports are found when they are needed, since a server never calls them.
    fn command_line_of(&self, guest: &mut Guest) -> wasmtime::Result<command_line::Guest> {
        let indices = command_line::GuestIndices::new(&self.template)?;
        indices.load(&mut guest.store, &guest.instance)
    }

    /// The tools that the component serves to its owner.
    pub async fn tools(&self) -> anyhow::Result<Vec<Value>> {
        let reply = self.message(LIST_TOOLS).await?;
        let reply: Value = serde_json::from_slice(&reply)?;
        match reply["result"]["tools"].as_array() {
            Some(tools) => Ok(tools.clone()),
            None => Err(anyhow::anyhow!("{}", reply["error"]["message"])),
        }
    }

    /// Runs a call within the time limit. The call owns its instance until it returns, so one that traps,
    /// overruns or is cancelled drops the instance with it.
    async fn supervise<T>(
        &self,
        call: impl Future<Output = wasmtime::Result<(Guest, T)>>,
    ) -> Result<T, Fault> {
        let _running = self.ticker.begin_call();
        match tokio::time::timeout(self.time_limit, call).await {
            Ok(Ok((guest, value))) => {
                self.release(guest);
                Ok(value)
            }
            Ok(Err(trap)) => Err(Fault::Trap(trap.root_cause().to_string())),
            Err(_) => Err(Fault::Deadline(self.time_limit.as_secs())),
        }
    }

    /// An instance that knows the library as it is now.
    async fn guest(&self) -> wasmtime::Result<Guest> {
        let snapshot = self.library.snapshot();
        if let Some(guest) = self.take_idle(&snapshot) {
            return Ok(guest);
        }
        let mut store = self.new_store(snapshot);
        let instance = self.template.instantiate_async(&mut store).await?;
        let exchange = self.exchange.load(&mut store, &instance)?;
        Ok(Guest {
            store,
            instance,
            exchange,
        })
    }

    /// An instance knows the library that it started with, so those of an older one are dropped.
    fn take_idle(&self, snapshot: &Arc<Snapshot>) -> Option<Guest> {
        loop {
            let guest = lock(&self.idle).pop()?;
            if Arc::ptr_eq(&guest.store.data().snapshot, snapshot) {
                return Some(guest);
            }
        }
    }

    fn release(&self, guest: Guest) {
        let mut idle = lock(&self.idle);
        if idle.len() < MAX_IDLE && guest.store.data().is_reusable() {
            idle.push(guest);
        }
    }

    fn new_store(&self, snapshot: Arc<Snapshot>) -> Store<Imports> {
        let feed = self.feed.clone();
        let imports = Imports::new(snapshot, self.gate.clone(), self.sandbox.clone(), feed);
        let mut store = Store::new(self.template.engine(), imports);
        store.limiter(|imports| imports);
        store.epoch_deadline_callback(|_| {
            let pause = Box::pin(tokio::task::yield_now());
            Ok(UpdateDeadline::YieldCustom(EPOCHS_PER_YIELD, pause))
        });
        store.set_epoch_deadline(EPOCHS_PER_YIELD);
        store
    }
}

#[cfg(all(test, probe))]
mod tests;
