//! Declares the members of C# 14's `extension` blocks.
//!
//! The compiler writes each member twice: as a static method that implements it, and as a stub with its
//! real shape in a hidden nested type. The stub names a marker type, whose one method has the receiver.
//!
//! ```text
//! static class Extensions                      extension(Crane crane) { public bool IsParked { get; } }
//!     static bool get_IsParked(Crane crane)    the implementation
//!     class <G>$1                              the group
//!         [ExtensionMarker("<M>$2")] bool IsParked { get; }
//!         class <M>$2                          the marker
//!             static void <Extension>$(Crane crane)
//! ```

use super::member::{ExtensionBlock, Member, Owner};
use super::methods::{self, extended_types};
use super::modifiers::words;
use super::properties;
use crate::csharp::{Context, constraints, parameters};
use crate::metadata::ecma::method_flags::STATIC;
use crate::metadata::{Metadata, Row, attribute};
use dotscope::metadata::tables::{MethodDefRaw, TableId};
use index::dotnet::doc_id;
use index::format::api::{ApiKind, Head};
use index::regex;

const MARKER_METHOD: &str = "<Extension>$";

/// One `extension` block.
struct Block<'a> {
    /// The group that holds its stubs, read with the type parameters' names that the marker has.
    stubs: Owner<'a>,
    marker_name: String,
    marker_id: String,
    head: String,
    extends: Vec<String>,
    /// The receiver's type, as a documentation ID writes it.
    receiver_id: String,
}

/// The members of all the blocks in a static class. A method has the documentation ID of its implementation.
pub fn declare(owner: &Owner) -> Vec<Member> {
    let metadata = owner.context.metadata;
    let mut members = Vec::new();
    if !metadata.has_attribute(owner.row, "Extension") {
        return members;
    }
    for &group in metadata.nested_types(owner.row.number) {
        for &marker in metadata.nested_types(group) {
            if let Some(block) = read_block(owner, group, marker) {
                members.extend(members_of(owner, &block));
            }
        }
    }
    members
}

/// `None` if the types are ordinary nested ones.
fn read_block<'a>(owner: &Owner<'a>, group: u32, marker: u32) -> Option<Block<'a>> {
    let metadata = owner.context.metadata;
    let group = Row::new(TableId::TypeDef, group);
    let marker = Row::new(TableId::TypeDef, marker);
    let is_marker_method = |method: &MethodDefRaw| metadata.text(method.name) == MARKER_METHOD;
    let method = metadata
        .methods(marker.number)
        .into_iter()
        .find(is_marker_method)?;

    let context_in = |row: Row, outer: &Context<'a>| {
        let nullable = metadata.attribute_byte(row, "NullableContext");
        Context {
            metadata,
            type_parameters: metadata.generic_names(marker),
            method_parameters: Vec::new(),
            nullable: nullable.unwrap_or(outer.nullable),
        }
    };
    let group_context = context_in(group, &owner.context);
    let context = context_in(marker, &group_context);
    let method = parameters::spell(&context, &method)?;
    let receiver = method.signature.params.first()?;

    let mut keyword = "extension".to_owned();
    if !context.type_parameters.is_empty() {
        keyword += &format!("<{}>", context.type_parameters.join(", "));
    }
    let head = words([
        &format!("{keyword}({})", method.parameters.first()?.trim_end()),
        &constraints::spell(&context, metadata.generics(marker)),
    ]);
    let receiver_list = context.doc_id_list(&method.signature.params);
    let mut marker_name = metadata.type_name(marker);
    Some(Block {
        stubs: Owner {
            context: group_context,
            row: group,
            head: Head {
                id: metadata.type_name(group).id(),
                kind: ApiKind::Class,
                ..Head::default()
            },
        },
        marker_id: format!("T:{}", marker_name.id()),
        marker_name: marker_name.parts.pop()?,
        head,
        extends: extended_types(&context, marker, &receiver.base),
        receiver_id: doc_id::parameters(&receiver_list).to_owned(),
    })
}

fn members_of(owner: &Owner, block: &Block) -> Vec<Member> {
    let metadata = owner.context.metadata;
    // Blocks that differ only in names or nullability share a group.
    let is_in_block = |table: TableId, number: u32| {
        let marker = metadata.attribute(Row::new(table, number), "ExtensionMarker");
        marker.and_then(attribute::first_string).as_ref() == Some(&block.marker_name)
    };
    let mut members = Vec::new();
    for method in metadata.methods(block.stubs.row.number) {
        if is_in_block(TableId::MethodDef, method.rid) {
            members.extend(methods::declare(&block.stubs, &method));
        }
    }
    for property in metadata.properties(block.stubs.row.number) {
        if is_in_block(TableId::Property, property.rid) {
            members.extend(properties::declare_property(&block.stubs, &property));
        }
    }
    for member in &mut members {
        let id = outer_id(owner, block, member);
        let stub_id = std::mem::replace(&mut member.doc_id, id);
        member.extends.clone_from(&block.extends);
        member.block = Some(ExtensionBlock {
            head: block.head.clone(),
            comment_ids: [stub_id, block.marker_id.clone()],
        });
    }
    members
}

/// The ID of a stub as a member of the static class, which takes the receiver first, and the block's type
/// parameters before its own.
fn outer_id(owner: &Owner, block: &Block, stub: &Member) -> String {
    let metadata = owner.context.metadata;
    let mut types = Vec::new();
    if !is_static(metadata, stub.row) {
        types.push(block.receiver_id.as_str());
    }
    types.push(doc_id::parameters(&stub.doc_id));
    types.retain(|list| !list.is_empty());

    let block_arity = block.stubs.context.type_parameters.len();
    let arity = block_arity + metadata.generics(stub.row).len();
    let prefix = if stub.kind == ApiKind::Property {
        'P'
    } else {
        'M'
    };
    let mut id = format!("{prefix}:{}.{}", owner.head.id, stub.name);
    if arity > 0 {
        id += &format!("``{arity}");
    }
    if !types.is_empty() {
        id += &format!("({})", as_method_parameters(&types.join(","), block_arity));
    }
    id
}

/// Renumbers the type parameters in a list of types: the block's come first, and then the member's own.
fn as_method_parameters(types: &str, block_arity: usize) -> String {
    let renumber = |found: &index::Captures| {
        let number: usize = found[2].parse().unwrap_or(0);
        let first = if &found[1] == "`" { 0 } else { block_arity };
        format!("``{}", number.saturating_add(first))
    };
    regex!(r"(`+)([0-9]+)")
        .replace_all(types, renumber)
        .into_owned()
}

fn is_static(metadata: &Metadata, member: Row) -> bool {
    let accessor = metadata.accessors(member).first();
    let number = accessor.map_or(member.number, |accessor| accessor.method);
    let method = metadata.get::<MethodDefRaw>(number);
    method.is_some_and(|method| method.flags & STATIC != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blocks_type_parameters_come_before_a_members() {
        for (types, block_arity, renumbered) in [
            (
                "A.List{`0},A.Func{`0,``0}",
                1,
                "A.List{``0},A.Func{``0,``1}",
            ),
            ("System.Int32,``0", 0, "System.Int32,``0"),
        ] {
            assert_eq!(as_method_parameters(types, block_arity), renumbered);
        }
    }
}
