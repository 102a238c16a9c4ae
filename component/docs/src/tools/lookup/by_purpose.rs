//! For a search: the APIs that do what a query describes, among those that the call's projects can use.

use super::inherit::documented;
use super::packs::{self, Pack};
use super::selection::Selector;
use super::sets::{Api, ApiSets};
use super::{link, render};
use crate::call::Call;
use crate::note::Note;
use crate::retrieval::apis::{self, Ranked, Searched};
use crate::sources::feed;
use crate::target::Version;
use index::format::api::ApiSet;
use index::format::file::Result;
use index::format::manifest::Set;
use meaning::Vector;

/// One type and its members take no more of the results than this.
const MAX_OF_ONE_TYPE: usize = 2;
/// Stands for the number of a set that is not in the library.
const LENT: usize = usize::MAX;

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
    /// It is from the reference pack of another version than the call's.
    pub is_of_other_version: bool,
    /// How it scored.
    pub ranked: Ranked,
}

/// The sets that a search of APIs reads.
pub struct ApiSearch<'c, 'a> {
    call: &'c Call<'a>,
    sets: ApiSets<'a>,
    /// All the library's sets, among which a pack's stand-in is found.
    all: ApiSets<'a>,
    /// Reference packs that the host got for this call.
    lent: Vec<(Set, ApiSet)>,
    /// A note for each pack that was wanted and not had.
    pub gaps: Vec<Note>,
}

impl<'c, 'a> ApiSearch<'c, 'a> {
    /// Gets the reference packs that the library lacks. Failing that, those of another version stand in.
    pub fn new(call: &'c Call<'a>) -> Self {
        let (mut search, lacking) = Self::of_library(call);
        for pack in lacking {
            if let Err(reason) = search.get(&pack) {
                search.add_stand_in(&pack);
                let pack = format!("{} for {}", pack.id, pack.version);
                search.gaps.push(Note::ApisLackPack { pack, reason });
            }
        }
        search
    }

    /// For APIs that nobody asked for: it waits for no download, and no other version stands in.
    pub fn at_hand(call: &'c Call<'a>) -> Self {
        let (mut search, _) = Self::of_library(call);
        search.drop_stand_ins(|_| true);
        search
    }

    /// A search of the library's sets, and the packs that it should have too.
    fn of_library(call: &'c Call<'a>) -> (Self, Vec<Pack>) {
        let selection = Selector::new(call, &call.target).merged();
        let mut lacking = packs::wanted(call, &selection);
        let all = selection.all;
        let mut sets = selection.active;
        lacking.retain(|pack| !sets.adopt(&all, |set| pack.is(set)));
        let search = Self {
            call,
            sets,
            all,
            lent: Vec::new(),
            gaps: Vec::new(),
        };
        (search, lacking)
    }

    /// The error is the reason, as a reply gives it.
    fn get(&mut self, pack: &Pack) -> std::result::Result<(), String> {
        if !pack.is_on_feed() {
            return Err("it is not installed".into());
        }
        let major = pack.version.major.to_string();
        let obtained = feed::obtain(self.call, &pack.id, Some(major.as_str()));
        self.lent
            .extend(obtained.map_err(|refusal| refusal.to_string())?.api);
        self.drop_stand_ins(|set| pack.has_id_of(set));
        Ok(())
    }

    /// Takes the library's newest version of a pack, unless some version of it is searched already.
    fn add_stand_in(&mut self, pack: &Pack) {
        if !self.sets.sets().any(|set| pack.has_id_of(set)) {
            self.sets.adopt(&self.all, |set| pack.has_id_of(set));
        }
    }

    /// Leaves out those packs that pass a test, and are of a version that neither the call nor a project of it has.
    fn drop_stand_ins(&mut self, test: impl Fn(&Set) -> bool) {
        let call = self.call;
        let is_targeted = |version: Version| {
            let mut members = call.members.iter();
            call.target.named_version().is_none()
                && members.any(|member| Version::parse(&member.framework) == Some(version))
        };
        let is_wanted = |set: &Set| packs::other_version(call, set).is_none_or(is_targeted);
        self.sets = self.sets.only(|set| is_wanted(set) || !test(set));
    }

    /// Whether any of the sets can be searched.
    pub fn is_possible(&self) -> bool {
        !self.lent.is_empty() || self.sets.files().any(|file| file.cards().is_some())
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
        let mut all: Vec<(usize, &Set, &ApiSet)> = self.sets.numbered().collect();
        all.extend(self.lent.iter().map(|(set, file)| (LENT, set, file)));
        for (number, set, file) in all {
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
            provenance: packs::provenance(self.call, api.set),
            is_of_other_version: packs::other_version(self.call, api.set).is_some(),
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
