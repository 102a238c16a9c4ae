//! Spells the types in signatures: as C# does, and as documentation IDs do.

use crate::metadata::{Metadata, Row, TypeName, take_string};
use dotscope::metadata::signatures::{SignatureParameter, TypeSignature as Type};
use dotscope::metadata::tables::{TableId, TypeSpecRaw};
use dotscope::metadata::token::Token;

/// The `Nullable` flag that C# writes as `?`.
pub const ANNOTATED: u8 = 2;

/// What the types in one declaration are read against.
#[derive(Clone)]
pub struct Context<'a> {
    pub metadata: &'a Metadata<'a>,
    pub type_parameters: Vec<&'a str>,
    pub method_parameters: Vec<&'a str>,
    /// The nullability of types that say nothing of their own.
    pub nullable: u8,
}

/// What attributes add to a type, in the order that its parts are visited.
struct Annotations<'a> {
    nullable: &'a [u8],
    otherwise: u8,
    tuple_names: std::vec::IntoIter<Option<String>>,
}

impl Annotations<'_> {
    fn mark(&mut self) -> &'static str {
        if self
            .nullable
            .split_off_first()
            .copied()
            .unwrap_or(self.otherwise)
            == ANNOTATED
        {
            "?"
        } else {
            ""
        }
    }
}

/// A built-in type's name in `System`, and its C# keyword.
fn built_in(of: &Type) -> Option<(&'static str, &'static str)> {
    Some(match of {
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
    })
}

pub fn row_of(token: Token) -> Row {
    (
        if token.table() == TableId::TypeDef as u8 {
            TableId::TypeDef
        } else {
            TableId::TypeRef
        },
        token.row(),
    )
}

/// A name with type arguments shared out among its levels, as in `Dictionary<K, V>.KeyCollection`.
pub fn applied(
    name: &TypeName,
    mut arguments: &[String],
    [open, comma, close]: [&str; 3],
) -> String {
    let part = |part: &String| {
        let (name, arity) = part
            .split_once('`')
            .map_or((part.as_str(), 0), |(name, arity)| {
                (name, arity.parse().unwrap_or(0))
            });
        match arguments.split_off(..arity) {
            Some(own @ [_, ..]) => format!("{name}{open}{}{close}", own.join(comma)),
            _ => name.into(),
        }
    };
    name.parts.iter().map(part).collect::<Vec<_>>().join(".")
}

pub const CSHARP: [&str; 3] = ["<", ", ", ">"];

