//! Makes a set from a folder of Markdown.

use super::observer::{Notice, Observer, Task};
use super::store::Built;
use super::{contents, git};
use crate::options::web_url;
use anyhow::Result;
use index::dotnet::urls;
use index::format::manifest::{Kind, Set};
use std::path::Path;

/// Indexes the pages in `content`, a folder inside `root`. `published_at` is their URL, if they have one.
pub fn build(
    root: &Path,
    name: String,
    content: &str,
    published_at: Option<&str>,
    observer: &dyn Observer,
) -> Result<Built> {
    let base_url = base_url(&name, published_at)?;
    let progress = observer.begin(Task::Indexing(&name));
    let (file, summary) =
        indexer::index_folder(root, content, &base_url, &|total| progress.advance(total))?;
    drop(progress);
    for skipped in &summary.skipped {
        observer.notice(Notice::SkippedFile(skipped))?;
    }
    observer.notice(Notice::PagesIndexed {
        set: &name,
        summary: &summary,
    })?;

    // A checkout's files are as new as the clone, so its commit tells its age.
    let commit = git::head(root);
    let date = match &commit {
        Some(commit) => commit.date,
        None => contents::newest_page_date(root),
    };
    let revision = commit.map(|commit| commit.id).unwrap_or_default();
    let set = Set {
        name,
        kind: Kind::Pages,
        private: !urls::is_public(&base_url),
        base_url,
        date,
        items: summary.pages,
        ..Set::default()
    };
    let source = crate::files::real_path(root)?.display().to_string();
    Ok(Built::new(set, file, source, revision))
}

/// What every page's URL starts with. It ends in a slash, and has a locale if it is on Learn.
fn base_url(name: &str, published_at: Option<&str>) -> Result<String> {
    let Some(published_at) = published_at else {
        return Ok(format!("docs://{name}/"));
    };
    let url = web_url(published_at)?;
    let without_query = &url[..url::Position::AfterPath];
    let base = format!("{}/", without_query.trim_end_matches('/'));
    match base.strip_prefix(urls::LEARN) {
        Some(path) if path.starts_with('/') => Ok(urls::on_learn(path)),
        _ => Ok(base),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base_urls_are_folders() {
        let cases = [
            (None, "docs://team/"),
            (Some("https://a.example/b?c#d"), "https://a.example/b/"),
            (
                Some("https://learn.microsoft.com/ef"),
                "https://learn.microsoft.com/en-us/ef/",
            ),
            (
                Some("https://learn.microsoft.com.example/ef"),
                "https://learn.microsoft.com.example/ef/",
            ),
        ];
        for (published_at, expected) in cases {
            assert_eq!(base_url("team", published_at).unwrap(), expected);
        }
    }
}
