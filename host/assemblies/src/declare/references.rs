//! Lists what an assembly uses of others, what it forwards to them, and what its interfaces implement.
//!
//! A reference is written as the documentation ID that its declaration has, so that the two can be matched:
//!
//! ```text
//! list[0]    M:System.Collections.Generic.List`1.get_Item(System.Int32)
//!            P:System.Collections.Generic.List`1.Item(System.Int32)
//! ```

use super::type_header::is_visible;
use crate::csharp::Context;
use crate::metadata::attribute::{self, Assigned, nullability};
use crate::metadata::ecma::{NULL_ROW, calling_convention, method_flags, type_flags};
use crate::metadata::{Metadata, Row, TypeName, signature};
use dotscope::metadata::tables::{
    CustomAttributeRaw, ExportedTypeRaw, MemberRefRaw, TableId, TypeDefRaw, TypeRefRaw,
};
use index::format::api::{Entry, lists};
use std::collections::BTreeSet;

/// The first byte of a field's signature (ECMA-335 II.23.2.4).
const FIELD_SIGNATURE: u8 = 0x06;
/// A damaged file could make a type its own base.
const MAX_BASES: usize = 64;
const CONVERSIONS: [&str; 3] = ["op_Implicit", "op_Explicit", "op_CheckedExplicit"];

/// The lists that only a project's own build needs.
pub fn of_project<'a>(metadata: &'a Metadata<'a>) -> Vec<Entry> {
    let context = context_of(metadata);
    let mut used = BTreeSet::new();
    for reference in metadata.all::<TypeRefRaw>() {
        let name = metadata.type_name(Row::new(TableId::TypeRef, reference.rid));
        used.insert(format!("T:{}", name.id()));
    }
    for reference in metadata.all::<MemberRefRaw>() {
        if matches!(reference.class.tag, TableId::TypeRef | TableId::TypeSpec) {
            let owner = definition_at(&context, Row::at(&reference.class));
            let name = metadata.text(reference.name);
            let blob = metadata.blob(reference.signature);
            used.extend(member_ids(&context, &owner, name, blob));
        }
    }
    used.extend(set_by_attributes(&context));

    let mut derived = BTreeSet::new();
    for definition in metadata.all::<TypeDefRaw>() {
        let interfaces = metadata.interfaces(definition.rid).iter();
        let bases = interfaces.map(|implemented| &implemented.interface);
        for base in bases.chain([&definition.extends]) {
            if base.row != NULL_ROW {
                derived.insert(format!("T:{}", definition_at(&context, Row::at(base))));
            }
        }
    }
    let assembly = metadata.assembly_name();
    vec![
        lists::entry(assembly, lists::USED, used),
        lists::entry(assembly, lists::DERIVED, derived),
    ]
}

/// The fields and properties that attributes set, as in `[Tag(Old = 1)]`, which have no row of their own.
/// Each is written as a member of the attribute's type, though a base of that may declare it.
fn set_by_attributes(context: &Context) -> Vec<String> {
    let metadata = context.metadata;
    let types: Vec<TypeDefRaw> = metadata.all().collect();
    let mut ids = Vec::new();
    for applied in metadata.all::<CustomAttributeRaw>() {
        for assigned in attribute::assigned(metadata.blob(applied.value)) {
            let Some(row) = foreign_type(metadata, Row::at(&applied.constructor), &types) else {
                continue;
            };
            let owner = definition_at(context, row);
            ids.push(match assigned {
                Assigned::Field(name) => format!("F:{owner}.{name}"),
                Assigned::Property(name) => format!("P:{owner}.{name}"),
            });
        }
    }
    ids
}

/// The type of a constructor. If this assembly declares that, its nearest base in another.
fn foreign_type(metadata: &Metadata, constructor: Row, types: &[TypeDefRaw]) -> Option<Row> {
    if constructor.table == TableId::MemberRef {
        let member = metadata.get::<MemberRefRaw>(constructor.number)?;
        return Some(Row::at(&member.class));
    }
    let after = types.partition_point(|of| of.method_list <= constructor.number);
    let mut row = Row::at(&types[..after].last()?.extends);
    for _ in 0..MAX_BASES {
        if row.table != TableId::TypeDef {
            return Some(row);
        }
        row = Row::at(&metadata.get::<TypeDefRaw>(row.number)?.extends);
    }
    None
}

