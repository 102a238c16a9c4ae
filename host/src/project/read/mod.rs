//! Reads what each project of a solution compiles against, without running MSBuild.
//!
//! [`find`] lists the projects. [`project`] reads each from its last restore ([`assets`]), its own files
//! ([`msbuild`]) and its last build ([`layout`]). This file then gives each the builds of those that it
//! references. Whatever cannot be known is recorded as a gap, so that no real API is denied.

mod assets;
mod find;
mod frameworks;
mod layout;
mod memo;
mod msbuild;
mod packages;
mod paths;
mod project;
mod references;

pub use packages::is_public as is_from_nuget_org;
pub use paths::resolve;
pub use references::{ProjectReferences, Reference, UsedPackage};

use index::dotnet::version::Version;
use interface::settings::Gap;
use project::{Project, Reader, Target};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// What all the projects at a path depend on.
#[derive(Default)]
pub struct Solution {
    /// The project files, and the source files of file-based programs.
    pub projects: Vec<PathBuf>,
    /// One for each project and target framework.
    pub members: Vec<ProjectReferences>,
    /// Every target framework, sorted.
    pub frameworks: Vec<String>,
    /// By id in lower case. Where projects differ, the first one's version is kept.
    pub packages: BTreeMap<String, UsedPackage>,
    /// The files and folders to watch: those that this was read from or would have been, build outputs, and
    /// source files.
    pub inputs: Vec<PathBuf>,
    /// Why each file that could not be read was not.
    pub errors: Vec<anyhow::Error>,
}

/// By the path of each one's file.
type Projects = HashMap<PathBuf, Project>;

/// What the projects that a target references add to it.
#[derive(Default)]
struct Links {
    references: Vec<Reference>,
    gaps: Vec<Gap>,
}

impl Solution {
    /// Reads a solution, a solution filter, a project, a file-based program or a folder. The packages of a
    /// project that has not been restored are looked for in `nuget_cache`.
    pub fn read(path: &Path, nuget_cache: Option<&Path>) -> Self {
        let mut solution = Self::default();
        let listed = find::projects(path).unwrap_or_else(|error| {
            solution.errors.push(error);
            Vec::new()
        });
        let mut projects = read_with_referenced(&listed, &Reader::new(nuget_cache));
        solution.take_inputs_and_errors(path, &mut projects);

        let links: Vec<_> = listed
            .par_iter()
            .map(|file| link_all(&projects[file], &projects))
            .collect();
        for (file, links) in listed.iter().zip(links) {
            let targets = projects.remove(file).unwrap_or_default().targets;
            solution.add_project(targets, links);
        }
        solution.projects = listed;
        solution.frameworks.retain(|name| !name.is_empty());
        solution.frameworks.sort();
        solution.frameworks.dedup();
        solution
    }

    /// Projects share many files, and each is watched or complained of once.
    fn take_inputs_and_errors(&mut self, path: &Path, projects: &mut Projects) {
        let mut inputs = HashSet::from([path.as_os_str().to_owned()]);
        let mut errors = BTreeSet::new();
        for project in projects.values_mut() {
            inputs.extend(project.inputs.drain(..).map(PathBuf::into_os_string));
            errors.extend(project.errors.drain(..));
        }
        let mut inputs = Vec::from_iter(inputs);
        inputs.sort();
        self.inputs = inputs.into_iter().map(PathBuf::from).collect();
        self.errors
            .extend(errors.into_iter().map(anyhow::Error::msg));
    }

    fn add_project(&mut self, targets: Vec<Target>, links: Vec<Links>) {
        let mut linked: Vec<_> = targets.into_iter().zip(links).collect();
        // The framework that answers are for comes first, so that its versions are the ones kept.
        let preferred =
            Version::preferred(linked.iter().map(|(target, _)| &target.member.framework));
        linked.sort_by_key(|(target, _)| Version::parse(&target.member.framework) != preferred);
        for (mut target, links) in linked {
            target.member.references.extend(links.references);
            for gap in links.gaps {
                target.add_gap(gap);
            }
            for (id, package) in target.packages {
                self.packages.entry(id).or_insert(package);
            }
            self.frameworks.push(target.member.framework.clone());
            self.members.push(target.member);
        }
    }
}

/// Reads these projects, and those that they reference, which a solution need not list.
fn read_with_referenced(listed: &[PathBuf], reader: &Reader) -> Projects {
    let mut projects = Projects::new();
    let mut unread = listed.to_vec();
    while !unread.is_empty() {
        let read: Vec<_> = unread.par_iter().map(|file| reader.read(file)).collect();
        let targets = read.iter().flat_map(|project| &project.targets);
        let referenced: HashSet<_> = targets.flat_map(|target| &target.projects).collect();
        let referenced: Vec<_> = referenced.into_iter().cloned().collect();
        projects.extend(unread.into_iter().zip(read));
        unread = referenced;
        unread.retain(|file| !projects.contains_key(file));
    }
    projects
}

fn link_all(project: &Project, projects: &Projects) -> Vec<Links> {
    project
        .targets
        .iter()
        .map(|target| link(project, target, projects))
        .collect()
}

fn link(project: &Project, target: &Target, projects: &Projects) -> Links {
    let mut links = Links::default();
    let settled_at = project.restored_at.max(target.built_at());
    for other in target.projects.iter().filter_map(|file| projects.get(file)) {
        let Some(chosen) = nearest_target(other, &target.member.framework) else {
            continue;
        };
        links.references.extend(chosen.output());
        links.gaps.extend(chosen.build_gap());

        // Restoring the other project alone leaves this one without the packages that it now passes on.
        let is_restored_later = project.restored_at.is_some() && other.restored_at > settled_at;
        let is_behind = |id: &String| version_in(target, id) != version_in(chosen, id);
        if is_restored_later && chosen.passed_on.iter().any(is_behind) {
            links.gaps.push(Gap::RestoreIsStale);
        }
    }
    links
}

fn nearest_target<'a>(project: &'a Project, wanted: &str) -> Option<&'a Target> {
    if let [only] = project.targets.as_slice() {
        return Some(only);
    }
    project
        .targets
        .iter()
        .max_by_key(|offered| frameworks::fit(wanted, &offered.member.framework))
}

fn version_in<'a>(target: &'a Target, id: &str) -> Option<&'a str> {
    Some(target.packages.get(id)?.version.as_str())
}

#[cfg(test)]
mod tests;
