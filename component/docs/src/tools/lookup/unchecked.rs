//! Says what a confirmation leaves open. A look-up finds names, and is no type checker.
//!
//! ```text
//! Task<int>.Unwrap         It extends only `Task<Task>`, …. Not checked: whether the receiver fits.
//! services.AddScoped<A>()  Not checked: the type of `services`; the method's type arguments; the arguments.
//! ```

use super::name::dotted;
use super::overloads::{self, Fit};
use super::question::Question;
use super::selection::Selection;
use super::sets::{Api, pack_version};
use super::{desktop, receiver, resolve};
use crate::target::Family;
use index::dotnet::doc_id;
use index::format::api::ApiKind;

/// The one assembly of .NET Framework that a project need not reference.
const CORE_LIBRARY: &str = "mscorlib";

/// The sentences that go with a name that exists as `matches`. There are none if all of it was checked.
pub fn remarks(selection: &Selection, question: &Question, matches: &[Api]) -> Vec<String> {
    let sets = &selection.active;
    let name = &question.name;
    let mut sentences = Vec::new();
    let mut open = Vec::new();

    let is_member = |api: &Api| !api.is_type() && api.head.kind != ApiKind::Namespace;
    if matches.iter().all(is_member) && resolve::has_unknown_receiver(sets, name) {
        open.push(format!("the type of `{:.60}`", dotted(name.qualifier())));
    } else if let Some(restriction) = restriction(question, matches) {
        sentences.push(restriction);
        open.push("whether the receiver fits".into());
    }

    let is_method = |api: &Api| api.head.kind == ApiKind::Method;
    if name.last().arity.is_some() && matches.iter().any(is_method) {
        open.push("the method's type arguments".into());
    }
    if name.is_call && !overloads::is_without_arguments(&question.written, matches) {
        match overloads::fit(sets, &question.written, name, matches) {
            Some(Fit::Plain) => {}
            Some(Fit::Possible) => open.push("generics, `ref` and `out` in the arguments".into()),
            _ => open.push("the arguments".into()),
        }
    }
    if let [api] = matches
        && let Some(assembly) = optional_assembly(selection, api)
    {
        open.push(format!("whether the project references {assembly}.dll"));
    }

    if !open.is_empty() {
        sentences.push(format!("Not checked: {}.", open.join("; ")));
    }
    sentences
}

/// What the extension members ask of a receiver, if the name has one and not their own class.
fn restriction(question: &Question, matches: &[Api]) -> Option<String> {
    let written = &question.name.qualifier().last()?.text;
    let mut overloads = Vec::new();
    for api in matches {
        let class = doc_id::display(api.owner_id()?, 1);
        if !api.head.extends.is_empty() && !class.eq_ignore_ascii_case(written) {
            overloads.extend(api.entry().ok()?.overloads);
        }
    }
    // The parsed name has lost its type arguments.
    let member = format!(".{}", question.name.last().text);
    let around_member = question.written.rsplit_once(member.as_str());
    let written_type = around_member.map_or("", |(before, _)| before.trim_end_matches("()"));
    receiver::restriction(&overloads, written_type)
}

/// An API's assembly, if that is in a reference pack of which the projects get only a part.
fn optional_assembly(selection: &Selection, api: &Api) -> Option<String> {
    let pack = pack_version(api.set)?;
    if selection.members().is_empty() || api.head.kind == ApiKind::Namespace {
        return None;
    }
    let assembly = api.entry().ok()?.assembly;
    let is_optional = match pack.family {
        Family::Framework => assembly != CORE_LIBRARY,
        _ => desktop::may_be_left_out(selection, api, &assembly),
    };
    is_optional.then_some(assembly)
}
