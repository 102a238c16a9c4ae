//! Eval's own idea of what is in scope, and of when two URLs are one page.

use regex_lite::Regex;
use std::sync::LazyLock;
use url::Url;

/// The scope of a query that names none.
pub const DEFAULT: &str = ".NET";
const ASPIRE: &str = "Aspire";
/// The scope of reference entries. No queries are made for it from pages, so it is not among [`SCOPES`].
const API: &str = "API";

/// A public scope.
pub struct Scope {
    /// What the search tool takes as `scope`.
    pub name: &'static str,
    /// The folders of Learn that it is made of.
    folders: &'static [&'static str],
}

/// Every public scope.
pub const SCOPES: [Scope; 20] = [
    Scope::new(
        DEFAULT,
        &[
            "dotnet",
            "aspnet",
            "ef",
            "nuget",
            "semantic-kernel",
            "agent-framework",
        ],
    ),
    Scope::new("C#", &["dotnet/csharp"]),
    Scope::new("F#", &["dotnet/fsharp"]),
    Scope::new("Visual Basic", &["dotnet/visual-basic"]),
    Scope::new(".NET Framework", &["dotnet/framework"]),
    Scope::new("ASP.NET Core", &["aspnet/core"]),
    Scope::new("Blazor", &["aspnet/core/blazor"]),
    Scope::new("Entity Framework Core", &["ef/core"]),
    Scope::new("Entity Framework 6", &["ef/ef6"]),
    Scope::new(".NET MAUI", &["dotnet/maui"]),
    Scope::new("WPF", &["dotnet/desktop/wpf"]),
    Scope::new("Windows Forms", &["dotnet/desktop/winforms"]),
    Scope::new(ASPIRE, &["dotnet/aspire"]),
    Scope::new("NuGet", &["nuget"]),
    Scope::new("AI", &["dotnet/ai", "semantic-kernel", "agent-framework"]),
    Scope::new("Semantic Kernel", &["semantic-kernel"]),
    Scope::new("Agent Framework", &["agent-framework"]),
    Scope::new("Azure", &["azure"]),
    Scope::new(
        "Power Platform",
        &[
            "power-platform",
            "power-apps",
            "powerapps",
            "power-automate",
        ],
    ),
    Scope::new("PowerShell", &["powershell"]),
];

impl Scope {
    const fn new(name: &'static str, folders: &'static [&'static str]) -> Self {
        Self { name, folders }
    }

    fn contains(&self, page: &str) -> bool {
        for folder in self.folders {
            if is_under(page, &format!("https://learn.microsoft.com/{folder}")) {
                return true;
            }
        }
        // Aspire's pages have a site of their own, and the default scope has every private set.
        let is_aspire = is_under(page, "https://aspire.dev");
        match self.name {
            DEFAULT => is_aspire || page.starts_with("docs://"),
            ASPIRE => is_aspire,
            _ => false,
        }
    }
}

fn is_under(page: &str, folder: &str) -> bool {
    page.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A URL without what does not tell pages apart: case, locale, query, fragment and a last slash.
pub fn page(url: &str) -> String {
    static LOCALE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^https://learn\.microsoft\.com/[a-z]{2}-[a-z]{2}(/|$)").expect("it is valid")
    });
    let up_to_path = match Url::parse(url.trim()) {
        Ok(parsed) => parsed[..url::Position::AfterPath].to_lowercase(),
        Err(_) => url.to_lowercase(),
    };
    let without_locale = LOCALE.replace(&up_to_path, "https://learn.microsoft.com/");
    without_locale.trim_end_matches('/').to_owned()
}

/// A package's API has a set of any name, so only the sets that are known to be prose are ruled out.
fn is_reference(page: &str) -> bool {
    let is_prose = is_under(page, "docs://packages") || is_under(page, "docs://guide");
    is_under(page, "https://learn.microsoft.com/dotnet/api")
        || (page.starts_with("docs://") && !is_prose)
}

/// `prefixes`, if there are any, take the place of the default scope and of any that is not listed.
pub fn is_in_scope(url: &str, scope: &str, prefixes: &[String]) -> bool {
    let found = page(url);
    if scope.eq_ignore_ascii_case(API) {
        return is_reference(&found);
    }
    let listed = SCOPES
        .iter()
        .find(|listed| listed.name.eq_ignore_ascii_case(scope));
    if !prefixes.is_empty() && listed.is_none_or(|listed| listed.name == DEFAULT) {
        return prefixes
            .iter()
            .any(|prefix| is_under(&found, &page(prefix)));
    }
    match listed {
        Some(listed) => listed.contains(&found),
        None => is_under(&found, &format!("docs://{}", scope.to_lowercase())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_page_are_equal() {
        for url in [
            "https://learn.microsoft.com/ef/core",
            " https://learn.microsoft.com/es-es/EF/core/?view=x#y",
        ] {
            assert_eq!(page(url), "https://learn.microsoft.com/ef/core");
        }
    }

    #[test]
    fn pages_off_learn_are_only_in_their_own_scopes_and_the_default() {
        for (url, scope, expected) in [
            ("https://aspire.dev/a", "aspire", true),
            ("https://aspire.dev/a", DEFAULT, true),
            ("https://aspire.dev/a", "C#", false),
            ("docs://team/a", "Team", true),
            ("docs://team/a", DEFAULT, true),
            ("docs://teams/a", "team", false),
            ("docs://packages/polly/8.4.0/", DEFAULT, true),
            ("docs://packages/polly/8.4.0/", "packages", true),
            ("docs://packages/polly/8.4.0/", "NuGet", false),
            ("docs://polly.core/retry", "Polly.Core", true),
            (
                "https://learn.microsoft.com/dotnet/api/system.guid",
                API,
                true,
            ),
            ("https://learn.microsoft.com/dotnet/csharp/", API, false),
            ("docs://dapper-2.1.35-net8.0/dapper.sqlmapper", API, true),
            ("docs://packages/dapper/2.1.35/", API, false),
        ] {
            assert_eq!(is_in_scope(url, scope, &[]), expected, "{url} in {scope}");
        }
    }

    #[test]
    fn near_misses_are_out_of_scope() {
        assert!(is_in_scope(
            "https://learn.microsoft.com/es-es/EF/core/?view=x",
            DEFAULT,
            &[]
        ));
        for path in [
            "/en-us/dotnetnuke/",
            "/en-us/azure/dotnet/",
            "/dotnet/../azure/",
            ".example.com/dotnet/",
        ] {
            assert!(
                !is_in_scope(&format!("https://learn.microsoft.com{path}"), DEFAULT, &[]),
                "{path}"
            );
        }
    }

    #[test]
    fn a_private_set_on_the_web_is_in_its_scope_by_a_prefix() {
        let prefixes = ["https://wiki.example.com/team/".into()];
        assert!(is_in_scope(
            "https://wiki.example.com/Team/a",
            "team",
            &prefixes
        ));
        assert!(!is_in_scope(
            "https://wiki.example.com/other/a",
            "team",
            &prefixes
        ));
    }
}
