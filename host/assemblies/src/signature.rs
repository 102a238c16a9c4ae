//! Decodes signature blobs (ECMA-335 II.23.2) into `dotscope`'s types. Its own decoder loses its place
//! after a multi-dimensional array, and would misreport every parameter that follows one.

use dotscope::Parser;
use dotscope::metadata::signatures::*;

const MAX_NESTING: u8 = 32;

pub fn method(blob: &[u8]) -> Option<SignatureMethod> {
    read_method(&mut Parser::new(blob), 0)
}

pub fn field(blob: &[u8]) -> Option<TypeSignature> {
    of_type(blob.get(1..)?)
}

pub fn of_type(blob: &[u8]) -> Option<TypeSignature> {
    Some(read_parameter(&mut Parser::new(blob), 0)?.base)
}

fn read_method(parser: &mut Parser, depth: u8) -> Option<SignatureMethod> {
    let convention = parser.read_le::<u8>().ok()?;
    if convention & 0x10 != 0 {
        parser.read_compressed_uint().ok()?;
    }
    let (count, return_type) = (
        parser.read_compressed_uint().ok()?,
        read_parameter(parser, depth)?,
    );
    let params = (0..count)
        .map(|_| read_parameter(parser, depth))
        .collect::<Option<_>>()?;
    Some(SignatureMethod {
        default: convention & 0x0f == 0,
        return_type,
        params,
        ..SignatureMethod::default()
    })
}

fn read_parameter(parser: &mut Parser, depth: u8) -> Option<SignatureParameter> {
    let mut parameter = SignatureParameter::default();
    loop {
        match parser.read_le::<u8>().ok()? {
            0x10 => parameter.by_ref = true,
            code @ (0x1f | 0x20) => {
                parameter.modifiers.push(CustomModifier {
                    is_required: code == 0x1f,
                    modifier_type: parser.read_compressed_token().ok()?,
                });
            }
            code => {
                return Some(SignatureParameter {
                    base: read_type(code, parser, depth)?,
                    ..parameter
                });
            }
        }
    }
}

fn read_type(code: u8, parser: &mut Parser, depth: u8) -> Option<TypeSignature> {
    use TypeSignature::*;
    let depth = Some(depth + 1).filter(|depth| *depth <= MAX_NESTING)?;
    let inner = |parser: &mut Parser| Some(Box::new(read_parameter(parser, depth)?.base));
    let number = |parser: &mut Parser| parser.read_compressed_uint().ok();
    Some(match code {
        0x01..=0x0e => [
            Void, Boolean, Char, I1, U1, I2, U2, I4, U4, I8, U8, R4, R8, String,
        ][usize::from(code) - 1]
            .clone(),
        0x0f => Ptr(SignaturePointer {
            base: inner(parser)?,
            modifiers: Vec::new(),
        }),
        0x11 => ValueType(parser.read_compressed_token().ok()?),
        0x12 => Class(parser.read_compressed_token().ok()?),
        0x13 => GenericParamType(number(parser)?),
        0x14 => {
            let (base, rank) = (inner(parser)?, number(parser)?);
            // Its sizes and then its lower bounds, neither of which C# can say.
            for _ in 0..2 {
                (0..number(parser)?).try_for_each(|_| number(parser).map(drop))?;
            }
            Array(SignatureArray {
                base,
                rank,
                dimensions: Vec::new(),
            })
        }
        0x15 => GenericInst(
            inner(parser)?,
            (0..number(parser)?)
                .map(|_| Some(*inner(parser)?))
                .collect::<Option<_>>()?,
        ),
        0x16 => TypedByRef,
        0x18 => I,
        0x19 => U,
        0x1b => FnPtr(read_method(parser, depth)?.into()),
        0x1c => Object,
        0x1d => SzArray(SignatureSzArray {
            base: inner(parser)?,
            modifiers: Vec::new(),
        }),
        0x1e => GenericParamMethod(number(parser)?),
        _ => return None,
    })
}
