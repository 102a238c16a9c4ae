//! Reads several API sets as if they were one.

use index::format::api::{ApiSet, Entry, Head, segments};
use index::format::file::{self, Span};
use index::format::manifest::Set;

/// How many types of an ancestry have their own bases read.
const MAX_ANCESTORS: usize = 64;

/// A namespace, a type, or all the overloads of a member, in one set.
#[derive(Clone)]
pub struct Api<'a> {
    pub set: &'a Set,
    pub head: Head,
    file: &'a ApiSet,
    span: Span,
}

impl Api<'_> {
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
}

/// Some sets, in order of precedence.
pub struct ApiSets<'a> {
    sets: Vec<(&'a Set, &'a ApiSet)>,
}

impl<'a> ApiSets<'a> {
    pub fn new(sets: Vec<(&'a Set, &'a ApiSet)>) -> Self {
        Self { sets }
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    pub fn sets(&self) -> impl Iterator<Item = &'a Set> {
        self.sets.iter().map(|&(set, _)| set)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a ApiSet> {
        self.sets.iter().map(|&(_, file)| file)
    }

    /// Those of the sets that pass a test.
    pub fn only(&self, test: impl Fn(&Set) -> bool) -> Self {
        Self::new(
            self.sets
                .iter()
                .copied()
                .filter(|(set, _)| test(set))
                .collect(),
        )
    }

    /// The APIs whose IDs end in these lower-case names, in order of ID.
    pub fn ending_in(&self, segments: &[String]) -> Vec<Api<'a>> {
        let mut matches = Vec::new();
        for &(set, file) in &self.sets {
            let heads = file.ending_in(segments).unwrap_or_default();
            matches.extend(heads.into_iter().map(|(head, span)| Api {
                set,
                head,
                file,
                span,
            }));
        }
        // The sort is stable, so of one API in several sets the first set's is kept.
        matches.sort_by(|a, b| a.head.id.cmp(&b.head.id));
        matches.dedup_by(|later, first| later.head.id == first.head.id);
        matches
    }

    pub fn by_id(&self, id: &str) -> Option<Api<'a>> {
        let matches = self.ending_in(&segments(id));
        matches.into_iter().find(|api| api.head.id == id)
    }

    /// The IDs of a type, then of all that it derives from or implements, nearest first.
    pub fn ancestry(&self, of: &Api) -> Vec<String> {
        let mut ids = vec![of.head.id.clone()];
        let mut at = 0;
        while at < ids.len().min(MAX_ANCESTORS) {
            let entry = self.by_id(&ids[at]).and_then(|api| api.entry().ok());
            let mut bases = entry.map(|entry| entry.bases).unwrap_or_default();
            bases.retain(|base| !ids.contains(base));
            ids.extend(bases);
            at += 1;
        }
        ids
    }
}
