//! What a query is about, beyond its terms: which areas of the documentation, and whether .NET at all.

use super::phrases::Phrases;
use super::terms::Query;
use index::dotnet::area::Area;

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

/// The signs in a query's words of what it is about.
pub struct Intent {
    /// The [`Area::bit`] of each area that it asks for.
    pub areas: u16,
    /// It is surely about .NET.
    pub names_dotnet: bool,
    /// It has a word that the documentation writes in camel case.
    pub names_api: bool,
    /// It names a language or a product that is not part of .NET.
    pub names_another_ecosystem: bool,
}

impl Intent {
    /// Reads the signs.
    pub fn of(query: &Query) -> Self {
        let phrases = Phrases::of(&query.words);
        let mut areas = 0;
        for (area, asking) in ASKING {
            if phrases.has_any(asking) {
                areas |= area.bit();
            }
        }
        for code in &query.codes {
            areas |= Area::Diagnostics.bit() | area_of_code(code).bit();
        }
        let names_another_ecosystem = phrases.has_any(OTHER_ECOSYSTEMS);
        let quotes_a_dotnet_type = query.quotes_a_type && !names_another_ecosystem;
        let has_code = !query.codes.is_empty();
        Self {
            areas,
            names_dotnet: has_code || quotes_a_dotnet_type || phrases.has_any(DOTNET),
            names_api: query.names_api,
            names_another_ecosystem,
        }
    }
}

/// The area that a diagnostic code's page may be in, beside that of diagnostics.
fn area_of_code(code: &str) -> Area {
    if code.starts_with("bc") {
        Area::VisualBasic
    } else if code.starts_with("fs") {
        Area::FSharp
    } else {
        Area::Changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(words: &str) -> Query {
        Query {
            words: words.split(' ').map(String::from).collect(),
            ..Query::default()
        }
    }

    #[test]
    fn words_ask_for_areas() {
        let cases = [
            ("sort a list", 0),
            ("wpf binding", Area::Desktop.bit()),
            ("xaml binding", Area::Desktop.bit() | Area::Maui.bit()),
            ("deprecated members", Area::Changes.bit()),
            ("special folders", 0),
        ];
        for (words, areas) in cases {
            assert_eq!(Intent::of(&query(words)).areas, areas, "{words}");
        }
    }

    #[test]
    fn a_quoted_type_means_dotnet_unless_another_ecosystem_is_named() {
        for (words, expected) in [
            ("cannot load shop store", true),
            ("java cannot load", false),
        ] {
            let query = Query {
                quotes_a_type: true,
                ..query(words)
            };
            assert_eq!(Intent::of(&query).names_dotnet, expected, "{words}");
        }
    }
}
