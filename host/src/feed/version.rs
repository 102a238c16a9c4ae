//! NuGet's versions: their order, their normal form, and which of them a request means.
//!
//! ```text
//! 1.0-RC.2+abc   is written 1.0.0-rc.2 in URLs and folders, and comes before 1.0.0-rc.10 and 1.0.0
//! ```

use std::fmt;

/// A version has up to four numbers. With fewer than three, a request means a series.
const NUMBERS: usize = 4;
const USUAL_NUMBERS: usize = 3;

/// A package's version. Fields are compared in order.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: [u64; NUMBERS],
    /// It has no prerelease labels.
    pub is_stable: bool,
    labels: Vec<Label>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    Number(u64),
    Text(String),
}

impl Label {
    /// A feed chooses these, and they become parts of file names.
    fn parse(text: &str) -> Option<Self> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        if text.is_empty() || !text.bytes().all(is_allowed) {
            return None;
        }
        Some(match text.parse::<u64>() {
            Ok(number) if number.to_string() == text => Self::Number(number),
            _ => Self::Text(text.to_ascii_lowercase()),
        })
    }
}

impl Version {
    /// `None` if the text is no version.
    pub fn parse(text: &str) -> Option<Self> {
        let without_build = text.split('+').next()?;
        let (release, labels) = match without_build.split_once('-') {
            Some((release, labels)) => {
                let labels: Option<Vec<_>> = labels.split('.').map(Label::parse).collect();
                (release, labels?)
            }
            None => (without_build, Vec::new()),
        };
        let mut numbers = [0; NUMBERS];
        for (place, part) in release.split('.').enumerate() {
            *numbers.get_mut(place)? = part.parse().ok()?;
        }
        Some(Self {
            numbers,
            is_stable: labels.is_empty(),
            labels,
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch, revision] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        if revision != 0 {
            write!(f, ".{revision}")?;
        }
        for (place, label) in self.labels.iter().enumerate() {
            f.write_str(if place == 0 { "-" } else { "." })?;
            match label {
                Label::Number(number) => write!(f, "{number}")?,
                Label::Text(text) => f.write_str(text)?,
            }
        }
        Ok(())
    }
}

/// The versions that would do for a request.
#[derive(Debug, PartialEq)]
pub enum Wanted {
    /// Only this one.
    Exact(Version),
    /// The newest that starts with these numbers, of which there may be none.
    Newest(Vec<u64>),
}

impl Wanted {
    /// Reads a request's version.
    pub fn parse(text: Option<&str>) -> Option<Self> {
        let Some(text) = text else {
            return Some(Self::Newest(Vec::new()));
        };
        let version = Version::parse(text)?;
        let count = text.split('.').count();
        if version.is_stable && count < USUAL_NUMBERS {
            return Some(Self::Newest(version.numbers[..count].to_vec()));
        }
        Some(Self::Exact(version))
    }

    /// Those of some versions that would do, best first. A prerelease comes after every stable one.
    pub fn among<'a>(&self, versions: impl IntoIterator<Item = &'a Version>) -> Vec<&'a Version> {
        let fits = |version: &&Version| match self {
            Self::Exact(exact) => *version == exact,
            Self::Newest(start) => version.numbers.starts_with(start),
        };
        let mut fitting: Vec<_> = versions.into_iter().filter(fits).collect();
        fitting.sort_by_key(|&version| std::cmp::Reverse((version.is_stable, version)));
        fitting
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_normalised_or_refused() {
        for (text, expected) in [
            ("1.0-RC.2+abc", Some("1.0.0-rc.2")),
            ("01.2.3.0", Some("1.2.3")),
            ("1.2.3.4-a-b.01", Some("1.2.3.4-a-b.01")),
            ("1.2.3.4.5", None),
            ("1.0.0-a/../b", None),
            ("", None),
        ] {
            let normal = Version::parse(text).map(|version| version.to_string());
            assert_eq!(normal.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn a_request_gets_the_newest_stable_version_that_fits() {
        let all = "8.0.2 8.0.11 8.1.0 10.0.0 11.0.0-rc.2 11.0.0-rc.10".split(' ');
        let all: Vec<_> = all.filter_map(Version::parse).collect();
        for (text, expected) in [
            (None, Some("10.0.0")),
            (Some("8"), Some("8.1.0")),
            (Some("8.0"), Some("8.0.11")),
            (Some("8.0.2.0"), Some("8.0.2")),
            (Some("11"), Some("11.0.0-rc.10")),
            (Some("1"), None),
        ] {
            let fitting = Wanted::parse(text).unwrap().among(&all);
            let best = fitting.first().map(ToString::to_string);
            assert_eq!(best.as_deref(), expected, "{text:?}");
        }
    }
}
