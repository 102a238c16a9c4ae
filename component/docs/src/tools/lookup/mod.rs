//! `lookup_dotnet_api`: finds the API that a name means, and gives its reference page.
//!
//! ```text
//! 1. Read the name as code writes it: `new List<int>()` is `List<>.#ctor`.      name
//! 2. Choose the API sets that fit the version.                                  selection
//! 3. Resolve the name in those, or else in the sets of other versions.          resolve
//! 4. If the library lacks the API or the version, ask Learn, if that is safe.   live, sendable
//! 5. If nothing has the name, try the nearest spellings.                        spelling
//! 6. Give the page of the one match, or a list of several.                      page, reply
//! ```
//!
//! The other tools come here too: search for a [`reference()`] to put among its results, and fetch for
//! the [`page_at`] an API's URL.

mod inherit;
mod link;
mod live;
mod name;
mod narrow;
mod page;
mod reference;
mod render;
mod reply;
mod resolve;
mod selection;
mod sendable;
mod sets;
mod spelling;

pub use page::page_at;
pub use reference::reference;
pub use sendable::names_private_api;

use crate::call::Call;
use crate::failure::{checked, unreadable};
use crate::sources::learn::{self, FULL_WAIT, SHORT_WAIT};
use crate::text::document::PageNote;
use interface::tools::LookupArguments;
use mcp::tool::Failure;
use name::Name;
use selection::{Selection, pack_version};
use sets::{Api, ApiSets};

/// What came of asking Learn.
enum FromLearn {
    /// The whole reply.
    Answer(String),
    /// It was not needed, may not be asked at all, or has no such API.
    Nothing,
    /// The name was not sent, since it may be private.
    Withheld,
    Failed(learn::Error),
}

/// Runs the tool.
pub fn run(call: &Call, arguments: &LookupArguments) -> Result<String, Failure> {
    let written = checked("name", &arguments.name)?;
    let name = Name::parse(written).ok_or_else(|| not_a_name(written))?;
    let selection = Selection::new(&call.library, call.target.version);
    let mut call_notes = vec![call.target.note()];
    call_notes.extend(call.library.faults());

    let mut warning = None;
    let mut matches = resolve::resolve(&selection.active, &name);
    if matches.is_empty() {
        matches = resolve::resolve(&selection.others, &name);
        warning = matches
            .first()
            .map(|api| selection.not_available(&name.dotted(), api));
    }

    let from_learn = match ask_learn(call, written, &name, &selection, &matches) {
        FromLearn::Answer(reply) => return Ok(reply),
        other => other,
    };

    if matches.is_empty() {
        matches = spelling::resolve_misspelt(&selection.active, &name);
        let name = name.dotted();
        warning = Some(match from_learn {
            FromLearn::Withheld => PageNote::NearestSpellingUnchecked { name },
            _ => PageNote::NearestSpelling { name },
        });
    }

    match &mut matches[..] {
        [] => Err(not_found(call, &name, &selection.active, from_learn)),
        [api] => {
            let mut document =
                page::build(call, api, &selection, &call.target).map_err(unreadable)?;
            document.notes.splice(..0, warning);
            let url_argument = format!("`url` {}", link::own_url(&api.head.id));
            reply::first_part(&document, &call_notes, &call.target, &url_argument)
        }
        several => {
            let mut notes: Vec<_> = call_notes.iter().map(ToString::to_string).collect();
            notes.extend(warning.map(|warning| warning.to_string()));
            Ok(reply::choices(&notes, &name, reply::choice_lines(several)))
        }
    }
}

fn ask_learn(
    call: &Call,
    written: &str,
    name: &Name,
    selection: &Selection,
    matches: &[Api],
) -> FromLearn {
    let is_needed = match matches.first() {
        None => true,
        Some(api) => {
            let is_from_pack = pack_version(api.set).is_some();
            is_from_pack && call.target.is_chosen && !selection.has_exact_pack()
        }
    };
    if !is_needed || !call.may_ask_learn {
        return FromLearn::Nothing;
    }
    // A reference pack's API is public, and is asked for by its own URL.
    let known = match matches {
        [only] => Some(only),
        _ => None,
    };
    if known.is_none() && !sendable::may_send(call, written, name) {
        return FromLearn::Withheld;
    }
    let wait = if selection.active.is_empty() {
        FULL_WAIT / 2
    } else {
        2 * SHORT_WAIT
    };
    match live::look_up(call, name, known, wait) {
        Ok(Some(reply)) => FromLearn::Answer(reply),
        Ok(None) => FromLearn::Nothing,
        Err(error) => FromLearn::Failed(error),
    }
}

fn not_a_name(written: &str) -> Failure {
    Failure::Invalid(format!(
        "`{written:.100}` is not an API name. Write one like HttpClient or List<T>.Sort, or use search_dotnet_docs."
    ))
}

/// Tells an API that does not exist from one that could not be checked.
fn not_found(call: &Call, name: &Name, active: &ApiSets, from_learn: FromLearn) -> Failure {
    let dotted = name.dotted();
    Failure::Unavailable(match from_learn {
        FromLearn::Withheld => format!(
            "`{dotted}` could not be checked: the library lacks it, and it was not sent to Microsoft Learn, since it is not known to be a public name."
        ),
        FromLearn::Failed(error) if resolve::owners(active, name).is_empty() => format!(
            "`{dotted}` could not be checked: the library lacks it, and Microsoft Learn failed: {error}. Try again later, or use search_dotnet_docs."
        ),
        _ => no_such_api(call, name, active),
    })
}

fn no_such_api(call: &Call, name: &Name, active: &ApiSets) -> String {
    let dotted = name.dotted();
    let version = call.target.version;
    let mut message = match &resolve::owners(active, name)[..] {
        [owner] => format!(
            "`{}` has no member `{}` in {}. Look up the type to see its members.",
            owner.head.name,
            name.last().text,
            render::package(owner.set)
        ),
        _ if active.is_empty() && !call.may_ask_learn => format!(
            "`{dotted}` cannot be looked up: this server is offline, and its library has no API reference. The user can add the SDK's with `dotnet-docs index sync sdk`."
        ),
        _ => format!(
            "No API named `{dotted}` was found for {version}. Do not assume that it exists. If it is from a NuGet package, add the package and run `dotnet restore`; else try search_dotnet_docs with what it should do."
        ),
    };
    if call.library.is_indexing() {
        message +=
            " The project's packages are still being indexed, so try again in a few seconds.";
    }
    for fault in call.library.faults() {
        message += &format!(" {fault}");
    }
    message
}
