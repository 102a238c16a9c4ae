//! Reads and writes the bodies of HTTP messages. Each wait has a deadline, since the other end may stall or vanish.

use std::time::Duration;
use wasi::clocks::monotonic_clock::{self, Instant};
use wasi::http::types::{IncomingBody, OutgoingBody};
use wasi::io::poll::{Pollable, poll};
use wasi::io::streams::StreamError;

/// The most bytes of a body that are asked for at once.
const READ_SIZE: usize = 1 << 20;

/// Why a body did not get through.
pub enum Fault {
    Late,
    Broken,
}

impl From<StreamError> for Fault {
    fn from(_: StreamError) -> Self {
        Self::Broken
    }
}

/// The deadline that is this far off.
pub fn deadline_in(time: Duration) -> Instant {
    monotonic_clock::now() + time.as_nanos() as u64
}

/// A whole body or, if it is larger than `limit`, one byte more than that.
pub fn read(body: &IncomingBody, limit: usize, deadline: Instant) -> Result<Vec<u8>, Fault> {
    let stream = body.stream().map_err(|()| Fault::Broken)?;
    let mut bytes = Vec::new();
    while bytes.len() <= limit {
        let wanted = READ_SIZE.min(limit + 1 - bytes.len());
        match stream.read(wanted as u64) {
            // Not `wait`, since jco calls an empty stream ready until it is polled.
            Ok(chunk) if chunk.is_empty() => poll_until(&stream.subscribe(), deadline)?,
            Ok(chunk) => bytes.extend(chunk),
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(_)) => return Err(Fault::Broken),
        }
    }
    Ok(bytes)
}

/// Writes a whole body. An edge runtime takes it only as fast as the other end does, so this too has a deadline.
pub fn write(body: &OutgoingBody, mut bytes: &[u8], deadline: Instant) -> Result<(), Fault> {
    if bytes.is_empty() {
        return Ok(());
    }
    let stream = body.write().map_err(|()| Fault::Broken)?;
    while !bytes.is_empty() {
        wait(&stream.subscribe(), deadline)?;
        let room = stream.check_write()?.min(bytes.len() as u64);
        let (chunk, rest) = bytes.split_at(room as usize);
        stream.write(chunk)?;
        bytes = rest;
    }
    stream.flush()?;
    wait(&stream.subscribe(), deadline)
}

/// Waits for an event. One that has already happened needs no timer.
pub fn wait(event: &Pollable, deadline: Instant) -> Result<(), Fault> {
    if event.ready() {
        return Ok(());
    }
    poll_until(event, deadline)
}

fn poll_until(event: &Pollable, deadline: Instant) -> Result<(), Fault> {
    /// The event's place in the list that is polled.
    const EVENT: u32 = 0;
    let timer = monotonic_clock::subscribe_instant(deadline);
    let ready = poll(&[event, &timer]);
    if ready.contains(&EVENT) {
        Ok(())
    } else {
        Err(Fault::Late)
    }
}
