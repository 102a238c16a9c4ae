//! What stdio and HTTP share: the component, behind a cap on calls at once, with every call accounted for.

use super::metrics;
use crate::gate::{Gate, ProvisionalRecord, Unfinished};
use crate::library::{LiveLibrary, refresh};
use crate::options::Config;
use crate::project::{Loader, Need, Watcher, Workspace};
use crate::runtime::{Fault, Runtime};
use crate::terminal;
use anyhow::Result;
use mcp::audit::Outcome;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Semaphore;

const DEFAULT_MAX_CALLS: usize = 64;
const DEFAULT_MAX_QUEUE: usize = 256;
/// The tools that are worth running before the project's references are indexed.
const SEARCH_TOOLS: [&str; 2] = ["search_dotnet_docs", "search_dotnet_samples"];

/// How many messages may be running or waiting.
pub fn capacity(config: &Config) -> usize {
    max_calls(config) + config.options.max_queue.unwrap_or(DEFAULT_MAX_QUEUE)
}

fn max_calls(config: &Config) -> usize {
    config.options.max_calls.unwrap_or(DEFAULT_MAX_CALLS)
}

/// The component, behind the cap on calls at once.
pub struct Service {
    pub runtime: Runtime,
    /// One for each call that may run.
    permits: Semaphore,
    /// Loads the workspace, and follows its changes.
    pub watcher: Arc<Watcher>,
    /// The longest that a call waits for the workspace. After that it is answered with what is loaded.
    workspace_wait: Duration,
    is_offline: bool,
}

impl Service {
    /// Starts to watch the project and the library's sources, and to serve metrics. `is_open` says that anyone
    /// may read what is served.
    pub async fn start(config: &Config, is_open: bool) -> Result<Arc<Self>> {
        let workspace = Workspace::locate(config)?;
        let library = LiveLibrary::new(config, workspace.folders().pop(), is_open)?;
        let watcher = Watcher::start(Loader::new(config, library.clone()), workspace);
        let runtime = Runtime::new(config, library)?;
        if let Some(address) = config.options.metrics {
            metrics::start(address, runtime.gate.clone()).await?;
        }
        refresh::start(config, terminal::warn);
        Ok(Arc::new(Self {
            // The other half is for the answer, so that a client with the same deadline still gets one.
            workspace_wait: runtime.time_limit() / 2,
            runtime,
            permits: Semaphore::new(max_calls(config)),
            watcher,
            is_offline: config.settings.docs.offline,
        }))
    }

    /// Runs a call in its turn. `tool` is the tool that the message calls, if it calls one.
    pub async fn run<T>(
        &self,
        caller: &str,
        tool: Option<String>,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let calls_tool = tool.is_some();
        let is_search = SEARCH_TOOLS.contains(&tool.as_deref().unwrap_or_default());
        let mut audit = AuditGuard {
            gate: &self.runtime.gate,
            caller,
            tool,
            // A cancelled call is dropped at one of the waits below, with this still in place.
            outcome: calls_tool.then_some(Outcome::Cancelled),
            started_at: Instant::now(),
            provisional: ProvisionalRecord::default(),
        };
        // Only an answer depends on the project, so the handshake never waits for it.
        if calls_tool {
            let need = Need::of_call(is_search, self.is_offline);
            self.watcher.wait_for(need, self.workspace_wait).await;
        }
        let _permit = self.permits.acquire().await;
        let result = audit.provisional.capture(call).await;
        audit.outcome = match &result {
            Ok(_) => None,
            Err(Fault::Deadline(_)) => Some(Outcome::TimedOut),
            Err(Fault::Trap(_)) => Some(Outcome::Crashed),
        };
        result
    }
}

/// When dropped, writes the audit record of a call that ended any way but by the component's own reply.
struct AuditGuard<'a> {
    gate: &'a Gate,
    caller: &'a str,
    tool: Option<String>,
    /// What to record if the call ends now; `None` for nothing.
    outcome: Option<Outcome>,
    started_at: Instant,
    provisional: ProvisionalRecord,
}

impl Drop for AuditGuard<'_> {
    fn drop(&mut self) {
        let Some(outcome) = self.outcome.take() else {
            return;
        };
        self.gate.record_unfinished(Unfinished {
            provisional: self.provisional.get(),
            caller: self.caller,
            tool: self.tool.take(),
            outcome,
            duration: self.started_at.elapsed(),
        });
    }
}
