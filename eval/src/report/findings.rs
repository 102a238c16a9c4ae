//! The findings of a run, and the parts of them that several formats show.

use crate::baseline::{Change, Comparison};
use crate::fault::{Check, Fault};
use crate::judge::Asked;
use std::collections::{BTreeSet, HashMap};

/// A summary lists this many of the worst changes, of the best, and of each check's faults.
const MAX_LISTED: usize = 15;

/// All that a run found.
pub struct Report {
    /// What was evaluated.
    pub title: String,
    /// How many results were judged for each query.
    pub k: u8,
    /// Whether the listed queries' judgements applied.
    pub is_judged: bool,
    /// How many of `asked`, from the first, are the listed queries of the first pass.
    pub listed: usize,
    /// Every call of every pass.
    pub asked: Vec<Asked>,
    /// Of nDCG. Absent without a baseline.
    pub comparison: Option<Comparison>,
    /// Of "answered", if the baseline has it.
    pub answered_comparison: Option<Comparison>,
    /// Of reply size, if the baseline has it.
    pub size_comparison: Option<Comparison>,
    /// Those of the queries, and those of the run.
    pub faults: Vec<Fault>,
}

impl Report {
    /// The listed queries of the first pass.
    pub(super) fn listed(&self) -> &[Asked] {
        &self.asked[..self.listed]
    }

    /// The generated queries, and the other passes.
    pub(super) fn unlisted(&self) -> &[Asked] {
        &self.asked[self.listed..]
    }

    /// The listed queries, and any other that has a fault.
    pub(super) fn shown(&self) -> Vec<&Asked> {
        let faulty = self
            .unlisted()
            .iter()
            .filter(|asked| !asked.faults.is_empty());
        self.listed().iter().chain(faulty).collect()
    }

    pub(super) fn kinds(&self) -> BTreeSet<&str> {
        self.listed()
            .iter()
            .map(|asked| asked.query.kind.as_str())
            .collect()
    }

    pub(super) fn of_kind(&self, kind: &str) -> Vec<&Asked> {
        self.listed()
            .iter()
            .filter(|asked| asked.query.kind == kind)
            .collect()
    }

    /// The faults that belong to no one query.
    pub(super) fn faults_of_run(&self) -> Vec<&Fault> {
        self.faults
            .iter()
            .filter(|fault| fault.query.is_none())
            .collect()
    }

    /// Each measure's comparison with the baseline.
    pub(super) fn comparisons(&self) -> Vec<&Comparison> {
        let all = [
            &self.comparison,
            &self.answered_comparison,
            &self.size_comparison,
        ];
        all.into_iter().flatten().collect()
    }

    pub(super) fn verdict(&self) -> String {
        let calls = self.asked.len();
        let mut verdict = match self.faults.len() {
            0 => format!("PASS: {calls} calls, no fault."),
            faults => format!("FAIL: {calls} calls, {faults} faults."),
        };
        if !self.is_judged {
            verdict.push_str(" Without --queries, only scope, answering and variety are checked.");
        }
        verdict
    }

    /// The queries that changed most, and then the faults.
    pub(super) fn details(&self) -> Vec<String> {
        let mut details = Vec::new();
        if let Some(Comparison { changed, .. }) = &self.comparison {
            for (at, change) in changed.iter().enumerate() {
                if at < MAX_LISTED || at + MAX_LISTED >= changed.len() {
                    details.push(self.describe(change));
                }
            }
        }
        if let Some(Comparison { changed, .. }) = &self.answered_comparison {
            let lost = changed.iter().filter(|change| change.is_worse());
            for change in lost.take(MAX_LISTED) {
                details.push(format!("no longer answered: {}", self.label(&change.id)));
            }
        }
        // Faults of every check are shown, however many one check has.
        let mut counts: HashMap<Check, usize> = HashMap::new();
        for fault in &self.faults {
            let count = counts.entry(fault.check).or_default();
            *count += 1;
            if *count <= MAX_LISTED {
                details.push(fault.to_string());
            }
        }
        details
    }

    /// A query's id, and the start of its text.
    fn label(&self, id: &str) -> String {
        let asked = self.listed().iter().find(|asked| asked.query.id == id);
        let text = asked.map_or("", |asked| asked.query.query.as_str());
        format!("{id}: {text:.80}")
    }

    fn describe(&self, change: &Change) -> String {
        let Change { id, old, new } = change;
        let direction = if change.is_worse() {
            "worse "
        } else {
            "better"
        };
        format!("{direction} {old:.2} -> {new:.2} {}", self.label(id))
    }
}

/// A server's text must not drive the terminal, nor break XML.
pub fn without_controls(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_faults_of_one_check_do_not_hide_another() {
        let mut faults = vec![Fault::of_run(Check::Scope, "a".into()); 40];
        faults.push(Fault::of_run(Check::MustPass, "b".into()));
        let report = Report {
            title: String::new(),
            k: 5,
            is_judged: true,
            listed: 0,
            asked: Vec::new(),
            comparison: None,
            answered_comparison: None,
            size_comparison: None,
            faults,
        };
        assert_eq!(report.details()[MAX_LISTED..], ["must-pass: b"]);
        assert_eq!(report.verdict(), "FAIL: 0 calls, 41 faults.");
    }
}
