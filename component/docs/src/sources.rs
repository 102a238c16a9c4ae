//! Decides which of the library, Learn and the guide answer a question, and has their pages ranked.

use crate::learn::{self, Hits};
use crate::library::provenance;
use crate::privacy;
use crate::query::intent::Upgrade;
use crate::query::{self, Query, Vocabulary};
use crate::rank::{self, Ranking, Source, Wanted};
use crate::scope::Scope;
use crate::version::{self, Family};
use crate::{Call, Failure, MAX_TOP, Question, checked, unreadable};
use index::manifest::{Kind, Set};
use index::pages::{Area, PageSet};
use index::urls;
use std::cell::OnceCell;

const FRESH_SECONDS: i64 = 30 * 86_400;

/// Ranked pages, with all that is needed to show them.
pub struct Found<'a> {
    pub scope: Scope,
    pub top: usize,
    pub query: Query,
    pub upgrade: Option<Upgrade>,
    pub sources: Vec<Source<'a>>,
    pub ranking: Ranking,
    pub notes: Vec<String>,
    learn_provenance: &'a str,
    now: i64,
}

impl Found<'_> {
    /// A source's name, and its provenance.
    pub fn label(&self, source: usize) -> (String, String) {
        match self.sources[source].set {
            Some(set) => (
                if set.kind == Kind::Guide {
                    "guide"
                } else {
                    "library"
                }
                .into(),
                provenance(set, self.now),
            ),
            None => ("learn".into(), self.learn_provenance.into()),
        }
    }
}

fn source<'a>(
    set: Option<&'a Set>,
    pages: &'a PageSet,
    places: &'a [usize],
    scope: &Scope,
) -> Option<Source<'a>> {
    // Most sets lie wholly inside or outside a prefix, and then need no look at their URLs.
    let base = set
        .filter(|set| set.kind == Kind::Pages)
        .map(|set| urls::key(&set.base_url));
    let under = |prefix: &String| match &base {
        Some(base) if base.starts_with(prefix) => Some(0..pages.pages()),
        Some(base) if !prefix.starts_with(base) => None,
        _ => pages
            .pages_under(prefix)
            .ok()
            .filter(|range| !range.is_empty()),
    };
    let mut ranges: Vec<_> = scope.prefixes.iter().filter_map(under).collect();
    ranges.dedup();
    (!ranges.is_empty()).then_some(Source {
        set,
        pages,
        ranges,
        places,
    })
}

