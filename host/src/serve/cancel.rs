//! Lets one message cancel the call that another began.

use crate::util::lock;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use tokio::sync::Notify;

/// The calls that can be cancelled, by a key that only their own client can name.
#[derive(Default)]
pub struct CancellableCalls {
    signals: Mutex<HashMap<String, Arc<Notify>>>,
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
        lock(&self.signals).insert(key.clone(), signal.clone());
        Registration {
            calls: self.clone(),
            key,
            signal,
        }
    }

    /// Cancels a call, even one that has yet to start. It does nothing if the call has ended.
    pub fn cancel(&self, key: &str) {
        if let Some(signal) = lock(&self.signals).get(key) {
            signal.notify_one();
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&self.calls.signals).remove(&self.key);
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
