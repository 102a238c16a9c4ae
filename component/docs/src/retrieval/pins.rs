//! Finds the pages that a query names outright, which come first whatever they scored.
//!
//! ```text
//! CS0246                  the page that says it explains that code
//! upgrade from 7 to 8     /dotnet/core/compatibility/8.0, /aspnet/core/migration/70-to-80
//! ```

use super::found::Found;
use super::query::Query;
use super::rank::Candidate;
use index::dotnet::urls::LEARN;
use index::format::file::Result;
use index::format::pages::PageSet;

/// Terms that only say that a code is a code.
const CODE_LABELS: [&str; 3] = ["error", "warn", "compil"];

/// What a query names outright.
#[derive(Default)]
pub struct Pins {
    /// The pages of its upgrade, then those of its diagnostic codes.
    pub candidates: Vec<Candidate>,
    /// The codes that no page explains or even mentions, in upper case.
    pub unknown_codes: Vec<String>,
}

/// Looks for those pages in the sources that were searched.
pub fn find(found: &Found) -> Result<Pins> {
    let mut pins = Pins::default();
    for path in found.upgrade.iter().flat_map(|upgrade| upgrade.paths()) {
        let key = format!("{LEARN}/{path}/");
        pins.candidates
            .extend(pinned(found, |pages| pages.page_at(&key))?);
    }
    for code in &found.query.codes {
        let is_mentioned = found
            .ranking
            .terms
            .iter()
            .any(|term| term.forms.contains(code));
        match pinned(found, |pages| pages.page_of_code(code))? {
            Some(candidate) => pins.candidates.push(candidate),
            None if is_mentioned => {}
            None => pins.unknown_codes.push(code.to_uppercase()),
        }
    }
    Ok(pins)
}

/// Whether a query says nothing but its diagnostic codes, as "compiler error CS0246" does.
pub fn has_only_codes(query: &Query) -> bool {
    let mut terms = query.terms.iter().map(|term| &term.text);
    terms.all(|term| query.codes.contains(term) || CODE_LABELS.contains(&term.as_str()))
}

fn pinned(
    found: &Found,
    look_up: impl Fn(&PageSet) -> Result<Option<u32>>,
) -> Result<Option<Candidate>> {
    let candidate = found.first_in_scope(&found.ranking.candidates, look_up)?;
    Ok(candidate.map(|candidate| Candidate {
        is_pinned: true,
        ..candidate
    }))
}
