//! Reads an XML documentation file into Markdown.
//!
//! ```text
//! <summary>Like <see cref="M:System.String.Trim"/>, or <see langword="null"/>.</summary>
//! Like `String.Trim`, or `null`.
//! ```

use crate::error::FileError;
use index::dotnet::doc_id;
use index::format::api::DocComment;
use roxmltree::Node;
use std::collections::BTreeMap;

/// Text that is nested more deeply than this is dropped, which bounds the recursion.
const MAX_DEPTH: usize = 32;
/// Learn has the long form; a look-up needs the gist.
const MAX_REMARKS: usize = 1200;
/// What Microsoft's generator writes where nobody has written remarks.
const PLACEHOLDER: &str = "To be added.";

/// The documentation of one assembly.
#[derive(Default)]
pub struct File {
    pub assembly: String,
    /// Each comment, by its documentation ID.
    pub members: BTreeMap<String, DocComment>,
}

pub fn parse(bytes: &[u8]) -> Result<File, FileError> {
    let text = indexer::decode(bytes).ok_or(FileError::NotText)?;
    let xml = roxmltree::Document::parse(text.trim_start())?;
    let assembly = xml.descendants().find(|node| node.has_tag_name("assembly"));
    let mut members = BTreeMap::new();
    for member in xml.descendants().filter(|node| node.has_tag_name("member")) {
        if let Some(id) = member.attribute("name") {
            members.insert(id.trim().to_owned(), comment(member));
        }
    }
    Ok(File {
        assembly: assembly.map(prose).unwrap_or_default(),
        members,
    })
}

fn comment(member: Node) -> DocComment {
    let mut comment = DocComment::default();
    for part in member.children() {
        match part.tag_name().name() {
            "summary" => comment.summary = prose(part),
            "returns" | "value" => comment.returns = prose(part),
            "remarks" => comment.remarks = remarks(part),
            "param" | "typeparam" => {
                let name = part.attribute("name").unwrap_or_default();
                comment.parameters.push((name.into(), prose(part)));
            }
            "exception" => {
                let id = part.attribute("cref").unwrap_or_default();
                let name = doc_id::display(id, 1);
                comment.exceptions.push((name, prose(part)));
            }
            _ => {}
        }
    }
    let inherit = member
        .descendants()
        .find(|node| node.has_tag_name("inheritdoc"));
    comment.inherits = inherit.map(|node| node.attribute("cref").unwrap_or_default().into());
    comment
}

fn remarks(node: Node) -> String {
    let text = prose(node);
    if text.len() > MAX_REMARKS || text == PLACEHOLDER {
        return String::new();
    }
    text
}

/// An element's content as Markdown on one line.
fn prose(node: Node) -> String {
    let mut text = String::new();
    write_children(node, &mut text, 0);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn write_children(parent: Node, text: &mut String, depth: usize) {
    if depth >= MAX_DEPTH {
        return;
    }
    for node in parent.children() {
        if node.is_text() {
            text.push_str(node.text().unwrap_or_default());
            continue;
        }
        let tag = node.tag_name().name();
        if tag == "inheritdoc" {
            continue;
        }
        if !node.has_children()
            && let Some(name) = referenced_name(node)
        {
            text.push_str(&format!("`{name}`"));
            continue;
        }
        let delimiter = match tag {
            "c" | "code" => "`",
            "para" | "p" | "item" | "term" | "br" | "li" => " ",
            _ => "",
        };
        text.push_str(delimiter);
        write_children(node, text, depth + 1);
        text.push_str(delimiter);
    }
}

/// The API, keyword or parameter that an element such as `<see>` or `<paramref>` names.
fn referenced_name(node: Node) -> Option<String> {
    if let Some(id) = node.attribute("cref") {
        // A member is shown with its type.
        let names = if id.starts_with("T:") { 1 } else { 2 };
        return Some(doc_id::display(id, names));
    }
    let name = node.attribute("langword").or(node.attribute("name"))?;
    Some(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(content: &str) -> DocComment {
        let xml = format!(r#"<doc><member name=" T:A ">{content}</member></doc>"#);
        let mut file = parse(xml.as_bytes()).unwrap();
        file.members.remove("T:A").unwrap()
    }

    #[test]
    fn markup_becomes_markdown_on_one_line() {
        for (xml, markdown) in [
            ("  One\n   two. ", "One two."),
            (r#"<see cref="T:A.List`1"/>"#, "`List`"),
            (r#"<see cref="M:A.List`1.Add(`0)"/>"#, "`List.Add`"),
            (r#"<see cref="T:A.B">own words</see>"#, "own words"),
            (r#"<see langword="null"/>"#, "`null`"),
            (r#"<paramref name="count"/>"#, "`count`"),
            ("<c>a &lt; b</c>", "`a < b`"),
            ("<para>One.</para><para>Two.</para>", "One. Two."),
            (r#"a<inheritdoc cref="T:B"/><!-- note -->"#, "a"),
        ] {
            let comment = read(&format!("<summary>{xml}</summary>"));
            assert_eq!(comment.summary, markdown, "{xml}");
        }
    }

    #[test]
    fn each_part_of_a_comment_has_its_place() {
        let comment = read(
            r#"<param name="x">An x.</param><value>A size.</value>
               <exception cref="T:System.IO.IOException">It failed.</exception>"#,
        );
        assert_eq!(comment.parameters, [("x".to_owned(), "An x.".to_owned())]);
        assert_eq!(comment.returns, "A size.");
        assert_eq!(comment.exceptions[0].0, "IOException");
    }

    #[test]
    fn long_remarks_and_placeholders_are_dropped() {
        let too_long = "x".repeat(MAX_REMARKS + 1);
        for (text, kept) in [
            ("Fast.", "Fast."),
            (PLACEHOLDER, ""),
            (too_long.as_str(), ""),
        ] {
            assert_eq!(read(&format!("<remarks>{text}</remarks>")).remarks, kept);
        }
    }

    #[test]
    fn inheritdoc_is_kept_for_later() {
        for (xml, inherits) in [
            ("<summary>Own.</summary>", None),
            ("<inheritdoc/>", Some("")),
            (
                r#"<summary><inheritdoc cref="T:B"/></summary>"#,
                Some("T:B"),
            ),
        ] {
            assert_eq!(read(xml).inherits.as_deref(), inherits, "{xml}");
        }
    }

    #[test]
    fn what_is_not_xml_is_refused() {
        assert!(matches!(parse(b"<doc>"), Err(FileError::Xml(_))));
        assert!(matches!(parse(b"<doc>\xff</doc>"), Err(FileError::NotText)));
    }
}
