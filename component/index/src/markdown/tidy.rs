//! Turns DocFX's layout marks (tabs, zones, alerts, columns) into plain Markdown.
//!
//! ```text
//! # [Linux](#tab/linux)        **Tab: Linux**
//! > [!NOTE]                    > **Note:**
//! :::zone pivot="cli"          **Applies to: cli**
//! ```

use super::fences::{FenceTracker, MARGIN};
use super::heading::Heading;
use crate::{Captures, regex};
use std::borrow::Cow;

/// Each moniker line repeats the open ranges, so those of deeper blocks are left out to bound its length.
const MAX_NESTED_MONIKERS: usize = 8;
const MIN_UNDERLINE: usize = 3;

/// Rewrites the layout marks of a page whose includes and links are already resolved.
pub fn tidy(page: &str) -> String {
    let mut tidier = Tidier {
        output: String::with_capacity(page.len()),
        ..Tidier::default()
    };
    for line in page.lines() {
        tidier.add(line.trim_end());
    }
    tidier.finish()
}

#[derive(Default)]
struct Tidier {
    output: String,
    fences: FenceTracker,
    in_tabs: bool,
    /// The ranges of the moniker blocks that are open. An include may open one inside its page's.
    monikers: Vec<String>,
    /// An anchor on a line of its own, which names the heading after it.
    anchor: Option<String>,
    /// A zone's label, which follows a heading that opens the zone so that it is part of that section.
    label: Option<String>,
}

impl Tidier {
    fn add(&mut self, line: &str) {
        // A block that its author forgot to close ends with its zone.
        if matches!(line, ":::zone-end" | "::: zone-end")
            && let Some(closing) = self.fences.closing()
        {
            self.write_line(&closing);
            self.fences = FenceTracker::default();
        }
        if self.fences.is_code(line) {
            self.place_label();
            self.write_line(line);
        } else if !self.underline(line) {
            self.add_text(line);
        }
    }

    fn add_text(&mut self, line: &str) {
        let line = self.rewrite(line);
        if !line.is_empty() && !line.starts_with('#') {
            self.place_label();
            self.anchor = None;
        }
        let is_extra_blank = line.is_empty() && starts_paragraph(&self.output);
        if !is_extra_blank {
            self.write_line(&line);
        }
    }

    fn finish(mut self) -> String {
        self.output.truncate(self.output.trim_end().len());
        self.output.push('\n');
        if let Some(closing) = self.fences.closing() {
            self.write_line(&closing);
        }
        self.output
    }

    fn write_line(&mut self, line: &str) {
        self.output.push_str(line);
        self.output.push('\n');
    }

    fn place_label(&mut self) {
        if let Some(label) = self.label.take() {
            self.output.push_str(&label);
        }
    }

    /// If the line underlines the one before it, makes that one a `#` heading, the only kind that is read,
    /// and returns true.
    fn underline(&mut self, line: &str) -> bool {
        let is_rule = |mark| line.len() >= MIN_UNDERLINE && line.bytes().all(|byte| byte == mark);
        let marks = if is_rule(b'=') {
            "# "
        } else if is_rule(b'-') && !self.in_tabs {
            "## "
        } else {
            return false;
        };
        let start = last_line_start(&self.output);
        let (earlier, above) = self.output.split_at(start);
        let is_title = above.starts_with(char::is_alphabetic)
            && starts_paragraph(earlier)
            && !above.contains('|');
        if is_title {
            self.output.insert_str(start, marks);
        }
        is_title
    }

    /// What a line outside code becomes. An empty line stands for one that is dropped.
    fn rewrite<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        let text = line.trim_start_matches(MARGIN);
        let margin = &line[..line.len() - text.len()];
        if let Some(directive) = text.strip_prefix(":::") {
            let rewritten = self.directive(directive.trim_start(), margin);
            return rewritten.map_or(Cow::Borrowed(line), Cow::Owned);
        }
        if text.starts_with('#') {
            if let Some(name) = tab_name(text) {
                self.in_tabs = true;
                return format!("{margin}**Tab: {name}**\n").into();
            }
            return self.heading(line);
        }
        if self.in_tabs && matches!(text, "---" | "***" | "* * *") {
            self.in_tabs = false;
            return format!("{margin}*(End of tabs)*").into();
        }
        if text.starts_with("[!div") {
            return "".into();
        }
        if let Some(url) = text.strip_prefix("[!VIDEO ") {
            return format!("{margin}Video: {}", url.trim_end_matches(']')).into();
        }
        if text.contains("[!") {
            return label_alerts(line);
        }
        // Learn's own Markdown marks an alert with nothing but its label.
        if matches!(text, "Note" | "Tip" | "Important" | "Warning" | "Caution") {
            return format!("{margin}**{text}:**").into();
        }
        if let Some(anchor) = lone_anchor(text) {
            self.anchor = Some(anchor);
            return "".into();
        }
        line.into()
    }

    /// What a `:::` line becomes, or `None` if it is not about layout.
    fn directive(&mut self, directive: &str, margin: &str) -> Option<String> {
        let name = directive.split([' ', ':']).next()?;
        match name {
            "moniker" => {
                let range = attribute(directive, "range").unwrap_or_default();
                self.monikers.push(range.into());
                Some(self.moniker_line())
            }
            "moniker-end" => {
                self.monikers.pop();
                Some(self.moniker_line())
            }
            "zone" => {
                let pivot = attribute(directive, "pivot");
                self.label = pivot.map(|pivot| format!("{margin}**Applies to: {pivot}**\n\n"));
                Some(String::new())
            }
            "zone-end" | "row" | "row-end" | "column" | "column-end" | "image-end" | "" => {
                Some(String::new())
            }
            _ => None,
        }
    }

    /// One line for all the open blocks, so that readers need not know of nesting.
    fn moniker_line(&self) -> String {
        if self.monikers.is_empty() {
            "::: moniker-end".into()
        } else {
            let depth = self.monikers.len().min(MAX_NESTED_MONIKERS);
            let ranges = self.monikers[..depth].join(" && ");
            format!("::: moniker range=\"{ranges}\"")
        }
    }

    /// Turns an HTML anchor in or before a heading into the heading's own anchor.
    fn heading<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        let mut bare = Cow::from(line);
        if line.contains("<a ")
            && let Some(own) = regex!(r#"<a (?:name|id)="([^"]*)""#).captures(line)
        {
            self.anchor = Some(own[1].into());
            bare = regex!(r"<a (?:name|id)=[^>]*>|</a>").replace_all(line, "");
        }
        let Some(anchor) = self.anchor.take() else {
            return bare;
        };
        let anchor = anchor.to_lowercase();
        if Heading::parse(&bare).is_some_and(|heading| heading.anchor != anchor) {
            return format!("{} {{#{anchor}}}", bare.trim_end()).into();
        }
        bare
    }
}

