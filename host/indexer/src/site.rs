//! The site that a folder is published as: which files are pages, and what URL a path or a link has.
//!
//! ```text
//! With the content folder docs, and the base URL https://learn.microsoft.com/en-us/dotnet/:
//!     docs/core/tools.md    https://learn.microsoft.com/en-us/dotnet/core/tools
//!     docs/core/index.md    https://learn.microsoft.com/en-us/dotnet/core/
//! ```

use crate::folder::{self, Folder};
use index::analysis::Page;
use index::dotnet::{doc_id, urls};
use index::markdown::{self, FrontMatter, Heading, LineKind, Link};
use index::regex;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::collections::HashMap;

/// The characters of a file's path that are escaped in its URL.
const ESCAPED_IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'#')
    .add(b'?')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'"');

pub struct Site<'a> {
    pub folder: &'a Folder,
    pub base_url: &'a str,
    /// The content folder with a slash after it, or nothing if that is the root.
    content_prefix: String,
    is_public: bool,
    /// The pages that have a `uid`, by that in lower case.
    uids: HashMap<String, NamedPage>,
}

struct NamedPage {
    url: String,
    title: String,
}

impl<'a> Site<'a> {
    pub fn new(folder: &'a Folder, content: &str, base_url: &'a str) -> Self {
        let content_prefix = if content.is_empty() {
            String::new()
        } else {
            format!("{content}/")
        };
        Self {
            folder,
            base_url,
            content_prefix,
            is_public: urls::is_public(base_url),
            uids: HashMap::new(),
        }
    }

    /// Whether a file's path allows it to be a page.
    pub fn may_be_page(&self, path: &str) -> bool {
        let Some(in_content) = path.strip_prefix(&self.content_prefix) else {
            return false;
        };
        if !in_content.ends_with(".md") && !in_content.ends_with(".markdown") {
            return false;
        }
        // In capitals, this file is about the repository. In lower case, it is a page about agents.
        if self.is_public && self.folder.spelling(path).ends_with("/AGENTS.md") {
            return false;
        }
        // Learn publishes no README, but in a team's folder it is often the main page.
        let unpublished: &[&str] = if self.is_public {
            &["includes", "toc.md", "readme.md"]
        } else {
            &["toc.md", "bin", "obj", ".venv"]
        };
        !in_content
            .split('/')
            .any(|name| unpublished.contains(&name))
    }

    /// Reads a page's front matter. On Learn, a file with no title is a fragment of some other page.
    pub fn add_page(&mut self, path: &str, text: &str) -> Option<Page> {
        let (front, body) = FrontMatter::split(text);
        let url = self.url(path)?;
        let title = match front.text("title") {
            Some(title) => title,
            None => self.implied_title(path, body)?,
        };
        if let Some(uid) = front.text("uid") {
            let page = NamedPage {
                url: url.clone(),
                title: title.clone(),
            };
            self.uids.insert(uid.to_lowercase(), page);
        }
        Some(Page {
            url,
            title,
            summary: front.text("description").unwrap_or_default(),
            versions: front.text("monikerRange").unwrap_or_default(),
            codes: front.list("f1_keywords"),
            ..Page::default()
        })
    }

    /// The page's opening heading or, in a team's folder, the name of its file.
    fn implied_title(&self, path: &str, body: &str) -> Option<String> {
        if let Some(heading) = opening_heading(body) {
            return Some(heading.text);
        }
        if self.is_public || body.trim().is_empty() {
            return None;
        }
        let path = self.folder.spelling(path);
        let file_name = path.rsplit('/').next()?;
        let (stem, _) = file_name.rsplit_once('.')?;
        Some(stem.replace(['-', '_'], " "))
    }

    /// The URL of a file, if it is under the content folder.
    pub fn url(&self, path: &str) -> Option<String> {
        if !format!("{path}/").starts_with(&self.content_prefix) {
            return None;
        }
        // Learn's URLs and our own are in lower case. Another site may tell cases apart.
        let is_cased = !self.is_public && self.base_url.starts_with("http");
        let path = if is_cased {
            self.folder.spelling(path)
        } else {
            path.into()
        };
        let content_depth = self.content_prefix.matches('/').count();
        let names: Vec<&str> = path.split('/').skip(content_depth).collect();
        let in_content = names.join("/");

        let index_and_extension = regex!(r"(?i)(?:(^|/)index)?(?:\.md|\.markdown|\.yml)?$");
        let page = index_and_extension.replace(&in_content, "$1");
        let page = utf8_percent_encode(&page, ESCAPED_IN_PATH);
        Some(format!("{}{page}", self.base_url))
    }

    /// The files that `target` may mean in `from`. `~/` is the folder of `docfx.json`, which is the
    /// content folder or one above it.
    pub fn candidates(&self, from: &str, target: &str) -> Vec<String> {
        let Some(target) = target.strip_prefix("~/").or(target.strip_prefix("~\\")) else {
            let start = if target.starts_with('/') {
                ""
            } else {
                folder::parent(from)
            };
            return Vec::from_iter(folder::join(start, target));
        };
        let mut candidates = Vec::new();
        let mut root = self.content_prefix.trim_end_matches('/');
        loop {
            if let Some(path) = folder::join(root, target) {
                candidates.push(path);
            }
            if root.is_empty() {
                return candidates;
            }
            root = folder::parent(root);
        }
    }

