//! Recognises a query about upgrading as such, whose answer is a known list of pages.
//!
//! ```text
//! upgrade from .NET 6 to 8             the breaking changes of 7 and 8, then the migration guides
//! migrate .NET Framework to .NET 8     the porting guides
//! upgrade JSON serializer to .NET 8    not an upgrade as such: it has a subject of its own
//! ```

use super::phrases::Phrases;
use super::terms::Query;
use crate::target::{Family, Version};
use crate::text::filler::terms_of;
use index::regex;
use std::ops::Range;

/// Phrases that speak of an upgrade wherever they stand.
const UPGRADE_PHRASES: &[&str] = &["upgrad", "breaking ", "migration guide"];
/// Phrases that do so only with a version to move from or to, as they do not in "EF Core 8 bulk update".
#[rustfmt::skip]
const MOVING_PHRASES: &[&str] = &["migrat", "move ", "moving ", "port ", "porting ", "update ", "updating "];

/// Terms that any question about an upgrade may have.
#[rustfmt::skip]
const GENERAL_TERMS: &[&str] = &[
    "upgrad", "migrat", "break", "chang", "move", "port", "updat", "guid", "step", "app", "applic", "project",
    "solut", "version", "latest", "newest", "between", "need", "know", "list", "all", "go", "target",
    ".net", "net", "dotnet", "asp.net", "core", "ef", "entiti", "framework", "web", "api", "blazor", "mvc", "c#",
];

/// With more terms of its own than this, a query is about those.
const MAX_SPECIFIC_TERMS: usize = 1;
/// Any other number is not a version.
const PLAUSIBLE_MAJORS: Range<u16> = 1..30;
/// .NET skipped this number, which is .NET Framework's last.
const FRAMEWORK_MAJOR: u16 = 4;

/// The move that a query asks about.
#[derive(Debug, PartialEq)]
pub enum Upgrade {
    /// From .NET Framework to .NET.
    Port(Product),
    /// From one major version to a later one.
    Between {
        /// The version that is left.
        from: u16,
        /// The version that is reached.
        to: u16,
        /// What is being upgraded.
        product: Product,
    },
}

/// Whose pages matter most.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Product {
    /// .NET itself.
    Runtime,
    /// ASP.NET Core.
    Web,
    /// Entity Framework Core.
    EfCore,
}

impl Upgrade {
    /// The move that a query asks about, if any. What it leaves open is the project's version at one
    /// end and `newest` at the other.
    pub fn of(query: &Query, typed: &str, project: Option<Version>, newest: u16) -> Option<Self> {
        let phrases = Phrases::of(&query.words);
        if !speaks_of_upgrade(query, &phrases, typed)
            || has_own_subject(query)
            || phrases.has_any(&["ef6 "])
        {
            return None;
        }
        let majors = majors_in(typed);
        if phrases.has_any(&[".net framework"]) {
            return Self::port(&phrases, &majors);
        }
        let project = project.filter(|version| version.family == Family::Net);
        let current = project.map(|version| version.major);
        let names_only_start = phrases.has_any(&["from "]) && !phrases.has_any(&["to "]);
        let (from, to) = match majors[..] {
            [] if phrases.has_any(&["upgrad"]) => (current?, newest),
            [] => return None,
            [from] if names_only_start => (from, newest),
            [to] => (current.filter(|&from| from < to).unwrap_or(to - 1), to),
            _ => (*majors.iter().min()?, *majors.iter().max()?),
        };
        let product = product_named(&phrases);
        (from < to).then_some(Self::Between { from, to, product })
    }

    /// A move from .NET Framework is a port only if it ends outside .NET Framework.
    fn port(phrases: &Phrases, majors: &[u16]) -> Option<Self> {
        let names_later_version = majors.iter().any(|&major| major > FRAMEWORK_MAJOR);
        let is_port = names_later_version || phrases.has_any(&["core "]);
        let product = if phrases.has_any(&["asp.net "]) {
            Product::Web
        } else {
            Product::Runtime
        };
        is_port.then_some(Self::Port(product))
    }

    /// The major versions whose changes the move meets. A port has none.
    pub fn versions(&self) -> impl Iterator<Item = u16> {
        let majors = match *self {
            Self::Port(_) => 0..0,
            Self::Between { from, to, .. } => from + 1..to.saturating_add(1),
        };
        majors.filter(|&major| major != FRAMEWORK_MAJOR)
    }

    /// Where Learn keeps the breaking changes and migration guides of the move, most wanted first.
    pub fn paths(&self) -> Vec<String> {
        let runtime = self.versions().flat_map(runtime_paths);
        let web = self.versions().flat_map(web_paths);
        match *self {
            Self::Port(product) => port_paths(product),
            Self::Between { product, .. } => match product {
                Product::Runtime => runtime.chain(web).collect(),
                Product::Web => web.chain(runtime).collect(),
                Product::EfCore => self.versions().map(ef_core_path).collect(),
            },
        }
    }
}

