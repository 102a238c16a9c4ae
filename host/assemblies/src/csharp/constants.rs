//! Spells the values of constants and the defaults of parameters.
//!
//! Metadata keeps only a number, a string or a null. The declared type gives it back its meaning:
//!
//! ```text
//! 1 as a WidgetColor             WidgetColor.Red
//! null as a CancellationToken    default
//! ```

use super::context::Context;
use super::types;
use crate::metadata::ecma::element_type;
use crate::metadata::{Metadata, Row};
use dotscope::metadata::signatures::TypeSignature as Type;
use dotscope::metadata::tables::TableId;
use std::fmt;

/// A constant, before its declared type is taken into account.
#[derive(PartialEq)]
pub enum Literal {
    Null,
    /// A `decimal`, as C# writes it.
    Decimal(String),
    /// A number, a Boolean, a character or a string, as C# writes it.
    Primitive(String),
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Decimal(text) | Self::Primitive(text) => out.write_str(text),
        }
    }
}

/// The default of a parameter or the value of a constant, in the words of its type.
pub fn spell(context: &Context, owner: Row, of: &Type) -> Option<String> {
    let value = literal(context.metadata, owner)?;
    let is_null = value == Literal::Null;
    Some(match of {
        Type::GenericInst(_, arguments) if context.definition(of) == "System.Nullable`1" => {
            if is_null {
                value.to_string()
            } else {
                spell(context, owner, arguments.first()?)?
            }
        }
        Type::GenericInst(base, _) if is_null && matches!(**base, Type::ValueType(_)) => {
            "default".into()
        }
        Type::ValueType(_) | Type::GenericParamType(_) | Type::GenericParamMethod(_) if is_null => {
            "default".into()
        }
        Type::ValueType(token) if !matches!(value, Literal::Decimal(_)) => {
            let name = types::spell(context, of, None);
            // An enum's names are known only if it is in this assembly; a cast is as true.
            match enum_member(context.metadata, Row::of_type(*token), &value) {
                Some(member) => format!("{name}.{member}"),
                None => cast(&name, &value.to_string()),
            }
        }
        _ => value.to_string(),
    })
}

fn enum_member<'a>(metadata: &Metadata<'a>, of_enum: Row, value: &Literal) -> Option<&'a str> {
    if of_enum.table != TableId::TypeDef {
        return None;
    }
    for field in metadata.fields(of_enum.number) {
        let row = Row::new(TableId::Field, field.rid);
        if literal(metadata, row).as_ref() == Some(value) {
            return Some(metadata.text(field.name));
        }
    }
    None
}

fn cast(type_name: &str, value: &str) -> String {
    // C# would read `(Name)-1` as a subtraction.
    if value.starts_with('-') {
        format!("({type_name})({value})")
    } else {
        format!("({type_name}){value}")
    }
}

/// The constant of a field or a parameter.
pub fn literal(metadata: &Metadata, of: Row) -> Option<Literal> {
    // The `Constant` table cannot hold a `decimal`, so the compiler puts it in an attribute.
    if let Some([scale, sign, words @ .., _, _]) = metadata.attribute(of, "DecimalConstant") {
        let is_negative = *sign != 0;
        return Some(Literal::Decimal(decimal(*scale, is_negative, words)));
    }
    let constant = metadata.constant(of)?;
    Some(primitive(constant.base, metadata.blob(constant.value)))
}

