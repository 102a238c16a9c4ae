//! The checks of the library and the SDK.

use super::report::{Finding, Report};
use crate::library::store::Store;
use crate::library::{MappedSet, sdk};
use crate::options::Config;
use crate::terminal::{self, count};
use anyhow::Result;
use index::format::manifest::Kind;

/// Microsoft's guides are worth updating once they are older than this many days.
const STALE_AFTER_DAYS: u32 = 30;

/// Returns whether the library has any of Microsoft's guides.
pub fn report_library(config: &Config, report: &mut Report) -> Result<bool> {
    let store = Store::new(&config.data_dir);
    let sets = match MappedSet::open_all(&store) {
        Ok(sets) => sets,
        Err(error) => {
            report.say("library", Finding::Broken(format!("{error:#}")))?;
            return Ok(false);
        }
    };
    report.say("library", check_size(&store, &sets))?;
    for set in &sets {
        if let Some(fault) = set.fault() {
            let name = &set.stored.set.name;
            report.say("set", Finding::Broken(format!("{name}: {fault}")))?;
        }
    }
    let guides = sets.iter().filter(|set| is_microsofts_guides(set));
    if let Some(finding) = check_ages(guides.map(Age::of).collect()) {
        report.say("sets", finding)?;
    }
    report.say("SDK", check_sdk())?;
    Ok(sets.iter().any(is_microsofts_guides))
}

fn is_microsofts_guides(mapped: &MappedSet) -> bool {
    let set = &mapped.stored.set;
    set.kind == Kind::Pages && !set.private && set.package.is_none()
}

fn check_size(store: &Store, sets: &[MappedSet]) -> Finding {
    let size = count(sets.len() as u32, "set");
    let text = format!("{size} in {}", store.folder().display());
    if sets.is_empty() {
        return Finding::Advice(format!(
            "{text}. `dotnet-docs index sync` gets Microsoft's guides for offline use"
        ));
    }
    Finding::Fine(text)
}

/// How old a set is. The oldest is the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Age<'a> {
    days: u32,
    name: &'a str,
}

impl<'a> Age<'a> {
    fn of(mapped: &'a MappedSet) -> Self {
        let set = &mapped.stored.set;
        Self {
            days: terminal::days_since(set.date),
            name: &set.name,
        }
    }
}

/// One finding for all of Microsoft's guides, if there are any.
fn check_ages(ages: Vec<Age>) -> Option<Finding> {
    let oldest = ages.iter().max()?;
    let age = format!("{}, is {} old", oldest.name, count(oldest.days, "day"));
    let stale = ages
        .iter()
        .filter(|age| age.days > STALE_AFTER_DAYS)
        .count();
    if stale == 0 {
        return Some(Finding::Fine(format!(
            "the oldest of Microsoft's guides, {age}"
        )));
    }
    Some(Finding::Advice(format!(
        "{} older than {STALE_AFTER_DAYS} days; the oldest, {age}. Update them with `index sync`, or add them again",
        count(stale as u32, "set")
    )))
}

fn check_sdk() -> Finding {
    let packs = sdk::reference_packs();
    if packs.is_empty() {
        return Finding::Advice("none was found. If one is installed, set DOTNET_ROOT".into());
    }
    Finding::Fine(format!(
        "{}. A project's are indexed by themselves; `dotnet-docs index sync sdk` adds all to the library, for use with no project",
        count(packs.len() as u32, "reference pack")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_sets_share_one_line() {
        let ages = [("a", 31), ("b", 90), ("c", 30)].map(|(name, days)| Age { days, name });
        let Some(Finding::Advice(text)) = check_ages(ages.into()) else {
            panic!("there is no advice")
        };
        assert!(
            text.starts_with("2 sets older than 30 days; the oldest, b, is 90 days old"),
            "{text}"
        );
        let fresh = vec![Age {
            days: 30,
            name: "c",
        }];
        assert!(matches!(check_ages(fresh), Some(Finding::Fine(_))));
        assert_eq!(check_ages(Vec::new()), None);
    }
}
