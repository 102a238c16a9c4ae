//! `search_dotnet_samples`: picks whole code blocks from the pages that rank best.

use crate::fetch::{Document, address};
use crate::snippet::coverage;
use crate::{Call, Failure, Question, learn, unreadable};
use index::markdown::{self, Fences, Heading};
use index::pages::LANGUAGES;
use std::cell::OnceCell;
use std::fmt;

const LOCAL_PAGES: usize = 10;
const LEARN_PAGES: usize = 3;
const PER_PAGE: usize = 3;
/// Five samples stay under 8 KB in all; a block that does not fit is passed over, never cut.
const BYTES_PER_FIVE: usize = 7400;

#[derive(Debug, Clone)]
pub struct Sample {
    pub title: String,
    pub url: String,
    pub language: String,
    pub code: String,
    pub source: String,
    pub provenance: String,
}

#[derive(Debug)]
pub struct Samples {
    pub samples: Vec<Sample>,
    pub notes: Vec<String>,
}

impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            title,
            url,
            language,
            code,
            provenance,
            ..
        } = self;
        writeln!(
            out,
            "{title}\n{url}\nSource: {provenance}\n\n{}",
            markdown::fenced(language, code)
        )
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (1..)
            .zip(&self.samples)
            .try_for_each(|(number, sample)| writeln!(out, "## {number}. {sample}"))?;
        out.write_str(&self.notes.join("\n"))
    }
}

struct Block {
    heading: Option<Heading>,
    /// The last line of prose before it.
    lead: String,
    language: String,
    code: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut fences, mut heading, mut lead, mut margin) =
        (Vec::<Block>::new(), Fences::default(), None, "", 0);
    for line in page.lines() {
        let was_open = fences.opening.is_some();
        let is_margin = |c: char| matches!(c, ' ' | '\t' | '>');
        match (fences.is_code(line), was_open, blocks.last_mut()) {
            (true, false, _) => {
                margin = line.len() - line.trim_start_matches(is_margin).len();
                let language =
                    markdown::language(line[margin..].trim_start_matches(['`', '~']).trim());
                blocks.push(Block {
                    heading: heading.clone(),
                    lead: lead.into(),
                    language,
                    code: String::new(),
                });
            }
            (true, true, Some(block)) if fences.opening.is_some() => {
                let indent = line.len() - line.trim_start_matches(is_margin).len();
                block.code.extend([&line[indent.min(margin)..], "\n"]);
            }
            (false, ..) if !line.is_empty() => {
                heading = Heading::parse(line)
                    .filter(|heading| heading.level > 1)
                    .or(heading);
                lead = line;
            }
            _ => {}
        }
    }
    blocks
}

impl Call<'_> {
    pub fn samples(&self, question: &Question, language: Option<&str>) -> Result<Samples, Failure> {
        let language = language
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(markdown::language);
        let languages = match &language {
            None => u16::MAX,
            Some(name) => LANGUAGES
                .iter()
                .position(|known| known == name)
                .map(|bit| 1 << bit)
                .ok_or_else(|| {
                    Failure::Invalid(format!(
                        "Unknown language `{name:.40}`. Use one of: {}.",
                        LANGUAGES.join(", ")
                    ))
                })?,
        };
        let from_learn = OnceCell::new();
        let mut found = self.find(question, None, languages, &from_learn)?;

        let candidates = &found.ranking.candidates;
        let is_local = |at: &usize| found.sources[candidates[*at].source].set.is_some();
        let has_local_copy = |at: &usize| {
            (0..candidates.len())
                .filter(is_local)
                .any(|own| candidates[own].card.url == candidates[*at].card.url)
        };
        let remote: Vec<_> = (0..candidates.len().min(LOCAL_PAGES))
            .filter(|at| !has_local_copy(at))
            .take(LEARN_PAGES)
            .collect();
        let addresses: Vec<_> = remote
            .iter()
            .filter_map(|&at| address(&candidates[at].card.url))
            .collect();
        let wait = if (0..candidates.len()).any(|at| is_local(&at)) {
            learn::SHORT_WAIT
        } else {
            learn::FULL_WAIT / 2
        };
        let fetched =
            remote
                .iter()
                .zip(self.docs.learn.pages(&addresses, &self.target, None, wait));
        let mut pages: Vec<(usize, Document)> = fetched
            .filter_map(|(&at, page)| Some((at, page.ok()?)))
            .collect();
        for at in (0..candidates.len())
            .filter(is_local)
            .take(LOCAL_PAGES.max(found.top))
        {
            let source = &found.sources[candidates[at].source];
            let stored = source
                .set
                .map(|set| self.stored(set, source.pages, candidates[at].page, &self.target));
            pages.extend(
                stored
                    .transpose()
                    .map_err(unreadable)?
                    .map(|page| (at, page)),
            );
        }

        let mut scored = Vec::new();
        for (at, page) in pages {
            let (card, terms) = (&candidates[at].card, &found.ranking.terms);
            let page_title = found.sources[candidates[at].source]
                .pages
                .text(card)
                .contents()
                .map_err(unreadable)?
                .title;
            let is_wanted = |block: &Block| {
                language
                    .as_ref()
                    .map_or(LANGUAGES.contains(&block.language.as_str()), |name| {
                        *name == block.language
                    })
            };
            let source = found.label(candidates[at].source).0;
            let score = |block: Block| {
                let (heading, anchor) = block
                    .heading
                    .map(|heading| {
                        (
                            format!(": {}", heading.text),
                            format!("#{}", heading.anchor),
                        )
                    })
                    .unwrap_or_default();
                let score = coverage(&block.code, terms)
                    + 0.5 * coverage(&format!("{heading} {}", block.lead), terms)
                    + 3.0 / (3.0 + at as f32)
                    + 0.3 * (block.code.lines().count().min(6) as f32 / 6.0)
                    + 0.25
                        * f32::from(matches!(
                            block.language.as_str(),
                            "csharp" | "razor" | "xaml"
                        ));
                let (title, url) = (
                    format!("{page_title}{heading}"),
                    format!("{}{anchor}", card.url),
                );
                (
                    score,
                    Sample {
                        title,
                        url,
                        language: block.language,
                        code: block.code,
                        source: source.clone(),
                        provenance: page.provenance.clone(),
                    },
                )
            };
            let mut own: Vec<_> = blocks(&page.markdown)
                .into_iter()
                .filter(is_wanted)
                .filter(|block| !block.code.trim().is_empty())
                .map(score)
                .collect();
            own.sort_by(|a, b| b.0.total_cmp(&a.0));
            scored.extend(own.into_iter().take(PER_PAGE));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut samples, mut room) =
            (Vec::<Sample>::new(), BYTES_PER_FIVE * found.top.div_ceil(5));
        for (_, sample) in scored {
            let size = sample.to_string().len();
            if samples.len() < found.top
                && size <= room
                && found.scope.contains(&sample.url)
                && !samples.iter().any(|other| other.code == sample.code)
            {
                room -= size;
                samples.push(sample);
            }
        }
        if samples.is_empty() && !remote.is_empty() {
            // Learn's pages could not be read or had no code, so the guide gets its turn.
            return Call {
                may_ask_learn: false,
                ..self.clone()
            }
            .samples(question, language.as_deref())
            .map(|mut guide| {
                guide
                    .notes
                    .push("Microsoft Learn's pages gave no samples.".into());
                guide
            });
        }
        if samples.is_empty() {
            found.notes.insert(
                0,
                "No code samples match. Try other words, or search_dotnet_docs.".into(),
            );
        }
        Ok(Samples {
            samples,
            notes: found.notes,
        })
    }
}
