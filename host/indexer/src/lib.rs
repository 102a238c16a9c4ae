//! Turns a DocFX repository, a folder of Markdown, or the built-in guide into an index file.
//!
//! [`index_folder`] takes these steps, each in a module of its own:
//!
//! ```text
//! folder       List the files.
//! site         Decide which are pages, and give each a URL and a title.
//! render       Expand each page's includes, snippets and links (with directive and snippet).
//! navigation   Read the redirections and the tables of contents (with toc).
//! links        Give each page the texts of the links that lead to it.
//! write        Analyse and compress the pages.
//! ```

mod directive;
mod error;
#[cfg(test)]
mod fixture;
mod folder;
pub mod guide;
mod links;
mod navigation;
mod render;
mod site;
mod snippet;
mod toc;
mod write;

pub use error::Error;
pub use folder::{decode, has_extension};

use folder::Folder;
use index::analysis::Page;
use index::dotnet::urls;
use index::markdown::FrontMatter;
use rayon::prelude::*;
use render::Findings;
use site::Site;
use std::path::Path;

/// What indexing found, for the summary that the user sees.
#[derive(Debug, Default)]
pub struct Summary {
    /// How many pages were indexed.
    pub pages: u32,
    /// How many code samples were copied into pages from other files.
    pub snippets: u32,
    /// How many code samples could not be found.
    pub missing_snippets: u32,
    /// How many includes could not be found, or went past a limit.
    pub missing_includes: u32,
    /// Each file that was passed over, with the reason.
    pub skipped: Vec<String>,
}

/// Indexes the pages under `content`, a folder of `root`. Includes and snippets may come from anywhere
/// in `root`. `base_url` ends in a slash. `progress` is called with the number of pages as each is read.
pub fn index_folder(
    root: &Path,
    content: &str,
    base_url: &str,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<(Vec<u8>, Summary), Error> {
    let mut summary = Summary::default();
    let folder = Folder::list(root, &mut summary.skipped)?;
    let content = folder::join("", content)
        .filter(|path| path.is_empty() || folder.has_folder(path))
        .ok_or_else(|| Error::NoContent(root.into(), content.into()))?;
    let mut site = Site::new(&folder, &content, base_url);

    let drafts = read_drafts(&mut site, &mut summary.skipped);
    let drafts = one_for_each_url(drafts, &mut summary.skipped);
    if drafts.is_empty() {
        return Err(Error::NoPages(root.into()));
    }
    let total = drafts.len();
    summary.pages = total as u32;

    let render_draft = |mut draft: Draft| {
        let (_, body) = FrontMatter::split(&draft.text);
        let findings = render::render(&site, draft.path, body, &mut draft.page);
        progress(total);
        (draft.page, findings)
    };
    let rendered: Vec<(Page, Findings)> = drafts.into_par_iter().map(render_draft).collect();

    let mut pages = Vec::new();
    let mut page_links = Vec::new();
    for (page, findings) in rendered {
        summary.snippets += findings.snippets;
        summary.missing_snippets += findings.missing_snippets;
        summary.missing_includes += findings.missing_includes;
        pages.push(page);
        page_links.push(findings.links);
    }

    let redirects = navigation::redirects(&site, &mut summary.skipped);
    let toc_links = navigation::tables_of_contents(&site, &mut summary.skipped);
    links::credit(&mut pages, page_links, toc_links, &redirects);
    Ok((write::index_file(pages, &redirects), summary))
}

/// Indexes pages that are finished, in any order. Of several at one URL, the first is kept.
pub fn index_pages(mut pages: Vec<Page>) -> Vec<u8> {
    pages.sort_by_cached_key(|page| urls::key(&page.url));
    pages.dedup_by(|later, first| later.url == first.url);
    write::index_file(pages, &[])
}

/// A page that has its URL and title, and is yet to be rendered.
struct Draft<'a> {
    path: &'a str,
    text: String,
    page: Page,
}

/// Reads every page. This comes before any rendering, since a page may refer to any other by its `uid`.
fn read_drafts<'a>(site: &mut Site<'a>, skipped: &mut Vec<String>) -> Vec<Draft<'a>> {
    let folder = site.folder;
    let paths: Vec<&str> = folder
        .paths()
        .filter(|path| site.may_be_page(path))
        .collect();
    let texts: Vec<_> = paths.par_iter().map(|path| folder.read(path)).collect();
    let mut drafts = Vec::new();
    for (path, text) in paths.into_iter().zip(texts) {
        match text {
            Ok(text) => {
                if let Some(page) = site.add_page(path, &text) {
                    drafts.push(Draft { path, text, page });
                }
            }
            Err(reason) => skipped.push(format!("{}: {reason}", folder.spelling(path))),
        }
    }
    drafts
}

/// Puts the pages in the order of their keys, which the index needs, and keeps the first at each URL.
fn one_for_each_url<'a>(mut drafts: Vec<Draft<'a>>, skipped: &mut Vec<String>) -> Vec<Draft<'a>> {
    drafts.sort_by_cached_key(|draft| {
        let url = &draft.page.url;
        (urls::key(url), url.clone(), draft.path)
    });
    let mut kept = Vec::<Draft>::new();
    for draft in drafts {
        match kept.last() {
            Some(first) if first.page.url == draft.page.url => {
                skipped.push(format!(
                    "{}: it has the same URL as {}",
                    draft.path, first.path
                ));
            }
            _ => kept.push(draft),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, TEAM};

    #[test]
    fn a_second_page_at_one_url_is_skipped() {
        let fixture = Fixture::new(&[("a.markdown", "# One"), ("a.md", "# Two")]);
        let (_, summary) = index_folder(fixture.root(), "", TEAM, &|_| {}).unwrap();
        assert_eq!(summary.pages, 1);
        assert_eq!(summary.skipped, ["a.md: it has the same URL as a.markdown"]);
    }

    #[test]
    fn a_folder_without_pages_is_refused() {
        let fixture = Fixture::new(&[("src/a.cs", "class A;")]);
        let result = |content: &str| index_folder(fixture.root(), content, TEAM, &|_| {});
        assert!(matches!(result("src"), Err(Error::NoPages(_))));
        assert!(matches!(result("docs"), Err(Error::NoContent(..))));
        assert!(matches!(result(".."), Err(Error::NoContent(..))));
    }
}
