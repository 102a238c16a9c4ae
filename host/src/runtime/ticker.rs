//! Advances the engine's epoch while calls run. A guest yields at each new epoch, so that one that never
//! waits can still be stopped, and holds up no other.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;
use wasmtime::Engine;

/// How long a guest computes before other calls get the thread.
const TIME_SLICE: Duration = Duration::from_millis(20);

/// The thread that advances the epoch.
pub struct Ticker {
    running_calls: Arc<AtomicUsize>,
    thread: Thread,
}

/// Counts a call as running until it is dropped.
pub struct RunningCall<'a>(&'a AtomicUsize);

impl Ticker {
    /// Starts the thread, which lasts as long as the process.
    pub fn start(engine: Engine) -> Self {
        let running_calls = Arc::new(AtomicUsize::new(0));
        let watched = running_calls.clone();
        let handle = thread::spawn(move || tick(&engine, &watched));
        Self {
            running_calls,
            thread: handle.thread().clone(),
        }
    }

    /// Keeps the epoch advancing until the result is dropped.
    pub fn begin_call(&self) -> RunningCall<'_> {
        let others = self.running_calls.fetch_add(1, Ordering::SeqCst);
        if others == 0 {
            self.thread.unpark();
        }
        RunningCall(&self.running_calls)
    }
}

impl Drop for RunningCall<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

fn tick(engine: &Engine, running_calls: &AtomicUsize) {
    loop {
        // Parked while nothing runs, so that an idle server never wakes the machine.
        if running_calls.load(Ordering::SeqCst) == 0 {
            thread::park();
        }
        thread::sleep(TIME_SLICE);
        engine.increment_epoch();
    }
}
