//! Tells when no overload takes the argument types that a name was written with.
//!
//! It errs only one way. Whatever might convert is taken to, and type arguments are not compared:
//!
//! ```text
//! Math.Sqrt(int)               taken: int widens to double
//! Console.WriteLine(Uri)       taken: by object
//! int.Parse(string, bool)      no overload
//! widget.Spin(3, isClockwise)  not judged, since these are values
//! ```

use super::name::{Name, lower};
use super::resolve;
use super::sets::{ARRAY, Api, ApiSets};
use super::signature::{Parameter, last_list, parameters};
use index::dotnet::doc_id;
use index::format::api::ApiKind;

/// Each numeric type, with those that it converts to by itself.
#[rustfmt::skip]
const WIDENINGS: [(&str, &str); 12] = [
    ("SByte", "Int16 Int32 Int64 IntPtr Single Double Decimal"),
    ("Byte", "Int16 UInt16 Int32 UInt32 Int64 UInt64 IntPtr UIntPtr Single Double Decimal"),
    ("Int16", "Int32 Int64 IntPtr Single Double Decimal"),
    ("UInt16", "Int32 UInt32 Int64 UInt64 IntPtr UIntPtr Single Double Decimal"),
    ("Char", "UInt16 Int32 UInt32 Int64 UInt64 IntPtr UIntPtr Single Double Decimal"),
    ("Int32", "Int64 IntPtr Single Double Decimal"),
    ("UInt32", "Int64 UInt64 UIntPtr Single Double Decimal"),
    ("Int64", "Single Double Decimal"),
    ("UInt64", "Single Double Decimal"),
    ("IntPtr", "Int64 Single Double Decimal"),
    ("UIntPtr", "UInt64 Single Double Decimal"),
    ("Single", "Double"),
];

/// How the types of a call's arguments fit the overloads.
pub enum Fit {
    /// An overload takes them, and neither side has type arguments, modifiers or arrays.
    Plain,
    /// An overload takes them, if type arguments and modifiers are ignored.
    Possible,
    /// None takes this list, which is as it was written.
    Refused(String),
}

/// `None` if the name has no list of types, or an overload cannot be read.
pub fn fit(sets: &ApiSets, written: &str, name: &Name, matches: &[Api]) -> Option<Fit> {
    let is_callable = |api: &Api| matches!(api.head.kind, ApiKind::Method | ApiKind::Constructor);
    if !name.is_call || !matches.iter().all(is_callable) {
        return None;
    }
    // `Split()` is a way to write any overload.
    let items = last_list(written).filter(|items| !items.is_empty())?;
    let mut arguments = Vec::new();
    for item in &items {
        let argument = Parameter::parse(item)?;
        // No argument is of a static class, so the `Path` of `ReadAllText(Path)` is a value.
        if argument.is_optional || types_of(sets, &argument).iter().all(is_static_class) {
            return None;
        }
        arguments.push(argument);
    }

    // A name that is no type is a type parameter.
    let is_plain =
        |parameter: &Parameter| parameter.is_plain && !types_of(sets, parameter).is_empty();
    // An `int?` is a `Nullable<int>`.
    let are_plain = arguments.iter().all(is_plain) && !items.concat().contains('?');
    let mut best = Fit::Refused(items.join(", "));
    for candidate in candidates(sets, name, matches) {
        let is_extension = !candidate.head.extends.is_empty();
        // Another candidate may be out of reach, as `IList.Add` is on a `List<T>`.
        let is_named = matches.iter().any(|api| api.head.id == candidate.head.id);
        for overload in candidate.entry().ok()?.overloads {
            let declared = parameters(&overload.signature)?;
            let after_receiver = declared
                .get(1..)
                .filter(|_| is_extension && overload.extension_block.is_none());
            // Called through its class, a member of an `extension` block takes the receiver first.
            let is_in_block = overload.extension_block.is_some();
            if takes(sets, &declared, &arguments)
                || (is_in_block && takes(sets, &declared, &arguments[1..]))
                || after_receiver.is_some_and(|rest| takes(sets, rest, &arguments))
            {
                if !are_plain {
                    return Some(Fit::Possible);
                }
                let is_generic = overload.signature.contains(">(");
                if is_named && !is_generic && declared.iter().all(is_plain) {
                    return Some(Fit::Plain);
                }
                best = Fit::Possible;
            }
        }
    }
    Some(best)
}

/// Whether a call has no arguments, and no overload has parameters.
pub fn is_without_arguments(written: &str, matches: &[Api]) -> bool {
    let has_empty_list = |text: &str| last_list(text).is_some_and(|items| items.is_empty());
    let takes_nothing = |api: &Api| {
        let overloads = api.entry().unwrap_or_default().overloads;
        let mut signatures = overloads.iter().map(|overload| overload.signature.as_str());
        !overloads.is_empty() && signatures.all(has_empty_list)
    };
    has_empty_list(written) && matches.iter().all(takes_nothing)
}

