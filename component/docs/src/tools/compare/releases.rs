//! Chooses the two versions, and finds their sets in the library or through the feed.

use super::usage::sets_of;
use crate::call::Call;
use crate::sources::feed;
use crate::target::{Family, Version};
use index::format::api::ApiSet;
use index::format::manifest::{Origin, Package, Set};
use interface::feed::Refusal;
use mcp::tool::Failure;

/// What `package` may be for .NET itself, in lower case.
const DOTNET: [&str; 4] = [".net", "dotnet", "net", ".net core"];
const RUNTIME_PACK: &str = "Microsoft.NETCore.App.Ref";
const WEB_PACK: &str = "Microsoft.AspNetCore.App.Ref";
const DESKTOP_PACK: &str = "Microsoft.WindowsDesktop.App.Ref";

/// One version of one package.
pub enum Release<'a> {
    Held(&'a Set, &'a ApiSet),
    Obtained(Box<feed::Package>),
}

impl Release<'_> {
    pub fn sets(&self) -> Vec<(&Set, &ApiSet)> {
        match self {
            Self::Held(set, file) => vec![(*set, *file)],
            Self::Obtained(package) => package.api.iter().map(|(set, file)| (set, file)).collect(),
        }
    }

    /// Its id, its version, and the framework that was read.
    pub fn package(&self) -> Package {
        let sets = self.sets();
        let package = sets.first().and_then(|(set, _)| set.package.clone());
        package.unwrap_or_default()
    }
}

/// What is compared. The two lists are of the same packages, and are not empty.
#[derive(Default)]
pub struct Pair<'a> {
    pub is_dotnet: bool,
    pub old: Vec<Release<'a>>,
    pub new: Vec<Release<'a>>,
    pub notes: Vec<String>,
}

pub fn choose<'a>(
    call: &Call<'a>,
    id: &str,
    from: Option<&str>,
    to: Option<&str>,
) -> Result<Pair<'a>, Failure> {
    let to = to.filter(|to| !to.eq_ignore_ascii_case("latest"));
    if DOTNET.contains(&id.to_lowercase().as_str()) {
        of_dotnet(call, from, to)
    } else {
        of_package(call, id, from, to)
    }
}

fn of_dotnet<'a>(
    call: &Call<'a>,
    from: Option<&str>,
    to: Option<&str>,
) -> Result<Pair<'a>, Failure> {
    let from = match from {
        Some(text) => Version::parse(text),
        None if call.target.is_chosen => Some(call.target.version),
        None => return Err(needs_from(".NET")),
    };
    let newest = Version::net(call.library.newest_stable());
    let from = pack_version(from)?;
    let to = pack_version(to.map_or(Some(newest), Version::parse))?;

    let mut pair = Pair {
        is_dotnet: true,
        ..Pair::default()
    };
    for id in [RUNTIME_PACK, WEB_PACK, DESKTOP_PACK] {
        if id == DESKTOP_PACK && used_by_projects(call, id).is_none() {
            continue;
        }
        let both = find(call, id, &from).and_then(|old| Ok((old, find(call, id, &to)?)));
        match both {
            Ok((old, new)) => {
                pair.old.push(old);
                pair.new.push(new);
            }
            Err(reason) if id == RUNTIME_PACK => return Err(Failure::Unavailable(reason)),
            Err(reason) => pair.notes.push(format!("{reason} It was left out.")),
        }
    }
    Ok(pair)
}

/// How the versions of a release's reference packs begin.
fn pack_version(version: Option<Version>) -> Result<String, Failure> {
    match version.filter(|version| version.family == Family::Net) {
        Some(version) if version.major == 3 && version != Version::net(3) => Ok("3.1".into()),
        Some(version) if version.major >= 3 => Ok(format!("{}.0", version.major)),
        _ => Err(Failure::Invalid(
            "`from` and `to` must be versions of .NET Core 3 or later, such as 8 and 10. For .NET Framework, search for \"port from .NET Framework\".".into(),
        )),
    }
}

