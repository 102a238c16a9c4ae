//! Reads several API sets as if they were one.
//!
//! A solution's projects share most of their sets, and one name is looked up in each project. So what a
//! set answered is kept for the length of the call, by the [`Reader`] that all its [`ApiSets`] share.

use crate::sources::library::View;
use crate::target::Version;
use index::format::api::{ApiKind, ApiSet, Entry, Head, segments};
use index::format::file::{self, Span};
use index::format::manifest::Set;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The ID of the type that all others derive from.
pub const OBJECT: &str = "System.Object";
/// The ID that stands for every array type.
pub const ARRAY: &str = "System.Array";
const SPAN: &str = "System.Span`1";
const READ_ONLY_SPAN: &str = "System.ReadOnlySpan`1";
/// With its C#, an extension method of a span can be called on what converts to one.
const FIRST_WITH_SPAN_RECEIVERS: u16 = 10;
/// How many types of an ancestry have their own bases read.
const MAX_ANCESTORS: usize = 64;

/// A namespace, a type, or all the overloads of a member, in one set.
#[derive(Clone)]
pub struct Api<'a> {
    pub set: &'a Set,
    pub head: Rc<Head>,
    /// The set's number in the library.
    pub number: usize,
    file: &'a ApiSet,
    span: Span,
}

impl<'a> Api<'a> {
    /// The API with this head, whose entry is at `span` in the set with this number.
    pub fn new(number: usize, set: &'a Set, file: &'a ApiSet, head: Head, span: Span) -> Self {
        Self {
            set,
            head: Rc::new(head),
            number,
            file,
            span,
        }
    }

    /// Reads all that the set has on it.
    pub fn entry(&self) -> file::Result<Entry> {
        self.file.entry(self.span)
    }

    pub fn is_type(&self) -> bool {
        self.head.kind.is_type()
    }

    /// The ID of the type or namespace that it is in.
    pub fn owner_id(&self) -> Option<&str> {
        let (owner, _) = self.head.id.rsplit_once('.')?;
        Some(owner)
    }

    /// The last name in its ID.
    pub fn own_name(&self) -> &str {
        self.head.id.rsplit('.').next().unwrap_or_default()
    }

    /// Its name as C# writes it, with its namespace.
    pub fn full_name(&self) -> String {
        let head = &self.head;
        if head.kind == ApiKind::Namespace || head.namespace.is_empty() {
            return head.name.clone();
        }
        format!("{}.{}", head.namespace, head.name)
    }
}

/// The version of .NET that a set is the reference pack of.
pub fn pack_version(set: &Set) -> Option<Version> {
    let pack = set
        .package
        .as_ref()
        .filter(|package| package.shared_framework)?;
    Version::parse(&pack.framework)
}

/// What a set can be asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Query {
    EndingIn(Vec<String>),
    Extending(String),
    DerivingFrom(String),
}

/// For each set, by its number, what it answered if it was asked.
type Answers<'a> = Vec<Option<Vec<Api<'a>>>>;

/// Asks the sets of a library, each no more than once for one thing.
pub struct Reader<'a> {
    library: View<'a>,
    answers: RefCell<BTreeMap<Query, Answers<'a>>>,
    /// The direct bases of each type that was read, by its set's number and its ID.
    bases: RefCell<BTreeMap<(usize, String), Vec<String>>>,
    /// The sets in which a read failed, so that their silence proves nothing.
    damaged: RefCell<BTreeSet<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(library: &View<'a>) -> Rc<Self> {
        Rc::new(Self {
            library: library.clone(),
            answers: RefCell::default(),
            bases: RefCell::default(),
            damaged: RefCell::default(),
        })
    }

    fn ask(&self, numbers: &[usize], query: Query) -> Vec<Api<'a>> {
        let mut all_answers = self.answers.borrow_mut();
        let answers = all_answers.entry(query.clone()).or_default();
        let mut matches = Vec::new();
        for &number in numbers {
            if answers.len() <= number {
                answers.resize(number + 1, None);
            }
            let answer = answers[number].get_or_insert_with(|| self.read(number, &query));
            matches.extend_from_slice(answer);
        }
        matches
    }

    fn read(&self, number: usize, query: &Query) -> Vec<Api<'a>> {
        let Some((set, file)) = self.library.api(number) else {
            return Vec::new();
        };
        let heads = match query {
            Query::EndingIn(segments) => file.ending_in(segments),
            Query::Extending(id) => file.extending(id),
            Query::DerivingFrom(id) => file.deriving_from(id),
        };
        let api = |(head, span): (Head, Span)| Api::new(number, set, file, head, span);
        self.or_damaged(number, heads)
            .into_iter()
            .map(api)
            .collect()
    }

    fn bases(&self, api: &Api) -> Vec<String> {
        let mut known = self.bases.borrow_mut();
        let read = || self.or_damaged(api.number, api.entry().map(|entry| entry.bases));
        let key = (api.number, api.head.id.clone());
        known.entry(key).or_insert_with(read).clone()
    }

    fn or_damaged<T>(&self, number: usize, result: file::Result<Vec<T>>) -> Vec<T> {
        if result.is_err() {
            self.damaged.borrow_mut().insert(number);
        }
        result.unwrap_or_default()
    }
}

/// Some sets, in order of precedence.
pub struct ApiSets<'a> {
    reader: Rc<Reader<'a>>,
    numbers: Vec<usize>,
}

