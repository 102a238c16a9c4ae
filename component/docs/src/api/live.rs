//! Looks an API up on Learn.

use super::name::{self, Name, Part};
use super::resolve::{Match, drop_generic_twins, fits_arity, prefer};
use super::{candidates, show};
use crate::Call;
use crate::fetch::address;
use crate::learn::{self, ApiRow};
use crate::privacy::Knowledge;
use index::api::{is_type, segments};
use index::{doc_id, urls};
use std::time::Duration;

/// The parts of a name that Learn is asked for.
fn public_parts(name: &Name) -> Vec<Part> {
    // A variable's name is the user's own, and no use to Learn.
    let last = name.parts.len() - 1;
    let first = name.parts.iter().rposition(|part| {
        part.text
            .starts_with(|c: char| c.is_lowercase() || c == '_')
    });
    let is_variable =
        first.is_some_and(|at| at < last) && name.dotted().contains(char::is_uppercase);
    let mut parts = name.parts[if is_variable { last } else { 0 }..].to_vec();
    if let Some(part) = parts.last_mut()
        && name.is_attribute
        && !part.text.to_lowercase().ends_with("attribute")
    {
        part.text += "Attribute";
    }
    parts
}

/// The rows that these parts may mean, each after its ID in lower case.
fn narrowed(rows: Vec<ApiRow>, parts: &[Part]) -> Vec<(String, ApiRow)> {
    let id = |row: &ApiRow| show::id_of(urls::key(&row.url).rsplit('/').nth(1).unwrap_or_default());
    let mut rows: Vec<_> = rows.into_iter().map(|row| (id(&row), row)).collect();
    let wanted = name::lower(parts);
    rows.retain(|(id, _)| segments(id).ends_with(&wanted));
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.dedup_by(|later, first| later.0 == first.0);
    prefer(&mut rows, |(_, row)| is_type(&row.kind));
    prefer(&mut rows, |(id, row)| {
        fits_arity(id, is_type(&row.kind), parts)
    });
    drop_generic_twins(&mut rows, |(id, _)| id);
    rows
}

/// The dotted name that Learn is asked for.
fn asked_for(name: &Name) -> String {
    let asked = Name {
        parts: public_parts(name),
        ..name.clone()
    };
    asked.dotted().replace(".#ctor", "")
}

impl Call<'_> {
    /// Whether all of a name is public. One that was read out of a setting or a path is a value.
    pub(super) fn may_send(&self, written: &str, name: &Name) -> bool {
        let asked = asked_for(name);
        let sendable = |text| self.public_words(text, learn::ENGLISH).join(" ");
        let last = asked.rsplit('.').next().unwrap_or_default();
        let is_value = written.contains(['=', '/', '\\', '@']) && !sendable(written).contains(last);
        !is_value && sendable(&asked) == asked.trim_matches('_')
    }

    /// Whether the last segment of a reference URL is free of private names. A URL has no capitals to
    /// show a new API's words, so here an unknown name may go.
    pub(crate) fn may_send_slug(&self, slug: &str) -> bool {
        let is_private = |name: &str| {
            self.knowledge().is_private(name) && self.public_words(name, learn::ENGLISH) != [name]
        };
        !segments(&show::id_of(slug))
            .iter()
            .any(|name| is_private(name))
    }

    /// `known` is the library's answer for another version. `None` if Learn has no such API.
    pub(super) fn lookup_on_learn(
        &self,
        name: &Name,
        known: Option<&Match>,
        wait: Duration,
    ) -> Result<Option<String>, learn::Error> {
        let (learn, parts) = (&self.docs.learn, public_parts(name));
        let url = match known {
            Some(found) => show::url(found.set, &found.head),
            None => {
                let asked = asked_for(name);
                let rows = match learn.api_rows(&asked, wait) {
                    Err(learn::Error::NotFound) => Vec::new(),
                    rows => narrowed(rows?, &parts),
                };
                let with_arity = |part: &Part| {
                    part.arity
                        .map_or(part.text.clone(), |arity| format!("{}`{arity}", part.text))
                };
                match &rows[..] {
                    [(_, row)] => row.url.clone(),
                    [] if matches!(
                        parts[0].text.to_lowercase().as_str(),
                        "system" | "microsoft"
                    ) =>
                    {
                        doc_id::url(&parts.iter().map(with_arity).collect::<Vec<_>>().join("."))
                    }
                    [] => return Ok(None),
                    _ => {
                        let (note, dotted) = (self.target.note(), name.dotted());
                        let intro = format!(
                            "Source: Microsoft Learn, live\n{note}\n`{dotted}` could be any of these."
                        );
                        let lines = rows.iter().map(|(_, row)| {
                            format!("- `{}` ({}): {}", row.name, row.kind, row.url)
                        });
                        return Ok(Some(candidates(&intro, lines.collect())));
                    }
                }
            }
        };
        match address(&url).map(|url| learn.page(&url, &self.target, None, wait)) {
            None | Some(Err(learn::Error::NotFound)) => Ok(None),
            Some(page) => page.map(|page| self.first_part(&page, "the `url` above").ok()),
        }
    }
}
