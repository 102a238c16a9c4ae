//! Decides whether a package's id may be sent to a feed.
//!
//! An id stays if its words are not known to be public, if it is one of the user's, or if it starts as one of
//! theirs does and no public package's does:
//!
//! ```text
//! with the project Harbor.Web, which references Serilog from nuget.org
//! Harbor.Billing        stays
//! Serilog.Sinks.File    is sent, as is Dapper
//! ```

use super::well_known;
use index::format::manifest::Set;
use interface::settings::OwnNames;

/// nuget.org reserves these first words for Microsoft.
const PUBLIC_ROOTS: [&str; 2] = ["microsoft", "system"];

/// What the machine shows of which names are private.
pub struct Evidence<'a> {
    /// Every set, whoever may read it.
    pub sets: Vec<&'a Set>,
    /// What the project declares or references.
    pub own_names: &'a OwnNames,
    /// Packages that are restored or referenced, with no sign that a public feed or the one to ask has them.
    /// Many have no set: those of other projects, those with no assembly, and those not yet restored.
    pub unvouched: &'a [String],
    /// The component found that the id could be sent to Learn.
    pub has_public_words: bool,
    /// The library's manifest and all of the project could be read.
    pub is_complete: bool,
}

impl Evidence<'_> {
    /// Whether an id must stay on the machine.
    pub fn is_private(&self, id: &str) -> bool {
        let is_same = |name: &str| name.eq_ignore_ascii_case(id);
        if assemblies::is_reference_pack(id) || self.is_public(id) {
            return false;
        }
        if !self.has_public_words || self.private_names().any(is_same) {
            return true;
        }
        let root = root_of(id);
        let has_root = |name: &str| root_of(name).eq_ignore_ascii_case(root);
        let prefix = format!("{}.", id.to_lowercase());
        let has_prefix = |name: &str| name.to_lowercase().starts_with(&prefix);
        if PUBLIC_ROOTS.into_iter().any(has_root) || self.public_ids().any(has_prefix) {
            return false;
        }
        if self.own_names.contains(id) || self.private_names().any(has_root) {
            return true;
        }
        let may_be_own = !self.is_complete || self.own_names.contains(root);
        may_be_own && !self.public_ids().any(has_root)
    }

    fn is_public(&self, id: &str) -> bool {
        well_known::has(id) || self.public_ids().any(|own| own.eq_ignore_ascii_case(id))
    }

    fn public_ids(&self) -> impl Iterator<Item = &str> {
        let public = self.sets.iter().filter(|set| !set.private);
        public.filter_map(|set| Some(set.package.as_ref()?.id.as_str()))
    }

    fn private_names(&self) -> impl Iterator<Item = &str> {
        let private = self.sets.iter().filter(|set| set.private);
        let of_sets = private.map(|set| match &set.package {
            Some(package) => package.id.as_str(),
            None => set.name.as_str(),
        });
        let unvouched = self.unvouched.iter().map(String::as_str);
        of_sets.chain(unvouched.filter(|id| !self.is_public(id)))
    }
}

/// The first word of an id.
pub fn root_of(name: &str) -> &str {
    name.split(['.', '-', '_']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use index::format::manifest::Package;

    fn package(id: &str, private: bool) -> Set {
        Set {
            private,
            package: Some(Package {
                id: id.into(),
                ..Package::default()
            }),
            ..Set::default()
        }
    }

    #[test]
    fn unknown_words_go_only_as_the_id_of_a_public_package() {
        let sets = [package("Zorblax", false)];
        let evidence = Evidence {
            sets: sets.iter().collect(),
            own_names: &OwnNames::default(),
            unvouched: &[],
            has_public_words: false,
            is_complete: true,
        };
        for (id, is_private) in [
            ("Zorblax", false),
            ("Microsoft.NETCore.App.Ref", false),
            ("Microsoft.Zorblax", true),
            ("Zorblax.Other", true),
        ] {
            assert_eq!(evidence.is_private(id), is_private, "{id}");
        }
    }

    #[test]
    fn a_package_from_another_feed_stays_unless_everybody_knows_it() {
        let sets = [package("Newtonsoft.Json", true)];
        let unvouched = ["microsoft.payroll.build", "secret.core", "serilog"].map(String::from);
        let evidence = Evidence {
            sets: sets.iter().collect(),
            own_names: &OwnNames::default(),
            unvouched: &unvouched,
            has_public_words: true,
            is_complete: true,
        };
        for (id, is_private) in [
            ("Microsoft.Payroll.Build", true),
            ("Microsoft.Data.Other", false),
            ("Secret.Core", true),
            ("Secret.Other", true),
            ("Serilog", false),
            ("Serilog.Sinks.Other", false),
            ("Newtonsoft.Json", false),
        ] {
            assert_eq!(evidence.is_private(id), is_private, "{id}");
        }
    }

    #[test]
    fn an_id_like_the_users_own_stays() {
        let sets = [
            package("Serilog", false),
            package("Parrot.Core", false),
            package("Acme.Core", true),
            package("Microsoft.Internal", true),
        ];
        let names = ["harbor", "parrot", "serilog", "serilogours", "microsoft"];
        let own_names = OwnNames::new(names.map(String::from), false);
        for (id, is_complete, is_private) in [
            ("Lantern", true, false),
            ("Lantern", false, true),
            ("serilog", false, false),
            ("Serilog.Sinks.Other", true, false),
            ("Parrot", true, false),
            ("Serilog.Ours", true, true),
            ("Harbor.Billing", true, true),
            ("ACME.Other", true, true),
            ("Microsoft.Internal", true, true),
            ("Microsoft.Data.Other", true, false),
            ("Microsoft.NETCore.App.Ref", false, false),
        ] {
            let evidence = Evidence {
                sets: sets.iter().collect(),
                own_names: &own_names,
                unvouched: &[],
                has_public_words: true,
                is_complete,
            };
            assert_eq!(evidence.is_private(id), is_private, "{id}");
        }
    }
}
