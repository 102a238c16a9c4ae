//! Finds the APIs that a name may mean, in some sets. These readings are tried in turn:
//!
//! ```text
//! HttpClient.HttpClient   a constructor
//! List.Add, [Obsolete]    the end of an ID, with or without `Attribute`
//! FileStream.CopyTo       a member that the type inherits, or that extends it
//! Console.Out.Write       a member of the type of another member
//! services.AddLogging     any member of that name, since a variable's type is unknown
//! ```
//!
//! A type without type arguments is first the plain one, and then its generic twins: `IQueryable.Average`
//! extends `IQueryable<T>`.

use super::name::{CONSTRUCTOR, Name, Part, lower};
use super::narrow::{depth, drop_generic_twins, fits_arity, fits_case, prefer};
use super::sets::{Api, ApiSets};
use index::format::api::{ApiKind, segments};
use index::regex;
use std::collections::BTreeSet;

/// A shorter variable's name says nothing of its type.
const MIN_TELLING_VARIABLE: usize = 3;
/// How many properties of one name are tried as a receiver.
const MAX_PROPERTIES: usize = 64;
/// What the framework calls the indexers that it does not call `Item`.
const OTHER_INDEXERS: [&str; 2] = ["Chars", "ItemOf"];
const NULLABLE: &str = "System.Nullable`1";

pub fn resolve<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
    let every_arity = owners_of_any_arity(sets, name);
    let plain = without_twins(every_arity.clone());
    let has_twins = plain.len() < every_arity.len();
    let matches = resolve_on(sets, name, plain);
    if matches.is_empty() && has_twins {
        return resolve_on(sets, name, every_arity);
    }
    matches
}

fn resolve_on<'a>(sets: &ApiSets<'a>, name: &Name, owners: Vec<Api<'a>>) -> Vec<Api<'a>> {
    as_constructor(sets, name, &owners)
        .or_else(|| as_declared(sets, name))
        .or_else(|| as_implied_member(name, &owners))
        .or_else(|| as_renamed_indexer(sets, name, &owners))
        .unwrap_or_else(|| as_undeclared_member(sets, name, owners))
}

/// The types that all but the last part are likeliest to name.
pub fn owners<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
    without_twins(owners_of_any_arity(sets, name))
}

/// As [`owners`], but `Task` is also `Task<T>`.
pub fn owners_of_any_arity<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
    match name.qualifier() {
        [] => Vec::new(),
        qualifier => types_spelt(sets, qualifier),
    }
}

fn types_spelt<'a>(sets: &ApiSets<'a>, parts: &[Part]) -> Vec<Api<'a>> {
    let mut types = sets.ending_in(&lower(parts));
    types.retain(Api::is_type);
    narrow_by_spelling(&mut types, parts);
    types
}

fn without_twins(mut matches: Vec<Api<'_>>) -> Vec<Api<'_>> {
    drop_generic_twins(&mut matches, |api| api.head.id.as_str());
    matches
}

/// A property that the first part may be, if the rest is found on it: a controller's `Request.Headers`.
pub fn property_receiver<'a>(sets: &ApiSets<'a>, name: &Name) -> Option<Api<'a>> {
    let first = name.qualifier().first()?;
    let mut properties = sets.ending_in(&[first.text.to_lowercase()]);
    if first.arity.is_some() || properties.iter().any(Api::is_type) {
        return None;
    }
    properties.retain(|api| api.head.kind == ApiKind::Property && api.own_name() == first.text);
    properties.truncate(MAX_PROPERTIES);
    properties.into_iter().find(|property| {
        let Some(in_full) = Name::parse(&property.head.id) else {
            return false;
        };
        let mut longer = name.clone();
        longer.parts = [&in_full.parts[..], &name.parts[1..]].concat();
        !resolve(sets, &longer).is_empty()
    })
}

/// Applies all that the spelling tells, the surest sign first.
fn narrow_by_spelling(matches: &mut Vec<Api>, parts: &[Part]) {
    // `OrderedDictionary<K, V>` is another type than `OrderedDictionary`, and years younger.
    matches.retain(|api| fits_arity(&api.head.id, api.is_type(), parts));
    prefer(matches, |api| fits_case(&api.head.id, parts));
    // The name is the whole ID.
    prefer(matches, |api| depth(&api.head.id) == parts.len());
    prefer(matches, |api| api.head.kind != ApiKind::Namespace);
    // Nothing but a namespace was left out.
    prefer(matches, |api| depth(&api.head.name) <= parts.len());
}

/// Whether an API is of a kind that can be written as the name was.
fn suits(name: &Name, api: &Api) -> bool {
    match api.head.kind {
        _ if api.is_type() => true,
        _ if name.is_attribute => false,
        ApiKind::Method | ApiKind::Constructor | ApiKind::Operator => true,
        _ if name.last().arity.is_some() => false,
        ApiKind::Property => true,
        _ => !name.is_call,
    }
}

