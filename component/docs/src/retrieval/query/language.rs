//! Chooses the language whose code is shown, where a page gives a sample in several.

use super::phrases::Phrases;
use super::terms::Query;
use index::dotnet::LANGUAGES;
use interface::settings::Member;

struct Language {
    label: &'static str,
    phrases: &'static [&'static str],
    project_extension: &'static str,
}

/// Of those that tie, the last wins.
#[rustfmt::skip]
const CHOICES: [Language; 3] = [
    Language { label: "vb", phrases: &["visual basic ", "vb ", "vbnet "], project_extension: ".vbproj" },
    Language { label: "fsharp", phrases: &["f#", "fsharp "], project_extension: ".fsproj" },
    Language { label: "csharp", phrases: &["c#", "csharp "], project_extension: ".csproj" },
];

/// The one language that `code_languages` allows, or else the query's, or else that of most of the projects.
pub fn wanted(query: &Query, code_languages: Option<u16>, projects: &[&Member]) -> &'static str {
    if let Some(bits) = code_languages.filter(|bits| bits.is_power_of_two()) {
        return LANGUAGES[bits.trailing_zeros() as usize];
    }
    let phrases = Phrases::of(&query.words);
    let claim = |language: &&Language| {
        let is_in_it = |project: &&&Member| {
            project
                .path
                .to_lowercase()
                .ends_with(language.project_extension)
        };
        (
            phrases.has_any(language.phrases),
            projects.iter().filter(is_in_it).count(),
        )
    };
    CHOICES
        .iter()
        .max_by_key(claim)
        .map_or("csharp", |language| language.label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_query_outranks_the_projects() {
        for (words, path, expected) in [
            ("sort list", "a.cs", "csharp"),
            ("sort list", "A.VBPROJ", "vb"),
            ("f# sort list", "a.vbproj", "fsharp"),
        ] {
            let query = Query {
                words: words.split(' ').map(String::from).collect(),
                ..Query::default()
            };
            let project = Member {
                path: path.into(),
                ..Member::default()
            };
            assert_eq!(wanted(&query, None, &[&project]), expected);
        }
    }
}
