//! Declares an assembly's types, and their public and protected members, as C#.
//!
//! Each declaration has a signature to show, and a documentation ID to find its comment by:
//!
//! ```text
//! public double Spin(int turns, bool clockwise = true)
//! M:Contoso.Widgets.Widget.Spin(System.Int32,System.Boolean)
//! ```

mod attributes;
mod extension_blocks;
mod fields;
mod member;
mod methods;
mod modifiers;
mod non_public;
mod operators;
mod properties;
mod references;
mod type_header;

use crate::error::FileError;
use crate::metadata::{self, Metadata};
use dotscope::metadata::tables::TypeDefRaw;
use index::format::api::{ApiKind, Attribute, Entry, Head, Inherit, Overload};
use member::{Member, Owner};
use std::collections::HashMap;

/// The entries of the assembly in these bytes, and one for each of its friends.
pub fn assembly(bytes: Vec<u8>) -> Result<Vec<Entry>, FileError> {
    read(bytes, false)
}

/// As [`assembly`], with an entry for each name that is private or internal, and the lists of what it uses.
pub fn with_non_public_names(bytes: Vec<u8>) -> Result<Vec<Entry>, FileError> {
    read(bytes, true)
}

fn read(bytes: Vec<u8>, lists_non_public: bool) -> Result<Vec<Entry>, FileError> {
    let view = metadata::open(bytes)?;
    let Some(metadata) = Metadata::new(&view) else {
        return Err(FileError::NotAssembly("its metadata is incomplete".into()));
    };
    let everywhere = attributes::of_assembly(&metadata);
    let mut entries = Vec::new();
    for definition in metadata.all::<TypeDefRaw>() {
        entries.extend(type_and_members(&metadata, &definition, &everywhere));
    }
    entries.extend(references::of_library(&metadata));
    if lists_non_public {
        entries.extend(non_public::entries(&metadata));
        entries.extend(references::of_project(&metadata));
    } else {
        entries.extend(non_public::friends(&metadata));
    }
    let name = metadata.assembly_name();
    for entry in &mut entries {
        entry.assembly = name.into();
    }
    Ok(entries)
}