impl<'a> ApiSets<'a> {
    /// `numbers` are the sets' numbers in the library.
    pub fn new(reader: &Rc<Reader<'a>>, numbers: Vec<usize>) -> Self {
        Self {
            reader: Rc::clone(reader),
            numbers,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Whether an API was read from one of these sets.
    pub fn holds(&self, api: &Api) -> bool {
        self.numbers.contains(&api.number)
    }

    pub fn sets(&self) -> impl Iterator<Item = &'a Set> {
        let statuses = self
            .numbers
            .iter()
            .filter_map(|&number| self.reader.library.status(number));
        statuses.map(|(set, _)| set)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a ApiSet> {
        let opened = self
            .numbers
            .iter()
            .filter_map(|&number| self.reader.library.api(number));
        opened.map(|(_, file)| file)
    }

    /// Each readable set, with its number in the library and its file.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &'a Set, &'a ApiSet)> {
        self.numbers.iter().filter_map(|&number| {
            let (set, file) = self.reader.library.api(number)?;
            Some((number, set, file))
        })
    }

    /// Those of the sets that pass a test.
    pub fn only(&self, test: impl Fn(&Set) -> bool) -> Self {
        let passes = |&number: &usize| {
            let status = self.reader.library.status(number);
            status.is_some_and(|(set, _)| test(set))
        };
        Self::new(
            &self.reader,
            self.numbers.iter().copied().filter(passes).collect(),
        )
    }

    /// Takes in the first of some other sets that passes a test, and says whether there was one.
    pub fn adopt(&mut self, others: &Self, test: impl Fn(&Set) -> bool) -> bool {
        let Some(number) = others.only(test).numbers.first().copied() else {
            return false;
        };
        if !self.numbers.contains(&number) {
            self.numbers.push(number);
        }
        true
    }

    /// Why a name that these sets were asked for, and lack, may be in their assemblies all the same.
    pub fn doubt(&self) -> Option<String> {
        self.numbers.iter().find_map(|&number| {
            let Some((set, fault)) = self.reader.library.status(number) else {
                return Some("one of its references cannot be read by this caller".to_owned());
            };
            let name = &set.name;
            if let Some(fault) = fault {
                Some(format!("`{name}` was not read, since {fault}"))
            } else if self.reader.damaged.borrow().contains(&number) {
                Some(format!("the index of `{name}` is damaged"))
            } else if set.is_partial {
                Some(format!("an assembly of `{name}` could not be read"))
            } else {
                None
            }
        })
    }

    /// The APIs whose IDs end in these lower-case names, in order of ID.
    pub fn ending_in(&self, segments: &[String]) -> Vec<Api<'a>> {
        distinct(self.every_copy_ending_in(segments))
    }

    /// As [`Self::ending_in`], but with each set's copy, since two may differ in their overloads.
    pub fn every_copy_ending_in(&self, segments: &[String]) -> Vec<Api<'a>> {
        self.reader
            .ask(&self.numbers, Query::EndingIn(segments.to_vec()))
    }

    /// The extension members whose receiver is exactly this type.
    pub fn extending(&self, id: &str) -> Vec<Api<'a>> {
        distinct(self.reader.ask(&self.numbers, Query::Extending(id.into())))
    }

    /// The types that list this one among their bases.
    pub fn deriving_from(&self, id: &str) -> Vec<Api<'a>> {
        distinct(
            self.reader
                .ask(&self.numbers, Query::DerivingFrom(id.into())),
        )
    }

    pub fn by_id(&self, id: &str) -> Option<Api<'a>> {
        let matches = self.every_copy_ending_in(&segments(id));
        matches.into_iter().find(|api| api.head.id == id)
    }

    /// The IDs of a type, then of all that it derives from or implements, nearest first. The last is
    /// [`OBJECT`], whose members an interface has too.
    pub fn ancestry(&self, of: &Api) -> Vec<String> {
        let mut ids = vec![of.head.id.clone()];
        let mut at = 0;
        while at < ids.len().min(MAX_ANCESTORS) {
            if let Some(api) = self.by_id(&ids[at]) {
                let implied = implied_bases(&api).iter().map(|&id| id.to_owned());
                for base in self.reader.bases(&api).into_iter().chain(implied) {
                    if base != OBJECT && !ids.contains(&base) {
                        ids.push(base);
                    }
                }
            }
            at += 1;
        }
        if of.head.id != OBJECT {
            ids.push(OBJECT.into());
        }
        ids
    }

    /// The IDs of the types whose extension members can be used on a type, nearest first.
    pub fn receivers(&self, of: &Api) -> Vec<String> {
        let mut ids = self.ancestry(of);
        let spans: &[&str] = match of.head.id.as_str() {
            ARRAY => &[SPAN, READ_ONLY_SPAN],
            "System.String" | SPAN => &[READ_ONLY_SPAN],
            _ => return ids,
        };
        let first = Some(Version::net(FIRST_WITH_SPAN_RECEIVERS));
        if self.sets().any(|set| pack_version(set) >= first) {
            ids.extend(spans.iter().map(|&id| id.to_owned()));
        }
        ids
    }
}

/// In order of ID. The sort is stable, so of one API in several sets the first set's is kept.
fn distinct(mut apis: Vec<Api>) -> Vec<Api> {
    apis.sort_by(|a, b| a.head.id.cmp(&b.head.id));
    apis.dedup_by(|later, first| later.head.id == first.head.id);
    apis
}

/// The bases that the runtime gives a type, and that its declaration does not show.
fn implied_bases(api: &Api) -> &'static [&'static str] {
    match api.head.kind {
        ApiKind::Enum => &["System.Enum"],
        ApiKind::Struct => &["System.ValueType"],
        ApiKind::Delegate => &["System.MulticastDelegate"],
        _ if api.head.id == ARRAY => &[
            "System.Collections.Generic.IList`1",
            "System.Collections.Generic.IReadOnlyList`1",
        ],
        _ => &[],
    }
}
