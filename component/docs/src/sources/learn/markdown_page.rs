//! Takes the article out of the Markdown that Learn serves.

use crate::text::document::PageNote;
use crate::text::html::Article;
use index::markdown::FrontMatter;
use index::{Captures, regex};

/// Starts the list of links with which Learn ends a page that has versions.
const OTHER_VERSIONS: &str = "\n## Other Supported Versions";
/// The `page_type` of an API's reference page.
const API_PAGE: &str = "dotnet";

/// `page` has LF line ends.
pub fn article(page: &str, notes: &mut Vec<PageNote>) -> Article {
    let (front, body) = FrontMatter::split(page);
    let body = body.split_once(OTHER_VERSIONS).map_or(body, |(own, _)| own);
    let mut markdown = body.replacen(" | Microsoft Learn\n", "\n", 1);
    if front.text("page_type").as_deref() == Some(API_PAGE) {
        markdown = abridge_definition(&markdown);
        notes.push(PageNote::MixedSignatures);
    }
    Article {
        markdown,
        versions: front.list("monikers").join(" "),
        updated: front.text("updated_at").or(front.text("ms.date")),
    }
}

/// An API's page opens with every version's assemblies, sources and signatures, unlabelled. This keeps
/// the first list of assemblies, and the signatures in C#.
fn abridge_definition(page: &str) -> String {
    let heading_but_definition = regex!(r"\n## (?:[^D]|D[^e]|De[^f])");
    let end = heading_but_definition
        .find(page)
        .map_or(page.len(), |next| next.start());
    let (definition, rest) = page.split_at(end);

    let repeated =
        regex!(r"(?s)```(?:cpp|fsharp|vb)\n.*?\n```\n|- (Source|Assembl(?:y|ies)):\n[^\n]*\n");
    let mut has_assembly = false;
    let definition = repeated.replace_all(definition, |found: &Captures| {
        let is_assembly = found.get(1).is_some_and(|label| label.as_str() != "Source");
        if is_assembly && !has_assembly {
            has_assembly = true;
            found[0].to_owned()
        } else {
            String::new()
        }
    });
    format!("{definition}{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_site_name_and_the_list_of_versions_are_dropped() {
        let page = "---\nms.date: 2025-01-02\n---\n# Title | Microsoft Learn\nText\n## Other Supported Versions\n- 6";
        let article = article(page, &mut Vec::new());
        assert_eq!(article.markdown, "# Title\nText");
        assert_eq!(article.updated.as_deref(), Some("2025-01-02"));
    }

    #[test]
    fn only_the_definition_is_abridged() {
        let page = "# T\n## Definition\n- Assembly:\n a\n- Assembly:\n b\n- Source:\n c\n```vb\nx\n```\n\n## Examples\n```vb\ny\n```\n";
        let abridged = "# T\n## Definition\n- Assembly:\n a\n\n## Examples\n```vb\ny\n```\n";
        assert_eq!(abridge_definition(page), abridged);
    }
}
