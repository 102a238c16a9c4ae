//! An assembly's ECMA-335 tables, as `dotscope` reads them, arranged for look-up by row.
//!
//! The tables mostly point from a detail to its owner: an attribute's row names the method that it is on.
//! Declaring an API needs the other direction, so those tables are grouped by owner once.

use super::ecma::{ASSEMBLY_ROW, attribute_value};
use super::type_name::TypeName;
use crate::error::FileError;
use dotscope::metadata::streams::{Blob, Strings, TablesHeader};
use dotscope::metadata::tables::*;
use dotscope::metadata::token::Token;
use dotscope::{CilAssemblyView, ValidationConfig};
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

/// Walks outward from a nested type stop here, since a damaged file could nest a type in itself.
const MAX_TYPE_NESTING: usize = 16;

/// A row of some table. Rows are numbered from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Row {
    pub table: TableId,
    pub number: u32,
}

impl Row {
    pub fn new(table: TableId, number: u32) -> Self {
        Self { table, number }
    }

    /// The row that a table's cell points to.
    pub fn at(index: &CodedIndex) -> Self {
        Self::new(index.tag, index.row)
    }

    /// The row of a type that a signature names, which is in this assembly or in another.
    pub fn of_type(token: Token) -> Self {
        if token.table() == TableId::TypeDef as u8 {
            Self::new(TableId::TypeDef, token.row())
        } else {
            Self::new(TableId::TypeRef, token.row())
        }
    }
}

/// `dotscope`'s own trait for this is private, so generic code cannot name it.
pub trait Table: RowReadable {
    fn of<'a>(tables: &'a TablesHeader<'a>) -> Option<&'a MetadataTable<'a, Self>>;
}

macro_rules! tables {
    ($($row:ty)+) => {
        $(impl Table for $row {
            fn of<'a>(tables: &'a TablesHeader<'a>) -> Option<&'a MetadataTable<'a, Self>> {
                tables.table()
            }
        })+
    };
}

tables! {
    AssemblyRaw ConstantRaw CustomAttributeRaw EventMapRaw EventRaw ExportedTypeRaw FieldRaw
    GenericParamConstraintRaw GenericParamRaw InterfaceImplRaw MemberRefRaw MethodDefRaw MethodSemanticsRaw
    NestedClassRaw ParamRaw PropertyMapRaw PropertyRaw TypeDefRaw TypeRefRaw TypeSpecRaw
}

/// An attribute on some row.
pub struct AppliedAttribute<'a> {
    /// The simple name, without the suffix `Attribute`.
    pub name: &'a str,
    pub arguments: &'a [u8],
    constructor: Row,
}

/// Rows of one table, grouped by what owns them.
struct Groups<K, T>(HashMap<K, Vec<T>>);

impl<K: Hash + Eq, T> Groups<K, T> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn add(&mut self, owner: K, row: T) {
        self.0.entry(owner).or_default().push(row);
    }

    fn of(&self, owner: K) -> &[T] {
        self.0.get(&owner).map_or(&[], Vec::as_slice)
    }
}

/// The tables and heaps of one assembly. A row or a string that a damaged file lacks reads as absent.
pub struct Metadata<'a> {
    tables: &'a TablesHeader<'a>,
    strings: &'a Strings<'a>,
    blobs: &'a Blob<'a>,
    attributes: Groups<Row, AppliedAttribute<'a>>,
    constants: Groups<Row, ConstantRaw>,
    generics: Groups<Row, GenericParamRaw>,
    constraints: Groups<u32, GenericParamConstraintRaw>,
    interfaces: Groups<u32, InterfaceImplRaw>,
    accessors: Groups<Row, MethodSemanticsRaw>,
    enclosing: HashMap<u32, u32>,
    nested: Groups<u32, u32>,
    properties: HashMap<u32, Range<u32>>,
    events: HashMap<u32, Range<u32>>,
}

/// Finds the metadata in the bytes of a `.dll` or an `.exe`.
pub fn open(bytes: Vec<u8>) -> Result<CilAssemblyView, FileError> {
    CilAssemblyView::from_mem_with_validation(bytes, ValidationConfig::disabled())
        .map_err(|error| FileError::NotAssembly(error.to_string()))
}

impl<'a> Metadata<'a> {
    /// `None` if the assembly lacks its tables or a heap.
    pub fn new(view: &'a CilAssemblyView) -> Option<Self> {
        let mut metadata = Self {
            tables: view.tables()?,
            strings: view.strings()?,
            blobs: view.blobs()?,
            attributes: Groups::new(),
            constants: Groups::new(),
            generics: Groups::new(),
            constraints: Groups::new(),
            interfaces: Groups::new(),
            accessors: Groups::new(),
            enclosing: HashMap::new(),
            nested: Groups::new(),
            properties: HashMap::new(),
            events: HashMap::new(),
        };
        metadata.group_by_owner();
        metadata.group_attributes();
        Some(metadata)
    }

