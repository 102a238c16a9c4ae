//! Tells which generator builds a folder from the files that configure it, and how that one names its pages.

use crate::folder::{self, Folder};
use index::markdown::FrontMatter;
use index::regex;
use std::collections::HashMap;

/// Of several in one folder, the first counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generator {
    Docusaurus,
    Astro,
    VitePress,
    VuePress,
    MkDocs,
    Sphinx,
    Myst,
    DocFx,
    Hugo,
    Jekyll,
    AzureWiki,
    GitHubWiki,
}

/// The generator of each folder that configures one.
#[derive(Default)]
pub struct Generators<'a>(HashMap<&'a str, Generator>);

impl<'a> Generators<'a> {
    pub fn find(folder: &'a Folder) -> Self {
        let mut found = HashMap::new();
        for path in folder.paths() {
            let parent = folder::parent(path);
            let (home, generator) = match (folder::name(parent), configured_by(folder::name(path)))
            {
                (".vitepress", _) => (folder::parent(parent), Generator::VitePress),
                (".vuepress", _) => (folder::parent(parent), Generator::VuePress),
                // Hugo's configuration may be in `config/_default`.
                ("_default", Some(Generator::Hugo)) => {
                    (folder::parent(folder::parent(parent)), Generator::Hugo)
                }
                (_, Some(generator)) => (parent, generator),
                (_, None) => continue,
            };
            let known = found.entry(home).or_insert(generator);
            *known = generator.min(*known);
        }
        Self(found)
    }

    /// The nearest generator above a file. A wiki's signs are weak, so it counts only if there is no other.
    pub fn of(&self, path: &str) -> Option<Generator> {
        let above = folder::ancestors(path).filter_map(|home| self.0.get(home).copied());
        above.min_by_key(|generator| generator.is_wiki())
    }
}

fn configured_by(file_name: &str) -> Option<Generator> {
    Some(match file_name {
        "mkdocs.yml" | "mkdocs.yaml" => Generator::MkDocs,
        "conf.py" => Generator::Sphinx,
        "myst.yml" => Generator::Myst,
        "docfx.json" => Generator::DocFx,
        "hugo.toml" | "hugo.yaml" | "hugo.yml" | "hugo.json" | "config.toml" => Generator::Hugo,
        "_config.yml" => Generator::Jekyll,
        ".order" => Generator::AzureWiki,
        "home.md" | "_sidebar.md" | "_footer.md" => Generator::GitHubWiki,
        _ if file_name.starts_with("docusaurus.config.") => Generator::Docusaurus,
        _ if file_name.starts_with("astro.config.") => Generator::Astro,
        _ => return None,
    })
}

impl Generator {
    pub fn is_wiki(self) -> bool {
        matches!(self, Self::AzureWiki | Self::GitHubWiki)
    }

    /// Whether it publishes `a.md` as the folder `a/`, which a link's `../` then starts from.
    pub fn publishes_folders(self) -> bool {
        matches!(self, Self::Astro | Self::Hugo | Self::MkDocs)
    }

    /// Whether a file or folder that starts with `_` holds parts of other pages.
    pub fn hides_underscores(self) -> bool {
        matches!(self, Self::Astro | Self::Docusaurus)
    }

    /// Where it publishes a page. `route` is the file's path in the content folder, without its extension.
    pub fn route(self, route: &str, front: &FrontMatter) -> String {
        let mut route = route.to_owned();
        if self == Self::Docusaurus {
            route = without_ordering_prefixes(&route);
        }
        let name = folder::name(&route);
        let parent = &route[..route.len() - name.len()];
        // A value with a colon is a pattern, or another site's address.
        let own = |key: &str| front.text(key).filter(|value| !value.contains(':'));
        let beside = |name: String| {
            if name.starts_with('/') {
                name
            } else {
                format!("{parent}{name}")
            }
        };
        let chosen = match self {
            Self::Docusaurus => own("slug")
                .or(own("id").filter(|_| !name.is_empty()))
                .map(beside),
            Self::Astro => own("slug"),
            Self::Hugo => own("url").or(own("slug").map(beside)),
            Self::Jekyll | Self::VuePress => own("permalink"),
            _ => None,
        };
        let has_readme_as_index = matches!(self, Self::Docusaurus | Self::MkDocs | Self::VuePress);
        match chosen {
            Some(chosen) => chosen.trim_start_matches('/').into(),
            None if has_readme_as_index && name.eq_ignore_ascii_case("readme") => parent.into(),
            None if self == Self::Sphinx && !name.is_empty() => format!("{route}.html"),
            None => route.clone(),
        }
    }
}

/// A path without the numbers that only order it, as in `01-basics/02-setup`. A version such as `5-0` stays.
pub fn without_ordering_prefixes(path: &str) -> String {
    let prefix = regex!(r"(^|/)\d+ ?[-_.]+ ?([^\d/_.-])");
    prefix.replace_all(path, "${1}${2}").into_owned()
}

#[cfg(test)]
mod tests {
    use super::Generator::*;
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn the_nearest_generator_outranks_a_wiki() {
        let files = ["_config.yml", "a/.vitepress/config.ts", "a/b/Home.md"];
        let fixture = Fixture::new(&files.map(|path| (path, "")));
        let generators = Generators::find(&fixture.folder);
        assert_eq!(generators.of("a/b/c.md"), Some(VitePress));
        assert_eq!(generators.of("c.md"), Some(Jekyll));
    }

    #[test]
    fn hugo_is_found_by_each_form_of_its_configuration() {
        for path in ["site/hugo.json", "site/config/_default/hugo.toml"] {
            let fixture = Fixture::new(&[(path, "")]);
            let generators = Generators::find(&fixture.folder);
            assert_eq!(generators.of("site/content/a.md"), Some(Hugo), "{path}");
            assert_eq!(generators.of("a.md"), None, "{path}");
        }
    }

    #[test]
    fn each_generator_has_its_own_routes() {
        for (generator, route, header, published) in [
            (Docusaurus, "01-a/02-b", "", "a/b"),
            (Docusaurus, "changes/5-0", "", "changes/5-0"),
            (Docusaurus, "a/b", "id: c", "a/c"),
            (Docusaurus, "a/b", "slug: /c", "c"),
            (Hugo, "a/b", "slug: c", "a/c"),
            (Jekyll, "a", "permalink: /b/", "b/"),
            (Jekyll, "a", "permalink: /:title/", "a"),
            (MkDocs, "01-a/README", "", "01-a/"),
            (Sphinx, "a", "", "a.html"),
        ] {
            let page = format!("---\n{header}\n---\n");
            assert_eq!(
                generator.route(route, &FrontMatter::split(&page).0),
                published
            );
        }
    }
}
