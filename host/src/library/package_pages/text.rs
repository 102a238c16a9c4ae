//! Writes a package's pages as Markdown.

use super::nuspec::Nuspec;
use assemblies::Example;
use index::analysis::Page;
use index::dotnet::package_url;
use index::markdown::{self, FrontMatter, LineKind, Link};
use index::regex;
use indexer::one_line;
use std::collections::{BTreeMap, BTreeSet};

const MAX_SUMMARY_CHARS: usize = 300;

/// What a front page is made from.
pub struct Front<'a> {
    pub nuspec: &'a Nuspec,
    pub frameworks: BTreeSet<&'a str>,
    pub readme: Option<String>,
    pub changelog: Option<String>,
    pub skipped: &'a [String],
}

impl Front<'_> {
    pub fn page(&self) -> Page {
        let nuspec = self.nuspec;
        let title = format!("{} {}", nuspec.id, nuspec.version);
        let description = one_line(&nuspec.description);
        let mut text = format!("# {title}\n\n{description}\n\n{}", self.facts());
        let notes = [
            nuspec.release_notes.as_str(),
            self.changelog.as_deref().unwrap_or_default(),
        ];
        for (heading, body) in [
            ("Dependencies", self.dependencies()),
            ("README", nested(self.readme.as_deref().unwrap_or_default())),
            ("Release notes", notes.map(nested).join("\n\n")),
        ] {
            if !body.trim().is_empty() {
                text += &format!("\n## {heading}\n\n{}\n", body.trim());
            }
        }
        Page {
            url: package_url::front_page(&nuspec.id, &nuspec.version),
            title,
            summary: description.chars().take(MAX_SUMMARY_CHARS).collect(),
            markdown: text,
            ..Page::default()
        }
    }

    fn facts(&self) -> String {
        let nuspec = self.nuspec;
        let frameworks = Vec::from_iter(self.frameworks.iter().copied()).join(", ");
        let mut list = String::new();
        for (label, value) in [
            ("Authors", &nuspec.authors),
            ("Licence", &nuspec.licence),
            ("Frameworks", &frameworks),
            ("Site", &nuspec.project_url),
            ("Repository", &nuspec.repository.url),
            ("Not read", &self.skipped.join("; ")),
        ] {
            if !value.is_empty() {
                list += &format!("- {label}: {}\n", one_line(value));
            }
        }
        list
    }

    fn dependencies(&self) -> String {
        let mut list = String::new();
        for group in &self.nuspec.dependencies {
            let framework = match group.framework.as_str() {
                "" => "Any framework",
                named => named,
            };
            let packages = match group.packages.is_empty() {
                true => "none".into(),
                false => group.packages.join(", "),
            };
            list += &format!("- {framework}: {packages}\n");
        }
        list
    }
}

/// A document as the body of a second-level section. Its badges go, and so do links to files that only its
/// repository has.
fn nested(document: &str) -> String {
    let (_, body) = FrontMatter::split(document);
    let badge = regex!(r"\[!\[[^\]\n]*\]\([^)\n]*\)\]\([^)\n]*\)");
    let body = badge.replace_all(body, "");
    let (edits, _) = markdown::link_edits(&body, |target, _| Link {
        url: regex!("^https?://").is_match(target).then(|| target.into()),
        ..Link::default()
    });
    let tidied = markdown::tidy(&markdown::apply(&body, edits));
    let mut text = String::new();
    for line in markdown::lines(&tidied) {
        if matches!(line.kind, LineKind::Heading(_)) && line.text.starts_with('#') {
            let words = line.text.trim_start_matches('#');
            let level = line.text.len() - words.len();
            text += &"#".repeat((level + 2).min(6));
            text += words;
        } else {
            text += line.text;
        }
    }
    text
}

/// One page for each type that has examples, its members' included.
pub fn example_pages(nuspec: &Nuspec, examples: Vec<Example>) -> Vec<Page> {
    let front = package_url::front_page(&nuspec.id, &nuspec.version);
    let mut pages = BTreeMap::<String, Page>::new();
    let mut seen = BTreeSet::new();
    for example in examples {
        let (owner, name) = names_in(&example.doc_id);
        // Overloads often share one example, and `ref/` repeats `lib/`.
        if !seen.insert((owner.clone(), example.text.clone())) {
            continue;
        }
        let slug = owner
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let page = pages.entry(slug).or_insert_with_key(|slug| {
            let title = format!("{owner} examples ({} {})", nuspec.id, nuspec.version);
            Page {
                url: format!("{front}examples/{slug}"),
                markdown: format!("## {title}\n"),
                title,
                ..Page::default()
            }
        });
        page.markdown += &format!("\n### {name}\n\n{}\n\n{}\n", example.summary, example.text);
    }
    pages.into_values().collect()
}

/// The full name of the type in a documentation ID, and the short name of what the ID stands for.
fn names_in(doc_id: &str) -> (String, String) {
    let (kind, rest) = doc_id.split_once(':').unwrap_or(("T", doc_id));
    let path = rest.split('(').next().unwrap_or_default();
    let path = regex!(r"`+\d+").replace_all(path, "");
    let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    match path.rsplit_once('.').filter(|_| kind != "T") {
        Some((owner, "#ctor")) => (owner.into(), format!("new {}", last(owner))),
        Some((owner, member)) => (owner.into(), format!("{}.{member}", last(owner))),
        None => (path.to_string(), last(&path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_readme_goes_below_its_section_without_badges() {
        let readme =
            "# A\n\n[![b](https://a.example/b)](https://a.example)\n\n```sh\n# note\n```\n";
        let text = nested(readme);
        assert!(text.starts_with("### A\n"), "{text}");
        assert!(
            text.contains("\n# note\n") && !text.contains("example"),
            "{text}"
        );
    }

    #[test]
    fn an_id_gives_its_type_and_a_short_name() {
        for (doc_id, owner, name) in [
            ("T:A.Box`1", "A.Box", "Box"),
            ("M:A.Box`1.Map``1(A.B)", "A.Box", "Box.Map"),
            ("M:A.Box.#ctor", "A.Box", "new Box"),
        ] {
            assert_eq!(names_in(doc_id), (owner.into(), name.into()));
        }
    }
}
