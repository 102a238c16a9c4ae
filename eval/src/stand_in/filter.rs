//! Reads the OData `$filter` of a search: groups joined by `and`, of clauses joined by `or`.
//!
//! ```text
//! (scopes/any(t: t eq '.NET') or scopes/any(t: t eq 'NuGet')) and category eq 'Documentation'
//! ```

use super::corpus::Page;
use regex_lite::Regex;
use std::sync::LazyLock;

/// What the stand-in does with `$filter`. Nobody knows what Learn does with a filter that it cannot read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// It applies the filter.
    Honour,
    /// It searches every page.
    Ignore,
    /// It answers 400.
    Refuse,
    /// Scopes joined by `or` match nothing.
    NoOr,
}

enum Clause {
    Scope(String),
    Category(String),
}

impl Clause {
    fn parse(text: &str) -> Option<Self> {
        static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"^\(*(?:(?P<scopes>scopes)/any\(\w+: ?\w+|category) eq '(?P<value>[^']*)'\)*$",
            )
            .expect("it is valid")
        });
        let found = CLAUSE.captures(text)?;
        let value = found["value"].to_owned();
        match found.name("scopes") {
            Some(_) => Some(Self::Scope(value)),
            None => Some(Self::Category(value)),
        }
    }

    fn holds(&self, page: &Page) -> bool {
        match self {
            Self::Scope(scope) => page.scopes.contains(scope),
            Self::Category(category) => page.category == *category,
        }
    }
}

/// Which pages a search may return.
pub enum Filter {
    /// Every page.
    Everything,
    /// No page.
    Nothing,
    /// The pages that meet a clause of every group.
    Groups(Vec<Group>),
}

/// Clauses joined by `or`.
pub struct Group(Vec<Clause>);

impl Group {
    fn holds(&self, page: &Page) -> bool {
        self.0.iter().any(|clause| clause.holds(page))
    }
}

impl Filter {
    /// `None` if the filter is refused.
    pub fn parse(text: &str, mode: Mode) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::Everything);
        }
        match mode {
            Mode::Ignore => return Some(Self::Everything),
            Mode::Refuse => return None,
            Mode::NoOr if text.contains(" or scopes") => return Some(Self::Nothing),
            Mode::NoOr | Mode::Honour => {}
        }
        let mut groups = Vec::new();
        for group in text.split(" and ") {
            let clauses: Option<Vec<_>> = group.split(" or ").map(Clause::parse).collect();
            groups.push(Group(clauses?));
        }
        Some(Self::Groups(groups))
    }

    /// Whether a search may return this page.
    pub fn admits(&self, page: &Page) -> bool {
        match self {
            Self::Everything => true,
            Self::Nothing => false,
            Self::Groups(groups) => groups.iter().all(|group| group.holds(page)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_admits_excludes_or_refuses() {
        let page = Page {
            url: String::new(),
            title: String::new(),
            scopes: vec![".NET".into()],
            category: "Documentation".into(),
            popularity: 0.0,
            text: String::new(),
            since: None,
        };
        let either = "(scopes/any(t: t eq 'Azure') or scopes/any(t:t eq '.NET'))";
        let both = "scopes/any(t: t eq '.NET') and category eq 'Reference'";
        for (text, mode, expected) in [
            (either, Mode::Honour, Some(true)),
            (either, Mode::NoOr, Some(false)),
            (either, Mode::Refuse, None),
            (both, Mode::Honour, Some(false)),
            (both, Mode::Ignore, Some(true)),
            ("category eq 'Documentation'", Mode::NoOr, Some(true)),
            ("products eq 'x'", Mode::Honour, None),
            ("", Mode::Refuse, Some(true)),
        ] {
            let admitted = Filter::parse(text, mode).map(|filter| filter.admits(&page));
            assert_eq!(admitted, expected, "{mode:?}: {text}");
        }
    }
}
