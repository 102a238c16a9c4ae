//! Puts the library's progress and notices into words.

use crate::library::observer::{Notice, Observer, Progress, Task};
use crate::terminal::{self, count, print, warn};
use std::io;

/// Shows tasks as spinners, results on stdout, and problems on stderr.
pub struct Printer;

impl Observer for Printer {
    fn begin(&self, task: Task) -> Box<dyn Progress> {
        let label = match task {
            Task::Fetching(set) => format!("{set}: fetching"),
            Task::Indexing(set) => set.to_owned(),
        };
        Box::new(Spinner(terminal::progress(&label)))
    }

    fn notice(&self, notice: Notice) -> io::Result<()> {
        match notice {
            Notice::SkippedFile(reason) => warn(format_args!("skipped {reason}")),
            Notice::SkippedPackage(error) => warn(format_args!("skipped: {error:#}")),
            Notice::NotUpdated { source, error } => {
                warn(format_args!("{source} was not updated: {error:#}"));
            }
            Notice::PagesIndexed { set, summary } => {
                print(format_args!(
                    "{set}: {}, {}; {} and {} not found",
                    count(summary.pages, "page"),
                    count(summary.snippets, "snippet"),
                    count(summary.missing_snippets, "snippet"),
                    count(summary.missing_includes, "include"),
                ))?;
                if let Some(counts) = summary.skipped_by_reason() {
                    print(format_args!("{set}: files skipped: {counts}"))?;
                }
            }
            Notice::ApiIndexed { set, types } => {
                print(format_args!("{set}: {}", count(types, "type")))?;
            }
            Notice::UpToDate(set) => print(format_args!("{set}: up to date"))?,
            Notice::NeedsNetwork(source) => print(format_args!(
                "{source}: skipped, since it needs the network and --offline is on"
            ))?,
            Notice::NoSdk => print(format_args!(
                "sdk: no .NET SDK was found; set DOTNET_ROOT if one is installed"
            ))?,
        }
        Ok(())
    }
}

struct Spinner(indicatif::ProgressBar);

impl Progress for Spinner {
    fn advance(&self, total: usize) {
        self.0.set_length(total as u64);
        self.0.inc(1);
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
