//! Leaves out the pages that repeat another in a site with versions or translations side by side.
//!
//! A path only raises the question, since `it/` may be a department and `2.0/` may hold release notes.
//! The two texts decide it.
//!
//! ```text
//! v1/setup.md   v2/setup.md                  the newer stays, if they say much the same
//! setup.md      fr/setup.md   setup.fr.md    the English one stays
//! ```

use crate::source::Document;
use crate::summary::{SkipReason, Summary};
use index::markdown;
use index::regex;
use std::collections::{BTreeMap, HashSet};

/// The share of a page's words that another must have for the two to be copies.
const MIN_SHARED_WORDS: f32 = 0.6;
/// The share of letters from other scripts above which a page is not written in the Latin one.
const MIN_OTHER_SCRIPT: f32 = 0.1;
const FIRST_GREEK_LETTER: char = '\u{370}';
/// Words that are frequent in English, and rare in other languages.
const ENGLISH_WORDS: [&str; 8] = ["and", "are", "that", "the", "this", "with", "you", "your"];
#[rustfmt::skip]
const LANGUAGES: [&str; 33] = [
    "ar", "bg", "cn", "cs", "da", "de", "el", "en", "es", "fa", "fi", "fr", "he", "hi", "hu", "id", "it", "ja",
    "ko", "nb", "nl", "no", "pl", "pt", "ro", "ru", "sk", "sv", "th", "tr", "uk", "vi", "zh",
];

/// Versions in the order in which they are preferred, the best last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Version {
    Unreleased,
    Numbered(Vec<u32>),
    Current,
}

/// What a page's path says of its version and language.
struct Edition {
    /// The path without either, which the editions of one page share.
    page: String,
    version: Version,
    is_translated: bool,
    /// The folder or the file ending that sets this edition apart, for the user.
    label: String,
}

/// A translation into another script is kept if `keeps_other_scripts`. It shares few words with its original,
/// and a question in its language would find nothing without it.
pub fn remove(
    documents: Vec<Document>,
    keeps_other_scripts: bool,
    summary: &mut Summary,
) -> Vec<Document> {
    let mut groups = BTreeMap::<String, Vec<(Edition, Document)>>::new();
    for document in documents {
        let edition = edition(&document.path);
        groups
            .entry(edition.page.clone())
            .or_default()
            .push((edition, document));
    }

    let mut kept = Vec::new();
    let mut left_out = BTreeMap::<(String, SkipReason), u32>::new();
    for mut group in groups.into_values() {
        group.sort_by(|(a, _), (b, _)| {
            a.is_translated
                .cmp(&b.is_translated)
                .then(b.version.cmp(&a.version))
        });
        let mut group = group.into_iter();
        let Some((best_edition, best)) = group.next() else {
            continue;
        };
        for (edition, document) in group {
            let is_current = edition.version >= best_edition.version;
            let reason = if edition.is_translated && !best_edition.is_translated {
                let is_wanted = keeps_other_scripts && is_current && is_in_other_script(&document);
                (!is_wanted && translates(&document, &best)).then_some(SkipReason::Translation)
            } else {
                let is_same = document.page.title == best.page.title && repeats(&document, &best);
                (!is_current && is_same).then_some(SkipReason::OtherVersion)
            };
            match reason {
                Some(reason) => {
                    summary.count(reason);
                    *left_out.entry((edition.label, reason)).or_default() += 1;
                }
                None => kept.push(document),
            }
        }
        kept.push(best);
    }
    for ((label, reason), count) in left_out {
        let message = format!("{label}: {count} {reason}, so that results hold no copies");
        summary.skipped.push(message);
    }
    kept
}

fn edition(path: &str) -> Edition {
    let mut edition = Edition {
        page: String::new(),
        version: Version::Current,
        is_translated: false,
        label: String::new(),
    };
    let mut folders: Vec<&str> = path.split('/').collect();
    let file_name = folders.pop().unwrap_or_default();
    let mut end = 0;
    for name in folders {
        end += name.len() + 1;
        if let Some(version) = version(name) {
            edition.version = version;
        } else if is_language(name) {
            edition.is_translated = !name.starts_with("en");
        } else {
            // Docusaurus keeps other editions beside `docs`, in folders with these names.
            let is_docs = matches!(
                name,
                "docs" | "versioned_docs" | "i18n" | "docusaurus-plugin-content-docs"
            );
            if !is_docs {
                edition.page += &format!("{name}/");
            }
            continue;
        }
        edition.label = path[..end].into();
    }
    let mut stem = file_name
        .rsplit_once('.')
        .map_or(file_name, |(stem, _)| stem);
    if let Some((bare, language)) = stem
        .rsplit_once('.')
        .filter(|(_, ending)| is_language(ending))
    {
        edition.is_translated = !language.starts_with("en");
        edition.label = format!("*{}", &file_name[bare.len()..]);
        stem = bare;
    }
    edition.page += stem;
    edition
}

