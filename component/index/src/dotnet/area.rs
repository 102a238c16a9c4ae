//! Kinds of Microsoft page that few questions are about unless they say so.

use super::urls;

/// A kind of page. One page can be in several. The order is part of the file format.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Area {
    /// .NET Framework.
    Framework,
    /// Visual Basic.
    VisualBasic,
    /// F#.
    FSharp,
    /// Entity Framework 6.
    Ef6,
    /// WPF and Windows Forms.
    Desktop,
    /// .NET MAUI.
    Maui,
    /// Aspire, on Learn or on its own site.
    Aspire,
    /// Semantic Kernel and the Agent Framework.
    Agents,
    /// Blazor.
    Blazor,
    /// ML.NET and Spark.
    MachineLearning,
    /// Release notes, breaking changes and migration guides.
    Changes,
    /// The pages of single errors, warnings and rules.
    Diagnostics,
    /// Language specifications.
    Specification,
    /// The architecture books.
    Architecture,
    /// A product's front page, which links to answers and holds none.
    Hub,
}

/// A page is in an area if its key has one of these parts.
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

/// A folder's page is a hub if its title has one of these.
const HUB_TITLE_PARTS: [&str; 3] = ["documentation", " docs", "api browser"];

impl Area {
    /// Its bit in a set of areas.
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }

    /// The areas of a page. `key` is the [`urls::key`] of `url`.
    pub(crate) fn bits_of(key: &str, url: &str, title: &str) -> u16 {
        if !urls::is_public(key) {
            return 0;
        }
        let mut bits = 0;
        for (area, parts) in URL_PARTS {
            if parts.iter().any(|part| key.contains(part)) {
                bits |= area.bit();
            }
        }
        let title = title.to_lowercase();
        if url.ends_with('/') && HUB_TITLE_PARTS.iter().any(|part| title.contains(part)) {
            bits |= Self::Hub.bit();
        }
        bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_follow_from_the_url_and_title() {
        for (path, title, bits) in [
            ("/dotnet/csharp/linq", "LINQ", 0),
            ("/dotnet/framework/wcf/a", "WCF", Area::Framework.bit()),
            (
                "/dotnet/fsharp/whats-new/a",
                "New",
                Area::FSharp.bit() | Area::Changes.bit(),
            ),
            ("/dotnet/", ".NET documentation", Area::Hub.bit()),
            ("/dotnet/xmldoc", "XML documentation", 0),
        ] {
            let url = urls::on_learn(path);
            assert_eq!(Area::bits_of(&urls::key(&url), &url, title), bits, "{path}");
        }
    }

    #[test]
    fn a_private_page_is_in_no_area() {
        let url = "docs://team/blazor/";
        assert_eq!(Area::bits_of(url, url, "Team docs"), 0);
    }
}
