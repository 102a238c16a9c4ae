//! What a query is about, beyond its terms.

use super::Query;
use crate::version::{Family, Version};
use index::pages::Area;
use index::{regex, text};

/// Phrases that ask for an area. One that ends in a space is a whole word; the others are beginnings.
#[rustfmt::skip]
const ASKING: [(Area, &[&str]); 15] = [
    (Area::Framework, &[".net framework", "wcf ", "ado net ", "workflow"]),
    (Area::VisualBasic, &["visual basic ", "vb"]),
    (Area::FSharp, &["f#", "fsharp"]),
    (Area::Ef6, &["ef6 ", "ef 6 ", "framework 6 ", "edmx "]),
    (Area::Desktop, &["wpf ", "winforms ", "windows forms ", "xaml "]),
    (Area::Maui, &["maui ", "android ", "ios ", "xamarin ", "xaml "]),
    (Area::Aspire, &["aspire", "apphost "]),
    (Area::Agents, &["kernel ", "agent"]),
    (Area::Blazor, &["blazor "]),
    (Area::MachineLearning, &["ml ", "spark ", "machine learn"]),
    (Area::Changes, &["breaking ", "release", "what s new ", "whats new ", "new in ", "upgrad", "migrat", "obsolete ", "deprecat"]),
    (Area::Diagnostics, &["error", "warning"]),
    (Area::Specification, &["spec ", "specification ", "grammar "]),
    (Area::Architecture, &["architectur", "microservice"]),
    (Area::Hub, &["documentation ", "docs "]),
];

#[rustfmt::skip]
const DOTNET: &[&str] = &[
    ".net ", "asp.net ", "c#", "f#", "dotnet ", "csharp ", "fsharp ", "aspnet", "nuget ", "blazor ", "razor ",
    "maui ", "wpf ", "winforms ", "xaml ", "aspire ", "signalr ", "kestrel ", "linq ", "msbuild ", "ef ",
    "entity framework ", "semantic kernel ", "agent framework ", "visual basic ", "visual studio ",
];

#[rustfmt::skip]
const OTHER_ECOSYSTEMS: &[&str] = &[
    "python ", "django ", "flask ", "pandas ", "numpy ", "pytorch ", "java ", "spring boot ", "hibernate ",
    "maven ", "gradle ", "kotlin ", "scala ", "rust ", "golang ", "ruby ", "rails ", "php ", "laravel ", "perl ",
    "swift ", "swiftui ", "flutter ", "dart ", "haskell ", "elixir ", "react ", "vue ", "svelte ", "angular ",
    "node js ", "terraform ", "ansible ", "kubectl ", "helm ", "git ", "powershell ", "cmdlet ", "powerapps ",
    "power apps ", "power automate ", "power bi ", "dataverse ", "sharepoint ", "excel ", "devtools ",
    "microsoft edge ", "well architected ",
];

fn mentions(padded: &str, phrases: &[&str]) -> bool {
    padded.match_indices(' ').any(|(at, _)| {
        phrases
            .iter()
            .any(|phrase| padded[at + 1..].starts_with(phrase))
    })
}

impl Query {
    /// The bits of the areas that the query asks for.
    pub fn areas(&self) -> u16 {
        let padded = self.padded();
        let named = ASKING
            .iter()
            .filter(|(_, phrases)| mentions(&padded, phrases))
            .map(|(area, _)| *area);
        let of_codes = self.codes.iter().flat_map(|code| match &code[..2] {
            "bc" => [Area::Diagnostics, Area::VisualBasic],
            "fs" => [Area::Diagnostics, Area::FSharp],
            _ => [Area::Diagnostics, Area::Changes],
        });
        named
            .chain(of_codes)
            .fold(0, |bits, area| bits | area.bit())
    }

    pub fn names_dotnet(&self) -> bool {
        !self.codes.is_empty()
            || (self.quotes_a_type && !self.names_another_ecosystem())
            || mentions(&self.padded(), DOTNET)
    }

    pub fn names_another_ecosystem(&self) -> bool {
        mentions(&self.padded(), OTHER_ECOSYSTEMS)
    }

