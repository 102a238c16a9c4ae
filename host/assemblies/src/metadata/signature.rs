//! Decodes signature blobs (ECMA-335 II.23.2) into `dotscope`'s types. Its own decoder loses its place
//! after a multi-dimensional array, and would misreport every parameter that follows one.
//!
//! ```text
//! 20 02 01 0e 1d 08    an instance method, two parameters, void, string, int[]
//! ```

use super::ecma::{calling_convention, element_type};
use dotscope::Parser;
use dotscope::metadata::signatures::{
    CustomModifier, SignatureArray, SignatureMethod, SignatureParameter, SignaturePointer,
    SignatureSzArray, TypeSignature as Type,
};

/// This bounds the recursion that a damaged blob can cause.
const MAX_NESTING: u8 = 32;

/// The return type and parameters of a method; `None` if the blob is damaged.
pub fn method(blob: &[u8]) -> Option<SignatureMethod> {
    read_method(&mut Parser::new(blob), 0)
}

/// The type of a field, which follows a byte that marks the blob as a field's.
pub fn field(blob: &[u8]) -> Option<Type> {
    of_type(blob.get(1..)?)
}

/// The type in a blob that holds nothing else.
pub fn of_type(blob: &[u8]) -> Option<Type> {
    read_type(&mut Parser::new(blob), 0)
}

fn read_number(parser: &mut Parser) -> Option<u32> {
    parser.read_compressed_uint().ok()
}

fn read_method(parser: &mut Parser, depth: u8) -> Option<SignatureMethod> {
    let convention = parser.read_le::<u8>().ok()?;
    if convention & calling_convention::GENERIC != 0 {
        // This is the count of type parameters, which the `GenericParam` table also gives.
        read_number(parser)?;
    }
    let count = read_number(parser)?;
    let return_type = read_parameter(parser, depth)?;
    let mut params = Vec::new();
    for _ in 0..count {
        params.push(read_parameter(parser, depth)?);
    }
    Some(SignatureMethod {
        default: convention & calling_convention::KIND_MASK == calling_convention::DEFAULT,
        return_type,
        params,
        ..SignatureMethod::default()
    })
}

/// Reads a type, with the modifiers that come before it.
fn read_parameter(parser: &mut Parser, depth: u8) -> Option<SignatureParameter> {
    let mut parameter = SignatureParameter::default();
    loop {
        let code = parser.read_le::<u8>().ok()?;
        match code {
            element_type::BYREF => parameter.by_ref = true,
            element_type::CMOD_REQD | element_type::CMOD_OPT => {
                parameter.modifiers.push(CustomModifier {
                    is_required: code == element_type::CMOD_REQD,
                    modifier_type: parser.read_compressed_token().ok()?,
                });
            }
            _ => {
                parameter.base = read_after_code(code, parser, depth + 1)?;
                return Some(parameter);
            }
        }
    }
}

/// Reads a type, and drops its modifiers.
fn read_type(parser: &mut Parser, depth: u8) -> Option<Type> {
    Some(read_parameter(parser, depth)?.base)
}

fn read_after_code(code: u8, parser: &mut Parser, depth: u8) -> Option<Type> {
    if depth > MAX_NESTING {
        return None;
    }
    Some(match code {
        element_type::VOID => Type::Void,
        element_type::BOOLEAN => Type::Boolean,
        element_type::CHAR => Type::Char,
        element_type::I1 => Type::I1,
        element_type::U1 => Type::U1,
        element_type::I2 => Type::I2,
        element_type::U2 => Type::U2,
        element_type::I4 => Type::I4,
        element_type::U4 => Type::U4,
        element_type::I8 => Type::I8,
        element_type::U8 => Type::U8,
        element_type::R4 => Type::R4,
        element_type::R8 => Type::R8,
        element_type::I => Type::I,
        element_type::U => Type::U,
        element_type::STRING => Type::String,
        element_type::OBJECT => Type::Object,
        element_type::TYPEDBYREF => Type::TypedByRef,
        element_type::VALUETYPE => Type::ValueType(parser.read_compressed_token().ok()?),
        element_type::CLASS => Type::Class(parser.read_compressed_token().ok()?),
        element_type::VAR => Type::GenericParamType(read_number(parser)?),
        element_type::MVAR => Type::GenericParamMethod(read_number(parser)?),
        element_type::PTR => Type::Ptr(SignaturePointer {
            base: Box::new(read_type(parser, depth)?),
            modifiers: Vec::new(),
        }),
        element_type::SZARRAY => Type::SzArray(SignatureSzArray {
            base: Box::new(read_type(parser, depth)?),
            modifiers: Vec::new(),
        }),
        element_type::ARRAY => read_array(parser, depth)?,
        element_type::GENERICINST => read_generic_instance(parser, depth)?,
        element_type::FNPTR => Type::FnPtr(read_method(parser, depth)?.into()),
        _ => return None,
    })
}

fn read_array(parser: &mut Parser, depth: u8) -> Option<Type> {
    let base = Box::new(read_type(parser, depth)?);
    let rank = read_number(parser)?;
    // Its sizes and then its lower bounds follow, neither of which C# can say.
    skip_counted_numbers(parser)?;
    skip_counted_numbers(parser)?;
    Some(Type::Array(SignatureArray {
        base,
        rank,
        dimensions: Vec::new(),
    }))
}

fn skip_counted_numbers(parser: &mut Parser) -> Option<()> {
    let count = read_number(parser)?;
    for _ in 0..count {
        read_number(parser)?;
    }
    Some(())
}

fn read_generic_instance(parser: &mut Parser, depth: u8) -> Option<Type> {
    let definition = Box::new(read_type(parser, depth)?);
    let count = read_number(parser)?;
    let mut arguments = Vec::new();
    for _ in 0..count {
        arguments.push(read_type(parser, depth)?);
    }
    Some(Type::GenericInst(definition, arguments))
}

#[cfg(test)]
mod tests {
    use super::element_type::{ARRAY, BYREF, CMOD_REQD, I4, MVAR, STRING, SZARRAY, VOID};
    use super::*;

    #[test]
    fn a_parameter_after_a_multi_dimensional_array_is_read() {
        let blob = [0, 2, VOID, ARRAY, I4, 2, 0, 2, 0, 0, STRING];
        let params = method(&blob).unwrap().params;
        assert!(matches!(&params[0].base, Type::Array(array) if array.rank == 2));
        assert_eq!(params[1].base, Type::String);
    }

    #[test]
    fn a_generic_method_keeps_its_modifiers_and_references() {
        let generic = calling_convention::GENERIC;
        let signature = method(&[generic, 1, 1, CMOD_REQD, 5, VOID, BYREF, MVAR, 0]).unwrap();
        assert!(signature.return_type.modifiers[0].is_required);
        assert!(signature.params[0].by_ref);
        assert_eq!(signature.params[0].base, Type::GenericParamMethod(0));
    }

    #[test]
    fn damaged_blobs_are_refused() {
        let blobs: [&[u8]; 4] = [&[], &[0, 1, VOID], &[0, 0, SZARRAY], &[0, 0, 0x7f]];
        for blob in blobs {
            assert!(method(blob).is_none(), "{blob:?}");
        }
    }

    #[test]
    fn nesting_is_bounded() {
        for (arrays, is_read) in [(MAX_NESTING - 1, true), (MAX_NESTING, false)] {
            let mut blob = vec![SZARRAY; usize::from(arrays)];
            blob.push(I4);
            assert_eq!(of_type(&blob).is_some(), is_read);
        }
    }
}
