//! Declares a type and its public and protected members as C#.

use crate::metadata::{Metadata, Row, row, take_string};
use crate::parameters::{self, constraints, literal};
use crate::signature;
use crate::types::{CSHARP, Context, applied, row_of};
use dotscope::metadata::signatures::{SignatureMethod, TypeSignature as Type};
use dotscope::metadata::tables::*;
use index::api::{Entry, Head, Overload};

// Flags of members, from ECMA-335 II.23.1.
const STATIC: u32 = 0x10;
const FINAL: u32 = 0x20;
const VIRTUAL: u32 = 0x40;
const LITERAL: u32 = 0x40;
const NEW_SLOT: u32 = 0x100;
const ABSTRACT: u32 = 0x400;
const SPECIAL_NAME: u32 = 0x800;

#[rustfmt::skip]
const OPERATORS: [(&str, &str); 25] = [
    ("Addition", "+"), ("Subtraction", "-"), ("Multiply", "*"), ("Multiplication", "*"), ("Division", "/"),
    ("Modulus", "%"), ("BitwiseAnd", "&"), ("BitwiseOr", "|"), ("ExclusiveOr", "^"), ("LeftShift", "<<"),
    ("RightShift", ">>"), ("UnsignedRightShift", ">>>"), ("Equality", "=="), ("Inequality", "!="),
    ("LessThan", "<"), ("GreaterThan", ">"), ("LessThanOrEqual", "<="), ("GreaterThanOrEqual", ">="),
    ("UnaryNegation", "-"), ("UnaryPlus", "+"), ("LogicalNot", "!"), ("OnesComplement", "~"),
    ("Increment", "++"), ("Decrement", "--"), ("True", "true"),
];

/// `None` for a member that other assemblies cannot use.
fn access(flags: u32) -> Option<&'static str> {
    match flags & 7 {
        6 => Some("public"),
        4 | 5 => Some("protected"),
        _ => None,
    }
}

