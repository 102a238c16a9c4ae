//! A stand-in that ranks nothing: it answers every search with the pages that it was last given.

use super::pages;
use crate::oracle;
use crate::web::{self, Reply, Seen};
use regex_lite::Regex;
use serde_json::{Value, json};
use std::io;
use std::sync::{Arc, LazyLock, Mutex};

/// What the URL of every page that it can serve starts with.
pub const SITE: &str = "https://learn.microsoft.com/";
/// In characters, about as long as Learn's.
const EXTRACT_LENGTH: usize = 350;

/// A page to list and to serve.
pub struct Page {
    url: String,
    title: String,
    /// Markdown, without the title.
    text: String,
}

impl Page {
    /// The title is the opening heading or, without one, the last part of the URL.
    pub fn new(url: &str, markdown: &str) -> Self {
        let markdown = markdown.trim_start();
        let (title, text) = match markdown.strip_prefix("# ") {
            Some(rest) => rest.split_once('\n').unwrap_or((rest, "")),
            None => {
                let name = url.trim_end_matches('/').rsplit('/').next();
                (name.unwrap_or(url), markdown)
            }
        };
        Self {
            url: url.into(),
            title: title.trim().into(),
            text: text.trim().into(),
        }
    }

    /// The opening prose as plain text, with no headings or code blocks.
    fn extract(&self) -> String {
        static LINK: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"!?\[([^\]]*)\]\([^)]*\)").expect("it is valid"));
        let mut prose = String::new();
        let mut is_code = false;
        for line in self.text.lines().map(str::trim) {
            if line.starts_with("```") {
                is_code = !is_code;
            } else if !is_code && !line.is_empty() && !line.starts_with(['#', ':', '|']) {
                prose += &LINK.replace_all(line, "$1").replace(['`', '*'], "");
                prose.push(' ');
            }
            if prose.chars().count() > EXTRACT_LENGTH {
                break;
            }
        }
        prose.trim_end().chars().take(EXTRACT_LENGTH).collect()
    }

    fn entry(&self) -> Value {
        json!({
            "title": self.title,
            "url": self.url,
            "description": self.extract(),
            "category": "Documentation",
        })
    }
}

/// The running stand-in.
pub struct Listing {
    /// What the host takes as `--learn-url`.
    pub url: String,
    pages: Arc<Mutex<Vec<Page>>>,
}

impl Listing {
    /// Starts it on a free loopback port, with no pages.
    pub fn start() -> io::Result<Self> {
        let pages: Arc<Mutex<Vec<Page>>> = Arc::default();
        let served = Arc::clone(&pages);
        let url = web::serve(move |request| {
            let pages = served.lock().expect("no holder panics");
            answer(request, &pages)
        })?;
        Ok(Self { url, pages })
    }

    /// Replaces its pages. They are listed in this order.
    pub fn set(&self, pages: Vec<Page>) {
        *self.pages.lock().expect("no holder panics") = pages;
    }
}

fn answer(request: &Seen, listed: &[Page]) -> Reply {
    let results: Vec<Value> = match request.path().to_lowercase().as_str() {
        "/api/search" => {
            let skip: usize = request.parameter("$skip").parse().unwrap_or(0);
            listed.iter().skip(skip).map(Page::entry).collect()
        }
        "/api/apibrowser/dotnet/search" => Vec::new(),
        path => return page_at(path, listed),
    };
    let body = json!({ "results": results, "count": results.len() });
    Reply::new(200, "application/json", body)
}

fn page_at(path: &str, listed: &[Page]) -> Reply {
    let wanted = oracle::page(&format!("{SITE}{}", path.trim_start_matches('/')));
    match listed.iter().find(|page| oracle::page(&page.url) == wanted) {
        Some(page) => pages::markdown(&page.url, &page.title, &page.text),
        None => pages::not_found(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    fn get(target: &str) -> Reply {
        let markdown = "# A\n\nSee [`B`](b).\n\n## C\n\n```\ncode\n```\nEnd.";
        let page = Page::new(&format!("{SITE}en-us/ef/a/"), markdown);
        let request = Seen {
            method: "GET".into(),
            target: target.into(),
            headers: HashMap::new(),
            body: String::new(),
        };
        answer(&request, &[page])
    }

    #[test]
    fn a_search_gives_an_extract_and_only_the_page_has_the_code() {
        let found: Value = serde_json::from_str(&get("/api/search?search=x").body).unwrap();
        assert_eq!(found["results"][0]["title"], "A");
        assert_eq!(found["results"][0]["description"], "See B. End.");

        let page = get("/en-us/ef/a?view=x").body;
        assert!(page.contains("# A | Microsoft Learn\n\nSee"), "{page}");
        assert!(page.contains("code"), "{page}");
        assert_eq!(get("/en-us/ef/b").status, 404);
    }
}
