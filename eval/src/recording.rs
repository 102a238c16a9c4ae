//! Stands between the host and Learn to record its replies, and later plays them back with no network.

use crate::queries::read_text;
use crate::web::{self, Reply, Seen};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

/// One request at a time, with this pause after each.
const PAUSE: Duration = Duration::from_millis(300);
const KEPT_HEADERS: [&str; 3] = ["content-type", "location", "retry-after"];

/// One line of a recording.
#[derive(Serialize, Deserialize)]
struct Recorded {
    target: String,
    #[serde(flatten)]
    reply: Reply,
}

/// A recording's replies, by their requests' targets.
fn read(path: &Path) -> Result<HashMap<String, Reply>> {
    let mut replies = HashMap::new();
    for (number, line) in (1..).zip(read_text(path)?.lines()) {
        if line.trim().is_empty() {
            continue;
        }
        let recorded: Recorded = serde_json::from_str(line)
            .with_context(|| format!("{}, line {number}", path.display()))?;
        replies.insert(recorded.target, recorded.reply);
    }
    Ok(replies)
}

/// Serves a recording, and returns its URL.
/// A request that was never recorded fails, so the host falls back and the run says so.
pub fn replay(path: &Path) -> Result<String> {
    let replies = read(path)?;
    let url = web::serve(move |request| match replies.get(&request.target) {
        Some(reply) => reply.clone(),
        None => Reply::new(404, "text/plain", "not recorded"),
    })?;
    Ok(url)
}

/// Serves `learn` while it adds to a recording, and returns its URL.
/// What the file already has is not asked for again, so a run that was stopped can be resumed.
pub fn record(path: &Path, learn: &str) -> Result<String> {
    let is_offline = std::env::var("DOTNET_DOCS_OFFLINE")
        .is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"));
    ensure!(
        !is_offline || web::is_loopback(learn),
        "--record contacts {learn}, and DOTNET_DOCS_OFFLINE forbids that"
    );
    let file = File::options()
        .append(true)
        .create(true)
        .open(path)
        .with_context(|| format!("cannot write {}", path.display()))?;
    let replies = read(path)?;
    let recorder = Recorder {
        file: Mutex::new(file),
        client: web::client(learn)?,
        learn: learn.trim_end_matches('/').to_owned(),
    };
    let url = web::serve(move |request| {
        if let Some(reply) = replies.get(&request.target) {
            return reply.clone();
        }
        recorder
            .forward(request)
            .unwrap_or_else(|error| Reply::new(502, "text/plain", error))
    })?;
    Ok(url)
}

struct Recorder {
    /// Its lock also keeps requests to one at a time.
    file: Mutex<File>,
    client: reqwest::blocking::Client,
    learn: String,
}

impl Recorder {
    fn forward(&self, request: &Seen) -> Result<Reply> {
        let mut file = self.file.lock().expect("no holder panics");
        let accept = request.header("accept");
        let url = format!("{}{}", self.learn, request.target);
        let response = self.client.get(url).header("accept", accept).send();
        std::thread::sleep(PAUSE);
        let response = response?;

        let mut headers = Vec::new();
        for name in KEPT_HEADERS {
            if let Some(value) = response.headers().get(name)
                && let Ok(value) = value.to_str()
            {
                headers.push((name.to_owned(), value.to_owned()));
            }
        }
        let reply = Reply {
            status: response.status().as_u16(),
            headers,
            body: response.text()?,
        };
        if is_worth_keeping(&reply, accept) {
            let recorded = Recorded {
                target: request.target.clone(),
                reply: reply.clone(),
            };
            writeln!(file, "{}", serde_json::to_string(&recorded)?)?;
        }
        Ok(reply)
    }
}

/// A passing failure or a sign-in page is left out, so that the next run asks again.
fn is_worth_keeping(reply: &Reply, accept: &str) -> bool {
    match reply.status {
        401 | 403 | 429 | 500.. => false,
        200 if accept.contains("json") => reply.body.contains("\"results\""),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_learns_lasting_answers_are_kept() {
        for (status, accept, body, expected) in [
            (200, "application/json", r#"{"results":[]}"#, true),
            (200, "text/markdown", "# A", true),
            (404, "application/json", "", true),
            (200, "application/json", "<h1>Sign in</h1>", false),
            (429, "text/markdown", "", false),
            (503, "text/markdown", "", false),
        ] {
            let reply = Reply::new(status, accept, body);
            assert_eq!(
                is_worth_keeping(&reply, accept),
                expected,
                "{status} {body}"
            );
        }
    }
}