fn words<const N: usize>(words: [&str; N]) -> String {
    words
        .into_iter()
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn when(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

/// A type whose members are being declared.
struct Declaring<'a> {
    context: Context<'a>,
    head: Head,
    entries: Vec<Entry>,
    /// Where in `entries` each name is.
    places: std::collections::HashMap<String, usize>,
}

pub fn entries<'a>(metadata: &'a Metadata<'a>, definition: &TypeDefRaw) -> Vec<Entry> {
    let own = (TableId::TypeDef, definition.rid);
    let nesting: Vec<_> = std::iter::successors(Some(definition.rid), |inner| {
        metadata.enclosing.get(inner).copied()
    })
    .take(16)
    .collect();
    let visibility = |number: &u32| match metadata.get::<TypeDefRaw>(*number)?.flags & 7 {
        1 | 2 => Some("public"),
        4 | 7 => Some("protected"),
        _ => None,
    };
    let name = metadata.type_name(own);
    let Some(access) = visibility(&definition.rid).filter(|_| {
        nesting.iter().all(|number| visibility(number).is_some()) && !name.id().contains('<')
    }) else {
        return Vec::new();
    };
    let nullable = nesting.iter().find_map(|&number| {
        metadata
            .attribute((TableId::TypeDef, number), "NullableContext")?
            .first()
            .copied()
    });
    let generics = metadata.generics.get(&own).map_or(&[][..], Vec::as_slice);
    let context = Context {
        metadata,
        type_parameters: generics
            .iter()
            .map(|generic| metadata.text(generic.name))
            .collect(),
        method_parameters: Vec::new(),
        nullable: nullable.unwrap_or(0),
    };

    let base = (definition.extends.row != 0).then(|| context.at(row(&definition.extends)));
    let kind = match base
        .as_ref()
        .map(|base| context.definition(base))
        .as_deref()
    {
        _ if definition.flags & 0x20 != 0 => "interface",
        Some("System.Enum") => "enum",
        Some("System.ValueType") if name.id() != "System.Enum" => "struct",
        Some("System.MulticastDelegate") => "delegate",
        _ => "class",
    };
    let plain: Vec<_> = context
        .type_parameters
        .iter()
        .map(ToString::to_string)
        .collect();
    let head = Head {
        id: name.id(),
        namespace: name.namespace.clone(),
        name: applied(&name, &plain, CSHARP),
        kind: kind.into(),
        extends: Vec::new(),
    };
    let varied: Vec<_> = generics
        .iter()
        .map(|generic| {
            words([
                ["", "out", "in", ""][generic.flags as usize & 3],
                metadata.text(generic.name),
            ])
        })
        .collect();
    let declared_name = applied(&name, &varied, CSHARP)
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_owned();
    let inherited = nesting
        .get(1)
        .and_then(|&outer| metadata.generics.get(&(TableId::TypeDef, outer)))
        .map_or(0, Vec::len);
    let constraints = constraints(&context, generics.get(inherited..).unwrap_or_default());

    let is_visible = |implemented: &&InterfaceImplRaw| match context.at(row(&implemented.interface))
    {
        Type::Class(token) if row_of(token).0 == TableId::TypeDef => {
            visibility(&token.row()).is_some()
        }
        _ => true,
    };
    let interfaces = metadata
        .interfaces
        .get(&definition.rid)
        .into_iter()
        .flatten()
        .filter(is_visible);
    let interfaces = interfaces.map(|implemented| {
        (
            context.at(row(&implemented.interface)),
            (TableId::InterfaceImpl, implemented.rid),
        )
    });
    let supertypes: Vec<_> = base
        .map(|base| (base, own))
        .into_iter()
        .chain(interfaces)
        .collect();
    let mut bases: Vec<_> = supertypes
        .iter()
        .map(|(of, _)| context.definition(of))
        .collect();
    let is_implied = |id: &String| matches!(id.as_str(), "System.Object" | "System.ValueType");
    let listed = supertypes
        .iter()
        .zip(&bases)
        .filter(|(_, id)| !is_implied(id))
        .map(|((of, owner), _)| {
            context
                .csharp(of, Some(*owner))
                .trim_end_matches('?')
                .to_owned()
        });
    let mut listed = listed.collect::<Vec<_>>().join(", ");
    bases.extend((kind == "interface").then(|| "System.Object".into()));

    let fields = metadata
        .list(definition.rid, TableId::Field, |of: TypeDefRaw| {
            of.field_list
        })
        .filter_map(|number| metadata.get::<FieldRaw>(number));
    let methods = metadata
        .list(definition.rid, TableId::MethodDef, |of: TypeDefRaw| {
            of.method_list
        })
        .filter_map(|number| metadata.get::<MethodDefRaw>(number));
    let mut declaring = Declaring {
        context,
        head: head.clone(),
        entries: Vec::new(),
        places: Default::default(),
    };
    let modifiers = match (kind, definition.flags & 0x180) {
        ("class", 0x180) => "static".into(),
        ("class", 0x80) => "abstract".into(),
        ("class", 0x100) => "sealed".into(),
        _ => words([
            when(metadata.has(own, "IsReadOnly"), "readonly"),
            when(metadata.has(own, "IsByRefLike"), "ref"),
        ]),
    };
    let signature = if kind == "delegate" {
        let invoke = methods
            .into_iter()
            .find(|method| metadata.text(method.name) == "Invoke")
            .and_then(|method| declaring.read(&method));
        let (returns, parameters) = invoke
            .map(|invoke| (invoke.returns, invoke.parameters.join(", ")))
            .unwrap_or_default();
        words([
            access,
            kind,
            &returns,
            &format!("{declared_name}({parameters})"),
            &constraints,
        ])
    } else {
        if kind == "enum" {
            let underlying = fields
                .clone()
                .find(|field| field.flags & STATIC == 0)
                .and_then(|field| signature::field(metadata.blob(field.signature)));
            listed = underlying
                .filter(|field| !matches!(field, Type::I4))
                .map(|field| declaring.context.csharp(&field, None))
                .unwrap_or_default();
        }
        fields.for_each(|field| declaring.field(&field).unwrap_or_default());
        methods.for_each(|method| declaring.method(&method).unwrap_or_default());
        metadata
            .properties
            .get(&definition.rid)
            .cloned()
            .into_iter()
            .flatten()
            .for_each(|number| declaring.property(number).unwrap_or_default());
        metadata
            .events
            .get(&definition.rid)
            .cloned()
            .into_iter()
            .flatten()
            .for_each(|number| declaring.event(number).unwrap_or_default());
        words([
            when(metadata.has(own, "Flags"), "[Flags]"),
            access,
            &modifiers,
            kind,
            &declared_name,
            when(!listed.is_empty(), ":"),
            &listed,
            &constraints,
        ])
    };
    let overload = Overload {
        doc_id: format!("T:{}", head.id),
        signature,
        obsolete: obsolete(metadata, own),
        ..Overload::default()
    };
    declaring.entries.push(Entry {
        head,
        overloads: vec![overload],
        bases,
        ..Entry::default()
    });
    declaring.entries
}

