//! Renders a page as Learn would render DocFX's: includes, snippets, cross-references and absolute links.
//!
//! An included file is expanded in its own right before it is put in place, so that its links and its
//! own includes are relative to it rather than to the page.

use crate::directive::{self, CodeSample, Directive, Part};
use crate::excerpt;
use crate::folder::MAX_FILE;
use crate::json_header;
use crate::links::LinkText;
use crate::markup;
use crate::site::{Site, opening_heading};
use crate::snippet;
use index::analysis::Page;
use index::markdown::{self, Edit, FrontMatter, Link, MISSING_INCLUDE, MISSING_SNIPPET};
use std::ops::Range;

const MAX_INCLUDE_DEPTH: usize = 16;
/// With the size limit, this bounds the work of includes that multiply.
const MAX_DIRECTIVES: u32 = 10_000;

/// What was met while rendering one page.
#[derive(Default)]
pub struct Findings {
    /// The links that stay within the site.
    pub links: Vec<LinkText>,
    pub snippets: u32,
    pub missing_snippets: u32,
    pub missing_includes: u32,
}

/// Finishes the Markdown of a page whose links and includes start from the file at `path`.
pub fn render(site: &Site, path: &str, page: &mut Page) -> Findings {
    let mut renderer = Renderer::new(site, page.url.clone());
    page.markdown = markdown::tidy(&renderer.expand(path, &page.markdown));
    if opening_heading(&page.markdown).is_none() {
        page.markdown
            .insert_str(0, &format!("# {}\n\n", page.title));
    }
    // A title made from a heading can hold the same directives as the heading. A renderer of its own
    // keeps them from being counted twice.
    if page.title.contains("[!") || page.title.contains(":::") || page.title.contains("xref:") {
        let title = Renderer::new(site, String::new()).expand(path, &page.title);
        page.title = markdown::plain(&title);
    }
    renderer.findings
}

/// The state of rendering one page.
struct Renderer<'a> {
    site: &'a Site<'a>,
    page_url: String,
    findings: Findings,
    /// The page, and each file that is being included into the one before it.
    open_files: Vec<String>,
    directives: u32,
    /// How much the directives have added to the page.
    added_bytes: usize,
}

/// A file that a directive names.
struct LoadedFile {
    path: String,
    text: String,
}

impl<'a> Renderer<'a> {
    fn new(site: &'a Site<'a>, page_url: String) -> Self {
        Self {
            site,
            page_url,
            findings: Findings::default(),
            open_files: Vec::new(),
            directives: 0,
            added_bytes: 0,
        }
    }

    /// The text of the file at `path`, with its links made absolute and its directives carried out.
    fn expand(&mut self, path: &str, body: &str) -> String {
        let body = directive::without_no_loc(body).replace("xref: ", "xref:");
        let (mut edits, literal_ranges) =
            markdown::link_edits(&body, |target, text| self.link(path, target, text));

        self.open_files.push(path.into());
        let mut previous_end = 0;
        for start in directive::possible_starts(&body) {
            if start < previous_end || is_in_any(start, &literal_ranges) {
                continue;
            }
            let Some(parsed) = directive::parse(&body[start..]) else {
                continue;
            };
            let rendering = self.carry_out(path, parsed.directive);
            previous_end = start + parsed.length;
            edits.push(Edit {
                range: start..previous_end,
                text: fit_into_line(&rendering, &body[..start]),
            });
        }
        self.open_files.pop();
        markdown::apply(&body, edits)
    }

    /// Resolves a link, and records it if it stays within the site.
    fn link(&mut self, from: &str, target: &str, text: &str) -> Link {
        let link = match target.strip_prefix("xref:") {
            Some(reference) => self.site.xref(reference.trim()),
            None if target.starts_with('#') => Link {
                url: Some(format!("{}{target}", self.page_url)),
                ..Link::default()
            },
            None => Link {
                url: self.site.resolve(from, target),
                ..Link::default()
            },
        };
        if let Some(url) = &link.url
            && url.starts_with(self.site.base_url)
        {
            let text = if text.is_empty() {
                link.title.as_str()
            } else {
                text
            };
            self.findings.links.push(LinkText::new(url, text));
        }
        link
    }