fn speaks_of_upgrade(query: &Query, phrases: &Phrases, typed: &str) -> bool {
    let has_direction = || {
        let direction = regex!(
            r"(?i)\b(?:to|from|a|de|desde) (?:[a-z.]*net\w* ?|core ?|ef ?|entity |framework ?|blazor )*\d|\.net framework"
        );
        direction.is_match(typed)
    };
    // Only EF Core has migrations of another kind.
    let is_bare_migration = || {
        phrases.has_any(&["migrat"])
            && product_named(phrases) != Product::EfCore
            && specific_terms(query) == 0
    };
    phrases.has_any(UPGRADE_PHRASES)
        || (phrases.has_any(MOVING_PHRASES) && (has_direction() || is_bare_migration()))
}

fn has_own_subject(query: &Query) -> bool {
    specific_terms(query) > MAX_SPECIFIC_TERMS
}

fn specific_terms(query: &Query) -> usize {
    let is_specific = |term: &&String| {
        let is_version = term.ends_with(|c: char| c.is_ascii_digit());
        !is_version && !GENERAL_TERMS.contains(&term.as_str())
    };
    terms_of(&query.words).iter().filter(is_specific).count()
}

/// The major versions in text such as `8`, `8.0`, `net8.0` and `netcoreapp3.1`.
fn majors_in(typed: &str) -> Vec<u16> {
    let typed = typed.to_lowercase();
    let versions = regex!(r"(?:\b|net|netcoreapp)(\d\d?)(?:\.\d)?\b").captures_iter(&typed);
    let majors = versions.filter_map(|version| version[1].parse::<u16>().ok());
    majors
        .filter(|major| PLAUSIBLE_MAJORS.contains(major))
        .collect()
}

fn product_named(phrases: &Phrases) -> Product {
    if phrases.has_any(&["ef ", "entity framework "]) {
        Product::EfCore
    } else if phrases.has_any(&["asp.net ", "aspnet", "blazor ", "web ", "mvc "]) {
        Product::Web
    } else {
        Product::Runtime
    }
}

fn port_paths(product: Product) -> Vec<String> {
    let mut paths = Vec::new();
    if product == Product::Web {
        paths.push("aspnet/core/migration/proper-to-2x".into());
    }
    paths.push("dotnet/core/porting".into());
    paths.push("dotnet/core/compatibility/fx-core".into());
    paths
}

/// Learn names these pages in more than one way, so each is tried.
fn runtime_paths(major: u16) -> [String; 3] {
    [".0", "", ".1"].map(|minor| format!("dotnet/core/compatibility/{major}{minor}"))
}

fn web_paths(major: u16) -> Vec<String> {
    const FOLDER: &str = "aspnet/core/migration";
    match major {
        3 => vec![format!("{FOLDER}/22-to-30"), format!("{FOLDER}/30-to-31")],
        5 => vec![format!("{FOLDER}/31-to-50")],
        _ => vec![format!("{FOLDER}/{}0-to-{major}0", major - 1)],
    }
}

fn ef_core_path(major: u16) -> String {
    format!("ef/core/what-is-new/ef-core-{major}.0/breaking-changes")
}

#[cfg(test)]
mod tests {
    use super::Product::{EfCore, Runtime, Web};
    use super::*;

    fn between(from: u16, to: u16, product: Product) -> Upgrade {
        Upgrade::Between { from, to, product }
    }

    #[test]
    fn open_ends_are_the_projects_version_and_the_newest() {
        let cases = [
            ("upgrade from 7 to 8", Some(between(7, 8, Runtime))),
            ("upgrade my app", Some(between(6, 10, Runtime))),
            ("migrate from 8", Some(between(8, 10, Runtime))),
            ("upgrade blazor to net9.0", Some(between(6, 9, Web))),
            ("ef core 5 breaking changes", Some(between(4, 5, EfCore))),
            ("port .net framework to 8", Some(Upgrade::Port(Runtime))),
            ("upgrade .net framework to 4.8", None),
            ("upgrade json serializer to 8", None),
            ("ef core migrations", None),
            ("ef core 8 migrations", None),
            ("ef core 8 bulk update", None),
            ("move files in .net 8", None),
            ("update ef core 6 to 8", Some(between(6, 8, EfCore))),
            (".net 8 migration", Some(between(6, 8, Runtime))),
            ("what is new in 8", None),
        ];
        for (typed, expected) in cases {
            let query = Query {
                words: typed.split(' ').map(String::from).collect(),
                ..Query::default()
            };
            let upgrade = Upgrade::of(&query, typed, Some(Version::net(6)), 10);
            assert_eq!(upgrade, expected, "{typed}");
        }
    }

    #[test]
    fn there_is_no_version_4() {
        let paths = between(3, 5, Web).paths();
        assert_eq!(paths.len(), 4);
        assert_eq!(paths[0], "aspnet/core/migration/31-to-50");
        assert_eq!(paths[1], "dotnet/core/compatibility/5.0");
    }
}
