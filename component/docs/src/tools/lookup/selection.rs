//! Chooses the API sets that a name is looked up in.
//!
//! A project's active sets are exactly those that it compiles against. With no project, or for a version
//! that none targets, one set of each package is active, the nearest to the version. For .NET 8:
//!
//! ```text
//! active:  Serilog 4, the reference pack of .NET 8
//! others:  the packs of .NET 10, 6 and Framework 4.8, and Serilog 3
//! ```
//!
//! The others serve to say where an API is, when the active sets lack it.

use super::sets::{ApiSets, Reader, pack_version};
use crate::call::Call;
use crate::target::{Target, Version};
use crate::workspace::listed;
use index::format::manifest::{Package, Set};
use interface::settings::Member;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A library's API sets, divided for some projects or for one version.
pub struct Selection<'a> {
    pub active: ApiSets<'a>,
    /// The active sets, then the others. Reference packs of other versions come last, newest first.
    pub all: ApiSets<'a>,
    pub version: Version,
    pub subject: Subject<'a>,
}

/// What a selection was made for.
pub enum Subject<'a> {
    /// One or more projects.
    Projects {
        /// Their names, as a sentence has them.
        label: String,
        members: Vec<&'a Member>,
    },
    /// Only a version, for this reason.
    Version { reason: String },
}

impl<'a> Selection<'a> {
    /// Whether a reference pack of the wanted version is active, and not only a near one.
    pub fn has_exact_pack(&self) -> bool {
        self.active
            .sets()
            .any(|set| pack_version(set) == Some(self.version))
    }

    /// The active set of the same package as this one.
    pub fn counterpart(&self, of: &Set) -> Option<&'a Set> {
        self.active.sets().find(|set| is_same_package(set, of))
    }

    /// The projects that it is for. There are none if it is only for a version.
    pub fn members(&self) -> &[&'a Member] {
        match &self.subject {
            Subject::Projects { members, .. } => members,
            Subject::Version { .. } => &[],
        }
    }

    /// The names of its projects.
    pub fn label(&self) -> Option<&str> {
        match &self.subject {
            Subject::Projects { label, .. } => Some(label),
            Subject::Version { .. } => None,
        }
    }

    /// Why a name that the active sets lack may compile all the same. `None` is the proof that a
    /// denial needs. Ask after the look-up, which is what opens the sets and finds their damage.
    pub fn doubt(&self) -> Option<String> {
        if let Subject::Version { reason } = &self.subject {
            return Some(reason.clone());
        }
        let reasons: Vec<String> = match self.members() {
            [only] => only.reasons().collect(),
            // Among several, "the project itself" would not say which one needs a build.
            several => {
                let gaps = several.iter().flat_map(|member| &member.gaps);
                gaps.map(ToString::to_string).collect()
            }
        };
        if !reasons.is_empty() {
            return Some(listed(reasons));
        }
        if self.active.is_empty() {
            return Some("none of its references is known".into());
        }
        self.active.doubt()
    }
}

/// Makes the selections of one call.
pub struct Selector<'c, 'a> {
    call: &'c Call<'a>,
    version: Version,
    /// Those of the target's version come first.
    members: Vec<&'a Member>,
    /// Every API set: packages before reference packs, and the newest of each first.
    sets: Vec<Listed<'a>>,
    reader: Rc<Reader<'a>>,
}

#[derive(Clone, Copy)]
struct Listed<'a> {
    number: usize,
    set: &'a Set,
    pack: Option<Version>,
}

/// How far a reference pack is from the wanted version. Fields are compared in order, and less is nearer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_other_family: bool,
    is_other_version: bool,
    major_versions: u16,
}

impl<'c, 'a> Selector<'c, 'a> {
    pub fn new(call: &'c Call<'a>, target: &Target) -> Self {
        let listed = |(number, set): (usize, &'a Set)| Listed {
            number,
            set,
            pack: pack_version(set),
        };
        let mut sets: Vec<_> = call.library.numbered_apis().map(listed).collect();
        sets.sort_by_cached_key(|listed| {
            let package = listed.set.package.as_ref();
            (
                listed.pack.map(Reverse),
                !package.is_some_and(|package| package.from_project),
                Reverse(package.map(Package::precedence)),
            )
        });
        Self {
            call,
            version: target.version,
            members: members_for(&call.members, target),
            sets,
            reader: Reader::new(&call.library),
        }
    }

