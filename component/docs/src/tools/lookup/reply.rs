//! The forms of a look-up's reply: the start of one page, a list to choose from, or a line for each name.
//!
//! A verdict, if there is one, is the first line.

use super::answer::{Answer, Shown};
use super::live::Live;
use super::question::Question;
use super::selection::Selection;
use super::sets::{Api, pack_version};
use super::{cautions, link, page, render};
use crate::call::Call;
use crate::failure::unreadable;
use crate::sources::learn::ApiRow;
use crate::text::document::Document;
use crate::text::paging;
use index::dotnet::doc_id;
use index::format::api::Overload;
use mcp::tool::Failure;

const MAX_CHOICES: usize = 25;
/// How many APIs one line names.
const MAX_IN_LINE: usize = 3;

/// The reply for a call with one name. With no documentation to show, it is a failure. `borrowed_base` is
/// as [`link::own_url`] takes it.
pub fn for_one(
    call: &Call,
    question: &Question,
    answer: Answer,
    borrowed_base: Option<&str>,
) -> Result<String, Failure> {
    let mut notes = call_notes(call);
    let mut verdict = Vec::from_iter(answer.verdict);
    if verdict.is_empty() {
        notes.extend(answer.remarks);
    } else {
        verdict.extend(answer.remarks);
    }
    let body = match answer.shown {
        Shown::Library(matches, selection) => {
            from_library(call, question, matches, selection, &notes, borrowed_base)?
        }
        Shown::Nearest(matches, selection) => {
            verdict.push("This is the nearest spelling.".into());
            from_library(call, question, matches, selection, &notes, borrowed_base)?
        }
        Shown::Learn(Live::Page(document)) => {
            first_part(call, &document, &notes, "the `url` above")?
        }
        Shown::Learn(Live::Several(rows)) => {
            notes.insert(0, "Source: Microsoft Learn, live".into());
            let line = |row: &ApiRow| format!("- `{}` ({}): {}", row.name, row.kind, row.url);
            choices(&notes, question, rows.iter().map(line).collect())
        }
        Shown::Nothing => {
            verdict.push("Try search_dotnet_docs with what it should do.".into());
            let message = format!("{}\n{}", verdict.join(" "), notes.join("\n"));
            return Err(Failure::Unavailable(message));
        }
    };
    if verdict.is_empty() {
        return Ok(body);
    }
    Ok(format!("{}\n{body}", verdict.join(" ")))
}

/// The reply for a call with several names, from the [`line()`] of each.
pub fn for_several(call: &Call, lines: &[String]) -> String {
    format!("{}\n\n{}\n", call_notes(call).join("\n"), lines.join("\n"))
}

/// All that is said of one name among several.
pub fn line(call: &Call, question: &Question, answer: Answer) -> String {
    let has_verdict = answer.verdict.is_some();
    let mut sentences = Vec::from_iter(answer.verdict);
    match answer.shown {
        Shown::Library(matches, selection) if !has_verdict => {
            let doubt = only_in_other_version(call, question, &matches, selection);
            sentences.push(doubt.unwrap_or_else(|| exists(&matches)));
        }
        Shown::Nearest(matches, _) => {
            sentences.push(format!(
                "The nearest spelling is {}.",
                first_names(&matches)
            ));
        }
        Shown::Learn(live) => {
            if !has_verdict {
                let name = question.name.shown();
                sentences.push(format!(
                    "`{name}` could not be checked: only Microsoft Learn was read."
                ));
            }
            sentences.extend(learn_sentences(&live));
        }
        Shown::Library(..) | Shown::Nothing => {}
    }
    sentences.extend(answer.remarks);
    format!("`{:.200}`: {}", question.written, sentences.join(" "))
}

/// A page says when it is from another version than the one asked for, and so must a line.
fn only_in_other_version(
    call: &Call,
    question: &Question,
    matches: &[Api],
    selection: &Selection,
) -> Option<String> {
    let version = selection.version;
    let is_of_other = |api: &Api| pack_version(api.set).is_some_and(|pack| pack != version);
    if !call.target.is_chosen || selection.label().is_some() || !matches.iter().all(is_of_other) {
        return None;
    }
    Some(format!(
        "`{}` could not be checked: its reference pack for {version} was not read. It is in {}.",
        question.name.shown(),
        render::package(matches.first()?.set)
    ))
}

fn exists(matches: &[Api]) -> String {
    let [api] = matches else {
        return format!(
            "exists: {} APIs, such as {}.",
            matches.len(),
            first_names(matches)
        );
    };
    let mut sentences = vec![format!(
        "exists: {} `{}` in {}.",
        api.head.kind,
        api.full_name(),
        render::package(api.set)
    )];
    if let Ok(entry) = api.entry() {
        // A page shows these in its declarations.
        for modifier in ["protected", "static"] {
            let has_it = |overload: &Overload| has_modifier(&overload.signature, modifier);
            if !entry.overloads.is_empty() && entry.overloads.iter().all(has_it) {
                sentences.push(format!("It is {modifier}."));
            }
        }
        sentences.extend(cautions::of_entry(api, &entry));
    }
    sentences.join(" ")
}

