//! A page's YAML header. Learn repeats keys and authors leave colons unquoted, both of which a YAML
//! parser refuses, so only the flat keys and lists that pages use are read.

#[derive(Default)]
pub struct FrontMatter<'a>(&'a str);

impl<'a> FrontMatter<'a> {
    /// Splits a page with LF line ends into its header and its body.
    pub fn split(page: &'a str) -> (Self, &'a str) {
        let text = page.trim_start();
        let mut lines = text.split_inclusive('\n');
        if let Some(first) = lines.next().filter(|line| line.trim_end() == "---") {
            let mut end = first.len();
            for line in lines {
                if line.trim_end() == "---" {
                    return (Self(&text[first.len()..end]), &text[end + line.len()..]);
                }
                end += line.len();
            }
        }
        (Self::default(), page)
    }

    /// What follows the first `key:`, and the indented or listed lines under it.
    fn lines(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let mut lines = self.0.lines();
        let first = lines.find_map(|line| {
            line.split_once(':')
                .filter(|(name, _)| name.trim_end().eq_ignore_ascii_case(key))
        });
        let under = lines.take_while(|line| line.starts_with([' ', '\t', '-']) || line.is_empty());
        first
            .map(|(_, value)| value)
            .into_iter()
            .chain(under)
            .map(str::trim)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let lines: Vec<_> = self
            .lines(key)
            .filter(|line| !matches!(*line, "" | ">" | ">-" | "|" | "|-"))
            .collect();
        Some(unquoted(&lines.join(" "))).filter(|text| !text.is_empty())
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        let items = self
            .lines(key)
            .flat_map(|line| line.trim_matches(['-', '[', ']']).split(','));
        items
            .map(|item| unquoted(item.trim()))
            .filter(|item| !item.is_empty())
            .collect()
    }
}

fn unquoted(value: &str) -> String {
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let single = || within('\'').map(|text| text.replace("''", "'"));
    within('"')
        .map(|text| text.replace("\\\"", "\""))
        .or_else(single)
        .unwrap_or(value.into())
        .trim()
        .into()
}
