//! Decides which fields each piece of a page's Markdown counts in.

use super::counter::TermCounter;
use crate::dotnet::LANGUAGES;
use crate::format::pages::{Field, Section};
use crate::markdown::{self, MISSING_SNIPPET, MONIKER_MARK, OWN_ANCHOR_MARK};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

/// Prose belongs to the lead until that has this many words.
const LEAD_WORDS: u16 = 60;

/// Counts a page's text, and returns the position of each section's first word.
pub(super) fn count(counter: &mut TermCounter, page: &str, sections: &[Section]) -> Vec<u32> {
    let mut section_starts = Vec::new();
    let mut in_heading = false;
    let mut in_code = false;
    for (event, range) in markdown::parser(page).into_offset_iter() {
        while let Some(next) = sections.get(section_starts.len())
            && next.start as usize <= range.start
        {
            section_starts.push(counter.stats.words);
        }
        match event {
            Event::Start(Tag::Heading { .. }) => in_heading = true,
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                in_code = true;
                counter.stats.languages |= language_bit(&label);
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if is_mark(&text) => {}
            Event::Text(text) | Event::Code(text) => {
                let has_short_lead = counter.stats.lengths[Field::Lead as usize] < LEAD_WORDS;
                if in_heading {
                    let heading = text.split(OWN_ANCHOR_MARK).next().unwrap_or_default();
                    counter.count(heading, &[Field::Headings, Field::Body]);
                } else if has_short_lead && !in_code {
                    counter.count(&text, &[Field::Lead, Field::Body]);
                } else {
                    counter.count(&text, &[Field::Body]);
                }
            }
            Event::Html(html) => {
                for text in between_tags(&html) {
                    counter.count(text, &[Field::Body]);
                }
            }
            _ => {}
        }
    }
    section_starts.resize(sections.len(), counter.stats.words);
    section_starts
}

/// Whether a text is one of the dialect's own marks, and not the author's words.
fn is_mark(text: &str) -> bool {
    text.starts_with(MONIKER_MARK) || text.starts_with(MISSING_SNIPPET)
}

/// Zero for a language that samples cannot be filtered by.
fn language_bit(label: &str) -> u16 {
    let language = markdown::language(label);
    let place = LANGUAGES.iter().position(|known| *known == language);
    place.map_or(0, |place| 1 << place)
}

fn between_tags(html: &str) -> impl Iterator<Item = &str> {
    html.split('<').map(|piece| match piece.split_once('>') {
        Some((_tag, text)) => text,
        None => piece,
    })
}
