//! Finds the APIs that a name may mean, in some sets. These readings are tried in turn:
//!
//! ```text
//! HttpClient.HttpClient   a constructor
//! List.Add, [Obsolete]    the end of an ID, with or without `Attribute`
//! FileStream.CopyTo       a member that the type inherits, or that extends it
//! Console.Out.Write       a member of the type of another member
//! services.AddLogging     any member of that name, since a variable's type is unknown
//! ```

use super::name::{CONSTRUCTOR, Name, Part, lower};
use super::narrow::{depth, drop_generic_twins, fits_arity, fits_case, prefer};
use super::sets::{Api, ApiSets};
use index::format::api::{ApiKind, segments};
use index::regex;

/// A shorter variable's name says nothing of its type.
const MIN_TELLING_VARIABLE: usize = 3;

pub fn resolve<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
    let owners = owners(sets, name);
    as_constructor(sets, name, &owners)
        .or_else(|| as_declared(sets, name))
        .unwrap_or_else(|| as_undeclared_member(sets, name, owners))
}

/// The types that all but the last part name.
pub fn owners<'a>(sets: &ApiSets<'a>, name: &Name) -> Vec<Api<'a>> {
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

/// Applies all that the spelling tells, the surest sign first.
fn narrow_by_spelling(matches: &mut Vec<Api>, parts: &[Part]) {
    prefer(matches, |api| {
        fits_arity(&api.head.id, api.is_type(), parts)
    });
    prefer(matches, |api| fits_case(&api.head.id, parts));
    // The name is the whole ID.
    prefer(matches, |api| depth(&api.head.id) == parts.len());
    prefer(matches, |api| api.head.kind != ApiKind::Namespace);
    // Nothing but a namespace was left out.
    prefer(matches, |api| depth(&api.head.name) <= parts.len());
    drop_generic_twins(matches, |api| api.head.id.as_str());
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
        if !matches.iter().all(is_called_property) {
            return Some(matches);
        }
    }
    None
}

/// The members that the last part may mean, when what comes before it does not declare one.
fn as_undeclared_member<'a>(
    sets: &ApiSets<'a>,
    name: &Name,
    mut owners: Vec<Api<'a>>,
) -> Vec<Api<'a>> {
    let qualifier = name.qualifier();
    let Some(receiver) = qualifier.last() else {
        return Vec::new();
    };
    let mut named = sets.ending_in(&[name.last().text.to_lowercase()]);
    named.retain(|api| !api.is_type() && api.head.kind != ApiKind::Namespace && suits(name, api));
    if name.is_call {
        prefer(&mut named, |api| api.head.kind == ApiKind::Method);
    }

    if owners.is_empty() {
        owners = types_of_member(sets, qualifier).unwrap_or_default();
    }
    let mut members: Vec<_> = owners
        .iter()
        .flat_map(|owner| members_of(sets, owner, &named))
        .collect();
    members.dedup_by(|later, first| later.head.id == first.head.id);
    if !members.is_empty() {
        return members;
    }

    // Only a variable may be of any type. A type that lacks the member must not be given another's.
    let starts_unknown = || sets.ending_in(&lower(&qualifier[..1])).is_empty();
    let is_variable = !qualifier[0].text.starts_with(char::is_uppercase)
        || (qualifier.len() > 1 && owners.is_empty() && starts_unknown());
    if !is_variable {
        return Vec::new();
    }
    prefer(&mut named, |api| {
        api.head
            .extends
            .iter()
            .any(|id| is_named_after(&receiver.text, id))
    });
    named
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
    let ancestry = sets.ancestry(owner);
    for id in &ancestry {
        let inherited = named.iter().find(|api| {
            api.head.kind != ApiKind::Constructor && api.owner_id() == Some(id.as_str())
        });
        if let Some(inherited) = inherited {
            return vec![inherited.clone()];
        }
    }
    for id in &ancestry {
        let extending = named.iter().filter(|api| api.head.extends.contains(id));
        let extensions: Vec<_> = extending.cloned().collect();
        if !extensions.is_empty() {
            return extensions;
        }
    }
    Vec::new()
}

/// If the parts name one member, such as `Console.Out`, the types that its declared type may be.
fn types_of_member<'a>(sets: &ApiSets<'a>, parts: &[Part]) -> Option<Vec<Api<'a>>> {
    if parts.len() < 2 {
        return None;
    }
    let name = Name {
        parts: parts.to_vec(),
        is_attribute: false,
        is_call: false,
    };
    let matches = resolve(sets, &name);
    let member = match &matches[..] {
        [member] if !member.is_type() => member,
        _ => return None,
    };
    let entry = member.entry().ok()?;
    let signature = &entry.overloads.first()?.signature;
    let member_name = member.head.name.rsplit('.').next()?;
    let declared = Name::parse(declared_type(signature, member_name)?)?;
    Some(types_spelt(sets, &declared.parts))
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
