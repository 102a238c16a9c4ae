//! Scopes: named lists of URL prefixes. Learn's own filter is never trusted, so these decide.
//!
//! ```text
//! "ef core"    https://learn.microsoft.com/ef/core/
//! "Aspire"     https://learn.microsoft.com/dotnet/aspire/ and https://aspire.dev/
//! "handbook"   docs://handbook/, if the library has a set of that name
//! ```

use index::dotnet::urls::{self, ASPIRE, LEARN};
use mcp::tool::Failure;

/// Where a search may look.
#[derive(Clone)]
pub struct Scope {
    /// The name that replies use.
    pub name: String,
    /// Page keys start with one of these.
    pub prefixes: Vec<String>,
    /// The library covers the scope if it has pages under each of these.
    pub guides: Vec<String>,
    /// Values of Learn's `scopes` field.
    pub filters: &'static [&'static str],
    /// Words that steer Learn toward the scope where no filter can.
    pub hint: &'static str,
    /// Some of its pages declare no scope on Learn, so only an unfiltered search finds them.
    pub has_undeclared: bool,
    /// It is `.NET`, the whole ecosystem.
    pub is_default: bool,
}

/// A set that is not on a public site, and so is a scope of its own.
pub struct OwnSet<'a> {
    /// The set's name.
    pub name: &'a str,
    /// What the URL of each of its pages starts with.
    pub base_url: &'a str,
}

/// A built-in scope.
struct Definition {
    /// The name, then its aliases.
    names: &'static [&'static str],
    /// Folders of Learn, or Aspire's site. The first is where the scope's guides are.
    paths: &'static [&'static str],
    filters: &'static [&'static str],
    hint: &'static str,
}

const fn define(
    names: &'static [&str],
    paths: &'static [&str],
    filters: &'static [&str],
    hint: &'static str,
) -> Definition {
    Definition {
        names,
        paths,
        filters,
        hint,
    }
}

const DEFAULT_NAME: &str = ".NET";
const API_NAME: &str = "API";

#[rustfmt::skip]
static BUILT_IN: [Definition; 21] = [
    define(
        &[DEFAULT_NAME, "dotnet", ".NET Core"],
        &["dotnet", "aspnet", "ef", "nuget", "semantic-kernel", "agent-framework", ASPIRE],
        &[".NET", "ASP.NET Core", "Entity Framework", ".NET MAUI", "NuGet"],
        ".NET",
    ),
    define(&["C#", "csharp"], &["dotnet/csharp"], &[".NET"], "C#"),
    define(&["F#", "fsharp"], &["dotnet/fsharp"], &[".NET"], "F#"),
    define(&["Visual Basic", "VB", "VB.NET"], &["dotnet/visual-basic"], &[".NET"], "Visual Basic"),
    define(&[".NET Framework", "netfx"], &["dotnet/framework"], &[".NET"], ".NET Framework"),
    define(&["ASP.NET Core", "ASP.NET"], &["aspnet/core"], &["ASP.NET Core"], "ASP.NET Core"),
    define(&["Blazor"], &["aspnet/core/blazor"], &["ASP.NET Core"], "Blazor"),
    define(&["Entity Framework Core", "EF Core", "EF", "Entity Framework"], &["ef/core"], &["Entity Framework"], "EF Core"),
    define(&["Entity Framework 6", "EF6"], &["ef/ef6"], &["Entity Framework"], "EF6"),
    define(&[".NET MAUI", "MAUI"], &["dotnet/maui"], &[".NET MAUI"], ".NET MAUI"),
    define(&["WPF"], &["dotnet/desktop/wpf"], &[], "WPF"),
    define(&["Windows Forms", "WinForms"], &["dotnet/desktop/winforms"], &[], "Windows Forms"),
    define(&["Aspire", ".NET Aspire"], &["dotnet/aspire", ASPIRE], &["Aspire"], "Aspire"),
    define(&["NuGet"], &["nuget"], &["NuGet"], "NuGet"),
    define(&["AI"], &["dotnet/ai", "semantic-kernel", "agent-framework"], &[], ".NET AI"),
    define(&["Semantic Kernel"], &["semantic-kernel"], &[], "Semantic Kernel"),
    define(&["Agent Framework"], &["agent-framework"], &[], "Agent Framework"),
    define(&["Azure"], &["azure"], &["Azure"], "Azure"),
    define(&["Power Platform", "Power Apps"], &["power-platform", "power-apps", "powerapps", "power-automate"], &[], "Power Platform"),
    define(&["PowerShell"], &["powershell"], &["PowerShell"], "PowerShell"),
    define(&[API_NAME, "APIs"], &["dotnet/api"], &[".NET"], "API"),
];

/// One folder from each repository behind the default scope. Aspire's is absent: it has left Learn.
const DEFAULT_GUIDES: &[&str] = &[
    "dotnet/core",
    "aspnet/core",
    "ef",
    "dotnet/maui",
    "dotnet/desktop",
    "nuget",
    "semantic-kernel",
    "agent-framework",
];

