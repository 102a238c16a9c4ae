//! An MCP client for stdio and HTTP, and the reading of search results from any server's reply.

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex_lite::Regex;
use serde::Serialize;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

/// A server process, which is stopped when this is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

enum Transport {
    Stdio {
        process: Process,
        lines: mpsc::Receiver<String>,
    },
    Http {
        client: reqwest::blocking::Client,
        url: String,
        headers: Vec<(&'static str, String)>,
    },
}

pub struct Client {
    transport: Transport,
    next_id: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Found {
    pub url: String,
    pub title: String,
    pub source: String,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Answer {
    pub results: Vec<Found>,
    pub error: Option<String>,
    pub bytes: usize,
    pub millis: f64,
    #[serde(skip)]
    pub text: String,
}

impl Client {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = Process(
            child.with_context(|| format!("cannot start {}", command.get_program().display()))?,
        );
        let (output, (sender, lines)) = (
            process.0.stdout.take().context("no stdout")?,
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self::greet(Transport::Stdio { process, lines })
    }

    pub fn connect(url: &str) -> Result<Self> {
        let headers = std::env::var("EVAL_TOKEN")
            .map(|token| ("authorization", format!("Bearer {token}")))
            .into_iter()
            .collect();
        Self::greet(Transport::Http {
            client: crate::web::client(url)?,
            url: url.into(),
            headers,
        })
    }

    fn greet(transport: Transport) -> Result<Self> {
        let mut client = Self {
            transport,
            next_id: 0,
        };
        let info = json!({ "name": "eval", "version": env!("CARGO_PKG_VERSION") });
        let reply = client.request(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info }),
        )?;
        let version = reply["result"]["protocolVersion"]
            .as_str()
            .ok_or_else(|| anyhow!("the server refused the handshake: {reply}"))?;
        if let Transport::Http { headers, .. } = &mut client.transport {
            headers.push(("mcp-protocol-version", version.into()));
        }
        client.exchange(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(client)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.next_id += 1;
        self.exchange(
            &json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params }),
        )
    }

    fn exchange(&mut self, message: &Value) -> Result<Value> {
        let reply_in = |text: &str| {
            serde_json::from_str::<Value>(text)
                .ok()
                .filter(|reply| reply["id"] == message["id"] && reply.get("method").is_none())
        };
        match &mut self.transport {
            Transport::Stdio { process, lines } => {
                process
                    .0
                    .stdin
                    .as_mut()
                    .context("no stdin")?
                    .write_all(format!("{message}\n").as_bytes())
                    .context("the server has exited")?;
                while message.get("id").is_some() {
                    if let Some(reply) = reply_in(
                        &lines
                            .recv_timeout(PATIENCE)
                            .context("the server exited, or did not answer")?,
                    ) {
                        return Ok(reply);
                    }
                }
                Ok(Value::Null)
            }
            Transport::Http {
                client,
                url,
                headers,
            } => {
                for _ in 0..5 {
                    let request = client
                        .post(&*url)
                        .header("content-type", "application/json")
                        .header("accept", "application/json, text/event-stream");
                    let response = headers
                        .iter()
                        .fold(request, |request, (name, value)| {
                            request.header(*name, value)
                        })
                        .body(message.to_string())
                        .send()?;
                    let header =
                        |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
                    if response.status() == 429 {
                        std::thread::sleep(
                            Duration::from_secs(
                                header("retry-after")
                                    .and_then(|wait| wait.parse().ok())
                                    .unwrap_or(5),
                            )
                            .min(PATIENCE),
                        );
                        continue;
                    }
                    headers.extend(
                        header("mcp-session-id")
                            .filter(|_| message["method"] == "initialize")
                            .map(|id| ("mcp-session-id", id)),
                    );
                    ensure!(
                        response.status() != 401,
                        "{url} wants a token; put it in EVAL_TOKEN"
                    );
                    let (status, body) = (response.status(), response.text()?);
                    let reply = reply_in(&body).or_else(|| {
                        body.lines()
                            .find_map(|line| reply_in(line.strip_prefix("data:")?))
                    });
                    ensure!(
                        reply.is_some() || message.get("id").is_none(),
                        "{url} answered {status} with no reply: {body:.200}"
                    );
                    return Ok(reply.unwrap_or_default());
                }
                bail!("{url} keeps refusing calls as too many; lower --rate")
            }
        }
    }

    /// Fails only if the server could not be talked to. A call that it failed is an answer with an error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Answer> {
        let start = Instant::now();
        let reply = self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )?;
        let (millis, result) = (start.elapsed().as_secs_f64() * 1000.0, &reply["result"]);
        let blocks = result["content"].as_array().into_iter().flatten();
        let texts: Vec<_> = blocks
            .filter_map(|block| block["text"].as_str().or(block["uri"].as_str()))
            .collect();
        let (text, mut results) = (texts.join("\n"), Vec::new());
        let error = reply
            .get("error")
            .map(Value::to_string)
            .or((result["isError"] == true).then(|| text.clone()));
        let structured = result.get("structuredContent");
        structured
            .iter()
            .for_each(|structured| collect(structured, &mut results));
        if results.is_empty()
            && error.is_none()
            && !structured.is_some_and(|structured| structured["results"] == json!([]))
        {
            texts.iter().for_each(|text| read_text(text, &mut results));
        }
        Ok(Answer {
            results,
            error,
            bytes: text
                .len()
                .max(structured.map_or(0, |value| value.to_string().len())),
            millis,
            text,
        })
    }
}

/// Each outermost object that has a link is a result.
fn collect(value: &Value, results: &mut Vec<Found>) {
    let text = |key: &str| value[key].as_str().unwrap_or_default().to_owned();
    match (
        ["url", "contentUrl", "link", "uri", "href"]
            .into_iter()
            .map(text)
            .find(|url| !url.is_empty()),
        value,
    ) {
        (Some(url), _) => results.push(Found {
            url,
            title: text("title"),
            source: text("source"),
        }),
        (None, Value::Array(items)) => items.iter().for_each(|item| collect(item, results)),
        (None, Value::Object(fields)) => fields.values().for_each(|field| collect(field, results)),
        _ => {}
    }
}

fn read_text(text: &str, results: &mut Vec<Found>) {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:https?|docs)://[^\s<>"'`)\]]+"#).expect("it is valid"));
    let before = results.len();
    collect(&serde_json::from_str(text).unwrap_or_default(), results);
    if results.len() == before {
        results.extend(LINK.find_iter(text).map(|link| Found {
            url: link.as_str().trim_end_matches(['.', ',', ';', ':']).into(),
            ..Found::default()
        }));
    }
}
