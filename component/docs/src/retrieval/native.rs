//! Finds the pages that are in a query's own language, if that is not English.
//!
//! The usual search turns a query into English, and leans on a sentence model that knows no other language. Both
//! would lose a team's German or Chinese page. So the sets that are not from Learn are first searched by the words
//! as typed, with no model. What that finds counts only if it has enough of the query and is not in English, which
//! leaves every other search as it was.

use super::found::Found;
use super::gather;
use super::query::intent::Intent;
use super::query::language;
use super::query::native::{self, Tongue};
use super::rank::{self, Candidate, Wanted};
use super::request::Request;
use super::scoped::ScopedSource;
use crate::call::Call;
use crate::note::Note;
use crate::sources::vocabulary::Vocabulary;
use index::dotnet::urls::LEARN;
use index::format::file::Result;
use index::format::manifest::Kind;
use index::{markdown, text};
use pulldown_cmark::{Event, Tag, TagEnd};

/// Some page must have this share of the query in one section. With no list of a language's filler, much of a
/// question is words that no page has.
const MIN_BEST_SHARE: f32 = 0.2;
/// Any page that has this much then competes, since its title may tell more than its sections.
const MIN_SHARE: f32 = 0.1;
/// A Spanish query may as well be meant for Microsoft's pages, so it takes more to join them, and more again to
/// come before them.
const MIN_BEST_SHARE_OF_SPANISH: f32 = 0.4;
const MIN_SHARE_TO_LEAD_SPANISH: f32 = 0.6;
/// If an English page has nearly as much of the query as the best other page, the query is just some names.
const NEARLY_AS_MUCH: f32 = 0.9;
/// How much of a page is read to tell its language.
const SAMPLE_BYTES: u32 = 3000;
/// English prose has a smaller share than this of names and rare words.
const MIN_FOREIGN_SHARE: f32 = 0.3;
/// Shorter words of many languages are English words too, by chance.
const MIN_TELLING_LETTERS: usize = 4;

/// The pages in the language of a query.
pub struct Native<'a> {
    /// Those pages, of which there is at least one.
    pub found: Found<'a>,
    /// Their place beside the pages of the usual search.
    pub standing: Standing,
}

/// How the pages in a query's language stand to those of the usual search.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// The usual search could make nothing of the query.
    Alone,
    /// They come first.
    Leading,
    /// The query is as likely meant for Microsoft's pages.
    Following,
}

/// `None` if the query is in English, or no page in its language has enough of it.
pub fn find<'a>(call: &Call<'a>, request: &Request<'a>) -> Result<Option<Native<'a>>> {
    let mut sources = gather::library(call, &request.scope);
    sources.retain(|source| source.base_url().is_none_or(|url| !url.starts_with(LEARN)));
    if sources.is_empty() {
        return Ok(None);
    }
    let typed = &request.essence.text;
    let tongue = Tongue::of(typed, &microsoft_vocabulary(call));
    if tongue == Tongue::English {
        return Ok(None);
    }
    let own = Vocabulary(sources.iter().map(|source| source.pages()).collect());
    let query = native::understand(typed, tongue, &own);
    let wanted = Wanted {
        target: &call.target,
        meaning: None,
        areas: 0,
        code_languages: request.code_languages,
    };
    let ranking = rank::rank(&query, &sources, &wanted)?;
    let mut found = Found {
        request: request.clone(),
        language: language::wanted(&query, request.code_languages, &call.members),
        query,
        meaning: None,
        upgrade: None,
        sources,
        learn_deadline: None,
        ranking,
        notes: Vec::from_iter(request.essence.is_cut.then_some(Note::QueryCut)),
    };
    found.notes.extend(call.library.faults());
    let Some(share) = keep_foreign_pages(&mut found, tongue)? else {
        return Ok(None);
    };
    let standing = standing(call, &found, tongue, share);
    if standing == Standing::Alone && call.may_ask_learn && request.scope.is_on_learn() {
        found.notes.push(Note::LearnNotAsked);
    }
    Ok(Some(Native { found, standing }))
}