/// `Type.Type` is a constructor, unless it is the full name of a type in a namespace of the same name.
fn as_constructor<'a>(sets: &ApiSets<'a>, name: &Name, owners: &[Api]) -> Option<Vec<Api<'a>>> {
    let owner_name = name.qualifier().last()?;
    if !owner_name.text.eq_ignore_ascii_case(&name.last().text) {
        return None;
    }
    let constructors: Vec<_> = owners
        .iter()
        .filter_map(|owner| sets.by_id(&format!("{}.{CONSTRUCTOR}", owner.head.id)))
        .collect();
    if constructors.is_empty() {
        return None;
    }
    let is_named_in_full = |api: &Api| api.is_type() && depth(&api.head.id) <= name.parts.len();
    let is_type_name = sets
        .ending_in(&lower(&name.parts))
        .iter()
        .any(is_named_in_full);
    (!is_type_name).then_some(constructors)
}

/// The APIs whose own IDs end in the name.
fn as_declared<'a>(sets: &ApiSets<'a>, name: &Name) -> Option<Vec<Api<'a>>> {
    let mut suffixed = name.parts.clone();
    suffixed.last_mut()?.text += "Attribute";
    let spellings = if name.is_attribute {
        [&suffixed, &name.parts]
    } else {
        [&name.parts, &suffixed]
    };

    // `list.Count()` is the extension method, though `List` has a property of that name.
    let is_called_property = |api: &Api| {
        let is_indexer = api.head.id.ends_with(".Item");
        name.is_call && api.head.kind == ApiKind::Property && !is_indexer
    };
    for parts in spellings {
        let mut matches = sets.ending_in(&lower(parts));
        narrow_by_spelling(&mut matches, parts);
        matches.retain(|api| suits(name, api));
        let matches = without_twins(matches);
        if !matches.iter().all(is_called_property) {
            return Some(matches);
        }
    }
    None
}

/// The types that have the member though they declare none: a struct's constructor, a delegate's `Invoke`.
fn as_implied_member<'a>(name: &Name, owners: &[Api<'a>]) -> Option<Vec<Api<'a>>> {
    let member = name.last().text.as_str();
    let has_it = |owner: &&Api<'a>| match owner.head.kind {
        ApiKind::Struct | ApiKind::Enum => member == CONSTRUCTOR,
        ApiKind::Delegate => matches!(member, CONSTRUCTOR | "Invoke" | "BeginInvoke" | "EndInvoke"),
        _ => false,
    };
    let types: Vec<_> = owners.iter().filter(has_it).cloned().collect();
    (!types.is_empty()).then_some(types)
}

/// `string.this[int]` is `String.Chars`.
fn as_renamed_indexer<'a>(sets: &ApiSets<'a>, name: &Name, owners: &[Api]) -> Option<Vec<Api<'a>>> {
    if name.last().text != "Item" {
        return None;
    }
    let mut indexers = Vec::new();
    for owner in owners {
        for own_name in OTHER_INDEXERS {
            indexers.extend(sets.by_id(&format!("{}.{own_name}", owner.head.id)));
        }
    }
    (!indexers.is_empty()).then_some(indexers)
}

/// The members that the last part may mean, when what comes before it does not declare one.
pub fn as_undeclared_member<'a>(
    sets: &ApiSets<'a>,
    name: &Name,
    mut owners: Vec<Api<'a>>,
) -> Vec<Api<'a>> {
    let qualifier = name.qualifier();
    let Some(receiver) = qualifier.last() else {
        return Vec::new();
    };
    let mut named = sets.ending_in(&[name.last().text.to_lowercase()]);
    named.retain(|api| api.head.kind != ApiKind::Namespace && suits(name, api));
    if name.is_call {
        prefer(&mut named, |api| api.head.kind == ApiKind::Method);
    }

    let mut is_of_unknown_type = false;
    if owners.is_empty() {
        let receivers = members_named(sets, qualifier);
        is_of_unknown_type = !receivers.is_empty();
        if let [receiver] = &receivers[..] {
            let declared = types_of_member(sets, receiver);
            owners = declared.types;
            is_of_unknown_type = declared.has_unknown;
        }
    }
    let mut members: Vec<_> = owners
        .iter()
        .flat_map(|owner| members_of(sets, owner, &named))
        .collect();
    let mut seen = BTreeSet::new();
    members.retain(|api| seen.insert(api.head.id.clone()));
    if !members.is_empty() {
        return members;
    }

    // Only a value may be of any type. A type that lacks the member must not be given another's.
    let is_variable = !qualifier[0].text.starts_with(char::is_uppercase);
    if !is_variable && !is_of_unknown_type {
        return Vec::new();
    }
    named.retain(|api| !api.is_type());
    prefer(&mut named, |api| {
        api.head
            .extends
            .iter()
            .any(|id| is_named_after(&receiver.text, id))
    });
    named
}

/// Whether a member was found by its own name alone, since what comes before it is of no known type.
pub fn has_unknown_receiver(sets: &ApiSets, name: &Name) -> bool {
    let qualifier = name.qualifier();
    if qualifier.is_empty() || !owners_of_any_arity(sets, name).is_empty() {
        return false;
    }
    if !qualifier[0].text.starts_with(char::is_uppercase) {
        return true;
    }
    match &members_named(sets, qualifier)[..] {
        [] => false,
        [receiver] => types_of_member(sets, receiver).has_unknown,
        _ => true,
    }
}

