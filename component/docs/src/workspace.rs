//! Which projects of the workspace a call is about.
//!
//! ```text
//! "project": "Shop.Api"                    that project, for each of its frameworks
//! "project": "src/Shop.Api/Cart/Add.cs"    the project whose folder is the nearest above that file
//! no argument                              every project
//! ```
//!
//! Paths are compared as text, without case, and none is ever opened.

use interface::settings::{Member, Project};
use mcp::tool::Failure;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;

/// How many projects a sentence names.
const MAX_NAMED: usize = 8;
/// With one of these, a word with no folder is a file. Any other dotted word is a project's name.
const FILE_EXTENSIONS: [&str; 10] = [
    "cs", "fs", "fsi", "vb", "razor", "cshtml", "xaml", "json", "config", "resx",
];

/// The part of the workspace that a call is about.
#[derive(Default)]
pub struct Asked<'a> {
    /// Its name, frameworks and packages, which choose the version.
    pub project: Option<Cow<'a, Project>>,
    /// Each of its projects, once for each target framework.
    pub members: Vec<&'a Member>,
    /// A project was named, but the server has no workspace.
    pub is_ignored: bool,
}

/// Reads the argument `project`.
pub fn asked<'a>(
    workspace: Option<&'a Project>,
    argument: Option<&str>,
) -> Result<Asked<'a>, Failure> {
    let argument = argument.map(str::trim).filter(|text| !text.is_empty());
    let Some(workspace) = workspace else {
        return Ok(Asked {
            is_ignored: argument.is_some(),
            ..Asked::default()
        });
    };
    let whole = || Asked {
        project: Some(Cow::Borrowed(workspace)),
        members: workspace.members.iter().collect(),
        is_ignored: false,
    };
    let Some(argument) = argument else {
        return Ok(whole());
    };
    let members = named(workspace, argument);
    if !members.is_empty() {
        return Ok(Asked {
            project: Some(Cow::Owned(narrowed(workspace, &members))),
            members,
            is_ignored: false,
        });
    }
    // Until the host has read the projects, no name can be told to be wrong.
    if workspace.members.is_empty() || is_whole(workspace, argument) {
        return Ok(whole());
    }
    let names = workspace.members.iter().map(|member| member.name.clone());
    Err(Failure::Invalid(format!(
        "`{argument:.200}` is not a project of this workspace, nor a file in one. Its projects: {}.",
        listed(names)
    )))
}

/// The first few names between commas, each once.
pub fn listed(names: impl IntoIterator<Item = String>) -> String {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort();
    names.dedup();
    let left_out = names.len().saturating_sub(MAX_NAMED);
    names.truncate(MAX_NAMED);
    match left_out {
        0 => names.join(", "),
        _ => format!("{} and {left_out} more", names.join(", ")),
    }
}

fn is_whole(workspace: &Project, argument: &str) -> bool {
    let is_root_or_solution = |path: String| {
        let extensions = [".sln", ".slnx", ".slnf"];
        path.is_empty() || extensions.iter().any(|extension| path.ends_with(extension))
    };
    workspace.name.eq_ignore_ascii_case(argument)
        || relative(&workspace.root, argument).is_some_and(is_root_or_solution)
}

fn named<'a>(workspace: &'a Project, argument: &str) -> Vec<&'a Member> {
    let those = |test: &dyn Fn(&Member) -> bool| -> Vec<&'a Member> {
        workspace
            .members
            .iter()
            .filter(|member| test(member))
            .collect()
    };
    let name = argument.to_lowercase();
    let by_name = those(&|member| member.name.to_lowercase() == name);
    if !by_name.is_empty() {
        return by_name;
    }
    let Some(path) = relative(&workspace.root, argument) else {
        return Vec::new();
    };
    let by_file = those(&|member| member.path.to_lowercase() == path);
    if !by_file.is_empty() {
        return by_file;
    }
    let tail = format!("/{path}");
    let by_file_name = those(&|member| member.path.to_lowercase().ends_with(&tail));
    if !by_file_name.is_empty() {
        return by_file_name;
    }

    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_path = argument.contains(['/', '\\']) || FILE_EXTENSIONS.contains(&extension);
    let inside = format!("{path}/");
    let depth_around = |member: &Member| {
        let folder = folder_of(member)?;
        // Every word would otherwise name a project that is at the root.
        let is_around = inside.starts_with(&folder) && (is_path || !folder.is_empty());
        (is_around && !path.is_empty()).then_some(folder.len())
    };
    match workspace.members.iter().filter_map(depth_around).max() {
        Some(nearest) => those(&|member| depth_around(member) == Some(nearest)),
        None => Vec::new(),
    }
}

/// In lower case, with its final slash. A file-based program owns no folder.
fn folder_of(member: &Member) -> Option<String> {
    let mut path = member.path.to_lowercase();
    if path.ends_with(".cs") {
        return None;
    }
    path.truncate(path.rfind('/').map_or(0, |slash| slash + 1));
    Some(path)
}

