//! What to add, to a project or to a file, so that an API compiles.

use super::selection::Selection;
use super::sets::Api;
use crate::target::Version;
use index::format::manifest::Origin;

/// More namespaces than this are a list to choose from, and no advice.
const MAX_USINGS: usize = 4;

/// The reference that brings an API in, as the object of "add".
pub fn reference(api: &Api, selection: &Selection) -> String {
    // A file-based program has directives in place of a project file.
    let is_program = matches!(selection.members(), [only] if only.path.ends_with(".cs"));
    let assembly = api.entry().map(|entry| entry.assembly).unwrap_or_default();
    let package = api.set.package.clone().unwrap_or_default();
    let id = &package.id;
    match package.origin {
        _ if is_program && package.shared_framework && is_web(id) => {
            "`#:sdk Microsoft.NET.Sdk.Web`".into()
        }
        _ if package.shared_framework => framework(id, &assembly),
        Origin::Project => format!("a `ProjectReference` to {id}"),
        Origin::Package if !package.version.is_empty() => {
            let version = &package.version;
            let line = if is_program {
                format!("`#:package {id}@{version}`")
            } else {
                format!("`<PackageReference Include=\"{id}\" Version=\"{version}\" />`")
            };
            if may_be_too_new(&package.framework, selection.version) {
                format!("{line}, if it has this API for {} too", selection.version)
            } else {
                line
            }
        }
        _ if assembly.is_empty() => "a `Reference` to its assembly".into(),
        _ => format!("a `Reference` to {assembly}.dll"),
    }
}

/// Whether a project of this version may be given other assemblies than those for `framework`, or none.
fn may_be_too_new(framework: &str, version: Version) -> bool {
    let is_portable = framework.starts_with("netstandard");
    let is_beyond = |own: Version| own.family != version.family || own > version;
    !is_portable && Version::parse(framework).is_some_and(is_beyond)
}

fn is_web(pack: &str) -> bool {
    pack.to_lowercase().starts_with("microsoft.aspnetcore.")
}

fn framework(pack: &str, assembly: &str) -> String {
    let pack_key = pack.to_lowercase();
    if pack_key.starts_with("microsoft.windowsdesktop.") {
        let is_forms = ["System.Windows.Forms", "System.Drawing"]
            .iter()
            .any(|start| assembly.starts_with(start));
        let property = if is_forms {
            "UseWindowsForms"
        } else {
            "UseWPF"
        };
        return format!("`<{property}>true</{property}>`, with a `-windows` target framework");
    }
    let name = if is_web(pack) {
        "Microsoft.AspNetCore.App"
    } else {
        pack.trim_end_matches(".Ref").trim_end_matches(".ref")
    };
    let reference = format!("`<FrameworkReference Include=\"{name}\" />`");
    // These also ship as packages of the same name, which are far lighter than the framework.
    if assembly.starts_with("Microsoft.Extensions.") {
        format!("the package {assembly}, or {reference}")
    } else {
        reference
    }
}

/// The directives that bring these types or extension members into scope, as the object of "add".
pub fn usings(apis: &[Api]) -> Option<String> {
    let needs_one = |api: &&Api| {
        let is_scoped = api.is_type() || !api.head.extends.is_empty();
        is_scoped && !api.head.namespace.is_empty()
    };
    let directive = |api: &Api| format!("`using {};`", api.head.namespace);
    let mut directives: Vec<_> = apis.iter().filter(needs_one).map(directive).collect();
    directives.sort();
    directives.dedup();
    if directives.len() > MAX_USINGS {
        return Some("a `using` for the namespace of the one that you mean".into());
    }
    (!directives.is_empty()).then(|| directives.join(" or "))
}

#[cfg(test)]
mod tests {
    use super::{Version, framework, may_be_too_new};

    #[test]
    fn a_package_read_for_a_later_framework_is_not_promised() {
        for (read_for, expected) in [
            ("net10.0", true),
            ("net8.0", false),
            ("net6.0", false),
            ("netstandard2.0", false),
        ] {
            assert_eq!(
                may_be_too_new(read_for, Version::net(8)),
                expected,
                "{read_for}"
            );
        }
    }

    #[test]
    fn a_shared_framework_is_added_as_its_sdk_expects() {
        let web = "Microsoft.AspNetCore.App.Ref";
        let desktop = "Microsoft.WindowsDesktop.App.Ref";
        for (pack, assembly, start) in [
            (
                web,
                "Microsoft.AspNetCore.Http",
                "`<FrameworkReference Include=\"Microsoft.AspNetCore.App\"",
            ),
            (
                web,
                "Microsoft.Extensions.Logging",
                "the package Microsoft.Extensions.Logging, or",
            ),
            (desktop, "PresentationCore", "`<UseWPF>"),
            (desktop, "System.Windows.Forms", "`<UseWindowsForms>"),
        ] {
            assert!(framework(pack, assembly).starts_with(start), "{assembly}");
        }
    }
}
