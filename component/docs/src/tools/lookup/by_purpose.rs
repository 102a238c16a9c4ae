//! For a search: the APIs that do what a query describes, among those that the call's projects can use.

use super::inherit::documented;
use super::selection::Selector;
use super::sets::{Api, ApiSets};
use super::{link, render};
use crate::call::Call;
use crate::retrieval::apis::{self, Ranked, Searched};
use crate::sources::library::provenance;
use index::format::file::Result;
use meaning::Vector;

/// One type and its members take no more of the results than this.
const MAX_OF_ONE_TYPE: usize = 2;

/// An API that a search found.
pub struct Described {
    /// Its name, kind and namespace.
    pub title: String,
    /// Its reference page.
    pub url: String,
    /// The first summary among its overloads.
    pub summary: String,
    /// Its overloads, as C#.
    pub declarations: Vec<String>,
    /// Its set, and how old that is.
    pub provenance: String,
    /// How it scored.
    pub ranked: Ranked,
}

/// The sets that a search of APIs reads.
pub struct ApiSearch<'c, 'a> {
    call: &'c Call<'a>,
    sets: ApiSets<'a>,
}

impl<'c, 'a> ApiSearch<'c, 'a> {
    pub fn new(call: &'c Call<'a>) -> Self {
        let sets = Selector::new(call, &call.target).merged().active;
        Self { call, sets }
    }

    /// Whether any of the sets can be searched.
    pub fn is_possible(&self) -> bool {
        self.sets.files().any(|file| file.cards().is_some())
    }

    /// How many of the sets were indexed by a version that made no cards.
    pub fn outdated(&self) -> usize {
        let files = self.sets.files();
        files.filter(|file| file.cards().is_none()).count()
    }

    /// Up to `top` APIs that score `least` or more, the best first. `meaning` is the query's.
    pub fn best(
        &self,
        stems: &[String],
        meaning: Option<Vector>,
        top: usize,
        least: f32,
    ) -> Result<Vec<Described>> {
        let mut homes = Vec::new();
        let mut searched = Vec::new();
        for (number, set, file) in self.sets.numbered() {
            let Some(cards) = file.cards() else { continue };
            let package = set.package.as_ref();
            let is_pack = package.is_some_and(|package| package.shared_framework);
            searched.push(Searched { cards, is_pack });
            homes.push((number, set, file));
        }

        let meaning = self.call.library.model().zip(meaning);
        let mut chosen: Vec<Api> = Vec::new();
        let mut described = Vec::new();
        for ranked in apis::rank(&searched, stems, meaning)? {
            if described.len() == top || ranked.score() < least {
                break;
            }
            let (number, set, file) = homes[ranked.set];
            let (head, span) = searched[ranked.set].cards.head(ranked.head)?;
            let api = Api::new(number, set, file, head, span);
            if adds_to(&chosen, &api) {
                described.push(self.describe(&api, ranked)?);
                chosen.push(api);
            }
        }
        Ok(described)
    }

    fn describe(&self, api: &Api, ranked: Ranked) -> Result<Described> {
        let overloads = documented(&self.sets, api)?.overloads;
        let mut summaries = overloads.iter().map(|overload| &overload.docs.summary);
        let summary = summaries.find(|summary| !summary.is_empty());
        let head = &api.head;
        Ok(Described {
            title: format!("{} {} ({})", head.name, head.kind, head.namespace),
            url: link::url(api),
            summary: summary.cloned().unwrap_or_default(),
            declarations: overloads.iter().map(render::declaration).collect(),
            provenance: provenance(api.set, self.call.now),
            ranked,
        })
    }
}

/// Whether an API has a page that is not yet among the results, and its type has not had its share.
fn adds_to(chosen: &[Api], api: &Api) -> bool {
    let url = link::url(api);
    let of_its_type = chosen.iter().filter(|other| type_id(other) == type_id(api));
    of_its_type.count() < MAX_OF_ONE_TYPE && chosen.iter().all(|other| link::url(other) != url)
}

fn type_id<'s>(api: &'s Api) -> &'s str {
    let owner = api.owner_id().filter(|_| !api.is_type());
    owner.unwrap_or(&api.head.id)
}
