//! Looks through a folder that is to be added, before anything in it is read.

use super::time;
use indexer::{has_extension, is_built_page, is_written_page};
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

const BINARY_EXTENSIONS: [&str; 2] = ["dll", "nupkg"];

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> {
    let is_wanted =
        |entry: &DirEntry| !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"));
    WalkDir::new(folder)
        .into_iter()
        .filter_entry(is_wanted)
        .flatten()
}

/// Whether a path is assemblies, packages or their XML rather than pages. A package's folder has a
/// README and a docs folder may have samples, so the more numerous kind decides.
pub fn is_api(path: &Path) -> bool {
    if path.is_file() {
        return true;
    }
    let mut pages = 0;
    let mut binaries = 0;
    // Samples leave build output and XML beside pages, so these count only where there are no pages.
    let mut has_output_or_xml = false;
    let mut has_built_pages = false;
    for entry in entries(path) {
        let file = entry.path();
        let is_binary = has_extension(file, &BINARY_EXTENSIONS);
        if is_written_page(file) {
            pages += 1;
        } else if is_built_page(file) {
            has_built_pages = true;
        } else if is_binary && !is_build_output(file, path) {
            binaries += 1;
        } else if is_binary || has_extension(file, &["xml"]) {
            has_output_or_xml = true;
        }
    }
    if pages == 0 {
        return binaries > 0 || (has_output_or_xml && !has_built_pages);
    }
    binaries >= pages
}

fn is_build_output(file: &Path, root: &Path) -> bool {
    let Ok(inner) = file.strip_prefix(root) else {
        return false;
    };
    inner.iter().any(|part| part == "bin" || part == "obj")
}

/// When the newest page under a folder was changed, in seconds since 1970.
pub fn newest_page_date(folder: &Path) -> i64 {
    let newest = entries(folder)
        .filter(|entry| is_written_page(entry.path()) || is_built_page(entry.path()))
        .filter_map(|entry| entry.metadata().ok()?.modified().ok())
        .max();
    time::seconds(newest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_more_numerous_kind_decides() {
        let cases = [
            ("", false),
            ("a.md", false),
            ("README.md lib/a.dll", true),
            ("a.md b.md sample.dll", false),
            ("a.md bin/a.dll obj/a.dll a.xml", false),
            ("a.md node_modules/a.dll", false),
            ("bin/a.dll", true),
            ("a.xml", true),
            ("a.mdx b.mdx sample.dll", false),
            ("index.html sitemap.xml", false),
            ("license.html lib/a.dll", true),
        ];
        for (files, expected) in cases {
            let folder = tempfile::tempdir().unwrap();
            for file in files.split_whitespace() {
                let path = folder.path().join(file);
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, "").unwrap();
            }
            assert_eq!(is_api(folder.path()), expected, "{files}");
        }
    }
}
