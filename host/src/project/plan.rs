//! Turns each project's references into one list of the distinct things to index.
//!
//! ```text
//! Web   net8.0   NETCore.App, AspNetCore.App, Dapper 2.1     0 1 2
//! Tool  net8.0   NETCore.App, Dapper 2.0                     0 3
//! ```
//!
//! The shared frameworks that are installed are listed even if no project references them, so that a reply
//! can say which to add.

use super::read::{Reference, Solution};
use crate::library::apis;
use crate::library::names::set_name;
use crate::library::packs::PackFinder;
use index::dotnet::version::{Family, Version};
use index::format::manifest::{Origin, Package, Set};
use interface::settings::Gap;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The packs that a project gets only by asking for them.
const OPTIONAL_PACKS: [&str; 2] = [
    "Microsoft.AspNetCore.App.Ref",
    "Microsoft.WindowsDesktop.App.Ref",
];
/// Names the set of an assembly whose own name has nothing that is safe in a URL.
const FALLBACK_NAME: &str = "assembly";

/// What becomes one set.
pub struct Source {
    /// The set, before it is read.
    pub set: Set,
    /// What is read.
    pub content: Content,
}

/// Where a source's assemblies are.
pub enum Content {
    /// These very ones.
    Files(Vec<PathBuf>),
    /// Those of a package that suit a target framework, since no restore has chosen any.
    BestOf {
        /// Where the package is unpacked.
        folder: PathBuf,
        /// Such as `net8.0`.
        framework: String,
    },
}

/// What one project compiles against, for one target framework.
pub struct View {
    /// Places in [`Plan::sources`].
    pub sources: Vec<usize>,
    /// Why those may not be all.
    pub gaps: Vec<Gap>,
}

/// All that a workspace compiles against.
#[derive(Default)]
pub struct Plan {
    /// Each distinct source, once.
    pub sources: Vec<Source>,
    /// One for each of the solution's members, in their order.
    pub views: Vec<View>,
    /// The folders in which a missing reference pack would appear.
    pub awaited: Vec<PathBuf>,
}

impl Plan {
    /// The plan for a solution. It finds the reference packs, and reads no assembly.
    pub fn new(solution: &Solution) -> Self {
        let mut planner = Planner {
            plan: Self::default(),
            packs: PackFinder::new(package_caches(solution)),
            places: HashMap::new(),
            names: HashSet::new(),
        };
        let mut modern_frameworks = BTreeSet::new();
        for member in &solution.members {
            let mut view = View {
                sources: Vec::new(),
                gaps: member.gaps.clone(),
            };
            for reference in &member.references {
                let place = planner.place_of(reference, &member.framework);
                view.sources.extend(place);
                if let Reference::Framework { id, framework, .. } = reference {
                    if place.is_none() {
                        let id = format!("{id} for {framework}");
                        view.gaps.push(Gap::NoReferencePack { id });
                    }
                    if Version::parse(framework).is_some_and(|own| own.family == Family::Net) {
                        modern_frameworks.insert(framework);
                    }
                }
            }
            planner.plan.views.push(view);
        }
        for framework in modern_frameworks {
            planner.add_optional_packs(framework);
        }
        planner.plan
    }
}

/// A `nuget.config` can move the cache, and the packs that a restore downloads go with its packages.
fn package_caches(solution: &Solution) -> BTreeSet<PathBuf> {
    let packages = solution.packages.values();
    let cache_of = |folder: &Path| Some(folder.parent()?.parent()?.to_owned());
    packages
        .filter_map(|package| cache_of(package.folder.as_deref()?))
        .collect()
}

/// What tells one reference from another. It borrows, since a large solution has tens of thousands.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Pack { id: &'a str, framework: &'a str },
    Files(Vec<&'a OsStr>),
    BestOf(&'a OsStr, &'a str),
}

impl<'a> Key<'a> {
    fn of(reference: &'a Reference, target: &'a str) -> Self {
        match reference {
            // The patches of a pack have the same API.
            Reference::Framework { id, framework, .. } => Self::Pack { id, framework },
            Reference::Package { folder, files, .. } if files.is_empty() => {
                Self::BestOf(folder.as_os_str(), target)
            }
            Reference::Package { files, .. } | Reference::Project { files, .. } => {
                Self::Files(files.iter().map(|file| file.as_os_str()).collect())
            }
            Reference::File { path } => Self::Files(vec![path.as_os_str()]),
        }
    }
}

struct Planner<'a> {
    plan: Plan,
    packs: PackFinder,
    /// `None` for a pack that is not installed.
    places: HashMap<Key<'a>, Option<usize>>,
    names: HashSet<String>,
}

impl<'a> Planner<'a> {
    /// `target` is the framework of the project that has the reference.
    fn place_of(&mut self, reference: &'a Reference, target: &'a str) -> Option<usize> {
        let key = Key::of(reference, target);
        if let Some(known) = self.places.get(&key) {
            return *known;
        }
        let place = self.add_reference(reference, target);
        self.places.insert(key, place);
        place
    }

