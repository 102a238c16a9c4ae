//! Writes an API's reference page as Markdown.

use crate::text::shorten::shorten;
use index::format::api::{ApiKind, Attribute, DocComment, Entry, Member, Overload, Place};
use index::format::manifest::Set;
use index::markdown;

/// With more members than this, they are only named.
pub const MAX_DESCRIBED_MEMBERS: usize = 40;
/// With more overloads than this, they are listed without their prose.
const MAX_DESCRIBED_OVERLOADS: usize = 24;
/// In bytes.
const MAX_MEMBER_SUMMARY: usize = 130;

/// An overload that only a newer version has.
pub struct NewerOverload {
    pub signature: String,
    /// As [`package`] writes it.
    pub package: String,
}

/// What a set was made from, such as `Serilog 4.0.0 (net8.0)`.
pub fn package(set: &Set) -> String {
    let Some(package) = &set.package else {
        return set.name.clone();
    };
    let release = format!("{} {}", package.id, package.version);
    match package.framework.as_str() {
        "" => release.trim().to_owned(),
        framework => format!("{} ({framework})", release.trim()),
    }
}

/// The text with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// `related` is the sections that come from other types.
pub fn page(set: &Set, entry: &Entry, newer: &[NewerOverload], related: &str) -> String {
    let comments = || entry.overloads.iter().map(|overload| &overload.docs);
    let missing: Vec<_> = newer
        .iter()
        .map(|overload| {
            (
                overload.signature.clone(),
                format!("in {}", overload.package),
            )
        })
        .collect();

    let mut page = opening(set, entry);
    page += &declarations(&entry.overloads);
    page += &definitions("Attributes that apply", &outer_attributes(entry));
    page += &definitions("Not in this version", &missing);
    page += &definitions("Parameters", comments().flat_map(|docs| &docs.parameters));
    page += &definitions("Exceptions", comments().flat_map(|docs| &docs.exceptions));
    page += &member_sections(&entry.members);
    page += related;
    page += &first_prose("Returns", &entry.overloads, |docs| &docs.returns);
    page += &all_prose("Remarks", &entry.overloads, |docs| &docs.remarks);
    page += &all_prose("Examples", &entry.overloads, |docs| &docs.examples);
    markdown::tidy(&page)
}

fn opening(set: &Set, entry: &Entry) -> String {
    let head = &entry.head;
    let mut text = format!("# {} {}\n\n", head.name, head.kind);
    if head.kind != ApiKind::Namespace {
        text += &format!(
            "Namespace: {}\nAssembly: {}\n",
            head.namespace, entry.assembly
        );
    }
    text += &format!("Package: {}\n\n", package(set));
    if entry
        .overloads
        .iter()
        .any(|overload| overload.signature.is_empty())
    {
        text += "Only XML documentation was indexed, with no assembly, so return types, modifiers and visibility are unknown.\n\n";
    }
    text
}

/// Neighbouring overloads with the same summary share a code block.
fn declarations(overloads: &[Overload]) -> String {
    if overloads.len() > MAX_DESCRIBED_OVERLOADS {
        let summary = &overloads[0].docs.summary;
        return format!(
            "{}\n\nThe first of these: {summary}\n\n",
            code_block(overloads)
        );
    }
    let mut text = String::new();
    for alike in overloads.chunk_by(|a, b| a.docs.summary == b.docs.summary) {
        text += &format!("{}\n{}\n\n", code_block(alike), alike[0].docs.summary);
    }
    text
}

fn code_block(overloads: &[Overload]) -> String {
    let lines: Vec<_> = overloads.iter().map(declaration).collect();
    markdown::fenced("csharp", &lines.join("\n"))
}

/// An overload as C# declares it, under the attributes that decide whether its use builds.
pub fn declaration(overload: &Overload) -> String {
    let own = overload
        .attributes
        .iter()
        .filter(|attribute| outer_place(attribute).is_none());
    let mut lines: Vec<_> = own.map(ToString::to_string).collect();
    lines.push(signature(overload).to_owned());
    match &overload.extension_block {
        Some(block) => format!("{block}\n{{\n    {}\n}}", lines.join("\n    ")),
        None => lines.join("\n"),
    }
}

/// Where an attribute is written, if that is not on the declaration.
fn outer_place(attribute: &Attribute) -> Option<&'static str> {
    match attribute.place {
        Place::Type => Some("on its type"),
        Place::Assembly => Some("on its assembly"),
        Place::Own | Place::Getter | Place::Setter => None,
    }
}

