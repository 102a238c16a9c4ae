//! Names the package of a well-known type or extension method that no set has, from `data/packages.txt`.

use super::name::Name;
use super::resolve;
use super::selection::Selection;
use super::sets::ApiSets;
use crate::target::{Family, Version};
use index::dotnet::doc_id;

const LIST: &str = include_str!("../../../data/packages.txt");
/// A property whose type everybody knows, as in `builder.Services.AddDbContext`.
const SERVICES: (&str, &str) = ("Services", "IServiceCollection");
const EF_CORE: &str = "Microsoft.EntityFrameworkCore";

/// The first version of a package that has a name.
#[derive(Clone, Copy)]
pub struct Since {
    pub major: u16,
    /// The oldest framework that it runs on.
    pub framework: Version,
}

/// A line's package with one of its names.
#[derive(Clone, Copy)]
pub struct WellKnown {
    pub package: &'static str,
    pub name: &'static str,
    /// `None` if every version in use has it.
    pub since: Option<Since>,
    /// For an extension method, the simple name of the type that it extends.
    receiver: Option<&'static str>,
}

impl WellKnown {
    /// Whether these sets have the package, in which case adding it would mend nothing.
    pub fn is_among(&self, sets: &ApiSets) -> bool {
        let mut packages = sets.sets().filter_map(|set| set.package.as_ref());
        packages.any(|package| package.id.eq_ignore_ascii_case(self.package))
    }

    /// Whether no version of the package that has the name runs on a framework.
    pub fn is_beyond(&self, framework: Version) -> bool {
        self.since.is_some_and(|since| framework < since.framework)
    }

    /// Whether each major version needs a newer .NET, so that the newest does not restore in an older project.
    fn follows_dotnet(&self) -> bool {
        self.package.starts_with("Microsoft.AspNetCore.") || self.is_of_ef_core()
    }

    fn is_of_ef_core(&self) -> bool {
        self.package.contains("EntityFrameworkCore")
    }

    /// The major version to add, unless the newest will do or none is known to.
    pub fn major_for(&self, selection: &Selection) -> Option<u16> {
        let framework = selection.version;
        if !self.follows_dotnet() || framework.family != Family::Net {
            return None;
        }
        // All of EF Core's packages must be of one version, which may be ahead of the framework's.
        let mut packages = selection
            .active
            .sets()
            .filter_map(|set| set.package.as_ref());
        let ef_core =
            packages.find(|own| self.is_of_ef_core() && own.id.eq_ignore_ascii_case(EF_CORE));
        let in_use = ef_core.and_then(|own| own.version.split('.').next()?.parse::<u16>().ok());
        let least = self.since.map_or(0, |since| since.major);
        Some(in_use.unwrap_or(framework.major).max(least))
    }

    /// How to add the package, as the object of "add".
    pub fn remedy(&self, selection: &Selection) -> String {
        let command = format!("dotnet add package {}", self.package);
        match self.major_for(selection) {
            Some(major) => format!("it with `{command} --version \"{major}.*\"`"),
            None if self.follows_dotnet() => {
                format!(
                    "a version of it that supports {}, if there is one",
                    selection.version
                )
            }
            None => format!("it with `{command}`"),
        }
    }
}

fn all() -> impl Iterator<Item = WellKnown> {
    let lines = LIST.lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(": "));
    rows.flat_map(|(heading, names)| {
        let (package, first) = heading.split_once(' ').unwrap_or((heading, ""));
        let since = since(first);
        names.split(' ').map(move |written| {
            let member = written.split_once('.');
            WellKnown {
                package,
                since,
                name: member.map_or(written, |(_, name)| name),
                receiver: member.map(|(receiver, _)| receiver),
            }
        })
    })
}

/// Reads `9 net8.0`.
fn since(written: &str) -> Option<Since> {
    let (major, framework) = written.split_once(' ')?;
    Some(Since {
        major: major.parse().ok()?,
        framework: Version::parse(framework)?,
    })
}

/// The well-known API that a name is.
pub fn named(sets: &ApiSets, name: &Name) -> Option<WellKnown> {
    let known = all().find(|known| known.name == name.last().text)?;
    let Some(before) = name.qualifier().last() else {
        return Some(known);
    };
    let Some(receiver) = known.receiver else {
        // A type's namespace is not listed, but it nearly always starts as its package does.
        let root = known.package.split('.').next();
        let is_its_namespace = root == Some(name.parts[0].text.as_str());
        let is_in_type = !resolve::owners(sets, name).is_empty();
        return (is_its_namespace && !is_in_type).then_some(known);
    };
    let before = before.text.as_str();
    if before == receiver || (before, receiver) == SERVICES {
        return Some(known);
    }
    let owners = resolve::owners_of_any_arity(sets, name);
    let is_variable = owners.is_empty() && !before.starts_with(char::is_uppercase);
    let mut extended = owners.iter().flat_map(|owner| sets.receivers(owner));
    let is_reached = extended.any(|id| doc_id::display(&id, 1) == receiver);
    (is_variable || is_reached).then_some(known)
}

/// The well-known type that a name is a member of. Nothing is known of the member.
pub fn owner(sets: &ApiSets, name: &Name) -> Option<WellKnown> {
    let before = name.qualifier().last()?;
    let known = all().find(|known| known.receiver.is_none() && known.name == before.text)?;
    resolve::owners(sets, name).is_empty().then_some(known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_listed_twice() {
        let mut names: Vec<_> = all().map(|known| known.name).collect();
        names.sort_unstable();
        for pair in names.windows(2) {
            assert_ne!(pair[0], pair[1]);
        }
    }

    #[test]
    fn a_name_is_beyond_the_frameworks_before_its_first() {
        for (name, major, is_beyond) in [
            ("AddOpenApi", 8, true),
            ("AddOpenApi", 9, false),
            ("UseAzureSql", 6, true),
            ("UseAzureSql", 8, false),
            ("AddJwtBearer", 6, false),
        ] {
            let known = all().find(|known| known.name == name).unwrap();
            assert_eq!(
                known.is_beyond(Version::net(major)),
                is_beyond,
                "{name} {major}"
            );
        }
    }

    #[test]
    fn an_extension_method_has_its_receiver_and_a_type_has_none() {
        for (name, receiver) in [
            ("AddDbContext", Some("IServiceCollection")),
            ("DbSet", None),
        ] {
            let known = all().find(|known| known.name == name).unwrap();
            assert_eq!(known.package, "Microsoft.EntityFrameworkCore");
            assert_eq!(known.receiver, receiver);
        }
    }
}
