//! Cuts a page down to what it says for one version.

use super::number::Version;
use crate::markdown::{FenceTracker, has_moniker, moniker_line};
use crate::{Captures, regex};
use std::borrow::Cow;

/// A page that shrinks by more than this factor has nothing for the version.
const MAX_SHRINKAGE: usize = 20;
/// Nor has a page with only its title left.
const MIN_LINES: usize = 2;

impl Version {
    /// The page for this version. If it has nothing for this one, the nearest version's, and that version.
    /// `range` is that of the whole page.
    pub fn select(self, page: &str, range: &str) -> (String, Option<Self>) {
        let mut version = self.nearest_in(range);
        let mut text = version.narrow(page);
        let lines = text.trim().lines().take(MIN_LINES).count();
        if text.len() < page.len() / MAX_SHRINKAGE || lines < MIN_LINES {
            version = version.nearest_in(&union_of_ranges(page));
            text = version.narrow(page);
        }
        (text, (version != self).then_some(version))
    }

    /// A page without its moniker lines, and without the blocks that are for other versions.
    pub fn narrow(self, page: &str) -> String {
        let mut kept = String::with_capacity(page.len());
        let mut fences = FenceTracker::default();
        let mut is_keeping = true;
        let is_versioned = has_moniker(page);
        for line in page.split_inclusive('\n') {
            let is_code = fences.is_code(line);
            let is_marked = is_versioned && !is_code && has_moniker(line);
            if is_marked && let Some(range) = moniker_line(line) {
                is_keeping = self.fits(range);
                continue;
            }
            let is_extra_blank = !is_code && line == "\n" && kept.ends_with("\n\n");
            if !is_keeping || is_extra_blank {
                continue;
            }
            if is_marked {
                kept.push_str(&self.narrow_cells(line));
            } else {
                kept.push_str(line);
            }
        }
        kept
    }

    /// Learn also marks versions inside table cells.
    fn narrow_cells(self, row: &str) -> Cow<'_, str> {
        let block =
            regex!(r#"::: moniker range="([^"]*)"(?:<br>)*(.*?)(?:<br>)*::: moniker-end(?:<br>)*"#);
        block.replace_all(row, |found: &Captures| {
            let range = &found[1];
            let text = &found[2];
            if self.fits(range) {
                format!("{text} ")
            } else {
                String::new()
            }
        })
    }
}

/// A range that holds every version that some block of the page is for.
fn union_of_ranges(page: &str) -> String {
    let ranges = page.lines().filter_map(moniker_line);
    let ranges: Vec<&str> = ranges.filter(|range| !range.is_empty()).collect();
    ranges.join("||")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "# Title\n::: moniker range=\">= net-9.0\"\nNew.\n::: moniker-end\n";

    #[test]
    fn blocks_and_cells_for_other_versions_are_dropped() {
        let row = "| ::: moniker range=\"net-9.0\"<br>New<br>::: moniker-end|\n";
        for (major, page, kept) in [
            (9, PAGE, "# Title\nNew.\n"),
            (8, PAGE, "# Title\n"),
            (9, row, "| New |\n"),
            (8, row, "| |\n"),
        ] {
            assert_eq!(Version::net(major).narrow(page), kept);
        }
    }

    #[test]
    fn a_page_with_nothing_for_a_version_gives_the_nearest() {
        let (text, other) = Version::net(8).select(PAGE, "");
        assert_eq!(text, "# Title\nNew.\n");
        assert_eq!(other, Some(Version::net(9)));
    }
}
