//! The site that a folder is published as: which files are pages, and what URL a path or a link has.
//!
//! ```text
//! With the content folder docs, and the base URL https://learn.microsoft.com/en-us/dotnet/:
//!     docs/core/tools.md    https://learn.microsoft.com/en-us/dotnet/core/tools
//!     docs/core/index.md    https://learn.microsoft.com/en-us/dotnet/core/
//! ```

use crate::dependents::Dependents;
use crate::folder::{self, Folder};
use crate::generator::{Generator, Generators};
use crate::markup::Dialect;
use crate::placeholders::Placeholders;
use crate::source::Document;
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

/// Learn publishes no README, but in a team's folder it is often the main page.
const UNPUBLISHED_IN_PUBLIC: [&str; 3] = ["includes", "toc.md", "readme.md"];
/// Navigation, a generator's own files and pages, and build output.
#[rustfmt::skip]
const UNPUBLISHED_ELSEWHERE: [&str; 21] = [
    "toc.md", "toc.html", "_sidebar.md", "_navbar.md", "_header.md", "_footer.md",
    "404.html", "genindex.html", "print.html", "search.html", "_includes", "_layouts", ".vitepress", ".vuepress",
    "_build", "_site", "_sources", "bin", "obj", "wwwroot", ".venv",
];

