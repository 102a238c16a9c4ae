//! Parses the directives that DocFX adds to Markdown. There are two syntaxes:
//!
//! ```text
//! [!INCLUDE [note](../includes/note.md)]
//! [!code-csharp[](Program.cs?name=Main)]
//!
//! :::code language="csharp" source="Program.cs" id="Main":::
//! :::image source="flow.png" alt-text="The flow of a request":::
//! ```

use crate::snippet::{Markers, Selection};
use index::regex;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::collections::HashMap;

/// No more than this is searched for a directive's end, so that an unclosed one costs little.
const MAX_LENGTH: usize = 2000;

#[derive(Debug, PartialEq)]
pub enum Directive<'a> {
    Include { file: &'a str, part: Part<'a> },
    Code(CodeSample<'a>),
    Image { file: &'a str, alt: Option<&'a str> },
}

/// How much of a page an include takes. DocFX's takes all, so only those rewritten from another generator's
/// have a `?name=`, a `?range=`, an `?after=` or a `?before=`.
#[derive(Debug, Default, PartialEq)]
pub struct Part<'a> {
    /// The name of a region, or the anchor of a heading.
    pub name: Option<&'a str>,
    /// Ranges of lines, which count from the named part's start if there is one.
    pub lines: Option<&'a str>,
    pub markers: Markers,
}

/// A request for part of a source file.
#[derive(Debug, PartialEq)]
pub struct CodeSample<'a> {
    pub file: &'a str,
    pub language: Option<&'a str>,
    pub selection: Selection<'a>,
    /// The selection is made from what lies between these.
    pub markers: Markers,
}

/// A directive, and how many bytes of the page it takes up.
pub struct Parsed<'a> {
    pub directive: Directive<'a>,
    pub length: usize,
}

/// Every offset at which a directive may start, in order.
pub fn possible_starts(body: &str) -> Vec<usize> {
    let openings = body.match_indices("[!").chain(body.match_indices(":::"));
    let mut starts: Vec<_> = openings.map(|(at, _)| at).collect();
    starts.sort_unstable();
    starts
}

/// The directive that `text` starts with.
pub fn parse(text: &str) -> Option<Parsed<'_>> {
    let text = &text[..text.floor_char_boundary(MAX_LENGTH)];
    parse_brackets(text).or_else(|| parse_colons(text))
}

fn parse_brackets(text: &str) -> Option<Parsed<'_>> {
    let pattern = regex!(
        r#"^(?i)\[!(?<kind>include|code)(?:-(?<language>[^\[\s]*))?\s*\[[^\n]*?\]\s*\(\s*<?(?<target>[^\n"]*?)>?\s*(?:"[^\n]*?")?\)(?:\s?\]|(?m:\s*$))"#
    );
    let parts = pattern.captures(text)?;
    let target = parts.name("target")?.as_str();
    let (file, options) = target.split_once(['?', '#']).unwrap_or((target, ""));
    let directive = if parts["kind"].eq_ignore_ascii_case("include") {
        let options: Vec<&str> = options.split('&').collect();
        let part = Part {
            name: option_value(&options, "name"),
            lines: option_value(&options, "range"),
            markers: markers(
                option_value(&options, "after"),
                option_value(&options, "before"),
            ),
        };
        Directive::Include { file, part }
    } else {
        Directive::Code(CodeSample {
            file,
            language: parts.name("language").map(|language| language.as_str()),
            selection: selection_in_query(options),
            markers: Markers::default(),
        })
    };
    Some(Parsed {
        directive,
        length: parts[0].trim_end().len(),
    })
}

/// Reads what follows a file's name: `name=Main`, `range=1-5`, `start=1&end=5`, `Main` or `L1-L5`.
fn selection_in_query(options: &str) -> Selection<'_> {
    let options: Vec<&str> = options.split(['&', '#', '?']).collect();
    if let Some(name) = option_value(&options, "name") {
        return Selection::Named(name);
    }
    let is_bare = |option: &&str| !option.is_empty() && !option.contains('=');
    let bare = options.iter().copied().find(is_bare);
    if let Some(name) = bare
        && !regex!(r"^L\d+(-L?\d*)?$").is_match(name)
    {
        return Selection::Named(name);
    }
    if let Some(ranges) = option_value(&options, "range").or(bare) {
        return Selection::Lines(ranges.into());
    }
    if let Some(start) = option_value(&options, "start") {
        let end = option_value(&options, "end").unwrap_or_default();
        return Selection::Lines(format!("{start}-{end}"));
    }
    Selection::Whole
}

fn option_value<'a>(options: &[&'a str], wanted: &str) -> Option<&'a str> {
    for &option in options {
        if let Some((key, value)) = option.split_once('=')
            && key.eq_ignore_ascii_case(wanted)
        {
            return Some(value);
        }
    }
    None
}