    /// One selection, in which all that any of the projects compiles against is active.
    pub fn merged(&self) -> Selection<'a> {
        if self.members.is_empty() {
            return self.for_version();
        }
        let names = self.members.iter().map(|member| member.name.clone());
        self.for_projects(&self.members, listed(names), self.version)
    }

    /// A selection for each project and target framework, or else one for the version.
    pub fn each(&self) -> Vec<Selection<'a>> {
        if self.members.is_empty() {
            return vec![self.for_version()];
        }
        let for_member = |&member: &&'a Member| {
            let version = Version::parse(&member.framework).unwrap_or(self.version);
            self.for_projects(&[member], self.label_of(member), version)
        };
        self.members.iter().map(for_member).collect()
    }

    fn label_of(&self, member: &Member) -> String {
        let twins = self
            .call
            .members
            .iter()
            .filter(|other| other.path == member.path);
        match twins.count() {
            1 => member.name.clone(),
            _ => format!("{} ({})", member.name, member.framework),
        }
    }

    fn for_projects(
        &self,
        members: &[&'a Member],
        label: String,
        version: Version,
    ) -> Selection<'a> {
        let first = self.call.library.first_project_number();
        let places = members.iter().flat_map(|member| &member.sets);
        let mut seen = BTreeSet::new();
        let mut active: Vec<_> = places.map(|&place| first + place as usize).collect();
        active.retain(|&number| seen.insert(number));
        let members = members.to_vec();
        self.selection(active, version, Subject::Projects { label, members })
    }

    fn for_version(&self) -> Selection<'a> {
        let version = self.version;
        let mut readable = self.sets.clone();
        readable.retain(|listed| self.call.library.api(listed.number).is_some());
        readable.sort_by_key(|listed| {
            listed.pack.map(|own| Distance {
                is_other_family: own.family != version.family,
                is_other_version: own != version,
                major_versions: own.major.abs_diff(version.major),
            })
        });
        let nearest_pack = readable.iter().find_map(|listed| listed.pack);

        let mut packages = BTreeSet::new();
        let mut active = Vec::new();
        for listed in readable {
            let is_other_family = match (listed.pack, nearest_pack) {
                (Some(own), Some(nearest)) => own.family != nearest.family,
                _ => false,
            };
            if !is_other_family && packages.insert(package_key(listed.set)) {
                active.push(listed.number);
            }
        }
        let reason = self.why_no_project();
        self.selection(active, version, Subject::Version { reason })
    }

    fn why_no_project(&self) -> String {
        let settings = self.call.settings;
        if !self.call.members.is_empty() {
            format!("no project that was asked about targets {}", self.version)
        } else if settings.project.is_some() {
            "no project of the workspace has been read".into()
        } else if settings.lacks_workspace {
            "no project was found (start the server in its folder, or with `--project`)".into()
        } else {
            "this server knows no project".into()
        }
    }

    fn selection(
        &self,
        active: Vec<usize>,
        version: Version,
        subject: Subject<'a>,
    ) -> Selection<'a> {
        let chosen: BTreeSet<_> = active.iter().copied().collect();
        let mut others = self.sets.clone();
        others.retain(|listed| !chosen.contains(&listed.number));
        others.sort_by_key(|listed| listed.pack.is_some_and(|pack| pack != version));
        let mut all = active.clone();
        all.extend(others.iter().map(|listed| listed.number));
        Selection {
            active: ApiSets::new(&self.reader, active),
            all: ApiSets::new(&self.reader, all),
            version,
            subject,
        }
    }
}

/// If the call names a version, only the members that target it. Those that do come first in any case.
fn members_for<'a>(asked: &[&'a Member], target: &Target) -> Vec<&'a Member> {
    let is_of_version = |member: &Member| Version::parse(&member.framework) == Some(target.version);
    let mut members = asked.to_vec();
    if let Some(written) = target.named_version() {
        // `net8.0` and `net8.0-windows` are one version, and a project may target both.
        let is_exact = |member: &Member| member.framework.eq_ignore_ascii_case(written);
        let has_exact_twin = |member: &Member| {
            asked
                .iter()
                .any(|other| is_exact(other) && other.path == member.path)
        };
        members.retain(|member| {
            is_of_version(member) && (is_exact(member) || !has_exact_twin(member))
        });
    }
    members.sort_by_cached_key(|member| !is_of_version(member));
    members
}

/// Whether two sets are of one package, project or shared framework, in any versions.
pub fn is_same_package(one: &Set, other: &Set) -> bool {
    package_key(one) == package_key(other)
}

fn package_key(set: &Set) -> String {
    let id = set
        .package
        .as_ref()
        .map_or(&set.name, |package| &package.id);
    id.to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_version_chooses_among_the_frameworks() {
        let members = [
            ("Lib", "net10.0"),
            ("Lib", "net8.0"),
            ("Lib", "net8.0-windows"),
            ("Win", "net8.0-windows"),
        ]
        .map(|(path, framework)| Member {
            path: path.into(),
            framework: framework.into(),
            ..Member::default()
        });
        let asked: Vec<_> = members.iter().collect();
        for (version, expected) in [
            (None, &[1, 2, 3, 0][..]),
            (Some("8"), &[1, 2, 3]),
            (Some("net8.0"), &[1, 3]),
            (Some("net8.0-windows"), &[2, 3]),
            (Some("9"), &[]),
        ] {
            let target = Target::choose(version, None, None, 8).unwrap();
            let expected: Vec<_> = expected.iter().map(|&at: &usize| &members[at]).collect();
            assert_eq!(members_for(&asked, &target), expected, "{version:?}");
        }
    }
}
