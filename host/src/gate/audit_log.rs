//! The audit log: one record a line, as JSON.

use crate::util::lock;
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

/// Where audit records are written.
pub struct AuditLog(Mutex<Box<dyn Write + Send>>);

impl AuditLog {
    /// A log at the end of a file, which is made if it is absent.
    pub fn append_to(path: &Path) -> Result<Self> {
        let opened = File::options().append(true).create(true).open(path);
        let file =
            opened.with_context(|| format!("cannot open the audit file {}", path.display()))?;
        Ok(Self(Mutex::new(Box::new(file))))
    }

    /// A log on standard error.
    pub fn stderr() -> Self {
        Self(Mutex::new(Box::new(io::stderr())))
    }

    /// Adds a record. A failure is reported on standard error, and does not fail the call.
    pub fn write(&self, entry: &str) {
        let line = format!("{entry}\n");
        if let Err(error) = lock(&self.0).write_all(line.as_bytes()) {
            // The record goes with the complaint, so that it is not lost.
            let _ = writeln!(
                io::stderr(),
                "cannot write the audit file: {error}\n{entry}"
            );
        }
    }
}
