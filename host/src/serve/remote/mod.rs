//! `--stdio --remote`: bridges a stdio client to a remote server, and holds it to its signed catalog.

mod client;
mod trust;

pub use client::Remote;

use super::envelope::Envelope;
use super::lines;
use super::service::capacity;
use crate::files::read_text;
use crate::options::Config;
use anyhow::Result;
use mcp::rpc::REFUSED;
use std::sync::Arc;
use trust::Trust;

struct Bridge {
    remote: Remote,
    /// Absent if no public key was given, and then the server is taken at its word.
    trust: Option<Trust>,
}

/// Relays messages to the server at `url` until standard input ends, or the process is asked to stop.
pub async fn run(config: &Config, url: &str) -> Result<()> {
    let remote = Remote::new(config, url)?;
    let trust = match &config.options.public_key {
        Some(path) => {
            let key = read_text(path)?;
            let (tools, seal) = remote.verified_catalog(&key).await?;
            Some(Trust::new(key, seal, &tools))
        }
        None => None,
    };
    let bridge = Arc::new(Bridge { remote, trust });
    lines::serve(capacity(config), move |line, envelope| {
        bridge.clone().answer(line, envelope)
    })
    .await
}

impl Bridge {
    async fn answer(self: Arc<Self>, line: Vec<u8>, envelope: Envelope) -> Vec<u8> {
        match self.relay(line, &envelope).await {
            Ok(reply) => reply,
            Err(_) if envelope.is_notification() => Vec::new(),
            Err(error) => envelope.error(REFUSED, &format!("{error:#}")),
        }
    }

    async fn relay(&self, line: Vec<u8>, envelope: &Envelope) -> Result<Vec<u8>> {
        let message = mcp::json::parse(&line).unwrap_or_default();
        if let Some(trust) = &self.trust {
            trust.check_calls(&message)?;
        }
        let Some(mut reply) = self.remote.post(line, &message, envelope).await? else {
            return Ok(Vec::new());
        };
        if let Some(trust) = &self.trust {
            trust.screen_replies(&mut reply)?;
        }
        Ok(reply.to_string().into_bytes())
    }
}
