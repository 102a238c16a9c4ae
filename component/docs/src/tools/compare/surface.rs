//! All the API of one version, from however many sets, by ID.

use index::dotnet::doc_id;
use index::format::api::{ApiKind, ApiSet, Entry, Listed, lists, segments};
use index::format::file::Result;
use std::collections::BTreeSet;

/// How many types of an ancestry are read, since a damaged set could make a type its own base.
const MAX_ANCESTORS: usize = 64;
/// Their members are few and well known, so not having read them leaves no doubt.
const ROOTS: [&str; 4] = [
    "System.Object",
    "System.ValueType",
    "System.Enum",
    "System.MulticastDelegate",
];

/// A type, or all the overloads of a member.
pub struct Item<'a> {
    pub listed: Listed,
    file: &'a ApiSet,
}

impl Item<'_> {
    pub fn entry(&self) -> Result<Entry> {
        self.file.entry(self.listed.span)
    }
}

/// A type that another derives from or implements.
pub struct Ancestor {
    pub id: String,
    /// Its type arguments, in terms of the type parameters of the type that was asked about.
    pub arguments: Vec<String>,
    /// `None` if no set at hand has it.
    pub kind: Option<ApiKind>,
    /// Its members are those of the type too, which a class's interface's are not.
    pub lends_members: bool,
}

impl Ancestor {
    pub fn is_unread(&self) -> bool {
        self.kind.is_none() && self.lends_members && !ROOTS.contains(&self.id.as_str())
    }
}

pub struct Surface<'a> {
    /// In order of ID.
    pub items: Vec<Item<'a>>,
    pub forwarded: BTreeSet<String>,
    pub implemented: BTreeSet<String>,
    /// Where a base type is looked for if this version does not declare it.
    others: &'a [&'a ApiSet],
}

impl<'a> Surface<'a> {
    pub fn read(files: &[&'a ApiSet], others: &'a [&'a ApiSet]) -> Result<Self> {
        let mut surface = Self {
            items: Vec::new(),
            forwarded: BTreeSet::new(),
            implemented: BTreeSet::new(),
            others,
        };
        for &file in files {
            let items = file.list()?.into_iter().map(|listed| Item { listed, file });
            surface.items.extend(items);
            surface.forwarded.extend(file.marked(lists::FORWARDED)?);
            surface.implemented.extend(file.marked(lists::IMPLEMENTED)?);
        }
        let items = &mut surface.items;
        items.retain(|item| item.listed.kind != ApiKind::Namespace);
        items.sort_unstable_by(|a, b| a.listed.id.cmp(&b.listed.id));
        items.dedup_by(|later, first| later.listed.id == first.listed.id);
        Ok(surface)
    }

    pub fn get(&self, id: &str) -> Option<&Item<'a>> {
        let place = self
            .items
            .binary_search_by(|item| item.listed.id.as_str().cmp(id));
        Some(&self.items[place.ok()?])
    }

    /// The type that a member or a nested type is in.
    pub fn owner(&self, id: &str) -> Option<&Item<'a>> {
        self.get(id.rsplit_once('.')?.0)
    }

    /// Whether another assembly can derive from a type or implement it.
    pub fn is_derivable(&self, id: &str) -> Result<bool> {
        let Some(item) = self.get(id) else {
            return Ok(false);
        };
        if item.listed.kind != ApiKind::Class || self.get(&format!("{id}.#ctor")).is_none() {
            return Ok(item.listed.kind == ApiKind::Interface);
        }
        let declarations = item.entry()?.overloads;
        Ok(!declarations
            .iter()
            .any(|one| one.signature.contains(" sealed ")))
    }

    /// The entry of a member of a type, or with no `member` of the type. The other sets are read only for a
    /// type that this version lacks, so that another version of it cannot answer.
    pub fn entry_anywhere(&self, type_id: &str, member: Option<&str>) -> Result<Option<Entry>> {
        let id = match member {
            Some(name) => format!("{type_id}.{name}"),
            None => type_id.to_owned(),
        };
        if self.get(type_id).is_some() {
            return self.get(&id).map(Item::entry).transpose();
        }
        let names = segments(&id);
        for file in self.others {
            let found = file.ending_in(&names)?;
            if let Some((_, span)) = found.iter().find(|(head, _)| head.id == id) {
                return file.entry(*span).map(Some);
            }
        }
        Ok(None)
    }

    /// A type itself, and then all that it derives from or implements.
    pub fn ancestry(&self, id: &str) -> Result<Vec<Ancestor>> {
        let mut ancestry = vec![Ancestor {
            id: id.into(),
            arguments: Vec::new(),
            kind: None,
            lends_members: true,
        }];
        let mut at = 0;
        while at < ancestry.len().min(MAX_ANCESTORS) {
            if let Some(entry) = self.entry_anywhere(&ancestry[at].id, None)? {
                ancestry[at].kind = Some(entry.head.kind);
                let is_interface = entry.head.kind == ApiKind::Interface;
                for (place, base) in entry.bases.into_iter().enumerate() {
                    let derived = &ancestry[at];
                    let written = entry.base_arguments.get(place).into_iter().flatten();
                    let substitute = |one: &String| doc_id::substitute(one, &derived.arguments);
                    let ancestor = Ancestor {
                        id: base,
                        arguments: written.map(substitute).collect(),
                        kind: None,
                        lends_members: derived.lends_members && (is_interface || place == 0),
                    };
                    let is_same = |known: &Ancestor| {
                        known.id == ancestor.id && known.arguments == ancestor.arguments
                    };
                    if !ancestry.iter().any(is_same) {
                        ancestry.push(ancestor);
                    }
                }
            }
            at += 1;
        }
        Ok(ancestry)
    }
}