/// The lists of any assembly, without those that are empty.
pub fn of_library<'a>(metadata: &'a Metadata<'a>) -> Vec<Entry> {
    let assembly = metadata.assembly_name();
    let mut entries = vec![
        lists::entry(assembly, lists::FORWARDED, forwarded(metadata)),
        lists::entry(assembly, lists::IMPLEMENTED, implemented(metadata)),
    ];
    entries.retain(|entry| !entry.members.is_empty());
    entries
}

fn forwarded(metadata: &Metadata) -> Vec<String> {
    let mut ids = Vec::new();
    for exported in metadata.all::<ExportedTypeRaw>() {
        if exported.implementation.tag == TableId::AssemblyRef {
            let name = TypeName {
                namespace: metadata.text(exported.namespace).into(),
                parts: vec![metadata.text(exported.name).into()],
            };
            ids.push(format!("T:{}", name.id()));
        }
    }
    ids
}

fn implemented<'a>(metadata: &'a Metadata<'a>) -> Vec<String> {
    let context = context_of(metadata);
    let mut ids = Vec::new();
    for definition in metadata.all::<TypeDefRaw>() {
        if definition.flags & type_flags::INTERFACE == 0 || !is_visible(metadata, definition.rid) {
            continue;
        }
        let row = Row::new(TableId::TypeDef, definition.rid);
        let owner = metadata.type_name(row).id();
        for method in metadata.methods(definition.rid) {
            if method.flags & (method_flags::ABSTRACT | method_flags::STATIC) == 0 {
                let name = metadata.text(method.name);
                let blob = metadata.blob(method.signature);
                ids.extend(member_ids(&context, &owner, name, blob));
            }
        }
    }
    ids
}

/// Documentation IDs number generic parameters, so their names are not needed.
fn context_of<'a>(metadata: &'a Metadata<'a>) -> Context<'a> {
    Context {
        metadata,
        type_parameters: Vec::new(),
        method_parameters: Vec::new(),
        nullable: nullability::OBLIVIOUS,
    }
}

fn definition_at(context: &Context, row: Row) -> String {
    context.definition(&context.type_at(row))
}

/// The ID of a field or a method, and for an accessor that of its property or event too.
fn member_ids(context: &Context, owner: &str, name: &str, blob: &[u8]) -> Vec<String> {
    if blob.first() == Some(&FIELD_SIGNATURE) {
        return vec![format!("F:{owner}.{name}")];
    }
    let Some(method) = signature::method(blob) else {
        return Vec::new();
    };
    let mut id = format!("M:{owner}.{}", name.replace('.', "#"));
    if let [convention, arity, ..] = blob
        && convention & calling_convention::GENERIC != 0
    {
        id += &format!("``{arity}");
    }
    id += &context.doc_id_list(&method.params);
    if CONVERSIONS.contains(&name) {
        id += &format!("~{}", context.doc_id(&method.return_type.base));
    }

    let property = |name: &str, indexes: usize| {
        let list = context.doc_id_list(&method.params[..indexes]);
        format!("P:{owner}.{name}{list}")
    };
    let count = method.params.len();
    let accessed = match name.split_once('_') {
        Some(("get", name)) => property(name, count),
        Some(("set", name)) => property(name, count.saturating_sub(1)),
        Some(("add" | "remove", name)) => format!("E:{owner}.{name}"),
        _ => return vec![id],
    };
    vec![id, accessed]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixture, metadata};

    #[test]
    fn references_are_written_as_documentation_ids() {
        let view = metadata::open(fixture::ASSEMBLY.to_vec()).unwrap();
        let metadata = Metadata::new(&view).unwrap();
        let entries = of_project(&metadata);
        for (list, id) in [
            (0, "T:System.ObsoleteAttribute"),
            (0, "M:System.ParamArrayAttribute.#ctor"),
            (0, "M:System.ObsoleteAttribute.#ctor(System.String)"),
            (
                0,
                "P:System.Runtime.CompilerServices.RuntimeCompatibilityAttribute.WrapNonExceptionThrows",
            ),
            (1, "T:System.Attribute"),
        ] {
            let members = &entries[list].members;
            assert!(members.iter().any(|member| member.name == id), "{id}");
        }
        assert!(of_library(&metadata).is_empty());
    }
}