/// Whether what follows this text starts a paragraph.
fn starts_paragraph(before: &str) -> bool {
    before.is_empty() || before.ends_with("\n\n")
}

/// Where the last of some whole lines starts.
fn last_line_start(lines: &str) -> usize {
    let unended = lines.strip_suffix('\n').unwrap_or_default();
    unended.rfind('\n').map_or(0, |at| at + 1)
}

/// The quoted value after `name` in a directive.
fn attribute<'a>(directive: &'a str, name: &str) -> Option<&'a str> {
    let (_, after_name) = directive.split_once(name)?;
    let value = after_name.split(['"', '\'']).nth(1)?;
    Some(value.trim())
}

/// The name of the tab that a heading opens, if it opens one.
fn tab_name(heading: &str) -> Option<&str> {
    if !heading.contains("#tab/") {
        return None;
    }
    let found = regex!(r"^#+\s*\[(.*)\]\([^)]*#tab/").captures(heading)?;
    Some(found.get(1)?.as_str().trim().trim_matches('*'))
}

/// The name of an HTML anchor that is the whole text.
fn lone_anchor(text: &str) -> Option<String> {
    if !text.starts_with("<a ") {
        return None;
    }
    let found = regex!(r#"^<a (?:name|id)="([^"]*)"\s*/?>\s*(?:</a>)?$"#).captures(text)?;
    Some(found[1].into())
}

/// Turns `[!NOTE]` into `**Note:**`, unless it is quoted as code.
fn label_alerts(line: &str) -> Cow<'_, str> {
    let alert = regex!(r"(?i)(^|[^`])\[!(note|tip|important|warning|caution|information)\]");
    alert.replace_all(line, |found: &Captures| {
        let before = &found[1];
        let (initial, rest) = found[2].split_at(1);
        format!(
            "{before}**{}{}:**",
            initial.to_uppercase(),
            rest.to_lowercase()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_marks_become_plain_markdown() {
        for (page, tidied) in [
            ("> [!NOTE]\n> a", "> **Note:**\n> a\n"),
            ("`[!NOTE]`", "`[!NOTE]`\n"),
            ("Title\n===\n\n\n\na", "# Title\n\na\n"),
            (
                "# [A](#tab/a)\nb\n\n---",
                "**Tab: A**\n\nb\n\n*(End of tabs)*\n",
            ),
            ("<a name=\"Own\"></a>\n## A", "## A {#own}\n"),
            ("## <a id=\"a\"></a>A", "## A\n"),
            (
                ":::zone pivot=\"p\"\n## A\nb",
                "## A\n**Applies to: p**\n\nb\n",
            ),
            ("```\n[!NOTE]", "```\n[!NOTE]\n```\n"),
            ("```\na\n:::zone-end\nb", "```\na\n```\n\nb\n"),
        ] {
            assert_eq!(tidy(page), tidied);
        }
    }

    #[test]
    fn a_moniker_past_the_limit_closes_no_other_block() {
        let depth = MAX_NESTED_MONIKERS + 1;
        let openings = ":::moniker range=\"a\"\n".repeat(depth);
        let closings = ":::moniker-end\n".repeat(depth);
        let tidied = tidy(&format!("{openings}{closings}"));
        let count_ranges =
            |line: &str| line.matches("&&").count() + usize::from(line.contains('='));
        let ranges: Vec<usize> = tidied.lines().map(count_ranges).collect();
        assert_eq!(
            ranges,
            [1, 2, 3, 4, 5, 6, 7, 8, 8, 8, 7, 6, 5, 4, 3, 2, 1, 0]
        );
    }

    #[test]
    fn nested_monikers_are_flattened() {
        let page = ":::moniker range=\"a\"\n:::moniker range='b'\n:::moniker-end\n:::moniker-end";
        let flat = "::: moniker range=\"a\"\n::: moniker range=\"a && b\"\n\
            ::: moniker range=\"a\"\n::: moniker-end\n";
        assert_eq!(tidy(page), flat);
    }
}
