//! Versions of .NET, and which parts of a page fit it.

use crate::markdown::{Fences, moniker_line};
use crate::regex;
use std::fmt;

/// The newest stable .NET when this was released. A newer reference pack in the library outranks it.
pub const NEWEST_KNOWN: u16 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Framework,
    Standard,
    /// .NET Core, and .NET 5 and later.
    Net,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub family: Family,
    pub major: u16,
    minor: u16,
    patch: u16,
}

impl Version {
    pub fn net(major: u16) -> Self {
        Self {
            family: Family::Net,
            major,
            minor: 0,
            patch: 0,
        }
    }

    /// Reads `8`, `.NET 8.0`, a target framework such as `net8.0-windows` or `net48`, or a Learn moniker.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let (name, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let number = rest
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .next()?
            .trim_end_matches('.');
        let mut parts: Vec<u16> = number
            .split('.')
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()?;
        let name: String = name.chars().filter(char::is_ascii_alphabetic).collect();
        // Only .NET Framework runs its digits together: `net472`.
        if parts.len() == 1 && parts[0] >= 20 && matches!(name.as_str(), "net" | "") {
            parts = number
                .bytes()
                .map(|digit| u16::from(digit - b'0'))
                .collect();
            return (parts[0] <= 4 && parts.len() <= 3)
                .then(|| Self::of(Family::Framework, &parts));
        }
        let family = match name.trim_start_matches("dot").trim_end_matches('v') {
            "netframework" | "framework" | "netframeworkdesktop" | "netframeworkversion" => {
                Family::Framework
            }
            "netstandard" | "standard" | "netstandardversion" => Family::Standard,
            "" | "net" if parts[0] == 4 => Family::Framework,
            "" | "net" | "netcore" | "netcoreapp" | "netcoreappversion" | "aspnetcore"
            | "efcore" | "netmaui" | "netdesktop" | "windowsdesktop" => Family::Net,
            _ => return None,
        };
        // The third number of `8.0.404` is a patch or an SDK, which no page depends on.
        parts.truncate(if family == Family::Framework { 3 } else { 2 });
        (1..100)
            .contains(&parts[0])
            .then(|| Self::of(family, &parts))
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

