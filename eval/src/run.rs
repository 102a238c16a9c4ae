//! One run from start to end: plan, ask, decide and report.

use crate::baseline::{Comparison, Measure};
use crate::fault::{Check, Fault};
use crate::gate;
use crate::options::Options;
use crate::passes::{self, Outcome};
use crate::plan::{Plan, Target};
use crate::report::{self, Report};
use anyhow::{Context, Result};

/// Returns whether the server passed the gate.
pub fn run(options: &Options) -> Result<bool> {
    let plan = Plan::new(options)?;
    let outcome = passes::run(&plan)?;
    plan.progress.finish_and_clear();

    let report = decide(&plan, outcome)?;
    report::print(&report, options.only.is_some())?;
    if let Some(folder) = &options.out {
        report::write(&report, folder)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    Ok(report.faults.is_empty())
}

/// Gathers every fault. With `--accept` and none, it writes the new baseline.
fn decide(plan: &Plan, outcome: Outcome) -> Result<Report> {
    let options = plan.options;
    let Outcome {
        mut asked,
        mut faults,
    } = outcome;

    // Only the listed queries of the first pass are scored.
    let judged = if plan.is_judged { plan.listed.len() } else { 0 };
    for unjudged in &mut asked[judged..] {
        unjudged.scores = None;
        unjudged.answered = None;
    }
    faults.extend(gate::check_minimums(&asked, options));
    for one in &mut asked[..judged] {
        gate::check_must_pass(one);
    }
    for one in &asked {
        faults.extend_from_slice(&one.faults);
    }

    let compare = |measure: Measure| {
        let baseline = plan.baseline.as_ref().filter(|_| plan.is_judged)?;
        let run = gate::by_query(&asked[..judged], measure);
        Some(Comparison::new(measure, baseline, &run))
    };
    let comparison = compare(Measure::Ndcg);
    // A baseline may lack these two.
    let answered_comparison = compare(Measure::Answered).filter(|found| found.compared > 0);
    let size_comparison = compare(Measure::Bytes).filter(|found| found.compared > 0);
    for gated in comparison.iter().chain(&answered_comparison) {
        if gated.is_regression() && !options.accept {
            faults.push(Fault::of_run(Check::Regression, gated.to_string()));
        }
    }
    if let Some(path) = &plan.baseline_path
        && options.accept
        && faults.is_empty()
    {
        let baseline = gate::to_baseline(&asked[..judged]);
        std::fs::write(path, serde_json::to_string_pretty(&baseline)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))?;
    }

    Ok(Report {
        title: title(plan.target)?,
        k: options.k,
        is_judged: plan.is_judged,
        listed: plan.listed.len(),
        asked,
        comparison,
        answered_comparison,
        size_comparison,
        faults,
    })
}

fn title(target: Target) -> Result<String> {
    const GATE: &str = "Scope and regression gate, against a stand-in whose pages this project wrote. These are not relevance figures";
    Ok(match target {
        Target::Server(words) => format!("The server \"{words}\""),
        Target::Url(url) => format!("The server at {url}"),
        Target::Library(folder) => {
            format!("The library in {}", std::path::absolute(folder)?.display())
        }
        Target::Record(_) => "The host on live Learn".into(),
        Target::Replay(_) => "The host on recorded replies of Learn".into(),
        Target::LearnFrom(folder) => format!(
            "The host with an empty library, against a stand-in for Learn that lists the right pages, from {}. These are not figures of Learn's own search",
            std::path::absolute(folder)?.display()
        ),
        Target::StandIn => GATE.into(),
    })
}
