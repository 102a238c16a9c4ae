//! Where pages come from. Each format is a [`Source`], which turns a file into documents in one dialect of
//! Markdown. Everything after that is the same for all of them.

mod html;
mod llms;
mod markdown;

use crate::folder::{self, Unreadable, has_extension};
use crate::generator::Generator;
use crate::site::Site;
use crate::summary::{SkipReason, Summary};
use index::analysis::Page;
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::Path;

/// The file in which a site lists its pages for language models.
pub const LLMS_LIST: &str = "llms.txt";
const LLMS_FULL: &str = "llms-full.txt";
const TEXT_EXTENSIONS: [&str; 4] = ["md", "markdown", "mdx", "rst"];
const HTML_EXTENSIONS: [&str; 2] = ["html", "htm"];
/// Documents that a user may expect to be read, and that are not.
const OTHER_EXTENSIONS: [&str; 9] = [
    "adoc",
    "asciidoc",
    "doc",
    "docx",
    "ipynb",
    "mediawiki",
    "odt",
    "pdf",
    "textile",
];

/// A page that has its URL and title. Its Markdown still has its includes and relative links.
#[derive(Default)]
pub struct Document {
    /// The file that its links start from, as the listing names it.
    pub path: String,
    /// The name by which cross-references lead to it.
    pub uid: Option<String>,
    pub page: Page,
}

/// A format that pages are written in.
trait Source: Sync {
    /// The pages of one file. A file without text has none.
    fn read(&self, site: &Site, path: &str) -> Result<Vec<Document>, Unreadable>;
}

/// Whether a file is a page as its author writes it.
pub fn is_written_page(file: &Path) -> bool {
    has_extension(file, &TEXT_EXTENSIONS)
}

/// Whether a file is one that a site's generator writes.
pub fn is_built_page(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_ascii_lowercase();
    has_extension(file, &HTML_EXTENSIONS) || name == LLMS_LIST || name == LLMS_FULL
}

/// Reads every page. Where a site has one in several formats, the nearest to its source is taken.
pub fn read_all(site: &Site, summary: &mut Summary) -> Vec<Document> {
    let files = Files::list(site, summary);
    let mut documents = read(&markdown::Markdown, site, &files.texts, summary);
    let built = read(&html::Html, site, &files.built, summary);
    add_new(&mut documents, built, summary);
    let whole_site = llms::WholeSite::beside(&documents);
    let parts = read(&whole_site, site, &files.whole_sites, summary);
    add_new(&mut documents, parts, summary);
    if documents.is_empty() {
        return read(&markdown::Markdown, site, &files.lists, summary);
    }
    documents
}

/// The files that may hold pages, by format.
#[derive(Default)]
struct Files<'a> {
    texts: Vec<&'a str>,
    built: Vec<&'a str>,
    whole_sites: Vec<&'a str>,
    lists: Vec<&'a str>,
}

impl<'a> Files<'a> {
    fn list(site: &Site<'a>, summary: &mut Summary) -> Self {
        let mut files = Self::default();
        for path in site.folder.paths().filter(|path| site.is_content(path)) {
            let list = match folder::name(path) {
                _ if has_extension(path, &["md", "markdown"]) => &mut files.texts,
                // Any other file in a Learn repository belongs to a sample.
                _ if site.is_on_learn => continue,
                LLMS_FULL => &mut files.whole_sites,
                LLMS_LIST => &mut files.lists,
                _ if has_extension(path, &TEXT_EXTENSIONS) => &mut files.texts,
                _ if has_extension(path, &HTML_EXTENSIONS) => &mut files.built,
                _ if has_extension(path, &OTHER_EXTENSIONS) => {
                    summary.count(SkipReason::OtherFormat);
                    continue;
                }
                _ => continue,
            };
            if site.may_be_page(path) {
                list.push(path);
            } else {
                summary.count(SkipReason::NotPublished);
            }
        }
        // Among a generator's sources, a few HTML files are its templates.
        if files.built.len() <= files.texts.len() {
            files.built.retain(|path| {
                let is_page = site.generator(path).is_none_or(Generator::is_wiki);
                if !is_page {
                    summary.count(SkipReason::NotPublished);
                }
                is_page
            });
        }
        files
    }
}

fn read(source: &dyn Source, site: &Site, paths: &[&str], summary: &mut Summary) -> Vec<Document> {
    let results: Vec<_> = paths
        .par_iter()
        .map(|path| source.read(site, path))
        .collect();
    let mut documents = Vec::new();
    for (path, result) in paths.iter().zip(results) {
        match result {
            // On Learn, a file with no title is a fragment of some other page.
            Ok(found) if found.is_empty() && site.is_public => {
                summary.count(SkipReason::NotPublished)
            }
            Ok(found) if found.is_empty() => summary.count(SkipReason::Empty),
            Ok(found) => documents.extend(found),
            Err(reason) => {
                let message = format!("{}: {reason}", site.folder.spelling(path));
                summary.skip(SkipReason::Unreadable, message);
            }
        }
    }
    documents
}

/// Adds the documents that are not there already in another format.
fn add_new(documents: &mut Vec<Document>, more: Vec<Document>, summary: &mut Summary) {
    let stem = |document: &Document| folder::stem(&document.path).to_owned();
    let known: HashSet<String> = documents.iter().map(stem).collect();
    for document in more {
        if known.contains(folder::stem(&document.path)) {
            summary.count(SkipReason::Duplicate);
        } else {
            documents.push(document);
        }
    }
}
