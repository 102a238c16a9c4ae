//! Writes the text whose lines matter: code, and Markdown that an author put in a comment.

use index::dotnet::doc_id;
use index::{markdown, regex};
use indexer::one_line;
use roxmltree::Node;

/// Code within a line.
pub fn span(code: &str) -> String {
    let code = one_line(code);
    if code.is_empty() {
        code
    } else if code.contains('`') {
        format!("`` {code} ``")
    } else {
        format!("`{code}`")
    }
}

/// Whether a `<code>` element is a block. Microsoft's files also use it for one word of a sentence.
pub fn is_block(element: Node, code: &str) -> bool {
    let is_prose =
        |node: Node| node.is_text() && !node.text().unwrap_or_default().trim().is_empty();
    let is_whole_example = element
        .parent()
        .is_some_and(|parent| parent.has_tag_name("example") && !parent.children().any(is_prose));
    code.contains('\n') || language(element).is_some() || is_whole_example
}

/// A fenced block.
pub fn block(element: Node, code: &str) -> String {
    let language = language(element).unwrap_or_default().to_lowercase();
    let language = match language.as_str() {
        "" | "c#" | "cs" => "csharp",
        "f#" => "fsharp",
        other if other.chars().all(char::is_alphanumeric) => other,
        _ => "",
    };
    markdown::fenced(language, &unindented(code))
}

fn language<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    element.attribute("language").or(element.attribute("lang"))
}

/// Markdown from a comment, made fit to stand inside one section of a page.
pub fn embedded_markdown(text: &str) -> String {
    let text = unindented(text);
    let mut fences = markdown::FenceTracker::default();
    let mut lines = Vec::new();
    for line in text.lines() {
        if fences.is_code(line) {
            lines.push(line.to_owned());
        } else if let Some(title) = line.strip_prefix('#') {
            let title = title.trim_start_matches('#').trim();
            if title != "Remarks" {
                lines.push(format!("**{title}**"));
            }
        } else if line.starts_with(":::code") || line.starts_with("[!code") {
            // It names a file of the author's repository.
            lines.push(format!("{}.)", markdown::MISSING_SNIPPET));
        } else {
            let reference = regex!(r"<xref:([\w.`]+)[^>]*>");
            let as_code = |found: &index::Captures| span(doc_id::name(&found[1]));
            lines.push(reference.replace_all(line, as_code).into_owned());
        }
    }
    lines.extend(fences.closing());
    lines.join("\n").trim().to_owned()
}

/// The text without the margin that its lines share, or blank lines around it.
fn unindented(text: &str) -> String {
    let margin_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // The first line follows the opening tag, so it has no margin.
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let written = rest.lines().filter(|line| !line.trim().is_empty());
    let margin = written.map(margin_of).min().unwrap_or(0);

    let mut lines = vec![first.trim()];
    for line in rest.lines() {
        lines.push(line.get(margin..).unwrap_or_default().trim_end());
    }
    lines.join("\n").trim_matches('\n').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_lose_only_the_margin_that_they_share() {
        for (text, kept) in [
            (" a(); ", "a();"),
            (
                "\n    if (a)\n      b();\n\n    c();\n  ",
                "if (a)\n  b();\n\nc();",
            ),
            ("a();\n    b();", "a();\nb();"),
        ] {
            assert_eq!(unindented(text), kept);
        }
    }

    #[test]
    fn embedded_markdown_opens_no_section_and_closes_its_code() {
        let text = "\n## Remarks\nSee <xref:A.B%2A>.\n## Examples\n```\n#if A";
        let kept = "See `A.B`.\n**Examples**\n```\n#if A\n```";
        assert_eq!(embedded_markdown(text), kept);
    }
}
