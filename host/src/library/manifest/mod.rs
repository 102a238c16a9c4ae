//! The manifest, `library.json`, which lists the library's sets.

pub mod v1;

pub use v1::{Manifest, Recipe, Stored};

use super::versioned;
use crate::usage::Usage;
use anyhow::{Result, bail};
use index::format::manifest::Set;

/// The version of the manifest that is written, and the newest that is read. Index files and packs have
/// versions of their own.
pub const VERSION: u32 = 1;

/// Reads a manifest of any version up to [`VERSION`].
pub(super) fn parse(text: &str) -> Result<Manifest, versioned::Error> {
    versioned::parse(text, VERSION)
}

/// Refuses to let `new` take the place of a team's own pages or assemblies that merely have the same name.
pub fn check_replacement(old: &Stored, new: &Stored) -> Result<()> {
    if is_teams_own(&old.set) && old.source != new.source {
        let name = &old.set.name;
        let source = &old.source;
        bail!(Usage(format!(
            "the set `{name}` is from {source}; give this one another name, as with --name, or run `index remove {name}` first"
        )));
    }
    Ok(())
}

/// A package with a version is the same wherever it was read from, so it does not count.
fn is_teams_own(set: &Set) -> bool {
    let has_version = set
        .package
        .as_ref()
        .is_some_and(|package| !package.version.is_empty());
    set.private && !has_version
}

#[cfg(test)]
mod tests {
    use super::*;
    use index::format::manifest::Package;

    const RELEASED: &str = include_str!("../../../tests/fixtures/formats/1/library/library.json");

    #[test]
    fn format_1_is_written_as_it_was_released() {
        let written = serde_json::to_string_pretty(&parse(RELEASED).unwrap()).unwrap();
        assert!(written.lines().eq(RELEASED.lines()), "{written}");
    }

    #[test]
    fn a_later_format_is_not_called_damaged() {
        for text in [
            r#"{"format":2,"sets":[]}"#,
            r#"{"format":9,"sets":3}"#,
            r#"{"format":4294967297,"sets":[]}"#,
        ] {
            let outcome = parse(text);
            assert!(matches!(outcome, Err(versioned::Error::Newer(_))), "{text}");
        }
    }

    #[test]
    fn a_wrong_shape_is_damage() {
        for text in ["", "[]", r#"{"format":1}"#, r#"{"format":"2","sets":[]}"#] {
            let outcome = parse(text);
            assert!(
                matches!(outcome, Err(versioned::Error::Damaged(_))),
                "{text}"
            );
        }
    }

    #[test]
    fn only_a_teams_own_set_is_kept_from_another_source() {
        // Whether the old set is private, its package's version, the new source, and whether it may go.
        let cases = [
            (true, None, "here", true),
            (true, None, "there", false),
            (true, Some(""), "there", false),
            (true, Some("1.0.0"), "there", true),
            (false, None, "there", true),
        ];
        for (private, version, source, is_allowed) in cases {
            let package = version.map(|version: &str| Package {
                version: version.into(),
                ..Package::default()
            });
            let old = Stored {
                set: Set {
                    private,
                    package,
                    ..Set::default()
                },
                source: "here".into(),
                ..Stored::default()
            };
            let new = Stored {
                source: source.into(),
                ..old.clone()
            };
            assert_eq!(check_replacement(&old, &new).is_ok(), is_allowed, "{new:?}");
        }
    }
}
