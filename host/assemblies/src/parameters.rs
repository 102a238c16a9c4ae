//! Spells parameters, their defaults, and generic constraints.

use crate::metadata::{Metadata, Row, row};
use crate::types::{ANNOTATED, Context, row_of};
use dotscope::metadata::signatures::{SignatureMethod, SignatureParameter, TypeSignature as Type};
use dotscope::metadata::tables::*;

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof \
    uint ulong unchecked unsafe ushort using virtual void volatile while";

/// A method's return type, and each of its parameters.
pub fn spell(context: &Context, method: u32, signature: &SignatureMethod) -> (String, Vec<String>) {
    let metadata = context.metadata;
    let rows: Vec<_> = metadata
        .list(method, TableId::Param, |of: MethodDefRaw| of.param_list)
        .filter_map(|number| metadata.get::<ParamRaw>(number))
        .collect();
    let one = |(place, parameter): (u32, &SignatureParameter)| {
        let found = rows.iter().find(|found| found.sequence == place);
        let (own, flags) = (
            found.map(|found| (TableId::Param, found.rid)),
            found.map_or(0, |found| found.flags),
        );
        let has = |attribute| own.is_some_and(|own| metadata.has(own, attribute));
        let passing = match parameter.by_ref {
            false if has("ParamArray") || has("ParamCollection") => "params ",
            false => "",
            true if has("RequiresLocation") || (place == 0 && has("IsReadOnly")) => "ref readonly ",
            true if has("IsReadOnly") => "in ",
            true if flags & 3 == 2 => "out ",
            true => "ref ",
        };
        let scoped = if has("ScopedRef") && !matches!(passing, "params " | "out ") {
            "scoped "
        } else {
            ""
        };
        let mut text = format!("{scoped}{passing}{}", context.csharp(&parameter.base, own));
        if place > 0 {
            let name = found.map_or("", |found| metadata.text(found.name));
            text += &format!(
                " {}{name}",
                if KEYWORDS.split(' ').any(|keyword| keyword == name) {
                    "@"
                } else {
                    ""
                }
            );
            text.extend(
                own.and_then(|own| constant(context, own, &parameter.base))
                    .map(|value| format!(" = {value}")),
            );
        }
        text
    };
    (
        one((0, &signature.return_type)),
        (1..).zip(&signature.params).map(one).collect(),
    )
}

/// The default of a parameter or the value of a constant, in the words of its type.
pub fn constant(context: &Context, parameter: Row, of: &Type) -> Option<String> {
    let (metadata, value) = (context.metadata, literal(context.metadata, parameter)?);
    let is_null = value == "null";
    Some(match of {
        Type::GenericInst(_, arguments) if context.definition(of) == "System.Nullable`1" => {
            if is_null {
                value
            } else {
                constant(context, parameter, arguments.first()?)?
            }
        }
        Type::GenericInst(base, _) if is_null && matches!(**base, Type::ValueType(_)) => {
            "default".into()
        }
        Type::ValueType(_) | Type::GenericParamType(_) | Type::GenericParamMethod(_) if is_null => {
            "default".into()
        }
        // An enum's names are known only if it is in this assembly; a cast is as true.
        Type::ValueType(token) if !value.ends_with('m') => {
            let (name, (table, number)) = (context.csharp(of, None), row_of(*token));
            let mut fields = metadata
                .list(number, TableId::Field, |of: TypeDefRaw| of.field_list)
                .filter(|_| table == TableId::TypeDef);
            match fields
                .find(|&field| literal(metadata, (TableId::Field, field)).as_ref() == Some(&value))
                .and_then(|field| metadata.get::<FieldRaw>(field))
            {
                Some(field) => format!("{name}.{}", metadata.text(field.name)),
                None if value.starts_with('-') => format!("({name})({value})"),
                None => format!("({name}){value}"),
            }
        }
        _ => value,
    })
}