/// Whether a declaration has a modifier. Those of its accessors do not count, nor the `static` of an
/// extension method, which is called on an instance.
fn has_modifier(signature: &str, modifier: &str) -> bool {
    let head = signature.split(['{', '=']).next().unwrap_or_default();
    let is_it = |word: &str| word == modifier || (word == "const" && modifier == "static");
    head.split(' ').any(is_it) && !head.contains("this ")
}

fn first_names(apis: &[Api]) -> String {
    let quoted = |api: &Api| format!("`{}`", api.full_name());
    let names: Vec<_> = apis.iter().take(MAX_IN_LINE).map(quoted).collect();
    names.join(", ")
}

fn learn_sentences(live: &Live) -> Vec<String> {
    match live {
        Live::Page(document) => {
            let mut sentences: Vec<_> = document.notes.iter().map(ToString::to_string).collect();
            sentences.push(format!("Its page is {}", document.url));
            sentences
        }
        Live::Several(rows) => vec![format!("Learn lists {} APIs of that name.", rows.len())],
    }
}

fn call_notes(call: &Call) -> Vec<String> {
    let mut notes = vec![call.target.note()];
    notes.extend(call.library.faults());
    notes.iter().map(ToString::to_string).collect()
}

fn from_library(
    call: &Call,
    question: &Question,
    mut matches: Vec<Api>,
    selection: &Selection,
    notes: &[String],
    borrowed_base: Option<&str>,
) -> Result<String, Failure> {
    let [api] = &matches[..] else {
        return Ok(choices(notes, question, choice_lines(&mut matches)));
    };
    let document = page::build(call, api, selection, &call.target).map_err(unreadable)?;
    let url_argument = format!("`url` {}", link::own_url(api, borrowed_base));
    first_part(call, &document, notes, &url_argument)
}

/// The first part of a page. `url_argument` says which `url` fetches the rest.
fn first_part(
    call: &Call,
    document: &Document,
    notes: &[String],
    url_argument: &str,
) -> Result<String, Failure> {
    let mut again = Vec::new();
    if call.target.is_argument {
        again.push("the same `version`");
    }
    let workspace = call.settings.project.as_ref();
    if workspace.is_some_and(|workspace| call.members.len() < workspace.members.len()) {
        again.push("the same `project`");
    }
    again.push(url_argument);
    paging::reply(
        &document.header(notes),
        &document.markdown,
        call.part(None),
        &again.join(", "),
    )
}

/// A list of the APIs that a name may mean, under the lines of `header`.
fn choices(header: &[String], question: &Question, mut lines: Vec<String>) -> String {
    let left_out = lines.len().saturating_sub(MAX_CHOICES);
    if left_out > 0 {
        lines.truncate(MAX_CHOICES);
        lines.push(format!(
            "And {left_out} more. Give the type or the namespace too."
        ));
    }
    format!(
        "{}\n`{}` could be any of these. Look up the one that you mean by its full name.\n\n{}\n",
        header.join("\n"),
        question.name.dotted(),
        lines.join("\n")
    )
}

/// A line for each API. The likeliest come first: those of `System` and extension methods, then short names.
fn choice_lines(matches: &mut [Api]) -> Vec<String> {
    matches.sort_by_key(|api| {
        let is_likely = api.head.namespace.starts_with("System") || !api.head.extends.is_empty();
        (!is_likely, api.head.id.len())
    });
    matches.iter().map(choice_line).collect()
}

fn choice_line(api: &Api) -> String {
    let head = &api.head;
    let extends = match head.extends.first() {
        Some(id) => format!(", extends {}", doc_id::display(id, 1)),
        None => String::new(),
    };
    format!(
        "- `{}` ({}{extends}): {}",
        api.full_name(),
        head.kind,
        link::url(api)
    )
}

#[cfg(test)]
mod tests {
    use super::has_modifier;

    #[test]
    fn a_modifier_counts_where_it_limits_every_use() {
        for (signature, modifier, expected) in [
            ("protected static void F()", "protected", true),
            ("protected static void F()", "static", true),
            ("public const double PI = 3.14", "static", true),
            ("public const double PI = 3.14", "protected", false),
            ("public int P { get; protected set; }", "protected", false),
            ("public static void F(this Uri uri)", "static", false),
        ] {
            assert_eq!(has_modifier(signature, modifier), expected, "{signature}");
        }
    }
}
