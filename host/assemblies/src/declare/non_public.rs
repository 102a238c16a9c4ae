//! Lists the names that only an assembly itself can use, or its friends.

use super::modifiers::Access;
use super::type_header::is_visible;
use crate::metadata::ecma::ASSEMBLY_ROW;
use crate::metadata::{Metadata, Row, attribute};
use dotscope::metadata::tables::{TableId, TypeDefRaw};
use index::format::api::Entry;
use index::format::api::non_public::{self, ASSEMBLY, FRIEND, NAME, NAMESPACE};
use std::collections::BTreeSet;

const ACCESSOR_PREFIXES: [&str; 4] = ["get_", "set_", "add_", "remove_"];

/// Each name with its mark.
type Marked<'a> = BTreeSet<(&'a str, &'static str)>;

/// An entry for each such name, for the assembly, and for each of its friends.
pub fn entries<'a>(metadata: &'a Metadata<'a>) -> Vec<Entry> {
    let mut marked = Marked::new();
    marked.insert((metadata.assembly_name(), ASSEMBLY));
    for definition in metadata.all::<TypeDefRaw>() {
        add_type(metadata, &definition, &mut marked);
    }
    let mut entries = Vec::new();
    for (name, mark) in marked {
        if !name.is_empty() && !name.contains('<') {
            entries.push(non_public::entry(name, mark));
        }
    }
    entries.extend(friends(metadata));
    entries
}

/// An entry for each assembly that is named in `InternalsVisibleTo`.
pub fn friends<'a>(metadata: &'a Metadata<'a>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for applied in metadata.attributes(Row::new(TableId::Assembly, ASSEMBLY_ROW)) {
        if applied.name == "InternalsVisibleTo"
            && let Some(friend) = attribute::first_string(applied.arguments)
        {
            // A public key may follow.
            let name = friend.split(',').next().unwrap_or_default();
            entries.push(non_public::entry(name.trim(), FRIEND));
        }
    }
    entries
}

fn add_type<'a>(metadata: &'a Metadata<'a>, definition: &TypeDefRaw, marked: &mut Marked<'a>) {
    let row = Row::new(TableId::TypeDef, definition.rid);
    let name = source_name(metadata.text(definition.type_name));
    let is_compilers =
        metadata.has_attribute(row, "Embedded") && metadata.has_attribute(row, "CompilerGenerated");
    if is_compilers || name.contains('<') {
        return;
    }
    let is_hidden = !is_visible(metadata, definition.rid);
    if is_hidden {
        marked.insert((name, NAME));
        marked.insert((name.strip_suffix("Attribute").unwrap_or(name), NAME));
        for part in metadata.text(definition.type_namespace).split('.') {
            marked.insert((part, NAMESPACE));
        }
    }

    let mut members = Vec::new();
    for field in metadata.fields(definition.rid) {
        members.push((metadata.text(field.name), field.flags));
    }
    for method in metadata.methods(definition.rid) {
        members.push((metadata.text(method.name), method.flags));
    }
    for (member, flags) in members {
        if !is_hidden && Access::of_member(flags).is_some() {
            continue;
        }
        if member == ".ctor" {
            marked.insert((name, NAME));
        } else if !member.contains('.') {
            // With a dot, it is a static constructor or an explicit implementation, which nothing can name.
            let mut prefixes = ACCESSOR_PREFIXES.into_iter();
            let accessed = prefixes.find_map(|prefix| member.strip_prefix(prefix));
            marked.insert((member, NAME));
            marked.insert((accessed.unwrap_or(member), NAME));
        }
    }
}

/// A type's name without its arity, or what the compiler puts before that of a `file` type.
fn source_name(name: &str) -> &str {
    let name = name.split('`').next().unwrap_or_default();
    let file_local = name
        .split_once(">F")
        .and_then(|(_, rest)| rest.split_once("__"));
    file_local.map_or(name, |(_, own)| own)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{declare, fixture};

    #[test]
    fn only_what_is_not_declared_is_marked() {
        for (assembly, id, is_marked) in [
            (fixture::ASSEMBLY, "Spin.<non-public>", false),
            (fixture::ASSEMBLY, "Contoso.Widgets.<own-assembly>", true),
            (fixture::HARBOR, "ISecret.<non-public>", true),
            (fixture::HARBOR, "Harbor.<non-public-namespace>", true),
        ] {
            let entries = declare::with_non_public_names(assembly.to_vec()).unwrap();
            let is_found = entries.iter().any(|entry| entry.head.id == id);
            assert_eq!(is_found, is_marked, "{id}");
        }
    }

    #[test]
    fn a_type_is_named_as_its_source_names_it() {
        for (name, written) in [
            ("Box`1", "Box"),
            ("<Program>F9A1__Box", "Box"),
            ("<>c", "<>c"),
        ] {
            assert_eq!(source_name(name), written);
        }
    }
}
