//! Temporary folders for unit tests.

use crate::folder::Folder;
use crate::summary::Summary;
use std::fs;
use std::path::Path;

/// The base URL of a public site. Nothing is ever fetched from it.
pub const LEARN: &str = "https://learn.microsoft.com/en-us/dotnet/";
/// The base URL of a team's own site.
pub const TEAM: &str = "https://docs.example/";

pub struct Fixture {
    root: tempfile::TempDir,
    pub folder: Folder,
}

impl Fixture {
    /// A folder with these paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let folder = Folder::list(root.path(), &mut Summary::default()).unwrap();
        Self { root, folder }
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }
}
