//! What a target framework implies: its reference packs, and which build of another project it takes.

use super::msbuild::Evaluation;
use super::references::Reference;
use index::dotnet::version::{Family, Version};
use index::regex;

const BASE: &str = "Microsoft.NETCore.App";
const WEB: &str = "Microsoft.AspNetCore.App";
const DESKTOP: &str = "Microsoft.WindowsDesktop.App";
const WINDOWS_SDK_PACK: &str = "Microsoft.Windows.SDK.NET.Ref";
const STANDARD: &str = "NETStandard.Library";
/// Before this version, .NET Core came as ordinary packages.
const FIRST_WITH_PACKS: u16 = 3;

/// The shared frameworks that a project's SDK and properties stand for, until a restore lists them.
pub fn implied(evaluation: &Evaluation) -> Vec<&'static str> {
    let mut shared = Vec::new();
    let is_web = |sdk: &String| sdk.to_lowercase().contains("microsoft.net.sdk.web");
    if evaluation.sdks.iter().any(is_web) {
        shared.push(WEB);
    }
    match (
        evaluation.is_on("usewpf"),
        evaluation.is_on("usewindowsforms"),
    ) {
        (true, true) => shared.push(DESKTOP),
        (true, false) => shared.push("Microsoft.WindowsDesktop.App.WPF"),
        (false, true) => shared.push("Microsoft.WindowsDesktop.App.WindowsForms"),
        (false, false) => {}
    }
    shared
}

/// The reference packs of a target framework and of these shared frameworks. `versions` has the ids and
/// versions that the restore downloaded.
pub fn packs(framework: &str, shared: &[&str], versions: &[(&str, &str)]) -> Vec<Reference> {
    let Some(version) = Version::parse(framework) else {
        return Vec::new();
    };
    let (plain, platform) = split_platform(framework);
    let mut ids = Vec::new();
    match version.family {
        Family::Framework => ids.push(format!(
            "Microsoft.NETFramework.ReferenceAssemblies.{plain}"
        )),
        Family::Standard if plain == "netstandard2.0" => ids.push(STANDARD.to_owned()),
        Family::Standard if version.major > 1 => ids.push(pack_of(STANDARD)),
        Family::Net if version.major >= FIRST_WITH_PACKS => {
            ids.push(pack_of(BASE));
            ids.extend(shared.iter().copied().map(pack_of));
            if platform.starts_with("windows10") {
                ids.push(WINDOWS_SDK_PACK.to_owned());
            }
        }
        Family::Standard | Family::Net => {}
    }
    ids.sort_by_key(|id| id.to_lowercase());
    ids.dedup_by_key(|id| id.to_lowercase());

    let mut packs = Vec::new();
    for id in ids {
        let downloaded = versions
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&id));
        packs.push(Reference::Framework {
            version: downloaded.map(|(_, version)| (*version).to_owned()),
            framework: plain.to_owned(),
            id,
        });
    }
    packs
}

/// WPF and Windows Forms are profiles of one pack, as are the parts of the Windows SDK.
fn pack_of(shared: &str) -> String {
    if shared.starts_with(DESKTOP) {
        format!("{DESKTOP}.Ref")
    } else if shared.starts_with(WINDOWS_SDK_PACK) {
        WINDOWS_SDK_PACK.to_owned()
    } else {
        format!("{shared}.Ref")
    }
}

/// Whether a reference by this name alone is to an assembly of the reference pack.
pub fn is_framework_assembly(name: &str) -> bool {
    let of_the_pack = regex!(
        r"(?i)^(System(\..+)?|mscorlib|netstandard|Accessibility|ReachFramework|Windows(Base|FormsIntegration)|(Presentation|UIAutomation).+|Microsoft\.(CSharp|JScript|VisualBasic|Build)(\..+)?)$"
    );
    // These came with Visual Studio or an installer, into the global assembly cache.
    let installed_apart =
        regex!(r"(?i)^System\.(Web\.(Mvc|Http|WebPages|Razor|Helpers)|Management\.Automation)");
    of_the_pack.is_match(name) && !installed_apart.is_match(name)
}

/// How well a build for `offered` suits a project that targets `wanted`. The greatest is the one that NuGet
/// takes: the newest that is compatible, and of the same family and platform if there is one.
pub fn fit(wanted: &str, offered: &str) -> Option<(bool, Version, bool)> {
    let wanted_version = Version::parse(wanted)?;
    let version = Version::parse(offered)?;
    let platform = platform_name(offered);
    let is_same_family = version.family == wanted_version.family;
    let is_compatible = if is_same_family {
        version <= wanted_version && (platform.is_empty() || platform == platform_name(wanted))
    } else if wanted_version.family == Family::Framework {
        version.family == Family::Standard && offered != "netstandard2.1"
    } else {
        version.family == Family::Standard
    };
    is_compatible.then_some((is_same_family, version, !platform.is_empty()))
}

fn split_platform(framework: &str) -> (&str, &str) {
    framework.split_once('-').unwrap_or((framework, ""))
}

/// The `windows` of `net8.0-windows10.0.19041`.
fn platform_name(framework: &str) -> &str {
    let (_, platform) = split_platform(framework);
    platform.trim_end_matches(|c: char| !c.is_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_framework_has_its_packs() {
        for (framework, shared, expected) in [
            ("net8.0", BASE, "Microsoft.NETCore.App.Ref"),
            (
                "net8.0",
                WEB,
                "Microsoft.AspNetCore.App.Ref Microsoft.NETCore.App.Ref",
            ),
            (
                "net8.0-windows",
                "Microsoft.WindowsDesktop.App.WPF",
                "Microsoft.NETCore.App.Ref Microsoft.WindowsDesktop.App.Ref",
            ),
            (
                "net472",
                WEB,
                "Microsoft.NETFramework.ReferenceAssemblies.net472",
            ),
            ("netstandard2.0", "", "NETStandard.Library"),
            ("netstandard2.1", STANDARD, "NETStandard.Library.Ref"),
            ("netcoreapp2.1", "", ""),
        ] {
            let mut ids = Vec::new();
            for pack in packs(framework, &[shared], &[]) {
                if let Reference::Framework { id, .. } = pack {
                    ids.push(id);
                }
            }
            assert_eq!(ids.join(" "), expected, "{framework}");
        }
    }

    #[test]
    fn the_nearest_compatible_build_is_taken() {
        let offered = [
            "netstandard2.0",
            "netstandard2.1",
            "net8.0",
            "net8.0-windows",
            "net10.0",
        ];
        for (wanted, expected) in [
            ("net9.0", "net8.0"),
            ("net9.0-windows10.0.19041", "net8.0-windows"),
            ("net10.0-windows", "net10.0"),
            ("net6.0", "netstandard2.1"),
            ("net48", "netstandard2.0"),
        ] {
            let best = offered.into_iter().max_by_key(|name| fit(wanted, name));
            assert_eq!(best, Some(expected), "{wanted}");
        }
    }
}