/// `words` are the 32-bit parts of the digits, with the highest first.
fn decimal(scale: u8, is_negative: bool, words: &[u8]) -> String {
    let mut number = 0u128;
    for word in words.as_chunks::<4>().0 {
        number = (number << u32::BITS) | u128::from(u32::from_le_bytes(*word));
    }
    let scale = usize::from(scale);
    let digits = format!("{number:0width$}", width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let sign = if is_negative { "-" } else { "" };
    let point = if scale == 0 { "" } else { "." };
    format!("{sign}{whole}{point}{fraction}m")
}

fn primitive(code: u8, bytes: &[u8]) -> Literal {
    use element_type::{BOOLEAN, CHAR, I1, I2, I4, I8, R4, R8, STRING, U1, U2, U4, U8};
    Literal::Primitive(match code {
        BOOLEAN => (unsigned(bytes) != 0).to_string(),
        CHAR => quoted(bytes, '\''),
        STRING => quoted(bytes, '"'),
        I1 | I2 | I4 | I8 => signed(bytes).to_string(),
        U1 | U2 | U4 | U8 => unsigned(bytes).to_string(),
        R4 => {
            let value = f32::from_bits(unsigned(bytes) as u32);
            match non_finite_name(value.into()) {
                Some(name) => format!("float.{name}"),
                None => format!("{value:?}f"),
            }
        }
        R8 => {
            let value = f64::from_bits(unsigned(bytes));
            match non_finite_name(value) {
                Some(name) => format!("double.{name}"),
                None => format!("{value:?}"),
            }
        }
        _ => return Literal::Null,
    })
}

/// A little-endian number of up to eight bytes.
fn unsigned(bytes: &[u8]) -> u64 {
    let mut padded = [0; size_of::<u64>()];
    let length = bytes.len().min(padded.len());
    padded[..length].copy_from_slice(&bytes[..length]);
    u64::from_le_bytes(padded)
}

fn signed(bytes: &[u8]) -> i64 {
    let length = bytes.len().clamp(1, size_of::<u64>()) as u32;
    let unused_bits = u64::BITS - u8::BITS * length;
    // Shifting up and back again copies the sign into the unused bits.
    ((unsigned(bytes) << unused_bits) as i64) >> unused_bits
}

fn non_finite_name(value: f64) -> Option<&'static str> {
    if value.is_finite() {
        None
    } else if value.is_nan() {
        Some("NaN")
    } else if value.is_sign_positive() {
        Some("PositiveInfinity")
    } else {
        Some("NegativeInfinity")
    }
}

/// UTF-16 text between quotes, with everything but printable ASCII escaped.
fn quoted(bytes: &[u8], quote: char) -> String {
    let mut text = String::from(quote);
    for unit in bytes.as_chunks::<2>().0 {
        let unit = u16::from_le_bytes(*unit);
        match char::from_u32(unit.into()) {
            Some(c @ ('\n' | '\r' | '\t' | '\\')) => text.extend(c.escape_default()),
            Some(c) if c == quote => text.extend(['\\', c]),
            Some(c @ ' '..='~') => text.push(c),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text.push(quote);
    text
}

#[cfg(test)]
mod tests {
    use super::element_type::*;
    use super::*;

    #[test]
    fn constants_are_written_as_csharp_literals() {
        let cases: [(u8, &[u8], &str); 12] = [
            (BOOLEAN, &[1], "true"),
            (I1, &[0xff], "-1"),
            (U1, &[0xff], "255"),
            (I4, &i32::MIN.to_le_bytes(), "-2147483648"),
            (U8, &[0xff; 8], "18446744073709551615"),
            (R4, &0.1f32.to_le_bytes(), "0.1f"),
            (R4, &f32::NAN.to_le_bytes(), "float.NaN"),
            (R8, &2f64.to_le_bytes(), "2.0"),
            (
                R8,
                &f64::NEG_INFINITY.to_le_bytes(),
                "double.NegativeInfinity",
            ),
            (CHAR, b"'\0", r"'\''"),
            (STRING, b"a\0\n\0\xe9\0", r#""a\n\u00e9""#),
            (CLASS, &[0; 4], "null"),
        ];
        for (code, bytes, text) in cases {
            assert_eq!(primitive(code, bytes).to_string(), text);
        }
    }

    #[test]
    fn a_decimal_keeps_its_scale() {
        let fifty = [0, 0, 0, 0, 0, 0, 0, 0, 50, 0, 0, 0];
        for (scale, is_negative, text) in
            [(0, false, "50m"), (1, true, "-5.0m"), (3, false, "0.050m")]
        {
            assert_eq!(decimal(scale, is_negative, &fifty), text);
        }
    }

    #[test]
    fn a_negative_value_is_cast_in_brackets() {
        assert_eq!(cast("Mode", "2"), "(Mode)2");
        assert_eq!(cast("Mode", "-1"), "(Mode)(-1)");
    }
}
