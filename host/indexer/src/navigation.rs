//! Reads the files that say where pages are: redirections and tables of contents.

use crate::folder::{self, Unreadable};
use crate::links::LinkText;
use crate::site::Site;
use crate::source::LLMS_LIST;
use crate::toc::{self, Target};
use index::markdown::{self, Link};
use serde_json::Value;

/// Why a navigation file is skipped.
#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("it is not a valid table of contents ({0})")]
    Yaml(#[from] Box<serde_saphyr::Error>),
}

/// Each moved page's old URL, with its new one.
pub fn redirects(site: &Site, skipped: &mut Vec<String>) -> Vec<(String, String)> {
    let mut redirects = Vec::new();
    for path in site.folder.paths() {
        if !path.contains(".openpublishing.redirection") || !path.ends_with(".json") {
            continue;
        }
        match read_redirects(site, path) {
            Ok(found) => redirects.extend(found),
            Err(reason) => skipped.push(format!("{path}: {reason}")),
        }
    }
    redirects
}

fn read_redirects(site: &Site, path: &str) -> Result<Vec<(String, String)>, Unusable> {
    let list: Value = serde_json::from_str(&site.folder.read(path)?)?;
    let Some(entries) = list["redirections"].as_array() else {
        return Ok(Vec::new());
    };
    let redirects = entries
        .iter()
        .filter_map(|entry| redirect(site, path, entry));
    Ok(redirects.collect())
}

/// `None` for an entry that is incomplete, or whose page was outside the content folder.
fn redirect(site: &Site, list_path: &str, entry: &Value) -> Option<(String, String)> {
    let old_path = match entry["source_path_from_root"].as_str() {
        Some(path) => folder::join("", path)?,
        None => folder::join(folder::parent(list_path), entry["source_path"].as_str()?)?,
    };
    let old_url = site.url(&old_path)?;
    let new_url = site.resolve(&old_path, entry["redirect_url"].as_str()?)?;
    Some((old_url, new_url))
}

/// For each `toc.yml`, `llms.txt` and wiki's sidebar, a link for every page that it lists.
pub fn tables_of_contents(site: &Site, skipped: &mut Vec<String>) -> Vec<Vec<LinkText>> {
    let mut tables = Vec::new();
    for path in site.folder.paths() {
        let links = match folder::name(path) {
            LLMS_LIST | "_sidebar.md" if !site.is_on_learn => read_list(site, path),
            name if name.ends_with("toc.yml") => read_table(site, path),
            _ => continue,
        };
        match links {
            Ok(links) => tables.push(links),
            Err(reason) => skipped.push(format!("{}: {reason}", site.folder.spelling(path))),
        }
    }
    tables
}

/// Reads a list of links in Markdown.
fn read_list(site: &Site, path: &str) -> Result<Vec<LinkText>, Unusable> {
    let mut links = Vec::new();
    markdown::link_edits(&site.folder.read(path)?, |target, text| {
        links.extend(
            site.resolve(path, target)
                .map(|url| LinkText::new(&url, text)),
        );
        Link::default()
    });
    Ok(links)
}

fn read_table(site: &Site, path: &str) -> Result<Vec<LinkText>, Unusable> {
    let text = site.folder.read(path)?;
    let mut links = Vec::new();
    for entry in toc::parse(&text)? {
        let url = match &entry.target {
            Target::Href(href) => site.resolve(path, href),
            Target::Uid(uid) => site.xref(uid).url,
        };
        if let Some(url) = url {
            links.push(LinkText::new(&url, &entry.name));
        }
    }
    Ok(links)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, LEARN};

    #[test]
    fn redirects_start_from_the_root_or_from_their_list() {
        let list = r#"{"redirections": [
            {"source_path_from_root": "/docs/a.md", "redirect_url": "/dotnet/new"},
            {"source_path": "b.md", "redirect_url": "c.md"},
            {"source_path_from_root": "/outside/d.md", "redirect_url": "/dotnet/new"},
            {"source_path": "incomplete.md"}
        ]}"#;
        let fixture = Fixture::new(&[
            ("docs/.openpublishing.redirection.json", list),
            (".openpublishing.redirection.bad.json", "{"),
        ]);
        let site = Site::new(&fixture.folder, "docs", LEARN);
        let mut skipped = Vec::new();
        let expected = [("a", "new"), ("b", "c")]
            .map(|(old, new)| (format!("{LEARN}{old}"), format!("{LEARN}{new}")));
        assert_eq!(redirects(&site, &mut skipped), expected);
        assert_eq!(skipped.len(), 1);
    }

    #[test]
    fn a_broken_table_is_named_and_the_others_are_read() {
        let fixture = Fixture::new(&[
            ("bad/TOC.yml", "- name: 'open"),
            (
                "core/toc.yml",
                "\u{feff}- name: Start\r\n  href: start.md\r\n",
            ),
        ]);
        let site = Site::new(&fixture.folder, "", LEARN);
        let mut skipped = Vec::new();
        let tables = tables_of_contents(&site, &mut skipped);
        assert_eq!(tables.len(), 1);
        assert_eq!(
            tables[0][0].key,
            "https://learn.microsoft.com/dotnet/core/start/"
        );
        assert_eq!(tables[0][0].text, "Start");
        assert_eq!(skipped.len(), 1);
        assert!(skipped[0].starts_with("bad/TOC.yml: "), "{skipped:?}");
    }
}
