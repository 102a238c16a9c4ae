//! Finds the comment that each `<inheritdoc/>` refers to, which may be in another set.
//!
//! A generic base spells its parameters with its own type parameters, so those are replaced first:
//!
//! ```text
//! class CrateStore : IStore<string>     Put(List<string>)   inherits from   IStore<T>.Put(List<T>)
//! ```

use super::sets::{Api, ApiSets, OBJECT};
use index::dotnet::doc_id;
use index::format::api::{DocComment, Entry, Overload};
use index::format::file;

/// How many times in a row a comment may inherit from one that inherits.
const MAX_DEPTH: u8 = 4;
/// How many `<inheritdoc/>` elements are followed for one overload, however they branch.
const MAX_FOLLOWED: usize = 48;
const MAX_BASES: usize = 64;
/// In bytes. A type that derives from an instance of itself has ever longer arguments.
const MAX_TYPE_ARGUMENT: usize = 2000;

/// What a comment may inherit from: a member or a type, with the type arguments that its heir gives it.
#[derive(PartialEq)]
struct Base {
    id: String,
    arguments: Vec<String>,
}

/// An API's entry, with what its comments inherit.
pub fn documented(sets: &ApiSets, api: &Api) -> file::Result<Entry> {
    let mut entry = api.entry()?;
    for overload in &mut entry.overloads {
        resolve(sets, api, overload, 0, &mut 0);
    }
    Ok(entry)
}

fn resolve(sets: &ApiSets, api: &Api, overload: &mut Overload, depth: u8, followed: &mut usize) {
    let own_id = &overload.doc_id;
    overload.docs.resolve(&overload.signature, |inherit| {
        *followed += 1;
        if depth >= MAX_DEPTH || *followed > MAX_FOLLOWED {
            return None;
        }
        let sources = match inherit.cref.as_str() {
            "" => implied_sources(sets, api, own_id),
            cref => named_source(sets, cref).into_iter().collect(),
        };
        sources.into_iter().find_map(|(base, mut source)| {
            resolve(sets, &base, &mut source, depth + 1, followed);
            says_something(&source.docs).then_some(source.docs)
        })
    });
}

fn says_something(comment: &DocComment) -> bool {
    let texts = [
        &comment.summary,
        &comment.returns,
        &comment.remarks,
        &comment.examples,
    ];
    texts.iter().any(|text| !text.is_empty())
        || !comment.parameters.is_empty()
        || !comment.exceptions.is_empty()
}

/// The overload that a `cref` names. One that names none exactly means the first.
fn named_source<'a>(sets: &ApiSets<'a>, cref: &str) -> Option<(Api<'a>, Overload)> {
    let api = sets.by_id(doc_id::name(cref))?;
    let overloads = api.entry().ok()?.overloads;
    let exact = overloads
        .iter()
        .position(|overload| overload.doc_id == cref);
    let overload = overloads.into_iter().nth(exact.unwrap_or(0))?;
    Some((api, overload))
}

/// What the overload with this ID overrides or implements, nearest first.
fn implied_sources<'a>(sets: &ApiSets<'a>, api: &Api, own_id: &str) -> Vec<(Api<'a>, Overload)> {
    let mut bases = Vec::new();
    if api.is_type() {
        bases = base_types(sets, &api.head.id);
        bases.retain(|base| base.id != OBJECT);
    } else if let Some(owner_id) = api.owner_id() {
        bases = base_types(sets, owner_id);
        for base in &mut bases {
            base.id = format!("{}.{}", base.id, api.own_name());
        }
    }
    let source = |base: Base| {
        let found = sets.by_id(&base.id)?;
        let overloads = found.entry().ok()?.overloads;
        let overload = matching(overloads, &base.arguments, own_id)?;
        Some((found, overload))
    };
    bases.into_iter().filter_map(source).collect()
}

/// All that a type derives from or implements, nearest first, with type arguments in the type's own terms.
fn base_types(sets: &ApiSets, id: &str) -> Vec<Base> {
    let plain = |id: &str| Base {
        id: id.into(),
        arguments: Vec::new(),
    };
    let mut types = vec![plain(id)];
    let mut at = 0;
    while at < types.len().min(MAX_BASES) {
        let entry = sets.by_id(&types[at].id).and_then(|api| api.entry().ok());
        let entry = entry.unwrap_or_default();
        for (place, id) in entry.bases.into_iter().enumerate() {
            let written = entry.base_arguments.get(place).into_iter().flatten();
            let arguments: Vec<_> = written
                .map(|argument| doc_id::substitute(argument, &types[at].arguments))
                .collect();
            let is_bounded = arguments
                .iter()
                .all(|argument| argument.len() <= MAX_TYPE_ARGUMENT);
            let base = Base { id, arguments };
            if is_bounded && base.id != OBJECT && !types.contains(&base) {
                types.push(base);
            }
        }
        at += 1;
    }
    types.remove(0);
    types.push(plain(OBJECT));
    types
}

/// The overload of a base that has the parameters of `wanted_id`, given the base's type arguments.
fn matching(overloads: Vec<Overload>, arguments: &[String], wanted_id: &str) -> Option<Overload> {
    let wanted = doc_id::parameters(wanted_id);
    let count = |list: &str| list.split_terminator(',').count();
    let is_exact = |overload: &Overload| {
        doc_id::substitute(doc_id::parameters(&overload.doc_id), arguments) == wanted
    };
    // Format 1 has no type arguments, so there the number of a generic base's parameters must do.
    let is_like = |overload: &Overload| {
        let own = doc_id::parameters(&overload.doc_id);
        let has_type_parameter = own.replace("``", "").contains('`');
        arguments.is_empty() && has_type_parameter && count(own) == count(wanted)
    };
    let exact = overloads.iter().position(is_exact);
    let at = exact.or_else(|| overloads.iter().position(is_like))?;
    overloads.into_iter().nth(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generic_base_is_matched_by_its_type_arguments() {
        let overloads = ["M:B.F", "M:B.F(`0)", "M:B.F(List{`0})", "M:B.F(X)"].map(|id| Overload {
            doc_id: id.into(),
            ..Overload::default()
        });
        for (wanted, argument, expected) in [
            ("M:D.F", Some("S"), Some("M:B.F")),
            ("M:D.F(S)", Some("S"), Some("M:B.F(`0)")),
            ("M:D.F(List{S})", Some("S"), Some("M:B.F(List{`0})")),
            ("M:D.F(X)", Some("S"), Some("M:B.F(X)")),
            ("M:D.F(Y)", Some("S"), None),
            ("M:D.F(Y)", None, Some("M:B.F(`0)")),
        ] {
            let arguments = Vec::from_iter(argument.map(String::from));
            let found = matching(overloads.to_vec(), &arguments, wanted);
            let id = found.map(|overload| overload.doc_id);
            assert_eq!(id.as_deref(), expected, "{wanted}");
        }
    }
}
