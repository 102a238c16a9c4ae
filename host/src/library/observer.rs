//! How long work on the library reports to whoever is watching it.

use std::io;

/// Is told of work as it goes, and chooses the words for it.
pub trait Observer {
    /// A task has begun. It has ended, well or not, when the result is dropped.
    fn begin(&self, task: Task) -> Box<dyn Progress>;

    /// Something has happened that the user should know. An error stops the work.
    fn notice(&self, notice: Notice) -> io::Result<()>;
}

/// A task that is running. Its steps may finish on several threads.
pub trait Progress: Sync {
    /// One more of `total` steps is done.
    fn advance(&self, total: usize);
}

/// Work that may take a while.
pub enum Task<'a> {
    /// Getting the repository of the set with this name.
    Fetching(&'a str),
    /// Reading the pages or assemblies of the set with this name.
    Indexing(&'a str),
}

/// An outcome that does not end the command.
pub enum Notice<'a> {
    /// A file was passed over. The text names it and gives the reason.
    SkippedFile(&'a str),
    /// One of several packages could not be read.
    SkippedPackage(&'a anyhow::Error),
    /// A folder of pages was read.
    PagesIndexed {
        /// The set's name.
        set: &'a str,
        /// What was found.
        summary: &'a indexer::Summary,
    },
    /// A package's API was read.
    ApiIndexed {
        /// The set's name.
        set: &'a str,
        /// How many types it has.
        types: u32,
    },
    /// The set with this name already matches its source.
    UpToDate(&'a str),
    /// The source with this name is remote, and the program is offline.
    NeedsNetwork(&'a str),
    /// A source could not be fetched or indexed, so its set stays as it is.
    NotUpdated {
        /// The source's name.
        source: &'a str,
        /// What went wrong.
        error: &'a anyhow::Error,
    },
    /// No reference pack is installed.
    NoSdk,
}
