//! Fences the code in the tabs of Docsy, a Hugo theme. A tab of a `tabpane` holds bare code unless it or
//! its pane says otherwise.
//!
//! ```text
//! {{< tabpane >}}
//! {{< tab header="C#" lang="csharp" >}}
//! var list = new List<int>();
//! {{< /tab >}}
//! {{< /tabpane >}}
//! ```
//!
//! The shortcodes stay, and become labels with those of other themes.

use super::templates::{MAX_LENGTH, first_argument};
use super::write::indentation;
use crate::snippet::without_margin;
use index::markdown::{self, Fence, FenceTracker};
use index::regex;

/// A shortcode that opens or closes a pane or a tab.
struct Shortcode<'a> {
    /// The indentation before it.
    margin: &'a str,
    /// All of it, from brace to brace.
    source: &'a str,
    /// With the slash of a closing one.
    name: &'a str,
    arguments: &'a str,
}

impl<'a> Shortcode<'a> {
    /// The one that `text` starts with, after any indentation.
    fn parse(text: &'a str) -> Option<Self> {
        let (margin, text) = text.split_at(indentation(text));
        let text = &text[..text.floor_char_boundary(MAX_LENGTH)];
        let pattern = regex!(r"^(?s)\{\{[<%]\s*(/?tab(?:pane)?)(\s.*?|)[>%]\}\}");
        let found = pattern.captures(text)?;
        Some(Self {
            margin,
            source: found.get(0)?.as_str(),
            name: found.get(1)?.as_str(),
            arguments: found.get(2)?.as_str().trim(),
        })
    }

    /// A named argument. Hugo needs no quotes around one word.
    fn argument(&self, name: &str) -> Option<&'a str> {
        let pattern = regex!(r#"(\w+)\s*=\s*(?:"([^"]*)"|(\S+))"#);
        let mut pairs = pattern.captures_iter(self.arguments);
        let pair = pairs.find(|pair| &pair[1] == name)?;
        let value = pair.get(2).or(pair.get(3))?;
        Some(value.as_str())
    }

    /// `code=false` is how older versions of Docsy spell `text=true`.
    fn asks_for_text(&self) -> bool {
        self.argument("text") == Some("true") || self.argument("code") == Some("false")
    }
}

pub fn fence_tabs(text: &str) -> String {
    if !text.contains("tabpane") {
        return text.into();
    }
    let mut output = String::with_capacity(text.len());
    let mut fences = FenceTracker::default();
    let mut open_pane: Option<Shortcode> = None;
    let mut rest = text;
    while !rest.is_empty() {
        let is_in_code = fences.opening.is_some();
        let Some(shortcode) = Shortcode::parse(rest).filter(|_| !is_in_code) else {
            let line = rest.split_inclusive('\n').next().unwrap_or(rest);
            fences.is_code(line);
            output += line;
            rest = &rest[line.len()..];
            continue;
        };
        let (written, after) = rest.split_at(shortcode.margin.len() + shortcode.source.len());
        if let Some(pane) = &open_pane
            && let Some(content) = tab_content(&shortcode, after)
            && let Some(block) = code_block(pane, &shortcode, content)
        {
            // Only the pane's indentation tells which list item the code belongs to.
            let tab = format!("{}\n{block}\n", shortcode.source);
            output += pane.margin;
            output += &tab.replace('\n', &format!("\n{}", pane.margin));
            rest = &after[content.len()..];
            continue;
        }
        output += written;
        rest = after;
        match shortcode.name {
            "tabpane" => open_pane = Some(shortcode),
            "/tabpane" => open_pane = None,
            _ => {}
        }
    }
    output
}

/// What lies between a shortcode and its closing one, if it opens a tab. `after` is the text after it.
fn tab_content<'a>(shortcode: &Shortcode, after: &'a str) -> Option<&'a str> {
    if shortcode.name != "tab" {
        return None;
    }
    for (at, _) in after.match_indices('{') {
        if let Some(next) = Shortcode::parse(&after[at..]) {
            return (next.name == "/tab").then_some(&after[..at]);
        }
    }
    None
}

