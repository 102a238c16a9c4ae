//! Which of the user's projects a change touches, by what their last builds refer to.

use super::diff::{Change, Effect, type_of};
use super::surface::Surface;
use crate::call::Call;
use crate::workspace::listed;
use index::dotnet::doc_id;
use index::format::api::{ApiSet, lists};
use index::format::file::Result;
use index::format::manifest::{Origin, Set};
use interface::settings::{Gap, Member};
use std::collections::{BTreeMap, BTreeSet};

/// The references of each project's build.
#[derive(Default)]
pub struct Usage<'a> {
    builds: Vec<Build<'a>>,
    /// The projects whose builds are missing, unread or out of date.
    pub unsure: Vec<String>,
}

struct Build<'a> {
    project: &'a str,
    used: BTreeSet<String>,
    derived: BTreeSet<String>,
}

/// The types that each type inherits members from. A solution's projects share most of them.
type KnownBases = BTreeMap<String, Vec<String>>;

impl Build<'_> {
    /// A build names only its direct bases, and writes what an attribute sets as a member of the attribute's
    /// own type. This adds what they inherit.
    fn add_inherited(&mut self, types: &Surface, known: &mut KnownBases) -> Result<()> {
        // A base that is not also in `used` is the project's own, and its bases are listed already.
        let foreign: Vec<String> = self.derived.intersection(&self.used).cloned().collect();
        for id in foreign {
            for base in bases(doc_id::unprefixed(&id), types, known)? {
                self.derived.insert(format!("T:{base}"));
            }
        }
        let mut inherited = Vec::new();
        for id in &self.used {
            if let Some((prefix @ ("P" | "F"), member)) = id.split_once(':')
                && let Some((owner, name)) = member.rsplit_once('.')
                && doc_id::display(owner, 1).ends_with("Attribute")
            {
                for base in bases(owner, types, known)? {
                    inherited.push(format!("{prefix}:{base}.{name}"));
                }
            }
        }
        self.used.extend(inherited);
        Ok(())
    }
}

fn bases(id: &str, types: &Surface, known: &mut KnownBases) -> Result<Vec<String>> {
    if let Some(bases) = known.get(id) {
        return Ok(bases.clone());
    }
    let ancestry = types.ancestry(id)?.into_iter().skip(1);
    let lending = ancestry.filter(|base| base.lends_members);
    let bases: Vec<String> = lending.map(|base| base.id).collect();
    known.insert(id.to_owned(), bases.clone());
    Ok(bases)
}

/// The sets that a project compiles against, each with its number in the library.
pub fn sets_of<'a>(call: &Call<'a>, member: &Member) -> Vec<(usize, &'a Set)> {
    let first = call.library.first_project_number();
    let numbers = member.sets.iter().map(|&place| first + place as usize);
    let with_set = |number| Some((number, call.library.status(number)?.0));
    numbers.filter_map(with_set).collect()
}

impl<'a> Usage<'a> {
    /// `older` are the sets of the version that the changes are from.
    pub fn read(call: &Call<'a>, older: &[&ApiSet]) -> Result<Self> {
        let mut usage = Self::default();
        let mut known_bases = BTreeMap::new();
        for &member in &call.members {
            let own = sets_of(call, member).into_iter().find(|(_, set)| {
                let package = set.package.as_ref();
                package.is_some_and(|own| own.origin == Origin::Project && own.id == member.name)
            });
            let Some((_, file)) = own.and_then(|(number, _)| call.library.api(number)) else {
                usage.unsure.push(member.name.clone());
                continue;
            };
            let is_stale =
                |gap: &Gap| matches!(gap, Gap::BuildIsStale { project } if *project == member.name);
            if member.gaps.iter().any(is_stale) {
                usage.unsure.push(member.name.clone());
            }
            let mut build = Build {
                project: &member.name,
                used: file.marked(lists::USED)?.into_iter().collect(),
                derived: file.marked(lists::DERIVED)?.into_iter().collect(),
            };
            let mut files = older.to_vec();
            for (number, _) in sets_of(call, member) {
                files.extend(call.library.api(number).map(|(_, file)| file));
            }
            build.add_inherited(&Surface::read(&[], &files)?, &mut known_bases)?;
            usage.builds.push(build);
        }
        Ok(usage)
    }

    pub fn has_builds(&self) -> bool {
        !self.builds.is_empty()
    }

    /// Says which projects a change touches and how, if it touches any.
    pub fn of(&self, change: &Change) -> Option<String> {
        if matches!(change.effect, Effect::Added | Effect::Moved) {
            return None;
        }
        let owner = format!("T:{}", type_of(&change.head));
        let leaves_no_reference =
            change.is_of_constant() || change.signature.contains(" required ");
        let those = |how: &str, test: &dyn Fn(&Build) -> bool| {
            let builds = self.builds.iter().filter(|build| test(build));
            let names = listed(builds.map(|build| build.project.to_owned()));
            (!names.is_empty()).then(|| format!("{how} {names}"))
        };
        let ways = [
            those("used by", &|build| build.used.contains(&change.doc_id)),
            those("its type is a base in", &|build| {
                change.affects_derived && build.derived.contains(&owner)
            }),
            those("its type is used by", &|build| {
                leaves_no_reference && build.used.contains(&owner)
            }),
        ];
        let ways: Vec<String> = ways.into_iter().flatten().collect();
        (!ways.is_empty()).then(|| ways.join("; "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use index::format::api::{ApiKind, Head};

    #[test]
    fn a_change_touches_callers_derived_types_and_users_of_constants() {
        let ids =
            |ids: &[&str]| -> BTreeSet<String> { ids.iter().map(|&id| id.to_owned()).collect() };
        let usage = Usage {
            builds: vec![Build {
                project: "Shop",
                used: ids(&["T:A", "M:A.Run(X)"]),
                derived: ids(&["T:A"]),
            }],
            unsure: Vec::new(),
        };
        for (doc_id, kind, affects_derived, expected) in [
            ("M:A.Run(X)", ApiKind::Method, false, Some("used by Shop")),
            ("M:A.Run(Y)", ApiKind::Method, false, None),
            (
                "M:A.Run(Y)",
                ApiKind::Method,
                true,
                Some("its type is a base in Shop"),
            ),
            (
                "F:A.Run",
                ApiKind::EnumValue,
                false,
                Some("its type is used by Shop"),
            ),
        ] {
            let change = Change {
                effect: Effect::Removed,
                head: Head {
                    id: "A.Run".into(),
                    kind,
                    ..Head::default()
                },
                doc_id: doc_id.into(),
                signature: String::new(),
                detail: String::new(),
                affects_derived,
            };
            assert_eq!(usage.of(&change).as_deref(), expected, "{doc_id}");
        }
    }
}