/// The constant of a field or a parameter, as C# writes it.
pub fn literal(metadata: &Metadata, of: Row) -> Option<String> {
    if let Some([scale, sign, parts @ .., _, _]) = metadata.attribute(of, "DecimalConstant") {
        let number = parts.as_chunks::<4>().0.iter().fold(0u128, |number, part| {
            number << 32 | u128::from(u32::from_le_bytes(*part))
        });
        let digits = format!("{number:0width$}", width = usize::from(*scale) + 1);
        let (whole, fraction) = digits.split_at(digits.len() - usize::from(*scale));
        return Some(format!(
            "{}{whole}{}{fraction}m",
            if *sign == 0 { "" } else { "-" },
            if *scale == 0 { "" } else { "." }
        ));
    }
    let constant = metadata.constants.get(&of)?.first()?;
    let bytes = metadata.blob(constant.value);
    let unsigned = bytes
        .iter()
        .take(8)
        .rev()
        .fold(0u64, |number, &byte| number << 8 | u64::from(byte));
    let unused_bits = 64 - 8 * bytes.len().clamp(1, 8);
    let escaped = |quote: char| {
        let units = bytes
            .as_chunks::<2>()
            .0
            .iter()
            .map(|unit| u16::from_le_bytes(*unit));
        let escape = |unit: u16| match char::from_u32(unit.into()) {
            Some(c @ ('\n' | '\r' | '\t' | '\\')) => c.escape_default().to_string(),
            Some(c) if c == quote => format!("\\{c}"),
            Some(c @ ' '..='~') => c.into(),
            _ => format!("\\u{unit:04x}"),
        };
        format!("{quote}{}{quote}", units.map(escape).collect::<String>())
    };
    let real = |text: String, name: &str, suffix: &str| match text.as_str() {
        "NaN" => format!("{name}.NaN"),
        "inf" => format!("{name}.PositiveInfinity"),
        "-inf" => format!("{name}.NegativeInfinity"),
        _ => text + suffix,
    };
    // Element types, from ECMA-335 II.23.1.16.
    Some(match constant.base {
        0x02 => (unsigned != 0).to_string(),
        0x03 => escaped('\''),
        0x04 | 0x06 | 0x08 | 0x0a => ((unsigned << unused_bits) as i64 >> unused_bits).to_string(),
        0x05 | 0x07 | 0x09 | 0x0b => unsigned.to_string(),
        0x0c => real(
            format!("{:?}", f32::from_bits(unsigned as u32)),
            "float",
            "f",
        ),
        0x0d => real(format!("{:?}", f64::from_bits(unsigned)), "double", ""),
        0x0e => escaped('"'),
        _ => "null".into(),
    })
}

/// The `where` clauses of some generic parameters.
pub fn constraints(context: &Context, generics: &[GenericParamRaw]) -> String {
    let metadata = context.metadata;
    let clause = |generic: &GenericParamRaw| {
        let (own, has) = ((TableId::GenericParam, generic.rid), |flag| {
            generic.flags & flag != 0
        });
        let nullable = metadata
            .attribute(own, "Nullable")
            .and_then(<[u8]>::first)
            .copied()
            .unwrap_or(context.nullable);
        let types = metadata.constraints.get(&generic.rid).into_iter().flatten();
        let types = types.map(|found| {
            context.csharp(
                &context.at(row(&found.constraint)),
                Some((TableId::GenericParamConstraint, found.rid)),
            )
        });
        let types: Vec<_> = types
            .filter(|name| !(has(8) && name.starts_with("ValueType")))
            .collect();
        let first = match () {
            () if has(8) => Some(if metadata.has(own, "IsUnmanaged") {
                "unmanaged"
            } else {
                "struct"
            }),
            () if has(4) => Some(if nullable == ANNOTATED {
                "class?"
            } else {
                "class"
            }),
            () => (nullable == 1).then_some("notnull"),
        };
        let last = [
            (has(0x10) && !has(8)).then_some("new()"),
            has(0x20).then_some("allows ref struct"),
        ];
        let all: Vec<_> = first
            .into_iter()
            .chain(types.iter().map(String::as_str))
            .chain(last.into_iter().flatten())
            .collect();
        (!all.is_empty())
            .then(|| format!("where {} : {}", metadata.text(generic.name), all.join(", ")))
    };
    generics
        .iter()
        .filter_map(clause)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The types that an extension method can be called on: its first parameter's, or that one's constraints.
pub fn extended(context: &Context, method: Row, first: &Type) -> Vec<String> {
    let constraints = match first {
        Type::GenericParamMethod(number) => {
            context.metadata.generics.get(&method).and_then(|all| {
                context
                    .metadata
                    .constraints
                    .get(&all.get(*number as usize)?.rid)
            })
        }
        _ => None,
    };
    constraints.map_or_else(
        || vec![context.definition(first)],
        |all| {
            all.iter()
                .map(|found| context.definition(&context.at(row(&found.constraint))))
                .collect()
        },
    )
}