    /// Of a project's frameworks, the one that answers are for: the oldest modern one, since what compiles
    /// there compiles on the newer ones.
    pub fn preferred<'a>(frameworks: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        frameworks
            .into_iter()
            .filter_map(|name| Self::parse(name))
            .min_by_key(|version| (version.family != Family::Net, *version))
    }

    fn number(self) -> String {
        let Self {
            major,
            minor,
            patch,
            ..
        } = self;
        if patch == 0 {
            format!("{major}.{minor}")
        } else {
            format!("{major}.{minor}.{patch}")
        }
    }

    /// The `view` that asks Learn for this version of the page with this key, if the page has versions.
    pub fn view(self, key: &str) -> Option<String> {
        let path = key.strip_prefix(crate::urls::LEARN)?;
        let under = |prefixes: &[&str]| prefixes.iter().any(|prefix| path.starts_with(prefix));
        let product = match self.family {
            Family::Net if under(&["/aspnet/core/", "/dotnet/api/microsoft.aspnetcore."]) => {
                "aspnetcore"
            }
            Family::Net if under(&["/dotnet/maui/", "/dotnet/api/microsoft.maui."]) => "net-maui",
            Family::Net if under(&["/dotnet/api/microsoft.entityframeworkcore."]) => "efcore",
            Family::Net if under(&["/dotnet/api/system.windows.", "/dotnet/api/system.xaml."]) => {
                "windowsdesktop"
            }
            _ if !under(&["/dotnet/api/"]) => return None,
            Family::Net if self.major < 5 => "netcore",
            Family::Net => "net",
            Family::Framework => "netframework",
            Family::Standard => "netstandard",
        };
        Some(format!("{product}-{}", self.number()))
    }

    /// Whether a moniker range, such as `>= aspnetcore-3.0 < aspnetcore-5.0` or a plain list, holds this
    /// version. A range of some other product's versions holds them all.
    pub fn fits(self, range: &str) -> bool {
        range.is_empty() || range.split("&&").all(|range| self.fits_one(range))
    }

    fn fits_one(self, range: &str) -> bool {
        range.split("||").any(|alternative| {
            let (mut is_known, mut is_listed, mut bounds) = (false, false, None);
            for (comparison, version) in monikers(alternative) {
                is_known = true;
                let holds = match comparison {
                    ">=" => self >= version,
                    ">" => self > version,
                    "<=" => self <= version,
                    "<" => self < version,
                    _ => {
                        is_listed |= self == version;
                        continue;
                    }
                };
                bounds = Some(bounds.unwrap_or(true) && holds && self.family == version.family);
            }
            !is_known || is_listed || bounds == Some(true)
        })
    }

    /// This version if the range holds it, else the nearest that it does hold.
    pub fn nearest_in(self, range: &str) -> Self {
        let named = monikers(range).flat_map(|(_, version)| {
            [
                version,
                Self::net(version.major + 1),
                Self::net(version.major - 1),
            ]
        });
        let distance = |other: &Self| match other.family == self.family {
            true => (
                0,
                other.major.abs_diff(self.major),
                std::cmp::Reverse(*other),
            ),
            false => (
                1,
                u16::from(other.major > NEWEST_KNOWN),
                std::cmp::Reverse(*other),
            ),
        };
        if self.fits(range) {
            self
        } else {
            named
                .filter(|version| version.fits(range))
                .min_by_key(distance)
                .unwrap_or(self)
        }
    }

    /// The page for this version. If it has nothing for this one, the nearest version's, and a note.
    pub fn select(self, page: &str, range: &str) -> (String, Option<String>) {
        let mut version = self.nearest_in(range);
        let mut text = version.narrow(page);
        if text.len() < page.len() / 20 || text.trim().lines().count() < 2 {
            version = version.nearest_in(
                &page
                    .lines()
                    .filter_map(moniker_line)
                    .filter(|range| !range.is_empty())
                    .collect::<Vec<_>>()
                    .join("||"),
            );
            text = version.narrow(page);
        }
        (
            text,
            (version != self)
                .then(|| format!("The page has no text for {self}; this is for {version}.")),
        )
    }

    /// A page without its moniker lines, and without the blocks that are for other versions.
    pub fn narrow(self, page: &str) -> String {
        let (mut kept, mut fences, mut keeping) =
            (String::with_capacity(page.len()), Fences::default(), true);
        for line in page.split_inclusive('\n') {
            let is_code = fences.is_code(line);
            match moniker_line(line).filter(|_| !is_code) {
                Some(range) => keeping = self.fits(range),
                None if !keeping || (!is_code && line == "\n" && kept.ends_with("\n\n")) => {}
                // Learn also marks versions inside table cells.
                None if !is_code && line.contains("::: moniker") => {
                    let cell = regex!(
                        r#"::: moniker range="([^"]*)"(?:<br>)*(.*?)(?:<br>)*::: moniker-end(?:<br>)*"#
                    );
                    kept += &cell.replace_all(line, |found: &crate::Captures| {
                        if self.fits(&found[1]) {
                            format!("{} ", &found[2])
                        } else {
                            String::new()
                        }
                    });
                }
                None => kept += line,
            }
        }
        kept
    }
}

/// Each known version in a range, with the comparison before it, if any.
fn monikers(mut range: &str) -> impl Iterator<Item = (&str, Version)> {
    std::iter::from_fn(move || {
        let (before, rest) = range.split_at(range.find(char::is_alphabetic)?);
        let name;
        (name, range) = rest.split_at(
            rest.find([' ', '<', '>', '|', '&', ')'])
                .unwrap_or(rest.len()),
        );
        Some(
            Version::parse(name)
                .map(|version| (before.trim_matches([' ', '|', '&', '(', ')']), version)),
        )
    })
    .flatten()
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.family {
            Family::Net if self.major >= 5 => write!(out, ".NET {}", self.major),
            Family::Net => write!(out, ".NET Core {}", self.number()),
            Family::Framework => write!(out, ".NET Framework {}", self.number()),
            Family::Standard => write!(out, ".NET Standard {}", self.number()),
        }
    }
}