    fn group_by_owner(&mut self) {
        for constant in self.all::<ConstantRaw>() {
            self.constants.add(Row::at(&constant.parent), constant);
        }
        for generic in self.all::<GenericParamRaw>() {
            self.generics.add(Row::at(&generic.owner), generic);
        }
        for constraint in self.all::<GenericParamConstraintRaw>() {
            self.constraints.add(constraint.owner, constraint);
        }
        for interface in self.all::<InterfaceImplRaw>() {
            self.interfaces.add(interface.class, interface);
        }
        for accessor in self.all::<MethodSemanticsRaw>() {
            self.accessors.add(Row::at(&accessor.association), accessor);
        }
        for nested in self.all::<NestedClassRaw>() {
            self.enclosing
                .insert(nested.nested_class, nested.enclosing_class);
            self.nested.add(nested.enclosing_class, nested.nested_class);
        }
        for map in self.all::<PropertyMapRaw>() {
            let start = |map: PropertyMapRaw| map.property_list;
            let rows = self.owned_rows(map.rid, TableId::Property, start);
            self.properties.insert(map.parent, rows);
        }
        for map in self.all::<EventMapRaw>() {
            let start = |map: EventMapRaw| map.event_list;
            let rows = self.owned_rows(map.rid, TableId::Event, start);
            self.events.insert(map.parent, rows);
        }
    }

    fn group_attributes(&mut self) {
        let types: Vec<TypeDefRaw> = self.all().collect();
        for row in self.all::<CustomAttributeRaw>() {
            let constructor = Row::at(&row.constructor);
            let name = self.attribute_type_name(constructor, &types);
            let arguments = self.blob(row.value).get(attribute_value::PROLOG_LENGTH..);
            let attribute = AppliedAttribute {
                name: self.text(name.unwrap_or(0)).trim_end_matches("Attribute"),
                arguments: arguments.unwrap_or_default(),
                constructor,
            };
            self.attributes.add(Row::at(&row.parent), attribute);
        }
    }

    /// Where in the string heap the name of the type with this constructor is.
    fn attribute_type_name(&self, constructor: Row, types: &[TypeDefRaw]) -> Option<u32> {
        if constructor.table == TableId::MethodDef {
            let after = types.partition_point(|of| of.method_list <= constructor.number);
            return Some(types[..after].last()?.type_name);
        }
        let member = self.get::<MemberRefRaw>(constructor.number)?;
        if member.class.tag != TableId::TypeRef {
            return None;
        }
        Some(self.get::<TypeRefRaw>(member.class.row)?.type_name)
    }

