//! What the shared stages hand to a tool.

use super::query::Query;
use super::query::upgrade::Upgrade;
use super::rank::{Candidate, Ranking};
use super::request::Request;
use super::scoped::ScopedSource;
use crate::note::Note;
use crate::sources::page_source::PageSource;

/// Ranked pages, with all that is needed to show them.
pub struct Found<'a> {
    /// What was asked.
    pub request: Request<'a>,
    /// How it was understood.
    pub query: Query,
    /// The move between versions that it asks about, if any.
    pub upgrade: Option<Upgrade>,
    /// The sources that were searched. Candidates name them by their places here.
    pub sources: Vec<ScopedSource<'a>>,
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

    /// The first of some candidates that is a local copy of the page at this URL.
    pub fn local_copy<'c>(&self, url: &str, among: &'c [Candidate]) -> Option<&'c Candidate> {
        among
            .iter()
            .find(|other| self.is_local(other) && other.record.url == url)
    }
}