impl Context<'_> {
    /// The type that a table's cell names.
    pub fn at(&self, (table, number): Row) -> Type {
        match table {
            TableId::TypeSpec => {
                let spec = self
                    .metadata
                    .get::<TypeSpecRaw>(number)
                    .and_then(|spec| crate::signature::of_type(self.metadata.blob(spec.signature)));
                spec.unwrap_or_default()
            }
            _ => Type::Class(Token::new((table as u32) << 24 | number)),
        }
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

    pub fn doc_id(&self, of: &Type) -> String {
        match of {
            Type::Class(token) | Type::ValueType(token) => {
                self.metadata.type_name(row_of(*token)).id()
            }
            Type::GenericInst(base, arguments) => {
                let (Type::Class(token) | Type::ValueType(token)) = **base else {
                    return String::new();
                };
                let (name, arguments) = (
                    self.metadata.type_name(row_of(token)),
                    arguments
                        .iter()
                        .map(|argument| self.doc_id(argument))
                        .collect::<Vec<_>>(),
                );
                TypeName {
                    parts: vec![applied(&name, &arguments, ["{", ",", "}"])],
                    ..name
                }
                .id()
            }
            Type::GenericParamType(number) => format!("`{number}"),
            Type::GenericParamMethod(number) => format!("``{number}"),
            Type::SzArray(array) => self.doc_id(&array.base) + "[]",
            Type::Array(array) => {
                format!(
                    "{}[{}]",
                    self.doc_id(&array.base),
                    vec!["0:"; array.rank.min(32) as usize].join(",")
                )
            }
            Type::Ptr(pointer) => self.doc_id(&pointer.base) + "*",
            other => built_in(other).map_or(String::new(), |(name, _)| format!("System.{name}")),
        }
    }

    pub fn doc_id_list(&self, parameters: &[SignatureParameter]) -> String {
        let ids: Vec<_> = parameters
            .iter()
            .map(|parameter| self.doc_id(&parameter.base) + if parameter.by_ref { "@" } else { "" })
            .collect();
        if ids.is_empty() {
            String::new()
        } else {
            format!("({})", ids.join(","))
        }
    }

    /// A type as C# writes it, with what the attributes of `owner` say of it.
    pub fn csharp(&self, of: &Type, owner: Option<Row>) -> String {
        let attribute = |name| self.metadata.attribute(owner?, name);
        // The attribute has one flag for all parts, or a count and then a flag for each.
        let (nullable, otherwise) = match attribute("Nullable") {
            Some([flag, _, _]) => (&[][..], *flag),
            Some([_, _, _, _, flags @ .., _, _]) => (flags, 0),
            _ => (&[][..], self.nullable),
        };
        let mut names = Vec::new();
        if let Some((count, mut rest)) =
            attribute("TupleElementNames").and_then(<[u8]>::split_first_chunk)
        {
            names.extend((0..u32::from_le_bytes(*count).min(256)).map(|_| take_string(&mut rest)));
        }
        let text = self.spell(
            of,
            &mut Annotations {
                nullable,
                otherwise,
                tuple_names: names.into_iter(),
            },
        );
        if matches!(of, Type::Object) && attribute("Dynamic").is_some() {
            text.replace("object", "dynamic")
        } else {
            text
        }
    }

    fn spell(&self, of: &Type, notes: &mut Annotations) -> String {
        let named = |token: &Token| match self.metadata.type_name(row_of(*token)) {
            name if name.namespace == "System" && name.parts == ["Decimal"] => "decimal".into(),
            name => applied(&name, &[], CSHARP),
        };
        let parameter =
            |names: &[&str], number: &u32| names.get(*number as usize).unwrap_or(&"T").to_string();
        match of {
            Type::ValueType(token) => named(token),
            Type::Class(token) => named(token) + notes.mark(),
            Type::String => format!("string{}", notes.mark()),
            Type::Object => format!("object{}", notes.mark()),
            Type::GenericParamType(number) => {
                parameter(&self.type_parameters, number) + notes.mark()
            }
            Type::GenericParamMethod(number) => {
                parameter(&self.method_parameters, number) + notes.mark()
            }
            Type::SzArray(_) | Type::Array(_) => self.array(of, notes),
            Type::Ptr(pointer) => {
                notes.mark();
                self.spell(&pointer.base, notes) + "*"
            }
            Type::FnPtr(method) => {
                notes.mark();
                let mut types: Vec<_> = [&method.return_type]
                    .into_iter()
                    .chain(&method.params)
                    .map(|part| self.spell(&part.base, notes))
                    .collect();
                types.rotate_left(1);
                format!(
                    "delegate*{}<{}>",
                    if method.default { "" } else { " unmanaged" },
                    types.join(", ")
                )
            }
            Type::GenericInst(base, arguments) => self.generic(base, arguments, notes),
            other => built_in(other)
                .map_or("object", |(_, keyword)| keyword)
                .into(),
        }
    }

    /// C# writes the outer array's brackets first, until a `?` starts a new run of them.
    fn array(&self, mut of: &Type, notes: &mut Annotations) -> String {
        let mut runs = Vec::<String>::new();
        loop {
            let (base, rank) = match of {
                Type::SzArray(array) => (&array.base, 1),
                Type::Array(array) => (&array.base, array.rank.clamp(1, 32) as usize),
                _ => return self.spell(of, notes) + &runs.into_iter().rev().collect::<String>(),
            };
            let (mark, brackets) = (notes.mark(), format!("[{}]", ",".repeat(rank - 1)));
            match runs.last_mut().filter(|_| mark.is_empty()) {
                Some(run) => run.insert_str(run.trim_end_matches('?').len(), &brackets),
                None => runs.push(brackets + mark),
            }
            of = base;
        }
    }

    fn generic(&self, base: &Type, arguments: &[Type], notes: &mut Annotations) -> String {
        let (Type::Class(token) | Type::ValueType(token)) = base else {
            return "object".into();
        };
        let name = self.metadata.type_name(row_of(*token));
        if let ("System.Nullable`1", [argument]) = (name.id().as_str(), arguments) {
            return self.spell(argument, notes).trim_end_matches('?').to_owned() + "?";
        }
        let mark = Some(notes.mark())
            .filter(|_| matches!(base, Type::Class(_)))
            .unwrap_or_default();
        let is_tuple =
            name.id().starts_with("System.ValueTuple`") && (2..8).contains(&arguments.len());
        let labels: Vec<_> = notes
            .tuple_names
            .by_ref()
            .take(if is_tuple { arguments.len() } else { 0 })
            .collect();
        let labelled = |(at, argument)| {
            self.spell(argument, notes)
                + &labels
                    .get(at)
                    .and_then(Option::as_ref)
                    .map_or(String::new(), |label| format!(" {label}"))
        };
        let arguments: Vec<_> = arguments.iter().enumerate().map(labelled).collect();
        if is_tuple {
            format!("({})", arguments.join(", "))
        } else {
            applied(&name, &arguments, CSHARP) + mark
        }
    }
}
