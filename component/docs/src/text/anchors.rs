//! Numbers repeated anchors as Learn does: `usage`, `usage-1`, `usage-2`.

use index::dotnet::version::Version;
use index::markdown::{self, LineKind};
use std::collections::BTreeMap;

/// The anchors that a page has had so far.
#[derive(Default)]
pub struct Numbering(BTreeMap<String, u32>);

impl Numbering {
    /// The anchor of the next heading, whose own would be `anchor`.
    pub fn next(&mut self, anchor: &str) -> String {
        let uses = self.0.entry(anchor.into()).or_default();
        *uses += 1;
        match *uses {
            1 => anchor.into(),
            uses => format!("{anchor}-{}", uses - 1),
        }
    }
}

/// As [`Version::select`]. Learn numbers the headings of all versions together, so each repeated one is
/// given its number before the others' are dropped.
pub fn select(version: Version, page: &str, range: &str) -> (String, Option<Version>) {
    if !markdown::has_moniker(page) {
        return version.select(page, range);
    }
    let mut numbering = Numbering::default();
    let mut numbered = String::with_capacity(page.len());
    for line in markdown::lines(page) {
        let LineKind::Heading(heading) = &line.kind else {
            numbered += line.text;
            continue;
        };
        let anchor = numbering.next(&heading.anchor);
        if anchor == heading.anchor {
            numbered += line.text;
        } else {
            let bare = line.text.split(" {#").next().unwrap_or_default();
            numbered += &format!("{} {{#{anchor}}}\n", bare.trim_end());
        }
    }
    version.select(&numbered, range)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_keeps_its_number_when_other_versions_are_dropped() {
        let page = "# T\n::: moniker range=\"net-9.0\"\n## Use\nNew.\n::: moniker range=\"net-8.0\"\n## Use\nOld.\n";
        assert_eq!(
            select(Version::net(8), page, "").0,
            "# T\n## Use {#use-1}\nOld.\n"
        );
        assert_eq!(select(Version::net(9), page, "").0, "# T\n## Use\nNew.\n");
    }
}
