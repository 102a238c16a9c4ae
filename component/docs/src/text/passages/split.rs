//! Makes passages of a page's blocks, and notes which cannot stand without which.

use super::blocks::{Block, BlockKind, blocks};
use super::model::{Kind, Passage, Passages, Section};
use super::pieces;
use crate::text::anchors::Numbering;
use index::markdown::{Heading, MISSING_SNIPPET};

/// Neighbouring items of a list are one passage while they are shorter than this together.
const SHORT_ITEMS: usize = 240;
/// Code up to this size is shown with a paragraph that starts with one of [`POINTING_BACK`].
const SHORT_CODE: usize = 500;
const POINTING_BACK: [&str; 5] = [
    "This ",
    "The preceding",
    "In the preceding",
    "The above",
    "The code above",
];
/// The languages in which pages give one sample several times over.
const TWIN_LANGUAGES: [&str; 4] = ["csharp", "vb", "fsharp", "cpp"];
/// How the headings of lists of links begin. Without their targets, links say nothing.
const LINK_LISTS: [&str; 6] = [
    "see also",
    "next step",
    "additional resources",
    "related articles",
    "related links",
    "related content",
];
const TAB: &str = "**Tab: ";
const ZONE: &str = "**Applies to: ";
/// Zones for languages outside .NET, which some pages put beside the one for C#.
const FOREIGN_LANGUAGES: [&str; 5] = ["python", "go", "java", "javascript", "typescript"];
const LANGUAGE_ZONE: &str = "**Applies to: programming-language-";
const END_OF_TABS: &str = "*(End of tabs)*";

/// How to cut a page.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Of a sample that is given in several languages, only this one is kept.
    pub language: &'a str,
    /// Whether a long block of code may become several passages.
    pub cuts_code: bool,
}

#[derive(Default)]
struct Builder {
    page: Passages,
    anchors: Numbering,
    /// The last prose of the section, which introduces any code after it.
    prose: Option<usize>,
    /// For each depth of list that is open, what an item at that depth needs.
    list_heads: Vec<Option<usize>>,
    /// The last item of the list that is open.
    item: Option<usize>,
    table_head: Option<usize>,
    tab: Option<usize>,
    zone: Option<usize>,
}

/// The passages of a page that is already narrowed to one version.
pub fn split(markdown: &str, options: Options) -> Passages {
    let mut builder = Builder::default();
    builder.page.sections.push(Section::default());
    let mut blocks = blocks(markdown);
    drop_twins(&mut blocks, options.language);
    drop_foreign_zones(&mut blocks);
    for block in blocks {
        builder.add(block, options.cuts_code);
    }
    builder.page
}

/// Of each run of code that has the wanted language, drops the blocks in its sister languages.
fn drop_twins(blocks: &mut Vec<Block>, wanted: &str) {
    fn language(block: &Block) -> Option<&str> {
        match &block.kind {
            BlockKind::Code(language) => Some(language),
            _ => None,
        }
    }
    let is_twin = |block: &Block| {
        language(block).is_some_and(|own| own != wanted && TWIN_LANGUAGES.contains(&own))
    };
    let mut keeps = Vec::with_capacity(blocks.len());
    for run in blocks.chunk_by(|a, b| language(a).is_some() && language(b).is_some()) {
        let has_wanted = run.iter().any(|block| language(block) == Some(wanted));
        keeps.extend(run.iter().map(|block| !(has_wanted && is_twin(block))));
    }
    let mut keeps = keeps.into_iter();
    blocks.retain(|_| keeps.next().unwrap_or(true));
}

/// If a page has a zone for C#, drops what is surely in a zone for a language outside .NET: its text up to
/// the next heading, and its code up to the next zone.
fn drop_foreign_zones(blocks: &mut Vec<Block>) {
    fn zone_language(block: &Block) -> Option<&str> {
        block.text.strip_prefix(LANGUAGE_ZONE)?.strip_suffix("**")
    }
    if !blocks
        .iter()
        .any(|own| zone_language(own) == Some("csharp"))
    {
        return;
    }
    let mut foreign = None;
    let mut is_past_heading = false;
    blocks.retain(|block| {
        if block.text.starts_with(ZONE) {
            let language = zone_language(block);
            foreign = FOREIGN_LANGUAGES
                .into_iter()
                .find(|&own| Some(own) == language);
            is_past_heading = false;
        }
        is_past_heading |= matches!(block.kind, BlockKind::Heading(_));
        let Some(foreign) = foreign else { return true };
        is_past_heading && !matches!(&block.kind, BlockKind::Code(own) if own == foreign)
    });
}

