//! Cuts the part that a page asks for out of a source file.
//!
//! A part is a range of lines, or has a name from a region or from a pair of tags in comments:
//!
//! ```text
//! #region Setup          // <Setup>
//! var list = new();      var list = new();
//! #endregion             // </Setup>
//! ```

use index::regex;
use std::collections::HashSet;
use std::ops::Range;

/// Ranges may overlap, so this bounds how many times a file can be repeated.
const MAX_RANGES: usize = 100;
/// What DocFX lets a page leave out of a tag's name: `#3` names the tag `Snippet3`.
const NAME_PREFIX: &str = "snippet";

/// Which part of a file is wanted.
#[derive(Debug, PartialEq)]
pub enum Selection<'a> {
    Whole,
    /// The region or the tag of this name.
    Named(&'a str),
    /// Ranges of lines, such as `1-5,9,20-`.
    Lines(String),
}

/// The texts that a part of a file lies between. An empty one stands for the file's start or end.
#[derive(Debug, Default, PartialEq)]
pub struct Markers {
    pub after: String,
    pub before: String,
}

impl Markers {
    /// The text between them; `None` if one is missing. `drops_line` tells whether the rest of a marker's
    /// line is left out with it.
    pub fn cut<'a>(&self, mut text: &'a str, drops_line: fn(&str) -> bool) -> Option<&'a str> {
        if !self.after.is_empty() {
            let marker = find_marker(text, &self.after, drops_line)?;
            text = &text[marker.end..];
        }
        if !self.before.is_empty() {
            let marker = find_marker(text, &self.before, drops_line)?;
            text = &text[..marker.start];
        }
        Some(text)
    }
}

fn find_marker(text: &str, marker: &str, drops_line: fn(&str) -> bool) -> Option<Range<usize>> {
    // Quotes around an option's value are part of it in reStructuredText, but not in MyST.
    let spellings = [marker, marker.trim_matches(['"', '\''])];
    let (start, found) = spellings
        .into_iter()
        .filter(|spelling| !spelling.is_empty())
        .find_map(|spelling| text.match_indices(spelling).next())?;
    let end = start + found.len();
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
    if drops_line(&text[line_start..line_end]) {
        return Some(line_start..line_end);
    }
    Some(start..end)
}

/// The selected code without its margin; `None` if the file lacks it, or it is blank.
pub fn extract(source: &str, selection: &Selection) -> Option<String> {
    let lines: Vec<&str> = source.lines().collect();
    let mut chosen = match selection {
        Selection::Whole => lines.clone(),
        Selection::Named(name) => named(&lines, name)?.to_vec(),
        Selection::Lines(ranges) => in_ranges(&lines, ranges)?,
    };
    // Marks of other snippets are for the docs build, not for readers.
    let closed_tags = closed_tags(&lines);
    chosen.retain(|line| !is_snippet_mark(line, &closed_tags));
    without_margin(&chosen)
}

/// A line that starts or ends a named part.
enum Mark<'a> {
    Region(&'a str),
    EndRegion,
    Tag(&'a str),
    EndTag(&'a str),
}

fn mark(line: &str) -> Option<Mark<'_>> {
    let line = line.trim();
    region_mark(line)
        .or_else(|| tag_mark(line))
        .or_else(|| commented_mark(line))
}

/// Reads `#region Name` as C# writes it, or `#Region "Name"` as Visual Basic does, or the end of one.
fn region_mark(line: &str) -> Option<Mark<'_>> {
    let directive = line.strip_prefix('#')?.trim_start();
    if let Some(name) = after_word(directive, "region") {
        return Some(Mark::Region(name.trim().trim_matches('"')));
    }
    let is_end = after_word(directive, "endregion").is_some()
        || after_word(directive, "end region").is_some();
    is_end.then_some(Mark::EndRegion)
}

/// Reads VitePress's `// #region Name` and MkDocs's `// --8<-- [start:Name]`, or the end of either.
fn commented_mark(line: &str) -> Option<Mark<'_>> {
    if let Some((_, section)) = line.split_once("--8<-- [") {
        let (side, name) = section.split_once(']')?.0.split_once(':')?;
        return Some(if side == "start" {
            Mark::Tag(name)
        } else {
            Mark::EndTag(name)
        });
    }
    let comment = line.strip_prefix("// ").or(line.strip_prefix("<!-- "))?;
    region_mark(comment.trim_end_matches("-->"))
}

/// The rest of a text that starts with `word` in any case.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// Reads `<Name>` or `</Name>`, alone in a comment of any language that samples are written in.
fn tag_mark(line: &str) -> Option<Mark<'_>> {
    // This spares nearly every line the regular expression.
    if !line.starts_with(['/', '\'', '#', '<', '-', '@', '(']) || !line.contains('>') {
        return None;
    }
    let pattern = regex!(
        r"^(?://|'|#|--|<!--|@\*|/\*|\(\*)\s*<(?<slash>/?)\s*(?<name>[\w.-]+)\s*>\s*(?:-->|\*@|\*/|\*\))?$"
    );
    let tag = pattern.captures(line)?;
    let name = tag.name("name")?.as_str();
    if tag["slash"].is_empty() {
        Some(Mark::Tag(name))
    } else {
        Some(Mark::EndTag(name))
    }
}

