//! Tells whether the files that a workspace was read from have changed.

use crate::files::modified;
use crate::util::lock;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

/// After a check, the next is due in this many times what it took. So a small project is checked at every
/// look-up, and a large one spends a twentieth of its time on checks at most.
const REST_FACTOR: u32 = 20;

/// Files and folders, with the times that they had when they were read.
pub struct Inputs {
    files: Vec<PathBuf>,
    /// `None` for a file that was absent.
    times: Vec<Option<SystemTime>>,
    changed_while_read: bool,
    due_at: Mutex<Instant>,
}

impl Inputs {
    /// Notes the times of files whose reading began at `started`.
    pub fn new(files: Vec<PathBuf>, started: SystemTime) -> Self {
        let noted_at = Instant::now();
        let times: Vec<_> = files.par_iter().map(|file| modified(file)).collect();
        let now = SystemTime::now();
        // A time in the future is a wrong clock, and would otherwise cause a reload at every check.
        let is_since = |time: &SystemTime| started < *time && *time <= now;
        Self {
            changed_while_read: times.iter().flatten().any(is_since),
            files,
            times,
            due_at: Mutex::new(next_due(noted_at)),
        }
    }

    /// Whether a check can be afforded now.
    pub fn is_due(&self) -> bool {
        *lock(&self.due_at) <= Instant::now()
    }

    /// Whether any file has been changed, made or removed.
    pub fn have_changed(&self) -> bool {
        let started = Instant::now();
        let mut files = self.files.iter().zip(&self.times);
        let has_changed = files.any(|(file, time)| modified(file) != *time);
        *lock(&self.due_at) = next_due(started);
        has_changed || self.changed_while_read
    }
}

fn next_due(check_started: Instant) -> Instant {
    Instant::now() + check_started.elapsed() * REST_FACTOR
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn a_file_that_appears_or_is_written_during_the_reading_is_a_change() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("project.assets.json");
        let inputs = Inputs::new(vec![file.clone()], SystemTime::now());
        assert!(!inputs.have_changed());
        std::fs::write(&file, "{}").unwrap();
        assert!(inputs.have_changed());

        let an_hour_ago = SystemTime::now() - Duration::from_secs(3600);
        assert!(Inputs::new(vec![file], an_hour_ago).have_changed());
    }
}
