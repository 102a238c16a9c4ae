//! Rewrites Hugo's JSON front matter as the YAML that `FrontMatter` reads.
//!
//! ```text
//! {                        ---
//!   "title": "Set up"      title: 'Set up'
//! }                        ---
//! ```

use crate::generator::Generator;
use crate::markup::one_line;
use crate::site::Site;
use index::regex;
use serde_json::{Deserializer, Map, Value};
use std::borrow::Cow;

type Object = Map<String, Value>;

/// The text of the file at `path`, with YAML in place of any JSON front matter.
pub fn to_yaml<'a>(site: &Site, path: &str, text: &'a str) -> Cow<'a, str> {
    // Only the generator tells a header from a sample, which may have a `title` too.
    let is_hugo = matches!(site.generator(path), Some(Generator::Hugo));
    if site.is_on_learn || !is_hugo {
        return text.into();
    }
    let Some((object, body)) = split(text) else {
        return text.into();
    };
    format!("---\n{}---\n{body}", yaml(&object)).into()
}

/// The object that a page starts with, and the lines after it.
fn split(page: &str) -> Option<(Object, &str)> {
    let text = page.trim_start();
    if !text.starts_with('{') {
        return None;
    }
    let mut objects = Deserializer::from_str(text).into_iter::<Object>();
    let object = objects.next()?.ok()?;
    let after = &text[objects.byte_offset()..];
    let (rest_of_line, body) = after.split_once('\n').unwrap_or((after, ""));
    // With words after it, the object is part of a sentence.
    rest_of_line.trim().is_empty().then_some((object, body))
}

/// A line for each text at the top level. Titles, descriptions and URLs are all of that kind.
fn yaml(object: &Object) -> String {
    let mut lines = String::new();
    for (key, value) in object {
        if let Some(text) = value.as_str()
            && regex!(r"^\w+$").is_match(key)
        {
            let escaped = one_line(text).replace('\'', "''");
            lines += &format!("{key}: '{escaped}'\n");
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, LEARN, TEAM};
    use index::markdown::FrontMatter;

    /// Rewrites a page of a site that has the file `configuration`.
    fn rewritten(configuration: &str, base_url: &str, page: &str) -> String {
        let fixture = Fixture::new(&[(configuration, "")]);
        let site = Site::new(&fixture.folder, "", base_url);
        to_yaml(&site, "a.md", page).into_owned()
    }

    #[test]
    fn an_object_at_the_top_is_front_matter() {
        for (header, title) in [
            (
                "\n{\n  \"title\": \"A: b\",\n  \"weight\": 1\n}",
                Some("A: b"),
            ),
            (
                r#"{"title": "It's \"}\" caf\u00e9"}"#,
                Some("It's \"}\" café"),
            ),
            (r#"{"title": "A\n---\nb"}"#, Some("A --- b")),
            (r#"{"menu": {"title": "Inner"}}"#, None),
            ("{}", None),
        ] {
            let page = rewritten("hugo.toml", TEAM, &format!("{header}\nBody"));
            let (front, body) = FrontMatter::split(&page);
            assert_eq!(front.text("title").as_deref(), title, "{header}");
            assert_eq!(body, "Body", "{header}");
        }
    }

    #[test]
    fn other_braces_are_left_alone() {
        for page in [
            "{{< note >}}\nA.\n{{< /note >}}",
            "{% include a.md %}",
            "{id} is the key.",
            "{\"title\": \"A\"} is the reply.",
            "{\n  \"title\": \"Never closed\"\n\nBody",
        ] {
            assert_eq!(rewritten("hugo.toml", TEAM, page), page);
        }
    }

    #[test]
    fn without_hugo_an_object_is_a_sample() {
        let page = "{\"title\": \"Not Found\", \"status\": 404}\nBody";
        for (configuration, base_url) in [
            ("other.txt", TEAM),
            ("mkdocs.yml", TEAM),
            ("hugo.toml", LEARN),
        ] {
            assert_eq!(rewritten(configuration, base_url, page), page);
        }
    }
}
