//! Reads what an `<inheritdoc/>` selects.
//!
//! Its `path` is XPath, of which authors use little. Each alternative is read as far as the element of the
//! comment that it names. One that names none selects nothing, since a guess could add a false exception.
//!
//! ```text
//! /summary|/param[@name='x']/node()    the summary, and the parameter x
//! /*[not(self::exception)]             all but the exceptions
//! ```

use index::dotnet::doc_id;
use index::format::api::{Inherit, Part};
use index::regex;
use roxmltree::Node;

/// The elements that a path can leave out, with one name for each [`Part`].
const ELEMENTS: [&str; 6] = [
    "summary",
    "param",
    "returns",
    "exception",
    "remarks",
    "example",
];

/// What an `<inheritdoc/>` takes, given that it stands at byte `at` of the part `into`.
pub fn read(element: Node, into: &Part, at: usize) -> Vec<Inherit> {
    let path = element.attribute("path").or(element.attribute("select"));
    let inherit = |from| Inherit {
        cref: element.attribute("cref").unwrap_or_default().into(),
        from,
        into: into.clone(),
        at: at as u32,
    };
    let parts = selected(path.unwrap_or_default(), into);
    parts.into_iter().map(inherit).collect()
}

/// The part that an element of a comment belongs to. `key` is its `name` or its `cref`.
pub fn part_of(element: &str, key: &str) -> Option<Part> {
    Some(match element {
        "summary" => Part::Summary,
        "param" | "typeparam" => Part::Parameter(key.into()),
        "returns" | "value" => Part::Returns,
        "exception" => Part::Exception(doc_id::display(key, 1)),
        "remarks" => Part::Remarks,
        "example" => Part::Examples,
        _ => return None,
    })
}

fn selected(path: &str, into: &Part) -> Vec<Part> {
    if path.contains("not(") {
        let is_left_out = |element: &str| path.contains(&format!("self::{element}"));
        if !ELEMENTS.into_iter().any(is_left_out) {
            return Vec::new();
        }
        let kept = ELEMENTS.into_iter().filter(|element| !is_left_out(element));
        return kept.filter_map(|element| part_of(element, "")).collect();
    }
    let alternatives = path.split('|');
    alternatives
        .filter_map(|one| first_step(one, into))
        .collect()
}

fn first_step(path: &str, into: &Part) -> Option<Part> {
    let path = path.trim().trim_start_matches(['/', '.']);
    if matches!(path, "" | "*" | "node()") {
        return Some(into.clone());
    }
    let step = regex!(r#"^([a-z]+)(?:\[\s*@[a-z]+\s*=\s*['"]([^'"]*)['"]\s*\])?(?:/|$)"#);
    let found = step.captures(path)?;
    let key = found.get(2).map_or("", |key| key.as_str());
    part_of(found.get(1)?.as_str(), key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_selects_parts_of_a_comment() {
        let parameter = |name: &str| Part::Parameter(name.into());
        for (path, parts) in [
            ("", vec![Part::All]),
            ("/*", vec![Part::All]),
            ("/param", vec![parameter("")]),
            ("/param[@name='x']/node()", vec![parameter("x")]),
            ("//summary | /value", vec![Part::Summary, Part::Returns]),
            (
                "/exception[@cref='T:A.Oops']",
                vec![Part::Exception("Oops".into())],
            ),
            ("/seealso", vec![]),
            ("/exception[2]", vec![]),
            ("/exception[not(@cref='T:A.Oops')]", vec![]),
            (
                "/*[not(self::exception or self::param or self::example)]",
                vec![Part::Summary, Part::Returns, Part::Remarks],
            ),
        ] {
            assert_eq!(selected(path, &Part::All), parts, "{path}");
        }
        assert_eq!(selected("", &Part::Remarks), [Part::Remarks]);
    }
}
