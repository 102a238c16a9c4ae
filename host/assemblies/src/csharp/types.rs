//! Spells a type as C# does.
//!
//! A signature knows nothing of nullable references, tuple names or `dynamic`. Attributes add those, as
//! lists that follow the order in which a type's parts are visited:
//!
//! ```text
//! List<string[]> with the nullability flags 1, 2, 1    List<string[]?>
//! ```

use super::context::{Context, MAX_RANK, built_in};
use crate::metadata::Row;
use crate::metadata::attribute::{self, nullability};
use dotscope::metadata::signatures::{SignatureMethod, TypeSignature as Type};
use dotscope::metadata::token::Token;
use std::ops::RangeInclusive;

/// C# has no tuple syntax for one element, and the eighth argument of a `ValueTuple` is another tuple.
const TUPLE_LENGTHS: RangeInclusive<usize> = 2..=7;

/// A type as C# writes it, with what the attributes of `owner` say of it.
pub fn spell(context: &Context, of: &Type, owner: Option<Row>) -> String {
    let arguments_of = |name: &str| context.metadata.attribute(owner?, name);
    let tuple_names = attribute::tuple_names(arguments_of("TupleElementNames").unwrap_or_default());
    let mut speller = Speller {
        context,
        flags: &[],
        default_flag: context.nullable,
        tuple_names: tuple_names.into_iter(),
        dynamic: dynamic_objects(of, arguments_of("Dynamic")).into_iter(),
    };
    // The attribute has one flag for all parts, or a count of four bytes and then a flag for each.
    match arguments_of("Nullable") {
        Some([flag, _, _]) => speller.default_flag = *flag,
        Some([_, _, _, _, flags @ .., _, _]) => {
            speller.flags = flags;
            speller.default_flag = nullability::OBLIVIOUS;
        }
        _ => {}
    }

    speller.spell(of)
}

/// For each `object` in a type, whether the arguments of its `DynamicAttribute` make it `dynamic`.
fn dynamic_objects(of: &Type, arguments: Option<&[u8]>) -> Vec<bool> {
    // The attribute has no argument if the whole type is `dynamic`, and otherwise a flag for each part.
    let flags = match arguments {
        None => return Vec::new(),
        Some([_, _, _, _, flags @ .., _, _]) => flags,
        Some(_) => return vec![true],
    };
    let mut is_object = Vec::new();
    list_parts(of, &mut is_object);
    // `ref` and custom modifiers have flags too, which come first.
    let flags = &flags[flags.len().saturating_sub(is_object.len())..];
    let parts = is_object.into_iter().zip(flags);
    let objects = parts.filter(|(is_object, _)| *is_object);
    objects.map(|(_, flag)| *flag != 0).collect()
}

/// Notes whether each part of a type is `object`, from the outside in.
fn list_parts(of: &Type, is_object: &mut Vec<bool>) {
    is_object.push(matches!(of, Type::Object));
    match of {
        Type::SzArray(array) => list_parts(&array.base, is_object),
        Type::Array(array) => list_parts(&array.base, is_object),
        Type::Ptr(pointer) => list_parts(&pointer.base, is_object),
        Type::GenericInst(_, arguments) => {
            for argument in arguments {
                list_parts(argument, is_object);
            }
        }
        Type::FnPtr(method) => {
            list_parts(&method.return_type.base, is_object);
            for parameter in &method.params {
                list_parts(&parameter.base, is_object);
            }
        }
        _ => {}
    }
}

/// Visits the parts of one type, and uses up what the attributes say as it goes.
struct Speller<'c, 'a> {
    context: &'c Context<'a>,
    /// The nullability of the parts that are yet to be visited.
    flags: &'a [u8],
    /// The nullability of every part once `flags` has run out.
    default_flag: u8,
    tuple_names: std::vec::IntoIter<Option<String>>,
    /// Whether each `object` that is yet to be visited is `dynamic`.
    dynamic: std::vec::IntoIter<bool>,
}

