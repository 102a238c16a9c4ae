//! Headings, and the anchors that lead to them.

use super::dialect::{OWN_ANCHOR_MARK, plain};

const MAX_LEVEL: usize = 6;
/// The most characters that are kept of a heading's text, and of its own anchor.
const MAX_CHARS: usize = 300;

/// A `#` heading, the only kind that the dialect has.
#[derive(Debug, Clone, PartialEq)]
pub struct Heading {
    /// From 1 to 6.
    pub level: usize,
    /// Its plain text.
    pub text: String,
    /// Its own anchor if it has one, else the [`slug`] of its text.
    pub anchor: String,
}

impl Heading {
    /// Reads a line that is outside code.
    pub fn parse(line: &str) -> Option<Self> {
        let rest = line.trim_start_matches('#');
        let level = line.len() - rest.len();
        if !(1..=MAX_LEVEL).contains(&level) || !rest.starts_with([' ', '\t']) {
            return None;
        }
        let (markdown, own_anchor) = split_own_anchor(rest);
        // Parsed as a heading, so that `1. Install` is not taken for a list.
        let whole_text = plain(&format!("#{markdown}"));
        let text = format!("{whole_text:.MAX_CHARS$}");
        let anchor = match own_anchor {
            Some(anchor) => format!("{anchor:.MAX_CHARS$}"),
            None => slug(&text),
        };
        Some(Self {
            level,
            text,
            anchor,
        })
    }
}

fn split_own_anchor(heading: &str) -> (&str, Option<&str>) {
    if let Some(unclosed) = heading.trim_end().strip_suffix('}')
        && let Some((text, anchor)) = unclosed.rsplit_once(OWN_ANCHOR_MARK)
    {
        return (text, Some(anchor));
    }
    (heading, None)
}

/// The anchor that Learn gives a heading.
pub fn slug(heading: &str) -> String {
    let mut slug = String::new();
    for c in heading.trim().chars() {
        if c == ' ' {
            slug.push('-');
        } else if c.is_alphanumeric() || matches!(c, '-' | '_') {
            slug.extend(c.to_lowercase());
        }
    }
    slug
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_has_plain_text_and_an_anchor() {
        for (line, level, text, anchor) in [
            ("# Use `await`\n", 1, "Use await", "use-await"),
            ("## 1. Install .NET", 2, "1. Install .NET", "1-install-net"),
            ("### Routes {#own}\n", 3, "Routes", "own"),
        ] {
            let expected = Heading {
                level,
                text: text.into(),
                anchor: anchor.into(),
            };
            assert_eq!(Heading::parse(line), Some(expected));
        }
    }

    #[test]
    fn other_lines_are_not_headings() {
        for line in ["", "#region", "####### Seven", " # Indented"] {
            assert_eq!(Heading::parse(line), None, "{line}");
        }
    }
}
