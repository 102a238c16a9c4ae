//! What is learnt of one project, whichever of its files it is read from.

use std::path::PathBuf;

/// A project's target frameworks and packages.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// Target frameworks, such as `net8.0`.
    pub frameworks: Vec<String>,
    /// An id may come more than once, and then the first counts.
    pub packages: Vec<Reference>,
}

/// A package that a project uses.
#[derive(Debug)]
pub struct Reference {
    /// The package's id, in lower case.
    pub id: String,
    /// The version that was restored, or that would be.
    pub version: String,
    /// Where it was restored to, if it was.
    pub folder: Option<PathBuf>,
    /// The framework whose assemblies the project compiles against, if that is known.
    pub framework: Option<String>,
}
