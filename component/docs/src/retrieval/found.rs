//! What the shared stages hand to a tool.

use super::query::Query;
use super::query::upgrade::Upgrade;
use super::rank::{Candidate, Ranking};
use super::request::Request;
use super::scoped::ScopedSource;
use crate::note::Note;
use crate::origin::Origin;
use crate::sources::learn::Deadline;
use crate::sources::page_source::PageSource;
use index::format::file::Result;
use index::format::pages::PageSet;
use meaning::Meaning;

/// Ranked pages, with all that is needed to show them.
pub struct Found<'a> {
    /// What was asked.
    pub request: Request<'a>,
    /// How it was understood.
    pub query: Query,
    /// What the sentence model made of it, if there is one.
    pub meaning: Option<Meaning>,
    /// The language whose code is wanted, such as `csharp`.
    pub language: &'static str,
    /// The move between versions that it asks about, if any.
    pub upgrade: Option<Upgrade>,
    /// The sources that were searched. Candidates name them by their places here.
    pub sources: Vec<ScopedSource<'a>>,
    /// When to stop waiting for the pages of Learn's hits, if it gave any.
    pub learn_deadline: Option<Deadline>,
    /// The pages that answer.
    pub ranking: Ranking,
    /// What the reply should say of the search.
    pub notes: Vec<Note>,
}

impl Found<'_> {
    /// The source that a candidate is a page of.
    pub fn source_of(&self, candidate: &Candidate) -> &dyn PageSource {
        &*self.sources[candidate.source]
    }

    /// Whether a candidate's page can be read whole without the network.
    pub fn is_local(&self, candidate: &Candidate) -> bool {
        self.source_of(candidate).origin().is_local()
    }

    /// The page that `look_up` finds, in the first source where that page is in scope. It has its features
    /// if it is among the `ranked`.
    pub fn first_in_scope(
        &self,
        ranked: &[Candidate],
        look_up: impl Fn(&PageSet) -> Result<Option<u32>>,
    ) -> Result<Option<Candidate>> {
        // The guide only stands in for the pages that it points to.
        let mut sources: Vec<_> = self.sources.iter().enumerate().collect();
        sources.sort_by_key(|(_, source)| source.origin() == Origin::Guide);
        for (number, source) in sources {
            let Some(page) = look_up(source.pages())?.filter(|&page| source.has(page)) else {
                continue;
            };
            let is_same = |other: &&Candidate| other.source == number && other.page == page;
            return Ok(Some(match ranked.iter().find(is_same) {
                Some(candidate) => candidate.clone(),
                None => Candidate::unranked(number, page, source.pages().record(page)?),
            }));
        }
        Ok(None)
    }
}
