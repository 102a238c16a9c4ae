//! Scopes: named lists of URL prefixes. Learn's own filter is never trusted, so these decide.

use index::urls::{self, ASPIRE, LEARN};
use mcp::tool::Failure;

#[derive(Clone)]
pub struct Scope {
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
    pub is_default: bool,
}

struct Row {
    /// The name, then its aliases.
    names: &'static [&'static str],
    paths: &'static [&'static str],
    filters: &'static [&'static str],
    hint: &'static str,
    has_undeclared: bool,
}

const fn row(
    names: &'static [&str],
    paths: &'static [&str],
    filters: &'static [&str],
    hint: &'static str,
) -> Row {
    Row {
        names,
        paths,
        filters,
        hint,
        has_undeclared: filters.is_empty(),
    }
}

#[rustfmt::skip]
const TABLE: [Row; 19] = [
    Row { has_undeclared: true, ..row(
        &[".NET", "dotnet", ".NET Core"],
        &["dotnet", "aspnet", "ef", "nuget", "semantic-kernel", "agent-framework", ASPIRE],
        &[".NET", "ASP.NET Core", "Entity Framework", ".NET MAUI", "NuGet"], ".NET") },
    row(&["C#", "csharp"], &["dotnet/csharp"], &[".NET"], "C#"),
    row(&["F#", "fsharp"], &["dotnet/fsharp"], &[".NET"], "F#"),
    row(&["Visual Basic", "VB", "VB.NET"], &["dotnet/visual-basic"], &[".NET"], "Visual Basic"),
    row(&[".NET Framework", "netfx"], &["dotnet/framework"], &[".NET"], ".NET Framework"),
    row(&["ASP.NET Core", "ASP.NET"], &["aspnet/core"], &["ASP.NET Core"], "ASP.NET Core"),
    row(&["Blazor"], &["aspnet/core/blazor"], &["ASP.NET Core"], "Blazor"),
    row(&["Entity Framework Core", "EF Core", "EF", "Entity Framework"], &["ef/core"], &["Entity Framework"], "EF Core"),
    row(&["Entity Framework 6", "EF6"], &["ef/ef6"], &["Entity Framework"], "EF6"),
    row(&[".NET MAUI", "MAUI"], &["dotnet/maui"], &[".NET MAUI"], ".NET MAUI"),
    row(&["WPF"], &["dotnet/desktop/wpf"], &[], "WPF"),
    row(&["Windows Forms", "WinForms"], &["dotnet/desktop/winforms"], &[], "Windows Forms"),
    row(&["Aspire", ".NET Aspire"], &["dotnet/aspire", ASPIRE], &["Aspire"], "Aspire"),
    row(&["NuGet"], &["nuget"], &["NuGet"], "NuGet"),
    row(&["Semantic Kernel"], &["semantic-kernel"], &[], "Semantic Kernel"),
    row(&["Agent Framework"], &["agent-framework"], &[], "Agent Framework"),
    row(&["Azure"], &["azure"], &["Azure"], "Azure"),
    row(&["Power Platform", "Power Apps"], &["power-platform", "power-apps", "powerapps", "power-automate"], &[], "Power Platform"),
    row(&["PowerShell"], &["powershell"], &["PowerShell"], "PowerShell"),
];

/// One folder from each repository behind the default scope. Aspire's is absent: it has left Learn.
const DEFAULT_GUIDES: [&str; 8] = [
    "dotnet/core",
    "aspnet/core",
    "ef",
    "dotnet/maui",
    "dotnet/desktop",
    "nuget",
    "semantic-kernel",
    "agent-framework",
];

fn prefix(path: &&str) -> String {
    if *path == ASPIRE {
        format!("{ASPIRE}/")
    } else {
        format!("{LEARN}/{path}/")
    }
}

/// A name without case or punctuation, but for the `#` that tells `C#` from `C`.
fn bare(name: &str) -> String {
    index::text::fold(name)
        .chars()
        .filter(|c| c.is_alphanumeric() || *c == '#')
        .collect()
}

impl Scope {
    /// `own_sets` has the name and base URL of each set that is not on a public site.
    pub fn named(name: Option<&str>, own_sets: &[(&str, &str)]) -> Result<Self, Failure> {
        let name = name
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .unwrap_or(".NET");
        let wanted = bare(name);
        if let Some((_, base_url)) = own_sets
            .iter()
            .find(|(own, _)| bare(own) == wanted)
            .filter(|_| Self::row(&wanted) != Some(0))
        {
            let prefixes = vec![urls::key(base_url)];
            return Ok(Self {
                name: name.into(),
                prefixes,
                guides: Vec::new(),
                filters: &[],
                hint: "",
                has_undeclared: false,
                is_default: false,
            });
        }
        let Some(number) = Self::row(&wanted) else {
            let known: Vec<_> = TABLE
                .iter()
                .map(|row| row.names[0])
                .chain(own_sets.iter().map(|(name, _)| *name))
                .collect();
            return Err(Failure::Invalid(format!(
                "Unknown scope `{name:.80}`. Use one of: {}.",
                known.join(", ")
            )));
        };
        let Row {
            names,
            paths,
            filters,
            hint,
            has_undeclared,
        } = TABLE[number];
        let (mut prefixes, is_default): (Vec<_>, _) =
            (paths.iter().map(prefix).collect(), number == 0);
        prefixes.extend(
            own_sets
                .iter()
                .filter(|_| is_default)
                .map(|(_, base_url)| urls::key(base_url)),
        );
        let guides = if is_default {
            &DEFAULT_GUIDES
        } else {
            &paths[..1]
        }
        .iter()
        .map(prefix)
        .collect();
        Ok(Self {
            name: names[0].into(),
            prefixes,
            guides,
            filters,
            hint,
            has_undeclared,
            is_default,
        })
    }

    fn row(bare_name: &str) -> Option<usize> {
        TABLE
            .iter()
            .position(|row| row.names.iter().any(|name| bare(name) == bare_name))
    }

    pub fn is_on_learn(&self) -> bool {
        !self.hint.is_empty()
    }

    /// Judges a URL once it is parsed, so that dot segments and look-alike hosts deceive nothing.
    pub fn contains(&self, url: &str) -> bool {
        let Ok(url) = url::Url::parse(url) else {
            return false;
        };
        let key = urls::key(url.as_str());
        !key.contains("/../")
            && !key.contains('\\')
            && self.prefixes.iter().any(|prefix| key.starts_with(prefix))
    }
}
