//! Turns DocFX's layout marks (tabs, zones, alerts, columns) into plain Markdown.

use super::{Fences, Heading};
use crate::regex;
use std::borrow::Cow;

#[derive(Default)]
struct Tidier {
    page: String,
    in_tabs: bool,
    /// The ranges of the moniker blocks that are open. An include may open one inside its page's.
    monikers: Vec<String>,
    /// An anchor on a line of its own, which names the heading after it.
    anchor: Option<String>,
    /// A zone's label, which follows a heading that opens the zone so that it is part of that section.
    label: Option<String>,
}

/// Rewrites the layout marks of a page whose includes and links are already resolved.
pub fn tidy(page: &str) -> String {
    let (mut tidier, mut fences) = (
        Tidier {
            page: String::with_capacity(page.len()),
            ..Tidier::default()
        },
        Fences::default(),
    );
    for line in page.lines().map(str::trim_end) {
        // A block that its author forgot to close ends with its zone.
        if matches!(line, ":::zone-end" | "::: zone-end")
            && let Some(closing) = fences.closing()
        {
            tidier.page.extend([&closing, "\n"]);
            fences = Fences::default();
        }
        if fences.is_code(line) {
            tidier.place_label();
            tidier.page.extend([line, "\n"]);
        } else {
            tidier.add(line);
        }
    }
    let mut page = tidier.page;
    page.truncate(page.trim_end().len());
    page.extend(fences.closing().iter().flat_map(|closing| ["\n", closing]));
    page + "\n"
}

impl Tidier {
    fn place_label(&mut self) {
        self.page.extend(self.label.take());
    }

    fn add(&mut self, line: &str) {
        if self.underlines(line) {
            return;
        }
        let line = self.rewrite(line);
        if !line.is_empty() && !line.starts_with('#') {
            self.place_label();
            self.anchor = None;
        }
        if !line.is_empty() || !(self.page.is_empty() || self.page.ends_with("\n\n")) {
            self.page.extend([&line, "\n"]);
        }
    }

    /// If the line underlines the one before it, makes that one a `#` heading, the only kind that is read.
    fn underlines(&mut self, line: &str) -> bool {
        let is_rule = |mark| line.len() >= 3 && line.bytes().all(|byte| byte == mark);
        let marks = if is_rule(b'=') {
            "# "
        } else if is_rule(b'-') && !self.in_tabs {
            "## "
        } else {
            return false;
        };
        let start = self
            .page
            .strip_suffix('\n')
            .and_then(|page| page.rfind('\n'))
            .map_or(0, |at| at + 1);
        let above = &self.page[start..];
        let is_title = above.starts_with(char::is_alphabetic)
            && (start == 0 || self.page[..start].ends_with("\n\n"))
            && !above.contains('|');
        if is_title {
            self.page.insert_str(start, marks);
        }
        is_title
    }

    fn rewrite<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        let text = line.trim_start_matches([' ', '\t', '>']);
        let margin = &line[..line.len() - text.len()];
        if let Some(directive) = text.strip_prefix(":::") {
            return self
                .directive(directive.trim_start(), margin)
                .map_or(line.into(), Into::into);
        }
        if text.starts_with('#') {
            return self.heading(line, text, margin);
        }
        if self.in_tabs && matches!(text, "---" | "***" | "* * *") {
            self.in_tabs = false;
            return format!("{margin}*(End of tabs)*").into();
        }
        if text.starts_with("[!div") {
            return "".into();
        } else if let Some(url) = text.strip_prefix("[!VIDEO ") {
            return format!("{margin}Video: {}", url.trim_end_matches(']')).into();
        } else if text.contains("[!") {
            let label = |found: &crate::Captures| {
                format!(
                    "{}**{}{}:**",
                    &found[1],
                    found[2][..1].to_uppercase(),
                    found[2][1..].to_lowercase()
                )
            };
            return regex!(r"(?i)(^|[^`])\[!(note|tip|important|warning|caution|information)\]")
                .replace_all(line, label);
        }
        // Learn's own Markdown marks an alert with nothing but its label.
        if matches!(text, "Note" | "Tip" | "Important" | "Warning" | "Caution") {
            return format!("{margin}**{text}:**").into();
        }
        if text.starts_with("<a ")
            && let Some(found) =
                regex!(r#"^<a (?:name|id)="([^"]*)"\s*/?>\s*(?:</a>)?$"#).captures(text)
        {
            self.anchor = Some(found[1].into());
            return "".into();
        }
        line.into()
    }

    fn directive(&mut self, directive: &str, margin: &str) -> Option<String> {
        let quoted = |after: &str| {
            directive
                .split_once(after)?
                .1
                .split(['"', '\''])
                .nth(1)
                .map(str::trim)
        };
        match directive.split([' ', ':']).next()? {
            "moniker" if self.monikers.len() < 8 => self
                .monikers
                .push(quoted("range").unwrap_or_default().into()),
            "moniker" | "moniker-end" => drop(self.monikers.pop()),
            "zone" => {
                self.label =
                    quoted("pivot").map(|pivot| format!("{margin}**Applies to: {pivot}**\n\n"));
                return Some(String::new());
            }
            "zone-end" | "row" | "row-end" | "column" | "column-end" | "image-end" | "" => {
                return Some(String::new());
            }
            _ => return None,
        }
        Some(if self.monikers.is_empty() {
            "::: moniker-end".into()
        } else {
            format!("::: moniker range=\"{}\"", self.monikers.join(" && "))
        })
    }

    fn heading<'a>(&mut self, line: &'a str, text: &str, margin: &str) -> Cow<'a, str> {
        if text.contains("#tab/")
            && let Some(tab) = regex!(r"^#+\s*\[(.*)\]\([^)]*#tab/").captures(text)
        {
            self.in_tabs = true;
            return format!("{margin}**Tab: {}**\n", tab[1].trim().trim_matches('*')).into();
        }
        let mut bare = Cow::from(line);
        if line.contains("<a ")
            && let Some(own) = regex!(r#"<a (?:name|id)="([^"]*)""#).captures(line)
        {
            self.anchor = Some(own[1].into());
            bare = regex!(r"<a (?:name|id)=[^>]*>|</a>").replace_all(line, "");
        }
        match self.anchor.take().map(|anchor| anchor.to_lowercase()) {
            Some(anchor)
                if Heading::parse(&bare).is_some_and(|heading| heading.anchor != anchor) =>
            {
                format!("{} {{#{anchor}}}", bare.trim_end()).into()
            }
            _ => bare,
        }
    }
}
