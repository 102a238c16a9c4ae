//! Joins declarations with their comments, and lists each entry under its type or namespace.

use crate::xml;
use index::dotnet::doc_id;
use index::format::api::{ApiKind, DocComment, Entry, Head, Member, Overload, lists};
use std::collections::{BTreeMap, HashSet};

/// Gives each overload the comment that has its documentation ID.
pub fn with_comments(mut entries: Vec<Entry>, mut file: xml::File) -> Vec<Entry> {
    for entry in &mut entries {
        for overload in &mut entry.overloads {
            overload.docs = match overload.extension_block {
                Some(_) => extension_comment(overload, &file),
                None => file.members.remove(&overload.doc_id).unwrap_or_default(),
            };
        }
    }
    entries
}

/// A member of an extension block is declared as inheriting from two hidden IDs, which no set holds: that of
/// its own comment, and that of the block's, which describes the receiver.
fn extension_comment(overload: &Overload, file: &xml::File) -> DocComment {
    let comment_of = |position: usize| {
        let id = &overload.docs.inherits.get(position)?.cref;
        file.members.get(id).cloned()
    };
    let mut comment = comment_of(0).unwrap_or_default();
    let mut parameters = comment_of(1).unwrap_or_default().parameters;
    parameters.append(&mut comment.parameters);
    comment.parameters = parameters;
    comment
}

/// The entries of an XML file that has no assembly. They have names and comments, and no signatures.
pub fn from_comments_alone(file: xml::File) -> Vec<Entry> {
    let known_types: HashSet<String> = file
        .members
        .keys()
        .filter_map(|id| id.strip_prefix("T:"))
        .map(str::to_owned)
        .collect();
    let mut entries = BTreeMap::<String, Entry>::new();
    for (doc_id, docs) in file.members {
        let Some(head) = head_of(&doc_id, &known_types) else {
            continue;
        };
        let entry = entries.entry(head.id.clone()).or_insert_with(|| Entry {
            head,
            assembly: file.assembly.clone(),
            ..Entry::default()
        });
        entry.overloads.push(Overload {
            doc_id,
            docs,
            ..Overload::default()
        });
    }
    entries.into_values().collect()
}

/// What a documentation ID alone says of an API; `None` if it names neither a type nor a member.
fn head_of(doc_id: &str, known_types: &HashSet<String>) -> Option<Head> {
    let id = doc_id::name(doc_id);
    // The compiler's own types, such as those of extension blocks, cannot be named.
    if id.contains('<') {
        return None;
    }
    let kind = match doc_id.split(':').next()? {
        "T" => ApiKind::Type,
        "M" if id.ends_with("#ctor") => ApiKind::Constructor,
        "M" => ApiKind::Method,
        "P" => ApiKind::Property,
        "F" => ApiKind::Field,
        "E" => ApiKind::Event,
        _ => return None,
    };

    // The namespace ends where the outermost known type begins. With none, the type is taken to be
    // unnested.
    let names: Vec<&str> = id.split('.').collect();
    let is_known_type = |last: &usize| known_types.contains(&names[..=*last].join("."));
    let unnested_length = if kind == ApiKind::Type { 1 } else { 2 };
    let namespace_length = (0..names.len())
        .find(is_known_type)
        .unwrap_or(names.len().saturating_sub(unnested_length));

    let mut shown_names = names.len() - namespace_length;
    if kind == ApiKind::Constructor {
        // `#ctor` is not shown.
        shown_names -= 1;
    }
    Some(Head {
        id: id.into(),
        namespace: names[..namespace_length].join("."),
        name: doc_id::display(id, shown_names),
        kind,
        extends: Vec::new(),
    })
}

/// Drops the forwards from one of a set's assemblies to another. A set with nothing else has no API.
pub fn keep_outward_forwards(entries: &mut BTreeMap<String, Entry>) {
    let ids = entries.keys().filter(|id| id.ends_with(lists::FORWARDED));
    let ids: Vec<String> = ids.cloned().collect();
    let forwards: Vec<Entry> = ids.iter().filter_map(|id| entries.remove(id)).collect();
    if entries.is_empty() {
        return;
    }
    for mut list in forwards {
        let is_outward = |member: &Member| !entries.contains_key(doc_id::unprefixed(&member.name));
        list.members.retain(is_outward);
        if !list.members.is_empty() {
            entries.insert(list.head.id.clone(), list);
        }
    }
}

/// An entry as its type or namespace lists it.
struct Listing {
    owner: String,
    owner_is_namespace: bool,
    member: Member,
}

/// Lists each entry under its type or its namespace, and gives each namespace an entry.
pub fn list_members(entries: &mut BTreeMap<String, Entry>) {
    let listings: Vec<Listing> = entries
        .values()
        .filter(|entry| !implements_extension_property(entry, entries))
        .filter_map(listing)
        .collect();
    for listing in listings {
        if listing.owner_is_namespace {
            entries
                .entry(listing.owner.clone())
                .or_insert_with(|| namespace_entry(&listing.owner));
        }
        if let Some(owner) = entries.get_mut(&listing.owner) {
            owner.members.push(listing.member);
        }
    }
}

