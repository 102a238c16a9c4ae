//! Turns a folder of documentation, or the built-in guide, into an index file.
//!
//! [`index_folder`] takes these steps, each in a module of its own:
//!
//! ```text
//! folder       List the files.
//! site         Decide which may be pages, and what URL each has (with generator and dependents).
//! source       Read each format into one dialect of Markdown (with markup, json_header and placeholders).
//! copies       Leave out other versions and translations of a page.
//! render       Expand each page's includes, snippets and links (with directive, excerpt and snippet).
//! navigation   Read the redirections and the tables of contents (with toc).
//! links        Give each page the texts of the links that lead to it.
//! write        Analyse and compress the pages.
//! ```

mod copies;
mod dependents;
mod directive;
mod error;
mod excerpt;
#[cfg(test)]
mod fixture;
mod folder;
mod generator;
pub mod guide;
mod json_header;
mod links;
mod markup;
mod navigation;
mod placeholders;
mod render;
mod site;
mod snippet;
mod source;
mod summary;
mod toc;
mod write;

pub use error::Error;
pub use folder::{decode, has_extension};
pub use markup::one_line;
pub use source::{is_built_page, is_written_page};
pub use summary::{SkipReason, Summary};

use folder::Folder;
use index::analysis::Page;
use index::dotnet::urls;
use rayon::prelude::*;
use render::Findings;
use site::Site;
use source::Document;
use std::path::Path;

/// Indexes the pages under `content`, a folder of `root`. Includes and snippets may come from anywhere
/// in `root`. `base_url` ends in a slash. `progress` is called with the number of pages as each is read.
pub fn index_folder(
    root: &Path,
    content: &str,
    base_url: &str,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<(Vec<u8>, Summary), Error> {
    let mut summary = Summary::default();
    let folder = Folder::list(root, &mut summary)?;
    let content = folder::join("", content)
        .filter(|path| path.is_empty() || folder.has_folder(path))
        .ok_or_else(|| Error::NoContent(root.into(), content.into()))?;
    let mut site = Site::new(&folder, &content, base_url);

    // Every page is read before any is rendered, since a page may refer to any other.
    let mut documents = source::read_all(&site, &mut summary);
    for document in &documents {
        site.add_page(document);
    }
    if !site.is_on_learn {
        // A public site's translations can be fetched from it, so the library needs none of them.
        let keeps_other_scripts = !site.is_public;
        documents = copies::remove(documents, keeps_other_scripts, &mut summary);
    }
    let documents = one_for_each_url(documents, &mut summary);
    if documents.is_empty() {
        return Err(Error::NoPages(root.into()));
    }
    let total = documents.len();
    summary.pages = total as u32;

    let mut problems = site.dependents.problems.clone();
    let mut redirects = navigation::redirects(&site, &mut problems);
    let toc_links = navigation::tables_of_contents(&site, &mut problems);
    for problem in problems {
        summary.skip(SkipReason::Unreadable, problem);
    }
    for document in &documents {
        let aliases = site.aliases(document).into_iter();
        redirects.extend(aliases.map(|alias| (alias, document.page.url.clone())));
    }

    let render_document = |mut document: Document| {
        let findings = render::render(&site, &document.path, &mut document.page);
        progress(total);
        (document.page, findings)
    };
    let rendered: Vec<(Page, Findings)> = documents.into_par_iter().map(render_document).collect();

    let mut pages = Vec::new();
    let mut page_links = Vec::new();
    for (page, findings) in rendered {
        summary.snippets += findings.snippets;
        summary.missing_snippets += findings.missing_snippets;
        summary.missing_includes += findings.missing_includes;
        pages.push(page);
        page_links.push(findings.links);
    }

    links::credit(&mut pages, page_links, toc_links, &redirects);
    Ok((write::index_file(pages, &redirects), summary))
}

/// Indexes pages that are finished, in any order. Of several at one URL, the first is kept.
pub fn index_pages(mut pages: Vec<Page>) -> Vec<u8> {
    pages.sort_by_cached_key(|page| urls::key(&page.url));
    pages.dedup_by(|later, first| later.url == first.url);
    write::index_file(pages, &[])
}

/// Puts the pages in the order of their keys, which the index needs, and keeps the first at each URL.
fn one_for_each_url(mut documents: Vec<Document>, summary: &mut Summary) -> Vec<Document> {
    documents.sort_by_cached_key(|document| {
        let url = &document.page.url;
        (urls::key(url), url.clone(), document.path.clone())
    });
    let mut kept = Vec::<Document>::new();
    for document in documents {
        match kept.last() {
            Some(first) if first.page.url == document.page.url => {
                let message = format!("{}: it has the same URL as {}", document.path, first.path);
                summary.skip(SkipReason::Duplicate, message);
            }
            _ => kept.push(document),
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
