//! Cuts the part that a page asks for out of a source file.

use index::regex;

/// The region or tag `name`, else the lines of `range` (`1-5,9,20-`), else the whole file.
pub fn extract(source: &str, name: Option<&str>, range: Option<&str>) -> Option<String> {
    let lines: Vec<_> = source.lines().collect();
    let mut chosen = match (name, range) {
        (Some(name), _) => named(&lines, name)?.to_vec(),
        (None, Some(range)) => ranged(&lines, range)?,
        (None, None) => lines,
    };
    // Marks of other snippets are for the docs build, not for readers.
    let end_tag = |line| match mark(line)? {
        Mark::EndTag(name) => Some(name.to_lowercase()),
        _ => None,
    };
    let ended: std::collections::HashSet<_> = source.lines().filter_map(end_tag).collect();
    let is_paired = |name: &str| {
        name.to_lowercase().starts_with("snippet") || ended.contains(&name.to_lowercase())
    };
    chosen.retain(|line| {
        mark(line).is_none_or(|mark| matches!(mark, Mark::Tag(name) if !is_paired(name)))
    });
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = chosen
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| indent(line))
        .min()?;
    let code: Vec<_> = chosen
        .iter()
        .map(|line| line.get(margin..).unwrap_or_default().trim_end())
        .collect();
    Some(code.join("\n").trim_matches('\n').into())
}

enum Mark<'a> {
    Region(&'a str),
    EndRegion,
    Tag(&'a str),
    EndTag(&'a str),
}

fn mark(line: &str) -> Option<Mark<'_>> {
    let line = line.trim();
    if let Some(directive) = line.strip_prefix('#').map(str::trim_start) {
        let starts = |word: &str| {
            directive
                .get(..word.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        if starts("region") {
            return Some(Mark::Region(directive[6..].trim().trim_matches('"')));
        } else if starts("endregion") || starts("end region") {
            return Some(Mark::EndRegion);
        }
    }
    if !line.starts_with(['/', '\'', '#', '<', '-', '@', '(']) || !line.contains('>') {
        return None;
    }
    let tag = regex!(
        r"^(?://|'|#|--|<!--|@\*|/\*|\(\*)\s*<(/?)\s*([\w.-]+)\s*>\s*(?:-->|\*@|\*/|\*\))?$"
    )
    .captures(line)?;
    let name = tag.get(2)?.as_str();
    Some(if tag[1].is_empty() {
        Mark::Tag(name)
    } else {
        Mark::EndTag(name)
    })
}

fn named<'a>(lines: &'a [&'a str], name: &str) -> Option<&'a [&'a str]> {
    // DocFX lets `#3` name the tag `Snippet3`.
    [name, &format!("snippet{name}")]
        .into_iter()
        .find_map(|name| {
            let (start, is_region) =
                lines
                    .iter()
                    .enumerate()
                    .find_map(|(at, line)| match mark(line)? {
                        Mark::Region(found) if found.eq_ignore_ascii_case(name) => {
                            Some((at + 1, true))
                        }
                        Mark::Tag(found) if found.eq_ignore_ascii_case(name) => {
                            Some((at + 1, false))
                        }
                        _ => None,
                    })?;
            let mut depth = 1;
            let len = lines[start..].iter().position(|line| {
                match mark(line) {
                    Some(Mark::Region(_)) if is_region => depth += 1,
                    Some(Mark::EndRegion) if is_region => depth -= 1,
                    Some(Mark::EndTag(found)) if !is_region && found.eq_ignore_ascii_case(name) => {
                        depth = 0
                    }
                    _ => {}
                }
                depth == 0
            })?;
            Some(&lines[start..start + len])
        })
}

fn ranged<'a>(lines: &[&'a str], ranges: &str) -> Option<Vec<&'a str>> {
    let mut chosen = Vec::new();
    for range in ranges
        .replace(['L', 'l', ' '], "")
        .split(',')
        .filter(|range| !range.is_empty())
        .take(100)
    {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let first: usize = if first.is_empty() {
            1
        } else {
            first.parse().ok()?
        };
        let last = if last.is_empty() {
            lines.len()
        } else {
            last.parse().ok()?
        };
        chosen.extend(
            lines
                .get(first.saturating_sub(1)..last.min(lines.len()))
                .unwrap_or_default(),
        );
    }
    Some(chosen)
}
