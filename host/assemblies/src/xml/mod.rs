//! Reads an XML documentation file into Markdown.

mod code;
mod inherit;
mod prose;

use crate::error::FileError;
use index::format::api::{DocComment, Part};
use indexer::one_line;
use roxmltree::Node;
use std::collections::BTreeMap;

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
        assembly: one_line(&assembly.map(prose::raw_text).unwrap_or_default()),
        members,
    })
}

fn comment(member: Node) -> DocComment {
    let mut comment = DocComment::default();
    let mut links = Vec::new();
    for element in member.children().filter(Node::is_element) {
        let tag = element.tag_name().name();
        let key = element.attribute("name").or(element.attribute("cref"));
        if let Some(part) = inherit::part_of(tag, key.unwrap_or_default()) {
            add(&mut comment, &part, element);
        } else if tag == "inheritdoc" {
            comment
                .inherits
                .extend(inherit::read(element, &Part::All, 0));
        } else if let Some(url) = element.attribute("href") {
            links.push(prose::link(url, &one_line(&prose::raw_text(element))));
        }
    }

    if comment.remarks == PLACEHOLDER {
        comment.remarks.clear();
    }
    if !links.is_empty() {
        let gap = if comment.remarks.is_empty() {
            ""
        } else {
            "\n\n"
        };
        comment.remarks += &format!("{gap}See also: {}", links.join(", "));
    }
    comment
}

fn add(comment: &mut DocComment, part: &Part, element: Node) {
    let mut description = String::new();
    let text = match part {
        Part::All | Part::Summary => &mut comment.summary,
        Part::Returns => &mut comment.returns,
        Part::Remarks => &mut comment.remarks,
        Part::Examples => &mut comment.examples,
        Part::Parameter(_) | Part::Exception(_) => &mut description,
    };
    prose::append(element, part, text, &mut comment.inherits);
    match part {
        Part::Parameter(name) => comment.parameters.push((name.clone(), description)),
        Part::Exception(name) => comment.exceptions.push((name.clone(), description)),
        _ => {}
    }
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
            ("A <code>T</code>.", "A `T`."),
            (r#"<c>List&lt;<typeparamref name="T"/>></c>"#, "`List<T>`"),
            (r#"<xref uid="A.List`1"></xref>"#, "`A.List`"),
            (r#"<see href="https://a.test/b"/>"#, "<https://a.test/b>"),
            (r#"<a href="https://a.test"> B </a>"#, "[B](https://a.test)"),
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
    fn remarks_keep_their_length_and_their_blocks() {
        let long = "x".repeat(5000);
        for (xml, markdown) in [
            (PLACEHOLDER, ""),
            (long.as_str(), long.as_str()),
            ("<para>One.</para> <para>Two.</para>", "One.\n\nTwo."),
            (
                "So: <code>\n  a(); // one\n  b();\n  </code> Done.",
                "So:\n\n```csharp\na(); // one\nb();\n```\n\nDone.",
            ),
            (
                "<list><item><term>A</term><description>One.</description></item><item>B</item></list>",
                "- A: One.\n- B",
            ),
            (
                r#"<list type="number"><item>A</item><item>B</item></list>"#,
                "1. A\n2. B",
            ),
            (
                r#"<list type="table"><item><term>a|b</term><description>C</description></item></list>"#,
                "|  |  |\n| --- | --- |\n| a\\|b | C |",
            ),
            (
                "<table><thead><tr><th>A</th></tr></thead><tr><td>1</td></tr></table>",
                "| A |\n| --- |\n| 1 |",
            ),
        ] {
            assert_eq!(read(&format!("<remarks>{xml}</remarks>")).remarks, markdown);
        }
    }

    #[test]
    fn examples_and_links_are_kept() {
        let comment = read(
            r#"<example><code>a();</code></example><example>Or not.</example>
               <seealso href="https://a.test">A</seealso>"#,
        );
        assert_eq!(comment.examples, "```csharp\na();\n```\n\nOr not.");
        assert_eq!(comment.remarks, "See also: [A](https://a.test)");
    }

    #[test]
    fn inheritdoc_is_kept_for_later_with_its_place() {
        assert!(read("<summary>Own.</summary>").inherits.is_empty());
        assert_eq!(read("<inheritdoc/>").inherits[0].into, Part::All);

        let comment =
            read(r#"<param name="x">A <inheritdoc cref="T:B" path="/summary"/> B</param>"#);
        assert_eq!(comment.parameters[0].1, "A  B");
        let inherit = &comment.inherits[0];
        assert_eq!(inherit.cref, "T:B");
        assert_eq!(inherit.from, Part::Summary);
        assert_eq!(inherit.into, Part::Parameter("x".into()));
        assert_eq!(inherit.at, 2);
    }

    #[test]
    fn what_is_not_xml_is_refused() {
        assert!(matches!(parse(b"<doc>"), Err(FileError::Xml(_))));
        assert!(matches!(parse(b"<doc>\xff</doc>"), Err(FileError::NotText)));
    }
}
