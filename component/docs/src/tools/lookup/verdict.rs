//! What a reply may claim of a name in a project, and the words for it.
//!
//! A denial is made only with proof: all that the project compiles against was read. Without proof, each
//! becomes [`Verdict::Unchecked`]. Programs read the first words of these sentences, so they do not change.

use super::name::Name;
use super::overloads::Fit;
use super::question::{Missing, Question};
use super::selection::{Selection, is_same_package};
use super::sets::{Api, ApiSets, pack_version};
use super::{desktop, internals, narrow, overloads, remedy, render, resolve};
use crate::workspace::listed;
use index::dotnet::doc_id;
use index::format::api::ApiKind;
use index::format::manifest::Set;

/// How many different verdicts one line spells out.
const MAX_SENTENCES: usize = 5;

/// How a name stands in one project. Projects with equal verdicts share a sentence.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Exists,
    /// It is in `home`, and `remedy` is what to add.
    NotReferenced {
        home: String,
        remedy: String,
    },
    /// It is in `home`, which is for another version. `instead` is the version that is in use.
    NotAvailable {
        home: String,
        instead: Option<String>,
    },
    NoOverload {
        arguments: String,
    },
    NoMember {
        owner: String,
    },
    NoApi,
    /// `seen` is a sentence on what was found all the same.
    Unchecked {
        reason: String,
        seen: String,
    },
}

/// A verdict, with the APIs that it is about.
pub struct Finding<'a> {
    pub verdict: Verdict,
    /// Empty if no set has the name.
    pub matches: Vec<Api<'a>>,
}

/// Looks a name up in one selection.
pub fn judge<'a>(selection: &Selection<'a>, question: &Question) -> Finding<'a> {
    let mut finding = judge_by_public_api(selection, question);
    let is_denial = !matches!(finding.verdict, Verdict::Exists | Verdict::Unchecked { .. });
    if is_denial && let Some(reason) = internals::doubt(selection, &question.name) {
        let seen = "See its source.".to_owned();
        finding.verdict = Verdict::Unchecked { reason, seen };
    }
    finding
}

fn judge_by_public_api<'a>(selection: &Selection<'a>, question: &Question) -> Finding<'a> {
    let name = &question.name;
    let (left_out, mut matches): (Vec<_>, Vec<_>) =
        meanings(&selection.active, selection, question)
            .into_iter()
            .partition(|api| desktop::is_left_out(selection, api));
    if matches.is_empty() && !left_out.is_empty() {
        matches = desktop::inherited_instead(selection, name);
    }
    if !matches.is_empty() {
        let verdict = match overloads::fit(&selection.active, &question.written, name, &matches) {
            Some(Fit::Refused(arguments)) => {
                let seen = format!("None of the overloads that were read takes ({arguments}).");
                if_proved(selection, Verdict::NoOverload { arguments }, seen)
            }
            Some(Fit::Plain | Fit::Possible) | None => Verdict::Exists,
        };
        return Finding { verdict, matches };
    }

    if let Some(api) = left_out.first() {
        let home = render::package(api.set);
        let remedy = remedy::reference(api, selection);
        let seen = format!("It is in {home}, and needs {remedy}.");
        return Finding {
            verdict: if_proved(selection, Verdict::NotReferenced { home, remedy }, seen),
            matches: left_out,
        };
    }

    let matches = meanings(&selection.all, selection, question);
    // A type that is not referenced may inherit the member from one that is.
    let owners = resolve::owners_of_any_arity(&selection.all, name);
    let mut involved = matches.iter().chain(&owners);
    let verdict = match involved.find(|api| !selection.active.holds(api)) {
        Some(outsider) if !matches.is_empty() => elsewhere(selection, outsider),
        _ => absent(selection, question),
    };
    Finding { verdict, matches }
}

/// What a question resolves to, less what the compiler would not take for it.
fn meanings<'a>(sets: &ApiSets<'a>, selection: &Selection, question: &Question) -> Vec<Api<'a>> {
    let exact = as_compiler_meant(sets, question);
    let mut matches = resolve::resolve(sets, exact.as_ref().unwrap_or(&question.name));
    if question.missing == Some(Missing::TypeOrNamespace) {
        matches.retain(|api| {
            let is_top_level = api.is_type() && narrow::depth(&api.head.name) == 1;
            is_top_level || api.head.kind == ApiKind::Namespace
        });
    }

    // A name that is all in lower case was typed without care for capitals.
    let written = &question.name.last().text;
    let is_exact = question.missing.is_some() || written.contains(char::is_uppercase);
    let members = selection.members();
    let minds_case = members
        .iter()
        .any(|member| !member.path.ends_with(".vbproj"));
    if is_exact && minds_case {
        matches.retain(|api| {
            let own = doc_id::display(&api.head.id, 1);
            own == *written || !own.eq_ignore_ascii_case(written)
        });
    }
    matches
}

/// A compiler writes every type argument, so in its error `Task` is never `Task<T>`.
fn as_compiler_meant(sets: &ApiSets, question: &Question) -> Option<Name> {
    if question.missing != Some(Missing::Member) {
        return None;
    }
    let mut exact = question.name.clone();
    let owner = exact.parts.iter_mut().nth_back(1)?;
    owner.arity = owner.arity.or(Some(0));
    // An error that was retyped may have lost them.
    let has_owner = !resolve::owners(sets, &exact).is_empty();
    has_owner.then_some(exact)
}

fn if_proved(selection: &Selection, denial: Verdict, seen: String) -> Verdict {
    match selection.doubt() {
        Some(reason) => Verdict::Unchecked { reason, seen },
        None => denial,
    }
}