    /// The Markdown that takes a directive's place.
    fn carry_out(&mut self, from: &str, directive: Directive) -> String {
        match directive {
            Directive::Include { file, part } => self.include(from, file, &part),
            Directive::Code(sample) => self.code_sample(from, &sample),
            Directive::Image { alt: None, .. } => String::new(),
            Directive::Image {
                file,
                alt: Some(alt),
            } => match self.site.resolve(from, file) {
                Some(url) => format!("![{alt}]({url})"),
                None => alt.into(),
            },
        }
    }

    /// Reads a file that a directive names, unless the page has already grown past its limits.
    fn load(&mut self, from: &str, target: &str) -> Option<LoadedFile> {
        self.directives += 1;
        if self.directives > MAX_DIRECTIVES || self.added_bytes > MAX_FILE {
            return None;
        }
        for path in self.site.included_files(from, target) {
            if let Ok(bytes) = self.site.folder.bytes(&path) {
                // Old samples are often in a Windows code page, and one odd letter should not cost the
                // sample.
                let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
                let text = text.replace("\r\n", "\n");
                return Some(LoadedFile { path, text });
            }
        }
        None
    }

    fn include(&mut self, from: &str, target: &str, part: &Part) -> String {
        let loaded = self.load(from, target);
        let allowed = loaded.filter(|file| self.may_open(&file.path));
        let Some(file) = allowed.and_then(|file| self.cut(file, part)) else {
            self.findings.missing_includes += 1;
            return MISSING_INCLUDE.into();
        };
        self.added_bytes += file.text.len();
        let text = json_header::to_yaml(self.site, &file.path, &file.text);
        let (_, body) = FrontMatter::split(&text);
        let body = match self.site.dialect(&file.path, body) {
            Some(dialect) => self
                .site
                .placeholders
                .fill(markup::normalise(body, dialect)),
            None => body.to_owned(),
        };
        self.expand(&file.path, &body).trim().into()
    }

    /// The file with only the part that an include asks for; `None` if it lacks that.
    fn cut(&self, mut file: LoadedFile, part: &Part) -> Option<LoadedFile> {
        // Learn takes the whole file, whatever follows its name.
        if self.site.is_on_learn || *part == Part::default() {
            return Some(file);
        }
        let text = excerpt::extract(&file.text, part);
        // Ranges that overlap can make a part far larger than its file.
        file.text = text.filter(|text| text.len() <= MAX_FILE)?;
        Some(file)
    }

    /// Whether including a file would neither go too deep nor go in a circle.
    fn may_open(&self, path: &str) -> bool {
        self.open_files.len() < MAX_INCLUDE_DEPTH
            && !self.open_files.iter().any(|open| open == path)
    }

    fn code_sample(&mut self, from: &str, sample: &CodeSample) -> String {
        let loaded = self.load(from, sample.file);
        let code = loaded.and_then(|file| {
            let lines = sample.markers.cut(&file.text, |_| true)?;
            snippet::extract(lines, &sample.selection)
        });
        let Some(code) = code else {
            self.findings.missing_snippets += 1;
            return format!("{MISSING_SNIPPET}.)");
        };
        self.findings.snippets += 1;
        self.added_bytes += code.len();
        let extension = sample.file.rsplit('.').next().unwrap_or_default();
        let language = markdown::language(sample.language.unwrap_or(extension));
        markdown::fenced(&language, &code)
    }
}

/// Whether an offset is in one of these ranges, which are in order.
fn is_in_any(offset: usize, ranges: &[Range<usize>]) -> bool {
    let started = ranges.partition_point(|range| range.start <= offset);
    ranges[..started]
        .last()
        .is_some_and(|range| range.contains(&offset))
}

