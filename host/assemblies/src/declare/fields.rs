//! Declares fields, constants and the values of enums.

use super::member::{Member, Owner};
use super::modifiers::{Access, when, words};
use crate::csharp::{constants, types};
use crate::metadata::ecma::field_flags::{INIT_ONLY, LITERAL, STATIC};
use crate::metadata::{Row, signature};
use dotscope::metadata::tables::{FieldRaw, TableId};
use index::format::api::ApiKind;
use std::fmt::Display;

/// The hidden field that holds an enum's number.
const ENUM_STORAGE: &str = "value__";

/// `None` for a field that is not part of the API.
pub fn declare(owner: &Owner, field: &FieldRaw) -> Option<Member> {
    let context = &owner.context;
    let metadata = context.metadata;
    let row = Row::new(TableId::Field, field.rid);
    let access = Access::of_member(field.flags)?;
    let name = metadata.text(field.name);
    if name == ENUM_STORAGE {
        return None;
    }
    let of = signature::field(metadata.blob(field.signature))?;

    let is_enum_value = owner.head.kind == ApiKind::Enum;
    let signature = if is_enum_value {
        words([name, &initializer(constants::literal(metadata, row))])
    } else {
        let value = constants::spell(context, row, &of);
        words([
            access.keyword(),
            &storage(field.flags, value.is_some()),
            when(metadata.has_attribute(row, "RequiredMember"), "required"),
            &types::spell(context, &of, Some(row)),
            name,
            &initializer(value),
        ])
    };
    Some(Member {
        name: name.into(),
        kind: if is_enum_value {
            ApiKind::EnumValue
        } else {
            ApiKind::Field
        },
        row,
        doc_id: format!("F:{}.{name}", owner.head.id),
        signature,
        extends: Vec::new(),
        block: None,
    })
}

fn storage(flags: u32, has_value: bool) -> String {
    // A `const decimal` is `static readonly` in metadata, and only its value gives it away.
    if flags & LITERAL != 0 || has_value {
        return "const".into();
    }
    words([
        when(flags & STATIC != 0, "static"),
        when(flags & INIT_ONLY != 0, "readonly"),
    ])
}

fn initializer(value: Option<impl Display>) -> String {
    match value {
        Some(value) => format!("= {value}"),
        None => String::new(),
    }
}
