//! `search_dotnet_samples`: gives the passages that are code, each whole and with the text that introduces it.

use crate::call::Call;
use crate::failure::unreadable;
use crate::note::{self, Note};
use crate::origin::Origin;
use crate::retrieval;
use crate::retrieval::passages::versions::{self, Fit};
use crate::retrieval::passages::{self, ReadPage};
use crate::retrieval::request::Request;
use index::dotnet::LANGUAGES;
use index::markdown;
use interface::tools::SamplesArguments;
use mcp::tool::Failure;
use std::{fmt, mem};

const PER_PAGE: usize = 3;
/// Five samples stay under 8 KB in all; a block that does not fit is passed over, never cut.
const BYTES_PER_FIVE: usize = 7400;

/// What is added to a passage's score for having all of the query's terms in the code itself.
const OWN_TERMS: f32 = 3.0;
/// The same for having [`ENOUGH_LINES`], since one line is a poor sample.
const LENGTH: f32 = 1.0;
const ENOUGH_LINES: usize = 6;
/// The same for being in the project's language or in one of [`MARKUP_LANGUAGES`].
const MAIN_LANGUAGE: f32 = 1.5;
const MARKUP_LANGUAGES: [&str; 2] = ["razor", "xaml"];

/// A whole block of code from a page.
#[derive(Debug, Clone)]
pub struct Sample {
    /// The page's title, and the heading that the block is under.
    pub title: String,
    /// The URL of that section.
    pub url: String,
    /// The page's own words before the block, and a remark if it needs a later version.
    pub introduction: Vec<String>,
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
        for paragraph in &self.introduction {
            writeln!(out, "\n{paragraph}")?;
        }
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
    is_other_version: bool,
}

/// Searches for samples.
pub fn run(call: &Call, arguments: &SamplesArguments) -> Result<Samples, Failure> {
    let languages = wanted_languages(arguments.language.as_deref())?;
    let scope = arguments.scope.as_deref();
    let mut request = Request::new(call, &arguments.query, arguments.top, scope, None)?;
    request.code_languages = Some(languages);
    let call = &call.for_query(&request.essence.text);
    let mut found = retrieval::find(call, request)?;

    let candidates = mem::take(&mut found.ranking.candidates);
    let new_names = versions::new_names(call, &found, &candidates).map_err(unreadable)?;
    let pages = passages::read_and_score(call, &found, candidates).map_err(unreadable)?;
    let best = |page| {
        best_of_page(
            page,
            &versions::fit(call, page, &new_names),
            languages,
            found.language,
        )
    };
    let chosen = choose(pages.iter().flat_map(best).collect(), &found.request);

    let mut notes = found.notes;
    let has_other_versions = chosen.iter().any(|own| own.is_other_version);
    notes.push(
        call.target
            .note_for_passages(has_other_versions, call.library.newest_stable()),
    );
    let has_learn_code = |page: &ReadPage| {
        page.passages
            .all
            .iter()
            .any(|passage| passage.language().is_some())
    };
    let mut from_learn = pages
        .iter()
        .filter(|page| page.origin == Origin::Learn)
        .peekable();
    if from_learn.peek().is_some() && !from_learn.any(has_learn_code) {
        notes.push(Note::LearnGaveNoSamples);
    }
    if chosen.is_empty() {
        notes.insert(0, Note::NoSamples);
    }
    let samples = chosen.into_iter().map(|own| own.sample).collect();
    Ok(Samples { samples, notes })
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

fn best_of_page(page: &ReadPage, fit: &Fit, languages: u16, main_language: &str) -> Vec<Scored> {
    let evidence = page.evidence();
    let mut scored = Vec::new();
    for (number, passage) in page.passages.all.iter().enumerate() {
        let is_wanted =
            |language: &&str| language_bit(language).is_some_and(|bit| languages & bit != 0);
        let Some(language) = passage.language().filter(is_wanted) else {
            continue;
        };
        // The words that introduce code often say better what it does.
        let own_score = page.scores[number];
        let introduced = passage
            .needs
            .map_or(own_score, |prose| own_score.max(page.scores[prose]));
        let lines = passage.text.lines().take(ENOUGH_LINES).count();
        let is_main = language == main_language || MARKUP_LANGUAGES.contains(&language);
        let score = page.score
            + (introduced - evidence)
            + fit.factors[number].ln()
            + OWN_TERMS * page.features[number].terms
            + LENGTH * lines as f32 / ENOUGH_LINES as f32
            + MAIN_LANGUAGE * f32::from(is_main);
        scored.push((score, number));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = scored.into_iter().take(PER_PAGE);
    best.map(|(score, number)| sample(page, fit, number, score))
        .collect()
}

fn sample(page: &ReadPage, fit: &Fit, number: usize, score: f32) -> Scored {
    let all = &page.passages.all;
    let code = &all[number];
    let mut title = page.title.clone();
    let mut url = page.url().to_owned();
    if code.section > 0 {
        let section = &page.passages.sections[code.section];
        title += &format!(": {}", section.heading);
        url += &format!("#{}", section.anchor);
    }
    let remark = [Some(number), code.needs]
        .into_iter()
        .flatten()
        .find_map(|at| fit.remarks[at].clone());
    let is_other_version = remark.is_some() || page.is_other_version;
    let context = [code.needs, code.label].into_iter().flatten();
    let prose = context.map(|at| all[at].text.trim_start().to_owned());
    let sample = Sample {
        title,
        url,
        introduction: remark.into_iter().chain(prose).collect(),
        language: code.language().unwrap_or_default().into(),
        code: format!("{}\n", code.text),
        source: page.origin,
        provenance: page.provenance.clone(),
    };
    Scored {
        score,
        sample,
        is_other_version,
    }
}

/// The best samples that are in scope, differ from each other, and fit in the reply.
fn choose(mut scored: Vec<Scored>, request: &Request) -> Vec<Scored> {
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut chosen: Vec<Scored> = Vec::new();
    let mut room = BYTES_PER_FIVE * request.top.div_ceil(5);
    for own in scored {
        if chosen.len() == request.top {
            break;
        }
        let size = own.sample.to_string().len();
        let is_repeat = chosen
            .iter()
            .any(|other| other.sample.code == own.sample.code);
        if size <= room && !is_repeat && request.scope.contains(&own.sample.url) {
            room -= size;
            chosen.push(own);
        }
    }
    chosen
}
