//! Eval's own idea of what is in scope, and of when two URLs are one page.

use regex_lite::Regex;
use std::sync::LazyLock;
use url::Url;

pub const DEFAULT: &str = ".NET";

/// Each scope, and the folders of Learn that it is made of.
pub const SCOPES: [(&str, &str); 19] = [
    (
        DEFAULT,
        "dotnet|aspnet|ef|nuget|semantic-kernel|agent-framework",
    ),
    ("C#", "dotnet/csharp"),
    ("F#", "dotnet/fsharp"),
    ("Visual Basic", "dotnet/visual-basic"),
    (".NET Framework", "dotnet/framework"),
    ("ASP.NET Core", "aspnet/core"),
    ("Blazor", "aspnet/core/blazor"),
    ("Entity Framework Core", "ef/core"),
    ("Entity Framework 6", "ef/ef6"),
    (".NET MAUI", "dotnet/maui"),
    ("WPF", "dotnet/desktop/wpf"),
    ("Windows Forms", "dotnet/desktop/winforms"),
    ("Aspire", "dotnet/aspire"),
    ("NuGet", "nuget"),
    ("Semantic Kernel", "semantic-kernel"),
    ("Agent Framework", "agent-framework"),
    ("Azure", "azure"),
    (
        "Power Platform",
        "power-platform|power-apps|powerapps|power-automate",
    ),
    ("PowerShell", "powershell"),
];

/// A URL without what does not tell pages apart: case, locale, query, fragment and a last slash.
pub fn page(url: &str) -> String {
    static LOCALE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^https://learn\.microsoft\.com/[a-z]{2}-[a-z]{2}(/|$)").expect("it is valid")
    });
    let parsed =
        Url::parse(url.trim()).map_or(url.into(), |url| url[..url::Position::AfterPath].to_owned());
    LOCALE
        .replace(&parsed.to_lowercase(), "https://learn.microsoft.com/")
        .trim_end_matches('/')
        .into()
}

/// `prefixes`, if there are any, take the place of the default scope and of any that is not listed.
pub fn is_in_scope(url: &str, scope: &str, prefixes: &[String]) -> bool {
    let found = page(url);
    let is_under = |folder: &str| {
        found
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let listed = SCOPES
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(scope));
    if !prefixes.is_empty() && listed.is_none_or(|(name, _)| *name == DEFAULT) {
        return prefixes.iter().any(|prefix| is_under(&page(prefix)));
    }
    match listed {
        Some((name, folders)) => {
            folders
                .split('|')
                .any(|folder| is_under(&format!("https://learn.microsoft.com/{folder}")))
                || ([DEFAULT, "Aspire"].contains(name) && is_under("https://aspire.dev"))
                || (*name == DEFAULT && found.starts_with("docs://"))
        }
        None => is_under(&format!("docs://{}", scope.to_lowercase())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