impl Definition {
    fn find(bare_name: &str) -> Option<&'static Self> {
        let is_wanted = |name: &&str| bare(name) == bare_name;
        BUILT_IN
            .iter()
            .find(|scope| scope.names.iter().any(is_wanted))
    }

    fn is_default(&self) -> bool {
        self.names[0] == DEFAULT_NAME
    }
}

impl Scope {
    /// The scope that an argument names. A set's name hides any built-in scope but the default.
    pub fn named(name: Option<&str>, own_sets: &[OwnSet]) -> Result<Self, Failure> {
        let name = match name.map(str::trim) {
            None | Some("") => DEFAULT_NAME,
            Some(name) => name,
        };
        let wanted = bare(name);
        let own_set = own_sets.iter().find(|set| bare(set.name) == wanted);
        match (Definition::find(&wanted), own_set) {
            (Some(definition), Some(set)) if !definition.is_default() => Ok(Self::own(name, set)),
            (Some(definition), _) => Ok(Self::built_in(definition, own_sets)),
            (None, Some(set)) => Ok(Self::own(name, set)),
            (None, None) => Err(unknown(name, own_sets)),
        }
    }

    fn own(name: &str, set: &OwnSet) -> Self {
        Self {
            name: name.into(),
            prefixes: vec![urls::key(set.base_url)],
            guides: Vec::new(),
            filters: &[],
            hint: "",
            has_undeclared: false,
            is_default: false,
        }
    }

    fn built_in(definition: &Definition, own_sets: &[OwnSet]) -> Self {
        let is_default = definition.is_default();
        let mut prefixes = prefixes_of(definition.paths);
        let guides = if is_default {
            prefixes.extend(own_sets.iter().map(|set| urls::key(set.base_url)));
            DEFAULT_GUIDES
        } else {
            &definition.paths[..1]
        };
        Self {
            name: definition.names[0].into(),
            prefixes,
            guides: prefixes_of(guides),
            filters: definition.filters,
            hint: definition.hint,
            has_undeclared: is_default || definition.filters.is_empty(),
            is_default,
        }
    }

    /// Whether it is `API`, which has reference entries alone.
    pub fn is_api(&self) -> bool {
        self.name == API_NAME && self.is_on_learn()
    }

    /// Whether Learn has any of its pages.
    pub fn is_on_learn(&self) -> bool {
        !self.hint.is_empty()
    }

    /// Judges a URL once it is parsed, so that dot segments and look-alike hosts deceive nothing.
    pub fn contains(&self, url: &str) -> bool {
        let Ok(url) = url::Url::parse(url) else {
            return false;
        };
        let key = urls::key(url.as_str());
        if key.contains("/../") || key.contains('\\') {
            return false;
        }
        self.prefixes.iter().any(|prefix| key.starts_with(prefix))
    }
}

fn prefixes_of(paths: &[&str]) -> Vec<String> {
    let prefix = |&path: &&str| match path {
        ASPIRE => format!("{ASPIRE}/"),
        _ => format!("{LEARN}/{path}/"),
    };
    paths.iter().map(prefix).collect()
}

/// A name without case or punctuation, but for the `#` that tells `C#` from `C`.
fn bare(name: &str) -> String {
    let mut name = index::text::fold(name);
    name.retain(|c| c.is_alphanumeric() || c == '#');
    name
}

/// The name of every scope: the built-in ones, and then those of the sets.
pub fn names<'a>(own_sets: &[OwnSet<'a>]) -> Vec<&'a str> {
    let mut known: Vec<&str> = BUILT_IN.iter().map(|scope| scope.names[0]).collect();
    known.extend(own_sets.iter().map(|set| set.name));
    known
}

fn unknown(name: &str, own_sets: &[OwnSet]) -> Failure {
    let known = names(own_sets).join(", ");
    Failure::Invalid(format!("Unknown scope `{name:.80}`. Use one of: {known}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_and_punctuation() {
        let cases = [
            (None, ".NET"),
            (Some(" "), ".NET"),
            (Some("ef-core"), "Entity Framework Core"),
            (Some("c#"), "C#"),
            (Some("ai"), "AI"),
            (Some("WINFORMS"), "Windows Forms"),
        ];
        for (asked, name) in cases {
            assert_eq!(Scope::named(asked, &[]).unwrap().name, name);
        }
        assert!(Scope::named(Some("C"), &[]).is_err());
    }

    #[test]
    fn a_set_hides_any_built_in_scope_but_the_default() {
        let base_url = "docs://team/";
        let sets = ["blazor", "dotnet"].map(|name| OwnSet { name, base_url });
        assert!(!Scope::named(Some("Blazor"), &sets).unwrap().is_on_learn());
        assert!(Scope::named(Some("dotnet"), &sets).unwrap().is_default);
    }

    #[test]
    fn a_url_is_judged_once_it_is_parsed() {
        let scope = Scope::named(None, &[]).unwrap();
        let cases = [
            ("https://learn.microsoft.com/dotnet/csharp/", true),
            ("https://learn.microsoft.com/azure/", false),
            ("https://learn.microsoft.com/dotnet/../azure/", false),
            ("https://learn.microsoft.com.example/dotnet/", false),
            ("dotnet/csharp", false),
        ];
        for (url, is_inside) in cases {
            assert_eq!(scope.contains(url), is_inside, "{url}");
        }
    }
}
