//! Renders a DocFX page as Learn would: includes, snippets, cross-references and absolute links.

use crate::folder::{self, Folder, MAX_FILE};
use crate::{first_heading, snippet};
use index::markdown::{self, Edit, FrontMatter, Link};
use index::pages::{MISSING_SNIPPET, Page};
use index::{Captures, doc_id, regex, urls};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::collections::HashMap;

const MAX_INCLUDE_DEPTH: usize = 16;
/// With the size limit, this bounds the work of includes that multiply.
const MAX_DIRECTIVES: u32 = 10_000;
const PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'#')
    .add(b'?')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'"');

pub struct Site<'a> {
    pub folder: &'a Folder,
    content: String,
    base_url: &'a str,
    is_public: bool,
    /// The URL and title of each page that has a `uid`.
    uids: HashMap<String, (String, String)>,
}

/// What was met while rendering one page.
#[derive(Default)]
pub struct Rendered {
    /// The key and the text of each link.
    pub links: Vec<(String, String)>,
    pub snippets: u32,
    pub missing_snippets: u32,
    pub missing_includes: u32,
    url: String,
    including: Vec<String>,
    directives: u32,
    bytes: usize,
}

impl<'a> Site<'a> {
    pub fn new(folder: &'a Folder, content: &str, base_url: &'a str) -> Self {
        let content = if content.is_empty() {
            String::new()
        } else {
            format!("{content}/")
        };
        Self {
            folder,
            content,
            base_url,
            is_public: urls::is_public(base_url),
            uids: HashMap::new(),
        }
    }

    pub fn may_be_page(&self, path: &str) -> bool {
        let Some(path) = path.strip_prefix(&self.content) else {
            return false;
        };
        // Learn publishes no README, but in a team's folder it is often the main page.
        let is_about_repository = self
            .folder
            .spelling(&format!("{}{path}", self.content))
            .ends_with("/AGENTS.md");
        let is_furniture = |name: &str| match self.is_public {
            true => matches!(name, "includes" | "toc.md" | "readme.md") || is_about_repository,
            false => matches!(name, "toc.md" | "bin" | "obj" | ".venv"),
        };
        (path.ends_with(".md") || path.ends_with(".markdown")) && !path.split('/').any(is_furniture)
    }

    /// Reads a page's front matter. On Learn, a file with no title is a fragment of some other page.
    pub fn add_page(&mut self, path: &str, text: &str) -> Option<Page> {
        let (front, body) = FrontMatter::split(text);
        let title = front
            .text("title")
            .or_else(|| Some(first_heading(body)?.text));
        let file_name = || {
            let name = self
                .folder
                .spelling(path)
                .rsplit('/')
                .next()?
                .rsplit_once('.')?
                .0
                .replace(['-', '_'], " ");
            (!self.is_public && !body.trim().is_empty()).then_some(name)
        };
        let (url, title) = (self.url(path)?, title.or_else(file_name)?);
        if let Some(uid) = front.text("uid") {
            self.uids
                .insert(uid.to_lowercase(), (url.clone(), title.clone()));
        }
        let (summary, versions) = (
            front.text("description").unwrap_or_default(),
            front.text("monikerRange").unwrap_or_default(),
        );
        Some(Page {
            url,
            title,
            summary,
            versions,
            codes: front.list("f1_keywords"),
            ..Page::default()
        })
    }

    /// The URL of a file, if it is under the content folder.
    pub fn url(&self, path: &str) -> Option<String> {
        format!("{path}/").strip_prefix(&self.content)?;
        // Learn's URLs and our own are in lower case. Another site may tell cases apart.
        let is_cased = !self.is_public && self.base_url.starts_with("http");
        let path = if is_cased {
            self.folder.spelling(path)
        } else {
            path.into()
        };
        let path = path
            .split('/')
            .skip(self.content.matches('/').count())
            .collect::<Vec<_>>()
            .join("/");
        let page = regex!(r"(?i)(?:(^|/)index)?(?:\.md|\.markdown|\.yml)?$").replace(&path, "$1");
        Some(format!(
            "{}{}",
            self.base_url,
            utf8_percent_encode(&page, PATH)
        ))
    }

    /// The files that `target` may mean in `from`. `~/` is the folder of `docfx.json`, which is the
    /// content folder or one above it.
    fn candidates(&self, from: &str, target: &str) -> Vec<String> {
        match target
            .strip_prefix("~/")
            .or_else(|| target.strip_prefix("~\\"))
        {
            Some(target) => {
                let roots =
                    std::iter::successors(Some(self.content.trim_end_matches('/')), |root| {
                        (!root.is_empty()).then(|| folder::parent(root))
                    });
                roots
                    .filter_map(|root| folder::join(root, target))
                    .collect()
            }
            None => folder::join(
                if target.starts_with('/') {
                    ""
                } else {
                    folder::parent(from)
                },
                target,
            )
            .into_iter()
            .collect(),
        }
    }