    /// If the query is about upgrading as such, the move that it asks about. What it leaves open is
    /// the project's version at one end and `newest` at the other.
    pub fn upgrade(&self, typed: &str, project: Option<Version>, newest: u16) -> Option<Upgrade> {
        #[rustfmt::skip]
        const ABOUT: &[&str] = &[
            "upgrad", "migrat", "break", "chang", "move", "port", "updat", "guid", "step", "app", "applic", "project",
            "solut", "version", "latest", "newest", "between", "need", "know", "list", "all", "go", "target",
            ".net", "net", "dotnet", "asp.net", "core", "ef", "entiti", "framework", "web", "api", "blazor", "mvc", "c#",
        ];
        let padded = self.padded();
        let is_subject = |term: &&String| {
            !ABOUT.contains(&term.as_str()) && !term.ends_with(|c: char| c.is_ascii_digit())
        };
        if !mentions(
            &padded,
            &[
                "upgrad",
                "migrat",
                "breaking ",
                "move ",
                "moving ",
                "port ",
                "porting ",
                "update ",
                "updating ",
            ],
        ) || super::terms_of(&self.words)
            .iter()
            .filter(is_subject)
            .count()
            > 1
            || mentions(&padded, &["ef6 "])
        {
            return None;
        }
        let numbers = regex!(r"(?:\b|net|netcoreapp)(\d\d?)(?:\.\d)?\b")
            .captures_iter(&typed.to_lowercase())
            .filter_map(|found| found[1].parse().ok())
            .filter(|major| (1..30).contains(major))
            .collect::<Vec<u16>>();
        if mentions(&padded, &[".net framework"]) {
            let is_port = numbers.iter().any(|major| *major > 4) || mentions(&padded, &["core "]);
            return is_port.then_some(Upgrade {
                from: newest,
                to: newest,
                is_ef: false,
                is_web: mentions(&padded, &["asp.net "]),
            });
        }
        let project = project
            .filter(|version| version.family == Family::Net)
            .map(|version| version.major);
        let (from, to) = match numbers[..] {
            [] if mentions(&padded, &["upgrad"]) => (project?, newest),
            [] => return None,
            [from] if !mentions(&padded, &["to "]) && mentions(&padded, &["from "]) => {
                (from, newest)
            }
            [to] => (project.filter(|from| *from < to).unwrap_or(to - 1), to),
            _ => (*numbers.iter().min()?, *numbers.iter().max()?),
        };
        let is_ef = mentions(&padded, &["ef ", "entity framework "]);
        let is_web = mentions(&padded, &["asp.net ", "aspnet", "blazor ", "web ", "mvc "]);
        (from < to).then_some(Upgrade {
            from,
            to,
            is_ef,
            is_web,
        })
    }
}

/// With no versions between its ends, it is a port from .NET Framework.
pub struct Upgrade {
    pub from: u16,
    pub to: u16,
    is_ef: bool,
    is_web: bool,
}

impl Upgrade {
    pub fn versions(&self) -> impl Iterator<Item = u16> {
        (self.from + 1..=self.to).filter(|major| *major != 4)
    }

    /// Where Learn keeps the breaking changes and migration guides of the range, most wanted first.
    pub fn paths(&self) -> Vec<String> {
        if self.from == self.to {
            let web = self.is_web.then_some("aspnet/core/migration/proper-to-2x");
            return web
                .into_iter()
                .chain(["dotnet/core/porting", "dotnet/core/compatibility/fx-core"])
                .map(Into::into)
                .collect();
        }
        let runtime = self
            .versions()
            .flat_map(|n| [format!("{n}.0"), format!("{n}"), format!("{n}.1")])
            .map(|name| format!("dotnet/core/compatibility/{name}"));
        let steps = self.versions().flat_map(|n| match n {
            3 => vec!["22-to-30".into(), "30-to-31".into()],
            5 => vec!["31-to-50".into()],
            _ => vec![format!("{}0-to-{n}0", n - 1)],
        });
        let web = steps.map(|step| format!("aspnet/core/migration/{step}"));
        match (self.is_ef, self.is_web) {
            (true, _) => self
                .versions()
                .map(|n| format!("ef/core/what-is-new/ef-core-{n}.0/breaking-changes"))
                .collect(),
            (_, true) => web.chain(runtime).collect(),
            _ => runtime.chain(web).collect(),
        }
    }
}

/// A pasted build line without its file, position, severity and project, which say nothing of the fault.
pub fn without_build_noise(typed: &str) -> &str {
    let is_code = |word: &&str| {
        word.ends_with(|c: char| c.is_ascii_digit())
            && text::is_diagnostic_code(&word.to_lowercase())
    };
    let start_of = |code: &str| code.as_ptr() as usize - typed.as_ptr() as usize;
    let is_in_line = |code: &&str| {
        typed[..start_of(code)].contains(':')
            && typed[start_of(code) + code.len()..]
                .trim_start()
                .starts_with(':')
    };
    let Some(code) = text::words(typed).filter(is_code).find(is_in_line) else {
        return typed;
    };
    let line = typed[start_of(code)..].trim_end();
    let project = line
        .rfind('[')
        .filter(|&at| line.ends_with(']') && line[at..].contains(['/', '\\', '.']));
    &line[..project.unwrap_or(line.len())]
}
