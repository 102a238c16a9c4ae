//! Splits a page at each heading below its title, and wherever the moniker range changes.

use crate::format::pages::Section;
use crate::markdown::{self, FenceTracker, Heading};

/// The URL fragment that leads to a section; empty before the first heading.
pub fn anchor(section: &Section) -> String {
    if section.own_anchor.is_empty() {
        markdown::slug(&section.heading)
    } else {
        section.own_anchor.clone()
    }
}

/// Sections are stored, and [`markdown::lines`] would split a malformed page differently, so fences are
/// followed a line at a time.
pub(super) fn split(page: &str) -> Vec<Section> {
    let mut sections = vec![Section::default()];
    let mut fences = FenceTracker::default();
    let mut start = 0;
    for line in page.split_inclusive('\n') {
        let current = &sections[sections.len() - 1];
        if !fences.is_code(line)
            && let Some(next) = opened_by(line, start, current)
        {
            sections.push(next);
        }
        start += line.len() as u32;
    }
    sections
}

/// The section that a line opens. A heading keeps the current range, and a range the current heading.
fn opened_by(line: &str, start: u32, current: &Section) -> Option<Section> {
    if let Some(heading) = Heading::parse(line)
        && heading.level > 1
    {
        let mut own_anchor = heading.anchor;
        if own_anchor == markdown::slug(&heading.text) {
            own_anchor.clear();
        }
        return Some(Section {
            start,
            heading: heading.text,
            own_anchor,
            versions: current.versions.clone(),
        });
    }
    let versions = markdown::moniker_line(line)?;
    Some(Section {
        start,
        versions: versions.into(),
        ..current.clone()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_and_monikers_outside_code_open_sections() {
        let page = "# Title\n## Set up\n```\n## code\n```\n\
            ::: moniker range=\"net-8.0\"\n### Run {#go}\n::: moniker-end\n";
        let describe = |section: &Section| format!("{}|{}", anchor(section), section.versions);
        let found: Vec<_> = split(page).iter().map(describe).collect();
        assert_eq!(
            found,
            ["|", "set-up|", "set-up|net-8.0", "go|net-8.0", "go|"]
        );
    }
}