/// A tab's content as a fenced block; `None` if it is blank or is no bare code.
fn code_block(pane: &Shortcode, tab: &Shortcode, content: &str) -> Option<String> {
    let is_markdown = tab.source.starts_with("{{%");
    if is_markdown || tab.asks_for_text() || pane.asks_for_text() {
        return None;
    }
    let lines: Vec<&str> = content.lines().collect();
    let code = without_margin(&lines)?;
    let first_line = code.lines().next()?;
    // A shortcode such as `readfile` stands for the code, and must still be carried out.
    let is_shortcode = regex!(r"^\s*\{\{[<%]\s*\w").is_match(first_line);
    if is_shortcode || Fence::opened_by(first_line).is_some() {
        return None;
    }
    Some(markdown::fenced(&language(pane, tab), &code))
}

fn language(pane: &Shortcode, tab: &Shortcode) -> String {
    let name = match tab.argument("lang") {
        Some(own) => own,
        None if pane.argument("langEqualsHeader") == Some("true") => tab
            .argument("header")
            .unwrap_or(first_argument(tab.arguments)),
        None => pane.argument("lang").unwrap_or_default(),
    };
    // A header may have more words, and marks that a fence cannot hold.
    let word = regex!(r"[\w#+-]+").find(name);
    word.map_or(String::new(), |word| word.as_str().to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pane(arguments: &str, tabs: &str) -> String {
        [
            "{{< tabpane ",
            arguments,
            ">}}\n",
            tabs,
            "\n{{< /tabpane >}}\n",
        ]
        .concat()
    }

    #[test]
    fn the_language_is_the_tabs_or_else_the_panes() {
        for (pane_arguments, tab, language) in [
            (
                "lang=\"sh\"",
                r#"{{< tab header="C#" lang="csharp" >}}"#,
                "csharp",
            ),
            ("lang=sh", r#"{{< tab header="text=true" >}}"#, "sh"),
            ("langEqualsHeader=true", r#"{{< tab header="C#" >}}"#, "c#"),
            ("langEqualsHeader=true", r#"{{< tab "Go 1.22" >}}"#, "go"),
            ("", "{{<tab>}}", ""),
        ] {
            let page = pane(pane_arguments, &[tab, "a{{< /tab >}}"].concat());
            let fenced = [tab, "\n```", language, "\na\n```\n{{< /tab >}}"].concat();
            assert_eq!(fence_tabs(&page), pane(pane_arguments, &fenced));
        }
    }

    #[test]
    fn code_takes_the_margin_of_its_pane() {
        let page = "- A:\n  {{< tabpane >}}\n    {{< tab >}}\n      a\n        b\n    {{< /tab >}}";
        let fenced =
            "- A:\n  {{< tabpane >}}\n  {{< tab >}}\n  ```\n  a\n    b\n  ```\n  {{< /tab >}}";
        assert_eq!(fence_tabs(page), fenced);
    }

    #[test]
    fn what_is_no_bare_code_is_left_alone() {
        let tab = "{{< tab >}}\nA.\n{{< /tab >}}";
        for page in [
            pane("text=true", tab),
            pane("code=false", tab),
            pane("", "{{< tab text=true >}}\nA.\n{{< /tab >}}"),
            pane("", "{{% tab %}}\nA.\n{{% /tab %}}"),
            pane("", "{{< tab >}}\n\n{{< /tab >}}"),
            pane("", "{{< tab >}}\n```\na\n```\n{{< /tab >}}"),
            pane("", "{{< tab >}}\n{{< readfile \"a.cs\" >}}\n{{< /tab >}}"),
            pane("", "{{< tab disabled=true />}}\nA."),
            pane("", "") + tab,
            format!("```\n{}```", pane("", tab)),
        ] {
            assert_eq!(fence_tabs(&page), page);
        }
    }
}