/// Fits a directive's rendering into the line that it stood on, be it in a list, a quote or a table.
/// `before` is the text up to the directive.
fn fit_into_line(rendering: &str, before: &str) -> String {
    if !rendering.contains('\n') {
        return rendering.into();
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_table_row = line.trim_start().starts_with('|');
    if is_table_row {
        return markup::one_line(rendering);
    }

    let line_break = format!("\n{}", continuation_margin(line));
    let mut fitted = String::new();
    // A fence must start its line.
    let follows_text = !line.trim_start_matches([' ', '\t', '>']).is_empty();
    if rendering.starts_with("```") && follows_text {
        fitted.push_str(&line_break);
    }
    fitted.push_str(&rendering.replace('\n', &line_break));
    fitted.push_str(&line_break);
    fitted
}

/// What a line needs at its start to stay in the same quote and list item as `line`.
fn continuation_margin(line: &str) -> String {
    let mut margin = String::new();
    for character in line.chars() {
        match character {
            '>' | '\t' => margin.push(character),
            ' ' | '-' | '*' | '.' | '0'..='9' => margin.push(' '),
            _ => break,
        }
    }
    margin
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, LEARN, TEAM};

    /// Expands `body` as the page `docs/page.md`.
    fn expand(body: &str) -> (String, Findings) {
        let fixture = Fixture::new(&[
            ("docs/Includes/Plain.md", "---\nauthor: a\n---\nPlain.\n"),
            ("docs/Includes/outer.md", "[!INCLUDE [](plain.md)] More."),
            ("docs/Includes/loop.md", "Once. [!INCLUDE [](loop.md)]"),
            ("docs/Includes/link.md", "[Other](../other.md)"),
            ("samples/A.cs", "// <Main>\n  Run();\n// </Main>\n"),
        ]);
        let site = Site::new(&fixture.folder, "docs", LEARN);
        let mut renderer = Renderer::new(&site, format!("{LEARN}page"));
        let text = renderer.expand("docs/page.md", body);
        (text, renderer.findings)
    }

    #[test]
    fn includes_nest_and_neither_loop_nor_leave_the_folder() {
        let once = format!("Once. {MISSING_INCLUDE}");
        for (file, text, missing) in [
            ("includes/PLAIN.md", "Plain.", 0),
            ("~/includes/outer.md", "Plain. More.", 0),
            ("includes/loop.md", once.as_str(), 1),
            ("includes/absent.md", MISSING_INCLUDE, 1),
            ("../../outside.md", MISSING_INCLUDE, 1),
        ] {
            let (found, findings) = expand(&format!("[!INCLUDE [a]({file})]"));
            assert_eq!(found, text);
            assert_eq!(findings.missing_includes, missing, "{file}");
        }
    }

    #[test]
    fn an_include_may_take_a_region_a_section_or_some_lines() {
        let parts = "One.\n<!-- #region r -->\nTwo.\nThree.\n<!-- #endregion r -->\n\
                     ## Set up\nFour.\n### Inner\nFive.\n## Next\nSix.\n";
        let fixture = Fixture::new(&[("parts.md", parts)]);
        let site = Site::new(&fixture.folder, "", TEAM);
        for (query, expected) in [
            ("name=r", "Two.\nThree."),
            ("name=r&range=2-", "Three."),
            ("name=set-up", "Four.\n### Inner\nFive."),
            ("name=next", "Six."),
            ("range=-1", "One."),
            ("name=absent", MISSING_INCLUDE),
        ] {
            let body = format!("[!INCLUDE [](parts.md?{query})]");
            let text = Renderer::new(&site, String::new()).expand("page.md", &body);
            assert_eq!(text.trim_end(), expected, "{query}");
        }
    }

    #[test]
    fn an_include_may_take_what_is_between_two_markers() {
        use markup::Dialect::{Liquid, Myst, Rst};
        let fixture = Fixture::new(&[
            ("a.md", "No.\n<!-- from (a) -->\nYes.\n<!-- to -->\nNo."),
            ("b.md", "<!--a-->Yes.<!--b--> No."),
            ("c.rst", "No.\n\n.. from\n\nYes.\n\n.. to\n\nNo."),
            ("d.cs", "No();\n// from here\nA();\nB();\n// to here\nNo();"),
        ]);
        let site = Site::new(&fixture.folder, "", TEAM);
        for (dialect, body, expected) in [
            (
                Myst,
                "```{include} a.md\n:start-after: from (a)\n:end-before: to\n```",
                "Yes.",
            ),
            (
                Myst,
                ":::{include} a.md\n:end-before: '<!-- from'\n:::",
                "No.",
            ),
            (
                Rst,
                ".. include:: c.rst\n   :start-after: from\n   :end-before: to",
                "Yes.",
            ),
            (
                Myst,
                "```{include} a.md\n---\nstart-after: from (a)\nend-before: to\n---\n```",
                "Yes.",
            ),
            (
                Rst,
                ".. literalinclude:: d.cs\n   :start-at: B\n   :end-before: here",
                "```csharp\nNo();\n// from here\nA();\nB();\n// to here\nNo();\n```",
            ),
            (
                Rst,
                ".. include:: c.rst\n   :start-after: absent",
                MISSING_INCLUDE,
            ),
            (
                Rst,
                ".. literalinclude:: d.cs\n   :start-after: from\n   :end-before: to\n   :lines: 2-",
                "```csharp\nB();\n```",
            ),
            (
                Liquid,
                r#"{% include-markdown "b.md" start="<!--a-->" end="<!--b-->" %}"#,
                "Yes.",
            ),
            (Liquid, r#"{% include "b.md" start="<!--b-->" %}"#, "No."),
            (Liquid, r#"{% include b.md start="5" %}"#, "Yes. No."),
        ] {
            let normalised = markup::normalise(body, dialect);
            let text = Renderer::new(&site, String::new()).expand("page.md", &normalised);
            assert_eq!(text.trim(), expected, "{body}");
        }
    }

    #[test]
    fn a_link_in_an_include_is_relative_to_that_file() {
        let (text, findings) = expand("[!INCLUDE [a](includes/link.md)]");
        assert_eq!(text, format!("[Other]({LEARN}other)"));
        assert!(findings.links.iter().any(|link| link.text == "Other"));
    }

    #[test]
    fn a_directive_in_code_is_left_alone() {
        let body = "`[!INCLUDE [a](includes/plain.md)]`";
        assert_eq!(expand(body).0, body);
    }

    #[test]
    fn a_code_sample_is_fenced_or_else_counted_as_missing() {
        let (text, findings) = expand(r#":::code source="../samples/A.cs" id="Main":::"#);
        assert!(text.starts_with("```csharp\nRun();\n```"), "{text}");
        assert_eq!(findings.snippets, 1);

        let (text, findings) = expand(r#":::code source="../samples/A.cs" id="Other":::"#);
        assert!(text.starts_with(MISSING_SNIPPET), "{text}");
        assert_eq!(findings.missing_snippets, 1);
    }

    #[test]
    fn a_rendering_stays_in_its_list_quote_or_table() {
        for (before, rendering, fitted) in [
            ("- ", "one line", "one line"),
            ("Text.\n1. ", "a\nb", "a\n   b\n   "),
            ("> ", "```\na\n```", "```\n> a\n> ```\n> "),
            ("- See ", "```\na\n```", "\n  ```\n  a\n  ```\n  "),
            ("| x | ", "a\n\nb", "a b"),
        ] {
            assert_eq!(fit_into_line(rendering, before), fitted, "{before}");
        }
    }
}
