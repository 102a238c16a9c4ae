//! An MCP client for stdio and HTTP.

use crate::answer::Answer;
use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::StatusCode;
use reqwest::blocking::Response;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const REVISION: &str = "2025-11-25";
/// The longest wait for a reply, or before another attempt.
const MAX_WAIT: Duration = Duration::from_secs(60);
/// How often a message is sent to a server that answers 429.
const MAX_ATTEMPTS: usize = 5;
const DEFAULT_RETRY_SECONDS: u64 = 5;

/// A server process, which is stopped when this is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

/// A connection to a server, after the handshake.
pub struct Client {
    transport: Transport,
    last_id: u64,
}

enum Transport {
    Stdio(StdioTransport),
    Http(HttpTransport),
}

impl Client {
    /// Starts a server that speaks on stdio.
    pub fn spawn(command: &mut Command) -> Result<Self> {
        Self::initialize(Transport::Stdio(StdioTransport::spawn(command)?))
    }

    /// Connects to an HTTP endpoint, with the token in `EVAL_TOKEN` if there is one.
    pub fn connect(url: &str) -> Result<Self> {
        Self::initialize(Transport::Http(HttpTransport::new(url)?))
    }

    fn initialize(transport: Transport) -> Result<Self> {
        let mut client = Self {
            transport,
            last_id: 0,
        };
        let info = json!({ "name": "eval", "version": env!("CARGO_PKG_VERSION") });
        let params = json!({ "protocolVersion": REVISION, "capabilities": {}, "clientInfo": info });
        let reply = client.request("initialize", params)?;
        let version = reply["result"]["protocolVersion"]
            .as_str()
            .ok_or_else(|| anyhow!("the server refused the handshake: {reply}"))?;
        if let Transport::Http(http) = &mut client.transport {
            http.headers.push(("mcp-protocol-version", version.into()));
        }
        client.exchange(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(client)
    }

    /// Sends a request, and returns the whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let message =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.exchange(&message)
    }

    /// Fails only if the server could not be talked to. A call that it failed is an answer with an error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Answer> {
        let start = Instant::now();
        let reply = self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )?;
        let millis = start.elapsed().as_secs_f64() * 1000.0;
        Ok(Answer::read(&reply, millis))
    }

    /// The reply to a notification is null.
    fn exchange(&mut self, message: &Value) -> Result<Value> {
        match &mut self.transport {
            Transport::Stdio(stdio) => stdio.exchange(message),
            Transport::Http(http) => http.exchange(message),
        }
    }
}

fn is_notification(message: &Value) -> bool {
    message.get("id").is_none()
}

/// Parses `text` if it is the reply to `message`, and not a log line or the server's own request.
fn reply_to(message: &Value, text: &str) -> Option<Value> {
    let reply: Value = serde_json::from_str(text).ok()?;
    let is_reply = reply["id"] == message["id"] && reply.get("method").is_none();
    is_reply.then_some(reply)
}

/// Finds the reply in a body of JSON, or in a stream of events.
fn reply_in_body(message: &Value, body: &str) -> Option<Value> {
    if let Some(reply) = reply_to(message, body) {
        return Some(reply);
    }
    let mut events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    events.find_map(|event| reply_to(message, event))
}

struct StdioTransport {
    process: Process,
    /// A thread reads the lines, so that a wait for one can time out.
    lines: mpsc::Receiver<String>,
}

impl StdioTransport {
    fn spawn(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let child =
            child.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let mut process = Process(child);
        let output = process.0.stdout.take().context("no stdout")?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Self { process, lines })
    }

    fn exchange(&mut self, message: &Value) -> Result<Value> {
        let input = self.process.0.stdin.as_mut().context("no stdin")?;
        input
            .write_all(format!("{message}\n").as_bytes())
            .context("the server has exited")?;
        if is_notification(message) {
            return Ok(Value::Null);
        }
        loop {
            let line = self
                .lines
                .recv_timeout(MAX_WAIT)
                .context("the server exited, or did not answer")?;
            if let Some(reply) = reply_to(message, &line) {
                return Ok(reply);
            }
        }
    }
}

struct HttpTransport {
    client: reqwest::blocking::Client,
    url: String,
    /// Sent with every message.
    headers: Vec<(&'static str, String)>,
}

impl HttpTransport {
    fn new(url: &str) -> Result<Self> {
        let mut headers = Vec::new();
        if let Ok(token) = std::env::var("EVAL_TOKEN") {
            headers.push(("authorization", format!("Bearer {token}")));
        }
        Ok(Self {
            client: crate::web::client(url)?,
            url: url.into(),
            headers,
        })
    }

    fn exchange(&mut self, message: &Value) -> Result<Value> {
        let response = self.post(message)?;
        if message["method"] == "initialize"
            && let Some(session) = header(&response, "mcp-session-id")
        {
            self.headers.push(("mcp-session-id", session.to_owned()));
        }
        let url = &self.url;
        let status = response.status();
        ensure!(
            status != StatusCode::UNAUTHORIZED,
            "{url} wants a token; put it in EVAL_TOKEN"
        );
        let body = response.text()?;
        match reply_in_body(message, &body) {
            Some(reply) => Ok(reply),
            None if is_notification(message) => Ok(Value::Null),
            None => bail!("{url} answered {status} with no reply: {body:.200}"),
        }
    }

    /// Sends a message, and waits and sends it again while the server says that there are too many.
    fn post(&self, message: &Value) -> Result<Response> {
        for _ in 0..MAX_ATTEMPTS {
            let mut request = self
                .client
                .post(&self.url)
                .header("content-type", "application/json")
                .header("accept", "application/json, text/event-stream");
            for (name, value) in &self.headers {
                request = request.header(*name, value);
            }
            let response = request.body(message.to_string()).send()?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            let seconds = header(&response, "retry-after").and_then(|wait| wait.parse().ok());
            let wait = Duration::from_secs(seconds.unwrap_or(DEFAULT_RETRY_SECONDS));
            std::thread::sleep(wait.min(MAX_WAIT));
        }
        bail!(
            "{} keeps refusing calls as too many; lower --rate",
            self.url
        )
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reply_with_the_requests_id_is_taken() {
        for (body, is_reply) in [
            (r#"{"id":7,"result":{}}"#, true),
            (
                "event: message\ndata: {\"id\":6}\n\ndata: {\"id\":7}\n\n",
                true,
            ),
            (r#"{"id":8,"result":{}}"#, false),
            (r#"{"id":7,"method":"ping"}"#, false),
            ("Starting", false),
        ] {
            assert_eq!(
                reply_in_body(&json!({ "id": 7 }), body).is_some(),
                is_reply,
                "{body}"
            );
        }
    }
}
