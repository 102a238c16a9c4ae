//! Remembers what one project's reading found, for the others that share the file or package.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

/// Results by key, shared between threads.
pub struct Memo<K, V>(RwLock<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// The result for a key. No lock is held while it is made, so two threads may both make it.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let results = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = results.get(&key) {
            return known.clone();
        }
        drop(results);
        let made = make();
        let mut results = self.0.write().unwrap_or_else(PoisonError::into_inner);
        results.insert(key, made.clone());
        made
    }
}
