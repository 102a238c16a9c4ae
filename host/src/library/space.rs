//! How much of the disk the data folder takes.

use std::path::Path;
use walkdir::WalkDir;

/// The data folder's subfolders, and what a user is told that each holds.
pub const PARTS: [(&str, &str); 4] = [
    ("sets", "sets"),
    ("git", "checkouts"),
    ("packages", "projects' references"),
    ("feed", "downloaded packages"),
];

/// The length of all the files under a folder. Links are not followed.
pub fn taken_by(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| file.metadata().ok())
        .map(|file| file.len())
        .sum()
}
