//! The inner crates' [`Platform`], on WASI and the `gate` import.

use crate::dotnet_docs::server::gate;
use crate::network;
use mcp::audit::Record;
use mcp::platform::{Incoming, NetError, Outgoing, Platform};
use std::time::Duration;
use wasi::clocks::{monotonic_clock, wall_clock};
use wasi::random::random;

/// The most that WASI takes in one blocking write.
const MAX_WRITE: usize = 4096;

pub struct Wasi {
    /// There is no host to keep audit records.
    pub logs_records: bool,
}

impl Platform for Wasi {
    fn send(&self, requests: Vec<Outgoing>, limit: Duration) -> Vec<Result<Incoming, NetError>> {
        network::send(&requests, limit)
    }

    fn now(&self) -> Duration {
        let now = wall_clock::now();
        Duration::new(now.seconds, now.nanoseconds)
    }

    fn ticks(&self) -> Duration {
        Duration::from_nanos(monotonic_clock::now())
    }

    fn random(&self) -> u64 {
        random::get_random_u64()
    }

    fn admit(&self, caller: &str) -> u32 {
        gate::admit(caller)
    }

    fn record(&self, record: &Record) {
        if !self.logs_records {
            gate::record(&record.to_json());
        } else if !record.is_provisional() {
            log(&record.to_json());
        }
    }
}

/// Writes a line to stderr.
pub fn log(line: &str) {
    let stderr = wasi::cli::stderr::get_stderr();
    let line = format!("{line}\n");
    let mut chunks = line.as_bytes().chunks(MAX_WRITE);
    // There is nowhere else to report that stderr is closed.
    let _ = chunks.try_for_each(|chunk| stderr.blocking_write_and_flush(chunk));
}
