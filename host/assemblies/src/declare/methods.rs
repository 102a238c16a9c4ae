//! Declares methods, constructors and operators.

use super::member::{Member, Owner};
use super::modifiers::{self, words};
use super::operators::Operator;
use crate::csharp::{Context, constraints, parameters};
use crate::metadata::Row;
use crate::metadata::ecma::method_flags::SPECIAL_NAME;
use dotscope::metadata::signatures::TypeSignature as Type;
use dotscope::metadata::tables::{MethodDefRaw, TableId};
use index::format::api::ApiKind;

/// What a method is in C#.
enum Form<'a> {
    Ordinary,
    Constructor,
    Operator(Operator<'a>),
}

/// `None` for a method that C# cannot call by name: an accessor, or one that the compiler made.
fn form_of(name: &str, flags: u32) -> Option<Form<'_>> {
    if name.contains('<') {
        None
    } else if name == "#ctor" {
        Some(Form::Constructor)
    } else if flags & SPECIAL_NAME != 0 {
        Operator::parse(name).map(Form::Operator)
    } else {
        Some(Form::Ordinary)
    }
}

/// `None` for a method that is not part of the API.
pub fn declare(owner: &Owner, definition: &MethodDefRaw) -> Option<Member> {
    let metadata = owner.context.metadata;
    let row = Row::new(TableId::MethodDef, definition.rid);
    let is_readonly = metadata.has_attribute(row, "IsReadOnly");
    let modifiers = modifiers::of_method(definition.flags, owner.head.kind, is_readonly)?;
    // A documentation ID writes the dots in a member's name as `#`.
    let name = metadata.text(definition.name).replace('.', "#");
    let form = form_of(&name, definition.flags)?;
    let mut method = parameters::spell(&owner.context, definition)?;
    let context = &method.context;

    let mut extends = Vec::new();
    if metadata.has_attribute(row, "Extension")
        && let Some(receiver) = method.signature.params.first()
    {
        extends = extended_types(context, row, &receiver.base);
        method.parameters[0].insert_str(0, "this ");
    }

    let generics = &context.method_parameters;
    let returns = &method.returns;
    let declarator = match &form {
        Form::Constructor => owner.constructor_name(),
        Form::Operator(operator) => operator.declarator(returns),
        Form::Ordinary if generics.is_empty() => format!("{returns} {name}"),
        Form::Ordinary => format!("{returns} {name}<{}>", generics.join(", ")),
    };
    let signature = words([
        &modifiers,
        &format!("{declarator}({})", method.parameters.join(", ")),
        &constraints::spell(context, metadata.generics(row)),
    ]);

    let mut doc_id = format!("M:{}.{name}", owner.head.id);
    if matches!(form, Form::Ordinary) && !generics.is_empty() {
        doc_id += &format!("``{}", generics.len());
    }
    doc_id += &context.doc_id_list(&method.signature.params);
    // Conversions may differ in their result alone.
    if matches!(&form, Form::Operator(operator) if operator.is_conversion()) {
        doc_id += &format!("~{}", context.doc_id(&method.signature.return_type.base));
    }

    let kind = match form {
        Form::Ordinary => ApiKind::Method,
        Form::Constructor => ApiKind::Constructor,
        Form::Operator(_) => ApiKind::Operator,
    };
    Some(Member {
        name,
        kind,
        row,
        doc_id,
        signature,
        extends,
        block: None,
    })
}

/// The types that an extension member can be used on: its receiver's, or that one's constraints. `declarer`
/// is the method or the block that has the type parameters.
pub fn extended_types(context: &Context, declarer: Row, receiver: &Type) -> Vec<String> {
    let metadata = context.metadata;
    let mut types = Vec::new();
    if let Type::GenericParamMethod(number) | Type::GenericParamType(number) = receiver
        && let Some(generic) = metadata.generics(declarer).get(*number as usize)
    {
        for constraint in metadata.constraints(generic) {
            let of = context.type_at(Row::at(&constraint.constraint));
            types.push(context.definition(&of));
        }
    }
    if types.is_empty() {
        types.push(context.definition(receiver));
    }
    types
}
