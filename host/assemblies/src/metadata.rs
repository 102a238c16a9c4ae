//! An assembly's ECMA-335 tables, as `dotscope` reads them, arranged for look-up by row.

use crate::declare;
use dotscope::metadata::streams::{Blob, Strings, TablesHeader};
use dotscope::metadata::tables::*;
use dotscope::{CilAssemblyView, ValidationConfig};
use index::api::Entry;
use std::collections::HashMap;
use std::ops::Range;

/// A row of some table.
pub type Row = (TableId, u32);

pub fn row(index: &CodedIndex) -> Row {
    (index.tag, index.row)
}

/// A type's name, with one part for each level of nesting. Parts keep their arity, as in ``List`1``.
#[derive(Default, Clone)]
pub struct TypeName {
    pub namespace: String,
    pub parts: Vec<String>,
}

impl TypeName {
    pub fn id(&self) -> String {
        format!("{}.{}", self.namespace, self.parts.join("."))
            .trim_start_matches('.')
            .into()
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
    AssemblyRaw ConstantRaw CustomAttributeRaw EventMapRaw EventRaw FieldRaw GenericParamConstraintRaw
    GenericParamRaw InterfaceImplRaw MemberRefRaw MethodDefRaw MethodSemanticsRaw NestedClassRaw ParamRaw
    PropertyMapRaw PropertyRaw TypeDefRaw TypeRefRaw TypeSpecRaw
}

pub struct Metadata<'a> {
    tables: &'a TablesHeader<'a>,
    strings: &'a Strings<'a>,
    blobs: &'a Blob<'a>,
    /// Each attribute's simple name and value.
    attributes: HashMap<Row, Vec<(&'a str, &'a [u8])>>,
    pub constants: HashMap<Row, Vec<ConstantRaw>>,
    pub generics: HashMap<Row, Vec<GenericParamRaw>>,
    pub constraints: HashMap<u32, Vec<GenericParamConstraintRaw>>,
    pub interfaces: HashMap<u32, Vec<InterfaceImplRaw>>,
    pub accessors: HashMap<Row, Vec<MethodSemanticsRaw>>,
    pub enclosing: HashMap<u32, u32>,
    pub properties: HashMap<u32, Range<u32>>,
    pub events: HashMap<u32, Range<u32>>,
}

pub fn entries(bytes: Vec<u8>) -> Result<Vec<Entry>, String> {
    let view = CilAssemblyView::from_mem_with_validation(bytes, ValidationConfig::disabled());
    let view = view.map_err(|error| format!("it is not a .NET assembly ({error})"))?;
    let (Some(tables), Some(strings), Some(blobs)) = (view.tables(), view.strings(), view.blobs())
    else {
        return Ok(Vec::new());
    };
    let metadata = Metadata::new(tables, strings, blobs);
    let assembly = metadata
        .get::<AssemblyRaw>(1)
        .map_or("", |assembly| metadata.text(assembly.name));
    let mut entries: Vec<_> = metadata
        .all::<TypeDefRaw>()
        .flat_map(|definition| declare::entries(&metadata, &definition))
        .collect();
    entries
        .iter_mut()
        .for_each(|entry| entry.assembly = assembly.into());
    Ok(entries)
}