    pub fn get<T: Table + 'a>(&self, number: u32) -> Option<T> {
        T::of(self.tables)?.get(number).ok()?
    }

    pub fn all<T: Table + 'a>(&self) -> impl Iterator<Item = T> + use<'a, T> {
        let table = T::of(self.tables);
        (1..).map_while(move |number| table?.get(number).ok()?)
    }

    /// The rows of `table` that a row owns: from its own `start` to the next row's.
    fn owned_rows<T: Table + 'a>(
        &self,
        owner: u32,
        table: TableId,
        start: impl Fn(T) -> u32,
    ) -> Range<u32> {
        let end = self.tables.table_row_count(table) + 1;
        let start_of = |number| self.get::<T>(number).map_or(end, &start).min(end);
        start_of(owner)..start_of(owner + 1)
    }

    fn get_each<T: Table + 'a>(&self, numbers: Range<u32>) -> Vec<T> {
        numbers.filter_map(|number| self.get(number)).collect()
    }

    pub fn text(&self, index: u32) -> &'a str {
        self.strings.get(index as usize).unwrap_or_default()
    }

    pub fn blob(&self, index: u32) -> &'a [u8] {
        self.blobs.get(index as usize).unwrap_or_default()
    }

    pub fn assembly_name(&self) -> &'a str {
        let assembly = self.get::<AssemblyRaw>(ASSEMBLY_ROW);
        assembly.map_or("", |assembly| self.text(assembly.name))
    }

    pub fn fields(&self, of_type: u32) -> Vec<FieldRaw> {
        let start = |of: TypeDefRaw| of.field_list;
        self.get_each(self.owned_rows(of_type, TableId::Field, start))
    }

    pub fn methods(&self, of_type: u32) -> Vec<MethodDefRaw> {
        let start = |of: TypeDefRaw| of.method_list;
        self.get_each(self.owned_rows(of_type, TableId::MethodDef, start))
    }

    pub fn parameters(&self, of_method: u32) -> Vec<ParamRaw> {
        let start = |of: MethodDefRaw| of.param_list;
        self.get_each(self.owned_rows(of_method, TableId::Param, start))
    }

    pub fn properties(&self, of_type: u32) -> Vec<PropertyRaw> {
        self.get_each(self.properties.get(&of_type).cloned().unwrap_or_default())
    }

    pub fn events(&self, of_type: u32) -> Vec<EventRaw> {
        self.get_each(self.events.get(&of_type).cloned().unwrap_or_default())
    }

    pub fn interfaces(&self, of_type: u32) -> &[InterfaceImplRaw] {
        self.interfaces.of(of_type)
    }

    /// The generic parameters of a type or a method. A nested type repeats those of the type around it.
    pub fn generics(&self, of: Row) -> &[GenericParamRaw] {
        self.generics.of(of)
    }

    pub fn generic_names(&self, of: Row) -> Vec<&'a str> {
        let generics = self.generics(of).iter();
        generics.map(|generic| self.text(generic.name)).collect()
    }

    pub fn constraints(&self, of: &GenericParamRaw) -> &[GenericParamConstraintRaw] {
        self.constraints.of(of.rid)
    }

    /// The methods behind a property or an event.
    pub fn accessors(&self, of: Row) -> &[MethodSemanticsRaw] {
        self.accessors.of(of)
    }

    /// The value of a constant field, or the default of a parameter.
    pub fn constant(&self, of: Row) -> Option<&ConstantRaw> {
        self.constants.of(of).first()
    }

    /// The arguments of an attribute, named without its suffix, if the row has it.
    pub fn attribute(&self, of: Row, name: &str) -> Option<&'a [u8]> {
        let attributes = self.attributes.of(of);
        Some(
            attributes
                .iter()
                .find(|found| found.name == name)?
                .arguments,
        )
    }

    pub fn attributes(&self, of: Row) -> &[AppliedAttribute<'a>] {
        self.attributes.of(of)
    }

    /// The signature that says which types an attribute's arguments have.
    pub fn constructor_signature(&self, attribute: &AppliedAttribute) -> &'a [u8] {
        let number = attribute.constructor.number;
        let index = if attribute.constructor.table == TableId::MethodDef {
            self.get::<MethodDefRaw>(number)
                .map(|method| method.signature)
        } else {
            self.get::<MemberRefRaw>(number)
                .map(|member| member.signature)
        };
        index.map(|index| self.blob(index)).unwrap_or_default()
    }

    /// The argument of an attribute that takes one byte.
    pub fn attribute_byte(&self, of: Row, name: &str) -> Option<u8> {
        self.attribute(of, name)?.first().copied()
    }

    pub fn has_attribute(&self, of: Row, name: &str) -> bool {
        self.attribute(of, name).is_some()
    }

    /// The types directly inside a type.
    pub fn nested_types(&self, of_type: u32) -> &[u32] {
        self.nested.of(of_type)
    }

    /// A type of this assembly, and then each type around it.
    pub fn nesting(&self, of_type: u32) -> Vec<u32> {
        std::iter::successors(Some(of_type), |inner| self.enclosing.get(inner).copied())
            .take(MAX_TYPE_NESTING)
            .collect()
    }

    pub fn type_name(&self, of: Row) -> TypeName {
        let mut name = TypeName::default();
        let mut next = Some(of);
        for _ in 0..MAX_TYPE_NESTING {
            let Some(level) = next.and_then(|row| self.name_level(row)) else {
                break;
            };
            name.parts.insert(0, level.name.into());
            name.namespace = level.namespace.into();
            next = level.outer;
        }
        name
    }

    fn name_level(&self, of: Row) -> Option<NameLevel<'a>> {
        match of.table {
            TableId::TypeDef => {
                let definition = self.get::<TypeDefRaw>(of.number)?;
                let outer = self.enclosing.get(&of.number);
                Some(NameLevel {
                    name: self.text(definition.type_name),
                    namespace: self.text(definition.type_namespace),
                    outer: outer.map(|&number| Row::new(TableId::TypeDef, number)),
                })
            }
            TableId::TypeRef => {
                let reference = self.get::<TypeRefRaw>(of.number)?;
                Some(NameLevel {
                    name: self.text(reference.type_name),
                    namespace: self.text(reference.type_namespace),
                    outer: Some(Row::at(&reference.resolution_scope)),
                })
            }
            _ => None,
        }
    }
}

/// One level of a nested type's name.
struct NameLevel<'a> {
    name: &'a str,
    namespace: &'a str,
    /// What it is inside: another type, or an assembly or a module.
    outer: Option<Row>,
}
