//! Reads an XML documentation file into Markdown.

use index::api::Docs;
use index::doc_id;
use roxmltree::Node;
use std::collections::BTreeMap;

const MAX_DEPTH: usize = 32;
/// Learn has the long form; a look-up needs the gist.
const MAX_REMARKS: usize = 1200;

#[derive(Default)]
pub struct File {
    pub assembly: String,
    pub members: BTreeMap<String, Docs>,
}

pub fn parse(bytes: &[u8]) -> Result<File, String> {
    let text =
        indexer::decode(bytes).ok_or("it is not UTF-8 text, nor UTF-16 with a byte order mark")?;
    let xml = roxmltree::Document::parse(text.trim_start()).map_err(|error| error.to_string())?;
    let assembly = xml
        .descendants()
        .find(|node| node.has_tag_name("assembly"))
        .map(prose)
        .unwrap_or_default();
    let members = xml.descendants().filter(|node| node.has_tag_name("member"));
    Ok(File {
        assembly,
        members: members
            .filter_map(|member| Some((member.attribute("name")?.trim().into(), docs(member))))
            .collect(),
    })
}

fn docs(member: Node) -> Docs {
    let mut docs = Docs::default();
    for part in member.children() {
        let named = |attribute| (part.attribute(attribute).unwrap_or_default(), prose(part));
        match part.tag_name().name() {
            "summary" => docs.summary = prose(part),
            "returns" | "value" => docs.returns = prose(part),
            "remarks" => {
                docs.remarks = Some(prose(part))
                    .filter(|text| text.len() <= MAX_REMARKS && text != "To be added.")
                    .unwrap_or_default()
            }
            "param" | "typeparam" => docs
                .parameters
                .extend([named("name")].map(|(name, text)| (name.into(), text))),
            "exception" => docs
                .exceptions
                .extend([named("cref")].map(|(id, text)| (doc_id::display(id, 1), text))),
            _ => {}
        }
    }
    let inherit = member
        .descendants()
        .find(|node| node.has_tag_name("inheritdoc"));
    docs.inherits = inherit.map(|node| node.attribute("cref").unwrap_or_default().into());
    docs
}

fn prose(node: Node) -> String {
    let mut text = String::new();
    write(node, &mut text, 0);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn write(parent: Node, text: &mut String, depth: usize) {
    for node in parent.children().filter(|_| depth < MAX_DEPTH) {
        let reference = node
            .attribute("cref")
            .map(|id| doc_id::display(id, if id.starts_with("T:") { 1 } else { 2 }));
        let reference = reference.or_else(|| {
            node.attribute("langword")
                .or(node.attribute("name"))
                .map(Into::into)
        });
        match (node.tag_name().name(), reference) {
            _ if node.is_text() => *text += node.text().unwrap_or_default(),
            ("inheritdoc", _) => {}
            (_, Some(name)) if !node.has_children() => *text += &format!("`{name}`"),
            (tag, _) => {
                let mark = match tag {
                    "c" | "code" => "`",
                    "para" | "p" | "item" | "term" | "br" | "li" => " ",
                    _ => "",
                };
                *text += mark;
                write(node, text, depth + 1);
                *text += mark;
            }
        }
    }
}
