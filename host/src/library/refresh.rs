//! Keeps the library fresh while a server runs, on threads that no call waits for.
//!
//! Both kinds of work end by changing the manifest, which every server on the library follows. Where several
//! run, the first to come does the work.

use super::folders;
use super::manifest::{Recipe, Stored};
use super::observer::{Notice, Observer, Progress, Task};
use super::store::Store;
use super::sync::Syncer;
use crate::files::{modified, write_atomically};
use crate::memory;
use crate::options::Config;
use anyhow::{Result, anyhow};
use std::collections::HashMap;
use std::fmt::Arguments;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

const CHECK_FOLDERS_EVERY: Duration = Duration::from_secs(1);
/// A folder rests for this many times as long as it took to look through, for each folder that is followed. So
/// however many and however large they are, looking takes a small share of one core.
const REST_AFTER_LOOKING: u32 = 30;
/// A folder rests for this many times as long as it took to index, in case some file never stops changing.
const REST_AFTER_INDEXING: u32 = 2;
const CHECK_CLOCK_EVERY: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
/// This file's time is that of the last refresh of the synced sources.
const LAST_REFRESH: &str = "refreshed";

/// Starts to follow the added folders and, with `refresh_hours`, the synced sources. It is called on the tokio
/// runtime. Problems go to `warn`.
pub fn start(config: &Config, warn: fn(Arguments)) {
    let store = Store::new(&config.data_dir);
    thread::spawn(move || watch_folders(&store, &Background(warn)));

    let Some(hours) = config.options.refresh_hours else {
        return;
    };
    let store = Store::new(&config.data_dir);
    let syncer = Syncer::new(config);
    let runtime = tokio::runtime::Handle::current();
    thread::spawn(move || {
        let _context = runtime.enter();
        refresh_sources(&store, &syncer, HOUR * hours, &Background(warn));
    });
}

/// Reports problems and nothing else, since stdout may be the protocol's.
struct Background(fn(Arguments));

impl Background {
    /// Does some work on `what`. Neither an error nor a panic ends the thread.
    fn attempt(&self, what: &str, work: impl FnOnce() -> Result<()>) -> bool {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        memory::release_freed();
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("the indexer failed on it")));
        if let Err(error) = &outcome {
            self.not_updated(what, error);
        }
        outcome.is_ok()
    }

    fn not_updated(&self, what: &str, error: &anyhow::Error) {
        (self.0)(format_args!("{what} was not updated: {error:#}"));
    }
}

impl Observer for Background {
    fn begin(&self, _: Task) -> Box<dyn Progress> {
        Box::new(Unseen)
    }

    fn notice(&self, notice: Notice) -> io::Result<()> {
        match notice {
            Notice::SkippedFile(reason) => (self.0)(format_args!("skipped {reason}")),
            Notice::NotUpdated { source, error } => self.not_updated(source, error),
            _ => {}
        }
        Ok(())
    }
}

struct Unseen;

impl Progress for Unseen {
    fn advance(&self, _: usize) {}
}

/// What is remembered of a folder from one look to the next.
#[derive(Default)]
struct Watched {
    rests_until: Option<Instant>,
    /// The folder's stamp when it could not be indexed. It is not tried again until it changes.
    failed_at: Option<u32>,
}

fn watch_folders(store: &Store, observer: &Background) {
    let mut watched: HashMap<String, Watched> = HashMap::new();
    loop {
        thread::sleep(CHECK_FOLDERS_EVERY);
        // Replies name a manifest that cannot be read.
        let mut sets = store.sets().unwrap_or_default();
        sets.retain(|stored| matches!(stored.recipe, Some(Recipe::Folder { .. })));
        let rest_factor = REST_AFTER_LOOKING * sets.len() as u32;
        for stored in sets {
            let folder = watched.entry(stored.set.name.clone()).or_default();
            folder.check(store, &stored, rest_factor, observer);
        }
    }
}

impl Watched {
    fn check(&mut self, store: &Store, old: &Stored, rest_factor: u32, observer: &Background) {
        let Some(Recipe::Folder {
            content,
            base_url,
            stamp,
        }) = &old.recipe
        else {
            return;
        };
        let root = Path::new(&old.source);
        let started = Instant::now();
        // The set of a folder that has gone stays as it is, since its drive may come back.
        if self.rests_until.is_some_and(|time| started < time) || !root.is_dir() {
            return;
        }
        let current = folders::stamp(store, root);
        let mut rest = started.elapsed() * rest_factor;
        if current != *stamp && Some(current) != self.failed_at {
            let name = &old.set.name;
            let has_worked = observer.attempt(name, || {
                let _lock = store.lock("rebuild.lock")?;
                if store.find(name)?.as_ref() != Some(old) {
                    return Ok(());
                }
                let base_url = base_url.as_deref();
                let built = folders::build(store, root, name.clone(), content, base_url, observer)?;
                store.renew(old, built)
            });
            self.failed_at = (!has_worked).then_some(current);
            rest = rest.max(started.elapsed() * REST_AFTER_INDEXING);
        }
        self.rests_until = Some(Instant::now() + rest);
    }
}

fn refresh_sources(store: &Store, syncer: &Syncer, interval: Duration, observer: &Background) {
    loop {
        let has_worked = observer.attempt("the library", || {
            let _lock = store.lock("refresh.lock")?;
            let marker = store.folder().join(LAST_REFRESH);
            let age = modified(&marker).and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age < interval) {
                return Ok(());
            }
            // A source that fails has been reported, and waits for the next refresh like the rest.
            syncer.refresh(observer)?;
            write_atomically(&marker, b"")
        });
        thread::sleep(if has_worked {
            CHECK_CLOCK_EVERY
        } else {
            interval
        });
    }
}