/// `share` is how much of the query the best of the pages has.
fn standing(call: &Call, found: &Found, tongue: Tongue, share: f32) -> Standing {
    // A compiler's message may be in any language, and its code names the page that explains it.
    let has_code = !found.query.codes.is_empty();
    if has_code || (tongue == Tongue::Spanish && share < MIN_SHARE_TO_LEAD_SPANISH) {
        return Standing::Following;
    }
    let public_words = call.public_words(&found.request.essence.text, &found.request.locale);
    let is_telling = |word: &String| word.len() >= MIN_TELLING_LETTERS;
    if public_words.iter().any(is_telling) || Intent::of(&found.query).names_dotnet {
        Standing::Leading
    } else {
        Standing::Alone
    }
}

fn microsoft_vocabulary<'a>(call: &Call<'a>) -> Vocabulary<'a> {
    let sets = call.library.pages();
    let sets = sets.filter(|(set, _)| set.kind == Kind::Guide || set.base_url.starts_with(LEARN));
    Vocabulary(sets.map(|(_, pages)| pages).collect())
}

/// Drops the candidates that are in English or have too little of the query. Returns the largest share that one
/// of the rest has, unless that is too small or an English page does as well.
fn keep_foreign_pages(found: &mut Found, tongue: Tongue) -> Result<Option<f32>> {
    let known_share = known_share(found);
    let mut best_foreign = 0.0_f32;
    let mut best_english = 0.0_f32;
    for candidate in std::mem::take(&mut found.ranking.candidates) {
        let share = known_share * candidate.features.best_section;
        if share < MIN_SHARE {
            continue;
        }
        if is_foreign(&sample(&found.sources[candidate.source], &candidate)?) {
            best_foreign = best_foreign.max(share);
            found.ranking.candidates.push(candidate);
        } else {
            best_english = best_english.max(share);
        }
    }
    let is_surely_foreign =
        tongue == Tongue::Spanish || found.query.words.iter().any(|word| !word.is_ascii());
    let is_just_names = !is_surely_foreign && best_english >= NEARLY_AS_MUCH * best_foreign;
    let needed = match tongue {
        Tongue::Spanish => MIN_BEST_SHARE_OF_SPANISH,
        _ => MIN_BEST_SHARE,
    };
    Ok((best_foreign >= needed && !is_just_names).then_some(best_foreign))
}

/// The share of the query that any page has. Rarity is left out, since in a set of a few pages one missing word
/// would outweigh all those that were found.
fn known_share(found: &Found) -> f32 {
    let mut all = f32::EPSILON;
    let mut known = 0.0;
    for term in &found.query.terms {
        all += term.weight;
        let mut ranked_by = found.ranking.terms.iter();
        if ranked_by.any(|other| other.forms[0] == term.text) {
            known += term.weight;
        }
    }
    known / all
}

/// The start of a page's Markdown.
fn sample(source: &ScopedSource, candidate: &Candidate) -> Result<String> {
    let mut stored = source.pages().text(&candidate.record);
    let len = stored.contents()?.len;
    stored.markdown(0..len.min(SAMPLE_BYTES))
}

/// Whether a page's prose is in another language than English.
fn is_foreign(page: &str) -> bool {
    let mut words = 0_u32;
    let mut foreign_words = 0_u32;
    let mut in_code = false;
    for event in markdown::parser(page) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(prose) if !in_code => {
                let plain = text::tokens(&prose).filter(|word| text::camel_breaks(word) == 0);
                for word in plain {
                    words += 1;
                    foreign_words += u32::from(!native::is_english(&text::fold(word)));
                }
            }
            _ => {}
        }
    }
    foreign_words as f32 > MIN_FOREIGN_SHARE * words as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pages_language_is_that_of_its_prose() {
        let code = "```\nthe client is used to send the request to the server\n```\n";
        let cases = [
            ("Deploy Zorblax with the AddHarborClient method.", false),
            ("Run `erneuern zertifikat monatlich` first.", false),
            ("Das Zertifikat wird monatlich erneuert.", true),
            ("Los certificados se renuevan cada mes.", true),
            ("调用AddHarborClient方法注册客户端。", true),
            ("", false),
        ];
        for (prose, expected) in cases {
            assert_eq!(
                is_foreign(&format!("{prose}\n\n{code}")),
                expected,
                "{prose}"
            );
        }
    }
}
