//! Looks an API up on Learn.

use super::name::{self, Name, Part};
use super::narrow::{drop_generic_twins, fits_arity, prefer};
use super::sets::Api;
use super::{link, sendable};
use crate::call::Call;
use crate::sources::learn::{ApiRow, Error};
use crate::text::address::address;
use crate::text::document::Document;
use index::dotnet::{doc_id, urls};
use index::format::api::segments;
use std::time::Duration;

/// A row of Learn's API browser, with the ID that its URL gives, in lower case.
struct Listed {
    id: String,
    row: ApiRow,
}

/// What Learn has for a name.
pub enum Live {
    /// The page of the one API that it means.
    Page(Document),
    /// The APIs that it may mean.
    Several(Vec<ApiRow>),
}

/// `None` if Learn lists no such API. `known` is the library's answer for another version.
pub fn look_up(
    call: &Call,
    name: &Name,
    known: Option<&Api>,
    wait: Duration,
) -> Result<Option<Live>, Error> {
    if let Some(api) = known {
        return page(call, &link::url(api), wait);
    }
    let parts = sendable::public_parts(name);
    let rows = match call.learn.api_rows(&sendable::asked_for(name), wait) {
        Ok(rows) => rows,
        Err(Error::NotFound) => Vec::new(),
        Err(error) => return Err(error),
    };
    let matches = narrowed(rows, &parts);
    match &matches[..] {
        [] => match guessed_url(&parts) {
            Some(url) => page(call, &url, wait),
            None => Ok(None),
        },
        [only] => page(call, &only.row.url, wait),
        _ => {
            let rows = matches.into_iter().map(|listed| listed.row);
            Ok(Some(Live::Several(rows.collect())))
        }
    }
}

/// The rows that these parts may mean.
fn narrowed(rows: Vec<ApiRow>, parts: &[Part]) -> Vec<Listed> {
    let wanted = name::lower(parts);
    let mut matches = Vec::new();
    for row in rows {
        let key = urls::key(&row.url);
        // A key ends in a slash.
        let id = link::id_of(key.rsplit('/').nth(1).unwrap_or_default());
        if segments(&id).ends_with(&wanted) {
            matches.push(Listed { id, row });
        }
    }
    matches.sort_by(|a, b| a.id.cmp(&b.id));
    matches.dedup_by(|later, first| later.id == first.id);
    prefer(&mut matches, |listed| listed.row.is_type());
    prefer(&mut matches, |listed| {
        fits_arity(&listed.id, listed.row.is_type(), parts)
    });
    drop_generic_twins(&mut matches, |listed| listed.id.as_str());
    matches
}

/// Where the page of a full name would be, though the browser does not list it.
fn guessed_url(parts: &[Part]) -> Option<String> {
    let root = parts.first()?.text.to_lowercase();
    if !matches!(root.as_str(), "system" | "microsoft") {
        return None;
    }
    let names: Vec<_> = parts.iter().map(Part::with_arity).collect();
    Some(doc_id::url(&names.join(".")))
}

fn page(call: &Call, url: &str, wait: Duration) -> Result<Option<Live>, Error> {
    let Some(url) = address(url) else {
        return Ok(None);
    };
    match call.learn.page(&url, &call.target, None, wait) {
        Ok(document) => Ok(Some(Live::Page(document))),
        Err(Error::NotFound) => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_narrowed_to_what_was_written() {
        let row = |slug: &str, kind: &str| ApiRow {
            name: String::new(),
            url: format!("https://learn.microsoft.com/en-us/dotnet/api/{slug}"),
            kind: kind.into(),
        };
        for (written, id) in [
            ("Task", "a.task"),
            ("Task<int>", "a.task`1"),
            ("Source.Task", "a.source.task"),
        ] {
            let rows = vec![
                row("a.taskfactory", "class"),
                row("a.task-1", "class"),
                row("a.task", "class"),
                row("a.source.task", "property"),
            ];
            let matches = narrowed(rows, &Name::parse(written).unwrap().parts);
            let ids: Vec<_> = matches.iter().map(|listed| listed.id.as_str()).collect();
            assert_eq!(ids, [id], "{written}");
        }
    }
}
