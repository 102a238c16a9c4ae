//! The pages of a built site. The article is told from the site around it by HTML's own landmarks, and by
//! the class names that themes have in common.

use super::markdown::{file_title, with_title_first};
use super::{Document, Source};
use crate::folder::Unreadable;
use crate::site::{Site, opening_heading};
use dom_query::Selection;
use index::analysis::Page;
use index::markdown::html;
use index::regex;

/// What surrounds an article, or is repeated in every one.
const FURNITURE: &str = "header, footer, form, noscript, [role=navigation], [role=search], [role=banner], \
    [role=contentinfo], [role=complementary], body > aside, .sidebar, #sidebar, .navbar, .toc, #toc, .breadcrumb, \
    .breadcrumbs, .pagination, .edit-link, .theme-doc-toc-mobile, .linenos, .lineno, .lnt, .line-numbers-wrapper, \
    .rouge-gutter, span.lang, dl.inheritedMembers, div.inheritedMembers";
/// Each theme's group of tabs, with its labels and its panels.
const TABS: [(&str, &str, &str); 4] = [
    (".tabs-container", "[role=tab]", "[role=tabpanel]"),
    (".tabbed-set", ".tabbed-labels > label", ".tabbed-block"),
    (".vp-code-group", ".tabs > label", ".blocks > div"),
    (".sd-tab-set", ".sd-tab-label", ".sd-tab-content"),
];
/// How many elements above a code block may name its language.
const LANGUAGE_DEPTH: usize = 3;
/// The most `div` elements that a page may leave open. It is checked before the page is parsed.
const MAX_OPEN_TAGS: usize = 20_000;

pub struct Html;

impl Source for Html {
    fn read(&self, site: &Site, path: &str) -> Result<Vec<Document>, Unreadable> {
        let text = site.folder.read(path)?;
        // The parser's work grows with the square of the nesting.
        let open_blocks = text
            .matches("<div")
            .count()
            .saturating_sub(text.matches("</div").count());
        if open_blocks > MAX_OPEN_TAGS {
            return Err(Unreadable::TooDeep);
        }
        let page = html::parse(&text);
        let is_redirect = page.select("head > meta[http-equiv=refresh]").exists();
        let body = with_title_first(article(&page.select("body"))?);
        let Some(url) = site
            .url(path)
            .filter(|_| !is_redirect && !body.trim().is_empty())
        else {
            return Ok(Vec::new());
        };
        let window_title = page.select("head > title").text().trim().to_owned();
        let title = match opening_heading(&body) {
            Some(heading) => heading.text,
            None if window_title.is_empty() => file_title(site, path),
            None => window_title,
        };
        let summary = page
            .select("meta[name=description]")
            .attr_or("content", "")
            .to_string();
        Ok(vec![Document {
            path: path.into(),
            uid: None,
            page: Page {
                url,
                title,
                summary,
                markdown: body,
                ..Page::default()
            },
        }])
    }
}

fn article(body: &Selection) -> Result<String, Unreadable> {
    label_theme_tabs(body);
    html::label_tabs(body);
    body.select(html::CLUTTER).remove();
    for part in body.select(FURNITURE).iter() {
        // A theme may wrap the article in an element that is named for what stands beside it.
        let is_site_banner =
            part.is("body > header") && body.select_single("main h1, article h1").exists();
        if is_site_banner || !part.select_single("h1, main, article").exists() {
            part.remove();
        }
    }
    let content = find_content(body);
    for link in content
        .select("h1 a, h2 a, h3 a, h4 a, h5 a, h6 a, dt a")
        .iter()
    {
        let is_permalink = !link.text().contains(char::is_alphanumeric);
        if is_permalink {
            link.remove();
        }
    }
    html::quote_alerts(&content);
    flatten_code(&content);
    html::normalise_code_blocks(&content);
    html::keep_own_anchors(&content);
    html::to_markdown(&content.inner_html()).ok_or(Unreadable::TooDeep)
}

fn find_content<'a>(body: &Selection<'a>) -> Selection<'a> {
    let landmark = body.select_single("main, [role=main]");
    let scope = if landmark.exists() {
        landmark
    } else {
        body.clone()
    };
    for selector in ["article", "#content, #main-content", ".content"] {
        let found = scope.select(selector);
        // Several are cards in a page, and one without the title or most of the text is a box in it.
        if found.length() != 1 {
            continue;
        }
        if found.select_single("h1").exists() || found.text().len() * 2 > scope.text().len() {
            return found;
        }
    }
    scope
}

fn label_theme_tabs(body: &Selection) {
    for (group, labels, panels) in TABS {
        for group in body.select(group).iter() {
            let labels = group.select(labels);
            for (label, panel) in labels.iter().zip(group.select(panels).iter()) {
                html::prepend_label(&panel, &format!("Tab: {}", label.text().trim()));
            }
            labels.remove();
        }
    }
}

/// Highlighters split code into elements, and name its language on any element near it.
fn flatten_code(content: &Selection) {
    for block in content.select("pre").iter() {
        // The shared step reads this highlighter's lines.
        if block.select_single(".ec-line").exists() {
            continue;
        }
        let mut classes = block.select_single("code").attr_or("class", "").to_string();
        for element in block
            .iter()
            .chain(block.ancestors(Some(LANGUAGE_DEPTH)).iter())
        {
            classes += &format!(" {}", element.attr_or("class", ""));
        }
        let named = regex!(r"(?:^| )(?:lang|language|highlight)-([\w#+]+)").captures(&classes);
        let language = named.as_ref().map_or("", |found| &found[1]);

        let breaks = block.select("br");
        breaks.rename("span");
        breaks.set_text("\n");
        let text = block.text().to_string();
        block.set_html("<code></code>");
        let code = block.select_single("code");
        code.set_text(&text);
        code.set_attr("class", &format!("language-{language}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_article_is_taken_without_the_site_around_it() {
        for (page, written) in [
            (
                "<header><h1>Site</h1></header><main><h1>A</h1></main><footer>B</footer>",
                "# A",
            ),
            (
                "<div class='sidebar'>B</div><h2>A<a href='#a'>¶</a></h2>",
                "## A",
            ),
            (
                "<main><p>Edit</p><article><header><h1>A</h1></header></article></main>",
                "# A",
            ),
            (
                "<dl class='inheritedMembers'><dd>Equals</dd></dl><dl class='extensionMethods'><dd>AddRetry</dd></dl>",
                "AddRetry",
            ),
            (
                "<div class='language-cs'><pre><span>a<br></span>b</pre></div>",
                "```cs\na\nb\n```",
            ),
        ] {
            let page = html::parse(page);
            assert_eq!(article(&page.select("body")).unwrap().trim(), written);
        }
    }

    #[test]
    fn a_page_that_is_nested_too_deeply_is_refused() {
        let page = html::parse(&"<blockquote>".repeat(200));
        assert!(matches!(
            article(&page.select("body")),
            Err(Unreadable::TooDeep)
        ));
    }
}
