//! Spells the constraints of generic parameters: `where T : class, IDrawable, new()`.

use super::context::Context;
use super::types;
use crate::metadata::Row;
use crate::metadata::attribute::nullability;
use crate::metadata::ecma::generic_flags::{
    ALLOW_BY_REF_LIKE, DEFAULT_CONSTRUCTOR, NOT_NULLABLE_VALUE_TYPE, REFERENCE_TYPE,
};
use dotscope::metadata::tables::{GenericParamRaw, TableId};

/// The `where` clauses of some generic parameters.
pub fn spell(context: &Context, generics: &[GenericParamRaw]) -> String {
    let mut clauses = Vec::new();
    for generic in generics {
        let constraints = constraints_of(context, generic);
        if !constraints.is_empty() {
            let name = context.metadata.text(generic.name);
            clauses.push(format!("where {name} : {}", constraints.join(", ")));
        }
    }
    clauses.join(" ")
}

/// One parameter's constraints, in the order that C# requires.
fn constraints_of(context: &Context, generic: &GenericParamRaw) -> Vec<String> {
    let has = |flag: u32| generic.flags & flag != 0;
    // Metadata spells out that a struct is a `ValueType` and has a constructor, and C# does not.
    let is_struct = has(NOT_NULLABLE_VALUE_TYPE);

    let mut constraints = Vec::new();
    if let Some(keyword) = primary_constraint(context, generic) {
        constraints.push(keyword.to_owned());
    }
    for constraint in context.metadata.constraints(generic) {
        let of = context.type_at(Row::at(&constraint.constraint));
        let owner = Row::new(TableId::GenericParamConstraint, constraint.rid);
        let name = types::spell(context, &of, Some(owner));
        if !(is_struct && name.starts_with("ValueType")) {
            constraints.push(name);
        }
    }
    if has(DEFAULT_CONSTRUCTOR) && !is_struct {
        constraints.push("new()".into());
    }
    if has(ALLOW_BY_REF_LIKE) {
        constraints.push("allows ref struct".into());
    }
    constraints
}

/// The keyword that says what kind of type the argument must be.
fn primary_constraint(context: &Context, generic: &GenericParamRaw) -> Option<&'static str> {
    let row = Row::new(TableId::GenericParam, generic.rid);
    if generic.flags & NOT_NULLABLE_VALUE_TYPE != 0 {
        let is_unmanaged = context.metadata.has_attribute(row, "IsUnmanaged");
        return Some(if is_unmanaged { "unmanaged" } else { "struct" });
    }
    let is_class = generic.flags & REFERENCE_TYPE != 0;
    let nullable = context.metadata.attribute_byte(row, "Nullable");
    match nullable.unwrap_or(context.nullable) {
        nullability::ANNOTATED if is_class => Some("class?"),
        _ if is_class => Some("class"),
        nullability::NOT_ANNOTATED => Some("notnull"),
        _ => None,
    }
}