fn version(name: &str) -> Option<Version> {
    match name {
        "current" | "latest" | "stable" => Some(Version::Current),
        "dev" | "main" | "master" | "next" | "nightly" | "preview" => Some(Version::Unreleased),
        _ if regex!(r"^(?:(?:v|version-?)\d+|\d+\.[\dx]+)(?:\.[\dx]+)*$").is_match(name) => {
            let numbers = name.split(|c: char| !c.is_ascii_digit());
            Some(Version::Numbered(
                numbers.filter_map(|number| number.parse().ok()).collect(),
            ))
        }
        _ => None,
    }
}

/// Whether a name is a code such as `fr`, `pt-br` or `zh-hans`.
fn is_language(name: &str) -> bool {
    let (language, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
    LANGUAGES.contains(&language)
        && (matches!(region.len(), 0 | 2) || matches!(region, "hans" | "hant"))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn share(part: usize, whole: usize) -> f32 {
    part as f32 / whole.max(1) as f32
}

fn repeats(copy: &Document, original: &Document) -> bool {
    let own: HashSet<&str> = words(&copy.page.markdown).collect();
    let other: HashSet<&str> = words(&original.page.markdown).collect();
    share(own.intersection(&other).count(), own.len()) >= MIN_SHARED_WORDS
}

/// A site shows the English text where it has no translation yet, so a plain copy counts too.
fn translates(copy: &Document, original: &Document) -> bool {
    english_share(copy) < english_share(original) / 2.0 || repeats(copy, original)
}

/// A page's text without its code, which a translation keeps.
fn prose(document: &Document) -> String {
    let lines = markdown::lines(&document.page.markdown);
    lines
        .iter()
        .filter(|line| !line.is_code())
        .map(|line| line.text)
        .collect()
}

fn english_share(document: &Document) -> f32 {
    let prose = prose(document).to_lowercase();
    let english = words(&prose).filter(|word| ENGLISH_WORDS.contains(word));
    share(english.count(), words(&prose).count())
}

fn is_in_other_script(document: &Document) -> bool {
    let mut letters: Vec<char> = prose(document)
        .chars()
        .filter(|c| c.is_alphabetic())
        .collect();
    let all = letters.len();
    letters.retain(|letter| *letter >= FIRST_GREEK_LETTER);
    share(letters.len(), all) >= MIN_OTHER_SCRIPT
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENGLISH: &str = "Install the tool and run it.";

    /// The paths that are kept, in order and between spaces.
    fn kept(pages: &[(&str, &str)]) -> String {
        let mut documents = Vec::new();
        for (path, text) in pages {
            let mut document = Document::default();
            document.path.push_str(path);
            document.page.markdown.push_str(text);
            documents.push(document);
        }
        let kept = remove(documents, true, &mut Summary::default());
        let mut paths: Vec<String> = kept.into_iter().map(|document| document.path).collect();
        paths.sort();
        paths.join(" ")
    }

    #[test]
    fn the_newest_release_of_a_page_stays() {
        for (paths, best) in [
            (["v9/a.md", "v10/a.md", "next/a.md"], "v10/a.md"),
            (["1.x/a.md", "latest/a.md", "2.0/a.md"], "latest/a.md"),
            (
                ["docs/a.md", "versioned_docs/version-1.0/a.md", "v1/a.md"],
                "docs/a.md",
            ),
        ] {
            assert_eq!(kept(&paths.map(|path| (path, ENGLISH))), best);
        }
    }

    #[test]
    fn a_translation_stays_only_in_another_script() {
        let pages = [
            ("en/a.md", ENGLISH),
            ("fr/a.md", "Installez cet outil."),
            ("a.de.md", "Installieren Sie das Werkzeug."),
            ("ja/a.md", ENGLISH),
            ("zh/a.md", "安装并运行该工具。"),
            ("fr/b.md", "Sans original."),
        ];
        assert_eq!(kept(&pages), "en/a.md fr/b.md zh/a.md");
    }

    #[test]
    fn other_pages_of_one_name_all_stay() {
        let pages = [
            ("1.0/notes.md", "First release."),
            ("2.0/notes.md", "Adds retries."),
            ("a.md", ENGLISH),
            ("it/a.md", "Ask the desk for your laptop."),
        ];
        assert_eq!(kept(&pages), "1.0/notes.md 2.0/notes.md a.md it/a.md");
    }
}
