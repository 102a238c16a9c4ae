//! Downloads a site's pages into a folder, which is then indexed like any other.
//!
//! Only the pages that a sitemap or an `llms.txt` lists are fetched, and only those under the URL that the
//! user gave. No link in a page is followed.
//!
//! ```text
//! lists    Which pages does a sitemap or an llms.txt name?
//! files    Where in the folder does a page go?
//! client   May this be fetched, and when?
//! robots   What does robots.txt allow?
//! ```

mod client;
mod files;
mod lists;
mod robots;

use super::observer::{Notice, Observer, Task};
use anyhow::{Context, Result, bail, ensure};
use client::{Client, Failure};
use lists::Sitemap;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use url::Url;

const MAX_PAGES: usize = 5000;
const MAX_SITEMAPS: usize = 100;
/// The indexer reads no larger page.
const MAX_PAGE_BYTES: usize = 4 << 20;
/// The most for a sitemap, packed or unpacked, or for one of the `llms` files.
const MAX_LIST_BYTES: usize = 50 << 20;
/// After this many pages in a row, the site is taken to be down.
const MAX_FAILURES: u32 = 3;
const LLMS: &str = "llms.txt";
const LLMS_FULL: &str = "llms-full.txt";

/// What a URL points at.
#[derive(PartialEq)]
enum Entry {
    Folder,
    Page,
    Sitemap,
    Llms,
    LlmsFull,
}

impl Entry {
    fn of(url: &Url) -> Self {
        let path = url.path().to_ascii_lowercase();
        let ends_in = |ends: &[&str]| ends.iter().any(|&end| path.ends_with(end));
        if path.ends_with(LLMS_FULL) {
            Self::LlmsFull
        } else if path.ends_with(".txt") {
            Self::Llms
        } else if ends_in(&[".xml", ".xml.gz"]) {
            Self::Sitemap
        } else if ends_in(&[".html", ".htm", ".md"]) {
            Self::Page
        } else {
            Self::Folder
        }
    }
}

/// The folder that a download stays under: the URL itself, or the folder of the file that it names.
pub fn root_of(url: &Url) -> Url {
    let path = url.path();
    let folder = match path.rsplit_once('/') {
        Some((folder, _)) if Entry::of(url) != Entry::Folder => folder,
        _ => path.trim_end_matches('/'),
    };
    let mut root = url.clone();
    root.set_path(&format!("{folder}/"));
    root.set_query(None);
    root
}

/// Fills `folder` with the pages at `url`, for the set `name`. It returns the URL that the folder stands for.
pub fn download(
    name: &str,
    url: &Url,
    ca_file: Option<&Path>,
    folder: &Path,
    observer: &dyn Observer,
) -> Result<Url> {
    let mut crawl = Crawl {
        client: Client::connect(url, ca_file)?,
        root: root_of(url),
        name,
        folder,
        observer,
    };
    match Entry::of(url) {
        Entry::LlmsFull => {
            crawl.save_list(url, LLMS_FULL)?;
        }
        Entry::Llms => crawl.by_llms(url)?,
        Entry::Sitemap => {
            let pages = crawl.pages_in_sitemaps(vec![url.clone()], true)?;
            crawl.save_some(&pages)?;
        }
        Entry::Folder | Entry::Page => crawl.by_any_list()?,
    }
    Ok(crawl.root)
}

struct Crawl<'a> {
    client: Client,
    root: Url,
    name: &'a str,
    folder: &'a Path,
    observer: &'a dyn Observer,
}

