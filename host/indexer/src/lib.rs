//! Turns a DocFX repository, a folder of Markdown, or the built-in guide into an index file.

mod folder;
pub mod guide;
mod navigation;
mod render;
mod snippet;

pub use folder::{decode, has_extension};

use folder::Folder;
use index::markdown::{FrontMatter, Heading};
use index::pages::{Page, Shard};
use index::urls;
use rayon::prelude::*;
use render::Site;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

const PAGES_PER_SHARD: usize = 256;
/// How many pages the compression dictionary is drawn from, and how much of each.
const SAMPLED_PAGES: usize = 600;
const SAMPLED_BYTES: usize = 16_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {1}", path = .0.display())]
    Read(PathBuf, std::io::Error),
    #[error("{path} has no folder `{1}`; --content names a folder inside it", path = .0.display())]
    NoContent(PathBuf, String),
    #[error("{} has no Markdown pages", .0.display())]
    NoPages(PathBuf),
    #[error("guide topic `{0}` must start with a `Learn:` line and a `Keywords:` line")]
    Topic(String),
}

/// What indexing found, for the summary that the user sees.
#[derive(Debug, Default)]
pub struct Summary {
    pub pages: u32,
    pub snippets: u32,
    pub missing_snippets: u32,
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

    let paths: Vec<_> = folder
        .paths()
        .filter(|path| site.may_be_page(path))
        .collect();
    let mut sources = Vec::new();
    for (path, text) in paths
        .par_iter()
        .map(|&path| (path, folder.read(path)))
        .collect::<Vec<_>>()
    {
        match text {
            Ok(text) => sources.extend(site.add_page(path, &text).map(|page| (path, text, page))),
            Err(reason) => summary
                .skipped
                .push(format!("{}: {reason}", folder.spelling(path))),
        }
    }
    sources.sort_by_cached_key(|(path, _, page)| (urls::key(&page.url), page.url.clone(), *path));
    sources.dedup_by(|later, first| {
        let same = later.2.url == first.2.url;
        summary
            .skipped
            .extend(same.then(|| format!("{}: it has the same URL as {}", later.0, first.0)));
        same
    });
    if sources.is_empty() {
        return Err(Error::NoPages(root.into()));
    }

    let total = sources.len();
    let render = |(path, text, mut page): (&str, String, Page)| {
        let rendered = site.render(path, FrontMatter::split(&text).1, &mut page);
        progress(total);
        (page, rendered)
    };
    let (mut pages, rendered): (Vec<_>, Vec<_>) = sources.into_par_iter().map(render).unzip();
    summary.pages = total as u32;
    for found in &rendered {
        summary.snippets += found.snippets;
        summary.missing_snippets += found.missing_snippets;
        summary.missing_includes += found.missing_includes;
    }
    let redirects = navigation::redirects(&site, &mut summary.skipped);
    let links = rendered
        .into_iter()
        .map(|found| found.links)
        .chain(navigation::tables_of_contents(&site));
    credit_links(&mut pages, links, &redirects);
    Ok((write(pages, &redirects), summary))
}

/// Gives each page the text of the links that lead to it, counting each linking file once.
fn credit_links(
    pages: &mut [Page],
    files: impl Iterator<Item = Vec<(String, String)>>,
    redirects: &[(String, String)],
) {
    let mut numbers: HashMap<_, _> = pages
        .iter()
        .map(|page| urls::key(&page.url))
        .zip(0..)
        .collect();
    for (old, new) in redirects {
        if let Some(&number) = numbers.get(&urls::key(new)) {
            numbers.entry(urls::key(old)).or_insert(number);
        }
    }
    for (from, links) in files.enumerate() {
        let mut credited = HashSet::from([from]);
        for (key, text) in links {
            if let Some(&to) = numbers.get(&key).filter(|&&to| credited.insert(to)) {
                pages[to].link_texts.push(text);
            }
        }
        // The first files are the pages themselves; the rest are tables of contents.
        if let Some(page) = pages.get_mut(from) {
            page.links = credited
                .into_iter()
                .filter(|&to| to != from)
                .map(|to| to as u32)
                .collect();
            page.links.sort_unstable();
        }
    }
}

fn write(pages: Vec<Page>, redirects: &[(String, String)]) -> Vec<u8> {
    let sample = pages
        .iter()
        .step_by(pages.len().div_ceil(SAMPLED_PAGES).max(1));
    let sample =
        sample.map(|page| &page.markdown.as_bytes()[..page.markdown.len().min(SAMPLED_BYTES)]);
    let dictionary = index::compress::dictionary(&sample.collect::<Vec<_>>());
    let shards = pages
        .into_par_iter()
        .chunks(PAGES_PER_SHARD)
        .map(|pages| Shard::new(pages, &dictionary));
    index::pages::write(shards.collect(), &dictionary, redirects)
}

/// The level-1 heading that a page's body starts with.
fn first_heading(body: &str) -> Option<Heading> {
    Heading::parse(body.trim_start().lines().next()?).filter(|heading| heading.level == 1)
}