fn type_and_members<'a>(
    metadata: &'a Metadata<'a>,
    definition: &TypeDefRaw,
    of_assembly: &[Attribute],
) -> Vec<Entry> {
    let Some(header) = type_header::declare(metadata, definition) else {
        return Vec::new();
    };
    let owner = header.owner;
    let attributes = attributes::of_type(metadata, owner.row, of_assembly);
    let members = members(&owner);
    let is_required = |member: &&Member| metadata.has_attribute(member.row, "RequiredMember");
    let required = members.iter().filter(is_required);
    let required = required.map(|member| member.name.clone()).collect();
    let mut entries = group_overloads(&owner, members, &attributes);
    let overload = Overload {
        doc_id: format!("T:{}", owner.head.id),
        signature: header.signature,
        attributes,
        ..Overload::default()
    };
    entries.push(Entry {
        head: owner.head,
        overloads: vec![overload],
        bases: header.bases,
        base_arguments: header.base_arguments,
        required,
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

    // A member of an extension block is shown as it was written, and not as its implementation.
    let mut members = extension_blocks::declare(owner);
    let in_blocks = members.len();
    for member in declared.into_iter().flatten() {
        let is_same = |written: &Member| written.doc_id == member.doc_id;
        if !members[..in_blocks].iter().any(is_same) {
            members.push(member);
        }
    }
    members
}

/// One entry for each name, in the order that the names first occur.
fn group_overloads(owner: &Owner, members: Vec<Member>, of_type: &[Attribute]) -> Vec<Entry> {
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
        let mut overload = Overload {
            doc_id: member.doc_id,
            signature: member.signature,
            attributes: attributes::of_member(owner.context.metadata, member.row, of_type),
            ..Overload::default()
        };
        if let Some(block) = member.block {
            let inherit = |cref| Inherit {
                cref,
                ..Inherit::default()
            };
            overload.docs.inherits = block.comment_ids.map(inherit).into();
            overload.extension_block = Some(block.head);
        }
        entry.overloads.push(overload);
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
        assert_eq!(rotate.overloads[0].obsolete(), Some("Use Spin instead."));
    }

    fn harbor(name: &str) -> Entry {
        let id = format!("Harbor.{name}");
        let mut entries = assembly(fixture::HARBOR.to_vec()).unwrap().into_iter();
        entries.find(|entry| entry.head.id == id).expect(name)
    }

    #[test]
    fn attributes_come_from_the_member_its_types_and_its_assembly() {
        let dial = r#"[Obsolete("Use Gauge.", DiagnosticId = "HAR001", UrlFormat = "https://docs.example.com/HAR001")]"#;
        let in_dial = format!("{dial} // on its type");
        let windows = r#"[SupportedOSPlatform("windows")] // on its type"#;
        for (name, expected) in [
            ("Dial", vec![dial]),
            ("Dial.Read", vec![in_dial.as_str()]),
            ("Dial.Needle", vec![in_dial.as_str()]),
            // The compiler's own `Obsolete`, for the sake of `required`, is left out.
            ("Gauge.#ctor", vec![windows]),
            (
                "Gauge.Tap",
                vec![r#"[Obsolete("Gone.", error: true)]"#, windows],
            ),
            (
                "Gauge.Predict",
                vec![r#"[Experimental("HAR002")]"#, windows],
            ),
            (
                "Gauge.Toast",
                vec![r#"[SupportedOSPlatform("windows10.0.19041")]"#],
            ),
            (
                "Gauge.Depth",
                vec![
                    r#"[UnsupportedOSPlatform("ios")] // on its setter"#,
                    windows,
                ],
            ),
            (
                "Gauge.Load",
                vec![
                    r#"[RequiresUnreferencedCode("Uses reflection.")]"#,
                    r#"[RequiresDynamicCode("Emits code.")]"#,
                    "[RequiresAssemblyFiles]",
                    windows,
                ],
            ),
        ] {
            let attributes = harbor(name).overloads.remove(0).attributes;
            let mut shown: Vec<_> = attributes.iter().map(Attribute::to_string).collect();
            let last = shown.pop().unwrap();
            assert_eq!(
                last,
                r#"[UnsupportedOSPlatform("browser")] // on its assembly"#
            );
            assert_eq!(shown, expected, "{name}");
        }
        assert_eq!(harbor("Gauge.Level").overloads[0].obsolete(), None);
        assert_eq!(harbor("Gauge").required, ["Station"]);
    }

    #[test]
    fn bases_keep_their_arguments_and_hide_what_is_internal() {
        assert_eq!(harbor("Gauge").overloads[0].signature, "public class Gauge");
        let store = harbor("CrateStore");
        assert_eq!(store.bases[1], "Harbor.IStore`1");
        assert_eq!(store.base_arguments[1], ["System.String"]);
    }

    #[test]
    fn dynamic_is_told_from_object_at_any_depth() {
        assert_eq!(
            harbor("Gauge.Readings").overloads[0].signature,
            "public Dictionary<object, dynamic[]> Readings(ref dynamic last, List<dynamic> all)"
        );
    }

    #[test]
    fn members_of_extension_blocks_read_as_the_source_does() {
        let crane = "extension(Crane crane)";
        let series = "extension<T>(IEnumerable<T> items) where T : IComparable<T>";
        for (name, block, signature) in [
            (
                "CraneExtensions.IsParked",
                crane,
                "public bool IsParked { get; }",
            ),
            ("CraneExtensions.Park", crane, "public void Park(int bay)"),
            (
                "CraneExtensions.CreateSmall",
                crane,
                "public static Crane CreateSmall()",
            ),
            (
                "Tides.Chart",
                series,
                "public List<U> Chart<U>(Func<T, U> convert)",
            ),
            (
                "Tides.op_Addition",
                series,
                "public static IEnumerable<T> operator +(IEnumerable<T> a, IEnumerable<T> b)",
            ),
            (
                "Tides.Slack",
                "extension(string)",
                "public static string Slack { get; }",
            ),
        ] {
            let overloads = harbor(name).overloads;
            assert_eq!(overloads.len(), 1, "{name}");
            assert_eq!(overloads[0].extension_block.as_deref(), Some(block));
            assert_eq!(overloads[0].signature, signature);
        }
        assert_eq!(
            harbor("CraneExtensions.CreateSmall").head.extends,
            ["Harbor.Crane"]
        );
        assert_eq!(harbor("Tides.Reset").overloads.len(), 2);
    }

    #[test]
    fn other_files_are_not_assemblies() {
        let result = assembly(fixture::XML.to_vec());
        assert!(matches!(result, Err(FileError::NotAssembly(_))));
    }
}
