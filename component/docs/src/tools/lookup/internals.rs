//! Tells when a name may be private or internal API that a project can use.
//!
//! Of those only the simple names are indexed, so they are never confirmed, and never denied. Of a package
//! only the friends are indexed, so nothing is denied to a project that is one.

use super::name::Name;
use super::selection::Selection;
use super::sets::{Api, ApiSets};
use index::format::api::non_public::{ASSEMBLY, FRIEND, NAME, NAMESPACE};
use index::format::manifest::Origin;
use interface::settings::Member;

/// Why the name may compile though no set declares it, if one of its parts may be such a name.
pub fn doubt(selection: &Selection, name: &Name) -> Option<String> {
    let builds = selection.active.only(|set| {
        let package = set.package.as_ref();
        package.is_some_and(|package| package.origin != Origin::Package)
    });
    for member in selection.members() {
        for found in namesakes(&builds, member, name) {
            if can_use(&builds, member, &found) {
                let part = &found.head.name;
                let home = package_id(&found);
                return Some(format!(
                    "{home} has private or internal API named `{part}`, and only public API is read"
                ));
            }
        }
        for friend in selection.active.every_copy_ending_in(&[FRIEND.into()]) {
            if !builds.holds(&friend) && is_assembly_of(&builds, member, &friend.head.name) {
                let home = package_id(&friend);
                return Some(format!(
                    "{home} opens its internal API with `InternalsVisibleTo`, and only public API is read"
                ));
            }
        }
    }
    None
}

/// The marks of each part that may be a type, a member or the namespace that is asked about.
fn namesakes<'a>(builds: &ApiSets<'a>, member: &Member, name: &Name) -> Vec<Api<'a>> {
    let mut all = Vec::new();
    for (at, part) in name.parts.iter().enumerate() {
        let is_last = at + 1 == name.parts.len();
        let has_capitals = part.text.contains(char::is_uppercase);
        let minds_case = has_capitals && !member.path.ends_with(".vbproj");
        // What follows a variable is looked for in every type, whatever the variable is.
        if at == 0 && !is_last && !part.text.starts_with(char::is_uppercase) {
            continue;
        }
        let marks: &[&str] = if is_last { &[NAME, NAMESPACE] } else { &[NAME] };
        for &mark in marks {
            let mut found = builds.every_copy_ending_in(&[part.text.to_lowercase(), mark.into()]);
            found.retain(|api| !minds_case || api.head.name == part.text);
            all.extend(found);
        }
    }
    all
}

/// Whether a mark is in the project's own build, or in one that has the project as a friend.
fn can_use(builds: &ApiSets, member: &Member, found: &Api) -> bool {
    if package_id(found) == member.name {
        return true;
    }
    let friends = builds.every_copy_ending_in(&[FRIEND.into()]);
    friends.iter().any(|friend| {
        friend.number == found.number && is_assembly_of(builds, member, &friend.head.name)
    })
}

/// Whether a name is that of the project, or of the assembly that it builds.
fn is_assembly_of(builds: &ApiSets, member: &Member, name: &str) -> bool {
    let assemblies = builds.every_copy_ending_in(&[ASSEMBLY.into()]);
    name.eq_ignore_ascii_case(&member.name)
        || assemblies
            .iter()
            .any(|api| package_id(api) == member.name && name.eq_ignore_ascii_case(&api.head.name))
}

fn package_id<'a>(api: &Api<'a>) -> &'a str {
    let package = api.set.package.as_ref();
    package.map_or("", |package| package.id.as_str())
}
