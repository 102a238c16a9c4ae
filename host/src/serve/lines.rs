//! MCP on standard input and output: one message a line, and nothing else on stdout.
//!
//! Two threads take turns to read. A lone call runs on the thread that read it, which spares it two changes
//! of core, while the other reads on. Calls that come meanwhile go to tokio's workers.

use super::cancel::{CancellableCalls, unless_cancelled};
use super::envelope::Envelope;
use super::signal::stop_signal;
use anyhow::Result;
use mcp::MAX_MESSAGE;
use std::io::{self, BufRead, Read, StdinLock, Write};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Handle;
use tokio::sync::{Notify, Semaphore};

const READING_THREADS: usize = 2;
/// The largest message, and `\r\n`.
const MAX_LINE: u64 = MAX_MESSAGE as u64 + 2;
/// How long calls have to end, and the client to read their replies, after a signal.
const STOP_GRACE: Duration = Duration::from_secs(5);

/// Answers lines side by side until stdin ends or a signal comes, and then finishes those under way. At most
/// `capacity` are in hand at once. An empty answer is not sent.
pub async fn serve<F>(
    capacity: usize,
    answer: impl Fn(Vec<u8>, Envelope) -> F + Send + Sync + 'static,
) -> Result<()>
where
    F: Future<Output = Vec<u8>> + Send + 'static,
{
    let stop = stop_signal(STOP_GRACE)?;
    let reader = Arc::new(Reader {
        answer,
        capacity,
        permits: Arc::new(Semaphore::new(capacity)),
        calls: Arc::default(),
        input_ended: Notify::new(),
        tokio: Handle::current(),
    });
    for _ in 0..READING_THREADS {
        let reader = reader.clone();
        std::thread::spawn(move || reader.run());
    }
    tokio::select! {
        () = reader.input_ended.notified() => {}
        () = stop => {}
    }
    // The permits are never given back, so no further call starts.
    let all_permits = reader.permits.acquire_many(capacity as u32).await?;
    all_permits.forget();
    Ok(())
}

/// What the reading threads share.
struct Reader<A> {
    answer: A,
    capacity: usize,
    /// One for each message that may be in hand.
    permits: Arc<Semaphore>,
    calls: Arc<CancellableCalls>,
    input_ended: Notify,
    tokio: Handle,
}

impl<A, F> Reader<A>
where
    A: Fn(Vec<u8>, Envelope) -> F,
    F: Future<Output = Vec<u8>> + Send + 'static,
{
    fn run(&self) {
        loop {
            let mut input = io::stdin().lock();
            let Some(line) = next_line(&mut input) else {
                self.input_ended.notify_one();
                return;
            };
            let Line::Message(line) = line else {
                send(mcp::rpc::too_large().to_string().into_bytes());
                continue;
            };
            if self.dispatch(line, input).is_break() {
                return;
            }
        }
    }

    /// `input` is held until the line's call is registered, so that its cancellation cannot come first.
    fn dispatch(&self, line: Vec<u8>, input: StdinLock) -> ControlFlow<()> {
        let envelope = Envelope::of(&line);
        if let Some(id) = envelope.cancels() {
            self.calls.cancel(&id.to_string());
            return ControlFlow::Continue(());
        }
        if line.trim_ascii().is_empty() {
            return ControlFlow::Continue(());
        }
        // The only client is ours, so it is made to wait and never turned away.
        let Ok(permit) = self.tokio.block_on(self.permits.clone().acquire_owned()) else {
            return ControlFlow::Break(());
        };
        let id = envelope.id.as_ref();
        let registration = id.map(|id| self.calls.register(id.to_string()));
        let reply = unless_cancelled(registration, (self.answer)(line, envelope));
        let call = async move {
            send(reply.await.unwrap_or_default());
            drop(permit);
        };
        let is_alone = self.permits.available_permits() + 1 == self.capacity;
        if is_alone {
            drop(input);
            self.tokio.block_on(call);
        } else {
            self.tokio.spawn(call);
        }
        ControlFlow::Continue(())
    }
}

#[derive(Debug, PartialEq)]
enum Line {
    /// With its line ending.
    Message(Vec<u8>),
    TooLong,
}

/// The next line; `None` when the input ends or fails. What is past the limit is never held.
fn next_line(input: &mut impl BufRead) -> Option<Line> {
    let mut line = Vec::new();
    let length = input.take(MAX_LINE).read_until(b'\n', &mut line).ok()?;
    if length == 0 {
        return None;
    }
    let is_whole = line.ends_with(b"\n");
    let message_length = if is_whole {
        line.trim_ascii_end().len()
    } else {
        length
    };
    if message_length <= MAX_MESSAGE {
        return Some(Line::Message(line));
    }
    if !is_whole {
        input.skip_until(b'\n').ok()?;
    }
    Some(Line::TooLong)
}

fn send(mut reply: Vec<u8>) {
    if reply.is_empty() {
        return;
    }
    reply.push(b'\n');
    // If the client has gone, stdin is about to end too.
    let _ = io::stdout().write_all(&reply);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_too_long_costs_only_itself() {
        let cases = [
            (MAX_MESSAGE, "\n", true),
            (MAX_MESSAGE, "\r\n", true),
            (MAX_MESSAGE + 1, "\n", false),
            (MAX_MESSAGE + 100, "\n", false),
        ];
        for (length, ending, fits) in cases {
            let text = format!("{}{ending}last", "x".repeat(length));
            let mut input = text.as_bytes();
            let first = next_line(&mut input).unwrap();
            assert_eq!(matches!(first, Line::Message(_)), fits, "{length}");
            assert_eq!(next_line(&mut input), Some(Line::Message(b"last".to_vec())));
            assert_eq!(next_line(&mut input), None);
        }
    }
}
