//! The sets that the host provides, each opened when it is first needed.

use crate::note::Note;
use crate::scope::OwnSet;
use crate::target::{Family, NEWEST_KNOWN, Version};
use index::dotnet::{package_url, urls};
use index::format::api::ApiSet;
use index::format::file::{self, ByteSource};
use index::format::manifest::{Fault, Kind, Set};
use index::format::pages::PageSet;
use interface::feed::{Lent, Obtained, Refusal, Request};
use meaning::Model;
use std::cell::OnceCell;
use std::rc::Rc;

const SECONDS_IN_A_DAY: i64 = 86_400;
const DAYS_IN_A_YEAR: i64 = 365;

/// Every set that the server has, whoever may read it.
pub struct Library {
    entries: Vec<Entry>,
    file_of: Rc<dyn Fn(usize) -> Box<dyn ByteSource>>,
    feed: Feed,
}

/// Asks the host for a package. The flag says that the words of its id are public.
type Feed = fn(&Request, bool) -> Result<Obtained, Refusal>;

struct Entry {
    set: Set,
    opened: OnceCell<Result<Opened, Fault>>,
}

enum Opened {
    Pages(Box<PageSet>),
    Api(ApiSet),
    Model(Box<Model>),
}

impl Opened {
    fn open(kind: Kind, file: Box<dyn ByteSource>) -> file::Result<Self> {
        Ok(match kind {
            Kind::Api => Self::Api(ApiSet::open(file)?),
            Kind::Model => Self::Model(Box::new(Model::open(file)?)),
            Kind::Pages | Kind::Guide => Self::Pages(Box::new(PageSet::open(file)?)),
        })
    }
}

impl Entry {
    /// What the host found wrong with the set, or else what opening it did.
    fn fault(&self) -> Option<&Fault> {
        let on_opening = || self.opened.get()?.as_ref().err();
        self.set.fault.as_ref().or_else(on_opening)
    }
}

impl Library {
    /// `file_of` gives the file of the set that has that place in `sets`.
    pub fn new(sets: Vec<Set>, file_of: impl Fn(usize) -> Box<dyn ByteSource> + 'static) -> Self {
        let entry = |set| Entry {
            set,
            opened: OnceCell::new(),
        };
        Self {
            entries: sets.into_iter().map(entry).collect(),
            file_of: Rc::new(file_of),
            feed: |_, _| Err(Refusal::Off),
        }
    }

    /// Lets calls get other packages. `file_of` must know the numbers of the sets that `feed` lends.
    pub fn with_feed(self, feed: Feed) -> Self {
        Self { feed, ..self }
    }

    pub(crate) fn view(&self, may_read: impl Fn(&Set) -> bool) -> View<'_> {
        let is_readable = |&number: &usize| {
            let set = &self.entries[number].set;
            set.kind != Kind::Model && may_read(set)
        };
        View {
            library: self,
            numbers: (0..self.entries.len()).filter(is_readable).collect(),
        }
    }

    fn open(&self, number: usize) -> Option<&Opened> {
        let Entry { set, opened } = &self.entries[number];
        if set.fault.is_some() {
            return None;
        }
        let open = || Opened::open(set.kind, (self.file_of)(number)).map_err(Fault::from);
        opened.get_or_init(open).as_ref().ok()
    }
}

/// The sets that one caller may read. Nothing reaches a set but through a view.
#[derive(Clone)]
pub struct View<'a> {
    library: &'a Library,
    numbers: Vec<usize>,
}