fn is_static_class(api: &Api) -> bool {
    let overloads = api.entry().unwrap_or_default().overloads;
    overloads
        .iter()
        .any(|overload| overload.signature.contains("static class "))
}

/// The matches, with the inherited and extension methods that the same call could reach.
fn candidates<'a>(sets: &ApiSets<'a>, name: &Name, matches: &[Api]) -> Vec<Api<'a>> {
    let mut owners = resolve::owners_of_any_arity(sets, name);
    let is_on_variable = owners.is_empty();
    owners.extend(matches.iter().filter_map(|api| sets.by_id(api.owner_id()?)));
    let reached: Vec<_> = owners
        .iter()
        .flat_map(|owner| sets.receivers(owner))
        .collect();

    let own_name = matches.first().map_or("", |api| api.own_name());
    let mut named = sets.every_copy_ending_in(&[own_name.to_lowercase()]);
    named.retain(|api| match api.head.kind {
        ApiKind::Constructor => {
            let is_its_type = |owner: &Api| api.owner_id() == Some(owner.head.id.as_str());
            owners.iter().any(is_its_type)
        }
        ApiKind::Method => {
            let is_reached =
                |id: &String| api.owner_id() == Some(id.as_str()) || api.head.extends.contains(id);
            is_on_variable || reached.iter().any(is_reached)
        }
        _ => false,
    });
    named
}

fn takes(sets: &ApiSets, declared: &[Parameter], arguments: &[Parameter]) -> bool {
    let spread = declared.last().filter(|last| last.is_params);
    let are_taken = arguments
        .iter()
        .enumerate()
        .all(|(at, argument)| match spread {
            Some(last) if at + 1 >= declared.len() => spreads_into(sets, argument, last),
            _ => declared
                .get(at)
                .is_some_and(|parameter| converts(sets, argument, parameter)),
        });
    let mut left_out = declared.iter().skip(arguments.len());
    are_taken && left_out.all(|parameter| parameter.is_optional || parameter.is_params)
}

/// The elements of a `params` collection that is not an array are a type argument, and so may be any.
fn spreads_into(sets: &ApiSets, argument: &Parameter, last: &Parameter) -> bool {
    let element = Parameter {
        parts: last.parts.clone(),
        is_array: false,
        ..*last
    };
    !last.is_array || converts(sets, argument, last) || converts(sets, argument, &element)
}

fn converts(sets: &ApiSets, from: &Parameter, to: &Parameter) -> bool {
    converts_by_rule(sets, from, to) || converts_by_operator(sets, from, to)
}

/// The conversions that the language has: identity, widening, and to a base.
fn converts_by_rule(sets: &ApiSets, from: &Parameter, to: &Parameter) -> bool {
    let wanted = to.type_name();
    if to.is_array && !from.is_array {
        return false;
    }
    // A name that is no type is a type parameter, or `dynamic`.
    if wanted == "Object" || wanted == "Nullable" || types_of(sets, to).is_empty() {
        return true;
    }
    let is_base = |of: &Api| {
        sets.ancestry(of)
            .iter()
            .any(|id| doc_id::display(id, 1) == wanted)
    };
    if from.is_array && !to.is_array {
        return wanted.ends_with("Span") || sets.by_id(ARRAY).is_none_or(|array| is_base(&array));
    }
    let widens = |(narrow, wider): &(&str, &str)| {
        *narrow == from.type_name() && wider.split(' ').any(|name| name == wanted)
    };
    (!from.is_array && WIDENINGS.iter().any(widens))
        || from.type_name() == "Nullable"
        || types_of(sets, from).iter().any(is_base)
}

/// Whether either type, or a base of one, declares an implicit operator between them.
fn converts_by_operator(sets: &ApiSets, from: &Parameter, to: &Parameter) -> bool {
    let mut types = types_of(sets, from);
    types.extend(types_of(sets, to));
    let ids = types.iter().flat_map(|api| sets.ancestry(api));
    let operators = ids.filter_map(|id| sets.by_id(&format!("{id}.op_Implicit"))?.entry().ok());
    operators.flat_map(|entry| entry.overloads).any(|overload| {
        // An operator that cannot be read may be the one.
        operator_types(&overload.signature).is_none_or(|(source, result)| {
            converts_by_rule(sets, from, &source) && converts_by_rule(sets, &result, to)
        })
    })
}

/// What a conversion operator takes, and what it gives.
fn operator_types(signature: &str) -> Option<(Parameter, Parameter)> {
    let (_, after_keyword) = signature.split_once(" operator ")?;
    let (result, _) = after_keyword.split_once('(')?;
    Some((parameters(signature)?.pop()?, Parameter::parse(result)?))
}

/// The types that are written so, to the letter, since `timeout` is a variable.
fn types_of<'a>(sets: &ApiSets<'a>, parameter: &Parameter) -> Vec<Api<'a>> {
    let mut types = sets.ending_in(&lower(&parameter.parts));
    types.retain(|api| api.is_type() && doc_id::display(&api.head.id, 1) == parameter.type_name());
    types
}
