//! Chooses which of a package's target frameworks to read.
//!
//! ```text
//! lib/net48  lib/netstandard2.0  lib/net8.0
//!     for .NET 9                  lib/net8.0
//!     for .NET 6                  lib/netstandard2.0
//!     for .NET Framework 4.8.1    lib/net48
//! ```

use index::dotnet::version::{Family, Version};
use index::regex;

/// A folder of a package that holds the assemblies for one target framework.
#[derive(Default)]
pub struct FrameworkFolder {
    pub path: String,
    /// The framework's short name in lower case, such as `net8.0`.
    pub framework: String,
}

/// How well a folder suits a project. The derived order compares the fields from the top.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Suitability {
    is_known_framework: bool,
    is_usable: bool,
    is_same_family: bool,
    version: Option<Version>,
    /// It is not for one platform, as `net8.0-windows` is.
    is_portable: bool,
    has_reference_assemblies: bool,
}

/// The folder that suits `wanted`, or else the newest. `files` are all the paths in the package.
pub fn choose(
    files: &[String],
    wanted: Option<Version>,
    is_reference_pack: bool,
) -> Option<FrameworkFolder> {
    files
        .iter()
        .filter_map(|file| folder_of(file, is_reference_pack))
        .max_by_key(|folder| suitability(folder, wanted))
}

/// The folder of an assembly; `None` for any other file, and for an assembly that is not API.
fn folder_of(file: &str, is_reference_pack: bool) -> Option<FrameworkFolder> {
    let (path, name) = file.rsplit_once('/')?;
    if !regex!(r"(?i)^[^/]+\.dll$").is_match(name) {
        return None;
    }
    let framework = if let Some(found) = regex!(r"(?i)^(?:ref|lib)/([^/]+)$").captures(path) {
        found[1].to_lowercase()
    } else if !is_reference_pack {
        // In an ordinary package, `build` holds build tasks.
        return None;
    } else if let Some(found) = regex!(r"(?i)^build/\.NETFramework/v([\d.]+)$").captures(path) {
        format!("net{}", found[1].replace('.', ""))
    } else {
        let found = regex!(r"(?i)^build/([^/]+)/ref$").captures(path)?;
        found[1].to_lowercase()
    };
    Some(FrameworkFolder {
        path: path.into(),
        framework,
    })
}

fn suitability(folder: &FrameworkFolder, wanted: Option<Version>) -> Suitability {
    let version = Version::parse(&folder.framework);
    let mut is_usable = true;
    let mut is_same_family = false;
    if let Some(own) = version
        && let Some(wanted) = wanted
    {
        is_same_family = own.family == wanted.family;
        is_usable = if is_same_family {
            own <= wanted
        } else {
            own.family == Family::Standard
        };
    }
    Suitability {
        is_known_framework: version.is_some(),
        is_usable,
        is_same_family,
        version,
        is_portable: !folder.framework.contains('-'),
        has_reference_assemblies: folder.path.starts_with("ref"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_that_suits_the_project_is_chosen() {
        let usual = "lib/net48 lib/net8.0 lib/net10.0 lib/netstandard2.0";
        for (folders, wanted, chosen) in [
            (usual, "", "lib/net10.0"),
            (usual, "net9.0", "lib/net8.0"),
            (usual, "net6.0", "lib/netstandard2.0"),
            (usual, "net481", "lib/net48"),
            (usual, "net472", "lib/netstandard2.0"),
            ("lib/net9.0 lib/net8.0", "net6.0", "lib/net9.0"),
            ("lib/net8.0 lib/net8.0-windows7.0", "", "lib/net8.0"),
            ("ref/net8.0 lib/net8.0", "", "ref/net8.0"),
            ("lib/net45 lib/uap10.0", "", "lib/net45"),
        ] {
            let files: Vec<_> = folders
                .split(' ')
                .map(|path| format!("{path}/A.dll"))
                .collect();
            let folder = choose(&files, Version::parse(wanted), false).unwrap();
            assert_eq!(folder.path, chosen, "{folders} for {wanted}");
        }
    }

    #[test]
    fn only_a_reference_pack_has_api_under_build() {
        for (file, in_package, in_pack) in [
            ("Lib/NET8.0/A.DLL", Some("net8.0"), Some("net8.0")),
            ("build/.NETFramework/v4.7.2/A.dll", None, Some("net472")),
            (
                "build/netstandard2.0/ref/A.dll",
                None,
                Some("netstandard2.0"),
            ),
            ("lib/net8.0/de/A.resources.dll", None, None),
            ("lib/net8.0/A.xml", None, None),
            ("tools/net8.0/A.dll", None, None),
        ] {
            let framework = |is_pack| folder_of(file, is_pack).map(|folder| folder.framework);
            assert_eq!(framework(false).as_deref(), in_package, "{file}");
            assert_eq!(framework(true).as_deref(), in_pack, "{file}");
        }
    }
}
