//! `--stdio`: serves the component to the client that started this process.

use super::envelope::Envelope;
use super::lines;
use super::service::{Service, capacity};
use crate::options::Config;
use anyhow::Result;
use mcp::rpc::INTERNAL_ERROR;
use std::sync::Arc;

/// What audit records call the one client.
const CALLER: &str = "local";

/// Serves until standard input ends, or the process is asked to stop.
pub async fn run(mut config: Config) -> Result<()> {
    config.load_catalog()?;
    let service = Service::start(&config, false).await?;
    let gate = service.runtime.gate.clone();
    lines::serve(capacity(&config), move |line, envelope| {
        answer(service.clone(), line, envelope)
    })
    .await?;
    gate.flush().await;
    Ok(())
}

async fn answer(service: Arc<Service>, line: Vec<u8>, envelope: Envelope) -> Vec<u8> {
    let tool = envelope.tool().map(String::from);
    let call = service.runtime.message(&line);
    let result = service.run(CALLER, tool, call).await;
    result.unwrap_or_else(|fault| envelope.error(INTERNAL_ERROR, &fault.to_string()))
}