    /// The absolute form of a link in the file `from`.
    pub fn resolve(&self, from: &str, target: &str) -> Option<String> {
        if target.starts_with('/')
            && self.base_url.starts_with(urls::LEARN)
            && !target.starts_with("//")
        {
            return Some(urls::on_learn(target));
        }
        if url::Url::parse(target).is_ok() {
            return Some(target.into());
        }
        let (path, rest) = target.split_at(target.find(['?', '#']).unwrap_or(target.len()));
        // The outermost reading comes first, since `~/docs/x.md` is under the content folder either way.
        Some(
            self.candidates(from, path)
                .iter()
                .rev()
                .find_map(|path| self.url(path))?
                + rest,
        )
    }

    pub fn xref(&self, reference: &str) -> Link {
        let (uid, options) = reference.split_once('?').unwrap_or((reference, ""));
        let (page, fragment) = uid.split_at(uid.find('#').unwrap_or(uid.len()));
        if let Some((url, title)) = self.uids.get(&page.to_lowercase()) {
            return Link {
                url: Some(format!("{url}{fragment}")),
                title: title.clone(),
            };
        }
        let id = percent_decode_str(uid).decode_utf8_lossy();
        if !id.starts_with(char::is_uppercase) || id.contains('/') {
            return Link {
                url: None,
                title: id.into(),
            };
        }
        let parts = match options.to_lowercase() {
            // Only the whole name is sure to be right, since an ID does not show where its type begins.
            options if options.contains("fullname") || options.contains("namewithtype") => {
                usize::MAX
            }
            _ => 1,
        };
        Link {
            url: Some(doc_id::url(&id)),
            title: doc_id::display(&id, parts),
        }
    }

    /// Fills in the page's Markdown.
    pub fn render(&self, path: &str, body: &str, page: &mut Page) -> Rendered {
        let mut found = Rendered {
            url: page.url.clone(),
            ..Rendered::default()
        };
        page.markdown = markdown::tidy(&self.expand(path, body, &mut found));
        if first_heading(&page.markdown).is_none() {
            page.markdown
                .insert_str(0, &format!("# {}\n\n", page.title));
        }
        // A title made from a heading can hold the same directives as the heading.
        if page.title.contains("[!") || page.title.contains(":::") || page.title.contains("xref:") {
            page.title = markdown::plain(&self.expand(path, &page.title, &mut Rendered::default()));
        }
        found
    }

    fn expand(&self, path: &str, body: &str, found: &mut Rendered) -> String {
        let body = &*without_no_loc(body).replace("xref: ", "xref:");
        let (mut edits, literal) = markdown::link_edits(body, |target, text| {
            let link = match target.strip_prefix("xref:") {
                Some(reference) => self.xref(reference.trim()),
                None if target.starts_with('#') => Link {
                    url: Some(format!("{}{target}", found.url)),
                    ..Link::default()
                },
                None => Link {
                    url: self.resolve(path, target),
                    ..Link::default()
                },
            };
            if let Some(url) = link
                .url
                .as_ref()
                .filter(|url| url.starts_with(self.base_url))
            {
                found.links.push((
                    urls::key(url),
                    if text.is_empty() {
                        link.title.clone()
                    } else {
                        text.into()
                    },
                ));
            }
            link
        });
        found.including.push(path.into());
        let mut end = 0;
        for start in directive_starts(body) {
            let after = literal.partition_point(|range| range.start <= start);
            if start < end
                || literal[..after]
                    .last()
                    .is_some_and(|range| range.contains(&start))
            {
                continue;
            }
            let Some((len, text)) = self.directive(path, &body[start..], found) else {
                continue;
            };
            end = start + len;
            edits.push(Edit {
                range: start..end,
                text: placed(&text, &body[..start]),
            });
        }
        found.including.pop();
        markdown::apply(body, edits)
    }