impl Call<'_> {
    pub(crate) fn is_fresh(&self, set: &Set) -> bool {
        self.now() - set.date <= FRESH_SECONDS
    }

    /// Whether, for each of the scope's repositories, a fresh set has its guides.
    fn is_covered(&self, scope: &Scope, sources: &[Source]) -> bool {
        scope.guides.iter().all(|prefix| {
            let has_guides = |source: &&Source| {
                source
                    .pages
                    .pages_under(prefix)
                    .is_ok_and(|range| !range.is_empty())
            };
            sources
                .iter()
                .filter(has_guides)
                .filter_map(|source| source.set)
                .any(|set| self.is_fresh(set) && prefix.starts_with(&urls::key(&set.base_url)))
        })
    }

    /// `hits` lends a place for Learn's reply, which the result borrows from.
    pub(crate) fn find<'a>(
        &'a self,
        question: &Question,
        locale: Option<&str>,
        languages: u16,
        hits: &'a OnceCell<Hits>,
    ) -> Result<Found<'a>, Failure> {
        let typed = checked("query", &question.query)?;
        let top = match question.top.unwrap_or(5) {
            top @ 1..=MAX_TOP => top as usize,
            _ => {
                return Err(Failure::Invalid(format!(
                    "The argument `top` must be from 1 to {MAX_TOP}."
                )));
            }
        };
        let scope = Scope::named(question.scope.as_deref(), &self.library.own_sets())?;
        let locale = learn::locale(locale)?;
        let in_scope = |kind| {
            let sets = self
                .library
                .pages()
                .filter(move |(set, _)| set.kind == kind);
            sets.filter_map(|(set, pages)| source(Some(set), pages, &[], &scope))
        };
        let mut sources: Vec<_> = in_scope(Kind::Pages).collect();
        let known = self
            .library
            .pages()
            .filter(|(set, _)| set.kind == Kind::Guide)
            .map(|(_, pages)| pages);
        let query = Query::understand(
            typed,
            &Vocabulary(
                sources
                    .iter()
                    .map(|source| source.pages)
                    .chain(known)
                    .collect(),
            ),
        );
        let upgrade = query.upgrade(
            typed,
            self.docs
                .settings
                .project
                .as_ref()
                .and_then(version::of_project),
            self.library.newest_stable(),
        );

        let for_framework = if self.target.version.family == Family::Framework {
            Area::Framework.bit() | Area::Ef6.bit()
        } else {
            0
        };
        let wanted = Wanted {
            areas: for_framework,
            languages,
        };
        let rank = |sources: &[Source]| rank::rank(&query, sources, &wanted).map_err(unreadable);
        let mut ranking = rank(&sources)?;
        let mut notes: Vec<_> = query
            .note()
            .into_iter()
            .chain([self.target.note()])
            .collect();
        let lacks_version = ranking
            .candidates
            .first()
            .is_some_and(|first| !self.target.version.fits(&first.card.versions));
        let is_good = ranking.is_strong
            && !ranking.is_off_topic
            && !lacks_version
            && upgrade.is_none()
            && locale == learn::ENGLISH;
        let searched = sources.len();

        let mut learn_provenance = "";
        if scope.is_on_learn()
            && self.may_ask_learn
            && !(is_good && self.is_covered(&scope, &sources))
        {
            let wait = if is_good {
                learn::SHORT_WAIT
            } else {
                learn::FULL_WAIT
            };
            let asked = self.words_for_learn(typed, upgrade.as_ref(), &locale, &mut notes);
            match asked.map(|words| self.docs.learn.search(&words, &scope, &locale, top, wait)) {
                Some(Ok(found)) => {
                    let found = hits.get_or_init(|| found);
                    sources.extend(source(None, &found.pages, &found.places, &scope));
                    learn_provenance = &found.provenance;
                }
                Some(Err(error)) => notes.push(format!("Microsoft Learn was left out: {error}.")),
                None => {}
            }
        }
        if sources.iter().all(Source::is_private) {
            sources.extend(in_scope(Kind::Guide));
        }
        if sources.len() > searched {
            ranking = rank(&sources)?;
        }
        if ranking.is_off_topic && scope.is_default {
            ranking
                .candidates
                .retain(|candidate| sources[candidate.source].set.is_none());
        }
        notes.extend(self.library.faults());
        Ok(Found {
            scope,
            top,
            query,
            upgrade,
            sources,
            ranking,
            notes,
            learn_provenance,
            now: self.now(),
        })
    }

    pub(crate) fn knowledge(&self) -> privacy::Machine<'_> {
        privacy::Machine {
            library: &self.library,
            own_names: &self.docs.settings.own_names,
        }
    }

    pub(crate) fn public_words(&self, text: &str, locale: &str) -> Vec<String> {
        privacy::public_words(text, locale, &self.knowledge())
    }

    /// What to ask Learn, unless nothing may or can be asked.
    fn words_for_learn(
        &self,
        typed: &str,
        upgrade: Option<&Upgrade>,
        locale: &str,
        notes: &mut Vec<String>,
    ) -> Option<String> {
        let public_words = self.public_words(query::intent::without_build_noise(typed), locale);
        let is_useful = |word: &String| {
            word.contains(char::is_alphabetic) && !query::is_filler(&word.to_lowercase())
        };
        let is_whole = public_words.iter().eq(typed.split_whitespace());
        if !is_whole && !public_words.iter().any(is_useful) {
            notes.push("The query was not sent to Microsoft Learn, since none of its keywords is known to be public. Name the product or the API, or pass `locale` for another language.".into());
            return None;
        }
        let sendable = public_words.join(" ");
        let public = self
            .library
            .pages()
            .filter(|(set, _)| !set.private)
            .map(|(_, pages)| pages);
        let query = Query::understand(&sendable, &Vocabulary(public.collect()));
        let mut words = learn::wording(&sendable, &query, locale == learn::ENGLISH);
        if let Some(upgrade) = upgrade {
            words += " breaking changes migrate";
            upgrade
                .versions()
                .take(8)
                .for_each(|major| words += &format!(" {major}.0"));
        }
        if !words.eq_ignore_ascii_case(typed) && !words.is_empty() {
            notes.push(format!("Microsoft Learn was asked for: {words}."));
        }
        Some(words).filter(|words| !words.is_empty())
    }
}
