//! Reads one project, apart from the builds of the projects that it references.
//!
//! The last restore is exact, so it is believed over the project's own files, until they are edited. Then
//! there is a gap, and what they declare is added as a guess.

use super::assets::{self, Assets, Restored};
use super::layout::{Build, Layout, Sources, Wanted};
use super::msbuild::{Assembly, Evaluation, Items, Scripts};
use super::packages::{self, Listed, PackageFinder};
use super::references::{ProjectReferences, Reference, UsedPackage};
use super::{find, frameworks, paths};
use crate::files::modified;
use index::dotnet::version::{NEWEST_KNOWN, Version};
use indexer::has_extension;
use interface::settings::Gap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const ASSETS_FILE: &str = "project.assets.json";
/// A restore that works the packages out again writes this, even if it leaves the assets as they were.
const RESTORE_RECORD: &str = "project.nuget.cache";

/// What the projects of one reading share.
#[derive(Default)]
pub struct Reader {
    nuget_cache: Option<PathBuf>,
    scripts: Scripts,
    packages: PackageFinder,
}

/// A project as it is on disk.
#[derive(Default)]
pub struct Project {
    /// One for each framework, and at least one.
    pub targets: Vec<Target>,
    /// When its assets were last written.
    pub restored_at: Option<SystemTime>,
    /// The files and folders whose change could change this.
    pub inputs: Vec<PathBuf>,
    /// Why each file that could not be read was not.
    pub errors: Vec<String>,
}

/// A project for one framework.
#[derive(Default)]
pub struct Target {
    /// All but the builds of `projects`.
    pub member: ProjectReferences,
    /// The projects whose output it compiles against.
    pub projects: Vec<PathBuf>,
    /// Every package, direct or not, by id in lower case.
    pub packages: BTreeMap<String, UsedPackage>,
    /// The ids of the packages that it passes on to the projects that reference it.
    pub passed_on: Vec<String>,
    /// Its last build.
    pub build: Option<Build>,
    /// Its sources or its project files have changed since that build.
    pub is_build_stale: bool,
}

/// A restore's result, and where it is.
struct Restore {
    assets: Assets,
    folder: PathBuf,
    time: Option<SystemTime>,
}

/// What is the same for each of a project's frameworks.
struct Shared<'a> {
    path: &'a Path,
    restore: Option<Restore>,
    /// Where packages are looked for.
    package_folders: Vec<PathBuf>,
    listed: Vec<Listed>,
    /// `None` if there are too many to list.
    sources: Option<Sources>,
    last_source_edit: Option<SystemTime>,
    is_only_framework: bool,
}

impl Reader {
    /// The packages of a project that has not been restored are looked for in `nuget_cache`.
    pub fn new(nuget_cache: Option<&Path>) -> Self {
        Self {
            nuget_cache: nuget_cache.map(Path::to_owned),
            ..Self::default()
        }
    }

    /// Reads a project file, or a file-based program.
    pub fn read(&self, path: &Path) -> Project {
        let mut project = Project::default();
        let outer = Evaluation::outer(path, &self.scripts);
        let layout = Layout::of(path, &outer);
        let restore = project.find_restore(path, &layout);
        project.restored_at = restore.as_ref().and_then(|restore| restore.time);
        let frameworks = frameworks_of(path, &outer, restore.as_ref());

        let config = path.with_file_name("packages.config");
        let listed = packages::read_config(&config).unwrap_or_else(|error| {
            project.errors.push(format!("{error:#}"));
            Vec::new()
        });
        project.inputs.push(config);

        let mut package_folders = match &restore {
            Some(restore) => restore.assets.package_folders(),
            None => Vec::new(),
        };
        package_folders.extend(self.nuget_cache.clone());
        let sources = layout.sources(path);
        let shared = Shared {
            path,
            restore,
            package_folders,
            listed,
            last_source_edit: sources.as_ref().and_then(|sources| newest(&sources.files)),
            sources,
            is_only_framework: frameworks.len() == 1,
        };
        for framework in &frameworks {
            let target = self.read_target(&shared, framework, &mut project);
            project.targets.push(target);
        }

        // Once a build is stale, further edits change nothing until the next one.
        let notices_edits = project.targets.iter().any(|target| !target.is_build_stale);
        if notices_edits && let Some(sources) = shared.sources {
            project.inputs.extend(sources.folders);
            if project.targets.iter().any(|target| target.build.is_some()) {
                project.inputs.extend(sources.files);
            }
        }
        project
    }

