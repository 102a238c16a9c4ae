//! Finds the passages that are for other versions than the user's, in pages that have no version of their own.
//!
//! ```text
//! This feature was introduced in EF Core 7.    its whole section is for 7 and later
//! Starting with .NET 8, …                      this passage is
//! Call ExecuteDelete.                          so is this, if that name first appears in the notes of 7
//! Prior to .NET 8, …                           this is for a user of 7, and not for one of 8
//! ```

use super::page::ReadPage;
use crate::call::Call;
use crate::retrieval::found::Found;
use crate::retrieval::rank::Candidate;
use crate::text::releases::{self, Stated};
use index::dotnet::area::Area;
use index::format::file::Result;
use index::format::pages::PageSet;
use index::text;

/// What a passage's worth is multiplied by if it needs a later version, if the user's version has
/// superseded it, and if it is the way that the user's older version has.
const LATER: f32 = 0.3;
const SUPERSEDED: f32 = 0.4;
const OWN_OLDER_WAY: f32 = 3.0;
/// A statement among this many first passages of a section is about all of it.
const OPENING_PASSAGES: usize = 2;
/// A heading with one of these is about a name that was there before.
const CHANGE_WORDS: [&str; 9] = [
    "improv", "faster", "better", "chang", "now", "longer", "support", "enhanc", "for",
];
const MAX_NEW_NAMES: usize = 32;

/// An API's name that release notes first have after the user's version.
pub struct NewName {
    name: String,
    major: u16,
}

/// How a page's passages fit the user's version.
pub struct Fit {
    /// For each passage, what its worth is multiplied by.
    pub factors: Vec<f32>,
    /// For each passage that needs a later version, the line that says so.
    pub remarks: Vec<Option<String>>,
}

/// Looks for new names in the headings of the later release notes among the candidates.
pub fn new_names(call: &Call, found: &Found, candidates: &[Candidate]) -> Result<Vec<NewName>> {
    let mut names: Vec<NewName> = Vec::new();
    for candidate in candidates {
        let url = &candidate.record.url;
        let is_news = url.contains("new") && !url.contains("breaking");
        if candidate.features.later_release == 0.0 || !is_news {
            continue;
        }
        let pages = found.source_of(candidate).pages();
        for section in pages.text(&candidate.record).contents()?.sections {
            for name in announced_in(&section.heading) {
                if names.len() < MAX_NEW_NAMES
                    && names.iter().all(|known| known.name != name)
                    && let Some(major) = first_release_with(pages, name)?
                    && Some(major) > call.target.major_for(url)
                {
                    names.push(NewName {
                        name: name.into(),
                        major,
                    });
                }
            }
        }
    }
    Ok(names)
}

fn announced_in(heading: &str) -> impl Iterator<Item = &str> {
    let is_change = |word: &str| {
        CHANGE_WORDS
            .iter()
            .any(|start| word.to_lowercase().starts_with(start))
    };
    let is_announcement = !text::words(heading).any(is_change);
    let is_name = |word: &&str| text::parts(word, text::camel_breaks(word)).len() > 1;
    text::words(heading)
        .filter(is_name)
        .take_while(move |_| is_announcement)
}

/// The earliest release whose notes have a name, unless the pages of an older technology have it too.
fn first_release_with(pages: &PageSet, name: &str) -> Result<Option<u16>> {
    let lists = pages.postings(&[text::stem(&text::fold(name))])?;
    let mut notes = Vec::new();
    let mut is_legacy = false;
    lists.each()[0].scan(|posting| {
        for (_, areas) in pages.by_area(posting.page..posting.page + 1) {
            is_legacy |= areas & (Area::Framework.bit() | Area::Ef6.bit()) != 0;
            notes.extend((areas & Area::Changes.bit() != 0).then_some(posting.page));
        }
    });
    let records = pages.records(&notes)?;
    let majors = records
        .iter()
        .filter_map(|record| releases::of_page(&record.url));
    Ok(majors.min().filter(|_| !is_legacy))
}

/// How a page fits the version that was asked for. Everything fits if none was, or if the whole page is
/// already marked.
pub fn fit(call: &Call, page: &ReadPage, new_names: &[NewName]) -> Fit {
    let passages = &page.passages;
    let mut fit = Fit {
        factors: vec![1.0; passages.all.len()],
        remarks: vec![None; passages.all.len()],
    };
    let asked = call.target.major_for(page.url());
    let Some(asked) = asked.filter(|_| !page.is_other_version) else {
        return fit;
    };
    let name = |major| releases::name(page.url(), major);
    let stated: Vec<_> = passages
        .all
        .iter()
        .map(|passage| releases::stated_in(&passage.text))
        .collect();
    let by_section = sections_since(page, &stated);

    for (number, passage) in passages.all.iter().enumerate() {
        let of_label = passage.label.map(|label| stated[label]).unwrap_or_default();
        let of_sections = passages
            .lineage(passage.section)
            .chain([0])
            .filter_map(|outer| by_section[outer]);
        let since = of_sections
            .chain(of_label.since)
            .chain(stated[number].since)
            .max();
        let until = stated[number].until.or(of_label.until);
        let new_name = new_names
            .iter()
            .find(|new| passage.text.contains(&new.name));
        if let Some(major) = since.filter(|&major| major > asked) {
            fit.remarks[number] = Some(format!(
                "*(Some of this is for {} and later, not {}.)*",
                name(major),
                name(asked)
            ));
        } else if let Some(new) = new_name {
            fit.remarks[number] = Some(format!(
                "*(`{}` first appears in the notes of {}, later than {}.)*",
                new.name,
                name(new.major),
                name(asked)
            ));
        }
        fit.factors[number] = match until {
            Some(until) if asked < until => OWN_OLDER_WAY,
            _ if fit.remarks[number].is_some() => LATER,
            Some(_) if since.is_none() => SUPERSEDED,
            _ => 1.0,
        };
    }
    fit
}

/// For each section, the version that its heading or an opening note says that it needs.
fn sections_since(page: &ReadPage, stated: &[Stated]) -> Vec<Option<u16>> {
    let sections = page.passages.sections.iter();
    let mut since: Vec<_> = sections
        .map(|section| releases::stated_in(&section.heading).since)
        .collect();
    let mut first = 0;
    for run in page.passages.all.chunk_by(|a, b| a.section == b.section) {
        for (place, passage) in run.iter().enumerate().take(OPENING_PASSAGES) {
            let text = passage.text.trim_start_matches("**Note:** ");
            if text.starts_with("This ") || text.starts_with("These ") {
                since[passage.section] = since[passage.section].or(stated[first + place].since);
            }
        }
        first += run.len();
    }
    since
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_announces_a_name_unless_it_tells_of_a_change() {
        let cases: [(&str, &[&str]); 3] = [
            (
                "ExecuteUpdate and ExecuteDelete (Bulk updates)",
                &["ExecuteUpdate", "ExecuteDelete"],
            ),
            ("Faster SaveChanges", &[]),
            ("JSON columns", &[]),
        ];
        for (heading, expected) in cases {
            assert_eq!(announced_in(heading).collect::<Vec<_>>(), expected);
        }
    }
}
