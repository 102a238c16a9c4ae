//! Writes HTML as Markdown, for pages from the web and for built sites in a folder alike.
//!
//! The caller finds the article. The steps here rewrite what a browser shows by scripts and styles as
//! plain elements, and [`to_markdown`] comes last.

use super::heading::slug;
use crate::{Captures, regex};
use dom_query::{Document, Selection};
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};

/// Selects navigation, controls and hidden text.
pub const CLUTTER: &str = "script, style, nav, button, svg, iframe, template, .is-hidden, .sl-anchor-link, \
    .sr-only, .visually-hidden, [aria-hidden=true]:not([role=tabpanel]), img[role=presentation]";
const ALERTS: &str = "div.NOTE, div.TIP, div.IMPORTANT, div.WARNING, div.CAUTION";
/// The converter calls itself for each level of elements.
const MAX_DEPTH: usize = 128;

/// Parses a page.
pub fn parse(html: &str) -> Document {
    // A line break hint splits a name without adding a space.
    Document::from(html.replace("<wbr>", ""))
}

/// Every tab is shown, each under its name.
pub fn label_tabs(content: &Selection) {
    for group in content.select(".tabGroup, starlight-tabs").iter() {
        let tab_lists = group.children().filter("ul, .tablist-wrapper");
        let labels = tab_lists.select("[role=tab]");
        let panels = group.children().filter("[role=tabpanel]");
        for (label, panel) in labels.iter().zip(panels.iter()) {
            prepend_label(&panel, &format!("Tab: {}", label.text().trim()));
        }
        group.append_html("<p><em>(End of tabs)</em></p>");
    }
    content.select("[role=tablist]").remove();
}

/// Makes each of DocFX's alerts a quotation under its label.
pub fn quote_alerts(content: &Selection) {
    for alert in content.select(ALERTS).iter() {
        let title = alert.children().first();
        let label = format!("{}:", title.text().trim());
        title.remove();
        prepend_label(&alert, &label);
        alert.rename("blockquote");
    }
}

/// Gives each code block its language in the form that the converter reads.
pub fn normalise_code_blocks(content: &Selection) {
    for code in content.select("pre > code").iter() {
        let language = language_of(&code).unwrap_or_default();
        code.set_attr("class", &format!("language-{language}"));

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
}

fn language_of(code: &Selection) -> Option<String> {
    let classes = code.attr_or("class", "");
    for class in classes.split(' ') {
        if let Some(language) = class
            .strip_prefix("lang-")
            .or(class.strip_prefix("language-"))
        {
            return Some(language.to_owned());
        }
    }
    let language = code.parent().attr("data-language")?;
    Some(language.to_string())
}

/// Writes `{#anchor}` after a heading whose anchor cannot be told from its text.
pub fn keep_own_anchors(content: &Selection) {
    for heading in content.select("h2[id], h3[id], h4[id]").iter() {
        let id = heading.attr_or("id", "");
        let text = heading.text();
        if *id != slug(&text) {
            heading.set_text(&format!("{} {{#{id}}}", text.trim()));
        }
    }
}

/// `None` if the elements are nested too deeply.
pub fn to_markdown(html: &str) -> Option<String> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
        ..Options::default()
    };
    let converter = htmd::HtmlToMarkdown::builder().options(options).build();
    let markdown = converter.convert(html).ok()?;
    if !markdown.contains(" {#") {
        return Some(markdown);
    }
    // The converter takes an anchor for text, and escapes its underscores.
    let own_anchor = regex!(r"(?m) \{#[^\s{}]+\}$");
    let unescape = |found: &Captures| found[0].replace('\\', "");
    Some(own_anchor.replace_all(&markdown, unescape).into_owned())
}

/// Starts an element with a paragraph in bold.
pub fn prepend_label(part: &Selection, label: &str) {
    part.prepend_html("<p><strong></strong></p>");
    part.select_single("strong").set_text(label);
}
