//! Declares an assembly's types, and their public and protected members, as C#.
//!
//! Each declaration has a signature to show, and a documentation ID to find its comment by:
//!
//! ```text
//! public double Spin(int turns, bool clockwise = true)
//! M:Contoso.Widgets.Widget.Spin(System.Int32,System.Boolean)
//! ```

mod fields;
mod member;
mod methods;
mod modifiers;
mod operators;
mod properties;
mod type_header;

use crate::error::FileError;
use crate::metadata::{self, Metadata, Row, attribute};
use dotscope::metadata::tables::TypeDefRaw;
use index::format::api::{ApiKind, Entry, Head, Overload};
use member::{Member, Owner};
use std::collections::HashMap;

/// The entries of the assembly in these bytes.
pub fn assembly(bytes: Vec<u8>) -> Result<Vec<Entry>, FileError> {
    let view = metadata::open(bytes)?;
    let Some(metadata) = Metadata::new(&view) else {
        return Ok(Vec::new());
    };
    let mut entries = Vec::new();
    for definition in metadata.all::<TypeDefRaw>() {
        entries.extend(type_and_members(&metadata, &definition));
    }
    let name = metadata.assembly_name();
    for entry in &mut entries {
        entry.assembly = name.into();
    }
    Ok(entries)
}

fn type_and_members<'a>(metadata: &'a Metadata<'a>, definition: &TypeDefRaw) -> Vec<Entry> {
    let Some(header) = type_header::declare(metadata, definition) else {
        return Vec::new();
    };
    let owner = header.owner;
    let mut entries = group_overloads(&owner, members(&owner));
    let overload = Overload {
        doc_id: format!("T:{}", owner.head.id),
        signature: header.signature,
        obsolete: obsolete(metadata, owner.row),
        ..Overload::default()
    };
    entries.push(Entry {
        head: owner.head,
        overloads: vec![overload],
        bases: header.bases,
        ..Entry::default()
    });
    entries
}

fn members(owner: &Owner) -> Vec<Member> {
    // A delegate's methods are the compiler's, and its signature says all that there is to say.
    if owner.head.kind == ApiKind::Delegate {
        return Vec::new();
    }
    let metadata = owner.context.metadata;
    let number = owner.row.number;
    let mut declared = Vec::new();
    for field in metadata.fields(number) {
        declared.push(fields::declare(owner, &field));
    }
    for method in metadata.methods(number) {
        declared.push(methods::declare(owner, &method));
    }
    for property in metadata.properties(number) {
        declared.push(properties::declare_property(owner, &property));
    }
    for event in metadata.events(number) {
        declared.push(properties::declare_event(owner, &event));
    }
    declared.into_iter().flatten().collect()
}

/// One entry for each name, in the order that the names first occur.
fn group_overloads(owner: &Owner, members: Vec<Member>) -> Vec<Entry> {
    let mut entries = Vec::<Entry>::new();
    let mut positions = HashMap::<String, usize>::new();
    for member in members {
        let position = *positions
            .entry(member.name.clone())
            .or_insert(entries.len());
        if position == entries.len() {
            entries.push(Entry {
                head: member_head(owner, &member),
                ..Entry::default()
            });
        }
        let entry = &mut entries[position];
        entry.overloads.push(Overload {
            doc_id: member.doc_id,
            signature: member.signature,
            obsolete: obsolete(owner.context.metadata, member.row),
            ..Overload::default()
        });
        for extended in member.extends {
            if !entry.head.extends.contains(&extended) {
                entry.head.extends.push(extended);
            }
        }
    }
    entries
}

fn member_head(owner: &Owner, member: &Member) -> Head {
    let shown_name = match member.kind {
        ApiKind::Constructor => owner.constructor_name(),
        _ => member.name.clone(),
    };
    Head {
        id: format!("{}.{}", owner.head.id, member.name),
        namespace: owner.head.namespace.clone(),
        name: format!("{}.{shown_name}", owner.head.name),
        kind: member.kind,
        extends: Vec::new(),
    }
}

fn obsolete(metadata: &Metadata, of: Row) -> Option<String> {
    attribute::obsolete_message(metadata.attribute(of, "Obsolete")?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixture, xml};

    fn entries() -> Vec<Entry> {
        assembly(fixture::ASSEMBLY.to_vec()).unwrap()
    }

    fn entry(name: &str) -> Entry {
        let id = format!("Contoso.Widgets.{name}");
        let found = entries().into_iter().find(|entry| entry.head.id == id);
        found.expect(name)
    }

    #[test]
    fn signatures_read_as_the_source_does() {
        for (name, signature) in [
            ("IDrawable", "public interface IDrawable"),
            ("IDrawable.Draw", "public void Draw(string canvas)"),
            ("Widget", "public class Widget : IDrawable"),
            (
                "Widget.#ctor",
                "public Widget(string name, WidgetColor color = WidgetColor.Red)",
            ),
            ("Widget.Name", "public string Name { get; }"),
            (
                "Widget.Label",
                "public string? Label { get; protected set; }",
            ),
            ("Widget.Draw", "public void Draw(string canvas)"),
            (
                "Widget.TryParse",
                "public static bool TryParse(string? text, out Widget? result)",
            ),
            (
                "Widget.Measure",
                "public static void Measure(ref long total, params int[] sizes)",
            ),
            (
                "Widget.Copy",
                r#"public List<T> Copy<T>(T? part, string prefix = "copy") where T : class, IDrawable, new()"#,
            ),
            ("WidgetColor", "public enum WidgetColor"),
            ("WidgetColor.Green", "Green = 3"),
            (
                "WidgetPartAttribute",
                "public sealed class WidgetPartAttribute : Attribute",
            ),
            ("WidgetExtensions", "public static class WidgetExtensions"),
            (
                "WidgetExtensions.Paint",
                "public static Widget Paint(this Widget widget, WidgetColor color)",
            ),
        ] {
            assert_eq!(entry(name).overloads[0].signature, signature);
        }
    }

    #[test]
    fn documentation_ids_are_the_compilers_and_private_members_have_none() {
        let mut comments = xml::parse(fixture::XML).unwrap().members;
        for overload in entries().into_iter().flat_map(|entry| entry.overloads) {
            comments.remove(&overload.doc_id);
        }
        let unmatched: Vec<_> = comments.into_keys().collect();
        assert_eq!(unmatched, ["M:Contoso.Widgets.Widget.Polish"]);
    }

    #[test]
    fn entries_carry_overloads_bases_and_attributes() {
        assert_eq!(entry("Widget.Spin").overloads.len(), 2);
        assert_eq!(entry("Widget").assembly, "Contoso.Widgets");
        assert_eq!(
            entry("Widget").bases,
            ["System.Object", "Contoso.Widgets.IDrawable"]
        );
        assert_eq!(
            entry("WidgetExtensions.Paint").head.extends,
            ["Contoso.Widgets.Widget"]
        );
        let rotate = entry("Widget.Rotate");
        assert_eq!(
            rotate.overloads[0].obsolete.as_deref(),
            Some("Use Spin instead.")
        );
    }

    #[test]
    fn other_files_are_not_assemblies() {
        let result = assembly(fixture::XML.to_vec());
        assert!(matches!(result, Err(FileError::NotAssembly(_))));
    }
}