    fn add_reference(&mut self, reference: &Reference, target: &str) -> Option<usize> {
        match reference {
            Reference::Framework {
                id,
                version,
                framework,
            } => {
                let place = self.add_pack(id, version.as_deref(), framework);
                if place.is_none() {
                    self.plan.awaited.extend(self.packs.folders_of(id));
                }
                place
            }
            Reference::Package {
                id,
                version,
                folder,
                files,
                is_public,
            } => {
                // Without a restore, the id is as the project typed it.
                let own_id = if files.is_empty() {
                    assemblies::own_spelling(folder, id)
                } else {
                    None
                };
                let package = Package {
                    id: own_id.unwrap_or_else(|| id.clone()),
                    version: version.clone(),
                    framework: framework_of(files),
                    ..Package::default()
                };
                let content = if files.is_empty() {
                    Content::BestOf {
                        folder: folder.clone(),
                        framework: target.into(),
                    }
                } else {
                    Content::Files(files.clone())
                };
                Some(self.add(package, *is_public, content))
            }
            Reference::Project { name, files } => {
                let package = Package {
                    id: name.clone(),
                    framework: framework_of(files),
                    origin: Origin::Project,
                    ..Package::default()
                };
                Some(self.add(package, false, Content::Files(files.clone())))
            }
            Reference::File { path } => {
                let stem = path.file_stem().unwrap_or_default();
                let package = Package {
                    id: stem.to_string_lossy().into_owned(),
                    origin: Origin::File,
                    ..Package::default()
                };
                Some(self.add(package, false, Content::Files(vec![path.clone()])))
            }
        }
    }

    fn add_optional_packs(&mut self, framework: &'a str) {
        for id in OPTIONAL_PACKS {
            if !self.places.contains_key(&Key::Pack { id, framework }) {
                self.add_pack(id, None, framework);
            }
        }
    }

    fn add_pack(&mut self, id: &str, version: Option<&str>, framework: &str) -> Option<usize> {
        let pack = self.packs.find(id, version, framework)?;
        Some(self.add(pack.package, true, Content::Files(pack.files)))
    }

    fn add(&mut self, mut package: Package, is_public: bool, content: Content) -> usize {
        package.from_project = true;
        let name = unique_name(&package, &mut self.names);
        let set = apis::describe(name, package, is_public);
        self.plan.sources.push(Source { set, content });
        self.plan.sources.len() - 1
    }
}

/// The target framework in the path of an assembly, as in `lib/net8.0/A.dll` or `obj/Debug/net8.0/ref/A.dll`.
fn framework_of(files: &[PathBuf]) -> String {
    let folders = files.iter().take(1).flat_map(|file| file.ancestors());
    let names = folders.skip(1).take(2).filter_map(Path::file_name);
    let mut names = names.map(|name| name.to_string_lossy().to_lowercase());
    let is_framework = |name: &String| name.starts_with("net") && Version::parse(name).is_some();
    names.find(is_framework).unwrap_or_default()
}

/// A private set's name is in its URLs, so two cannot share one.
fn unique_name(package: &Package, taken: &mut HashSet<String>) -> String {
    // A project is often called `Api` or `Library`, which alone are reserved.
    let edition = match package.origin {
        Origin::Package => package.version.as_str(),
        Origin::Project => "project",
        Origin::File => "file",
    };
    let wanted = format!("{}-{edition}-{}", package.id, package.framework);
    let first_choice = set_name(&wanted).unwrap_or_else(|_| FALLBACK_NAME.into());
    let mut name = first_choice.clone();
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{first_choice}-{number}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::super::read::ProjectReferences;
    use super::*;

    fn project(name: &str, file: &str) -> Reference {
        Reference::Project {
            name: name.into(),
            files: vec![file.into()],
        }
    }

    fn plan(members: Vec<Vec<Reference>>) -> Plan {
        let mut solution = Solution::default();
        for references in members {
            solution.members.push(ProjectReferences {
                references,
                ..ProjectReferences::default()
            });
        }
        Plan::new(&solution)
    }

    #[test]
    fn a_shared_reference_is_one_source_and_each_source_has_its_own_name() {
        let shared = project("Api", "a/bin/Debug/net8.0/Api.dll");
        let namesake = project("Api", "b/obj/Debug/net8.0/ref/Api.dll");
        let plan = plan(vec![vec![shared.clone()], vec![namesake, shared]]);
        assert_eq!(plan.views[0].sources, [0]);
        assert_eq!(plan.views[1].sources, [1, 0]);
        assert_eq!(plan.sources[0].set.name, "api-project-net8.0");
        assert_eq!(plan.sources[1].set.name, "api-project-net8.0-2");
    }

    #[test]
    fn a_pack_that_is_not_installed_is_a_gap_in_each_project_that_needs_it() {
        let pack = Reference::Framework {
            id: "Microsoft.Absent.App.Ref".into(),
            version: None,
            framework: "net77.0".into(),
        };
        let plan = plan(vec![vec![pack.clone()], vec![pack], vec![]]);
        let gaps: Vec<_> = plan.views.iter().map(|view| view.gaps.len()).collect();
        assert_eq!(gaps, [1, 1, 0]);
        assert!(plan.sources.is_empty());
    }
}