/// A path from the workspace's root, in lower case. `None` if it leads outside.
fn relative(root: &str, path: &str) -> Option<String> {
    let path = plain(path);
    let is_absolute = path.starts_with('/') || has_drive(&path);
    let root = plain(root);
    let inside = if is_absolute {
        let rest = path.strip_prefix(root.trim_end_matches('/'))?;
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)?
    } else {
        path.as_str()
    };
    let mut names = Vec::new();
    for name in inside.split('/') {
        match name {
            "" | "." => {}
            ".." => {
                names.pop()?;
            }
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// One spelling for a `file:` URL, a Windows path and its verbatim form.
fn plain(path: &str) -> String {
    let path = match path.strip_prefix("file://") {
        Some(encoded) => {
            let decoded = percent_decode_str(encoded).decode_utf8_lossy();
            // In `file://server/share` the two slashes are part of the path.
            let is_local = decoded.starts_with('/') || has_drive(&decoded);
            if is_local {
                decoded
            } else {
                Cow::Owned(format!("//{decoded}"))
            }
        }
        None => Cow::Borrowed(path),
    };
    let path = path.replace('\\', "/").to_lowercase();
    if let Some(share) = path.strip_prefix("//?/unc/") {
        return format!("//{share}");
    }
    let unprefixed = path.trim_start_matches(['/', '?']);
    if has_drive(unprefixed) {
        unprefixed.to_owned()
    } else {
        path
    }
}

fn has_drive(path: &str) -> bool {
    path.as_bytes().get(1) == Some(&b':')
}

/// The workspace as if it had only these members, of which there is at least one.
fn narrowed(workspace: &Project, members: &[&Member]) -> Project {
    let mut frameworks: Vec<_> = members
        .iter()
        .map(|member| member.framework.clone())
        .collect();
    frameworks.retain(|framework| !framework.is_empty());
    frameworks.sort();
    frameworks.dedup();
    // A member lists only its direct packages, so the workspace's stand in for the other products.
    let direct = || members.iter().flat_map(|member| &member.packages);
    let mut packages = workspace.packages.clone();
    packages.retain(|id, _| !direct().any(|(own, _)| is_same_product(own, id)));
    packages.extend(direct().map(|(id, version)| (id.clone(), version.clone())));
    Project {
        name: members[0].name.clone(),
        frameworks,
        packages,
        ..Project::default()
    }
}

/// Whether two packages' ids begin with the same two names, as all of EF Core's do.
fn is_same_product(one: &str, other: &str) -> bool {
    one.split('.').take(2).eq(other.split('.').take(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workspace(root: &str) -> Project {
        let member = |(name, path): (&str, &str)| Member {
            name: name.into(),
            path: path.into(),
            ..Member::default()
        };
        let members = [
            ("Top", "Top.csproj"),
            ("Shop.Api", "src/Api/Shop.Api.csproj"),
            ("Tests", "src/Api/Tests/Tests.csproj"),
            ("tool", "src/Api/tool.cs"),
        ];
        Project {
            name: "Shop".into(),
            root: root.into(),
            members: members.map(member).into(),
            ..Project::default()
        }
    }

    #[test]
    fn a_project_is_named_or_found_by_a_file_in_it() {
        for (root, argument, expected) in [
            ("/w", "shop.api", Some("Shop.Api")),
            ("/w", "Shop.Api.csproj", Some("Shop.Api")),
            ("/w", "src/Api", Some("Shop.Api")),
            ("/w", "./src/Api/Cart/Add.cs", Some("Shop.Api")),
            ("/w", "/w/src/Api/Tests/A.cs", Some("Tests")),
            ("/w", "src/Api/tool.cs", Some("tool")),
            ("/w", "Program.cs", Some("Top")),
            (r"\\nas\w", "file://nas/w/src/Api/A.cs", Some("Shop.Api")),
            (r"\\?\C:\W", r"c:\w\src\Api\A.cs", Some("Shop.Api")),
            (
                r"C:\My W",
                "file:///c%3A/My%20W/src/Api/A.cs",
                Some("Shop.Api"),
            ),
            ("/w", "Shop", Some("Shop.Api, Tests, Top, tool")),
            ("/w", "/w", Some("Shop.Api, Tests, Top, tool")),
            ("/w", "Shop.Apu", None),
            ("/w", "/w2/src/Api/A.cs", None),
            ("/w", "src/../../src/Api/A.cs", None),
        ] {
            let workspace = workspace(root);
            let found = asked(Some(&workspace), Some(argument)).ok();
            let names =
                found.map(|found| listed(found.members.iter().map(|member| member.name.clone())));
            assert_eq!(names.as_deref(), expected, "{argument}");
        }
    }
}