impl Crawl<'_> {
    /// Looks for a list of the pages where sites keep one, the nearest place first.
    fn by_any_list(&mut self) -> Result<()> {
        let mut places = vec![
            vec![self.root.join("sitemap.xml")?],
            self.client.sitemaps(),
            vec![self.root.join("sitemap-index.xml")?],
            vec![self.root.join("/sitemap.xml")?],
        ];
        let mut tried = BTreeSet::new();
        places.retain(|sitemaps| tried.insert(sitemaps.clone()));
        for sitemaps in places {
            let pages = self.pages_in_sitemaps(sitemaps, false)?;
            if !pages.is_empty() {
                return self.save_some(&pages);
            }
        }
        let llms = self.root.join(LLMS)?;
        self.by_llms(&llms).with_context(|| {
            let root = &self.root;
            format!("no sitemap lists a page under {root} (if it is a git repository, end its URL in .git)")
        })
    }

    fn by_llms(&mut self, url: &Url) -> Result<()> {
        let list = self.save_list(url, LLMS)?;
        let links = lists::pages_in_llms(&list, url);
        let pages = self.under_root(links)?;
        if self.save_pages(&pages)? > 0 {
            return Ok(());
        }
        // Some sites list no single page, and have all of them in this one file.
        let full = self.root.join(LLMS_FULL)?;
        let saved = self.save_list(&full, LLMS_FULL);
        saved.with_context(|| format!("no page that {url} lists could be fetched"))?;
        Ok(())
    }

    /// Saves one of the `llms` files, and returns its text.
    fn save_list(&mut self, url: &Url, file_name: &str) -> Result<String> {
        let reply = self.client.get(url, &self.root, MAX_LIST_BYTES);
        let reply = reply.with_context(|| format!("cannot get {url}"))?;
        ensure!(!reply.is_html(), "{url} is a web page, and not plain text");
        std::fs::write(self.folder.join(file_name), &reply.body)?;
        Ok(String::from_utf8_lossy(&reply.body).into_owned())
    }

    /// The pages under the root that these sitemaps list, or those that they name in turn. Unless they
    /// `must_exist`, they are guesses, and a wrong guess lists nothing.
    fn pages_in_sitemaps(&mut self, first: Vec<Url>, must_exist: bool) -> Result<Vec<Url>> {
        let mut known: BTreeSet<Url> = first.iter().cloned().collect();
        let mut waiting = VecDeque::from(first.clone());
        let mut listed = Vec::new();
        while let Some(url) = waiting.pop_front() {
            ensure!(
                known.len() <= MAX_SITEMAPS,
                "the site has more than {MAX_SITEMAPS} sitemaps; give the URL of one"
            );
            let is_first = first.contains(&url);
            match self.sitemap(&url) {
                Ok(Sitemap::Pages(pages)) => listed.extend(pages),
                Ok(Sitemap::Index(mut others)) => {
                    others.retain(|other| known.insert(other.clone()));
                    waiting.extend(others);
                }
                Err(failure) if failure.is_the_sites() || (is_first && must_exist) => {
                    return Err(failure).with_context(|| format!("cannot get {url}"));
                }
                Err(Failure::Status(_) | Failure::NoSitemap) if is_first => {}
                Err(failure) => self.skip(&url, &failure)?,
            }
        }
        self.under_root(listed)
    }

    /// A sitemap is often at the top of the site, so it alone may be outside the root.
    fn sitemap(&mut self, url: &Url) -> Result<Sitemap, Failure> {
        let reply = self.client.get_from_site(url, MAX_LIST_BYTES)?;
        let text = lists::unpacked(&reply.body, MAX_LIST_BYTES);
        let sitemap = text.and_then(|text| Sitemap::parse(&text, &reply.url));
        sitemap.ok_or(Failure::NoSitemap)
    }

    /// Each URL once, without those that are outside the root.
    fn under_root(&self, urls: Vec<Url>) -> Result<Vec<Url>> {
        let urls = BTreeSet::from_iter(urls);
        let (inside, outside): (Vec<Url>, Vec<Url>) = urls
            .into_iter()
            .partition(|url| files::path_under(&self.root, url).is_some());
        if let Some(example) = outside.first() {
            let (count, root) = (outside.len(), &self.root);
            let reason = format!("what is not under {root}: {count} listed, such as {example}");
            self.observer.notice(Notice::SkippedFile(&reason))?;
        }
        ensure!(
            inside.len() <= MAX_PAGES,
            "the site has {} pages, and the limit is {MAX_PAGES}; give the URL of a part of it",
            inside.len()
        );
        Ok(inside)
    }

    fn save_some(&mut self, pages: &[Url]) -> Result<()> {
        let saved = self.save_pages(pages)?;
        ensure!(saved > 0, "no page under {} could be fetched", self.root);
        Ok(())
    }

    /// Returns how many were saved. Each of the others is named.
    fn save_pages(&mut self, pages: &[Url]) -> Result<usize> {
        let progress = self.observer.begin(Task::Fetching(self.name));
        let mut saved = 0;
        let mut failures_in_a_row = 0;
        for url in pages {
            match self.save_page(url) {
                Ok(()) => {
                    saved += 1;
                    failures_in_a_row = 0;
                }
                Err(failure) => {
                    failures_in_a_row += u32::from(failure.is_the_sites());
                    if failures_in_a_row == MAX_FAILURES || failure.is_final() {
                        bail!("gave up at {url}: {failure}");
                    }
                    self.skip(url, &failure)?;
                }
            }
            progress.advance(pages.len());
        }
        Ok(saved)
    }

    fn save_page(&mut self, url: &Url) -> Result<(), Failure> {
        let reply = self.client.get(url, &self.root, MAX_PAGE_BYTES)?;
        files::save(self.folder, &self.root, &reply)
    }

    fn skip(&self, url: &Url, failure: &Failure) -> Result<()> {
        let reason = format!("{url}: {failure}");
        Ok(self.observer.notice(Notice::SkippedFile(&reason))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_is_the_urls_folder() {
        for (path, expected) in [
            ("", "/"),
            ("/docs", "/docs/"),
            ("/v1.2/?a=b", "/v1.2/"),
            ("/docs/LLMS.txt", "/docs/"),
            ("/docs/index.html", "/docs/"),
            ("/sitemap.xml.gz", "/"),
        ] {
            let url = Url::parse(&format!("https://a.example{path}")).unwrap();
            let expected = format!("https://a.example{expected}");
            assert_eq!(root_of(&url).as_str(), expected);
        }
    }
}