fn grouped<K: std::hash::Hash + Eq, T>(
    rows: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> HashMap<K, Vec<T>> {
    let mut groups = HashMap::<K, Vec<T>>::new();
    rows.for_each(|row| groups.entry(key(&row)).or_default().push(row));
    groups
}

impl<'a> Metadata<'a> {
    fn new(tables: &'a TablesHeader<'a>, strings: &'a Strings<'a>, blobs: &'a Blob<'a>) -> Self {
        let (
            attributes,
            constants,
            generics,
            constraints,
            interfaces,
            accessors,
            enclosing,
            properties,
            events,
        ) = Default::default();
        let mut own = Self {
            tables,
            strings,
            blobs,
            attributes,
            constants,
            generics,
            constraints,
            interfaces,
            accessors,
            enclosing,
            properties,
            events,
        };
        own.constants = grouped(own.all(), |constant: &ConstantRaw| row(&constant.parent));
        own.generics = grouped(own.all(), |generic: &GenericParamRaw| row(&generic.owner));
        own.constraints = grouped(own.all(), |constraint: &GenericParamConstraintRaw| {
            constraint.owner
        });
        own.interfaces = grouped(own.all(), |interface: &InterfaceImplRaw| interface.class);
        own.accessors = grouped(own.all(), |accessor: &MethodSemanticsRaw| {
            row(&accessor.association)
        });
        own.enclosing = own
            .all::<NestedClassRaw>()
            .map(|nested| (nested.nested_class, nested.enclosing_class))
            .collect();
        own.properties = own
            .all::<PropertyMapRaw>()
            .map(|map| {
                (
                    map.parent,
                    own.list(map.rid, TableId::Property, |map: PropertyMapRaw| {
                        map.property_list
                    }),
                )
            })
            .collect();
        own.events = own
            .all::<EventMapRaw>()
            .map(|map| {
                (
                    map.parent,
                    own.list(map.rid, TableId::Event, |map: EventMapRaw| map.event_list),
                )
            })
            .collect();
        let types: Vec<_> = own.all::<TypeDefRaw>().collect();
        for attribute in own.all::<CustomAttributeRaw>() {
            let declaring = match row(&attribute.constructor) {
                (TableId::MethodDef, method) => types
                    [..types.partition_point(|of| of.method_list <= method)]
                    .last()
                    .map(|of| of.type_name),
                (_, member) => own
                    .get::<MemberRefRaw>(member)
                    .filter(|member| member.class.tag == TableId::TypeRef)
                    .and_then(|member| own.get::<TypeRefRaw>(member.class.row))
                    .map(|of| of.type_name),
            };
            let found = (
                own.text(declaring.unwrap_or(0))
                    .trim_end_matches("Attribute"),
                own.blob(attribute.value),
            );
            own.attributes
                .entry(row(&attribute.parent))
                .or_default()
                .push(found);
        }
        own
    }

    pub fn get<T: Table + 'a>(&self, number: u32) -> Option<T> {
        T::of(self.tables)?.get(number).ok()?
    }

    fn all<T: Table + 'a>(&self) -> impl Iterator<Item = T> + use<'a, T> {
        let table = T::of(self.tables);
        (1..).map_while(move |number| table?.get(number).ok()?)
    }

    /// The rows of `table` that a row owns: from its own `start` to the next row's.
    pub fn list<T: Table + 'a>(
        &self,
        owner: u32,
        table: TableId,
        start: impl Fn(T) -> u32,
    ) -> Range<u32> {
        let end = self.tables.table_row_count(table) + 1;
        let start_of = |number| self.get::<T>(number).map_or(end, &start).min(end);
        start_of(owner)..start_of(owner + 1)
    }

    pub fn text(&self, index: u32) -> &'a str {
        self.strings.get(index as usize).unwrap_or_default()
    }

    pub fn blob(&self, index: u32) -> &'a [u8] {
        self.blobs.get(index as usize).unwrap_or_default()
    }

    /// The arguments of an attribute, named without its suffix, if the row has it.
    pub fn attribute(&self, of: Row, name: &str) -> Option<&'a [u8]> {
        self.attributes
            .get(&of)?
            .iter()
            .find(|(found, _)| *found == name)
            .map(|(_, value)| value.get(2..).unwrap_or_default())
    }

    pub fn has(&self, of: Row, name: &str) -> bool {
        self.attribute(of, name).is_some()
    }

    pub fn type_name(&self, mut of: Row) -> TypeName {
        let mut name = TypeName::default();
        // Bounded, since a damaged file could nest a type in itself.
        for _ in 0..16 {
            let found = match of {
                (TableId::TypeDef, number) => self.get::<TypeDefRaw>(number).map(|own| {
                    (
                        own.type_name,
                        own.type_namespace,
                        self.enclosing.get(&number).map(|&outer| (of.0, outer)),
                    )
                }),
                (TableId::TypeRef, number) => self.get::<TypeRefRaw>(number).map(|own| {
                    (
                        own.type_name,
                        own.type_namespace,
                        Some(row(&own.resolution_scope)),
                    )
                }),
                _ => None,
            };
            let Some((own, namespace, outer)) = found else {
                break;
            };
            name.parts.insert(0, self.text(own).into());
            name.namespace = self.text(namespace).into();
            let Some(outer) = outer else { break };
            of = outer;
        }
        name
    }
}

/// Takes a length-prefixed string from an attribute's arguments; `None` for a null one.
pub fn take_string(arguments: &mut &[u8]) -> Option<String> {
    if arguments.first() == Some(&0xff) {
        *arguments = &arguments[1..];
        return None;
    }
    let mut parser = dotscope::Parser::new(arguments);
    let text = parser.read_compressed_string_utf8().ok();
    *arguments = arguments.get(parser.pos()..).unwrap_or_default();
    text
}
