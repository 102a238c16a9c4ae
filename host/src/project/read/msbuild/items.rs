//! Gathers the references that a project's items declare.

use super::super::paths::{self, folder_of};
use super::condition::{self, Truth};
use super::expand::{Certainty, Scope};
use super::script::{Item, ItemGroup, ItemKind};
use indexer::has_extension;
use std::collections::HashMap;
use std::path::PathBuf;

/// What a project declares for one target framework. An item whose condition may hold is here too.
#[derive(Debug, Default)]
pub struct Items {
    pub packages: Vec<Package>,
    pub projects: Vec<ProjectReference>,
    pub assemblies: Vec<Assembly>,
    /// Shared frameworks, such as `Microsoft.AspNetCore.App`.
    pub frameworks: Vec<String>,
    /// Source files that are named, which may be outside the project's folder.
    pub sources: Vec<PathBuf>,
    /// References that only MSBuild could resolve, as they are written.
    pub unresolved: Vec<String>,
    /// The version of each `PackageVersion`, by id in lower case.
    central_versions: HashMap<String, String>,
}

/// A `PackageReference`.
#[derive(Debug)]
pub struct Package {
    pub id: String,
    /// The lowest that it allows, if it has one of its own or a central one.
    pub version: Option<String>,
    /// Its conditions are known to hold.
    pub is_certain: bool,
}

/// A `ProjectReference` whose output the compiler is given.
#[derive(Debug)]
pub struct ProjectReference {
    pub path: PathBuf,
    /// Its conditions are known to hold.
    pub is_certain: bool,
}

/// A `Reference`.
#[derive(Debug)]
pub struct Assembly {
    /// Without its version or key.
    pub name: String,
    /// Where the project says that it is. There are none for one that is only named.
    pub paths: Vec<PathBuf>,
    /// It must be accounted for. One that a package's build file offers counts only if it is there.
    pub is_required: bool,
}

/// Who wrote an MSBuild file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// The project's authors.
    Project,
    /// A restore, or a package. Only its properties and assemblies are taken.
    Package,
}

impl Items {
    /// Adds a group's items. `reached` is whether MSBuild comes to the group at all.
    pub fn add_group(&mut self, group: &ItemGroup, scope: Scope, reached: Truth, author: Author) {
        if group.items.is_empty() {
            return;
        }
        let reached = reached.min(condition::decide(&group.condition, scope));
        for item in &group.items {
            if author == Author::Package && item.kind != ItemKind::Assembly {
                continue;
            }
            let written = item.get("condition").unwrap_or_default();
            let holds = reached.min(condition::decide(written, scope));
            if holds != Truth::No {
                self.change(item, scope, holds);
                self.include(item, scope, holds, author);
            }
        }
    }

    /// Gives each package that has no version of its own the central one.
    pub fn apply_central_versions(&mut self) {
        for package in &mut self.packages {
            if package.version.is_none() {
                package.version = self.central_versions.remove(&package.id.to_lowercase());
            }
        }
    }

    /// Applies a package's `Update` or `Remove`.
    fn change(&mut self, item: &Item, scope: Scope, holds: Truth) {
        let field = |name| item.get(name).map(|text| scope.expand(text).text);
        if let Some(id) = field("update")
            && let Some(version) = version(item, scope)
            && holds == Truth::Yes
        {
            if item.kind == ItemKind::PackageVersion {
                self.central_versions.insert(id.to_lowercase(), version);
            } else if let Some(package) = self.package(&id) {
                package.version = Some(version);
            }
        }
        if item.kind == ItemKind::Package
            && let Some(id) = field("remove")
        {
            if holds == Truth::Yes {
                self.packages
                    .retain(|package| !package.id.eq_ignore_ascii_case(&id));
            } else if let Some(package) = self.package(&id) {
                package.is_certain = false;
            }
        }
    }

    fn package(&mut self, id: &str) -> Option<&mut Package> {
        self.packages
            .iter_mut()
            .find(|package| package.id.eq_ignore_ascii_case(id))
    }

    fn include(&mut self, item: &Item, scope: Scope, holds: Truth, author: Author) {
        let Some(written) = item.get("include") else {
            return;
        };
        let include = scope.expand(written);
        if include.certainty == Certainty::Unknown {
            // The restore lists the other kinds, however they were written.
            if item.kind == ItemKind::Assembly && author == Author::Project {
                self.unresolved.push(written.to_owned());
            }
            return;
        }
        let is_certain = holds == Truth::Yes && include.certainty == Certainty::Known;
        let folder = folder_of(scope.project);
        let names = include.text.split(';').map(str::trim);
        for name in names.filter(|name| !name.is_empty()) {
            match item.kind {
                ItemKind::Package => self.packages.push(Package {
                    id: name.to_owned(),
                    version: version(item, scope),
                    is_certain,
                }),
                ItemKind::PackageVersion => {
                    if let Some(version) = version(item, scope) {
                        self.central_versions.insert(name.to_lowercase(), version);
                    }
                }
                ItemKind::Project if is_only_built(item, scope) => {}
                ItemKind::Project => {
                    for path in paths::matching(folder, name) {
                        self.projects.push(ProjectReference { path, is_certain });
                    }
                }
                ItemKind::Framework => self.frameworks.push(name.to_owned()),
                ItemKind::Assembly => self.add_assembly(name, item, scope, author),
                ItemKind::ComLibrary => self.unresolved.push(name.to_owned()),
                // Without its properties, a pattern could start at the root of the disk.
                ItemKind::Source if include.certainty != Certainty::Known => {}
                ItemKind::Source => self.sources.extend(paths::matching(folder, name)),
            }
        }
    }

    fn add_assembly(&mut self, include: &str, item: &Item, scope: Scope, author: Author) {
        let folder = folder_of(scope.project);
        let is_required = author == Author::Project;
        let mut hints = Vec::new();
        for hint in item.all("hintpath") {
            hints.push(paths::resolve(folder, &scope.expand(hint).text));
        }
        if hints.is_empty() && has_extension(include, &["dll", "exe", "winmd"]) {
            for path in paths::matching(folder, include) {
                self.assemblies.push(Assembly {
                    name: paths::name_of(&path),
                    paths: vec![path],
                    is_required,
                });
            }
            return;
        }
        let name = include.split(',').next().unwrap_or_default();
        self.assemblies.push(Assembly {
            name: name.trim().to_owned(),
            paths: hints,
            is_required,
        });
    }
}

/// An analyser, or a project that is referenced only to be built first.
fn is_only_built(item: &Item, scope: Scope) -> bool {
    let written = item.get("referenceoutputassembly").unwrap_or_default();
    scope.expand(written).text.eq_ignore_ascii_case("false")
}

fn version(item: &Item, scope: Scope) -> Option<String> {
    let written = item
        .get("versionoverride")
        .or_else(|| item.get("version"))?;
    Some(lowest_version(&scope.expand(written).text).to_owned())
}

/// A range such as `[1.0, 2.0)` restores its lowest version.
pub fn lowest_version(range: &str) -> &str {
    let bounds = range.trim_matches(['[', ']', '(', ')']);
    bounds.split(',').next().unwrap_or_default().trim()
}