impl Speller<'_, '_> {
    /// Uses up one nullability flag, and returns `?` if it calls for that.
    fn take_suffix(&mut self) -> &'static str {
        let flag = self.flags.split_off_first().copied();
        match flag.unwrap_or(self.default_flag) {
            nullability::ANNOTATED => "?",
            _ => "",
        }
    }

    fn spell(&mut self, of: &Type) -> String {
        match of {
            Type::ValueType(token) => self.named(*token),
            Type::Class(token) => self.named(*token) + self.take_suffix(),
            Type::String => format!("string{}", self.take_suffix()),
            Type::Object => match self.dynamic.next() {
                Some(true) => format!("dynamic{}", self.take_suffix()),
                _ => format!("object{}", self.take_suffix()),
            },
            Type::GenericParamType(number) => {
                generic_name(&self.context.type_parameters, *number) + self.take_suffix()
            }
            Type::GenericParamMethod(number) => {
                generic_name(&self.context.method_parameters, *number) + self.take_suffix()
            }
            Type::SzArray(_) | Type::Array(_) => self.array(of),
            Type::Ptr(pointer) => {
                // A pointer has a flag, though it cannot be nullable.
                self.take_suffix();
                self.spell(&pointer.base) + "*"
            }
            Type::FnPtr(method) => self.function_pointer(method),
            Type::GenericInst(base, arguments) => self.generic(base, arguments),
            _ => built_in(of).map_or("object", |found| found.keyword).into(),
        }
    }

    fn named(&self, token: Token) -> String {
        let name = self.context.name_of(token);
        if name.namespace == "System" && name.parts == ["Decimal"] {
            return "decimal".into();
        }
        name.csharp(&[])
    }

    fn function_pointer(&mut self, method: &SignatureMethod) -> String {
        self.take_suffix();
        // The return type's flags come first, though C# writes it last.
        let returns = self.spell(&method.return_type.base);
        let mut types = Vec::new();
        for parameter in &method.params {
            types.push(self.spell(&parameter.base));
        }
        types.push(returns);
        let convention = if method.default { "" } else { " unmanaged" };
        format!("delegate*{convention}<{}>", types.join(", "))
    }

    /// C# writes the outer array's brackets first, until a `?` starts a new run of them.
    fn array(&mut self, mut of: &Type) -> String {
        let mut runs = Vec::<String>::new();
        loop {
            let (element, rank) = match of {
                Type::SzArray(array) => (&array.base, 1),
                Type::Array(array) => (&array.base, array.rank.clamp(1, MAX_RANK) as usize),
                _ => break,
            };
            let suffix = self.take_suffix();
            let brackets = format!("[{}]", ",".repeat(rank - 1));
            match runs.last_mut() {
                Some(run) if suffix.is_empty() => {
                    let before_suffix = run.trim_end_matches('?').len();
                    run.insert_str(before_suffix, &brackets);
                }
                _ => runs.push(brackets + suffix),
            }
            of = element;
        }
        runs.reverse();
        self.spell(of) + &runs.concat()
    }

    fn generic(&mut self, base: &Type, arguments: &[Type]) -> String {
        let (Type::Class(token) | Type::ValueType(token)) = base else {
            return "object".into();
        };
        let name = self.context.name_of(*token);
        let id = name.id();
        if id == "System.Nullable`1"
            && let [argument] = arguments
        {
            return format!("{}?", self.spell(argument).trim_end_matches('?'));
        }

        // A generic value type has a flag too, which means nothing.
        let suffix = self.take_suffix();
        if id.starts_with("System.ValueTuple`") && TUPLE_LENGTHS.contains(&arguments.len()) {
            return self.tuple(arguments);
        }
        let mut spelled = Vec::new();
        for argument in arguments {
            spelled.push(self.spell(argument));
        }
        match base {
            Type::Class(_) => name.csharp(&spelled) + suffix,
            _ => name.csharp(&spelled),
        }
    }

    fn tuple(&mut self, elements: &[Type]) -> String {
        // All of a tuple's names come before those of the tuples inside it.
        let names: Vec<_> = self.tuple_names.by_ref().take(elements.len()).collect();
        let mut spelled = Vec::new();
        for (position, element) in elements.iter().enumerate() {
            let element = self.spell(element);
            spelled.push(match names.get(position) {
                Some(Some(name)) => format!("{element} {name}"),
                _ => element,
            });
        }
        format!("({})", spelled.join(", "))
    }
}

fn generic_name(names: &[&str], number: u32) -> String {
    let name = names.get(number as usize).copied();
    name.unwrap_or("T").into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture;
    use crate::metadata::ecma::element_type::*;
    use crate::metadata::{self, Metadata, signature};

    /// How C# and a documentation ID write the type in a blob, given its nullability flags.
    fn spellings(blob: &[u8], flags: &'static [u8]) -> [String; 2] {
        let view = metadata::open(fixture::ASSEMBLY.to_vec()).unwrap();
        let metadata = Metadata::new(&view).unwrap();
        let context = Context {
            metadata: &metadata,
            type_parameters: vec!["TKey"],
            method_parameters: vec!["TResult"],
            nullable: nullability::OBLIVIOUS,
        };
        let mut speller = Speller {
            context: &context,
            flags,
            default_flag: nullability::OBLIVIOUS,
            tuple_names: Vec::new().into_iter(),
            dynamic: Vec::new().into_iter(),
        };
        let of = signature::of_type(blob).unwrap();
        [speller.spell(&of), context.doc_id(&of)]
    }

    #[test]
    fn types_are_spelled_for_csharp_and_for_documentation_ids() {
        let cases: [(&[u8], &str, &str); 8] = [
            (&[I4], "int", "System.Int32"),
            (&[U], "nuint", "System.UIntPtr"),
            (&[PTR, VOID], "void*", "System.Void*"),
            (&[VAR, 0], "TKey", "`0"),
            (&[MVAR, 0], "TResult", "``0"),
            (&[MVAR, 7], "T", "``7"),
            (
                &[SZARRAY, ARRAY, U1, 2, 0, 0],
                "byte[][,]",
                "System.Byte[0:,0:][]",
            ),
            (&[FNPTR, 0, 1, VOID, I4], "delegate*<int, void>", ""),
        ];
        for (blob, csharp, doc_id) in cases {
            assert_eq!(spellings(blob, &[]), [csharp, doc_id]);
        }
    }

    #[test]
    fn nullability_flags_go_from_the_outside_in() {
        let jagged = [SZARRAY, ARRAY, STRING, 2, 0, 0];
        let cases: [(&[u8], &str); 4] = [
            (&[1, 1, 1], "string[][,]"),
            (&[2, 1, 1], "string[][,]?"),
            (&[1, 2, 1], "string[,]?[]"),
            (&[1, 1, 2], "string?[][,]"),
        ];
        for (flags, csharp) in cases {
            assert_eq!(spellings(&jagged, flags)[0], csharp);
        }
    }
}