/// The verdict on an API that only a set outside the selection has.
pub fn elsewhere(selection: &Selection, api: &Api) -> Verdict {
    let home = render::package(api.set);
    let seen = format!("It is in {home}.");
    let counterpart = selection.counterpart(api.set);
    let denial = if counterpart.is_some() || is_out_of_reach(selection, api.set) {
        let instead = counterpart.map(render::package);
        Verdict::NotAvailable { home, instead }
    } else {
        let remedy = remedy::reference(api, selection);
        Verdict::NotReferenced { home, remedy }
    };
    if selection.label().is_some() {
        return if_proved(selection, denial, seen);
    }

    // With no project, only what one version of a package lacks can be proved.
    let is_of_version = |set: &Set| pack_version(set).is_none_or(|pack| pack == selection.version);
    let same_package = selection.active.only(|set| is_same_package(set, api.set));
    if counterpart.is_some_and(is_of_version) && same_package.doubt().is_none() {
        denial
    } else {
        if_proved(selection, denial, seen)
    }
}

/// Whether a set is a reference pack that no reference would bring to this version.
fn is_out_of_reach(selection: &Selection, set: &Set) -> bool {
    let wanted = selection.version;
    let is_wanted_pack =
        |other: &Set| pack_version(other) == Some(wanted) && is_same_package(other, set);
    pack_version(set).is_some_and(|pack| {
        pack.family != wanted.family || (pack != wanted && selection.all.sets().any(is_wanted_pack))
    })
}

/// The verdict on a name that no set has.
fn absent(selection: &Selection, question: &Question) -> Verdict {
    let name = &question.name;
    if let [owner] = &resolve::owners(&selection.active, name)[..] {
        let seen = format!(
            "`{}` of {} does not list it.",
            owner.head.name,
            render::package(owner.set)
        );
        let owner = owner.head.name.clone();
        return if_proved(selection, Verdict::NoMember { owner }, seen);
    }
    if question.missing.is_none()
        && let Some(property) = resolve::property_receiver(&selection.active, name)
    {
        let reason = format!("`{}` is no type", property.own_name());
        let seen = format!(
            "It may be a property, such as `{}`; write its type in its place.",
            property.full_name()
        );
        return Verdict::Unchecked { reason, seen };
    }
    let seen = "It is not in what was read.".to_owned();
    if_proved(selection, Verdict::NoApi, seen)
}

impl Verdict {
    /// The verdict as a sentence or two. `projects` is `None` if it is only for a version.
    pub fn sentence(&self, question: &Question, projects: Option<&str>) -> String {
        let name = question.name.shown();
        let place = projects.unwrap_or("the library");
        match self {
            Self::Exists => format!("`{name}` exists in {place}."),
            Self::NotReferenced { home, remedy } => {
                format!("NOT REFERENCED by {place}: `{name}` is in {home}; add {remedy}.")
            }
            Self::NotAvailable { home, instead } => {
                let missing =
                    |place: &str| format!("NOT AVAILABLE in {place}: `{name}` is missing there.");
                match (projects, instead) {
                    (None, Some(instead)) => format!("{} It is in {home}.", missing(instead)),
                    (_, Some(instead)) => {
                        format!("{} It is in {home}, and not in {instead}.", missing(place))
                    }
                    (_, None) => format!("{} It is in {home}.", missing(place)),
                }
            }
            Self::NoOverload { arguments } => {
                format!("No overload of `{name}` takes ({arguments}) in {place}.")
            }
            Self::NoMember { owner } => format!(
                "`{owner}` has no member `{}` in {place}, of those that are public or protected.",
                question.name.last().text
            ),
            Self::NoApi => format!("No API named `{name}` is referenced by {place}."),
            Self::Unchecked { reason, seen } => match projects {
                Some(projects) => {
                    format!("`{name}` could not be checked: in {projects}, {reason}. {seen}")
                }
                None => format!("`{name}` could not be checked: {reason}. {seen}"),
            },
        }
    }
}

/// One line for all the selections, each with its finding. `None` if the name exists in every one.
pub fn summary(
    question: &Question,
    selections: &[Selection],
    findings: &[Finding],
) -> Option<String> {
    let mut groups: Vec<(&Verdict, Vec<String>)> = Vec::new();
    for (selection, finding) in selections.iter().zip(findings) {
        let label = selection.label().map(String::from);
        match groups
            .iter_mut()
            .find(|(verdict, _)| **verdict == finding.verdict)
        {
            Some((_, labels)) => labels.extend(label),
            None => groups.push((&finding.verdict, label.into_iter().collect())),
        }
    }
    // Doubt comes before denial, since the first words speak for every project.
    groups.sort_by_key(|(verdict, _)| match verdict {
        Verdict::Exists => 0,
        Verdict::Unchecked { .. } => 1,
        _ => 2,
    });
    let exists = *groups.first()?.0 == Verdict::Exists;
    if exists && groups.len() == 1 {
        return None;
    }

    let left_out: usize = groups
        .iter()
        .skip(MAX_SENTENCES)
        .map(|(_, labels)| labels.len())
        .sum();
    let mut sentences = Vec::new();
    if exists {
        sentences.push("DIFFERS by project:".to_owned());
    }
    for (verdict, labels) in groups.into_iter().take(MAX_SENTENCES) {
        // A reason speaks of one project.
        let is_shared_reason = labels.len() > 1 && matches!(verdict, Verdict::Unchecked { .. });
        let each = if is_shared_reason { "each of " } else { "" };
        let projects = (!labels.is_empty()).then(|| format!("{each}{}", listed(labels)));
        sentences.push(verdict.sentence(question, projects.as_deref()));
    }
    if left_out > 0 {
        sentences.push(format!("Pass `project` for one of the other {left_out}."));
    }
    Some(sentences.join(" "))
}
