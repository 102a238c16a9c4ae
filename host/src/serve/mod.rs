//! The transports. They move whole messages, and look inside only to cancel a call or to account for one
//! that the component could not finish.

pub mod http;
pub mod remote;
pub mod stdio;

use crate::library::Shelf;
use crate::lock;
use crate::options::Config;
use crate::project::Project;
use crate::runtime::{Fault, Runtime};
use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use tokio::sync::{Notify, Semaphore, watch};

const DEFAULT_CALLS: usize = 64;
const DEFAULT_QUEUE: usize = 256;

/// What a transport needs to know of a message.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    id: Option<Value>,
    method: String,
    params: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Parameters {
    name: Option<String>,
    request_id: Option<Value>,
}

impl Envelope {
    /// Of a batch, only its first tool is known. For a malformed message it is empty; the component says why.
    fn of(message: &[u8]) -> Self {
        let message = message
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(message)
            .trim_ascii_start();
        if !message.starts_with(b"[") {
            // A part of the wrong shape must not hide the id, or the client would wait for ever.
            let only_id = |_| Self {
                id: serde_json::from_slice::<Value>(message)
                    .ok()
                    .and_then(|message| message.get("id").cloned()),
                ..Self::default()
            };
            return serde_json::from_slice(message).unwrap_or_else(only_id);
        }
        let batch: Vec<Value> = serde_json::from_slice(message).unwrap_or_default();
        let name = batch
            .iter()
            .find_map(|member| member["params"]["name"].as_str())
            .map(Into::into);
        Self {
            params: Parameters {
                name,
                request_id: None,
            },
            ..Self::default()
        }
    }

    fn cancels(&self) -> Option<&Value> {
        self.params
            .request_id
            .as_ref()
            .filter(|_| self.method == "notifications/cancelled")
    }

    fn error(&self, code: i32, message: &str) -> Vec<u8> {
        mcp::rpc::error(self.id.as_ref(), code, message)
            .to_string()
            .into()
    }
}

/// The calls that can be cancelled, by a key that only their own client can name.
#[derive(Default)]
struct Cancellable(Mutex<HashMap<String, Arc<Notify>>>);

/// A call's entry, which is removed when the call ends.
struct Registered(Arc<Cancellable>, String, Arc<Notify>);

impl Cancellable {
    fn register(self: &Arc<Self>, key: String) -> Registered {
        let signal = Arc::new(Notify::new());
        lock(&self.0).insert(key.clone(), signal.clone());
        Registered(self.clone(), key, signal)
    }

    fn cancel(&self, key: &str) {
        lock(&self.0).get(key).inspect(|signal| signal.notify_one());
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        lock(&self.0.0).remove(&self.1);
    }
}

/// `None` if the call was cancelled first.
async fn unless_cancelled<T>(
    registered: Option<Registered>,
    call: impl Future<Output = T>,
) -> Option<T> {
    let Some(registered) = registered else {
        return Some(call.await);
    };
    tokio::select! {
        biased;
        () = registered.2.notified() => None,
        value = call => Some(value),
    }
}

/// The component, behind the cap on calls at once.
struct Service {
    runtime: Runtime,
    turns: Semaphore,
    project_is_read: Option<watch::Receiver<bool>>,
}

/// Writes the audit record of a call that ends any way but by the component's own reply.
struct Account<'a> {
    runtime: &'a Runtime,
    caller: &'a str,
    tool: Option<String>,
    outcome: Option<&'static str>,
    start: Instant,
    started: Arc<Mutex<String>>,
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        if let Some(outcome) = self.outcome {
            self.runtime.gate.record_unfinished(
                &lock(&self.started),
                self.caller,
                self.tool.take(),
                outcome,
                self.start.elapsed(),
            );
        }
    }
}

impl Service {
    async fn start(config: &Config, is_open: bool) -> Result<Arc<Self>> {
        let project = Project::locate(config, !config.is_http)?;
        let shelf = Shelf::new(config, project.as_ref().map(Project::folder), is_open)?;
        let project_is_read = project.map(|project| project.watch(shelf.clone()));
        let turns = Semaphore::new(config.options.max_calls.unwrap_or(DEFAULT_CALLS));
        let service = Arc::new(Self {
            runtime: Runtime::new(config, shelf)?,
            turns,
            project_is_read,
        });
        if let Some(address) = config.options.metrics {
            http::serve_metrics(address, service.runtime.gate.clone()).await?;
        }
        Ok(service)
    }

    /// `tool` is the tool that the message calls, if it calls one.
    async fn run<T>(
        &self,
        caller: &str,
        tool: Option<String>,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let outcome = tool.is_some().then_some("cancelled");
        let mut account = Account {
            runtime: &self.runtime,
            caller,
            tool,
            outcome,
            start: Instant::now(),
            started: Arc::default(),
        };
        // Only an answer depends on the project, so the handshake never waits for it.
        if let Some(mut is_read) = self
            .project_is_read
            .clone()
            .filter(|_| account.tool.is_some())
        {
            let _ = is_read.wait_for(|is_read| *is_read).await;
        }
        let _turn = self.turns.acquire().await;
        let result = crate::gate::STARTED
            .scope(account.started.clone(), call)
            .await;
        account.outcome = result.as_ref().err().map(|fault| {
            if matches!(fault, Fault::Deadline(_)) {
                "timed_out"
            } else {
                "crashed"
            }
        });
        result
    }
}

/// How many messages may be running or waiting.
fn places(config: &Config) -> usize {
    config.options.max_calls.unwrap_or(DEFAULT_CALLS)
        + config.options.max_queue.unwrap_or(DEFAULT_QUEUE)
}

/// Ends when the process is asked to stop. It listens from the moment that it is made.
fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut first, mut second) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        )
    };
    #[cfg(windows)]
    let (mut first, mut second) = (
        tokio::signal::windows::ctrl_close()?,
        tokio::signal::windows::ctrl_c()?,
    );
    Ok(async move {
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
        }
    })
}
