//! Spells a method's return type and its parameters: `scoped ref int count`, `bool @checked = true`.

use super::context::Context;
use super::{constants, types};
use crate::metadata::ecma::{RETURN_SEQUENCE, parameter_flags};
use crate::metadata::{Row, signature};
use dotscope::metadata::signatures::{SignatureMethod, SignatureParameter};
use dotscope::metadata::tables::{MethodDefRaw, ParamRaw, TableId};

/// The words that need an `@` to be a name.
#[rustfmt::skip]
const KEYWORDS: [&str; 77] = [
    "abstract", "as", "base", "bool", "break", "byte", "case", "catch", "char", "checked", "class", "const",
    "continue", "decimal", "default", "delegate", "do", "double", "else", "enum", "event", "explicit", "extern",
    "false", "finally", "fixed", "float", "for", "foreach", "goto", "if", "implicit", "in", "int", "interface",
    "internal", "is", "lock", "long", "namespace", "new", "null", "object", "operator", "out", "override", "params",
    "private", "protected", "public", "readonly", "ref", "return", "sbyte", "sealed", "short", "sizeof",
    "stackalloc", "static", "string", "struct", "switch", "this", "throw", "true", "try", "typeof", "uint", "ulong",
    "unchecked", "unsafe", "ushort", "using", "virtual", "void", "volatile", "while",
];

/// A method's signature, spelled out.
pub struct Method<'a> {
    /// The context inside the method, which has its generic parameters.
    pub context: Context<'a>,
    pub signature: SignatureMethod,
    pub returns: String,
    pub parameters: Vec<String>,
}

/// Spells a method of the type whose context is `outer`; `None` if its signature is damaged.
pub fn spell<'a>(outer: &Context<'a>, method: &MethodDefRaw) -> Option<Method<'a>> {
    let metadata = outer.metadata;
    let row = Row::new(TableId::MethodDef, method.rid);
    let signature = signature::method(metadata.blob(method.signature))?;
    let nullable = metadata.attribute_byte(row, "NullableContext");
    let context = Context {
        metadata,
        type_parameters: outer.type_parameters.clone(),
        method_parameters: metadata.generic_names(row),
        nullable: nullable.unwrap_or(outer.nullable),
    };

    // The signature has the types. Names, flags and attributes are in rows, which are optional.
    let rows = metadata.parameters(method.rid);
    let row_at = |sequence: u32| rows.iter().find(|row| row.sequence == sequence);
    let returns = spell_type(&context, &signature.return_type, row_at(RETURN_SEQUENCE));
    let mut parameters = Vec::new();
    for (sequence, parameter) in (1..).zip(&signature.params) {
        parameters.push(spell_parameter(&context, parameter, row_at(sequence)));
    }
    Some(Method {
        context,
        signature,
        returns,
        parameters,
    })
}

fn spell_parameter(
    context: &Context,
    parameter: &SignatureParameter,
    row: Option<&ParamRaw>,
) -> String {
    let mut text = spell_type(context, parameter, row);
    text.push(' ');
    let Some(row) = row else {
        return text;
    };
    let name = context.metadata.text(row.name);
    if KEYWORDS.contains(&name) {
        text.push('@');
    }
    text.push_str(name);
    let owner = Row::new(TableId::Param, row.rid);
    if let Some(default) = constants::spell(context, owner, &parameter.base) {
        text.push_str(" = ");
        text.push_str(&default);
    }
    text
}

/// How an argument is passed, or a result returned.
#[derive(Clone, Copy)]
enum Passing {
    Value,
    Params,
    Ref,
    RefReadonly,
    In,
    Out,
}

impl Passing {
    fn prefix(self) -> &'static str {
        match self {
            Self::Value => "",
            Self::Params => "params ",
            Self::Ref => "ref ",
            Self::RefReadonly => "ref readonly ",
            Self::In => "in ",
            Self::Out => "out ",
        }
    }

    /// C# leaves `scoped` unsaid for these.
    fn implies_scoped(self) -> bool {
        matches!(self, Self::Params | Self::Out)
    }
}

/// The type of a parameter or a result, after the keywords that say how it is passed.
fn spell_type(context: &Context, parameter: &SignatureParameter, row: Option<&ParamRaw>) -> String {
    let owner = row.map(|row| Row::new(TableId::Param, row.rid));
    let has = |name: &str| owner.is_some_and(|owner| context.metadata.has_attribute(owner, name));
    let is_result = row.is_some_and(|row| row.sequence == RETURN_SEQUENCE);
    let direction = row.map_or(0, |row| row.flags) & (parameter_flags::IN | parameter_flags::OUT);

    let passing = match parameter.by_ref {
        false if has("ParamArray") || has("ParamCollection") => Passing::Params,
        false => Passing::Value,
        true if has("RequiresLocation") || (is_result && has("IsReadOnly")) => Passing::RefReadonly,
        true if has("IsReadOnly") => Passing::In,
        true if direction == parameter_flags::OUT => Passing::Out,
        true => Passing::Ref,
    };
    let is_scoped = has("ScopedRef") && !passing.implies_scoped();
    let scoped = if is_scoped { "scoped " } else { "" };
    let type_name = types::spell(context, &parameter.base, owner);
    format!("{scoped}{}{type_name}", passing.prefix())
}
