//! The errors that stop indexing. A single file that cannot be read is skipped instead.

use std::path::PathBuf;

/// Why no index was made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The folder could not be opened.
    #[error("cannot read {path}: {1}", path = .0.display())]
    Read(PathBuf, std::io::Error),
    /// The folder lacks the content folder of this name.
    #[error("{path} has no folder `{1}`; --content names a folder inside it", path = .0.display())]
    NoContent(PathBuf, String),
    /// No file in the content folder is a page.
    #[error("{} has no pages in Markdown, MDX, reStructuredText, HTML or llms.txt", .0.display())]
    NoPages(PathBuf),
    /// The guide's topic with this title lacks one of its opening lines.
    #[error("guide topic `{0}` must start with a `Learn:` line and a `Keywords:` line")]
    Topic(String),
}