/// The attributes of the type and the assembly, which every overload would otherwise repeat.
fn outer_attributes(entry: &Entry) -> Vec<(String, String)> {
    let attributes = entry
        .overloads
        .iter()
        .flat_map(|overload| &overload.attributes);
    let item = |attribute: &Attribute| {
        let place = outer_place(attribute)?;
        Some((format!("[{}]", attribute.kind), place.to_owned()))
    };
    attributes.filter_map(item).collect()
}

/// A section that lists names with their descriptions. A repeated name keeps its first.
fn definitions<'a>(title: &str, items: impl IntoIterator<Item = &'a (String, String)>) -> String {
    let mut listed = Vec::new();
    let mut lines = String::new();
    for (name, description) in items {
        if !listed.contains(&name) {
            listed.push(name);
            let separator = if description.is_empty() { "" } else { ": " };
            // A list, a table or a code block stays inside its item.
            let description = description.replace('\n', "\n  ");
            lines += &format!("- `{name}`{separator}{description}\n");
        }
    }
    if lines.is_empty() {
        return String::new();
    }
    format!("## {title}\n\n{lines}\n")
}

/// A section for each kind of member, in alphabetical order.
fn member_sections(members: &[Member]) -> String {
    let mut kinds: Vec<_> = members.iter().map(|member| member.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();

    let mut text = String::new();
    for kind in kinds {
        let of_kind = members.iter().filter(|member| member.kind == kind);
        let list = if members.len() > MAX_DESCRIBED_MEMBERS {
            let names: Vec<_> = of_kind.map(|member| format!("`{}`", member.name)).collect();
            names.join(", ")
        } else {
            let lines: Vec<_> = of_kind.map(member_line).collect();
            lines.join("\n")
        };
        text += &format!("## {}\n\n{list}\n\n", plural_title(kind));
    }
    text
}

fn member_line(member: &Member) -> String {
    let summary = shorten(&member.summary, MAX_MEMBER_SUMMARY);
    format!("- `{}` {summary}", member.name)
}

fn plural_title(kind: ApiKind) -> String {
    match kind {
        ApiKind::Class => "Classes".into(),
        ApiKind::Property => "Properties".into(),
        regular => capitalised(&format!("{regular}s")),
    }
}

/// A section with one field of the first overload that has it.
fn first_prose(title: &str, overloads: &[Overload], field: fn(&DocComment) -> &String) -> String {
    let mut texts = overloads.iter().map(|overload| field(&overload.docs));
    match texts.find(|text| !text.is_empty()) {
        Some(text) => format!("## {title}\n\n{text}\n\n"),
        None => String::new(),
    }
}

/// A section with each different text that the overloads have in one field. Of several, each is put under
/// the first overload that has it.
fn all_prose(title: &str, overloads: &[Overload], field: fn(&DocComment) -> &String) -> String {
    let mut texts: Vec<(&Overload, &String)> = Vec::new();
    for overload in overloads {
        let text = field(&overload.docs);
        if !text.is_empty() && texts.iter().all(|(_, seen)| *seen != text) {
            texts.push((overload, text));
        }
    }
    if texts.len() < 2 {
        return first_prose(title, overloads, field);
    }
    let mut section = format!("## {title}\n\n");
    for (overload, text) in texts {
        section += &format!("For `{}`:\n\n{text}\n\n", signature(overload));
    }
    section
}

/// With no assembly, only the documentation ID is known.
fn signature(overload: &Overload) -> &str {
    match overload.signature.as_str() {
        "" => &overload.doc_id,
        signature => signature,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_have_plural_titles() {
        for (kind, title) in [
            (ApiKind::Class, "Classes"),
            (ApiKind::Property, "Properties"),
            (ApiKind::Method, "Methods"),
            (ApiKind::EnumValue, "Enum values"),
        ] {
            assert_eq!(plural_title(kind), title);
        }
    }

    #[test]
    fn a_parameter_of_several_overloads_is_listed_once() {
        let items = [("a", "First."), ("b", ""), ("a", "Second.")]
            .map(|(name, text)| (name.to_owned(), text.to_owned()));
        assert_eq!(
            definitions("Parameters", &items),
            "## Parameters\n\n- `a`: First.\n- `b`\n\n"
        );
        assert_eq!(definitions("Parameters", &items[..0]), "");
    }
}