    fn read_target(&self, shared: &Shared, framework: &str, project: &mut Project) -> Target {
        let restore = shared.restore.as_ref();
        let restore_folder = restore.map(|restore| restore.folder.as_path());
        let evaluation = Evaluation::inner(shared.path, framework, restore_folder, &self.scripts);
        let items = evaluation.items();
        let last_edit = newest(&evaluation.files);

        let mut target = Target::new(shared.path, framework);
        target.add_doubts(&evaluation, &items);
        target.add_build(shared, &evaluation, &items, last_edit, &mut project.inputs);

        let restored = restore.and_then(|restore| restore.assets.restored(framework));
        let is_exact = match (restore, &restored) {
            (Some(restore), Some(restored)) => {
                self.add_restored(
                    &mut target,
                    shared,
                    restored,
                    &evaluation,
                    &mut project.inputs,
                );
                // A restore that finds nothing new leaves its file as it was, so a later build vouches for it.
                let is_vouched_for = target.built_at() >= last_edit && agrees(&items, restored);
                if restore.assets.has_failed() {
                    target.add_gap(Gap::NotRestored);
                    false
                } else if last_edit > restore.time && !is_vouched_for {
                    target.add_gap(Gap::RestoreIsStale);
                    false
                } else {
                    true
                }
            }
            (Some(_), None) => {
                target.add_gap(Gap::RestoreIsStale);
                false
            }
            (None, _) => {
                if !evaluation.is_legacy() || !items.packages.is_empty() {
                    target.add_gap(Gap::NotRestored);
                }
                false
            }
        };
        if !is_exact {
            self.add_declared_packages(&mut target, shared, &items);
        }
        target.add_packs(&evaluation, &items, restored.as_ref(), is_exact);
        target.add_declared_projects(&items, is_exact);
        target.add_assemblies(shared, &items.assemblies, &mut project.inputs);

        project.inputs.extend(items.sources);
        project.inputs.extend(evaluation.files);
        project.inputs.extend(evaluation.absent);
        project.errors.extend(evaluation.errors);
        target
    }

    fn add_restored(
        &self,
        target: &mut Target,
        shared: &Shared,
        restored: &Restored,
        evaluation: &Evaluation,
        watched: &mut Vec<PathBuf>,
    ) {
        for package in &restored.packages {
            let mut folder = None;
            if !package.assemblies.is_empty() {
                let found = self.packages.find(package, &shared.package_folders);
                let files_found = found.as_ref().map_or(0, |found| found.files.len());
                if files_found < package.assemblies.len() {
                    let name = format!("{} {}", package.id, package.version);
                    target.add_gap(Gap::MissingFile { name });
                    // A restore brings it back without changing the assets.
                    let inner = format!("{}/{}", package.id, package.version).to_lowercase();
                    watched.extend(shared.package_folders.iter().map(|root| root.join(&inner)));
                }
                if let Some(found) = found.filter(|_| files_found > 0) {
                    target.add_package(package, &found);
                    folder = Some(found.folder.clone());
                }
            }
            let version = package.version.to_owned();
            target
                .packages
                .insert(package.id.to_lowercase(), UsedPackage { version, folder });
        }
        for requested in &restored.requested {
            let id = requested.id.to_lowercase();
            let used = target.packages.get(&id);
            let version = used.map_or(requested.version, |used| used.version.as_str());
            target
                .member
                .packages
                .insert(id.clone(), version.to_owned());
            if requested.is_passed_on {
                target.passed_on.push(id);
            }
        }
        if !evaluation.is_on("disabletransitiveprojectreferences") {
            let folder = paths::folder_of(shared.path);
            target.projects.extend(
                restored
                    .projects
                    .iter()
                    .map(|file| paths::resolve(folder, file)),
            );
        }
    }

    /// Adds the packages that no restore has listed, from the NuGet cache if it has them.
    fn add_declared_packages(&self, target: &mut Target, shared: &Shared, items: &Items) {
        for declared in &items.packages {
            let id = declared.id.to_lowercase();
            let Some(version) = declared.version.as_deref() else {
                continue;
            };
            if target.packages.contains_key(&id) {
                continue;
            }
            let package = assets::Package {
                id: &declared.id,
                version,
                path: None,
                assemblies: Vec::new(),
            };
            let found = self.packages.find(&package, &shared.package_folders);
            let found = found.filter(|_| !version.is_empty());
            if let Some(found) = &found {
                target.add_package(&package, found);
            }
            target.add_direct(id, version, found.map(|found| found.folder.clone()));
        }
    }
}

