//! Reads and writes the names of versions.

use std::fmt;
use std::ops::Range;

/// The newest stable .NET when this was released. A newer reference pack in the library outranks it.
pub const NEWEST_KNOWN: u16 = 10;

/// .NET Core skipped this number, so that it means .NET Framework alone.
const LAST_FRAMEWORK_MAJOR: u16 = 4;
/// A lone number from here on is several run together, as in `net20` and `net472`.
const FIRST_RUN_TOGETHER: u16 = 20;
const PLAUSIBLE_MAJORS: Range<u16> = 1..100;

/// A line of releases whose numbers can be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    /// .NET Framework.
    Framework,
    /// .NET Standard.
    Standard,
    /// .NET Core, and .NET 5 and later.
    Net,
}

/// A version of .NET. Versions are ordered by family first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// Its line of releases.
    pub family: Family,
    /// Its first number.
    pub major: u16,
    minor: u16,
    patch: u16,
}

impl Version {
    /// The release of modern .NET with this number.
    pub fn net(major: u16) -> Self {
        Self::of(Family::Net, &[major])
    }

    fn of(family: Family, parts: &[u16]) -> Self {
        let part = |i: usize| parts.get(i).copied().unwrap_or(0);
        Self {
            family,
            major: part(0),
            minor: part(1),
            patch: part(2),
        }
    }

    /// Reads `8`, `.NET 8.0`, a target framework such as `net8.0-windows` or `net48`, or a Learn moniker.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let first_digit = text.find(|c: char| c.is_ascii_digit())?;
        let (name, rest) = text.split_at(first_digit);
        let name: String = name.chars().filter(char::is_ascii_alphabetic).collect();
        let number = leading_number(rest);
        let mut parts = Vec::new();
        for part in number.split('.') {
            parts.push(part.parse::<u16>().ok()?);
        }
        let major = parts[0];

        if parts.len() == 1 && major >= FIRST_RUN_TOGETHER && matches!(name.as_str(), "net" | "") {
            return Self::of_run_together(number);
        }
        let family = family_of(&name, major)?;
        // The third number of `8.0.404` is a patch or an SDK, which no page depends on.
        parts.truncate(if family == Family::Framework { 3 } else { 2 });
        PLAUSIBLE_MAJORS
            .contains(&major)
            .then(|| Self::of(family, &parts))
    }

    /// Only .NET Framework runs its digits together: `net472`.
    fn of_run_together(digits: &str) -> Option<Self> {
        let parts: Vec<u16> = digits
            .bytes()
            .map(|digit| u16::from(digit - b'0'))
            .collect();
        let is_framework = parts[0] <= LAST_FRAMEWORK_MAJOR && parts.len() <= 3;
        is_framework.then(|| Self::of(Family::Framework, &parts))
    }

    /// Of a project's frameworks, the one that answers are for: the oldest modern one, since what compiles
    /// there compiles on the newer ones.
    pub fn preferred<'a>(frameworks: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        frameworks
            .into_iter()
            .filter_map(|name| Self::parse(name))
            .min_by_key(|version| (version.family != Family::Net, *version))
    }

    /// Whether it is from before .NET dropped "Core" from its name.
    pub(super) fn is_core(self) -> bool {
        self.family == Family::Net && self.major <= LAST_FRAMEWORK_MAJOR
    }

    /// Such as `8.0` or `4.7.2`.
    pub(super) fn number(self) -> String {
        if self.patch == 0 {
            format!("{}.{}", self.major, self.minor)
        } else {
            format!("{}.{}.{}", self.major, self.minor, self.patch)
        }
    }
}

/// The digits and dots that a text starts with, without a full stop after them.
fn leading_number(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    text[..end.unwrap_or(text.len())].trim_end_matches('.')
}

/// `name` is the letters before the number, in lower case.
fn family_of(name: &str, major: u16) -> Option<Family> {
    match name.trim_start_matches("dot").trim_end_matches('v') {
        "netframework" | "framework" | "netframeworkdesktop" | "netframeworkversion" => {
            Some(Family::Framework)
        }
        "netstandard" | "standard" | "netstandardversion" => Some(Family::Standard),
        "" | "net" if major == LAST_FRAMEWORK_MAJOR => Some(Family::Framework),
        "" | "net" | "netcore" | "netcoreapp" | "netcoreappversion" | "aspnetcore" | "efcore"
        | "netmaui" | "netdesktop" | "windowsdesktop" => Some(Family::Net),
        _ => None,
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.family {
            Family::Net if self.is_core() => write!(out, ".NET Core {}", self.number()),
            Family::Net => write!(out, ".NET {}", self.major),
            Family::Framework => write!(out, ".NET Framework {}", self.number()),
            Family::Standard => write!(out, ".NET Standard {}", self.number()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_however_they_are_written() {
        for (text, name) in [
            ("8", ".NET 8"),
            ("dotnet 8.0.404", ".NET 8"),
            ("net8.0-windows", ".NET 8"),
            ("aspnetcore-10.0", ".NET 10"),
            ("netcoreapp3.1", ".NET Core 3.1"),
            ("net472", ".NET Framework 4.7.2"),
            ("v4.8", ".NET Framework 4.8"),
            ("netstandard2.0", ".NET Standard 2.0"),
        ] {
            assert_eq!(Version::parse(text).unwrap().to_string(), name);
        }
    }

    #[test]
    fn other_numbers_are_not_versions() {
        for text in ["", "latest", "0", "net80", "2022", "vs-17", "8..0"] {
            assert_eq!(Version::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_oldest_modern_framework_is_preferred() {
        let frameworks = ["net48", "net9.0", "net8.0"].map(String::from);
        assert_eq!(Version::preferred(&frameworks), Some(Version::net(8)));
    }
}
