//! Kinds of Microsoft page that few questions are about unless they say so.

use super::Page;

/// The order is part of the file format.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Area {
    Framework,
    VisualBasic,
    FSharp,
    Ef6,
    Desktop,
    Maui,
    Aspire,
    Agents,
    Blazor,
    MachineLearning,
    Changes,
    Diagnostics,
    Specification,
    Architecture,
    /// A product's front page, which links to answers and holds none.
    Hub,
}

#[rustfmt::skip]
const URL_PARTS: [(Area, &[&str]); 14] = [
    (Area::Framework, &["com/dotnet/framework/"]),
    (Area::VisualBasic, &["visual-basic"]),
    (Area::FSharp, &["fsharp"]),
    (Area::Ef6, &["com/ef/ef6/"]),
    (Area::Desktop, &["com/dotnet/desktop/"]),
    (Area::Maui, &["com/dotnet/maui/"]),
    (Area::Aspire, &["com/dotnet/aspire/", "//aspire.dev/"]),
    (Area::Agents, &["com/semantic-kernel/", "com/agent-framework/"]),
    (Area::Blazor, &["/blazor"]),
    (Area::MachineLearning, &["machine-learning", "/spark/"]),
    (Area::Changes, &["compatibility/", "breaking-changes", "release-notes", "whats-new", "what-is-new", "migration-guide", "/migration/"]),
    (Area::Diagnostics, &["/misc/", "compiler-messages", "error-messages", "errors-and-warnings", "-rules/", "sdk-errors", "/diagnostics/aspire"]),
    (Area::Specification, &["language-specification"]),
    (Area::Architecture, &["com/dotnet/architecture/"]),
];

impl Area {
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub(super) fn of(key: &str, page: &Page) -> u16 {
        if !crate::urls::is_public(key) {
            return 0;
        }
        let title = page.title.to_lowercase();
        let is_hub = page.url.ends_with('/')
            && ["documentation", " docs", "api browser"]
                .iter()
                .any(|word| title.contains(word));
        let found = URL_PARTS
            .iter()
            .filter(|(_, parts)| parts.iter().any(|part| key.contains(part)));
        found
            .map(|(area, _)| *area)
            .chain(is_hub.then_some(Self::Hub))
            .fold(0, |bits, area| bits | area.bit())
    }
}
