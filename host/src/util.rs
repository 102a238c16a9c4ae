//! Two operations whose failure is handled the same way everywhere: locking, and drawing random bytes.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex. Nothing under these locks is left half changed by a panic, so a poisoned one is still good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Bytes from the system's generator, which are fit for keys.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}
