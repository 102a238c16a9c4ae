//! Declares a type without its members: `public sealed class Bag<T> : IEnumerable<T> where T : class`.

use super::member::Owner;
use super::modifiers::{Access, when, words};
use crate::csharp::{Context, constraints, parameters, types};
use crate::metadata::attribute::nullability;
use crate::metadata::ecma::{NULL_ROW, field_flags, generic_flags, type_flags};
use crate::metadata::{Metadata, Row, TypeName, signature};
use dotscope::metadata::signatures::TypeSignature as Type;
use dotscope::metadata::tables::{TableId, TypeDefRaw};
use index::format::api::{ApiKind, Head};

/// A declared type.
pub struct TypeHeader<'a> {
    pub owner: Owner<'a>,
    pub signature: String,
    /// The definitions of its base class and its interfaces.
    pub bases: Vec<String>,
    /// The type arguments of each of those, as documentation IDs write them.
    pub base_arguments: Vec<Vec<String>>,
}

/// A base class or an interface.
struct Supertype {
    of: Type,
    definition: String,
    /// The row whose attributes say which of its parts are nullable.
    annotated_at: Row,
}

/// `None` for a type that other assemblies cannot name.
pub fn declare<'a>(metadata: &'a Metadata<'a>, definition: &TypeDefRaw) -> Option<TypeHeader<'a>> {
    let row = type_row(definition.rid);
    let access = Access::of_type(definition.flags)?;
    let nesting = metadata.nesting(definition.rid);
    let name = metadata.type_name(row);
    let is_generated = name.id().contains('<');
    if is_generated || !is_visible(metadata, definition.rid) {
        return None;
    }

    let nullable = nesting
        .iter()
        .find_map(|&number| metadata.attribute_byte(type_row(number), "NullableContext"));
    let context = Context {
        metadata,
        type_parameters: metadata.generic_names(row),
        method_parameters: Vec::new(),
        nullable: nullable.unwrap_or(nullability::OBLIVIOUS),
    };
    let base = base_class(&context, definition);
    let kind = kind_of(definition.flags, &name, base.as_ref());
    let mut supertypes = Vec::from_iter(base);
    supertypes.extend(interfaces(&context, definition));

    let declarator = declarator(metadata, row, &name);
    let constraints = own_constraints(&context, row, nesting.get(1).copied());
    let signature = if kind == ApiKind::Delegate {
        let declarator = delegate_declarator(&context, row, &declarator);
        words([access.keyword(), kind.name(), &declarator, &constraints])
    } else {
        let after_colon = match kind {
            ApiKind::Enum => underlying_type(&context, row).unwrap_or_default(),
            _ => base_list(&context, &supertypes),
        };
        words([
            when(metadata.has_attribute(row, "Flags"), "[Flags]"),
            access.keyword(),
            &modifiers(metadata, definition, kind),
            kind.name(),
            &declarator,
            when(!after_colon.is_empty(), ":"),
            &after_colon,
            &constraints,
        ])
    };

    let arguments_of = |base: &Supertype| type_arguments(&context, &base.of);
    let mut base_arguments: Vec<_> = supertypes.iter().map(arguments_of).collect();
    let mut bases: Vec<String> = supertypes.into_iter().map(|base| base.definition).collect();
    // An interface has no base class in metadata, yet it has the members of `object`.
    if kind == ApiKind::Interface {
        bases.push("System.Object".into());
        base_arguments.push(Vec::new());
    }
    let type_parameters: Vec<String> = context
        .type_parameters
        .iter()
        .map(|&name| name.into())
        .collect();
    let head = Head {
        id: name.id(),
        name: name.csharp(&type_parameters),
        namespace: name.namespace,
        kind,
        extends: Vec::new(),
    };
    Some(TypeHeader {
        owner: Owner { context, row, head },
        signature,
        bases,
        base_arguments,
    })
}

fn type_row(number: u32) -> Row {
    Row::new(TableId::TypeDef, number)
}

/// Whether other assemblies can see a type, and each type around it.
pub fn is_visible(metadata: &Metadata, number: u32) -> bool {
    metadata.nesting(number).into_iter().all(|level| {
        let definition = metadata.get::<TypeDefRaw>(level);
        definition.is_some_and(|definition| Access::of_type(definition.flags).is_some())
    })
}

/// Whether other assemblies can see a type and all of its type arguments.
fn can_be_named(metadata: &Metadata, of: &Type) -> bool {
    match of {
        Type::Class(token) | Type::ValueType(token) => {
            Row::of_type(*token).table != TableId::TypeDef || is_visible(metadata, token.row())
        }
        Type::GenericInst(base, arguments) => {
            can_be_named(metadata, base) && arguments.iter().all(|of| can_be_named(metadata, of))
        }
        Type::SzArray(array) => can_be_named(metadata, &array.base),
        _ => true,
    }
}

