//! Takes the article out of a page's HTML, and writes it as Markdown.
//!
//! What a browser shows by scripts and styles is first rewritten as plain elements:
//!
//! ```text
//! <div class="NOTE"><p>Note</p><p>Text</p></div>   ->  > **Note:** ...
//! <section role="tabpanel">...</section>           ->  **Tab: Visual Studio** ...
//! <div data-moniker="net-6.0">...</div>            ->  dropped, unless .NET 6 is wanted
//! ```

use dom_query::{Document, Selection};
use index::dotnet::version::Version;
use index::markdown::html::{self, prepend_label};

/// Learn's articles and API pages, its hub pages, and then aspire.dev's pages.
const CONTENT: [&str; 3] = [
    "main div.content",
    "#ms--hub-page-content, #ms--landing-page-content",
    "main h1, main .sl-markdown-content",
];
/// Forms, tables of versions, signatures in other languages than C#, and links to source code.
const BOILERPLATE: &str = "form, .moniker-applies-to-table, .feedback-section, \
    pre.wrap:has(.lang-cpp, .lang-fsharp, .lang-vb), dl.attributeList:has(a[href*='github.com'])";

/// A public documentation site.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Site {
    /// learn.microsoft.com.
    Learn,
    /// aspire.dev.
    Aspire,
}

/// What a page says, without the site around it.
pub struct Article {
    /// Its text.
    pub markdown: String,
    /// The monikers of the versions that the page is for.
    pub versions: String,
    /// When it was last changed, as the page writes it.
    pub updated: Option<String>,
}

/// The article for the version nearest to `version`. `None` if the HTML is not a documentation page.
pub fn article(source: &str, site: Site, version: Version) -> Option<Article> {
    let page = html::parse(source);
    let versions = meta_values(&page, "monikers").join(" ");
    let updated = meta_values(&page, "updated_at").pop();
    let content = find_content(&page, site)?;

    remove_other_versions(&content, version.nearest_in(&versions));
    html::label_tabs(&content);
    content.select(html::CLUTTER).remove();
    content.select(BOILERPLATE).remove();
    abridge_extension_methods(&content);
    label_zones(&content);
    html::quote_alerts(&content);
    inline_attribute_lists(&content);
    html::normalise_code_blocks(&content);
    html::keep_own_anchors(&content);

    let markdown = to_markdown(&content)?;
    Some(Article {
        markdown,
        versions,
        updated,
    })
}

fn meta_values(page: &Document, name: &str) -> Vec<String> {
    page.select(&format!("meta[name='{name}']"))
        .iter()
        .filter_map(|meta| Some(meta.attr("content")?.to_string()))
        .collect()
}

fn find_content(page: &Document, site: Site) -> Option<Selection<'_>> {
    let whole = match site {
        Site::Learn => "main#main",
        Site::Aspire => "main",
    };
    let is_more_than_a_title = |found: &Selection| found.length() > usize::from(found.is("h1"));
    CONTENT
        .into_iter()
        .chain([whole])
        .map(|selector| page.select(selector))
        .find(is_more_than_a_title)
}

fn remove_other_versions(content: &Selection, version: Version) {
    for part in content.select("[data-moniker]").iter() {
        if !version.fits(&part.attr_or("data-moniker", "")) {
            part.remove();
        }
    }
}

/// Extension methods fill most of a collection's page, and have pages of their own.
fn abridge_extension_methods(content: &Selection) {
    for table in content.select("h2#extension-methods + table").iter() {
        let mut names = Vec::new();
        for cell in table.select("td:first-child").iter() {
            let signature = cell.text();
            let name = signature.trim().split(['<', '(']).next();
            names.extend(name.map(str::to_owned));
        }
        names.dedup();
        table.set_text(&names.join(", "));
        table.rename("p");
    }
}

/// A zone is the part of a page for one choice of the reader's, such as an operating system.
fn label_zones(content: &Selection) {
    for zone in content.select(".zone[data-pivot]").iter() {
        let first_child = zone.children().first();
        let pivot = zone.attr_or("data-pivot", "");
        prepend_label(&zone, &format!("Applies to: {pivot}"));

        // The label follows a heading that opens the zone, so that it is part of that section.
        let opening_heading = first_child.filter("h2, h3, h4");
        let children = zone.children();
        if let Some(heading) = opening_heading.nodes().first()
            && let Some(label) = children.nodes().first()
        {
            label.insert_before(heading);
        }
    }
}

/// Puts each fact about an API, such as its namespace, on one line.
fn inline_attribute_lists(content: &Selection) {
    for fact in content.select("dl.attributeList").iter() {
        fact.select("dt, dd").rename("span");
        fact.select("span").prepend_html(" ");
        fact.rename("p");
    }
}

fn to_markdown(content: &Selection) -> Option<String> {
    let outermost = content
        .iter()
        .filter(|part| !part.ancestors(None).is("div.content"));
    let parts: String = outermost.map(|part| part.html().to_string()).collect();
    html::to_markdown(&parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown_of(content: &str) -> String {
        let html = format!("<main><div class='content'>{content}</div></main>");
        article(&html, Site::Learn, Version::net(8))
            .unwrap()
            .markdown
    }

    #[test]
    fn what_a_browser_would_draw_is_written_out() {
        for (html, written) in [
            ("<p>Http<wbr>Client</p>", "HttpClient"),
            (
                "<div class='NOTE'><p>Note</p><p>Text</p></div>",
                "> **Note:**",
            ),
            (
                "<div class='zone' data-pivot='linux'><p>Text</p></div>",
                "**Applies to: linux**",
            ),
            (
                "<pre><code class='lang-csharp'>Run();</code></pre>",
                "```csharp\nRun();",
            ),
            ("<h2 id='own'>Heading</h2>", "## Heading {#own}"),
            ("<h2 id='_a_b'>Heading</h2>", "## Heading {#_a_b}"),
        ] {
            let markdown = markdown_of(html);
            assert!(markdown.contains(written), "{markdown}");
        }
    }

    #[test]
    fn navigation_is_dropped() {
        assert_eq!(markdown_of("<nav>Menu</nav><p>Text</p>").trim(), "Text");
    }

    #[test]
    fn a_sign_in_page_has_no_article() {
        let html = "<main><h1>Sign in</h1><form></form></main>";
        assert!(article(html, Site::Learn, Version::net(8)).is_none());
    }
}
