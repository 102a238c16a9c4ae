//! Pages that authors write: Markdown in any generator's dialect, MDX and reStructuredText.

use super::{Document, Source};
use crate::folder::{self, Unreadable};
use crate::generator::without_ordering_prefixes;
use crate::json_header;
use crate::markup::{self, Dialect, decode_entities};
use crate::site::{Site, opening_heading};
use index::analysis::Page;
use index::markdown::{self, FrontMatter, LineKind};
use index::regex;
use percent_encoding::percent_decode_str;

pub struct Markdown;

impl Source for Markdown {
    fn read(&self, site: &Site, path: &str) -> Result<Vec<Document>, Unreadable> {
        let text = site.placeholders.fill(site.folder.read(path)?);
        Ok(Vec::from_iter(document(site, path, &text)))
    }
}

/// `None` for a file that is no page: one that is blank or, on a public site, has no title.
pub fn document(site: &Site, path: &str, text: &str) -> Option<Document> {
    let text = json_header::to_yaml(site, path, text);
    let (front, body) = FrontMatter::split(&text);
    let body = match site.dialect(path, body) {
        None => body.to_owned(),
        Some(Dialect::AzureWiki) => {
            let text = markup::normalise(body, Dialect::AzureWiki);
            under_title(&file_title(site, path), text)
        }
        Some(dialect) => with_title_first(markup::normalise(body, dialect)),
    };
    let stated = front.text("title").or_else(|| site.dependents.title(path));
    let title = match (stated, opening_heading(&body)) {
        (Some(title), _) => decode_entities(&title),
        (None, Some(heading)) => heading.text,
        (None, None) if site.is_public || body.trim().is_empty() => return None,
        (None, None) => file_title(site, path),
    };
    Some(Document {
        path: path.into(),
        uid: front.text("uid"),
        page: Page {
            url: site.page_url(path, &front)?,
            title,
            summary: decode_entities(&front.text("description").unwrap_or_default()),
            versions: front.text("monikerRange").unwrap_or_default(),
            codes: front.list("f1_keywords"),
            markdown: body,
            ..Page::default()
        },
    })
}

/// Moves the first heading above any badges or rule, if it is of level 1.
pub fn with_title_first(mut body: String) -> String {
    let first_heading = markdown::lines(&body)
        .into_iter()
        .find_map(|line| match line.kind {
            LineKind::Heading(heading) => {
                Some((heading.level, line.start..line.start + line.text.len()))
            }
            _ => None,
        });
    let Some((1, range)) = first_heading else {
        return body;
    };
    // DocFX writes a tab's name as a heading.
    if body[range.clone()].contains("#tab/") || body[..range.start].trim().is_empty() {
        return body;
    }
    let heading: String = body.drain(range).collect();
    format!("{}\n\n{body}", heading.trim_end())
}

/// Gives a wiki's page its title. Its own headings, of any level, are its sections.
fn under_title(title: &str, body: String) -> String {
    let has_title =
        opening_heading(&body).is_some_and(|heading| heading.text.eq_ignore_ascii_case(title));
    if has_title || body.trim().is_empty() {
        return body;
    }
    let lines = markdown::lines(&body);
    let has_level_one = lines
        .iter()
        .any(|line| matches!(&line.kind, LineKind::Heading(heading) if heading.level == 1));
    let mut page = format!("# {title}\n\n");
    for line in lines {
        if has_level_one && matches!(&line.kind, LineKind::Heading(heading) if heading.level < 6) {
            page.push('#');
        }
        page.push_str(line.text);
    }
    page
}

/// The words of a file's name, or of its folder's if the file is that folder's front page.
pub fn file_title(site: &Site, path: &str) -> String {
    let path = site.folder.spelling(path);
    let file_name = folder::name(&path);
    let stem = file_name
        .rsplit_once('.')
        .map_or(file_name, |(stem, _)| stem);
    let is_front_page = matches!(stem.to_lowercase().as_str(), "readme" | "index" | "_index");
    let name = match folder::parent(&path) {
        parent if is_front_page && !parent.is_empty() => folder::name(parent),
        _ => stem,
    };
    let undated = regex!(r"^\d{4}-\d\d-\d\d-").replace(name, "");
    let words = without_ordering_prefixes(&undated).replace(['-', '_'], " ");
    percent_decode_str(words.trim())
        .decode_utf8_lossy()
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, LEARN, TEAM};

    #[test]
    fn a_title_comes_from_front_matter_then_a_heading_then_the_file() {
        for (base_url, path, text, title) in [
            (
                LEARN,
                "a.md",
                "---\ntitle: A &amp; B\n---\n# Heading",
                Some("A & B"),
            ),
            (LEARN, "a.md", "\n# Heading\nText.", Some("Heading")),
            (LEARN, "a.md", "## Part", None),
            (TEAM, "a.md", "![badge](b.svg)\n\n<h1>Own</h1>", Some("Own")),
            (TEAM, "a.md", "Own\n===", Some("Own")),
            (TEAM, "02-Set-Up.md", "## Part", Some("Set Up")),
            (TEAM, "Billing/README.md", "Text.", Some("Billing")),
            (TEAM, "How%2Dto-run.md", "#Part", Some("How-to run")),
            (TEAM, "02-Set-Up.md", "{\"title\": \"A\"}", Some("Set Up")),
            (TEAM, "a.md", " \n", None),
        ] {
            let fixture = Fixture::new(&[(path, "")]);
            let site = Site::new(&fixture.folder, "", base_url);
            let found = document(&site, &path.to_lowercase(), text).map(|found| found.page.title);
            assert_eq!(found.as_deref(), title, "{text}");
        }
    }
}