/// A variable's name is a hint only if a type's name ends in it: `services`, `IServiceCollection`.
fn is_named_after(variable: &str, type_id: &str) -> bool {
    let variable = variable.trim_start_matches('_').to_lowercase();
    let collection = format!("{}collection", variable.trim_end_matches('s'));
    let type_name = segments(type_id).pop().unwrap_or_default();
    variable.len() >= MIN_TELLING_VARIABLE
        && (type_name.ends_with(&variable) || type_name.ends_with(&collection))
}

/// Of the members `named`, the nearest that a type inherits, or else those that extend it.
fn members_of<'a>(sets: &ApiSets<'a>, owner: &Api, named: &[Api<'a>]) -> Vec<Api<'a>> {
    for id in &sets.ancestry(owner) {
        // What a class has only through an interface needs a cast.
        let is_interface = |api: &Api| api.head.kind == ApiKind::Interface;
        if !is_interface(owner) && sets.by_id(id).as_ref().is_some_and(is_interface) {
            continue;
        }
        let inherited = named.iter().find(|api| {
            api.head.kind != ApiKind::Constructor && api.owner_id() == Some(id.as_str())
        });
        if let Some(inherited) = inherited {
            return vec![inherited.clone()];
        }
    }
    for id in &sets.receivers(owner) {
        let extending = named.iter().filter(|api| api.head.extends.contains(id));
        let extensions: Vec<_> = extending.cloned().collect();
        if !extensions.is_empty() {
            return extensions;
        }
    }
    Vec::new()
}

/// The members that the parts name, such as `Console.Out`.
fn members_named<'a>(sets: &ApiSets<'a>, parts: &[Part]) -> Vec<Api<'a>> {
    if parts.len() < 2 {
        return Vec::new();
    }
    let name = Name {
        parts: parts.to_vec(),
        is_attribute: false,
        is_call: false,
    };
    let mut matches = resolve(sets, &name);
    matches.retain(|api| !api.is_type() && api.head.kind != ApiKind::Namespace);
    matches
}

/// What a member's overloads give.
struct DeclaredTypes<'a> {
    types: Vec<Api<'a>>,
    /// One gives a type parameter, an array or a tuple, or could not be read.
    has_unknown: bool,
}

fn types_of_member<'a>(sets: &ApiSets<'a>, member: &Api) -> DeclaredTypes<'a> {
    let overloads = member.entry().unwrap_or_default().overloads;
    let mut declared = DeclaredTypes {
        types: Vec::new(),
        has_unknown: overloads.is_empty(),
    };
    for overload in &overloads {
        let types = types_in_signature(sets, member, &overload.signature).unwrap_or_default();
        declared.has_unknown |= types.is_empty();
        declared.types.extend(types);
    }
    declared
}

/// The types that one declaration's own type may be.
fn types_in_signature<'a>(
    sets: &ApiSets<'a>,
    member: &Api,
    signature: &str,
) -> Option<Vec<Api<'a>>> {
    if member.head.kind == ApiKind::EnumValue {
        return Some(vec![sets.by_id(member.owner_id()?)?]);
    }
    let member_name = member.head.name.rsplit('.').next()?;
    let written = declared_type(signature, member_name)?;
    let mut types = without_twins(types_spelt(sets, &Name::parse(written)?.parts));
    // `long?` has `HasValue`, and after `?.` the members of `long`.
    let is_value_type = |api: &Api| matches!(api.head.kind, ApiKind::Struct | ApiKind::Enum);
    if signature.contains(&format!("{written}? {member_name}")) && types.iter().any(is_value_type) {
        types.extend(sets.by_id(NULLABLE));
    }
    Some(types)
}

/// The type that comes before a member's name in its C# declaration.
fn declared_type<'a>(signature: &'a str, member_name: &str) -> Option<&'a str> {
    let (before_name, _) = signature.rsplit_once(&format!(" {member_name}"))?;
    let last_type = regex!(r"([\w.]+(?:<.*>)?)\??$").captures(before_name)?;
    Some(last_type.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::{declared_type, is_named_after};

    #[test]
    fn a_member_has_the_type_before_its_name() {
        for (signature, name, declared) in [
            (
                "public static TextWriter Out { get; }",
                "Out",
                Some("TextWriter"),
            ),
            (
                "public Uri? BaseAddress { get; set; }",
                "BaseAddress",
                Some("Uri"),
            ),
            (
                "public IList<string> Names { get; }",
                "Names",
                Some("IList<string>"),
            ),
            ("public byte[] Data { get; }", "Data", None),
        ] {
            assert_eq!(declared_type(signature, name), declared);
        }
    }

    #[test]
    fn a_variable_hints_at_a_type_that_ends_in_its_name() {
        for (variable, id, is_hint) in [
            ("services", "A.IServiceCollection", true),
            ("_logger", "A.ILogger`1", true),
            ("app", "A.IApplicationBuilder", false),
            ("er", "A.ILogger", false),
        ] {
            assert_eq!(is_named_after(variable, id), is_hint, "{variable}");
        }
    }
}
