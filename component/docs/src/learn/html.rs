//! Takes the article out of a page's HTML.

use super::page::Converted;
use crate::version::Version;
use dom_query::{Document, Selection};
use htmd::options::{BulletListMarker, Options};

/// Learn's articles and API pages, its hub pages, and then aspire.dev's pages.
const CONTENT: [&str; 3] = [
    "main div.content",
    "#ms--hub-page-content, #ms--landing-page-content",
    "main h1, main .sl-markdown-content",
];
const FURNITURE: &str = "script, style, nav, button, svg, form, iframe, template, .is-hidden, .moniker-applies-to-table, \
    .feedback-section, .sl-anchor-link, .sr-only, .visually-hidden, [aria-hidden=true]:not([role=tabpanel]), img[role=presentation], \
    pre.wrap:has(.lang-cpp, .lang-fsharp, .lang-vb), dl.attributeList:has(a[href*='github.com'])";

/// `None` if the HTML is not a documentation page.
pub fn to_markdown(html: &str, is_learn: bool, version: Version) -> Option<Converted> {
    // A line break hint splits a name without adding a space.
    let page = Document::from(html.replace("<wbr>", ""));
    let meta = |name: &str| {
        page.select(&format!("meta[name='{name}']"))
            .iter()
            .filter_map(|meta| Some(meta.attr("content")?.to_string()))
            .collect::<Vec<_>>()
    };
    let (versions, updated) = (meta("monikers").join(" "), meta("updated_at").pop());
    let whole = if is_learn { "main#main" } else { "main" };
    let content = CONTENT
        .into_iter()
        .chain([whole])
        .map(|selector| page.select(selector))
        .find(|found| found.length() > usize::from(found.is("h1")))?;

    let version = version.nearest_in(&versions);
    content
        .select("[data-moniker]")
        .iter()
        .filter(|part| !version.fits(&part.attr_or("data-moniker", "")))
        .for_each(|part| part.remove());
    for group in content.select(".tabGroup, starlight-tabs").iter() {
        let labels = group
            .children()
            .filter("ul, .tablist-wrapper")
            .select("[role=tab]");
        for (label, panel) in labels
            .iter()
            .zip(group.children().filter("[role=tabpanel]").iter())
        {
            prepend_label(&panel, &format!("Tab: {}", label.text().trim()));
        }
        group.append_html("<p><em>(End of tabs)</em></p>");
    }
    content.select("[role=tablist]").remove();
    content.select(FURNITURE).remove();
    // Extension methods fill most of a collection's page, and have pages of their own.
    for table in content.select("h2#extension-methods + table").iter() {
        let mut names: Vec<_> = table
            .select("td:first-child")
            .iter()
            .filter_map(|cell| Some(cell.text().trim().split(['<', '(']).next()?.to_owned()))
            .collect();
        names.dedup();
        table.set_text(&names.join(", "));
        table.rename("p");
    }
    for zone in content.select(".zone[data-pivot]").iter() {
        // The label follows a heading that opens the zone, so that it is part of that section.
        let (label, first) = (
            format!("Applies to: {}", zone.attr_or("data-pivot", "")),
            zone.children().first(),
        );
        prepend_label(&zone, &label);
        if let Some((added, heading)) = zone
            .children()
            .nodes()
            .first()
            .zip(first.filter("h2, h3, h4").nodes().first())
        {
            added.insert_before(heading);
        }
    }
    for alert in content
        .select("div.NOTE, div.TIP, div.IMPORTANT, div.WARNING, div.CAUTION")
        .iter()
    {
        let label = alert.children().first();
        let text = format!("{}:", label.text().trim());
        label.remove();
        prepend_label(&alert, &text);
        alert.rename("blockquote");
    }
    for fact in content.select("dl.attributeList").iter() {
        fact.select("dt, dd").rename("span");
        fact.select("span").prepend_html(" ");
        fact.rename("p");
    }
    for code in content.select("pre > code").iter() {
        let class = code.attr_or("class", "");
        let language = class.split(' ').find_map(|class| {
            class
                .strip_prefix("lang-")
                .or(class.strip_prefix("language-"))
        });
        let language = language.map(Into::into).or_else(|| {
            code.parent()
                .attr("data-language")
                .map(|language| language.to_string())
        });
        code.set_attr(
            "class",
            &format!("language-{}", language.unwrap_or_default()),
        );
        // aspire.dev puts each line in an element of its own.
        let lines: Vec<_> = code
            .select(".ec-line")
            .iter()
            .map(|line| line.text().trim_end().to_owned())
            .collect();
        if !lines.is_empty() {
            code.set_text(&lines.join("\n"));
        }
    }
    for heading in content.select("h2[id], h3[id], h4[id]").iter() {
        let (id, text) = (heading.attr_or("id", ""), heading.text());
        if *id != index::markdown::slug(&text) {
            heading.set_text(&format!("{} {{#{id}}}", text.trim()));
        }
    }

    let outermost = content
        .iter()
        .filter(|part| !part.ancestors(None).is("div.content"));
    let html: String = outermost.map(|part| part.html().to_string()).collect();
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        ..Options::default()
    };
    let markdown = htmd::HtmlToMarkdown::builder()
        .options(options)
        .build()
        .convert(&html)
        .ok()?;
    Some(Converted {
        markdown,
        versions,
        updated,
    })
}

fn prepend_label(part: &Selection, label: &str) {
    part.prepend_html("<p><strong></strong></p>");
    part.select_single("strong").set_text(label);
}
