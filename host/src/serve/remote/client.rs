//! An MCP client over HTTP, which passes on messages that another client wrote.

use crate::options::{Config, web_url};
use crate::serve::envelope::Envelope;
use crate::util::lock;
use crate::web;
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::*;
use http::StatusCode;
use mcp::catalog::{Published, Seal};
use mcp::rpc::VERSION_KEY;
use reqwest::RequestBuilder;
use serde_json::Value;
use std::sync::Mutex;
use std::time::Duration;
use url::Url;

const TOKEN_VARIABLE: &str = "DOTNET_DOCS_TOKEN";
const TIME_LIMIT: Duration = Duration::from_secs(60);
const SESSION_HEADER: &str = "mcp-session-id";

/// A remote MCP server.
pub struct Remote {
    url: Url,
    client: reqwest::Client,
    token: Option<String>,
    handshake: Mutex<Handshake>,
}

/// What `initialize` agreed, which later requests repeat in their headers.
#[derive(Clone, Default)]
struct Handshake {
    version: Option<String>,
    session: Option<String>,
}

impl Remote {
    /// The server at `url`. A URL with no path means `/mcp`.
    pub fn new(config: &Config, url: &str) -> Result<Self> {
        let mut url = web_url(url)?;
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(if path.is_empty() { "/mcp" } else { &path });
        let client = web::client(&url, config.options.ca_file.as_deref(), TIME_LIMIT)?;
        let token = web::token(TOKEN_VARIABLE, &url)?;
        Ok(Self {
            url,
            client,
            token,
            handshake: Mutex::default(),
        })
    }

    /// The published tools, once their signature is checked. The URL may be the catalog's own.
    pub async fn verified_catalog(&self, key: &str) -> Result<(Vec<Value>, Seal)> {
        let url = self.catalog_url()?;
        let response = self.send(self.client.get(url.clone())).await?;
        let body = web::body(response.error_for_status()?).await?;
        let published: Published = serde_json::from_slice(&body)
            .with_context(|| format!("{url} is not a published catalog"))?;
        let seal = published
            .verify(key)
            .with_context(|| format!("{url} is refused"))?;
        Ok((published.tools, seal))
    }

    fn catalog_url(&self) -> Result<Url> {
        let path = self.url.path();
        if path.ends_with(".json") || path.contains("/.well-known/") {
            return Ok(self.url.clone());
        }
        Ok(self.url.join(".well-known/mcp.json")?)
    }

    /// Sends a line, of which `message` and `envelope` are the parsed forms. `None` if the server accepts it
    /// with no reply.
    pub(super) async fn post(
        &self,
        line: Vec<u8>,
        message: &Value,
        envelope: &Envelope,
    ) -> Result<Option<Value>> {
        let request = self.request_for(message, envelope).body(line);
        let response = self.send(request).await?;
        let status = response.status();
        let session = session_of(&response);
        let body = web::body(response).await?;
        if status == StatusCode::ACCEPTED {
            return Ok(None);
        }
        let Some(mut reply) = reply_in(&body) else {
            bail!("{} answered {status} without an MCP message.", self.url)
        };
        // A refusal may come with no id, and the client would wait for ever.
        if let Some(id) = &envelope.id
            && let Some(reply) = reply.as_object_mut()
        {
            reply.insert("id".into(), id.clone());
        }
        if envelope.method == "initialize"
            && let Some(version) = reply["result"]["protocolVersion"].as_str()
        {
            let version = Some(version.to_owned());
            *lock(&self.handshake) = Handshake { version, session };
        }
        Ok(Some(reply))
    }

    /// A request with the headers that the message's revision of MCP asks for.
    fn request_for(&self, message: &Value, envelope: &Envelope) -> RequestBuilder {
        let handshake = lock(&self.handshake).clone();
        let mut request = self.client.post(self.url.clone());
        request = request.header("content-type", "application/json");
        request = request.header("accept", "application/json, text/event-stream");

        // In the newest revision each message names its version, and its method and tool go in headers too.
        let own_version = message["params"]["_meta"][VERSION_KEY].as_str();
        if own_version.is_some() {
            request = request.header("mcp-method", envelope.method.as_str());
            if let Some(tool) = envelope.tool() {
                request = request.header("mcp-name", encode_for_header(tool));
            }
        }
        if let Some(version) = own_version.or(handshake.version.as_deref()) {
            request = request.header("mcp-protocol-version", version);
        }
        if let Some(session) = handshake.session {
            request = request.header(SESSION_HEADER, session);
        }
        request
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<reqwest::Response> {
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let sent = request.send().await;
        let response = sent.with_context(|| format!("cannot reach {}", self.url))?;
        ensure!(
            response.status() != StatusCode::UNAUTHORIZED,
            "{} wants a valid token in {TOKEN_VARIABLE}",
            self.url
        );
        Ok(response)
    }
}

fn session_of(response: &reqwest::Response) -> Option<String> {
    let value = response.headers().get(SESSION_HEADER)?;
    value.to_str().ok().map(str::to_owned)
}

/// A name as it is, or in MCP's Base64 form if a header cannot carry it.
fn encode_for_header(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        name.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(name))
    }
}

/// The JSON-RPC message or batch in a response's body.
fn reply_in(body: &[u8]) -> Option<Value> {
    let reply = match mcp::json::parse(body) {
        Ok(reply) => reply,
        Err(_) => last_event(body)?,
    };
    let is_json_rpc = reply.is_array() || reply["jsonrpc"] == "2.0";
    is_json_rpc.then_some(reply)
}

/// Other servers may answer with a stream of events, whose last one is the reply.
fn last_event(stream: &[u8]) -> Option<Value> {
    let mut lines_from_end = stream.rsplit(|&byte| byte == b'\n');
    lines_from_end.find_map(|line| mcp::json::parse(line.strip_prefix(b"data:")?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_json_rpc_or_the_last_event_of_a_stream() {
        let reply = r#"{"jsonrpc":"2.0","id":1}"#;
        let stream = format!("data: {{}}\n\nevent: message\ndata: {reply}\n\n");
        let cases = [
            (reply, Some(reply)),
            (stream.as_str(), Some(reply)),
            ("[]", Some("[]")),
            (r#"{"error":"busy"}"#, None),
            ("<html>", None),
        ];
        for (body, expected) in cases {
            let found = reply_in(body.as_bytes()).map(|reply| reply.to_string());
            assert_eq!(found.as_deref(), expected, "{body}");
        }
    }

    #[test]
    fn only_a_name_that_a_header_cannot_carry_is_encoded() {
        assert_eq!(encode_for_header("get_order"), "get_order");
        assert_eq!(encode_for_header("a b"), "=?base64?YSBi?=");
    }
}
