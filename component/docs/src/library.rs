//! The sets that the host lends, opened when first needed.

use crate::version::{Family, NEWEST_KNOWN, Version};
use index::api::ApiSet;
use index::file::{Result, Source};
use index::manifest::{INDEXING, Kind, Set};
use index::pages::PageSet;
use std::cell::OnceCell;

pub struct Library {
    sets: Vec<(Set, OnceCell<Result<Opened>>)>,
    source: Box<dyn Fn(usize) -> Box<dyn Source>>,
}

enum Opened {
    Pages(Box<PageSet>),
    Api(ApiSet),
}

impl Library {
    /// `source` gives the file of the set with that number.
    pub fn new(sets: Vec<Set>, source: impl Fn(usize) -> Box<dyn Source> + 'static) -> Self {
        Self {
            sets: sets.into_iter().map(|set| (set, OnceCell::new())).collect(),
            source: Box::new(source),
        }
    }

    pub(crate) fn view(&self, may_read: impl Fn(&Set) -> bool) -> View<'_> {
        View {
            library: self,
            numbers: (0..self.sets.len())
                .filter(|&number| may_read(&self.sets[number].0))
                .collect(),
        }
    }
}

/// The sets that one caller may read. Nothing reaches a set but through a view.
#[derive(Clone)]
pub struct View<'a> {
    library: &'a Library,
    numbers: Vec<usize>,
}

impl<'a> View<'a> {
    pub fn sets(&self) -> impl Iterator<Item = &'a Set> {
        self.numbers
            .iter()
            .map(|&number| &self.library.sets[number].0)
    }

    fn opened(&self, wanted: impl Fn(&Set) -> bool) -> impl Iterator<Item = (&'a Set, &'a Opened)> {
        self.numbers.iter().filter_map(move |&number| {
            let (set, opened) = &self.library.sets[number];
            let open = || match (set.kind, (self.library.source)(number)) {
                (Kind::Api, source) => ApiSet::open(source).map(Opened::Api),
                (_, source) => PageSet::open(source).map(|pages| Opened::Pages(pages.into())),
            };
            (wanted(set) && set.fault.is_none())
                .then(|| opened.get_or_init(open).as_ref().ok())?
                .map(|opened| (set, opened))
        })
    }

    /// The sets of pages, the built-in guide among them.
    pub fn pages(&self) -> impl Iterator<Item = (&'a Set, &'a PageSet)> {
        self.opened(|set| set.kind != Kind::Api)
            .filter_map(|(set, opened)| match opened {
                Opened::Pages(pages) => Some((set, &**pages)),
                Opened::Api(_) => None,
            })
    }

    pub fn apis(&self) -> impl Iterator<Item = (&'a Set, &'a ApiSet)> {
        self.opened(|set| set.kind == Kind::Api)
            .filter_map(|(set, opened)| match opened {
                Opened::Api(api) => Some((set, api)),
                Opened::Pages(_) => None,
            })
    }

    /// The name and base URL of each set that is not on a public site.
    pub fn own_sets(&self) -> Vec<(&'a str, &'a str)> {
        let is_own = |set: &&Set| set.kind != Kind::Guide && !index::urls::is_public(&set.base_url);
        self.sets()
            .filter(is_own)
            .map(|set| (set.name.as_str(), set.base_url.as_str()))
            .collect()
    }

    /// Each set that was needed and could not be read, with the reason.
    pub fn unread(&self) -> impl Iterator<Item = (&'a Set, String)> {
        self.numbers.iter().filter_map(|&number| {
            let (set, opened) = &self.library.sets[number];
            Some((
                set,
                set.fault
                    .clone()
                    .or_else(|| Some(opened.get()?.as_ref().err()?.to_string()))?,
            ))
        })
    }

    /// A note for each of those that will stay so.
    pub fn faults(&self) -> Vec<String> {
        let lasting = self.unread().filter(|(_, reason)| reason != INDEXING);
        lasting
            .map(|(set, reason)| format!("The set `{}` was left out: {reason}.", set.name))
            .collect()
    }

    pub fn is_indexing(&self) -> bool {
        self.sets()
            .any(|set| set.fault.as_deref() == Some(INDEXING))
    }

    pub fn newest_stable(&self) -> u16 {
        let packs = self
            .sets()
            .filter_map(|set| set.package.as_ref())
            .filter(|pack| pack.shared_framework && !pack.version.contains('-'));
        let versions = packs
            .filter_map(|pack| Version::parse(&pack.framework))
            .filter(|version| version.family == Family::Net);
        versions
            .map(|version| version.major)
            .fold(NEWEST_KNOWN, u16::max)
    }
}

/// Says where text is from and how old it is. `now` is in seconds since 1970.
pub fn provenance(set: &Set, now: i64) -> String {
    let age = match (now - set.date) / 86_400 {
        ..1 => "from today".into(),
        1 => "1 day old".into(),
        days @ ..730 => format!("{days} days old"),
        days => format!("{} years old", days / 365),
    };
    match set.kind {
        Kind::Guide => format!(
            "built-in guide of dotnet-docs {}; model-written for this project, not Microsoft's text",
            mcp::VERSION
        ),
        _ => format!(
            "{} set `{}`, {age}",
            if set.private { "private" } else { "library" },
            set.name
        ),
    }
}