/// Markers may hold any character, so a directive has them percent-encoded.
fn markers(after: Option<&str>, before: Option<&str>) -> Markers {
    let decode = |value: Option<&str>| {
        let decoded = percent_decode_str(value.unwrap_or_default());
        decoded.decode_utf8_lossy().into_owned()
    };
    Markers {
        after: decode(after),
        before: decode(before),
    }
}

fn parse_colons(text: &str) -> Option<Parsed<'_>> {
    let pattern = regex!(
        r#"^:::\s*(?<kind>code|image)\s(?<attributes>(?:[^\n"]|"[^"\n]*")*?)(?::::|(?m:$))"#
    );
    let parts = pattern.captures(text)?;
    let attributes = attributes(parts.name("attributes")?.as_str());
    let get = |name: &str| attributes.get(name).copied();
    let file = get("source").unwrap_or_default();
    let directive = if &parts["kind"] == "image" {
        Directive::Image {
            file,
            alt: get("alt-text"),
        }
    } else {
        let selection = match (get("id"), get("range")) {
            (Some(name), _) => Selection::Named(name),
            (None, Some(ranges)) => Selection::Lines(ranges.into()),
            (None, None) => Selection::Whole,
        };
        Directive::Code(CodeSample {
            file,
            language: get("language"),
            selection,
            markers: markers(get("after"), get("before")),
        })
    };
    Some(Parsed {
        directive,
        length: parts[0].len(),
    })
}

/// Reads pairs such as `id="Main"`, with either kind of quote.
pub fn attributes(text: &str) -> HashMap<&str, &str> {
    let pattern = regex!(r#"(?<name>[\w-]+)\s*=\s*(?:"(?<double>[^"]*)"|'(?<single>[^']*)')"#);
    let mut attributes = HashMap::new();
    for parts in pattern.captures_iter(text) {
        if let Some(name) = parts.name("name")
            && let Some(value) = parts.name("double").or(parts.name("single"))
        {
            attributes.insert(name.as_str(), value.as_str());
        }
    }
    attributes
}

/// `:::no-loc text="x":::` only keeps translators off `x`, and occurs even inside code and links.
pub fn without_no_loc(body: &str) -> Cow<'_, str> {
    if !body.contains(":::no-loc") {
        return body.into();
    }
    regex!(r#":::no-loc(?: text="(.*?)"|\((.*?)\))\s*:::?"#).replace_all(body, "$1$2")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_is_read_however_it_is_spaced() {
        for text in [
            "[!INCLUDE [note](a.md)]",
            "[!include[](a.md#part)]",
            r#"[!INCLUDE [](<a.md> "A title") ]"#,
            "[!INCLUDE [unclosed](a.md)",
        ] {
            let page = format!("{text}\nMore.");
            let parsed = parse(&page).unwrap();
            let whole = Directive::Include {
                file: "a.md",
                part: Part::default(),
            };
            assert_eq!(parsed.directive, whole);
            assert_eq!(parsed.length, text.len(), "{text}");
        }
    }

    #[test]
    fn a_code_sample_selects_a_name_some_lines_or_the_whole_file() {
        let lines = |ranges: &str| Selection::Lines(ranges.into());
        for (text, selection) in [
            ("[!code-cs[](A.cs)]", Selection::Whole),
            ("[!code-cs[](A.cs?highlight=2)]", Selection::Whole),
            ("[!code-cs[](A.cs#Main)]", Selection::Named("Main")),
            (
                "[!code-cs[](A.cs?range=1-2&Name=Main)]",
                Selection::Named("Main"),
            ),
            ("[!code-cs[](A.cs#L2-L4)]", lines("L2-L4")),
            ("[!code-cs[](A.cs?start=2&end=4)]", lines("2-4")),
            (
                r#":::code language="cs" source="A.cs" id='Main':::"#,
                Selection::Named("Main"),
            ),
            (
                r#"::: code language="cs" source="A.cs" range="3-""#,
                lines("3-"),
            ),
        ] {
            let sample = CodeSample {
                file: "A.cs",
                language: Some("cs"),
                selection,
                markers: Markers::default(),
            };
            assert_eq!(
                parse(text).unwrap().directive,
                Directive::Code(sample),
                "{text}"
            );
        }
    }

    #[test]
    fn other_markup_is_not_a_directive() {
        for text in [
            "[!NOTE]",
            "[![badge](a.svg)](b)",
            "::: moniker-end",
            ":::image-end:::",
        ] {
            assert!(parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn no_loc_leaves_its_text() {
        assert_eq!(
            without_no_loc(r#":::no-loc text="A"::: :::no-loc(B):::"#),
            "A B"
        );
    }
}
