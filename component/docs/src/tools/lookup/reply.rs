//! The two forms of a look-up's reply: the start of one page, or a list to choose from.

use super::link;
use super::name::Name;
use super::sets::Api;
use crate::note::Note;
use crate::target::Target;
use crate::text::document::Document;
use crate::text::paging;
use index::dotnet::doc_id;
use index::format::api::ApiKind;
use mcp::tool::Failure;

const MAX_CHOICES: usize = 25;

/// The first part of a page. `url_argument` says which `url` fetches the rest.
pub fn first_part(
    document: &Document,
    call_notes: &[Note],
    target: &Target,
    url_argument: &str,
) -> Result<String, Failure> {
    let again = if target.is_argument {
        format!("the same `version`, {url_argument}")
    } else {
        url_argument.to_owned()
    };
    paging::reply(&document.header(call_notes), &document.markdown, 1, &again)
}

/// A list of the APIs that a name may mean, under the lines of `header`.
pub fn choices(header: &[String], name: &Name, mut lines: Vec<String>) -> String {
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
        name.dotted(),
        lines.join("\n")
    )
}

/// A line for each API. The likeliest come first: those of `System` and extension methods, then short names.
pub fn choice_lines(matches: &mut [Api]) -> Vec<String> {
    matches.sort_by_key(|api| {
        let is_likely = api.head.namespace.starts_with("System") || !api.head.extends.is_empty();
        (!is_likely, api.head.id.len())
    });
    matches.iter().map(choice_line).collect()
}

fn choice_line(api: &Api) -> String {
    let head = &api.head;
    let full_name = if head.kind == ApiKind::Namespace || head.namespace.is_empty() {
        head.name.clone()
    } else {
        format!("{}.{}", head.namespace, head.name)
    };
    let extends = match head.extends.first() {
        Some(id) => format!(", extends {}", doc_id::display(id, 1)),
        None => String::new(),
    };
    format!(
        "- `{full_name}` ({}{extends}): {}",
        head.kind,
        link::url(api)
    )
}
