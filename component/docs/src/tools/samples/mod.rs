//! `search_dotnet_samples`: picks whole code blocks from the pages that rank best.

mod blocks;
mod pages;

use crate::call::Call;
use crate::failure::unreadable;
use crate::note::{self, Note};
use crate::origin::Origin;
use crate::retrieval;
use crate::retrieval::excerpt::coverage;
use crate::retrieval::found::Found;
use crate::retrieval::rank::FoundTerm;
use crate::retrieval::request::Request;
use blocks::{Block, blocks};
use index::dotnet::LANGUAGES;
use index::markdown;
use interface::tools::SamplesArguments;
use mcp::tool::Failure;
use pages::Page;
use std::fmt;

const PER_PAGE: usize = 3;
/// Five samples stay under 8 KB in all; a block that does not fit is passed over, never cut.
const BYTES_PER_FIVE: usize = 7400;

/// The worth of having the query in a block's heading and lead, beside having it in the code.
const INTRODUCTION: f32 = 0.5;
/// The place in the ranking whose page is worth half as much as the first.
const HALF_WORTH_PLACE: f32 = 3.0;
/// The worth of having [`ENOUGH_LINES`].
const LENGTH: f32 = 0.3;
const ENOUGH_LINES: usize = 6;
/// The worth of being in one of [`MAIN_LANGUAGES`].
const MAIN_LANGUAGE: f32 = 0.25;
const MAIN_LANGUAGES: [&str; 3] = ["csharp", "razor", "xaml"];

/// A whole block of code from a page.
#[derive(Debug, Clone)]
pub struct Sample {
    /// The page's title, and the heading that the block is under.
    pub title: String,
    /// The URL of that section.
    pub url: String,
    /// The block's language, such as `csharp`.
    pub language: String,
    /// Its text.
    pub code: String,
    /// The kind of source that gave it.
    pub source: Origin,
    /// Where the text is from, and how old it is.
    pub provenance: String,
}

/// The reply to a search for samples. `Display` gives its text.
#[derive(Debug)]
pub struct Samples {
    /// The best first.
    pub samples: Vec<Sample>,
    /// How the reply came about.
    pub notes: Vec<Note>,
}

impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.title)?;
        writeln!(out, "{}", self.url)?;
        writeln!(out, "Source: {}", self.provenance)?;
        writeln!(out, "\n{}", markdown::fenced(&self.language, &self.code))
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (number, sample) in (1..).zip(&self.samples) {
            writeln!(out, "## {number}. {sample}")?;
        }
        note::write_lines(out, &self.notes)
    }
}

struct Scored {
    score: f32,
    sample: Sample,
}

/// Searches for samples.
pub fn run(call: &Call, arguments: &SamplesArguments) -> Result<Samples, Failure> {
    let languages = wanted_languages(arguments.language.as_deref())?;
    let scope = arguments.scope.as_deref();
    let mut request = Request::new(call, &arguments.query, arguments.top, scope, None)?;
    request.code_languages = Some(languages);
    let found = retrieval::find(call, request)?;

    let on_learn = pages::only_on_learn(&found);
    let mut pages = pages::from_learn(call, &found, &on_learn).map_err(unreadable)?;
    pages.extend(pages::local(call, &found).map_err(unreadable)?);
    let scored = pages
        .iter()
        .flat_map(|page| best_of_page(page, &found, languages));
    let samples = choose(scored.collect(), &found.request);

    if samples.is_empty() && !on_learn.is_empty() {
        return without_learn(call, arguments);
    }
    let mut notes = found.notes;
    if samples.is_empty() {
        notes.insert(0, Note::NoSamples);
    }
    Ok(Samples { samples, notes })
}

/// Learn's pages could not be read or had no code, so the guide gets its turn.
fn without_learn(call: &Call, arguments: &SamplesArguments) -> Result<Samples, Failure> {
    let mut call = call.clone();
    call.may_ask_learn = false;
    let mut reply = run(&call, arguments)?;
    reply.notes.push(Note::LearnGaveNoSamples);
    Ok(reply)
}

/// A bit for each of [`LANGUAGES`] that the `language` argument allows.
fn wanted_languages(argument: Option<&str>) -> Result<u16, Failure> {
    let name = match argument.map(str::trim) {
        None | Some("") => return Ok(u16::MAX),
        Some(label) => markdown::language(label),
    };
    language_bit(&name).ok_or_else(|| {
        let known = LANGUAGES.join(", ");
        Failure::Invalid(format!(
            "Unknown language `{name:.40}`. Use one of: {known}."
        ))
    })
}

fn language_bit(name: &str) -> Option<u16> {
    let place = LANGUAGES.iter().position(|&known| known == name)?;
    Some(1 << place)
}

fn best_of_page(page: &Page, found: &Found, languages: u16) -> Vec<Scored> {
    let candidate = &found.ranking.candidates[page.place];
    let mut scored = Vec::new();
    for block in blocks(&page.markdown) {
        let is_wanted = language_bit(&block.language).is_some_and(|bit| languages & bit != 0);
        if !is_wanted || block.code.trim().is_empty() {
            continue;
        }
        let mut title = page.title.clone();
        let mut url = candidate.record.url.clone();
        if let Some(heading) = &block.heading {
            title += &format!(": {}", heading.text);
            url += &format!("#{}", heading.anchor);
        }
        let score = score(&block, page.place, &found.ranking.terms);
        let sample = Sample {
            title,
            url,
            language: block.language,
            code: block.code,
            source: found.source_of(candidate).origin(),
            provenance: page.provenance.clone(),
        };
        scored.push(Scored { score, sample });
    }
    sort_best_first(&mut scored);
    scored.truncate(PER_PAGE);
    scored
}

fn score(block: &Block, place: usize, terms: &[FoundTerm]) -> f32 {
    let heading = block
        .heading
        .as_ref()
        .map_or("", |heading| heading.text.as_str());
    let introduction = format!("{heading} {}", block.lead);
    let lines = block.code.lines().count().min(ENOUGH_LINES);
    coverage(&block.code, terms)
        + INTRODUCTION * coverage(&introduction, terms)
        + HALF_WORTH_PLACE / (HALF_WORTH_PLACE + place as f32)
        + LENGTH * (lines as f32 / ENOUGH_LINES as f32)
        + MAIN_LANGUAGE * f32::from(MAIN_LANGUAGES.contains(&block.language.as_str()))
}

fn sort_best_first(scored: &mut [Scored]) {
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// The best samples that are in scope, differ from each other, and fit in the reply.
fn choose(mut scored: Vec<Scored>, request: &Request) -> Vec<Sample> {
    sort_best_first(&mut scored);
    let mut samples: Vec<Sample> = Vec::new();
    let mut room = BYTES_PER_FIVE * request.top.div_ceil(5);
    for Scored { sample, .. } in scored {
        if samples.len() == request.top {
            break;
        }
        let size = sample.to_string().len();
        let is_repeat = samples.iter().any(|other| other.code == sample.code);
        if size <= room && !is_repeat && request.scope.contains(&sample.url) {
            room -= size;
            samples.push(sample);
        }
    }
    samples
}