/// Whether an entry is a method such as `get_IsParked`, which can be called, but is not worth listing.
fn implements_extension_property(entry: &Entry, entries: &BTreeMap<String, Entry>) -> bool {
    let Some((owner, name)) = entry.head.id.rsplit_once('.') else {
        return false;
    };
    let Some(property) = name.strip_prefix("get_").or(name.strip_prefix("set_")) else {
        return false;
    };
    let property = entries.get(&format!("{owner}.{property}"));
    property.is_some_and(|property| !property.head.extends.is_empty())
}

/// The prose that opens a summary, before any list, table or code.
fn opening(summary: &str) -> &str {
    let first_line = summary.lines().next().unwrap_or_default();
    if first_line.starts_with("```") {
        ""
    } else {
        first_line.trim()
    }
}

fn listing(entry: &Entry) -> Option<Listing> {
    let head = &entry.head;
    let (owner, name_in_id) = head.id.rsplit_once('.')?;
    let first = entry.overloads.first()?;
    let name = if head.kind == ApiKind::EnumValue {
        first.signature.as_str()
    } else if head.kind.is_type() || head.kind == ApiKind::Constructor {
        head.name.rsplit('.').next()?
    } else {
        name_in_id
    };
    Some(Listing {
        owner: owner.into(),
        owner_is_namespace: owner == head.namespace,
        member: Member {
            name: name.into(),
            kind: head.kind,
            summary: opening(&first.docs.summary).into(),
        },
    })
}

fn namespace_entry(name: &str) -> Entry {
    let head = Head {
        id: name.into(),
        name: name.into(),
        kind: ApiKind::Namespace,
        ..Head::default()
    };
    Entry {
        head,
        ..Entry::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{declare, fixture};

    #[test]
    fn an_id_alone_gives_a_namespace_a_name_and_a_kind() {
        let known_types = HashSet::from(["A.B.Outer".to_owned()]);
        for (id, namespace, name, kind) in [
            ("T:A.B.Outer", "A.B", "Outer", "type"),
            ("T:A.B.Outer.Inner", "A.B", "Outer.Inner", "type"),
            ("M:A.B.Outer.#ctor(A.C)", "A.B", "Outer", "constructor"),
            ("M:A.B.Outer.Run``1(``0)", "A.B", "Outer.Run", "method"),
            ("P:A.Unknown.Size", "A", "Unknown.Size", "property"),
            ("E:Global.Changed", "", "Global.Changed", "event"),
            ("F:Lone", "", "Lone", "field"),
        ] {
            let head = head_of(id, &known_types).unwrap();
            assert_eq!(head.namespace, namespace, "{id}");
            assert_eq!(head.name, name, "{id}");
            assert_eq!(head.kind.name(), kind, "{id}");
        }
        for id in ["N:A.B", "!:Unresolved", ""] {
            assert!(head_of(id, &known_types).is_none(), "{id}");
        }
    }

    #[test]
    fn members_of_extension_blocks_have_their_comments_and_are_listed_once() {
        let declared = declare::assembly(fixture::HARBOR.to_vec()).unwrap();
        let comments = xml::parse(fixture::HARBOR_XML).unwrap();
        let mut entries: BTreeMap<String, Entry> = with_comments(declared, comments)
            .into_iter()
            .map(|entry| (entry.head.id.clone(), entry))
            .collect();
        list_members(&mut entries);

        let park = &entries["Harbor.CraneExtensions.Park"].overloads[0].docs;
        assert_eq!(park.summary, "Parks the crane in a bay.");
        assert_eq!(park.parameters[0].1, "The crane to ask.");
        assert_eq!(park.parameters[1].1, "The bay number.");
        assert!(park.inherits.is_empty());
        let chart = &entries["Harbor.Tides.Chart"].overloads[0].docs;
        assert_eq!(chart.summary, "Converts each reading.");

        let members = &entries["Harbor.CraneExtensions"].members;
        let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
        assert_eq!(names, ["CreateSmall", "IsParked", "Park"]);
    }

    #[test]
    fn members_are_listed_under_their_owners_with_their_summaries() {
        let declared = declare::assembly(fixture::ASSEMBLY.to_vec()).unwrap();
        let comments = xml::parse(fixture::XML).unwrap();
        let mut entries: BTreeMap<String, Entry> = with_comments(declared, comments)
            .into_iter()
            .map(|entry| (entry.head.id.clone(), entry))
            .collect();
        list_members(&mut entries);

        let colors = &entries["Contoso.Widgets.WidgetColor"].members;
        let names: Vec<_> = colors.iter().map(|color| color.name.as_str()).collect();
        assert_eq!(names, ["Green = 3", "Red = 1"]);
        assert_eq!(colors[1].summary, "The color of a new widget.");

        let namespace = &entries["Contoso.Widgets"];
        assert_eq!(namespace.head.kind.name(), "namespace");
        assert_eq!(namespace.members.len(), 5);
    }
}