/// The names, in lower case, of the tags that have an end.
fn closed_tags(lines: &[&str]) -> HashSet<String> {
    let mut names = HashSet::new();
    for line in lines {
        if let Some(Mark::EndTag(name)) = mark(line) {
            names.insert(name.to_lowercase());
        }
    }
    names
}

fn is_snippet_mark(line: &str, closed_tags: &HashSet<String>) -> bool {
    match mark(line) {
        None => false,
        // A tag that never ends is likelier an ordinary comment.
        Some(Mark::Tag(name)) => {
            let name = name.to_lowercase();
            name.starts_with(NAME_PREFIX) || closed_tags.contains(&name)
        }
        Some(_) => true,
    }
}

fn named<'a, 'b>(lines: &'a [&'b str], name: &str) -> Option<&'a [&'b str]> {
    between_marks(lines, name).or_else(|| between_marks(lines, &format!("{NAME_PREFIX}{name}")))
}

/// The lines inside the first region or tag with this name; `None` if that one never ends.
fn between_marks<'a, 'b>(lines: &'a [&'b str], name: &str) -> Option<&'a [&'b str]> {
    for (number, line) in lines.iter().enumerate() {
        let rest = &lines[number + 1..];
        let length = match mark(line) {
            Some(Mark::Region(found)) if found.eq_ignore_ascii_case(name) => region_length(rest)?,
            Some(Mark::Tag(found)) if found.eq_ignore_ascii_case(name) => tag_length(rest, name)?,
            _ => continue,
        };
        return Some(&rest[..length]);
    }
    None
}

/// How many lines come before the end of the open region. Regions nest, and their ends have no names.
fn region_length(lines: &[&str]) -> Option<usize> {
    let mut inner_regions = 0;
    for (number, line) in lines.iter().enumerate() {
        match mark(line) {
            Some(Mark::Region(_)) => inner_regions += 1,
            Some(Mark::EndRegion) if inner_regions == 0 => return Some(number),
            Some(Mark::EndRegion) => inner_regions -= 1,
            _ => {}
        }
    }
    None
}

/// How many lines come before the end of the tag with this name.
fn tag_length(lines: &[&str], name: &str) -> Option<usize> {
    lines.iter().position(
        |line| matches!(mark(line), Some(Mark::EndTag(found)) if found.eq_ignore_ascii_case(name)),
    )
}

/// The lines of each range, counted from 1; `None` if a bound is not a number.
pub fn in_ranges<'a>(lines: &[&'a str], ranges: &str) -> Option<Vec<&'a str>> {
    let ranges = ranges.replace(['L', 'l', ' '], "");
    let ranges = ranges.split(',').filter(|range| !range.is_empty());
    let mut chosen = Vec::new();
    for range in ranges.take(MAX_RANGES) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let start = bound(first, 1)?.saturating_sub(1);
        let end = bound(last, lines.len())?.min(lines.len());
        chosen.extend_from_slice(lines.get(start..end).unwrap_or_default());
    }
    Some(chosen)
}

fn bound(text: &str, if_open: usize) -> Option<usize> {
    if text.is_empty() {
        return Some(if_open);
    }
    text.parse().ok()
}

/// Joins lines without the indentation that they share; `None` if all are blank.
pub fn without_margin(lines: &[&str]) -> Option<String> {
    let margin = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
        .min()?;
    let mut code = Vec::new();
    for line in lines {
        code.push(line.get(margin..).unwrap_or_default().trim_end());
    }
    Some(code.join("\n").trim_matches('\n').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_finds_a_region_or_a_tag_in_any_language() {
        for (source, name, code) in [
            (
                "x\n#region A\n  a\n    b\n#endregion\ny",
                "a",
                Some("a\n  b"),
            ),
            ("#Region \"A\"\na\n#End Region", "A", Some("a")),
            (
                "#region A\n#region B\nb\n#endregion\na\n#endregion",
                "A",
                Some("b\na"),
            ),
            ("// <A>\n// <B>\na\n// </A>\n// </B>", "A", Some("a")),
            ("<!-- <A> -->\n<p/>\n<!-- </A> -->", "A", Some("<p/>")),
            ("' <Snippet3>\na\n' </Snippet3>", "3", Some("a")),
            (
                "// <A>\n// <placeholder>\n// </A>",
                "A",
                Some("// <placeholder>"),
            ),
            ("// #region A\na\n// #endregion A", "A", Some("a")),
            ("# --8<-- [start:A]\na\n# --8<-- [end:A]", "A", Some("a")),
            ("// <A>\na", "A", None),
            ("#region A\n\n#endregion", "A", None),
            ("#region AB\na\n#endregion", "A", None),
        ] {
            let found = extract(source, &Selection::Named(name));
            assert_eq!(found.as_deref(), code, "{source}");
        }
    }

    #[test]
    fn ranges_count_from_one_and_may_be_open() {
        for (ranges, code) in [
            ("2", Some("b")),
            ("1-2, 4", Some("a\nb\nd")),
            ("L3-", Some("c\nd")),
            ("-1", Some("a")),
            ("4-99", Some("d")),
            ("3-1", None),
            ("9", None),
            ("one", None),
        ] {
            let found = extract("a\nb\nc\nd", &Selection::Lines(ranges.into()));
            assert_eq!(found.as_deref(), code, "{ranges}");
        }
    }
}
