//! The checks of the user's projects.

use super::report::Finding;
use crate::project::{Plan, Solution};
use crate::terminal::count;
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
    let mut projects_by_gap = BTreeMap::<String, BTreeSet<&str>>::new();
    for (member, view) in solution.members.iter().zip(&plan.views) {
        for gap in &view.gaps {
            let projects = projects_by_gap.entry(gap.to_string()).or_default();
            projects.insert(&member.name);
        }
    }
    let mut findings = Vec::new();
    for (gap, projects) in projects_by_gap.iter().take(MAX_GAPS_SHOWN) {
        let mut names = projects.first().copied().unwrap_or_default().to_owned();
        if projects.len() > 1 {
            names += &format!(" and {}", count(projects.len() as u32 - 1, "other"));
        }
        let text = format!("{names}: a name that is not found cannot be ruled out, since {gap}");
        findings.push(Finding::Advice(text));
    }
    let more = projects_by_gap.len() - findings.len();
    if more > 0 {
        let text = format!("and {}", count(more as u32, "more such reason"));
        findings.push(Finding::Advice(text));
    }
    findings
}
