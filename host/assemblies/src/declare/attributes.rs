//! Gathers the attributes that decide whether a use of an API builds.
//!
//! Those of its types and its assembly count too, unless a nearer one of the same kind replaces them:
//!
//! ```text
//! [SupportedOSPlatform("windows")] class Gauge { [SupportedOSPlatform("windows10.0")] void Toast(); }
//! Gauge.Toast is supported on windows10.0 alone
//! ```

use crate::metadata::attribute::Arguments;
use crate::metadata::ecma::{ASSEMBLY_ROW, MODULE_ROW, semantics};
use crate::metadata::{AppliedAttribute, Metadata, Row};
use dotscope::metadata::tables::TableId;
use index::format::api::{Attribute, AttributeKind, Place};
use std::mem::discriminant;

/// The compiler adds `Obsolete` with this ending to keep older compilers off ref structs and required
/// members.
const COMPILERS_OWN: &str = "this version of your compiler.";

/// The attributes that apply to everything in the assembly.
pub fn of_assembly(metadata: &Metadata) -> Vec<Attribute> {
    let assembly = Row::new(TableId::Assembly, ASSEMBLY_ROW);
    let module = Row::new(TableId::Module, MODULE_ROW);
    let mut attributes = written_on(metadata, assembly, Place::Assembly);
    attributes.extend(written_on(metadata, module, Place::Assembly));
    attributes
}

/// The attributes that apply to a type, given what [`of_assembly`] found.
pub fn of_type(metadata: &Metadata, row: Row, assembly: &[Attribute]) -> Vec<Attribute> {
    let mut attributes = written_on(metadata, row, Place::Own);
    for number in metadata.nesting(row.number).into_iter().skip(1) {
        let outer = Row::new(TableId::TypeDef, number);
        add_outer(&mut attributes, &written_on(metadata, outer, Place::Type));
    }
    add_outer(&mut attributes, assembly);
    attributes
}

/// The attributes that apply to a member, given what [`of_type`] found.
pub fn of_member(metadata: &Metadata, row: Row, owner: &[Attribute]) -> Vec<Attribute> {
    let mut attributes = written_on(metadata, row, Place::Own);
    for accessor in metadata.accessors(row) {
        let place = match accessor.semantics {
            semantics::GETTER => Place::Getter,
            semantics::SETTER => Place::Setter,
            _ => Place::Own,
        };
        let method = Row::new(TableId::MethodDef, accessor.method);
        for found in written_on(metadata, method, place) {
            match attributes.iter_mut().find(|known| known.kind == found.kind) {
                // What both accessors say is true of the property.
                Some(known) => known.place = Place::Own,
                None => attributes.push(found),
            }
        }
    }
    add_outer(&mut attributes, owner);
    attributes
}

fn add_outer(attributes: &mut Vec<Attribute>, outer: &[Attribute]) {
    let nearer = attributes.len();
    for attribute in outer {
        let replaces = |near: &Attribute| replaces(near, &attribute.kind);
        if attributes[..nearer].iter().any(replaces) {
            continue;
        }
        let place = match attribute.place {
            Place::Assembly => Place::Assembly,
            _ => Place::Type,
        };
        let kind = attribute.kind.clone();
        attributes.push(Attribute { kind, place });
    }
}

fn replaces(near: &Attribute, outer: &AttributeKind) -> bool {
    if matches!(near.place, Place::Getter | Place::Setter) {
        return false;
    }
    match outer {
        // The platforms that an API lacks add up, while those that it has can only narrow.
        AttributeKind::UnsupportedPlatform { .. } | AttributeKind::ObsoletedPlatform { .. } => {
            near.kind == *outer
        }
        _ => discriminant(&near.kind) == discriminant(outer),
    }
}

fn written_on(metadata: &Metadata, row: Row, place: Place) -> Vec<Attribute> {
    let applied = metadata.attributes(row).iter();
    let kinds = applied.filter_map(|attribute| kind_of(metadata, attribute));
    kinds.map(|kind| Attribute { kind, place }).collect()
}

/// `None` for an attribute that has no say in whether code builds.
fn kind_of(metadata: &Metadata, attribute: &AppliedAttribute) -> Option<AttributeKind> {
    // Nearly every attribute is of another kind, so arguments are decoded only once the name has matched.
    let make: fn(&Arguments) -> AttributeKind = match attribute.name {
        "Obsolete" => |given| AttributeKind::Obsolete {
            message: given.text(0),
            is_error: given.flag,
            diagnostic_id: given.named("DiagnosticId"),
            url: help_url(given, &given.named("DiagnosticId")),
        },
        "Experimental" => |given| AttributeKind::Experimental {
            diagnostic_id: given.text(0),
            message: given.named("Message"),
            url: help_url(given, &given.text(0)),
        },
        "SupportedOSPlatform" => |given| AttributeKind::SupportedPlatform(given.text(0)),
        "UnsupportedOSPlatform" => |given| AttributeKind::UnsupportedPlatform {
            platform: given.text(0),
            message: given.text(1),
        },
        "ObsoletedOSPlatform" => |given| AttributeKind::ObsoletedPlatform {
            platform: given.text(0),
            message: given.text(1),
        },
        "RequiresUnreferencedCode" => {
            |given| AttributeKind::RequiresUnreferencedCode(given.text(0))
        }
        "RequiresDynamicCode" => |given| AttributeKind::RequiresDynamicCode(given.text(0)),
        "RequiresAssemblyFiles" => |given| AttributeKind::RequiresAssemblyFiles(given.text(0)),
        "RequiresPreviewFeatures" => |given| AttributeKind::RequiresPreviewFeatures(given.text(0)),
        "SetsRequiredMembers" => return Some(AttributeKind::SetsRequiredMembers),
        _ => return None,
    };
    let constructor = metadata.constructor_signature(attribute);
    match make(&Arguments::decode(constructor, attribute.arguments)) {
        AttributeKind::Obsolete { message, .. } if message.ends_with(COMPILERS_OWN) => None,
        kind => Some(kind),
    }
}

fn help_url(given: &Arguments, diagnostic_id: &str) -> String {
    given.named("UrlFormat").replace("{0}", diagnostic_id)
}
