//! Finds what a restore and a build have left on disk, and the sources that they were made from.
//!
//! ```text
//! by default              App/obj/project.assets.json       App/obj/Debug/net8.0/App.dll
//! UseArtifactsOutput      artifacts/obj/App/…               artifacts/obj/App/debug_net8.0/App.dll
//! a file-based program    dotnet/runfile/app-HASH/obj/…     dotnet/runfile/app-HASH/obj/debug/app.dll
//! ```

use super::msbuild::{BUILD_PROPS, Evaluation};
use super::paths::{self, PROJECT_EXTENSIONS, folder_of};
use crate::files::modified;
use index::dotnet::version::{Family, Version};
use indexer::has_extension;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::{DirEntry, WalkDir};

/// Deep enough for `x64/Debug/net8.0/win-x64/App.dll`.
const MAX_OUTPUT_DEPTH: usize = 5;
const MAX_OUTPUT_ENTRIES: usize = 20_000;
const MAX_SOURCE_ENTRIES: usize = 200_000;
/// These hold copies of an assembly, without its documentation or not as it was compiled.
const COPIES: [&str; 7] = [
    "PubTmp", "ref", "refint", "linked", "R2R", "publish", "runtimes",
];
const NOT_SOURCES: [&str; 4] = ["bin", "obj", "node_modules", "wwwroot"];
const SOURCE_EXTENSIONS: [&str; 8] = ["cs", "fs", "fsi", "vb", "razor", "cshtml", "xaml", "axaml"];

/// The folders that a project's files may have been written to. Conditions that cannot be decided choose
/// between them, so all are searched, and the newest file wins.
pub struct Layout {
    /// For the restore's files and the compiler's own output.
    pub intermediate: Vec<PathBuf>,
    /// For the copy that is run.
    output: Vec<PathBuf>,
}

/// A project's assembly.
pub struct Build {
    pub file: PathBuf,
    pub time: Option<SystemTime>,
}

impl Layout {
    /// The folders of the project that was evaluated.
    pub fn of(project: &Path, evaluation: &Evaluation) -> Self {
        let is_program = has_extension(project, &["cs"]);
        let home = if is_program {
            program_folder(project)
        } else {
            Some(folder_of(project).to_owned())
        };
        let folders = |kind: &str, properties: &[&str]| {
            let mut folders = Vec::from_iter(home.as_ref().map(|home| home.join(kind)));
            folders.extend(artifacts_folder(project, evaluation, kind));
            folders.extend(properties.iter().filter_map(|name| evaluation.folder(name)));
            folders.sort();
            folders.dedup();
            folders
        };
        Self {
            intermediate: folders(
                "obj",
                &[
                    "msbuildprojectextensionspath",
                    "baseintermediateoutputpath",
                    "intermediateoutputpath",
                ],
            ),
            output: folders("bin", &["baseoutputpath", "outputpath", "outdir"]),
        }
    }

    /// The newest build for a framework, in any configuration. The folders searched are added to `watched`.
    pub fn last_build(&self, wanted: &Wanted, watched: &mut Vec<PathBuf>) -> Option<Build> {
        // An output folder also holds every dependency, so it is slower to search.
        let compiled = newest_in(&self.intermediate, wanted, watched);
        let lacks_documentation =
            |build: &Build| wanted.names_documentation && !is_documented(build);
        if compiled
            .as_ref()
            .is_some_and(|build| !lacks_documentation(build))
        {
            return compiled;
        }
        let copied = newest_in(&self.output, wanted, watched);
        compiled
            .into_iter()
            .chain(copied)
            .max_by_key(|build| build.time)
    }

    /// The source files in a project's folder, and the folders that a new one could appear in. `None` if
    /// there are too many to list.
    pub fn sources(&self, project: &Path) -> Option<Sources> {
        let mut sources = Sources::default();
        if has_extension(project, &["cs"]) {
            sources.files.push(project.to_owned());
            return Some(sources);
        }
        let root = folder_of(project);
        let is_searched = |entry: &DirEntry| entry.depth() == 0 || !self.holds_no_sources(entry);
        let walk = WalkDir::new(root)
            .follow_links(true)
            .into_iter()
            .filter_entry(is_searched);
        let mut other_projects = Vec::new();
        for (count, entry) in walk.flatten().enumerate() {
            if count == MAX_SOURCE_ENTRIES {
                return None;
            }
            if entry.file_type().is_dir() {
                sources.folders.push(entry.into_path());
            } else if has_extension(entry.path(), &SOURCE_EXTENSIONS) {
                sources.files.push(entry.into_path());
            } else if entry.depth() > 1 && has_extension(entry.path(), &PROJECT_EXTENSIONS) {
                other_projects.push(folder_of(entry.path()).to_owned());
            }
        }
        // An edit in a project inside this one's folder would never cause this one to be built again.
        sources
            .files
            .retain(|file| !other_projects.iter().any(|other| file.starts_with(other)));
        Some(sources)
    }

    fn holds_no_sources(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        let is_written_to = || {
            self.intermediate
                .iter()
                .chain(&self.output)
                .any(|folder| folder == entry.path())
        };
        name.starts_with('.')
            || (entry.file_type().is_dir() && (NOT_SOURCES.contains(&&*name) || is_written_to()))
    }
}

