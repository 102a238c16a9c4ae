//! Which versions a moniker range holds.
//!
//! `&&` binds loosest here, since it joins the ranges of nested blocks. Each of those is alternatives
//! joined by `||`, and an alternative is bounds or a list.

use super::number::{NEWEST_KNOWN, Version};
use std::cmp::Reverse;

impl Version {
    /// Whether a moniker range, such as `>= aspnetcore-3.0 < aspnetcore-5.0` or a plain list, holds this
    /// version. A range of some other product's versions holds them all.
    pub fn fits(self, range: &str) -> bool {
        let fits_block = |block: &str| block.split("||").any(|one| self.fits_alternative(one));
        range.is_empty() || range.split("&&").all(fits_block)
    }

    fn fits_alternative(self, alternative: &str) -> bool {
        let mut names_a_version = false;
        let mut is_listed = false;
        let mut has_bounds = false;
        let mut is_within_bounds = true;
        for moniker in monikers(alternative) {
            names_a_version = true;
            let other = moniker.version;
            let holds = match moniker.operator {
                ">=" => self >= other,
                ">" => self > other,
                "<=" => self <= other,
                "<" => self < other,
                _ => {
                    is_listed |= self == other;
                    continue;
                }
            };
            has_bounds = true;
            is_within_bounds &= holds && self.family == other.family;
        }
        !names_a_version || is_listed || (has_bounds && is_within_bounds)
    }

    /// This version if the range holds it, else the nearest that it does hold.
    pub fn nearest_in(self, range: &str) -> Self {
        if self.fits(range) {
            return self;
        }
        // A bound may exclude the version that it names, so its neighbours are tried too.
        let candidates = monikers(range).flat_map(|Moniker { version, .. }| {
            let next = Self::net(version.major + 1);
            let previous = Self::net(version.major - 1);
            [version, next, previous]
        });
        let fitting = candidates.filter(|version| version.fits(range));
        fitting
            .min_by_key(|&other| self.distance_to(other))
            .unwrap_or(self)
    }

    /// Puts this version's family first, by how far apart they are; then other families' stable releases.
    /// The newer wins a tie.
    fn distance_to(self, other: Self) -> impl Ord {
        let is_other_family = other.family != self.family;
        let gap = if is_other_family {
            u16::from(other.major > NEWEST_KNOWN)
        } else {
            other.major.abs_diff(self.major)
        };
        (is_other_family, gap, Reverse(other))
    }
}

struct Moniker<'a> {
    /// The comparison before it; empty in a list.
    operator: &'a str,
    version: Version,
}

/// Each version of .NET that a range names.
fn monikers(mut range: &str) -> impl Iterator<Item = Moniker<'_>> {
    std::iter::from_fn(move || {
        loop {
            let name_start = range.find(char::is_alphabetic)?;
            let (before, rest) = range.split_at(name_start);
            let name_end = rest.find([' ', '<', '>', '|', '&', ')']);
            let (name, after) = rest.split_at(name_end.unwrap_or(rest.len()));
            range = after;
            if let Some(version) = Version::parse(name) {
                let operator = before.trim_matches([' ', '|', '&', '(', ')']);
                return Some(Moniker { operator, version });
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_versions_by_bounds_or_by_list() {
        for (range, holds_8) in [
            ("", true),
            (">= aspnetcore-8.0", true),
            ("> aspnetcore-8.0", false),
            (">= aspnetcore-3.0 < aspnetcore-5.0", false),
            ("net-6.0 net-8.0", true),
            ("< net-6.0 || = net-8.0", true),
            (">= net-6.0 && < net-8.0", false),
            (">= netframework-4.5", false),
            ("vs-2022", true),
        ] {
            assert_eq!(Version::net(8).fits(range), holds_8, "{range}");
        }
    }

    #[test]
    fn the_nearest_version_is_inside_the_range() {
        for (range, major) in [
            (">= net-6.0", 8),
            (">= net-10.0", 10),
            ("< net-7.0", 6),
            ("net-7.0 net-9.0", 9),
        ] {
            let nearest = Version::net(8).nearest_in(range);
            assert_eq!(nearest, Version::net(major), "{range}");
        }
    }
}
