//! `llms-full.txt`, a whole site in one file. No standard says how its pages are told apart, so the four
//! usual ways are read:
//!
//! ```text
//! ### [Title](https://site/a.md)      # Title                     ---                 # Title
//!                                     Source: https://site/a      url: /a.md
//!                                                                 ---
//! ```

use super::{Document, Source, markdown};
use crate::folder::{self, MAX_FILE, Unreadable};
use crate::site::Site;
use index::markdown::{FenceTracker, Heading, slug};
use index::regex;
use std::collections::{HashMap, HashSet};

const MAX_WHOLE_SITE: usize = 64 << 20;
/// How many lines after a title, or after the opening of a header, may give the page's address.
const ADDRESS_LINES: usize = 4;

/// What stands for the title of a part that has no heading.
const UNTITLED: &str = "llms-full";

pub struct WholeSite {
    /// The paths of the pages that are files of their own, by their titles.
    known_titles: HashMap<String, String>,
}

/// One page of the file.
#[derive(Debug, PartialEq)]
struct Part {
    title: String,
    address: Option<String>,
    text: String,
}

impl WholeSite {
    /// `documents` are the site's pages from other files.
    pub fn beside(documents: &[Document]) -> Self {
        let entry = |document: &Document| (document.page.title.clone(), document.path.clone());
        Self {
            known_titles: documents.iter().map(entry).collect(),
        }
    }
}

impl Source for WholeSite {
    fn read(&self, site: &Site, path: &str) -> Result<Vec<Document>, Unreadable> {
        let text = site.folder.read_up_to(path, MAX_WHOLE_SITE)?;
        let parts = split(&text);
        if parts.iter().any(|part| part.text.len() > MAX_FILE) {
            return Err(Unreadable::TooLarge(MAX_FILE));
        }
        let home = folder::parent(path);
        let shared_start = shared_folder(&parts);
        let mut taken = HashSet::new();
        let mut documents = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            let address = part.address.as_deref();
            let exact_route = address.and_then(|address| site.route_of(address));
            let route =
                exact_route.or(address.and_then(|address| address.strip_prefix(shared_start)));
            let name = route.map_or_else(
                || slug(&part.title),
                |route| route.trim_start_matches('/').into(),
            );
            let mut own_path = match self.known_titles.get(&part.title) {
                // Without its place in the site, only its title tells that a page is there already.
                Some(known) if exact_route.is_none() => known.clone(),
                _ => folder::join(home, &name).unwrap_or_default(),
            };
            if !taken.insert(own_path.clone()) && address.is_none() {
                own_path = folder::join(home, &format!("{name}-{number}")).unwrap_or_default();
            }
            let Some(mut document) = markdown::document(site, &own_path, &part.text) else {
                continue;
            };
            if let Some(route) = exact_route {
                // The address has the letter case that the path has lost.
                document.page.url = format!("{}{}", site.base_url, route.trim_end_matches(".md"));
            }
            documents.push(document);
        }
        Ok(documents)
    }
}

/// The folder that all the addresses are in, which stands for the site's root when that is not known.
fn shared_folder(parts: &[Part]) -> &str {
    let mut addresses = parts.iter().filter_map(|part| part.address.as_deref());
    let mut shared = addresses.next().map_or("", folder::parent);
    for address in addresses {
        while !shared.is_empty()
            && !address
                .strip_prefix(shared)
                .is_some_and(|rest| rest.starts_with('/'))
        {
            shared = folder::parent(shared);
        }
    }
    shared
}

/// Where a page starts.
struct Start {
    line: usize,
    address: Option<String>,
    /// The title, if the first line is a link that should become a plain heading.
    linked_title: Option<String>,
}

