//! Writes an API's reference page.

use crate::snippet::shorten;
use index::api::{Entry, Head, Overload};
use index::manifest::Set;
use index::{doc_id, markdown, urls};

/// With more than this many, members are only named, and overloads are listed without their prose.
pub const MAX_DESCRIBED_MEMBERS: usize = 40;
const MAX_DESCRIBED_OVERLOADS: usize = 24;

pub fn url(set: &Set, head: &Head) -> String {
    if !urls::is_public(&set.base_url) {
        return format!("{}{}", set.base_url, slug(&head.id));
    }
    // An enum's values are on its own page.
    doc_id::url(if head.kind == "enum value" {
        head.id.rsplit_once('.').map_or(&head.id, |(of, _)| of)
    } else {
        &head.id
    })
}

/// An ID as the last segment of a URL.
pub fn slug(id: &str) -> String {
    doc_id::url(id)
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .into()
}

/// The ID that a slug stands for, in lower case.
pub fn id_of(slug: &str) -> String {
    slug.replace(".-ctor", ".#ctor").replace('-', "`")
}

pub fn package(set: &Set) -> String {
    set.package.as_ref().map_or(set.name.clone(), |package| {
        let framework = if package.framework.is_empty() {
            String::new()
        } else {
            format!(" ({})", package.framework)
        };
        format!("{} {}", package.id, package.version)
            .trim()
            .to_owned()
            + &framework
    })
}

pub fn page(set: &Set, entry: &Entry, later: &[(String, Overload)]) -> String {
    let Entry {
        head,
        assembly,
        overloads,
        members,
        ..
    } = entry;
    let mut page = format!("# {} {}\n\n", head.name, head.kind);
    if head.kind != "namespace" {
        page += &format!("Namespace: {}\nAssembly: {assembly}\n", head.namespace);
    }
    page += &format!("Package: {}\n\n", package(set));
    if overloads
        .iter()
        .any(|overload| overload.signature.is_empty())
    {
        page += "Only XML documentation was indexed, with no assembly, so return types, modifiers and visibility are unknown.\n\n";
    }
    let declaration = |overload: &Overload| {
        let obsolete = overload.obsolete.as_ref().map(|reason| {
            if reason.is_empty() {
                "[Obsolete]\n".into()
            } else {
                format!("[Obsolete({reason:?})]\n")
            }
        });
        obsolete.unwrap_or_default()
            + if overload.signature.is_empty() {
                &overload.doc_id
            } else {
                &overload.signature
            }
    };
    if overloads.len() > MAX_DESCRIBED_OVERLOADS {
        let all: Vec<_> = overloads.iter().map(declaration).collect();
        page += &format!(
            "{}\n\nThe first of these: {}\n\n",
            markdown::fenced("csharp", &all.join("\n")),
            overloads[0].docs.summary
        );
    } else {
        for alike in overloads.chunk_by(|a, b| a.docs.summary == b.docs.summary) {
            let all: Vec<_> = alike.iter().map(declaration).collect();
            page += &format!(
                "{}\n{}\n\n",
                markdown::fenced("csharp", &all.join("\n")),
                alike[0].docs.summary
            );
        }
    }
    let mut list = |title: &str, items: Vec<(String, String)>| {
        if !items.is_empty() {
            page += &format!("## {title}\n\n");
            for (at, (name, text)) in items.iter().enumerate() {
                if !items[..at].iter().any(|(earlier, _)| earlier == name) {
                    page += &format!(
                        "- `{name}`{}{text}\n",
                        if text.is_empty() { "" } else { ": " }
                    );
                }
            }
            page += "\n";
        }
    };
    list(
        "Not in this version",
        later
            .iter()
            .map(|(package, overload)| (overload.signature.clone(), format!("in {package}")))
            .collect(),
    );
    list(
        "Parameters",
        overloads
            .iter()
            .flat_map(|overload| overload.docs.parameters.clone())
            .collect(),
    );
    list(
        "Exceptions",
        overloads
            .iter()
            .flat_map(|overload| overload.docs.exceptions.clone())
            .collect(),
    );
    let mut kinds: Vec<_> = members.iter().map(|member| member.kind.as_str()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    for kind in kinds {
        let title = format!("{}{}", kind[..1].to_uppercase(), &kind[1..])
            .replace("Property", "Propertie")
            .replace("Class", "Classe");
        let of_kind = members.iter().filter(|member| member.kind == kind);
        let lines: Vec<_> = match members.len() > MAX_DESCRIBED_MEMBERS {
            true => vec![
                of_kind
                    .map(|member| format!("`{}`", member.name))
                    .collect::<Vec<_>>()
                    .join(", "),
            ],
            false => of_kind
                .map(|member| format!("- `{}` {}", member.name, shorten(&member.summary, 130)))
                .collect(),
        };
        page += &format!("## {title}s\n\n{}\n\n", lines.join("\n"));
    }
    let first =
        |of: fn(&Overload) -> &String| overloads.iter().map(of).find(|text| !text.is_empty());
    for (title, text) in [
        ("Returns", first(|overload| &overload.docs.returns)),
        ("Remarks", first(|overload| &overload.docs.remarks)),
    ] {
        page.extend(text.map(|text| format!("## {title}\n\n{text}\n\n")));
    }
    markdown::tidy(&page)
}