impl<'a> View<'a> {
    fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.numbers
            .iter()
            .map(|&number| &self.library.entries[number])
    }

    /// Every set, readable or not. This opens none.
    pub fn sets(&self) -> impl Iterator<Item = &'a Set> {
        self.entries().map(|entry| &entry.set)
    }

    fn opened(&self, wanted: impl Fn(&Set) -> bool) -> impl Iterator<Item = (&'a Set, &'a Opened)> {
        let library = self.library;
        self.numbers.iter().filter_map(move |&number| {
            let set = &library.entries[number].set;
            if !wanted(set) {
                return None;
            }
            Some((set, library.open(number)?))
        })
    }

    /// The sets of pages, the built-in guide among them.
    pub fn pages(&self) -> impl Iterator<Item = (&'a Set, &'a PageSet)> {
        let sets = self.opened(|set| set.kind != Kind::Api);
        sets.filter_map(|(set, opened)| match opened {
            Opened::Pages(pages) => Some((set, &**pages)),
            _ => None,
        })
    }

    /// The sets of APIs.
    pub fn apis(&self) -> impl Iterator<Item = (&'a Set, &'a ApiSet)> {
        let sets = self.opened(|set| set.kind == Kind::Api);
        sets.filter_map(|(set, opened)| match opened {
            Opened::Api(api) => Some((set, api)),
            _ => None,
        })
    }

    /// The sentence model, unless the build or the export is without it. Every caller may use it.
    pub fn model(&self) -> Option<&'a Model> {
        let mut entries = self.library.entries.iter();
        let number = entries.position(|entry| entry.set.kind == Kind::Model)?;
        match self.library.open(number)? {
            Opened::Model(model) => Some(model),
            _ => None,
        }
    }

    /// Every set of APIs with its number in the library, readable or not. This opens none.
    pub fn numbered_apis(&self) -> impl Iterator<Item = (usize, &'a Set)> {
        let numbered = self.numbers.iter().copied().zip(self.sets());
        numbered.filter(|(_, set)| set.kind == Kind::Api)
    }

    /// Opens the set of APIs with this number. `None` if it is unreadable, or not in this view.
    pub fn api(&self, number: usize) -> Option<(&'a Set, &'a ApiSet)> {
        self.numbers.binary_search(&number).ok()?;
        match self.library.open(number)? {
            Opened::Api(api) => Some((&self.library.entries[number].set, api)),
            _ => None,
        }
    }

    /// The set with this number, if it is in this view, and what is known to be wrong with it.
    pub fn status(&self, number: usize) -> Option<(&'a Set, Option<&'a Fault>)> {
        self.numbers.binary_search(&number).ok()?;
        let entry = &self.library.entries[number];
        Some((&entry.set, entry.fault()))
    }

    /// The number of the first set that the host lent for the workspace. A project names its sets by
    /// their places from there, so those that the caller may not read are counted too.
    pub fn first_project_number(&self) -> usize {
        let entries = &self.library.entries;
        let is_lent = |entry: &Entry| {
            let package = entry.set.package.as_ref();
            package.is_some_and(|package| package.from_project)
        };
        entries.iter().position(is_lent).unwrap_or(entries.len())
    }

    /// Asks the host for a package.
    pub fn obtain(&self, request: &Request, has_public_words: bool) -> Result<Obtained, Refusal> {
        (self.library.feed)(request, has_public_words)
    }

    /// The file of a set that [`Self::obtain`] lent.
    pub fn lent_file(&self, number: u32) -> Box<dyn ByteSource> {
        (self.library.file_of)(number as usize)
    }

    /// A library of some lent sets, and then those of this view that are wanted. It numbers them afresh.
    pub fn joined(&self, is_wanted: impl Fn(&Set) -> bool, lent: &[Lent]) -> Library {
        let lent = lent.iter().map(|lent| (lent.number as usize, &lent.set));
        let own = self.numbers.iter().copied().zip(self.sets());
        let all = lent.chain(own.filter(|(_, set)| is_wanted(set)));
        let (numbers, sets): (Vec<usize>, Vec<Set>) =
            all.map(|(number, set)| (number, set.clone())).unzip();
        let file_of = self.library.file_of.clone();
        Library::new(sets, move |place| file_of(numbers[place]))
    }

    /// The sets that are not on a public site.
    pub fn own_sets(&self) -> Vec<OwnSet<'a>> {
        let is_own = |set: &&Set| set.kind != Kind::Guide && !urls::is_public(&set.base_url);
        let own_set = |set: &'a Set| OwnSet {
            name: &set.name,
            base_url: &set.base_url,
        };
        self.sets().filter(is_own).map(own_set).collect()
    }

    /// Each set that was needed and could not be read, with the reason.
    pub fn unread(&self) -> impl Iterator<Item = (&'a Set, &'a Fault)> {
        self.entries()
            .filter_map(|entry| Some((&entry.set, entry.fault()?)))
    }

    /// A note for each unread set that will stay so.
    pub fn faults(&self) -> Vec<Note> {
        let lasting = self
            .unread()
            .filter(|(_, fault)| **fault != Fault::Indexing);
        let note = |(set, fault): (&Set, &Fault)| Note::SetLeftOut {
            name: set.name.clone(),
            fault: fault.clone(),
        };
        lasting.map(note).collect()
    }

    /// The newest major version of .NET that is known to have been released.
    pub fn newest_stable(&self) -> u16 {
        let majors = self.sets().filter_map(stable_major);
        majors.fold(NEWEST_KNOWN, u16::max)
    }
}

/// The major version of .NET that a set is a stable reference pack of.
fn stable_major(set: &Set) -> Option<u16> {
    let pack = set.package.as_ref()?;
    let is_prerelease = pack.version.contains('-');
    if !pack.shared_framework || is_prerelease {
        return None;
    }
    let version = Version::parse(&pack.framework)?;
    (version.family == Family::Net).then_some(version.major)
}

/// Says where text is from and how old it is. `now` is in seconds since 1970.
pub fn provenance(set: &Set, now: i64) -> String {
    if set.kind == Kind::Guide {
        return format!(
            "built-in guide of dotnet-docs {}; model-written for this project, not Microsoft's text",
            interface::VERSION
        );
    }
    let authors = "its authors' text, not Microsoft Learn's";
    if let Some(package) = set.package.as_ref().filter(|_| set.kind == Kind::Pages) {
        return format!("package {} {}; {authors}", package.id, package.version);
    }
    if set.base_url == package_url::BASE {
        return format!("a package of the project; {authors}");
    }
    let kind = if set.private { "private" } else { "library" };
    let age = age((now - set.date) / SECONDS_IN_A_DAY);
    format!("{kind} set `{}`, {age}", set.name)
}

fn age(days: i64) -> String {
    match days {
        ..1 => "from today".into(),
        1 => "1 day old".into(),
        _ if days < 2 * DAYS_IN_A_YEAR => format!("{days} days old"),
        _ => format!("{} years old", days / DAYS_IN_A_YEAR),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_in_days_for_two_years() {
        let cases = [
            (-3, "from today"),
            (0, "from today"),
            (1, "1 day old"),
            (729, "729 days old"),
            (730, "2 years old"),
        ];
        for (days, text) in cases {
            assert_eq!(age(days), text);
        }
    }

    #[test]
    fn only_a_lasting_fault_of_a_set_in_view_gets_a_note() {
        let set = |name: &str, fault| Set {
            name: name.into(),
            fault: Some(fault),
            ..Set::default()
        };
        let sets = vec![
            set("new", Fault::Indexing),
            set("broken", Fault::Damaged),
            set("hidden", Fault::Damaged),
        ];
        let library = Library::new(sets, |_| unreachable!("a faulty set is never opened"));
        let view = library.view(|set| set.name != "hidden");
        let note = Note::SetLeftOut {
            name: "broken".into(),
            fault: Fault::Damaged,
        };
        assert_eq!(view.pages().count(), 0);
        assert_eq!(view.faults(), [note]);
    }
}