fn of_package<'a>(
    call: &Call<'a>,
    id: &str,
    from: Option<&str>,
    to: Option<&str>,
) -> Result<Pair<'a>, Failure> {
    let in_use = used_by_projects(call, id);
    let from = from.or(in_use.as_deref()).ok_or_else(|| needs_from(id))?;
    let old = find(call, id, from).map_err(Failure::Unavailable)?;
    // The feed comes first here, since it knows what is newest and has the release notes.
    let new = match obtain(call, id, to) {
        Ok(release) => release,
        Err(reason) => held(call, id, to).ok_or(Failure::Unavailable(reason))?,
    };

    let mut notes = Vec::new();
    let info = match &new {
        Release::Obtained(package) => Some(&package.info),
        Release::Held(..) => None,
    };
    let after = new.package();
    if to.is_none() && info.is_none_or(|info| info.newest_stable.is_none()) {
        notes.push(format!(
            "{} is the newest version on this machine. No feed said whether there is a later one.",
            after.version
        ));
    }
    if let Some(reason) = info.and_then(|info| info.deprecation.as_ref()) {
        notes.push(format!("{} is deprecated: {reason:.300}", after.version));
    }
    let before = old.package();
    if before.framework != after.framework {
        notes.push(format!(
            "The older assemblies are for `{}` and the newer for `{}`, which may itself make a difference.",
            before.framework, after.framework
        ));
    }
    Ok(Pair {
        is_dotnet: false,
        old: vec![old],
        new: vec![new],
        notes,
    })
}

fn needs_from(subject: &str) -> Failure {
    Failure::Invalid(format!(
        "No project is known to use {subject:.100}, so give the older version as `from`."
    ))
}

/// The oldest version of a package that the projects use, directly or not.
fn used_by_projects(call: &Call, id: &str) -> Option<String> {
    let sets = call.members.iter().flat_map(|member| sets_of(call, member));
    let packages = sets.filter_map(|(_, set)| package_named(set, id));
    if let Some(oldest) = packages.min_by_key(|package| package.precedence()) {
        return Some(oldest.version.clone());
    }
    let id = id.to_lowercase();
    call.members
        .iter()
        .find_map(|member| member.packages.get(&id).cloned())
}

fn package_named<'a>(set: &'a Set, id: &str) -> Option<&'a Package> {
    let package = set.package.as_ref()?;
    (package.origin == Origin::Package && package.id.eq_ignore_ascii_case(id)).then_some(package)
}

fn find<'a>(call: &Call<'a>, id: &str, version: &str) -> Result<Release<'a>, String> {
    match held(call, id, Some(version)) {
        Some(release) => Ok(release),
        None => obtain(call, id, Some(version)),
    }
}

/// The newest set in the library that fits a version.
fn held<'a>(call: &Call<'a>, id: &str, version: Option<&str>) -> Option<Release<'a>> {
    let fitting = call.library.numbered_apis().filter_map(|(number, set)| {
        let package = package_named(set, id).filter(|_| set.fault.is_none())?;
        fits(&package.version, version).then(|| (package.precedence(), number))
    });
    let (set, file) = call.library.api(fitting.max()?.1)?;
    Some(Release::Held(set, file))
}

/// `8` and `8.0` stand for any stable version that starts so.
fn fits(version: &str, wanted: Option<&str>) -> bool {
    let is_stable = !version.is_empty() && !version.contains('-');
    let Some(wanted) = wanted else {
        return is_stable;
    };
    let is_short = wanted.matches('.').count() < 2;
    version.eq_ignore_ascii_case(wanted)
        || (is_stable && is_short && version.starts_with(&format!("{wanted}.")))
}

fn obtain<'a>(call: &Call<'a>, id: &str, version: Option<&str>) -> Result<Release<'a>, String> {
    let name = match version {
        Some(version) => format!("{id:.100} {version:.64}"),
        None => format!("The newest {id:.100}"),
    };
    let unread = |refusal: Refusal| format!("{name} could not be read: {refusal}.");
    let package = feed::obtain(call, id, version).map_err(unread)?;
    if package.api.is_empty() {
        return Err(format!(
            "{name} declares no API of its own. Compare the packages that it depends on, which `nuget:{id}` lists."
        ));
    }
    Ok(Release::Obtained(Box::new(package)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_version_stands_for_its_stable_patches() {
        for (version, wanted, expected) in [
            ("8.0.15", Some("8"), true),
            ("8.0.15", Some("8.0.1"), false),
            ("80.0.0", Some("8"), false),
            ("8.0.0-rc.1", Some("8.0"), false),
            ("8.0.0-rc.1", Some("8.0.0-RC.1"), true),
            ("8.0.0-rc.1", None, false),
        ] {
            assert_eq!(fits(version, wanted), expected, "{version} {wanted:?}");
        }
    }
}
