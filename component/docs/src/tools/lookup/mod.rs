//! `lookup_dotnet_api`: says whether a name compiles in the user's projects, and gives its reference page.
//!
//! ```text
//! 1. Read each line as code or a compiler writes it.                            question, name
//! 2. Choose the API sets of each project, or of the version.                    borrow, selection
//! 3. Resolve the name in those, or else in all the others.                      resolve, overloads
//! 4. Decide what that proves, and what would mend it.                           verdict, internals, desktop, remedy
//! 5. If the library lacks the API or the version, ask Learn, if that is safe.   answer, live, sendable
//! 6. If nothing has the name, find what is like it.                             suggest, spelling
//! 7. If something has it, say what was not checked.                             unchecked, receiver
//! 8. Give the page of the one match, a list of several, or a line for each.     page, reply
//! ```
//!
//! The other tools come here too: search for a [`reference()`] to put among its results, and fetch for
//! the [`page_at`] an API's URL.

mod answer;
mod borrow;
mod by_purpose;
mod cautions;
mod desktop;
mod inherit;
mod internals;
mod link;
mod live;
mod name;
mod narrow;
mod overloads;
mod packs;
mod page;
mod question;
mod receiver;
mod reference;
mod related;
mod remedy;
mod render;
mod reply;
mod resolve;
mod selection;
mod sendable;
mod sets;
mod signature;
mod spelling;
mod suggest;
mod unchecked;
mod verdict;
mod well_known;

pub use by_purpose::{ApiSearch, Described};
pub use page::{has_page_at, page_at};
pub use reference::reference;
pub use sendable::names_private_api;

use crate::call::Call;
use crate::failure::checked;
use answer::{Selections, Shown};
use interface::tools::LookupArguments;
use mcp::tool::Failure;
use question::Question;
use selection::{Selector, Subject};

/// For how many names of one call Learn may be asked, since each waits for the one before.
const MAX_ASKED_OF_LEARN: usize = 4;

/// Runs the tool.
pub fn run(call: &Call, arguments: &LookupArguments) -> Result<String, Failure> {
    let lines = question::lines(checked("name", &arguments.name)?);
    let package = arguments.package.as_deref().map(str::trim);
    let borrowed = match package.filter(|package| !package.is_empty()) {
        Some(package) => borrow::package(call, package, &lines)?,
        None => borrow::reference_packs(call, &lines),
    };
    let outcome = match &borrowed.library {
        Some(library) => {
            let mut reading = borrow::reading(call, library);
            // Learn knows nothing of one version of a package.
            reading.may_ask_learn &= borrowed.doubt.is_none();
            let version = call.target.version;
            let only_packs = || format!("no project that was asked about targets {version}");
            let doubt = borrowed.doubt.clone().unwrap_or_else(only_packs);
            look_up(&reading, &lines, Some(&doubt), borrowed.base_url.as_deref())
        }
        None => look_up(call, &lines, None, None),
    };
    match outcome {
        Ok(text) => Ok(with_notes(text, &borrowed.notes)),
        Err(Failure::Unavailable(text)) => {
            Err(Failure::Unavailable(with_notes(text, &borrowed.notes)))
        }
        Err(failure) => Err(failure),
    }
}

/// Puts notes after a reply's first line, which may be its verdict.
fn with_notes(text: String, notes: &[String]) -> String {
    if notes.is_empty() {
        return text;
    }
    let (first, rest) = text.split_once('\n').unwrap_or((text.as_str(), ""));
    format!("{first}\n{}\n{rest}", notes.join("\n"))
}

/// `doubt` says why borrowed sets cannot prove that a name is absent.
fn look_up(
    call: &Call,
    lines: &[String],
    doubt: Option<&str>,
    borrowed_base: Option<&str>,
) -> Result<String, Failure> {
    let selector = Selector::new(call, &call.target);
    let mut selections = Selections {
        each: selector.each(),
        merged: selector.merged(),
    };
    if let Some(doubt) = doubt {
        for selection in &mut selections.each {
            let reason = doubt.to_owned();
            selection.subject = Subject::Version { reason };
        }
    }
    let [line] = lines else {
        return Ok(run_several(call, &selections, lines));
    };
    let question = Question::parse(line).ok_or_else(|| not_a_name(line))?;
    let answer = answer::find(call, &selections, &question);
    reply::for_one(call, &question, answer, borrowed_base)
}

fn run_several(call: &Call, selections: &Selections, lines: &[String]) -> String {
    let mut limited = call.clone();
    let mut beyond_library = 0;
    let mut verdicts = Vec::new();
    for line in lines {
        let Some(question) = Question::parse(line) else {
            verdicts.push(format!("`{line:.200}`: this is not an API name."));
            continue;
        };
        let mut answer = answer::find(&limited, selections, &question);
        if call.may_ask_learn && !matches!(answer.shown, Shown::Library(..)) {
            if !limited.may_ask_learn {
                answer
                    .remarks
                    .push("Look it up alone to ask Microsoft Learn too.".into());
            }
            beyond_library += 1;
            limited.may_ask_learn = beyond_library < MAX_ASKED_OF_LEARN;
        }
        verdicts.push(reply::line(call, &question, answer));
    }
    reply::for_several(call, &verdicts)
}

fn not_a_name(written: &str) -> Failure {
    Failure::Invalid(format!(
        "`{written:.100}` is not an API name. Write one like HttpClient or List<T>.Sort, or use search_dotnet_docs."
    ))
}