fn split(text: &str) -> Vec<Part> {
    let lines: Vec<&str> = text.lines().collect();
    let mut fences = FenceTracker::default();
    let (mut linked, mut addressed, mut titled) = (Vec::new(), Vec::new(), Vec::new());
    for (number, &line) in lines.iter().enumerate() {
        let is_code = fences.is_code(line);
        let start = |address: Option<String>, linked_title: Option<String>| Start {
            line: number,
            address,
            linked_title,
        };
        let is_title = line.starts_with("# ");
        // An address is so sure a sign that it counts even after a fence that was left open.
        if line.starts_with('#')
            && let Some(found) =
                regex!(r"^#{1,3} \[(.+)\]\(((?:https?:/)?/[^\s#)]*)\)\s*$").captures(line)
        {
            linked.push(start(Some(found[2].to_owned()), Some(found[1].to_owned())));
        } else if (is_title || line == "---")
            && let Some(address) = address_under(&lines[number + 1..])
        {
            addressed.push(start(Some(address), None));
            fences = FenceTracker::default();
        } else if is_title && !is_code {
            titled.push(start(None, None));
        }
    }
    // Of equal counts the last wins. A header's page has a title too, and pages may have several.
    let ways = [
        (titled.len(), titled),
        (linked.len() * 2, linked),
        (addressed.len() * 4, addressed),
    ];
    let starts = ways
        .into_iter()
        .max_by_key(|(weight, _)| *weight)
        .unwrap_or_default()
        .1;

    let mut parts = Vec::new();
    let preface_end = starts.first().map_or(lines.len(), |start| start.line);
    let preface = &lines[..preface_end];
    if preface
        .iter()
        .any(|line| !line.trim().is_empty() && !line.starts_with(['#', '<']))
    {
        parts.push(part(preface, None, None));
    }
    for (number, start) in starts.iter().enumerate() {
        let end = starts.get(number + 1).map_or(lines.len(), |next| next.line);
        parts.push(part(
            &lines[start.line..end],
            start.address.clone(),
            start.linked_title.as_deref(),
        ));
    }
    parts
}

fn address_in(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(": ")?;
    let address = value.trim().trim_matches(['"', '\'']);
    let is_key = key.eq_ignore_ascii_case("source") || key.eq_ignore_ascii_case("url");
    (is_key && (address.starts_with("http") || address.starts_with('/'))).then_some(address)
}

/// The address in the first of these lines, unless another page could start before it.
fn address_under(lines: &[&str]) -> Option<String> {
    let near = lines.iter().take(ADDRESS_LINES);
    let mut own = near
        .take_while(|line| !line.starts_with("# ") && !line.starts_with("```") && **line != "---");
    own.find_map(|line| address_in(line)).map(str::to_owned)
}

fn part(lines: &[&str], address: Option<String>, linked_title: Option<&str>) -> Part {
    let mut text = String::new();
    for (number, line) in lines.iter().enumerate() {
        match linked_title {
            Some(title) if number == 0 => text += &format!("# {title}\n"),
            _ if number <= ADDRESS_LINES && address_in(line).is_some() => {}
            _ => text += &format!("{line}\n"),
        }
    }
    let title = text
        .lines()
        .find_map(Heading::parse)
        .map(|heading| heading.text);
    Part {
        title: title.unwrap_or_else(|| UNTITLED.into()),
        address,
        text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_told_apart_in_each_usual_way() {
        for (text, has_addresses) in [
            (
                "# Site\n### [A](/a)\nOne.\n### [Part](/a#part)\n### [B](/b)\nTwo.",
                true,
            ),
            ("# A\nSource: /a\n\nOne.\n\n# B\n\nURL: /b\n\nTwo.", true),
            (
                "---\nurl: /a\n---\n# A\nOne.\n\n---\n\n---\nurl: '/b'\n---\n# B\nTwo.",
                true,
            ),
            ("# A\nOne.\n```sh\n# comment\n```\n# B\nTwo.", false),
        ] {
            let parts = split(text);
            assert_eq!(parts.len(), 2, "{text}");
            for (part, (title, address, words)) in
                parts.iter().zip([("A", "/a", "One."), ("B", "/b", "Two.")])
            {
                assert_eq!(part.title, title);
                assert_eq!(part.address.as_deref(), has_addresses.then_some(address));
                assert!(part.text.contains(words), "{part:?}");
            }
        }
    }
}
