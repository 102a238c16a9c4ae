//! Lets one message cancel the call that another began.

use crate::util::lock;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use tokio::sync::Notify;

/// The calls that can be cancelled, by a key that only their own client can name.
#[derive(Default)]
pub struct CancellableCalls {
    /// A client may give several calls one id, and each has its own signal.
    signals: Mutex<HashMap<String, Vec<Arc<Notify>>>>,
}

/// A call's entry, which is removed when this is dropped.
pub struct Registration {
    calls: Arc<CancellableCalls>,
    key: String,
    signal: Arc<Notify>,
}

impl CancellableCalls {
    /// Lets `key` cancel the call that is given the result.
    pub fn register(self: &Arc<Self>, key: String) -> Registration {
        let signal = Arc::new(Notify::new());
        lock(&self.signals)
            .entry(key.clone())
            .or_default()
            .push(signal.clone());
        Registration {
            calls: self.clone(),
            key,
            signal,
        }
    }

    /// Cancels every call with this key, even one that has yet to start. It does nothing if they have ended.
    pub fn cancel(&self, key: &str) {
        let signals = lock(&self.signals);
        for signal in signals.get(key).into_iter().flatten() {
            signal.notify_one();
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut signals = lock(&self.calls.signals);
        if let Some(shared) = signals.get_mut(&self.key) {
            shared.retain(|signal| !Arc::ptr_eq(signal, &self.signal));
            if shared.is_empty() {
                signals.remove(&self.key);
            }
        }
    }
}

/// The call's result; `None` if it was cancelled first.
pub async fn unless_cancelled<T>(
    registration: Option<Registration>,
    call: impl Future<Output = T>,
) -> Option<T> {
    let Some(registration) = registration else {
        return Some(call.await);
    };
    tokio::select! {
        biased;
        () = registration.signal.notified() => None,
        value = call => Some(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn calls_that_share_a_key_can_be_cancelled_after_one_has_ended() {
        let calls = Arc::new(CancellableCalls::default());
        let [first, ended, last] = ["1"; 3].map(|key| calls.register(key.into()));
        drop(ended);
        calls.cancel("1");
        for running in [first, last] {
            assert_eq!(unless_cancelled(Some(running), async { 7 }).await, None);
        }
        assert!(lock(&calls.signals).is_empty());
    }

    #[tokio::test]
    async fn only_its_own_key_cancels_a_call() {
        let calls = Arc::new(CancellableCalls::default());
        for (key, expected) in [("own", None), ("other", Some(7))] {
            let registration = calls.register("own".into());
            calls.cancel(key);
            let result = unless_cancelled(Some(registration), async { 7 }).await;
            assert_eq!(result, expected);
            assert!(lock(&calls.signals).is_empty());
        }
    }
}
