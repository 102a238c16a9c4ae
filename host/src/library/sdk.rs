//! Finds what .NET has installed on this machine: the NuGet cache, and the reference packs, which hold the
//! API of each version of the framework.

use assemblies::Input;
use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

/// Where the installers and package managers of Linux and macOS put .NET.
const USUAL_ROOTS: [&str; 4] = [
    "/usr/share/dotnet",
    "/usr/lib/dotnet",
    "/usr/lib64/dotnet",
    "/usr/local/share/dotnet",
];

/// What the patches of one reference pack have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Series {
    id: String,
    framework: String,
}

impl Series {
    fn of(pack: &Input) -> Self {
        Self {
            id: pack.package.id.to_lowercase(),
            framework: pack.package.framework.clone(),
        }
    }
}

/// The folder that NuGet restores packages to.
pub fn nuget_cache() -> Option<PathBuf> {
    match env::var_os("NUGET_PACKAGES") {
        Some(named) => Some(named.into()),
        None => Some(env::home_dir()?.join(".nuget").join("packages")),
    }
}

/// The reference packs of every SDK and of the NuGet cache, the newest patch of each.
pub fn reference_packs() -> Vec<Input> {
    let mut packs = Vec::new();
    for root in dotnet_roots() {
        packs.extend(packs_in(&root.join("packs")));
    }
    if let Some(cache) = nuget_cache() {
        packs.extend(packs_in(&cache));
    }
    packs.sort_by_cached_key(|pack| (Series::of(pack), Reverse(pack.package.precedence())));
    packs.dedup_by_key(|pack| Series::of(pack));
    packs
}

/// Every folder that may hold an installation. Of two equal packs, the one in the earlier folder is used.
pub fn dotnet_roots() -> Vec<PathBuf> {
    let mut roots = Vec::new();
    if let Some(named) = env::var_os("DOTNET_ROOT") {
        roots.push(PathBuf::from(named));
    }
    if let Some(programs) = env::var_os("ProgramFiles") {
        roots.push(Path::new(&programs).join("dotnet"));
    }
    if let Some(home) = env::home_dir() {
        roots.push(home.join(".dotnet"));
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    for folder in env::split_paths(&search_path) {
        let program = folder
            .join("dotnet")
            .with_extension(env::consts::EXE_EXTENSION);
        // The program on the path is often a link into its installation.
        if let Ok(target) = program.canonicalize()
            && let Some(root) = target.parent()
        {
            roots.push(root.to_owned());
        }
    }
    roots.extend(USUAL_ROOTS.map(PathBuf::from));
    roots
}

fn packs_in(folder: &Path) -> Vec<Input> {
    let Ok(entries) = std::fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut packs = Vec::new();
    for entry in entries.flatten() {
        if assemblies::is_reference_pack(&entry.file_name().to_string_lossy()) {
            packs.extend(assemblies::discover(&entry.path(), None).unwrap_or_default());
        }
    }
    packs
}