    /// The absolute form of a link in the file `from`.
    pub fn resolve(&self, from: &str, target: &str) -> Option<String> {
        let is_rooted = target.starts_with('/') && !target.starts_with("//");
        if is_rooted && self.base_url.starts_with(urls::LEARN) {
            return Some(urls::on_learn(target));
        }
        if url::Url::parse(target).is_ok() {
            return Some(target.into());
        }
        let path_length = target.find(['?', '#']).unwrap_or(target.len());
        let (path, query_and_fragment) = target.split_at(path_length);
        // The outermost reading comes first, since `~/docs/x.md` is under the content folder either way.
        let candidates = self.candidates(from, path);
        let url = candidates.iter().rev().find_map(|path| self.url(path))?;
        Some(url + query_and_fragment)
    }

    /// Where a cross-reference leads: to the page with that `uid`, or else to an API on Learn.
    pub fn xref(&self, reference: &str) -> Link {
        let (uid, options) = reference.split_once('?').unwrap_or((reference, ""));
        let (page_uid, fragment) = uid.split_at(uid.find('#').unwrap_or(uid.len()));
        if let Some(page) = self.uids.get(&page_uid.to_lowercase()) {
            return Link {
                url: Some(format!("{}{fragment}", page.url)),
                title: page.title.clone(),
            };
        }

        let id = percent_decode_str(uid).decode_utf8_lossy();
        let is_api = id.starts_with(char::is_uppercase) && !id.contains('/');
        if !is_api {
            return Link {
                url: None,
                title: id.into(),
            };
        }
        let options = options.to_lowercase();
        let wants_type = options.contains("fullname") || options.contains("namewithtype");
        // Only the whole name is sure to be right, since an ID does not show where its type begins.
        let shown_names = if wants_type { usize::MAX } else { 1 };
        Link {
            url: Some(doc_id::url(&id)),
            title: doc_id::display(&id, shown_names),
        }
    }
}

/// The level-1 heading that a page's body starts with.
pub fn opening_heading(body: &str) -> Option<Heading> {
    let first_line = body.trim_start().lines().next()?;
    let line = markdown::lines(first_line).into_iter().next()?;
    match line.kind {
        LineKind::Heading(heading) if heading.level == 1 => Some(heading),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, LEARN, TEAM};

    #[test]
    fn learn_and_a_team_publish_different_files() {
        let fixture = Fixture::new(&[("docs/AGENTS.md", ""), ("docs/ai/agents.md", "")]);
        let learn = Site::new(&fixture.folder, "docs", LEARN);
        let team = Site::new(&fixture.folder, "docs", TEAM);
        for (path, on_learn, in_team) in [
            ("docs/ai/agents.md", true, true),
            ("docs/agents.md", false, true),
            ("docs/readme.md", false, true),
            ("docs/includes/a.md", false, true),
            ("docs/bin/a.markdown", true, false),
            ("docs/toc.md", false, false),
            ("docs/a.cs", false, false),
            ("other/a.md", false, false),
        ] {
            assert_eq!(learn.may_be_page(path), on_learn, "{path}");
            assert_eq!(team.may_be_page(path), in_team, "{path}");
        }
    }

    #[test]
    fn a_title_comes_from_front_matter_then_a_heading_then_the_file() {
        let fixture = Fixture::new(&[("Set-Up.md", "")]);
        for (base_url, text, title) in [
            (LEARN, "---\ntitle: Front\n---\n# Heading", Some("Front")),
            (LEARN, "\n# Heading\nText.", Some("Heading")),
            (LEARN, "## Part", None),
            (TEAM, "## Part", Some("Set Up")),
            (TEAM, " \n", None),
        ] {
            let mut site = Site::new(&fixture.folder, "", base_url);
            let found = site.add_page("set-up.md", text).map(|page| page.title);
            assert_eq!(found.as_deref(), title, "{text}");
        }
    }

    #[test]
    fn links_become_absolute() {
        let fixture = Fixture::new(&[]);
        let site = Site::new(&fixture.folder, "docs", LEARN);
        for (target, path) in [
            ("B.md#part", Some("core/b#part")),
            ("index.md", Some("core/")),
            ("../a b.yml?view=x", Some("a%20b?view=x")),
            ("~/docs/c.md", Some("c")),
            ("~/c.md", Some("c")),
            ("/dotnet/d", Some("d")),
            ("../../samples/e.cs", None),
        ] {
            let url = path.map(|path| format!("{LEARN}{path}"));
            assert_eq!(site.resolve("docs/core/a.md", target), url, "{target}");
        }
    }

    #[test]
    fn a_cross_reference_names_a_page_or_an_api() {
        let fixture = Fixture::new(&[]);
        let mut site = Site::new(&fixture.folder, "", LEARN);
        site.add_page("a.md", "---\ntitle: Page A\nuid: core/a\n---\n")
            .unwrap();
        for (reference, title, path) in [
            ("Core/A#part", "Page A", Some("a#part")),
            ("System.Span%601", "Span", Some("api/system.span-1")),
            (
                "System.Uri?displayProperty=fullName",
                "System.Uri",
                Some("api/system.uri"),
            ),
            ("core/unknown", "core/unknown", None),
        ] {
            let link = site.xref(reference);
            assert_eq!(link.title, title);
            assert_eq!(link.url, path.map(|path| format!("{LEARN}{path}")));
        }
    }
}
