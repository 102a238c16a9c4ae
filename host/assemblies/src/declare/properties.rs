//! Declares properties, indexers and events. Metadata gives them no modifiers of their own, so they take
//! those of their most accessible accessor.

use super::member::{Member, Owner};
use super::modifiers::{self, Access, when, words};
use crate::csharp::{Context, parameters, types};
use crate::metadata::ecma::semantics;
use crate::metadata::{Metadata, Row, signature};
use dotscope::metadata::tables::{EventRaw, MethodDefRaw, PropertyRaw, TableId};
use index::format::api::ApiKind;

struct Accessor {
    method: MethodDefRaw,
    access: Access,
    is_getter: bool,
    is_readonly: bool,
}

/// The accessors of a property or event that other assemblies can use, the most accessible first.
fn usable_accessors(metadata: &Metadata, of: Row) -> Vec<Accessor> {
    let mut usable = Vec::new();
    for accessor in metadata.accessors(of) {
        let Some(method) = metadata.get::<MethodDefRaw>(accessor.method) else {
            continue;
        };
        let Some(access) = Access::of_member(method.flags) else {
            continue;
        };
        let row = Row::new(TableId::MethodDef, method.rid);
        usable.push(Accessor {
            method,
            access,
            is_getter: accessor.semantics == semantics::GETTER,
            is_readonly: metadata.has_attribute(row, "IsReadOnly"),
        });
    }
    usable.sort_by_key(|accessor| (accessor.access, !accessor.is_getter));
    usable
}

/// `None` for a property that is not part of the API.
pub fn declare_property(owner: &Owner, property: &PropertyRaw) -> Option<Member> {
    let context = &owner.context;
    let metadata = context.metadata;
    let row = Row::new(TableId::Property, property.rid);
    let name = metadata.text(property.name);
    let accessors = usable_accessors(metadata, row);
    let main = accessors.first()?;

    // A getter returns the value, and a setter takes it last. Any other parameters are an indexer's.
    let mut method = parameters::spell(context, &main.method)?;
    let type_name = if main.is_getter {
        method.returns
    } else {
        let value = method.signature.params.pop()?;
        method.parameters.pop();
        types::spell(context, &value.base, Some(row))
    };
    let declarator = if method.parameters.is_empty() {
        name.to_owned()
    } else {
        format!("this[{}]", method.parameters.join(", "))
    };
    let indexes = context.doc_id_list(&method.signature.params);

    let is_readonly = accessors.iter().all(|accessor| accessor.is_readonly);
    let signature = words([
        &modifiers::of_method(main.method.flags, owner.head.kind, is_readonly)?,
        when(metadata.has_attribute(row, "RequiredMember"), "required"),
        &type_name,
        &declarator,
        &accessor_list(context, &accessors, main.access),
    ]);
    Some(Member {
        name: name.into(),
        kind: ApiKind::Property,
        row,
        doc_id: format!("P:{}.{name}{indexes}", owner.head.id),
        signature,
        extends: Vec::new(),
        block: None,
    })
}

/// A property's body, such as `{ get; protected set; }`.
fn accessor_list(context: &Context, accessors: &[Accessor], property_access: Access) -> String {
    let mut getter_first: Vec<&Accessor> = accessors.iter().collect();
    getter_first.sort_by_key(|accessor| !accessor.is_getter);
    let mut list = Vec::new();
    for accessor in getter_first {
        let keyword = if accessor.is_getter {
            "get;"
        } else if is_init_only(context, &accessor.method) {
            "init;"
        } else {
            "set;"
        };
        let access = when(
            accessor.access != property_access,
            accessor.access.keyword(),
        );
        list.push(words([access, keyword]));
    }
    format!("{{ {} }}", list.join(" "))
}

/// An `init` accessor is a setter whose result has the modifier `IsExternalInit`.
fn is_init_only(context: &Context, setter: &MethodDefRaw) -> bool {
    let Some(signature) = signature::method(context.metadata.blob(setter.signature)) else {
        return false;
    };
    let mut modifiers = signature.return_type.modifiers.iter();
    modifiers.any(|modifier| context.name_of(modifier.modifier_type).parts == ["IsExternalInit"])
}

/// `None` for an event that is not part of the API.
pub fn declare_event(owner: &Owner, event: &EventRaw) -> Option<Member> {
    let context = &owner.context;
    let row = Row::new(TableId::Event, event.rid);
    let name = context.metadata.text(event.name);
    let accessors = usable_accessors(context.metadata, row);
    let main = accessors.first()?;
    let handler = context.type_at(Row::at(&event.event_type));
    let signature = words([
        &modifiers::of_method(main.method.flags, owner.head.kind, main.is_readonly)?,
        "event",
        &types::spell(context, &handler, Some(row)),
        name,
    ]);
    Some(Member {
        name: name.into(),
        kind: ApiKind::Event,
        row,
        doc_id: format!("E:{}.{name}", owner.head.id),
        signature,
        extends: Vec::new(),
        block: None,
    })
}
