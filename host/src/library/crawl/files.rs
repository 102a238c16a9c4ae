//! Gives a downloaded page the file that a site's generator would have written for it.
//!
//! ```text
//! ROOT/guide/        guide/index.html
//! ROOT/guide/setup   guide/setup/index.html, or guide/setup.md if the site sent Markdown
//! ROOT/api.html      api.html
//! ```
//!
//! The site chooses the names, so only those that are plain on every system are used.

use super::client::{Failure, Reply};
use index::regex;
use indexer::has_extension;
use percent_encoding::percent_decode_str;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use url::Url;

const MARKDOWN_EXTENSIONS: [&str; 3] = ["md", "markdown", "mdx"];

#[derive(Clone, Copy)]
enum Format {
    Html,
    Markdown,
}

/// What follows `root` in a URL's path, decoded; `None` if the URL is not under it.
pub fn path_under(root: &Url, url: &Url) -> Option<String> {
    if url.origin() != root.origin() || url.authority().contains('@') {
        return None;
    }
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let folder = percent_decode_str(root.path()).decode_utf8_lossy();
    if path == folder.trim_end_matches('/') {
        return Some(String::new());
    }
    let rest = path.strip_prefix(&*folder)?;
    // A server may decode `..%2F`, and climb out.
    let climbs = rest.split(['/', '\\']).any(|name| name == "..");
    (!climbs).then(|| rest.to_owned())
}

/// Writes a page into the folder that stands for `root`.
pub fn save(folder: &Path, root: &Url, reply: &Reply) -> Result<(), Failure> {
    let path = path_under(root, &reply.url).filter(|_| reply.url.query().is_none());
    let path = path.ok_or(Failure::NoFileName)?;
    let format = format_of(&path, reply).ok_or(Failure::NoPage)?;
    let file = folder.join(file_name(&path, format).ok_or(Failure::NoFileName)?);
    fs::create_dir_all(file.parent().unwrap_or(folder))?;
    match File::create_new(&file) {
        Ok(mut file) => Ok(file.write_all(&reply.body)?),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Failure::Duplicate),
        Err(error) => Err(error.into()),
    }
}

fn format_of(path: &str, reply: &Reply) -> Option<Format> {
    let is_named_markdown = has_extension(path, &MARKDOWN_EXTENSIONS);
    if reply.is_html() {
        // Some sites answer every unknown address with their home page.
        return (!is_named_markdown).then_some(Format::Html);
    }
    let text_types = ["text/markdown", "text/x-markdown", "text/plain"];
    let is_text = text_types.contains(&reply.media_type().as_str());
    (is_named_markdown || is_text).then_some(Format::Markdown)
}

fn file_name(path: &str, format: Format) -> Option<String> {
    let is_folder = path.is_empty() || path.ends_with('/');
    let name = match format {
        Format::Html if is_folder => format!("{path}index.html"),
        Format::Html if has_extension(path, &["html", "htm"]) => path.to_owned(),
        Format::Html => format!("{path}/index.html"),
        Format::Markdown if is_folder => format!("{path}index.md"),
        Format::Markdown if has_extension(path, &MARKDOWN_EXTENSIONS) => path.to_owned(),
        Format::Markdown => format!("{path}.md"),
    };
    let is_usable = name.split('/').all(is_plain_name);
    is_usable.then_some(name)
}

/// A folder `.git` would make the download pass for a checkout.
fn is_plain_name(name: &str) -> bool {
    let is_odd = |letter: char| letter.is_control() || r#"\:*?"<>|"#.contains(letter);
    let windows_device = regex!(r"(?i)^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)");
    let is_reserved = name.eq_ignore_ascii_case(".git") || windows_device.is_match(name);
    !(name.is_empty() || is_reserved || name.contains(is_odd) || name.ends_with(['.', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_origin_and_folder_is_under_a_root() {
        let root = Url::parse("https://a.example/docs/").unwrap();
        for (url, expected) in [
            ("https://a.example/docs", Some("")),
            ("https://A.example:443/docs/b%20c/", Some("b c/")),
            ("https://a.example/docs-old/b", None),
            ("https://a.example/docs/../b", None),
            ("https://a.example/docs/..%2Fb", None),
            ("https://a.example:8443/docs/b", None),
            ("http://a.example/docs/b", None),
            ("https://b.example/docs/b", None),
        ] {
            let found = path_under(&root, &Url::parse(url).unwrap());
            assert_eq!(found.as_deref(), expected, "{url}");
        }
    }

    #[test]
    fn a_page_gets_a_plain_file_name_or_none() {
        for (path, format, expected) in [
            ("", Format::Html, Some("index.html")),
            ("v1.2/a", Format::Html, Some("v1.2/a/index.html")),
            ("a.HTML", Format::Html, Some("a.HTML")),
            ("a", Format::Markdown, Some("a.md")),
            ("console.md", Format::Markdown, Some("console.md")),
            ("con.md", Format::Markdown, None),
            ("/a", Format::Html, None),
            ("C:/a", Format::Html, None),
            (".git/a", Format::Html, None),
        ] {
            assert_eq!(file_name(path, format).as_deref(), expected, "{path}");
        }
    }
}
