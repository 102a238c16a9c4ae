//! What every tool is given for one call.

use crate::privacy;
use crate::sources::learn::Learn;
use crate::sources::library::View;
use crate::target::Target;
use crate::text::releases;
use index::format::manifest::{Origin, Package, Set};
use interface::feed::{Obtained, Refusal, Request};
use interface::settings::{DocsSettings, Member};

/// A set that is older than this no longer spares a request to Learn.
const FRESH_SECONDS: i64 = 30 * 86_400;

/// One call: what its caller may read, and the version that its answer should fit.
#[derive(Clone)]
pub struct Call<'a> {
    /// The server's settings.
    pub settings: &'a DocsSettings,
    /// The sets that the caller may read.
    pub library: View<'a>,
    /// The client for Microsoft Learn.
    pub learn: &'a Learn,
    /// The version that the answer should fit.
    pub target: Target,
    /// The projects that the answer should fit: those that `project` names, or else all.
    pub members: Vec<&'a Member>,
    /// Whether a long reply is cut into parts, as it is for a model.
    pub is_paged: bool,
    /// False when offline.
    pub may_ask_learn: bool,
    /// When the call began, in seconds since 1970.
    pub now: i64,
}

impl Call<'_> {
    /// The same call, for the version that a query names, unless an argument has named one.
    pub fn for_query(&self, query: &str) -> Self {
        let mut call = self.clone();
        if let Some(version) = releases::of_query(query).filter(|_| !self.target.is_argument) {
            call.target = Target::of_query(version);
        }
        call
    }

    /// The number of the part to give, for the argument `page`.
    pub fn part(&self, page: Option<u32>) -> usize {
        if self.is_paged {
            page.unwrap_or(1) as usize
        } else {
            crate::text::paging::WHOLE
        }
    }

    /// Whether a set is recent enough to answer in Learn's place.
    pub fn is_fresh(&self, set: &Set) -> bool {
        self.now - set.date <= FRESH_SECONDS
    }

    /// The versions of a package that the call's projects compile against, in the projects' order.
    pub fn versions_of(&self, id: &str) -> Vec<&str> {
        let mut versions = Vec::new();
        for package in self.packages_in_use() {
            let version = package.version.as_str();
            if package.id.eq_ignore_ascii_case(id) && !versions.contains(&version) {
                versions.push(version);
            }
        }
        if versions.is_empty() {
            // A package with no API has no set.
            let id = id.to_lowercase();
            let direct = self
                .members
                .iter()
                .find_map(|member| member.packages.get(&id));
            versions.extend(direct.map(String::as_str));
        }
        versions
    }

    /// Adds to the provenance of a package's text that the projects use another version, if they do.
    pub fn note_other_version(&self, package: Option<&Package>, provenance: &mut String) {
        let Some(package) = package else { return };
        // A manifest may write `1.0` for `1.0.0`.
        let own = package.version.trim_end_matches(".0");
        let mut others = self.versions_of(&package.id);
        others.retain(|version| !version.trim_end_matches(".0").eq_ignore_ascii_case(own));
        if !others.is_empty() {
            let versions = others.join(" and ");
            *provenance += &format!("; the project uses {versions}, which may differ");
        }
    }

    /// The packages that the call's projects compile against. One may come several times.
    pub fn packages_in_use(&self) -> impl Iterator<Item = &Package> {
        let first = self.library.first_project_number();
        let places = self.members.iter().flat_map(|member| &member.sets);
        let sets = places.filter_map(move |&place| self.library.status(first + place as usize));
        let packages = sets.filter_map(|(set, _)| set.package.as_ref());
        packages.filter(|package| package.origin == Origin::Package)
    }

    /// What this machine knows of which names are public.
    pub fn knowledge(&self) -> privacy::Machine<'_> {
        privacy::Machine {
            library: &self.library,
            own_names: &self.settings.own_names,
        }
    }

    /// Asks the host for a package, and tells it whether the id's words may leave the machine.
    pub fn obtain(&self, request: &Request) -> Result<Obtained, Refusal> {
        let has_public_words = privacy::is_public_id(&request.id, &self.knowledge());
        self.library.obtain(request, has_public_words)
    }

    /// The words of a text that may leave the machine, in their order.
    pub fn public_words(&self, text: &str, locale: &str) -> Vec<String> {
        privacy::public_words(text, locale, &self.knowledge())
    }
}
