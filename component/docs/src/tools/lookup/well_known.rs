//! Names the package of a well-known type or extension method that no set has, from `data/packages.txt`.

use super::name::Name;
use super::resolve;
use super::sets::ApiSets;
use index::dotnet::doc_id;

const LIST: &str = include_str!("../../../data/packages.txt");
/// A property whose type everybody knows, as in `builder.Services.AddDbContext`.
const SERVICES: (&str, &str) = ("Services", "IServiceCollection");

/// A line's package with one of its names.
#[derive(Clone, Copy)]
pub struct WellKnown {
    pub package: &'static str,
    pub name: &'static str,
    /// For an extension method, the simple name of the type that it extends.
    receiver: Option<&'static str>,
}

impl WellKnown {
    /// Whether these sets have the package, in which case adding it would mend nothing.
    pub fn is_among(&self, sets: &ApiSets) -> bool {
        let mut packages = sets.sets().filter_map(|set| set.package.as_ref());
        packages.any(|package| package.id.eq_ignore_ascii_case(self.package))
    }
}

fn all() -> impl Iterator<Item = WellKnown> {
    let lines = LIST.lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(": "));
    rows.flat_map(|(package, names)| {
        names.split(' ').map(move |written| {
            let member = written.split_once('.');
            WellKnown {
                package,
                name: member.map_or(written, |(_, name)| name),
                receiver: member.map(|(receiver, _)| receiver),
            }
        })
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
