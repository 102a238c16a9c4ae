//! Gives each page the texts of the links that lead to it. What other pages call a page is often what a
//! reader searches for, even if the page never says it.

use index::analysis::Page;
use index::dotnet::urls;
use std::collections::{BTreeSet, HashMap};

/// A link in a page or in a table of contents.
pub struct LinkText {
    /// The key of the URL that it leads to.
    pub key: String,
    pub text: String,
}

impl LinkText {
    pub fn new(url: &str, text: &str) -> Self {
        Self {
            key: urls::key(url),
            text: text.into(),
        }
    }
}

/// Fills in each page's `link_texts` and `links`. `page_links` has a list for each page, and `toc_links`
/// one for each table of contents.
pub fn credit(
    pages: &mut [Page],
    page_links: Vec<Vec<LinkText>>,
    toc_links: Vec<Vec<LinkText>>,
    redirects: &[(String, String)],
) {
    let numbers = page_numbers(pages, redirects);
    for (from, links) in page_links.into_iter().enumerate() {
        let targets = credit_file(pages, &numbers, links, Some(from));
        pages[from].links = targets.into_iter().map(|to| to as u32).collect();
    }
    for links in toc_links {
        credit_file(pages, &numbers, links, None);
    }
}

/// The number of the page that each key leads to, directly or by a redirect.
fn page_numbers(pages: &[Page], redirects: &[(String, String)]) -> HashMap<String, usize> {
    let mut numbers = HashMap::new();
    for (number, page) in pages.iter().enumerate() {
        numbers.insert(urls::key(&page.url), number);
    }
    for (old, new) in redirects {
        if let Some(&number) = numbers.get(&urls::key(new)) {
            numbers.entry(urls::key(old)).or_insert(number);
        }
    }
    numbers
}

/// Credits one file's first link to each page other than itself, and returns those pages' numbers.
fn credit_file(
    pages: &mut [Page],
    numbers: &HashMap<String, usize>,
    links: Vec<LinkText>,
    own_number: Option<usize>,
) -> BTreeSet<usize> {
    let mut targets = BTreeSet::new();
    for link in links {
        let Some(&to) = numbers.get(&link.key) else {
            continue;
        };
        if own_number == Some(to) {
            continue;
        }
        let is_first = targets.insert(to);
        if is_first {
            pages[to].link_texts.push(link.text);
        }
    }
    targets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_counts_once_and_redirects_are_followed() {
        let mut pages = ["x:/a", "x:/b"].map(|url| Page {
            url: url.into(),
            ..Page::default()
        });
        let from_a = vec![
            LinkText::new("x:/a#top", "itself"),
            LinkText::new("x:/b", "first"),
            LinkText::new("x:/b#more", "second"),
            LinkText::new("x:/absent", "broken"),
        ];
        let from_toc = vec![LinkText::new("x:/old", "listed")];
        let redirects = [("x:/old".to_owned(), "x:/b".to_owned())];
        credit(
            &mut pages,
            vec![from_a, Vec::new()],
            vec![from_toc],
            &redirects,
        );

        assert!(pages[0].link_texts.is_empty());
        assert_eq!(pages[0].links, [1]);
        assert_eq!(pages[1].link_texts, ["first", "listed"]);
    }
}
