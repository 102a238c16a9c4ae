//! Stands between the host and Learn to record its replies, and later plays them back with no network.

use crate::web::{self, Reply, Request};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

/// One request at a time, with this pause after each.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Serialize, Deserialize)]
struct Recorded {
    target: String,
    #[serde(flatten)]
    reply: Reply,
}

fn target(request: &Request) -> &str {
    &request.url[url::Position::BeforePath..]
}

fn read(path: &Path) -> Result<HashMap<String, Reply>> {
    let entry = |(number, line): (usize, &str)| {
        let recorded: Recorded = serde_json::from_str(line)
            .with_context(|| format!("{}, line {}", path.display(), number + 1))?;
        Ok((recorded.target, recorded.reply))
    };
    crate::queries::read_text(path)?
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
        .map(entry)
        .collect()
}

/// A request that was never recorded fails, so the host falls back and the run says so.
pub fn replay(path: &Path) -> Result<String> {
    let replies = read(path)?;
    web::serve(move |request| {
        replies.get(target(request)).cloned().unwrap_or(Reply::new(
            404,
            "text/plain",
            "not recorded",
        ))
    })
}

/// What the file already has is not asked for again, so a run that was stopped can be resumed.
pub fn record(path: &Path, learn: &str) -> Result<String> {
    let is_offline = std::env::var("DOTNET_DOCS_OFFLINE")
        .is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"));
    ensure!(
        !is_offline || web::is_loopback(learn),
        "--record contacts {learn}, and DOTNET_DOCS_OFFLINE forbids that"
    );
    let file = std::fs::File::options()
        .append(true)
        .create(true)
        .open(path)
        .with_context(|| format!("cannot write {}", path.display()))?;
    let (replies, file, client, learn) = (
        read(path)?,
        Mutex::new(file),
        web::client(learn)?,
        learn.trim_end_matches('/').to_owned(),
    );
    let forward = move |request: &Request| {
        let mut file = file.lock().expect("no holder panics");
        let response = client
            .get(format!("{learn}{}", target(request)))
            .header("accept", &request.accept)
            .send();
        std::thread::sleep(PAUSE);
        let response = response?;
        let header = |name: &str| {
            Some((
                name.to_owned(),
                response.headers().get(name)?.to_str().ok()?.to_owned(),
            ))
        };
        let headers = ["content-type", "location", "retry-after"]
            .into_iter()
            .filter_map(header)
            .collect();
        let reply = Reply {
            status: response.status().as_u16(),
            headers,
            body: response.text()?,
        };
        let is_sign_in = reply.status == 200
            && request.accept.contains("json")
            && !reply.body.contains("\"results\"");
        if reply.status < 500 && !matches!(reply.status, 401 | 403 | 429) && !is_sign_in {
            writeln!(
                file,
                "{}",
                serde_json::to_string(&Recorded {
                    target: target(request).into(),
                    reply: reply.clone()
                })?
            )?;
        }
        anyhow::Ok(reply)
    };
    web::serve(move |request| {
        replies
            .get(target(request))
            .cloned()
            .map_or_else(|| forward(request), Ok)
            .unwrap_or_else(|error| Reply::new(502, "text/plain", error))
    })
}
