//! Writes a comparison as Markdown, in parts of under 8 KB.

use super::diff::{Change, Effect};
use crate::text::paging::WHOLE;
use crate::text::shorten::shorten;
use index::dotnet::doc_id;
use mcp::tool::Failure;

/// In bytes. With the title and the footer, a part stays under 8,000.
const MAX_PART: usize = 7000;
const MAX_LINE: usize = 900;

/// A heading and its lines. One with no lines is not shown.
pub struct Section {
    pub heading: String,
    pub lines: Vec<String>,
}

pub fn word(effect: Effect) -> &'static str {
    match effect {
        Effect::Removed => "Removed",
        Effect::Changed => "Changed",
        Effect::Obsolete => "Obsolete or experimental",
        Effect::Moved => "Moved to another package",
        Effect::Added => "Added",
    }
}

/// A change, with the API's full name first.
pub fn describe(change: &Change) -> String {
    let full_name = format!("{}.{}", change.head.namespace, change.head.name);
    let mut line = format!("`{}`", full_name.trim_start_matches('.'));
    if !change.signature.is_empty() {
        line += &format!(": `{}`", change.signature);
    }
    match change.effect {
        _ if change.detail.is_empty() => {}
        Effect::Removed => line += &format!(" ({})", change.detail),
        _ => line += &format!(" {}", change.detail),
    }
    line.replace(['\r', '\n'], " ")
}

/// The argument `name` as [`is_named`] takes it: in lower case, without type arguments or parameters.
pub fn plain_name(name: &str) -> String {
    let mut plain = String::new();
    let mut depth = 0_usize;
    for character in name.chars().take_while(|&character| character != '(') {
        match character {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    plain.trim().to_lowercase()
}

/// Whether a change is to an API with this in its name, or to the type of the member that is named.
pub fn is_named(change: &Change, name: &str) -> bool {
    let id = change.head.id.to_lowercase();
    let as_owner = format!(".{}.", doc_id::display(&id, 1));
    doc_id::display(&id, usize::MAX).contains(name)
        || (change.head.is_type() && format!(".{name}").contains(&as_owner))
}

/// One part of the sections, from 1. A section that goes on from the part before repeats its heading.
pub fn part(title: &str, sections: &[Section], number: usize) -> Result<String, Failure> {
    let mut parts = Vec::new();
    let mut text = String::new();
    for section in sections {
        let heading = format!("\n## {}\n\n", section.heading);
        for (place, line) in section.lines.iter().enumerate() {
            let line = if line.len() > MAX_LINE {
                &shorten(line, MAX_LINE)
            } else {
                line
            };
            if number != WHOLE && text.len() + heading.len() + line.len() > MAX_PART {
                parts.push(std::mem::take(&mut text));
            }
            if place == 0 || text.is_empty() {
                text += &heading;
            }
            text += line;
            text.push('\n');
        }
    }
    parts.push(text);

    let number = if number == WHOLE { 1 } else { number };
    let count = parts.len();
    let Some(text) = number.checked_sub(1).and_then(|at| parts.get(at)) else {
        return Err(Failure::Invalid(format!(
            "There is no part {number}. `page` must be from 1 to {count}."
        )));
    };
    let mut reply = format!("# {title:.250}\n{text}");
    if count > 1 {
        reply += &format!("\n---\nPart {number} of {count}.");
    }
    if number < count {
        reply += &format!(
            " Ask again with `page` {}, or with a `name` to narrow it.",
            number + 1
        );
    }
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_in_one_part_under_its_heading() {
        let sections = [Section {
            heading: "Added".into(),
            lines: vec!["x".repeat(800); 20],
        }];
        let parts: Vec<String> = (1..)
            .map_while(|number| part("T", &sections, number).ok())
            .collect();
        assert_eq!(parts.len(), 3);
        assert!(
            parts
                .iter()
                .all(|part| part.len() < 8000 && part.contains("## Added"))
        );
        assert_eq!(parts.concat().matches('x').count(), 16_000);
    }

    #[test]
    fn a_name_loses_its_arguments() {
        assert_eq!(plain_name("Map<K, List<V>>.Add(int)"), "map.add");
    }
}