impl Project {
    /// The newest restore of this project in any of its folders.
    fn find_restore(&mut self, path: &Path, layout: &Layout) -> Option<Restore> {
        let mut files: Vec<_> = layout
            .intermediate
            .iter()
            .map(|folder| folder.join(ASSETS_FILE))
            .collect();
        self.inputs.extend_from_slice(&files);
        files.retain(|file| file.is_file());
        files.sort_by_cached_key(|file| modified(file));
        for file in files.iter().rev() {
            let record = file.with_file_name(RESTORE_RECORD);
            let time = modified(file).max(modified(&record));
            self.inputs.push(record);
            match Assets::read(file) {
                // A program's folder is its own, and its project's name differs between SDKs.
                Ok(assets) if assets.is_for(path) || has_extension(path, &["cs"]) => {
                    let folder = paths::folder_of(file).to_owned();
                    return Some(Restore {
                        assets,
                        folder,
                        time,
                    });
                }
                Ok(_) => {}
                Err(error) => {
                    self.errors.push(format!("{error:#}"));
                    return None;
                }
            }
        }
        None
    }
}

impl Target {
    fn new(path: &Path, framework: &str) -> Self {
        Self {
            member: ProjectReferences {
                name: paths::stem_of(path),
                path: path.to_owned(),
                framework: framework.to_owned(),
                ..ProjectReferences::default()
            },
            ..Self::default()
        }
    }

    /// When it was last built.
    pub fn built_at(&self) -> Option<SystemTime> {
        self.build.as_ref()?.time
    }

    /// Adds a gap, unless it is there already.
    pub fn add_gap(&mut self, gap: Gap) {
        if !self.member.gaps.contains(&gap) {
            self.member.gaps.push(gap);
        }
    }

    /// Its last build, as a project that compiles against it sees it.
    pub fn output(&self) -> Option<Reference> {
        Some(Reference::Project {
            name: self.member.name.clone(),
            files: vec![self.build.as_ref()?.file.clone()],
        })
    }

    /// Why [`Self::output`] may lack what its source declares.
    pub fn build_gap(&self) -> Option<Gap> {
        let project = self.member.name.clone();
        match self.build {
            None => Some(Gap::NotBuilt { project }),
            Some(_) if self.is_build_stale => Some(Gap::BuildIsStale { project }),
            Some(_) => None,
        }
    }

    fn add_doubts(&mut self, evaluation: &Evaluation, items: &Items) {
        let mut reasons = evaluation.errors.clone();
        reasons.extend_from_slice(&evaluation.doubts);
        for name in &items.unresolved {
            reasons.push(format!("only MSBuild can resolve its reference to {name}"));
        }
        if reasons.is_empty() && Version::parse(&self.member.framework).is_none() {
            reasons.push("its target framework is not known".into());
        }
        for reason in reasons {
            self.add_gap(Gap::UnreadableProject { reason });
        }
    }

    fn add_build(
        &mut self,
        shared: &Shared,
        evaluation: &Evaluation,
        items: &Items,
        last_edit: Option<SystemTime>,
        watched: &mut Vec<PathBuf>,
    ) {
        let named = evaluation
            .property("targetname")
            .or_else(|| evaluation.property("assemblyname"));
        let wanted = Wanted {
            name: named.unwrap_or(&self.member.name),
            framework: &self.member.framework,
            is_only_framework: shared.is_only_framework,
            names_documentation: evaluation.property("documentationfile").is_some(),
        };
        self.build = Layout::of(shared.path, evaluation).last_build(&wanted, watched);
        let last_source_edit = shared.last_source_edit.max(newest(&items.sources));
        self.is_build_stale =
            self.build.is_some() && last_source_edit.max(last_edit) > self.built_at();
        let output = self.output();
        self.member.references.extend(output);

        if shared.sources.is_none() {
            let reason = "its folder holds too many files to check for edits".into();
            self.add_gap(Gap::UnreadableProject { reason });
        }
        // With no source, a project declares nothing that a build could add.
        if last_source_edit.is_some()
            && let Some(gap) = self.build_gap()
        {
            self.add_gap(gap);
        }
    }

    fn add_package(&mut self, package: &assets::Package, found: &packages::Unpacked) {
        self.member.references.push(Reference::Package {
            id: package.id.to_owned(),
            version: package.version.to_owned(),
            folder: found.folder.clone(),
            files: found.files.clone(),
            is_public: found.is_public,
        });
    }

    fn add_direct(&mut self, id: String, version: &str, folder: Option<PathBuf>) {
        let version = version.to_owned();
        self.member.packages.insert(id.clone(), version.clone());
        self.packages.insert(id, UsedPackage { version, folder });
    }

