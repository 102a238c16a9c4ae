//! Cuts the part that an include asks for out of a page.
//!
//! A part is a range of lines, the text under a heading or between two markers, or a region:
//!
//! ```text
//! <!-- #region setup -->        <!-- --8<-- [start:setup] -->
//! Run the installer.            Run the installer.
//! <!-- #endregion setup -->     <!-- --8<-- [end:setup] -->
//! ```
//!
//! The marks of source files mean nothing here: `# Region` is a heading, and `#region` is a sample's own.

use crate::directive::Part;
use crate::snippet;
use index::markdown::{self, FrontMatter, Heading};
use index::text::fold;
use pulldown_cmark::{Event, Tag};
use std::ops::Range;

/// The part without its margin; `None` if the page lacks it, or it is blank.
pub fn extract(page: &str, part: &Part) -> Option<String> {
    let page = part.markers.cut(page, is_comment)?;
    let mut lines = match part.name {
        Some(name) => region(page, name).or_else(|| section(page, name))?,
        None => page.lines().collect(),
    };
    if let Some(ranges) = part.lines {
        lines = snippet::in_ranges(&lines, ranges)?;
    }
    // Comments go when the text is normalised, but MkDocs's marks may stand anywhere.
    lines.retain(|line| mkdocs_mark(line).is_none());
    snippet::without_margin(&lines)
}

/// Whether a line is one comment of Markdown, MyST or reStructuredText. A marker may be only some of its
/// words, and the rest would show, or hide the text after it.
fn is_comment(line: &str) -> bool {
    let line = line.trim();
    if line.starts_with("<!--") {
        let end = line.split_once("-->");
        return end.is_some_and(|(_, after)| after.is_empty());
    }
    line.starts_with('%') || line.starts_with(".. ")
}

/// A line that starts or ends a region, with the region's name. That may be empty.
enum Mark<'a> {
    Start(&'a str),
    End(&'a str),
}

fn mark(line: &str) -> Option<Mark<'_>> {
    mkdocs_mark(line).or_else(|| comment_mark(line))
}

/// Reads `--8<-- [start:name]` or its end, anywhere in a line.
fn mkdocs_mark(line: &str) -> Option<Mark<'_>> {
    let (_, after) = line.split_once("--8<-- [")?;
    let (inside, _) = after.split_once(']')?;
    match inside.split_once(':')? {
        ("start", name) => Some(Mark::Start(name.trim())),
        ("end", name) => Some(Mark::End(name.trim())),
        _ => None,
    }
}

/// Reads `<!-- #region name -->` or its end. The `#` and the spaces around the words are optional.
fn comment_mark(line: &str) -> Option<Mark<'_>> {
    let comment = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    let words = comment.trim().trim_start_matches('#').trim_start();
    let (keyword, name) = words.split_once([' ', '\t']).unwrap_or((words, ""));
    match keyword.to_ascii_lowercase().as_str() {
        "region" => Some(Mark::Start(name.trim())),
        "endregion" => Some(Mark::End(name.trim())),
        _ => None,
    }
}

/// The lines inside the first region with this name; `None` if that one never ends.
fn region<'a>(page: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let mut lines = page.lines();
    lines.find(
        |line| matches!(mark(line), Some(Mark::Start(found)) if found.eq_ignore_ascii_case(name)),
    )?;
    let mut inside = Vec::new();
    let mut inner_regions = 0;
    for line in lines {
        match mark(line) {
            Some(Mark::Start(_)) => inner_regions += 1,
            Some(Mark::End(found)) if found.eq_ignore_ascii_case(name) => return Some(inside),
            Some(Mark::End(_)) if inner_regions > 0 => inner_regions -= 1,
            Some(Mark::End("")) => return Some(inside),
            _ => {}
        }
        inside.push(line);
    }
    None
}

/// A heading of either form, with `#` or underlined.
struct PlacedHeading {
    level: usize,
    anchor: String,
    /// Where it is in its page, without its last line ending.
    range: Range<usize>,
}

/// The lines under the heading with this anchor, up to the next heading that is not inside it.
fn section<'a>(page: &'a str, anchor: &str) -> Option<Vec<&'a str>> {
    // The end of front matter would be taken for an underline.
    let (_, body) = FrontMatter::split(page);
    let headings = headings(body);
    let position = position_of(&headings, anchor)?;
    let own = &headings[position];
    let later = &headings[position + 1..];
    let next = later.iter().find(|heading| heading.level <= own.level);
    let end = next.map_or(body.len(), |heading| heading.range.start);
    let text = body.get(own.range.end..end)?;
    // The first line is what is left of the heading's own.
    Some(text.lines().skip(1).collect())
}

