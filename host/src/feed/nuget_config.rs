//! Finds the `nuget.config` files that apply to the workspace, so that the default feed is not asked where
//! they leave nuget.org out, disable it, or map the id to another source. Unlike NuGet, this lets through an
//! id that fits no pattern of the mapping.
//!
//! They are read again for each package, so an edit counts at once. That costs little beside a request.

use super::package_sources::{Exclusion, PackageSources};
use crate::files::read_text;
use crate::options::Config;
use crate::project::{Workspace, resolve};
use crate::terminal;
use anyhow::Context;
use interface::settings::Project;
use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

/// The spellings that NuGet tries in a folder, in its order.
const FILE_NAMES: [&str; 3] = ["nuget.config", "NuGet.config", "NuGet.Config"];
/// The only spelling that NuGet tries in the user's folder.
const USER_FILE_NAME: &str = "NuGet.Config";

/// Where the files are looked for.
pub struct NugetConfig {
    /// The folder of the user's own file.
    pub user_folder: Option<PathBuf>,
    /// The folders that stand for the workspace while it has no project.
    pub start_folders: Vec<PathBuf>,
}

impl NugetConfig {
    /// For this user, and for `--project` or else the working directory.
    pub fn new(config: &Config) -> Self {
        let start_folders = match Workspace::named(config) {
            Ok(Some(workspace)) => workspace.folders(),
            // In the terminal, `--project` may be the name of one of the working directory's projects.
            Ok(None) | Err(_) => Vec::from_iter(env::current_dir().ok()),
        };
        Self {
            user_folder: user_folder(),
            start_folders,
        }
    }

    /// Whether nuget.org may be asked for an id, which is in lower case. The id could belong to any of the
    /// projects, so the files of each must allow it.
    pub fn check(&self, id: &str, project: Option<&Project>) -> Result<(), Exclusion> {
        let user_folder = self.user_folder.as_deref();
        let user_file = user_folder.map(|folder| folder.join(USER_FILE_NAME));
        let user_file = user_file.filter(|file| file.is_file());
        for chain in self.chains(project) {
            let mut sources = if user_file.is_none() {
                PackageSources::of_new_user()
            } else {
                PackageSources::default()
            };
            for file in user_file.iter().chain(&chain) {
                if let Err(error) = apply(&mut sources, file) {
                    terminal::warn(format_args!("{error:#}"));
                    return Err(Exclusion::Unreadable);
                }
            }
            sources.check(id)?;
        }
        Ok(())
    }

    /// Each distinct list of files that applies somewhere in the workspace. There is at least one list.
    fn chains(&self, project: Option<&Project>) -> BTreeSet<Vec<PathBuf>> {
        let folders = match project {
            Some(project) => folders_of(project),
            None => self.start_folders.iter().cloned().collect(),
        };
        if folders.is_empty() {
            return BTreeSet::from([Vec::new()]);
        }
        folders.iter().map(|folder| chain_of(folder)).collect()
    }
}

/// Where the `dotnet` command keeps the user's file.
fn user_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        let roaming = env::var_os("APPDATA")?;
        return Some(PathBuf::from(roaming).join("NuGet"));
    }
    let named = env::var_os("DOTNET_CLI_HOME").filter(|home| !home.is_empty());
    let home = named.map(PathBuf::from).or_else(env::home_dir)?;
    Some(home.join(".nuget").join("NuGet"))
}

/// The workspace's root, and the folder of each project.
fn folders_of(project: &Project) -> BTreeSet<PathBuf> {
    let root = PathBuf::from(&project.root);
    let mut folders = BTreeSet::from([root.clone()]);
    for member in &project.members {
        // With a `..` left in, the root would count as a folder above a project that is beside it.
        let mut folder = resolve(&root, &member.path);
        folder.pop();
        folders.insert(folder);
    }
    folders
}

/// The files in a folder and above it, the farthest first.
fn chain_of(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.ancestors().filter_map(file_in).collect();
    files.reverse();
    files
}

/// A folder's file. The folder is not listed, since that can be slow, or forbidden where reading is not.
fn file_in(folder: &Path) -> Option<PathBuf> {
    let candidates = FILE_NAMES.map(|name| folder.join(name));
    candidates.into_iter().find(|file| file.is_file())
}

fn apply(sources: &mut PackageSources, file: &Path) -> anyhow::Result<()> {
    let text = read_text(file)?;
    let outcome = sources.apply(&text);
    outcome.with_context(|| format!("{} is not valid XML", file.display()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use interface::settings::Member;

    const CLEARS: &str = "\u{feff}<?xml version=\"1.0\"?>\r\n<configuration>\r\n\
        <packageSources><clear /></packageSources>\r\n</configuration>\r\n";
    const ADDS: &str = r#"<configuration><packageSources>
        <add key="nuget.org" value="https://api.nuget.org/v3/index.json"/>
        </packageSources></configuration>"#;

    /// The verdict among these files, for the workspace `work/shop` with these projects.
    fn exclusion(files: &[(&str, &str)], projects: &[&str]) -> Option<Exclusion> {
        let home = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = home.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let root = home.path().join("work").join("shop");
        let mut project = Project {
            root: root.display().to_string(),
            ..Project::default()
        };
        for &path in projects {
            project.members.push(Member {
                path: path.into(),
                ..Member::default()
            });
        }
        let config = NugetConfig {
            user_folder: Some(home.path().join("user")),
            start_folders: vec![root],
        };
        let known = (!projects.is_empty()).then_some(&project);
        config.check("serilog", known).err()
    }

    #[test]
    fn a_file_is_found_by_each_spelling_in_the_workspace_above_it_and_in_the_users_folder() {
        assert_eq!(exclusion(&[], &[]), None);
        for path in [
            "work/shop/nuget.config",
            "work/NuGet.config",
            "work/NuGet.Config",
            "user/NuGet.Config",
        ] {
            let found = exclusion(&[(path, CLEARS)], &[]);
            assert_eq!(found, Some(Exclusion::NotListed), "{path}");
        }
    }

    #[test]
    fn the_nearer_file_wins() {
        for farther in ["user/NuGet.Config", "work/nuget.config"] {
            let nearer = "work/shop/nuget.config";
            assert_eq!(exclusion(&[(farther, CLEARS), (nearer, ADDS)], &[]), None);
            assert!(exclusion(&[(farther, ADDS), (nearer, CLEARS)], &[]).is_some());
        }
    }

    #[test]
    fn a_users_file_from_which_nuget_org_was_removed_counts() {
        let files = [("user/NuGet.Config", "<configuration/>")];
        assert_eq!(exclusion(&files, &[]), Some(Exclusion::NotListed));
    }

    #[test]
    fn every_project_must_allow_nuget_org() {
        let files = [
            ("work/shop/nuget.config", ADDS),
            ("work/lib/nuget.config", CLEARS),
        ];
        assert_eq!(exclusion(&files, &["Web/Web.csproj"]), None);
        let both = ["Web/Web.csproj", "../lib/Lib.csproj"];
        assert_eq!(exclusion(&files, &both), Some(Exclusion::NotListed));
    }

    #[test]
    fn a_file_that_cannot_be_read_allows_nothing() {
        let files = [("work/nuget.config", "<configuration>")];
        assert_eq!(exclusion(&files, &[]), Some(Exclusion::Unreadable));
    }
}
