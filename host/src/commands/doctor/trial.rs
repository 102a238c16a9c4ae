//! Starts a server as a stdio client does, and makes one search.

use super::TRIAL_QUERY;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

const REVISION: &str = "2025-11-25";
const SEARCH_TOOL: &str = "search_dotnet_docs";
/// For the whole exchange. By default a server waits 15 seconds for a project, and gives a call 30.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How long a server has to end by itself, once its input is closed.
const EXIT_LIMIT: Duration = Duration::from_secs(2);
const EXIT_POLL: Duration = Duration::from_millis(10);
const MAX_OUTPUT: u64 = 64 << 20;
const MAX_ERROR_BYTES: u64 = 2000;

/// What a server that works has said.
#[derive(Default, Serialize)]
pub struct Answer {
    /// The server's own version.
    pub version: String,
    /// How many tools it lists.
    pub tools: usize,
    /// The kinds of source that gave results. There are none if it has no search, as a gateway may not.
    pub sources: Vec<String>,
    /// The reply's notes, which name the project and the version of .NET that it fits.
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
struct Results {
    results: Vec<Hit>,
    #[serde(default)]
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Hit {
    source: String,
}

/// Runs the exchange. An error includes the start of what the server wrote on stderr.
pub fn run(mut command: Command) -> Result<Answer> {
    // A file cannot fill up and stall the server, as a pipe can.
    let mut errors = tempfile::tempfile()?;
    command.stderr(errors.try_clone()?);
    let mut server = Server::start(command)?;
    let outcome = exchange(&mut server);
    drop(server);
    let Err(error) = outcome else {
        return outcome;
    };
    let mut written = Vec::new();
    errors.rewind()?;
    errors.take(MAX_ERROR_BYTES).read_to_end(&mut written)?;
    let written = String::from_utf8_lossy(&written);
    let words: Vec<_> = written.split_whitespace().collect();
    if words.is_empty() {
        return Err(error);
    }
    bail!("{error:#} ({})", words.join(" "))
}

fn exchange(server: &mut Server) -> Result<Answer> {
    let client = json!({ "name": "dotnet-docs doctor", "version": interface::VERSION });
    let hello = json!({ "protocolVersion": REVISION, "capabilities": {}, "clientInfo": client });
    let welcome = server.ask("initialize", hello)?;
    server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));

    let listing = server.ask("tools/list", json!({}))?;
    let tools = listing["tools"].as_array().context("it lists no tools")?;
    let version = welcome["serverInfo"]["version"].as_str();
    let mut answer = Answer {
        version: version.unwrap_or_default().to_owned(),
        tools: tools.len(),
        ..Answer::default()
    };
    // Any other tool may change something.
    if !tools.iter().any(|tool| tool["name"] == SEARCH_TOOL) {
        return Ok(answer);
    }

    let search = json!({ "name": SEARCH_TOOL, "arguments": { "query": TRIAL_QUERY } });
    let reply = server.ask("tools/call", search)?;
    let found = Results::deserialize(&reply["structuredContent"])
        .ok()
        .with_context(|| format!("the search failed: {}", reply["content"][0]["text"]))?;
    ensure!(!found.results.is_empty(), "the search found nothing");
    for hit in found.results {
        if !answer.sources.contains(&hit.source) {
            answer.sources.push(hit.source);
        }
    }
    answer.notes = found.notes;
    Ok(answer)
}

/// A running server, which is stopped when this is dropped.
struct Server {
    process: Child,
    lines: Receiver<String>,
    deadline: Instant,
}

impl Server {
    fn start(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().context("it cannot be started")?;
        let output = process.stdout.take().expect("its output is piped");
        let (sender, lines) = mpsc::channel();
        // A pipe has no time limit, so another thread reads it.
        std::thread::spawn(move || {
            let reader = BufReader::new(output.take(MAX_OUTPUT));
            for line in reader.lines().map_while(Result::ok) {
                let _ = sender.send(line);
            }
        });
        Ok(Self {
            process,
            lines,
            deadline: Instant::now() + TIME_LIMIT,
        })
    }

    fn send(&mut self, message: &Value) {
        if let Some(input) = &mut self.process.stdin {
            // If the server has ended, the next read says so.
            let _ = input.write_all(format!("{message}\n").as_bytes());
        }
    }

    /// The result of a request. Each method is asked once, so its name is also its id.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(&json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let line = match self.lines.recv_timeout(time_left) {
            Ok(line) => line,
            Err(RecvTimeoutError::Timeout) => {
                bail!("it did not answer within {} s", TIME_LIMIT.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => bail!("it ended before it answered `{method}`"),
        };
        let reply: Value =
            serde_json::from_str(&line).context("it wrote a line that is not JSON")?;
        match reply.get("result") {
            Some(result) => Ok(result.clone()),
            None => bail!("it refused `{method}`: {}", reply["error"]["message"]),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let closed_at = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && closed_at.elapsed() < EXIT_LIMIT {
            std::thread::sleep(EXIT_POLL);
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
