//! A page's YAML header. Learn repeats keys and authors leave colons unquoted, both of which a YAML
//! parser refuses, so only the flat keys and lists that pages use are read. Hugo's TOML header,
//! between `+++` lines, is read in the same way.
//!
//! ```text
//! ---
//! title: Tutorial: make an app
//! f1_keywords:
//!   - "CS0246"
//! ---
//! ```

const DELIMITERS: [&str; 2] = ["---", "+++"];
/// What follows a key, in YAML and in TOML.
const SEPARATORS: [char; 2] = [':', '='];
/// What YAML puts after a key whose text is on the lines below.
const BLOCK_MARKS: [&str; 4] = [">", ">-", "|", "|-"];

/// The lines between a header's delimiters. The default has no keys.
#[derive(Default)]
pub struct FrontMatter<'a>(&'a str);

impl<'a> FrontMatter<'a> {
    /// Splits a page with LF line ends into its header and its body.
    pub fn split(page: &'a str) -> (Self, &'a str) {
        let text = page.trim_start();
        let mut lines = text.split_inclusive('\n');
        if let Some(first) = lines.next()
            && DELIMITERS.contains(&first.trim_end())
        {
            let mut end = first.len();
            for line in lines {
                if line.trim_end() == first.trim_end() {
                    let header = &text[first.len()..end];
                    if is_prose(header) {
                        break;
                    }
                    let body = &text[end + line.len()..];
                    return (Self(header), body);
                }
                end += line.len();
            }
        }
        (Self::default(), page)
    }

    /// A key's value on one line, unless it is missing or empty. Keys ignore case.
    pub fn text(&self, key: &str) -> Option<String> {
        let is_text = |line: &&str| !line.is_empty() && !BLOCK_MARKS.contains(line);
        let lines: Vec<&str> = self.lines(key).filter(is_text).collect();
        let text = unquoted(&lines.join(" "));
        (!text.is_empty()).then_some(text)
    }

    /// A key's items, whether they are on lines of their own or between commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let mut items = Vec::new();
        for line in self.lines(key) {
            for item in line.trim_matches(['-', '[', ']']).split(',') {
                let item = unquoted(item.trim());
                if !item.is_empty() {
                    items.push(item);
                }
            }
        }
        items
    }

    /// What follows the first `key:`, and the indented or listed lines under it.
    fn lines(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let mut lines = self.0.lines();
        let first = lines.find_map(|line| {
            let (name, value) = line.split_once(SEPARATORS)?;
            name.trim_end().eq_ignore_ascii_case(key).then_some(value)
        });
        let under = lines.take_while(|line| line.starts_with([' ', '\t', '-']) || line.is_empty());
        first.into_iter().chain(under).map(str::trim)
    }
}

/// Whether the text between two delimiters is the start of a page that opens with a rule.
fn is_prose(header: &str) -> bool {
    let has_key = |line: &str| {
        let key = line.split_once(SEPARATORS).map(|(key, _)| key.trim());
        key.is_some_and(|key| !key.contains([' ', '[', '*', '<', '`']))
    };
    let mut lines = header.lines().filter(|line| !line.trim().is_empty());
    // A `#` line is a comment in a header and a heading in prose, so it does not tell them apart.
    if !lines.clone().any(has_key) {
        return lines.next().is_some();
    }
    // Authors leave a blank line after a rule, and seldom after a delimiter.
    let first = lines.find(|line| !line.starts_with('#'));
    header.starts_with('\n') && !first.is_some_and(has_key)
}

fn unquoted(value: &str) -> String {
    let within = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(text) = within('"') {
        text.replace("\\\"", "\"").trim().into()
    } else if let Some(text) = within('\'') {
        text.replace("''", "'").trim().into()
    } else {
        value.trim().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_needs_both_delimiters() {
        for (page, body) in [
            ("\n---\na: b\n---\nBody", "Body"),
            ("---\na: b\n", "---\na: b\n"),
            ("Body", "Body"),
            ("---\n---\nBody", "Body"),
            ("---\n\n# Comment\na: b\n---\nBody", "Body"),
            ("+++\na = 1\n+++\nBody", "Body"),
        ] {
            assert_eq!(FrontMatter::split(page).1, body);
        }
    }

    #[test]
    fn a_page_may_open_with_a_rule() {
        for page in [
            "---\n\n# Title\n\nText.\n\n---\nMore.",
            "---\nDo as follows: run it.\n\n---\nMore.",
            "---\n\nText.\n\nNote: more.\n\n---\nMore.",
        ] {
            assert_eq!(FrontMatter::split(page).1, page);
        }
    }

    #[test]
    fn text_is_read_as_authors_write_it() {
        for (header, title) in [
            ("title: Tutorial: an app", Some("Tutorial: an app")),
            ("Title: 'It''s'\ntitle: again", Some("It's")),
            ("title: \"A \\\"b\\\"\"", Some("A \"b\"")),
            ("title: >-\n  one\n  two\nother: x", Some("one two")),
            ("title:\nother: x", None),
            ("title = \"A: b\"\ndraft = false", Some("A: b")),
            ("other: x", None),
        ] {
            assert_eq!(FrontMatter(header).text("title").as_deref(), title);
        }
    }

    #[test]
    fn lists_are_read_in_either_style() {
        for header in ["codes: [a, \"b\"]", "codes:\n- a\n  - 'b'\nother: c"] {
            assert_eq!(FrontMatter(header).list("codes"), ["a", "b"]);
        }
    }
}