fn type_arguments(context: &Context, of: &Type) -> Vec<String> {
    match of {
        Type::GenericInst(_, arguments) => arguments.iter().map(|of| context.doc_id(of)).collect(),
        _ => Vec::new(),
    }
}

fn base_class(context: &Context, definition: &TypeDefRaw) -> Option<Supertype> {
    if definition.extends.row == NULL_ROW {
        return None;
    }
    let of = context.type_at(Row::at(&definition.extends));
    Some(Supertype {
        definition: context.definition(&of),
        of,
        annotated_at: type_row(definition.rid),
    })
}

/// The interfaces that a type implements, without those that are internal to its assembly.
fn interfaces(context: &Context, definition: &TypeDefRaw) -> Vec<Supertype> {
    let mut interfaces = Vec::new();
    for implementation in context.metadata.interfaces(definition.rid) {
        let of = context.type_at(Row::at(&implementation.interface));
        if !can_be_named(context.metadata, &of) {
            continue;
        }
        interfaces.push(Supertype {
            definition: context.definition(&of),
            of,
            annotated_at: Row::new(TableId::InterfaceImpl, implementation.rid),
        });
    }
    interfaces
}

/// Metadata has only interfaces and classes. The base class tells the other kinds apart.
fn kind_of(flags: u32, name: &TypeName, base: Option<&Supertype>) -> ApiKind {
    if flags & type_flags::INTERFACE != 0 {
        return ApiKind::Interface;
    }
    match base.map(|base| base.definition.as_str()) {
        Some("System.Enum") => ApiKind::Enum,
        Some("System.ValueType") if name.id() != "System.Enum" => ApiKind::Struct,
        Some("System.MulticastDelegate") => ApiKind::Delegate,
        _ => ApiKind::Class,
    }
}

fn modifiers(metadata: &Metadata, definition: &TypeDefRaw, kind: ApiKind) -> String {
    let is_abstract = definition.flags & type_flags::ABSTRACT != 0;
    let is_sealed = definition.flags & type_flags::SEALED != 0;
    let has = |name: &str| metadata.has_attribute(type_row(definition.rid), name);
    match kind {
        ApiKind::Class if is_abstract && is_sealed => "static".into(),
        ApiKind::Class if is_abstract => "abstract".into(),
        ApiKind::Class if is_sealed => "sealed".into(),
        _ => words([
            when(has("IsReadOnly"), "readonly"),
            when(has("IsByRefLike"), "ref"),
        ]),
    }
}

/// The innermost name, with its type parameters and their variance: `Func<in T, out TResult>`.
fn declarator(metadata: &Metadata, row: Row, name: &TypeName) -> String {
    let mut parameters = Vec::new();
    for generic in metadata.generics(row) {
        let variance = match generic.flags & generic_flags::VARIANCE_MASK {
            generic_flags::COVARIANT => "out",
            generic_flags::CONTRAVARIANT => "in",
            _ => "",
        };
        parameters.push(words([variance, metadata.text(generic.name)]));
    }
    let nested = name.csharp(&parameters);
    nested.rsplit('.').next().unwrap_or_default().into()
}

/// The `where` clauses, without those that a nested type repeats from the type around it.
fn own_constraints(context: &Context, row: Row, outer: Option<u32>) -> String {
    let metadata = context.metadata;
    let inherited = outer.map_or(0, |outer| metadata.generics(type_row(outer)).len());
    let own = metadata.generics(row).get(inherited..).unwrap_or_default();
    constraints::spell(context, own)
}

/// A delegate's name between the result and the parameters of its `Invoke` method.
fn delegate_declarator(context: &Context, row: Row, name: &str) -> String {
    let metadata = context.metadata;
    let methods = metadata.methods(row.number);
    let invoke = methods
        .iter()
        .find(|method| metadata.text(method.name) == "Invoke");
    match invoke.and_then(|invoke| parameters::spell(context, invoke)) {
        Some(invoke) => {
            let call = format!("{name}({})", invoke.parameters.join(", "));
            words([&invoke.returns, &call])
        }
        None => format!("{name}()"),
    }
}

/// The type of an enum's one instance field, unless that is the default, `int`.
fn underlying_type(context: &Context, row: Row) -> Option<String> {
    let fields = context.metadata.fields(row.number);
    let storage = fields
        .iter()
        .find(|field| field.flags & field_flags::STATIC == 0)?;
    match signature::field(context.metadata.blob(storage.signature))? {
        Type::I4 => None,
        other => Some(types::spell(context, &other, None)),
    }
}

fn base_list(context: &Context, supertypes: &[Supertype]) -> String {
    let mut names = Vec::new();
    for supertype in supertypes {
        let is_implied = matches!(
            supertype.definition.as_str(),
            "System.Object" | "System.ValueType"
        );
        if !is_implied {
            let name = types::spell(context, &supertype.of, Some(supertype.annotated_at));
            names.push(name.trim_end_matches('?').to_owned());
        }
    }
    names.join(", ")
}