pub struct Site<'a> {
    pub folder: &'a Folder,
    pub base_url: &'a str,
    /// The content folder with a slash after it, or nothing if that is the root.
    content_prefix: String,
    /// It is Learn or aspire.dev.
    pub is_public: bool,
    /// Its pages are DocFX's and nothing else, so they are read exactly as Learn reads them.
    pub is_on_learn: bool,
    pub dependents: Dependents,
    pub placeholders: Placeholders,
    generators: Generators<'a>,
    /// Each page's URL, by its path and by the shorter forms of that which links use.
    page_urls: HashMap<String, String>,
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
        let is_public = urls::is_public(base_url);
        let is_on_learn = is_public && base_url.starts_with(urls::LEARN);
        let mut site = Self {
            folder,
            base_url,
            content_prefix,
            is_public,
            is_on_learn,
            dependents: Dependents::default(),
            placeholders: Placeholders::default(),
            generators: Generators::default(),
            page_urls: HashMap::new(),
            uids: HashMap::new(),
        };
        if is_on_learn {
            site.dependents = Dependents::read(folder, &site.content_prefix);
        } else {
            site.placeholders = Placeholders::find(folder);
            site.generators = Generators::find(folder);
        }
        site
    }

    /// Whether the base URL is a real site's, and not one of our own.
    fn is_on_web(&self) -> bool {
        self.base_url.starts_with("http")
    }

    pub fn generator(&self, path: &str) -> Option<Generator> {
        self.generators.of(path)
    }

    /// The dialect that a file must be rewritten from; `None` if it is Learn's own.
    pub fn dialect(&self, path: &str, body: &str) -> Option<Dialect> {
        (!self.is_on_learn).then(|| Dialect::of(path, self.generator(path), body))
    }

    /// Whether a file is in the content folder, or is published from another repository.
    pub fn is_content(&self, path: &str) -> bool {
        if self.dependents.holds(path) {
            return self.dependents.published_path(path).is_some();
        }
        path.starts_with(&self.content_prefix)
    }

    /// Whether a file's path allows it to be a page, if it is in a format of pages.
    pub fn may_be_page(&self, path: &str) -> bool {
        let Some(in_content) = path.strip_prefix(&self.content_prefix) else {
            return self.is_content(path);
        };
        // In capitals, this file is about the repository. In lower case, it is a page about agents.
        if self.is_public && self.folder.spelling(path).ends_with("/AGENTS.md") {
            return false;
        }
        let unpublished: &[&str] = if self.is_public {
            &UNPUBLISHED_IN_PUBLIC
        } else {
            &UNPUBLISHED_ELSEWHERE
        };
        let has_partials = self
            .generator(path)
            .is_some_and(Generator::hides_underscores);
        let is_unpublished =
            |name: &str| unpublished.contains(&name) || (has_partials && name.starts_with('_'));
        !in_content.split('/').any(is_unpublished)
    }

    /// Lets links and cross-references lead to a page.
    pub fn add_page(&mut self, document: &Document) {
        let url = &document.page.url;
        if let Some(uid) = &document.uid {
            let page = NamedPage {
                url: url.clone(),
                title: document.page.title.clone(),
            };
            self.uids.insert(uid.to_lowercase(), page);
        }
        // A link's path is decoded, so this one is too.
        let path = folder::join("", &document.path).unwrap_or_default();
        let stem = folder::stem(&path);
        if folder::name(stem) == "readme" {
            let front_page = self.page_urls.entry(folder::parent(stem).into());
            front_page.or_insert_with(|| url.clone());
        }
        self.page_urls
            .entry(stem.into())
            .or_insert_with(|| url.clone());
        self.page_urls.insert(path, url.clone());
    }

    /// The URL of a file, if it is published.
    pub fn url(&self, path: &str) -> Option<String> {
        Some(self.url_at(&self.route(path)?))
    }

    /// The URL of a page, which its generator and its front matter may have a say in.
    pub fn page_url(&self, path: &str, front: &FrontMatter) -> Option<String> {
        let route = self.route(path)?;
        Some(match self.generator(path).filter(|_| self.is_on_web()) {
            Some(generator) => self.url_at(&generator.route(&route, front)),
            None => self.url_at(&route),
        })
    }

    fn url_at(&self, route: &str) -> String {
        format!(
            "{}{}",
            self.base_url,
            utf8_percent_encode(route, ESCAPED_IN_PATH)
        )
    }

    /// What follows the base URL in a file's URL, before it is escaped.
    fn route(&self, path: &str) -> Option<String> {
        let in_content = if self.dependents.holds(path) {
            self.dependents.published_path(path)?
        } else {
            self.path_in_content(path)?
        };
        let ending = if self.is_on_learn {
            regex!(r"(?i)(?:(^|/)index)?(?:\.md|\.markdown|\.yml)?$")
        } else if self.is_on_web() {
            regex!(r"(?i)(?:(^|/)_?index(?:\.html?)?)?(?:\.mdx?|\.markdown|\.rst|\.yml)?$")
        } else {
            regex!(r"(?i)(?:(^|/)_?index)?(?:\.html?)?(?:\.mdx?|\.markdown|\.rst|\.yml)?$")
        };
        let route = ending.replace(&in_content, "$1");
        // Azure DevOps escapes some characters in the names of its files.
        Some(percent_decode_str(&route).decode_utf8_lossy().into_owned())
    }

    fn path_in_content(&self, path: &str) -> Option<String> {
        if !format!("{path}/").starts_with(&self.content_prefix) {
            return None;
        }
        // Learn's URLs and our own are in lower case. Another site may tell cases apart.
        let is_cased = !self.is_public && (self.is_on_web() || self.folder.has_twin(path));
        let spelling = self.folder.spelling(path);
        let path = if is_cased {
            spelling
        } else {
            spelling.to_lowercase()
        };
        let content_depth = self.content_prefix.matches('/').count();
        let names: Vec<&str> = path.split('/').skip(content_depth).collect();
        Some(names.join("/"))
    }

    /// What follows the base URL in an address that is absolute, or starts from the host's root.
    pub fn route_of<'b>(&self, address: &'b str) -> Option<&'b str> {
        let (_, host_and_path) = self.base_url.split_once("://")?;
        let base_path = &host_and_path[host_and_path.find('/')?..];
        address
            .strip_prefix(self.base_url)
            .or(address.strip_prefix(base_path))
    }

    /// The other spellings of a page's URL that its site is likely to answer, and its readers to paste.
    pub fn aliases(&self, document: &Document) -> Vec<String> {
        let url = &document.page.url;
        if self.is_public || !self.is_on_web() {
            return Vec::new();
        }
        let with_other_ending = match url.strip_suffix(".html") {
            Some(bare) => bare.to_owned(),
            None if url.ends_with('/') => format!("{url}index.html"),
            None => format!("{url}.html"),
        };
        let of_file = self
            .url(&document.path)
            .filter(|own| own != url && *own != with_other_ending);
        of_file.into_iter().chain([with_other_ending]).collect()
    }

    /// The files that an include in `from` may mean, the likeliest first. Generators start such a path from
    /// their own folder, which is some folder above the page, and may write that as `@/` or `@site/`.
    pub fn included_files(&self, from: &str, target: &str) -> Vec<String> {
        let mut files = self.candidates(from, target);
        if self.is_on_learn {
            return files;
        }
        let target = match target.split_once('/') {
            Some(("@" | "@site" | "~", path)) => path,
            _ => target.trim_start_matches('@'),
        };
        for home in folder::ancestors(from) {
            for path in [
                target.into(),
                format!("{target}.md"),
                format!("_includes/{target}"),
            ] {
                files.extend(folder::join(home, &path));
            }
        }
        files
    }

    /// The files that `target` may mean in `from`. `~/` is the folder of `docfx.json`, which is the
    /// content folder or one above it.
    fn candidates(&self, from: &str, target: &str) -> Vec<String> {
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
        if is_rooted && self.is_on_learn {
            return Some(urls::on_learn(target));
        }
        if url::Url::parse(target).is_ok() {
            return Some(target.into());
        }
        let path_length = target.find(['?', '#']).unwrap_or(target.len());
        let (path, query_and_fragment) = target.split_at(path_length);
        if !self.is_on_learn
            && let Some(url) = self.linked_page(from, path)
        {
            return Some(format!("{url}{query_and_fragment}"));
        }
        // The outermost reading comes first, since `~/docs/x.md` is under the content folder either way.
        let candidates = self.candidates(from, path);
        let mut readings = candidates.iter().rev();
        let url = match readings.clone().find(|path| self.dependents.holds(path)) {
            Some(path) => self.url(path),
            None => readings.find_map(|path| self.url(path)),
        };
        match url {
            Some(url) => Some(url + query_and_fragment),
            None if is_rooted && self.is_on_web() => {
                let base = url::Url::parse(self.base_url).ok()?;
                base.join(target).ok().map(String::from)
            }
            None => None,
        }
    }

    /// The URL of the page that a link's path names, by its file or by where it is published.
    fn linked_page(&self, from: &str, path: &str) -> Option<&String> {
        let content = self.content_prefix.trim_end_matches('/');
        let mut readings = Vec::new();
        if path.starts_with('/') {
            readings.extend(self.route_of(path).map(|route| (content, route)));
            readings.extend(folder::ancestors(from).map(|home| (home, path)));
        } else {
            let generator = self.generator(from);
            readings.push((folder::parent(from), path));
            readings.push((folder::stem(from), path));
            if generator.is_some_and(Generator::publishes_folders) && !path.contains(".md") {
                readings.reverse();
            }
            // A downloaded `a/index.html` may have been served as `a`, with no slash.
            if folder::name(from) == "index.html" {
                readings.push((folder::parent(folder::stem(from)), path));
            }
            // A wiki's links name a page wherever they stand.
            if generator.is_some_and(Generator::is_wiki) {
                readings.push((content, path));
            }
        }
        readings.into_iter().find_map(|(home, path)| {
            let file = folder::join(home, path)?;
            self.page_urls
                .get(&file)
                .or(self.page_urls.get(folder::stem(&file)))
        })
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
            ("docs/_site/a.md", true, false),
            ("other/a.md", false, false),
        ] {
            assert_eq!(learn.may_be_page(path), on_learn, "{path}");
            assert_eq!(team.may_be_page(path), in_team, "{path}");
        }
    }

    fn add_page(site: &mut Site, path: &str, uid: Option<&str>) {
        let mut document = Document {
            path: path.into(),
            uid: uid.map(str::to_owned),
            ..Document::default()
        };
        document.page.url = site.page_url(path, &FrontMatter::default()).unwrap();
        document.page.title = "Page A".into();
        site.add_page(&document);
    }

    #[test]
    fn a_link_names_a_page_by_its_file_or_by_its_address() {
        let fixture = Fixture::new(&[("docusaurus.config.js", "")]);
        let mut site = Site::new(&fixture.folder, "docs", "https://docs.example/v/");
        add_page(&mut site, "docs/01-a/b.mdx", None);
        for target in [
            "b.mdx",
            "./b",
            "b.html",
            "../b/",
            "/v/01-a/b",
            "/docs/01-a/b.md",
        ] {
            let url = site.resolve("docs/01-a/c.md", target);
            assert_eq!(
                url.as_deref(),
                Some("https://docs.example/v/a/b"),
                "{target}"
            );
        }
        let outside = site.resolve("docs/01-a/c.md", "/blog");
        assert_eq!(outside.as_deref(), Some("https://docs.example/blog"));
    }

    #[test]
    fn another_repositorys_pages_are_where_docfx_puts_them() {
        let config =
            r#"{"dependent_repositories": [{"path_to_root": "spec"}, {"path_to_root": "code"}]}"#;
        let docfx = r#"{"build": {"content": [
            {"src": "spec/text", "dest": "lang/spec", "files": ["**/*.md"], "exclude": "old/**"},
        ]}}"#;
        let fixture = Fixture::new(&[
            (".openpublishing.publish.config.json", config),
            ("docfx.json", docfx),
        ]);
        let site = Site::new(&fixture.folder, "docs", LEARN);
        for (target, path) in [
            ("~/spec/text/Types.md#a", Some("lang/spec/types#a")),
            ("../spec/text/v9/b.md", Some("lang/spec/v9/b")),
            ("~/spec/text/old/c.md", None),
            ("~/code/readme.md", None),
        ] {
            let url = path.map(|path| format!("{LEARN}{path}"));
            assert_eq!(site.resolve("docs/a.md", target), url, "{target}");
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
        add_page(&mut site, "a.md", Some("core/a"));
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