impl Builder {
    fn add(&mut self, block: Block, cuts_code: bool) {
        let Block { kind, text, depth } = block;
        if depth == 0 {
            self.list_heads.clear();
            self.item = None;
        }
        match kind {
            BlockKind::Heading(heading) => self.add_section(heading),
            _ if self.is_in_link_list() => {}
            BlockKind::Paragraph => self.add_paragraph(text, depth),
            BlockKind::Item => self.add_item(text, depth),
            BlockKind::Code(language) => self.add_code(&language, &text, cuts_code),
            BlockKind::TableHead => {
                let introduction = self.introduction();
                self.table_head = Some(self.push(Kind::TableHead, text, introduction));
            }
            BlockKind::Row => drop(self.push(Kind::Row, text, self.table_head)),
        }
    }

    fn section(&self) -> usize {
        self.page.sections.len() - 1
    }

    fn is_in_link_list(&self) -> bool {
        let heading = &self.page.sections[self.section()].heading;
        let begins = |words: &&str| {
            let start = heading.get(..words.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(words))
        };
        LINK_LISTS.iter().any(begins)
    }

    fn add_section(&mut self, heading: Heading) {
        let anchor = self.anchors.next(&heading.anchor);
        let is_title = heading.level == 1 && self.section() == 0;
        if is_title {
            return;
        }
        let is_outer = |&number: &usize| self.page.sections[number].level < heading.level;
        let parent = self.page.lineage(self.section()).find(is_outer);
        self.page.sections.push(Section {
            heading: heading.text,
            anchor,
            level: heading.level,
            parent: parent.filter(|&number| number > 0),
        });
        self.prose = None;
        // Nothing marks where a zone ends, so its name is not trusted past a heading.
        self.zone = None;
        // Tabs may have lesser headings inside them.
        if heading.level <= 2 {
            self.tab = None;
        }
    }

    fn push(&mut self, kind: Kind, text: String, needs: Option<usize>) -> usize {
        let section = self.section();
        if let Some(last) = self.page.all.last_mut()
            && last.section == section
        {
            let ends_in_colon = last.text.trim_end_matches('*').ends_with(':');
            last.announces = last.is_support() || (ends_in_colon && last.language().is_none());
        }
        self.page.all.push(Passage {
            section,
            kind,
            text,
            continues: false,
            needs,
            announces: false,
            label: self.tab.or(self.zone),
        });
        self.page.all.len() - 1
    }

    /// Adds the pieces of one block. The first needs `introduction`, and so do the others if it is code.
    fn push_pieces(&mut self, kind: Kind, pieces: &[&str], introduction: Option<usize>) {
        let is_code = matches!(kind, Kind::Code(_));
        for (place, &piece) in pieces.iter().enumerate() {
            let needs = introduction.filter(|_| place == 0 || is_code);
            let number = self.push(kind.clone(), piece.into(), needs);
            self.page.all[number].continues = place > 0;
            if !is_code {
                self.prose = Some(number);
            }
        }
    }

    /// The prose just before, if it ends in a colon.
    fn introduction(&self) -> Option<usize> {
        let number = self.prose?;
        let is_last = self.page.all[number + 1..]
            .iter()
            .all(|later| later.kind == Kind::Label);
        let text = self.page.all[number].text.trim_end_matches('*');
        (is_last && text.ends_with(':')).then_some(number)
    }

    fn add_paragraph(&mut self, text: String, depth: usize) {
        let is_byline = self.page.all.is_empty() && text.starts_with("By ") && !text.ends_with('.');
        if text == END_OF_TABS {
            self.tab = None;
        } else if text.starts_with(TAB) {
            self.tab = None;
            self.tab = Some(self.push(Kind::Label, text, None));
        } else if text.starts_with(ZONE) {
            self.zone = None;
            self.zone = Some(self.push(Kind::Label, text, None));
        } else if text.starts_with(MISSING_SNIPPET) {
            self.add_missing_sample();
        } else if !is_byline {
            let item = self.item.filter(|_| depth > 0);
            let needs = self
                .introduction()
                .or(item)
                .or(self.code_referred_to(&text));
            let first = self.page.all.len();
            self.push_pieces(Kind::Prose, &pieces::of_prose(&text), needs);
            // A short item with a paragraph under it is only that paragraph's name.
            if let Some(item) = item.filter(|&item| item + 1 == first) {
                self.page.all[item].announces |= self.page.all[item].text.len() < SHORT_ITEMS;
            }
        }
    }

    /// The short block of code just before, if a paragraph starts by pointing back at it.
    fn code_referred_to(&self, text: &str) -> Option<usize> {
        let number = self.page.all.len().checked_sub(1)?;
        let code = &self.page.all[number];
        let is_short = code.language().is_some() && !code.continues && code.text.len() < SHORT_CODE;
        // Otherwise each paragraph of a walk-through would need all those before it.
        let is_chained = code
            .needs
            .is_some_and(|prose| self.page.all[prose].needs.is_some());
        let points_back = POINTING_BACK.iter().any(|start| text.starts_with(start));
        (points_back && is_short && !is_chained && code.section == self.section()).then_some(number)
    }

