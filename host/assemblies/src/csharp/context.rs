//! What the types in one declaration are read against, and their names in documentation IDs.
//!
//! ```text
//! void Add<U>(ref List<T> items, U[,] grid)
//! (System.Collections.Generic.List{`0}@,``0[0:,0:])
//! ```

use crate::metadata::ecma::TOKEN_ROW_BITS;
use crate::metadata::{Metadata, Row, TypeName, signature};
use dotscope::metadata::signatures::{SignatureParameter, TypeSignature as Type};
use dotscope::metadata::tables::{TableId, TypeSpecRaw};
use dotscope::metadata::token::Token;

/// The most dimensions that .NET allows an array.
pub const MAX_RANK: u32 = 32;

/// The assembly, and the generic parameters and nullability that are in scope.
#[derive(Clone)]
pub struct Context<'a> {
    pub metadata: &'a Metadata<'a>,
    pub type_parameters: Vec<&'a str>,
    pub method_parameters: Vec<&'a str>,
    /// The nullability of types that say nothing of their own.
    pub nullable: u8,
}

/// A type that signatures give by a code of its own.
pub struct BuiltIn {
    /// Its name in the namespace `System`.
    name: &'static str,
    pub keyword: &'static str,
}

pub fn built_in(of: &Type) -> Option<BuiltIn> {
    let (name, keyword) = match of {
        Type::Void => ("Void", "void"),
        Type::Boolean => ("Boolean", "bool"),
        Type::Char => ("Char", "char"),
        Type::I1 => ("SByte", "sbyte"),
        Type::U1 => ("Byte", "byte"),
        Type::I2 => ("Int16", "short"),
        Type::U2 => ("UInt16", "ushort"),
        Type::I4 => ("Int32", "int"),
        Type::U4 => ("UInt32", "uint"),
        Type::I8 => ("Int64", "long"),
        Type::U8 => ("UInt64", "ulong"),
        Type::R4 => ("Single", "float"),
        Type::R8 => ("Double", "double"),
        Type::I => ("IntPtr", "nint"),
        Type::U => ("UIntPtr", "nuint"),
        Type::String => ("String", "string"),
        Type::Object => ("Object", "object"),
        Type::TypedByRef => ("TypedReference", "TypedReference"),
        _ => return None,
    };
    Some(BuiltIn { name, keyword })
}

impl Context<'_> {
    /// The type that a table's cell names.
    pub fn type_at(&self, row: Row) -> Type {
        if row.table != TableId::TypeSpec {
            let token = ((row.table as u32) << TOKEN_ROW_BITS) | row.number;
            return Type::Class(Token::new(token));
        }
        let Some(specification) = self.metadata.get::<TypeSpecRaw>(row.number) else {
            return Type::Unknown;
        };
        signature::of_type(self.metadata.blob(specification.signature)).unwrap_or_default()
    }

    /// The name of a type that a signature refers to.
    pub fn name_of(&self, token: Token) -> TypeName {
        self.metadata.type_name(Row::of_type(token))
    }

    /// A type's definition, which is what extension methods and base types are matched by.
    pub fn definition(&self, of: &Type) -> String {
        match of {
            Type::GenericInst(base, _) => self.definition(base),
            Type::SzArray(_) | Type::Array(_) => "System.Array".into(),
            Type::GenericParamType(_) | Type::GenericParamMethod(_) => "System.Object".into(),
            _ => self.doc_id(of),
        }
    }

    /// A type as a documentation ID writes it.
    pub fn doc_id(&self, of: &Type) -> String {
        match of {
            Type::Class(token) | Type::ValueType(token) => self.name_of(*token).id(),
            Type::GenericInst(base, arguments) => {
                let (Type::Class(token) | Type::ValueType(token)) = **base else {
                    return String::new();
                };
                let arguments: Vec<_> = arguments.iter().map(|of| self.doc_id(of)).collect();
                self.name_of(token).doc_id(&arguments)
            }
            Type::GenericParamType(number) => format!("`{number}"),
            Type::GenericParamMethod(number) => format!("``{number}"),
            Type::SzArray(array) => self.doc_id(&array.base) + "[]",
            Type::Array(array) => {
                let dimensions = vec!["0:"; array.rank.min(MAX_RANK) as usize];
                format!("{}[{}]", self.doc_id(&array.base), dimensions.join(","))
            }
            Type::Ptr(pointer) => self.doc_id(&pointer.base) + "*",
            _ => match built_in(of) {
                Some(found) => format!("System.{}", found.name),
                None => String::new(),
            },
        }
    }

    /// The parameter list of a documentation ID, which has no brackets when it is empty.
    pub fn doc_id_list(&self, parameters: &[SignatureParameter]) -> String {
        if parameters.is_empty() {
            return String::new();
        }
        let mut ids = Vec::new();
        for parameter in parameters {
            let mut id = self.doc_id(&parameter.base);
            if parameter.by_ref {
                id.push('@');
            }
            ids.push(id);
        }
        format!("({})", ids.join(","))
    }
}
