//! `--stdio`: serves the component to the client that started this process.

use super::envelope::Envelope;
use super::lines;
use super::roots::{Roots, Step};
use super::service::{Service, capacity};
use crate::options::Config;
use crate::project::Workspace;
use crate::util::lock;
use anyhow::Result;
use mcp::rpc::INTERNAL_ERROR;
use std::sync::{Arc, Mutex};

/// What audit records call the one client.
const CALLER: &str = "local";

/// Serves until standard input ends, or the process is asked to stop.
pub async fn run(mut config: Config) -> Result<()> {
    config.load_catalog()?;
    let service = Service::start(&config, false).await?;
    let gate = service.runtime.gate.clone();
    let follows_roots = Workspace::named(&config)?.is_none();
    let roots = follows_roots.then(|| Mutex::new(Roots::default()));
    lines::serve(capacity(&config), move |line, envelope| {
        // This part runs in the order of the lines, so a call that follows a change of roots waits for it.
        let roots = roots.as_ref();
        let step = roots.and_then(|roots| lock(roots).follow(&line, &envelope));
        let own_message = step.map(|step| take_step(&service, step));
        let service = service.clone();
        async move {
            match own_message {
                Some(message) => message,
                None => answer(service, line, envelope).await,
            }
        }
    })
    .await?;
    gate.flush().await;
    Ok(())
}

/// Returns what to send to the client, which may be nothing.
fn take_step(service: &Service, step: Step) -> Vec<u8> {
    match step {
        Step::Ask(request) => {
            service.watcher.expect_roots();
            request
        }
        Step::Answered(roots) => {
            let workspace = roots.as_deref().map(Workspace::of_roots);
            service.watcher.receive_roots(workspace);
            Vec::new()
        }
    }
}

async fn answer(service: Arc<Service>, line: Vec<u8>, envelope: Envelope) -> Vec<u8> {
    let tool = envelope.tool().map(String::from);
    let call = service.runtime.message(&line);
    let result = service.run(CALLER, tool, call).await;
    result.unwrap_or_else(|fault| envelope.error(INTERNAL_ERROR, &fault.to_string()))
}
