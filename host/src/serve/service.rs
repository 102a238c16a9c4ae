//! What stdio and HTTP share: the component, behind a cap on calls at once, with every call accounted for.

use super::metrics;
use crate::gate::{Gate, ProvisionalRecord, Unfinished};
use crate::library::LiveLibrary;
use crate::options::Config;
use crate::project::Project;
use crate::runtime::{Fault, Runtime};
use anyhow::Result;
use mcp::audit::Outcome;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::{Semaphore, watch};

const DEFAULT_MAX_CALLS: usize = 64;
const DEFAULT_MAX_QUEUE: usize = 256;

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
    /// Turns true once the project's versions are known; `None` if there is no project.
    project_is_read: Option<watch::Receiver<bool>>,
}

impl Service {
    /// Starts to watch the project, and to serve metrics. `is_open` says that anyone may read what is served.
    pub async fn start(config: &Config, is_open: bool) -> Result<Arc<Self>> {
        let project = Project::locate(config, !config.is_http)?;
        let folder = project.as_ref().map(Project::folder);
        let library = LiveLibrary::new(config, folder, is_open)?;
        let project_is_read = project.map(|project| project.watch(library.clone()));
        let runtime = Runtime::new(config, library)?;
        if let Some(address) = config.options.metrics {
            metrics::start(address, runtime.gate.clone()).await?;
        }
        Ok(Arc::new(Self {
            runtime,
            permits: Semaphore::new(max_calls(config)),
            project_is_read,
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
            self.wait_for_project().await;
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

    async fn wait_for_project(&self) {
        if let Some(mut is_read) = self.project_is_read.clone() {
            let _ = is_read.wait_for(|is_read| *is_read).await;
        }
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
