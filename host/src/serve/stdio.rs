//! MCP on standard input and output: one message a line, and nothing else on stdout.

use super::{Cancellable, Envelope, Service, places, stop_signal, unless_cancelled};
use crate::options::Config;
use anyhow::Result;
use mcp::MAX_MESSAGE;
use std::io::{BufRead, Read, Write};
use std::sync::Arc;
use tokio::sync::{Notify, Semaphore};

pub async fn run(mut config: Config) -> Result<()> {
    config.load_catalog()?;
    let service = Service::start(&config, false).await?;
    let gate = service.runtime.gate.clone();
    let answer = move |line: Vec<u8>, envelope: Envelope| {
        let service = service.clone();
        async move {
            let reply = service
                .run(
                    "local",
                    envelope.params.name.clone(),
                    service.runtime.message(&line),
                )
                .await;
            reply.unwrap_or_else(|fault| {
                envelope.error(mcp::rpc::INTERNAL_ERROR, &fault.to_string())
            })
        }
    };
    serve(places(&config), answer).await?;
    gate.flush().await;
    Ok(())
}

/// The next line, or `None` in its place if it is too long. What is past the limit is never held.
fn next_line(input: &mut impl BufRead) -> Option<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input
        .take(MAX_MESSAGE as u64 + 2)
        .read_until(b'\n', &mut line)
        .ok()?
        == 0
    {
        return None;
    }
    if line.trim_ascii_end().len() <= MAX_MESSAGE
        && (line.ends_with(b"\n") || line.len() <= MAX_MESSAGE)
    {
        return Some(Some(line));
    } else if !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    Some(None)
}

fn send(mut reply: Vec<u8>) {
    if !reply.is_empty() {
        reply.push(b'\n');
        // If the client has gone, stdin is about to end too.
        let _ = std::io::stdout().write_all(&reply);
    }
}

/// Answers lines side by side until stdin ends or a signal comes, and then finishes those under way.
pub(super) async fn serve<F>(
    places: usize,
    answer: impl Fn(Vec<u8>, Envelope) -> F + Send + Sync + 'static,
) -> Result<()>
where
    F: Future<Output = Vec<u8>> + Send + 'static,
{
    let (stop, free) = (stop_signal()?, Arc::new(Semaphore::new(places)));
    let (ended, waiting, calls) = (
        Arc::new(Notify::new()),
        free.clone(),
        Arc::new(Cancellable::default()),
    );
    let (tokio, end) = (tokio::runtime::Handle::current(), ended.clone());
    let read = Arc::new(move || {
        loop {
            // Held until the line's call is registered, so that its cancellation cannot come first.
            let mut input = std::io::stdin().lock();
            let Some(line) = next_line(&mut input) else {
                return end.notify_one();
            };
            let Some(line) = line else {
                send(mcp::rpc::too_large().to_string().into());
                continue;
            };
            let envelope = Envelope::of(&line);
            if let Some(id) = envelope.cancels() {
                calls.cancel(&id.to_string());
            } else if !line.trim_ascii().is_empty() {
                // The only client is ours, so it is made to wait and never turned away.
                let Ok(place) = tokio.block_on(waiting.clone().acquire_owned()) else {
                    return;
                };
                let registered = envelope
                    .id
                    .as_ref()
                    .map(|id| calls.register(id.to_string()));
                let reply = unless_cancelled(registered, answer(line, envelope));
                let call = async move {
                    send(reply.await.unwrap_or_default());
                    drop(place);
                };
                if waiting.available_permits() + 1 == places {
                    drop(input);
                    tokio.block_on(call);
                } else {
                    tokio.spawn(call);
                }
            }
        }
    });
    // A lone call runs on the thread that read it, which spares it two changes of core. The other reads on.
    for read in [read.clone(), read] {
        std::thread::spawn(move || read());
    }
    tokio::select! {
        () = ended.notified() => {}
        () = stop => {}
    }
    free.acquire_many(places as u32).await?.forget();
    Ok(())
}