fn obsolete(metadata: &Metadata, of: Row) -> Option<String> {
    let mut arguments = metadata.attribute(of, "Obsolete")?;
    let reason = take_string(&mut arguments).unwrap_or_default();
    // The compiler adds the attribute to keep older compilers off ref structs and required members.
    (!reason.ends_with("this version of your compiler.")).then_some(reason)
}

/// A method's signature, spelt out.
struct Method<'a> {
    context: Context<'a>,
    signature: SignatureMethod,
    returns: String,
    parameters: Vec<String>,
}

impl<'a> Declaring<'a> {
    fn add(
        &mut self,
        name: &str,
        kind: &str,
        of: Row,
        doc_id: String,
        signature: String,
    ) -> &mut Entry {
        let id = format!("{}.{name}", self.head.id);
        let at = *self.places.entry(name.into()).or_insert_with(|| {
            let name = format!(
                "{}.{}",
                self.head.name,
                if kind == "constructor" {
                    index::doc_id::display(&self.head.id, 1)
                } else {
                    name.into()
                }
            );
            let head = Head {
                id,
                name,
                kind: kind.into(),
                ..self.head.clone()
            };
            self.entries.push(Entry {
                head,
                ..Entry::default()
            });
            self.entries.len() - 1
        });
        self.entries[at].overloads.push(Overload {
            doc_id,
            signature,
            obsolete: obsolete(self.context.metadata, of),
            ..Overload::default()
        });
        &mut self.entries[at]
    }