/// What is in a project's folder.
#[derive(Default)]
pub struct Sources {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

/// The assembly that is looked for.
pub struct Wanted<'a> {
    /// Without its extension.
    pub name: &'a str,
    pub framework: &'a str,
    /// The project has no other framework, so its folders need not name this one.
    pub is_only_framework: bool,
    /// The project says where its XML documentation goes, which may not be beside the compiler's output.
    pub names_documentation: bool,
}

impl Wanted<'_> {
    fn is_named_by(&self, file: &Path) -> bool {
        let is_named = file
            .file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case(self.name));
        // On modern .NET, `App.exe` is only a native launcher.
        let has_managed_exe = || {
            Version::parse(self.framework)
                .is_some_and(|version| version.family == Family::Framework)
        };
        is_named
            && (has_extension(file, &["dll"])
                || (has_extension(file, &["exe"]) && has_managed_exe()))
    }

    /// `folder` is inside an output folder, such as `Debug/net8.0` or `debug_net8.0`.
    fn fits(&self, folder: &Path) -> bool {
        let text = folder.to_string_lossy().to_lowercase();
        let mut parts = text.split(['/', '\\', '_']);
        match parts.rfind(|part| part.starts_with("net") && Version::parse(part).is_some()) {
            Some(named) => named == self.framework,
            None => self.is_only_framework,
        }
    }
}

fn newest_in(roots: &[PathBuf], wanted: &Wanted, watched: &mut Vec<PathBuf>) -> Option<Build> {
    let mut builds = Vec::new();
    for root in roots {
        watched.push(root.clone());
        let is_searched = |entry: &DirEntry| !COPIES.iter().any(|name| entry.file_name() == *name);
        let walk = WalkDir::new(root).min_depth(1).max_depth(MAX_OUTPUT_DEPTH);
        for entry in walk
            .into_iter()
            .filter_entry(is_searched)
            .take(MAX_OUTPUT_ENTRIES)
            .flatten()
        {
            if entry.file_type().is_dir() {
                watched.push(entry.into_path());
                continue;
            }
            let folder = folder_of(entry.path());
            let inner = folder.strip_prefix(root).unwrap_or(folder);
            // A folder that a property names may itself end in the framework.
            let fits = || wanted.fits(inner) || root.ends_with(wanted.framework);
            if wanted.is_named_by(entry.path()) && fits() {
                watched.push(entry.path().to_owned());
                builds.push(Build {
                    time: modified(entry.path()),
                    file: entry.into_path(),
                });
            }
        }
    }
    builds
        .into_iter()
        .max_by_key(|build| (build.time, is_documented(build)))
}

fn is_documented(build: &Build) -> bool {
    build.file.with_extension("xml").is_file()
}

/// The project's `obj` or `bin` under the artifacts folder, if it uses one.
fn artifacts_folder(project: &Path, evaluation: &Evaluation, kind: &str) -> Option<PathBuf> {
    let artifacts = match evaluation.folder("artifactspath") {
        Some(named) => named,
        None if evaluation.is_on("useartifactsoutput") => {
            let props = paths::nearest(folder_of(project), BUILD_PROPS);
            props
                .as_deref()
                .unwrap_or(project)
                .with_file_name("artifacts")
        }
        None => return None,
    };
    let stem = paths::stem_of(project);
    let name = evaluation.property("artifactsprojectname").unwrap_or(&stem);
    Some(artifacts.join(kind).join(name))
}

/// Where the SDK builds a file-based program: a folder named by a hash of its path in upper case.
fn program_folder(program: &Path) -> Option<PathBuf> {
    let base = if cfg!(windows) {
        std::env::temp_dir()
    } else {
        dirs::data_local_dir()?
    };
    Some(
        base.join("dotnet")
            .join("runfile")
            .join(program_folder_name(program)),
    )
}

fn program_folder_name(program: &Path) -> String {
    let upper: String = program.to_string_lossy().chars().map(upper_case).collect();
    let digest = mcp::digest(upper.as_bytes());
    format!(
        "{}-{}",
        paths::stem_of(program),
        digest.trim_start_matches("sha256:")
    )
}

/// .NET changes case one character for one, so it leaves `ß` as it is.
fn upper_case(character: char) -> char {
    let mut upper = character.to_uppercase();
    match upper.next() {
        Some(single) if upper.next().is_none() => single,
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_folder_is_named_as_the_sdk_names_it() {
        assert_eq!(
            program_folder_name(Path::new("/tmp/w/rd/S/app.cs")),
            "app-b1a5ed0283f12578ce2952b1e4379c2481101425eb52a445e9dc72a68e52b2e1"
        );
    }

    #[test]
    fn a_folder_fits_if_it_names_the_framework_or_there_is_only_one() {
        for (folder, is_only_framework, expected) in [
            ("obj/Debug/net8.0", false, true),
            ("obj/x64/Release/net8.0/win-x64", false, true),
            ("App/debug_net8.0", false, true),
            ("obj/Debug/net8.0-windows", true, false),
            ("Network/debug", true, true),
            ("App/debug", false, false),
        ] {
            let wanted = Wanted {
                name: "App",
                framework: "net8.0",
                is_only_framework,
                names_documentation: false,
            };
            assert_eq!(wanted.fits(Path::new(folder)), expected, "{folder}");
        }
    }
}