fn headings(body: &str) -> Vec<PlacedHeading> {
    let mut headings = Vec::new();
    for (event, range) in markdown::parser(body).into_offset_iter() {
        let Event::Start(Tag::Heading { level, .. }) = event else {
            continue;
        };
        let start = range.start;
        let source = body[range].trim_end();
        let line = match source.rsplit_once('\n') {
            Some((title, _underline)) => format!("# {}", title.replace('\n', " ")),
            None => source.trim_start().to_owned(),
        };
        if let Some(heading) = Heading::parse(&line) {
            headings.push(PlacedHeading {
                level: level as usize,
                anchor: heading.anchor,
                range: start..start + source.len(),
            });
        }
    }
    headings
}

/// Which of the headings an anchor leads to.
fn position_of(headings: &[PlacedHeading], anchor: &str) -> Option<usize> {
    let nth_alike = |wanted: &str, skipped: usize| {
        let letters = folded_letters(wanted);
        let is_alike = |at: &usize| folded_letters(&headings[*at].anchor) == letters;
        (0..headings.len()).filter(is_alike).nth(skipped)
    };
    let exact = headings.iter().position(|heading| heading.anchor == anchor);
    if let Some(position) = exact.or_else(|| nth_alike(anchor, 0)) {
        return Some(position);
    }
    // The second heading with the same words has the anchor `words-1`.
    let (words, number) = anchor.rsplit_once('-')?;
    nth_alike(words, number.parse().ok()?)
}

/// What generators agree on in an anchor. They differ on punctuation and accents.
fn folded_letters(anchor: &str) -> String {
    fold(anchor).replace(|c: char| !c.is_alphanumeric(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(page: &str, name: &str) -> Option<String> {
        let part = Part {
            name: Some(name),
            ..Part::default()
        };
        extract(page, &part)
    }

    #[test]
    fn what_would_be_a_mark_in_a_source_file_is_kept() {
        let text = "# Regions\n# Region settings\n```cs\n#region A\n// <B>\n// </B>\n#endregion\n```\n\
                    ```sh\n# region to deploy to\n```";
        let part = Part {
            lines: Some("2-"),
            ..Part::default()
        };
        assert_eq!(extract(&format!("No.\n{text}"), &part).unwrap(), text);

        let page = format!("<!-- #region code -->\n{text}\n<!-- #endregion -->\nNo.");
        assert_eq!(named(&page, "code").unwrap(), text);
        assert_eq!(named(&page, "A"), None);
    }

    #[test]
    fn a_region_is_marked_in_comments_or_as_in_mkdocs() {
        for (start, end, text) in [
            ("<!-- #region r -->", "<!-- #endregion r -->", Some("A.")),
            ("<!-- region r -->", "<!-- endregion r -->", Some("A.")),
            ("<!--#region r-->", "<!--#endregion-->", Some("A.")),
            (
                "<!-- --8<-- [start:r] -->\n--8<-- [start:s]",
                "--8<-- [end:r]\n--8<-- [end:s]",
                Some("A."),
            ),
            (
                "<!-- region r -->\n<!-- region s -->",
                "<!-- endregion -->\n<!-- endregion -->",
                Some("<!-- region s -->\nA.\n<!-- endregion -->"),
            ),
            ("<!-- regional r -->", "<!-- endregion -->", None),
            ("<!-- region r -->", "", None),
        ] {
            let page = format!("No.\n{start}\nA.\n{end}\nNo.");
            assert_eq!(named(&page, "r").as_deref(), text, "{page}");
        }
    }

    #[test]
    fn an_anchor_finds_its_heading_by_letters_and_digits() {
        for (heading, anchor) in [
            ("## 1. Install", "_1-install"),
            ("## Node.js setup", "node-js-setup"),
            ("## Café", "cafe"),
            ("## Routes {#own}", "own"),
            ("Set up\n------", "set-up"),
            ("## First", "first-1"),
            ("## Fir-st", "fir-st"),
        ] {
            let page = format!("## First\nNo.\n\n{heading}\nA.\n\nNext\n----\nNo.");
            assert_eq!(named(&page, anchor).as_deref(), Some("A."), "{heading}");
        }
    }
}
