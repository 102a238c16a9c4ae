//! The sentences, above a page, on what may stop a use of an API from building.
//!
//! ```text
//! [Obsolete("…", DiagnosticId = "SYSLIB0014")]   It is obsolete in PACKAGE (SYSLIB0014).
//! [RequiresDynamicCode("…")] on one overload     Some overloads are unsafe with native AOT (IL3050).
//! ```

use super::name::CONSTRUCTOR;
use super::render;
use super::sets::{Api, ApiSets};
use index::format::api::{Attribute, AttributeKind, Entry, Overload, Place};

/// What an entry's attributes mean for its caller, each once.
pub fn of_attributes(package: &str, overloads: &[Overload]) -> Vec<String> {
    let of_overload = |overload: &Overload| -> Vec<String> {
        let attributes = &overload.attributes;
        let others = attributes
            .iter()
            .filter_map(|attribute| predicate(attribute, package));
        others.chain(platforms(attributes)).collect()
    };
    let each: Vec<_> = overloads.iter().map(of_overload).collect();

    let mut sentences = Vec::new();
    for predicate in each.iter().flatten() {
        let is_general = each.iter().all(|own| own.contains(predicate));
        let subject = if is_general {
            "It is"
        } else {
            "Some overloads are"
        };
        let sentence = format!("{subject} {predicate}.");
        if !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
    sentences
}

/// As [`of_attributes`], for an API.
pub fn of_entry(api: &Api, entry: &Entry) -> Vec<String> {
    of_attributes(&render::package(api.set), &entry.overloads)
}

/// What follows "It is". Platforms are left to [`platforms`].
fn predicate(attribute: &Attribute, package: &str) -> Option<String> {
    let text = match &attribute.kind {
        AttributeKind::Obsolete {
            is_error,
            diagnostic_id,
            ..
        } => {
            let id = match diagnostic_id.as_str() {
                "" => String::new(),
                id => format!(" ({id})"),
            };
            let error = if *is_error {
                ", and a use does not compile"
            } else {
                ""
            };
            format!("obsolete in {package}{id}{error}")
        }
        AttributeKind::Experimental { diagnostic_id, .. } => {
            format!("experimental: a use is an error until {diagnostic_id} is suppressed")
        }
        AttributeKind::RequiresUnreferencedCode(_) => "unsafe with trimming (IL2026)".into(),
        AttributeKind::RequiresDynamicCode(_) => "unsafe with native AOT (IL3050)".into(),
        AttributeKind::RequiresAssemblyFiles(_) => {
            "unsafe in a single-file program (IL3002)".into()
        }
        AttributeKind::RequiresPreviewFeatures(_) => {
            "in preview, and an error without `EnablePreviewFeatures` (CA2252)".into()
        }
        AttributeKind::ObsoletedPlatform { platform, .. } => {
            format!("obsolete on {platform} (CA1422)")
        }
        AttributeKind::SupportedPlatform(_)
        | AttributeKind::UnsupportedPlatform { .. }
        | AttributeKind::SetsRequiredMembers => return None,
    };
    Some(text + accessor(attribute.place))
}

fn accessor(place: Place) -> &'static str {
    match place {
        Place::Getter => ", when it is read",
        Place::Setter => ", when it is set",
        Place::Own | Place::Type | Place::Assembly => "",
    }
}

/// The platforms that it is marked for and against. An accessor's are told apart.
fn platforms(attributes: &[Attribute]) -> Vec<String> {
    let mut predicates = Vec::new();
    for when in [Place::Own, Place::Getter, Place::Setter].map(accessor) {
        let mut supported = Vec::new();
        let mut unsupported = Vec::new();
        for attribute in attributes
            .iter()
            .filter(|attribute| accessor(attribute.place) == when)
        {
            let (list, platform) = match &attribute.kind {
                AttributeKind::SupportedPlatform(platform) => (&mut supported, platform),
                AttributeKind::UnsupportedPlatform { platform, .. } => (&mut unsupported, platform),
                _ => continue,
            };
            if !list.contains(&platform.as_str()) {
                list.push(platform.as_str());
            }
        }
        // Beside an unsupported platform, a supported one is an exception to it, and rules out no other.
        let only = if unsupported.is_empty() { "only " } else { "" };
        if !supported.is_empty() {
            predicates.push(format!(
                "supported {only}on {} (CA1416){when}",
                supported.join(", ")
            ));
        }
        if !unsupported.is_empty() {
            predicates.push(format!(
                "unsupported on {} (CA1416){when}",
                unsupported.join(", ")
            ));
        }
    }
    predicates
}

/// For a type or its constructor, the `required` members, inherited ones too.
pub fn required_members(sets: &ApiSets, api: &Api) -> Option<String> {
    let type_id = match api.own_name() {
        CONSTRUCTOR => api.owner_id()?,
        _ if api.is_type() => api.head.id.as_str(),
        _ => return None,
    };
    let ancestry = sets.ancestry(&sets.by_id(type_id)?);
    let entries = ancestry
        .iter()
        .filter_map(|id| sets.by_id(id)?.entry().ok());
    let mut names: Vec<_> = entries.flat_map(|entry| entry.required).collect();
    names.sort();
    names.dedup();
    (!names.is_empty()).then(|| {
        format!(
            "An initializer must set the required members, unless the constructor has `[SetsRequiredMembers]` (CS9035): `{}`.",
            names.join("`, `")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overload(attributes: Vec<(AttributeKind, Place)>) -> Overload {
        let attributes = attributes
            .into_iter()
            .map(|(kind, place)| Attribute { kind, place });
        Overload {
            attributes: attributes.collect(),
            ..Overload::default()
        }
    }

    #[test]
    fn a_caution_says_whether_it_holds_for_every_overload() {
        let windows = || {
            (
                AttributeKind::SupportedPlatform("windows".into()),
                Place::Assembly,
            )
        };
        let dynamic = (
            AttributeKind::RequiresDynamicCode(String::new()),
            Place::Own,
        );
        let overloads = [
            overload(vec![windows()]),
            overload(vec![dynamic, windows()]),
        ];
        assert_eq!(
            of_attributes("P", &overloads),
            [
                "It is supported only on windows (CA1416).",
                "Some overloads are unsafe with native AOT (IL3050).",
            ]
        );
    }

    #[test]
    fn an_obsolete_setter_has_its_diagnostic() {
        let obsolete = AttributeKind::Obsolete {
            message: "No.".into(),
            is_error: false,
            diagnostic_id: "SYSLIB0014".into(),
            url: String::new(),
        };
        assert_eq!(
            of_attributes("P", &[overload(vec![(obsolete, Place::Setter)])]),
            ["It is obsolete in P (SYSLIB0014), when it is set."]
        );
    }
}