    fn add_packs(
        &mut self,
        evaluation: &Evaluation,
        items: &Items,
        restored: Option<&Restored>,
        is_exact: bool,
    ) {
        let mut shared: Vec<&str> = Vec::new();
        let mut versions = Vec::new();
        if let Some(restored) = restored {
            shared.extend_from_slice(&restored.frameworks);
            versions.extend_from_slice(&restored.downloads);
            // The packs of .NET Framework and .NET Standard 2.0 are ordinary packages.
            versions.extend(
                restored
                    .packages
                    .iter()
                    .map(|package| (package.id, package.version)),
            );
        }
        if !is_exact {
            for name in frameworks::implied(evaluation) {
                shared.push(name);
            }
            shared.extend(items.frameworks.iter().map(String::as_str));
        }
        self.member.shared_frameworks = shared.iter().copied().map(str::to_owned).collect();
        let packs = frameworks::packs(&self.member.framework, &shared, &versions);
        self.member.references.extend(packs);
    }

    /// A restore leaves out the output of projects from before the SDK, so these count even after one.
    fn add_declared_projects(&mut self, items: &Items, is_exact: bool) {
        for declared in &items.projects {
            if declared.is_certain || !is_exact {
                self.projects.push(find::referenced_project(&declared.path));
            }
        }
        self.projects.sort();
        self.projects.dedup();
    }

    /// Adds the assemblies that are referenced by path or name, as files or as parts of listed packages.
    fn add_assemblies(
        &mut self,
        shared: &Shared,
        assemblies: &[Assembly],
        watched: &mut Vec<PathBuf>,
    ) {
        let mut files: Vec<PathBuf> = Vec::new();
        for assembly in assemblies {
            watched.extend_from_slice(&assembly.paths);
            let found = assembly.paths.iter().filter(|path| path.is_file());
            let count_before = files.len();
            files.extend(found.cloned());
            let is_in_pack =
                assembly.paths.is_empty() && frameworks::is_framework_assembly(&assembly.name);
            if files.len() == count_before && assembly.is_required && !is_in_pack {
                let name = assembly.name.clone();
                self.add_gap(Gap::MissingFile { name });
            }
        }
        files.sort();
        files.dedup();

        for listed in &shared.listed {
            let is_inside = |file: &mut PathBuf| listed.folder_holding(file).is_some();
            let own: Vec<_> = files.extract_if(.., is_inside).collect();
            let folder = own
                .first()
                .and_then(|file| listed.folder_holding(file))
                .map(Path::to_owned);
            self.add_direct(listed.id.to_lowercase(), &listed.version, folder.clone());
            if let Some(folder) = folder {
                self.member.references.push(Reference::Package {
                    id: listed.id.clone(),
                    version: listed.version.clone(),
                    folder,
                    files: own,
                    is_public: false,
                });
            }
        }
        self.member
            .references
            .extend(files.into_iter().map(|path| Reference::File { path }));
    }
}

/// A project that was retargeted since its last restore is believed over its assets. If the framework is
/// not known at all, there is one with an empty name.
fn frameworks_of(path: &Path, outer: &Evaluation, restore: Option<&Restore>) -> Vec<String> {
    let declared = outer.frameworks();
    if let Some(restore) = restore {
        let is_edited = newest(&outer.files) > restore.time;
        let is_overruled = is_edited && !declared.is_empty() && !outer.has_doubtful_frameworks();
        let restored = restore.assets.frameworks();
        if !is_overruled && !restored.is_empty() {
            return restored;
        }
    }
    if !declared.is_empty() {
        declared
    } else if has_extension(path, &["cs"]) {
        vec![format!("net{NEWEST_KNOWN}.0")]
    } else {
        vec![String::new()]
    }
}

/// Whether the restore was asked for each package that is certainly declared, at its version. It is not if
/// the project was built with `--no-restore`.
fn agrees(items: &Items, restored: &Restored) -> bool {
    let mut certain = items.packages.iter().filter(|package| package.is_certain);
    certain.all(|declared| {
        restored.requested.iter().any(|requested| {
            let version = declared.version.as_deref().unwrap_or_default();
            // A restore writes `1.0` as `1.0.0`.
            requested.id.eq_ignore_ascii_case(&declared.id)
                && requested.version.starts_with(version)
        })
    })
}

fn newest(files: &[PathBuf]) -> Option<SystemTime> {
    files.iter().filter_map(|file| modified(file)).max()
}
