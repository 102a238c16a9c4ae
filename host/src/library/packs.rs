//! Finds the one reference pack that a target framework compiles against.
//!
//! ```text
//! DOTNET/packs/Microsoft.NETCore.App.Ref/10.0.1/ref/net10.0                     the SDK's own
//! NUGET/microsoft.netcore.app.ref/8.0.11/ref/net8.0                             one that a restore downloaded
//! NUGET/netstandard.library/2.0.3/build/netstandard2.0/ref
//! NUGET/microsoft.netframework.referenceassemblies.net48/1.0.3/build/.NETFramework/v4.8
//! Program Files (x86)/Reference Assemblies/Microsoft/Framework/.NETFramework/v4.8
//! ```

use super::sdk;
use index::format::manifest::Package;
use indexer::has_extension;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// Each version of .NET Framework has a pack of this name and a suffix, yet they are versions of one thing.
const NET_FRAMEWORK_PACK: &str = "Microsoft.NETFramework.ReferenceAssemblies";
const TARGETING_PACKS: &str = "Reference Assemblies/Microsoft/Framework/.NETFramework";

/// A reference pack on this machine.
pub struct Pack {
    /// Its name, version and target framework.
    pub package: Package,
    /// Its assemblies.
    pub files: Vec<PathBuf>,
}

/// The folders that hold packs as `ID/VERSION`.
pub struct PackFinder {
    folders: Vec<PathBuf>,
}

impl PackFinder {
    /// Looks in every SDK, in the user's NuGet cache, and in these other caches.
    pub fn new(caches: impl IntoIterator<Item = PathBuf>) -> Self {
        let roots = sdk::dotnet_roots().into_iter();
        let in_sdks = roots.map(|root| root.join("packs"));
        let mut folders = Vec::new();
        for folder in in_sdks.chain(sdk::nuget_cache()).chain(caches) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        Self { folders }
    }

    /// Each folder that may hold the versions of a pack. An SDK keeps an id's case, and NuGet does not.
    pub fn folders_of(&self, id: &str) -> Vec<PathBuf> {
        let spellings = |folder: &PathBuf| [folder.join(id), folder.join(id.to_lowercase())];
        self.folders.iter().flat_map(spellings).collect()
    }

    /// The pack for a framework such as `net8.0`: that very `version` if it is here, or else the newest.
    pub fn find(&self, id: &str, version: Option<&str>, framework: &str) -> Option<Pack> {
        let is_net_framework = id.starts_with(NET_FRAMEWORK_PACK);
        let shown_id = if is_net_framework {
            NET_FRAMEWORK_PACK
        } else {
            id
        };
        let package_of = |version: String| Package {
            id: shown_id.into(),
            version,
            framework: framework.into(),
            shared_framework: true,
            ..Package::default()
        };

        let mut editions = Vec::new();
        for folder in self.folders_of(id) {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let package = package_of(entry.file_name().to_string_lossy().into_owned());
                editions.push((package, entry.path()));
            }
        }
        editions.sort_by_cached_key(|(package, _)| {
            let is_wanted = version == Some(package.version.as_str());
            Reverse((is_wanted, package.precedence()))
        });
        for (package, folder) in editions {
            if let Some(files) = assemblies_for(&folder, framework) {
                return Some(Pack { package, files });
            }
        }

        if !is_net_framework {
            return None;
        }
        let number = dotted_number(framework);
        let programs = PathBuf::from(std::env::var_os("ProgramFiles(x86)")?);
        let files = assemblies_in(&programs.join(TARGETING_PACKS).join(format!("v{number}")))?;
        let package = package_of(number);
        Some(Pack { package, files })
    }
}

fn assemblies_for(pack: &Path, framework: &str) -> Option<Vec<PathBuf>> {
    let layouts = [
        format!("ref/{framework}"),
        format!("build/{framework}/ref"),
        format!("build/.NETFramework/v{}", dotted_number(framework)),
    ];
    let mut folders = layouts.iter().map(|layout| pack.join(layout));
    folders.find_map(|folder| assemblies_in(&folder))
}

/// `None` if there are none: Windows has folders with only the XML of packs that are not installed.
fn assemblies_in(folder: &Path) -> Option<Vec<PathBuf>> {
    // Two of .NET Framework's files are native code.
    let native = index::regex!(r"(?i)EnterpriseServices\.(Thunk|Wrapper)\.dll$");
    let mut files = Vec::new();
    for entry in folder.read_dir().ok()?.flatten() {
        let file = entry.path();
        if has_extension(&file, &["dll"]) && !native.is_match(&file.to_string_lossy()) {
            files.push(file);
        }
    }
    files.sort();
    (!files.is_empty()).then_some(files)
}

/// `4.7.2` for `net472`.
fn dotted_number(framework: &str) -> String {
    let digits: Vec<_> = framework.matches(char::is_numeric).collect();
    digits.join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_restored_or_else_the_newest_pack_of_the_framework_is_found() {
        let folder = tempfile::tempdir().unwrap();
        for file in [
            "A.Ref/8.0.2/ref/net8.0/A.dll",
            "a.ref/8.0.11/ref/net8.0/A.dll",
            "A.Ref/9.0.0/ref/net9.0/A.dll",
            "A.Ref/7.0.0/ref/net7.0/A.xml",
            "a.ref/2.0.3/build/netstandard2.0/ref/A.dll",
            "a.ref/1.0.3/build/.NETFramework/v4.7.2/A.dll",
        ] {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let finder = PackFinder {
            folders: vec![folder.path().into()],
        };
        for (restored, framework, expected) in [
            (None, "net8.0", Some("8.0.11")),
            (Some("8.0.2"), "net8.0", Some("8.0.2")),
            (Some("8.0.5"), "net8.0", Some("8.0.11")),
            (None, "netstandard2.0", Some("2.0.3")),
            (None, "net472", Some("1.0.3")),
            (None, "net7.0", None),
        ] {
            let pack = finder.find("A.Ref", restored, framework);
            let version = pack.map(|pack| pack.package.version);
            assert_eq!(version.as_deref(), expected, "{framework}");
        }
    }
}