    /// The note becomes a part of the text that announces the sample, since alone it is worth nothing.
    fn add_missing_sample(&mut self) {
        if let Some(number) = self.introduction() {
            self.page.all[number].text += &format!(" {MISSING_SNIPPET}.)");
        }
    }

    fn add_item(&mut self, text: String, depth: usize) {
        self.list_heads.truncate(depth);
        while self.list_heads.len() < depth {
            let is_nested = !self.list_heads.is_empty();
            let head = if is_nested {
                self.prose
            } else {
                self.introduction()
            };
            self.list_heads.push(head);
        }
        let section = self.section();
        let head = self.list_heads[depth - 1];
        if let Some(last) = self.page.all.last_mut()
            && last.kind == Kind::Item
            && last.section == section
            && (depth > 1 || last.needs == head)
            && last.text.len() + text.len() < SHORT_ITEMS
        {
            last.text += &format!("\n{text}");
            return;
        }
        self.item = Some(self.page.all.len());
        self.push_pieces(Kind::Item, &pieces::of_prose(&text), head);
    }

    fn add_code(&mut self, language: &str, code: &str, cuts_code: bool) {
        let pieces = if cuts_code {
            pieces::of_code(code)
        } else {
            vec![code]
        };
        self.push_pieces(Kind::Code(language.into()), &pieces, self.prose);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPTIONS: Options = Options {
        language: "csharp",
        cuts_code: true,
    };

    #[test]
    fn a_passage_brings_what_it_cannot_stand_without() {
        let cases: [(&str, &str, &[&str]); 8] = [
            (
                "- `--quiet`\n\n  Says less.",
                "- `--quiet`",
                &["- `--quiet`", "Says less."],
            ),
            (
                "Run:\n```cs\nx\n```\nThis runs.",
                "This runs.",
                &["Run:", "x", "This runs."],
            ),
            (
                "Do this:\n```cs\nRun();\n```\nDone.",
                "Do this:",
                &["Do this:", "Run();"],
            ),
            (
                "It runs.\n```cs\nRun();\n```",
                "Run();",
                &["It runs.", "Run();"],
            ),
            ("It runs.\n```cs\nRun();\n```", "It runs.", &["It runs."]),
            (
                "A | B\n-|-\n1 | 2\n3 | 4",
                "| 3 | 4 |",
                &["| A | B |\n|-|-|", "| 3 | 4 |"],
            ),
            (
                "**Tab: CLI**\n\nOne.\n\nTwo.",
                "Two.",
                &["**Tab: CLI**", "One.", "Two."],
            ),
            ("Do:\n## Next\nMore.", "Do:", &["Do:"]),
        ];
        for (markdown, wanted, expected) in cases {
            let page = split(markdown, OPTIONS);
            let number = page.all.iter().position(|passage| passage.text == wanted);
            let mut group = page.with_context(number.unwrap());
            group.sort_unstable();
            let texts: Vec<_> = group.iter().map(|&at| &page.all[at].text).collect();
            assert_eq!(texts, expected, "{markdown}");
        }
    }

    #[test]
    fn a_sample_in_several_languages_is_kept_in_the_wanted_one() {
        let markdown = "```vb\nA\n```\n```csharp\nB\n```\n```xml\nC\n```\nOr:\n```vb\nD\n```";
        for (language, expected) in [("csharp", "BCOr:D"), ("vb", "ACOr:D")] {
            let page = split(
                markdown,
                Options {
                    language,
                    ..OPTIONS
                },
            );
            let texts: String = page.all.into_iter().map(|passage| passage.text).collect();
            assert_eq!(texts, expected);
        }
    }

    #[test]
    fn zones_for_languages_outside_dotnet_give_way_to_the_one_for_csharp() {
        let python = format!("{LANGUAGE_ZONE}python**\n\nA\n## Next\nB\n```python\nC\n```\n");
        let both = format!("{python}{LANGUAGE_ZONE}csharp**\n\nD");
        for (markdown, expected) in [(python, "ABC"), (both, "BD")] {
            let passages = split(&markdown, OPTIONS).all.into_iter();
            let shown = passages.filter(|passage| !passage.is_support());
            let texts: String = shown.map(|passage| passage.text).collect();
            assert_eq!(texts, expected);
        }
    }

    #[test]
    fn repeated_headings_are_numbered_and_lists_of_links_are_dropped() {
        let page = split(
            "# Use\n## Use\n### Why\na\n## Use\nb\n## See also\n- c",
            OPTIONS,
        );
        let anchors: Vec<_> = page
            .sections
            .iter()
            .map(|section| &section.anchor)
            .collect();
        assert_eq!(anchors, ["", "use-1", "why", "use-2", "see-also"]);
        assert_eq!(page.sections[2].parent, Some(1));
        assert_eq!(page.all.len(), 2);
    }
}
