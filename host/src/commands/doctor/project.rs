//! The checks of the user's projects.

use super::report::Finding;
use crate::project::{Plan, Solution};
use crate::terminal::count;
use interface::settings::{Gap, Member};
use std::collections::{BTreeMap, BTreeSet};

/// A large solution can have a reason for each of its projects.
const MAX_GAPS_SHOWN: usize = 10;

/// What was found in the workspace.
pub fn check_project(solution: &Solution) -> Finding {
    if solution.members.is_empty() {
        let text =
            "none here, so answers are for the newest stable .NET. Pass --project to name one";
        return Finding::Advice(text.into());
    }
    let mut text = format!(
        "{} with {}",
        count(solution.projects.len() as u32, "project"),
        count(solution.packages.len() as u32, "package")
    );
    if !solution.frameworks.is_empty() {
        text += &format!("; targets {}", solution.frameworks.join(", "));
    }
    Finding::Fine(text)
}

/// A finding for each reason why an API cannot be proved absent, with the projects that it holds for.
pub fn check_references(solution: &Solution) -> Vec<Finding> {
    let plan = Plan::new(solution);
    let mut projects_by_gap = BTreeMap::<String, (&Gap, BTreeSet<&str>)>::new();
    for (member, view) in solution.members.iter().zip(&plan.views) {
        for gap in &view.gaps {
            let entry = projects_by_gap.entry(gap.to_string());
            let (_, projects) = entry.or_insert((gap, BTreeSet::new()));
            projects.insert(&member.name);
        }
    }
    let mut findings = Vec::new();
    for (gap, projects) in projects_by_gap.values().take(MAX_GAPS_SHOWN) {
        findings.push(Finding::Advice(describe_gap(gap, projects)));
    }
    let more = projects_by_gap.len() - findings.len();
    if more > 0 {
        let text = format!("and {}", count(more as u32, "more such reason"));
        findings.push(Finding::Advice(text));
    }
    findings
}

/// One sentence on a gap and the projects that have it, in which no project is named twice.
fn describe_gap(gap: &Gap, projects: &BTreeSet<&str>) -> String {
    let cause = match gap {
        Gap::NotBuilt { project } | Gap::BuildIsStale { project } => Some(project.as_str()),
        _ => None,
    };
    // The reason names the project that needs a build, so the sentence starts with another if it can.
    let other = projects.iter().copied().find(|&name| Some(name) != cause);
    let mut names = other.or(cause).unwrap_or_default().to_owned();
    let member = Member {
        name: names.clone(),
        gaps: vec![gap.clone()],
        ..Member::default()
    };
    let reason: String = member.reasons().collect();
    if projects.len() > 1 {
        names += &format!(" and {}", count(projects.len() as u32 - 1, "other"));
    }
    format!("{names}: a name that is not found cannot be ruled out, since {reason}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_that_needs_a_build_is_named_once() {
        let not_built = Gap::NotBuilt {
            project: "Core".into(),
        };
        let is_stale = Gap::BuildIsStale {
            project: "Core".into(),
        };
        for (gap, projects, start, reason) in [
            (
                &not_built,
                vec!["Core"],
                "Core:",
                "since the project itself is not built",
            ),
            (
                &is_stale,
                vec!["Core"],
                "Core:",
                "since the project itself changed",
            ),
            (
                &not_built,
                vec!["Core", "Web"],
                "Web and 1 other:",
                "since the referenced project Core is not built",
            ),
        ] {
            let text = describe_gap(gap, &BTreeSet::from_iter(projects));
            assert!(text.starts_with(start), "{text}");
            assert!(text.contains(reason), "{text}");
            assert_eq!(text.matches("Core").count(), 1, "{text}");
        }
    }
}