    /// The length and the rendering of the directive that `text` starts with.
    fn directive(&self, path: &str, text: &str, found: &mut Rendered) -> Option<(usize, String)> {
        let text = &text[..text.floor_char_boundary(2000)];
        let bracketed = regex!(
            r#"^(?i)\[!(include|code)(?:-([^\[\s]*))?\s*\[[^\n]*?\]\s*\(\s*<?([^\n"]*?)>?\s*(?:"[^\n]*?")?\)(?:\s?\]|(?m:\s*$))"#
        );
        if let Some(parts) = bracketed.captures(text) {
            let rendered = if parts[1].eq_ignore_ascii_case("include") {
                self.include(path, &parts[3], found)
            } else {
                let (file, options) = parts[3].split_once(['?', '#']).unwrap_or((&parts[3], ""));
                let option = |wanted: &str| {
                    let mut pairs = options
                        .split(['&', '#', '?'])
                        .filter_map(|pair| pair.split_once('='));
                    pairs
                        .find(|(key, _)| key.eq_ignore_ascii_case(wanted))
                        .map(|(_, value)| value)
                };
                let bare = options
                    .split(['&', '#', '?'])
                    .find(|part| !part.is_empty() && !part.contains('='));
                let lines = bare.filter(|bare| regex!(r"^L\d+(-L?\d*)?$").is_match(bare));
                let span = option("start")
                    .map(|start| format!("{start}-{}", option("end").unwrap_or_default()));
                let range = option("range").or(lines).or(span.as_deref());
                let name = option("name").or(bare.filter(|_| lines.is_none()));
                self.snippet(
                    path,
                    file,
                    parts.get(2).map(|language| language.as_str()),
                    name,
                    range,
                    found,
                )
            };
            return Some((parts[0].trim_end().len(), rendered));
        }
        let parts = regex!(r#"^:::\s*(code|image)\s((?:[^\n"]|"[^"\n]*")*?)(?::::|(?m:$))"#)
            .captures(text)?;
        let attributes: HashMap<_, _> = regex!(r#"([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#)
            .captures_iter(parts.get(2)?.as_str())
            .filter_map(attribute)
            .collect();
        let get = |name| attributes.get(name).copied();
        let source = get("source").unwrap_or_default();
        let rendered = match (&parts[1], get("alt-text")) {
            ("code", _) => self.snippet(
                path,
                source,
                get("language"),
                get("id"),
                get("range"),
                found,
            ),
            (_, Some(alt)) => self
                .resolve(path, source)
                .map_or(alt.into(), |url| format!("![{alt}]({url})")),
            (_, None) => String::new(),
        };
        Some((parts[0].len(), rendered))
    }

    /// Reads a file that a directive names, unless the page has already grown past its limits.
    fn load(&self, from: &str, target: &str, found: &mut Rendered) -> Option<(String, String)> {
        found.directives += 1;
        if found.directives > MAX_DIRECTIVES || found.bytes > MAX_FILE {
            return None;
        }
        // Old samples are often in a Windows code page, and one odd letter should not cost the sample.
        let text = |bytes: Vec<u8>| encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        self.candidates(from, target)
            .into_iter()
            .find_map(|path| Some((text(self.folder.bytes(&path).ok()?), path)))
    }

    fn include(&self, from: &str, target: &str, found: &mut Rendered) -> String {
        match self.load(
            from,
            target.split(['?', '#']).next().unwrap_or_default(),
            found,
        ) {
            Some((text, path))
                if found.including.len() < MAX_INCLUDE_DEPTH
                    && !found.including.contains(&path) =>
            {
                found.bytes += text.len();
                self.expand(&path, FrontMatter::split(&text).1, found)
                    .trim()
                    .into()
            }
            _ => {
                found.missing_includes += 1;
                "*(Included text not available offline.)*".into()
            }
        }
    }

    fn snippet(
        &self,
        from: &str,
        file: &str,
        language: Option<&str>,
        name: Option<&str>,
        range: Option<&str>,
        found: &mut Rendered,
    ) -> String {
        let Some(code) = self
            .load(from, file, found)
            .and_then(|(source, _)| snippet::extract(&source, name, range))
        else {
            found.missing_snippets += 1;
            return format!("{MISSING_SNIPPET}.)");
        };
        found.snippets += 1;
        found.bytes += code.len();
        let language = language.or(file.rsplit('.').next()).unwrap_or_default();
        markdown::fenced(&markdown::language(language), &code)
    }
}

fn attribute<'a>(parts: Captures<'a>) -> Option<(&'a str, &'a str)> {
    Some((
        parts.get(1)?.as_str(),
        parts.get(2).or(parts.get(3))?.as_str(),
    ))
}

fn directive_starts(body: &str) -> Vec<usize> {
    let mut starts: Vec<_> = body
        .match_indices("[!")
        .chain(body.match_indices(":::"))
        .map(|(at, _)| at)
        .collect();
    starts.sort_unstable();
    starts
}

/// `:::no-loc text="x":::` only keeps translators off `x`, and occurs even inside code and links.
fn without_no_loc(body: &str) -> std::borrow::Cow<'_, str> {
    if !body.contains(":::no-loc") {
        return body.into();
    }
    regex!(r#":::no-loc(?: text="(.*?)"|\((.*?)\))\s*:::?"#).replace_all(body, "$1$2")
}

/// Fits a directive's rendering into the line that it stood on, be it in a list, a quote or a table.
fn placed(text: &str, before: &str) -> String {
    if !text.contains('\n') {
        return text.into();
    }
    let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
    if line.trim_start().starts_with('|') {
        return text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let margin = line.len()
        - line
            .trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*.".contains(c))
            .len();
    let margin: String = line[..margin]
        .chars()
        .map(|c| if matches!(c, '>' | '\t') { c } else { ' ' })
        .collect();
    let new_line = format!("\n{margin}");
    // A fence must start its line.
    let lead = if text.starts_with("```") && !line.trim_start_matches([' ', '\t', '>']).is_empty() {
        &new_line
    } else {
        ""
    };
    format!("{lead}{}{new_line}", text.replace('\n', &new_line))
}
