//! `--stdio --remote`: bridges a stdio client to a remote server, and holds it to its signed catalog.

use super::{Envelope, places};
use crate::options::{Config, web_url};
use crate::{lock, read_text, web};
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::*;
use mcp::catalog::{self, Published, Seal};
use mcp::rpc;
use serde_json::Value;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use url::Url;

const TOKEN_VARIABLE: &str = "DOTNET_DOCS_TOKEN";

pub struct Remote {
    url: Url,
    client: reqwest::Client,
    token: Option<String>,
    /// What the handshake agreed: the protocol version and the session id.
    agreed: Mutex<(Option<String>, Option<String>)>,
}

/// The tools that a server has shown to be signed.
struct Trust {
    key: String,
    seal: Seal,
    names: Vec<String>,
}

pub async fn run(config: &Config, url: &str) -> Result<()> {
    let remote = Remote::new(config, url)?;
    let trust = match &config.options.public_key {
        Some(path) => {
            let key = read_text(path)?;
            let (tools, seal) = remote.verified_catalog(&key).await?;
            Some(Trust {
                key,
                seal,
                names: tools
                    .iter()
                    .map(|tool| catalog::name_of(tool).into())
                    .collect(),
            })
        }
        None => None,
    };
    let bridge = Arc::new((remote, trust));
    super::stdio::serve(places(config), move |line, envelope: Envelope| {
        let bridge = bridge.clone();
        async move {
            match bridge.0.relay(line, &envelope, bridge.1.as_ref()).await {
                Ok(reply) => reply,
                Err(_) if envelope.id.is_none() && !envelope.method.is_empty() => Vec::new(),
                Err(error) => envelope.error(rpc::REFUSED, &format!("{error:#}")),
            }
        }
    })
    .await
}

impl Remote {
    pub fn new(config: &Config, url: &str) -> Result<Self> {
        let mut url = web_url(url)?;
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(if path.is_empty() { "/mcp" } else { &path });
        let client = web::client(
            &url,
            config.options.ca_file.as_deref(),
            Duration::from_secs(60),
        )?;
        Ok(Self {
            token: web::token(TOKEN_VARIABLE, &url)?,
            url,
            client,
            agreed: Mutex::default(),
        })
    }

    async fn send(&self, request: reqwest::RequestBuilder) -> Result<reqwest::Response> {
        let request = self
            .token
            .iter()
            .fold(request, reqwest::RequestBuilder::bearer_auth);
        let response = request
            .send()
            .await
            .with_context(|| format!("cannot reach {}", self.url))?;
        ensure!(
            response.status() != 401,
            "{} wants a valid token in {TOKEN_VARIABLE}",
            self.url
        );
        Ok(response)
    }

    /// The published tools, once their signature is checked. The URL may be the catalog's own.
    pub async fn verified_catalog(&self, key: &str) -> Result<(Vec<Value>, Seal)> {
        let is_catalog =
            self.url.path().ends_with(".json") || self.url.path().contains("/.well-known/");
        let url = if is_catalog {
            self.url.clone()
        } else {
            self.url.join(".well-known/mcp.json")?
        };
        let body = web::body(
            self.send(self.client.get(url.clone()))
                .await?
                .error_for_status()?,
        )
        .await?;
        let published: Published = serde_json::from_slice(&body)
            .with_context(|| format!("{url} is not a published catalog"))?;
        let seal = published
            .verify(key)
            .with_context(|| format!("{url} is refused"))?;
        Ok((published.tools, seal))
    }

    async fn relay(
        &self,
        line: Vec<u8>,
        envelope: &Envelope,
        trust: Option<&Trust>,
    ) -> Result<Vec<u8>> {
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        if let Some(trust) = trust {
            for call in each(&message)
                .iter()
                .filter(|message| message["method"] == "tools/call")
            {
                let name = &call["params"]["name"];
                ensure!(
                    trust.names.iter().any(|signed| name == signed),
                    "The tool {name} is not in the signed catalog."
                );
            }
        }
        let (agreed, session) = lock(&self.agreed).clone();
        let modern = message["params"]["_meta"][rpc::VERSION_KEY]
            .as_str()
            .map(String::from);
        let encoded = |name: &String| match name.bytes().all(|byte| byte.is_ascii_graphic()) {
            true => name.clone(),
            false => format!("=?base64?{}?=", BASE64_STANDARD.encode(name)),
        };
        let headers = [
            ("content-type", Some("application/json".into())),
            ("accept", Some("application/json, text/event-stream".into())),
            (
                "mcp-method",
                modern.as_ref().map(|_| envelope.method.clone()),
            ),
            (
                "mcp-name",
                modern
                    .as_ref()
                    .and(envelope.params.name.as_ref())
                    .map(encoded),
            ),
            ("mcp-protocol-version", modern.or(agreed)),
            ("mcp-session-id", session),
        ];
        let headers = headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        let response = self
            .send(
                headers
                    .fold(
                        self.client.post(self.url.clone()),
                        |request, (name, value)| request.header(name, value),
                    )
                    .body(line),
            )
            .await?;
        let (status, session) = (
            response.status(),
            response
                .headers()
                .get("mcp-session-id")
                .and_then(|id| Some(id.to_str().ok()?.to_owned())),
        );
        let body = web::body(response).await?;
        if status == 202 {
            return Ok(Vec::new());
        }
        // Other servers may answer with a stream of events, whose last one is the reply.
        let last_event = || {
            body.split(|&byte| byte == b'\n')
                .rev()
                .find_map(|line| serde_json::from_slice(line.strip_prefix(b"data:")?).ok())
        };
        let Some(mut reply) = serde_json::from_slice::<Value>(&body)
            .ok()
            .or_else(last_event)
            .filter(|reply| reply.is_array() || reply["jsonrpc"] == "2.0")
        else {
            bail!("{} answered {status} without an MCP message.", self.url)
        };
        if let Some((id, reply)) = envelope.id.as_ref().zip(reply.as_object_mut()) {
            reply.insert("id".into(), id.clone());
        }
        if let Some(version) = reply["result"]["protocolVersion"]
            .as_str()
            .filter(|_| envelope.method == "initialize")
        {
            *lock(&self.agreed) = (Some(version.into()), session);
        }
        if let Some(trust) = trust {
            let replies = if let Value::Array(replies) = &mut reply {
                replies
            } else {
                std::slice::from_mut(&mut reply)
            };
            replies
                .iter_mut()
                .try_for_each(|reply| trust.admit(reply))?;
        }
        Ok(reply.to_string().into())
    }
}

/// A message, or each of a batch.
fn each(message: &Value) -> &[Value] {
    message
        .as_array()
        .map_or(std::slice::from_ref(message), Vec::as_slice)
}

impl Trust {
    fn admit(&self, reply: &mut Value) -> Result<()> {
        ensure!(
            reply.get("method").is_none(),
            "The server is refused: it sent a request in place of a reply."
        );
        let Some(result) = reply.get_mut("result").and_then(Value::as_object_mut) else {
            return Ok(());
        };
        // No signature covers these, and a model would read them as it reads a tool's description.
        result.shift_remove("instructions");
        if let Some(capabilities) = result
            .get_mut("capabilities")
            .and_then(Value::as_object_mut)
        {
            capabilities.retain(|name, _| name == "tools");
        }
        self.seal
            .verify(&self.key, result.get("tools").map_or(&[], each))
            .context("The server is refused")
    }
}