    fn read(&self, method: &MethodDefRaw) -> Option<Method<'a>> {
        let (metadata, own) = (self.context.metadata, (TableId::MethodDef, method.rid));
        let signature = signature::method(metadata.blob(method.signature))?;
        let context = Context {
            method_parameters: metadata
                .generics
                .get(&own)
                .into_iter()
                .flatten()
                .map(|generic| metadata.text(generic.name))
                .collect(),
            nullable: metadata
                .attribute(own, "NullableContext")
                .and_then(<[u8]>::first)
                .copied()
                .unwrap_or(self.context.nullable),
            ..self.context.clone()
        };
        let (returns, parameters) = parameters::spell(&context, method.rid, &signature);
        Some(Method {
            context,
            signature,
            returns,
            parameters,
        })
    }

    fn modifiers(&self, method: &MethodDefRaw) -> Option<String> {
        let has = |flag| method.flags & flag != 0;
        let dispatch = match () {
            () if self.head.kind == "interface" && !has(STATIC) => "",
            () if has(ABSTRACT) => {
                if has(NEW_SLOT) || has(STATIC) {
                    "abstract"
                } else {
                    "abstract override"
                }
            }
            () if !has(VIRTUAL) || (has(NEW_SLOT) && has(FINAL)) => "",
            () if has(NEW_SLOT) || has(STATIC) => "virtual",
            () => {
                if has(FINAL) {
                    "sealed override"
                } else {
                    "override"
                }
            }
        };
        let is_readonly = self
            .context
            .metadata
            .has((TableId::MethodDef, method.rid), "IsReadOnly");
        Some(words([
            access(method.flags)?,
            when(has(STATIC), "static"),
            dispatch,
            when(is_readonly, "readonly"),
        ]))
    }

    fn method(&mut self, method: &MethodDefRaw) -> Option<()> {
        let (metadata, own) = (self.context.metadata, (TableId::MethodDef, method.rid));
        let (name, modifiers) = (
            metadata.text(method.name).replace('.', "#"),
            self.modifiers(method)?,
        );
        let operator = name
            .strip_prefix("op_")
            .filter(|_| method.flags & SPECIAL_NAME != 0);
        if name.contains('<')
            || (method.flags & SPECIAL_NAME != 0 && name != "#ctor" && operator.is_none())
        {
            return None;
        }
        let Method {
            context,
            signature,
            returns,
            mut parameters,
        } = self.read(method)?;
        let extended = signature
            .params
            .first()
            .filter(|_| metadata.has(own, "Extension"))
            .map(|first| parameters::extended(&context, own, &first.base));
        parameters
            .iter_mut()
            .take(usize::from(extended.is_some()))
            .for_each(|first| first.insert_str(0, "this "));
        let (checked, operator) = operator.map_or(("", None), |name| {
            name.strip_prefix("Checked")
                .map_or(("", Some(name)), |name| ("checked", Some(name)))
        });
        let mut doc_id = format!("M:{}.{name}", self.head.id);
        let (kind, start) = match operator {
            Some(conversion @ ("Implicit" | "Explicit")) => (
                "operator",
                words([&conversion.to_lowercase(), "operator", checked, &returns]),
            ),
            Some(operator) => {
                let plain = operator.trim_end_matches("Assignment");
                let symbol = OPERATORS
                    .iter()
                    .find(|(name, _)| *name == plain)
                    .map_or(plain.to_lowercase(), |(_, symbol)| (*symbol).into());
                let assigns = when(plain != operator && !plain.ends_with("crement"), "=");
                (
                    "operator",
                    words([&returns, "operator", checked, &(symbol + assigns)]),
                )
            }
            None if name == "#ctor" => ("constructor", index::doc_id::display(&self.head.id, 1)),
            None if context.method_parameters.is_empty() => ("method", format!("{returns} {name}")),
            None => {
                doc_id += &format!("``{}", context.method_parameters.len());
                (
                    "method",
                    format!("{returns} {name}<{}>", context.method_parameters.join(", ")),
                )
            }
        };
        doc_id += &context.doc_id_list(&signature.params);
        if matches!(operator, Some("Implicit" | "Explicit")) {
            doc_id += &format!("~{}", context.doc_id(&signature.return_type.base));
        }
        let constraints = constraints(
            &context,
            metadata.generics.get(&own).map_or(&[], Vec::as_slice),
        );
        let entry = self.add(
            &name,
            kind,
            own,
            doc_id,
            words([
                &modifiers,
                &format!("{start}({})", parameters.join(", ")),
                &constraints,
            ]),
        );
        for extended in extended.into_iter().flatten() {
            if !entry.head.extends.contains(&extended) {
                entry.head.extends.push(extended);
            }
        }
        Some(())
    }

    /// The accessors of a property or event that other assemblies can use, the most accessible first.
    fn accessors(&self, of: Row) -> Option<Vec<(u32, MethodDefRaw)>> {
        let metadata = self.context.metadata;
        let all = metadata.accessors.get(&of)?.iter().filter_map(|accessor| {
            Some((
                accessor.semantics,
                metadata.get::<MethodDefRaw>(accessor.method)?,
            ))
        });
        let mut usable: Vec<_> = all
            .filter(|(_, method)| access(method.flags).is_some())
            .collect();
        usable.sort_by_key(|(semantics, method)| {
            (access(method.flags) != Some("public"), *semantics != 2)
        });
        Some(usable).filter(|usable| !usable.is_empty())
    }

    fn property(&mut self, number: u32) -> Option<()> {
        let (metadata, own) = (self.context.metadata, (TableId::Property, number));
        let (property, mut accessors) =
            (metadata.get::<PropertyRaw>(number)?, self.accessors(own)?);
        let (name, main) = (metadata.text(property.name), accessors[0].1.clone());
        let Method {
            signature,
            returns,
            mut parameters,
            ..
        } = self.read(&main)?;
        let is_getter = accessors[0].0 == 2;
        let indexes = &signature.params[..signature
            .params
            .len()
            .checked_sub(usize::from(!is_getter))?];
        let type_name = if is_getter {
            returns
        } else {
            self.context
                .csharp(&signature.params.last()?.base, Some(own))
        };
        parameters.truncate(indexes.len());
        accessors.sort_by_key(|(semantics, _)| *semantics != 2);
        let accessor = |(semantics, method): &(u32, MethodDefRaw)| {
            let is_init = || {
                self.read(method).is_some_and(|setter| {
                    setter
                        .signature
                        .return_type
                        .modifiers
                        .iter()
                        .any(|modifier| {
                            metadata.type_name(row_of(modifier.modifier_type)).parts
                                == ["IsExternalInit"]
                        })
                })
            };
            words([
                when(access(method.flags) != access(main.flags), "protected"),
                if *semantics == 2 {
                    "get;"
                } else if is_init() {
                    "init;"
                } else {
                    "set;"
                },
            ])
        };
        let body = accessors.iter().map(accessor).collect::<Vec<_>>().join(" ");
        let shown = if parameters.is_empty() {
            name.into()
        } else {
            format!("this[{}]", parameters.join(", "))
        };
        let is_readonly = accessors
            .iter()
            .all(|(_, method)| metadata.has((TableId::MethodDef, method.rid), "IsReadOnly"));
        let modifiers = self
            .modifiers(&main)?
            .replace(" readonly", when(is_readonly, " readonly"));
        let declaration = words([
            &modifiers,
            when(metadata.has(own, "RequiredMember"), "required"),
            &type_name,
            &shown,
            "{",
            &body,
            "}",
        ]);
        self.add(
            name,
            "property",
            own,
            format!(
                "P:{}.{name}{}",
                self.head.id,
                self.context.doc_id_list(indexes)
            ),
            declaration,
        );
        Some(())
    }

    fn event(&mut self, number: u32) -> Option<()> {
        let (metadata, own) = (self.context.metadata, (TableId::Event, number));
        let event = metadata.get::<EventRaw>(number)?;
        let (name, type_name) = (
            metadata.text(event.name),
            self.context
                .csharp(&self.context.at(row(&event.event_type)), Some(own)),
        );
        let declaration = words([
            &self.modifiers(&self.accessors(own)?[0].1)?,
            "event",
            &type_name,
            name,
        ]);
        self.add(
            name,
            "event",
            own,
            format!("E:{}.{name}", self.head.id),
            declaration,
        );
        Some(())
    }

    fn field(&mut self, field: &FieldRaw) -> Option<()> {
        let (metadata, own) = (self.context.metadata, (TableId::Field, field.rid));
        let (name, has) = (metadata.text(field.name), |flag| field.flags & flag != 0);
        let access = access(field.flags).filter(|_| name != "value__")?;
        let of = signature::field(metadata.blob(field.signature))?;
        let value = if self.head.kind == "enum" {
            literal(metadata, own)
        } else {
            parameters::constant(&self.context, own, &of)
        };
        let value = value.map_or(String::new(), |value| format!("= {value}"));
        let (kind, declaration) = if self.head.kind == "enum" {
            ("enum value", words([name, &value]))
        } else {
            let type_name = self.context.csharp(&of, Some(own));
            let storage = if has(LITERAL) || !value.is_empty() {
                "const".into()
            } else {
                words([when(has(STATIC), "static"), when(has(FINAL), "readonly")])
            };
            (
                "field",
                words([
                    access,
                    &storage,
                    when(metadata.has(own, "RequiredMember"), "required"),
                    &type_name,
                    name,
                    &value,
                ]),
            )
        };
        self.add(
            name,
            kind,
            own,
            format!("F:{}.{name}", self.head.id),
            declaration,
        );
        Some(())
    }
}
